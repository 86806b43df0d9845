"""Kills nodes and the database under load, and compares what racers were told with what is stored.

Run it as `python -m bench.soak`. It works on loopback, with a Redis that syncs every write and a PostgreSQL
of its own, and fails if a move is lost or doubled, or a race is not recorded exactly once.
"""

import asyncio
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from typing import Annotated

import psycopg
import typer
import uvloop

from bench.ledger import Ledger, Node, percentile
from tests.processes import PostgresServer, RedisServer

KILLS_A_RESTART = 20  # of the database, which stays down for two of them


async def keep_killing(ledger, postgres, kills):
    def racers_on(node):
        site = node.url.replace("ws", "http", 1)
        return [racer for racer in ledger.racers if racer.is_playing and racer.player.site == site]

    for number in range(1, kills + 1):
        await asyncio.sleep(ledger.rng.uniform(0, 0.2))
        if number % KILLS_A_RESTART == KILLS_A_RESTART - 2 and number + 2 <= kills:
            await asyncio.to_thread(postgres.kill)
        elif number % KILLS_A_RESTART == 0:
            await asyncio.to_thread(postgres.start)
            ledger.counts["crashes of the database"] += 1
        node = max(ledger.nodes, key=lambda node: len(racers_on(node)))
        cut_off = racers_on(node)
        node.kill()
        await asyncio.gather(ledger.outlast(cut_off), asyncio.to_thread(node.start))
        ledger.counts["kills"] += 1
        if number % 100 == 0:
            print(f"{number} kills, {ledger.counts['moves answered']:,} moves compared", flush=True)


def count_recorded(ledger, url):
    raced = {race for racer in ledger.racers for race in racer.races}
    with psycopg.connect(url) as db:
        recorded = [race for (race,) in db.execute("SELECT id FROM races")]
    ledger.counts["races in the database"] = len(recorded)
    ledger.counts["races miscounted"] += len(raced ^ set(recorded)) + len(recorded) - len(set(recorded))


def main(
    kills: Annotated[int, typer.Option(min=1, help="Each is of the node with the most racers.")] = 100,
    rooms: Annotated[int, typer.Option(min=1)] = 8,
    seats: Annotated[int, typer.Option(min=2, max=32)] = 4,
    pace: Annotated[float, typer.Option(min=0.1, help="Moves a second for each racer.")] = 8,
    seed: int = 1,
):
    began = time.monotonic()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        redis = RedisServer(folder / "redis", "--appendonly", "yes", "--appendfsync", "always")
        stack.callback(redis.kill)
        postgres = PostgresServer("fsync=on")
        stack.callback(postgres.remove)
        url = postgres.new_database()
        ledger = Ledger([Node(folder, "--redis", redis.url, "--database", url) for _ in range(3)], pace, seed)
        for node in ledger.nodes:
            node.start()
            stack.callback(node.kill)
        uvloop.run(ledger.run(rooms, seats, lambda: keep_killing(ledger, postgres, kills)))
        count_recorded(ledger, url)
    print(f"{rooms * seats} racers on {len(ledger.nodes)} nodes for {time.monotonic() - began:.0f} s")
    gaps = ledger.gaps_s
    print(
        f"from a kill until a racer's next move is answered, {len(gaps):,} times:"
        f" median {median(gaps):.2f} s, p99 {percentile(gaps, 99):.2f} s, longest {max(gaps):.2f} s"
    )
    raise typer.Exit(0 if ledger.report() else 1)


if __name__ == "__main__":
    typer.run(main)
