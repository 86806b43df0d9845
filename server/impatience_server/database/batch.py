"""Group commit: work that many callers ask for at once shares one transaction."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any, Generic, TypeVar

from impatience_protocol.errors import Refused
from impatience_server.database.transaction import Transaction
from impatience_server.outage import Outage

Item = TypeVar("Item")
Result = TypeVar("Result")

BATCH = 500


class Batch(Generic[Item, Result]):
    """`run` is a database's `read` or `write`. `work` gives a result or a refusal for each item, in order."""

    def __init__(
        self,
        run: Callable[[Callable[[Transaction], Any]], Awaitable[Any]],
        work: Callable[[Transaction, list[Item]], Sequence[Result | Refused]],
    ) -> None:
        self._run = run
        self._work = work
        self._waiting: list[tuple[Item, asyncio.Future[Result]]] = []
        self._task: asyncio.Task[None] | None = None

    async def submit(self, item: Item) -> Result:
        done: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        self._waiting.append((item, done))
        self._task = self._task or asyncio.create_task(self._drain())
        return await done

    async def _drain(self) -> None:
        try:
            while self._waiting:
                batch, self._waiting = self._waiting[:BATCH], self._waiting[BATCH:]
                await self._answer(batch)
        finally:
            self._task = None

    async def _answer(self, batch: list[tuple[Item, asyncio.Future[Result]]]) -> None:
        try:
            results = await self._run(partial(self._apply, [item for item, _ in batch]))
        except Outage as error:  # those behind would only wait as long again
            batch, self._waiting = batch + self._waiting, []
            results = [error] * len(batch)
        except Exception as error:
            if len(batch) > 1:  # one item that cannot be written must not hold up the rest
                await self._answer(batch[: len(batch) // 2])
                return await self._answer(batch[len(batch) // 2 :])
            results = [error]
        for (_, done), result in zip(batch, results, strict=True):
            if not done.done():
                (done.set_exception if isinstance(result, Exception) else done.set_result)(result)

    def _apply(self, items: list[Item], tx: Transaction) -> Sequence[Result | Refused]:
        return self._work(tx, items)
