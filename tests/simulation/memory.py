"""The store's contract over plain dictionaries. It runs on any loop, and has no faults of its own."""

import asyncio
import math
import time
from fnmatch import fnmatchcase

from impatience_server.live.store.contract import (
    LOG_TTL_MS,
    ROOM_LANE,
    WHOLE_LOG,
    Delete,
    Entry,
    Expect,
    Found,
    Put,
    Rank,
    Tail,
    Unrank,
    WholeStore,
)
from impatience_server.live.store.pulse import Pulse


class Log:
    def __init__(self, entries=(), heads=(), notes=(), expires_at_ms=0):
        self.entries = list(entries)
        self.heads = dict(heads)
        self.notes = dict(notes)
        self.expires_at_ms = expires_at_ms


class Memory:
    """What all the nodes of one server share. Each method is one atomic step."""

    def __init__(self, now_ms=lambda: time.time() * 1000):
        self.now_ms = now_ms
        self.logs = {}
        self.records = {}  # (bucket, key): (value, when it expires)
        self.indexes = {}  # (bucket, key): {member: score}
        self.listening = {}
        self.epoch = 0
        self.pulse = None
        self.on_write = lambda at_ms: None
        self.on_append = lambda node, room, entry: None

    def snapshot(self):
        logs = {room: Log(**vars(log)) for room, log in self.logs.items()}
        return logs, dict(self.records), {key: dict(index) for key, index in self.indexes.items()}

    def restore(self, snapshot):
        self.logs, self.records, self.indexes = snapshot
        self.epoch += 1

    def flush(self):
        """As with Redis, the epoch stays."""
        self.logs, self.records, self.indexes = {}, {}, {}

    def write(self, node, appends):
        self.pulse = self.pulse or Pulse(int(self.now_ms()))
        self.pulse.beat(int(self.now_ms()))
        self.on_write(int(self.now_ms()))
        return [self._append(node, append) for append in appends]

    def read(self, node, room, since, presence):
        """An empty presence unfollows."""
        if (log := self._log(room)) is None:
            return Tail([], {})
        if presence is not None and presence != log.notes.get(node, ""):
            log.notes[node] = presence
            log.notes = {follower: said for follower, said in log.notes.items() if said}
            self._tell_followers(log, node, "stale", room)
        return Tail(log.entries[max(since - log.entries[0].n, 0) :], dict(log.notes))

    def drop(self, room):
        self._tell_followers(self.logs.pop(room, Log()), None, "stale", room)

    def rooms(self):
        return sorted(room for room in self.logs if self._log(room))

    def get(self, bucket, keys):
        found, now_ms = [self.records.get((bucket, key), (None, 0)) for key in keys], self.now_ms()
        return [None if 0 < expires_at_ms <= now_ms else value for value, expires_at_ms in found]

    def commit(self, bucket, changes):
        for change in changes:
            if type(change) is Expect and self.get(bucket, [change.key]) != [change.value]:
                return False
        for change in changes:
            kind, key = type(change), (bucket, change.key)
            if kind is Put:
                self.records[key] = change.value, change.ttl_ms and self.now_ms() + change.ttl_ms
            elif kind is Rank:
                self.indexes.setdefault(key, {})[change.member] = float(change.score)
            elif kind is Unrank:
                self.indexes.get(key, {}).pop(change.member, None)
            elif kind is Delete:
                self.records.pop(key, None)
                self.indexes.pop(key, None)
        return True

    def ranked(self, bucket, key, limit=10**9, skip=0, above=-math.inf):
        members = [ranked for ranked in self.indexes.get((bucket, key), {}).items() if ranked[1] > above]
        return sorted(members, key=lambda ranked: ranked[::-1])[skip : skip + limit]

    def scan(self, buckets, keys):
        held = [at for at in self.records if self.get(at[0], at[1:])[0]] + [
            at for at, i in self.indexes.items() if i
        ]
        return [
            Found(bucket, key, *self.get(bucket, [key]))
            for bucket, key in held
            if fnmatchcase(bucket, buckets) and fnmatchcase(key, keys)
        ]

    def notify(self, notice):
        for store in self.listening.values():
            store.hint("noticed", notice)

    def _log(self, room):
        log = self.logs.get(room)
        return log if log and log.expires_at_ms > self.now_ms() else None

    def _append(self, node, append):
        log, lane, now_ms = self._log(append.room) or Log(), append.lane, int(self.now_ms())
        if (log.heads.get(lane, ""), log.heads.get(ROOM_LANE, "")) != (append.lane_head, append.room_head):
            return None
        last = log.entries[-1] if log.entries else Entry(0, "", now_ms, "", "", "")
        stamp = last.n + 1, last.id, max(last.at_ms, now_ms)
        entry = Entry(*stamp, append.id, lane, append.data, self.pulse.outage_ms(last.at_ms))
        if lane == WHOLE_LOG:
            log.entries, log.heads, lane = [], {}, ROOM_LANE
        if lane == ROOM_LANE:
            log.expires_at_ms = now_ms + LOG_TTL_MS
        log.entries.append(entry)
        log.heads[lane] = log.heads[WHOLE_LOG] = append.id
        self.logs[append.room] = log
        self.on_append(node, append.room, entry)
        self._tell_followers(log, node, "appended", append.room, entry)
        return *stamp, entry.outage_ms

    def _tell_followers(self, log, sender, *hint):
        for node in log.notes:
            if node != sender and node in self.listening:
                self.listening[node].hint(*hint)


class MemoryStore(WholeStore):
    def __init__(self, node, memory):
        super().__init__(node)
        self.memory = memory
        self.subscriber = None

    async def call(self, step, *arguments):
        """The way to the memory and back."""
        await asyncio.sleep(0)
        return step(*arguments)

    def hint(self, method, *arguments):
        """The way from the memory to the subscriber."""
        asyncio.get_running_loop().call_soon(getattr(self.subscriber, method), *arguments)

    async def open(self, subscriber=None):
        await self.set_clock()
        if subscriber:
            self.subscriber = subscriber
            self.memory.listening[self.node] = self

    async def close(self):
        if self.subscriber:
            self.memory.listening.pop(self.node, None)

    async def _time_ms(self):
        return await self.call(self.memory.now_ms)

    async def _write(self, appends):
        return await self.call(self.memory.write, self.node, appends)

    async def read(self, room, since=0, presence=None):
        return await self.call(self.memory.read, self.node, room, since, presence)

    async def unfollow(self, room):
        await self.read(room, presence="")

    async def set_pulse(self, written_at_ms):
        self.memory.pulse = Pulse(written_at_ms)

    async def fullness(self):
        return None

    async def drop(self, room):
        await self.call(self.memory.drop, room)

    async def rewrite(self, room, entries):
        self.memory.logs[room].entries = list(entries)

    async def rooms(self):
        return await self.call(self.memory.rooms)

    async def get(self, bucket, keys):
        return await self.call(self.memory.get, bucket, keys)

    async def commit(self, bucket, changes):
        return await self.call(self.memory.commit, bucket, changes)

    async def ranked(self, bucket, key, limit, skip=0, above=-math.inf):
        return await self.call(self.memory.ranked, bucket, key, limit, skip, above)

    async def scan(self, buckets, keys):
        yield await self.call(self.memory.scan, buckets, keys)

    async def epoch(self):
        return await self.call(lambda: str(self.memory.epoch))

    async def notify(self, notice):
        await self.call(self.memory.notify, notice)
