"""Queries across tournaments: the public list, a player's places, and which ones need a director."""

from sqlalchemy import bindparam, case, exists, func, select

from impatience_protocol.players import Honour
from impatience_protocol.tournaments import TournamentListing
from impatience_server.database.transaction import Query, Transaction, statement
from impatience_server.features.tournaments import decide, views
from impatience_server.features.tournaments.state import Tournament
from impatience_server.features.tournaments.storage import CUPS
from impatience_server.features.tournaments.tables import entrants, tournaments
from impatience_server.records.players import FOR_GOOD, is_listed
from impatience_server.records.tables import players

LISTED = 20
LISTED_OF_ONE = 3  # organiser

_HONOURS = 20

_IS_IN_TABLE = ~entrants.c.is_removed & (entrants.c.player.is_(None) | is_listed(entrants.c.player))
_HAS_TITLE = tournaments.c.organiser.is_(None) | is_listed(tournaments.c.organiser)


def listed(tx: Transaction) -> list[TournamentListing]:
    """The public ones that are on, and then those to come, soonest first."""
    listings = []
    for *row, count in tx.execute(_listed(), {"now_ms": tx.now_ms}):
        cup = Tournament(*row)
        listings.append(
            TournamentListing(cup.code, cup.settings, cup.status, count, *views.progress(cup, tx.now_ms))
        )
    return sorted(listings, key=lambda one: (one.status == "open", one.settings.starts_at_ms or FOR_GOOD))


def honours(tx: Transaction, player: str, viewer: str) -> list[Honour]:
    """One that was not public shows only to those who were in it, as a private race does."""
    rows = tx.execute(_honours(), {"player": player, "viewer": viewer, "now_ms": tx.now_ms})
    return [
        Honour(code, (settings if has_title else decide.untitled(settings)).title, *figures)
        for code, settings, has_title, *figures in rows
    ]


def made_by(tx: Transaction, organiser: str, request: str) -> str | None:
    """The code of the one that this request has made, if it has."""
    cups = tournaments.c
    return tx.scalars(select(cups.code).where(cups.organiser == organiser, cups.request == request)).first()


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
        (cups.schedule.is_not(None), 0),
        else_=func.row_number().over(partition_by=cups.source, order_by=(few.c.own, *urgency)),
    )
    count = select(func.count()).where(entrants.c.tournament == cups.code, _IS_IN_TABLE).scalar_subquery()
    shown = select(*CUPS.columns, count).join(few, few.c.code == cups.code).where(few.c.own <= LISTED_OF_ONE)
    return shown.order_by(turn, *urgency).limit(LISTED)


@statement
def _honours() -> Query:
    """It ranks as `Tournament.table` does."""
    cups, own, other = tournaments.c, entrants.alias(), entrants.alias()
    was_in = exists().where(other.c.tournament == cups.code, other.c.player == bindparam("viewer"))
    latest = (
        select(cups.code)
        .join(own, own.c.tournament == cups.code)
        .where(own.c.player == bindparam("player"), own.c.races > 0, cups.status == "finished")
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
