"""Racers who remember what they were told, on nodes that are cheap to kill."""

import asyncio
import multiprocessing
import random
import time
from collections import Counter
from contextlib import AsyncExitStack, suppress
from statistics import quantiles

import impatience_seeds
from bench import forked
from impatience_client import Refused, connect
from tests.processes import free_port

DEALS = 50
STUCK_S = 120
FAULTS = (
    "moves lost",
    "rooms lost",
    "moves doubled",
    "runs that differ",
    "races miscounted",
    "tracebacks logged",
)

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["bench.forked", "bench.ledger"])


class Node:
    def __init__(self, folder, *flags):
        port = free_port()
        self.url, self.log_path = f"ws://127.0.0.1:{port}", folder / f"node-{port}.log"
        self._flags = [*map(str, ("--port", port, "--limits", "off", "--data-dir", folder, *flags))]

    def start(self):
        heard, said = _FORKS.Pipe(duplex=False)
        self.process = _FORKS.Process(
            target=forked.serve, args=(self._flags, self.log_path, said), daemon=True
        )
        self.process.start()
        said.close()
        with heard, open(heard.fileno(), closefd=False) as output:
            assert output.readline().startswith("Listening"), self.log_path.read_text()[-2000:]

    def kill(self):
        self.process.kill()
        self.process.join()


class Racer:
    def __init__(self, player, ledger):
        self.player = player
        self.races = []
        self.is_playing = False
        self.cut_off_at = None
        self._ledger = ledger

    async def run(self, room, moves):
        """Plays the moves, and returns those that were answered as stored."""
        ledger, told = self._ledger, []
        await room.ready()
        await room.started()
        self.is_playing = True
        try:
            for move in moves:
                await asyncio.sleep(ledger.rng.uniform(0, 2 / ledger.pace))
                sent_at = time.monotonic()
                was_resent = not await room.play(move)
                ledger.answer_times_s.append(time.monotonic() - sent_at)
                ledger.counts["moves stored before a fault and answered after it"] += was_resent
                told.append(move)
                if self.cut_off_at and sent_at > self.cut_off_at:
                    ledger.gaps_s.append(time.monotonic() - self.cut_off_at)
                    self.cut_off_at = None
        except Refused as refusal:  # the comparison will show what came of it
            print(f"After {len(told)} of {len(moves)} moves: {refusal.code}. {refusal}", flush=True)
            with suppress(Refused):
                await room.resign()
        self.is_playing, self.cut_off_at = False, None
        return told


class Ledger:
    """Keeps rooms racing until `is_over`, and holds each race's replay against what its racers were told."""

    def __init__(self, nodes, pace, seed):
        self.nodes, self.pace, self.rng = nodes, pace, random.Random(seed)
        self.racers, self.gaps_s, self.answer_times_s = [], [], []
        self.counts = Counter()
        self.is_over = False

    async def run(self, rooms, seats, trouble):
        """`trouble` is called once all are playing, and the last races end when it returns."""
        async with asyncio.TaskGroup() as group:
            for _ in range(rooms):
                group.create_task(self._keep_racing(seats))
            await until(lambda: sum(bool(r.is_playing or r.races) for r in self.racers) == rooms * seats)
            await trouble()
            self.is_over = True
        self.counts["tracebacks logged"] = sum(n.log_path.read_text().count("Traceback") for n in self.nodes)

    async def outlast(self, racers):
        """After a fault, waits until each of these racers has sent a move and had it answered."""
        for racer in racers:
            racer.cut_off_at = time.monotonic() if racer.is_playing else None
        await until(lambda: not any(racer.cut_off_at for racer in racers))

    def report(self):
        """Returns whether all was well."""
        for name, count in self.counts.items():
            print(f"{name}: {count:,}")
        print(f"longest wait for an answer: {max(self.answer_times_s):.1f} s")
        return not any(self.counts[fault] for fault in FAULTS)

    async def _keep_racing(self, seats):
        async with AsyncExitStack() as stack:
            racers = []
            for _ in range(seats):
                urls = [node.url for node in self.rng.sample(self.nodes, len(self.nodes))]
                racers.append(Racer(await stack.enter_async_context(connect(urls)), self))
            self.racers += racers
            while not self.is_over:
                try:
                    await self._race(racers)
                except Refused as refusal:
                    if refusal.code != "no_such_room":
                        raise
                    self.counts["rooms lost"] += 1
            for racer in racers:
                listed, raced = Counter(await history(racer.player)), Counter(racer.races)
                self.counts["races miscounted"] += (listed - raced).total() + (raced - listed).total()

    async def _race(self, racers):
        deal = impatience_seeds.lookup("munger", self.rng.randint(1, DEALS))
        host, *others = (racer.player for racer in racers)
        first = await patiently(lambda: host.create(seats=len(racers), countdown_s=0, seed=deal.seed))
        rooms = [first, *[await patiently(lambda other=other: other.join(first.code)) for other in others]]
        runs = [racer.run(room, list(deal.solution)) for racer, room in zip(racers, rooms, strict=True)]
        tolds = await asyncio.gather(*runs)
        async with asyncio.timeout(STUCK_S):
            race = (await first.finished()).race
        replay = await patiently(lambda: host.replay(race))
        for racer, run, told in zip(racers, replay.racers, tolds, strict=True):
            racer.races.append(race)
            self.counts["moves answered"] += len(told)
            self.counts["moves lost"] += (Counter(told) - Counter(run.moves)).total()
            self.counts["moves doubled"] += (Counter(run.moves) - Counter(told)).total()
            self.counts["runs that differ"] += not run.moves == told == list(deal.solution)
        self.counts["races"] += 1
        for room in rooms:
            await patiently(room.leave)


async def history(player, after=None):
    """The ids of all the player's races."""
    page = await patiently(lambda: player.history(after=after))
    return [one.race for one in page.races] + (await history(player, page.next) if page.next else [])


async def patiently(ask):
    """Asks again while the server says that its store or its database is away."""
    async with asyncio.timeout(STUCK_S):
        while True:
            try:
                return await ask()
            except Refused as refusal:
                if refusal.code != "unavailable":
                    raise
            await asyncio.sleep(0.2)


async def until(condition):
    async with asyncio.timeout(STUCK_S):
        while not condition():
            await asyncio.sleep(0.02)


def percentile(values, rank):
    return quantiles(values, n=100, method="inclusive")[rank - 1]
