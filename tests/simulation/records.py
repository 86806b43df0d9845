"""What must hold of the races on record, whatever the live store has lost."""

from collections import Counter, defaultdict

from impatience_protocol import messages, requests
from impatience_server.features.players import careers
from impatience_server.records import races, tables
from impatience_server.records.ratings import Rating, Ratings
from impatience_server.room.rerun import faults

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
        self._world = world
        self._seen = world.auditor.seen
        self._endings = defaultdict(list)  # every replay that a race's log has come to
        self._answered = defaultdict(dict)  # by race and player: how many commands
        self._first_tries = {}  # (contest, player): the first race that showed them its cards
        self._contest_seeds = {}

    # The store

    def folded(self, room):
        if (race := room.live_race) and race.over:
            self._endings[race.id].append(_copy(race.replay()))
        if race and race.deal.contest:
            seed = self._contest_seeds.setdefault(race.deal.contest, race.deal.seed)
            assert seed == race.deal.seed, "a day had two deals"

    def rolled_back(self, logs_before):
        memory, auditor = self._world.memory, self._world.auditor
        cut = {code for code, log in logs_before.items() if _last(log) != _last(memory.logs.get(code))}
        kept = {room.live_race.id for room in auditor.rooms.values() if room.live_race}
        kept |= {race for race, _ in memory.ranked("finished", "order")} | self.recorded.keys()
        self.damaged |= {race for race, told in auditor.races.items() if told.code in cut}
        self.forgotten |= auditor.races.keys() - kept

    # The database

    def written(self):
        ids = [race for (race,) in self._world.disk.raw.execute("SELECT id FROM races ORDER BY rowid")]
        for race in [race for race in ids if race not in self.recorded]:
            record = self._world.disk.transact(lambda tx, race=race: races.find(tx, race))
            self._world.trace("RECORDED", race, record.outcome())
            self.recorded[race] = record
            assert _copy(record.replay) in self._endings[race], "a race is not on record as it was raced"
            assert race in self.damaged or not record.was_lost, "a race that lost nothing was called off"
            self._seen["called off as lost"] += record.was_lost

    # The wires

    def sent(self, wire, request, message):
        player = wire.session.actor.player
        match message:
            case messages.Played():
                answered = self._answered[request.race]
                answered[player] = max(answered.get(player, 0), message.n)
                self._seen["move with the database down"] += wire.host.node.database.is_down
            case messages.Entered(view=view) | messages.RoomChanged(view=view):
                self._check_view(player, view)
            case messages.Refusal() if isinstance(request, _NEEDS_NO_DATABASE):
                assert "database" not in message.message, "play waited for the database"

    def _check_view(self, player, view):
        if view.board and (contest := self._world.auditor.races[view.race.id].race.deal.contest):
            self._first_tries.setdefault((contest, player), view.race.id)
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
        """Every race stands as it was first recorded, and counts once in careers, ratings and tables."""
        raced, rated, entered = Counter(), defaultdict(list), Counter()
        now = races.load(tx, list(self.recorded))
        for race, first in self.recorded.items():
            record, variant = now[race], first.replay.variant
            if (record.outcome(), record.shares) != (first.outcome(), first.shares):
                yield f"race {race} has changed since it was recorded"
            yield from faults(record.replay)
            if record.was_lost and (record.rated or record.shares or record.entered or record.fair):
                yield f"race {race} was called off, and counts for something"
            self._seen["lag credit"] += any(placing.credit_ms for placing in record.replay.standings)
            for seat, player in enumerate(record.players):
                if player:
                    raced[player, variant] += 1
                if player and seat in record.shares:
                    rated[player, variant].append(record.shares[seat].change)
                if player and seat in record.entered:
                    entered[record.sealed_deal, player] += 1
                    if self._first_tries.get((record.sealed_deal, player), race) != race:
                        yield f"race {race} counts as a first try, though the cards had been shown"
        runs = tables.runs
        in_tables = tx.execute(runs.select().where(runs.c.entry_in.is_not(None), runs.c.player.is_not(None)))
        if Counter((run.entry_in, run.player) for run in in_tables) != dict.fromkeys(entered, 1) and entered:
            yield "a day's table does not have each first try once"
        self._seen.update({"rated": sum(map(len, rated.values())), "daily try": len(entered)})
        for (player, variant), count in raced.items():
            totals = tx.execute(careers._totals(), {"player": player}).all()
            if (variant, count) not in [(row.variant, row.races) for row in totals]:
                yield f"a career of {count} races is counted as {totals}"
            rating, changes = Ratings(tx, [player]).of(player, variant), rated[player, variant]
            befores, afters = [c.before for c in changes], [c.after for c in changes]
            if rating.races != len(changes) or [*befores, rating.points] != [Rating().points, *afters]:
                yield f"a rating from {changes} is counted as {rating}"


def _last(log):
    return log and log.entries[-1].id


def _copy(replay):
    """All of a replay but its names, which are looked up afresh."""
    runs = [(tuple(run.moves), tuple(run.times_ms)) for run in replay.racers]
    return replay.seed, runs, [(p.seat, p.place, p.home, p.home_ms, p.status) for p in replay.standings]


def _shows(result, record):
    shown = result.called_off, [(s.seat, s.home, s.home_ms, s.status) for s in result.standings]
    ratings = {s.seat: s.rating for s in result.standings if s.rating}
    return shown == record.outcome() and ratings == {seat: s.change for seat, s in record.shares.items()}
