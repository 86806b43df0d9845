"""How a feature wants its room run. This is a stored format. The room knows no feature by name."""

from collections.abc import Sequence

from msgspec import Struct, field

from impatience_protocol.views import Kind

# A solo run that counts: it has no hints and may set a best time, and a rematch is another.
TIME_TRIAL = "time trial"


class Policy(Struct, frozen=True, omit_defaults=True):
    """It holds until its race is recorded. A rematch is an ordinary race, under `Policy()`."""

    # The feature that is asked for the deal, and told of the result.
    owner: str | None = field(default=None, name="sponsor")
    fixed: bool = False  # the host changes no terms, and seats or removes nobody
    confirm_ms: int = 0  # the room closes unless all say ready so soon, or if anyone leaves first
    first_move_ms: int = 0  # the race is called off if someone has not moved by then
    wait_ms: int = 0  # who is not ready so soon sits the race out, and who is away so long holds nobody up
    fewest: int = 0  # with fewer racers it is called off as it is dealt
    part_of: str | None = None  # an event's watch-only code: the room then has no host, and only one race
    secret_codes: tuple[str, ...] = ()  # they let someone in, so a watcher's chat has them masked
    rated: bool = False
    least_pace_ms: int = 0  # a person's run is held if its commands average less (`pace.py`)
    least_moves: int = 0  # a rated racer who made fewer different moves has barely played (`stakes.py`)
    least_rivals: int = 0  # a rating is provisional until it has been earned against so many
    note: str | None = None  # a sentence about these terms, for everyone in the room
    shown: bool = False  # anyone may see the race in its racers' histories, though the room is not listed
    same_deal_for: str | None = None  # while this member has a seat, every race is on the same deal and rules
    lead_in: tuple[str, ...] = ()  # moves that every racer starts with, as if made at once
    labels: tuple[str, ...] = ()  # the flags of `Settings` that clients are shown as true
    mode: str = ""  # what kind of race this is, where `mode_for` could not tell

    def mode_for(self, kinds: Sequence[Kind]) -> str:
        """What kind of race these racers would have."""
        if self.mode or self.labels:
            return self.mode or self.labels[0]
        if self.part_of:
            return "tournament"
        if len(kinds) == 1:
            return "practice"
        if "ghost" in kinds:
            return "ghost"
        return "bot" if len(kinds) - kinds.count("bot") <= 1 else "friendly"
