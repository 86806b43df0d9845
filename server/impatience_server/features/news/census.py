"""Counts who is online, waiting and racing. Each node counts its own players, and tells the others."""

from impatience_protocol.news import Counts
from impatience_server.features.feature import Feature
from impatience_server.node import Node
from impatience_server.notices import Notice

_REPEAT_MS = 20_000  # since a notice may be lost


class Counted(Notice):
    node: str
    counts: Counts


class Census:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._heard: dict[str, Counts] = {}  # by node
        self._told: object = None
        node.notices.on(Counted, self._hear)

    def total(self) -> Counts:
        """A player who is connected to two nodes counts twice."""
        alive = self._node.heartbeat.others
        each = [self._own(), *(self._heard[node] for node in alive if node in self._heard)]
        return Counts(
            sum(one.online for one in each), sum(one.waiting for one in each), sum(one.racing for one in each)
        )

    async def tell_others(self) -> None:
        """Publishes this node's counts if they have changed, or the set of nodes has."""
        node = self._node
        if others := node.heartbeat.others:
            counts = self._own()
            if (told := (counts, others, node.store.now_ms() // _REPEAT_MS)) != self._told:
                await node.notices.publish(Counted(node.store.node, counts))
                self._told = told
                self._heard = {name: heard for name, heard in self._heard.items() if name in others}

    def _hear(self, counted: Counted) -> None:
        self._heard[counted.node] = counted.counts

    def _own(self) -> Counts:
        node = self._node
        racing = {
            viewer.player
            for room in node.rooms.loaded()
            if room.log.room.live_race
            for viewer in room.audience.viewers
            if viewer.is_seated and room.log.room.still_racing(viewer.player)
        }
        waiting = sum(one.waiting_players() for one in node.features.values() if isinstance(one, Feature))
        return Counts(len(node.connections.by_player), waiting, len(racing))
