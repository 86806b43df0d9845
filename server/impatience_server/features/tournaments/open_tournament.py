"""A tournament that is open on this node: its rows as last read, and the news for its viewers here."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from msgspec.structs import replace

from impatience_protocol import messages
from impatience_protocol.tournaments import TournamentView
from impatience_server.connections import Online
from impatience_server.database.batch import Batch
from impatience_server.features.tournaments.state import Account, Tournament
from impatience_server.features.tournaments.storage import Command
from impatience_server.features.tournaments.views import NO_CALL, ROWS, Views, call_of, shown_settings
from impatience_server.node import Node
from impatience_server.outage import Outage

_NEWS_S = 0.1
_VIEWS_PER_S = 500  # of news that can wait
_RESTORED_MS = 10_000  # a lower version that was read so much later is from a database that has gone back


@dataclass(slots=True)
class Viewer:
    caller: Online
    who: Account
    code: str  # that they came by
    whole: bool = False
    last: TournamentView | None = None


class OpenTournament:
    def __init__(
        self, cup: Tournament, node: Node, reads: Batch[str, Tournament], writes: Batch[Command, Tournament]
    ) -> None:
        self.cup = cup
        self.viewers: dict[tuple[int, str], Viewer] = {}  # by connection and code
        self.away: set[int] = set()  # the connections of entrants who have asked to hear no more
        self.is_stale = False
        self.newest = self.newest_urgent = cup.version  # of the changes that any node has told of
        self.failed_at_ms = 0.0  # when the database last failed it
        self.used_at_ms = node.store.now_ms()
        self._node = node
        self._reads, self._writes = reads, writes
        self._called: dict[Online, tuple[str | None, bool]] = {}  # what entrants on other pages were told
        self._views: Views | None = None
        self._changed = asyncio.Event()
        self._told_stage: object = None
        self._told_at = 0.0
        self._timer: asyncio.TimerHandle | None = None

    async def refresh(self) -> None:
        """Reads all that has been written so far, on any node."""
        self.is_stale, self.newest, self.newest_urgent = False, 0, 0
        try:
            self.adopt(await self._reads.submit(self.cup.code))
        except Outage:
            self.is_stale, self.failed_at_ms = True, self._node.store.now_ms()
            raise

    async def execute(self, act: Callable[..., None], player: str | None = None) -> None:
        try:
            self.adopt(await self._writes.submit(Command(self.cup.code, act, player)))
        except Outage:
            self.is_stale, self.failed_at_ms = True, self._node.store.now_ms()
            raise

    def adopt(self, cup: Tournament) -> None:
        """Takes the tournament as it was loaded, unless it has a later one."""
        had = self.cup
        is_later = (cup.version, cup.loaded_at_ms) >= (had.version, had.loaded_at_ms)
        if cup is not had and (is_later or cup.loaded_at_ms > had.loaded_at_ms + _RESTORED_MS):
            self.cup, self._views = cup, None
            self.wake()
            self._tell_in(0)

    def reload(self) -> None:
        """Has its director read it again."""
        self.is_stale = True
        self.wake()

    def wake(self) -> None:
        self._changed.set()
        self._changed.clear()

    async def change(self, within_s: float | None = None) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(within_s):
                await self._changed.wait()

    def view(self, code: str, who: Account | None, *, whole: bool) -> TournamentView:
        return self._timed(self._untimed(code, who, whole))

    def admit(self, viewer: Viewer) -> TournamentView:
        connection = viewer.caller.actor.connection
        self.viewers[connection, viewer.code] = viewer
        self.away.discard(connection)
        self.wake()
        viewer.last = self._untimed(viewer.code, viewer.who, viewer.whole)
        return self._timed(viewer.last)

    def dismiss(self, connection: int) -> None:
        self.viewers.pop((connection, self.cup.code), None)
        self.viewers.pop((connection, self.cup.watch_code), None)
        self.away.discard(connection)

    def is_watched_by(self, connection: int) -> bool:
        return any((connection, code) in self.viewers for code in (self.cup.code, self.cup.watch_code))

    def call_entrants(self) -> None:
        """Tells those who are on other pages when they are called to a room, and when that is over."""
        cup, told = self.cup, self._called
        self._called = {
            caller: call
            for player, entrant in cup.by_player.items()
            if (call := call_of(cup, entrant)) != NO_CALL
            for caller in self._node.connections.of(player)
            if not (self.is_watched_by(caller.actor.connection) or caller.actor.connection in self.away)
        }
        for caller in told | self._called:
            if (call := self._called.get(caller, NO_CALL)) != told.get(caller):
                caller.send(messages.TournamentCall(cup.watch_code, shown_settings(cup).title, *call))

    def close(self) -> None:
        if self._timer:
            self._timer.cancel()

    def _tell_in(self, wait_s: float) -> None:
        self.close()
        self._timer = asyncio.get_running_loop().call_later(wait_s, self._tell_news)

    def _tell_news(self) -> None:
        """Whoever has been called is told now, as is everyone of a new round. The rest is rationed."""
        cup, now, viewers = self.cup, asyncio.get_running_loop().time(), list(self.viewers.values())
        cost = len(viewers) + sum(viewer.whole for viewer in viewers) * len(cup.entrants) / ROWS
        wait_s = self._told_at + max(_NEWS_S, cost / _VIEWS_PER_S) - now
        stage = cup.status, cup.round, cup.next_at_ms
        if wait_s <= 0 or stage != self._told_stage:
            self._told_stage, self._told_at = stage, now
            for viewer in viewers:
                self._tell(viewer)
        else:
            for viewer in viewers:
                self._tell_if_called(viewer)
            self._tell_in(wait_s + 0.001)
        self.call_entrants()

    def _tell_if_called(self, viewer: Viewer) -> None:
        call, you = (
            call_of(self.cup, self.cup.by_player.get(viewer.who.player)),
            viewer.last and viewer.last.you,
        )
        # One who sits in the room sees its race begin there.
        is_news = (
            not you
            or you.room != call[0]
            or (you.has_begun != call[1] and not viewer.caller.is_in(call[0] or ""))
        )
        if call != NO_CALL and is_news:
            self._tell(viewer)

    def _tell(self, viewer: Viewer) -> None:
        if (view := self._untimed(viewer.code, viewer.who, viewer.whole)) != viewer.last:
            viewer.last = view
            viewer.caller.send(messages.TournamentChanged(self._timed(view)))

    def _untimed(self, code: str, who: Account | None, whole: bool) -> TournamentView:
        self._views = self._views or Views(self.cup, self._node.site)
        return self._views.view(code, who, whole=whole)

    def _timed(self, view: TournamentView) -> TournamentView:
        return replace(view, now_ms=int(self._node.store.now_ms()))
