"""Loads that compare servers. They take turns of a second, since a shared machine's speed drifts."""

import asyncio
import random
import sys
from contextlib import ExitStack
from time import perf_counter
from typing import NamedTuple

from bench.load.racers import Tally, seat_room
from bench.load.rig import Rig
from bench.load.runs import check_stored, in_batches, pace, percentile_ms, settle


class Entrant(NamedTuple):
    kind: str
    rooms: int
    nodes: int = 1
    python: str = sys.executable


async def fill(rig, tally, rooms, seats=4, **options):
    """Rooms that are each some way into their game, so that races end and restart at their true rate."""
    seating = (seat_room(rig.kind, rig.ports, tally, game, seats, **options) for game in range(rooms))
    seated = await in_batches(seating)
    depths = [random.Random(game).randrange(len(racers[0].moves)) for game, racers in enumerate(seated)]
    for step in range(max(depths)):
        for racers, depth in zip(seated, depths, strict=True):
            for racer in racers if step < depth else ():
                racer.move(perf_counter())
            await settle(tally, most=1000)
    await settle(tally)
    return [racers[seat] for seat in range(seats) for racers in seated]


async def flat_out(racers, seconds, tally):
    """Each racer moves again as soon as it is answered."""
    tally.latencies.clear()
    tally.is_flat_out = True
    for racer in racers:
        racer.move(perf_counter())
    await asyncio.sleep(seconds)
    tally.is_flat_out = False
    await settle(tally)


class Trial:
    """One server with its racers, and what its turns add up to."""

    def __init__(self, rig):
        self.rig, self.tally, self.racers = rig, Tally(), []
        self.empty_kib = rig.memory_kib()
        self.cpu_s = self.redis_cpu_s = self.postgres_cpu_s = self.elapsed_s = 0
        self.latencies = []

    async def take_turn(self, rate, seconds, counts):
        rig, tally = self.rig, self.tally
        cpu_s, redis_cpu_s, start = rig.cpu_s(), rig.redis_cpu_s(), perf_counter()
        postgres_cpu_s = rig.postgres_cpu_s()
        await (pace(self.racers, rate, seconds, tally) if rate else flat_out(self.racers, seconds, tally))
        if counts:
            self.elapsed_s += perf_counter() - start
            self.cpu_s += rig.cpu_s() - cpu_s
            self.redis_cpu_s += rig.redis_cpu_s() - redis_cpu_s
            self.postgres_cpu_s += rig.postgres_cpu_s() - postgres_cpu_s
            self.latencies += tally.latencies

    def figures(self):
        moves = len(self.latencies)
        return {
            "µs": self.cpu_s / moves * 1e6,
            "redis µs": self.redis_cpu_s / moves * 1e6,
            "with Redis µs": (self.cpu_s + self.redis_cpu_s) / moves * 1e6,
            "with both µs": (self.cpu_s + self.redis_cpu_s + self.postgres_cpu_s) / moves * 1e6,
            "moves/s": moves / self.elapsed_s,
            "p50 ms": percentile_ms(self.latencies, 0.5),
            "p99 ms": percentile_ms(self.latencies, 0.99),
            "KiB each": (self.rig.memory_kib() - self.empty_kib) / len(self.racers),
        }


async def by_turns(entrants, *, rate, turns, seconds):
    """The figures of each entrant, by its name. With no rate, racers play flat out."""
    with ExitStack() as rigs:
        trials = {
            name: Trial(rigs.enter_context(Rig(e.kind, e.nodes, python=e.python)))
            for name, e in entrants.items()
        }
        for name, trial in trials.items():
            trial.racers = await fill(trial.rig, trial.tally, entrants[name].rooms)
        for turn in range(-2, turns):  # two to warm up
            for trial in trials.values():
                await trial.take_turn(rate, seconds, counts=turn >= 0)
        figures = {name: trial.figures() for name, trial in trials.items()}
        for trial in trials.values():
            await check_stored(trial.rig, trial.tally)
        return figures
