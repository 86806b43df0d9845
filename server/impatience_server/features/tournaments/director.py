"""Does what a tournament has due: ticks, calls, seeing to its rooms, and storing its result.

Every node that has it open directs it, and the log lets one through. All but the first hold back a little.
"""

import asyncio
import math
from collections.abc import Awaitable, Callable

from impatience_server.features.tournaments import events, results, rooms
from impatience_server.features.tournaments.formats.format import Groups
from impatience_server.features.tournaments.open_tournament import OpenTournament
from impatience_server.features.tournaments.state import Tournament
from impatience_server.live.store.contract import WHOLE_LOG
from impatience_server.node import Node
from impatience_server.room.events import Event, Ticked

_SECOND_TURN_MS = 1500
_TEND_MS = 5000
_UNDEALT_MS = 10_000  # after its start, for a room to have been dealt
_LISTED_ROOMS = 8  # of one tournament's, in the public list


class Director:
    def __init__(self, node: Node, here: OpenTournament) -> None:
        self._node = node
        self._here = here
        self._seen: tuple[object, float] = None, 0  # the work that is due, and since when
        self._tended_at_ms = self._ordered_at_ms = -math.inf
        self._blocks: dict[str, tuple[str, ...]] = {}  # as read lately, of those who were about to be paired

    async def step(self) -> None:
        cup, now_ms = self._here.cup, self._node.store.now_ms()
        if work := self._due(cup, now_ms):
            if self._seen[0] != (mark := (work, cup.calls, cup.ticked_at_ms)):
                self._seen = mark, now_ms
            if self._here.is_first or now_ms >= self._seen[1] + _SECOND_TURN_MS:
                await work()
        else:
            self._seen = None, 0
        if not cup.is_over:
            await self._tend(cup, now_ms)

    def _due(self, cup: Tournament, now_ms: float) -> Callable[[], Awaitable[None]] | None:
        if cup.is_over:
            return None if cup.is_archived else self._archive
        if now_ms >= cup.next_moment_at_ms:
            return self._tick
        return None if self._groups(cup) is None else self._call

    def _groups(self, cup: Tournament) -> Groups | None:
        if cup.status != "running":
            return None
        return cup.format.groups(
            self._here.present(), int(self._node.store.now_ms()) - cup.lost_ms, self._blocks
        )

    async def _read_blocks(self, cup: Tournament) -> None:
        """Of everyone who would be called now, so that a block counts from the very next pairing."""
        read: set[str] = set()
        while unread := [
            e.player for group in self._groups(cup) or () for e in group if e.player not in read
        ]:
            read.update(unread)
            records = await asyncio.gather(*map(self._node.records.players.get, unread))
            self._blocks |= {record.id: record.blocked for record in records if record}

    async def _tick(self) -> None:
        def tick(cup: Tournament) -> Event | None:
            return (
                Ticked() if not cup.is_over and self._node.store.now_ms() >= cup.next_moment_at_ms else None
            )

        await self._here.log.execute(events.MAIN_LANE, tick)

    async def _call(self) -> None:
        """The rooms come first: one that nobody is sent to does no harm, unlike a call without a room."""
        node, cup = self._node, self._here.cup
        if cup.format.heeds_blocks:
            await self._read_blocks(cup)
        calls, groups, listed = cup.calls, self._groups(cup), _LISTED_ROOMS - len(cup.field.matches)
        if groups is None:
            return
        is_shared = cup.format.shares_deal and len(groups) > 1
        seed = await node.pool.take(cup.settings.variant, cup.settings.grade) if is_shared else None
        opening = [
            rooms.open_room(node, cup, group, is_alone=len(groups) == 1, is_listed=number < listed)
            for number, group in enumerate(groups)
        ]
        called = events.Called(list(await asyncio.gather(*opening)), seed)
        await self._here.log.execute(
            events.MAIN_LANE,
            lambda now: called if now is cup and now.calls == calls and now.can_call(called) else None,
        )

    async def _tend(self, cup: Tournament, now_ms: float) -> None:
        is_round = now_ms >= self._tended_at_ms + _TEND_MS * (1 if self._here.is_first else 3)
        is_time_to_order = now_ms >= self._ordered_at_ms + _SECOND_TURN_MS / 3
        tending = []
        for match in cup.field.matches.values():
            is_late = is_round and now_ms >= (match.starts_at_ms or math.inf) + _UNDEALT_MS
            if match.runs is None and (is_late or (is_time_to_order and rooms.has_orders(match))):
                tending.append(rooms.tend(self._node, self._here, match, is_late=is_late))
        if is_round:
            self._tended_at_ms = now_ms
            self._blocks.clear()  # or one that has been undone would keep two apart for good
        if tending:
            self._ordered_at_ms = now_ms
            await asyncio.gather(*tending)

    async def _archive(self) -> None:
        node, cup = self._node, self._here.cup
        await asyncio.gather(*(rooms.close(node, room, rooms.CANCELLED) for room in cup.field.matches))
        await rooms.wait_for_records(node, cup)
        await results.store(node, cup)
        await self._here.log.execute(
            WHOLE_LOG, lambda now: events.Archived() if now is cup and not now.is_archived else None
        )
