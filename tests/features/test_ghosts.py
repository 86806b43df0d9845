"""Which runs can be raced again, and what a race against one says."""

from impatience_client import connect
from tests.racing import begin, game, play_all, refused, start_race

SEED, WIN = game("won")


async def test_a_ghost_that_is_beaten_by_minutes_still_finishes_and_both_times_are_told(clocked):
    async with connect(clocked.url, name="ann") as ann, connect(clocked.url, name="bob") as bob:
        (room,) = await start_race(ann, seed=SEED)
        await clocked.skip(240)
        await play_all(room, WIN)
        slow = await room.finished()
        (room,) = await begin(await bob.race_ghost(slow.race))
        await clocked.skip(4)
        await play_all(room, WIN)
        result = await room.finished()
        ghost = result.standings[1]
        assert (result.mode, ghost.status, ghost.home_ms) == ("ghost", "won", slow.standings[0].home_ms)
        assert room.view.verdict.detail.count("solved it in") == 2


async def test_a_part_played_deal_gives_no_solve_and_no_ghost(clocked):
    async with connect(clocked.url) as ann:
        (room,) = await begin(await ann.practise("munger", SEED, WIN[:34]))
        await play_all(room, WIN[34:])
        race = (await room.finished()).race
        (line,) = (await ann.history()).races
        assert (line.part_played, line.ghost) == (True, False)
        with refused("not_allowed", "part-way"):
            await ann.race_ghost(race)


async def test_an_unfinished_race_against_a_bot_keeps_nobody_from_the_daily_deal(clocked):
    async with connect(clocked.url) as ann:
        room = await ann.create(countdown_s=0, seed=SEED)
        await room.add_bot()
        await begin(room)
        assert (room.view.mode, (await ann.play_daily()).view.mode) == ("bot", "daily")
