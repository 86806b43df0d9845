"""A node's fresh, secret, proven deals. They are stored nowhere, so no restored copy can deal one twice."""

import asyncio
from collections import deque
from random import Random

import msgspec

from impatience_protocol.boards import Grade
from impatience_protocol.errors import Refused
from impatience_server.jobs.dealer import FindDeals
from impatience_server.jobs.worker import Worker

LEAST_STOCK = 12
MOST_STOCK = 2000
_DEMAND_S = 60  # the stock grows by as many as were asked for in this long
_RETRY_S = 1

Kind = tuple[str, Grade]


class _Stock:
    def __init__(self) -> None:
        self.seeds: deque[str] = deque()
        self.waiting: dict[asyncio.Future[str], None] = {}  # oldest first
        self.asked_at: deque[float] = deque(maxlen=MOST_STOCK - LEAST_STOCK)

    def shortfall(self, now: float) -> int:
        while self.asked_at and self.asked_at[0] < now - _DEMAND_S:
            self.asked_at.popleft()
        return LEAST_STOCK + len(self.asked_at) + len(self.waiting) - len(self.seeds)

    def add(self, seeds: list[str]) -> None:
        self.seeds += seeds
        while self.seeds and self.waiting:
            del self.waiting[oldest := next(iter(self.waiting))]
            if not oldest.cancelled():
                oldest.set_result(self.seeds.popleft())


class Pool:
    def __init__(self, worker: Worker, random: Random) -> None:
        self._worker = worker
        self._random = random
        # Other kinds cost far more to find, so they are stocked only once a room has chosen them.
        self._stocks: dict[Kind, _Stock] = {("munger", "easy"): _Stock(), ("aunt-mary", "easy"): _Stock()}
        self._wanted = asyncio.Event()

    def expect(self, variant: str, grade: Grade) -> None:
        if grade != "any" and (variant, grade) not in self._stocks:
            self._stocks = {(variant, grade): _Stock()} | self._stocks
            self._wanted.set()

    async def take(self, variant: str, grade: Grade) -> str:
        """A seed that nobody else has or will be given. Those who must wait are served in order."""
        if grade == "any":
            return self._random.randbytes(16).hex()
        self.expect(variant, grade)
        self._wanted.set()
        stock, loop = self._stocks[variant, grade], asyncio.get_running_loop()
        stock.asked_at.append(loop.time())
        if stock.seeds:
            return stock.seeds.popleft()
        seed: asyncio.Future[str] = loop.create_future()
        stock.waiting[seed] = None
        try:
            return await seed
        finally:
            stock.waiting.pop(seed, None)

    async def keep_filled(self) -> None:
        while True:
            self._wanted.clear()
            now = asyncio.get_running_loop().time()
            short = [kind for kind, stock in self._stocks.items() if stock.shortfall(now) > 0]
            if not short:
                await self._wanted.wait()
                continue
            # Awaited kinds come first. Each has a slice of time in turn, so a slow one holds up no other.
            kind = next((kind for kind in short if self._stocks[kind].waiting), short[0])
            stock = self._stocks[kind] = self._stocks.pop(kind)
            try:
                found = await self._worker.do(FindDeals(*kind, len(stock.waiting) or stock.shortfall(now)))
                stock.add(msgspec.json.decode(found, type=list[str]))
            except Refused:
                await asyncio.sleep(_RETRY_S)
