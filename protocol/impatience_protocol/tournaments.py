"""What a server tells about a tournament, and what it may be asked. Times are as in `views`."""

from typing import Annotated, Literal, TypedDict

from msgspec import Meta, Struct, field

from impatience_protocol.asking import Number, Request, Word
from impatience_protocol.boards import Grade, VariantId
from impatience_protocol.views import Kind, Named, Watching

TITLE_LENGTH = 60

Format = Literal["rounds", "knockout", "arena"]
Action = Literal["start", "pause", "resume", "end_round", "cancel", "remove", "readmit", "take_down"]


class TournamentOptions(TypedDict, total=False):
    """`rounds` and `cut` are for the format `rounds`, `best_of` for a knockout and `minutes` for an arena."""

    format: Format
    title: Annotated[str, Meta(max_length=TITLE_LENGTH)]
    variant: VariantId
    grade: Grade
    rounds: Annotated[int, Meta(ge=1, le=20)]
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


class TournamentSettings(Struct, frozen=True):
    """With no `starts_at_ms`, it starts on the organiser's word."""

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


class Part(Struct):
    """The viewer's own part. `can` lists what would work now: `join`, `leave` and an organiser's actions.

    `room` is where to take a seat now. Its race `has_begun` once the time to say ready is over.
    `done` means that they have no race to come as things stand.
    `invite` is the code that lets others enter, for the organiser, entrants and whoever came by it.
    """

    can: list[str]
    text: str
    standing: Placed | None = None
    room: str | None = None
    done: bool = True
    invite: str | None = None
    has_begun: bool = False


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


class TournamentListing(Struct):
    """A public tournament that is on, or to come. `text` and `until_at_ms` are as in its view."""

    code: str
    settings: TournamentSettings
    status: str
    entrants: int
    text: str
    until_at_ms: int | None


class CreateTournament(Request, tag="create_tournament"):
    """Its maker organises it, and is not entered. Answered by `tournament`, and news of it follows."""

    options: TournamentOptions = field(default_factory=TournamentOptions)
    key: Word | None = None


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


class RunTournament(TournamentRequest, tag="run_tournament"):
    """The organiser's, or a moderator's. `player` is whom to remove or readmit, and `round` which one to end.

    A moderator says `why`, for the log.
    """

    action: Action
    player: Word | None = None
    round: Number | None = None
    why: Annotated[str, Meta(max_length=500)] = ""


class GetTournament(TournamentRequest, tag="get_tournament"):
    """Answered by `tournament`, with the whole table and bracket."""


class GetTournaments(Request, tag="get_tournaments"):
    """The public ones that are on or to come, soonest first. Answered by `tournaments`."""


AnyTournamentRequest = (
    CreateTournament | WatchTournament | JoinTournament | LeaveTournament | UnwatchTournament | RunTournament
    | GetTournament | GetTournaments
)  # fmt: skip
