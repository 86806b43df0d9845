from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

from impatience_protocol import messages, requests
from impatience_protocol.errors import Close, Code, Refused
from impatience_protocol.invites import web_url
from impatience_protocol.players import Profile
from impatience_server.caller import Caller
from impatience_server.database.batch import Batch
from impatience_server.database.database import DatabaseDown
from impatience_server.database.transaction import Transaction
from impatience_server.engine.rules.descriptions import GAMES
from impatience_server.features.feature import Feature, Handler, Handlers, Turn
from impatience_server.features.players import careers, commands, devices, visits
from impatience_server.features.players.online import DELETED, OnlineAccounts
from impatience_server.features.players.visits import SignedIn, Visit
from impatience_server.features.seating import race_to_finish_first, unfinished_races
from impatience_server.live import sessions
from impatience_server.node import Node
from impatience_server.records import names, players
from impatience_server.records.players import PLAYER_ID, Account, hash_of, how_long
from impatience_server.room.decide import Actor

T = TypeVar("T")


class Accounts(Feature):
    commands = (commands.delete,)

    def __init__(self, node: Node) -> None:
        super().__init__(node)
        self._online = OnlineAccounts(node)
        self._accounts = Batch(node.database.read, _each_account)
        self._visits = Batch(node.database.write, self._record_visits)

    def handlers(self) -> Handlers:
        return {
            requests.Hello: Handler(Turn.ALONE, self.hello),
            requests.ClaimName: Handler(Turn.ALONE, self.claim_name),
            requests.NewToken: Handler(Turn.ALONE, self.new_token),
            requests.NewRecoveryKey: Handler(Turn.ALONE, self.new_recovery_key),
            requests.NewLinkCode: Handler(Turn.ALONE, self.new_link_code),
            requests.GetDevices: Handler(Turn.LOOKUP, self.devices),
            requests.SignOut: Handler(Turn.ALONE, self.sign_out),
            requests.DeleteMe: Handler(Turn.ALONE, self.delete_me),
            requests.GetProfile: Handler(Turn.LOOKUP, self.profile),
            requests.GetHistory: Handler(Turn.LOOKUP, self.history),
        }

    def start(self) -> None:
        self._online.start()

    def missed_notices(self) -> None:
        self._online.check_all()

    def farewell(self, actor: Actor) -> None:
        self._online.left(actor.player)

    async def hello(self, caller: Caller, hello: requests.Hello) -> messages.Welcome:
        node, actor, changes = self.node, caller.actor, self._online.changes
        visit = await self._visit(caller, hello)
        account, device, notice = await (self._visits.submit(visit) if visit.is_new else self._sign_in(visit))
        racing = None if visit.is_new else await self._racing(account.id)
        if not caller.has_ended:
            if changes == self._online.changes:
                self._online.apply(account.id, account)
            actor.player, actor.name, actor.kind = account.id, account.name, account.kind
            actor.client, actor.device, actor.token_hash = (
                hello.client or None,
                device.id,
                hash_of(visit.token),
            )
            node.connections.add(caller)
            caller.adopt(account)
            self._online.arrived(account, changes)
            for feature in node.features.values():
                feature.welcome(caller)
        return messages.Welcome(hello.id, account.view(), visit.token, node.public_url, racing, notice, GAMES)

    async def claim_name(self, caller: Caller, request: requests.ClaimName) -> messages.You:
        caller.spend(self.node.rate_limits.new_players)
        # A muted player may still claim the name that they have, which passed the guard at hello.
        name = request.name if request.name == caller.actor.name else caller.actor.guard("name", request.name)

        def claim(tx: Transaction, account: Account) -> messages.You:
            if name != account.name and (fixed := how_long(account.name_fixed_until_ms, tx.now_ms)):
                raise Refused(Code.NOT_ALLOWED, f"A moderator chose your name, and it stays {fixed}.")
            names.claim(tx, account.id, name)
            account.name, account.claimed = name, True
            key = devices.first_recovery_key(tx, self.node.random, account.id, request.key)
            return messages.You(request.id, account.view(), key)

        answer = await self._change(caller, claim)
        caller.actor.name = name
        return answer

    async def new_recovery_key(self, caller: Caller, request: requests.NewRecoveryKey) -> messages.You:
        def renew(tx: Transaction, account: Account) -> messages.You:
            if not account.claimed:
                raise Refused(Code.NOT_ALLOWED, "Claim a name first. That gives you a recovery key.")
            return messages.You(
                request.id, account.view(), devices.new_recovery_key(tx, self.node.random, account.id)
            )

        return await self._change(caller, renew)

    async def new_token(self, caller: Caller, request: requests.NewToken) -> messages.TokenAnswer:
        random, device = self.node.random, caller.actor.device
        token = await self._change(
            caller, lambda tx, account: devices.offer_token(tx, random, account.id, device)
        )
        return messages.TokenAnswer(request.id, token)

    async def new_link_code(self, caller: Caller, request: requests.NewLinkCode) -> messages.LinkCodeAnswer:
        caller.spend(self.node.rate_limits.new_players)
        site = web_url(self.node.public_url or request.site)
        code = await self._change(
            caller, lambda tx, account: devices.new_link_code(tx, self.node.random, account.id)
        )
        return messages.LinkCodeAnswer(request.id, devices.link_view(site, code))

    async def devices(self, caller: Caller, request: requests.GetDevices) -> messages.DevicesAnswer:
        account = await self.node.database.read(caller.account)
        return messages.DevicesAnswer(request.id, devices.device_views(account, caller.actor.device))

    async def sign_out(self, caller: Caller, request: requests.SignOut) -> messages.DevicesAnswer:
        if request.device == caller.actor.device:
            raise Refused(Code.NOT_ALLOWED, "That is this device. Sign it out from another.")

        def sign_out(tx: Transaction, account: Account) -> Account:
            devices.sign_out(tx, account.id, request.device)
            return caller.account(tx)

        account = await self._change(caller, sign_out)
        return messages.DevicesAnswer(request.id, devices.device_views(account, caller.actor.device))

    async def delete_me(self, caller: Caller, request: requests.DeleteMe) -> messages.Done:
        player = caller.actor.player
        here = [room.log.room for room, viewer in caller.rooms.values() if viewer.is_seated]
        if any(room.still_racing(player) for room in here) or await race_to_finish_first(caller):
            raise Refused(Code.OUT_OF_TURN, "Finish or resign your race first.")
        caller.parting = Close.SIGNED_OUT, DELETED  # first, as the notice of it may come before the reply
        try:
            await self._change(caller, lambda tx, account: players.erase(tx, [player]))
        except Exception:
            caller.parting = None
            raise
        return messages.Done(request.id)

    async def profile(self, caller: Caller, request: requests.GetProfile) -> messages.ProfileAnswer:
        viewer = caller.actor.player

        def query(tx: Transaction) -> Profile:
            found = careers.profile(tx, request.player or viewer, viewer)
            for feature in self.node.features.values():
                if isinstance(feature, Feature):
                    feature.add_to_profile(tx, found, viewer)
            return found

        profile = await self.node.database.read(query)
        if profile.player.id == viewer:
            profile.racing = await self._racing(viewer)
        return messages.ProfileAnswer(request.id, profile)

    async def history(self, caller: Caller, request: requests.GetHistory) -> messages.HistoryAnswer:
        query = partial(careers.history, viewer=caller.actor.player, asked=request)
        return messages.HistoryAnswer(request.id, await self.node.database.read(query))

    async def _visit(self, caller: Caller, hello: requests.Hello) -> Visit:
        node, random = self.node, self.node.random
        if hello.token is not None:
            if hello.code is not None:
                raise Refused(Code.MALFORMED, "Give a token or a code, not both.")
            return Visit(hello.token, hello.name, hello.bot, hello.device)
        node.database.check_up()  # first, so that trying again uses up no rate limit
        if (code := hello.code) is None:
            caller.spend(node.rate_limits.new_players)
            token = devices.new_token(random, random.randbytes(8).hex())
            return Visit(token, hello.name, hello.bot, hello.device, is_new=True)
        caller.spend(node.rate_limits.wrong_codes)  # beforehand, or guesses made at once would all be tried
        token = await node.database.write(lambda tx: devices.redeem(tx, random, code, hello.client))
        return Visit(token, None, hello.bot, hello.device)

    async def _sign_in(self, visit: Visit) -> SignedIn:
        store = self.node.store
        try:
            self.node.database.check_up()
            known = visits.admit(await self._accounts.submit(visit.player), visit.token, store.now_ms())
        except DatabaseDown as down:
            # Only the database may call a token bad, since a client then drops it.
            with suppress(Refused):
                account = (
                    await sessions.find(store, visit.player) if PLAYER_ID.fullmatch(visit.player) else None
                )
                return visits.admit(account, visit.token, store.now_ms())
            raise down
        wanted = visits.after_visit(known, visit, self.node.limits.words, store.now_ms())
        if wanted.account == known.account:
            return wanted
        with suppress(DatabaseDown):
            return await self._visits.submit(visit)
        return known

    async def _change(self, caller: Caller, change: Callable[[Transaction, Account], T]) -> T:
        """Changes the caller's account, unless their device has been signed out."""
        caller.spend(self.node.rate_limits.lookups)
        return await self.node.database.write(lambda tx: change(tx, caller.account(tx)))

    async def _racing(self, player: str) -> str | None:
        return next((room.lobby.code for room in await unfinished_races(self.node, player)), None)

    def _record_visits(self, tx: Transaction, batch: list[Visit]) -> list[SignedIn | Refused]:
        return visits.record_visits(tx, batch, self.node.limits.words)


def _each_account(tx: Transaction, ids: list[str]) -> list[Account | None]:
    found = players.load(tx, [player for player in ids if PLAYER_ID.fullmatch(player)])
    return [found.get(player) for player in ids]


FEATURE = Accounts
