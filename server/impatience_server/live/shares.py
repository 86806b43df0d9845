"""Shares a public list out in turns, so that no player or address can fill it."""

from collections.abc import Hashable


class Shares:
    """Gives each entry a turn: how many its player, and then its address, have ahead of it on this node.

    One player's three rooms have turns 0, 1 and 2. A neighbour at the same address gets 1 for their first
    room, and a stranger gets 0. Addresses stay in this node's memory, and only turns are stored.
    """

    def __init__(self) -> None:
        self._queues: dict[Hashable, list[str]] = {}
        self._queued_in: dict[tuple[str, str], Hashable] = {}  # by entry, and by "player" or "address"

    def turn(self, entry: str, player: str, address: str, group: Hashable) -> int:
        """An entry waits only behind others of its `group`. Asking again keeps its place."""
        own = self._queue(entry, "player", (group, player))
        return own + self._queue(entry, "address", (group, address, own))

    def release(self, entry: str) -> None:
        self._leave(entry, "player")
        self._leave(entry, "address")

    def _queue(self, entry: str, by: str, key: Hashable) -> int:
        if self._queued_in.get((entry, by)) != key:
            self._leave(entry, by)
            self._queued_in[entry, by] = key
            self._queues.setdefault(key, []).append(entry)
        return self._queues[key].index(entry)

    def _leave(self, entry: str, by: str) -> None:
        if (key := self._queued_in.pop((entry, by), None)) is not None:
            self._queues[key].remove(entry)
            if not self._queues[key]:
                del self._queues[key]
