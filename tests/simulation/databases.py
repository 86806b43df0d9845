"""The real database on SQLite in memory, run inline, at the far end of a link that can fail."""

import asyncio
import sqlite3
from functools import cache

import sqlalchemy

from impatience_server.data import Data
from impatience_server.database import migrations
from impatience_server.database.database import Database, DatabaseDown
from impatience_server.database.transaction import Transaction
from impatience_server.features.registry import schemas

DATABASE_TROUBLES = ("database down", "slow database", "flaky database")

_SCHEMAS = schemas()


@cache
def _connection():
    """Kept from one run to the next, since SQLAlchemy compiles each statement once for an engine."""
    raw, empty = sqlite3.connect(":memory:"), sqlite3.connect(":memory:")
    raw.execute("PRAGMA foreign_keys = ON")
    connection = sqlalchemy.create_engine("sqlite://", creator=lambda: raw).connect()
    with connection.begin():
        migrations.migrate(Transaction(connection, _SCHEMAS, 0), "simulated")
    raw.backup(empty)
    return connection, raw, empty


class Disk:
    """The database's contents, which start empty. `troubles` says until when each trouble lasts."""

    def __init__(self, rng):
        self.connection, self.raw, empty = _connection()
        empty.backup(self.raw)
        self.rng = rng
        self.troubles = dict.fromkeys(DATABASE_TROUBLES, 0.0)
        self.on_write = lambda: None

    def suffer(self, trouble, for_s):
        self.troubles[trouble] = max(self.troubles[trouble], asyncio.get_running_loop().time() + for_s)

    def transact(self, work, now_ms=0):
        with self.connection.begin():
            return work(Transaction(self.connection, _SCHEMAS, now_ms))

    def data(self, store, rng):
        """All that a node or an admin command has, with this as its database."""
        data = Data(store, "postgresql://simulated", _SCHEMAS, rng, FaultyDatabase)
        data.database.disk = self
        return data


class FaultyDatabase(Database):
    async def check(self):
        """Is passed over while all is well, or it would be a third of a run's cost."""
        if self.is_down or asyncio.get_running_loop().time() < max(self.disk.troubles.values()):
            await super().check()

    async def run(self, work, *, writes):
        """As with the real one, a transaction goes on though its caller has stopped waiting."""
        loop, troubles, random = asyncio.get_running_loop(), self.disk.troubles, self.disk.rng.random
        done = loop.create_future()

        def transact():
            luck = random() if loop.time() < troubles["flaky database"] else 1
            try:
                if loop.time() < troubles["database down"] or luck < 0.2:
                    raise DatabaseDown("The call was refused.")
                outcome = done.set_result, self.disk.transact(work, int(self._now_ms()))
                if writes:
                    self.disk.on_write()
                if luck < 0.5:
                    raise DatabaseDown("The reply was lost.")
            except Exception as error:
                outcome = done.set_exception, error
            loop.call_later(random() * 0.01, lambda: done.done() or outcome[0](outcome[1]))

        loop.call_later(random() * 0.01 + max(troubles["slow database"] - loop.time(), 0), transact)
        return await done
