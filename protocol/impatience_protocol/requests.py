"""What a client may ask. Each request gets exactly one answer, which bears its `id`."""

from typing import Annotated, Literal, TypedDict

from msgspec import Meta, field

from impatience_protocol.asking import Number, Word
from impatience_protocol.asking import Request as Request
from impatience_protocol.boards import Grade, Strength, VariantId
from impatience_protocol.moderation import NOTE_LENGTH, Measure, Reason
from impatience_protocol.text import CHAT_LENGTH, NAME_LENGTH
from impatience_protocol.tournaments import AnyTournamentRequest
from impatience_protocol.views import Watching

MAX_SEATS = 32
MAX_STEPS = 1500  # in one racer's record: so many still fit in a request for its boards
MAX_TIMED_STEPS = 1000  # so many fit in a request with their times

Name = Annotated[str, Meta(max_length=NAME_LENGTH)]
Step = Annotated[str, Meta(max_length=16)]
Steps = Annotated[list[Step], Meta(max_length=MAX_STEPS)]
Note = Annotated[str, Meta(max_length=NOTE_LENGTH)]
Seconds = Annotated[int, Meta(ge=1, le=10 * 366 * 86_400)]
RaceFilter = Literal["rated", "won", "daily"]


class RoomOptions(TypedDict, total=False):
    """What a host may set. `seed` or `deal` (a library number) choose the next deal; null unchooses it."""

    variant: VariantId
    seats: Annotated[int, Meta(ge=1, le=MAX_SEATS)]
    time_limit_s: Annotated[float, Meta(ge=0.1, le=3600)]
    countdown_s: Annotated[float, Meta(ge=0, le=60)]
    grace_s: Annotated[float, Meta(ge=0, le=3600)]
    grade: Grade
    public: bool
    undo: bool
    retries: bool
    watching: Watching
    first_to: Annotated[int, Meta(ge=0, le=99)]
    alternate: bool
    locked: bool
    muted: bool
    seed: Word | None
    deal: Number | None


class Hello(Request, tag="hello"):
    """The first request. With no token it makes a new player. A program sets `bot` to be marked as one.

    `client` is a random word that one tab or program keeps while it runs. This connection replaces an older
    one of the same client, and stands beside the player's others. `code` is a link code or a recovery key, in
    place of a token. `device` names this one in the player's list.
    """

    name: Name | None = None
    token: Word | None = None
    bot: bool = False
    client: Word | None = None
    code: Word | None = None
    device: Word | None = None


class Create(Request, tag="create"):
    """Opens a room and takes its first seat. Answered by `entered`. The same `key` gives the same room.

    With `again`, it goes back to the room last opened so with these options, if a seat is to be had there.
    A host who is not `seated` does not race.
    """

    options: RoomOptions = field(default_factory=RoomOptions)
    key: Word | None = None
    again: bool = False
    seated: bool = True


class RaceGhost(Request, tag="race_ghost"):
    """Opens a room against one run of a finished race, by default the best. Answered by `entered`."""

    race: Word
    seat: Number | None = None
    key: Word | None = None


class PlayDaily(Request, tag="play_daily"):
    """Opens a room for today's deal. Answered by `entered`."""

    variant: VariantId = "munger"
    key: Word | None = None


class PlayTimeTrial(Request, tag="time_trial"):
    """Opens a room for a solo run that counts, on a fresh secret easy deal. Answered by `entered`."""

    variant: VariantId = "munger"
    key: Word | None = None


class Join(Request, tag="join"):
    """Takes a seat, or resumes the one that the player has. Answered by `entered`.

    Set `resume` on dialling again: a seat that another client has taken over meanwhile then stays there.
    Give the `race` and `n` of the last view too, so that a server which has lost moves can learn of it.
    With `wait`, a free seat is taken during a race too, for the next one.
    """

    room: Word
    resume: bool = False
    wait: bool = False
    race: Word | None = None
    n: Number = 0


class Watch(Request, tag="watch"):
    """Enters a room as a spectator, by either of its codes. Answered by `entered`."""

    room: Word


class RoomRequest(Request):
    room: Word


class Leave(RoomRequest, tag="leave"):
    """Leaves the room. Mid-race, that resigns."""


class Ready(RoomRequest, tag="ready"):
    """Says whether the player is ready. After a race, that asks for a rematch."""

    ready: bool = True


class Start(RoomRequest, tag="start"):
    """The host starts with those present, who must all be ready. With `ready_only`, the rest sit it out."""

    ready_only: bool = False


class Sit(RoomRequest, tag="sit"):
    """The host takes a seat, or gives theirs up and stays host."""

    seated: bool = True


class EndRace(RoomRequest, tag="end_race"):
    """The host ends the race now, as if time were up."""

    race: Word


class Configure(RoomRequest, tag="configure"):
    """The host changes the options that are given."""

    options: RoomOptions


class AddBot(RoomRequest, tag="add_bot"):
    """The host seats a bot. Sent again with the same `key`, it seats no second one."""

    strength: Strength = "steady"
    key: Word | None = None


class Kick(RoomRequest, tag="kick"):
    """The host removes a player, a bot or a spectator who has spoken, by id.

    Sent again with the same `key`, it removes nobody else.
    """

    player: Word
    key: Word | None = None


class Silence(RoomRequest, tag="silence"):
    """The host stops one player or spectator from chatting, or lets them again."""

    player: Word
    silenced: bool = True


class Readmit(RoomRequest, tag="readmit"):
    """The host lets someone who was removed take a seat and chat again."""

    player: Word


class Say(RoomRequest, tag="say"):
    """Chat. Sent again with the same `key`, it is not said twice."""

    text: Annotated[str, Meta(max_length=CHAT_LENGTH)]
    key: Word | None = None


class Play(RoomRequest, tag="play"):
    """The racer's command number `n`, from 1: a move, `sweep`, `undo` or `retry`. Answered by `played`."""

    race: Word
    n: Number
    move: Step


class Resign(RoomRequest, tag="resign"):
    """Ends the racer's race. They keep their seat and their cards home."""

    race: Word


class GetHint(RoomRequest, tag="get_hint"):
    """In solo practice only. Answered by `hint`."""


class GetOwnReview(RoomRequest, tag="get_own_review"):
    """The review of one's own run in the room's latest race, once it has ended. Answered by `review`."""

    race: Word


class Queue(Request, tag="queue"):
    """Waits for a quick match, until `matched`, `unqueue` or the end of the connection.

    After `wait_s` with no live rival, it is a recorded match. Send it again with 0 to race now.
    """

    variant: VariantId = "munger"
    wait_s: Annotated[float, Meta(ge=0, le=3600)] | None = None


class Unqueue(Request, tag="unqueue"):
    """Stops waiting for a quick match."""


class SawResult(Request, tag="saw_result"):
    """The player has been shown this race's `match_result`, so it need not be sent again."""

    race: Word


class GetRooms(Request, tag="get_rooms"):
    """The newest public rooms. Answered by `rooms`."""


class FollowNews(Request, tag="follow_news"):
    """Answered by `news`. This connection is then sent `news_changed`, until it unfollows."""


class UnfollowNews(Request, tag="unfollow_news"):
    """Stops `news_changed`."""


class Ping(Request, tag="ping"):
    """Does nothing. It lets a browser, which cannot send a ping frame, test a quiet line."""


class GetReplay(Request, tag="get_replay"):
    """Answered by `replay`."""

    race: Word


class GetFeatured(Request, tag="get_featured"):
    """A good recent public race, to show while none is on. Answered by `replay`."""


class RunRequest(Request):
    variant: VariantId
    seed: Word
    moves: Steps


class GetPositions(RunRequest, tag="get_positions"):
    """The board before any of `moves` and after each, for showing a replay. Answered by `positions`."""


class GetReview(RunRequest, tag="get_review"):
    """What these moves cost, and where they lost. Answered by `review`, which can take some seconds.

    If they are the run of a `seat` in a `race` that this server has, they are timed by its record, and
    measured by another run. Otherwise they are timed by any `times_ms`.
    """

    race: Word | None = None
    seat: Number = 0
    times_ms: Annotated[list[Annotated[int, Meta(ge=0, le=10**9)]], Meta(max_length=MAX_TIMED_STEPS)] = field(
        default_factory=list
    )


class Practise(RunRequest, tag="practise"):
    """Opens a solo room on this deal, at the position after `moves`. Answered by `entered`."""

    key: Word | None = None


class GetLesson(Request, tag="get_lesson"):
    """Answered by `lesson`."""

    variant: Literal["munger", "aunt-mary"] = "munger"


class GetPuzzle(Request, tag="get_puzzle"):
    """The next of one's own mistakes, or else a fresh puzzle. Answered by `puzzle`."""

    variant: VariantId = "munger"


class AnswerPuzzle(Request, tag="answer_puzzle"):
    """Picks the `move` of one of a puzzle's choices. Answered by `puzzle_verdict`."""

    puzzle: Word
    move: Word


class ClaimName(Request, tag="claim_name"):
    """Takes a name that nobody else may then use. Answered by `you`, with a recovery key the first time."""

    name: Name
    key: Word | None = None


class NewRecoveryKey(Request, tag="new_recovery_key"):
    """For a player who has claimed a name. The old key stops working. Answered by `you`."""


class NewLinkCode(Request, tag="new_link_code"):
    """Answered by `link_code`. `site` is the server's address as this client knows it, for the link."""

    site: Word


class GetDevices(Request, tag="get_devices"):
    """Answered by `devices`."""


class SignOut(Request, tag="sign_out"):
    """Ends another device's token and its connections. Answered by `devices`."""

    device: Word


class NewToken(Request, tag="new_token"):
    """Answered by `token`. The old token stops working when the new one is first used in a `hello`."""


class DeleteMe(Request, tag="delete_me"):
    """Erases the player for good. The connection then closes."""


class GetProfile(Request, tag="get_profile"):
    """By player id or claimed name, or else one's own. Answered by `profile`."""

    player: Word | None = None


class GetHistory(Request, tag="get_history"):
    """A page of a player's races, named as for a profile, in one game or all. Answered by `history`."""

    player: Word | None = None
    variant: VariantId | None = None
    after: Word | None = None
    only: RaceFilter | None = None
    rival: Word | None = None


class GetLeaderboard(Request, tag="get_leaderboard"):
    """Answered by `leaderboard`."""

    variant: VariantId = "munger"
    by: Literal["rating", "time", "week"] = "rating"
    after: Word | None = None


class GetDaily(Request, tag="get_daily"):
    """The table of a UTC day (YYYY-MM-DD), by default today, or of a finished `race`. Answered by `daily`."""

    variant: VariantId = "munger"
    day: Word | None = None
    race: Word | None = None


class FileReport(Request, tag="report"):
    """Tells the moderators of a player, by id or claimed name, and perhaps of a `race` of theirs.

    What they have said in the rooms that this connection is in goes with it.
    """

    player: Word
    reason: Reason
    race: Word | None = None
    text: Note = ""
    key: Word | None = None


class Block(Request, tag="block"):
    """Hides a player's chat and keeps them out of one's quick matches, or stops. Answered by `blocked`."""

    player: Word
    blocked: bool = True


class GetBlocked(Request, tag="get_blocked"):
    """Answered by `blocked`."""


class GetReports(Request, tag="get_reports"):
    """For moderators. Answered by `reports`."""

    after: Word | None = None


class GetDossier(Request, tag="get_dossier"):
    """For moderators. Answered by `dossier`."""

    player: Word


class GetActions(Request, tag="get_actions"):
    """For moderators. Answered by `actions`."""

    after: Word | None = None


class Moderate(Request, tag="moderate"):
    """For moderators. It is logged, and closes the `report`, whose player is meant unless one is given.

    `mute` and `ban` last `for_s`, or for good. `rename` takes a `name`. `release` takes a `race`. `void`
    takes a `race`, or else a `player`, for all of theirs.
    """

    measure: Measure
    why: Note
    player: Word | None = None
    race: Word | None = None
    report: Word | None = None
    for_s: Seconds | None = None
    name: Name | None = None
    key: Word | None = None


AnyRequest = (
    Hello | Create | RaceGhost | PlayDaily | Join | Watch | Leave | Ready | Start | Configure | AddBot | Kick
    | Say | Play | Resign | GetHint | Queue | Unqueue | GetRooms | GetReplay | GetPositions | GetReview
    | GetOwnReview | PlayTimeTrial | GetPuzzle | AnswerPuzzle | SawResult
    | ClaimName | NewToken | DeleteMe | GetProfile | GetHistory | GetLeaderboard | GetDaily
    | Practise | GetLesson | Readmit | NewRecoveryKey | NewLinkCode | GetDevices | SignOut
    | Silence | FileReport | Block | GetBlocked | GetReports | GetDossier | GetActions | Moderate
    | Sit | EndRace | GetFeatured | FollowNews | UnfollowNews | Ping | AnyTournamentRequest
)  # fmt: skip
