"""A tournament as one player sees it, kept up to date, and what they can do in it."""

import time
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING, Unpack

from impatience_client.observable import Observable
from impatience_client.room import Room, checked_options, new_key
from impatience_protocol import messages, requests, tournaments
from impatience_protocol.errors import Code, Refused
from impatience_protocol.moderation import NOTE_LENGTH
from impatience_protocol.tournaments import Action, Part, RoundTable, TournamentOptions, TournamentView

if TYPE_CHECKING:
    from impatience_client.player import Player

_SEAT_LOST = (Code.NO_SUCH_ROOM, Code.ROOM_LOCKED, Code.ROOM_FULL, Code.OUT_OF_TURN, Code.NOT_ALLOWED)


class Tournament(Observable):
    """`view` holds all that this player may see. `removed` is set once they no longer follow it."""

    def __init__(self, player: "Player", view: TournamentView) -> None:
        super().__init__()
        self.view = view
        self.removed: Refused | None = None
        self._player = player
        self._connection = player._connection
        self._clock_offset_ms = 0.0
        self._called_to: str | None = None  # the last room that `next_race` dealt with
        self._room: Room | None = None
        self._shows_everyone = False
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
    def is_league(self) -> bool:
        return self.view.settings.format == "league"

    @property
    def now_ms(self) -> int:
        """The server's clock, for comparing with `view.until_at_ms`."""
        return int(time.monotonic() * 1000 + self._clock_offset_ms)

    async def next_race(self, when: Callable[[], Awaitable[object]] | None = None) -> Room | None:
        """Waits to be called, and takes the seat. None once this player has no more to play.

        It first leaves the room that it gave last time, so a long tournament fills no connection. Once
        called, it awaits `when()` before it does either. A league calls nobody: its room comes at once if a
        round is open that this player has not tried, and else when the next opens.
        """
        if self.is_league:
            return await self._next_try(when)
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
                room = await self._player.join(code)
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

    async def round_table(self, round: int | None = None) -> RoundTable:
        """The runs of a league's round, by default the latest, with their replays' ids once it has closed."""
        request = tournaments.GetRound(0, self.code, self.view.round if round is None else round)
        return (await self._player._ask(request, messages.RoundAnswer)).table

    @property
    def shows_everyone(self) -> bool:
        return self._shows_everyone

    async def show_everyone(self, whole: bool = True) -> None:
        """From now on `view` has every line of the table and the whole bracket, or again only their heads."""
        self._shows_everyone = whole
        await self._connection.send(self._watch_request())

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

    async def edit(self, **options: Unpack[TournamentOptions]) -> None:
        """Changes these options. Once it has started, only `title` and `description` can change."""
        checked = checked_options(options, TournamentOptions)
        await self._connection.send(tournaments.EditTournament(0, self.code, checked))

    async def again(self, **options: Unpack[TournamentOptions]) -> "Tournament":
        """Once it is over, makes another with its settings and these changes, and links its page to that."""
        checked = checked_options(options, TournamentOptions)
        return await self._player._follow(
            tournaments.CreateTournament(0, checked, new_key(), again=self.code)
        )

    async def close_entries(self) -> None:
        await self._run("close_entries")

    async def open_entries(self) -> None:
        await self._run("open_entries")

    async def appoint(self, player: str) -> None:
        """Makes a player the co-organiser, by their id or claimed name."""
        await self._run("appoint", player)

    async def dismiss(self) -> None:
        """Undoes `appoint`."""
        await self._run("dismiss")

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

    async def play_round(self) -> Room:
        """A room for a league's open round, or the one in which this player's try is under way."""
        request = tournaments.PlayRound(0, self.code, new_key())
        return await self._player._retry(partial(self._player._enter, request))

    async def _next_try(self, when: Callable[[], Awaitable[object]] | None) -> Room | None:
        def is_offered() -> bool:
            return "race" in self.you.can or ("return" in self.you.can and self._room is None)

        if self._room:
            await self._connection.send(self._watch_request())  # news waits while a player races
        while True:
            await self.until(lambda: is_offered() or self.you.done)
            if when and is_offered():
                await when()
            if not is_offered():
                if self.you.done:
                    return None
                continue
            if self._room:
                await self._room.leave()
            try:
                self._room = await self.play_round()
                return self._room
            except Refused as refusal:
                if refusal.code != Code.OUT_OF_TURN:
                    raise
                await self._connection.send(self._watch_request())
                await self.until(lambda: "race" in self.you.can or self.you.done or not is_offered())

    async def _ask_for_rival(self, last: Room) -> None:
        """In an arena, a racer who has ended need not wait for their rival to."""
        try:
            await last.until(lambda: last.status not in ("waiting", "playing") or self.you.room != last.code)
            if self.you.room == last.code and not last.view.result:
                await self.join()
        except Refused:
            if self._ended():
                raise

    def _watch_request(self) -> tournaments.WatchTournament:
        """A new one each time, since a request is given its id as it is sent, and two may be on their way."""
        return tournaments.WatchTournament(0, self.code, self._shows_everyone)

    def _ended(self) -> Refused | None:
        return self.removed or self._connection.error

    def _remove(self, reason: Refused) -> None:
        self.removed = reason
        self._changed()

    def _replace(self, view: TournamentView) -> None:
        self.view = view
        self._clock_offset_ms = view.now_ms - time.monotonic() * 1000
        self._changed()
