"""Queries across tournaments: the public list, a player's own, their places, and which need a director."""

from typing import Any

from msgspec.structs import replace
from sqlalchemy import Row, Text, and_, bindparam, case, exists, func, select, tuple_, union

from impatience_protocol.players import Honour
from impatience_protocol.tournaments import TournamentListing
from impatience_server.database.transaction import Query, Transaction, statement
from impatience_server.features.tournaments import decide, views
from impatience_server.features.tournaments.alerts import IS_WELCOME
from impatience_server.features.tournaments.state import Tournament
from impatience_server.features.tournaments.storage import CUPS
from impatience_server.features.tournaments.tables import alerts, entrants, tournaments
from impatience_server.records.players import FOR_GOOD, is_listed
from impatience_server.records.tables import players
from impatience_server.room.verdict import ordinal

LISTED = 20
LISTED_OF_ONE = 3  # organiser

OWN = 100

_OVER = "finished", "cancelled"
_INVITES = 10  # among a player's own
_HONOURS = 20

_IS_IN_TABLE = ~entrants.c.is_removed & (entrants.c.player.is_(None) | is_listed(entrants.c.player))
_HAS_TITLE = and_(*(one.is_(None) | is_listed(one) for one in tournaments.c["organiser", "co_organiser"]))


def listed(tx: Transaction) -> list[TournamentListing]:
    """The public ones that are on, and then those to come, soonest first."""
    listings = []
    for *row, count in tx.execute(_listed(), {"now_ms": tx.now_ms}):
        listings.append(_listing(Tournament(*row), count, tx.now_ms))
    return sorted(listings, key=lambda one: (one.status == "open", one.settings.starts_at_ms or FOR_GOOD))


def own(tx: Transaction, player: str) -> list[TournamentListing]:
    """What the player can race now, then the rest by what is due next, then the past, latest first."""
    listings = []
    for row in tx.execute(_own(), {"player": player, "now_ms": tx.now_ms}):
        cup = Tournament(*row[: len(CUPS.names)])
        cup.settings = cup.settings if row.has_title else decide.untitled(cup.settings)
        listing = _listing(cup, row.entered, tx.now_ms)
        listing.note, listing.is_due = _how_they_stand(cup, player, row)
        listings.append(listing)
    return sorted(
        listings, key=lambda one: (not one.is_due, one.status in _OVER, one.until_at_ms or FOR_GOOD)
    )


def _listing(cup: Tournament, entered: int, now_ms: int) -> TournamentListing:
    settings = replace(cup.settings, description="")
    return TournamentListing(cup.code, settings, cup.status, entered, *views.progress(cup, now_ms))


def _how_they_stand(cup: Tournament, player: str, row: Row[*tuple[Any, ...]]) -> tuple[str, bool]:
    """A note for the player, and whether they can race now."""
    has_entered, is_running = row.number is not None, cup.status == "running"
    is_in, is_open = (
        has_entered and not (row.has_left or row.out_in),
        is_running and cup.ends_at_ms is not None,
    )
    place = ""
    if row.races and cup.status != "cancelled":
        place = f"You {'came' if cup.is_over else 'are'} {ordinal(row.ahead + 1)} of {row.placed}."
    if cup.is_league and is_in and is_open and row.tried < cup.round:
        return f"{place} Your race is waiting.".strip(), True
    if is_in and is_running and not cup.is_league:
        return place or "You are in.", True
    if place:
        return place, False
    if row.challenger and not has_entered:
        return f"{row.challenger} has challenged you.", is_open
    return "You organise it." if cup.is_run_by(player) else "You have entered." if is_in else "", False


def version(tx: Transaction, code: str) -> int | None:
    found: int | None = tx.scalar(select(tournaments.c.version).where(tournaments.c.code == code))
    return found


def honours(tx: Transaction, player: str, viewer: str) -> list[Honour]:
    """One that was not public shows only to those who were in it, as a private race does.

    A league gives none, since a second identity could scout its deals.
    """
    rows = tx.execute(_honours(), {"player": player, "viewer": viewer, "now_ms": tx.now_ms})
    return [
        Honour(code, (settings if has_title else decide.untitled(settings)).title, *figures)
        for code, settings, has_title, *figures in rows
    ]


def made_by(tx: Transaction, organiser: str, request: str) -> str | None:
    """The code of the one that this request has made, if it has."""
    cups = tournaments.c
    return tx.scalars(select(cups.code).where(cups.organiser == organiser, cups.request == request)).first()


def count_unfinished(tx: Transaction, organiser: str) -> int:
    theirs = tournaments.c.organiser == organiser, tournaments.c.ended_at_ms.is_(None)
    return tx.execute(select(func.count()).where(*theirs)).scalar_one()


def are_moderators(tx: Transaction, ids: list[str]) -> list[bool]:
    found = set(tx.scalars(select(players.c.id).where(players.c.id.in_(ids), players.c.moderator)))
    return [player in found for player in ids]


def due(tx: Transaction, within_ms: int) -> dict[str, int]:
    """The version of each that needs a director so soon, by its code."""
    return dict(tx.execute(_DUE, {"by_ms": tx.now_ms + within_ms}).all())


_DUE = select(*tournaments.c["code", "version"]).where(tournaments.c.due_at_ms <= bindparam("by_ms"))


@statement
def _listed() -> Query:
    """Each address has a turn before any has a second, and the operator's own come before them all."""
    cups = tournaments.c
    urgency = (
        cups.status == "open",
        func.coalesce(cups.starts_at_ms, FOR_GOOD),
        cups.active_at_ms.desc(),
        cups.code,
    )
    own = func.row_number().over(partition_by=func.coalesce(cups.organiser, cups.code), order_by=urgency)
    few = (
        select(cups.code, own.label("own"))
        .where(cups.due_at_ms.is_not(None), cups.ended_at_ms.is_(None), cups.public, _HAS_TITLE)
        .subquery()
    )
    turn = case(
        (cups.schedule.is_not(None) & cups.organiser.is_(None), 0),
        else_=func.row_number().over(partition_by=cups.source, order_by=(few.c.own, *urgency)),
    )
    count = select(func.count()).where(entrants.c.tournament == cups.code, _IS_IN_TABLE).scalar_subquery()
    shown = select(*CUPS.columns, count).join(few, few.c.code == cups.code).where(few.c.own <= LISTED_OF_ONE)
    return shown.order_by(turn, *urgency).limit(LISTED)


@statement
def _own() -> Query:
    """It ranks as `Tournament.table` does."""
    cups, own, me = tournaments.c, entrants.alias(), bindparam("player", type_=Text)
    invites = (
        select(alerts.c.tournament, players.c.name)
        .join(players, players.c.id == alerts.c.rival)
        .join(tournaments, cups.code == alerts.c.tournament)
        .where(alerts.c.player == me, alerts.c.is_invite, IS_WELCOME, cups.ended_at_ms.is_(None))
        .order_by(cups.starts_at_ms.desc())
        .limit(_INVITES)
        .cte()
    )
    codes = union(
        select(cups.code).where(cups.organiser == me),
        select(cups.code).where(cups.co_organiser == me),
        select(entrants.c.tournament).where(entrants.c.player == me, ~entrants.c.is_removed),
        select(invites.c.tournament),
    )
    order = func.coalesce(cups.ended_at_ms, FOR_GOOD).desc(), cups.active_at_ms.desc(), cups.code
    latest = select(cups.code).where(cups.code.in_(codes)).order_by(*order).limit(OWN).cte()

    def count(*conditions: Any) -> Any:
        in_table = entrants.c.tournament == cups.code, _IS_IN_TABLE
        return select(func.count()).select_from(entrants).where(*in_table, *conditions).scalar_subquery()

    def rank(line: Any) -> Any:
        return tuple_(-line.points, -line.home, line.time_ms, line.number)

    return (
        select(*CUPS.columns, _HAS_TITLE.label("has_title"), invites.c.name.label("challenger"))
        .add_columns(*own.c["number", "has_left", "out_in", "tried", "races"], count().label("entered"))
        .add_columns(count(entrants.c.races > 0).label("placed"))
        .add_columns(count(entrants.c.races > 0, rank(entrants.c) < rank(own.c)).label("ahead"))
        .select_from(tournaments)
        .join(latest, latest.c.code == cups.code)
        .outerjoin(own, (own.c.tournament == cups.code) & (own.c.player == me) & ~own.c.is_removed)
        .outerjoin(invites, invites.c.tournament == cups.code)
        .order_by(*order)
    )


@statement
def _honours() -> Query:
    """It ranks as `Tournament.table` does."""
    cups, own, other = tournaments.c, entrants.alias(), entrants.alias()
    was_in = exists().where(other.c.tournament == cups.code, other.c.player == bindparam("viewer"))
    latest = (
        select(cups.code)
        .join(own, own.c.tournament == cups.code)
        .where(own.c.player == bindparam("player"), own.c.races > 0, cups.status == "finished")
        .where(~cups.is_league)
        .where(cups.public | was_in | (cups.organiser == bindparam("viewer")))
        .order_by(cups.ended_at_ms.desc())
        .limit(_HONOURS)
    )
    line = entrants.c
    order = line.points.desc(), line.home.desc(), line.time_ms, line.number
    place = func.row_number().over(partition_by=line.tournament, order_by=order).label("place")
    field = func.count().over(partition_by=line.tournament).label("field")
    placed = (
        select(line.tournament, line.player, place, field)
        .where(line.tournament.in_(latest), line.races > 0, _IS_IN_TABLE)
        .subquery()
    )
    found = select(cups.code, cups.settings, _HAS_TITLE, cups.ended_at_ms, placed.c.place, placed.c.field)
    theirs = found.join(placed, placed.c.tournament == cups.code).where(
        placed.c.player == bindparam("player")
    )
    return theirs.order_by(cups.ended_at_ms.desc())
