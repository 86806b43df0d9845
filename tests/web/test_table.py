"""Keys, clicks and taps at the table, and how it looks and sounds."""

import re

import pytest
from playwright.async_api import expect

from tests.web.playing import (
    DEAL,
    HIDE,
    ON_ITS_SIDE,
    OPENING,
    PHONE,
    after,
    button,
    holds,
    keys_for,
    lengthen,
    own,
    pass_time,
    practise,
    race,
    sit,
    solve,
    switch,
)

pytestmark = pytest.mark.asyncio(loop_scope="session")

COUNT_NOTES = """window.notes = 0;
    const start = OscillatorNode.prototype.start;
    OscillatorNode.prototype.start = function (at) { notes++; start.call(this, at); };"""


async def test_keys_and_buttons_do_what_was_meant(visit, link):
    page = await practise(visit, through=link)
    await page.keyboard.type("DD")
    await button(page, "Undo").click()
    await page.keyboard.press("Space")
    await holds(own(page), after("dd").view())
    await page.keyboard.type("uu")
    await holds(own(page), OPENING.view())

    french = {"key": "é", "code": "Digit2"}
    await own(page).dispatch_event("keydown", french)
    await expect(own(page).locator(".source")).to_have_attribute("data-key", "2")
    await page.keyboard.press("Escape")

    await button(page, "Hint").click()
    card, place = own(page).locator(".card.pointed"), own(page).locator(".pile.pointed")
    name, key = await card.get_attribute("data-card"), await place.get_attribute("data-key")
    await card.click(position={"x": 10, "y": 5})
    await place.click()
    await expect(own(page).locator(f"[data-key='{key}'] [data-card='{name}']")).to_be_visible()

    link.answering.clear()
    await button(page, "Hint").click()
    await page.keyboard.press("d")
    link.answering.set()
    await expect(own(page).locator(".waste [data-card]")).to_be_visible()
    await button(page, "Restart").click()
    await expect(own(page).locator(".pointed")).to_have_count(0)
    await expect(page.locator(".own .message")).to_be_empty()


async def test_the_arrows_leave_space_to_draw_and_a_held_enter_draws_once(visit):
    page = await practise(visit)
    await page.keyboard.press("ArrowDown")
    await page.keyboard.press("Space")
    await holds(own(page), after("d").view())
    await expect(own(page).locator(".source")).to_have_count(0)

    await page.keyboard.press("ArrowUp")
    for _ in range(10):
        await page.keyboard.down("Enter")
    await page.keyboard.up("Enter")
    await holds(own(page), after("dd").view())

    await pass_time(page, 0)
    await page.keyboard.type("fdd")
    await expect(page.locator(".waiting")).to_have_text("Not played. Pause, or press Esc, to go on.")
    await expect(page.locator(".own .message")).to_contain_text("Pick a card up first")
    await pass_time(page, 600)
    await expect(page.locator(".waiting")).to_be_empty()


async def test_the_start_and_end_of_a_race_spare_the_chat_and_close_what_is_untrue(visit, ann):
    room = await ann.create(seed=DEAL.seed, countdown_s=1)
    page = await visit(f"/r/{room.code}")
    await sit(page, "Bea")
    await button(page, "Ready").click()
    chat = page.get_by_label("Message", exact=True)
    await chat.fill("good luck ")
    await page.evaluate(HIDE, True)
    await room.ready()
    await expect(page).to_have_title(re.compile("Your race is"))
    await page.evaluate(HIDE, False)
    await expect(page).to_have_title(re.compile("Impatience"))
    await expect(own(page)).to_be_visible()
    await page.keyboard.type("and do your worst")
    await expect(chat).to_have_value("good luck and do your worst")
    await holds(own(page), OPENING.view())

    await room.resign()
    await page.keyboard.press("Escape")
    await solve(page)
    await button(page, "Resign").click()
    await button(page, "Finish").dispatch_event("click")  # the race ends behind the question
    await expect(page.get_by_text("when Ann had 0 cards home.")).to_be_visible()
    await expect(page.get_by_role("dialog")).to_have_count(0)
    await expect(page.locator(".celebration")).to_have_count(0)  # motion is reduced


async def test_cards_glide_and_sound_and_a_win_is_celebrated(visit, ann):
    async def listen(page):
        await page.add_init_script(COUNT_NOTES)

    room, page = await race(visit, ann, prepare=listen, browser={"reduced_motion": "no-preference"})
    draw = """() => {
        const before = notes;
        document.querySelector(".own .stock .slot").click();
        const glides = document.querySelector(".own .waste").getAnimations({ subtree: true });
        return [notes > before, glides.length > 0];
    }"""
    first_draw = DEAL.solution.index("d")
    await page.keyboard.type("".join(map(keys_for, DEAL.solution[:first_draw])))
    await holds(own(page), after(DEAL.solution[:first_draw]).view())
    assert await page.evaluate(draw) == [True, True]

    colours = """() => new Set([...document.querySelectorAll(".own [data-card]")]
        .map((card) => getComputedStyle(card).color)).size"""
    assert await page.evaluate(colours) == 2
    await switch(page, "Four suit colours")
    await switch(page, "Sounds")
    await page.reload()
    await holds(own(page), after(DEAL.solution[: first_draw + 1]).view())
    assert await page.evaluate(colours) == 4

    await page.emulate_media(reduced_motion="reduce")
    await solve(page, first_draw + 1)
    await page.emulate_media(reduced_motion="no-preference")
    await page.keyboard.press("s")
    await expect(page.locator(".celebration .card")).to_have_count(52)
    assert await page.evaluate("notes") == 0
    await page.close()
    await room.resign()


async def test_on_a_phone_the_controls_stay_under_the_thumb_and_a_long_pile_can_be_read(visit, link):
    page = await practise(visit, through=link, **PHONE)
    await expect(page.get_by_text("Tap the stock to draw.")).to_be_visible()
    names = "Sweep", "Undo", "Restart", "Hint", "Help", "Resign", "Table settings"
    controls = [own(page).locator(".stock"), *(button(page, name) for name in names)]
    # The height of each rank, and how far it stands clear of the next card.
    ranks = """() => [...document.querySelectorAll(".own .column:last-child .card")].map((card) => {
        const { height, bottom } = card.querySelector(".rank").getBoundingClientRect();
        const edge = card.nextSibling?.getBoundingClientRect().top ?? card.getBoundingClientRect().bottom;
        return [height, edge - bottom];
    })"""
    for width, height, cards, least in (
        (375, 667, 27, 12),
        (375, 553, 22, 11),
        (375, 553, 27, 9),
        (667, 375, 27, 9),
    ):
        await page.set_viewport_size({"width": width, "height": height})
        await lengthen(page, 7)
        before = [await control.bounding_box() for control in controls]
        assert all(box["y"] > height / 2 and min(box["width"], box["height"]) >= 36 for box in before)
        await lengthen(page, cards)
        assert [await control.bounding_box() for control in controls] == before
        assert all(tall >= least and clear >= 0 for tall, clear in await page.evaluate(ranks))
        for part in *controls, own(page).locator("[data-key='7'] .card").last:
            await expect(part).to_be_in_viewport(ratio=0.99)

    await page.set_viewport_size(PHONE["viewport"])
    assert all([(await control.bounding_box())["x"] > 300 for control in controls[:2]])
    await switch(page, "Left-handed on a phone")
    assert all([(await control.bounding_box())["x"] < 20 for control in controls[:2]])

    await button(page, "Help").tap()
    words = await page.get_by_role("dialog").text_content()
    assert all(word in words for word in ("Tap the stock", "Sweep", "Stuck"))
    assert not re.search("(?i)click|press|keys", words)
    await button(page, "Close").tap()

    link.cut()
    await expect(page.get_by_role("alert")).to_be_visible()
    for size in PHONE["viewport"], ON_ITS_SIDE:
        await page.set_viewport_size(size)
        banner, clock = [await page.locator(part).bounding_box() for part in (".banner", ".clock")]
        assert banner["y"] >= clock["y"] + clock["height"]
