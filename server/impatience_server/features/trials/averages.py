"""A player's solve rate, averages and trend, from their recorded time trials."""

import math
from collections.abc import Sequence

from sqlalchemy import func, select

from impatience_protocol.players import Trial, TrialRecord
from impatience_server.database.transaction import Transaction
from impatience_server.engine.rules.variants import VARIANTS
from impatience_server.records.tables import runs
from impatience_server.room.policy import TIME_TRIAL

TREND = 50


def trial_records(tx: Transaction, player: str) -> list[TrialRecord]:
    """A trial that is given up is a failure. One that was held, voided or helped by an outage is left out."""
    stands = (
        ~(runs.c.held | runs.c.void | runs.c.called_off),
        runs.c.solve_ms.is_not(None) | (runs.c.home < 52),
    )
    theirs = runs.c.player == player, runs.c.mode == TIME_TRIAL, *stands
    counts = func.count().label("tried"), func.count(runs.c.solve_ms).label("solved")
    totals = {
        row.variant: row
        for row in tx.execute(select(runs.c.variant, *counts).where(*theirs).group_by(runs.c.variant))
    }
    records = []
    for total in [totals[variant] for variant in VARIANTS if variant in totals]:
        latest = select(*runs.c["race", "ended_at_ms", "solve_ms"]).where(
            *theirs, runs.c.variant == total.variant
        )
        trend = [Trial(*row) for row in tx.execute(latest.order_by(runs.c.ended_at_ms.desc()).limit(TREND))][
            ::-1
        ]
        times_ms = [trial.ms for trial in trend]
        averages = average_ms(times_ms, 5), average_ms(times_ms, 12)
        records.append(TrialRecord(total.variant, total.tried, total.solved, *averages, trend))
    return records


def average_ms(times_ms: Sequence[int | None], last: int) -> int | None:
    """The mean of the `last` trials, less the best and the worst. Two failures leave no average."""
    kept = sorted(math.inf if ms is None else ms for ms in times_ms[-last:])[1:-1]
    if len(times_ms) < last or math.inf in kept:
        return None
    return round(sum(kept) / len(kept))
