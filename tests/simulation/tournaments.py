"""People who spend a run in tournaments, and what must hold of those."""

import asyncio
from collections import Counter
from contextlib import suppress

from impatience_server.archive import bodies
from impatience_server.features.tournaments.sight import Sight
from msgspec.structs import replace

from impatience_client import Refused
from impatience_server.features.tournaments import events
from impatience_server.features.tournaments.state import Tournament
from tests.simulation.players import Person


class Entrant(Person):
    cup = None

    async def _act(self):
        chance, world = self._chance, self._world
        self.cup = None
        while not (world.is_calm or self.player.error or chance.random() < 0.01):
            with suppress(Refused):
                if self.cup is None or self.cup.removed or self.cup.is_over:
                    self.cup = await self._find_tournament()
                elif chance.random() < 0.04:
                    await self._meddle(self.cup)
                elif self.cup.you.room not in (None, self.room and self.room.code):
                    self.room = await self.player.join(self.cup.you.room)
                elif self.room and not self.room.removed:
                    await self._take_turn(self.room)
            await world.pause(chance.random() * world.pace_s / 2)

    async def _find_tournament(self):
        chance, world = self._chance, self._world
        if unfinished := [cup.code for cup in world.auditor.cups.folds.values() if not cup.is_over]:
            return await self.player.join_tournament(unfinished[0])
        cup = await self.player.create_tournament(
            format=chance.choice(["rounds", "knockout", "arena"]),
            starts_at_ms=int(world.memory.now_ms()) + 1000,
            rounds=2,
            cut=chance.randrange(2),
            best_of=chance.choice([1, 3]),
            minutes=world.pace_s / 6,
            ready_s=max(1, 2 * world.pace_s),
            countdown_s=chance.choice([0, 0.3]),
            time_limit_s=3 * world.pace_s,
            break_s=chance.choice([0, 0.3]),
            public=chance.random() < 0.3,
        )
        await cup.join()
        return cup

    async def _meddle(self, cup):
        action = self._chance.choice([*cup.you.can, "join"])
        if action in ("remove", "readmit"):
            await getattr(cup, action)(self._chance.choice(cup.view.standings + cup.view.removed).player)
        elif action != "cancel" or self._chance.random() < 0.3:
            await getattr(cup, action)()
        if action == "pause":
            await asyncio.sleep(self._world.pace_s)
            await cup.resume()


class Cups:
    """The auditor's account of tournaments."""

    def __init__(self, auditor):
        self.folds = {}
        self.runs = {}  # by tournament and room
        self._auditor = auditor

    def appended(self, name, entry):
        event, cup = events.load_event(entry.data), self.folds.get(name)
        if isinstance(event, events.Called):
            called = [player for call in event.calls for player in call.players]
            assert len(set(called)) == len(called), "a player was called to two rooms"
            is_early = any(
                entrant.match for entrant in cup.field.entrants.values() if entrant.player in called
            )
            is_void = not self.fold(name, entry) and self._auditor.has_rolled_back
            assert is_void or not is_early, "a racer was called again"
        elif self.fold(name, entry) and isinstance(event, events.Raced):
            self.runs.setdefault(cup.code, {})[event.room] = event.runs
            if event.runs and not self._auditor.has_rolled_back:
                race = self._auditor.rooms[event.room].race
                true = {(r.member.player, len(r.timeline), r.home_ms) for r in race.racers}
                assert race.over and {(r.player, r.home, r.home_ms) for r in event.runs} == true, (
                    "a tournament was told of a race wrongly"
                )

    def fold(self, name, entry):
        event = events.load_event(entry.data)
        if isinstance(event, events.Founded):
            self.folds[name] = Tournament(event, entry.at_ms)
        elif name in self.folds and self.folds[name].apply(event, entry.at_ms, entry.outage_ms):
            self._auditor.seen[f"cup {type(event).__name__}"] += 1
            self._auditor.seen["shared deal"] += isinstance(event, events.Called) and bool(event.seed)
            return True
        return False

    def seals(self, seed):
        """Whether rooms that count are still to finish this deal. A rollback may bring a round back."""
        is_raced = any(
            cup.seed == seed and cup.field.matches and not cup.is_over for cup in self.folds.values()
        )
        return is_raced and not self._auditor.has_rolled_back


def wrong_views(world):
    for person in world.people:
        cup = getattr(person, "cup", None)
        if cup and person.player and not (cup.removed or cup.is_over or person.player.error):
            fold = world.auditor.cups.folds.get(f"tournaments:{cup.code}")
            true = fold and Sight(fold, None).view(person.player.id, 0)
            if replace(cup.view, now_ms=0) != true:
                yield f"{person.player.name} has the wrong view of a tournament: {cup.view}, not {true}"


def unfinished(world):
    """Left alone, a tournament runs to its end, unless it is paused or has no field."""
    for cup in world.auditor.cups.folds.values():
        if not cup.is_archived and (cup.is_over or cup.status == "running" or cup.field.matches):
            yield f"the tournament {cup.code} never ended"
    for host in world.hosts:
        if held := list(host.node.features["tournaments"].open.by_code):
            yield f"{host.name} still holds {held}"


def miscounts(world):
    """Each is on record with the table of its log, in which no race counts twice."""
    disk, cups = world.chance.choice(world.hosts).disk, world.auditor.cups
    for cup in [cup for cup in cups.folds.values() if cup.is_archived]:
        record = disk.transact(lambda db, cup=cup: bodies.tournament(db, cup.code))
        lines = record and [(line.player, line.points, line.races) for line in record.view.standings]
        if lines != [(entrant.player, entrant.points, entrant.races) for entrant in cup.field.table()]:
            yield f"the tournament {cup.code} is not on record as it was run"
        raced = Counter(run.player for runs in cups.runs.get(cup.code, {}).values() for run in runs)
        if any(entrant.races > raced[entrant.player] for entrant in cup.field.table()):
            yield f"a race counts twice in the tournament {cup.code}"
