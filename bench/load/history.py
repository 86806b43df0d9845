"""What a long history costs: the time of a lookup, and the memory that moving it all takes."""

import asyncio
import json
import os
import random
import subprocess
from collections import defaultdict
from contextlib import AsyncExitStack, ExitStack
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

import sqlalchemy as sql

from bench.load.rig import Rig
from impatience_client import connect
from impatience_server.records import tables
from tests.processes import PostgresServer, RedisServer, own_environment, server_command
from tests.records.histories import opened, record_win, sign_up
from tests.stored.loading import FORMAT_1, answers


def _player(number):
    return f"CAST({10**15} + {number} AS TEXT)"


def _multiply(tx, races):
    """Copies the rows of one rated race, with ten races to each player, so that each has run in twenty."""
    players = races // 10
    race, person = f"'0' || CAST({10**18} + n AS TEXT)", _player("n")
    names = {"id": person, "name": f"'p' || {person}"}
    racer = _player(f"(n + seat * (1 + n / {players})) % {players}")
    rating = {"player": person, "mu": "n * 7919 % 5003 / 100.0", "provisional": "false"}
    copies = [
        (tables.players, players, names, "name = 'winner'"),
        (tables.ratings, players, rating, "wins = 1"),
        (tables.races, races, {"id": race}, "true"),
        (tables.runs, races, {"race": race, "player": racer, "ended_at_ms": "n"}, "true"),
    ]
    for table, count, changed, pattern in copies:
        following = f"SELECT n + 1 FROM numbers WHERE n < {count - 1}"
        numbers = f"numbers(n) AS (SELECT CAST(0 AS BIGINT) UNION ALL {following})"
        names = [f'"{column.name}"' for column in table.c]
        values = ", ".join(changed.get(name.strip('"'), name) for name in names)
        select = f"WITH RECURSIVE {numbers} SELECT {values} FROM numbers, {table.name} WHERE {pattern}"
        tx.execute(sql.text(f"INSERT INTO {table.name} ({', '.join(names)}) {select}"))
    tx.execute(sql.text("ANALYZE"))


async def looked_up(kind, *, counts, times):
    """A server for each count of races. They take turns, a lookup each, timed at the client."""
    async with AsyncExitStack() as stack:
        players, spans = {}, {count: defaultdict(list) for count in counts}
        for count in counts:
            rig = stack.enter_context(Rig(kind))
            async with opened(rig.places) as data:
                await record_win(data, *await sign_up(data, "winner", "loser"), rated=True, public=True)
                await data.database.write(partial(_multiply, races=count))
            players[count] = await stack.enter_async_context(connect(rig.url))
        for _ in range(times):
            for count, player in players.items():
                profile, history = (str(10**15 + random.randrange(count // 10)) for _ in range(2))
                lookups = {
                    "leaderboard": (player.leaderboard, "players"),
                    "profile": (partial(player.profile, profile), "recent"),
                    "history": (partial(player.history, history), "races"),
                }
                for name, (lookup, rows) in lookups.items():
                    start = perf_counter()
                    assert len(getattr(await lookup(), rows)) >= 20
                    spans[count][f"{name} ms"].append(perf_counter() - start)
        return {f"{n:,}": {name: median(s) * 1000 for name, s in spans[n].items()} for n in counts}


def _store_as_format_1(client, races):
    """Copies of a race that the first release stored, with their own ids, and ten of them to each player."""
    race = answers("redis")["races"]["rated"]
    stored = {row["key"]: row["value"] for row in map(json.loads, (FORMAT_1 / "redis.jsonl").open())}
    racers = json.loads(stored[f"impatience:{{race:{race}}}:record"])["players"]
    of_players = [f"impatience:{{player:{racer}}}:record" for racer in racers]
    pattern = json.dumps({key: text for key, text in stored.items() if race in key or key in of_players})
    pattern = pattern.replace('\\"claimed\\":true', '\\"claimed\\":false')
    client.set("impatience:{format}:version", 1)
    for number in range(races):
        copy = pattern.replace(race, f"{number:020x}")
        for seat, racer in enumerate(racers):
            copy = copy.replace(racer, f"{number // 20 * 2 + seat:016x}")
        client.mset(json.loads(copy))


def _peak_mib(*arguments):
    process = subprocess.Popen(server_command("admin", *arguments), env=own_environment())
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, arguments
    return usage.ru_maxrss / 1024


async def moved(races):
    """Upgrades a Redis of format 1 to PostgreSQL, exports that, and imports it into another pair."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        redis, postgres = RedisServer(folder), PostgresServer()
        stack.callback(redis.kill)
        stack.callback(postgres.remove)
        old, new = (("--redis", f"{redis.url}/{n}", "--database", postgres.new_database()) for n in range(2))
        _store_as_format_1(redis.client, races)
        figures, file = {}, folder / "export"
        for command in ("upgrade", *old), ("export", file, *old), ("import", file, *new):
            start = perf_counter()
            figures[f"{command[0]} MiB"] = await asyncio.to_thread(_peak_mib, *command)
            figures[f"{command[0]} s"] = perf_counter() - start
        assert sum(line.startswith('{"type":"row","table":"races"') for line in file.open()) == races
        return figures
