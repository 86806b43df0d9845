"""All of a server's data, as one process opens it: the live store, and the database that belongs with it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random, SystemRandom

from impatience_server.database.database import Database, DatabaseDown, WrongDatabase
from impatience_server.database.schema import Schema
from impatience_server.live import sessions
from impatience_server.live.recorder import Recorder
from impatience_server.live.store.buckets import first_put
from impatience_server.live.store.contract import Put, Store, Subscriber
from impatience_server.live.store.format import (
    DATABASE_KEY,
    FORMAT_BUCKET,
    WRITES_KEY,
    claim_format,
    is_behind,
)
from impatience_server.live.store.opening import choose_store, data_folder
from impatience_server.notices import Notice, Notices
from impatience_server.records.players import AccountsChanged
from impatience_server.upgrade import upgrade


@dataclass(frozen=True)
class Locations:
    """Where the data is, as the flags of `serve` and `admin` give it."""

    redis: str | None = None
    data_dir: Path | None = None
    database: str | None = None
    replicas: int = 0


class Data:
    """The simulation passes its own kind of `database`."""

    def __init__(
        self,
        store: Store,
        location: str | Path,
        schemas: Sequence[Schema],
        random: Random,
        database: type[Database] = Database,
    ) -> None:
        self.store = store
        self.random = random
        self.notices = Notices(store.notify)
        self.database = database(location, schemas, store.now_ms, self._publish)
        self.recorder = Recorder(store, self.database)
        self._locations = Locations()

    @classmethod
    def at(cls, locations: Locations, schemas: Sequence[Schema]) -> "Data":
        store = choose_store(locations.redis, locations.data_dir, locations.replicas)
        database = locations.database or data_folder(locations.data_dir) / "archive.sqlite3"
        data = cls(store, database, schemas, SystemRandom())
        data._locations = locations
        return data

    async def open(self, subscriber: Subscriber | None = None) -> None:
        await self.store.open(subscriber)
        await self.open_database()
        await self.bind()

    async def open_database(self) -> None:
        """Refuses any database but the store's own. If that is only out of reach, it is tried again later."""
        if await is_behind(self.store):
            await self._upgrade()
        await self.read_binding()
        known_id = self.database.id
        try:
            await (self.database.read(lambda tx: None) if known_id else self.database.open())
        except WrongDatabase:
            if not self.database.is_missing:
                await self.database.run(partial(upgrade.upgrade_tables, expected_id=known_id), writes=True)
            await self.database.open()
        except DatabaseDown as error:
            if not known_id:
                raise
            self.database.set_error(str(error))

    async def read_binding(self) -> int | None:
        """Learns from the store which database is its own. Returns the count of writes that it has noted."""
        stored, writes = await self.store.get(FORMAT_BUCKET, [DATABASE_KEY, WRITES_KEY])
        if stored is None:
            return None
        self.database.id = self.database.id or stored.strip('"')
        self.database.writes = max(self.database.writes, int(writes or 0))
        return int(writes or 0)

    async def bind(self) -> bool:
        """Has the store record which database is its own, and how far that has come.

        Returns whether the store knew neither, being new or emptied.
        """
        assert self.database.id
        if (writes := await self.read_binding()) is None:
            await claim_format(self.store)
            if await first_put(self.store, FORMAT_BUCKET, DATABASE_KEY, self.database.id) != self.database.id:
                raise self.database.another()
        if self.database.writes > (writes or 0):
            await self.store.commit(FORMAT_BUCKET, [Put(WRITES_KEY, str(self.database.writes))])
        return writes is None

    async def close(self) -> None:
        self.database.close()
        await self.store.close()

    async def _upgrade(self) -> None:
        redis = self._locations.redis
        if redis and not self._locations.database:
            raise WrongDatabase(
                "This Redis holds an older Impatience's players and races, which now belong in a database."
                " Name one that will last with --database: postgresql://… or, for one machine, sqlite:///FILE."
            )
        await upgrade.upgrade(self.store, self.database)
        if redis:
            upgrade.delete_index(redis, data_folder(self._locations.data_dir))

    async def _publish(self, notice: Notice) -> None:
        if isinstance(notice, AccountsChanged):  # here, so that it holds though no node is running
            await sessions.forget(self.store, notice.players)
        await self.notices.publish(notice)
