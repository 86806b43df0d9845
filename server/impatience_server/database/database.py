"""Runs transactions off the event loop. Writes take turns across all nodes, so none sees another half done.

A write that fails with DatabaseDown may have landed all the same, so callers make every write safe to repeat.
"""

import asyncio
import logging
import threading
from collections.abc import Awaitable, Callable, Sequence
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import Connection, Engine, exc

from impatience_server.database import engines, migrations
from impatience_server.database.migrations import identity
from impatience_server.database.schema import Schema
from impatience_server.database.transaction import Transaction
from impatience_server.notices import Notice
from impatience_server.outage import Outage

log = logging.getLogger(__name__)

T = TypeVar("T")

PATIENCE_S = 5
WENT_BACK = "went back to an earlier state, as when a backup is restored"
REDO = "Redo the deletions, bans, mutes and sign-outs since that state."

_COUNT_WRITE = identity.update().values(writes=identity.c.writes + 1)
_IDENTITY = identity.select()


class DatabaseDown(Outage):
    what = "database"


class WrongDatabase(DatabaseDown):
    """Trying again will not help."""


class Database:
    """Nothing is dialled until it is first used. An admin command sets `patience_s` to None.

    `id` is the one that it must have, once that is known. `writes` is the most that it is known to have
    taken. `last_error` is why the last `check` failed, if it did.
    """

    def __init__(
        self,
        location: str | Path,
        schemas: Sequence[Schema],
        now_ms: Callable[[], float],
        publish: Callable[[Notice], Awaitable[None]],
    ) -> None:
        self.shown = str(location) if isinstance(location, Path) else engines.without_secrets(location)
        self.schemas = schemas
        self.id: str | None = None
        self.writes = 0
        self.last_error: str | None = None
        self.patience_s: float | None = PATIENCE_S
        self._location = location if isinstance(location, Path) else engines.parse_url(location)
        self._now_ms = now_ms
        self._publish = publish
        self._is_open = False
        self._connections, self._writing = asyncio.Semaphore(engines.CONNECTIONS), asyncio.Lock()

    @property
    def is_down(self) -> bool:
        return self.last_error is not None

    @property
    def is_missing(self) -> bool:
        return isinstance(self._location, Path) and not self._location.exists()

    def check_up(self) -> None:
        """Raises at once if it is known to be down, for callers that should not wait to learn so again."""
        if self.last_error:
            raise DatabaseDown(self.last_error)

    async def read(self, work: Callable[[Transaction], T]) -> T:
        """Runs `work` on the database as it is at one moment."""
        return await self._in_time(work, writes=False)

    async def write(self, work: Callable[[Transaction], T]) -> T:
        """Runs `work` and commits it, or none of it if it raises. Then its notices are published."""
        known = self.writes

        def counted(tx: Transaction) -> tuple[T, int, list[Notice]]:
            writes = self._count_write(tx, known)
            return work(tx), writes, tx.notices

        result, writes, notices = await self._in_time(counted, writes=True)
        self.writes = max(self.writes, writes)
        with suppress(Outage):  # nodes make up for what they missed once the store is back
            for notice in notices:
                await self._publish(notice)
        return result

    async def check(self) -> None:
        """Learns whether the database answers, is the right one, and has all that it once had."""
        known = self.writes
        try:
            found = await self.read(lambda tx: tx.execute(_IDENTITY).one())
            if found.id != self.id or found.writes < known:
                await self.write(lambda tx: None)
            self.set_error(None)
        except DatabaseDown as error:
            self.set_error(str(error))

    def set_error(self, error: str | None) -> None:
        if error != self.last_error:
            log.warning("%s", f"Waiting for the database. {error}" if error else "The database is back")
        self.last_error = error

    async def open(self) -> None:
        """Makes the tables or brings them up to date, unless it is the wrong database."""

        def is_ready(tx: Transaction) -> bool:
            found = migrations.read_identity(tx)
            if self.id not in (None, found and found.id):
                raise self.another()
            self.id = found.id if found else None
            return found is not None and not migrations.outdated(tx)

        if self.id and self.is_missing:
            raise WrongDatabase(
                f"This server's database is not at {self.shown}. Name it with --database or --data-dir."
            )
        if not await self.run(is_ready, writes=False):
            self.id = await self.run(migrations.migrate, writes=True)
        self._is_open = True

    def close(self) -> None:
        if "_engine" in vars(self):
            self._engine.dispose()

    async def run(self, work: Callable[[Transaction], T], *, writes: bool) -> T:
        """Runs a transaction with no checks and no time limit, whatever tables there are."""
        # Not in an executor: Python waits for its threads on exit, and a stalled database never lets them go.
        loop, engine = asyncio.get_running_loop(), self._engine
        done: asyncio.Future[T] = loop.create_future()

        def finish(settle: Callable[[Any], None], outcome: object) -> None:
            turn.close()
            if not done.done():
                settle(outcome)

        def transact() -> None:
            outcome: tuple[Callable[[Any], None], object]
            try:
                with engine.connect() as connection:
                    outcome = done.set_result, self._transact(connection, work, writes)
            except Exception as error:
                outcome = done.set_exception, self._explained(error)
            with suppress(RuntimeError):  # the loop has closed
                loop.call_soon_threadsafe(finish, *outcome)

        with ExitStack() as waiting:
            for lock in (self._writing, self._connections) if writes else (self._connections,):
                await lock.acquire()
                waiting.callback(lock.release)
            turn = waiting.pop_all()  # it lasts until the thread ends, even if nobody waits for that
        threading.Thread(target=transact, daemon=True).start()
        return await done

    @cached_property
    def _engine(self) -> Engine:
        return engines.make_engine(self._location)

    async def _in_time(self, work: Callable[[Transaction], T], *, writes: bool) -> T:
        try:
            async with asyncio.timeout(self.patience_s):
                if not self._is_open:
                    await self.open()
                return await self.run(work, writes=writes)
        except TimeoutError:
            raise DatabaseDown(f"The database at {self.shown} does not answer.") from None

    def _transact(self, connection: Connection, work: Callable[[Transaction], T], writes: bool) -> T:
        connection.exec_driver_sql(engines.BEGIN[connection.dialect.name][writes])
        result = work(Transaction(connection, self.schemas, int(self._now_ms())))
        connection.commit()
        return result

    def _count_write(self, tx: Transaction, known: int) -> int:
        tx.execute(_COUNT_WRITE)
        found = tx.execute(_IDENTITY).one()
        if found.id != self.id:
            raise self.another()
        if found.writes <= known:
            log.warning("The database %s. %s", WENT_BACK, REDO)
            tx.execute(identity.update().values(writes=known + 1, went_back_at_ms=tx.now_ms))
        return int(max(found.writes, known + 1))

    def _explained(self, error: Exception) -> Exception:
        if isinstance(error, migrations.Unusable):
            return WrongDatabase(f"The database at {self.shown} {error}.")
        if isinstance(error, exc.DBAPIError) and not isinstance(error, (exc.IntegrityError, exc.DataError)):
            return DatabaseDown(f"Cannot use the database at {self.shown}: {engines.cause_of(error)}.")
        return error  # a refusal, or a bug of ours

    def another(self) -> WrongDatabase:
        return WrongDatabase(
            f"The database at {self.shown} is not the one that holds this server's history."
            " Name that one with --database."
        )
