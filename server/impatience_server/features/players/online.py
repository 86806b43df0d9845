"""Keeps a node's connections true to their players' accounts, and those accounts' session entries fresh.

A notice only names the players to read again. All are read again each minute, and whenever notices may have
been lost, so no ban is missed.
"""

import asyncio
from collections.abc import Iterable
from functools import partial
from itertools import islice

from impatience_protocol.errors import Close
from impatience_server.connections import Online
from impatience_server.database.batch import BATCH
from impatience_server.live import sessions
from impatience_server.node import Node
from impatience_server.outage import Outage
from impatience_server.records import players
from impatience_server.records.players import Account, AccountsChanged, how_long

DELETED = "This player has been deleted."
CHECK_S = 60

_RETRY_S = 0.5


class OnlineAccounts:
    def __init__(self, node: Node) -> None:
        self.changes = 0  # goes up whenever any account may have changed
        self._node = node
        self._accounts: dict[str, Account] = {}  # as last read, of those who are connected here
        self._unchecked: dict[str, None] = {}
        self._unsaved: dict[str, Account] = {}
        self._has_work = asyncio.Event()
        node.notices.on(AccountsChanged, lambda notice: self._changed(notice.players))

    def start(self) -> None:
        self._node.tasks.start(self._work())
        self._node.tasks.repeat(CHECK_S, self._check_all)

    def arrived(self, account: Account, changes: int) -> None:
        """Takes a new connection's account. `changes` is as it was before that was read."""
        self._accounts[account.id] = self._unsaved[account.id] = account
        if changes != self.changes:
            self._unchecked[account.id] = None
        self._has_work.set()

    def left(self, player: str) -> None:
        if not self._node.connections.of(player):
            self._accounts.pop(player, None)

    def check_all(self) -> None:
        # While the database is down, what is known keeps their session entries alive.
        self._unsaved |= {p: account for p, account in self._accounts.items() if p not in self._unchecked}
        self._unchecked |= dict.fromkeys(self._accounts)
        self.changes += 1
        self._has_work.set()

    def apply(self, player: str, account: Account | None) -> None:
        """Brings the player's connections here in line with their account, which is None if it is erased."""
        # A new connection may have brought this account already, and left the player's others behind.
        has_changed = self._accounts.get(player, account) != account
        for caller in self._node.connections.of(player):
            if caller.parting:  # it is closed as soon as it has been answered
                continue
            if closing := self._closing(caller, account):
                caller.close(*closing)
            elif account:
                has_changed |= caller.adopt(account)
        if account and has_changed:
            self._accounts[player] = account
            for feature in self._node.features.values():
                feature.account_changed(account)

    def _changed(self, ids: Iterable[str]) -> None:
        self.changes += 1
        for player in ids:
            unsaved = self._unsaved.pop(player, None)
            if unsaved or player in self._accounts:
                self._unchecked[player] = None
                self._has_work.set()

    async def _check_all(self) -> None:
        self.check_all()

    async def _work(self) -> None:
        while await self._has_work.wait():
            self._has_work.clear()
            try:
                if self._unchecked and not self._node.database.is_down:
                    await self._check(list(islice(self._unchecked, BATCH)))
                if some := [self._unsaved.pop(player) for player in list(islice(self._unsaved, BATCH))]:
                    await sessions.save(self._node.store, some)
            except Outage:
                await asyncio.sleep(_RETRY_S)
            if self._unsaved or (self._unchecked and not self._node.database.is_down):
                self._has_work.set()

    async def _check(self, ids: list[str]) -> None:
        before = {player: self._accounts.get(player) for player in ids}
        for player in ids:
            del self._unchecked[player]
        try:
            found = await self._node.database.read(partial(players.load, ids=ids))
        except Outage:
            self._unchecked |= dict.fromkeys(ids)
            raise
        for player in ids:
            if (
                self._accounts.get(player) is not before[player]
            ):  # a device may have been linked since the read
                self._unchecked[player] = None
            else:
                self.apply(player, found.get(player))
        self._unsaved |= {player: found[player] for player in found if player not in self._unchecked}
        if erased := [player for player in ids if player not in found]:
            await sessions.forget(self._node.store, erased)

    def _closing(self, caller: Online, account: Account | None) -> tuple[int, str] | None:
        if account is None:
            return Close.SIGNED_OUT, DELETED
        if banned := how_long(account.banned_until_ms, self._node.store.now_ms()):
            return Close.BANNED, f"You are banned from this server {banned}."
        device = next((one for one in account.devices if one.id == caller.actor.device), None)
        if device is None:
            return Close.SIGNED_OUT, players.SIGNED_OUT
        if caller.actor.token_hash not in (device.token_hash, device.next_token_hash):
            return Close.MOVE_ON, "This device has a new token."
        return None
