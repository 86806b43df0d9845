"""Play through a proxy that delays, holds and cuts the line."""

import random
import re

import pytest
from playwright.async_api import expect

from impatience_protocol.notation import FACE_DOWN, parse_move
from tests.web.playing import (
    DEAL,
    OPENING,
    after,
    holds,
    keys_for,
    own,
    pass_time,
    race,
    resign,
    two_groups_fit,
)

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def test_a_move_shows_before_its_answer_and_a_slip_stops_its_burst(visit, ann, link):
    _, page = await race(visit, ann, browser={"through": link})
    message, waiting = page.locator(".own .message"), page.locator(".waiting")

    assert "1f" not in OPENING.moves()
    await pass_time(page, 0)
    await page.keyboard.type("1fd")
    await expect(message).to_contain_text("That cancels 1 later move.")
    reason = await message.text_content()
    for _ in range(5):
        await pass_time(page, 140)
        await page.keyboard.press("d")
    assert await message.text_content() == reason
    await holds(own(page), OPENING.view())

    await pass_time(page, 600)
    link.answering.clear()
    move = next(move for move in OPENING.moves() if move[0] in "234567")
    await page.keyboard.type(keys_for(move))
    unturned = after([move]).view()
    unturned.piles[int(parse_move(move).source) - 1][-1] = FACE_DOWN
    await holds(own(page), unturned)
    for _ in range(4):
        await own(page).locator(".stock").click()
    unturned.stock, unturned.waste = 20, [FACE_DOWN] * 4
    await holds(own(page), unturned)
    await pass_time(page, 700)
    await expect(waiting).to_have_text(re.compile("Waiting: pile .*, draw, draw, draw and 1 more"))
    link.answering.set()
    await holds(own(page), after([move, *"dddd"]).view())
    await expect(waiting).to_be_empty()


async def test_results_show_the_credit_for_a_slow_link(visit, ann, link):
    room, page = await race(visit, ann, browser={"through": link})
    await room.resign()
    await expect(page.get_by_role("list", name="Standings")).to_contain_text(re.compile(r"you\d{3,} ms"))
    board = OPENING
    for move in DEAL.solution:
        board = board.after(move)
        await page.keyboard.type(keys_for(move))
        await holds(own(page), board.view())
        if sum(board.home) > 1:
            break
    await resign(page)
    credit_ms = (await room.finished()).standings[0].credit_ms
    assert credit_ms >= 100
    shown = await page.get_by_text(re.compile(r" s credit$")).text_content()
    assert float(shown.split()[0]) == pytest.approx(credit_ms / 1000, abs=0.051)


async def test_a_question_waits_for_its_answer(visit, ann, link):
    seed, opening, (_, smaller) = two_groups_fit()
    _, page = await race(visit, ann, browser={"through": link}, variant="aunt-mary", seed=seed)
    await page.keyboard.type(f"{smaller[:2]}ddd")
    await expect(page.get_by_text("Which group?")).to_be_visible()
    await holds(own(page), opening.view())
    await page.keyboard.press("b")
    await holds(own(page), after([smaller], opening).view())


async def test_after_any_mix_of_moves_refusals_and_cuts_the_screen_is_the_servers_board(visit, ann, link):
    room, page = await race(visit, ann, browser={"through": link}, undo=True)
    await room.resign()  # so that Ann is shown the server's board
    rng = random.Random(14)
    for turn in range(6):
        for _ in range(8):
            legal = [keys_for(move) for move in room.boards["Bea"].moves] if "Bea" in room.boards else []
            slip = "".join(rng.sample("1234567w", 2))
            await page.keyboard.type(rng.choice([*legal, *legal, "d", "s", "u", slip]))
            await pass_time(page, rng.choice([50, 600]))
        if turn % 2:
            link.cut()
            await expect(page.get_by_role("alert")).to_contain_text("Reconnecting")
            await page.keyboard.press("Escape")
            await page.keyboard.type("d")
            await expect(page.locator(".waiting")).to_contain_text("Waiting")
            link.is_cut = False
            await expect(page.get_by_role("alert")).to_be_hidden()
        await pass_time(page, 1000)  # after which any move without an answer is listed
        await expect(page.locator(".waiting")).to_be_empty()
        await page.keyboard.press("Escape")
        await holds(own(page), lambda: room.boards["Bea"])
    assert room.boards["Bea"] != OPENING.view()
