import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from secrets import token_hex

from impatience_protocol import messages, tournaments
from impatience_protocol.errors import Code, Refused
from impatience_protocol.invites import parse_tournament
from impatience_protocol.news import News
from impatience_protocol.players import Profile
from impatience_protocol.tournaments import TournamentView
from impatience_server.caller import Caller
from impatience_server.connections import Online
from impatience_server.database.batch import Batch
from impatience_server.database.transaction import Transaction
from impatience_server.features.feature import Feature, Handler, Handlers, Turn
from impatience_server.features.routes import Download, Fetch, Page, Routes
from impatience_server.features.tournaments import (
    commands,
    decide,
    leagues,
    old_data,  # noqa: F401 (for its listeners)
    organising,
    queries,
    rooms,
    schedules,
    sheets,
    tables,
)
from impatience_server.features.tournaments.alerts import Alerts
from impatience_server.features.tournaments.formats import format_of
from impatience_server.features.tournaments.moderating import moderate
from impatience_server.features.tournaments.open_tournament import OpenTournament, Viewer
from impatience_server.features.tournaments.open_tournaments import SWEEP_S, OpenTournaments
from impatience_server.features.tournaments.preview import page_of
from impatience_server.features.tournaments.replays import last_races
from impatience_server.features.tournaments.state import Account, Tournament
from impatience_server.live.owner import FreshSeed
from impatience_server.node import Node
from impatience_server.outage import Outage
from impatience_server.records.players import hash_of
from impatience_server.room.decide import Actor
from impatience_server.room.events import Deal, Lobby
from impatience_server.room.race import Race

_ROOMS_WORTH = 10  # of the rate limit for new rooms, for each new tournament

Answer = messages.TournamentAnswer


class Tournaments(Feature):
    schema = tables.SCHEMA
    commands = commands.COMMANDS

    def __init__(self, node: Node) -> None:
        super().__init__(node)
        self.open = OpenTournaments(node)
        self._leagues, self._alerts = leagues.Leagues(node), Alerts(node)
        self._listed: Batch[Caller, list[tournaments.TournamentListing]]
        self._listed = Batch(node.database.read, lambda tx, askers: [queries.listed(tx)] * len(askers))
        self._are_moderators = Batch(node.database.read, queries.are_moderators)

    def handlers(self) -> Handlers:
        return {
            tournaments.CreateTournament: Handler(Turn.ALONE, self.create),
            tournaments.WatchTournament: Handler(Turn.ALONE, self.watch),
            tournaments.JoinTournament: Handler(Turn.ALONE, self.join),
            tournaments.LeaveTournament: Handler(Turn.ALONE, self.leave),
            tournaments.UnwatchTournament: Handler(Turn.ALONE, self.unwatch),
            tournaments.RunTournament: Handler(Turn.ALONE, self.run),
            tournaments.EditTournament: Handler(Turn.ALONE, self.edit),
            tournaments.PlayRound: Handler(Turn.ALONE, self.play_round),
            tournaments.GetRound: Handler(Turn.LOOKUP, self.round_table),
            tournaments.GetTournament: Handler(Turn.LOOKUP, self.table),
            tournaments.GetTournaments: Handler(Turn.LOOKUP, self.listed),
        }

    def routes(self) -> Routes:
        return {
            "/t/{code}": self._page,
            "/api/tournament/{code}.csv": partial(self._file, "csv"),
            "/api/tournament/{code}.txt": partial(self._file, "txt"),
            "/api/tournament/{code}.ics": partial(self._file, "ics"),
            "/api/tournament/{code}": self._fetch,
            "/api/tournament/{code}/races": self._races,
        }

    def add_to_profile(self, tx: Transaction, profile: Profile, viewer: str) -> None:
        profile.tournaments = queries.honours(tx, profile.player.id, viewer)

    def add_to_news(self, tx: Transaction, news: News) -> None:
        news.tournaments = queries.listed(tx)

    # What the node calls

    def start(self) -> None:
        self.open.start()
        self._alerts.start()
        self.node.tasks.repeat(2 * SWEEP_S, self.announce_scheduled, at_once=True)

    def welcome(self, caller: Online) -> None:
        self.node.tasks.start(self._alerts.tell([caller.actor.player]))

    def missed_notices(self) -> None:
        self.node.tasks.start(self._alerts.tell(list(self.node.connections.by_player)))
        for here in self.open.all():
            here.reload()

    def farewell(self, actor: Actor) -> None:
        for here in self.open.all():
            here.dismiss(actor.connection)

    async def deal(self, lobby: Lobby, race: str, fresh_seed: FreshSeed) -> Deal:
        here = await self.open.get(lobby.policy.part_of or "")
        if here.cup.is_league:
            return await self._leagues.deal(here, lobby, race, fresh_seed)
        return await rooms.deal(self.node, here, lobby, race, fresh_seed)

    async def ended(self, race: Race) -> None:
        if race.deal.shared:
            with suppress(Refused):  # a restored database may not know the tournament
                await rooms.hold_result(await self.open.get(race.policy.part_of or ""), race)

    async def announce_scheduled(self) -> None:
        if await self.node.database.read(schedules.unannounced):
            await self.node.database.write(partial(schedules.announce, random=self.node.random))

    # Requests

    async def create(self, caller: Caller, request: tournaments.CreateTournament) -> Answer:
        node, key = self.node, hash_of(request.key or token_hex())[:16]
        self._make_room(caller, None)
        for _ in range(_ROOMS_WORTH):
            caller.spend(node.rate_limits.new_rooms)
        cup = await node.database.write(lambda tx: organising.create(tx, caller, request, key))
        node.pool.expect(cup.settings.variant, cup.settings.grade)
        return Answer(request.id, await self._admit(caller, await self.open.get(cup.code), cup.code))

    async def watch(self, caller: Caller, request: tournaments.WatchTournament) -> Answer:
        here, code = await self._find(caller, request.tournament, fresh=True)
        return Answer(request.id, await self._admit(caller, here, code, request.whole))

    async def join(self, caller: Caller, request: tournaments.JoinTournament) -> Answer:
        here, code = await self._find(caller, request.tournament)
        entrant, player = here.cup.by_player.get(caller.actor.player), caller.actor.player
        room = await self.node.peek(entrant.room) if entrant and entrant.room else None
        has_ended = room and room.race and format_of(here.cup).is_continuous and not room.still_racing(player)
        enter = partial(decide.enter, code=code, ended_in=room.lobby.code if room and has_ended else None)
        return await self._act(caller, request.id, here, code, enter)

    async def leave(self, caller: Caller, request: tournaments.LeaveTournament) -> Answer:
        return await self._act(
            caller, request.id, *await self._find(caller, request.tournament), decide.leave
        )

    async def run(self, caller: Caller, request: tournaments.RunTournament) -> Answer:
        here, code = await self._find(caller, request.tournament)
        if request.action == "appoint":
            appoint = partial(organising.appoint, caller=caller, code=code, id_or_name=request.player or "")
            return await self._write(caller, request.id, here, code, appoint)
        if here.cup.is_run_by(caller.actor.player) and request.action != "take_down":
            return await self._act(caller, request.id, here, code, partial(decide.run, request=request))
        return await self._write(
            caller, request.id, here, code, lambda tx: moderate(tx, request, caller.account(tx))
        )

    async def edit(self, caller: Caller, request: tournaments.EditTournament) -> Answer:
        here, code = await self._find(caller, request.tournament)
        edit = partial(organising.edit, caller=caller, code=code, options=request.options)
        return await self._write(caller, request.id, here, code, edit)

    async def play_round(self, caller: Caller, request: tournaments.PlayRound) -> messages.Entered:
        here, code = await self._find(caller, request.tournament)
        caller.spend(self.node.rate_limits.lookups)
        return messages.Entered(request.id, await self._leagues.seat(caller, here, code, request.key))

    async def round_table(self, caller: Caller, request: tournaments.GetRound) -> messages.RoundAnswer:
        here = await self.open.get(parse_tournament(request.tournament), fresh=True)
        query = partial(leagues.round_table, cup=here.cup, round=request.round)
        return messages.RoundAnswer(request.id, await self.node.database.read(query))

    async def unwatch(self, caller: Caller, request: tournaments.UnwatchTournament) -> messages.Done:
        connection, code = caller.actor.connection, parse_tournament(request.tournament)
        if (here := self.open.by_code.get(code)) and here.viewers.pop((connection, code), None):
            is_entered = caller.actor.player in here.cup.by_player and not here.cup.is_over
            if is_entered and not (request.calls or here.is_watched_by(connection)):
                here.away.add(connection)
        return messages.Done(request.id)

    async def table(self, caller: Caller, request: tournaments.GetTournament) -> Answer:
        here = await self.open.get(code := parse_tournament(request.tournament), fresh=True)
        return Answer(request.id, here.view(code, await self._who(caller, here), whole=True))

    async def listed(self, caller: Caller, request: tournaments.GetTournaments) -> messages.TournamentsAnswer:
        if request.own:
            own = await self.node.database.read(partial(queries.own, player=caller.actor.player))
            return messages.TournamentsAnswer(request.id, own)
        return messages.TournamentsAnswer(request.id, await self._listed.submit(caller))

    async def _find(self, caller: Caller, typed: str, *, fresh: bool = False) -> tuple[OpenTournament, str]:
        """The tournament that the caller is about to watch, and the code that they have come by."""
        if (code := parse_tournament(typed)) not in self.open.by_code:
            caller.spend(self.node.rate_limits.lookups)
        here = await self.open.get(code, fresh=fresh)
        self._make_room(caller, here)
        is_in_it = caller.actor.player in here.cup.by_player or here.cup.is_run_by(caller.actor.player)
        if not is_in_it and len(here.viewers) >= len(here.cup.entrants) + self.node.limits.spectators:
            raise Refused(Code.LIMIT, "This tournament has as many spectators as it can hold.")
        return here, code

    async def _act(
        self, caller: Caller, request_id: int, here: OpenTournament, code: str, act: Callable[..., None]
    ) -> Answer:
        caller.spend(self.node.rate_limits.lookups)  # or coming and going could hog the database
        await here.execute(act, caller.actor.player)
        return Answer(request_id, await self._admit(caller, here, code))

    async def _write(
        self,
        caller: Caller,
        request_id: int,
        here: OpenTournament,
        code: str,
        work: Callable[[Transaction], Tournament],
    ) -> Answer:
        caller.spend(self.node.rate_limits.lookups)
        here.adopt(await self.node.database.write(work))
        return Answer(request_id, await self._admit(caller, here, code))

    async def _admit(
        self, caller: Caller, here: OpenTournament, code: str, whole: bool | None = None
    ) -> TournamentView:
        """Has the caller watch it, and returns their view."""
        who, connection = await self._who(caller, here), caller.actor.connection
        here = await self.open.get(code)  # it may have been closed meanwhile
        if caller.has_ended:
            return here.view(code, who, whole=False)
        if whole is None:
            whole = (connection, code) in here.viewers and here.viewers[connection, code].whole
        return here.admit(Viewer(caller, who, code, whole))

    async def _who(self, caller: Caller, here: OpenTournament) -> Account:
        who, node = Account(caller.actor.player, caller.actor.name, caller.actor.kind), self.node
        if who.player not in here.cup.by_player and not node.database.is_down:
            with suppress(Outage):
                return who._replace(is_moderator=await self._are_moderators.submit(who.player))
        return who

    def _make_room(self, caller: Caller, wanted: OpenTournament | None) -> None:
        """Lets a connection watch one more, if need be in place of one that is over."""
        watching = [here for here in self.open.all() if here.is_watched_by(caller.actor.connection)]
        if wanted not in watching and len(watching) >= self.node.limits.rooms_per_connection:
            if (over := next((here for here in watching if here.cup.is_over), None)) is None:
                raise Refused(
                    Code.LIMIT, f"You are watching {len(watching)} tournaments. Stop watching one first."
                )
            over.dismiss(caller.actor.connection)

    # Routes

    async def _fetch(self, fetch: Fetch) -> TournamentView:
        here = await self.open.get(code := parse_tournament(fetch.params["code"]), fresh=True)
        return here.view(code, None, whole=True)

    async def _races(self, fetch: Fetch) -> list[tournaments.PastRace]:
        here = await self.open.get(parse_tournament(fetch.params["code"]), fresh=True)
        return await self.node.database.read(partial(last_races, cup=here.cup))

    async def _page(self, fetch: Fetch) -> Page:
        if (code := parse_tournament(fetch.params["code"])) not in self.open.by_code:
            self.node.rate_limits.lookups.spend(fetch.address, asyncio.get_running_loop().time())
        return page_of((await self.open.get(code)).view(code, None, whole=False))

    async def _file(self, kind: str, fetch: Fetch) -> Download:
        view = await self._fetch(fetch)
        name, site = f"impatience-{view.watch_code}.{kind}", fetch.site
        if kind == "ics":
            calendar = await asyncio.to_thread(sheets.as_calendar, view, f"{site}/t/{view.code}")
            return Download(name, "text/calendar", calendar)
        if kind == "csv":
            return Download(name, "text/csv", sheets.as_csv(view))
        return Download(name, "text/plain", f"{sheets.as_text(view, site)}\n".encode())


FEATURE = Tournaments
