import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

from impatience_protocol import messages, tournaments
from impatience_protocol.errors import Code, Refused
from impatience_protocol.invites import TOURNAMENT_CODE_LENGTH, parse_tournament
from impatience_protocol.players import Profile
from impatience_protocol.text import plain
from impatience_protocol.tournaments import TournamentView
from impatience_protocol.views import Named
from impatience_server.archive.lazy import Connection
from impatience_server.caller import Caller
from impatience_server.features.feature import Feature, Handler, Handlers, Turn
from impatience_server.features.routes import Download, Fetch, Page, Routes
from impatience_server.features.tournaments import decide, events, results, rooms, sheets
from impatience_server.features.tournaments.open_tournament import LOGS, OpenTournament
from impatience_server.features.tournaments.open_tournaments import OpenTournaments
from impatience_server.live.log import GONE
from impatience_server.live.owner import FreshSeed
from impatience_server.live.records.players import hash_of, player_bucket
from impatience_server.live.records.tournaments import schedules
from impatience_server.live.store.buckets import DAY_MS, first_put
from impatience_server.live.store.contract import Delete, Entry, Rank, Unrank
from impatience_server.node import Node
from impatience_server.room.decide import Actor
from impatience_server.room.events import Deal, Lobby
from impatience_server.room.race import Race

_ROOMS_WORTH = 10  # of the rate limit for new rooms, for each new tournament
_REMEMBERED = 100  # of a player's tournaments, in which their name is erased if they delete themselves
_OVERDUE_S = 2
_STORING_S = 3

Answer = messages.TournamentAnswer


class Tournaments(Feature):
    def __init__(self, node: Node) -> None:
        super().__init__(node)
        self.open = OpenTournaments(node, node.random)
        self._watching: dict[int, dict[OpenTournament, Caller]] = {}  # by connection
        self._founded: dict[str, int] = {}  # by schedule: the start of its next arena

    def handlers(self) -> Handlers:
        return {
            tournaments.CreateTournament: Handler(Turn.ALONE, self.create),
            tournaments.WatchTournament: Handler(Turn.ALONE, self.watch),
            tournaments.JoinTournament: Handler(Turn.ALONE, self.join),
            tournaments.LeaveTournament: Handler(Turn.ALONE, self.leave),
            tournaments.UnwatchTournament: Handler(Turn.ALONE, self.unwatch),
            tournaments.RunTournament: Handler(Turn.ALONE, self.run),
            tournaments.GetTournament: Handler(Turn.LOOKUP, self.table),
            tournaments.GetTournaments: Handler(Turn.LOOKUP, self.listed),
        }

    def routes(self) -> Routes:
        return {
            "/t/{code}": self._page,
            "/api/tournament/{code}.csv": partial(self._file, "csv"),
            "/api/tournament/{code}.txt": partial(self._file, "txt"),
            "/api/tournament/{code}": self._fetch,
        }

    def add_to_profile(self, db: Connection, profile: Profile, viewer: str, now_ms: float) -> None:
        profile.tournaments = results.honours(db, profile.player.id, viewer)

    # What the node calls

    def start(self) -> None:
        self.node.tasks.repeat(_OVERDUE_S, self.open.take_over_expired)
        self.node.tasks.repeat(2 * _OVERDUE_S, self._found_scheduled, at_once=True)

    async def stop(self) -> None:
        self.open.stop()

    def log_changed(self, log: str | None, entry: Entry | None) -> None:
        self.open.hint(log, entry)

    def farewell(self, actor: Actor) -> None:
        for here, caller in self._watching.pop(actor.connection, {}).items():
            here.dismiss(caller)

    async def forget(self, player: str) -> None:
        store, bucket = self.node.store, player_bucket(player)
        for code, _ in await store.ranked(bucket, LOGS, _REMEMBERED):
            if here := await self.open.get(code):
                with suppress(Refused):  # it has just left for the archive
                    await here.log.execute(player, partial(decide.erase, player=player))
        await store.commit(bucket, [Delete(LOGS)])

    async def deal(self, lobby: Lobby, race: str, fresh_seed: FreshSeed) -> Deal:
        here = await self.open.get(lobby.policy.part_of or "")
        if dealt := here and await rooms.deal(here, lobby, race, fresh_seed):
            return dealt
        await rooms.close(self.node, lobby.code, rooms.OFF)
        raise Refused(Code.NO_SUCH_ROOM, rooms.OFF)

    async def ended(self, race: Race) -> None:
        if here := await self.open.get(race.policy.part_of or ""):
            await rooms.hold_result(here, race)

    # Requests

    async def create(self, caller: Caller, request: tournaments.CreateTournament) -> Answer:
        node, actor = self.node, caller.actor
        settings = decide.settings_from(request.options, node.store.now_ms())
        if plain(request.options.get("title", "")):
            actor.guard("title", settings.title, taken=await schedules(node.store))
        self._check_room_for_another(caller, "")
        for _ in range(_ROOMS_WORTH):
            caller.spend(node.rate_limits.new_rooms)
        code = node.directory.new_code(TOURNAMENT_CODE_LENGTH)
        if request.key:
            key = f"founded:{hash_of(request.key)[:16]}"
            code = await first_put(node.store, player_bucket(actor.player), key, code, DAY_MS // 24)
        await self._remember(actor.player, code)
        await self.open.found(code, settings, Named(actor.player, actor.name))
        node.pool.expect(settings.variant, settings.grade)
        return await self._act(caller, request.id, code)

    async def watch(self, caller: Caller, request: tournaments.WatchTournament) -> Answer:
        return await self._act(caller, request.id, request.tournament)

    async def join(self, caller: Caller, request: tournaments.JoinTournament) -> Answer:
        actor, records = caller.actor, self.node.records

        async def enter(here: OpenTournament) -> None:
            if actor.player not in here.cup.field.entrants:
                await self._remember(actor.player, here.code)
            rating = (await records.ratings.of(here.cup.settings.variant, actor.player)).points
            entered = events.Entered(actor.player, actor.name, actor.kind, rating)
            if not await here.log.execute(actor.player, partial(decide.enter, entered=entered)):
                await self._free(here, actor.player)

        answer = await self._act(caller, request.id, request.tournament, enter)
        if answer.view.you and not answer.view.you.standing:
            raise Refused(Code.OUT_OF_TURN, decide.OVER)
        return answer

    async def leave(self, caller: Caller, request: tournaments.LeaveTournament) -> Answer:
        async def withdraw(here: OpenTournament) -> None:
            await here.log.execute(caller.actor.player, partial(decide.leave, player=caller.actor.player))

        return await self._act(caller, request.id, request.tournament, withdraw)

    async def run(self, caller: Caller, request: tournaments.RunTournament) -> Answer:
        is_decided = False

        async def order(here: OpenTournament) -> None:
            nonlocal is_decided
            await here.log.execute(
                events.MAIN_LANE, partial(decide.run, player=caller.actor.player, request=request)
            )
            is_decided = True
            with suppress(TimeoutError):
                async with asyncio.timeout(_STORING_S):
                    await here.until(lambda cup: cup.is_archived or not cup.is_over)

        answer = await self._act(caller, request.id, request.tournament, order)
        if not is_decided:
            decide.run_when_over(
                answer.view.organiser, answer.view.status, caller.actor.player, request.action
            )
        return answer

    async def unwatch(self, caller: Caller, request: tournaments.UnwatchTournament) -> messages.Done:
        if here := self.open.by_code.get(parse_tournament(request.tournament)):
            here.dismiss(caller)
        return messages.Done(request.id)

    async def table(self, caller: Caller, request: tournaments.GetTournament) -> Answer:
        return Answer(request.id, await self._whole(request.tournament, caller.actor.player))

    async def listed(self, caller: Caller, request: tournaments.GetTournaments) -> messages.TournamentsAnswer:
        return messages.TournamentsAnswer(request.id, await self.open.listed())

    async def _act(
        self,
        caller: Caller,
        request_id: int,
        typed: str,
        action: Callable[[OpenTournament], Awaitable[None]] | None = None,
    ) -> Answer:
        """Acts on a tournament unless it is in the archive, and has the caller watch it."""
        code, player = parse_tournament(typed), caller.actor.player
        self._check_room_for_another(caller, code)
        if here := await self.open.get(code):
            if player not in here.cup.field.entrants and len(here.viewers) >= self.node.limits.spectators:
                raise Refused(Code.LIMIT, "This tournament has as many spectators as it can hold.")
            if action and player in here.cup.field.entrants:
                caller.spend(self.node.rate_limits.lookups)  # or coming and going could fill the log
            try:
                await (action(here) if action else here.log.execute(player, lambda _: None))
            except Refused as refusal:
                if refusal.code != GONE.code:
                    raise
        if here is None or (here.log.is_gone and not here.cup.is_archived):
            if here and await self.open.get(code):  # it was only closed here, while the store was slow
                raise Refused(Code.UNAVAILABLE, "The server was slow with that. Try again.")
            caller.spend(self.node.rate_limits.lookups)
            return Answer(
                request_id, results.seen_by(await results.look_up(self.node, code), player, whole=False)
            )
        if not caller.has_ended:
            self._watching.setdefault(caller.actor.connection, {})[here] = caller
        return Answer(request_id, here.admit(caller))

    def _check_room_for_another(self, caller: Caller, code: str) -> None:
        watching = self._watching.get(caller.actor.connection, {})
        for here in [here for here in watching if caller not in here.viewers]:
            del watching[here]
        if sum(here.code != code for here in watching) >= self.node.limits.rooms_per_connection:
            raise Refused(
                Code.LIMIT, f"You are watching {len(watching)} tournaments. Stop watching one first."
            )

    async def _remember(self, player: str, code: str) -> None:
        store, bucket = self.node.store, player_bucket(player)
        older = await store.ranked(bucket, LOGS, _REMEMBERED, skip=_REMEMBERED - 1)
        await store.commit(
            bucket, [*(Unrank(LOGS, old) for old, _ in older), Rank(LOGS, code, -int(store.now_ms()))]
        )

    async def _free(self, here: OpenTournament, player: str) -> None:
        match = here.cup.field.entrants[player].match
        room = await self.node.peek(match.room) if match and here.cup.format.is_continuous else None
        if room and room.race and not room.still_racing(player):
            freed = events.Freed(player, room.lobby.code)
            await here.log.execute(
                player,
                lambda cup: freed if cup.field.entrants[player].match is match and not cup.is_over else None,
            )

    async def _whole(self, typed: str, player: str | None) -> TournamentView:
        code = parse_tournament(typed)
        if (here := await self.open.get(code)) and not here.cup.is_archived:
            with suppress(Refused):
                await here.log.execute(
                    player or "", lambda _: None
                )  # to see all that came before, on any node
        # Once archived, this copy may miss a deletion. It only spares the archive the players' last rush.
        if here and (player is not None if here.cup.is_archived else not here.log.is_gone):
            return here.view(player, whole=True)
        return results.seen_by(await results.look_up(self.node, code), player, whole=True)

    async def _found_scheduled(self) -> None:
        node, founded = self.node, {}
        for name, schedule in (await schedules(node.store)).items():
            founded[name] = starts_at_ms = schedule.next_at_ms(node.store.now_ms())
            if self._founded.get(name) != starts_at_ms:
                code = node.directory.new_code(TOURNAMENT_CODE_LENGTH)
                code = await first_put(
                    node.store, LOGS, f"{name}:{starts_at_ms}", code, 2 * schedule.every_ms
                )
                options = schedule.options | {"starts_at_ms": starts_at_ms}
                await self.open.found(code, decide.settings_from(options, node.store.now_ms()), None)
        self._founded = founded

    # Routes

    async def _fetch(self, fetch: Fetch) -> TournamentView:
        return await self._whole(fetch.params["code"], None)

    async def _page(self, fetch: Fetch) -> Page:
        self.node.rate_limits.lookups.spend(fetch.address, asyncio.get_running_loop().time())
        return Page(f"{(await self._fetch(fetch)).settings.title} · Impatience", "tournament")

    async def _file(self, kind: str, fetch: Fetch) -> Download:
        view = await self._fetch(fetch)
        if kind == "csv":
            return Download(f"impatience-{view.code}.csv", "text/csv", sheets.as_csv(view))
        return Download(
            f"impatience-{view.code}.txt", "text/plain", f"{sheets.as_text(view, self.node.site)}\n".encode()
        )


FEATURE = Tournaments
