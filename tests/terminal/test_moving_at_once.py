"""A move shows before its answer, what waits is seen, and the server's board is always the truth."""

import asyncio
import random

import pytest

from impatience_client.terminal.pages.room.commands import carried_out
from impatience_client.terminal.ui.canvas import Canvas, Rect
from impatience_client.terminal.ui.looks import Looks
from impatience_client.terminal.ui.table import Marks, Spot, draw_table
from impatience_protocol.notation import FACE_DOWN
from impatience_server.engine.rules.board import deal
from impatience_server.engine.rules.variants import VARIANTS
from tests.racing import game, play_all
from tests.terminal.driving import at_table, moves_played
from tests.terminal.slow_link import SlowLink
from tests.terminal.typing_moves import boards_for, first_ambiguous

SEED, MOVES = game("won")  # 71 35 34 d w5 d w4 34 3f …
MARY_SEED, MARY_MOVES = game("won", "aunt-mary")
TABLE = Rect(1, 1, 56, 21)


def table_of(canvas):
    return [row[TABLE.x : TABLE.right] for row in canvas.rows[TABLE.y : TABLE.bottom]]


def drawn(board, reserve):
    canvas = Canvas(80, 24, Looks())
    draw_table(canvas, TABLE, board, Marks(), reserve=reserve)
    return table_of(canvas)


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_listed_move_is_carried_out_as_the_server_would_but_for_the_card_that_it_turns(variant):
    seed, moves = game("won", variant)
    board = deal(VARIANTS[variant], seed)
    for played in moves:
        for move in board.moves():
            early, truth = carried_out(board.view(), move), board.after(move).view()
            assert (early.stock, early.home) == (truth.stock, truth.home)
            piles = ([*each.piles, each.waste, each.reserve] for each in (early, truth))
            for ours, theirs in zip(*piles, strict=True):
                assert ours in (theirs, [*theirs[:-1], FACE_DOWN]) and len(ours) == len(theirs)
        board = board.after(played)


async def test_a_move_shows_before_its_answer_and_the_card_that_it_turns_shows_its_back(
    path, sqlite_server, bob
):
    opening, after = await boards_for(bob, "munger", SEED, ["71"])
    async with SlowLink(sqlite_server.port) as link, at_table(path, link.url, bob, seed=SEED) as (ann, _):
        link.answering.clear()
        await ann.press("7", "1")
        early = ann.hand.board
        assert (early.piles[0], early.piles[6][-1]) == (after.piles[0], FACE_DOWN)
        assert table_of(ann.app.canvas) == drawn(early, False) and ann.room.board == opening
        await ann.sees("Waiting: 7→1")
        link.answering.set()
        await ann.until(lambda: table_of(ann.app.canvas) == drawn(after, False))
        await ann.misses("Waiting")


async def test_clicks_on_the_stock_are_seen_at_once_on_a_stalled_link(path, sqlite_server, bob):
    async with SlowLink(sqlite_server.port) as link, at_table(path, link.url, bob, seed=SEED) as (ann, _):
        link.answering.clear()
        await ann.click(Spot("d"))
        assert " 23 " in ann.text
        for _ in range(3):
            await ann.click(Spot("d"))
        assert "Waiting: draw draw draw draw" in ann.text and "…3" in ann.text
        await ann.shows("waiting")


async def test_the_obvious_move_of_a_group_waits_for_the_board_that_lists_it(path, sqlite_server, bob):
    boards = await boards_for(bob, "aunt-mary", MARY_SEED, MARY_MOVES)

    def firsts(board):
        """The first listed move of each group, but for those that are their pile's obvious one."""
        by_group = {(move[0], move[3:]): move for move in reversed(board.moves) if "x" in move}
        return [move for move in by_group.values() if move != next(m for m in board.moves if m[0] == move[0])]

    at = next(n for n, board in enumerate(boards) if n and MARY_MOVES[n - 1] == "d" and firsts(board))
    move = firsts(boards[at])[0]
    async with (
        SlowLink(sqlite_server.port) as link,
        at_table(path, link.url, bob, seed=MARY_SEED, variant="aunt-mary") as (ann, theirs),
    ):
        await play_all(ann.room, MARY_MOVES[: at - 1])
        link.answering.clear()
        await ann.press("d")
        await ann.click(Spot(move[0], int(move[3:])), button=3)
        link.answering.set()
        await ann.until(lambda: ann.room.view.n == at + 1)
        assert await moves_played(ann, theirs) == [*MARY_MOVES[:at], move]


async def test_a_choice_typed_ahead_of_a_lost_connection_is_still_made(path, sqlite_server, bob):
    keys, at = await first_ambiguous(bob, MARY_SEED, MARY_MOVES)
    async with (
        SlowLink(sqlite_server.port) as link,
        at_table(path, link.url, bob, seed=MARY_SEED, variant="aunt-mary") as (ann, theirs),
    ):
        link.answering.clear()
        ann.type("".join(keys[: at + 3]))
        await ann.until(lambda: len(ann.hand.queue.unanswered) == at + 3)
        link.cut()
        link.is_cut = False
        link.answering.set()
        await ann.until(lambda: ann.room.view.n == at + 3)
        assert await moves_played(ann, theirs) == MARY_MOVES[: at + 3]


@pytest.mark.parametrize("seed", range(4))
async def test_after_any_mix_of_moves_refusals_and_reconnects_the_screen_is_the_servers_board(
    path, sqlite_server, bob, seed
):
    rng, variant = random.Random(seed), sorted(VARIANTS)[seed]
    options = {"variant": variant, "seed": f"mix-{seed}", "undo": True}
    async with (
        SlowLink(sqlite_server.port, 0.02) as link,
        at_table(path, link.url, bob, **options) as (ann, theirs),
    ):
        hand, slips, bursts = ann.hand, set(), 0
        # How many keys are played, and how many slip, depends on the link's timing.
        while bursts < 12 or len(slips) <= 2 or ann.room.view.n <= 20:
            bursts += 1
            for _ in range(rng.randint(3, 12)):
                listed = rng.choice(ann.room.board.moves or ["u"])[:2]
                wild = rng.choice("1234567w") + rng.choice("1234567f")
                ann.type(rng.choices([listed, listed[0] * 2, wild, *"dsuab"], [12, 2, 2, 1, 1, 3, 1, 1])[0])
                await asyncio.sleep(rng.choice([0, 0.005, 0.03]))
                slips.add(hand.slip)
                match rng.choices(["", "stall", "flow", "cut", "notice"], [8, 1, 2, 1, 6])[0]:
                    case "stall":
                        link.answering.clear()
                    case "flow":
                        link.answering.set()
                    case "cut":
                        link.cut()
                        link.is_cut = False
                    case "notice":
                        ann.type(["escape"])
            link.answering.set()
            await ann.pilot.pause()
            await ann.until(lambda: not hand.queue.unanswered and ann.player.connection == "connected")
            await ann.press("escape")
            if ann.room.status != "playing":
                break
            await ann.until(lambda: table_of(ann.app.canvas) == drawn(ann.room.board, "reserve" in variant))
        shown = hand.board
        played = await moves_played(ann, theirs)
        replay = await bob.replay(theirs.view.result.race)
    assert shown == (await bob.positions(replay, played))[-1]
    assert len(played) > 10 and len(slips) > 2
