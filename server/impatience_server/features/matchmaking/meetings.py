"""How often two players have been rated against each other lately."""

from collections.abc import Iterable

from sqlalchemy import BigInteger, Column, Text, select

from impatience_server.database.schema import Schema, required
from impatience_server.database.transaction import Transaction
from impatience_server.records.events import Sweep
from impatience_server.records.players import hash_of
from impatience_server.upgrade.events import OldMeetings

SCHEMA = Schema("matchmaking")

meetings = SCHEMA.table(
    "meetings",
    Column("pair", Text, primary_key=True),
    Column("room", Text, primary_key=True),
    required("until_at_ms", BigInteger),
)

Meeting = tuple[str, str, int]  # the pair, their room, and for how many ms it counts


def pair_of(players: Iterable[str]) -> str:
    return hash_of("".join(sorted(players)))[:24]


def count_meetings(tx: Transaction, pairs: list[str]) -> list[int]:
    recent = select(meetings.c.pair).where(meetings.c.pair.in_(pairs), meetings.c.until_at_ms > tx.now_ms)
    found = tx.scalars(recent).all()
    return [found.count(pair) for pair in pairs]


def add_meetings(tx: Transaction, new: list[Meeting]) -> list[None]:
    """Stores each, unless it counts for longer already."""
    known = tx.execute(meetings.select().where(meetings.c.pair.in_([pair for pair, _, _ in new])))
    until = {(row.pair, row.room): row.until_at_ms for row in known}
    for pair, room, for_ms in new:
        until[pair, room] = max(until.get((pair, room), 0), tx.now_ms + for_ms)
    tx.upsert(
        meetings, [{"pair": pair, "room": room, "until_at_ms": ms} for (pair, room), ms in until.items()]
    )
    return [None] * len(new)


@SCHEMA.on(OldMeetings)
def _take_over(tx: Transaction, old: OldMeetings) -> None:
    add_meetings(tx, [(pair, room, until_at_ms - tx.now_ms) for pair, room, until_at_ms in old.meetings])


@SCHEMA.on(Sweep)
def _expire(tx: Transaction, _: Sweep) -> None:
    tx.execute(meetings.delete().where(meetings.c.until_at_ms <= tx.now_ms))
