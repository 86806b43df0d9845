"""A room as one player sees it, kept up to date, and what they can do in it."""

import asyncio
import secrets
import time
from collections.abc import Mapping
from typing import Any, TypeVar, Unpack

from impatience_client.connection import Connection
from impatience_client.observable import Observable
from impatience_protocol import messages, requests
from impatience_protocol.boards import BoardView, Hint, Review, Strength
from impatience_protocol.errors import Code, Refused
from impatience_protocol.notation import RETRY, SWEEP, UNDO
from impatience_protocol.requests import RoomOptions
from impatience_protocol.text import plain
from impatience_protocol.views import ChatLine, MemberView, Result, RoomView

Options = TypeVar("Options", bound=Mapping[str, object])


def checked_options(options: Options, kind: type = RoomOptions) -> Options:
    """A server passes over options that it does not know, which would hide a misspelt one."""
    if unknown := options.keys() - kind.__annotations__.keys():
        what = kind.__name__.removesuffix("Options").lower()
        raise TypeError(f"unknown {what} option: {', '.join(sorted(unknown))}")
    return options


def new_key() -> str:
    """Marks a request, so that it acts once however often it is resent."""
    return secrets.token_hex(8)


class Room(Observable):
    """`view` holds all that this player may see. `removed` is set once they are out of the room."""

    def __init__(self, connection: Connection, view: RoomView, player: str, *, seated: bool) -> None:
        super().__init__()
        self.view = view
        self.removed: Refused | None = None
        self._connection = connection
        self._player = player
        self._seated = seated
        self._clock_offset_ms = 0.0
        self._sent: list[requests.Play] = []
        self._race_left_behind: str | None = None  # by asking for a rematch
        self._race_seen_to_end: str | None = None
        self._replace(view)

    @property
    def code(self) -> str:
        return self.view.code

    @property
    def watch_code(self) -> str:
        return self.view.watch_code

    @property
    def commitment(self) -> str | None:
        race = self.view.race or self.view.result
        return race.commitment if race else None

    @property
    def status(self) -> str:
        """`waiting`, `playing`, then `won`, `stuck`, `resigned` or `timed-out`. A spectator is `watching`.

        Short of an ending, it is `removed` once the player is out of the room, and `disconnected` once the
        connection has ended for good.
        """
        view = self.view
        status = "waiting" if self._seated else "watching"
        if view.race and view.seat is not None and view.board:
            status = view.race.racers[view.seat].status
        if self._ended() and status in ("waiting", "watching", "playing"):
            return "removed" if self.removed else "disconnected"
        return status

    @property
    def board(self) -> BoardView:
        if self.view.board is None:
            raise Refused(Code.OUT_OF_TURN, "There is no board until a race that you are in has started.")
        return self.view.board

    @property
    def boards(self) -> dict[str, BoardView]:
        """The other boards that this viewer may see, by racer's name."""
        race = self.view.race
        return {race.racers[seen.seat].name: seen.board for seen in self.view.boards} if race else {}

    @property
    def progress(self) -> dict[str, int]:
        """Cards home, by racer's name."""
        if self.view.race:
            return {racer.name: racer.home for racer in self.view.race.racers}
        return {member.name: 0 for member in self.view.members}

    @property
    def can(self) -> list[str]:
        """What would work for this player now, such as `ready`, `start` or `join`."""
        if member := next((m for m in self.view.members if m.player == self._player), None):
            return member.can if self._seated or not member.can else ["join"]
        is_silenced = any(named.player == self._player for named in self.view.silenced)
        can = [action for action in self.view.others_can if not (is_silenced and action == "say")]
        return [] if self._is_kept_out else can

    @property
    def no_seat(self) -> str | None:
        """Why this player has no seat and cannot take one."""
        if self._is_kept_out:
            return "The host has removed you from this room."
        return None if self._seated or "join" in self.can else self.view.no_seat

    @property
    def _is_kept_out(self) -> bool:
        return any(named.player == self._player for named in self.view.removed)

    @property
    def now_ms(self) -> int:
        """The server's clock, for comparing with `view.race.starts_at_ms` and `ends_at_ms`."""
        return int(time.monotonic() * 1000 + self._clock_offset_ms)

    async def ready(self, ready: bool = True) -> None:
        request = requests.Ready(0, self.code, ready)
        await (self._look_ahead(request) if ready else self._connection.send(request))

    async def rematch(self) -> None:
        """Says ready for another race. `started()` and `finished()` then wait for that one."""
        await self.ready()

    async def start(self, *, ready_only: bool = False) -> None:
        """With `ready_only`, whoever is not ready sits this race out."""
        await self._look_ahead(requests.Start(0, self.code, ready_only))

    async def sit(self, seated: bool = True) -> None:
        """The host takes a seat, or gives theirs up and stays host."""
        await self._connection.send(requests.Sit(0, self.code, seated))

    async def end_race(self) -> None:
        """The host ends the race now, as if time were up."""
        await self._connection.send(requests.EndRace(0, self.code, self._race_id()))

    async def configure(self, **options: Unpack[RoomOptions]) -> None:
        await self._connection.send(requests.Configure(0, self.code, checked_options(options)))

    async def add_bot(self, strength: Strength = "steady") -> None:
        await self._connection.send(requests.AddBot(0, self.code, strength, new_key()))

    async def kick(self, name: str = "", *, player: str | None = None) -> None:
        """Removes a member, or a spectator who has spoken, by name or by id."""
        await self._connection.send(requests.Kick(0, self.code, player or self._id_of(name), new_key()))

    async def silence(self, player: str, silenced: bool = True) -> None:
        """Mutes one member or spectator, by id, or lets them speak again."""
        await self._connection.send(requests.Silence(0, self.code, player, silenced))

    async def readmit(self, player: str) -> None:
        """Undoes a removal, by an id from `view.removed`."""
        await self._connection.send(requests.Readmit(0, self.code, player))

    async def say(self, text: str) -> None:
        await self._connection.send(requests.Say(0, self.code, text, new_key()))

    async def leave(self) -> None:
        if self.removed is None:
            await self._connection.send(requests.Leave(0, self.code))

    async def started(self) -> None:
        """Waits until the cards are shown."""
        await self.until(
            lambda: (
                self.view.race
                and self.view.phase != "countdown"
                and self.view.race.id not in (self._race_left_behind, self._race_seen_to_end)
            )
        )

    async def finished(self) -> Result:
        """Waits until every racer has ended and the result is stored."""

        def fresh_result() -> Result | None:
            result = self.view.result
            return result if result and result.race != self._race_left_behind else None

        result = await self.until(fresh_result)
        self._race_seen_to_end = result.race
        return result

    async def play(self, move: str) -> list[str]:
        """Plays a move, and returns the moves that it came to once they are stored.

        Calls need not wait for each other. A refusal cancels the calls made after it.
        """
        played = await self.send_move(move)[1]
        assert isinstance(played, messages.Played)
        return played.moves

    def send_move(self, move: str) -> tuple[int, asyncio.Future[Any]]:
        """`play` for the terminal, and not public: the command's number, and its answer to come."""
        number = (self._sent[-1].n if self._sent else self.view.n) + 1
        request = requests.Play(0, self.code, self._race_id(), number, move)
        answer = self._connection.send(request)
        self._sent.append(request)
        return number, answer

    async def sweep(self) -> list[str]:
        return await self.play(SWEEP)

    async def undo(self) -> None:
        await self.play(UNDO)

    async def retry(self) -> None:
        await self.play(RETRY)

    async def resign(self) -> None:
        await self._connection.send(requests.Resign(0, self.code, self._race_id()))

    async def hint(self) -> Hint:
        answer = await self._connection.send(requests.GetHint(0, self.code))
        assert isinstance(answer, messages.HintAnswer)
        return answer.hint

    def _id_of(self, name: str) -> str:
        """Finds a player's id by their name, among the members first and then in the chat."""
        people: list[MemberView | ChatLine] = [*self.view.members, *self.view.chat]
        for one in people:
            if one.player and one.name.casefold() == plain(name).casefold():
                return one.player
        raise Refused(Code.NOT_FOUND, "Nobody else in the room has that name.")

    async def review(self) -> Review:
        """Your own run, as soon as you have ended. Hindsight waits until nobody can race the deal."""
        answer = await self._connection.send(requests.GetOwnReview(0, self.code, self._race_id()))
        assert isinstance(answer, messages.ReviewAnswer)
        return answer.review

    def _race_id(self) -> str:
        if self.view.race is None:
            raise Refused(Code.OUT_OF_TURN, "The race has not started.")
        return self.view.race.id

    async def _look_ahead(self, request: requests.Request) -> None:
        """Asks for the next race, which is then the one to wait for."""
        before = self._race_left_behind
        if self.view.result:
            self._race_left_behind = self.view.result.race
        try:
            await self._connection.send(request)
        except Refused:
            self._race_left_behind = before
            raise

    def _ended(self) -> Refused | None:
        return self.removed or self._connection.error

    def _remove(self, reason: Refused) -> None:
        self.removed = reason
        self._cancel_sent(reason)
        self._changed()

    def _cancel_sent(self, reason: Refused, after: int = 0) -> None:
        while self._sent and self._sent[-1].id > after:
            self._connection.withdraw(self._sent.pop(), reason)

    def _replace(self, view: RoomView) -> None:
        self.view = view
        self._clock_offset_ms = view.now_ms - time.monotonic() * 1000
        self._changed()

    def _settle(self, request: requests.Play, answer: messages.Message) -> None:
        self._sent.remove(request)
        view = self.view
        if not isinstance(answer, messages.Played):
            # A malformed command is refused at once, ahead of earlier ones, which still stand.
            cancelled = Refused(Code.CANCELLED, "An earlier move was refused, so this was not played.")
            self._cancel_sent(cancelled, after=request.id)
        elif view.race and view.race.id == request.race and view.seat is not None:
            view.n, view.board = answer.n, answer.board
            racer = view.race.racers[view.seat]
            racer.status = answer.status
            racer.home = max(racer.home, sum(answer.board.home.values()))
        self._changed()

    def _hear(self, news: messages.RoomNews) -> None:
        view = self.view
        match news:
            case messages.RoomChanged():
                return self._replace(news.view)
            case messages.Progress() if view.race:
                for advance in news.racers:
                    racer = view.race.racers[advance.seat]
                    racer.home, racer.status = advance.home, advance.status
                    racer.timeline[advance.home - len(advance.times_ms) :] = advance.times_ms
                for racer, place in zip(view.race.racers, news.places, strict=False):
                    racer.place = place
            case messages.Boards():
                by_seat = {seen.seat: seen for seen in (*view.boards, *news.boards)}
                view.boards = [by_seat[seat] for seat in sorted(by_seat)]
            case messages.Feed():
                view.feed = [*view.feed, *news.moments][-200:]
            case messages.Chat():
                view.chat = [*view.chat[-199:], news.line]
            case messages.Presence():
                view.away, view.spectators, view.pings_ms = news.away, news.spectators, news.pings_ms
        self._changed()
