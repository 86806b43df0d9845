"""Decides how many of a master's replicas to wait for, when the operator has not said.

It is all that confirm writes, since any of them may be promoted. The count rises at once. It falls only
after GRACE_S, and only if no failover can be under way: a master whose replica has been promoted looks just
like one whose replica has died, and takes writes for some seconds more, all of which are lost.

The count is kept on the master, so that a node which starts during a failover waits too.
"""

import logging
import time
from collections.abc import Awaitable, Callable

import msgspec

from impatience_server.live.store.contract import Put
from impatience_server.live.store.redis_link import FAILURES, RedisLink, TooFewReplicas, checked, parse_info
from impatience_server.live.store.redis_scripts import COMMIT_WHEN_FULL, FENCE

log = logging.getLogger(__name__)

GRACE_S = 5.0


class Record(msgspec.Struct):
    """Stored once a master has had a replica. `run_id` is that of the process which was the master then."""

    run_id: str
    replicas: int


def count_spares(info: dict[str, str], stored: bytes) -> int:
    """How many replicas are waited for and still connected."""
    return min(msgspec.json.decode(stored, type=Record).replicas, _count_online(info))


def _count_online(info: dict[str, str]) -> int:
    return sum(name.startswith("slave") and "state=online" in value for name, value in info.items())


class ReplicaWatch:
    """Keeps `link.replicas` up to date.

    `may_be_deposed` is given the master's run id, and for how many seconds a replica has been missing.
    """

    def __init__(
        self, link: RedisLink, shown: str, may_be_deposed: Callable[[str, float], Awaitable[bool]]
    ) -> None:
        self._link = link
        self._own_link = RedisLink(link.pool)  # while a replica is missing, the other has long queues
        self._shown = shown
        self._may_be_deposed = may_be_deposed
        self._record: Record | None = None
        self._run_id = ""
        self._missing_since: float | None = None

    @property
    def is_missing_one(self) -> bool:
        return self._missing_since is not None

    def redial(self) -> None:
        self._own_link.redial()

    async def close(self) -> None:
        await self._own_link.close()

    async def check(self, key: str) -> None:
        """Counts the replicas that confirm a write. `key` is where the record is kept."""
        try:
            await self._check(key)
        except FAILURES as error:
            log.debug("Could not count the replicas: %s", error)
            self._missing_since = None
            self.redial()

    async def _check(self, key: str) -> None:
        asking = [("INFO", "server", "stats", "replication"), ("GET", key)]
        text, stored = checked(await self._own_link.exchange_at_once(asking))
        info = parse_info(text)
        if info["run_id"] != self._run_id:
            if self._run_id:
                self._link.redial()  # or this master's count might be applied to writes to the last one
            self._run_id, self._missing_since = info["run_id"], None

        record = msgspec.json.decode(stored, type=Record) if stored else self._record
        wanted = record.replicas if record else 0
        was_a_replica = int(info.get("total_net_repl_input_bytes", 0)) > 0
        if record and record.run_id != self._run_id and was_a_replica:
            wanted = max(wanted - 1, 0)  # it has been promoted, and was itself one of them

        self._link.replicas = max(self._link.replicas, wanted)
        began_at = time.monotonic()
        confirmed = await self._count_confirming(key, max(wanted, _count_online(info)))
        if confirmed >= wanted or await self._may_go_on_without(began_at):
            wanted, self._missing_since = confirmed, None
        self._link.replicas = wanted
        if record or wanted:
            await self._keep(key, Record(self._run_id, wanted), stored)

    async def _count_confirming(self, key: str, most: int) -> int:
        if most:
            self._own_link.replicas = most
            try:
                checked(await self._own_link.exchange_at_once([FENCE([key])], waits=True))
            except TooFewReplicas as error:
                return error.confirmed
        return most

    async def _may_go_on_without(self, missing_at: float) -> bool:
        if self._missing_since is None:
            self._missing_since = missing_at
        missing_s = time.monotonic() - self._missing_since
        return missing_s >= GRACE_S and not await self._may_be_deposed(self._run_id, missing_s)

    async def _keep(self, key: str, record: Record, stored: bytes | None) -> None:
        if self._record is None or self._record.replicas != record.replicas:
            if record.replicas:
                log.info("Redis at %s has spares: %d", self._shown, record.replicas)
            else:
                log.warning("Redis at %s has no spare. Play goes on without a replica", self._shown)
        self._record = record
        if (encoded := msgspec.json.encode(record)) != stored:
            changes = msgspec.msgpack.encode([Put(key, encoded.decode())])
            checked(await self._own_link.exchange_at_once([COMMIT_WHEN_FULL([key], changes)]))
