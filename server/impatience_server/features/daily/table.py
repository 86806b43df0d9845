"""The day's table, by the plain clock."""

from typing import Any

import sqlalchemy as sql

from impatience_protocol.players import DailyEntry, DailyTable
from impatience_server.database.transaction import Query, Transaction, statement
from impatience_server.features.daily.days import (
    closes_at_ms,
    contest_of,
    day_of,
    day_of_contest,
    opens_at_ms,
    streak,
)
from impatience_server.records import sealed_deals, tables
from impatience_server.records.players import is_listed, player_view, with_player
from impatience_server.room.verdict import clock

ROWS = 50


def daily_table(tx: Transaction, variant: str, day: str, asker: str, race: str | None = None) -> DailyTable:
    """`race` is the attempt that the asker has just made, if any."""
    runs = tables.runs
    is_entered = (runs.c.entry_in == contest_of(variant, day)) & is_listed(runs.c.player)
    now = {"now_ms": tx.now_ms}
    entries = with_player(runs, *runs.c["home", "plain_ms", "status", "race", "score"]).where(is_entered)
    rows = tx.execute(entries.order_by(runs.c.score, runs.c.player).limit(ROWS), now)
    top = [_entry(rank, row) for rank, row in enumerate(rows, 1)]
    own = next((entry for entry in top if entry.player == asker), None)
    entrants = len(top)
    if len(top) == ROWS:
        entrants = tx.execute(sql.select(sql.func.count()).where(is_entered), now).scalar_one()
    if (
        own is None
        and entrants > ROWS
        and (row := tx.execute(entries.where(runs.c.player == asker), now).first())
    ):
        is_ahead = sql.tuple_(runs.c.score, runs.c.player) < (row.score, asker)
        own = _entry(
            tx.execute(sql.select(sql.func.count()).where(is_entered, is_ahead), now).scalar_one() + 1, row
        )
    table = DailyTable(variant, day, opens_at_ms(day), top, own, entrants)
    opening_at_ms = sealed_deals.opens_at_ms(tx, contest_of(variant, day)) or table.opens_at_ms
    table.replays_open = opening_at_ms <= tx.now_ms
    table.earlier = _nearest(tx, sql.func.max, contest_of(variant, "0000"), contest_of(variant, day))
    if day < (today := day_of(tx.now_ms)):
        table.later = (
            _nearest(tx, sql.func.min, contest_of(variant, day), contest_of(variant, today)) or today
        )
    table.streak, table.next_at_ms = streak(days_played(tx, asker), today), closes_at_ms(today)
    if own:
        outcome = "solved" if own.home == 52 else f"{own.home} home"
        if own.home:
            outcome += f" in {clock(own.home_ms)}"
        outcome += f", rank {own.rank} of {entrants}"
        table.share = f"Impatience daily deal, {variant.replace('-', ' ').title()}, {day}: {outcome}."
        table.standing = f"Your first attempt stands: {outcome}. Any other is practice."
        if race:
            lead = (
                "This attempt stands" if race == own.race else "That was practice. Your first attempt stands"
            )
            table.standing = f"{lead}: {outcome}."
    elif race:
        table.standing = "That was practice. Only a first attempt goes on the table."
    return table


def days_played(tx: Transaction, player: str) -> set[str]:
    contests = tx.scalars(_contests(), {"player": player})
    return {day_of_contest(contest) for contest in contests if contest.startswith("daily:")}


@statement
def _contests() -> Query:
    runs = tables.runs
    return sql.select(runs.c.entry_in).where(
        runs.c.player == sql.bindparam("player"), runs.c.entry_in.is_not(None)
    )


def _nearest(tx: Transaction, extreme: Any, above: str, below: str) -> str | None:
    contest = tables.runs.c.entry_in
    found = tx.scalar(sql.select(extreme(contest)).where(contest > above, contest < below))
    return day_of_contest(found) if found else None


def _entry(rank: int, row: sql.Row[*tuple[Any, ...]]) -> DailyEntry:
    player = player_view(row)
    return DailyEntry(rank, player.id, player.name, player.kind, row.home, row.plain_ms, row.status, row.race)
