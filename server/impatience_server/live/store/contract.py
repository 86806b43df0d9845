"""What every store does.

It keeps a log for each room, which grows only by conditional appends. It keeps records and sorted indexes on
buckets, and changes one bucket atomically. It publishes events to nodes, which may miss some.

Any write that fails with StoreDown may have landed all the same, so callers make every write safe to repeat.
"""

import asyncio
import math
import time
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from typing import NamedTuple, Protocol

from msgspec import Struct

from impatience_server.outage import Outage

ROOM_LANE = "room"
# An append to this lane expects the last event of any lane. It replaces the log, and heads the room's lane.
WHOLE_LOG = "all"
LOG_TTL_MS = 7 * 86_400_000  # from the last append to the room's lane, or change of its followers
# Once the last follower has gone. Nodes follow a race to its end, and an idle room closes sooner than this.
DESERTED_TTL_MS = 3_600_000

SCAN_BATCH = 500
EVERY_REPLICA = -1  # in place of a number of replicas to wait for

_LINGER_S = 0.01
_BATCH = 500
_SLOW_READING_S = 0.1


class StoreDown(Outage):
    """`is_partial` means that only one shard of the store is out."""

    def __init__(self, message: str, is_full: bool = False, is_partial: bool = False) -> None:
        super().__init__(message)
        self.is_full = is_full
        self.is_partial = is_partial


class Append(Struct, array_like=True, gc=False):
    """Stored only if the last events of its lane and of the room's have these ids ("" for none)."""

    room: str
    lane: str
    id: str
    lane_head: str
    room_head: str
    data: str


class Entry(Struct, array_like=True, gc=False):
    """A stored event: number `n` of its log, after the one whose id is `previous`.

    `outage_ms` is how much of the time since that one the store was out.
    """

    n: int
    previous: str
    at_ms: int
    id: str
    lane: str
    data: str
    outage_ms: int = 0


class Tail(NamedTuple):
    entries: list[Entry]
    presence: dict[str, str]  # what each following node last said of itself


class Expect(Struct, array_like=True, tag="expect"):
    key: str
    value: str | None


class Put(Struct, array_like=True, tag="put"):
    key: str
    value: str
    ttl_ms: int = 0  # 0 keeps it


class Delete(Struct, array_like=True, tag="delete"):
    """Removes a record, or a whole index."""

    key: str


class Rank(Struct, array_like=True, tag="rank"):
    key: str
    member: str
    score: float


class Unrank(Struct, array_like=True, tag="unrank"):
    key: str
    member: str


class Found(NamedTuple):
    bucket: str
    key: str
    value: str | None  # None for an index


Change = Expect | Put | Delete | Rank | Unrank
Stamp = tuple[int, str, int, int]  # an Entry's n, previous, at_ms and outage_ms
Stamps = Sequence[Stamp | StoreDown | None]
Outcome = Entry | StoreDown | None  # None: a head was not as expected, and nothing was stored


class Subscriber(Protocol):
    def appended(self, room: str, entry: Entry) -> None:
        """Another node appended to a room that this one follows."""

    def stale(self, room: str | None) -> None:
        """The room's followers changed. With None: published events of any room may have been lost."""

    def noticed(self, notice: str) -> None:
        """A node, perhaps this one, called `notify`."""


class Batches:
    """Appends from all rooms share a round trip, and one batch is on its way at a time."""

    def __init__(self, write: Callable[[list[Append]], Awaitable[Stamps]]) -> None:
        self._write = write
        self._waiting: list[tuple[Append, Callable[[Outcome], None]]] = []
        self._writer: asyncio.Task[None] | None = None
        self._written_at = 0.0
        self._lone_room = ""

    def add(self, append: Append, done: Callable[[Outcome], None]) -> None:
        self._waiting.append((append, done))
        if self._writer is None:
            self._writer = asyncio.create_task(self._write_batches())

    async def _write_batches(self) -> None:
        loop = asyncio.get_running_loop()
        try:
            while self._waiting:
                # Gathering a batch pays only while several rooms are busy. A lone room never waits.
                linger_s = self._written_at + _LINGER_S - loop.time()
                if linger_s > 0 and self._waiting[-1][0].room != self._lone_room:
                    await asyncio.sleep(linger_s)
                batch, self._waiting = self._waiting[:_BATCH], self._waiting[_BATCH:]
                appends = [append for append, _ in batch]
                self._written_at = loop.time()
                self._lone_room = appends[0].room if appends[0].room == appends[-1].room else ""
                try:
                    stamps = await self._write(appends)
                except StoreDown as error:
                    stamps = [error] * len(batch)
                for (append, done), stamp in zip(batch, stamps, strict=True):
                    if isinstance(stamp, tuple):
                        done(Entry(*stamp[:3], append.id, append.lane, append.data, stamp[3]))
                    else:
                        done(stamp)
        finally:
            self._writer = None


class Store(ABC):
    can_roll_back = True  # whether a crash can lose writes that it has answered

    def __init__(self, node: str) -> None:
        self.node = node
        self._clock: Callable[[], float] = time.monotonic  # the loop's, which is slow to look up
        self._clock_offset_ms = 0.0

    @abstractmethod
    async def open(self, subscriber: Subscriber | None = None) -> None: ...

    @abstractmethod
    async def close(self) -> None: ...

    # Time

    def now_ms(self) -> float:
        """The store's clock, as last read. It errs early, so what is due here is due there."""
        return self._clock() * 1000 + self._clock_offset_ms

    async def set_clock(self) -> None:
        clock = self._clock = asyncio.get_running_loop().time
        asked_at = clock()
        offset_ms = await self._time_ms() - clock() * 1000
        # A reading is as stale as its reply was slow: by a minute, if this process was frozen meanwhile.
        is_slow = clock() - asked_at > _SLOW_READING_S
        self._clock_offset_ms = max(offset_ms, self._clock_offset_ms) if is_slow else offset_ms

    @abstractmethod
    async def _time_ms(self) -> float: ...

    # Health

    @abstractmethod
    async def beat(self) -> None:
        """A write that changes no room, so that a quiet spell is not taken for an outage."""

    @abstractmethod
    async def set_pulse(self, written_at_ms: int) -> None:
        """Says when the store was last written to, for one that has not kept that itself."""

    @abstractmethod
    async def fullness(self) -> float | None:
        """From 0 to 1, or None if the store has no limit."""

    async def spares(self) -> dict[str, int]:
        """For each server that has had replicas, by its address: how many could take over with no loss."""
        return {}

    # Logs

    @abstractmethod
    def append(self, append: Append, done: Callable[[Outcome], None]) -> None:
        """Other followers of the room are told."""

    async def append_and_wait(self, append: Append) -> Entry | None:
        done: asyncio.Future[Outcome] = asyncio.get_running_loop().create_future()
        self.append(append, done.set_result)
        outcome = await asyncio.shield(done)
        if isinstance(outcome, StoreDown):
            raise outcome
        return outcome

    @abstractmethod
    async def read(self, room: str, since: int = 0, presence: str | None = None) -> Tail:
        """The entries from number `since` on. With a presence entry, this node follows the room."""

    @abstractmethod
    async def unfollow(self, room: str) -> None: ...

    @abstractmethod
    async def drop(self, room: str) -> None:
        """Removes a room's log, even from a full store, and tells its followers."""

    @abstractmethod
    async def rewrite(self, room: str, entries: Sequence[Entry]) -> None:
        """Gives all of a log's entries new data, in one step. For migrations, while no node runs."""

    @abstractmethod
    async def rooms(self) -> list[str]:
        """Every room that has a log. It is slow."""

    # Buckets

    @abstractmethod
    async def get(self, bucket: str, keys: Sequence[str]) -> list[str | None]: ...

    @abstractmethod
    async def commit(self, bucket: str, changes: Sequence[Change]) -> bool:
        """Makes all the changes if every Expect holds, or else none.

        A full store still takes from an admin command those that only remove, and as a node starts, any to
        the format's bucket.
        """

    @abstractmethod
    async def ranked(
        self, bucket: str, key: str, limit: int, skip: int = 0, above: float = -math.inf
    ) -> list[tuple[str, float]]:
        """Members of an index with their scores, by ascending score and then by member."""

    @abstractmethod
    def scan(self, buckets: str, keys: str) -> AsyncIterator[list[Found]]:
        """What matches two patterns, in which `*` is any text, a batch at a time. Some may come twice."""

    @abstractmethod
    async def epoch(self) -> str:
        """Differs from before whenever any of the store may have been restored or rolled back."""

    # Notices

    @abstractmethod
    async def notify(self, notice: str) -> None:
        """Tells every listening node."""


class WholeStore(Store):
    """A store with no shards, so that one batch holds any rooms' appends."""

    def __init__(self, node: str) -> None:
        super().__init__(node)
        self._batches = Batches(self._write)

    def append(self, append: Append, done: Callable[[Outcome], None]) -> None:
        self._batches.add(append, done)

    async def beat(self) -> None:
        await self._write([])

    @abstractmethod
    async def _write(self, appends: list[Append]) -> Stamps: ...
