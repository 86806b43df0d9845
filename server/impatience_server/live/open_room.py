"""A room that is open on this node: it passes what its log says to its viewers, listing and timer."""

import asyncio
from collections.abc import Callable
from typing import Protocol

import msgspec

from impatience_protocol import messages
from impatience_protocol.views import RoomView
from impatience_server.live.audience import Audience, Viewer, broadcast
from impatience_server.live.listings import Lister
from impatience_server.live.log import GONE, Follower, RoomLog
from impatience_server.live.presence import Roster
from impatience_server.live.scheduler import Scheduler
from impatience_server.live.services import Services
from impatience_server.live.store.contract import WHOLE_LOG, StoreDown
from impatience_server.room import events
from impatience_server.room.race import LOST
from impatience_server.room.state import RoomState

_LINGER_S = 0.3  # before a room that nobody uses is closed here
_WENT_BACK = "The server's store failed, and this room has gone back. An unfinished race counts for nothing."


class Keeper(Protocol):
    def has_news(self, room: "OpenRoom") -> None: ...

    def close(self, room: "OpenRoom") -> None: ...


class OpenRoom(Follower):
    def __init__(self, code: str, services: Services, keeper: Keeper) -> None:
        self.log = RoomLog(code, services.store, services.tasks, services.random, self)
        self.audience = Audience()
        self.presence = Roster(services.store.node, services.heartbeat)
        self.lister = Lister(self.log, self.audience, services.store, services.tasks, services.shares)
        self.holds = 0  # requests that are on their way in
        self._scheduler = Scheduler(self.log, self.presence, services)
        self._services = services
        self._now_ms = services.store.now_ms
        self._keeper = keeper
        self._on_removal: dict[Viewer, Callable[[], object]] = {}
        self._told: tuple[RoomState | None, int] = None, 0
        self._closing: asyncio.TimerHandle | None = None
        self._is_presence_due = False
        self._called_off: str | None = None  # a race, kept since a second rollback can undo its call-off
        self._waits_alone = False  # for its own shard of the store, while the node does not

    def admit(self, viewer: Viewer, on_removal: Callable[[], object]) -> RoomView:
        self.audience.add(self.log.room, viewer)
        self.presence.add(viewer)
        self._on_removal[viewer] = on_removal
        self.viewers_changed()
        return self.audience.view(self.log.room, viewer, self._now_ms())

    def dismiss(self, viewer: Viewer) -> None:
        self.audience.remove(viewer)
        self.presence.remove(viewer)
        self._on_removal.pop(viewer, None)
        if self._waits_alone:
            broadcast([viewer.peer], [messages.Waiting(self._services.heartbeat.is_waiting)])
        self.viewers_changed()

    def viewers_changed(self) -> None:
        self._is_presence_due = True
        self._keeper.has_news(self)
        self.look_around()

    def tell_news(self) -> None:
        """The node calls this a moment after `has_news`, so that changes close together are sent together."""
        if self.log.is_gone:
            return
        if self._is_presence_due:
            self._is_presence_due = False
            self.log.catch_up()
        if self.audience.tell_news(self.log.room, self._now_ms()):
            self._keeper.has_news(self)

    def refresh_presence(self) -> None:
        """Changes this node's presence entry, so that a node whose own is stale hears, and removes it."""
        self.presence.refreshes += self.presence.is_shared
        self.log.catch_up()

    def call_off(self, race: str) -> None:
        """Ends a race that a rollback has revived or lost moves of. A recorded result stands."""

        def decide(room: RoomState) -> events.Event | None:
            live = room.live_race
            return events.Lost(race) if live and live.id == race and not live.was_lost else None

        self._called_off = race
        self.log.submit(events.ROOM_LANE, decide, lambda _: None)

    def look_around(self) -> None:
        """Works out who is present, what is due, and whether the room need stay open here."""
        if self.log.is_gone:
            return
        attendance = self.presence.count(self.log.room, self._now_ms())
        if attendance != self.audience.attendance:
            self.audience.attendance = attendance
            self._keeper.has_news(self)
        self.lister.update()
        self._scheduler.plan()
        if self._closing is None and self._is_unused():
            self._closing = asyncio.get_running_loop().call_later(_LINGER_S, self._close_if_unused)

    # What the log calls

    def applied(self, event: events.Event | None) -> None:
        room = self.log.room
        if self._waits_alone:
            self._tell_waiting(False)
        if room.race and room.race.earlier:  # any event's time may have moved them on
            self._keeper.has_news(self)
        if self._told != (room, room.edition):
            self._tell_all()
        elif isinstance(event, (events.Moved, events.Ended)) and room.race:
            racer = room.race.racers[event.seat]
            player = racer.member.player
            has_scored = racer.timeline and racer.timeline[-1] == racer.times_ms[-1]
            is_untold = has_scored and not self.audience.tell_racers(room, self._now_ms())
            if is_untold or self.audience.has_watchers or racer.status != "playing":
                self._keeper.has_news(self)
            if racer.status != "playing":
                self.audience.tell_ended(room, player, self._now_ms())
            elif self.log.has_commands(player):
                return  # whoever asked for it is about to be answered
            elif not racer.member.is_played_by_server:
                if self.presence.seats(player):
                    self._tell_all()  # no answer will show this move: a rollback let an old try of it land
                return
        elif isinstance(event, events.Said):
            self.audience.tell_chat(room)
        if isinstance(event, events.Returned):
            self.presence.forgive(event.player)  # their node's presence entry comes a moment later
        self._scheduler.plan()

    def caught_up(self, entries: dict[str, str], refolded: bool) -> None:
        self.presence.entries = entries
        if self._waits_alone and not self.log.has_commands():
            self._tell_waiting(False)
        if self.log.is_gone:
            self._close(LOST if self._told[0] and self._told[0].live_race else GONE.message)
        elif refolded:
            self.presence.forgive()
            self._tell_all()
            if (race := self.log.room.live_race) and race.id == self._called_off:
                self.call_off(race.id)
        else:
            self.look_around()

    def lost(self, lanes: set[str]) -> None:
        race = self.log.room.live_race
        if race is None and WHOLE_LOG in lanes:
            broadcast([viewer.peer for viewer in self.audience.viewers], [messages.Announcement(_WENT_BACK)])
        elif race and lanes & {
            WHOLE_LOG,
            *(r.member.player for r in race.racers if not r.member.is_played_by_server),
        }:
            self.call_off(race.id)

    def own_presence(self) -> str:
        return msgspec.json.encode(self.presence.own_presence()).decode()

    def store_failed(self, error: StoreDown) -> None:
        self._services.heartbeat.store_failed(error)
        if self._services.heartbeat.is_waiting:  # everyone is told so, and will be told when that ends
            self._waits_alone = False
        elif not self._waits_alone:
            self._tell_waiting(True)

    def _tell_waiting(self, waits_alone: bool) -> None:
        self._waits_alone = waits_alone
        waiting = messages.Waiting(waits_alone or self._services.heartbeat.is_waiting)
        broadcast([viewer.peer for viewer in self.audience.viewers], [waiting])

    def _tell_all(self) -> None:
        room = self.log.room
        self._told = room, room.edition
        if room.closed is not None:
            return self._close(room.closed)
        for viewer in [viewer for viewer in self.presence.seated if not room.member(viewer.player)]:
            kicked = viewer.player in room.lobby.kicked
            self._remove(
                viewer, "The host has removed you from the room." if kicked else "You have left the room."
            )
        if room.lobby.seed is None:
            self._services.pool.expect(room.lobby.settings.variant, room.lobby.settings.grade)
        self.look_around()
        self.audience.tell_all(room, self._now_ms())
        self._keeper.has_news(self)

    def _remove(self, viewer: Viewer, reason: str) -> None:
        broadcast([viewer.peer], [messages.Removed(viewer.code, reason)])
        self._on_removal[viewer]()
        self.dismiss(viewer)

    def _is_unused(self) -> bool:
        room = self.log.room
        # A rollback could revive a race that is still queued, and only this node would know what it lost.
        is_queued = room.lobby.result and room.lobby.result.pending
        return not (self.audience.viewers or self.holds or room.live_race or is_queued)

    def _close_if_unused(self) -> None:
        self._closing = None
        if self._is_unused() and not (self._scheduler.is_busy or self.log.is_gone):
            self._close(GONE.message)
        self.look_around()

    def _close(self, reason: str) -> None:
        self.log.is_gone = True
        asyncio.get_running_loop().call_soon(self.log.abandon)
        for viewer in list(self.audience.viewers):
            self._remove(viewer, reason)
        self._scheduler.plan()
        self.lister.update()
        self._keeper.close(self)
