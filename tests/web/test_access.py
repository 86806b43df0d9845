"""A race on a phone, screen by screen. The other screens are checked where their own tests open them."""

import pytest
from playwright.async_api import expect

from tests.web.access import is_accessible
from tests.web.playing import DEAL, PHONE, button, own, resign, sit

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def test_no_screen_has_a_serious_finding_or_scrolls_sideways(visit, ann):
    async def check(landmark):
        await expect(landmark).to_be_visible()
        await is_accessible(page)

    room = await ann.create(seed=DEAL.seed, countdown_s=0)
    page = await visit(f"/r/{room.code}", **PHONE)
    await sit(page, "Bea of the longest name")
    await check(button(page, "Ready"))
    await button(page, "How to play").click()
    await check(page.get_by_role("dialog"))
    await button(page, "Close").click()
    await button(page, "Ready").click()
    await room.ready()
    await check(own(page))
    await room.resign()
    await resign(page)
    await check(page.get_by_role("region", name="Results"))
    await page.evaluate("scrollTo(0, 0)")
    await expect(button(page, "Rematch")).to_be_in_viewport(ratio=1)
    await page.goto("/")
    await check(page.get_by_role("region", name="You", exact=True))
    await page.get_by_role("button", name="Invite friends").click()
    await page.get_by_text("More options").click()
    await check(page.get_by_role("dialog"))
    for path, heading in ("/events", "Tournaments"), ("/about", "What it stores"):
        await page.goto(path)
        await check(page.get_by_role("heading", name=heading))
