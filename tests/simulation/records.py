"""What must hold of the races on record, whatever the live store has lost."""

import asyncio
from collections import defaultdict

from impatience_protocol import messages, requests
from impatience_server.features.players import careers
from impatience_server.records import races, tables
from impatience_server.records.ratings import Rating, Ratings
from impatience_server.room.rerun import faults

_TO_CALL_OFF_S = 0.8  # for a node that knows of a loss, and can reach the store
_NEEDS_NO_DATABASE = (
    requests.Create, requests.Join, requests.Watch, requests.Ready, requests.Start, requests.Play,
    requests.Resign, requests.Say, requests.Leave,
)  # fmt: skip


class Records:
    """Watches the logs, the database and the wires. Races are given by their ids."""

    def __init__(self, world):
        self.recorded = {}  # each race as it was first written, in that order
        self.damaged = set()  # races whose logs have lost events
        self.forgotten = set()  # races of which the store lost all, before they were recorded
        self._met_seeds = set()  # of recorded matches that have had both their runs
        self._world = world
        self._seen = world.auditor.seen
        self._endings = defaultdict(list)  # every replay that a race's log has come to
        self._answered = defaultdict(list)  # by race: each answer's player and number, and who gave it
        self._short = {}  # of each race that went on without some of those: its endings until then
        self._shown = set()  # each contest and player who has seen its cards
        self._is_fresh = {}  # of each race in a contest: whether its racer was new to the cards
        self._contest_seeds = {}

    # The store

    def folded(self, room):
        if (race := room.live_race) and race.over:
            self._endings[race.id].append(_copy(race.replay()))
        if race and race.deal.contest:
            seed = self._contest_seeds.setdefault(race.deal.contest, race.deal.seed)
            assert seed == race.deal.seed, "a day had two deals"
            racer = race.racers[0].member.player
            self._is_fresh.setdefault(race.id, (race.deal.contest, racer) not in self._shown)

    def rolled_back(self, logs_before):
        memory, auditor = self._world.memory, self._world.auditor
        cut = {code for code, log in logs_before.items() if _last(log) != _last(memory.logs.get(code))}
        kept = {room.live_race.id for room in auditor.rooms.values() if room.live_race}
        kept |= {race for race, _ in memory.ranked("finished", "order")} | self.recorded.keys()
        self.damaged |= {race for race, told in auditor.races.items() if told.code in cut}
        self.forgotten |= auditor.races.keys() - kept
        for race in [room.live_race for room in auditor.rooms.values() if room.live_race]:
            for player, n, host, here in self._answered[race.id]:
                if race.by_player[player].n < n and race.id not in self.recorded:
                    self._short.setdefault(race.id, list(self._endings[race.id]))
                    self._world.spawn(self._see_called_off(race, host, here))

    async def _see_called_off(self, race, host, here, *, has_read=False):
        """The host knows that the race has lost moves, once it has read the log and while it has the room."""
        loop = self._world.loop
        since = lost_at = loop.now
        while host.is_up and not here.log.is_gone:
            room = self._world.auditor.rooms.get(race.room)
            if room is None or room.live_race is not race or race.was_lost:
                return
            can_know = not host.process.is_frozen and (has_read or host.store.read_at[race.room] > lost_at)
            since = max(since, host.store.out_of_reach_until) if can_know else loop.now
            assert loop.now < since + _TO_CALL_OFF_S, "a race that lost answered moves goes on"
            await asyncio.sleep(0.1)

    # The database

    def written(self):
        ids = [race for (race,) in self._world.disk.raw.execute("SELECT id FROM races ORDER BY rowid")]
        for race in [race for race in ids if race not in self.recorded]:
            record = self._world.disk.transact(lambda tx, race=race: races.find(tx, race))
            self._world.trace("RECORDED", race, _outcome(record))
            self.recorded[race] = record
            if record.earlier:
                self._check_recorded_match(record)
            else:
                assert _copy(record.replay) in self._endings[race], "a race is not on record as it was raced"
            assert race in self.damaged or not record.was_lost, "a race that lost nothing was called off"
            self._seen["called off as lost"] += record.was_lost
            if race in self._short and _copy(record.replay) not in self._short[race]:
                self._seen["loss noticed" if record.was_lost else "loss unnoticed"] += 1

    def _check_recorded_match(self, match):
        first, (seed, runs, _) = self.recorded[match.earlier[1]], _copy(match.replay)
        as_raced = [[*own, *_copy(first.replay)[1]] for _, own, _ in self._endings[match.id]]
        assert runs in as_raced, "a recorded match is not on record as it was raced"
        assert seed not in self._met_seeds, "a recording was raced twice"
        assert match.players[0] not in filter(None, first.players), "a player met their own recording"
        self._met_seeds.add(seed)
        self._seen["recorded match"] += 1

    def has_opened(self, seed):
        """Whether the seed is a recording's that has been met or withdrawn, and that nobody is racing."""
        gone = "SELECT 1 FROM sealed_deals WHERE seed = ? AND id LIKE 'match:%'"
        gone += " AND id NOT IN (SELECT deal FROM recordings)"
        live = [room.live_race for room in self._world.auditor.rooms.values() if room.live_race]
        is_raced = any(
            race.deal.seed == seed and not race.over and race.id not in self.recorded for race in live
        )
        return not is_raced and bool(self._world.disk.raw.execute(gone, [seed]).fetchall())

    # The wires

    def sent(self, wire, request, message):
        player = wire.session.actor.player
        match message:
            case messages.Played():
                if place := wire.session.rooms.get(request.room):
                    self._answered[request.race].append((player, message.n, wire.host, place[0]))
                self._seen["move with the database down"] += wire.host.node.database.is_down
            case messages.Entered(view=view) | messages.RoomChanged(view=view):
                self._check_view(player, view)
                if isinstance(request, requests.Join) and view.race and request.race == view.race.id:
                    self._hear_claim(wire, request, view)
            case messages.Refusal() if isinstance(request, _NEEDS_NO_DATABASE):
                assert "database" not in message.message, "play waited for the database"

    def _hear_claim(self, wire, join, view):
        room = self._world.auditor.rooms.get(view.code)
        if view.n < join.n and room and room.live_race and room.outage_ms and wire.host.store.can_roll_back:
            self._seen["loss told by a client"] += 1
            here, _ = wire.session.rooms[view.code]
            self._world.spawn(self._see_called_off(room.live_race, wire.host, here, has_read=True))

    def _check_view(self, player, view):
        if view.board and (contest := self._world.auditor.races[view.race.id].race.deal.contest):
            self._shown.add((contest, player))
        if view.result and view.result.pending:
            self._seen["queued"] += 1
        elif view.result:
            record = self.recorded.get(view.result.race)
            assert record and _shows(view.result, record), "a result was shown that is not the one on record"

    # In the end

    def unrecorded(self, world):
        """Every race that the store did not lose whole is on record, and its room shows that."""
        for race, told in world.auditor.races.items():
            is_cancelled = told.race.policy.part_of and not told.race.over
            if race not in self.recorded and race not in self.forgotten and not is_cancelled:
                yield f"race {race} is not on record"
        if world.memory.scan("finished", "*"):
            yield "a finished race stayed in the store"
        for code, room in world.auditor.rooms.items():
            result = room.closed is None and room.lobby.result
            if result and (result.pending or not _shows(result, self.recorded[result.race])):
                yield f"{code} does not show the result that is on record"

    def miscounts(self, world):
        return iter(world.disk.transact(lambda tx: list(self._miscounts(tx))))

    def _miscounts(self, tx):
        """Every race stands as it was first recorded, and counts once in histories, ratings and tables."""
        raced, rated, entered = defaultdict(list), defaultdict(list), set()
        now = races.load(tx, list(self.recorded))
        for race, first in self.recorded.items():
            record, variant = now[race], first.replay.variant
            if (_outcome(record), record.shares) != (_outcome(first), first.shares):
                yield f"race {race} has changed since it was recorded"
            yield from faults(record.replay)
            if record.was_lost and (record.rated or record.shares or record.entered or record.fair):
                yield f"race {race} was called off, and counts for something"
            self._seen["lag credit"] += any(placing.credit_ms for placing in record.replay.standings)
            for seat, player in enumerate(record.players):
                if player and not record.superseded_by:
                    raced[player, variant].append(race)
                if player and seat in record.shares:
                    rated[player, variant].append(record.shares[seat].change)
                if player and seat in record.entered and seat not in record.voided:
                    entered.add((record.sealed_deal, player))
                    if not self._is_fresh[race]:
                        yield f"race {race} counts as a first try, though the cards had been shown"
        runs = tables.runs
        in_tables = tx.execute(runs.select().where(runs.c.entry_in.is_not(None), runs.c.player.is_not(None)))
        if (listed := sorted((run.entry_in, run.player) for run in in_tables)) != sorted(entered):
            yield f"the tables have {listed}, and not each first try once: {sorted(entered)}"
        self._seen.update({"rated": sum(map(len, rated.values())), "daily try": len(entered)})
        for (player, variant), ids in raced.items():
            if sorted(ids) != sorted(listed := _history(tx, player, variant)):
                yield f"a history of {ids} is listed as {listed}"
            rating, changes = Ratings(tx, [player]).of(player, variant), rated[player, variant]
            befores, afters = [c.before for c in changes], [c.after for c in changes]
            if rating.races != len(changes) or [*befores, rating.points] != [Rating().points, *afters]:
                yield f"a rating from {changes} is counted as {rating}"


def _history(tx, player, variant, after=None):
    page = careers.history(tx, player, requests.GetHistory(0, player, variant, after))
    return [one.race for one in page.races] + (_history(tx, player, variant, page.next) if page.next else [])


def _last(log):
    return log and log.entries[-1].id


def _copy(replay):
    """All of a replay but its names, which are looked up afresh."""
    runs = [(tuple(run.moves), tuple(run.times_ms)) for run in replay.racers]
    return replay.seed, runs, [(p.seat, p.place, p.home, p.home_ms, p.status) for p in replay.standings]


def _shows(result, record):
    counted = [s for s in result.standings if s.seat < len(record.players)]  # a recording may be withdrawn
    shown = result.called_off, [(s.seat, s.home, s.home_ms, s.status) for s in counted]
    ratings = {s.seat: s.rating for s in result.standings if s.rating}
    called_off, runs = _outcome(record)
    stored = called_off, sorted(runs, key=lambda run: run[0] in record.disqualified)
    return shown == stored and ratings == {seat: s.change for seat, s in record.shares.items()}


def _outcome(record):
    """Differs between two endings of one race, as a rollback can make."""
    return record.called_off, [(p.seat, p.home, p.home_ms, p.status) for p in record.replay.standings]
