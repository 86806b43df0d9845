"""Every open connection of a node, and the limits on how many there may be."""

import asyncio
from collections import Counter
from typing import Protocol

from impatience_protocol.errors import Code, Refused
from impatience_server.node import Node

MOST_IDLE = 3000

_SPARE = 100  # connections beyond a limit, so that a node can still say that it is full, and answer probes
_CROWDED = "Too many connections from your address."
_FULL = "This server is full. Try again in a while."


class Admitted(Protocol):
    def tick(self) -> None:
        """Called each second, in place of a timer for each connection."""

    def abort(self) -> None: ...


class Admission:
    """A connection that is idle between HTTP requests counts against no limit but MOST_IDLE.

    A browser keeps six open, which would otherwise leave a classroom no room for its WebSockets.
    """

    def __init__(self, node: Node) -> None:
        self._limits = node.limits
        self._rates = node.rate_limits
        self._busy: dict[Admitted, str | None] = {}  # with the address that each counts against, once known
        self._idle: dict[Admitted, None] = {}  # oldest first
        self._by_address: Counter[str | None] = Counter()

    def __len__(self) -> int:
        return len(self._busy) + len(self._idle)

    def connections(self) -> list[Admitted]:
        return [*self._busy, *self._idle]

    def count(self, connection: Admitted, address: str | None) -> None:
        self.forget(connection)
        self._busy[connection] = address
        self._by_address[address] += 1

    def check_connection(self, address: str | None) -> None:
        """Before a request is read. A proxy's has no address yet."""
        if len(self._busy) > self._limits.node_connections + _SPARE:
            raise Refused(Code.UNAVAILABLE, _FULL)
        if address and self._by_address[address] > self._limits.connections_per_address + _SPARE:
            raise Refused(Code.LIMIT, _CROWDED)

    def check_request(self, address: str, *, is_file: bool) -> None:
        """Static files have a rate of their own, since one page needs dozens and each costs little."""
        rate = self._rates.files if is_file else self._rates.dials
        rate.spend(address, asyncio.get_running_loop().time())
        if self._by_address[address] > self._limits.connections_per_address:
            raise Refused(Code.LIMIT, _CROWDED)
        if len(self._busy) > self._limits.node_connections:
            raise Refused(Code.UNAVAILABLE, _FULL)

    def set_idle(self, connection: Admitted) -> None:
        self.forget(connection)
        self._idle[connection] = None
        if len(self._idle) > MOST_IDLE:
            self.forget(oldest := next(iter(self._idle)))
            oldest.abort()

    def forget(self, connection: Admitted) -> None:
        self._idle.pop(connection, None)
        if connection in self._busy:
            self._by_address[address := self._busy.pop(connection)] -= 1
            if not self._by_address[address]:
                del self._by_address[address]
