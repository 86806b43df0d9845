"""Room codes, server addresses and the links that hold both."""

import re
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from impatience_protocol.errors import Code, Refused

DEFAULT_PORT = 8765
CODE_LETTERS = "ACDEFGHJKMNPRTWXY34679"  # none that look like another: no 0/O/Q, 1/I/L, 2/Z, 5/S, 8/B, U/V
ROOM_CODE_LENGTH = 6
WATCH_CODE_LENGTH = 7

_CODE = re.compile(f"[{CODE_LETTERS}]{{{ROOM_CODE_LENGTH},{WATCH_CODE_LENGTH}}}")
_LINK = re.compile(r"(.+)/(?:r/([^/]+)|(replay|ghost)/([0-9a-f]+)(?:/([0-9]{1,2}))?)/?")


class Invite(NamedTuple):
    """To a room by its `code`, or to a finished `race`: its replay, or with `ghost` a race against `seat`."""

    server: str | None
    code: str | None = None
    race: str | None = None
    seat: int | None = None
    ghost: bool = False


def parse_code(typed: str) -> str:
    code = re.sub(r"[\s\-‐-―]", "", typed).upper()
    if not _CODE.fullmatch(code):
        reason = f"No room has that code. A code is {ROOM_CODE_LENGTH} letters and digits, such as K7M4XA."
        raise Refused(Code.NO_SUCH_ROOM, reason)
    return code


def parse_invite(typed: str) -> Invite:
    """Reads a link or a bare room code, as people paste them."""
    text = typed.strip().strip("<>\"'.,")
    if "/" not in text:
        return Invite(None, parse_code(text))
    link = _LINK.fullmatch(re.split("[?#]", text)[0])
    if link is None:
        raise Refused(Code.MALFORMED, "That link is not an invite. One looks like http://host:8765/r/K7M4XA.")
    server, code, kind, race, seat = link.groups()
    if code:
        return Invite(socket_url(server), parse_code(unquote(code)))
    return Invite(socket_url(server), race=race, seat=int(seat) if seat else None, ghost=kind == "ghost")


def socket_url(address: str) -> str:
    """The WebSocket URL of a server that is given as a URL, as `host:port` or as a bare host."""
    address = address.strip()
    bare = "://" not in address
    try:
        parts = urlsplit(f"ws://{address}" if bare else address)
        scheme = {"ws": "ws", "http": "ws", "wss": "wss", "https": "wss"}[parts.scheme]
        port = f":{DEFAULT_PORT}" if parts.port is None and bare else ""
        if not parts.hostname or re.search(r"[\s\x00-\x1f\x7f]", address):
            raise ValueError
        parts.hostname.encode("idna")
    except (KeyError, ValueError):
        reason = "That is not a server's address. One looks like ws://host:8765 or https://host."
        raise Refused(Code.MALFORMED, reason) from None
    return f"{scheme}://{parts.netloc.lower()}{port}{parts.path.rstrip('/')}"


def web_url(address: str) -> str:
    """The same server for a browser. Links add `/r/CODE`, `/replay/RACE` or `/ghost/RACE/SEAT` to it."""
    return "http" + socket_url(address).removeprefix("ws")
