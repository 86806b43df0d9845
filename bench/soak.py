"""Kills nodes under load, and compares what racers were told with what is stored: `python bench/soak.py`.

It runs on loopback, with a Redis of its own that syncs every write, and fails if a move is lost or doubled.
"""

import asyncio
import random
import socket
import sys
import tempfile
import time
from collections import Counter
from contextlib import AsyncExitStack
from statistics import median, quantiles
from typing import Annotated

import typer

import impatience_seeds
from impatience_client import Player, Room, connect

DEALS = 50
STUCK_S = 60


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


class Node:
    def __init__(self, redis_url: str) -> None:
        self._flags = "--port", str(free_port()), "--redis", redis_url, "--limits", "off", "--exit-with-stdin"

    async def start(self) -> None:
        pipe = asyncio.subprocess.PIPE
        command = sys.executable, "-m", "impatience_server", "serve", *self._flags
        self.process = await asyncio.create_subprocess_exec(*command, stdin=pipe, stdout=pipe)
        assert self.process.stdout
        self.url = (await self.process.stdout.readline()).decode().split()[-1]

    async def kill(self) -> None:
        await end(self.process)


async def end(process: asyncio.subprocess.Process) -> None:
    if process.returncode is None:
        process.kill()
    await process.wait()


class Racer:
    def __init__(self, player: Player, soak: "Soak") -> None:
        self.player = player
        self.is_playing = False
        self.cut_off_at: float | None = None
        self.races = 0
        self._soak = soak
        self._has_redialled = False
        player.on_change(self._watch_connection)

    def cut_off(self) -> None:
        self.cut_off_at, self._has_redialled = time.monotonic(), self.player.connection == "reconnecting"

    def _watch_connection(self) -> None:
        self._has_redialled |= self.player.connection == "reconnecting"

    async def run(self, room: Room, moves: list[str]) -> list[str]:
        """Plays the moves, and returns those that were answered as stored."""
        soak, told = self._soak, []
        await room.ready()
        await room.started()
        self.is_playing = True
        for move in moves:
            await asyncio.sleep(soak.chance.uniform(0, 2 / soak.pace))
            was_resent = not await room.play(move)
            soak.counts["stored before a kill and answered after it"] += was_resent
            told.append(move)
            if self.cut_off_at is not None and self._has_redialled:  # or it was the dead node's last answer
                soak.gaps_s.append(time.monotonic() - self.cut_off_at)
                self.cut_off_at = None
        self.is_playing, self.cut_off_at = False, None
        self.races += 1
        return told


class Soak:
    def __init__(self, nodes: list[Node], pace: float, seed: int) -> None:
        self.nodes = nodes
        self.pace = pace
        self.chance = random.Random(seed)
        self.racers: list[Racer] = []
        self.gaps_s: list[float] = []
        self.counts: Counter[str] = Counter()
        self.is_over = False

    async def keep_racing(self, seats: int) -> None:
        async with AsyncExitStack() as stack:
            racers = []
            for _ in range(seats):
                urls = [node.url for node in self.chance.sample(self.nodes, len(self.nodes))]
                racers.append(Racer(await stack.enter_async_context(connect(urls)), self))
            self.racers += racers
            while not self.is_over:
                await self._race(racers)
            for racer in racers:
                recorded = sum(record.races for record in (await racer.player.profile()).records)
                self.counts["races miscounted"] += abs(recorded - racer.races)

    async def _race(self, racers: list[Racer]) -> None:
        deal = impatience_seeds.lookup("munger", self.chance.randint(1, DEALS))
        host, *others = (racer.player for racer in racers)
        first = await host.create(seats=len(racers), countdown_s=0, seed=deal.seed)
        rooms = [first, *[await other.join(first.code) for other in others]]
        runs = [racer.run(room, list(deal.solution)) for racer, room in zip(racers, rooms, strict=True)]
        tolds = await asyncio.gather(*runs)
        replay = await host.replay((await first.finished()).race)
        for run, told in zip(replay.racers, tolds, strict=True):
            self.counts["moves answered"] += len(told)
            self.counts["lost"] += (Counter(told) - Counter(run.moves)).total()
            self.counts["doubled"] += (Counter(run.moves) - Counter(told)).total()
            self.counts["runs that differ"] += run.moves != told
        self.counts["races"] += 1
        for room in rooms:
            await room.leave()

    async def keep_killing(self, kills: int, racers: int) -> None:
        while len(self.racers) < racers:
            await asyncio.sleep(0.05)
        for _ in range(kills):
            await asyncio.sleep(self.chance.uniform(0.2, 0.8))
            node = max(self.nodes, key=lambda node: len(self._racers_on(node)))
            for racer in self._racers_on(node):
                racer.cut_off()
            await node.kill()
            await node.start()
            async with asyncio.timeout(STUCK_S):
                while any(racer.cut_off_at for racer in self.racers):
                    await asyncio.sleep(0.01)
            self.counts["kills"] += 1
        self.is_over = True

    def _racers_on(self, node: Node) -> list[Racer]:
        return [r for r in self.racers if r.is_playing and r.player.site == node.url.replace("ws", "http", 1)]


async def soak(kills: int, rooms: int, seats: int, pace: float, seed: int) -> Soak:
    async with AsyncExitStack() as stack, asyncio.timeout(STUCK_S + 10 * kills + 300 / pace):
        folder, port = stack.enter_context(tempfile.TemporaryDirectory()), free_port()
        settings = f"--bind 127.0.0.1 --port {port} --appendonly yes --appendfsync always --loglevel warning"
        redis = await asyncio.create_subprocess_exec(
            "redis-server", *settings.split(), cwd=folder, stdout=asyncio.subprocess.DEVNULL
        )
        stack.push_async_callback(end, redis)
        run = Soak([Node(f"redis://127.0.0.1:{port}") for _ in range(3)], pace, seed)
        for node in run.nodes:
            await node.start()
            stack.push_async_callback(node.kill)
        async with asyncio.TaskGroup() as group:
            for _ in range(rooms):
                group.create_task(run.keep_racing(seats))
            group.create_task(run.keep_killing(kills, rooms * seats))
    return run


def main(
    kills: Annotated[int, typer.Option(min=1, help="Each is of the node with the most racers.")] = 100,
    rooms: Annotated[int, typer.Option(min=1)] = 25,
    seats: Annotated[int, typer.Option(min=2, max=32)] = 4,
    pace: Annotated[float, typer.Option(min=0.1, help="Moves a second for each racer.")] = 5,
    seed: int = 1,
) -> None:
    began = time.monotonic()
    run = asyncio.run(soak(kills, rooms, seats, pace, seed))
    print(f"{rooms * seats} racers on {len(run.nodes)} nodes for {time.monotonic() - began:.0f} s")
    for name, count in run.counts.items():
        print(f"{name}: {count}")
    gaps = run.gaps_s
    print(
        f"from a kill to a racer's next answered move, {len(gaps)} times: median {median(gaps):.2f} s,"
        f" p99 {quantiles(gaps, n=100, method='inclusive')[98]:.2f} s, longest {max(gaps):.2f} s"
    )
    if any(run.counts[fault] for fault in ("lost", "doubled", "runs that differ", "races miscounted")):
        raise typer.Exit(1)


if __name__ == "__main__":
    typer.run(main)
