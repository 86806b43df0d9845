"""Times that repeat. Whole days are counted on a time zone's clocks, so that 19:30 stays 19:30."""

from datetime import datetime, timedelta
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from impatience_protocol.errors import Code, Refused
from impatience_protocol.text import plain
from impatience_server.live.store.buckets import DAY_MS

_zones = cache(available_timezones)


def check_zone(name: str) -> None:
    if name != "UTC" and name not in _zones():
        raise Refused(
            Code.MALFORMED, f"No time zone is called {plain(name)}. Give one such as Europe/London."
        )


def local(at_ms: float, zone: str) -> datetime:
    return datetime.fromtimestamp(at_ms / 1000, ZoneInfo(zone))


def after(first_at_ms: int, every_ms: int, steps: int, zone: str) -> int:
    if every_ms % DAY_MS or not steps:
        return first_at_ms + steps * every_ms
    return round((local(first_at_ms, zone) + timedelta(milliseconds=steps * every_ms)).timestamp() * 1000)


def next_step(first_at_ms: int, every_ms: int, zone: str, now_ms: int) -> int:
    """The fewest steps that lead past `now_ms`."""
    steps = max((now_ms - first_at_ms) // every_ms - 1, 0)
    while after(first_at_ms, every_ms, steps, zone) <= now_ms:
        steps += 1
    return steps
