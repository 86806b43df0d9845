"""The measures that a moderator or the operator can take. Each is stored with its audit entry."""

from collections.abc import Callable, Sequence
from functools import partial
from secrets import token_hex

from sqlalchemy import select

from impatience_protocol.errors import Code, Refused
from impatience_protocol.moderation import Action, Report
from impatience_protocol.requests import Moderate
from impatience_protocol.text import plain
from impatience_protocol.views import Named
from impatience_server.database.database import Database
from impatience_server.database.transaction import Transaction
from impatience_server.features.moderation import tables
from impatience_server.features.moderation.tables import audit_log, entry_id, reports
from impatience_server.records import names, players, races
from impatience_server.records.players import DAY_MS, FOR_GOOD, Account
from impatience_server.records.race_record import RaceRecord
from impatience_server.records.tables import runs
from impatience_server.room.guard import guard
from impatience_server.room.likeness import Words

NAME_FIXED_MS = 30 * DAY_MS
_VOIDS_AT_ONCE = 50  # in one write, so that a long career holds up no other write


async def execute(
    database: Database,
    asked: Moderate,
    moderator: Callable[[Transaction], Account | None] = lambda tx: None,
    words: Words | None = None,
) -> Action:
    """Acts, and voids whatever of a career one write left. Asking again finishes what was cut short."""
    action = await database.write(lambda tx: act(tx, asked, moderator(tx), words))
    if action.measure == "void" and action.player and not action.race:
        cheat = action.player.player
        race_ids = await database.read(partial(_standing_races, cheat))
        for start in range(0, len(race_ids), _VOIDS_AT_ONCE):
            await database.write(
                partial(_void_runs, cheat, race_ids[start : start + _VOIDS_AT_ONCE], action.by)
            )
    return action


def act(
    tx: Transaction, asked: Moderate, moderator: Account | None = None, words: Words | None = None
) -> Action:
    """Takes a measure and logs it, unless a request with that key has. No moderator means the operator."""
    entry = entry_id(moderator and moderator.id, asked.key or token_hex())
    if done := tx.execute(audit_log.select().where(audit_log.c.id == entry)).first():
        return tables.action_of(done)
    report = _open_report(tx, asked.report, moderator) if asked.report else None
    named = asked.player or (report.player.player if report else None)
    player = players.find(tx, named) if named else None
    race = asked.race or (report.race if report and asked.measure == "release" else None)
    if moderator and player and player.moderator:
        raise Refused(Code.NOT_ALLOWED, "Only the server's operator can act on a moderator.")
    action = Action(entry, tx.now_ms, asked.measure, _named(moderator), plain(asked.why), report=asked.report)
    match asked.measure:
        case "dismiss":
            if report is None:
                raise Refused(Code.MALFORMED, "Say which report to dismiss.")
        case "void" if race:
            _void_race(tx, _race(tx, race, moderator))
            action.race = race
        case "release":
            player, action.race = _release(tx, _race(tx, race, moderator), player), race
        case _ if player is None:
            raise Refused(Code.MALFORMED, f"Say which player to {asked.measure}.")
        case "void":
            _void_runs(player.id, _standing_races(player.id, tx)[:_VOIDS_AT_ONCE], action.by, tx)
        case "rename":
            action.name = _rename(tx, player, asked.name or "", words or Words())
        case "ban" | "mute":
            _restrain(tx, player, asked)
            action.for_s = asked.for_s
        case "unban":
            players.change(tx, player.id, banned_until_ms=0)
        case "unmute":
            players.change(tx, player.id, muted_until_ms=0)
    if report:
        _close(tx, report.id)
    action.player = _named(player)
    tx.insert(audit_log, [tables.action_row(action)])
    return action


def appoint(tx: Transaction, named: str, is_moderator: bool, why: str) -> Action:
    player = players.find(tx, named)
    players.change(tx, player.id, moderator=is_moderator, kept=True)
    action = Action(
        token_hex(6), tx.now_ms, "appoint" if is_moderator else "unappoint", None, why, _named(player)
    )
    tx.insert(audit_log, [tables.action_row(action)])
    return action


def _named(account: Account | None) -> Named | None:
    return Named(account.id, account.name) if account else None


def _open_report(tx: Transaction, report: str, moderator: Account | None) -> Report:
    is_open = reports.c.id == (report if report.isalnum() else ""), reports.c.open
    if (row := tx.execute(reports.select().where(*is_open)).first()) is None:
        raise Refused(Code.NOT_FOUND, "No open report has that id. Someone may have dealt with it.")
    if moderator and players.find(tx, row.player).moderator:
        raise Refused(Code.NOT_ALLOWED, "Only the server's operator can close a report of a moderator.")
    return tables.report_of(row)


def _close(tx: Transaction, report: str) -> None:
    tx.execute(reports.update().where(reports.c.id == report).values(open=False))


def _race(tx: Transaction, race: str | None, moderator: Account | None) -> RaceRecord:
    if race is None:
        raise Refused(Code.MALFORMED, "Say which race.")
    record = races.find(tx, race)
    if record.superseded_by:
        record = races.find(tx, record.superseded_by)
    if moderator and moderator.id in record.players:
        raise Refused(Code.NOT_ALLOWED, "You were in that race, so someone else must judge it.")
    return record


def _restrain(tx: Transaction, player: Account, asked: Moderate) -> None:
    """Bans or mutes. One that is there already stands if it is the longer."""
    until_ms = tx.now_ms + asked.for_s * 1000 if asked.for_s else FOR_GOOD
    if asked.measure == "ban":
        players.change(tx, player.id, banned_until_ms=max(until_ms, player.banned_until_ms))
    else:
        players.change(tx, player.id, muted_until_ms=max(until_ms, player.muted_until_ms))


def _rename(tx: Transaction, player: Account, typed: str, words: Words) -> str:
    if not plain(typed):
        raise Refused(Code.MALFORMED, "Say what the new name is.")
    names.claim(tx, player.id, name := guard("name", typed, words))
    players.change(tx, player.id, name_fixed_until_ms=tx.now_ms + NAME_FIXED_MS)
    return name


def _void_race(tx: Transaction, race: RaceRecord) -> None:
    if len(race.voided) == len(race.players) or not _counts(race):
        raise Refused(Code.NOT_FOUND, "That race counts for nothing, or is void already.")
    races.void(tx, race)


def _standing_races(player: str, tx: Transaction) -> Sequence[str]:
    """Newest first, so that each rating is wound back through the values that it had."""
    theirs = select(runs.c.race).where(runs.c.player == player, ~runs.c.void)
    return tx.scalars(theirs.order_by(runs.c.ended_at_ms.desc())).all()


def _void_runs(player: str, race_ids: Sequence[str], moderator: Named | None, tx: Transaction) -> None:
    """A rated race is void for both. In any other the rivals' runs stand. A moderator's own are left."""
    for race in (races.find(tx, race_id) for race_id in race_ids):
        stands = player in race.players and race.players.index(player) not in race.voided
        if stands and _counts(race) and not (moderator and moderator.player in race.players):
            races.void(tx, race, cheat=race.players.index(player))


def _counts(race: RaceRecord) -> bool:
    return bool(race.rated or race.fair or race.entered or race.part_of)


def _release(tx: Transaction, race: RaceRecord, whose: Account | None) -> Account | None:
    """Returns whose run it was."""
    seats = [s for s in race.held if s not in race.voided and (whose is None or race.players[s] == whose.id)]
    if len(seats) != 1:
        why = "has several held runs. Say whose" if seats else "has no such held run, or is void"
        raise Refused(Code.NOT_FOUND, f"That race {why}.")
    races.release(tx, race, seats[0])
    _close(
        tx, entry_id(race.earlier[seats[0]], 0) if seats[0] in race.earlier else entry_id(race.id, seats[0])
    )
    return players.find(tx, player) if (player := race.players[seats[0]]) else None
