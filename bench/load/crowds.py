"""Many people who want the same thing at once: a deal, a match or a review."""

import asyncio
import itertools
from contextlib import AsyncExitStack
from statistics import median
from time import perf_counter
from types import SimpleNamespace

import impatience_seeds
from bench.load.racers import ImpatienceRacer, Tally, seat_room
from bench.load.rig import CORES, Rig
from bench.load.runs import in_batches, pace, percentile_ms
from impatience_client import connect
from impatience_protocol.requests import MAX_STEPS
from impatience_server.engine.bots.tempers import next_move
from impatience_server.engine.rules.board import deal
from impatience_server.engine.rules.endings import is_stuck, is_won
from impatience_server.engine.rules.variants import MUNGER


async def _connected(rig, count):
    racers = [ImpatienceRacer(Tally(), 0, 0) for _ in range(count)]
    await in_batches(racer.connect(rig.ports[0]) for racer in racers)
    for racer in racers:
        racer.wants_rematch = False
    return racers


async def dealt(rooms, *, deals):
    """Each solo room asks for a secret deal, resigns it and asks again. The CPU is for all of that."""
    with Rig("redis") as rig:
        racers, numbers, waits = await _connected(rig, rooms), iter(range(deals)), []

        async def keep_waiting(racer):
            for _ in numbers:
                racer.racing.clear()
                racer.over.clear()
                asked_at = perf_counter()
                await racer.ask("ready", room=racer.code)
                await racer.racing.wait()
                waits.append(perf_counter() - asked_at)
                await racer.ask("resign", room=racer.code, race=racer.race)
                await racer.over.wait()

        for racer in racers:
            racer.code = (await racer.ask("create", options={"seats": 1, "countdown_s": 0})).view.code
        cpu_s, start = rig.cpu_s(), perf_counter()
        await asyncio.gather(*map(keep_waiting, racers))
        return {
            "node µs a deal": (rig.cpu_s() - cpu_s) / deals * 1e6,
            "deals/s": deals / (perf_counter() - start),
            "median wait s": median(waits),
            "longest wait s": max(waits),
        }


async def matched(players):
    """From asking for a quick match until the cards show, with the countdown. The server has every core."""
    with Rig("redis", cores=CORES) as rig:
        racers = await _connected(rig, players)

        async def play(racer):
            await racer.ask("queue")
            await racer.matched.wait()
            await racer.ask("join", room=racer.code)
            await racer.ask("ready", room=racer.code)
            await racer.racing.wait()
            return perf_counter() - start

        cpu_s, start = rig.cpu_s(), perf_counter()
        waits = await asyncio.gather(*map(play, racers))
        return {
            "median s": median(waits),
            "last s": max(waits),
            "node ms each": (rig.cpu_s() - cpu_s) / players * 1000,
        }


def _run(seed, moves):
    return SimpleNamespace(
        race="", variant="munger", seed=seed, racers=[SimpleNamespace(moves=moves, times_ms=[])]
    )


def lost_games():
    """A gentle bot's losses on the library's deals."""
    for number in itertools.count(1):
        seed, moves = impatience_seeds.lookup("munger", number).seed, []
        board = deal(MUNGER, seed)
        while not is_stuck(board) and (move := next_move(MUNGER, board.view(), "gentle", seed)):
            moves.append(move)
            board = board.after(move)
        if not is_won(board):
            yield _run(seed, moves)


async def reviewed(players, seconds):
    """One room's answers, alone and while so many reviews wait, and how fast those are made."""
    async with AsyncExitStack() as stack:
        rig, tally, figures = stack.enter_context(Rig("redis")), Tally(), {}
        racers = await seat_room("redis", rig.ports, tally, 0, 4)
        askers = [await stack.enter_async_context(connect(rig.url)) for _ in range(players)]
        games = list(itertools.islice(lost_games(), players))
        for name, asked in ("alone", 0), ("reviewing", players):
            pairs = list(zip(askers, games, strict=True))[:asked]
            reviews = [asyncio.create_task(player.review(game, 0)) for player, game in pairs]
            await pace(racers, 20, seconds, tally)
            made = [review.result() for review in reviews if review.done()]
            figures[name] = _latencies(tally) | {"reviews a second": len(made) / seconds}
            for review in reviews:
                review.cancel()
        return figures


def _latencies(tally):
    return {f"p{share:.0%}"[:-1] + " ms": percentile_ms(tally.latencies, share) for share in (0.5, 0.99)}


async def disturbed(seconds):
    """One room's answers, alone and while someone asks for the boards of the longest run, over and over."""
    async with AsyncExitStack() as stack:
        rig, tally, figures = stack.enter_context(Rig("redis")), Tally(), {}
        racers = await seat_room("redis", rig.ports, tally, 0, 4)
        pest = ImpatienceRacer(Tally(), 0, 0)
        await pest.connect(rig.ports[0])

        async def pester():
            while True:
                await pest.ask(
                    "get_positions", variant="munger", seed="a", moves=["d", "undo"] * (MAX_STEPS // 2)
                )

        for name, loops in ("alone", 0), ("pestered", 4):
            pests = [asyncio.create_task(pester()) for _ in range(loops)]
            await pace(racers, 20, seconds, tally)
            figures[name] = _latencies(tally)
            for task in pests:
                task.cancel()
        return figures
