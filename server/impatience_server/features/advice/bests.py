"""A player's best time, to measure a run by."""

from typing import NamedTuple

from sqlalchemy import select

from impatience_protocol.replay import Replay
from impatience_server.database.transaction import Transaction
from impatience_server.records import races
from impatience_server.records.tables import runs


class Best(NamedTuple):
    """The fastest solve before some race, as a replay and a seat, and whether that race set a new best."""

    earlier: tuple[Replay, int] | None = None
    is_beaten: bool = False


def best_before(tx: Transaction, player: str, variant: str, race: str) -> Best:
    theirs = runs.c.player == player, runs.c.variant == variant
    own = tx.execute(runs.select().where(*theirs, runs.c.race == race)).first()
    solves = select(runs.c.race, runs.c.seat, runs.c.solve_ms).where(*theirs, runs.c.solve_ms.is_not(None))
    if own:
        solves = solves.where(runs.c.ended_at_ms < own.ended_at_ms)
    best = tx.execute(solves.order_by(runs.c.solve_ms, runs.c.race).limit(1)).first()
    is_beaten = bool(own and own.solve_ms is not None and (best is None or own.solve_ms < best.solve_ms))
    return Best((races.find(tx, best.race).replay, best.seat) if best else None, is_beaten)
