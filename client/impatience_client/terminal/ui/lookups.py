"""Asking for what the server keeps in its database, which may be out while races go on."""

import math
from collections.abc import Awaitable, Callable
from typing import TypeVar

from impatience_client.retrying import retry

T = TypeVar("T")


async def once_available(ask: Callable[[], Awaitable[T]], waiting: Callable[[str], None]) -> T:
    """Asks until there is an answer, and meanwhile gives `waiting` the words to show."""
    return await retry(ask, math.inf, lambda why: waiting(f"{why} This screen will carry on by itself."))
