"""Asking for what the server keeps in its database, which may be out while races go on."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

from impatience_client import Refused
from impatience_protocol.errors import Code

T = TypeVar("T")

_FIRST_PAUSE_S = 0.5
_LONGEST_PAUSE_S = 10.0


async def once_available(ask: Callable[[], Awaitable[T]], waiting: Callable[[str], None]) -> T:
    """Asks until there is an answer, and meanwhile gives `waiting` the words to show."""
    pause_s = _FIRST_PAUSE_S
    while True:
        try:
            return await ask()
        except Refused as refusal:
            if refusal.code != Code.UNAVAILABLE:
                raise
            waiting(f"{refusal.message.partition(' Try again')[0]} This screen will carry on by itself.")
        await asyncio.sleep(pause_s)
        pause_s = min(2 * pause_s, _LONGEST_PAUSE_S)
