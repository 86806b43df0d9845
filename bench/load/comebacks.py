"""Coming back: a crowd to a new node, and a Redis to a server with many players."""

import asyncio
import re
from collections import Counter
from contextlib import ExitStack
from time import perf_counter

from bench.load.racers import Tally, seat_room
from bench.load.rig import Rig
from bench.load.runs import in_batches
from impatience_client import connect
from tests.records.histories import opened, sign_up

_SEATS = 4
_AT_ONCE = 500  # fewer than a listening socket's backlog


async def reconnected(pythons, *, players, turns):
    """Each server's node is killed and replaced, and all its racers sign in and resume their seats.

    The servers take turns. CPU is that of the node, Redis and PostgreSQL together.
    """
    with ExitStack() as stack:
        rigs = {name: stack.enter_context(Rig("redis", python=python)) for name, python in pythons.items()}
        crowds, sums = {}, {name: Counter() for name in rigs}
        for name, rig in rigs.items():
            seating = (seat_room("redis", rig.ports, Tally(), n, _SEATS) for n in range(players // _SEATS))
            crowds[name] = [racer for room in await in_batches(seating) for racer in room]
            rig.processes[0].kill()
        for _ in range(turns):
            for name, rig in rigs.items():
                sums[name].update(await _come_back(rig, crowds[name]))
        return {name: {figure: total / turns for figure, total in sums[name].items()} for name in rigs}


async def _come_back(rig, racers):
    async def resume(racer):
        await racer.connect(rig.ports[0])
        answer = await racer.ask("join", room=racer.code, resume=True)
        assert answer.view.race.id == racer.race

    def cpu_s():
        return Counter(node=rig.cpu_s(), Redis=rig.redis_cpu_s(), PostgreSQL=rig.postgres_cpu_s())

    await asyncio.to_thread(rig.replace_nodes)
    before, start = cpu_s(), perf_counter()
    await in_batches(map(resume, racers), _AT_ONCE)
    elapsed_s = perf_counter() - start
    await asyncio.sleep(0.5)  # for work that follows the answers
    spent = {f"{part} µs": (used - before[part]) / len(racers) * 1e6 for part, used in cpu_s().items()}
    rig.processes[0].kill()
    return {"µs": sum(spent.values()), **spent, "wall s": elapsed_s}


async def restarted(*, players, visitors):
    """Redis crashes and starts again. Before that, `visitors` of the players have raced and gone."""
    with Rig("redis") as rig:
        tokens = []
        async with opened(rig.places) as data:
            for start in range(0, players, 1000):
                made = await sign_up(data, *(f"p{n}" for n in range(start, min(start + 1000, players))))
                tokens += [f"{account.id}.secret" for account in made]
        kept_before = _kept_bytes(rig.redis.client)
        await in_batches(_visit(rig.url, token) for token in tokens[:visitors])
        await asyncio.sleep(2)  # for the rooms to close
        client = rig.redis.client
        kept = _kept_bytes(client) - kept_before
        ids = {token.partition(".")[0].encode() for token in tokens}
        theirs = [key for key in client.scan_iter(count=5000) if ids & {*re.findall(b"[0-9a-f]{16}", key)}]
        lives_ms = [client.pttl(key) for key in theirs]
        assert -1 not in lives_ms, "a player's key never expires"
        rig.redis.kill()
        await asyncio.sleep(1)
        await asyncio.to_thread(rig.redis.start)
        cpu_s, start = rig.cpu_s(), perf_counter()
        async with connect(rig.url, token=tokens[-1]) as player:
            await player.create()
        waited_s = perf_counter() - start
        await asyncio.sleep(5)
        return {
            "ms until a room opens": waited_s * 1000,
            "node ms in the next 5 s": (rig.cpu_s() - cpu_s) * 1000,
            "bytes kept for all visitors": kept,
            "hours that a player's keys last": max(lives_ms) / 3_600_000,
        }


async def _visit(url, token):
    async with connect(url, token=token) as player:
        room = await player.create(seats=1, countdown_s=0, deal=1)
        await asyncio.gather(room.ready(), room.started())
        await room.resign()
        await room.finished()
        await room.leave()


def _kept_bytes(client):
    """Of the keys that never expire."""
    keys = [key for key in client.scan_iter(count=5000) if client.pttl(key) == -1]
    return sum(client.memory_usage(key, samples=0) or 0 for key in keys)
