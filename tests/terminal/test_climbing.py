"""Time trials and puzzles."""

from tests.features.test_reviews import CARELESS, SEED
from tests.racing import play_all, start_race
from tests.terminal.driving import driven


async def test_a_mistake_comes_back_as_a_puzzle_and_a_trial_shows_on_the_profile(path, clocked):
    async with driven(path, clocked.url) as ann:
        [room] = await start_race(ann.player, seed=SEED)
        await play_all(room, CARELESS[:5])
        await room.resign()
        await room.finished()
        await room.review()
        await room.leave()
        ann.type("z")
        await ann.choose("Puzzles:")
        await ann.sees("from your own games, 1 waiting")
        ann.type(["end"])
        await ann.sees("Move the 5♥ from the waste onto the 6♣")
        ann.type(["enter"])
        await ann.sees("Right!")
        assert "The trap was the draw that covered the 5♥" in ann.panel

        ann.type("qz")
        await ann.choose("A time trial")
        await ann.sees("Munger .* time trial")
        await ann.room.started()
        await ann.room.resign()
        await ann.sees("results")
        ann.type("i")
        await ann.sees(r"0 of 1 solved \(0%\)")
