"""Takes finished races to the database. While that cannot be done, they queue in the live store."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

from impatience_protocol.replay import Replay
from impatience_server.database.batch import Batch
from impatience_server.database.database import Database, DatabaseDown
from impatience_server.live.store.buckets import put, read, read_many
from impatience_server.live.store.contract import Delete, Expect, Rank, Store, Unrank
from impatience_server.records import races
from impatience_server.records.race_record import RaceRecord

log = logging.getLogger(__name__)

MOST_COUNTED = 1000  # of the races in the queue

_BUCKET, _ORDER = "finished", "order"
_AT_ONCE = 100


class Recorder:
    """`queued` and `waited_s`, which is the oldest one's, are as of the last `look`."""

    def __init__(self, store: Store, database: Database) -> None:
        self.queued, self.waited_s = 0, 0.0
        self._store = store
        self._database = database
        self._batch = Batch(database.write, races.record)
        self._unwritable: set[str] = set()  # by a fault that has been logged

    async def record(self, race: RaceRecord) -> RaceRecord | None:
        """Returns the race as it is on record, or None if it has joined the queue."""
        if stored := await self._write(race):
            return stored
        place = Rank(_ORDER, race.id, self._store.now_ms())
        await self._store.commit(_BUCKET, [Expect(race.id, None), put(race.id, race), place])
        return None

    async def look(self) -> list[str]:
        """The races in the queue, oldest first."""
        queue = await self._store.ranked(_BUCKET, _ORDER, MOST_COUNTED)
        self.queued, self.waited_s = len(queue), (self._store.now_ms() - queue[0][1]) / 1000 if queue else 0
        return [race for race, _ in queue]

    async def flush(self, recorded: Callable[[RaceRecord], Awaitable[None]] | None = None) -> None:
        """Records what is in the queue, and calls `recorded` with each. Nodes may all do so at once."""
        while ids := [race for race in await self.look() if race not in self._unwritable][:_AT_ONCE]:
            queued = [race for race, _ in await read_many(self._store, _BUCKET, ids, RaceRecord) if race]
            if not (stored := list(filter(None, await asyncio.gather(*map(self._write, queued))))):
                return
            for race in stored:
                if recorded:
                    await recorded(race)
                await self._store.commit(_BUCKET, [Delete(race.id), Unrank(_ORDER, race.id)])

    async def has_queued(self, race: str) -> bool:
        return any(await self._store.get(_BUCKET, [race]))

    async def known(self, ids: list[str]) -> set[str]:
        """Those of these races that are on record, or in the queue."""
        queued = {race for race, body in zip(ids, await self._store.get(_BUCKET, ids), strict=True) if body}
        return queued | set(await self._database.read(partial(races.load, ids=ids)))

    async def find(self, race: str) -> RaceRecord:
        """A finished race whose seed and moves anyone may see, even one that is still in the queue."""
        queued = (
            (await read(self._store, _BUCKET, race, RaceRecord)).value
            if races.RACE_ID.fullmatch(race)
            else None
        )
        if queued and not await self._write(queued) and not queued.sealed_deal:
            return queued
        return await self._database.read(partial(races.find_open, race=race))

    async def replay(self, race: str) -> Replay:
        return (await self.find(race)).public_replay()

    async def _write(self, race: RaceRecord) -> RaceRecord | None:
        try:
            with suppress(DatabaseDown):
                return None if self._database.is_down else await self._batch.submit(race)
        except Exception:
            log.exception("Race %s cannot be recorded", race.id)
            self._unwritable.add(race.id)
        return None
