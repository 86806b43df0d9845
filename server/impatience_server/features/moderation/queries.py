"""What a moderator looks up. Unlike a profile, it shows private races."""

import re

import sqlalchemy as sql
from msgspec.structs import replace

from impatience_protocol.errors import Code, Refused
from impatience_protocol.moderation import Action, Actions, Dossier, Meetings, Report, Reports
from impatience_protocol.players import RaceSummary
from impatience_protocol.views import Named
from impatience_server.database.transaction import Query, Transaction
from impatience_server.features.moderation.tables import (
    AUDIT_MS,
    REPORT_MS,
    action_of,
    audit_log,
    report_of,
    reports,
)
from impatience_server.records import players, races, tables
from impatience_server.records.players import how_long
from impatience_server.records.summaries import summaries
from impatience_server.records.tables import runs

PAGE = 50
RACES_SHOWN = 30
RACES_COUNTED = 200


def open_reports(tx: Transaction, after: str | None, most: int) -> Reports:
    key = reports.c.at_ms, reports.c.id
    page = _reports(tx).where(reports.c.open, sql.tuple_(*key) > _parse_after(after, 0)).order_by(*key)
    banned = page.join(tables.players, tables.players.c.id == reports.c.player).add_columns(
        tables.players.c.banned_until_ms
    )
    rows = tx.execute(banned.limit(most + 1))
    found = [replace(report_of(row), banned=how_long(row.banned_until_ms, tx.now_ms)) for row in rows]
    return Reports(found[:most], _next(found, most))


def logged_actions(tx: Transaction, after: str | None, most: int) -> Actions:
    key = audit_log.c.at_ms, audit_log.c.id
    page = (
        _actions(tx).where(sql.tuple_(*key) < _parse_after(after, 2**62)).order_by(*(c.desc() for c in key))
    )
    found = list(map(action_of, tx.execute(page.limit(most + 1))))
    return Actions(found[:most], _next(found, most))


def dossier(tx: Transaction, named: str) -> Dossier:
    player = players.find(tx, named)
    latest = (
        runs.select()
        .where(runs.c.player == player.id, ~runs.c.superseded)
        .order_by(runs.c.ended_at_ms.desc())
    )
    history = summaries(tx, tx.execute(latest.limit(RACES_COUNTED)).all())
    seats = {race.race: race.seat for race in history[:RACES_SHOWN]}
    reported = _reports(tx).where(reports.c.player == player.id).order_by(reports.c.at_ms.desc())
    done = _actions(tx).where(audit_log.c.player == player.id).order_by(audit_log.c.at_ms.desc())
    return Dossier(
        player.view(),
        how_long(player.banned_until_ms, tx.now_ms),
        how_long(player.muted_until_ms, tx.now_ms),
        history[:RACES_SHOWN],
        {race: record.pace(seats[race]) for race, record in races.load(tx, seats).items()},
        _meetings(history),
        list(map(report_of, tx.execute(reported.limit(PAGE)))),
        list(map(action_of, tx.execute(done.limit(PAGE)))),
    )


def _reports(tx: Transaction) -> Query:
    return reports.select().where(reports.c.at_ms > tx.now_ms - REPORT_MS)


def _actions(tx: Transaction) -> Query:
    return audit_log.select().where(audit_log.c.at_ms > tx.now_ms - AUDIT_MS)


def _parse_after(after: str | None, first_ms: int) -> tuple[int, str]:
    if not after:
        return first_ms, ""
    if found := re.fullmatch("([0-9]{1,15})-([0-9a-f]{12})", after):
        return int(found[1]), found[2]
    raise Refused(Code.MALFORMED, "`after` must be the `next` of an earlier page.")


def _next(found: list[Report] | list[Action], most: int) -> str | None:
    return f"{found[most - 1].at_ms}-{found[most - 1].id}" if len(found) > most else None


def _meetings(history: list[RaceSummary]) -> list[Meetings]:
    by_rival: dict[str, Meetings] = {}
    for race in history:
        for rival in race.rivals if race.rated else ():
            named = Named(rival.player or "", rival.name)
            met = by_rival.setdefault(named.player, Meetings(named, 0, 0, 0))
            met.races += 1
            met.wins += race.place < rival.place
            met.points += race.rating.after - race.rating.before if race.rating else 0
    return sorted(by_rival.values(), key=lambda met: -met.races)[:RACES_SHOWN]
