"""All the rooms that are open on this node."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from impatience_protocol.errors import Code, Refused
from impatience_server.live.audience import NEWS_S
from impatience_server.live.directory import NO_ROOM
from impatience_server.live.leases import LEASE_MS
from impatience_server.live.listings import LISTING_TTL_MS, tidy_list
from impatience_server.live.open_room import OpenRoom
from impatience_server.live.room_jobs import recorded
from impatience_server.live.services import Services
from impatience_server.live.store.contract import Entry, StoreDown
from impatience_server.records.race_record import RaceRecord
from impatience_server.room.events import CLOCK_LANE, ROOM_LANE, Event, Ticked
from impatience_server.room.state import RoomState

log = logging.getLogger(__name__)

_NEWS_STEPS = 5  # each round is spread over so many turns of the timer, so that answers never queue behind it
_RELIST_STEPS, _RELIST_STEP_S = 200, 0.025
_CHECK_S = 3
_REFRESH_CHECKS = 10  # once in so many checks every room is read, though it seem to be on this node alone


class OpenRooms:
    def __init__(self, services: Services, most_rooms: int) -> None:
        self.by_code: dict[str, OpenRoom] = {}
        self._services = services
        self._most_rooms = most_rooms
        self._loading: dict[str, asyncio.Task[None]] = {}
        self._unfollowing: set[str] = set()
        self._checks = 0
        self._has_stopped = False
        self._with_news: dict[OpenRoom, float] = {}
        self._news_timer: asyncio.TimerHandle | None = None
        self._loop = asyncio.get_running_loop()

    def start(self) -> None:
        repeat = self._services.tasks.repeat
        repeat(LEASE_MS / 3000, self._renew_leases)
        repeat(LEASE_MS / 3000, lambda: self._services.leases.reindex(self._end_revived), at_once=True)
        repeat(1, lambda: self._services.recorder.flush(self._show_recorded), at_once=True)
        repeat(LEASE_MS / 3000, self._record_unqueued)
        repeat(2, self._take_over_expired)
        repeat(LISTING_TTL_MS / 3000, self._relist)
        repeat(_CHECK_S, self._check_for_lost_events)

    def stop(self) -> None:
        self._has_stopped = True
        for room in self.by_code.values():
            room.log.is_gone = True

    @asynccontextmanager
    async def hold(self, code: str) -> AsyncIterator[OpenRoom]:
        """Opens a room here if need be. It stays open for the block, and after while it has viewers."""
        if code not in self.by_code:
            if len(self.by_code) >= self._most_rooms:
                raise Refused(Code.LIMIT, "This server has as many rooms open as it can hold.")
            self.by_code[code] = OpenRoom(code, self._services, self)
            self._loading[code] = self._services.tasks.start(self._load(self.by_code[code]))
        room = self.by_code[code]
        room.holds += 1
        try:
            if code in self._loading:
                await asyncio.shield(self._loading[code])
            if room.log.is_gone:
                raise Refused(Code.NO_SUCH_ROOM, NO_ROOM)
            yield room
        finally:
            room.holds -= 1
            if self._loading.get(code) is None:
                room.look_around()

    def loaded(self) -> list[OpenRoom]:
        return [room for code, room in self.by_code.items() if code not in self._loading]

    def mark_outage(self) -> None:
        """Any event brings the outage into a race's log, and so puts its racers' clocks right."""
        for room in self.loaded():
            if room.log.room.live_race and not room.log.has_commands(CLOCK_LANE):
                room.log.submit(CLOCK_LANE, lambda _: Ticked(), lambda _: None)

    def has_news(self, room: OpenRoom) -> None:
        if room not in self._with_news:
            self._with_news[room] = self._loop.time() + NEWS_S
            if self._news_timer is None:
                self._news_timer = self._loop.call_later(NEWS_S, self._tell_news)

    def close(self, room: OpenRoom) -> None:
        if self.by_code.get(room.log.code) is room:
            del self.by_code[room.log.code]
            if hasattr(room.log, "room"):
                self._unfollow(room.log.code)

    def published(self, code: str, entry: Entry | None) -> None:
        """Passes on an entry that another node published. None means that the followers changed."""
        if (room := self.by_code.get(code)) is None:
            self._unfollow(code)  # a rollback, or a late read, may have left our presence entry there
        elif entry:
            room.log.offer(entry)
        else:
            room.log.catch_up()

    async def _load(self, room: OpenRoom) -> None:
        try:
            await room.log.load()
        except BaseException:
            room.log.abandon()
            self.close(room)
            raise
        finally:
            del self._loading[room.log.code]

    def _unfollow(self, code: str) -> None:
        if code not in self._unfollowing and not self._has_stopped:
            self._unfollowing.add(code)
            self._services.tasks.start(self._remove_presence(code))

    async def _remove_presence(self, code: str) -> None:
        """While the presence entry stands and this node lives, the others count its players as present."""
        while code not in self.by_code:
            try:
                await self._services.store.unfollow(code)
                break
            except StoreDown:
                await asyncio.sleep(1)
        self._unfollowing.remove(code)
        if room := self.by_code.get(code):  # opened again meanwhile, and so must follow again
            room.log.catch_up()

    def _tell_news(self) -> None:
        until = self._loop.time() + NEWS_S / _NEWS_STEPS / 2
        for room in [room for room, due in self._with_news.items() if due <= until]:
            del self._with_news[room]
            try:
                room.tell_news()
            except Exception:
                log.exception("A room's news could not be sent")
        self._news_timer = None
        if self._with_news:
            self._news_timer = self._loop.call_later(NEWS_S / _NEWS_STEPS, self._tell_news)

    async def _renew_leases(self) -> None:
        races = [(room.log.code, race.id) for room in self.loaded() if (race := room.log.room.live_race)]
        await self._services.leases.renew(races)

    async def _take_over_expired(self) -> None:
        leases = self._services.leases
        for code, race in await leases.expired():
            try:
                async with self.hold(code) as room:
                    # The fold may be behind, and a race is struck off only on what the log says now.
                    await room.log.execute(CLOCK_LANE, _fence_off_deal)
                    live = room.log.room.live_race
            except Refused as refusal:
                if refusal.code != Code.NO_SUCH_ROOM:
                    return
                live = None
            await (leases.renew([(code, race)]) if live and live.id == race else leases.release(code, race))

    async def _end_revived(self, rooms: dict[str, str]) -> None:
        """Of these rooms, by their races, ends each whose race was recorded before a rollback."""
        for race in sorted(await self._services.recorder.known(list(rooms))):
            with suppress(Refused):
                async with self.hold(rooms[race]) as room:
                    room.call_off(race)

    async def _show_recorded(self, stored: RaceRecord) -> None:
        """Gives a race that was queued its ratings, if its room still shows it."""

        def decide(room: RoomState) -> Event | None:
            shown = room.lobby.result
            is_due = shown and shown.race == stored.id and shown.pending and room.closed is None
            return recorded(stored) if is_due else None

        with suppress(Refused):
            async with self.hold(stored.room) as room:
                await room.log.execute(ROOM_LANE, decide)

    async def _record_unqueued(self) -> None:
        """Settles each result that waits for a race which is not in the queue, as after a rollback."""
        recorder = self._services.recorder
        for room in self.loaded():
            race, shown = room.log.room.race, room.log.room.lobby.result
            if race and shown and shown.race == race.id and shown.pending:
                if await recorder.has_queued(race.id):
                    continue
                if stored := await recorder.record(RaceRecord.of(race, int(self._services.store.now_ms()))):
                    await self._show_recorded(stored)

    async def _relist(self) -> None:
        """Each renewal is a write, so they are spread out, and no move queues behind them all."""
        listed = [room for room in self.loaded() if room.lister.is_listed]
        for step in range(min(len(listed), _RELIST_STEPS)):
            for room in listed[step::_RELIST_STEPS]:
                room.lister.update(renew=True)
            await asyncio.sleep(_RELIST_STEP_S)
        await tidy_list(self._services.store, self._services.random)

    async def _check_for_lost_events(self) -> None:
        """Reads quiet rooms, in which no later event would show that a published one was lost."""
        self._checks += 1
        for room in self.loaded():
            if (self._checks + sum(room.log.code.encode())) % _REFRESH_CHECKS == 0:
                if not (room.presence.is_shared or room.log.is_quiet() or room.audience.attendance.away):
                    continue  # its own appends would show up a gap
                room.refresh_presence()
            elif room.presence.is_shared and (room.log.is_quiet() or room.audience.attendance.away):
                room.log.catch_up()
            else:
                continue
            await asyncio.sleep(0)


def _fence_off_deal(room: RoomState) -> Event | None:
    """A deal that a slow node has on its way must not land once it is struck off. Any event stops it."""
    return Ticked() if room.phase == "dealing" else None
