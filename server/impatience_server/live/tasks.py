"""Background work that is held on to, logged if it fails, and stopped together."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, TypeVar

from impatience_server.outage import Outage

log = logging.getLogger(__name__)

T = TypeVar("T")

_SLICE = 16
_REST_S = 0.001


class Tasks:
    def __init__(self) -> None:
        self._running: dict[asyncio.Task[None], None] = {}
        self._slicing = asyncio.Lock()

    def start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._running[task] = None
        task.add_done_callback(self._finished)
        return task

    def repeat(
        self, interval_s: float, work: Callable[[], Awaitable[object]], *, at_once: bool = False
    ) -> None:
        async def forever() -> None:
            if not at_once:
                await asyncio.sleep(interval_s)
            while True:
                try:
                    with suppress(Outage):
                        await work()
                except Exception:
                    log.exception("Periodic work failed")
                await asyncio.sleep(interval_s)

        self.start(forever())

    async def in_slices(self, work: Iterator[T]) -> list[T]:
        """For work too long for one turn of the loop. Such work takes turns, with a rest after each slice."""
        done: list[T] = []
        while True:
            async with self._slicing:
                done += (some := list(islice(work, _SLICE)))
                if len(some) < _SLICE:
                    return done
                await asyncio.sleep(_REST_S)

    async def stop(self) -> None:
        for task in self._running:
            task.cancel()
        if self._running:
            await asyncio.wait(self._running, timeout=2)

    def _finished(self, task: asyncio.Task[None]) -> None:
        del self._running[task]
        if not task.cancelled() and (error := task.exception()) and not isinstance(error, Outage):
            log.error("Background work failed", exc_info=error)
