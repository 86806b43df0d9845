"""A tournament as one player sees it, kept up to date, and what they can do in it."""

import time
from collections.abc import Awaitable, Callable

from impatience_client.connection import Connection
from impatience_client.observable import Observable
from impatience_client.room import Room, new_key
from impatience_protocol import messages, requests, tournaments
from impatience_protocol.errors import Code, Refused
from impatience_protocol.moderation import NOTE_LENGTH
from impatience_protocol.tournaments import Action, Part, TournamentView

_SEAT_LOST = (Code.NO_SUCH_ROOM, Code.ROOM_LOCKED, Code.ROOM_FULL, Code.OUT_OF_TURN, Code.NOT_ALLOWED)


class Tournament(Observable):
    """`view` holds all that this player may see. `removed` is set once they no longer follow it."""

    def __init__(
        self, connection: Connection, view: TournamentView, join: Callable[[str], Awaitable[Room]]
    ) -> None:
        super().__init__()
        self.view = view
        self.removed: Refused | None = None
        self._connection = connection
        self._join = join
        self._clock_offset_ms = 0.0
        self._called_to: str | None = None  # the last room that `next_race` dealt with
        self._room: Room | None = None
        self._watching = tournaments.WatchTournament(0, view.code)
        self._replace(view)

    @property
    def code(self) -> str:
        return self.view.code

    @property
    def you(self) -> Part:
        return self.view.you or Part([], "")

    @property
    def is_over(self) -> bool:
        return self.view.status in ("finished", "cancelled")

    @property
    def now_ms(self) -> int:
        """The server's clock, for comparing with `view.until_at_ms`."""
        return int(time.monotonic() * 1000 + self._clock_offset_ms)

    async def next_race(self, when: Callable[[], Awaitable[object]] | None = None) -> Room | None:
        """Waits to be called, and takes the seat. None once this player has no more to play.

        It first leaves the room that it gave last time, so a long tournament fills no connection. Once
        called, it awaits `when()` before it does either.
        """
        last = self._room
        if last and self.view.settings.format == "arena" and not self.you.done:
            await self._ask_for_rival(last)
        while True:
            await self.until(lambda: self.you.done or self.you.room not in (None, self._called_to))
            if when and not self.you.done:
                await when()
                if self.you.room in (None, self._called_to):
                    continue
            if self.you.done or (code := self.you.room) is None:
                return None
            if last and last.code != code:
                await last.leave()
            try:
                room = await self._join(code)
            except Refused as refusal:
                if refusal.code not in _SEAT_LOST:
                    raise
                self._called_to = code
                continue
            self._called_to, race, seat = code, room.view.race, room.view.seat
            if race and (seat is None or race.racers[seat].status != "playing"):
                await room.leave()  # it has been dealt without this player, or they have had their race
                continue
            self._room = room
            return room

    async def finished(self) -> TournamentView:
        """Waits until it has finished or been cancelled, and returns it with the whole table."""
        await self.until(lambda: self.is_over)
        return self.view if self.view.whole else await self.table()

    async def table(self) -> TournamentView:
        """The view as it is now, with every line of the table and the whole bracket."""
        answer = await self._connection.send(tournaments.GetTournament(0, self.code))
        assert isinstance(answer, messages.TournamentAnswer)
        return answer.view

    @property
    def shows_everyone(self) -> bool:
        return self._watching.whole

    async def show_everyone(self, whole: bool = True) -> None:
        """From now on `view` has every line of the table and the whole bracket, or again only their heads."""
        self._watching = tournaments.WatchTournament(0, self.code, whole)
        await self._connection.send(self._watching)

    async def report(self, text: str = "") -> None:
        """Tells the moderators of this tournament, in a report of its organiser."""
        if (organiser := self.view.organiser) is None:
            raise Refused(Code.NOT_FOUND, "This tournament has no organiser to report.")
        about = f"Tournament /t/{self.view.watch_code}, {self.view.settings.title}. {text}"[:NOTE_LENGTH]
        await self._connection.send(requests.FileReport(0, organiser.player, "other", None, about, new_key()))

    async def join(self) -> None:
        """Enters, or comes back after `leave`."""
        await self._connection.send(tournaments.JoinTournament(0, self.code))

    async def leave(self) -> None:
        """Is called to no more races, keeps any points, and goes on watching."""
        await self._connection.send(tournaments.LeaveTournament(0, self.code))

    async def unwatch(self, *, calls: bool = False) -> None:
        """Hears no more of it. An entrant stays entered, and is away unless they still want its `calls`."""
        if self.removed is None:
            await self._connection.send(tournaments.UnwatchTournament(0, self.code, calls))

    async def start(self) -> None:
        await self._run("start")

    async def pause(self) -> None:
        await self._run("pause")

    async def resume(self) -> None:
        await self._run("resume")

    async def end_round(self) -> None:
        await self._run("end_round")

    async def cancel(self, why: str = "") -> None:
        """A moderator says `why`, for the log."""
        await self._run("cancel", why=why)

    async def remove(self, player: str, why: str = "") -> None:
        """Strikes out a player and their runs, even after the end, by an id from `view.standings`."""
        await self._run("remove", player, why)

    async def readmit(self, player: str, why: str = "") -> None:
        """Undoes `remove`, by an id from `view.removed`."""
        await self._run("readmit", player, why)

    async def take_down(self, why: str = "") -> None:
        """For a moderator: takes its title away, unlists it, and cancels it unless it is over."""
        await self._run("take_down", why=why)

    async def _run(self, action: Action, player: str | None = None, why: str = "") -> None:
        await self._connection.send(
            tournaments.RunTournament(0, self.code, action, player, self.view.round, why)
        )

    async def _ask_for_rival(self, last: Room) -> None:
        """In an arena, a racer who has ended need not wait for their rival to."""
        try:
            await last.until(lambda: last.status not in ("waiting", "playing") or self.you.room != last.code)
            if self.you.room == last.code and not last.view.result:
                await self.join()
        except Refused:
            if self._ended():
                raise

    def _ended(self) -> Refused | None:
        return self.removed or self._connection.error

    def _remove(self, reason: Refused) -> None:
        self.removed = reason
        self._changed()

    def _replace(self, view: TournamentView) -> None:
        self.view = view
        self._clock_offset_ms = view.now_ms - time.monotonic() * 1000
        self._changed()
