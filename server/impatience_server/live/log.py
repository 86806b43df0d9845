"""Keeps a room's fold in step with its log, and appends to it.

Each lane has a queue of commands. The first is decided against the fold and appended; it is answered when its
event is applied, however that arrives: as the store's reply, or by reading the log after a lost reply. A
command that appends nothing, a refusal above all, is answered only after a read that began once it was given.
"""

import asyncio
import logging
from collections.abc import Callable
from functools import partial
from random import Random

from msgspec import Struct, field

from impatience_protocol.errors import Code, Refused
from impatience_server.live.store.contract import (
    ROOM_LANE,
    WHOLE_LOG,
    Append,
    Entry,
    Outcome,
    Store,
    StoreDown,
)
from impatience_server.live.tasks import Tasks
from impatience_server.room.events import Event, Opened, dump_event, load_event
from impatience_server.room.state import RoomState

log = logging.getLogger(__name__)

GONE = Refused(Code.NO_SUCH_ROOM, "The room has closed.")
BUG = Refused(Code.UNAVAILABLE, "The server failed to do that. The fault is logged.")
_GAP_S = 0.03  # for a reply and a published event that crossed, before the log is read
_RETRY_S = 0.2
_EARLY_ENTRIES = 1000
_TRIES = 300

Decide = Callable[[RoomState], Event | None]
Done = Callable[[Event | Refused | None], None]


class Follower:
    def applied(self, event: Event | None) -> None:
        """Called after each entry, with its event if that took effect, and before its command is answered."""

    def caught_up(self, presence: dict[str, str], refolded: bool) -> None: ...

    def own_presence(self) -> str:
        """What this node tells the room's other followers about itself."""
        return ""

    def store_failed(self, error: StoreDown) -> None: ...

    def lost(self, lanes: set[str]) -> None:
        """A rollback has lost events of these lanes that this node answered for, or else the WHOLE_LOG."""


class Command(Struct, eq=False):
    decide: Decide
    done: Done
    fresh_from: int  # the first read that begins after this command was given
    resume_at: int = 0  # the read that must have ended before it is decided again
    ids: list[str] = field(default_factory=list)  # of its tries that may be in the log
    is_writing: bool = False
    tries: int = 0


class RoomLog:
    room: RoomState  # once it is loaded, unless it is gone

    def __init__(self, code: str, store: Store, tasks: Tasks, random: Random, follower: Follower) -> None:
        self.code = code
        self.is_gone = False
        self._store = store
        self._tasks = tasks
        self._follower = follower
        self._id_stem = random.randbytes(6).hex()
        self._ids_used = 0
        self._n = self._n_when_asked = 0
        self._last = ""
        self._first: Entry | None = None
        self._heads: dict[str, str] = {}
        self._answered: dict[str, str] = {}  # by lane: the last event that this node has answered for
        self._lanes: dict[str, list[Command]] = {}
        self._early: dict[str, Entry] = {}  # entries that came before their turn, by the id that they follow
        self._reads_begun = self._reads_done = self._reads_wanted = 0
        self._is_reading = True  # until it is loaded, so that no second read starts meanwhile

    async def load(self) -> None:
        try:
            await self._read()
        finally:
            self._is_reading = False
        self._after_reading()

    def is_quiet(self) -> bool:
        """Whether nothing has been applied since this was last asked."""
        was, self._n_when_asked = self._n_when_asked, self._n
        return was == self._n

    def has_commands(self, lane: str | None = None) -> bool:
        return bool(self._lanes) if lane is None else lane in self._lanes

    def submit(self, lane: str, decide: Decide, done: Done) -> None:
        command = Command(decide, done, self._reads_begun + 1)
        if lane in self._lanes:
            self._lanes[lane].append(command)
        else:
            self._lanes[lane] = [command]
            self._drive(lane)

    async def execute(self, lane: str, decide: Decide) -> Event | None:
        answer: asyncio.Future[Event | Refused | None] = asyncio.get_running_loop().create_future()
        self.submit(lane, decide, answer.set_result)
        outcome = await asyncio.shield(answer)
        if isinstance(outcome, Refused):
            raise Refused(outcome.code, outcome.message)
        return outcome

    def offer(self, entry: Entry) -> None:
        """Applies an entry if it comes next, and otherwise sees to it that the gap is mended."""
        if entry.previous == self._last and not self._is_reading:
            self._apply(entry)
            if self._early:
                self._apply_early()
            return
        if len(self._early) >= _EARLY_ENTRIES:
            return self.catch_up()
        if not self._early and not self._is_reading:
            asyncio.get_running_loop().call_later(_GAP_S, self._mend_gap)
        self._early[entry.previous] = entry

    def catch_up(self) -> None:
        self._reads_wanted = self._reads_begun + 1
        if not self._is_reading and not self.is_gone:
            self._is_reading = True
            self._tasks.start(self._keep_reading())

    def abandon(self) -> None:
        """Stops following. Whatever is still queued is refused."""
        self.is_gone = True
        self._follower = Follower()  # so that a closed room is in no cycle, and its memory is freed at once
        for lane in list(self._lanes):
            for command in self._lanes.pop(lane):
                command.done(GONE)

    def _drive(self, lane: str) -> None:
        while queue := self._lanes.get(lane):
            command = queue[0]
            if command.is_writing or (command.resume_at > self._reads_done and not self.is_gone):
                return
            outcome = GONE if self.is_gone else self._decide(command)
            if isinstance(outcome, Event):
                return self._write(lane, command, outcome)
            if command.fresh_from > self._reads_done and not self.is_gone:
                command.resume_at = command.fresh_from
                if self._reads_begun < command.fresh_from:
                    self.catch_up()
                return
            self._answer(lane, outcome)

    def _decide(self, command: Command) -> Event | Refused | None:
        try:
            return command.decide(self.room) if command.tries < _TRIES else BUG
        except Refused as refusal:
            return refusal.with_traceback(None)
        except Exception:
            log.exception("A command could not be decided")
            return BUG

    def _write(self, lane: str, command: Command, event: Event) -> None:
        # Each try has its own id. Followers may have applied a try that was then rolled back, and they would
        # take another with the same id for it, though its time and what precedes it differ.
        self._ids_used += 1
        command.ids.append(f"{self._id_stem}{self._ids_used:x}")
        command.is_writing = True
        head = self._last if lane == WHOLE_LOG else self._heads.get(lane, "")
        append = Append(self.code, lane, command.ids[-1], head, self._heads[ROOM_LANE], dump_event(event))
        self._store.append(append, partial(self._written, lane, command))

    def _written(self, lane: str, command: Command, outcome: Outcome) -> None:
        command.is_writing = False
        if not command.ids or self.is_gone:  # a read found the event first
            return self._drive(lane)
        command.resume_at = self._reads_begun + 1
        if isinstance(outcome, Entry):
            return self.offer(outcome)
        if outcome is None:
            command.tries += 1
            self.catch_up()
        else:
            self._follower.store_failed(outcome)
            asyncio.get_running_loop().call_later(_RETRY_S, self.catch_up)

    def _answer(self, lane: str, outcome: Event | Refused | None) -> None:
        queue = self._lanes[lane]
        command = queue.pop(0)
        if not queue:
            del self._lanes[lane]
        try:
            command.done(outcome)
        except Exception:
            log.exception("A command could not be answered")

    def _apply(self, entry: Entry) -> None:
        outcome = self._fold(entry)
        try:
            self._follower.applied(outcome if isinstance(outcome, Event) else None)
        except Exception:
            log.exception("An event could not be told")
        self._settle(entry, outcome)
        if entry.lane in self._lanes:
            self._drive(entry.lane)

    def _fold(self, entry: Entry) -> Event | Refused | None:
        """The entry's event, if it took effect. One that the fold fails on is passed over."""
        self._n, self._last = entry.n, entry.id
        if entry.lane == WHOLE_LOG:
            if self._first is None or self._first.id != entry.id:
                self._first, self._answered = entry, {}
            self._heads = {ROOM_LANE: entry.id}
        else:
            self._heads[entry.lane] = entry.id
        try:
            event = load_event(entry.data)
            if isinstance(event, Opened):
                self.room = RoomState(event, entry.at_ms)
                return event
            return event if self.room.apply(event, entry.at_ms, entry.outage_ms) else None
        except Exception:
            log.exception("An event could not be applied")
            return BUG

    def _settle(self, entry: Entry, outcome: Event | Refused | None) -> None:
        queue = self._lanes.get(entry.lane)
        if queue and entry.id in queue[0].ids:
            queue[0].ids, queue[0].resume_at = [], 0
            if outcome is not None:  # or else it came too late, and deciding it again will say so
                # The answer to a racer's return shows them the moves that other nodes stored.
                self._answered |= self._heads if entry.lane == ROOM_LANE else {entry.lane: entry.id}
                self._answer(entry.lane, outcome)

    def _apply_early(self) -> None:
        while not self._is_reading and (entry := self._early.pop(self._last, None)):
            self._apply(entry)

    def _mend_gap(self) -> None:
        if self._early:
            self.catch_up()

    async def _keep_reading(self) -> None:
        try:
            while not self.is_gone:
                try:
                    await self._read()
                    break
                except StoreDown as error:
                    self._follower.store_failed(error)
                    await asyncio.sleep(_RETRY_S)
        finally:
            self._is_reading = False
        self._after_reading()

    def _after_reading(self) -> None:
        self._apply_early()
        for lane in list(self._lanes):
            self._drive(lane)
        if self._early or self._reads_wanted > self._reads_done:
            self.catch_up()

    async def _read(self) -> None:
        self._reads_begun += 1
        self._early.clear()  # if they are really stored, this read will hold them
        entries, presence = await self._store.read(self.code, self._n, self._follower.own_presence())
        follows_on = bool(entries) and entries[0].id == self._last
        if self._n and not (follows_on or self.is_gone):  # the log has started afresh, or was rolled back
            entries, presence = await self._store.read(self.code, 0, self._follower.own_presence())
        if self.is_gone:
            return
        self.is_gone = not entries
        lost = self._lost_from(entries) if entries and not follows_on else set()
        folded = [] if follows_on else [(entry, self._fold(entry)) for entry in entries]
        self.is_gone |= not hasattr(self, "room")
        for entry in entries[1:] if follows_on else ():
            self._apply(entry)
        self._follower.caught_up(presence, refolded=not follows_on)
        if lost:
            self._follower.lost(lost)
        for entry, outcome in folded:
            self._settle(entry, outcome)
        for entry in entries:
            if (early := self._early.get(entry.previous)) and early.id == entry.id:
                del self._early[entry.previous]
        self._reads_done = self._reads_begun

    def _lost_from(self, entries: list[Entry]) -> set[str]:
        if self._first and self._first.id != entries[0].id:
            return (
                {WHOLE_LOG}
                if entries[0].at_ms <= self._first.at_ms and entries[0].n < self._first.n
                else set()
            )
        stored = {entry.id for entry in entries}
        return {lane for lane, answered in self._answered.items() if answered not in stored}
