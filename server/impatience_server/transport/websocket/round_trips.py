"""How long a connection's round trip is, by pings that its client cannot answer early."""

import os
import random

_SAMPLES = 3
_EVERY_S = 15


def spread(period_s: float) -> float:
    """So that a crowd that came at once, as after a restart, is not pinged at once ever after."""
    return period_s * random.uniform(2 / 3, 4 / 3)


class RoundTrips:
    """`ms` is the median of the last few, so that one slow pong earns nothing. It is 0 until the first.

    `shown_ms` stays put through a wobble, since telling a room of it costs a read of the store.
    `due_at` is when to ping next, which is at once until there are enough samples.
    """

    __slots__ = ("_pinged_at", "_samples_ms", "_token", "due_at", "ms", "shown_ms")

    def __init__(self) -> None:
        self.ms = self.shown_ms = 0
        self._samples_ms: tuple[int, ...] = ()
        self._token = b""
        self._pinged_at = self.due_at = 0.0

    def ping(self, now: float) -> bytes:
        self._token, self._pinged_at, self.due_at = os.urandom(4), now, now + spread(_EVERY_S)
        return self._token

    def pong(self, token: bytes, now: float) -> bool:
        """Whether `shown_ms` has changed."""
        if not token or token != self._token:
            return False
        self._token = b""
        self._samples_ms = (*self._samples_ms[1 - _SAMPLES :], max(round((now - self._pinged_at) * 1000), 1))
        if len(self._samples_ms) < _SAMPLES:
            self.due_at = now
        self.ms = sorted(self._samples_ms)[(len(self._samples_ms) - 1) // 2]
        if self.shown_ms and abs(self.ms - self.shown_ms) <= 15 + self.shown_ms // 10:
            return False
        self.shown_ms = self.ms
        return True
