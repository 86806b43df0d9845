"""Driving racers, checking what was stored, and the loads that have no peer to be compared with."""

import asyncio
import random
import sys
from time import perf_counter

import msgspec

import impatience_seeds
from bench.load.racers import Heard, ImpatienceRacer, Tally, seat_room
from bench.load.rig import Rig
from bench.load.sockets import Socket
from impatience_server.cli.admin.command import opened
from impatience_server.live.directory import Directory
from impatience_server.room.rerun import positions


def percentile_ms(seconds, share):
    return sorted(seconds)[int(share * (len(seconds) - 1))] * 1000


async def in_batches(work, size=50):
    work, done = list(work), []
    for start in range(0, len(work), size):
        done += await asyncio.gather(*work[start : start + size])
    return done


async def settle(tally, most=0):
    async with asyncio.timeout(120):
        while tally.unanswered > most:
            assert not tally.refusals, tally.refusals[0]
            await asyncio.sleep(0.002)


async def pace(racers, rate, seconds, tally):
    """Moves on a fixed schedule, whatever the server does."""
    tally.latencies.clear()
    start, sent = perf_counter(), 0
    while (elapsed := perf_counter() - start) < seconds:
        while sent <= elapsed * rate:
            racers[next(tally.turns) % len(racers)].move(start + sent / rate)
            sent += 1
        await asyncio.sleep(max(start + sent / rate - perf_counter(), 0.001))
    await settle(tally)


async def check_stored(rig, tally):
    """Every answered move must be in the store: in a finished race's record, or else in its room's log."""
    if rig.kind not in ("redis", "cluster", "sqlite") or rig.python != sys.executable:
        return
    async with opened(rig.places) as data:
        directory, races = Directory(data.store, random), {}
        for (code, race, seat), (count, moves) in list(tally.answered.items()):
            if race not in races:
                room = await directory.peek(code)
                if room and room.race and room.race.id == race:
                    races[race] = [racer.steps for racer in room.race.racers]
                else:
                    races[race] = [run.moves for run in (await data.recorder.replay(race)).racers]
            assert races[race][seat] == list(moves[:count]), f"moves of race {race} are missing or doubled"


class Seen(msgspec.Struct):
    seat: int
    board: msgspec.Raw


class Shown(Heard):
    boards: tuple[Seen, ...] = ()


async def watched(*, spectators, seconds, seats=8, rate=16):
    """A spectator's lag runs from when a move was due until a board that includes it arrives."""
    deal = impatience_seeds.lookup("munger", 1)
    boards = positions("munger", deal.seed, deal.solution)
    steps = {msgspec.msgpack.encode(board.view()): step for step, board in enumerate(boards)}
    decode, known, lags, start = msgspec.msgpack.Decoder(Shown).decode, {}, [], 0

    async def watch(port, code):
        shown, entered = [0] * seats, asyncio.Event()

        def hear(payload):
            if payload not in known:
                news = decode(payload)
                known[payload] = [(seen.seat, steps[bytes(seen.board)]) for seen in news.boards]
                if news.type == "entered":
                    del known[payload]
                    return entered.set()
            for seat, step in known[payload]:
                lags.extend(
                    perf_counter() - start - (n * seats + seat) / rate for n in range(shown[seat], step)
                )
                shown[seat] = step

        socket = await Socket.dial(port, hear, subprotocol="impatience.v1.msgpack")
        socket.send(msgspec.msgpack.encode({"type": "hello", "id": 1}))
        socket.send(msgspec.msgpack.encode({"type": "watch", "id": 2, "room": code}))
        await entered.wait()
        return socket

    with Rig("redis") as rig:
        tally = Tally()
        racers = await seat_room("redis", rig.ports, tally, 0, seats)
        crowd = await in_batches(watch(rig.ports[0], racers[0].code) for _ in range(spectators))
        start = perf_counter()
        await pace(racers, rate, seconds, tally)
        async with asyncio.timeout(30):
            while len(lags) < len(crowd) * len(tally.latencies):
                await asyncio.sleep(0.01)
        await check_stored(rig, tally)
        return {"behind p99 ms": percentile_ms(lags, 0.99), "p99 ms": percentile_ms(tally.latencies, 0.99)}


async def enduring(*, races, at_once=100):
    """Races of two, each in a new room: one racer wins and the other resigns."""
    with Rig("redis") as rig:
        tally, numbers, memory_kib = Tally(), iter(range(races)), []

        async def pair(game):
            winner, loser = (ImpatienceRacer(tally, game, seat) for seat in range(2))
            winner.wants_rematch = False
            await asyncio.gather(winner.connect(rig.ports[0]), loser.connect(rig.ports[0]))
            for number in numbers:
                if number % (races // 10) == 0:
                    memory_kib.append(rig.memory_kib())
                    tally.latencies.clear()
                await winner.host([loser])
                await loser.ask("resign", room=loser.code, race=loser.race)
                for _ in winner.moves:
                    winner.move(0)
                await winner.over.wait()
                await asyncio.gather(*(racer.ask("leave", room=racer.code) for racer in (winner, loser)))

        await asyncio.gather(*map(pair, range(at_once)))
        memory_kib.append(rig.memory_kib())
        await check_stored(rig, tally)
        redis = rig.redis.client
        async with asyncio.timeout(60):
            while redis.keys("*{finished}*"):
                await asyncio.sleep(1)
        sizes = {"log": 0, "kept": 0}
        for key in redis.scan_iter(count=5000):
            sizes["kept" if redis.pttl(key) < 0 else "log"] += redis.memory_usage(key, samples=0) or 0
        return {
            "MiB at 20%": memory_kib[2] / 1024,
            "MiB at 60%": memory_kib[6] / 1024,
            "MiB at end": memory_kib[-1] / 1024,
            "bytes kept": sizes["kept"] / races,
            "bytes expiring": sizes["log"] / races,
        }
