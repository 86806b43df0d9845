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
_S_AN_ENTRANT = 0.02  # past those that are shown, between one viewer's tables: a large one is always moving
_MOST_GAP_S = 10
_LOOK_S = 0.5  # between looks at viewers whose news is held back
_RESTORED_MS = 10_000  # a lower version that was read so much later is from a database that has gone back


@dataclass(slots=True)
class Viewer:
    caller: Online
    who: Account
    code: str  # that they came by
    whole: bool = False
    last: TournamentView | None = None
    seen: Tournament | None = None  # that `last` was made from, or found to be true of
    stage: object = None  # then
    told_at: float = 0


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
        self.sealing = asyncio.Lock()  # held while a league's round is given its seed
        self._node = node
        self._reads, self._writes = reads, writes
        self._called: dict[Online, tuple[str | None, bool]] = {}  # what entrants on other pages were told
        self._called_from: Tournament | None = None
        self._views: Views | None = None
        self._changed = asyncio.Event()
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
        viewer.seen, viewer.stage = self.cup, self._stage(viewer)
        viewer.told_at = asyncio.get_running_loop().time()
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
        self._called_from = cup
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
        """A call or a new round is told now. The rest is rationed, and waits while the viewer races."""
        cup, now, viewers = self.cup, asyncio.get_running_loop().time(), self.viewers.values()
        cost = len(viewers) + sum(viewer.whole for viewer in viewers) * len(cup.entrants) / ROWS
        for_field_s = min((len(cup.entrants) - ROWS) * _S_AN_ENTRANT, _MOST_GAP_S)
        gap_s = max(_NEWS_S, cost / _VIEWS_PER_S, for_field_s)
        waits_s = []
        for viewer in [viewer for viewer in viewers if viewer.seen is not cup]:
            if viewer.stage != self._stage(viewer) or self._is_newly_called(viewer):
                self._tell(viewer, now)
            elif now < viewer.told_at + gap_s:
                waits_s.append(max(viewer.told_at + gap_s - now, _NEWS_S))
            elif self._is_racing(viewer):
                waits_s.append(_LOOK_S)
            else:
                self._tell(viewer, now)
        if waits_s:
            self._tell_in(min(waits_s))
        if self._called_from is not cup:
            self.call_entrants()

    def _stage(self, viewer: Viewer) -> object:
        cup, entrant = self.cup, self.cup.by_player.get(viewer.who.player)
        return cup.status, cup.round, cup.next_at_ms, entrant and (entrant.is_in, entrant.tried)

    def _is_racing(self, viewer: Viewer) -> bool:
        """Whether this connection is in the middle of one of the tournament's races."""
        return any(
            room.lobby.policy.part_of == self.cup.watch_code and room.still_racing(viewer.who.player)
            for room in viewer.caller.seats()
        )

    def _is_newly_called(self, viewer: Viewer) -> bool:
        room, has_begun = call_of(self.cup, self.cup.by_player.get(viewer.who.player))
        if room is None:
            return False
        you = viewer.last and viewer.last.you
        # One who sits in the room sees its race begin there.
        return not you or you.room != room or (you.has_begun != has_begun and not viewer.caller.is_in(room))

    def _tell(self, viewer: Viewer, now: float) -> None:
        viewer.seen, viewer.stage = self.cup, self._stage(viewer)
        if (view := self._untimed(viewer.code, viewer.who, viewer.whole)) != viewer.last:
            viewer.last, viewer.told_at = view, now
            viewer.caller.send(messages.TournamentChanged(self._timed(view)))

    def _untimed(self, code: str, who: Account | None, whole: bool) -> TournamentView:
        self._views = self._views or Views(self.cup, self._node.site)
        return self._views.view(code, who, whole=whole)

    def _timed(self, view: TournamentView) -> TournamentView:
        return replace(view, now_ms=int(self._node.store.now_ms()))
