from msgspec.structs import replace

from impatience_protocol import messages, requests
from impatience_protocol.errors import Code, Refused
from impatience_protocol.players import Profile
from impatience_server.archive.lazy import Connection
from impatience_server.caller import Caller
from impatience_server.features.daily import days
from impatience_server.features.daily.table import daily_table, days_played
from impatience_server.features.feature import Feature, Handler, Handlers, Turn
from impatience_server.features.seating import open_room, race_to_finish_first, return_to
from impatience_server.live.owner import FreshSeed
from impatience_server.room.events import Deal, Lobby
from impatience_server.room.stakes import HELD


class Daily(Feature):
    def handlers(self) -> Handlers:
        return {
            requests.PlayDaily: Handler(Turn.ALONE, self.play),
            requests.GetDaily: Handler(Turn.LOOKUP, self.table),
        }

    def add_to_profile(self, db: Connection, profile: Profile, viewer: str, now_ms: float) -> None:
        profile.streak = days.streak(days_played(db, profile.player.id), days.day_of(now_ms))

    async def deal(self, lobby: Lobby, race: str, fresh_seed: FreshSeed) -> Deal:
        records, day = self.node.records, days.day_of(self.node.store.now_ms())
        contest = days.contest_of(lobby.settings.variant, day)
        await records.eras.wait_for_copy(whole=False)  # or an emptied store would give the day a second deal
        seed = await records.contests.seed(contest) or await fresh_seed()
        seed = await records.contests.fix_seed(contest, seed)
        await records.contests.begin(contest, lobby.members[0].player, lobby.code)
        return Deal(race, seed, contest, days.opens_at_ms(day))

    async def play(self, caller: Caller, request: requests.PlayDaily) -> messages.Entered:
        if code := await race_to_finish_first(caller):
            return messages.Entered(request.id, await return_to(caller, code))
        settings = replace(days.SETTINGS, variant=request.variant)
        policy = replace(days.POLICY, least_pace_ms=self.node.limits.least_pace_ms)
        return messages.Entered(request.id, await open_room(caller, request.key, settings, policy))

    async def table(self, caller: Caller, request: requests.GetDaily) -> messages.DailyAnswer:
        day = days.parse_day(request.day) if request.day else days.day_of(self.node.store.now_ms())
        variant: str = request.variant
        asker, own_race, is_held = caller.actor.player, None, False
        if request.race:
            record = await self.node.archive.race(request.race)
            variant, day = record.replay.variant, days.day_of_contest(record.contest or "")
            if record.contest != days.contest_of(variant, day):
                raise Refused(Code.NOT_FOUND, "That race was not on a daily deal.")
            own_race = record.id if asker in record.players else None
            is_held = bool(own_race and record.entered and record.held)
        now_ms = self.node.archive.now_ms()
        table = await self.node.archive.look(
            lambda db: daily_table(db, variant, day, asker, now_ms, own_race)
        )
        table.standing = HELD if is_held else table.standing
        table.replays_open = table.opens_at_ms <= self.node.store.now_ms()
        return messages.DailyAnswer(request.id, table)


FEATURE = Daily
