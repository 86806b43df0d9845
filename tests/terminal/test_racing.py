"""Playing at the table: keys, cursor and mouse, on good links and bad."""

from impatience_client.terminal.ui.table import Spot
from tests.racing import game, play_all
from tests.terminal.driving import at_table, driven, moves_played
from tests.terminal.slow_link import SlowLink
from tests.terminal.typing_moves import boards_for, first_ambiguous, keys_for

SEED, MOVES = game("won")  # 71 35 34 d w5 d w4 34 3f …
MARY_SEED, MARY_MOVES = game("won", "aunt-mary")


async def test_picking_up_lights_the_targets_and_a_second_key_moves(path, url, bob):
    async with at_table(path, url, bob, seed=SEED) as (ann, theirs):
        await ann.press("7")
        await ann.sees("▼1▼")
        await ann.shows("race")
        await ann.press("1", "3", "5", "3", "3", "d", "?")
        await ann.until(lambda: ann.room.view.n == 4 and "Waiting" not in ann.text)
        await ann.shows("help")
        assert await moves_played(ann, theirs) == MOVES[:4]


async def test_the_plain_ascii_table(path, url, bob):
    async with at_table(path, url, bob, seed=SEED, theme="plain", ascii_only=True) as (ann, _):
        await ann.press("d", "7")
        await ann.sees("Where to")
        assert ann.text.isascii()
        await ann.shows("race-plain-ascii")


async def test_where_two_groups_fit_both_light_up_and_a_third_key_chooses(path, url, bob):
    keys, at = await first_ambiguous(bob, MARY_SEED, MARY_MOVES)
    async with at_table(path, url, bob, seed=MARY_SEED, variant="aunt-mary") as (ann, theirs):
        ann.type("".join(keys[:at]))
        await ann.until(lambda: ann.room.view.n == at)
        await ann.press(*keys[at][:2])
        await ann.sees("Which group")
        await ann.shows("two-groups")
        await ann.press(keys[at][2])
        await ann.until(lambda: ann.room.view.n == at + 1)
        assert await moves_played(ann, theirs) == MARY_MOVES[: at + 1]


async def test_arrows_and_hjkl_move_a_cursor_that_plays(path, url, bob):
    async with at_table(path, url, bob, seed=SEED) as (ann, theirs):
        await ann.press("down", "left", "enter", "l", "enter")
        await ann.until(lambda: ann.room.view.n == 1)
        await ann.press("k", "up", "enter")
        await ann.until(lambda: ann.room.view.n == 2)
        assert await moves_played(ann, theirs) == ["71", "d"]


async def test_the_mouse_clicks_drags_and_double_clicks(path, url, bob):
    async with at_table(path, url, bob, seed=SEED) as (ann, theirs):
        await ann.click(Spot("7", 1))
        await ann.click(Spot("1", 1))
        await ann.until(lambda: ann.room.view.n == 1)
        await ann.drag(Spot("3", 1), Spot("5", 1))
        await ann.until(lambda: ann.room.view.n == 2)
        await ann.click(Spot("3", 1), button=3)
        await ann.click(Spot("d"))
        await ann.until(lambda: ann.room.view.n == 4)
        ann.double_click(Spot("w", 1))
        await ann.until(lambda: ann.room.view.n == 5)
        assert await moves_played(ann, theirs) == [*MOVES[:4], "w1"]


async def test_keys_typed_ahead_reach_the_server_before_any_answer_comes_back(path, sqlite_server, bob):
    keys = await keys_for(bob, "munger", SEED, MOVES)
    async with (
        SlowLink(sqlite_server.port) as link,
        at_table(path, link.url, bob, seed=SEED) as (ann, theirs),
    ):
        link.answering.clear()
        ann.type("".join(keys))
        await ann.until(lambda: theirs.progress["ann"] == 52)
        assert ann.room.view.n == 0 and "Waiting" in ann.text
        link.answering.set()
        await ann.sees("Solved in")


async def test_a_whole_game_with_choices_is_typed_ahead_on_a_200_ms_link(path, sqlite_server, bob):
    keys, _ = await first_ambiguous(bob, MARY_SEED, MARY_MOVES)
    async with (
        SlowLink(sqlite_server.port, 0.2) as link,
        at_table(path, link.url, bob, seed=MARY_SEED, variant="aunt-mary") as (ann, theirs),
    ):
        ann.type("".join(keys))
        await ann.sees("Solved in")
        assert await moves_played(ann, theirs) == MARY_MOVES


async def test_a_lost_connection_shows_and_play_resumes_by_itself(path, sqlite_server, bob):
    async with (
        SlowLink(sqlite_server.port) as link,
        at_table(path, link.url, bob, seed=SEED) as (ann, theirs),
    ):
        link.cut()
        await ann.sees("Connection lost")
        ann.type("7135")
        link.is_cut = False
        await ann.until(lambda: ann.room.view.n == 2)
        await ann.misses("Connection lost")
        assert await moves_played(ann, theirs) == MOVES[:2]


async def test_resigning_leaving_and_quitting_ask_first(path, url, bob):
    async with at_table(path, url, bob, seed=SEED) as (ann, _):
        for key, question in ("x", "Resign?"), ("q", "Leave the race?"), ("ctrl+c", "Quit?"):
            await ann.press(key)
            await ann.sees(question)
            await ann.press("n")
        assert ann.room.status == "playing"
        await ann.press("x", "y")
        await ann.sees("You resigned. The others are playing on")


async def test_resizing_works_mid_race_and_too_small_says_what_is_needed(path, url, bob):
    async with at_table(path, url, bob, seed=SEED) as (ann, theirs):
        await ann.pilot.resize_terminal(60, 20)
        await ann.sees("needs 80×24. This terminal is 60×20")
        await ann.pilot.resize_terminal(130, 40)
        await play_all(theirs, MOVES[:20])
        await ann.sees(f"bob +{theirs.progress['bob']}")
        await ann.press("7")
        await ann.sees("2nd of 2")
        await ann.shows("race-large")


async def test_practice_has_hints_undo_and_restart(path, url, bob):
    opening, after_one = await boards_for(bob, "munger", SEED, MOVES[:1])
    async with driven(path, url, lambda go: go.practise({"seed": SEED})) as ann:
        await ann.sees("home 0/52")
        await ann.press("i")
        await ann.sees("Try: .* It can still be won")
        ann.type("7135u")
        await ann.until(lambda: ann.room.view.n == 3)
        assert ann.room.board == after_one
        await ann.press("o", "y")
        await ann.until(lambda: ann.room.board == opening)
