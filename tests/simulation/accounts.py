"""Bans, deletions and sign-outs: how they come about in a run, and that each stands."""

import asyncio
from contextlib import suppress
from functools import partial

from impatience_client import Refused, connect
from impatience_protocol import messages
from impatience_protocol.requests import Moderate
from impatience_server.database.schema import METADATA
from impatience_server.features.moderation import actions
from impatience_server.outage import Outage
from impatience_server.records import players
from tests.simulation.network import FaultyStore

_NOTICED_S = 8  # for a node to learn that the database is back
_KEPT_AS_EVIDENCE = ("audit_log",)


class Accounts:
    """A token is barred from the moment that whoever barred it is told so."""

    def __init__(self, world):
        self.tokens = {}  # token: its player and device
        self.barred = {}  # (player, device or None for all): since when
        self.erased = set()
        self.store = FaultyStore("admin", world, world.loop.outside)
        self._world, self._rng = world, world.rng
        self._at_risk = set()  # as `barred`, from the moment that it is tried

    # What the operator and the players do. Each takes a host and a time, as a fault does.

    async def ban(self, host, for_s):
        if player := self._someone():
            await self._bar("ban", player.id, None, self.admin_ban(player.id))

    async def erase(self, host, for_s):
        if player := self._someone():
            erase = partial(players.erase, ids=[player.id], by_operator=True)
            await self._bar("deletion", player.id, None, self._operate(erase))

    async def delete(self, host, for_s):
        if player := self._someone():
            await self._bar("deletion", player.id, None, player.delete())

    async def sign_out(self, host, for_s):
        """A player links a phone. One of their two devices then signs the other out."""
        if player := self._someone():
            with suppress(Refused):
                async with connect(self._url(), code=(await player.link_code()).code) as phone:
                    await asyncio.sleep(for_s / 4)
                    staying, going = self._rng.sample([player, phone], 2)
                    device = self.tokens[going.token][1]
                    await self._bar("sign-out", player.id, device, staying.sign_out(device))

    async def admin_ban(self, player):
        self._at_risk.add((player, None))
        asked = Moderate(0, "ban", "", player, key=self._rng.randbytes(8).hex())
        await self._operate(partial(actions.act, asked=asked))

    async def _operate(self, work):
        """Runs an admin command, again and again until it is done."""
        while True:
            data = self._world.disk.data(self.store, self._rng)
            with suppress(Outage):
                await self.store.open()
                return await data.database.write(work)
            await asyncio.sleep(0.3)

    async def _bar(self, kind, player, device, doing):
        self._at_risk.add((player, device))
        with suppress(Refused):
            await doing
            self._world.trace("BARRED", kind, player, device)
            self._world.auditor.seen[kind] += 1
            self.barred.setdefault((player, device), self._world.loop.now)
            if kind == "deletion":
                self.erased.add(player)
            for token in [token for token in self.tokens if self._is_in(self.barred, token)]:
                await asyncio.sleep(self._rng.random() * 3 * self._world.pace_s)
                await self._refusal(token)

    async def _refusal(self, token, retry_s=0):
        """Signs in under a new name, which is a write."""
        try:
            name = f"back {self._rng.randrange(100)}"
            async with connect(self._url(), token=token, name=name, retry_s=retry_s):
                return None
        except Refused as refusal:
            return refusal.code

    def _someone(self):
        known = [person.player for person in self._world.people if person.player]
        return self._rng.choice(known) if known else None

    def _url(self):
        return f"ws://node:{self._rng.randint(1, len(self._world.hosts))}"

    # Checks

    def sent(self, wire, request, message):
        actor, world = wire.session.actor, self._world
        if isinstance(message, messages.Welcome):
            self.tokens[message.token] = actor.player, actor.device
            is_up = max(world.disk.troubles.values()) < max(wire.opened_at - _NOTICED_S, 0.001)
            if is_up and wire.host.is_steady:
                barred = {whom for whom, since in self.barred.items() if since < wire.opened_at}
                assert not self._is_in(barred, message.token), "someone who is barred was let in"
        elif isinstance(message, messages.Refusal) and message.code in ("bad_token", "banned"):
            is_due = request.code or self._is_in(self._at_risk, request.token)
            assert is_due, "a good token was refused"

    def may_be_barred(self, player):
        return (player, None) in self._at_risk

    def still_in(self, world):
        for wire in world.wires:
            actor = wire.session.actor
            is_barred = {(actor.player, None), (actor.player, actor.device)} & self.barred.keys()
            if is_barred and wire.is_open and wire.host.is_up:
                yield f"{actor.name} is barred, and is still connected to {wire.host.name}"

    async def check_all_stand(self):
        for token in list(self.tokens):
            if self._is_in(self.barred, token):
                refusal = await self._refusal(token, retry_s=2 * _NOTICED_S)
                assert refusal in ("banned", "bad_token"), "a bar did not stand"
        for table in METADATA.tables.keys() - _KEPT_AS_EVIDENCE if self.erased else ():
            rows = str(self._world.disk.raw.execute(f"SELECT * FROM {table}").fetchall())
            assert not any(player in rows for player in self.erased), f"an erased player is in {table}"

    def _is_in(self, bars, token):
        player, device = self.tokens.get(token, (token.partition(".")[0], None))
        return (player, None) in bars or (player, device) in bars
