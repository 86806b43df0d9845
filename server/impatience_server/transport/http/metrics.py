"""What a node counts, read when asked for so that a move pays nothing for it."""

import mmap
import os
import struct
import time
import zlib

import msgspec

from impatience_server.node import Node

_SLOT_BYTES = 4096
_HEAD = struct.Struct("II")  # the length and the checksum of what follows
_READS = 100  # of a slot that its worker is writing just then
_STALE_S = 5


class Metrics(msgspec.Struct):
    pid: int
    taken_at: float
    gauges: dict[str, float]
    moves: int
    answer_counts: list[int]
    answer_total_s: float
    worker: int | None = None


def metrics_of(node: Node, connections: int) -> Metrics:
    rooms = [here.log.room for here in node.rooms.loaded()]
    gauges: dict[str, float] = {
        "connections": connections,
        "players": len(node.connections.by_player),
        "rooms": len(rooms),
        "races": sum(room.live_race is not None for room in rooms),
        "rooms_dealing": sum(room.phase == "dealing" for room in rooms),
    }
    for feature in node.features.values():
        gauges |= feature.metrics()
    gauges["store_up"] = int(not node.heartbeat.is_waiting)
    if node.heartbeat.fullness is not None:
        gauges["store_fullness_ratio"] = node.heartbeat.fullness
    gauges["store_masters_without_spare"] = node.heartbeat.without_spare
    gauges["archive_up"] = int(not node.database.is_down)
    gauges["archive_behind_changes"] = node.recorder.queued
    gauges["archive_behind_seconds"] = node.recorder.waited_s
    times = node.answer_times
    return Metrics(os.getpid(), time.time(), gauges, node.moves, times.counts, times.total)


class SharedMetrics:
    """The metrics of all workers on one port, in shared memory: a scrape reaches any one of them.

    There is a checksum and no lock, which a frozen worker could hold.
    """

    def __init__(self, fd: int, worker: int) -> None:
        self._memory = mmap.mmap(fd, 0)
        self._worker = worker

    @staticmethod
    def size(workers: int) -> int:
        return workers * _SLOT_BYTES

    def post(self, metrics: Metrics) -> None:
        body = msgspec.msgpack.encode(msgspec.structs.replace(metrics, worker=self._worker))
        slot = (_HEAD.pack(len(body), zlib.crc32(body)) + body).ljust(_SLOT_BYTES)
        self._memory[self._worker * _SLOT_BYTES : (self._worker + 1) * _SLOT_BYTES] = slot

    def exchange(self, own: Metrics) -> list[Metrics]:
        """A worker that has stopped posting is left out, or its last metrics would pass for health."""
        self.post(own)
        posted = map(self._read, range(0, len(self._memory), _SLOT_BYTES))
        return [metrics for metrics in posted if metrics and metrics.taken_at > own.taken_at - _STALE_S]

    def _read(self, start: int) -> Metrics | None:
        for _ in range(_READS):
            slot = self._memory[start : start + _SLOT_BYTES]
            length, checksum = _HEAD.unpack_from(slot)
            if zlib.crc32(body := slot[_HEAD.size :][:length]) == checksum:
                return msgspec.msgpack.decode(body, type=Metrics) if body else None
        return None
