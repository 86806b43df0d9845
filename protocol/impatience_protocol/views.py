"""What a server tells about rooms and races.

Names that end in `_at_ms` are Unix times by the store's clock. Other `_ms` names count from the race's start.
A variant is a plain string here, so that a client can be told of a game that is newer than itself.
"""

from typing import Literal

from msgspec import Struct, field

from impatience_protocol.boards import BoardView, Grade

Phase = Literal["lobby", "dealing", "countdown", "racing", "finished", "closed"]
Status = Literal["playing", "won", "stuck", "resigned", "timed-out"]
Kind = Literal["person", "program", "bot", "ghost"]
Watching = Literal["live", "delayed", "progress"]


class Settings(Struct, frozen=True):
    """How a room races. `known_deal` means that someone chose the deal and so may know it."""

    variant: str = "munger"
    seats: int = 2
    time_limit_s: float = 600
    countdown_s: float = 3
    grace_s: float = 180
    grade: Grade = "easy"
    public: bool = False
    undo: bool = False
    retries: bool = False
    watching: Watching = "delayed"
    first_to: int = 0
    alternate: bool = False
    locked: bool = False
    muted: bool = False
    known_deal: bool = False
    rated: bool = False
    daily: bool = False


class MemberView(Struct):
    """Someone who has a seat. `wins` is the running score of the room or its series.

    `can` lists what would work for them now: types of request, `lock` and `mute` for those two options, and
    `start_ready` for a start with those who are ready. A host who is `seatless` does not race.
    Show them `why_unready`, which is set while a change of options has taken back their Ready.
    """

    player: str
    name: str
    kind: Kind
    ready: bool
    wins: int
    can: list[str] = field(default_factory=list)
    seatless: bool = False
    why_unready: str | None = None


class Named(Struct):
    player: str
    name: str


class Wait(Struct):
    """What a room is waiting for, as a sentence, with the `players` whom it waits on and any deadline.

    `reason` is `players`, `ready`, `deal`, `countdown`, `first_move`, `race` or `round`. More may be added.
    """

    reason: str
    text: str
    players: list[str] = field(default_factory=list)
    until_at_ms: int | None = None


class RacerView(Struct):
    """`timeline[i]` is when card number i + 1 went home.

    A racer who is `recorded` raced this sealed deal earlier. They have no board, and are not in the room.
    """

    player: str
    name: str
    kind: Kind
    status: Status
    home: int
    place: int
    timeline: list[int]
    recorded: bool = False


class RaceView(Struct):
    """A racer's seat is their index in `racers`."""

    id: str
    variant: str
    commitment: str
    starts_at_ms: int
    ends_at_ms: int
    racers: list[RacerView]


class RatingChange(Struct):
    before: int
    after: int
    provisional: bool


class Standing(Struct):
    """`home_ms` is when the racer reached `home` cards, less the `credit_ms` that their link's lag earned.

    A `held` run was too fast for a person, and counts for nothing. Show `note`, which says why a run did not
    count as usual.
    """

    seat: int
    player: str
    name: str
    kind: Kind
    place: int
    home: int
    home_ms: int
    status: Status
    moves: int
    timeline: list[int]
    rating: RatingChange | None = None
    credit_ms: int = 0
    held: bool = False
    note: str | None = None


class Result(Struct):
    """Standings run best first. The seed is null while the deal is sealed.

    `winner` is the seat that came first alone, with a card home and a rival to beat. `outage_ms` is how long
    the server's store was out during the race, which no time in it counts. `why_off` says why it was
    called off. While it is `pending`, the server waits for its database, and any rating is still to come.

    `mode` is as a room's. The `reason` for the end is `finished` if nobody was left playing, or else `time`,
    `stopped` or `called off`. More may be added. A `lead_in` of moves that were given makes it no solve.
    """

    race: str
    variant: str
    commitment: str
    seed: str | None
    standings: list[Standing]
    rated: bool = False
    called_off: bool = False
    winner: int | None = None
    outage_ms: int = 0
    why_off: str | None = None
    pending: bool = False
    mode: str = "friendly"
    reason: str = "finished"
    lead_in: int = 0


class Verdict(Struct):
    """How the race came out, in words for one viewer. A racer has one as soon as they end.

    It `cheers` if the viewer has something to celebrate. With a result, `tags` say how each seat's run ended.
    """

    headline: str
    detail: str
    cheers: bool = False
    tags: list[str] = field(default_factory=list)


class ChatLine(Struct):
    """An `aside` was written during a race by someone who was not racing. Racers get it once they end."""

    name: str
    text: str
    at_ms: int
    aside: bool
    player: str | None = None


class SeatBoard(Struct):
    """A watched board, the move that led to it, and when that was made by the race's clock.

    If the racer has moved on, the board is as it stood at `behind_since_ms`.
    """

    seat: int
    board: BoardView
    last_move: str | None
    moved_ms: int = 0
    face_down: int = 0
    behind_since_ms: int | None = None


class Moment(Struct):
    """A line of a race's feed. `kind` is `lead`, `pile` or the status that a racer ended with, so far."""

    at_ms: int
    seat: int
    kind: str
    text: str


class RoomView(Struct):
    """All that one viewer may see of a room.

    `code` is the code that the viewer came in by, and names the room in messages. `seat`, `n` and `board` are
    the viewer's own in `race`: `n` counts their commands so far. `result` stays until the next deal.
    `away` lists the players who have a seat and no connection. `pings_ms` has the others' round trips.
    `others_can` is as a member's `can`, for someone who has no seat and is not among the `removed`, and
    `no_seat` says why they cannot take one.
    The `silenced` cannot chat, whatever `others_can` says. Show `note`, which is about the next race's terms.
    `chat_held` says when others will read what the viewer says, if not at once. With `chat_is_cut`, lines
    before those in `chat` are not kept.
    `mode` is that of the race that is on, or else of the next: `friendly`, `bot`, `practice`, `lesson`,
    `time trial`, `daily`, `rated`, `ghost` or `tournament`. More may be added.
    """

    code: str
    watch_code: str
    now_ms: int
    phase: Phase
    settings: Settings
    host: str | None
    members: list[MemberView]
    series_winner: str | None
    away: list[str]
    spectators: int
    race: RaceView | None
    seat: int | None
    n: int
    board: BoardView | None
    boards: list[SeatBoard]
    result: Result | None
    chat: list[ChatLine]
    pings_ms: dict[str, int] = field(default_factory=dict)
    waiting: Wait | None = None
    others_can: list[str] = field(default_factory=list)
    no_seat: str | None = None
    removed: list[Named] = field(default_factory=list)
    feed: list[Moment] = field(default_factory=list)
    tournament: str | None = None
    silenced: list[Named] = field(default_factory=list)
    note: str | None = None
    chat_held: str | None = None
    chat_is_cut: bool = False
    verdict: Verdict | None = None
    mode: str = "friendly"


class Listing(Struct):
    """A public room. `code` is its watch-only code if nobody can join it. `players` go with `names`.

    Of the races that are on, one is marked as the `best` to watch.
    """

    code: str
    phase: Phase
    settings: Settings
    names: list[str]
    spectators: int
    joinable: bool
    players: list[str | None] = field(default_factory=list)
    best: bool = False
