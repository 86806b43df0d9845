"""The store in Redis."""

import asyncio
import hashlib
import logging
import math
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any, Literal

import msgspec
from redis.asyncio.client import PubSub
from redis.exceptions import OutOfMemoryError

from impatience_server.live.store.contract import (
    EVERY_REPLICA,
    SCAN_BATCH,
    Append,
    Change,
    Entry,
    Found,
    Outcome,
    Store,
    StoreDown,
    Subscriber,
    Tail,
)
from impatience_server.live.store.format import FORMAT_BUCKET
from impatience_server.live.store.pulse import Pulse
from impatience_server.live.store.redis_address import TIMEOUT_S, RedisAddress
from impatience_server.live.store.redis_link import FAILURES, parse_info
from impatience_server.live.store.redis_masters import Cluster, Master
from impatience_server.live.store.redis_replicas import count_spares
from impatience_server.live.store.redis_scripts import (
    COMMIT,
    COMMIT_WHEN_FULL,
    DROP,
    EPOCH,
    NODE_CHANNEL,
    READ,
    REWRITE,
    Command,
    bucket_key,
    replicas_key,
    room_keys,
)
from impatience_server.live.store.redis_shard import Shard

log = logging.getLogger(__name__)

_CLOCK_KEY = bucket_key("nodes", "beats")  # a cluster's nodes all read the clock that their beats are kept by
_pack = msgspec.msgpack.Encoder().encode
# Lua has no nil inside a list, so the scripts send false for none.
_read_news = msgspec.msgpack.Decoder(list[tuple[str, Entry | Literal[False]]]).decode
_read_entry = msgspec.msgpack.Decoder(Entry).decode


async def _facts(shard: Shard, *sections: str) -> dict[str, str]:
    return parse_info(await shard.call("INFO", *sections))


class RedisStore(Store):
    def __init__(self, node: str, url: str, replicas: int = 0) -> None:
        super().__init__(node)
        self._address = RedisAddress(url)
        self._masters = Master(self._address, node, replicas, self._masters_changed)
        self._database = self._masters.entrance.link.pool.connection_kwargs.get("db", 0)
        # Channels ignore the database number, so servers on different databases must not share a name.
        self._notices = f"impatience:notices:{self._database}"
        self._listening: asyncio.Task[None] | None = None
        self._must_resubscribe = False

    async def open(self, subscriber: Subscriber | None = None) -> None:
        facts, shown = await _facts(self._masters.entrance), self._address.shown
        if facts.get("redis_mode", facts.get("server_mode")) == "sentinel":
            raise StoreDown(f"{shown} is a Sentinel. Name it as redis+sentinel://host:port/master.")
        evicts = (
            int(facts.get("maxmemory", 0)) and facts.get("maxmemory_policy", "noeviction") != "noeviction"
        )
        if evicts and subscriber:
            raise StoreDown(
                f"Redis at {shown} would drop races when it is full. Set its maxmemory-policy to noeviction."
            )
        if facts.get("cluster_enabled") == "1":
            if self._database:
                raise StoreDown(f"{shown} is a cluster, which has no numbered databases.")
            await self._masters.close()
            self._masters = Cluster(self._address, self.node, self._masters.replicas, self._masters_changed)
            await self._masters.open()
        await self.set_clock()
        if self._masters.replicas == EVERY_REPLICA:
            await self._masters.watch_replicas()
        elif subscriber:  # a node that is told how many to wait for misses no other
            for shard in self._masters.shards:
                with suppress(StoreDown):
                    await shard.call("DEL", replicas_key(shard.pulse_key))
        if subscriber:
            subscribed = asyncio.Event()
            self._listening = asyncio.create_task(self._listen(subscriber, subscribed))
            try:
                await asyncio.wait_for(subscribed.wait(), 3 * TIMEOUT_S)
            except TimeoutError:
                raise StoreDown(f"Redis at {shown} does not let us subscribe.") from None
            self._masters.watch()

    async def close(self) -> None:
        if self._listening:
            self._listening.cancel()
            await asyncio.wait([self._listening], timeout=TIMEOUT_S / 2)
        await self._masters.close()
        with suppress(*FAILURES):
            await self._address.close()

    async def _time_ms(self) -> float:
        seconds, microseconds = await self._masters.of(_CLOCK_KEY).call("TIME")
        return int(seconds) * 1000 + int(microseconds) / 1000

    async def beat(self) -> None:
        await self._masters.beat()

    async def set_pulse(self, written_at_ms: int) -> None:
        for shard in self._masters.shards:
            await shard.ask(shard.pulse_key, ("SET", shard.pulse_key, _pack(Pulse(written_at_ms))))

    async def fullness(self) -> float | None:
        each = await asyncio.gather(*(_facts(shard, "memory") for shard in self._masters.shards))
        # Redis leaves its buffers for replicas and the disk out of what it holds against its limit.
        shares = [
            (int(facts["used_memory"]) - int(facts.get("mem_not_counted_for_evict", 0))) / most
            for facts in each
            if (most := int(facts.get("maxmemory", 0)))
        ]
        return min(max(shares), 1) if shares else None

    async def spares(self) -> dict[str, int]:
        found = {}
        for shard in self._masters.shards:
            if stored := await shard.call("GET", replicas_key(shard.pulse_key)):
                found[shard.shown] = count_spares(await _facts(shard, "replication"), stored)
        return found

    def append(self, append: Append, done: Callable[[Outcome], None]) -> None:
        self._masters.of(append.room).batches.add(append, done)  # the room is its keys' hash tag

    async def read(self, room: str, since: int = 0, presence: str | None = None) -> Tail:
        follow = () if presence is None else (presence,)
        entries, presence = await self._read(room, since, *follow)
        return Tail(
            list(map(_read_entry, entries)), {node.decode(): said.decode() for node, said in presence}
        )

    async def unfollow(self, room: str) -> None:
        await self._read(room, "", "")

    async def _read(self, room: str, since: int | str, *presence: str) -> Any:
        keys = room_keys(room)
        return await self._ask(keys[0], READ(keys, room, self.node, since, *presence))

    async def drop(self, room: str) -> None:
        await self._ask(room_keys(room)[0], DROP(room_keys(room), room))

    async def rewrite(self, room: str, entries: Sequence[Entry]) -> None:
        await self._ask(room_keys(room)[0], REWRITE(room_keys(room), _pack(entries)))

    async def rooms(self) -> list[str]:
        return sorted({key.split("{")[1].split("}")[0] async for key in self._scan(room_keys("*")[0])})

    async def get(self, bucket: str, keys: Sequence[str]) -> list[str | None]:
        return await self._get([bucket_key(bucket, key) for key in keys]) if keys else []

    async def commit(self, bucket: str, changes: Sequence[Change]) -> bool:
        keys = [bucket_key(bucket, change.key) for change in changes]
        script = COMMIT_WHEN_FULL if bucket == FORMAT_BUCKET else COMMIT
        return not changes or bool(await self._ask(keys[0], script(keys, _pack(changes))))

    async def ranked(
        self, bucket: str, key: str, limit: int, skip: int = 0, above: float = -math.inf
    ) -> list[tuple[str, float]]:
        key = bucket_key(bucket, key)
        command = "ZRANGE", key, f"({above}", "+inf", "BYSCORE", "LIMIT", skip, limit, "WITHSCORES"
        found = await self._ask(key, command)
        return [
            (member.decode(), float(score)) for member, score in zip(found[::2], found[1::2], strict=True)
        ]

    async def scan(self, buckets: str, keys: str) -> AsyncIterator[list[Found]]:
        batch: list[str] = []
        async for key in self._scan(bucket_key(buckets, keys)):
            batch.append(key)
            if len(batch) == SCAN_BATCH:
                yield await self._found(batch)
                batch = []
        if batch:
            yield await self._found(batch)

    async def _found(self, keys: list[str]) -> list[Found]:
        # One command reaches one slot of a cluster.
        groups = [[key] for key in keys] if self._masters.is_cluster else [keys]
        values = chain(*await asyncio.gather(*map(self._get, groups)))
        return [
            Found(*key.partition("{")[2].partition("}:")[::2], value)
            for key, value in zip(keys, values, strict=True)
        ]

    async def epoch(self) -> str:
        each = [shard.call(*EPOCH([])) for shard in self._masters.shards]
        return hashlib.sha256(b"".join(sorted(await asyncio.gather(*each)))).hexdigest()

    async def notify(self, notice: str) -> None:
        await self._masters.any_working().call("PUBLISH", self._notices, notice)

    async def _ask(self, key: str, command: Command) -> Any:
        return await self._masters.of(key).ask(key, command)

    async def _get(self, keys: list[str]) -> list[str | None]:
        # MGET, unlike GET, takes an index for nothing.
        values = await self._ask(keys[0], ("MGET", *keys))
        return [None if value is None else value.decode() for value in values]

    async def _scan(self, pattern: str) -> AsyncIterator[str]:
        for shard in self._masters.shards:
            cursor = None
            while cursor != b"0":
                cursor, keys = await shard.call("SCAN", cursor or 0, "MATCH", pattern, "COUNT", 1000)
                for key in keys:
                    yield key.decode()

    def _masters_changed(self) -> None:
        self._must_resubscribe = True

    async def _listen(self, subscriber: Subscriber, subscribed: asyncio.Event) -> None:
        """What is published on one member of a cluster is heard on all."""
        while True:
            self._must_resubscribe = False
            try:
                await self._hear(self._masters.any_working(), subscriber, subscribed)
            except FAILURES as error:
                log.debug("Lost the subscription: %s", error)
                if isinstance(error, OutOfMemoryError):  # Redis 8 takes no subscriber while it is full
                    subscribed.set()
                await asyncio.sleep(0.2)

    async def _hear(self, shard: Shard, subscriber: Subscriber, subscribed: asyncio.Event) -> None:
        # A pool of its own, as the shard's may still hold connections to a master that is deposed.
        async with PubSub(self._address.pool(shard.member)) as channels:
            await channels.subscribe(self._notices, NODE_CHANNEL + self.node)
            silences = 0
            while silences < 2 and not self._must_resubscribe:
                message = await channels.get_message(timeout=TIMEOUT_S / 2)
                silences = 0 if message else silences + 1
                if message is None:
                    await channels.ping()
                elif message["type"] == "message":
                    self._pass_on(message["channel"].decode(), message["data"], subscriber)
                elif message["type"] == "subscribe" and message["data"] == 2:
                    # This comes again if the library resubscribes by itself, having missed events.
                    subscribed.set()
                    subscriber.stale(None)

    def _pass_on(self, channel: str, data: bytes, subscriber: Subscriber) -> None:
        if channel == self._notices:
            return subscriber.noticed(data.decode())
        for room, entry in _read_news(data):
            if entry:
                subscriber.appended(room, entry)
            else:
                subscriber.stale(room)
