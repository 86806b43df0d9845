"""The listening socket: each connection begins as HTTP and may become a WebSocket. All are shown out here."""

import asyncio
import errno
import os
import socket
from collections.abc import Callable, Sequence
from functools import cached_property

from starlette.types import ASGIApp, Receive, Scope, Send

from impatience_protocol.errors import Close, Code, Refused
from impatience_server.node import Node
from impatience_server.transport.addresses import Network, Proxies
from impatience_server.transport.admission import Admission
from impatience_server.transport.http.connection import HttpConnection, HttpServer
from impatience_server.transport.http.metrics import Metrics, SharedMetrics, metrics_of
from impatience_server.transport.websocket.connection import Connection
from impatience_server.transport.websocket.handlers import handlers_of
from impatience_server.transport.websocket.outgoing import AT_A_TIME, Outgoing

DRAIN_S = 3.0  # for requests in hand to be answered, and as long again for clients to hang up


class Listener:
    def __init__(
        self, node: Node, proxies: Sequence[Network], shared_metrics: SharedMetrics | None = None
    ) -> None:
        self.node = node
        self.handlers = handlers_of(node)
        self.admission = Admission(node)
        self.proxies = Proxies(proxies)
        self.is_draining = False
        self._shared_metrics = shared_metrics
        self._http = HttpServer(
            self._answer,
            lambda address: Connection(self, address),
            self.admission,
            self.proxies,
            node.limits,
        )
        self.outgoing = Outgoing()
        self._server: asyncio.Server | None = None

    async def open(self, host: str, port: int, *, shared: bool = False) -> int:
        """Starts listening, and returns the port. `shared` lets other processes listen on it too."""
        try:
            self._server = await asyncio.get_running_loop().create_server(
                lambda: HttpConnection(self._http), host, port, backlog=2048, reuse_port=shared or None
            )
        except (OSError, UnicodeError) as error:
            raise cannot_listen(host, port, error) from None
        await self._tick()
        self.node.tasks.repeat(1, self._tick)
        return int(self._server.sockets[0].getsockname()[1])

    async def drain(self) -> None:
        """Fails readiness, answers what is in hand, and tells every client to go to another node."""
        self.is_draining = True
        for websocket in self._websockets():
            websocket.stop_taking_requests()
        await _wait_while(lambda: any(c.session and not c.session.is_settled for c in self._websockets()))
        for websocket in self._websockets():
            websocket.close(Close.MOVE_ON, "This node is shutting down. Connect again.")
        await _wait_while(lambda: self._http.is_answering or bool(self._websockets()))
        if self._server:
            self._server.close()
        for connection in self.admission.connections():
            connection.abort()

    def metrics(self) -> list[Metrics]:
        """This node's, or those of every worker on its port."""
        own = metrics_of(self.node, len(self.admission))
        return self._shared_metrics.exchange(own) if self._shared_metrics else [own]

    @cached_property
    def _app(self) -> ASGIApp:
        # Slow to import, and a game at home asks for no page.
        from impatience_server.transport.http.app import make_app

        return make_app(self)

    async def _answer(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._app(scope, receive, send)

    def _websockets(self) -> list[Connection]:
        return [c for c in self.admission.connections() if isinstance(c, Connection)]

    async def _tick(self) -> None:
        self._http.set_date()
        if self._shared_metrics:
            self._shared_metrics.post(metrics_of(self.node, len(self.admission)))
        for number, connection in enumerate(self.admission.connections(), 1):
            connection.tick()
            if number % AT_A_TIME == 0:
                await asyncio.sleep(0)


async def _wait_while(busy: Callable[[], bool]) -> None:
    loop = asyncio.get_running_loop()
    deadline = loop.time() + DRAIN_S
    while loop.time() < deadline and busy():
        await asyncio.sleep(0.01)


def cannot_listen(host: str, port: int, error: Exception) -> Refused:
    number = getattr(error, "errno", None)
    if number == errno.EADDRINUSE:
        return Refused(
            Code.UNAVAILABLE, f"Port {port} is in use. Stop what has it, or choose another with --port."
        )
    known = number and not isinstance(error, socket.gaierror)
    cause = os.strerror(number or 0).lower() if known else "it is no address of this machine"
    return Refused(Code.UNAVAILABLE, f"Cannot listen on {host} port {port}: {cause}.")
