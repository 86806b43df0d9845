"""Nodes' metrics in Prometheus's text format."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import accumulate

from prometheus_client import ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector

from impatience_server.node import ANSWER_BOUNDS_S
from impatience_server.transport.http.metrics import Metrics

_MEANINGS = {
    "connections": "Open connections",
    "players": "Connections that have said hello",
    "rooms": "Rooms open on this node",
    "races": "Races in progress",
    "rooms_dealing": "Rooms waiting for a deal",
    "store_up": "1 while the store takes writes",
    "store_fullness_ratio": "How full the store is, from 0 to 1",
    "store_masters_without_spare": "Redis masters that have lost their last replica",
    "archive_up": "1 while the database answers",
    "archive_behind_changes": "Finished races that wait for the database",
    "archive_behind_seconds": "How long the oldest of those races has waited",
}


def _families(metrics: Metrics) -> Iterator[Metric]:
    for name, value in metrics.gauges.items():
        meaning = _MEANINGS.get(name) or name.replace("_", " ").capitalize()  # a feature's has only its name
        yield GaugeMetricFamily(f"impatience_{name}", meaning, value)
    yield CounterMetricFamily("impatience_moves", "Moves stored and answered", metrics.moves)
    buckets = zip([*map(str, ANSWER_BOUNDS_S), "+Inf"], accumulate(metrics.answer_counts), strict=True)
    yield HistogramMetricFamily(
        "impatience_answer_seconds",
        "Time from taking a move to answering it",
        list(buckets),
        metrics.answer_total_s,
    )
    yield from ProcessCollector(pid=partial(str, metrics.pid), registry=None).collect()


class _Workers(Collector):
    def __init__(self, workers: Sequence[Metrics]) -> None:
        self._workers = workers

    def collect(self) -> Iterator[Metric]:
        families: dict[str, Metric] = {}
        for metrics in self._workers:
            labels = {} if metrics.worker is None else {"worker": str(metrics.worker)}
            for metric in _families(metrics):
                samples = [sample._replace(labels=sample.labels | labels) for sample in metric.samples]
                metric.samples = []
                families.setdefault(metric.name, metric).samples += samples
        yield from families.values()


def render(workers: Sequence[Metrics]) -> bytes:
    return generate_latest(_Workers(workers))
