"""Leases on work that must be finished, such as races. If a node dies, another takes its work over."""

from collections.abc import Awaitable, Callable, Sequence

from impatience_protocol.invites import ROOM_CODE_LENGTH
from impatience_server.live.directory import fold
from impatience_server.live.store.buckets import put, read
from impatience_server.live.store.contract import Rank, Store, Unrank

LEASE_MS = 25_000  # after so long without renewal, another node takes the race over

_CHUNK = 200


class Leases:
    def __init__(self, store: Store, index: str) -> None:
        self._store = store
        self._index = index

    async def renew(self, keys: Sequence[str], until_at_ms: int | None = None) -> None:
        """Renews the leases on these, or says that they need no node until then."""
        for start in range(0, len(keys), _CHUNK):
            due_at_ms = until_at_ms or int(self._store.now_ms()) + LEASE_MS
            await self._store.commit(
                "due", [Rank(self._index, key, due_at_ms) for key in keys[start : start + _CHUNK]]
            )

    async def release(self, key: str) -> None:
        await self._store.commit("due", [Unrank(self._index, key)])

    async def expired(self) -> list[str]:
        found = await self._store.ranked("due", self._index, _CHUNK)
        now_ms = self._store.now_ms()
        return [key for key, due in found if due <= now_ms]


class RaceLeases:
    """Each is given as its room and its id."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._leases = Leases(store, "races")

    async def renew(self, races: Sequence[tuple[str, str]]) -> None:
        await self._leases.renew([f"{code}:{race}" for code, race in races])

    async def release(self, code: str, race: str) -> None:
        await self._leases.release(f"{code}:{race}")

    async def expired(self) -> list[tuple[str, str]]:
        return [(key[:ROOM_CODE_LENGTH], key[ROOM_CODE_LENGTH + 1 :]) for key in await self._leases.expired()]

    async def reindex(self, found: Callable[[dict[str, str]], Awaitable[None]]) -> None:
        """After a rollback, has one node read every room, to find races that have no lease.

        `found` is given the rooms that have a race on, by the race.
        """
        store, epoch = self._store, await self._store.epoch()
        swept, unchanged = await read(store, "due", "swept", str)
        claim = put("swept", epoch, LEASE_MS)  # which lapses if this node dies on the way
        if swept == epoch or not await store.commit("due", [unchanged, claim]):
            return
        rooms = {}
        for code in await store.rooms():
            if (room := fold((await store.read(code)).entries)) and room.live_race:
                await self.renew([(code, room.live_race.id)])
                rooms[room.live_race.id] = code
            await store.commit("due", [claim])
        if rooms:
            await found(rooms)
        await store.commit("due", [put("swept", epoch)])
