"""A connected player, and all that they can do outside a room."""

import asyncio
import logging
import math
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Literal, TypeVar, Unpack, cast

from msgspec.structs import replace

from impatience_client.connection import Ask, Connection
from impatience_client.moderating import Moderation
from impatience_client.observable import Observable
from impatience_client.retrying import retry
from impatience_client.room import Room, checked_options, new_key
from impatience_client.tournament import Tournament
from impatience_protocol import messages, requests, tournaments
from impatience_protocol.boards import BoardView, Game, Lesson, Review, VariantId
from impatience_protocol.errors import Code, Refused
from impatience_protocol.invites import (
    parse_link_code,
    parse_race_invite,
    parse_tournament,
    socket_url,
    web_url,
)
from impatience_protocol.moderation import Reason
from impatience_protocol.news import News
from impatience_protocol.players import (
    DailyTable,
    Device,
    History,
    Leaderboard,
    LinkCode,
    PlayerView,
    Profile,
)
from impatience_protocol.puzzles import Puzzle, PuzzleVerdict
from impatience_protocol.replay import Replay
from impatience_protocol.requests import RoomOptions
from impatience_protocol.text import plain
from impatience_protocol.tournaments import TournamentListing, TournamentOptions
from impatience_protocol.views import Listing, Named

A = TypeVar("A", bound=messages.Answer)
T = TypeVar("T")

log = logging.getLogger("impatience_client")


@asynccontextmanager
async def connect(
    url: str | Sequence[str],
    *,
    name: str | None = None,
    token: str | None = None,
    bot: bool = False,
    code: str | None = None,
    device: str | None = None,
    retry_s: float = 60,
    on_wait: Callable[[str], object] = log.warning,
) -> AsyncIterator["Player"]:
    """Connects to a server, or to the first of its nodes that answers. With no token, as a new player.

    A link code or a recovery key, as `code`, gets this `device` a token of its own. The connection stands
    beside the player's others.

    While the server's database is down, a sign-in, a claim, a quick match and a daily deal are tried again
    for `retry_s`. `on_wait` is given a sentence that says so.

    Leaving the block closes the connection and keeps the player's seats, as a lost connection would.
    """
    urls = [socket_url(address) for address in ([url] if isinstance(url, str) else url)]
    if not urls:
        raise ValueError("connect() needs at least one URL")
    code = None if code is None else parse_link_code(code)[1]
    player = Player(
        urls, requests.Hello(0, name or None, token or None, bot, new_key(), code, device), retry_s, on_wait
    )
    try:
        await player._retry(player._connection.open)
        yield player
    finally:
        for task in player._rewatching.values():
            task.cancel()
        await player._connection.close()


class Player(Observable):
    """`racing` is the code of a race that was in progress on connecting. `notices` are for showing.

    `results` are of quick matches that were decided while the player was elsewhere, oldest first.
    """

    def __init__(
        self, urls: Sequence[str], hello: requests.Hello, retry_s: float, on_wait: Callable[[str], object]
    ) -> None:
        super().__init__()
        self.id = ""
        self.name = hello.name or ""
        self.token = hello.token or ""
        self.claimed = False
        self.moderator = False
        self.games: dict[str, Game] = {}  # the server's, by id
        self.racing: str | None = None
        self.offer: messages.Offer | None = None
        self.notices: deque[str] = deque(maxlen=20)
        self.notices_heard = 0  # from the server, in all
        self.requeue: messages.Requeue | None = None
        self.results: list[messages.MatchResult] = []
        self._seen_results: deque[str] = deque(maxlen=50)
        self.news = News()  # kept current from `follow_news` on
        self._follows_news = False
        self._hello = hello
        self._retry_s, self._on_wait = retry_s, on_wait
        self._retrying: set[object] = set()
        self._rewatching: dict[str, asyncio.Task[None]] = {}
        self._connection = Connection(urls, self._greet, self._hear, self._state_changed)
        self.called: messages.TournamentCall | None = None
        self._rooms: dict[str, Room] = {}
        self._tournaments: dict[str, Tournament] = {}
        self._public_url: str | None = None
        self._server_waits = False
        self._queued_for: requests.Queue | None = None
        self._matched: str | Refused | None = None

    @property
    def connection(self) -> Literal["connected", "waiting", "reconnecting", "closed"]:
        """`waiting` means that the server is there, but is waiting for its store or its database."""
        state = self._connection.state
        return "waiting" if state == "connected" and (self._server_waits or self._retrying) else state

    @property
    def error(self) -> Refused | None:
        """Why the connection is closed."""
        return self._connection.error

    @property
    def site(self) -> str:
        """Where others find this server. An invite is `f"{player.site}/r/{room.code}"`."""
        return web_url(self._public_url or self._connection.url)

    @property
    def moderation(self) -> Moderation:
        return Moderation(self._ask)

    async def create(self, *, seated: bool = True, **options: Unpack[RoomOptions]) -> Room:
        """A host who is not `seated` does not race."""
        return await self._enter(requests.Create(0, checked_options(options), new_key(), seated=seated))

    async def host(self, **options: Unpack[RoomOptions]) -> Room:
        """As `create`, but returns to the room last hosted with these options, if it has a seat."""
        return await self._enter(requests.Create(0, checked_options(options), new_key(), again=True))

    async def join(self, invite: str, *, wait: bool = False) -> Room:
        """Takes or resumes a seat, by a room's code or link. A "beat my time" link opens a ghost race.

        With `wait`, a free seat is taken during a race too, for the next one.
        """
        parsed = parse_race_invite(invite)
        if parsed.race and not parsed.ghost:
            raise Refused(Code.NO_SUCH_ROOM, "That link is to a replay, not to a room.")
        if parsed.race:
            return await self.race_ghost(parsed.race, parsed.seat)
        return await self._enter(requests.Join(0, parsed.code or "", wait=wait))

    async def watch(self, invite: str | None = None) -> Room:
        """With no invite, the best public race that is on."""
        if invite is None:
            invite = next((listing.code for listing in await self.rooms() if listing.best), None)
        if invite is None:
            raise Refused(Code.NOT_FOUND, "No public race is on just now.")
        return await self._enter(requests.Watch(0, parse_race_invite(invite).code or ""))

    async def create_tournament(self, **options: Unpack[TournamentOptions]) -> Tournament:
        """Its maker organises it, and races only if they `join` it."""
        checked = checked_options(options, TournamentOptions)
        return await self._follow(tournaments.CreateTournament(0, checked, new_key()))

    async def challenge(self, rival: str | None = None, **options: Unpack[TournamentOptions]) -> Tournament:
        """Makes and enters a league of one round. A `rival`, by id or claimed name, is told of it."""
        checked = checked_options(options | {"format": "league", "rounds": 1}, TournamentOptions)
        cup = await self._follow(tournaments.CreateTournament(0, checked, new_key(), rival))
        await cup.join()
        return cup

    async def join_tournament(self, invite: str) -> Tournament:
        return await self._follow(tournaments.JoinTournament(0, parse_tournament(invite)))

    async def watch_tournament(self, invite: str) -> Tournament:
        return await self._follow(tournaments.WatchTournament(0, parse_tournament(invite)))

    async def tournaments(self, *, own: bool = False) -> list[TournamentListing]:
        """The public ones that are on or to come, or all of this player's `own`, with the next due first."""
        return (await self._ask(tournaments.GetTournaments(0, own), messages.TournamentsAnswer)).tournaments

    async def race_ghost(self, race: str, seat: int | None = None) -> Room:
        return await self._enter(requests.RaceGhost(0, race, seat, new_key()))

    async def play_daily(self, variant: VariantId = "munger") -> Room:
        return await self._retry(partial(self._enter, requests.PlayDaily(0, variant, new_key())))

    async def time_trial(self, variant: VariantId = "munger") -> Room:
        """A solo run that counts, on a fresh secret easy deal. Say ready to begin. A rematch is another."""
        return await self._enter(requests.PlayTimeTrial(0, variant, new_key()))

    async def practise(self, variant: VariantId, seed: str, moves: Sequence[str] = ()) -> Room:
        """A solo room on a known deal, at the position after `moves`. Say ready to begin."""
        return await self._enter(requests.Practise(0, variant, seed, list(moves), new_key()))

    async def lesson(self, variant: Literal["munger", "aunt-mary"] = "munger") -> Lesson:
        return (await self._ask(requests.GetLesson(0, variant), messages.LessonAnswer)).lesson

    async def quick_match(self, variant: VariantId = "munger", wait_s: float | None = None) -> Room:
        """Waits for a rival. Cancel the call to leave the queue. `offer` is set if the wait grows long.

        After `wait_s` with nobody live, it gives the room of a recorded match.
        """
        if self._queued_for:
            raise Refused(Code.OUT_OF_TURN, "You are already waiting for a quick match.")
        self._matched, self._queued_for, self.requeue = None, requests.Queue(0, variant, wait_s), None
        try:
            while True:
                await self._retry(self._queue)
                code = await self.until(lambda: self._matched)
                if not (isinstance(code, Refused) and code.code == Code.UNAVAILABLE):
                    break
                self._matched = None  # the place was lost on reconnecting
        finally:
            self._queued_for = self.offer = None
            if self._matched is None:
                with suppress(Refused):
                    self._connection.send(requests.Unqueue(0)).add_done_callback(
                        lambda done: done.exception()
                    )
        if isinstance(code, Refused):
            raise code
        return await self.join(code)

    async def race_now(self) -> None:
        """Ends the wait of a `quick_match` that is under way, with a recorded match if nobody is live."""
        if self._queued_for:
            self._queued_for = replace(self._queued_for, wait_s=0)
            await self._queue()

    async def next_result(self) -> messages.MatchResult:
        """Waits for the oldest of `results`, and takes it. The server does not send it again."""
        await self.until(lambda: self.results)
        result = self.results.pop(0)
        self._seen_results.append(result.race.race)
        with suppress(Refused):  # it is then told once more, on a later visit
            self._connection.send(requests.SawResult(0, result.race.race)).add_done_callback(
                lambda done: done.exception()
            )
        return result

    async def rooms(self) -> list[Listing]:
        return (await self._ask(requests.GetRooms(0), messages.RoomsAnswer)).rooms

    async def follow_news(self) -> News:
        """Keeps `news` current: who is online, the public rooms and tournaments, and recent results."""
        self._follows_news = True
        return (await self._ask(requests.FollowNews(0), messages.NewsAnswer)).news

    async def unfollow_news(self) -> None:
        self._follows_news = False
        await self._connection.send(requests.UnfollowNews(0))

    async def replay(self, race: str) -> Replay:
        return (await self._ask(requests.GetReplay(0, race), messages.ReplayAnswer)).replay

    async def featured_replay(self) -> Replay:
        """A good recent public race, to show while none is on."""
        return (await self._ask(requests.GetFeatured(0), messages.ReplayAnswer)).replay

    async def positions(self, replay: Replay, moves: Sequence[str]) -> list[BoardView]:
        """The boards of the replay's deal: before any of `moves`, and after each."""
        request = requests.GetPositions(0, cast(VariantId, replay.variant), replay.seed, list(moves))
        return (await self._ask(request, messages.PositionsAnswer)).boards

    async def review(self, replay: Replay, seat: int) -> Review:
        run, variant = replay.racers[seat], cast(VariantId, replay.variant)
        times_ms = run.times_ms if len(run.moves) <= requests.MAX_TIMED_STEPS else []
        request = requests.GetReview(
            0, variant, replay.seed, run.moves, replay.race[:128], seat % len(replay.racers), times_ms
        )
        return (await self._ask(request, messages.ReviewAnswer)).review

    async def puzzle(self, variant: VariantId = "munger") -> Puzzle:
        """The next of your own mistakes, or else a fresh puzzle."""
        return (await self._ask(requests.GetPuzzle(0, variant), messages.PuzzleAnswer)).puzzle

    async def answer_puzzle(self, puzzle: Puzzle | str, move: str) -> PuzzleVerdict:
        """Picks the `move` of one of the choices of a puzzle, which may be given by its id."""
        request = requests.AnswerPuzzle(0, puzzle if isinstance(puzzle, str) else puzzle.id, move)
        return (await self._ask(request, messages.PuzzleVerdictAnswer)).verdict

    async def profile(self, player: str | None = None) -> Profile:
        profile = (await self._ask(requests.GetProfile(0, player), messages.ProfileAnswer)).profile
        if profile.player.id == self.id:
            self.racing = profile.racing
        return profile

    async def history(
        self,
        player: str | None = None,
        variant: VariantId | None = None,
        after: str | None = None,
        *,
        only: requests.RaceFilter | None = None,
        rival: str | None = None,
    ) -> History:
        """A page of races, newest first. Pass its `next` as `after` for the following one."""
        request = requests.GetHistory(0, player, variant, after, only, rival)
        return (await self._ask(request, messages.HistoryAnswer)).history

    async def leaderboard(
        self,
        variant: VariantId = "munger",
        by: Literal["rating", "time", "week"] = "rating",
        after: str | None = None,
    ) -> Leaderboard:
        request = requests.GetLeaderboard(0, variant, by, after)
        return (await self._ask(request, messages.LeaderboardAnswer)).leaderboard

    async def daily_table(
        self, variant: VariantId = "munger", day: str | None = None, *, race: str | None = None
    ) -> DailyTable:
        return (await self._ask(requests.GetDaily(0, variant, day, race), messages.DailyAnswer)).table

    async def report(self, player: str, reason: Reason, race: str | None = None, text: str = "") -> None:
        """Tells the moderators. What the player has said in the rooms that you are in goes with it."""
        await self._connection.send(requests.FileReport(0, player, reason, race, text, new_key()))

    async def block(self, player: str, blocked: bool = True) -> None:
        """You see none of their chat, and are not matched with them."""
        await self._connection.send(requests.Block(0, player, blocked))

    async def blocked(self) -> list[Named]:
        return (await self._ask(requests.GetBlocked(0), messages.BlockedAnswer)).players

    async def claim(self, name: str) -> str | None:
        """Returns a recovery key to save, unless the player has one already."""
        you = await self._retry(partial(self._ask, requests.ClaimName(0, name, new_key()), messages.You))
        return you.recovery_key

    async def new_recovery_key(self) -> str:
        return (await self._ask(requests.NewRecoveryKey(0), messages.You)).recovery_key or ""

    async def link_code(self) -> LinkCode:
        """For another device to connect with, once."""
        return (await self._ask(requests.NewLinkCode(0, self.site), messages.LinkCodeAnswer)).link

    async def devices(self) -> list[Device]:
        return (await self._ask(requests.GetDevices(0), messages.DevicesAnswer)).devices

    async def sign_out(self, device: str) -> None:
        """Ends another device's token, by its id."""
        await self._connection.send(requests.SignOut(0, device))

    async def replace_token(self) -> str:
        """Sets a new `token`. By the time this returns, the old one no longer works."""
        self.token = (await self._ask(requests.NewToken(0), messages.TokenAnswer)).token
        self._connection.redial()
        await self.until(lambda: self._connection.state == "connected")
        return self.token

    async def delete(self) -> None:
        """Erases this player from the server for good."""
        await self._connection.send(requests.DeleteMe(0))

    async def _retry(self, attempt: Callable[[], Awaitable[T]]) -> T:
        """Tries again while the server is unavailable. `connection` is `waiting` meanwhile."""

        def waiting(reason: str) -> None:
            self._retrying.add(attempt)
            self._on_wait(f"{reason} Trying again for up to {self._retry_s:g} s.")
            self._state_changed()

        try:
            return await retry(attempt, self._retry_s, waiting)
        finally:
            if attempt in self._retrying:
                self._retrying.remove(attempt)
                self._state_changed()

    async def _ask(self, request: requests.Request, expected: type[A]) -> A:
        answer = await self._connection.send(request)
        if not isinstance(answer, expected):
            raise Refused(Code.MALFORMED, "The server gave an answer of the wrong type.")
        return answer

    async def _enter(self, request: requests.Request) -> Room:
        code = (await self._ask(request, messages.Entered)).view.code
        if code not in self._rooms:
            raise Refused(Code.NO_SUCH_ROOM, "The room has just closed.")
        return self._rooms[code]

    async def _follow(self, request: requests.Request) -> Tournament:
        return self._tournaments[(await self._ask(request, messages.TournamentAnswer)).view.code]

    async def _greet(self, ask: Ask) -> None:
        # A returning socket names nobody, so that it cannot undo a change of name made meanwhile.
        await ask(replace(self._hello, name=None, token=self.token, code=None) if self.id else self._hello)
        for room in list(self._rooms.values()):
            try:
                await self._return_to(room, ask)
            except Refused as refusal:
                if refusal.code in (Code.UNAVAILABLE, Code.LIMIT) or self.error:
                    raise
                self._forget(room.code, refusal)
        if self._follows_news:  # a race does not wait for it
            self._connection.send(requests.FollowNews(0)).add_done_callback(lambda done: done.exception())
        for cup in [cup for cup in self._tournaments.values() if not cup.is_over]:
            try:
                await ask(cup._watch_request())
            except Refused as refusal:
                if refusal.code == Code.LIMIT or self.error:
                    raise
                if refusal.code != Code.UNAVAILABLE:
                    self._tournaments.pop(cup.code)._remove(refusal)
                elif cup.code not in self._rewatching:
                    self._rewatching[cup.code] = asyncio.create_task(self._rewatch(cup))
        if self._queued_for and not self._matched:
            try:
                await ask(replace(self._queued_for))
            except Refused as refusal:
                if refusal.code not in (Code.NOT_ALLOWED, Code.UNAVAILABLE):
                    raise
                self._matched = refusal

    async def _queue(self) -> None:
        if self._queued_for and not self._matched:
            await self._connection.send(replace(self._queued_for))

    async def _rewatch(self, cup: Tournament) -> None:
        """Follows a tournament again once the server can. A race does not wait for that."""

        async def watch() -> None:
            if cup.removed is None:
                await self._connection.send(cup._watch_request())

        try:
            await retry(watch, math.inf, self.notices.append)
        except Refused as refusal:
            if self._tournaments.pop(cup.code, None):
                cup._remove(refusal)
        finally:
            del self._rewatching[cup.code]

    async def _return_to(self, room: Room, ask: Ask) -> None:
        if room._seated:
            try:
                race = room.view.race.id if room.view.race else None
                await ask(requests.Join(0, room.code, resume=True, race=race, n=room.view.n))
                return
            except Refused as refusal:
                if refusal.code not in (Code.ROOM_LOCKED, Code.ROOM_FULL, Code.OUT_OF_TURN):
                    raise
                room._seated = False  # the seat lapsed meanwhile, but the result is still there to see
        await ask(requests.Watch(0, room.code))

    def _hear(self, message: messages.Message, request: requests.Request | None) -> None:
        if isinstance(request, requests.Play):
            if room := self._rooms.get(request.room):
                room._settle(request, message)
            return
        match message:
            case messages.Removed():
                self._forget(message.room, Refused(message.code, plain(message.message)))
            case messages.RoomNews() if message.room in self._rooms:
                self._rooms[message.room]._hear(message)
            case messages.Done() if isinstance(request, requests.Leave):
                self._forget(request.room, Refused(Code.OUT_OF_TURN, "You have left the room."))
            case messages.Entered(view=view):
                seated = not isinstance(request, requests.Watch)
                room = self._rooms.setdefault(view.code, Room(self._connection, view, self.id, seated=seated))
                room._seated |= seated
                room._replace(view)
            case messages.TournamentAnswer(view=told) if not isinstance(request, tournaments.GetTournament):
                self._tournaments.setdefault(told.code, Tournament(self, told))._replace(told)
            case messages.TournamentChanged(view=told) if told.code in self._tournaments:
                self._tournaments[told.code]._replace(told)
            case messages.Done() if isinstance(request, tournaments.UnwatchTournament):
                if cup := self._tournaments.pop(request.tournament, None):
                    cup._remove(Refused(Code.OUT_OF_TURN, "You no longer follow the tournament."))
            case _:
                self._hear_of_player(message)

    def _hear_of_player(self, message: messages.Message) -> None:
        match message:
            case messages.You(player=you) | messages.YouChanged(player=you):
                self._become(you)
            case messages.Welcome(player=you):
                self.games = {game.id: game for game in message.games}
                self._become(you)
                self.token, self.racing, self._public_url = message.token, message.racing, message.public_url
                self._server_waits, self.called = False, None
                if message.notice:
                    self.notices.append(plain(message.notice))
            case messages.Matched():
                self._matched = message.room
            case messages.Unqueued():
                self._matched = Refused(Code.MOVED, plain(message.message))
            case messages.TournamentCall():
                if message.room or (self.called and self.called.tournament == message.tournament):
                    self.called = message if message.room else None
            case messages.Requeue():
                self.requeue = message
            case messages.MatchResult(race=run):
                if run.race not in (*self._seen_results, *(known.race.race for known in self.results)):
                    self.results.append(message)
            case messages.Offer() if self._queued_for:
                self.offer = message
            case messages.NewsAnswer():
                self.news = message.news
            case messages.NewsChanged():
                self.news = message.change.applied_to(self.news)
            case messages.Announcement():
                self.notices_heard += 1
                self.notices.append(plain(message.message))
            case messages.Waiting():
                self._server_waits = message.waiting
                return self._state_changed()
            case _:
                return
        self._changed()

    def _become(self, you: PlayerView) -> None:
        self.id, self.name, self.claimed, self.moderator = you.id, you.name, you.claimed, you.moderator

    def _forget(self, code: str, reason: Refused) -> None:
        if room := self._rooms.pop(code, None):
            room._remove(reason)

    def _state_changed(self) -> None:
        for observable in (self, *self._rooms.values(), *self._tournaments.values()):
            observable._changed()

    def _ended(self) -> Refused | None:
        return self.error
