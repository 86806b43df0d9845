"""Room codes, server addresses and the links that hold both."""

import re
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

import regex

from impatience_protocol.errors import Code, Refused

DEFAULT_PORT = 8765
CODE_LETTERS = "ACDEFGHJKMNPRTWXY34679"  # none that look like another: no 0/O/Q, 1/I/L, 2/Z, 5/S, 8/B, U/V
ROOM_CODE_LENGTH = 6
WATCH_CODE_LENGTH = 7
LINK_CODE_LENGTH = 8
TOURNAMENT_CODE_LENGTH = 9

_CODE = re.compile(f"[{CODE_LETTERS}]{{{ROOM_CODE_LENGTH},{WATCH_CODE_LENGTH}}}")
_TOURNAMENT = re.compile(f"[{CODE_LETTERS}]{{{TOURNAMENT_CODE_LENGTH}}}")
_LINK = re.compile(r"(.*)/(?:r/([^/]+)|t/([^/]+)|(replay|ghost)/([0-9a-f]+)(?:/([0-9]{1,2}))?)/?")
_URL = re.compile(r"(?:https?|wss?)://(?:\[[0-9a-f:.]+\])?[^\s\]|>]*", re.IGNORECASE)
_COMMAND = re.compile(r"impatience +(?:join|watch|replay) +")
_WRAPPING = " \t\r\n<>()[]{}\"'`*_~|.,;:!?‘’“”«»…。）"  # what chat and prose leave around a link


class Invite(NamedTuple):
    """To a room by its `code`, to a `tournament` by its own, or to a finished `race`: its replay, or with
    `ghost` a race against `seat`.
    """

    server: str | None
    code: str | None = None
    race: str | None = None
    seat: int | None = None
    ghost: bool = False
    tournament: str | None = None


def bare_code(typed: str) -> str:
    """Any code or key in its one spelling: in capitals, with nothing around or between."""
    return re.sub(r"[\s\-‐-―]", "", _visible(typed).strip(_WRAPPING)).upper()


def parse_code(typed: str) -> str:
    code = bare_code(typed)
    if not _CODE.fullmatch(code):
        form = f"A code is {ROOM_CODE_LENGTH} letters and digits, such as K7M4XA."
        advice = _mistype(code, ROOM_CODE_LENGTH, WATCH_CODE_LENGTH) or form
        raise Refused(Code.NO_SUCH_ROOM, f"No room has that code. {advice}")
    return code


def parse_tournament(typed: str) -> str:
    """A tournament's code, from that or from its link."""
    code = parse_invite(typed).tournament if "/" in typed else bare_code(typed)
    if not (code and _TOURNAMENT.fullmatch(code)):
        form = f"A code is {TOURNAMENT_CODE_LENGTH} letters and digits."
        advice = _mistype(code or "", TOURNAMENT_CODE_LENGTH) or form
        raise Refused(Code.NOT_FOUND, f"No tournament has that code. {advice}")
    return code


def parse_invite(typed: str) -> Invite:
    """Reads a link or a bare code, as people paste them."""
    text = _unwrapped(typed)
    if _TOURNAMENT.fullmatch(bare_code(text)):
        return Invite(None, tournament=bare_code(text))
    if "/" not in text:
        if _mistype(bare_code(text), TOURNAMENT_CODE_LENGTH):
            return Invite(None, tournament=parse_tournament(text))
        return Invite(None, parse_code(text))
    link = _LINK.fullmatch(_visible(unquote(re.split("[?#]", text)[0])).rstrip(_WRAPPING))
    if link is None:
        raise Refused(Code.MALFORMED, "That link is not an invite. One looks like http://host:8765/r/K7M4XA.")
    server, code, tournament, kind, race, seat = link.groups()
    server = socket_url(server) if server else None
    if code:
        return Invite(server, parse_code(code))
    if tournament:
        return Invite(server, tournament=parse_tournament(tournament))
    return Invite(server, race=race, seat=int(seat) if seat else None, ghost=kind == "ghost")


def parse_race_invite(typed: str) -> Invite:
    """For where a tournament's will not do."""
    if (invite := parse_invite(typed)).tournament:
        raise Refused(Code.NO_SUCH_ROOM, "That invite is to a tournament, not to a room.")
    return invite


def invite_path(invite: Invite) -> str:
    """The page that an invite leads to, on its server."""
    if invite.code:
        return f"/r/{invite.code}"
    if invite.tournament:
        return f"/t/{invite.tournament}"
    seat = "" if invite.seat is None else f"/{invite.seat}"
    return f"/ghost/{invite.race}{seat}" if invite.ghost else f"/replay/{invite.race}"


def parse_link_code(typed: str) -> tuple[str | None, str]:
    """The server, if it is named, and the code: from a link code, its link, or a recovery key."""
    server, _, code = _unwrapped(typed).rpartition("/link#")
    return socket_url(server) if server else None, bare_code(unquote(code))


def _mistype(code: str, *lengths: int) -> str | None:
    """Names the wrong character in a code that has the right length."""
    wrong = [letter for letter in code if letter not in CODE_LETTERS]
    if wrong and len(code) in lengths and code.isascii() and code.isalnum():
        return f"Check the {wrong[0]}, which no code has."
    return None


def _visible(text: str) -> str:
    """Removes invisible marks, such as those of direction that chat apps copy with a link."""
    return regex.sub(r"\p{Default_Ignorable_Code_Point}", "", text)


def _unwrapped(typed: str) -> str:
    typed = _visible(typed)
    urls = _URL.findall(typed)  # the last, since Markdown puts a link's address after its words
    text = urls[-1] if urls else _COMMAND.split(typed)[-1].strip()
    is_ipv6 = re.match(r"\[[0-9a-f]*:[0-9a-f:.]+\]", text)
    return (text if is_ipv6 else text.lstrip(_WRAPPING)).rstrip(_WRAPPING)


def socket_url(address: str) -> str:
    """The WebSocket URL of a server that is given as a URL, as `host:port` or as a bare host."""
    address = _visible(address).strip()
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
