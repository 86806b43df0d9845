"""Jobs for one worker, at which addresses take turns, and so do the players at each.

A job that nobody waits for is dropped, even mid-way.
"""

import asyncio
from collections import deque

from impatience_protocol.errors import Code, Refused
from impatience_server.jobs.dealer import Job
from impatience_server.jobs.worker import Worker


class FairQueue:
    def __init__(self, worker: Worker, most_waiting: int) -> None:
        self._worker = worker
        self._most_waiting = most_waiting
        self._waiting: dict[tuple[str, str], deque[asyncio.Event]] = {}  # by player and address, next first
        self._is_busy = False

    async def do(self, player: str, address: str, job: Job, *, goes_next: bool = False) -> bytes:
        """However long the queue, a player who has nothing in it may add one job.

        `goes_next` is for the second half of a task whose first has had its turn.
        """
        asker = player, address
        if asker in self._waiting and sum(map(len, self._waiting.values())) >= self._most_waiting:
            raise Refused(Code.LIMIT, "The dealer has too many games to look at. Ask again in a minute.")
        own = self._waiting.setdefault(asker, deque())
        own.insert(0 if goes_next else len(own), turn := asyncio.Event())
        if goes_next:
            self._waiting = {asker: own} | self._waiting
        self._call_next()
        try:
            await turn.wait()
            return await self._worker.do(job)
        finally:
            own.remove(turn)
            if turn.is_set():
                self._is_busy = False
                neighbours = [other for other in self._waiting if other[1] == address and other != asker]
                for other in *neighbours, asker:
                    self._waiting[other] = self._waiting.pop(other)
            if not own:
                del self._waiting[asker]
            self._call_next()

    async def stop(self) -> None:
        await self._worker.stop()

    def _call_next(self) -> None:
        if self._waiting and not self._is_busy:
            self._is_busy = True
            next(iter(self._waiting.values()))[0].set()
