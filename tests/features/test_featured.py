"""The replay that stands in while no race is on."""

from impatience_client import connect
from tests.racing import game, play_all, refused, start_race

SEED, WIN = game("won")


async def test_the_featured_race_is_the_fastest_recent_public_solve_by_a_person(clocked, monkeypatch):
    async def known_seed(*kind):
        return SEED

    async def race(winner, moves, seconds, **options):
        room, rival = await start_race(winner, bob, **{"public": True, **options})
        await clocked.skip(seconds)
        await play_all(room, moves)
        await rival.resign()
        await room.resign()
        result = await room.finished()
        await room.leave()
        await rival.leave()
        return result.race

    monkeypatch.setattr(clocked.node.pool, "take", known_seed)
    async with (
        connect(clocked.url) as ann,
        connect(clocked.url) as bob,
        connect(clocked.url, bot=True) as bot,
    ):
        await race(ann, WIN, 1, public=False)
        await race(ann, WIN[:-1], 1)
        await race(ann, WIN, 1, seed=SEED)
        await race(bot, WIN, 1)
        with refused("not_found", "none has been solved"):
            await bob.featured_replay()
        races = [await race(ann, WIN, seconds) for seconds in (40, 20, 30)]
        assert (await bob.featured_replay()).race == races[1]
        await ann.delete()
        with refused("not_found"):
            await bob.featured_replay()
