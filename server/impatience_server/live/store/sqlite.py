"""The store in one SQLite file, which several processes may share.

Writes run on one thread and reads on another, so that reads go on while someone else holds the write lock.
"""

import asyncio
import math
import secrets
import shutil
import sqlite3
import threading
import time
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Any, TypeVar, cast

import msgspec

from impatience_server.live.store.contract import (
    DESERTED_TTL_MS,
    LOG_TTL_MS,
    ROOM_LANE,
    SCAN_BATCH,
    WHOLE_LOG,
    Append,
    Change,
    Delete,
    Entry,
    Expect,
    Found,
    Put,
    Rank,
    Stamp,
    StoreDown,
    Subscriber,
    Tail,
    Unrank,
    WholeStore,
)
from impatience_server.live.store.format import FORMAT_BUCKET, VERSION_KEY, check_format
from impatience_server.live.store.pulse import Pulse
from impatience_server.live.store.sqlite_reserve import Reserve

T = TypeVar("T")

_POLL_S = 0.02
_TIDY_S = 30
_MAIL_TTL_MS = 60_000
_BUSY_S = 5
_ROOM_TO_GROW = 10**9
_NO_ROOM_BYTES = 64 << 10
_LIVE = "(expires_at_ms IS NULL OR expires_at_ms > ?)"


def _now_ms() -> int:
    return time.time_ns() // 1_000_000


class SqliteStore(WholeStore):
    can_roll_back = False

    def __init__(self, node: str, path: Path) -> None:
        super().__init__(node)
        self._path = path
        self._writing, self._reading = ThreadPoolExecutor(1, "writes"), ThreadPoolExecutor(1, "reads")
        self._own = threading.local()
        self._reserve = Reserve(path)
        self._listening: asyncio.Task[None] | None = None

    async def open(self, subscriber: Subscriber | None = None) -> None:
        await self._run(self._writing, self._make_file)
        await self._run(self._writing, partial(self._making_room, self._set_up))
        await self._run(self._reading, self._connect)
        await self.set_clock()
        if subscriber:
            # A file cannot tell that it was restored from a copy, so each server's start is a new epoch.
            await self._change(self._sql, "REPLACE INTO epoch VALUES (1, ?)", secrets.token_hex(8))
            await self._run(self._writing, self._reserve.fill)
            [(last,)] = await self._look(self._sql, "SELECT coalesce(max(number), 0) FROM mail")
            self._listening = asyncio.create_task(self._listen(subscriber, last))

    async def close(self) -> None:
        if self._listening:
            self._listening.cancel()
        for thread in self._reading, self._writing:
            await self._run(thread, self._disconnect)
            thread.shutdown(wait=False)

    async def _time_ms(self) -> float:
        return time.time() * 1000

    async def _write(self, appends: list[Append]) -> list[Stamp | None]:
        return await self._change(self._append_all, appends)

    async def set_pulse(self, written_at_ms: int) -> None:
        await self._change(self._put_pulse, Pulse(written_at_ms))

    async def fullness(self) -> float:
        def measure() -> float:
            # A small file counts as a large one, since other files may be what fills its disk.
            disk = shutil.disk_usage(self._path)
            taken = max(self._path.stat().st_size, min(disk.used, _ROOM_TO_GROW))
            [(spare,)] = self._sql(
                "SELECT freelist_count * page_size FROM pragma_freelist_count, pragma_page_size"
            )
            return float(max(taken - spare, 0) / (taken + disk.free))

        return await self._run(self._reading, measure)

    async def read(self, room: str, since: int = 0, presence: str | None = None) -> Tail:
        tail = await self._look(self._tail, room, since)
        if presence is None or tail.presence.get(self.node) == presence:
            return tail

        def follow() -> Tail:
            self._sql(
                "REPLACE INTO followers SELECT room, ?, ? FROM logs WHERE room = ?", self.node, presence, room
            )
            self._followers_changed(room)
            return self._tail(room, since)

        return await self._change(follow)

    async def unfollow(self, room: str) -> None:
        def unfollow() -> None:
            self._sql("DELETE FROM followers WHERE room = ? AND node = ?", room, self.node)
            self._followers_changed(room)

        await self._change(unfollow)

    async def drop(self, room: str) -> None:
        def drop() -> None:
            self._tell_followers(room, None)
            self._sql("DELETE FROM logs WHERE room = ?", room)

        await self._change(drop)

    async def rewrite(self, room: str, entries: Sequence[Entry]) -> None:
        update = "UPDATE entries SET data = ? WHERE room = ? AND n = ?"
        await self._change(lambda: [self._sql(update, entry.data, room, entry.n) for entry in entries])

    async def rooms(self) -> list[str]:
        return [room for (room,) in await self._look(self._sql, "SELECT room FROM logs ORDER BY room")]

    async def get(self, bucket: str, keys: Sequence[str]) -> list[str | None]:
        return await self._look(lambda: [self._get(bucket, key) for key in keys])

    async def commit(self, bucket: str, changes: Sequence[Change]) -> bool:
        return await self._change(self._commit, bucket, changes)

    async def ranked(
        self, bucket: str, key: str, limit: int, skip: int = 0, above: float = -math.inf
    ) -> list[tuple[str, float]]:
        query = """SELECT member, score FROM ranks WHERE shelf = ? AND key = ? AND score > ?
                   ORDER BY score, member LIMIT ?, ?"""
        return await self._look(self._sql, query, bucket, key, above, skip, limit)

    async def scan(self, buckets: str, keys: str) -> AsyncIterator[list[Found]]:
        # The plus keeps the planner on the range that follows the last batch.
        page = "(shelf, key) > (?, ?) AND +shelf GLOB ? AND +key GLOB ? ORDER BY shelf, key LIMIT ?"
        for query, more in (
            (f"SELECT shelf, key, value FROM records WHERE {_LIVE} AND {page}", [_now_ms()]),
            (f"SELECT DISTINCT shelf, key, NULL FROM ranks WHERE {page}", []),
        ):
            last = "", ""
            while rows := await self._look(self._sql, query, *more, *last, buckets, keys, SCAN_BATCH):
                yield [Found(*row) for row in rows]
                last = rows[-1][:2]

    async def epoch(self) -> str:
        return "".join(name for (name,) in await self._look(self._sql, "SELECT name FROM epoch"))

    async def notify(self, notice: str) -> None:
        await self._change(self._sql, "INSERT INTO mail (at_ms, body) VALUES (?, ?)", _now_ms(), notice)

    async def _listen(self, subscriber: Subscriber, last: int) -> None:
        query = "SELECT number, node, room, body FROM mail WHERE number > ? ORDER BY number"
        tidy_at = 0.0
        while True:
            await asyncio.sleep(_POLL_S)
            with suppress(StoreDown):
                for number, node, room, body in await self._look(self._sql, query, last):
                    if number != last + 1:  # tidied away while this process was stopped
                        subscriber.stale(None)
                    last = number
                    if node is None:
                        subscriber.noticed(body)
                    elif node == self.node and body is None:
                        subscriber.stale(room)
                    elif node == self.node:
                        subscriber.appended(room, msgspec.json.decode(body, type=Entry))
                if time.monotonic() > tidy_at:
                    tidy_at = time.monotonic() + _TIDY_S
                    await self._change(self._tidy)
                    await self._run(self._writing, self._reserve.fill)

    async def _run(self, thread: ThreadPoolExecutor, work: Callable[[], T]) -> T:
        try:
            return await asyncio.wrap_future(thread.submit(work))
        except (sqlite3.Error, OSError, RuntimeError) as error:
            if self._is_full(error):
                raise StoreDown(f"The disk that holds {self._path} is full.", is_full=True) from None
            raise StoreDown(f"Cannot use {self._path}: {getattr(error, 'strerror', error)}.") from None

    def _is_full(self, error: Exception) -> bool:
        """SQLite reports some failures for want of space as any other fault of the disk."""
        kind = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if kind in (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN):
            with suppress(OSError):
                return shutil.disk_usage(self._path.parent).free < _NO_ROOM_BYTES
        return kind == sqlite3.SQLITE_FULL

    async def _look(self, work: Callable[..., T], *arguments: Any) -> T:
        return await self._run(self._reading, partial(self._transaction, "BEGIN", work, arguments))

    async def _change(self, work: Callable[..., T], *arguments: Any) -> T:
        transaction = partial(self._transaction, "BEGIN IMMEDIATE", work, arguments)
        return await self._run(self._writing, partial(self._making_room, transaction))

    # All below runs on one of the threads.

    @property
    def _db(self) -> sqlite3.Connection:
        return cast(sqlite3.Connection, self._own.db)

    def _transaction(self, begin: str, work: Callable[..., T], arguments: Sequence[Any]) -> T:
        with self._db:
            self._sql(begin)
            return work(*arguments)

    def _making_room(self, work: Callable[[], T]) -> T:
        """A checkpoint lets the write-ahead log be used again. Play leaves the reserve for admin commands."""
        is_retry = False
        while True:
            try:
                if is_retry:
                    self._sql("PRAGMA wal_checkpoint(RESTART)")
                return work()
            except sqlite3.Error as error:
                if not self._is_full(error) or (is_retry and (self._listening or not self._reserve.give())):
                    raise
            is_retry = True

    def _disconnect(self) -> None:
        if hasattr(self._own, "db"):
            self._db.close()

    def _sql(self, statement: str, *parameters: object) -> list[Any]:
        return self._db.execute(statement, parameters).fetchall()

    def _connect(self) -> None:
        self._own.db = sqlite3.connect(self._path, timeout=_BUSY_S, isolation_level=None)

    def _make_file(self) -> None:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        if not self._path.exists():
            self._path.touch(0o600)  # it holds the seeds of races in progress
        self._connect()

    def _set_up(self) -> None:
        if self._sql("SELECT 1 FROM sqlite_master WHERE name = 'records'"):  # before anything is written
            check_format(self._get(FORMAT_BUCKET, VERSION_KEY))
        give_up_at = time.monotonic() + _BUSY_S
        while True:
            try:
                self._sql("PRAGMA journal_mode = WAL")
                break
            except sqlite3.OperationalError as error:
                # Two processes making the file at once are not covered by the busy timeout.
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > give_up_at:
                    raise
                time.sleep(_POLL_S)
        self._sql("PRAGMA synchronous = FULL")
        self._sql("PRAGMA fullfsync = ON")  # or a Mac's disk may hold a write back
        self._sql("PRAGMA foreign_keys = ON")
        self._db.executescript(
            f"BEGIN IMMEDIATE; {files(__package__).joinpath('sqlite.sql').read_text()} COMMIT"
        )

    def _put_pulse(self, pulse: Pulse) -> None:
        self._sql("REPLACE INTO pulse VALUES (1, ?)", msgspec.json.encode(pulse))

    def _append_all(self, appends: list[Append]) -> list[Stamp | None]:
        now_ms, rows = _now_ms(), self._sql("SELECT body FROM pulse")
        pulse = msgspec.json.decode(rows[0][0], type=Pulse) if rows else Pulse(now_ms)
        pulse.beat(now_ms)
        self._put_pulse(pulse)
        return [self._append(append, pulse, now_ms) for append in appends]

    def _append(self, append: Append, pulse: Pulse, now_ms: int) -> Stamp | None:
        room, lane = append.room, append.lane
        query = "SELECT n, id, at_ms FROM entries WHERE room = ? ORDER BY n DESC LIMIT 1"
        [(n, previous, at_ms)] = self._sql(query, room) or [(0, "", now_ms)]
        query = "SELECT lane, id FROM heads WHERE room = ? AND lane IN (?, ?)"
        heads = dict(self._sql(query, room, lane, ROOM_LANE)) | {WHOLE_LOG: previous}
        if (heads.get(lane, ""), heads.get(ROOM_LANE, "")) != (append.lane_head, append.room_head):
            return None
        stamp, outage_ms = (n + 1, previous, max(at_ms, now_ms)), pulse.outage_ms(at_ms)
        entry = *stamp, append.id, lane, append.data
        if lane == WHOLE_LOG:
            self._sql("DELETE FROM entries WHERE room = ?", room)
            self._sql("DELETE FROM heads WHERE room = ?", room)
            lane = ROOM_LANE
        if lane == ROOM_LANE:
            renew = "INSERT INTO logs VALUES (?, ?) ON CONFLICT (room) DO UPDATE SET expires_at_ms = ?"
            self._sql(renew, room, *[_now_ms() + LOG_TTL_MS] * 2)
        self._sql("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?)", room, *entry)
        self._sql("REPLACE INTO heads VALUES (?, ?, ?)", room, lane, append.id)
        if outage_ms:
            self._sql("REPLACE INTO outages VALUES (?, ?, ?)", room, n + 1, outage_ms)
        self._tell_followers(room, msgspec.json.encode((*entry, outage_ms)).decode())
        return *stamp, outage_ms

    def _followers_changed(self, room: str) -> None:
        is_followed = self._sql("SELECT 1 FROM followers WHERE room = ?", room)
        expiry = _now_ms() + (LOG_TTL_MS if is_followed else DESERTED_TTL_MS)
        self._sql("UPDATE logs SET expires_at_ms = ? WHERE room = ?", expiry, room)
        self._tell_followers(room, None)

    def _tell_followers(self, room: str, body: str | None) -> None:
        self._sql(
            "INSERT INTO mail SELECT NULL, ?, node, room, ? FROM followers WHERE room = ? AND node != ?",
            *(_now_ms(), body, room, self.node),
        )

    def _tail(self, room: str, since: int) -> Tail:
        query = """SELECT n, previous, at_ms, id, lane, data, coalesce(outage_ms, 0)
                   FROM entries LEFT JOIN outages USING (room, n) WHERE room = ? AND n >= ? ORDER BY n"""
        presence = self._sql("SELECT node, note FROM followers WHERE room = ?", room)
        return Tail([Entry(*row) for row in self._sql(query, room, since)], dict(presence))

    def _get(self, bucket: str, key: str) -> str | None:
        query = f"SELECT value FROM records WHERE shelf = ? AND key = ? AND {_LIVE}"
        rows = self._sql(query, bucket, key, _now_ms())
        return str(rows[0][0]) if rows else None

    def _commit(self, bucket: str, changes: Sequence[Change]) -> bool:
        if any(isinstance(c, Expect) and self._get(bucket, c.key) != c.value for c in changes):
            return False
        for change in changes:
            match change:
                case Put(key, value, ttl_ms):
                    expiry = _now_ms() + ttl_ms if ttl_ms else None
                    self._sql("REPLACE INTO records VALUES (?, ?, ?, ?)", bucket, key, value, expiry)
                case Delete(key):
                    self._sql("DELETE FROM records WHERE shelf = ? AND key = ?", bucket, key)
                    self._sql("DELETE FROM ranks WHERE shelf = ? AND key = ?", bucket, key)
                case Rank(key, member, score):
                    self._sql("REPLACE INTO ranks VALUES (?, ?, ?, ?)", bucket, key, member, score)
                case Unrank(key, member):
                    self._sql(
                        "DELETE FROM ranks WHERE shelf = ? AND key = ? AND member = ?", bucket, key, member
                    )
        return True

    def _tidy(self) -> None:
        self._sql("DELETE FROM logs WHERE expires_at_ms <= ?", _now_ms())
        self._sql("DELETE FROM records WHERE expires_at_ms <= ?", _now_ms())
        self._sql("DELETE FROM mail WHERE at_ms <= ?", _now_ms() - _MAIL_TTL_MS)
