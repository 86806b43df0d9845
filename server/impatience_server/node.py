"""One server process, less its sockets: all that its connections share."""

import asyncio
import logging
from contextlib import suppress
from typing import Protocol

from impatience_protocol import messages
from impatience_protocol.errors import Close, Code, Refused
from impatience_protocol.invites import web_url
from impatience_server.archive.data import Data
from impatience_server.histogram import Histogram
from impatience_server.jobs.pool import Pool
from impatience_server.jobs.worker import Worker
from impatience_server.limits import Limits, RateLimits
from impatience_server.live import notices
from impatience_server.live.directory import NO_ROOM, Directory
from impatience_server.live.heartbeat import BEAT_S, Heartbeat
from impatience_server.live.leases import RaceLeases
from impatience_server.live.open_rooms import OpenRooms
from impatience_server.live.owner import RoomOwner
from impatience_server.live.records.players import guest_name
from impatience_server.live.services import Services
from impatience_server.live.store.contract import Entry, StoreDown
from impatience_server.live.tasks import Tasks
from impatience_server.room.decide import Actor
from impatience_server.room.names import name_key
from impatience_server.room.state import RoomState

log = logging.getLogger(__name__)

ANSWER_BOUNDS_S = 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0
REPLACED = "You have connected again somewhere else."


class Online(Protocol):
    """A player's connection."""

    actor: Actor

    def send(self, message: messages.Message) -> None: ...

    def close(self, code: int, reason: str) -> None: ...

    def is_in(self, code: str) -> bool: ...

    def give_up_seat(self, code: str) -> None: ...

    def show_out(self, code: str, reason: str) -> None: ...

    def restrain(self, blocked: tuple[str, ...], muted_until_ms: int) -> None: ...


class Part(RoomOwner):
    """What a node tells a feature, and asks of it."""

    def start(self) -> None: ...

    async def stop(self) -> None: ...

    def farewell(self, actor: Actor) -> None:
        """The actor's connection is gone."""

    def noticed(self, notice: str) -> None:
        """Some node has sent a notice of a kind that nodes leave to their features."""

    def log_changed(self, log: str | None, entry: Entry | None) -> None:
        """The feature's own log has this entry, or else is worth reading again. None means any of them."""

    async def forget(self, player: str) -> None:
        """The player is deleting themselves."""

    def closed_on(self, caller: Online, room: RoomState) -> None:
        """The room has closed, with this caller in one of its seats."""

    def metrics(self) -> dict[str, int]:
        """For the metrics."""
        return {}


class Node:
    """Tests pass their own `dealer`. `features` is filled before it starts."""

    def __init__(
        self, data: Data, limits: Limits, public_url: str | None = None, dealer: Worker | None = None
    ) -> None:
        self.store = store = data.store
        self.records = data.records
        self.archive = data.archive
        self.limits = limits
        self.records.players.words = limits.words
        self.public_url = public_url
        self.site = web_url(public_url) if public_url else None
        self.random = data.random
        self.rate_limits = RateLimits(limits)
        self.features: dict[str, Part] = {}
        self.callers: dict[str, list[Online]] = {}  # by player
        self.moves = 0
        self.answer_times = Histogram(ANSWER_BOUNDS_S)
        self.tasks = Tasks()
        self.heartbeat = Heartbeat(store, self._health_changed)
        self._data = data
        self._dealer = dealer or Worker()
        self._was_waiting = False
        self._last_connection = 0
        self.directory = Directory(store, data.random)
        self.pool = Pool(self._dealer, data.random)
        services = Services(
            store, self.tasks, data.random, self.heartbeat, self.directory, RaceLeases(store), self.records,
            self.pool, self.features,
        )  # fmt: skip
        self.rooms = OpenRooms(services, limits.node_rooms)

    async def start(self) -> None:
        await self._data.open(self)
        with suppress(StoreDown):  # a full store is waited for
            await self.heartbeat.beat()
        self.tasks.repeat(BEAT_S, self.heartbeat.beat)
        self.tasks.repeat(5 * BEAT_S, self.heartbeat.check_fullness, at_once=True)
        self.tasks.start(self.pool.keep_filled())
        self.archive.start(self.tasks)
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
        await self._data.close()

    def next_connection(self) -> int:
        """Orders connections across nodes: the store's clock in microseconds, as each is accepted."""
        self._last_connection = max(self._last_connection + 1, int(self.store.now_ms() * 1000))
        return self._last_connection

    def welcome(self, caller: Online) -> None:
        """Closes the player's connections here that this one replaces, unless one of them replaces it."""
        others = self.callers.get(caller.actor.player, [])
        if any(other.actor.replaces(caller.actor) for other in others):
            raise Refused(Code.REPLACED, REPLACED)
        replaced = [other for other in others if caller.actor.replaces(other.actor)]
        self.callers[caller.actor.player] = [*(other for other in others if other not in replaced), caller]
        for other in replaced:
            other.close(Close.REPLACED, REPLACED)

    def farewell(self, caller: Online) -> None:
        player = caller.actor.player
        if others := [other for other in self.callers.pop(player, ()) if other is not caller]:
            self.callers[player] = others
        for feature in self.features.values():
            feature.farewell(caller.actor)

    def everyone(self) -> list[Online]:
        return [caller for callers in self.callers.values() for caller in callers]

    async def notify(self, notice: notices.Notice) -> None:
        await notices.tell(self.store, notice)

    async def peek(self, code: str) -> RoomState | None:
        """A room that is not closed, as this node has it or else as its log does."""
        here = self.rooms.by_code.get(code)
        room = getattr(here.log, "room", None) if here else None
        room = room or await self.directory.peek(code)
        return room if room and room.is_open(self.store.now_ms()) else None

    async def check_code(self, typed: str) -> None:
        code, leads_to = await self.directory.resolve(typed)
        room = await self.peek(leads_to)
        if room is None or code not in (leads_to, room.lobby.watch_code):
            raise Refused(Code.NO_SUCH_ROOM, NO_ROOM)

    # What the store calls

    def appended(self, room: str, entry: Entry | None) -> None:
        if ":" not in room:
            return self.rooms.published(room, entry)
        name, _, key = room.partition(":")
        if feature := self.features.get(name):
            feature.log_changed(key, entry)

    def stale(self, room: str | None) -> None:
        for code in self.rooms.by_code if room is None else [room]:
            self.appended(code, None)
        for feature in self.features.values() if room is None else ():
            feature.log_changed(None, None)

    def noticed(self, notice: str) -> None:
        match notices.load_notice(notice):
            case notices.Connected(player, connection):
                for caller in self.callers.get(player, ()):
                    if caller.actor.connection < connection:
                        caller.close(Close.REPLACED, REPLACED)
            case notices.Expelled(player, close_code, reason):
                for caller in self.callers.get(player, ()):
                    caller.close(close_code, reason)
            case notices.Renamed(player, name, claimed):
                self._rename(player, name, claimed)
            case notices.Announced(text):
                self._tell_everyone(messages.Notice(text))
            case None:
                for feature in self.features.values():
                    feature.noticed(notice)

    def _rename(self, player: str, name: str, claimed: bool) -> None:
        key = name_key(name)
        for caller in self.everyone() if claimed else self.callers.get(player, ()):
            actor = caller.actor
            if actor.player == player:
                actor.name = name
            elif name_key(actor.name) == key:
                actor.name = guest_name(actor.player)
                caller.send(messages.Notice(f"Someone has claimed the name {name}, so you are {actor.name}."))

    def _health_changed(self) -> None:
        if self.heartbeat.is_waiting != self._was_waiting:
            self._was_waiting = self.heartbeat.is_waiting
            last_error = self.heartbeat.last_error
            log.warning("%s", f"Waiting for the store. {last_error}" if last_error else "The store is back")
            self._tell_everyone(messages.Waiting(self._was_waiting))
            if not self._was_waiting:
                self.rooms.mark_outage()
        for room in self.rooms.loaded():
            room.look_around()

    def _tell_everyone(self, message: messages.Message) -> None:
        for caller in self.everyone():
            caller.send(message)
