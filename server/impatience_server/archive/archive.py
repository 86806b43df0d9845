"""A process's way in to the archive: it keeps copying, and answers lookups that see all that came before."""

import asyncio
import logging
import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import TypeVar

from impatience_protocol.errors import Code, Refused
from impatience_protocol.replay import Replay
from impatience_server.archive import bodies
from impatience_server.archive.copier import Copier, WrongArchive
from impatience_server.archive.database import ArchiveDown, Database
from impatience_server.archive.lazy import Connection
from impatience_server.live.records.eras import Era
from impatience_server.live.records.filings import Filing
from impatience_server.live.records.races import RACE_ID, RaceRecord
from impatience_server.live.records.records import Records
from impatience_server.live.store.buckets import attempts
from impatience_server.live.store.contract import StoreDown
from impatience_server.live.tasks import Tasks

log = logging.getLogger(__name__)

T = TypeVar("T")

WAITING = "The server is waiting for its archive. Try again in a moment."
MOST_BEHIND = 1000  # entries are counted no further

_LOOKUP_S = 4
_FIRST_LOOKUP_S = 30  # a slow machine takes longer than that to load SQLAlchemy and make the tables
_IDLE_S = 2.0  # between looks at the outbox for other nodes' entries
_GATHER_S = 0.2  # after one of this node's, for more to share its transaction
_STALLED_S = 10
_TIDY_S = 2
_EXPIRE_S = 3600


class Archive:
    """`last_error` is why copying has stopped, if it has. An admin command sets `patience_s` to None."""

    def __init__(self, records: Records, database: Database, *, keeps: bool) -> None:
        self.database = database
        self.copier = Copier(records, database, keeps=keeps)
        self.last_error: str | None = None
        self.patience_s: float | None = _LOOKUP_S
        self.behind = 0  # entries of the outbox that are not copied yet
        self._records = records
        self._loop = asyncio.get_running_loop()
        self._next_round: asyncio.Future[Exception | None] = self._loop.create_future()
        self._wake = asyncio.Event()
        self._alarm: asyncio.TimerHandle | None = None
        self._alarm_at = math.inf
        self._caught_up_at = self._loop.time()
        self._loading: asyncio.Task[None] | None = None
        self._expired_at = 0.0

    @property
    def behind_s(self) -> float:
        """How long it is since all that had been posted was copied, while some is not."""
        return self._loop.time() - self._caught_up_at if self.behind else 0

    async def check(self, *, dial: bool) -> None:
        """Raises ArchiveDown for the wrong archive, and on first use for one that cannot be reached."""
        era = await self._records.eras.stored()
        self.copier.check(era)
        is_known = era is not None and era.archive is not None
        try:
            async with asyncio.timeout(_LOOKUP_S if is_known else None):
                if dial:
                    await self.copier.dial(era)
        except (ArchiveDown, TimeoutError) as error:
            if isinstance(error, WrongArchive) or not is_known:
                raise
            self._set_error(str(error) or f"The database at {self.database.shown} does not answer.")

    async def bind(self) -> None:
        """Ends the first use. If the store takes no writes just now, copying does this later."""
        with suppress(StoreDown):
            if self.last_error is None:
                await self.copier.open()

    def start(self, tasks: Tasks, *, on_demand: bool = False) -> None:
        """An admin command copies only when it has something to look up."""
        if self.copier.keeps:
            self._records.eras.on_wait = lambda: self._wake_in(0)
        tasks.start(self._keep_copying(tasks, on_demand))
        if not on_demand:
            tasks.repeat(_TIDY_S, self._tidy)

    def close(self) -> None:
        self._records.outbox.on_post = lambda: None
        self._silence()
        self.database.close()

    def now_ms(self) -> int:
        return int(self._records.store.now_ms())

    async def look(self, query: Callable[[Connection], T]) -> T:
        """Runs a query that sees all that was done before this call, or refuses as `unavailable`."""
        try:
            is_cold = self.patience_s and not (self.copier.position.era or self.last_error)
            async with asyncio.timeout(_FIRST_LOOKUP_S if is_cold else self.patience_s):
                await self.catch_up()
                return await self.copier.read(query)
        except (ArchiveDown, TimeoutError):
            if self.patience_s is None:
                raise
            raise Refused(Code.UNAVAILABLE, WAITING) from None

    async def catch_up(self) -> None:
        self._wake_in(0)
        if failure := await asyncio.shield(self._next_round):
            raise type(failure)(*failure.args)

    async def race(self, race: str) -> RaceRecord:
        """A body leaves the live store only once it is archived, so one of the two has it."""
        found = None
        if RACE_ID.fullmatch(race) and (found := (await self._records.race(race)).value) is None:
            found = next(iter(await self.look(partial(bodies.races, ids=[race]))), None)
        if found is None:
            raise Refused(Code.NOT_FOUND, "This server has no finished race with that id.")
        return found

    async def replay(self, race: str) -> Replay:
        record = await self.race(race)
        if self._records.store.now_ms() < record.sealed_until_ms:
            raise Refused(Code.SEALED, "That deal stays secret until the last attempt at it has ended.")
        for run, player in zip(record.replay.racers, record.players, strict=True):
            run.player = player
        return record.replay

    async def amend(self, races: Sequence[str], edit: Callable[[RaceRecord], None]) -> None:
        """Changes finished races. A body goes the way that it first came, so every copy follows."""
        for _ in attempts():
            live = [(await self._records.race(race)).value for race in races]
            archived = await self.look(partial(bodies.races, ids=races))
            by_age = sorted([*filter(None, live), *archived], key=lambda copy: copy.version)
            races = [r.id for r in {r.id: r for r in by_age}.values() if not await self._put_amended(r, edit)]
            if not races:
                return

    async def amend_filings(
        self, query: Callable[[Connection], list[Filing]], edit: Callable[[Filing], None]
    ) -> int:
        """Changes those that a query finds, and returns how many it found."""
        found = await self.look(query)
        for filing in found:
            edit(filing)
            filing.version += 1
            await self._records.filings.file(filing)
        return len(found)

    async def _put_amended(self, record: RaceRecord, edit: Callable[[RaceRecord], None]) -> bool:
        edit(record)
        record.version += 1
        async with self._records.outbox.posting("race", record.id):
            return await self._records.put_race(record)

    def _wake_in(self, delay_s: float) -> None:
        if not delay_s:
            self._wake.set()
        elif self._loop.time() + delay_s < self._alarm_at:
            self._silence()
            self._alarm, self._alarm_at = (
                self._loop.call_later(delay_s, self._wake.set),
                self._loop.time() + delay_s,
            )

    def _silence(self) -> None:
        if self._alarm:
            self._alarm.cancel()
        self._alarm_at = math.inf

    async def _keep_copying(self, tasks: Tasks, on_demand: bool) -> None:
        while True:
            if not on_demand:
                self._wake_in(_IDLE_S)
            await self._wake.wait()
            self._wake.clear()
            self._silence()
            # Not before now, so that a game at home has begun by the time that SQLAlchemy is loaded.
            self._records.outbox.on_post = lambda: self._wake_in(_GATHER_S)
            done, self._next_round = self._next_round, self._loop.create_future()
            done.set_result(failure := await self._round(tasks))
            if failure:
                await asyncio.sleep(_GATHER_S)

    async def _round(self, tasks: Tasks) -> Exception | None:
        began_at = self._loop.time()
        try:
            era = await self.copier.catch_up()
        except StoreDown as error:
            return error
        except ArchiveDown as error:
            self._set_error(str(error))
            return error
        except Exception:
            log.exception("The archive could not be brought up to date")
            self._set_error("Copying to the archive fails, by a fault that is logged.")
            await asyncio.sleep(_IDLE_S)
            return ArchiveDown(self.last_error)
        self._caught_up_at = began_at
        self._set_error(None)
        if self.copier.keeps and era.copy != "whole" and (self._loading is None or self._loading.done()):
            self._loading = tasks.start(self._load(era))
        return None

    async def _load(self, era: Era) -> None:
        with suppress(ArchiveDown):
            await self.copier.load_working_copy(era)

    def _set_error(self, last_error: str | None) -> None:
        if last_error != self.last_error:
            log.warning(
                "%s", f"Waiting for the archive. {last_error}" if last_error else "The archive is back"
            )
        self.last_error = last_error

    async def _tidy(self) -> None:
        await self._records.outbox.post_overdue()
        self.behind = await self._records.outbox.count_after(self.copier.position.cursor or 0, MOST_BEHIND)
        if self._loop.time() > self._caught_up_at + _STALLED_S and self.behind and not self.last_error:
            self._set_error(f"The database at {self.database.shown} is slow, or has much to copy.")
        with suppress(ArchiveDown, TimeoutError):
            async with asyncio.timeout(_STALLED_S):
                await self.copier.tidy()
                if self.copier.position.era and self._loop.time() > self._expired_at + _EXPIRE_S:
                    now_ms, self._expired_at = int(self._records.store.now_ms()), self._loop.time()
                    await self.database.write(lambda db: bodies.erase_expired(db, now_ms))
