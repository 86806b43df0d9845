"""Which day it is, and how its deal is raced."""

from datetime import UTC, date, datetime, timedelta

from impatience_protocol.errors import Code, Refused
from impatience_protocol.views import Settings
from impatience_server.live.store.buckets import DAY_MS
from impatience_server.room.policy import Policy

SETTINGS = Settings(seats=1, watching="progress", locked=True)
POLICY = Policy("daily", fixed=True, shown=True, labels=("daily",))

# An attempt that is dealt just before midnight must have ended before anything of that day is shown.
_LAST_ATTEMPT_MS = round((SETTINGS.countdown_s + SETTINGS.time_limit_s + 120) * 1000)


def day_of(at_ms: float) -> str:
    return datetime.fromtimestamp(at_ms / 1000, UTC).date().isoformat()


def parse_day(typed: str) -> str:
    try:
        return date.fromisoformat(typed).isoformat()
    except ValueError:
        raise Refused(Code.MALFORMED, "A day is written YYYY-MM-DD.") from None


def closes_at_ms(day: str) -> int:
    return int(datetime.fromisoformat(day).replace(tzinfo=UTC).timestamp() * 1000) + DAY_MS


def opens_at_ms(day: str) -> int:
    return closes_at_ms(day) + _LAST_ATTEMPT_MS


def contest_of(variant: str, day: str) -> str:
    return f"daily:{variant}:{day}"


def day_of_contest(contest: str) -> str:
    return contest.rpartition(":")[2]


def streak(days: set[str], today: str) -> int:
    """Days in a row up to today, or up to yesterday while today's deal is still to be played."""
    day, length = date.fromisoformat(today) - timedelta(today not in days), 0
    while (day - timedelta(length)).isoformat() in days:
        length += 1
    return length
