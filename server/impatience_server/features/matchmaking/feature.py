from functools import partial

from impatience_protocol import messages, requests
from impatience_protocol.errors import Code, Refused
from impatience_protocol.players import Leaderboard
from impatience_server.caller import Caller
from impatience_server.connections import Online
from impatience_server.engine.rules.variants import VARIANTS
from impatience_server.features.feature import Feature, Handler, Handlers, Turn
from impatience_server.features.matchmaking import meetings, recordings
from impatience_server.features.matchmaking.leaderboard import leaderboard
from impatience_server.features.matchmaking.matchmaker import LOOK_S, Matchmaker
from impatience_server.features.matchmaking.no_shows import add_no_show, is_recorded, was_let_down
from impatience_server.features.matchmaking.results import Due, Results
from impatience_server.features.routes import Fetch, Routes
from impatience_server.features.seating import race_to_finish_first
from impatience_server.live.owner import FreshSeed
from impatience_server.live.store.buckets import DAY_MS
from impatience_server.node import Node
from impatience_server.notices import Notice
from impatience_server.records.players import Account
from impatience_server.records.races import RACE_ID
from impatience_server.room.decide import Actor
from impatience_server.room.events import Deal, Lobby
from impatience_server.room.race import Race
from impatience_server.room.state import RoomState


class LetDown(Notice):
    """The player moved, and their race was called off all the same."""

    player: str
    room: str
    variant: str


class Matchmaking(Feature):
    schema = meetings.SCHEMA

    def __init__(self, node: Node) -> None:
        super().__init__(node)
        self.matchmaker = Matchmaker(node)
        self._results = Results(node)

    def handlers(self) -> Handlers:
        return {
            requests.Queue: Handler(Turn.ALONE, self.queue),
            requests.Unqueue: Handler(Turn.ALONE, self.unqueue),
            requests.SawResult: Handler(Turn.LOOKUP, self.saw_result),
            requests.GetLeaderboard: Handler(Turn.LOOKUP, self.leaderboard),
        }

    def routes(self) -> Routes:
        return {"/api/leaderboard/{variant:path}": self.api_leaderboard}

    def start(self) -> None:
        self.node.tasks.repeat(LOOK_S, self.matchmaker.look)
        self.node.notices.on(LetDown, self._let_down)
        self._results.start()

    def welcome(self, caller: Online) -> None:
        self.node.tasks.start(self._results.tell([caller]))

    def missed_notices(self) -> None:
        self.node.tasks.start(self._results.tell(self.node.connections))

    def farewell(self, actor: Actor) -> None:
        if actor.player in self.matchmaker.waiters:
            self.node.tasks.start(self.matchmaker.leave(actor))

    def waiting_players(self) -> int:
        return len(self.matchmaker.waiters)

    def metrics(self) -> dict[str, int]:
        return {"queued_players": len(self.matchmaker.waiters)}

    def closed_on(self, caller: Online, room: RoomState) -> None:
        if room.race is None and was_let_down(room, caller.actor.player):
            caller.send(messages.Requeue(room.lobby.settings.variant, room.closed or ""))

    def account_changed(self, account: Account) -> None:
        self.node.tasks.start(self.matchmaker.update(account.id, account.name, account.blocked))

    async def deal(self, lobby: Lobby, race: str, fresh_seed: FreshSeed) -> Deal:
        if is_recorded(lobby):
            return await self._deal_recorded(lobby, race, fresh_seed)
        if lobby.policy.rated:
            pair = meetings.pair_of(member.player for member in lobby.members)
            await self.matchmaker.meet.submit((pair, lobby.code, DAY_MS))
        return await super().deal(lobby, race, fresh_seed)

    async def ended(self, race: Race) -> None:
        if race.was_lost or not race.called_off:
            return
        for racer in race.no_shows():
            await add_no_show(self.node.store, racer.member.player, race.id, race.ended_at_ms)
        for racer in race.racers:
            if racer.steps:
                await self.node.notices.publish(
                    LetDown(racer.member.player, race.room, race.settings.variant)
                )

    async def queue(self, caller: Caller, request: requests.Queue) -> messages.Done:
        if code := await race_to_finish_first(caller):
            caller.send(messages.Matched(code))
            return messages.Done(request.id)
        if request.wait_s is not None:
            caller.spend(self.node.rate_limits.new_rooms)
        await self.matchmaker.enter(caller.actor, request.variant, request.wait_s, caller.send)
        if caller.has_ended:
            await self.matchmaker.leave(caller.actor)
        return messages.Done(request.id)

    async def unqueue(self, caller: Caller, request: requests.Unqueue) -> messages.Done:
        await self.matchmaker.leave(caller.actor)
        return messages.Done(request.id)

    async def saw_result(self, caller: Caller, request: requests.SawResult) -> messages.Done:
        if RACE_ID.fullmatch(request.race):
            await self._results.mark_seen(Due(caller.actor.player, request.race))
        return messages.Done(request.id)

    async def leaderboard(
        self, caller: Caller, request: requests.GetLeaderboard
    ) -> messages.LeaderboardAnswer:
        asked = request.variant, request.by, request.after, caller.actor.player
        return messages.LeaderboardAnswer(
            request.id, await self.node.database.read(lambda tx: leaderboard(tx, *asked))
        )

    async def api_leaderboard(self, fetch: Fetch) -> Leaderboard:
        asked = fetch.params
        if asked["variant"] not in VARIANTS:
            raise Refused(Code.NOT_FOUND, f"The games are {', '.join(VARIANTS)}.")
        if (by := asked.get("by") or "rating") not in ("rating", "time", "week"):
            raise Refused(Code.MALFORMED, "A leaderboard is by=rating, by=time or by=week.")
        return await self.node.database.read(
            lambda tx: leaderboard(tx, asked["variant"], by, asked.get("after"))
        )

    async def _deal_recorded(self, lobby: Lobby, race: str, fresh_seed: FreshSeed) -> Deal:
        node, terms = self.node, (lobby.settings.variant, lobby.policy.rated)
        seeker = recordings.Seeker(lobby.members[0].player, *terms, node.limits.rated_per_pair)
        epoch, draw, seed = await node.store.epoch(), node.random.random(), None
        begin = partial(recordings.begin, seeker=seeker, lobby=lobby, race=race, epoch=epoch, draw=draw)
        while (dealt := await node.database.write(partial(begin, seed=seed))) is None:
            seed = await fresh_seed()
        return dealt

    def _let_down(self, notice: LetDown) -> None:
        for caller in self.node.connections.of(notice.player):
            if caller.is_in(notice.room):
                caller.send(messages.Requeue(notice.variant, "The race is off: your rival made no move."))


FEATURE = Matchmaking
