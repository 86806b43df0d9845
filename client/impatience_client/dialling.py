"""Opens one WebSocket to one node, or says in a sentence why it could not."""

import ipaddress
import socket
import ssl
from urllib.parse import urlsplit

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import InvalidStatus, WebSocketException
from websockets.typing import Subprotocol

from impatience_protocol.codecs import MSGPACK
from impatience_protocol.text import plain

OPEN_TIMEOUT_S = 4
_PING_S = 3  # a node that hangs is left after about twice this
_MAX_MESSAGE_BYTES = 4_000_000


class NoAnswer(Exception):
    """This attempt failed, and another may not."""


class _Dialler(connect):
    def process_redirect(self, exc: Exception) -> Exception | str:
        # Following a redirect would hand the player's token to a server that did not issue it.
        return exc


async def dial(url: str) -> ClientConnection:
    try:
        connection = await _Dialler(
            url,
            subprotocols=[Subprotocol(MSGPACK.subprotocol)],
            compression=None,
            proxy=None if _is_near(urlsplit(url).hostname or "") else True,
            open_timeout=OPEN_TIMEOUT_S,
            ping_interval=_PING_S,
            ping_timeout=_PING_S,
            close_timeout=1,
            max_size=_MAX_MESSAGE_BYTES,
        )
    except (OSError, WebSocketException, ValueError, ImportError) as error:
        raise NoAnswer(f"Cannot reach {url}: {_cause(error)}") from None
    if connection.subprotocol != MSGPACK.subprotocol:
        connection.transport.abort()
        raise NoAnswer(f"Cannot reach {url}: what answers there is not an Impatience server.")
    return connection


def _is_near(host: str) -> bool:
    """Whether a web proxy, if one is set, would be the wrong way to this host."""
    try:
        return ipaddress.ip_address(host).is_private
    except ValueError:
        return host == "localhost"


def _cause(error: Exception) -> str:
    match error:
        case InvalidStatus(response=response):
            words = plain(bytes(response.body[:300]).decode(errors="replace"))
            if words and "text/plain" in "".join(response.headers.get_all("Content-Type")):
                return words
            return f"it answered with HTTP {response.status_code}, not as an Impatience server."
        case TimeoutError():
            return "it does not answer."
        case socket.gaierror():
            return "no host has that name."
        case ssl.SSLCertVerificationError():
            return f"its certificate is not trusted ({error.verify_message})."
        case ssl.SSLError():
            return "it does not speak TLS there."
        case ConnectionResetError() | WebSocketException():
            return "what answers there is not an Impatience server."
        case OSError():
            return "no server is listening there."
    return f"{plain(str(error))}."
