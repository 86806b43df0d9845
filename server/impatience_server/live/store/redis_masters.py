"""Which master holds a key: the only one, or a cluster's shard, by a map that is kept up to date."""

import asyncio
import logging
import random
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from typing import Any

from redis.asyncio import SentinelConnectionPool
from redis.crc import REDIS_CLUSTER_HASH_SLOTS, key_slot
from redis.exceptions import AskError

from impatience_server.live.store.contract import StoreDown
from impatience_server.live.store.redis_address import Member, RedisAddress
from impatience_server.live.store.redis_link import FAILURES
from impatience_server.live.store.redis_scripts import pulse_key, replicas_key
from impatience_server.live.store.redis_shard import Shard
from impatience_server.live.tasks import Tasks

log = logging.getLogger(__name__)

_LOOK_S = 0.5
_BEAT_S = 1.0
_SETTLE_S = 10
_ROUTINE_LOOKS = 20  # a shard that joins with no room of ours is noticed after so many


class Master:
    """`changed` is called when another server may have taken one's place, with less of what was written."""

    is_cluster = False

    def __init__(self, address: RedisAddress, node: str, replicas: int, changed: Callable[[], None]) -> None:
        self.node = node
        self.replicas = replicas
        self.entrance = Shard(address, None, self)
        self.shards = [self.entrance]
        self._address = address
        self._changed = changed
        self._tasks = Tasks()
        self._checking: set[Shard] = set()

    def of(self, key: str) -> Shard:
        return self.entrance

    def any_working(self) -> Shard:
        return random.choice([shard for shard in self.shards if not shard.last_error] or self.shards)

    def watch(self) -> None:
        if isinstance(pool := self.entrance.link.pool, SentinelConnectionPool):
            self._tasks.start(self._follow_sentinels(pool))

    async def watch_replicas(self) -> None:
        """Waits for each master's replicas from now on. It returns once none of them is missing."""

        async def settle(shard: Shard) -> None:
            await self._check_replicas(shard)
            while shard.replica_watch.is_missing_one:
                await self._check_replicas(shard)

        with suppress(TimeoutError):  # the next write will say what is wrong
            await asyncio.wait_for(asyncio.gather(*map(settle, self.shards)), _SETTLE_S)
        self._tasks.repeat(_LOOK_S, self._check_each)

    async def beat(self) -> None:
        await self.entrance.beat()

    async def close(self) -> None:
        await self._tasks.stop()
        await self.entrance.close()

    def failed(self, shard: Shard) -> bool:
        return False

    def recovered(self, shard: Shard) -> None:
        self._changed()

    def redirected(self, error: AskError, by: Shard) -> Shard:
        return by

    async def may_be_deposed(self, shard: Shard, run_id: str, missing_s: float) -> bool:
        return await self._address.may_be_deposed(run_id, missing_s)

    async def _check_each(self) -> None:
        for shard in set(self.shards) - self._checking:
            self._tasks.start(self._check_replicas(shard))

    async def _check_replicas(self, shard: Shard) -> None:
        self._checking.add(shard)
        try:
            await shard.replica_watch.check(replicas_key(shard.pulse_key))
        finally:
            self._checking.discard(shard)

    async def _follow_sentinels(self, pool: SentinelConnectionPool) -> None:
        """A deposed master takes writes for some seconds more, all of them doomed, so leave it at once."""
        master = pool.master_address
        while True:
            await asyncio.sleep(_LOOK_S)
            with suppress(*FAILURES):
                was, master = master, await pool.get_master_address()  # type: ignore[no-untyped-call]
                if master != was:
                    log.warning("The Sentinels name a new master")
                    self.entrance.redial()
                    self._changed()


class Cluster(Master):
    """redis-py's client for a cluster is no use here: WAIT must follow a write on the same connection."""

    is_cluster = True

    def __init__(self, address: RedisAddress, node: str, replicas: int, changed: Callable[[], None]) -> None:
        super().__init__(address, node, replicas, changed)
        self._members: dict[Member, Shard] = {}
        self._ranges: list[tuple[int, int, Member]] = []
        self._slots: list[Shard] = []
        self._beating: set[Shard] = set()
        self._waited_for: set[Shard] = set()
        self._old_pulses: set[str] = set()
        self._is_doubted = False
        self._looks = 0

    async def open(self) -> None:
        await self._read_map(self.entrance)
        self._tasks.repeat(_LOOK_S, self._look)

    def of(self, key: str) -> Shard:
        return self._slots[key_slot(key.encode())]

    def watch(self) -> None:
        self._tasks.repeat(_BEAT_S, self._beat_each, at_once=True)

    async def beat(self) -> None:
        """Shards beat by themselves, so that none waits for another and takes that for its own outage."""
        if all(shard.last_error for shard in self.shards):
            raise StoreDown(self.shards[0].last_error or "")

    async def close(self) -> None:
        await super().close()
        await asyncio.gather(*(shard.close() for shard in self._members.values()))

    def failed(self, shard: Shard) -> bool:
        self._is_doubted = True
        is_partial = any(not other.last_error for other in self.shards)
        if is_partial and shard in self._beating and shard not in self._waited_for:
            self._waited_for.add(shard)
            log.warning("Waiting for one shard of the store. %s", shard.last_error)
        return is_partial

    def recovered(self, shard: Shard) -> None:
        if shard in self._waited_for:
            self._waited_for.remove(shard)
            log.warning("The shard at %s is back", shard.shown)
        self._changed()

    def redirected(self, error: AskError, by: Shard) -> Shard:
        self._is_doubted = True
        target = self._member((error.host or _host(by), error.port))
        if target not in self.shards:
            target.link.replicas = by.link.replicas  # until it is in the map, and its own are counted
        return target

    async def may_be_deposed(self, shard: Shard, run_id: str, missing_s: float) -> bool:
        """Returns whether it is cut off from most masters, whose votes could promote its replica."""
        since_ms = (int((await shard.call("TIME"))[0]) + 1 - missing_s) * 1000
        rows = [line.split() for line in (await shard.call("CLUSTER", "NODES")).splitlines()]
        voters = [(flags, int(heard_at_ms)) for _, _, flags, _, _, heard_at_ms, _, _, *slots in rows if slots]
        unheard = sum(b"myself" not in flags and heard_at_ms < since_ms for flags, heard_at_ms in voters)
        return unheard > len(voters) / 2

    def _member(self, member: Member) -> Shard:
        if member not in self._members:
            self._members[member] = Shard(self._address, member, self)
        return self._members[member]

    async def _beat_each(self) -> None:
        for shard in set(self.shards) - self._beating:
            self._beating.add(shard)
            self._tasks.start(self._beat(shard))

    async def _beat(self, shard: Shard) -> None:
        try:
            await shard.beat()
        finally:
            self._beating.remove(shard)

    async def _look(self) -> None:
        self._looks += 1
        if self._is_doubted or self._looks % _ROUTINE_LOOKS == 0:
            self._is_doubted = False
            # The URL comes before those that may be gone for good: it may lead to where they all are now.
            working = [shard for shard in self.shards if not shard.last_error]
            others = [shard for shard in self._members.values() if shard not in working]
            for member in *random.sample(working, len(working)), self.entrance, *others:
                with suppress(StoreDown):
                    await self._read_map(member)
                    break
        for key in list(self._old_pulses):  # or one that came back into use would tell of a long outage
            await self.of(key).ask(key, ("DEL", key, replicas_key(key)))
            self._old_pulses.discard(key)

    async def _read_map(self, member: Shard) -> None:
        # One that is cut off from the rest says that the cluster is down, and its map may be old.
        is_up = b"cluster_state:ok" in await member.call("CLUSTER", "INFO")
        if not is_up or not (slots := await member.call("CLUSTER", "SLOTS")):
            raise StoreDown(f"The Redis Cluster at {member.shown} is down.")

        def named(server: list[Any]) -> Member:
            return server[0].decode() if server[0] else _host(member), server[1]

        ranges = sorted((first, last, named(master)) for first, last, master, *_ in slots)
        members = {(name := named(server)): self._member(name) for row in slots for server in row[2:]}
        for name in self._members.keys() - members.keys():
            self._tasks.start(self._members.pop(name).close())
        if ranges != self._ranges:
            self._lay_out(ranges)

    def _lay_out(self, ranges: list[tuple[int, int, Member]]) -> None:
        old_pulses = {shard.pulse_key for shard in self.shards} if self._ranges else set()
        self._ranges = ranges
        old_shards = self.shards
        self.shards = list(dict.fromkeys(self._members[master] for _, _, master in ranges))
        for shard in set(self.shards) - set(old_shards):  # until its own replicas are counted
            shard.link.replicas = max(old.link.replicas for old in old_shards)
        self._slots = self.shards[:1] * REDIS_CLUSTER_HASH_SLOTS  # which refuses a slot that nobody serves
        for first, last, master in ranges:
            self._slots[first : last + 1] = [self._members[master]] * (last + 1 - first)
        self._waited_for &= {*self.shards}
        # Each shard has its own outages, which it keeps under the first of these keys that it serves.
        without = set(self.shards)
        for key in map(pulse_key, count()):
            if (shard := self.of(key)) in without:
                shard.pulse_key = key
                without.remove(shard)
            if not without:
                break
        self._old_pulses = (self._old_pulses | old_pulses) - {shard.pulse_key for shard in self.shards}
        self._changed()


def _host(shard: Shard) -> str:
    return str(shard.link.pool.connection_kwargs.get("host", "localhost"))
