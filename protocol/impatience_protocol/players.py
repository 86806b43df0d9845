"""What a server tells about players: their devices, histories and tables. Names are as in `views`."""

from msgspec import Struct, field

from impatience_protocol.views import Kind, RatingChange, Status


class PlayerView(Struct):
    """`moderator` is told only to the player themselves, and to moderators."""

    id: str
    name: str
    claimed: bool
    kind: Kind
    moderator: bool = False


class Device(Struct):
    """Days are UTC, as YYYY-MM-DD. `current` marks the one that asked."""

    id: str
    name: str
    added_day: str
    seen_day: str
    current: bool


class LinkCode(Struct):
    """Works once, for `expires_in_s`. `qr` is `url` as rows of 1 (dark) and 0, its light margin included."""

    code: str
    url: str
    expires_in_s: int
    qr: list[str]


class Rival(Struct):
    """Named as they raced. `player` is null for a bot, a ghost or someone who has been deleted."""

    seat: int
    player: str | None
    name: str
    kind: Kind
    place: int
    home: int


class RaceSummary(Struct):
    """One player's part in a race. `rating` is what it did to theirs. Rivals run best first.

    `replay` and `ghost` say whether the race can be watched now, and whether this run is one to race.
    Show `note` instead of the place: `void`, `called off`, `held` or `practice`, or for a recording `waiting`
    or `unraced`.
    A `part_played` deal began some moves in, so it is no solve and its time means nothing.
    """

    race: str
    seat: int
    variant: str
    ended_at_ms: int
    racers: int
    place: int
    home: int
    home_ms: int
    status: Status
    rated: bool
    public: bool
    rivals: list[Rival] = field(default_factory=list)
    rating: RatingChange | None = None
    daily: bool = False
    replay: bool = True
    ghost: bool = False
    held: bool = False
    note: str | None = None
    part_played: bool = False
    mode: str = "friendly"


class History(Struct):
    """Newest first. Pass `next` as `after` for the following page. It is null on the last."""

    races: list[RaceSummary]
    next: str | None


class RatingPoint(Struct):
    at_ms: int
    rating: int


class VariantRecord(Struct):
    """`races`, `wins` and `best_ms` (the fastest solve) need a rival, a secret deal and no house rules.
    A time trial can set `best_ms` too.

    `graph` has the rating before the latest rated races, up to 100, and after each.
    """

    variant: str
    races: int = 0
    wins: int = 0
    best_ms: int | None = None
    best_race: str | None = None
    rating: int | None = None
    provisional: bool = True
    best_seat: int | None = None
    graph: list[RatingPoint] = field(default_factory=list)


class Trial(Struct):
    """A time trial. `ms` is null for a failure, and `mistakes` until its moves have been judged."""

    race: str
    at_ms: int
    ms: int | None
    mistakes: int | None = None


class TrialRecord(Struct):
    """Time trials in one game. `trend` has the latest 50, oldest first.

    An average leaves out the best and the worst of its trials. It is null with too few, or two failures.
    """

    variant: str
    tried: int
    solved: int
    average_5_ms: int | None
    average_12_ms: int | None
    trend: list[Trial]


class Score(Struct):
    """The races that the viewer has had with another player, and who won them."""

    races: int
    yours: int
    theirs: int


class Honour(Struct):
    """A player's place in a finished tournament."""

    code: str
    title: str
    ended_at_ms: int
    place: int
    entrants: int


class Profile(Struct):
    """`streak` counts days in a row with a daily deal. `racing`, on one's own, is as in `welcome`.

    `rung` is their place on the ladder of bots, from 1, and `next_bot` the strength that stands on it.
    """

    player: PlayerView
    records: list[VariantRecord]
    recent: list[RaceSummary]
    streak: int = 0
    against_you: Score | None = None
    tournaments: list[Honour] = field(default_factory=list)
    racing: str | None = None
    rung: int = 1
    next_bot: str = "sleepy"
    trials: list[TrialRecord] = field(default_factory=list)


class Leader(Struct):
    """`races` and `wins` count rated races, but not walkovers. `best_ms` is of a rated win or a trial."""

    rank: int
    player: str
    name: str
    claimed: bool
    rating: int
    provisional: bool
    races: int
    wins: int
    best_ms: int | None
    best_race: str | None


class Leaderboard(Struct):
    """Pass `next` as `after` for the following page. It is null on the last. `own` is the asker's line."""

    players: list[Leader]
    next: str | None
    variant: str = "munger"
    own: Leader | None = None


class DailyEntry(Struct):
    rank: int
    player: str
    name: str
    kind: Kind
    home: int
    home_ms: int
    status: Status
    race: str


class DailyTable(Struct):
    """`own` is the asker's first attempt, wherever it ranks. Replays open at `opens_at_ms`.

    `standing` says in a sentence which of their attempts counts, and `share` is a line for them to post.
    `earlier` and `later` are the nearest days that have a table, or today. `streak` is the asker's, as in a
    profile, and the next deal comes at `next_at_ms`.
    """

    variant: str
    day: str
    opens_at_ms: int
    players: list[DailyEntry]
    own: DailyEntry | None
    entrants: int = 0
    replays_open: bool = False
    standing: str | None = None
    share: str | None = None
    earlier: str | None = None
    later: str | None = None
    streak: int = 0
    next_at_ms: int = 0
