from collections.abc import Callable
from functools import partial
from secrets import token_hex
from typing import TypeVar

from impatience_protocol import messages, requests
from impatience_protocol.errors import Code, Refused
from impatience_protocol.moderation import Pace, Report
from impatience_protocol.players import PlayerView
from impatience_protocol.text import plain
from impatience_protocol.views import Named
from impatience_server.caller import Caller
from impatience_server.database.transaction import Transaction
from impatience_server.features.feature import Feature, Handler, Handlers, Turn
from impatience_server.features.moderation import actions, commands, listings, queries, tables
from impatience_server.features.moderation.reporting import LINES_KEPT, file_report
from impatience_server.features.routes import Fetch, Page, Routes
from impatience_server.records import blocks, players, races
from impatience_server.records.players import Account
from impatience_server.room.state import RoomState

T = TypeVar("T")


class Moderation(Feature):
    schema = tables.SCHEMA
    commands = *listings.COMMANDS, *commands.COMMANDS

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
        return Page("Moderation", "moderate")

    async def report(self, caller: Caller, request: requests.FileReport) -> messages.Done:
        actor, rooms = caller.actor, [room.log.room for room, _ in caller.rooms.values()]
        player = await self.node.database.read(lambda tx: _another(tx, caller, request.player, "report"))
        said = {
            (line.at_ms, line.text): line
            for room in rooms
            for _, line in room.lobby.chat
            if line.player == player.id
        }
        report = Report(
            tables.entry_id(actor.player, request.key or token_hex()),
            int(self.node.store.now_ms()),
            request.reason,
            Named(player.id, player.name),
            Named(actor.player, actor.name),
            plain(request.text),
            request.race or None,
            await self._pace(request.race, player.id, rooms) if request.race else None,
            [said[key] for key in sorted(said)[-LINES_KEPT:]],
        )
        caller.spend(self.node.rate_limits.reports)

        def file(tx: Transaction) -> None:
            if len(players.load(tx, [actor.player, player.id])) == 2:  # or one has been erased meanwhile
                file_report(tx, report)

        await self.node.database.write(file)
        return messages.Done(request.id)

    async def block(self, caller: Caller, request: requests.Block) -> messages.BlockedAnswer:
        def block(tx: Transaction) -> tuple[Account, list[Named]]:
            blocks.set_blocked(
                tx, caller.account(tx), _another(tx, caller, request.player, "block").id, request.blocked
            )
            return caller.account(tx), blocks.blocked_by(tx, caller.actor.player)

        caller.spend(self.node.rate_limits.lookups)
        account, named = await self.node.database.write(block)
        caller.adopt(account)
        return messages.BlockedAnswer(request.id, named)

    async def blocked(self, caller: Caller, request: requests.GetBlocked) -> messages.BlockedAnswer:
        named = await self.node.database.read(partial(blocks.blocked_by, player=caller.actor.player))
        return messages.BlockedAnswer(request.id, named)

    async def reports(self, caller: Caller, request: requests.GetReports) -> messages.ReportsAnswer:
        return messages.ReportsAnswer(
            request.id,
            await self._look(caller, partial(queries.open_reports, after=request.after, most=queries.PAGE)),
        )

    async def dossier(self, caller: Caller, request: requests.GetDossier) -> messages.DossierAnswer:
        return messages.DossierAnswer(
            request.id, await self._look(caller, partial(queries.dossier, named=request.player))
        )

    async def actions(self, caller: Caller, request: requests.GetActions) -> messages.ActionsAnswer:
        return messages.ActionsAnswer(
            request.id,
            await self._look(caller, partial(queries.logged_actions, after=request.after, most=queries.PAGE)),
        )

    async def moderate(self, caller: Caller, request: requests.Moderate) -> messages.Done:
        def authorised(tx: Transaction) -> Account:
            moderator = caller.moderator(tx)
            if not plain(request.why):
                raise Refused(Code.MALFORMED, "Say why, for the log.")
            return moderator

        caller.spend(self.node.rate_limits.lookups)
        await actions.execute(self.node.database, request, authorised, self.node.limits.words)
        return messages.Done(request.id)

    async def _look(self, caller: Caller, query: Callable[[Transaction], T]) -> T:
        def look(tx: Transaction) -> T:
            caller.moderator(tx)
            return query(tx)

        return await self.node.database.read(look)

    async def _pace(self, race: str, player: str, rooms: list[RoomState]) -> Pace:
        for live in (room.live_race for room in rooms):
            if live and live.id == race and (racer := live.by_player.get(player)):
                return Pace(racer.n, max(racer.times_ms, default=0) + racer.credit_ms + live.outage_ms)
        record = await self.node.database.read(partial(races.find, race=race))
        if player not in record.players:
            raise Refused(Code.NOT_FOUND, "That player was not in that race.")
        return record.pace(record.players.index(player))


def _another(tx: Transaction, caller: Caller, named: str, verb: str) -> PlayerView:
    if (player := players.find_view(tx, named)).id == caller.actor.player:
        raise Refused(Code.NOT_ALLOWED, f"You cannot {verb} yourself.")
    return player


FEATURE = Moderation
