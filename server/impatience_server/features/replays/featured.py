"""Chooses the replay that is shown while no race is on."""

from impatience_server.archive.lazy import Connection, sql, tables
from impatience_server.archive.queries import is_listed

_CANDIDATES = 20


def good_recent_race(db: Connection, now_ms: int) -> str | None:
    """The fastest of the latest public races that a person won by solving the deal."""
    runs = tables.runs.c
    latest = (
        sql.select(runs.race, runs.home_ms)
        .where(runs.public, runs.kind == "person", runs.home == 52, is_listed(runs.player))
        .where(runs.won)  # so neither held nor void
        .where(runs.player.is_not(None), sql.func.coalesce(runs.sealed_until_ms, 0) <= now_ms)
        .order_by(runs.ended_at_ms.desc())
        .limit(_CANDIDATES)
        .subquery()
    )
    fastest = sql.select(latest.c.race).order_by(latest.c.home_ms).limit(1)
    return db.execute(fastest, {"now_ms": now_ms}).scalar()
