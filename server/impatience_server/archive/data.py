"""All of a server's data, as one process opens it: the live store, its working copy, and the archive."""

import hashlib
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path
from random import Random, SystemRandom

from msgspec.structs import replace

from impatience_server.archive.archive import Archive
from impatience_server.archive.database import ArchiveDown, Database, without_secrets
from impatience_server.archive.upgrade import upgrade
from impatience_server.live.records.records import Records
from impatience_server.live.store.contract import Store, StoreDown, Subscriber
from impatience_server.live.store.format import FORMAT_BUCKET, IMPORT_KEY, claim_format, is_behind
from impatience_server.live.store.opening import choose_store, data_folder


@dataclass(frozen=True)
class Locations:
    """Where the data is, as the flags of `serve` and `admin` give it."""

    redis: str | None = None
    data_dir: Path | None = None
    database: str | None = None
    replicas: int = 0

    @property
    def keeps(self) -> bool:
        """Whether the archive keeps the record, or is only this machine's index of a Redis that does."""
        return bool(self.database or not self.redis)


class Data:
    """With `dials`, opening waits to learn that the database is the right one."""

    def __init__(self, store: Store, database: Database, random: Random, *, keeps: bool, dials: bool) -> None:
        self.store = store
        self.random = random
        self.records = Records(store, random)
        self.archive = Archive(self.records, database, keeps=keeps)
        self._dials = dials

    @classmethod
    def at(cls, locations: Locations) -> "Data":
        store = choose_store(locations.redis, locations.data_dir, locations.replicas)
        if locations.database:
            database = Database(locations.database)
        elif locations.redis:
            name = hashlib.sha256(without_secrets(locations.redis).encode()).hexdigest()[:12]
            database = Database(_index_folder(locations.data_dir) / f"index-{name}.sqlite3")
        else:
            database = Database(data_folder(locations.data_dir) / "archive.sqlite3")
        return cls(store, database, SystemRandom(), keeps=locations.keeps, dials=bool(locations.database))

    async def open(self, subscriber: Subscriber | None = None) -> None:
        await self.store.open(subscriber)
        await self.make_usable()

    async def make_usable(self, *, needs_archive: bool = True) -> None:
        """Checks and upgrades the store. It is not written to until the database has answered."""
        must_upgrade = await is_behind(self.store)
        if await self.store.get(FORMAT_BUCKET, [IMPORT_KEY]) != [None]:
            raise StoreDown("An import into this store has not finished. Run the same `admin import` again.")
        if needs_archive:
            await self.archive.check(dial=self._dials)
        if must_upgrade:
            await upgrade(self.store)
        await claim_format(self.store)
        if needs_archive and self._dials:
            await self.archive.bind()
        elif needs_archive and self.archive.copier.keeps and self.archive.database.is_missing:
            # There is nothing to load, so a first game need not wait for the file to be made.
            era = await self.records.eras.current()
            await self.records.eras.swap(era, replace(era, copy="whole"))

    async def close(self) -> None:
        self.archive.close()
        await self.store.close()


def _index_folder(data_dir: Path | None) -> Path:
    """An index can be built again, so a temporary folder will do where the data folder is read-only."""
    folder = data_folder(data_dir)
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.exists(path))
    if nearest.is_dir() and os.access(nearest, os.W_OK):
        return folder
    user = os.getuid() if hasattr(os, "getuid") else 0
    try:
        (folder := Path(tempfile.gettempdir(), f"impatience-{user}")).mkdir(0o700, exist_ok=True)
        if folder.lstat().st_uid == user:
            return folder
    except OSError:
        pass
    raise ArchiveDown("This node has no folder of its own to write to. Give it --data-dir or --database.")
