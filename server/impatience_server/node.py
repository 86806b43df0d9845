"""One server process, less its sockets: all that its connections share."""

import asyncio
import logging
from contextlib import suppress

from impatience_protocol import messages
from impatience_protocol.errors import Code, Refused
from impatience_protocol.invites import web_url
from impatience_server.connections import Connections, Online
from impatience_server.data import Data
from impatience_server.histogram import Histogram
from impatience_server.jobs.pool import Pool
from impatience_server.jobs.worker import Worker
from impatience_server.limits import Limits, RateLimits
from impatience_server.live.directory import NO_ROOM, Directory
from impatience_server.live.heartbeat import BEAT_S, Heartbeat
from impatience_server.live.leases import Leases
from impatience_server.live.open_rooms import OpenRooms
from impatience_server.live.owner import RoomOwner
from impatience_server.live.services import Services
from impatience_server.live.store.contract import Entry, StoreDown
from impatience_server.live.tasks import Tasks
from impatience_server.notices import Notice
from impatience_server.records.events import Sweep
from impatience_server.records.players import Account
from impatience_server.room.decide import Actor
from impatience_server.room.state import RoomState

log = logging.getLogger(__name__)

ANSWER_BOUNDS_S = 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0

_SWEEP_S = 300


class Announced(Notice):
    text: str


class FeatureHooks(RoomOwner):
    """What a node tells a feature, and asks of it."""

    def start(self) -> None: ...

    async def stop(self) -> None: ...

    def welcome(self, caller: Online) -> None:
        """The connection has said hello. Its answer is yet to be sent."""

    def farewell(self, actor: Actor) -> None:
        """The actor's connection is gone."""

    def account_changed(self, account: Account) -> None:
        """The account of a player who is connected here is now so."""

    def missed_notices(self) -> None:
        """The database or the store is back, so any notice may have been lost."""

    def closed_on(self, caller: Online, room: RoomState) -> None:
        """The room has closed, with this caller in one of its seats."""

    def metrics(self) -> dict[str, int]:
        return {}


class Node:
    """Tests pass their own `dealer`. `features` is filled before it starts."""

    def __init__(
        self, data: Data, limits: Limits, public_url: str | None = None, dealer: Worker | None = None
    ) -> None:
        self.store = store = data.store
        self.database, self.notices, self.recorder = data.database, data.notices, data.recorder
        self.random = data.random
        self.limits = limits
        self.rate_limits = RateLimits(limits)
        self.public_url = public_url
        self.site = web_url(public_url) if public_url else None
        self.about = ""  # what the operator says of themselves
        self.features: dict[str, FeatureHooks] = {}
        self.connections = Connections()
        self.moves = 0
        self.answer_times = Histogram(ANSWER_BOUNDS_S)
        self.tasks = Tasks()
        self.heartbeat = Heartbeat(store, self._health_changed)
        self._data = data
        self._dealer = dealer or Worker()
        self._was_waiting = False
        self.directory = Directory(store, data.random)
        self.pool = Pool(self._dealer, data.random)
        services = Services(
            store, self.tasks, data.random, self.heartbeat, self.directory, Leases(store), self.recorder,
            self.pool, self.features,
        )  # fmt: skip
        self.rooms = OpenRooms(services, limits.node_rooms)
        self.notices.on(
            Announced, lambda notice: self.connections.tell_everyone(messages.Announcement(notice.text))
        )

    async def start(self) -> None:
        await self._data.open(self)
        with suppress(StoreDown):  # a full store is waited for
            await self.heartbeat.beat()
        self.tasks.repeat(BEAT_S, self.heartbeat.beat)
        self.tasks.repeat(5 * BEAT_S, self.heartbeat.check_fullness, at_once=True)
        self.tasks.repeat(BEAT_S, self._check_database)
        self.tasks.repeat(_SWEEP_S, lambda: self.database.write(lambda tx: tx.emit(Sweep())))
        self.tasks.start(self.pool.keep_filled())
        self.rooms.start()
        for feature in self.features.values():
            feature.start()

    async def stop(self) -> None:
        self.rooms.stop()
        await self.tasks.stop()
        for feature in self.features.values():
            await feature.stop()
        await self._dealer.stop()
        with suppress(StoreDown, TimeoutError):
            async with asyncio.timeout(1):
                await self.heartbeat.stop()
                await self._data.bind()
        await self._data.close()

    def farewell(self, caller: Online) -> None:
        self.connections.remove(caller)
        for feature in self.features.values():
            feature.farewell(caller.actor)

    async def peek(self, code: str) -> RoomState | None:
        """A room that is not closed, as this node has it or else as its log does."""
        here = self.rooms.by_code.get(code)
        room = getattr(here.log, "room", None) if here else None
        room = room or await self.directory.peek(code)
        return room if room and room.is_open(self.store.now_ms()) else None

    async def check_code(self, typed: str) -> tuple[str, RoomState]:
        """The code in its usual spelling, and the room that it leads to. Refuses if there is none."""
        code, leads_to = await self.directory.resolve(typed)
        room = await self.peek(leads_to)
        if room is None or code not in (leads_to, room.lobby.watch_code):
            raise Refused(Code.NO_SUCH_ROOM, NO_ROOM)
        return code, room

    # What the store calls

    def appended(self, room: str, entry: Entry | None) -> None:
        self.rooms.published(room, entry)

    def stale(self, room: str | None) -> None:
        for code in self.rooms.by_code if room is None else [room]:
            self.rooms.published(code, None)
        if room is None:
            self._missed_notices()

    def noticed(self, notice: str) -> None:
        self.notices.receive(notice)

    async def _check_database(self) -> None:
        was_down = self.database.is_down
        await self.database.check()
        if was_down and not self.database.is_down:
            self._missed_notices()
        if await self._data.bind():
            self.stale(None)

    def _missed_notices(self) -> None:
        for feature in self.features.values():
            feature.missed_notices()

    def _health_changed(self) -> None:
        if self.heartbeat.is_waiting != self._was_waiting:
            self._was_waiting = self.heartbeat.is_waiting
            error = self.heartbeat.last_error
            log.warning("%s", f"Waiting for the store. {error}" if error else "The store is back")
            self.connections.tell_everyone(messages.Waiting(self._was_waiting))
            if not self._was_waiting:
                self.rooms.mark_outage()
        for room in self.rooms.loaded():
            room.look_around()
