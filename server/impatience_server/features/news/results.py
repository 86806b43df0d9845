"""The latest public results."""

from typing import Any

from sqlalchemy import Row, text

from impatience_protocol.news import RecentResult
from impatience_server.database.transaction import Query, Transaction, statement
from impatience_server.records.players import is_listed, with_player
from impatience_server.records.sealed_deals import still_sealed
from impatience_server.records.tables import PUBLIC_RESULT, runs
from impatience_server.room.verdict import clock

SHOWN = 8

_RACES = {"rated": "a quick match", "tournament": "a tournament race"}


def recent_results(tx: Transaction) -> list[RecentResult]:
    """Of a deal that is still sealed, only the daily's are shown, since its table is public already."""
    found = tx.execute(_latest(), {"now_ms": tx.now_ms}).all()
    sealed = still_sealed(tx, [run.sealed_deal for run in found])
    return [
        RecentResult(
            run.race, run.seat, run.variant, run.ended_at_ms, run.id, run.name, _feat(run),
            replay=run.sealed_deal not in sealed,
        )
        for run in found
        if run.mode == "daily" or run.sealed_deal not in sealed
    ][:SHOWN]  # fmt: skip


def _feat(run: Row[*tuple[Any, ...]]) -> str:
    if run.mode == "daily":
        if run.home == 52:
            return f"solved the daily deal in {clock(run.plain_ms)}"
        return f"got {run.home} home in the daily deal"
    how = f"in {clock(run.home_ms)}" if run.home == 52 else f"with {run.home} home"
    return f"won {_RACES.get(run.mode, 'a race')} {how}"


@statement
def _latest() -> Query:
    shown = runs.c["race", "seat", "variant", "mode", "ended_at_ms", "home", "home_ms", "plain_ms"]
    is_shown = text(PUBLIC_RESULT), runs.c.kind == "person", is_listed(runs.c.player)
    latest = with_player(runs, *shown, runs.c.sealed_deal).where(*is_shown)
    return latest.order_by(runs.c.ended_at_ms.desc()).limit(4 * SHOWN)
