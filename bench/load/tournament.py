"""python -m bench.load.tournament: three rounds on two nodes, Redis and PostgreSQL, with a node killed."""

import argparse
import asyncio
import gc
import itertools
import os
import resource
import sys
from collections import Counter, defaultdict
from random import Random
from time import perf_counter

import msgspec
import uvloop
from msgspec import Struct

from bench.load.racers import pack
from bench.load.rig import GENERATOR_CORE, Rig
from bench.load.sockets import Socket
from impatience_client import connect
from impatience_server.room.rerun import faults

ROUNDS = 3
MOVES = 20  # at most, by each player in each round, and at least half as many
PAUSE_S = 0.5  # between one player's, on average

_WITHIN_S = 240


class Board(Struct):
    moves: list[str]


class Race(Struct):
    id: str


class Line(Struct):
    scores: list[int | None]


class Part(Struct):
    room: str | None
    standing: Line | None


class View(Struct):
    """As much as is needed of a room's, or of a tournament's."""

    code: str
    race: Race | None = None
    board: Board | None = None
    n: int = 0
    status: str = ""
    you: Part | None = None


class Heard(Struct):
    type: str
    id: int = 0
    token: str = ""
    message: str = ""
    status: str = ""
    view: View | None = None
    board: Board | None = None


read = msgspec.msgpack.Decoder(Heard).decode


class Dialled(Socket):
    def connection_lost(self, error):
        self.on_lost()


class Times:
    """By round: when each player saw their cards, sent their last command, and saw the table."""

    def __init__(self):
        self.cards, self.ended, self.table = (defaultdict(dict) for _ in range(3))
        self.races = defaultdict(set)
        self.moves = Counter()


class Entrant:
    def __init__(self, number, ports, code, times):
        self.number, self.code, self.times = number, code, times
        self.ports = itertools.cycle(ports[number % 2 :] + ports[: number % 2])
        self.rng = Random(number)
        self.token = self.cup = self.room = None
        self.round = 0  # those that are scored
        self.raced = set()
        self.ids = itertools.count(1)
        self.answers = {}
        self.changed = asyncio.Event()

    async def enter(self):
        self.socket = await Dialled.dial(next(self.ports), self.hear, subprotocol="impatience.v1.msgpack")
        self.socket.on_lost = self.changed.set
        self.token = (await self.ask("hello", name=f"p{self.number}", token=self.token)).token
        await self.ask("watch_tournament" if self.cup else "join_tournament", tournament=self.code)

    async def play_through(self):
        while self.cup.status != "finished":
            try:
                await self.until(
                    lambda: self.cup.status == "finished" or self.cup.you.room not in {None, *self.raced}
                )
                if self.cup.you.room:
                    await self.race(self.cup.you.room)
            except ConnectionError:
                await self.enter()

    async def race(self, code):
        await self.ask("join", room=code)
        if self.room.race is None:
            await self.ask("ready", room=code)
        await self.until(lambda: self.room.board)
        race, board, made, number = self.room.race.id, self.room.board, self.room.n, self.round + 1
        self.times.races[number].add(race)
        for n in range(made + 1, self.rng.randint(MOVES // 2, MOVES) + 1):
            await asyncio.sleep(PAUSE_S * self.rng.uniform(0.5, 1.5))
            move = next((move for move in board.moves if move.endswith("f")), None) or self.rng.choice(
                board.moves
            )
            played = await self.ask("play", room=code, race=race, n=n, move=move)
            self.times.moves[number] += 1
            if played.status != "playing" or not (board := played.board).moves:
                break
        self.times.ended[number][self.number] = perf_counter()
        await self.ask("resign", room=code, race=race)
        self.raced.add(code)

    async def until(self, condition):
        while not condition():
            if self.socket.transport.is_closing():
                raise ConnectionError
            self.changed.clear()
            await self.changed.wait()

    async def ask(self, kind, **fields):
        request = next(self.ids)
        if not self.socket.transport.is_closing():
            self.socket.send(pack({"type": kind, "id": request, **fields}))
        await self.until(lambda: request in self.answers)
        answer = self.answers.pop(request)
        assert answer.type != "refused", f"{kind}: {answer.message}"
        return answer

    def hear(self, payload):
        heard = read(payload)
        if heard.id:
            self.answers[heard.id] = heard
        if (view := heard.view) and view.you:
            self.cup, scored = view, len(view.you.standing.scores)
            if scored > self.round and (scored < ROUNDS or view.status == "finished"):
                self.round, self.times.table[scored][self.number] = scored, perf_counter()
        elif view and (heard.id or view.code == self.room.code):
            self.room = view
            if view.board and view.code not in self.raced:
                self.times.cards[self.round + 1].setdefault(self.number, perf_counter())
        if heard.id or view:
            self.changed.set()


async def table_from_replays(player, races):
    """By the manual's rules, with none of the tournament's code."""
    totals = defaultdict(lambda: [0, 0, 0])
    for ids in races.values():
        runs = []
        for race in ids:
            replay = await player.replay(race)
            assert not list(faults(replay))
            runs += [(placing.name, placing.home, placing.home_ms) for placing in replay.standings]
        for name, home, time_ms in runs:
            points = 1 + sum((home, -time_ms) > (other, -other_ms) for _, other, other_ms in runs)
            totals[name] = [sum(pair) for pair in zip(totals[name], (points, home, time_ms), strict=True)]
    return totals


async def measure(size, kind):
    with Rig(kind, nodes=2) as rig:
        async with asyncio.timeout(_WITHIN_S), connect(rig.url, name="organiser") as organiser:
            cup, times = await organiser.create_tournament(rounds=ROUNDS, countdown_s=3, break_s=4), Times()
            await organiser.profile()  # so that the first query's setting up is not counted
            before_s = rig.cpu_s() + rig.redis_cpu_s()
            entrants = [Entrant(number, rig.ports, cup.code, times) for number in range(size)]
            for start in range(0, size, 50):
                await asyncio.gather(*(entrant.enter() for entrant in entrants[start : start + 50]))
            await cup.start()
            playing = asyncio.gather(*(entrant.play_through() for entrant in entrants))
            while times.moves[2] < size * MOVES // 4 and not playing.done():
                await asyncio.sleep(0.05)
            both_s = rig.cpu_s()
            rig.processes.pop().kill()
            killed_s = both_s - rig.cpu_s()
            await playing
            table = (await cup.finished()).standings
            await asyncio.sleep(3)  # for the last rooms to show their results
            cost_s = rig.cpu_s() + killed_s + rig.redis_cpu_s() - before_s
            expected = await table_from_replays(organiser, times.races)
            for entrant in entrants:
                entrant.socket.transport.abort()
    ranks = [(-line.points, -line.home, line.time_ms) for line in table]
    rounds = range(1, ROUNDS + 1)
    return {
        "players who raced every round": sum(line.races == ROUNDS for line in table),
        "the table is that of the replays": ranks == sorted(ranks)
        and {line.name: [line.points, line.home, line.time_ms] for line in table} == expected,
        "first to last cards, s": [round(max(at := times.cards[n].values()) - min(at), 2) for n in rounds],
        "last finish to last table, s": [
            round(max(times.table[n].values()) - max(times.ended[n].values()), 2) for n in rounds
        ],
        "CPU for each player, ms": round(1000 * cost_s / size, 1),
    }


def main():
    parser = argparse.ArgumentParser(prog="python -m bench.load.tournament", description=__doc__)
    parser.add_argument("sizes", type=int, nargs="*", default=[100, 1000], help="players, smallest first")
    parser.add_argument("--sqlite", action="store_true", help="one SQLite file in place of PostgreSQL")
    arguments = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    os.sched_setaffinity(0, {GENERATOR_CORE})
    gc.disable()
    costs, has_passed = [], True
    for size in arguments.sizes:
        figures = uvloop.run(measure(size, "workers" if arguments.sqlite else "redis"))
        print(
            f"{size:,} players",
            *(f"{name}: {value}" for name, value in figures.items()),
            sep="\n  ",
            flush=True,
        )
        raced, agrees, cards_s, table_s, cost_ms = figures.values()
        has_passed &= raced == size and agrees and max(cards_s) <= 1 and max(table_s) <= 2
        costs.append(cost_ms)
    print(f"Cost for each player, largest field to smallest: {costs[-1] / costs[0]:.2f}")
    return not (has_passed and costs[-1] <= 1.5 * costs[0])


if __name__ == "__main__":
    sys.exit(main())
