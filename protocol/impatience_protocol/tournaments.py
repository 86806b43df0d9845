"""What a server tells about a tournament, and what it may be asked. Times are as in `views`."""

from typing import Annotated, Literal, TypedDict

from msgspec import Meta, Struct, field

from impatience_protocol.asking import Number, Request, Word
from impatience_protocol.boards import Grade, VariantId
from impatience_protocol.views import Kind, Named, Watching

TITLE_LENGTH = 60
DESCRIPTION_LENGTH = 500
WEEK_S = 7 * 86_400

Format = Literal["rounds", "knockout", "arena", "league"]
Action = Literal[
    "start", "pause", "resume", "end_round", "cancel", "remove", "readmit", "take_down",
    "close_entries", "open_entries", "appoint", "dismiss",
]  # fmt: skip


class TournamentOptions(TypedDict, total=False):
    """`rounds` and `cut` are for the format `rounds`, `best_of` for a knockout and `minutes` for an arena.

    `rounds`, `round_s` and `best_rounds` are for a league. A league of one round is a challenge.
    """

    format: Format
    title: Annotated[str, Meta(max_length=TITLE_LENGTH)]
    variant: VariantId
    grade: Grade
    rounds: Annotated[int, Meta(ge=1, le=52)]
    cut: Annotated[int, Meta(ge=0, le=1000)]
    best_of: Literal[1, 3, 5, 7, 9]
    minutes: Annotated[float, Meta(gt=0, le=360)]
    starts_at_ms: Number | None
    ready_s: Annotated[float, Meta(ge=1, le=300)]
    countdown_s: Annotated[float, Meta(ge=0, le=60)]
    time_limit_s: Annotated[float, Meta(ge=0.1, le=3600)]
    break_s: Annotated[float, Meta(ge=0, le=3600)]
    public: bool
    watching: Watching
    round_s: Annotated[float, Meta(ge=10, le=31 * 86_400)]
    best_rounds: Annotated[int, Meta(ge=0, le=52)]
    description: Annotated[str, Meta(max_length=DESCRIPTION_LENGTH)]
    people_only: bool
    weekly: bool
    time_zone: Word


class TournamentSettings(Struct, frozen=True):
    """With no `starts_at_ms`, it starts on the organiser's word. A league is given one as it is made."""

    format: str = "rounds"
    title: str = ""
    variant: str = "munger"
    grade: Grade = "easy"
    rounds: int = 3
    cut: int = 0
    best_of: int = 1
    minutes: float = 30
    starts_at_ms: int | None = None
    ready_s: float = 30
    countdown_s: float = 5
    time_limit_s: float = 600
    break_s: float = 20
    public: bool = False
    watching: Watching = "delayed"
    round_s: float = WEEK_S
    best_rounds: int = 0
    description: str = ""
    people_only: bool = False
    weekly: bool = False
    time_zone: str = "UTC"

    @property
    def is_challenge(self) -> bool:
        return self.format == "league" and self.rounds == 1


class Placed(Struct):
    """A line of the table. `home` and `time_ms` are totals over the player's races, and break ties.

    `place` is 0 for someone who has had no race that counts. Such lines come last.
    `scores` has the points of each round, null for one that was missed, or in an arena of the latest races.
    `note` is a word or two to show, such as `racing`, `out` or `left`. `player` is null if deleted.
    """

    place: int
    player: str | None
    name: str
    points: int
    races: int
    home: int
    time_ms: int
    scores: list[int | None]
    note: str = ""
    kind: Kind = "person"


class Side(Struct):
    player: str | None
    name: str
    seed: int
    wins: int


class Tie(Struct):
    """Two `sides`, each null while it is not known, or for a `bye`. `winner` is an index in them."""

    sides: list[Side | None]
    winner: int | None = None
    bye: bool = False


class Stage(Struct):
    """A column of a bracket. The winners of its ties 2n and 2n + 1 meet in the next one's tie n."""

    name: str
    ties: list[Tie]


class Heat(Struct):
    """A room of the tournament's, by its watch-only code."""

    room: str
    names: list[str]
    round_name: str = ""


class PastRace(Struct):
    """A race of the tournament's, by the id of its replay."""

    race: str
    round_name: str
    names: list[str]


class Part(Struct):
    """The viewer's own part. `can` lists what would work now: `join`, `leave`, `edit`, `again`, any action,
    and in a league `race`, or `return` to a race that is under way.

    `room` is where to take a seat now. Its race `has_begun` once the time to say ready is over.
    `done` means that they have no race to come as things stand.
    `invite` is the code that lets others enter, for the organiser, entrants and whoever came by it.
    They are also given the code of its `successor`, once it has been repeated or run again.
    """

    can: list[str]
    text: str
    standing: Placed | None = None
    room: str | None = None
    done: bool = True
    invite: str | None = None
    has_begun: bool = False
    organises: bool = False
    successor: str | None = None


class TournamentView(Struct, kw_only=True):
    """`status` is `open`, `running`, `paused`, `finished` or `cancelled`. More may be added.

    `code` is the one that the viewer came by, and `watch_code` the one that lets nobody enter.
    `text` says what is going on, until `until_at_ms` if that is set. `rules` are sentences to show.
    A view that is not `whole` has only the head of the table and the last stages of the bracket.
    `heats` are some of the races that are on, and `best_race` is the one to follow. `share` is text to paste.
    `scores_label` says what the lines' `scores` are of, and is empty if they are not worth showing.
    """

    code: str
    now_ms: int
    settings: TournamentSettings
    organiser: Named | None
    status: str
    round: int
    rounds: int
    text: str
    until_at_ms: int | None
    rules: list[str]
    entrants: int
    standings: list[Placed]
    bracket: list[Stage]
    whole: bool
    heats: list[Heat] = field(default_factory=list)
    best_race: str | None = None
    removed: list[Named] = field(default_factory=list)
    share: str | None = None
    watch_code: str = ""
    scores_label: str = ""
    you: Part | None = None
    co_organiser: Named | None = None
    entries_closed: bool = False


class RoundLine(Struct):
    """One run in a league's round. `race` is the id of its replay, once the round's deal has opened."""

    place: int
    player: str | None
    name: str
    points: int
    home: int
    time_ms: int
    race: str | None
    kind: Kind = "person"


class RoundTable(Struct):
    """A round of a league, best first. `text` says when it closes, or whether its replays are open."""

    round: int
    text: str
    closes_at_ms: int
    replays_open: bool
    lines: list[RoundLine]


class TournamentListing(Struct):
    """A tournament in a list, with no description. `text` and `until_at_ms` are as in its view.

    Among a player's own, `note` says how they stand in it, and `is_due` that they can race in it now.
    """

    code: str
    settings: TournamentSettings
    status: str
    entrants: int
    text: str
    until_at_ms: int | None
    note: str = ""
    is_due: bool = False


class CreateTournament(Request, tag="create_tournament"):
    """Its maker organises it, and is not entered. Answered by `tournament`, and news of it follows.

    `rival` is a player to invite to a challenge. `again` is a tournament of the maker's that is over, whose
    settings stand in for any options that are left out.
    """

    options: TournamentOptions = field(default_factory=TournamentOptions)
    key: Word | None = None
    rival: Word | None = None
    again: Word | None = None


class TournamentRequest(Request):
    tournament: Word


class WatchTournament(TournamentRequest, tag="watch_tournament"):
    """Answered by `tournament`, and news of it follows: of the `whole` table and bracket, if asked."""

    whole: bool = False


class JoinTournament(TournamentRequest, tag="join_tournament"):
    """Enters and watches. In an arena, a racer who has ended sends it again to be paired at once."""


class LeaveTournament(TournamentRequest, tag="leave_tournament"):
    """The player is called to no more races, and keeps any points. Answered by `tournament`."""


class UnwatchTournament(TournamentRequest, tag="unwatch_tournament"):
    """Ends the news. An entrant stays entered, and is away unless they still want its `calls`."""

    calls: bool = False


class EditTournament(TournamentRequest, tag="edit_tournament"):
    """The organiser's. Once it has started, only its title and description can change."""

    options: TournamentOptions


class PlayRound(TournamentRequest, tag="play_round"):
    """Enters a league if need be, and gives a room for its open round. Answered by `entered`."""

    key: Word | None = None


class GetRound(TournamentRequest, tag="get_round"):
    """Answered by `round`."""

    round: Number


class RunTournament(TournamentRequest, tag="run_tournament"):
    """The organiser's, or a moderator's. `player` is whom to remove, readmit or appoint as co-organiser.

    `round` is which one to end. A moderator says `why`, for the log.
    """

    action: Action
    player: Word | None = None
    round: Number | None = None
    why: Annotated[str, Meta(max_length=500)] = ""


class GetTournament(TournamentRequest, tag="get_tournament"):
    """Answered by `tournament`, with the whole table and bracket."""


class GetTournaments(Request, tag="get_tournaments"):
    """The public ones that are on or to come, soonest first. Answered by `tournaments`.

    With `own`, those that the player organises, has entered or is invited to: what is due, and then the past.
    """

    own: bool = False


AnyTournamentRequest = (
    CreateTournament | WatchTournament | JoinTournament | LeaveTournament | UnwatchTournament | RunTournament
    | GetTournament | GetTournaments | EditTournament | PlayRound | GetRound
)  # fmt: skip
