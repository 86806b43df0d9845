"""The leaderboards: by rating, the provisional last, and by fastest solve, of all time or of this week."""

import re
from typing import Any, NamedTuple

import sqlalchemy as sql

from impatience_protocol.errors import Code, Refused
from impatience_protocol.players import Leader, Leaderboard
from impatience_server.database.transaction import Query, Transaction, statement
from impatience_server.live.store.buckets import DAY_MS
from impatience_server.records import tables
from impatience_server.records.players import is_listed, player_view, with_player
from impatience_server.records.ratings import IS_FASTEST_ENTRY, Rating

PAGE = 50
DEEPEST_RANK = 10_000  # so that no page costs more as the server grows
_WEEK_MS = 7 * DAY_MS
_FIRST_MONDAY_MS = 4 * DAY_MS  # of Unix time


class _Last(NamedTuple):
    """The last line of the page before, and when the first page was read. `mark` is a rating or a time."""

    rank: int
    began_at_ms: int
    provisional: bool
    mark: float
    last_player: str


def leaderboard(
    tx: Transaction, variant: str, by: str, after: str | None = None, asker: str | None = None
) -> Leaderboard:
    last = _parse_after(after) if after else None
    began_at_ms, skipped = (last.began_at_ms, last.rank) if last else (tx.now_ms, 0)
    given = {"variant": variant, "now_ms": tx.now_ms, **(last._asdict() if last else {})}
    rows = tx.execute(_leaders(by, last is not None), given).all()
    leaders = [_leader(rank, row) for rank, row in enumerate(rows[:PAGE], skipped + 1)]
    own = next((leader for leader in leaders if leader.player == asker), None)
    if asker and own is None:
        own = _own(tx, variant, by, asker)
    page = Leaderboard(leaders, None, variant, own)
    if len(rows) > PAGE and skipped + PAGE < DEEPEST_RANK:
        row = rows[PAGE - 1]
        mark = row.mu if by == "rating" else row.best_ms
        page.next = f"{skipped + PAGE}_{began_at_ms}_{row.provisional:d}_{mark}_{row.player}"
    return page


def _parse_after(after: str) -> _Last:
    found = re.fullmatch(
        r"([0-9]{1,4})_([0-9]{1,15})_([01])_(-?[0-9]+(?:\.[0-9]+)?(?:e-[0-9]+)?)_([0-9a-f]{16})", after
    )
    if found is None:
        raise Refused(Code.MALFORMED, "`after` must be the `next` of an earlier page.")
    return _Last(int(found[1]), int(found[2]), found[3] == "1", float(found[4]), found[5])


def _own(tx: Transaction, variant: str, by: str, asker: str) -> Leader | None:
    ratings, now = _lines(by), {"variant": variant, "now_ms": tx.now_ms}
    row = tx.execute(_own_line(by), {"asker": asker, **now}).first()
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
    record = (
        rating.points,
        rating.provisional,
        rating.races - rating.walkovers,
        rating.wins,
        row.best_ms,
        row.best_race,
    )
    return Leader(rank, player.id, player.name, player.claimed, *record)


def _order(rows: sql.FromClause, by: str) -> list[sql.ColumnElement[Any]]:
    if by == "rating":
        return [rows.c.provisional, rows.c.mu.desc(), rows.c.player]
    return [rows.c.best_ms, rows.c.player]


def _is_ranked(by: str) -> sql.ColumnElement[bool]:
    ratings = _lines(by)
    return (ratings.c.races > 0 if by == "rating" else ratings.c.best_ms.is_not(None)) & is_listed(
        ratings.c.player
    )


def _is_after_last(by: str) -> sql.ColumnElement[bool]:
    """Someone whose rating has fallen since the first page was read has been listed already."""
    ratings, mark = _lines(by).c, sql.bindparam("mark", type_=sql.Double)
    is_later = ratings.player > sql.bindparam("last_player")
    if by != "rating":
        return (ratings.best_ms > mark) | ((ratings.best_ms == mark) & is_later)

    def is_below(mu: sql.ColumnElement[float]) -> sql.ColumnElement[bool]:
        return (mu < mark) | ((mu == mark) & is_later)

    is_unchanged = ratings.changed_at_ms < sql.bindparam("began_at_ms", type_=sql.BigInteger)
    is_unlisted = is_unchanged | ratings.was_mu.is_(None) | is_below(ratings.was_mu)
    provisional = sql.bindparam("provisional", type_=sql.Boolean)
    return (ratings.provisional > provisional) | (
        (ratings.provisional == provisional) & is_below(ratings.mu) & is_unlisted
    )


@statement
def _lines(by: str) -> sql.FromClause:
    """The ratings, which hold best times. For this week, from Monday in UTC, they are given the week's."""
    ratings, runs, now_ms = tables.ratings, tables.runs, sql.bindparam("now_ms", type_=sql.BigInteger)
    if by != "week":
        return ratings
    nth = sql.func.row_number().over(partition_by=runs.c.player, order_by=(runs.c.solve_ms, runs.c.race))
    this_week = runs.c.ended_at_ms >= now_ms - (now_ms - _FIRST_MONDAY_MS) % _WEEK_MS
    entries = sql.select(*runs.c["player", "variant", "solve_ms", "race"], nth.label("nth"))
    solves = entries.where(runs.c.variant == sql.bindparam("variant"), this_week, IS_FASTEST_ENTRY).subquery()
    best = (
        (solves.c.player == ratings.c.player) & (solves.c.variant == ratings.c.variant) & (solves.c.nth == 1)
    )
    others = [column for column in ratings.c if column.name not in ("best_ms", "best_race")]
    week = sql.select(*others, solves.c.solve_ms.label("best_ms"), solves.c.race.label("best_race"))
    return week.join_from(ratings, solves, best).subquery()


@statement
def _leaders(by: str, follows_a_page: bool) -> Query:
    ratings = _lines(by)
    ranked = ratings.select().where(ratings.c.variant == sql.bindparam("variant"), _is_ranked(by))
    if follows_a_page:
        ranked = ranked.where(_is_after_last(by))
    page = ranked.order_by(*_order(ratings, by)).limit(PAGE + 1).subquery()
    return with_player(page, page).order_by(*_order(page, by))


@statement
def _own_line(by: str) -> Query:
    ratings = _lines(by)
    theirs = ratings.c.variant == sql.bindparam("variant"), ratings.c.player == sql.bindparam("asker")
    return with_player(ratings, ratings).where(*theirs, _is_ranked(by))
