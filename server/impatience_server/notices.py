"""Typed messages from one node, or an admin command, to every node. Any of them may be lost."""

from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

import msgspec


class Notice(msgspec.Struct, tag=True):
    pass


N = TypeVar("N", bound=Notice)


class _Tagged(msgspec.Struct):
    type: str


class Notices:
    def __init__(self, send: Callable[[str], Awaitable[None]]) -> None:
        self._send = send
        self._handlers: dict[str, list[tuple[type[Notice], Callable[[Any], object]]]] = {}

    def on(self, kind: type[N], handler: Callable[[N], object]) -> None:
        self._handlers.setdefault(kind.__name__, []).append((kind, handler))

    async def publish(self, notice: Notice) -> None:
        await self._send(msgspec.json.encode(notice).decode())

    def receive(self, text: str) -> None:
        for kind, handler in self._handlers.get(msgspec.json.decode(text, type=_Tagged).type, ()):
            handler(msgspec.json.decode(text, type=kind))
