"""Moments as the player types and reads them: in this machine's time zone."""

import re
from datetime import datetime, timedelta

from impatience_protocol.errors import Code, Refused

_WEEK = timedelta(days=6)  # any further off, and a day's name could mean two days


def parse_moment(typed: str, now: datetime | None = None) -> int:
    """Unix milliseconds. A time of day means the next one, and `+15` in so many minutes."""
    now, typed = now or datetime.now(), typed.strip()
    try:
        if re.fullmatch(r"\+[0-9]{1,6}", typed):
            return int(now.timestamp() * 1000) + int(typed) * 60_000
        if re.fullmatch("[0-9]{1,2}:[0-9]{2}", typed):
            moment = datetime.combine(now, datetime.strptime(typed, "%H:%M").time())
            moment += timedelta(days=moment <= now)
        else:
            moment = datetime.fromisoformat(typed)
        if moment.timestamp() <= now.timestamp():
            raise Refused(Code.MALFORMED, "That time has passed.")
        return int(moment.timestamp() * 1000)
    except (ValueError, OverflowError, OSError):
        reason = "That is not a time. Give one such as 20:30, 2031-05-17 20:30, or +15 for minutes from now."
        raise Refused(Code.MALFORMED, reason) from None


def time_zone() -> str:
    """This machine's, by name, such as Europe/London."""
    from tzlocal import get_localzone_name  # only an organiser needs it

    try:
        return get_localzone_name() or "UTC"
    except (LookupError, ValueError):  # as when TZ is a rule and not a name
        return "UTC"


def moment_in_words(at_ms: int, now: datetime | None = None) -> str:
    now = now or datetime.now()
    try:
        moment = datetime.fromtimestamp(at_ms / 1000)
        zone = moment.astimezone().tzname()
    except (ValueError, OverflowError, OSError):
        return "a time beyond the calendar"
    day = "" if moment.date() == now.date() else "%a " if now < moment < now + _WEEK else "%Y-%m-%d "
    return f"{moment:{day}%H:%M} {zone}"
