import asyncio
import json
from contextlib import AsyncExitStack

import pytest

from impatience_client import Refused, connect
from impatience_server.records.ratings import Rating
from tests.racing import begin, begin_on, refused, score_one
from tests.records.histories import record_win, set_rating


async def match(*players, variant="munger"):
    return await asyncio.gather(*(player.quick_match(variant) for player in players))


async def rated_start(clocked, *players):
    return await begin_on(clocked, *await match(*players))


async def test_quitting_a_quick_match_loses_rating_and_the_rematch_is_unrated(start_server, store_arguments):
    one, two = (start_server(*store_arguments, "--limits", "off") for _ in range(2))
    async with connect(one.url, name="ann") as ann, connect(two.url, name="bob") as bob:
        winner, loser = await match(ann, bob)
        settings = winner.view.settings
        assert (settings.rated, settings.watching, settings.known_deal) == (True, "progress", False)
        for room in winner, loser:
            with pytest.raises(Refused, match=r"fixed terms|Only the host"):
                await room.configure(undo=True)
        await begin(winner, loser)
        await score_one(winner)
        await loser.leave()
        await winner.resign()
        first, second = (await winner.finished()).standings
        assert first.rating.after > first.rating.before == 1500 > second.rating.after
        assert not winner.view.settings.rated
        status, page = two.get("/api/leaderboard/munger")
        leaders = [
            (p["name"], p["rating"], p["races"], p["provisional"]) for p in json.loads(page)["players"]
        ]
        assert (status, leaders) == (
            200,
            [("ann", first.rating.after, 1, True), ("bob", second.rating.after, 1, True)],
        )
        [record] = (await bob.profile(ann.id)).records
        assert (record.rating, record.wins) == (first.rating.after, 1)


async def test_a_crowd_is_paired_off_with_nobody_matched_twice(players):
    crowd = await players(*(f"p{number}" for number in range(12)))
    rooms = await match(*crowd, variant="munger-reserve")
    pairs = {room.code: [member.player for member in room.view.members] for room in rooms}
    assert sorted(player for pair in pairs.values() for player in pair) == sorted(p.id for p in crowd)


async def test_nobody_is_matched_to_someone_gone_or_to_a_program_and_a_long_wait_brings_an_offer(clocked):
    waiters = clocked.node.features["matchmaking"].matchmaker.waiters
    async with connect(clocked.url) as ann, connect(clocked.url, bot=True) as program:
        async with connect(clocked.url) as gone:
            waiting = [asyncio.create_task(gone.quick_match())]
            while gone.id not in waiters:
                await asyncio.sleep(0.01)
        waiting += [asyncio.create_task(player.quick_match()) for player in (ann, program)]
        while waiters.keys() != {ann.id, program.id}:
            await asyncio.sleep(0.01)
        await clocked.skip(15)
        for player in ann, program:
            await player.until(lambda player=player: player.offer)
        assert not waiting[1].done()
        for task in waiting:
            task.cancel()
        await asyncio.gather(*waiting, return_exceptions=True)
        while waiters:
            await asyncio.sleep(0.01)


async def test_near_ratings_meet_first_and_the_gap_widens_with_the_wait(clocked):
    async with AsyncExitStack() as stack:
        players = low, high, near, mid = [
            await stack.enter_async_context(connect(clocked.url)) for _ in range(4)
        ]
        for player, mu in zip(players, (0, 75, 1, 40), strict=True):
            await set_rating(clocked.data, player, Rating(mu, races=20))
        far_apart = asyncio.create_task(match(high, mid))
        first, second = await match(low, near)
        assert (first.code, far_apart.done()) == (second.code, False)
        await clocked.skip(27)
        assert len({room.code for room in await far_apart}) == 1


@pytest.mark.parametrize("bot", [False, True])
async def test_a_match_that_is_not_confirmed_is_off(clocked, bot):
    async with connect(clocked.url, bot=bot) as ann, connect(clocked.url, bot=bot) as bob:
        room, _ = await match(ann, bob)
        await room.ready()
        await clocked.skip(30)
        with refused("no_such_room", "not everyone said ready"):
            await room.started()


async def test_making_no_move_calls_the_race_off_and_twice_brings_a_short_ban(clocked):
    async with connect(clocked.url) as ann, connect(clocked.url) as idler:
        for _ in range(2):
            room, _ = await rated_start(clocked, ann, idler)
            await room.play("d")
            await clocked.skip(20)
            result = await room.finished()
            assert (result.called_off, result.rated) == (True, False)
        assert (await ann.leaderboard()).players == []
        with refused("not_allowed", "queue again in 5 min"):
            await idler.quick_match()
        await clocked.skip(5 * 60)
        assert len(await match(ann, idler)) == 2


async def test_the_ghost_that_is_offered_is_another_persons_solve(clocked):
    async with (
        connect(clocked.url) as ann,
        connect(clocked.url, name="bob") as bob,
        connect(clocked.url) as cy,
    ):
        await record_win(clocked.data, bob, cy, rated=True, ms=90_000, credit_ms=6800)
        await record_win(clocked.data, ann, cy, rated=True, ms=60_000)
        await record_win(clocked.data, cy, bob, rated=True, ms=60)
        waiting = asyncio.create_task(ann.quick_match())
        await asyncio.create_task(ann.rooms())  # answered after the request to queue
        await clocked.skip(15)
        offer = await ann.until(lambda: ann.offer)
        waiting.cancel()
        assert (offer.ghost_name, offer.ghost_ms, offer.ghost_seat) == ("bob", 83_200, 0)  # as the ghost runs
