"""Says that this node is alive, and learns which others are and whether the store is taking writes."""

import logging
from collections.abc import Callable

from impatience_server.live.store.contract import Change, Rank, Store, StoreDown, Unrank

log = logging.getLogger(__name__)

BEAT_S = 1.0
SILENT_MS = 4000  # a node that is quiet for so long counts as dead, and its players as away
NEARLY_FULL = 0.8
MAKE_ROOM = "Run `impatience-server admin free`, and give the store more room."
_FORGET_MS = 3_600_000
_NODES = 1000


async def live_nodes(store: Store, *, when_last_heard: bool = False) -> set[str]:
    """While the store takes no writes nobody can beat, and all that is known is who lived at the last."""
    beats = await store.ranked("nodes", "beats", _NODES)
    at_ms = -beats[0][1] if when_last_heard and beats else store.now_ms()
    return {node for node, score in beats if at_ms + score <= SILENT_MS}


class Heartbeat:
    """`last_error` is why the store takes no writes, while it does not."""

    def __init__(self, store: Store, changed: Callable[[], None]) -> None:
        self.last_error: str | None = None
        self.is_full = False  # whether that is why
        self.fullness: float | None = None
        self.without_spare = 0  # how many of the store's servers have lost their last replica
        self._store = store
        self._changed = changed
        self._alive: frozenset[str] = frozenset()
        self._forgotten: list[Change] = []
        self._beat_at_ms = self._steady_since_ms = 0

    @property
    def is_waiting(self) -> bool:
        return self.last_error is not None

    @property
    def others(self) -> list[str]:
        """The other nodes that are alive."""
        return sorted(self._alive - {self._store.node})

    def is_alive(self, node: str) -> bool:
        return node in self._alive

    def steady_since_ms(self) -> float:
        """Since when this node has heard the others without a break: it was neither frozen nor cut off."""
        now_ms = self._store.now_ms()
        return now_ms if now_ms - self._beat_at_ms > SILENT_MS else self._steady_since_ms

    def store_failed(self, error: StoreDown) -> None:
        if not error.is_partial:
            was_waiting, self.is_full = self.is_waiting, error.is_full
            self.last_error = f"{error} {MAKE_ROOM}" if error.is_full else str(error)
            if not was_waiting:
                self._changed()

    async def check_fullness(self) -> None:
        """Learns how full the store is, and whether it has lost its spares."""
        was, self.fullness = self.fullness, await self._store.fullness()
        if self.fullness and (was or 0) < NEARLY_FULL <= self.fullness:
            log.warning("The store is %.0f%% full. %s", 100 * self.fullness, MAKE_ROOM)
        self.without_spare = sum(count == 0 for count in (await self._store.spares()).values())

    async def beat(self) -> None:
        try:
            await self._store.set_clock()
            await self._store.beat()
            now_ms = int(self._store.now_ms())
            await self._store.commit("nodes", [Rank("beats", self._store.node, -now_ms), *self._forgotten])
            beats = await self._store.ranked("nodes", "beats", _NODES)
        except StoreDown as error:
            if error.is_partial and self.is_waiting:  # some shards are back, though not this bucket's
                self.last_error = None
                self._changed()
            self.store_failed(error)
            raise
        self._forgotten = [Unrank("beats", node) for node, score in beats if now_ms + score > _FORGET_MS]
        alive = frozenset(node for node, score in beats if now_ms + score <= SILENT_MS)
        if now_ms - self._beat_at_ms > SILENT_MS:
            self._steady_since_ms = now_ms
        self._beat_at_ms = now_ms
        if self.is_waiting or alive != self._alive:
            self.last_error, self._alive = None, alive
            self._changed()

    async def stop(self) -> None:
        await self._store.commit("nodes", [Unrank("beats", self._store.node)])
