"""What a server sends: answers, which bear a request's `id`, and news, which bears none."""

from msgspec import Struct, field

from impatience_protocol.boards import BoardView, Game, Hint, Lesson, Review
from impatience_protocol.errors import Code
from impatience_protocol.moderation import Actions, Dossier, Reports
from impatience_protocol.news import News, NewsChange
from impatience_protocol.players import (
    DailyTable,
    Device,
    History,
    Leaderboard,
    LinkCode,
    PlayerView,
    Profile,
    RaceSummary,
)
from impatience_protocol.puzzles import Puzzle, PuzzleVerdict
from impatience_protocol.replay import Replay
from impatience_protocol.tournaments import RoundTable, TournamentListing, TournamentView
from impatience_protocol.views import ChatLine, Listing, Moment, Named, RoomView, SeatBoard, Status


class Message(Struct, tag_field="type", gc=False):
    pass


class Answer(Message):
    id: int


class Done(Answer, tag="done"):
    """The request was carried out, and what it changed is stored."""


class Refusal(Answer, tag="refused"):
    """The request changed nothing."""

    code: str
    message: str


class Welcome(Answer, tag="welcome"):
    """`racing` is the code of a room where the player has a race in progress. Show `notice` if it is set."""

    player: PlayerView
    token: str
    public_url: str | None
    racing: str | None
    notice: str | None
    games: list[Game] = field(default_factory=list)


class Entered(Answer, tag="entered"):
    view: RoomView


class Played(Answer, tag="played"):
    """The racer's board after `n` commands. `moves` is what this one came to, and empty if it was resent."""

    n: int
    moves: list[str]
    status: Status
    board: BoardView


class HintAnswer(Answer, tag="hint"):
    hint: Hint


class PuzzleAnswer(Answer, tag="puzzle"):
    puzzle: Puzzle


class PuzzleVerdictAnswer(Answer, tag="puzzle_verdict"):
    verdict: PuzzleVerdict


class RoomsAnswer(Answer, tag="rooms"):
    rooms: list[Listing]


class ReplayAnswer(Answer, tag="replay"):
    replay: Replay


class PositionsAnswer(Answer, tag="positions"):
    boards: list[BoardView]


class ReviewAnswer(Answer, tag="review"):
    review: Review


class You(Answer, tag="you"):
    """A `recovery_key` is shown this once: the server keeps only its hash."""

    player: PlayerView
    recovery_key: str | None = None


class LinkCodeAnswer(Answer, tag="link_code"):
    link: LinkCode


class DevicesAnswer(Answer, tag="devices"):
    devices: list[Device]


class TokenAnswer(Answer, tag="token"):
    token: str


class ProfileAnswer(Answer, tag="profile"):
    profile: Profile


class LessonAnswer(Answer, tag="lesson"):
    lesson: Lesson


class HistoryAnswer(Answer, tag="history"):
    history: History


class LeaderboardAnswer(Answer, tag="leaderboard"):
    leaderboard: Leaderboard


class DailyAnswer(Answer, tag="daily"):
    table: DailyTable


class BlockedAnswer(Answer, tag="blocked"):
    players: list[Named]


class ReportsAnswer(Answer, tag="reports"):
    page: Reports


class DossierAnswer(Answer, tag="dossier"):
    dossier: Dossier


class ActionsAnswer(Answer, tag="actions"):
    page: Actions


class TournamentAnswer(Answer, tag="tournament"):
    view: TournamentView


class TournamentsAnswer(Answer, tag="tournaments"):
    tournaments: list[TournamentListing]


class RoundAnswer(Answer, tag="round"):
    table: RoundTable


class NewsAnswer(Answer, tag="news"):
    news: News


class NewsChanged(Message, tag="news_changed"):
    change: NewsChange


class TournamentChanged(Message, tag="tournament_changed"):
    """Replaces all that the client knew of the tournament."""

    view: TournamentView


class TournamentCall(Message, tag="tournament_call"):
    """To an entrant's connection that does not watch the tournament: take a seat in this `room` now.

    It comes again when the race `has_begun`, and with no room once they are no longer wanted there.
    `tournament` is the watch-only code.
    """

    tournament: str
    title: str
    room: str | None
    has_begun: bool = False


class RoomNews(Message):
    room: str


class RoomChanged(RoomNews, tag="room"):
    """Replaces all that the client knew of the room."""

    view: RoomView


class Advance(Struct, gc=False):
    """`times_ms` are the newest entries of the racer's timeline, which is now `home` long."""

    seat: int
    home: int
    status: Status
    times_ms: list[int]


class Progress(RoomNews, tag="progress"):
    """The racers whose cards home or status changed, and every seat's place."""

    racers: list[Advance]
    places: list[int]


class Boards(RoomNews, tag="boards"):
    """The watched boards that changed."""

    boards: list[SeatBoard]


class Feed(RoomNews, tag="feed"):
    """More lines for the end of the view's `feed`."""

    moments: list[Moment]


class Chat(RoomNews, tag="chat"):
    line: ChatLine


class Presence(RoomNews, tag="presence"):
    away: list[str]
    spectators: int
    pings_ms: dict[str, int] = field(default_factory=dict)


class Removed(RoomNews, tag="removed"):
    """The viewer is no longer in the room: it closed, the host removed them, or with the code `moved`,
    another of their connections has taken the seat.
    """

    message: str
    code: str = Code.NO_SUCH_ROOM.value


class YouChanged(Message, tag="you_changed"):
    """The player's name or role has changed, here or elsewhere. It replaces the `player` of `welcome`."""

    player: PlayerView


class Matched(Message, tag="matched"):
    """A quick match is made. Join the room and say ready."""

    room: str


class Offer(Message, tag="offer"):
    """Nobody has come yet, so a bot or this ghost may be more fun. The player is still in the queue.

    `why` says why there is no recorded match, if one was asked for.
    """

    ghost_race: str | None
    ghost_seat: int | None
    ghost_name: str | None = None
    ghost_ms: int | None = None
    why: str | None = None


class MatchResult(Message, tag="match_result"):
    """A quick match was decided while the player was elsewhere. Show `text`, and then send `saw_result`."""

    race: RaceSummary
    text: str


class Requeue(Message, tag="requeue"):
    """The rival let a quick match fall through. Send `queue` again, to be at the head of it."""

    variant: str
    message: str


class Unqueued(Message, tag="unqueued"):
    """Another of the player's connections has taken over their place in the queue."""

    message: str


class Waiting(Message, tag="waiting"):
    """Whether the server is waiting for its store. Commands to rooms are held meanwhile, not lost."""

    waiting: bool


class Announcement(Message, tag="notice"):
    """Something to show the player, such as an announcement by the server's host."""

    message: str


AnyMessage = (
    Done | Refusal | Welcome | Entered | Played | HintAnswer | RoomsAnswer | ReplayAnswer | PositionsAnswer
    | ReviewAnswer | You | TokenAnswer | ProfileAnswer | HistoryAnswer | LeaderboardAnswer | DailyAnswer
    | PuzzleAnswer | PuzzleVerdictAnswer
    | LessonAnswer | LinkCodeAnswer | DevicesAnswer | Requeue | Unqueued | MatchResult
    | BlockedAnswer | ReportsAnswer | DossierAnswer | ActionsAnswer
    | RoomChanged | Progress | Boards | Chat | Presence | Removed | Matched | Offer | Waiting | Announcement
    | NewsAnswer | NewsChanged
    | YouChanged | Feed | TournamentAnswer | TournamentsAnswer | TournamentChanged | TournamentCall
    | RoundAnswer
)  # fmt: skip
