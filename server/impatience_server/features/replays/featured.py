"""Chooses the replay that is shown while no race is on."""

from sqlalchemy import exists, select, text

from impatience_protocol.errors import Code, Refused
from impatience_protocol.replay import Replay
from impatience_server.database.transaction import Transaction
from impatience_server.records import races
from impatience_server.records.players import is_listed
from impatience_server.records.sealed_deals import still_sealed
from impatience_server.records.tables import PUBLIC_SOLVE, runs

_CANDIDATES = 20


def good_recent_race(tx: Transaction) -> Replay:
    """The fastest recent public race that a person won by solving it, with nobody banned, void or held."""
    other = runs.alias()
    is_struck = other.c.void | other.c.held | (other.c.player.is_not(None) & ~is_listed(other.c.player))
    latest = (
        select(*runs.c["race", "home_ms", "sealed_deal"])
        .where(text(PUBLIC_SOLVE), runs.c.player.is_not(None))
        .where(~exists().where(other.c.race == runs.c.race, is_struck))
        .order_by(runs.c.ended_at_ms.desc())
        .limit(_CANDIDATES)
    )
    found = tx.execute(latest, {"now_ms": tx.now_ms}).all()
    sealed = still_sealed(tx, [run.sealed_deal for run in found])
    best = min((r for r in found if r.sealed_deal not in sealed), key=lambda r: r.home_ms, default=None)
    if best is None:
        raise Refused(Code.NOT_FOUND, "No public race is on just now, and none has been solved yet.")
    return races.find(tx, best.race).public_replay()
