"""A busy session, which makes every kind of thing that a server stores."""

import asyncio
from types import SimpleNamespace

from impatience_client import connect
from tests.faults.witness import MOVES, SEED
from tests.racing import begin, play_all, start_race


async def rated_race(ann, bob):
    rooms = await begin(*await asyncio.gather(ann.quick_match(), bob.quick_match()))
    for room in rooms:
        await room.play("d")
        await room.resign()
    return await rooms[0].finished()


async def busy_evening(url):
    async with connect(url) as ann, connect(url, name="bob") as bob, connect(url) as eve:
        await ann.claim("Ann")
        first, second = await start_race(ann, bob, seed=SEED, public=True)
        await (await eve.watch(first.code)).say("good luck")
        await play_all(first, MOVES)
        await second.resign()
        won = await first.finished()
        await ann.review(await ann.replay(won.race), 0)
        rated = await rated_race(ann, bob)
        daily = await bob.play_daily()
        await daily.ready()
        await daily.started()
        await daily.resign()
        await daily.finished()
        return SimpleNamespace(token=ann.token, guest_token=eve.token, won=won.race, rated=rated.race)
