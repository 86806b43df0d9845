"""Does what a tournament has due: moves it on, calls entrants to rooms, and sees to those rooms.

Every node directs it, and the database lets one through. All but the first hold back a little.
"""

import asyncio
import math
from collections.abc import Awaitable, Callable
from functools import partial

from impatience_server.features.tournaments import life, rooms
from impatience_server.features.tournaments.attendance import Attendance
from impatience_server.features.tournaments.formats import format_of
from impatience_server.features.tournaments.formats.format import Groups
from impatience_server.features.tournaments.open_tournament import OpenTournament
from impatience_server.features.tournaments.state import Tournament
from impatience_server.node import Node

_SECOND_TURN_MS = 1500
_SHARE_MS = 200
_ORDER_MS = 500
_CHECK_MS = 3000
_LISTED_ROOMS = 8  # of one tournament's, in the public list


class Director:
    def __init__(self, node: Node, here: OpenTournament) -> None:
        self._node = node
        self._here = here
        self._attendance = Attendance(node, here)
        self._due_since_ms: tuple[int, float] | None = None  # with the number of matches that had been called
        self._done_at_ms: dict[str, float] = {}

    async def step(self) -> None:
        node, here = self._node, self._here
        is_first = all(other > node.store.node for other in node.heartbeat.others)
        patience = 1 if is_first else 4
        if here.cup.status == "running" and not here.cup.is_league and self._is_time("share", _SHARE_MS):
            here.call_entrants()
            await self._attendance.share()
        if node.database.is_down:
            here.failed_at_ms = node.store.now_ms()
            return
        if self._is_time("order", _ORDER_MS * patience):
            wanting = [match for match in here.cup.matches.values() if rooms.has_orders(here.cup, match)]
            await asyncio.gather(*(rooms.give_orders(node, here, match) for match in wanting))
        cup, now_ms = here.cup, int(node.store.now_ms())
        if work := await self._due(cup, now_ms):
            if not (self._due_since_ms and self._due_since_ms[0] == cup.called):
                self._due_since_ms = cup.called, now_ms
            if is_first or now_ms >= self._due_since_ms[1] + _SECOND_TURN_MS:
                await work()
        else:
            self._due_since_ms = None
        if self._is_time("check", _CHECK_MS * patience):
            await asyncio.gather(*(rooms.check(node, here, m) for m in here.cup.matches.values() if m.is_on))

    def _is_time(self, job: str, every_ms: int) -> bool:
        now_ms = self._node.store.now_ms()
        if is_time := now_ms >= self._done_at_ms.get(job, -math.inf) + every_ms:
            self._done_at_ms[job] = now_ms
        return is_time

    async def _due(self, cup: Tournament, now_ms: int) -> Callable[[], Awaitable[None]] | None:
        if life.is_due(cup, now_ms):
            return partial(self._here.execute, life.advance)
        rules = format_of(cup)
        # Who is present is looked up only if there could be a call.
        if cup.status == "running" and rules.groups(cup.entrants, now_ms):
            groups = rules.groups(await self._attendance.present(), now_ms)
            return partial(self._call, cup, groups) if groups else None
        return None

    async def _call(self, cup: Tournament, groups: Groups) -> None:
        """The rooms come first: one that nobody is sent to does no harm, unlike a call without a room."""
        node, listed, names = self._node, _LISTED_ROOMS - len(cup.matches), cup.names()
        is_shared = format_of(cup).shares_deal and len(groups) > 1
        seed = await node.pool.take(cup.settings.variant, cup.settings.grade) if is_shared else None
        epoch, at_ms = await node.store.epoch(), int(node.store.now_ms())
        opened = await asyncio.gather(
            *(
                rooms.open_room(node, cup, group, names, is_shared=is_shared, is_listed=number < listed)
                for number, group in enumerate(groups)
            )
        )
        await self._here.execute(
            partial(life.call, planned=life.Call(cup.round, cup.called, at_ms, epoch, opened, seed))
        )
