import asyncio
from functools import partial
from secrets import token_hex

from impatience_protocol import messages, requests
from impatience_protocol.errors import Code, Refused
from impatience_protocol.moderation import Pace, Report
from impatience_protocol.text import plain
from impatience_protocol.views import Named
from impatience_server.caller import Caller
from impatience_server.features.feature import Feature, Handler, Handlers, Turn, notice_of
from impatience_server.features.moderation import queries
from impatience_server.features.moderation.actions import Desk
from impatience_server.features.routes import Fetch, Page, Routes
from impatience_server.live.notices import Restrained
from impatience_server.live.records.filings import Filing, filing_id
from impatience_server.live.records.players import PlayerRecord, player_bucket
from impatience_server.live.store.buckets import put, read
from impatience_server.room.state import RoomState

MOST_BLOCKED = 200
LINES_KEPT = 20

_ACTED_TTL_MS = 3_600_000


class Moderation(Feature):
    def handlers(self) -> Handlers:
        return {
            requests.FileReport: Handler(Turn.LOOKUP, self.report),
            requests.Block: Handler(Turn.ALONE, self.block),
            requests.GetBlocked: Handler(Turn.LOOKUP, self.blocked),
            requests.GetReports: Handler(Turn.LOOKUP, self.reports),
            requests.GetDossier: Handler(Turn.LOOKUP, self.dossier),
            requests.GetActions: Handler(Turn.LOOKUP, self.actions),
            requests.Moderate: Handler(Turn.ALONE, self.moderate),
        }

    def routes(self) -> Routes:
        return {"/moderate": self.page}

    async def page(self, fetch: Fetch) -> Page:
        """Anyone may have it, as it holds nothing until its requests are answered."""
        return Page("Moderation · Impatience", "moderate")

    def noticed(self, notice: str) -> None:
        if restrained := notice_of(Restrained, notice):
            for caller in self.node.callers.get(restrained.player, ()):
                caller.restrain(restrained.blocked, restrained.muted_until_ms)

    async def report(self, caller: Caller, request: requests.FileReport) -> messages.Done:
        actor, rooms = caller.actor, [room.log.room for room, _ in caller.rooms.values()]
        player = await self._another(caller, request.player, "report")
        lines = {
            (line.at_ms, line.text): line
            for room in rooms
            for _, line in room.lobby.chat
            if line.player == player.id
        }
        report = Report(
            filing_id(actor.player, request.key or token_hex()),
            self.node.archive.now_ms(),
            request.reason,
            Named(player.id, player.name),
            Named(actor.player, actor.name),
            plain(request.text),
            request.race or None,
            await self._pace(request.race, player.id, rooms) if request.race else None,
            [lines[key] for key in sorted(lines)[-LINES_KEPT:]],
        )
        caller.spend(self.node.rate_limits.reports)
        await self.node.records.filings.file(Filing.of(report))
        return messages.Done(request.id)

    async def block(self, caller: Caller, request: requests.Block) -> messages.BlockedAnswer:
        caller.spend(self.node.rate_limits.lookups)
        players, other = self.node.records.players, (await self._another(caller, request.player, "block")).id
        known = await players.find(caller.actor.player)
        gone = set(known.blocked) - {named.player for named in await self._named(known)}

        def edit(record: PlayerRecord) -> None:
            rest = tuple(player for player in record.blocked if player != other and player not in gone)
            if request.blocked and len(rest) >= MOST_BLOCKED:
                raise Refused(Code.LIMIT, f"You can block {MOST_BLOCKED} players. Unblock someone first.")
            record.blocked = (*rest, other) if request.blocked else rest

        record = await players.change(caller.actor.player, edit)
        caller.restrain(record.blocked, record.muted_until_ms)
        await self.node.notify(Restrained(record.id, record.blocked, record.muted_until_ms))
        return messages.BlockedAnswer(request.id, await self._named(record))

    async def blocked(self, caller: Caller, request: requests.GetBlocked) -> messages.BlockedAnswer:
        record = await self.node.records.players.find(caller.actor.player)
        return messages.BlockedAnswer(request.id, await self._named(record))

    async def reports(self, caller: Caller, request: requests.GetReports) -> messages.ReportsAnswer:
        await self._moderator(caller)
        query = partial(queries.open_reports, after=request.after, now_ms=self.node.archive.now_ms())
        return messages.ReportsAnswer(request.id, await self.node.archive.look(query))

    async def dossier(self, caller: Caller, request: requests.GetDossier) -> messages.DossierAnswer:
        await self._moderator(caller)
        player = await self.node.records.players.find(request.player)
        query = partial(queries.dossier, player=player, now_ms=self.node.archive.now_ms())
        return messages.DossierAnswer(request.id, await self.node.archive.look(query))

    async def actions(self, caller: Caller, request: requests.GetActions) -> messages.ActionsAnswer:
        await self._moderator(caller)
        query = partial(queries.logged_actions, after=request.after, now_ms=self.node.archive.now_ms())
        return messages.ActionsAnswer(request.id, await self.node.archive.look(query))

    async def moderate(self, caller: Caller, request: requests.Moderate) -> messages.Done:
        caller.spend(self.node.rate_limits.lookups)
        moderator, store = await self._moderator(caller), self.node.store
        if not plain(request.why):
            raise Refused(Code.MALFORMED, "Say why, for the log.")
        bucket, acted = player_bucket(moderator.id), f"acted:{filing_id(request.key or token_hex())}"
        if not (await read(store, bucket, acted, bool)).value:
            await Desk(self.node.records, self.node.archive, moderator).act(request)
            await store.commit(bucket, [put(acted, True, _ACTED_TTL_MS)])
        return messages.Done(request.id)

    async def _moderator(self, caller: Caller) -> PlayerRecord:
        """Read for each request, so that a dismissal holds at once, and even if the store has rolled back."""
        await self.node.records.eras.wait_for_copy(whole=True)
        record = await self.node.records.players.get(caller.actor.player)
        if record is None or not record.moderator or record.is_banned(self.node.store.now_ms()):
            raise Refused(Code.NOT_ALLOWED, "Only a moderator can do that.")
        record.device(caller.actor.device)
        return record

    async def _another(self, caller: Caller, named: str, verb: str) -> PlayerRecord:
        record = await self.node.records.players.find(named)
        if record.id == caller.actor.player:
            raise Refused(Code.NOT_ALLOWED, f"You cannot {verb} yourself.")
        return record

    async def _named(self, blocker: PlayerRecord) -> list[Named]:
        records = await asyncio.gather(*map(self.node.records.players.get, blocker.blocked))
        return [Named(record.id, record.name) for record in records if record]

    async def _pace(self, race: str, player: str, rooms: list[RoomState]) -> Pace:
        for live in (room.live_race for room in rooms):
            if live and live.id == race and (racer := live.by_player.get(player)):
                return Pace(racer.n, max(racer.times_ms, default=0) + racer.credit_ms + live.outage_ms)
        record = await self.node.archive.race(race)
        if player not in record.players:
            raise Refused(Code.NOT_FOUND, "That player was not in that race.")
        return record.pace(record.players.index(player))


FEATURE = Moderation
