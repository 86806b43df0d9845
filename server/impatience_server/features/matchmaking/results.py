"""Tells players of the quick matches that were decided while they were elsewhere.

A result is sent when it comes, and again on each new connection, until a client says that it has shown it.
"""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple

from sqlalchemy import BigInteger, Column, ForeignKey, Index, Text, bindparam, tuple_

from impatience_protocol import messages
from impatience_protocol.players import RaceSummary
from impatience_server.connections import Online
from impatience_server.database.batch import Batch
from impatience_server.database.schema import required
from impatience_server.database.transaction import Query, Transaction, statement
from impatience_server.engine.rules.variants import VARIANTS
from impatience_server.features.matchmaking.meetings import SCHEMA
from impatience_server.node import Node
from impatience_server.notices import Notice
from impatience_server.outage import Outage
from impatience_server.records.events import RacesRecorded, Sweep
from impatience_server.records.players import DAY_MS
from impatience_server.records.summaries import summaries
from impatience_server.records.tables import player_column, runs
from impatience_server.room.stakes import WALKOVER

KEPT_DAYS = 90
MOST_SENT = 10  # at once, which are the newest

unseen_results = SCHEMA.table(
    "unseen_results",
    player_column(primary_key=True),
    Column("race", Text, ForeignKey("races.id"), primary_key=True),
    required("at_ms", BigInteger),
    Index("unseen_results_by_age", "at_ms"),
)


class Due(NamedTuple):
    """A result that a player has yet to see. They see it anyway if they are in its `room`."""

    player: str
    race: str
    room: str = ""


class ResultsCame(Notice):
    results: list[Due]


class Results:
    def __init__(self, node: Node) -> None:
        self.mark_seen = Batch(node.database.write, _mark_seen).submit
        self._node = node
        self._unseen = Batch(node.database.read, unseen)

    def start(self) -> None:
        self._node.notices.on(ResultsCame, self._came)

    async def tell(self, callers: Iterable[Online]) -> None:
        """Sends each connection the results that its player has not seen."""

        async def tell_one(caller: Online) -> None:
            with suppress(Outage):  # all are told again when the database is back
                for result in await self._unseen.submit(caller.actor.player):
                    caller.send(result)

        if not self._node.database.is_down:
            await asyncio.gather(*map(tell_one, callers))

    def _came(self, came: ResultsCame) -> None:
        for due in came.results:
            callers = self._node.connections.of(due.player)
            if any(caller.is_in(due.room) for caller in callers):
                self._node.tasks.start(self.mark_seen(due))
            elif callers:
                self._node.tasks.start(self.tell(callers))


def announce(tx: Transaction, results: list[Due]) -> None:
    if results:
        tx.upsert(unseen_results, [{"player": r.player, "race": r.race, "at_ms": tx.now_ms} for r in results])
        tx.notify(ResultsCame(results))


def unseen(tx: Transaction, players: list[str]) -> list[list[messages.MatchResult]]:
    """For each player, oldest first."""
    by_player: dict[str, list[Any]] = {player: [] for player in players}
    for run in tx.execute(_unseen_runs(), {"players": players}):
        by_player[run.player].append(run)
    return [_worded(tx, by_player[player][-MOST_SENT:]) for player in players]


@statement
def _unseen_runs() -> Query:
    unseen = unseen_results.c
    is_theirs = (unseen.race == runs.c.race) & (unseen.player == runs.c.player)
    query = runs.select().join(unseen_results, is_theirs).where(unseen.player.in_(bindparam("players")))
    return query.order_by(unseen.at_ms, runs.c.race)


def _worded(tx: Transaction, rows: list[Any]) -> list[messages.MatchResult]:
    both = zip(summaries(tx, rows), rows, strict=True) if rows else ()
    return [messages.MatchResult(run, _sentence(run, counts=row.counts)) for run, row in both]


def _sentence(run: RaceSummary, *, counts: bool) -> str:
    game = VARIANTS[run.variant].title
    if not run.rivals:
        return f"Nobody raced your {game} recording in time, so it is unrated."
    rival = run.rivals[0]
    if run.note in ("void", "called off"):
        outcome = f"Your {game} match with {rival.name} is {run.note}."
    elif run.place == rival.place:
        outcome = f"You tied with {rival.name} at {game}."
    else:
        who = f"You beat {rival.name}" if run.place < rival.place else f"{rival.name} beat you"
        most, fewest = max(run.home, rival.home), min(run.home, rival.home)
        margin = f"{most} home to {fewest}" if most > fewest else f"reaching {most} home first"
        outcome = f"{who} at {game}, {margin}."
    if run.held:
        outcome += " Your run is held, since it was faster than a person can play."
    if run.rating and run.rating.after != run.rating.before:
        return f"{outcome} Your rating went from {run.rating.before} to {run.rating.after}."
    if run.rating and not counts and run.place < rival.place:
        return f"{outcome} {WALKOVER}"
    return f"{outcome} Your rating is unchanged."


def _mark_seen(tx: Transaction, seen: list[Due]) -> list[None]:
    key = tuple_(unseen_results.c.player, unseen_results.c.race)
    is_theirs = unseen_results.c.player.in_([due.player for due in seen])  # for the index
    tx.execute(unseen_results.delete().where(is_theirs, key.in_([(due.player, due.race) for due in seen])))
    return [None] * len(seen)


@SCHEMA.on(RacesRecorded)
def _announce_matches(tx: Transaction, recorded: RacesRecorded) -> None:
    matches = [race for race in recorded.races if race.rated or race.earlier]
    announce(tx, [Due(player, race.id, race.room) for race in matches for player in race.players if player])


@SCHEMA.on(Sweep)
def _expire(tx: Transaction, _: Sweep) -> None:
    tx.execute(unseen_results.delete().where(unseen_results.c.at_ms <= tx.now_ms - KEPT_DAYS * DAY_MS))
