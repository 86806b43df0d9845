"""People who spend a run in tournaments, and what must hold of those."""

import asyncio
from collections import Counter
from contextlib import suppress

from msgspec.structs import replace

from impatience_client import Refused
from impatience_server.features.tournaments import life, storage
from impatience_server.features.tournaments.state import Account, Match
from impatience_server.features.tournaments.views import Views
from tests.simulation.players import Person

_NOT_MEDDLING = "appoint", "again", "race", "return"


class Entrant(Person):
    cup = None

    async def _act(self):
        rng, world = self._rng, self._world
        self.cup = None
        while not (world.is_calm or self.player.error or rng.random() < 0.01):
            with suppress(Refused):
                if self.cup is None or self.cup.removed or self.cup.is_over:
                    self.cup = await self._find_tournament()
                elif rng.random() < 0.04:
                    await self._meddle(self.cup)
                elif self.cup.you.room not in (None, self.room and self.room.code):
                    self.room = await self.player.join(self.cup.you.room)
                elif {"race", "return"}.intersection(self.cup.you.can) and self._is_free():
                    self.room = await self.cup.play_round()
                elif self.room and not self.room.removed:
                    await self._take_turn(self.room)
            await world.pause(rng.random() * world.pace_s / 2)

    def _is_free(self):
        return not self.room or self.room.removed or self.room.view.result or self._rng.random() < 0.05

    def _format(self):
        return {"format": self._rng.choice(["rounds", "knockout", "arena"]), "rounds": 2}

    async def _find_tournament(self):
        rng, world = self._rng, self._world
        if unfinished := [cup.code for cup in world.cups.stored.values() if not cup.is_over]:
            return await self.player.join_tournament(unfinished[0])
        cup = await self.player.create_tournament(
            **self._format(),
            starts_at_ms=int(world.memory.now_ms()) + 1000,
            cut=rng.randrange(2),
            best_of=rng.choice([1, 3]),
            minutes=world.pace_s / 6,
            ready_s=max(1, 2 * world.pace_s),
            countdown_s=rng.choice([0, 0.3]),
            time_limit_s=3 * world.pace_s,
            break_s=rng.choice([0, 0.3]),
            public=rng.random() < 0.3,
        )
        await cup.join()
        return cup

    async def _meddle(self, cup):
        action = self._rng.choice([*(can for can in cup.you.can if can not in _NOT_MEDDLING), "join"])
        if action in ("remove", "readmit"):
            await getattr(cup, action)(self._rng.choice(cup.view.standings + cup.view.removed).player)
        elif action != "cancel" or self._rng.random() < 0.3:
            await getattr(cup, action)()
        if action == "pause":
            await asyncio.sleep(self._world.pace_s)
            await cup.resume()


class LeagueEntrant(Entrant):
    def _format(self):
        return {"format": "league", "rounds": self._rng.choice([1, 2, 3]), "round_s": 10}


class Cups:
    """Watches the tournaments in the database. `stored` has each as it was last written."""

    def __init__(self, world):
        self.stored = {}
        self._world = world

    def written(self):
        world = self._world
        for code, version in world.disk.raw.execute("SELECT code, version FROM tournaments").fetchall():
            was = self.stored.get(code)
            if was is None or was.version != version:
                cup = self.stored[code] = self._load(code)
                world.trace("TOURNAMENT", code, cup.status, cup.round, list(cup.matches.values()))
                self._check_calls(cup, was or cup)

    def seals(self, seed):
        """Whether rooms that count are still to finish this deal."""
        return any(cup.seed == seed for cup in self.stored.values())

    def wrong_views(self, world):
        for person in world.people:
            cup = getattr(person, "cup", None)
            if cup and person.player and not (cup.removed or cup.is_over or person.player.error):
                true = Views(self._load(cup.code), None).view(cup.code, Account(person.player.id, ""))
                if replace(cup.view, now_ms=0) != true:
                    yield f"{person.player.name} has the wrong view of a tournament: {cup.view}, not {true}"

    def unfinished(self, world):
        """Left alone, a tournament runs to its end, unless it is paused or has no field."""
        for cup in map(self._load, self.stored):  # afresh, as a ban or a deletion may have taken its field
            if cup.status == "running" or cup.matches or life.is_due(cup, world.memory.now_ms()):
                yield f"the tournament {cup.code} never ended"
        for host in world.hosts:
            if held := list(host.node.features["tournaments"].open.by_code):
                yield f"{host.name} still holds {held}"

    def miscounts(self, world):
        """Each table has the runs of its races on record, each once, whatever the live store has lost."""
        for cup in self.stored.values():
            rows = world.disk.transact(
                lambda tx, cup=cup: tx.execute(storage._matches(scored=True), {"code": cup.code}).all()
            )
            matches, totals = [Match(*row) for row in rows], Counter()
            records = [world.records.recorded[match.race] for match in matches if match.runs]
            if cup.is_league:
                records = [
                    r for r in world.records.recorded.values() if r.part_of == cup.watch_code and r.entered
                ]
                world.auditor.seen["league try"] += len(records)
            if len({record.id for record in records}) < len(records):
                yield f"a race counts twice in the tournament {cup.code}"
            for record in records:
                if record.called_off or record.part_of != cup.watch_code:
                    yield f"race {record.id} counts in the tournament {cup.code}"
                for placing in record.replay.standings:
                    player = record.players[placing.seat]
                    if not (cup.is_league and (record.voided or record.held)):
                        totals.update({(player, "races"): 1, (player, "home"): placing.home})
            banned_in_a_race = {number for match in matches for number in match.forfeits}
            for entrant in [e for e in cup.table() if e.player and e.number not in banned_in_a_race]:
                if (entrant.races, entrant.home) != (
                    totals[entrant.player, "races"],
                    totals[entrant.player, "home"],
                ):
                    yield f"the table of {cup.code} is not that of its races"
            if cup.settings.format == "rounds":
                deals = {(m.round, world.records.recorded[m.race].replay.seed) for m in matches if m.runs}
                if len(deals) != len(dict(deals)):
                    yield f"a round of {cup.code} was raced on two deals"
            world.auditor.seen.update({"cup race": len(records), "cup finished": cup.status == "finished"})

    def _load(self, code):
        world = self._world
        return world.disk.transact(lambda tx: storage.load(tx, code), int(world.memory.now_ms()))

    def _check_calls(self, cup, was):
        seen = self._world.auditor.seen
        new = [match for match in cup.matches.values() if match.number > was.called]
        called = [number for match in new for number in match.entrants]
        assert len(set(called)) == len(called), "a player was called to two rooms"
        for match in cup.unscored():
            if match.is_on and match not in new and (room := self._world.auditor.rooms.get(match.room)):
                racing = {e.number for e in cup.called_to(match) if room.still_racing(e.player)}
                assert self._world.auditor.has_rolled_back or not racing.intersection(called), (
                    "a racer was called again"
                )
        seen["shared deal"] += bool(new and cup.seed)
        if any(m.is_off for m in cup.matches.values()) and not cup.is_over:
            seen["cup race lost"] += 1
