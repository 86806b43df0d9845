"""Quick match."""

import pytest

from impatience_client import connect
from impatience_client.terminal.ui.lookups import once_available
from tests.racing import quit_recorded_match, score_one, start_race
from tests.terminal.driving import driven, result_taken_as_seen


async def test_a_quick_match_is_rated_and_shows_in_leaderboard_and_profile(path, clocked):
    url = clocked.url
    async with driven(path, url) as ann, connect(url, name="bob") as bob:
        await ann.press("m")
        await ann.sees("Looking for a rival")
        theirs = await once_available(bob.quick_match, print)  # a new server may still be loading
        await theirs.ready()
        await ann.sees("when you are ready")
        await ann.press("enter")
        await ann.room.until(lambda: ann.room.view.race)
        await clocked.skip(ann.room.view.settings.countdown_s)
        await ann.sees("home 0/52")
        await ann.press("d")
        await theirs.started()
        await score_one(theirs)
        while theirs.board.stock:
            await theirs.play(next((move for move in theirs.board.moves if move[1:] == "f"), "d"))
        await ann.press("x", "y")
        await ann.sees("You resigned|results")
        if theirs.status == "playing":
            await theirs.resign()
        change = next(entry for entry in (await theirs.finished()).standings if entry.name == "ann").rating
        await ann.sees(rf"ann .* {change.after}\? \(\{change.after - change.before:+}\)")
        await result_taken_as_seen(ann, clocked)
        await ann.press("q", "l")
        await ann.sees(rf"ann \(you\) +{change.after}\? +1")
        assert "You are 2nd" in ann.text
        await ann.press("enter")
        await ann.sees("Of 1 race with you, you won 0 and they won 1")
        await ann.press("escape", "end", "enter")
        await ann.sees(rf"2nd of 2 .* bob +{change.after}\?")
        await ann.press("enter")
        await ann.sees("replay of")


async def test_with_nobody_there_a_match_is_recorded_and_its_result_is_told_later(path, clocked):
    async with driven(path, clocked.url) as ann, connect(clocked.url, name="bob") as bob:
        await ann.press("m")
        await ann.sees("race now")
        await ann.press("r")
        await ann.sees("this is a recorded match")
        await ann.press("enter")
        await ann.room.until(lambda: ann.room.view.race)
        await ann.room.resign()
        await ann.sees("(?m)^ +Your run is recorded")
        await quit_recorded_match(bob)
        await ann.sees("You tied with bob")
        await ann.press("q")
        await ann.sees("Your match is decided")
        await ann.press("v")
        await ann.sees("replay of")


@pytest.mark.parametrize(("key", "mode"), [("b", "bot"), ("t", "time trial")])
async def test_three_recordings_waiting_bring_the_offer_of_a_bot_or_a_time_trial(path, clocked, key, mode):
    async with driven(path, clocked.url) as ann:
        for _ in range(3):
            await quit_recorded_match(await ann.app.login.ready())
        await ann.press("m")
        await ann.sees("Looking for a rival")
        await ann.until(lambda: clocked.node.features["matchmaking"].matchmaker.waiters)
        await clocked.skip(int((await ann.sees(r"If nobody comes in (\d+) s"))[1]))
        await ann.sees("3 recordings waiting")
        await ann.press(key)
        await ann.until(lambda: any(room.view.mode == mode for room in ann.app.login.player._rooms.values()))


async def test_whoever_ends_early_is_offered_the_next_match_and_told_of_the_last(path, clocked):
    async with driven(path, clocked.url) as ann, connect(clocked.url, name="bob") as bob:
        await ann.press("m")
        theirs = await once_available(bob.quick_match, print)
        await ann.sees("when you are ready")
        for room in theirs, ann.room:
            await room.ready()
        await ann.room.until(lambda: ann.room.view.race)
        await ann.room.resign()
        await ann.sees("m next match")
        await ann.press("m")
        await ann.sees("Looking for a rival")
        await theirs.until(lambda: len(theirs.view.members) == 1)
        await theirs.resign()
        await ann.sees("You tied with bob")


@pytest.mark.parametrize("keys", [["m"], ["d", "enter"]], ids=["quick match", "daily deal"])
async def test_a_race_that_is_unfinished_comes_first_and_the_player_is_told_so(path, url, bob, keys):
    async with driven(path, url) as ann, connect(url, token=ann.player.token) as phone:
        theirs, _ = await start_race(bob, phone, grade="any")
        await ann.press(*keys)
        await ann.sees("You are back in your unfinished race(.*\n)*.*x resign")
        assert ann.room.code == theirs.code
