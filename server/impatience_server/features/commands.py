"""What features' admin commands share.

A command is a coroutine. Its first parameter is given the server's `Data`, and Typer reads the rest.
"""

from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from typing import Annotated

import msgspec
import typer

from impatience_protocol.errors import Code, Refused
from impatience_protocol.text import plain
from impatience_protocol.views import ChatLine

Command = Callable[..., Awaitable[None]]

PlayerArgument = Annotated[str, typer.Argument(help="A player's id, or a claimed name.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def words(typed: str, what: str, most: int) -> str:
    if not 0 < len(text := plain(typed)) <= most:
        raise Refused(Code.MALFORMED, f"{what} has 1 to {most} characters.")
    return text


def show(found: object, as_json: bool, *lines: str) -> None:
    typer.echo(msgspec.json.encode(found).decode() if as_json else "\n".join(lines))


def chat_line(line: ChatLine) -> str:
    return f"{utc(line.at_ms)}  {line.name} [{line.player}]: {line.text}"


def utc(at_ms: float) -> str:
    return datetime.fromtimestamp(at_ms / 1000, UTC).strftime("%Y-%m-%d %H:%MZ")
