"""Each node renews a lease on its races. If it dies, another takes them over, and sees them to their end."""

from collections.abc import Awaitable, Callable, Sequence

from impatience_protocol.invites import ROOM_CODE_LENGTH
from impatience_server.live.directory import fold
from impatience_server.live.store.buckets import put, read
from impatience_server.live.store.contract import Rank, Store, Unrank

LEASE_MS = 25_000  # after so long without renewal, another node takes the race over

_CHUNK = 200


class Leases:
    """Each race is given as its room and its id."""

    def __init__(self, store: Store) -> None:
        self._store = store

    async def renew(self, races: Sequence[tuple[str, str]]) -> None:
        for start in range(0, len(races), _CHUNK):
            due_at_ms, some = int(self._store.now_ms()) + LEASE_MS, races[start : start + _CHUNK]
            await self._store.commit(
                "due", [Rank("races", f"{code}:{race}", due_at_ms) for code, race in some]
            )

    async def release(self, code: str, race: str) -> None:
        await self._store.commit("due", [Unrank("races", f"{code}:{race}")])

    async def expired(self) -> list[tuple[str, str]]:
        found = await self._store.ranked("due", "races", _CHUNK)
        now_ms = self._store.now_ms()
        return [(key[:ROOM_CODE_LENGTH], key[ROOM_CODE_LENGTH + 1 :]) for key, due in found if due <= now_ms]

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
