"""Queries for what a player has done. A private race shows only to those who were in it."""

import re

import sqlalchemy as sql

from impatience_protocol.errors import Code, Refused
from impatience_protocol.players import History, Profile, RatingPoint, Score, VariantRecord
from impatience_protocol.requests import GetHistory, RaceFilter
from impatience_server.database.transaction import Query, Transaction, statement
from impatience_server.engine.rules.variants import VARIANTS
from impatience_server.records import tables
from impatience_server.records.players import find_view
from impatience_server.records.ratings import Rating
from impatience_server.records.summaries import summaries

PAGE = 20
GRAPH = 100


def profile(tx: Transaction, id_or_name: str, viewer: str) -> Profile:
    player = find_view(tx, id_or_name)
    who = {"player": player.id, "viewer": viewer}
    totals = {row.variant: row for row in tx.execute(_totals(), who)}
    ratings = {row.variant: Rating.of(row) for row in tx.execute(_ratings(), who)}
    records = []
    for row in [totals[variant] for variant in VARIANTS if variant in totals]:
        records.append(record := VariantRecord(row.variant, row.races, row.wins))
        if row.best_ms is not None:
            best = tx.execute(_best(), who | {"variant": row.variant}).one()
            record.best_ms = row.best_ms
            if best.is_visible:
                record.best_race, record.best_seat = best.race, best.seat
        if (rating := ratings.get(row.variant)) and rating.races:
            record.rating, record.provisional = rating.points, rating.provisional
            record.graph = _graph_of(tx, player.id, row.variant, rating.points)
    found = Profile(player, records, _page(tx, player.id, viewer, GetHistory(0)).races)
    if viewer != player.id and (met := tx.execute(_met(), who).one()).races:
        found.against_you = Score(*met)
    return found


def history(tx: Transaction, viewer: str, asked: GetHistory) -> History:
    return _page(tx, find_view(tx, asked.player or viewer).id, viewer, asked)


def _graph_of(tx: Transaction, player: str, variant: str, points: int) -> list[RatingPoint]:
    """Works back from today's rating, so that it leaves out a race that has been voided."""
    graph, rated = [], tx.execute(_graph(), {"player": player, "variant": variant}).all()
    for run in rated:
        graph.append(RatingPoint(run.ended_at_ms, points))
        points -= run.rating_after - run.rating_before
    return [*(RatingPoint(run.ended_at_ms, points) for run in rated[-1:]), *reversed(graph)]


def _page(tx: Transaction, player: str, viewer: str, asked: GetHistory) -> History:
    rival = find_view(tx, asked.rival).id if asked.rival else None
    ended_at_ms, race = _parse_after(asked.after)
    given = {"player": player, "viewer": viewer, "rival": rival, "variant": asked.variant}
    query = _runs(asked.variant is not None, asked.only, rival is not None)
    own = tx.execute(query, given | {"ended_at_ms": ended_at_ms, "race": race}).all()
    races = summaries(tx, own[:PAGE])
    return History(races, f"{races[-1].ended_at_ms}-{races[-1].race}" if len(own) > PAGE else None)


def _parse_after(after: str | None) -> tuple[int, str]:
    """When the last race of the page before ended, and its id."""
    if not after:
        return 2**62, ""
    if found := re.fullmatch("([0-9]{1,15})-([0-9a-f]{20})", after):
        return int(found[1]), found[2]
    raise Refused(Code.MALFORMED, "`after` must be the `next` of an earlier page.")


def _is_players() -> sql.ColumnElement[bool]:
    """A guided game is no part of a career."""
    runs = tables.runs
    return (runs.c.player == sql.bindparam("player")) & (runs.c.mode != "lesson") & ~runs.c.superseded


def _is_visible() -> sql.ColumnElement[bool]:
    runs = tables.runs
    return runs.c.public | (runs.c.player == sql.bindparam("viewer")) | _was_with("viewer")


def _was_with(someone: str, *, who_won: bool = False) -> sql.ColumnElement[bool]:
    """As a count, so that PostgreSQL looks each race up and does not first read all of the other player's."""
    other = tables.runs.alias()
    theirs = sql.select(sql.func.count()).where(
        other.c.race == tables.runs.c.race,
        other.c.player.concat("") == sql.bindparam(someone, type_=sql.Text),
    )
    return (theirs.where(other.c.won) if who_won else theirs).scalar_subquery() > 0


@statement
def _runs(in_one_variant: bool, only: RaceFilter | None, with_rival: bool) -> Query:
    runs = tables.runs
    last = sql.tuple_(
        sql.bindparam("ended_at_ms", type_=sql.BigInteger), sql.bindparam("race", type_=sql.Text)
    )
    page = runs.select().where(
        _is_players(), sql.tuple_(runs.c.ended_at_ms, runs.c.race) < last, _is_visible()
    )
    if in_one_variant:
        page = page.where(runs.c.variant == sql.bindparam("variant"))
    if only:
        kinds = {"rated": runs.c.rated, "won": runs.c.won, "daily": runs.c.is_try & (runs.c.mode == "daily")}
        page = page.where(kinds[only])
    if with_rival:
        page = page.where(_was_with("rival"))
    return page.order_by(runs.c.ended_at_ms.desc(), runs.c.race.desc()).limit(PAGE + 1)


@statement
def _totals() -> Query:
    runs, count = tables.runs, sql.func.count()
    totals = (
        count.filter(runs.c.counts).label("races"),
        count.filter(runs.c.won).label("wins"),
        sql.func.min(runs.c.solve_ms).label("best_ms"),
    )
    return sql.select(runs.c.variant, *totals).where(_is_players()).group_by(runs.c.variant)


@statement
def _best() -> Query:
    runs = tables.runs
    solves = _is_players(), runs.c.variant == sql.bindparam("variant"), runs.c.solve_ms.is_not(None)
    best = sql.select(runs.c.race, runs.c.seat, _is_visible().label("is_visible")).where(*solves)
    return best.order_by(runs.c.solve_ms, runs.c.race).limit(1)


@statement
def _ratings() -> Query:
    return tables.ratings.select().where(tables.ratings.c.player == sql.bindparam("player"))


@statement
def _graph() -> Query:
    runs = tables.runs
    rated = _is_players(), runs.c.variant == sql.bindparam("variant"), runs.c.rating_after.is_not(None)
    points = sql.select(*runs.c["ended_at_ms", "rating_before", "rating_after"]).where(*rated)
    return points.order_by(runs.c.ended_at_ms.desc()).limit(GRAPH)


@statement
def _met() -> Query:
    count = sql.func.count()
    score = (
        count.label("races"),
        count.filter(_was_with("viewer", who_won=True)),
        count.filter(tables.runs.c.won),
    )
    return (
        sql.select(*score)
        .select_from(tables.runs)
        .where(_is_players(), tables.runs.c.counts, _was_with("viewer"))
    )
