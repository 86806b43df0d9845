"""Reports, and the audit log of what moderators have done. Names in them are as they were at the time."""

from typing import Any

import msgspec
from sqlalchemy import BigInteger, Boolean, Column, Index, Integer, Row, Text

from impatience_protocol.moderation import Action, Pace, Report
from impatience_protocol.views import ChatLine, Named
from impatience_server.database.schema import Schema, required
from impatience_server.records.players import DAY_MS, DELETED_NAME, hash_of
from impatience_server.records.tables import player_column

REPORT_MS = 90 * DAY_MS
AUDIT_MS = 365 * DAY_MS

SCHEMA = Schema("moderation")

reports = SCHEMA.table(
    "reports",
    Column("id", Text, primary_key=True),
    required("at_ms", BigInteger),
    required("open", Boolean),
    required("reason", Text),
    player_column(),
    required("player_name", Text),
    player_column("author", outlives=True),
    Column("author_name", Text),  # null for the server
    required("text", Text),
    Column("race", Text),
    required("evidence", Text),  # the pace and the chat, as JSON
    Index("reports_in_queue", "open", "at_ms", "id"),
    Index("reports_of_player", "player", "at_ms"),
    Index("reports_by_author", "author"),
)

audit_log = SCHEMA.table(
    "audit_log",
    Column("id", Text, primary_key=True),
    required("at_ms", BigInteger),
    required("measure", Text),
    required("why", Text),
    player_column(outlives=True),
    Column("player_name", Text),
    player_column("author", outlives=True),
    Column("author_name", Text),  # null for the operator
    Column("race", Text),
    Column("report", Text),
    Column("for_s", Integer),
    Column("name", Text),
    Index("audit_log_in_order", "at_ms", "id"),
    Index("audit_log_of_player", "player", "at_ms"),
    Index("audit_log_by_author", "author"),
)

NOBODY = Named("", DELETED_NAME)


def entry_id(*parts: object) -> str:
    """The same for a report or an action that is made again."""
    return hash_of(repr(parts))[:12]


def report_row(report: Report) -> dict[str, Any]:
    own = {name: getattr(report, name) for name in ("id", "at_ms", "open", "reason", "text", "race")}
    evidence = msgspec.json.encode((report.pace, report.chat)).decode()
    return own | _columns("player", report.player) | _columns("author", report.by) | {"evidence": evidence}


def action_row(action: Action) -> dict[str, Any]:
    own = {
        name: getattr(action, name)
        for name in ("id", "at_ms", "measure", "why", "race", "report", "for_s", "name")
    }
    return own | _columns("player", action.player) | _columns("author", action.by)


def report_of(row: Row[*tuple[Any, ...]]) -> Report:
    pace, chat = msgspec.json.decode(row.evidence, type=tuple[Pace | None, list[ChatLine]])
    player, by = Named(row.player, row.player_name), _named(row.author, row.author_name)
    return Report(row.id, row.at_ms, row.reason, player, by, row.text, row.race, pace, chat, row.open)


def action_of(row: Row[*tuple[Any, ...]]) -> Action:
    by, player = _named(row.author, row.author_name), _named(row.player, row.player_name)
    return Action(
        row.id, row.at_ms, row.measure, by, row.why, player, row.race, row.report, row.for_s, row.name
    )


def _columns(role: str, named: Named | None) -> dict[str, str | None]:
    return {role: named.player or None if named else None, f"{role}_name": named.name if named else None}


def _named(player: str | None, name: str | None) -> Named | None:
    return None if name is None else Named(player or "", name)
