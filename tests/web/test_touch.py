"""Flicks, near misses and double taps on a phone."""

import pytest
from playwright.async_api import expect

from impatience_protocol.notation import DRAW, parse_move
from tests.web.playing import (
    DEAL,
    OPENING,
    PHONE,
    SWEEPS_AFTER,
    Finger,
    after,
    button,
    holds,
    keys_for,
    own,
    pass_time,
    point_on,
    practise,
    race,
    switch,
    two_groups_fit,
)

pytestmark = pytest.mark.asyncio(loop_scope="session")

MOVE = next(move for move in OPENING.moves() if move[0].isdigit() and move[1].isdigit())


def card_of(page, move, board=OPENING):
    source, _, cards = parse_move(move)
    return own(page).locator(f"[data-card='{board.pile(source)[-cards]}']")


def pile(page, key):
    return own(page).locator(f"[data-key='{key}']")


async def test_a_tap_counts_straight_after_a_flick_and_so_does_a_near_miss(visit):
    page = await practise(visit, **PHONE)
    finger = await Finger.on(page)
    start, end = await point_on(card_of(page, MOVE)), await point_on(pile(page, MOVE[1]), 200)
    other = next(key for key in "1234567" if key not in MOVE)
    other_card, undo = (
        await point_on(pile(page, other).locator(".card").last),
        await point_on(button(page, "Undo")),
    )

    await finger.drag(start, end)
    await finger.tap(other_card)
    await holds(own(page), after([MOVE]).view())
    await expect(own(page).locator(".source")).to_have_attribute("data-key", other)
    await page.keyboard.press("u")
    await holds(own(page), OPENING.view())

    finger.rest()
    await finger.drag(start, end)
    await finger.tap(undo)
    await finger.tap(await point_on(pile(page, "d"), -3))
    await holds(own(page), after("d").view())

    await finger.drag(start, (start[0] + 6, start[1] + 6))  # a tap that slides
    await expect(own(page).locator(".source")).to_have_attribute("data-key", MOVE[0])


async def test_a_tap_near_two_groups_takes_the_nearer(visit, ann):
    seed, opening, fits = two_groups_fit(apart=3)
    _, page = await race(visit, ann, browser=PHONE, variant="aunt-mary", seed=seed, undo=True)
    finger = await Finger.on(page)
    upper, lower = (card_of(page, move, opening) for move in fits)
    below_upper = await point_on(upper.locator("xpath=following-sibling::*[1]"), 3)
    for move, point in zip(fits, (below_upper, await point_on(lower, -3)), strict=True):
        await page.keyboard.type(move[:2])
        await expect(page.get_by_text("Which group?")).to_be_visible()
        await finger.tap(point)
        await holds(own(page), after([move], opening).view())
        await page.keyboard.press("u")
        await holds(own(page), opening.view())


async def test_a_double_tap_plays_though_an_answer_comes_between_its_taps(visit, link):
    page = await practise(visit, through=link, **PHONE)
    finger = await Finger.on(page)
    draws = next(
        count for count in range(1, 24) if any(move[0] == "w" for move in after("d" * count).moves())
    )
    board = after("d" * draws)
    move = next(move for move in board.moves() if move[0] == "w")
    link.answering.clear()
    await page.keyboard.type("d" * draws)
    point = await point_on(pile(page, "w").locator(".card").last)
    await finger.tap(point)
    link.answering.set()
    await holds(own(page), board.view())
    await finger.tap(point)
    await holds(own(page), board.after(move).view())


async def test_with_one_tap_moves_a_tap_plays_and_its_bounce_does_not(visit):
    page = await practise(visit, **PHONE)
    await switch(page, "One-tap moves")
    finger = await Finger.on(page)
    move = next(move for move in OPENING.moves() if move != DRAW)
    point = await point_on(card_of(page, move))
    await pass_time(page, 0)
    await finger.tap(point)
    await holds(own(page), after([move]).view())
    await finger.tap(point)
    await page.keyboard.press("ArrowDown")  # which comes after whatever the tap does
    await expect(own(page).locator(".source")).to_have_count(0)
    await holds(own(page), after([move]).view())


async def test_a_double_tap_on_finish_presses_nothing_in_the_results(visit):
    page = await practise(visit, **PHONE)
    await page.keyboard.type("".join(map(keys_for, DEAL.solution[:SWEEPS_AFTER])))
    point = await point_on(button(page, "Finish"))
    await page.evaluate("window.clicks = 0; document.addEventListener('click', () => clicks++)")
    finger = await Finger.on(page)
    await finger.tap(point)
    await expect(page.locator("#headline")).to_be_visible()
    await finger.tap(point)
    finger.rest()
    await finger.tap(await point_on(page.locator("#headline")))
    await page.wait_for_function("() => clicks >= 2")
    assert await page.evaluate("clicks") == 2
