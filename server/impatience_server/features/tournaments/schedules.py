"""Arenas that the operator has scheduled to repeat. The next of each is always open for entries."""

from random import Random
from typing import NamedTuple

from sqlalchemy import bindparam, exists

from impatience_protocol.invites import CODE_LETTERS, TOURNAMENT_CODE_LENGTH
from impatience_protocol.tournaments import TournamentOptions, TournamentSettings
from impatience_server.database.transaction import Transaction
from impatience_server.features.tournaments import decide, storage
from impatience_server.features.tournaments.state import Tournament
from impatience_server.features.tournaments.tables import schedules, tournaments

_IS_ANNOUNCED = exists().where(
    tournaments.c.schedule == schedules.c.title, tournaments.c.starts_at_ms > bindparam("now_ms")
)
_UNANNOUNCED = schedules.select().where(~_IS_ANNOUNCED).order_by(schedules.c.title)


class Schedule(NamedTuple):
    title: str
    options: TournamentOptions
    first_at_ms: int
    every_ms: int

    def next_at_ms(self, now_ms: int) -> int:
        return self.first_at_ms + max((now_ms - self.first_at_ms) // self.every_ms + 1, 0) * self.every_ms

    def next_settings(self, now_ms: int) -> TournamentSettings:
        return decide.settings_from(self.options | {"starts_at_ms": self.next_at_ms(now_ms)}, now_ms)


def new_code(random: Random) -> str:
    return "".join(random.choices(CODE_LETTERS, k=TOURNAMENT_CODE_LENGTH))


def every(tx: Transaction) -> list[Schedule]:
    return [Schedule(*row) for row in tx.execute(schedules.select().order_by(schedules.c.title))]


def unannounced(tx: Transaction) -> list[Schedule]:
    return [Schedule(*row) for row in tx.execute(_UNANNOUNCED, {"now_ms": tx.now_ms})]


def announce(tx: Transaction, random: Random) -> None:
    """Makes the next arena of each schedule that has none."""
    for schedule in unannounced(tx):
        cup = Tournament(
            new_code(random), new_code(random), schedule.next_settings(tx.now_ms), None, tx.now_ms
        )
        storage.insert(tx, cup, schedule=schedule.title)


def put(tx: Transaction, schedule: Schedule, random: Random) -> None:
    """Stores a schedule. An arena announced under its title takes the new terms, with its entrants."""

    def change(cup: Tournament, now_ms: int) -> None:
        cup.settings = schedule.next_settings(now_ms)

    tx.upsert(schedules, [schedule._asdict()])
    is_its = tournaments.c.schedule == schedule.title
    tx.execute(tournaments.update().where(is_its, tournaments.c.status == "cancelled").values(schedule=None))
    for row in tx.execute(tournaments.select().where(is_its, tournaments.c.status == "open")).all():
        storage.execute_one(tx, storage.Command(row.code, change))
    announce(tx, random)


def remove(tx: Transaction, title: str) -> bool:
    return bool(tx.execute(schedules.delete().where(schedules.c.title == title)).rowcount)
