"""Tells a player that they have been challenged, or beaten in a challenge: now, or when they next come."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from sqlalchemy import bindparam, exists, select

from impatience_protocol import messages
from impatience_server.database.batch import Batch
from impatience_server.database.transaction import Query, Transaction, statement
from impatience_server.engine.rules.variants import VARIANTS
from impatience_server.features.tournaments.state import Tournament, Try
from impatience_server.features.tournaments.tables import alerts, tournaments
from impatience_server.node import Node
from impatience_server.notices import Notice
from impatience_server.outage import Outage
from impatience_server.records.players import is_listed
from impatience_server.records.tables import blocks, players

_TOLD_PLACES = 100  # whoever is further down than this is not told of each newcomer above them
_MOST_SENT = 3  # at once

IS_WELCOME = is_listed(alerts.c.rival) & ~exists().where(
    blocks.c.player == alerts.c.player, blocks.c.blocked == alerts.c.rival
)


class AlertsCame(Notice):
    players: list[str]


class _Item(NamedTuple):
    player: str
    tournament: str
    rival: str
    text: str


class Alerts:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._untold = Batch(node.database.read, _untold)
        self._mark_told = Batch(node.database.write, _mark_told)

    def start(self) -> None:
        self._node.notices.on(AlertsCame, lambda came: self._node.tasks.start(self.tell(came.players)))

    async def tell(self, ids: Iterable[str]) -> None:
        """Sends those of these players who are connected here what they have not been told."""
        if not self._node.database.is_down:
            await asyncio.gather(*(self._tell(player) for player in ids if self._node.connections.of(player)))

    async def _tell(self, player: str) -> None:
        with suppress(Outage):  # all are told when the database is back
            items = await self._untold.submit(player)
            if callers := self._node.connections.of(player):
                for caller in callers:
                    for item in items[-_MOST_SENT:]:
                        caller.send(messages.Announcement(item.text))
                await asyncio.gather(*map(self._mark_told.submit, items))


def invite(tx: Transaction, code: str, player: str, by: str) -> None:
    """It takes the place of any earlier invite from the same player."""
    tx.execute(alerts.delete().where(alerts.c.player == player, alerts.c.rival == by, alerts.c.is_invite))
    _note(tx, code, [player], by, is_invite=True)


def note_beaten(tx: Transaction, cup: Tournament, latest: Try, standing: list[Try]) -> None:
    mark = -latest.home, latest.home_ms
    behind = [cup.entrants[one.number] for one in standing[:_TOLD_PLACES] if (-one.home, one.home_ms) > mark]
    beaten = [entrant.player for entrant in behind if entrant.player and entrant.is_in]
    _note(tx, cup.code, beaten, cup.entrants[latest.number].player, is_invite=False)


def _note(tx: Transaction, code: str, ids: list[str], rival: str | None, *, is_invite: bool) -> None:
    if ids:
        row = {"tournament": code, "rival": rival, "is_invite": is_invite, "is_told": False}
        tx.upsert(alerts, [{"player": player, **row} for player in ids])
        tx.notify(AlertsCame(ids))


def _untold(tx: Transaction, ids: list[str]) -> list[list[_Item]]:
    found: dict[str, list[_Item]] = {player: [] for player in ids}
    for row in tx.execute(_untold_rows(), {"ids": ids, "now_ms": tx.now_ms}):
        game = VARIANTS[row.settings.variant].title
        what = f"challenged you at {game}" if row.is_invite else f"beaten you in a {game} challenge"
        found[row.player].append(
            _Item(row.player, row.tournament, row.rival, f"{row.name} has {what}. See My events.")
        )
    return [found[player] for player in ids]


def _mark_told(tx: Transaction, items: list[_Item]) -> list[None]:
    for item in items:
        same = (
            alerts.c.player == item.player,
            alerts.c.tournament == item.tournament,
            alerts.c.rival == item.rival,
        )
        tx.execute(alerts.update().where(*same).values(is_told=True))
    return [None] * len(items)


@statement
def _untold_rows() -> Query:
    return (
        select(
            *alerts.c["player", "tournament", "rival", "is_invite"], players.c.name, tournaments.c.settings
        )
        .join(players, players.c.id == alerts.c.rival)
        .join(tournaments, tournaments.c.code == alerts.c.tournament)
        .where(alerts.c.player.in_(bindparam("ids", expanding=True)), ~alerts.c.is_told, IS_WELCOME)
        .where(~alerts.c.is_invite | tournaments.c.ended_at_ms.is_(None))
        .order_by(tournaments.c.starts_at_ms)
    )
