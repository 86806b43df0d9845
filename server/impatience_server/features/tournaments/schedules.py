"""Tournaments that repeat: the operator's arenas, and players' weekly events. The next is announced."""

from random import Random
from typing import NamedTuple

from msgspec import convert
from msgspec.structs import asdict, replace
from sqlalchemy import bindparam, exists, select

from impatience_protocol.invites import CODE_LETTERS, TOURNAMENT_CODE_LENGTH
from impatience_protocol.tournaments import WEEK_S, TournamentOptions, TournamentSettings
from impatience_server.database.transaction import Transaction
from impatience_server.features.tournaments import decide, storage, times
from impatience_server.features.tournaments.state import Tournament
from impatience_server.features.tournaments.tables import schedules, tournaments
from impatience_server.live.store.buckets import DAY_MS
from impatience_server.records.tables import players

ABSENT_DAYS = 60  # after which an organiser's event is repeated no more

_IS_ANNOUNCED = exists().where(
    tournaments.c.schedule == schedules.c.key, tournaments.c.starts_at_ms > bindparam("now_ms")
)
_UNANNOUNCED = schedules.select().where(~_IS_ANNOUNCED).order_by(schedules.c.key)


class Schedule(NamedTuple):
    key: str
    options: TournamentOptions
    first_at_ms: int
    every_ms: int
    organiser: str | None = None

    @property
    def zone(self) -> str:
        return self.options.get("time_zone", "UTC")

    def next_at_ms(self, now_ms: int) -> int:
        steps = times.next_step(self.first_at_ms, self.every_ms, self.zone, now_ms)
        return times.after(self.first_at_ms, self.every_ms, steps, self.zone)

    def next_settings(self, now_ms: int) -> TournamentSettings:
        return decide.settings_from(self.options | {"starts_at_ms": self.next_at_ms(now_ms)}, now_ms)


def new_code(random: Random) -> str:
    return "".join(random.choices(CODE_LETTERS, k=TOURNAMENT_CODE_LENGTH))


def operators(tx: Transaction) -> list[Schedule]:
    own = schedules.select().where(schedules.c.organiser.is_(None))
    return [Schedule(*row) for row in tx.execute(own.order_by(schedules.c.key))]


def unannounced(tx: Transaction) -> list[Schedule]:
    return [Schedule(*row) for row in tx.execute(_UNANNOUNCED, {"now_ms": tx.now_ms})]


def announce(tx: Transaction, random: Random) -> None:
    """Makes the next tournament of each schedule that has none."""
    for schedule in unannounced(tx):
        settings = schedule.next_settings(tx.now_ms)
        cup = Tournament(new_code(random), new_code(random), settings, schedule.organiser, tx.now_ms)
        cup.schedule = schedule.key
        if schedule.organiser is None:
            storage.insert(tx, cup)
        elif not _hand_on(tx, cup):
            remove(tx, schedule.key)


def follow(tx: Transaction, cup: Tournament, random: Random) -> None:
    """Makes, changes or ends a player's schedule, as the settings of its coming tournament say."""
    settings = cup.settings
    if settings.weekly and settings.starts_at_ms and cup.organiser:
        cup.schedule = cup.schedule or new_code(random)
        options = convert(asdict(settings), TournamentOptions)
        weekly = Schedule(cup.schedule, options, settings.starts_at_ms, WEEK_S * 1000, cup.organiser)
        tx.upsert(schedules, [weekly._asdict()])
    elif cup.schedule:
        remove(tx, cup.schedule)
        cup.schedule = None


def put(tx: Transaction, schedule: Schedule, random: Random) -> None:
    """Stores the operator's schedule. An arena announced under its title takes the new terms."""

    def change(cup: Tournament, now_ms: int) -> None:
        cup.settings = schedule.next_settings(now_ms)

    tx.upsert(schedules, [schedule._asdict()])
    is_its = tournaments.c.schedule == schedule.key
    tx.execute(tournaments.update().where(is_its, tournaments.c.status == "cancelled").values(schedule=None))
    for row in tx.execute(tournaments.select().where(is_its, tournaments.c.status == "open")).all():
        storage.execute_one(tx, storage.Command(row.code, change))
    announce(tx, random)


def remove(tx: Transaction, key: str) -> bool:
    return bool(tx.execute(schedules.delete().where(schedules.c.key == key)).rowcount)


def _hand_on(tx: Transaction, new: Tournament) -> bool:
    """Stores next week's event in place of the last, unless that was cancelled or its organiser has gone."""
    organiser = tx.execute(players.select().where(players.c.id == new.organiser)).one()
    is_gone = organiser.banned_until_ms > tx.now_ms or organiser.seen_day < tx.now_ms // DAY_MS - ABSENT_DAYS
    row = tx.execute(
        select(*tournaments.c["code", "source"]).where(tournaments.c.schedule == new.schedule)
    ).first()

    def hand_on(last: Tournament, now_ms: int) -> None:
        if last.settings.weekly and last.status != "cancelled" and not is_gone:
            last.successor, new.co_organiser = new.code, last.co_organiser
        last.settings, last.schedule = replace(last.settings, weekly=False), None

    if row is None or storage.execute_one(tx, storage.Command(row.code, hand_on)).successor != new.code:
        return False
    storage.insert(tx, new, source=row.source)
    return True
