"""A connection while it speaks HTTP: uvicorn's protocol, with the bounds that uvicorn leaves to a proxy.

By itself it limits neither a request's size, nor the time that one takes to arrive, nor how many are queued.
"""

import asyncio
import logging
import re
from collections.abc import Callable
from email.utils import formatdate
from typing import Any, NoReturn, cast

from starlette.types import ASGIApp
from uvicorn.config import Config
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol
from uvicorn.server import ServerState

from impatience_protocol.errors import Refused
from impatience_server.limits import Limits
from impatience_server.transport.addresses import Proxies, address_key, parse_address
from impatience_server.transport.admission import Admission
from impatience_server.transport.refusals import BAD_HANDSHAKE, ONLY_GET, last_reply, status_of

REQUEST_BYTES = 32_768
PROXY_IDLE_S = 75  # a proxy must be the one to close first, and most wait a minute

_PROBES = (b"/healthz", b"/readyz")  # answered however busy the node or the address is
_ORIGIN = re.compile(rb"https?://[^/?]*/?", re.IGNORECASE)
_HANDSHAKE_HEADERS = (b"connection", b"upgrade", b"sec-websocket-")

logging.getLogger("uvicorn.error").setLevel(logging.ERROR)  # below that, any stranger can write to the log


class HttpServer:
    """What a listener's HTTP connections share. `websocket` makes the protocol for a client's address."""

    def __init__(
        self,
        app: ASGIApp,
        websocket: Callable[[str], asyncio.Protocol],
        admission: Admission,
        proxies: Proxies,
        limits: Limits,
    ) -> None:
        def upgraded(app_state: dict[str, str], **_: object) -> asyncio.Protocol:
            return websocket(app_state["address"])

        self.admission = admission
        self.proxies = proxies
        self.patience_s = limits.hello_s
        self.state = ServerState()
        self.config = Config(
            app,
            interface="asgi3",
            http=HttpConnection,
            ws=cast(type[asyncio.Protocol], upgraded),
            lifespan="off",
            workers=1,  # or it reads WEB_CONCURRENCY
            proxy_headers=False,  # it would not see upgrades
            log_config=None,
            access_log=False,
        )

    @property
    def is_answering(self) -> bool:
        return bool(self.state.tasks)

    def set_date(self) -> None:
        self.state.default_headers = [(b"date", formatdate(usegmt=True).encode())]


class _StopParsing(Exception):
    """The parser takes any exception from a callback for a bad request, and reads no further."""


class HttpConnection(HttpToolsProtocol):
    """The app finds the address that a request counts against in `request.state.address`."""

    def __init__(self, http: HttpServer) -> None:
        super().__init__(http.config, http.state, app_state={})
        self._http = http
        self._abort_in_s = self._request_bytes = 0
        self._is_idle = self._is_answering = self._is_head = False

    # What the listener calls

    def tick(self) -> None:
        self._abort_in_s -= 1
        if self._abort_in_s < 0:
            self.abort()

    def abort(self) -> None:
        if self in self.connections:  # or else the socket is closed, or is a WebSocket's by now
            self.transport.abort()

    # What asyncio calls

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._peer = parse_address(self.client[0]) if self.client else None
        self._is_proxy = self._peer in self._http.proxies
        self.timeout_keep_alive = PROXY_IDLE_S if self._is_proxy else self._http.patience_s
        self._expect_request()

    def data_received(self, data: bytes) -> None:
        if self._is_idle:
            self._expect_request()
        self._request_bytes += len(data)
        if self._request_bytes > REQUEST_BYTES:
            self._turn_away(431, "That request is too large.")
        elif not self.transport.is_closing():
            super().data_received(data)

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._unset_keepalive_if_required()
        self._http.admission.forget(self)

    # What the parser and uvicorn call

    def on_message_begin(self) -> None:
        if self._is_answering:
            raise _StopParsing
        super().on_message_begin()

    def on_headers_complete(self) -> None:
        self._is_head = self.parser.get_method() == b"HEAD"
        if origin := _ORIGIN.match(self.url):
            self.url = b"/" + self.url[origin.end() :]
        named = dict(self.headers)
        if b"transfer-encoding" in named or named.get(b"content-length", b"0") != b"0":
            self._stop(400, ONLY_GET)
        forwarded_for = [
            value.decode("latin-1") for name, value in self.headers if name == b"x-forwarded-for"
        ]
        address = address_key(self._http.proxies.client(self._peer, forwarded_for))
        self.app_state["address"] = self.scope["state"]["address"] = address
        if self.url.partition(b"?")[0] in _PROBES:
            self.headers[:] = [header for header in self.headers if header[0] != b"upgrade"]
        else:
            self._admit(address, is_file=self.url.startswith(b"/static/") and b"upgrade" not in named)
            if named.get(b"upgrade", b"").lower() == b"websocket" and not self._should_upgrade():
                self._stop(426, BAD_HANDSHAKE)  # as from a proxy that drops the Connection header
        super().on_headers_complete()
        self._is_answering = True
        self._abort_in_s = 2 * self._http.patience_s

    def on_response_complete(self) -> None:
        super().on_response_complete()
        self._is_answering = self._is_head = False
        self._request_bytes = 0
        if self.transport.is_closing() or self.transport.get_write_buffer_size():
            self.transport.close()  # a slow reader stays counted until it has taken all
            self._abort_in_s = self._http.patience_s
        else:
            self._is_idle = True
            self._abort_in_s = self.timeout_keep_alive + 1
            self._http.admission.set_idle(self)

    def handle_websocket_upgrade(self) -> None:
        # websockets reads the request again, and would refuse a long line of cookies.
        self.headers[:] = [header for header in self.headers if header[0].startswith(_HANDSHAKE_HEADERS)]
        self._http.admission.forget(self)
        super().handle_websocket_upgrade()
        del self.parser  # it refers back to this object, which would wait for the garbage collector

    def send_400_response(self, msg: str) -> None:
        self._turn_away(400, ONLY_GET)

    def _expect_request(self) -> None:
        self._is_idle = False
        self._abort_in_s = self._http.patience_s
        address = None if self._is_proxy else address_key(self._peer)
        self._http.admission.count(self, address)
        try:
            self._http.admission.check_connection(address)
        except Refused as refusal:
            self._turn_away(status_of(refusal), refusal.message)

    def _admit(self, address: str, *, is_file: bool) -> None:
        self._http.admission.count(self, address)
        try:
            self._http.admission.check_request(address, is_file=is_file)
        except Refused as refusal:
            self._stop(status_of(refusal), refusal.message)

    def _stop(self, status: int, sentence: str) -> NoReturn:
        self._turn_away(status, sentence)
        raise _StopParsing

    def _turn_away(self, status: int, sentence: str) -> None:
        """A request in hand is answered instead. The client must send again what it had sent behind that."""
        if self._is_answering:
            self.cycle.keep_alive = False
        elif not self.transport.is_closing():
            self.transport.write(last_reply(status, sentence, head_only=self._is_head))
            self.transport.close()
