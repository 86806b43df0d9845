"""What a player comes back to: their races, their rating and the day's table."""

import asyncio

from impatience_client import connect
from impatience_server.features.players import careers
from tests.commands import admin
from tests.features.test_quick_match import rated_start
from tests.racing import game, play_all, start_race
from tests.terminal.driving import driven


async def race(winner, loser, variant="munger"):
    seed, moves = game("won", variant)
    first, second = await start_race(winner, loser, variant=variant, seed=seed)
    await play_all(first, moves[: 1 + next(at for at, move in enumerate(moves) if move[1:] == "f")])
    for room in first, second:
        await room.resign()
    await first.finished()
    for room in first, second:
        await room.leave()


async def test_the_profile_pages_through_every_race_and_filters_by_game(path, clocked, monkeypatch):
    monkeypatch.setattr(careers, "PAGE", 2)
    async with driven(path, clocked.url) as ann, connect(clocked.url, name="bob") as bob:
        await race(bob, ann.player, "aunt-mary")
        for _ in range(2):
            await race(ann.player, bob)
        ann.type("y")
        await ann.sees("more below")
        assert ann.text.count("1st of 2") == 2 and "2nd of 2" not in ann.text
        ann.type(["down"])
        await ann.sees("Aunt Mary +2nd of 2 .* bob")
        assert "more below" not in ann.text
        ann.type(["right", "right"])
        await ann.sees("All races of Aunt Mary(.*\n)*.*2nd of 2")
        assert "1st of 2" not in ann.text
        ann.type("p")
        await ann.sees(r"bob \(a guest\)")
        assert "races with you" not in ann.text  # a race on a known deal is in no score
        ann.type(["tab"])
        await ann.sees("Rated races.*\n.*\n.*No races yet")
        ann.type(["escape", "escape"])
        await ann.sees(r"Your last races(.*\n.*1st of 2 +\d home +bob){2}")
        await ann.click("1st of 2")
        await ann.sees("Munger  replay of ann")


async def test_a_replay_says_that_a_run_is_void(path, clocked, tmp_path):
    async with connect(clocked.url, name="ann") as ann, connect(clocked.url, name="bob") as bob:
        rooms = await rated_start(clocked, ann, bob)
        for room in rooms:
            await room.play("d")
            await room.resign()
        result = await rooms[0].finished()
    await admin("void", "--player", ann.id, "--data-dir", tmp_path)
    async with driven(path, clocked.url) as cy:
        cy.app.act(lambda: cy.app.go.replay(result.race))
        await cy.sees("replay of (ann|bob), whose run is void")


async def test_the_home_page_has_the_last_race_after_however_short_a_time_away(path, clocked):
    async with driven(path, clocked.url) as ann, connect(clocked.url, name="bob") as bob:
        for winner, loser, place in (ann.player, bob, "1st"), (bob, ann.player, "2nd"):
            await race(winner, loser)
            ann.type(["n", "escape"])
            await ann.sees(f"Your last races.*\n.*{place} of 2")


async def test_the_home_page_asks_again_for_races_that_had_to_wait(path, clocked, monkeypatch):
    database = clocked.node.database
    async with driven(path, clocked.url) as ann, connect(clocked.url, name="bob") as bob:
        await ann.press("n")
        await race(ann.player, bob)
        asked, profile = [], ann.player.profile

        def noted():
            asked.append(asyncio.ensure_future(profile()))
            return asked[-1]

        monkeypatch.setattr(ann.player, "profile", noted)
        patience_s, database.patience_s = database.patience_s, 0
        ann.type(["escape"])
        await ann.until(lambda: asked and asked[0].done())
        assert asked[0].exception().code == "unavailable"
        database.patience_s = patience_s
        await ann.sees("Your last races.*\n.*1st of 2")


async def test_a_lookup_says_that_it_must_wait_and_carries_on_by_itself(path, clocked):
    database = clocked.node.database
    async with driven(path, clocked.url) as ann:
        patience_s = database.patience_s
        for key, answer in ("y", "No races yet"), ("l", "Nobody yet"), ("d", "Nobody has played"):
            database.patience_s = 0
            ann.type(key)
            await ann.sees(r"waiting for its database\. This screen will carry on")
            database.patience_s = patience_s
            await ann.sees(answer)
            ann.type(["escape"])


async def test_a_daily_result_gives_a_rank_and_a_line_to_share_and_says_which_attempt_stands(path, clocked):
    async with driven(path, clocked.url) as ann:
        ann.type("d")
        await ann.sees("first attempt goes on the table")
        for told in r"This attempt stands: .* rank \d", "That was practice. Your first attempt stands":
            ann.type(["enter"])
            await ann.sees("build down")
            await clocked.skip(ann.room.view.settings.countdown_s)
            await ann.sees("x resign")
            await ann.room.play("d")
            await ann.room.resign()
            await ann.sees(told)
            assert "stays secret" in ann.text
            ann.type("yp")
            await ann.sees(r"ann \(you\) .* resigned")
            assert ann.app.clipboard.startswith("Impatience daily deal") and "enter practise" in ann.text
            assert ann.text.count("ann (you)") == 1
        await clocked.skip(3 * 86_400)
        ann.type(["right", "left"])
        await ann.sees("Nobody has played it yet")
        ann.type("[")
        await ann.sees(r"Munger, \d{4}-(.*\n)*.*ann \(you\)")
        ann.app.copy_to_clipboard("")
        await ann.press("y")
        assert ann.app.clipboard.startswith("Impatience daily deal") and ann.app.clipboard.endswith(
            ann.player.site
        )
        ann.type(["enter"])
        await ann.sees("replay of ann")
        ann.app.go.profile()
        await ann.sees("Munger +practice(.*\n).*Munger +daily")
