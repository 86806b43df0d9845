"""A node's figures for Prometheus, read when asked for so that a move pays nothing for them."""

from collections.abc import Iterator

from prometheus_client import ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from impatience_server.node import Node

_PROCESS = ProcessCollector(registry=None)


class _Figures(Collector):
    def __init__(self, node: Node, connections: int) -> None:
        self._node = node
        self._connections = connections

    def collect(self) -> Iterator[Metric]:
        node = self._node
        rooms = node.house.loaded()
        for name, meaning, value in (
            ("connections", "Open connections", self._connections),
            ("players", "Connections that have said hello", len(node.callers)),
            ("rooms", "Rooms open on this node", len(rooms)),
            ("races", "Races in progress", sum(room.log.room.live_race is not None for room in rooms)),
            ("rooms_dealing", "Rooms waiting for a deal", sum(r.log.room.phase == "dealing" for r in rooms)),
            ("queued_players", "Players waiting for a quick match", len(node.matching.waiters)),
            ("store_up", "1 while the store takes writes", not node.heartbeat.is_waiting),
        ):
            yield GaugeMetricFamily(f"impatience_{name}", meaning, float(value))
        yield CounterMetricFamily("impatience_moves", "Moves stored and answered", node.moves)
        yield from _PROCESS.collect()


def render(node: Node, connections: int) -> bytes:
    return generate_latest(_Figures(node, connections))
