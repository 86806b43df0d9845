"""Files reports, both players' and the server's own, and takes them and the audit log away in time."""

from secrets import token_hex

from impatience_protocol.moderation import NOTE_LENGTH, Action, Report
from impatience_protocol.views import Named
from impatience_server.database.transaction import Transaction
from impatience_server.features.moderation import tables
from impatience_server.features.moderation.tables import NOBODY, SCHEMA, audit_log, entry_id, reports
from impatience_server.records.events import Moderated, PlayerErased, RacesRecorded, Sweep
from impatience_server.upgrade.events import OldModeration

LINES_KEPT = 20

_MOST_TEXT = 4 * NOTE_LENGTH  # of one player's reports that have been merged


def file_report(tx: Transaction, report: Report) -> None:
    """Stores a report. One that repeats its author's open one adds its words and evidence to that."""
    assert report.by
    is_same = reports.c.author == report.by.player, reports.c.player == report.player.player, reports.c.open
    is_alike = reports.c.reason == report.reason, reports.c.race.is_not_distinct_from(report.race)
    if tx.execute(reports.select().where(reports.c.id == report.id)).first():
        return
    if row := tx.execute(reports.select().where(*is_same, *is_alike)).first():
        first = tables.report_of(row)
        first.text = (
            first.text if report.text in first.text else f"{first.text} {report.text}".strip()[:_MOST_TEXT]
        )
        first.chat = [*first.chat, *(line for line in report.chat if line not in first.chat)][
            : 4 * LINES_KEPT
        ]
        first.pace, report = report.pace, first
    tx.upsert(reports, [tables.report_row(report)])


@SCHEMA.on(RacesRecorded)
def _flag_fast_runs(tx: Transaction, recorded: RacesRecorded) -> None:
    """A run that is only practice is nobody's concern, and an earlier run was flagged when it was made."""
    flags = []
    for race in recorded.races:
        for seat in sorted({*race.held, *race.doubtful} - set(race.earlier)):
            if (player := race.players[seat]) and (race.entered or len(race.players) > 1):
                reason, named = (
                    "held" if seat in race.held else "fast",
                    Named(player, race.replay.racers[seat].name),
                )
                flags.append(
                    Report(
                        entry_id(race.id, seat),
                        race.ended_at_ms,
                        reason,
                        named,
                        race=race.id,
                        pace=race.pace(seat),
                    )
                )
    tx.upsert(reports, list(map(tables.report_row, flags)))


@SCHEMA.on(Moderated)
def _log(tx: Transaction, moderated: Moderated) -> None:
    tx.insert(audit_log, [tables.action_row(moderated.action)])


@SCHEMA.on(PlayerErased)
def _forget(tx: Transaction, erased: PlayerErased) -> None:
    """Reports of them go. Their own lose their words, and the log keeps what was done but not to whom."""
    player, name = erased.player, NOBODY.name
    tx.execute(reports.update().where(reports.c.author == player).values(author_name=name, text=""))
    tx.execute(audit_log.update().where(audit_log.c.player == player).values(player_name=name, name=None))
    tx.execute(audit_log.update().where(audit_log.c.author == player).values(author_name=name))
    if erased.by_operator:
        tx.insert(audit_log, [tables.action_row(Action(token_hex(6), tx.now_ms, "delete", None, "", NOBODY))])


@SCHEMA.on(OldModeration)
def _take_over(tx: Transaction, old: OldModeration) -> None:
    tx.insert(reports, list(map(tables.report_row, old.reports)))
    tx.insert(audit_log, list(map(tables.action_row, old.actions)))


@SCHEMA.on(Sweep)
def _expire(tx: Transaction, _: Sweep) -> None:
    tx.execute(reports.delete().where(reports.c.at_ms <= tx.now_ms - tables.REPORT_MS))
    tx.execute(audit_log.delete().where(audit_log.c.at_ms <= tx.now_ms - tables.AUDIT_MS))
