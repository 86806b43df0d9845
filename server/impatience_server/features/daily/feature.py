from functools import partial

from msgspec.structs import replace

from impatience_protocol import messages, requests
from impatience_protocol.errors import Code, Refused
from impatience_protocol.players import DailyTable, Profile
from impatience_server.caller import Caller
from impatience_server.database.transaction import Transaction
from impatience_server.features.daily import days
from impatience_server.features.daily.table import daily_table, days_played
from impatience_server.features.feature import Feature, Handler, Handlers, Turn
from impatience_server.features.seating import open_room, race_to_finish_first, return_to
from impatience_server.live.owner import FreshSeed
from impatience_server.records import races, sealed_deals
from impatience_server.room.events import Deal, Lobby
from impatience_server.room.stakes import HELD


class Daily(Feature):
    def handlers(self) -> Handlers:
        return {
            requests.PlayDaily: Handler(Turn.ALONE, self.play),
            requests.GetDaily: Handler(Turn.LOOKUP, self.table),
        }

    def add_to_profile(self, tx: Transaction, profile: Profile, viewer: str) -> None:
        profile.streak = days.streak(days_played(tx, profile.player.id), days.day_of(tx.now_ms))

    async def deal(self, lobby: Lobby, race: str, fresh_seed: FreshSeed) -> Deal:
        database, day = self.node.database, days.day_of(self.node.store.now_ms())
        contest, opens_at_ms = days.contest_of(lobby.settings.variant, day), days.opens_at_ms(day)
        offered = await database.read(partial(sealed_deals.seed_of, deal=contest)) or await fresh_seed()
        epoch = await self.node.store.epoch()

        def begin(tx: Transaction) -> Deal:
            sealed_deals.seal(tx, contest, offered, days.closes_at_ms(day))
            return sealed_deals.begin_try(tx, contest, lobby, race, epoch, deadline_at_ms=opens_at_ms)

        return await database.write(begin)

    async def play(self, caller: Caller, request: requests.PlayDaily) -> messages.Entered:
        if code := await race_to_finish_first(caller):
            return messages.Entered(request.id, await return_to(caller, code))
        self.node.database.check_up()
        settings = replace(days.SETTINGS, variant=request.variant)
        policy = replace(days.POLICY, least_pace_ms=self.node.limits.least_pace_ms)
        return messages.Entered(request.id, await open_room(caller, request.key, settings, policy))

    async def table(self, caller: Caller, request: requests.GetDaily) -> messages.DailyAnswer:
        query = partial(_table, asker=caller.actor.player, asked=request)
        return messages.DailyAnswer(request.id, await self.node.database.read(query))


def _table(tx: Transaction, asker: str, asked: requests.GetDaily) -> DailyTable:
    day = days.parse_day(asked.day) if asked.day else days.day_of(tx.now_ms)
    if not asked.race:
        return daily_table(tx, asked.variant, day, asker)
    record = races.find(tx, asked.race)
    variant, day = record.replay.variant, days.day_of_contest(record.sealed_deal or "")
    if record.sealed_deal != days.contest_of(variant, day):
        raise Refused(Code.NOT_FOUND, "That race was not on a daily deal.")
    table = daily_table(tx, variant, day, asker, record.id if asker in record.players else None)
    if asker in record.players and record.entered and record.held:
        table.standing = HELD
    return table


FEATURE = Daily
