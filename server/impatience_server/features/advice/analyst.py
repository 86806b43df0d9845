"""Has each piece of analysis worked out once, in its queue, and keeps the answer."""

import asyncio
import hashlib
from contextlib import suppress
from typing import TypeVar
from weakref import WeakValueDictionary

import msgspec
from sqlalchemy import select

from impatience_server.caller import Caller
from impatience_server.database.batch import Batch
from impatience_server.database.database import DatabaseDown
from impatience_server.database.transaction import Transaction
from impatience_server.features.advice.tables import analyses
from impatience_server.jobs.dealer import Job, MakeReview, RunJob
from impatience_server.jobs.queue import FairQueue
from impatience_server.node import Node
from impatience_server.room.rerun import positions

T = TypeVar("T")


class Analyst:
    """While the database is down, answers are worked out all the same, and not kept."""

    def __init__(self, node: Node, queue: FairQueue) -> None:
        self._node = node
        self._queue = queue
        self._in_hand = WeakValueDictionary[str, asyncio.Lock]()
        self._finding = Batch(node.database.read, _find)
        self._keeping = Batch(node.database.write, _keep)

    async def answer(self, job: Job, kind: type[T], caller: Caller | None) -> T:
        """A job that has to be done is charged to the `caller`, and takes their turn in the queue."""
        key = hashlib.sha256(msgspec.json.encode(job)).hexdigest()[:32]
        async with self._in_hand.setdefault(key, asyncio.Lock()):  # whoever asks meanwhile finds it kept
            return msgspec.json.decode(await self._find_or_make(key, job, caller), type=kind)

    async def _find_or_make(self, key: str, job: Job, caller: Caller | None) -> bytes:
        with suppress(DatabaseDown):
            self._node.database.check_up()
            if answer := await self._finding.submit(key):
                return answer
        answer = await self._work_out(job, caller)
        with suppress(DatabaseDown):
            self._node.database.check_up()
            await self._keeping.submit((key, answer))
        return answer

    async def _work_out(self, job: Job, caller: Caller | None) -> bytes:
        if caller:
            caller.spend(self._node.rate_limits.reviews)
        if isinstance(job, RunJob):  # an illegal move is refused here, with its reason
            await self._node.tasks.in_slices(positions(job.variant, job.seed, job.steps))
        # Hindsight is asked for only once the moves are judged, so a review waits in the queue only once.
        player, address = (caller.actor.player, caller.address) if caller else ("", "")
        return await self._queue.do(player, address, job, goes_next=isinstance(job, MakeReview))


def _find(tx: Transaction, keys: list[str]) -> list[bytes | None]:
    rows = tx.execute(select(analyses.c.job, analyses.c.answer).where(analyses.c.job.in_(keys)))
    found = {row.job: row.answer for row in rows}
    return [found.get(key) for key in keys]


def _keep(tx: Transaction, made: list[tuple[str, bytes]]) -> list[None]:
    rows = [{"job": key, "answer": answer, "made_at_ms": tx.now_ms} for key, answer in dict(made).items()]
    tx.upsert(analyses, rows)
    return [None] * len(made)
