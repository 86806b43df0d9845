"""What a room's log holds. This is a stored format: add to it, and change nothing that is there."""

import msgspec
from msgspec import Struct, field

from impatience_protocol.boards import Strength
from impatience_protocol.replay import Run
from impatience_protocol.views import ChatLine, Kind, RatingChange, Result, Settings, Status
from impatience_server.room.policy import Policy

ROOM_LANE = "room"
CHAT_LANE = "chat"
CLOCK_LANE = "clock"
# Each racer has a lane too, named by their player id.


class Ghost(Struct):
    run: Run
    status: Status


class Member(Struct, omit_defaults=True):
    """`connection` is the one that may act for the player. Later connections have higher numbers."""

    player: str
    name: str
    kind: Kind
    connection: int = 0
    ready: bool = False
    wins: int = 0
    strength: Strength | None = None
    ghost: Ghost | None = None
    client: str | None = None
    seatless: bool = False
    unreadied: bool = False  # they had said ready, and then the options changed

    @property
    def is_played_by_server(self) -> bool:
        return self.kind in ("bot", "ghost")


class Lobby(Struct, omit_defaults=True):
    """All of a room that outlasts a race."""

    code: str
    watch_code: str
    settings: Settings
    members: list[Member]
    policy: Policy
    host: str | None = None
    seed: str | None = None  # chosen for the next race
    starting: bool = False  # the host has asked to start with seats empty
    kicked: list[str] = field(default_factory=list)
    kick_keys: list[str] = field(default_factory=list)
    chat: list[tuple[str | None, ChatLine]] = field(default_factory=list)  # each line with its key
    result: Result | None = None
    series_winner: str | None = None
    kicked_names: dict[str, str] = field(default_factory=dict)
    absent_wins: dict[str, int] = field(default_factory=dict)  # by player, for when they sit down again
    ready_only: bool = False  # the next race is among those who are ready

    @property
    def seated(self) -> list[Member]:
        return [member for member in self.members if not member.seatless]

    @property
    def racers(self) -> list[Member]:
        """Who would race, if it were dealt now."""
        return [member for member in self.seated if member.ready or not self.ready_only]

    silenced: dict[str, str] = field(default_factory=dict)  # names, by player


class EarlierTry(Struct):
    """How someone's try at a sealed deal went. It has no moves in it, since they would give cards away."""

    player: str
    name: str
    kind: Kind
    timeline: list[int]
    status: Status
    ended_ms: int
    moves: int
    credit_ms: int


class Deal(Struct, omit_defaults=True):
    """A `contest` is a sealed deal, whose seed and boards no room shows. It stays sealed for this race's sake
    until `sealed_until_ms` at most, so the race must end by then.

    One that is `shared` is raced in several rooms at once, from `starts_at_ms`. Its boards, and the chat of
    those who are not racing, are secret until the result is shown, which its owning feature holds back.
    """

    race: str
    seed: str
    contest: str | None = None
    sealed_until_ms: int = 0
    shared: bool = False
    starts_at_ms: int = 0
    is_practice: bool = False  # its racer has spent their try at the contest already
    earlier: tuple[EarlierTry, ...] = ()  # they run beside the racers, in the seats after theirs


class Event(Struct, tag=True, omit_defaults=True, gc=False):
    pass


class Opened(Event):
    """Starts the log afresh: for a new room, for each race, and when a lobby's log has grown long."""

    lobby: Lobby
    deal: Deal | None = None


class Joined(Event):
    member: Member


class Returned(Event):
    """A member is back on a new connection. Whatever the old one still has on its way is now refused."""

    player: str
    connection: int
    client: str | None = None


class Left(Event):
    player: str
    kicked: bool = False
    key: str | None = None
    heir: str | None = None  # who hosts next, if the host is leaving. Otherwise it is whoever has sat longest


class Renamed(Event):
    player: str
    name: str


class Readmitted(Event):
    player: str


class Silenced(Event):
    player: str
    silenced: bool


class Readied(Event):
    player: str
    ready: bool


class Started(Event):
    ready_only: bool = False


class Sat(Event):
    player: str
    seated: bool


class Stopped(Event):
    """The race ends now, as if time were up."""


class Configured(Event):
    settings: Settings
    seed: str | None


class Said(Event):
    player: str
    name: str
    text: str
    key: str | None


class Moved(Event):
    """One command. A sweep has several steps. What took a search or a tuning to decide is stored with it.

    `lag_ms` is the credit that may be had for each of the cards `turned`. A bot or a ghost moves at
    `elapsed_ms`, whenever a node appends the move.
    """

    seat: int
    steps: list[str]
    stuck: bool = False
    lag_ms: int = 0
    turned: tuple[str, ...] = ()
    elapsed_ms: int | None = None


class Ended(Event):
    seat: int
    status: Status
    elapsed_ms: int | None = None


class Ticked(Event):
    """Says nothing but the time, as every event does: the fold has no other clock."""


class Lost(Event):
    """The store has rolled back, and lost moves of this race that were answered. It is called off."""

    race: str


class Recorded(Event):
    """The race that the fold found to be over is now stored for good. Rating changes are by seat.

    If it `is_queued` for the database, this comes again once it is there, as it does if a moderator amends
    the race. A `result`, with nobody named in it, is the one on record, and stands in place of the fold's.
    """

    ratings: dict[int, RatingChange]
    race: str = ""
    is_queued: bool = False
    result: Result | None = None
    voided: tuple[int, ...] = ()
    disqualified: tuple[int, ...] = ()


class Closed(Event):
    reason: str
    unless_over: bool = False  # a race that has ended meanwhile is left to be recorded


AnyEvent = (
    Opened | Joined | Returned | Left | Readied | Started | Configured | Said | Moved | Ended | Ticked
    | Recorded | Closed | Readmitted | Silenced
    | Sat | Stopped | Lost | Renamed
)  # fmt: skip

_encode = msgspec.json.Encoder().encode
load_event = msgspec.json.Decoder[AnyEvent](AnyEvent).decode


def dump_event(event: Event) -> str:
    return _encode(event).decode()
