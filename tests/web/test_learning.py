"""A newcomer's way in, and what a loss teaches."""

import re

import pytest
from playwright.async_api import expect

from impatience_protocol.notation import DRAW, parse_move
from impatience_server.features.practice.lessons import LESSONS
from tests.web.access import is_accessible
from tests.web.playing import DEAL, PHONE, after, button, holds, keys_for, own, race, resign, sit

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def tap_out(page, move):
    if move == "sweep":
        await button(page, "Sweep").tap()
    elif move == DRAW:
        await own(page).locator(".stock").tap()
    else:
        await own(page).locator(".card.pointed").tap(position={"x": 10, "y": 4})
        await own(page).locator(f"[data-key='{parse_move(move).target}']").first.tap()


async def type_out(page, move):
    await page.keyboard.press("Escape")  # a person pauses after a refusal
    await page.keyboard.type("s" if move == "sweep" else keys_for(move))


@pytest.mark.parametrize(
    ("game", "variant", "play", "device"),
    [("Munger", "munger", type_out, {}), ("Aunt Mary", "aunt-mary", tap_out, PHONE)],
)
async def test_a_first_visit_is_guided_through_a_game_and_on_to_a_gentle_bot(
    visit, game, variant, play, device
):
    page = await visit("/", **device)
    await button(page.get_by_role("region", name="New here?"), f"Learn {game}").click()
    guide = page.get_by_role("region", name="Guide")
    await expect(own(page)).to_be_visible()
    await expect(page.locator(".clock")).to_have_count(0)
    await own(page).locator(".stock").click()
    await expect(page.get_by_text("Not that one yet")).to_be_visible()
    await page.keyboard.press("Escape")

    *steps, last = LESSONS[variant].steps
    for step in steps:
        await expect(guide).to_contain_text(step.text)
        await play(page, step.move)
        if step.illegal:
            await expect(page.locator(".message.refusal")).to_contain_text(re.compile("[♣♦♥♠]|king"))
            await page.goto("/")
            await page.get_by_role("link", name="Back to your race").click()
    await expect(guide).to_contain_text(last.text)
    await button(page, "Race a gentle bot").click()
    await expect(page.get_by_role("list", name="Standings")).to_contain_text("Tortoise")


async def test_the_guide_can_be_skipped_and_the_rules_read_before_any_clock_runs(visit, ann):
    async def read_rules(game):
        await button(page, "How to play").click()
        await expect(page.get_by_role("dialog", name=f"How to play {game}")).to_contain_text("has one pass")

    page = await visit("/")
    await button(page, "Skip").click()
    await page.reload()
    await expect(button(page, "Learn Aunt Mary")).to_have_count(1)
    await read_rules("Munger")
    await page.goto("/you")
    await expect(page.get_by_role("combobox", name="Bot")).to_have_value("ladder")

    room = await ann.create(variant="aunt-mary", deal=1, countdown_s=60)
    await page.goto(f"/r/{room.code}")
    await sit(page, "Bea")
    await read_rules("Aunt Mary")
    await button(page, "Close").click()
    await button(page, "Ready").click()
    await room.ready()
    await expect(page.locator(".interlude b")).to_be_visible()
    await read_rules("Aunt Mary")
    await expect(page.get_by_role("dialog")).to_contain_text("The race starts in")


async def test_a_loss_is_named_by_its_cards_and_can_be_tried_again_from_there(visit, ann):
    room, page = await race(visit, ann, seed=DEAL.seed)
    await room.resign()
    await page.keyboard.type("d" * 24)
    await holds(own(page), after("d" * 24).view())
    await resign(page)
    review = await ann.review(await ann.replay((await room.finished()).race), 1)
    assert re.search("[♣♦♥♠]", review.summary)
    verdict = {True: "A mistake", False: "Bad luck"}[review.avoidable]
    await expect(page.locator(".review")).to_have_text(verdict + review.summary)

    await button(page, "Try it from here").click()
    await expect(own(page)).to_be_visible()
    await holds(own(page), after("d" * (review.lost_after - 1)).view())
    await expect(page.locator(".terms")).to_contain_text("Known deal")


async def test_a_mistake_is_shown_on_its_board_while_the_race_is_still_on(visit, ann):
    room, page = await race(visit, ann, seed=DEAL.seed)
    await page.keyboard.type("d" * 24)
    await holds(own(page), after("d" * 24).view())
    await resign(page)
    review = page.get_by_role("region", name="Review")
    await expect(review.get_by_role("img", name="moves cost something")).to_be_visible()
    first = review.locator(".position").first
    await first.locator("summary").click()
    number = int(re.search(r"Move (\d+)", await first.inner_text())[1])
    await holds(first, after("d" * (number - 1)).view())
    await expect(first.locator(".pointed")).to_have_count(2)
    await expect(button(page, "Try it from here")).to_have_count(0)
    await is_accessible(page)

    await room.resign()
    await expect(review).to_contain_text("This is hindsight")
    await first.locator("summary").click()
    await button(first, "Try it from here").click()
    await holds(own(page), after("d" * (number - 1)).view())
