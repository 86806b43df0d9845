from contextlib import suppress
from functools import partial

from impatience_protocol import messages, requests
from impatience_protocol.errors import Close, Code, Refused
from impatience_protocol.invites import web_url
from impatience_protocol.players import Profile
from impatience_server.archive.lazy import Connection
from impatience_server.caller import Caller
from impatience_server.features.feature import Feature, Handler, Handlers, Turn, notice_of
from impatience_server.features.players import careers, linking
from impatience_server.features.seating import race_to_finish_first, unfinished_races
from impatience_server.live import notices
from impatience_server.live.records.players import SIGNED_OUT, SignedIn

_DELETED = "This player has been deleted."


class SignedOut(notices.Notice):
    """Closes the connections of one device, or of all, but for the one that asked."""

    player: str
    device: str | None
    by: int
    close_code: int
    reason: str


class Accounts(Feature):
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

    def noticed(self, notice: str) -> None:
        if out := notice_of(SignedOut, notice):
            for caller in self.node.callers.get(out.player, ()):
                if out.device in (None, caller.actor.device) and caller.actor.connection != out.by:
                    caller.close(out.close_code, out.reason)

    async def hello(self, caller: Caller, hello: requests.Hello) -> messages.Welcome:
        node, actor, racing = self.node, caller.actor, None
        if hello.token is None and hello.code is None:
            caller.spend(node.rate_limits.new_players)
            signed = await node.records.players.sign_up(hello.name, hello.bot, hello.device)
        else:
            signed = await self._sign_in(caller, hello)
            racing = await self._racing(signed.record.id)
            if not (caller.has_ended or hello.client):
                await node.notify(notices.Connected(signed.record.id, actor.connection))
        you = signed.record.view()
        if not caller.has_ended:
            actor.player, actor.name, actor.kind = you.id, you.name, you.kind
            actor.client, actor.device = hello.client or None, signed.device
            node.welcome(caller)
            caller.restrain(signed.record.blocked, signed.record.muted_until_ms)
        return messages.Welcome(hello.id, you, signed.token, node.public_url, racing, signed.notice)

    async def claim_name(self, caller: Caller, request: requests.ClaimName) -> messages.You:
        actor, records = caller.actor, self.node.records
        caller.spend(self.node.rate_limits.new_players)
        if request.name != actor.name:
            actor.guard("name", request.name)
        record = await records.players.claim(actor.player, request.name)
        actor.name = record.name
        await self.node.notify(notices.Renamed(record.id, record.name, claimed=True))
        key = await records.devices.first_recovery_key(actor.player, actor.device, request.key)
        return messages.You(request.id, record.view(), key)

    async def new_recovery_key(self, caller: Caller, request: requests.NewRecoveryKey) -> messages.You:
        actor, records = caller.actor, self.node.records
        caller.spend(self.node.rate_limits.lookups)
        key = await records.devices.new_recovery_key(actor.player, actor.device)
        return messages.You(request.id, (await records.players.find(actor.player)).view(), key)

    async def new_token(self, caller: Caller, request: requests.NewToken) -> messages.TokenAnswer:
        caller.spend(self.node.rate_limits.lookups)
        token = await self.node.records.devices.offer_token(caller.actor.player, caller.actor.device)
        return messages.TokenAnswer(request.id, token)

    async def new_link_code(self, caller: Caller, request: requests.NewLinkCode) -> messages.LinkCodeAnswer:
        caller.spend(self.node.rate_limits.new_players)
        site = web_url(self.node.public_url or request.site)
        code = await self.node.records.devices.new_link_code(caller.actor.player, caller.actor.device)
        return messages.LinkCodeAnswer(request.id, linking.link_code(site, code))

    async def devices(self, caller: Caller, request: requests.GetDevices) -> messages.DevicesAnswer:
        record = await self.node.records.players.find(caller.actor.player)
        return messages.DevicesAnswer(request.id, linking.devices(record, caller.actor.device))

    async def sign_out(self, caller: Caller, request: requests.SignOut) -> messages.DevicesAnswer:
        actor = caller.actor
        caller.spend(self.node.rate_limits.lookups)
        record = await self.node.records.devices.sign_out(actor.player, actor.device, request.device)
        await self.node.notify(
            SignedOut(actor.player, request.device, actor.connection, Close.SIGNED_OUT, SIGNED_OUT)
        )
        return messages.DevicesAnswer(request.id, linking.devices(record, actor.device))

    async def delete_me(self, caller: Caller, request: requests.DeleteMe) -> messages.Done:
        """The token goes only once the races are done, so a deletion that fails can be asked for again."""
        player, records = caller.actor.player, self.node.records
        caller.spend(self.node.rate_limits.lookups)
        (await records.players.find(player)).device(caller.actor.device)
        here = [room.log.room for room, viewer in caller.rooms.values() if viewer.is_seated]
        if any(room.still_racing(player) for room in here) or await race_to_finish_first(caller):
            raise Refused(Code.OUT_OF_TURN, "Finish or resign your race first.")
        await self._erase_past(player)
        for feature in self.node.features.values():
            await feature.forget(player)
        await records.forget_ratings(player)
        await records.players.delete(player)
        caller.parting = Close.SIGNED_OUT, _DELETED
        await self.node.notify(SignedOut(player, None, caller.actor.connection, *caller.parting))
        with suppress(Refused):
            await self._erase_past(player)  # any that ended meanwhile
        return messages.Done(request.id)

    async def profile(self, caller: Caller, request: requests.GetProfile) -> messages.ProfileAnswer:
        viewer, now_ms = caller.actor.player, self.node.store.now_ms()

        def query(db: Connection) -> Profile:
            found = careers.profile(db, request.player or viewer, viewer, now_ms)
            for feature in self.node.features.values():
                if isinstance(feature, Feature):
                    feature.add_to_profile(db, found, viewer, now_ms)
            return found

        profile = await self.node.archive.look(query)
        if profile.player.id == viewer:
            profile.racing = await self._racing(viewer)
        return messages.ProfileAnswer(request.id, profile)

    async def history(self, caller: Caller, request: requests.GetHistory) -> messages.HistoryAnswer:
        viewer, after = caller.actor.player, careers.parse_after(request.after)
        query = partial(
            careers.history,
            id_or_name=request.player or viewer,
            viewer=viewer,
            variant=request.variant,
            after=after,
            only=request.only,
            rival=request.rival,
            now_ms=self.node.store.now_ms(),
        )
        return messages.HistoryAnswer(request.id, await self.node.archive.look(query))

    async def _sign_in(self, caller: Caller, hello: requests.Hello) -> SignedIn:
        node, token, name = self.node, hello.token, hello.name
        if token is None:
            caller.spend(
                node.rate_limits.wrong_codes
            )  # beforehand, or guesses made at once would all be tried
            token, name = await node.records.devices.redeem(hello.code or "", hello.client), None
        elif hello.code is not None:
            raise Refused(Code.MALFORMED, "Give a token or a code, not both.")
        signed = await node.records.players.sign_in(token, name, hello.bot, hello.device)
        record = signed.record
        if hello.client and signed.is_renamed:
            await node.notify(notices.Renamed(record.id, record.name, claimed=False))
        if hello.client and signed.is_new_token:
            again = Close.MOVE_ON, "This device has a new token."
            await node.notify(SignedOut(record.id, signed.device, caller.actor.connection, *again))
        return signed

    async def _racing(self, player: str) -> str | None:
        return next((room.lobby.code for room in await unfinished_races(self.node, player)), None)

    async def _erase_past(self, player: str) -> None:
        while races := await self.node.archive.look(partial(careers.some_races, player=player)):
            await self.node.archive.amend(races, lambda record: record.erase(player))
        theirs = partial(careers.some_filings, player=player)
        while await self.node.archive.amend_filings(theirs, lambda filing: filing.erase(player)):
            pass


FEATURE = Accounts
