"""What has changed, in order, for the archive to copy. An entry is a kind and an id, and may come twice."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from random import Random
from typing import NamedTuple

from impatience_server.live.store.contract import Push, Rank, Store, Trim, Unrank

BUCKET = "outbox"
TRIMMED = "trimmed"  # the kind of the entry that stands for all those that have been removed

_OWED_MS = 25_000
_CHUNK = 200


class Posted(NamedTuple):
    number: int
    kind: str
    id: str


class Outbox:
    def __init__(self, store: Store, random: Random) -> None:
        self.on_post: Callable[[], None] = lambda: None
        self._store = store
        self._random = random

    async def post(self, kind: str, key: str) -> None:
        await self._store.commit(BUCKET, [Push("entries", f"{kind}:{key}")])
        self.on_post()

    @asynccontextmanager
    async def posting(self, kind: str, key: str) -> AsyncIterator[None]:
        """For a change that nobody would make again. If this node fails in the block, another posts it."""
        owed = f"{self._random.randbytes(4).hex()} {kind}:{key}"
        await self._store.commit(BUCKET, [Rank("owed", owed, int(self._store.now_ms()) + _OWED_MS)])
        yield
        await self._pay(owed)

    async def post_overdue(self) -> None:
        for owed, due_at_ms in await self._store.ranked(BUCKET, "owed", _CHUNK):
            if due_at_ms <= self._store.now_ms():
                await self._pay(owed)

    async def after(self, number: int, limit: int) -> list[Posted]:
        found = await self._store.ranked(BUCKET, "entries", limit, above=number)
        return [Posted(int(score), *member.partition(":")[::2]) for member, score in found]

    async def count_after(self, number: int, most: int) -> int:
        return sum(entry.kind != TRIMMED for entry in await self.after(number, most))

    async def last_number(self, known: int = 0) -> int:
        while page := await self._store.ranked(BUCKET, "entries", 10 * _CHUNK, above=known):
            known = int(page[-1][1])
        return known

    async def trim(self, number: int) -> None:
        await self._store.commit(BUCKET, [Trim("entries", TRIMMED, number)])

    async def _pay(self, owed: str) -> None:
        await self._store.commit(BUCKET, [Push("entries", owed.partition(" ")[2]), Unrank("owed", owed)])
        self.on_post()
