"""When connections write, since a system call is the dearest part of a message."""

import asyncio
from collections import deque
from typing import Protocol

WAIT_S = 0.25
_STEP_S = 0.02
AT_A_TIME = 100  # connections, of a crowd that can wait, so that no answer queues behind them all


class Writer(Protocol):
    writes: int

    def send_unsent(self) -> None: ...


class Outgoing:
    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._soon: list[Writer] = []
        self._later: deque[tuple[float, Writer, int]] = deque()

    def send_soon(self, writer: Writer) -> None:
        """All that one turn of the loop has for a connection goes out together, after that turn."""
        if not self._soon:
            self._loop.call_soon(self._send_soon)
        self._soon.append(writer)

    def send_later(self, writer: Writer) -> None:
        """Unless it has gone out with something else by then."""
        if not self._later:
            self._loop.call_later(WAIT_S, self._send_later)
        self._later.append((self._loop.time() + WAIT_S, writer, writer.writes))

    def _send_soon(self) -> None:
        writers, self._soon = self._soon, []
        for writer in writers:
            writer.send_unsent()

    def _send_later(self) -> None:
        until = self._loop.time() + _STEP_S
        left = AT_A_TIME
        while left and self._later and self._later[0][0] <= until:
            _, writer, writes = self._later.popleft()
            if writer.writes == writes:
                writer.send_unsent()
                left -= 1
        if self._later:
            self._loop.call_later(_STEP_S if left else 0, self._send_later)
