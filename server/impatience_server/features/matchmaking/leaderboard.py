"""The leaderboards: by rating, the provisional last, and by fastest rated win."""

import re
from typing import Any

import sqlalchemy as sql

from impatience_protocol.errors import Code, Refused
from impatience_protocol.players import Leader, Leaderboard
from impatience_server.database.transaction import Query, Transaction, statement
from impatience_server.records import tables
from impatience_server.records.players import is_listed, player_view, with_player
from impatience_server.records.ratings import Rating

PAGE = 50
DEEPEST_RANK = 10_000  # so that no page costs more as the server grows


def leaderboard(
    tx: Transaction, variant: str, by: str, after: str | None = None, asker: str | None = None
) -> Leaderboard:
    if after and not (re.fullmatch("[0-9]{1,8}", after) and int(after) < DEEPEST_RANK):
        raise Refused(Code.MALFORMED, "`after` must be the `next` of an earlier page.")
    skip = int(after or 0)
    rows = tx.execute(_leaders(by), {"variant": variant, "skip": skip, "now_ms": tx.now_ms}).all()
    leaders = [_leader(rank, row) for rank, row in enumerate(rows[:PAGE], skip + 1)]
    own = next((leader for leader in leaders if leader.player == asker), None)
    if asker and own is None:
        own = _own(tx, variant, by, asker)
    more = len(rows) > PAGE and skip + PAGE < DEEPEST_RANK
    return Leaderboard(leaders, str(skip + PAGE) if more else None, variant, own)


def _own(tx: Transaction, variant: str, by: str, asker: str) -> Leader | None:
    ratings, now = tables.ratings, {"now_ms": tx.now_ms}
    row = tx.execute(_own_line(by), {"variant": variant, "asker": asker, **now}).first()
    if row is None:
        return None
    in_table = ratings.c.variant == variant, _is_ranked(by)
    # Several counts, since each is then one stretch of the index.
    if by == "rating":
        alike = ratings.c.provisional == row.provisional
        stretches = [
            alike & (ratings.c.mu > row.mu),
            alike & (ratings.c.mu == row.mu) & (ratings.c.player < asker),
        ]
        stretches += [ratings.c.provisional == sql.false()] if row.provisional else []
    else:
        best_ms = ratings.c.best_ms
        stretches = [best_ms < row.best_ms, (best_ms == row.best_ms) & (ratings.c.player < asker)]
    rank = 1
    for ahead in stretches:
        leaders = sql.select(ratings.c.player).where(*in_table, ahead).order_by(*_order(ratings, by))
        some = leaders.limit(DEEPEST_RANK).subquery()
        rank += tx.execute(sql.select(sql.func.count()).select_from(some), now).scalar_one()
    return _leader(rank, row) if rank <= DEEPEST_RANK else None


def _leader(rank: int, row: sql.Row[*tuple[Any, ...]]) -> Leader:
    player, rating = player_view(row), Rating.of(row)
    record = rating.points, rating.provisional, rating.races, rating.wins, row.best_ms, row.best_race
    return Leader(rank, player.id, player.name, player.claimed, *record)


def _order(rows: sql.FromClause, by: str) -> list[sql.ColumnElement[Any]]:
    if by == "rating":
        return [rows.c.provisional, rows.c.mu.desc(), rows.c.player]
    return [rows.c.best_ms, rows.c.player]


def _is_ranked(by: str) -> sql.ColumnElement[bool]:
    ratings = tables.ratings
    return (ratings.c.races > 0 if by == "rating" else ratings.c.best_ms.is_not(None)) & is_listed(
        ratings.c.player
    )


@statement
def _leaders(by: str) -> Query:
    ratings = tables.ratings
    ranked = ratings.select().where(ratings.c.variant == sql.bindparam("variant"), _is_ranked(by))
    page = ranked.order_by(*_order(ratings, by)).offset(sql.bindparam("skip")).limit(PAGE + 1).subquery()
    return with_player(page, page).order_by(*_order(page, by))


@statement
def _own_line(by: str) -> Query:
    ratings = tables.ratings
    theirs = ratings.c.variant == sql.bindparam("variant"), ratings.c.player == sql.bindparam("asker")
    return with_player(ratings, ratings).where(*theirs, _is_ranked(by))
