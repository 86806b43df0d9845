"""Asks again for what the server cannot do just now, as while its database is down."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

from impatience_protocol.errors import Code, Refused

T = TypeVar("T")

_FIRST_PAUSE_S = 0.5
_LONGEST_PAUSE_S = 8.0


async def retry(attempt: Callable[[], Awaitable[T]], for_s: float, waiting: Callable[[str], object]) -> T:
    """Repeats `attempt` while it is refused as `unavailable`, and raises that refusal after `for_s`.

    `waiting` is given the server's reason when the wait begins.
    """
    clock = asyncio.get_running_loop().time
    ends_at, pause_s, has_waited = clock() + for_s, _FIRST_PAUSE_S, False
    while True:
        try:
            return await attempt()
        except Refused as refusal:
            if refusal.code != Code.UNAVAILABLE or clock() >= ends_at:
                raise
            if not has_waited:
                has_waited = True
                waiting(refusal.message.partition(" Try again")[0])
        await asyncio.sleep(min(pause_s, ends_at - clock()))
        pause_s = min(2 * pause_s, _LONGEST_PAUSE_S)
