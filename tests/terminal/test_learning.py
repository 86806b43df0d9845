"""A newcomer's way in, and what a loss teaches."""

import json

import pytest

from impatience_client.terminal.ui import words
from impatience_client.terminal.ui.table import Spot
from impatience_protocol.notation import DRAW, SWEEP, parse_move
from tests.racing import begin, game, play_all
from tests.terminal.driving import at_table, driven
from tests.terminal.typing_moves import boards_for

SEED, MOVES = game("won")
CARELESS = "library-19", "34 51 47x2 d d d d"
UNLUCKY = "library-222", "2f 63 67 67 16 31x2 34 3f 16x3 d d wf d d d d d w3 d d w7 d w7 d d d w6 56 d"


async def by_keys(ann):
    """Presses what the panel says."""
    ann.type("".join((await ann.sees(r"Press (\w)(?: then (\w))?,")).groups("")))


async def by_mouse(ann):
    move = ann.hand.step.move
    if move in (DRAW, SWEEP):
        return await ann.click(Spot(DRAW) if move == DRAW else "s sweep")
    source, target, cards = parse_move(move)
    await ann.drag(Spot(source, cards), Spot(target))


@pytest.mark.parametrize(
    ("key", "variant", "play", "then"),
    [("1", "munger", by_keys, "A guided game of Aunt Mary"), ("2", "aunt-mary", by_mouse, "A first race")],
)
async def test_a_first_visit_offers_a_guided_game_with_no_clock(path, url, bob, key, variant, play, then):
    lesson = await bob.lesson(variant)
    async with driven(path, url) as ann:
        await ann.sees("New here")
        ann.type(key)
        await ann.sees("home 0/52")
        assert "left" not in ann.text.splitlines()[0]
        ann.type("d")
        await ann.sees("Not yet: for this step")
        ann.type(["escape"])
        await ann.misses("Not yet")
        for number, step in enumerate(lesson.steps[:-1], 1):
            await ann.sees(f"Step {number} of")
            await play(ann)
            await ann.sees(f"Step {number + 1} of")
            await ann.until(lambda: not ann.hand.queue.unanswered)
            if step.illegal:
                await ann.sees("needs")
                await ann.pause()
        played = [step.move for step in lesson.steps if step.move and not step.illegal]
        assert ann.room.view.n == len(played)
        assert lesson.steps[-1].text in ann.panel
        ann.type("n")
        await ann.sees(f"▸ {then}")


async def test_the_guided_games_can_be_skipped_and_found_again(path, url):
    async with driven(path, url) as ann:
        await ann.sees("New here")
        ann.type("0")
        await ann.misses("New here")
        assert json.loads(path.read_text())["players"][0]["new"] is False
        ann.type(["n", "enter"])
        await ann.sees("Munger  guided game")


async def test_a_guided_game_that_is_taken_up_again_goes_on_at_its_step(path, url):
    async with driven(path, url) as ann:
        await ann.sees("New here")
        lesson = await ann.app.login.player.lesson()
        [room] = await begin(await ann.app.login.player.practise("munger", lesson.seed))
        await play_all(room, [step.move for step in lesson.steps[:3]])
        ann.app.go.follow_invite(room.code)
        await ann.sees("Step 4 of")


async def test_the_rules_are_on_the_front_page_in_the_lobby_and_under_the_countdown(path, url):
    rule = "Any face-up card moves with all that lies on it."
    async with driven(path, url) as ann:
        await ann.until(lambda: words.GAMES)
        ann.type("g?")
        await ann.sees(f"│ {rule}")
        ann.type(["escape", "g", "h", "left", "enter"])
        await ann.sees("Aunt Mary  lobby")
        ann.type("?")
        await ann.sees(f"│ {rule}")
        await ann.room.configure(seats=1, countdown_s=60, seed=SEED)
        await ann.room.ready()
        await ann.sees(f"· {rule}")


async def test_a_first_race_is_against_the_lowest_rung(path, url, bob):
    theirs = await bob.create()
    await theirs.add_bot("sleepy")
    async with driven(path, url) as ann:
        ann.type("b")
        await ann.sees("Press n to learn|New to this game")
        assert ann.room.view.members[1].name == theirs.view.members[1].name


async def test_a_win_against_a_bot_leads_to_the_next_rung(path, clocked, monkeypatch):
    async def known_seed(*_):
        return SEED

    monkeypatch.setattr(clocked.node.pool, "take", known_seed)
    async with driven(path, clocked.url) as ann:
        ann.type("b")
        await ann.sees("Snail")
        await ann.room.until(lambda: ann.room.view.race)
        await clocked.skip(ann.room.view.settings.countdown_s)
        await ann.room.started()
        await play_all(ann.room, MOVES)
        await ann.sees("b next rung")
        ann.type("b")
        await ann.sees("Tortoise")


@pytest.mark.parametrize(
    ("seed", "moves", "told"),
    [
        (*CARELESS, "Move 5 lost the game: the draw that covered the 5♥. .* It was a mistake"),
        (*UNLUCKY, "lost the game: the 4♣ from pile 5 onto the 5♦. .* It was bad luck"),
    ],
    ids=["a mistake", "bad luck"],
)
async def test_a_loss_is_told_by_its_cards_and_can_be_tried_again(path, url, bob, seed, moves, told):
    async with at_table(path, url, bob, seed=seed) as (ann, theirs):
        await play_all(ann.room, moves.split())
        await theirs.resign()
        await ann.room.resign()
        await ann.sees("y try from here")
        await ann.sees(told.replace(" ", r"\s+").replace(".*", r"[\s\S]*"))
        lost_by = int((await ann.sees(r"Move (\d+) lost"))[1])
        ann.type("y")
        await ann.sees("i hint")
        assert "known deal" in ann.text and not ann.room.view.settings.rated
        assert ann.room.board == (await boards_for(bob, "munger", seed, moves.split()))[lost_by - 1]


async def test_the_coach_shows_a_mistake_on_its_board_while_the_race_is_still_on(path, url, bob):
    seed, moves = CARELESS[0], CARELESS[1].split()
    async with at_table(path, url, bob, seed=seed) as (ann, theirs):
        await play_all(ann.room, moves)
        await ann.room.resign()
        await ann.sees("c coach")
        ann.type("c")
        await ann.sees(r"▸ Move 5 +-\d+\.\d  You covered the 5♥, which fitted the 6♣")
        assert "what each move cost" in ann.text and "█" in ann.text
        assert "try it from here" not in ann.text and "lost the game" not in ann.text
        ann.type(["enter"])
        await ann.sees("Better:")
        assert "5♥" in ann.panel
        ann.type("qq")
        await theirs.resign()
        await ann.sees("Move 5 lost the game")
        ann.type("c")
        await ann.sees("y try it from here")
        ann.type("y")
        await ann.sees("i hint")
        assert ann.room.board == (await boards_for(bob, "munger", seed, moves))[4]


async def test_one_key_finishes_when_only_sending_cards_home_is_left(path, url, bob):
    boards = await boards_for(bob, "munger", SEED, MOVES)
    at = next(index for index, board in enumerate(boards) if board.sweep_wins)
    async with at_table(path, url, bob, seed=SEED) as (ann, theirs):
        await play_all(ann.room, MOVES[: at - 1])
        await ann.sees(f"home {sum(boards[at - 1].home.values())}/52")
        assert "finish" not in ann.text
        await ann.room.play(MOVES[at - 1])
        await ann.sees("Press s to finish")
        ann.type("s")
        await ann.sees("Solved in")
        await theirs.resign()
        await ann.sees("This game was won")
        assert json.loads(path.read_text())["players"][0]["new"] is False
