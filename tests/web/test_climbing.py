"""Time trials and puzzles."""

import pytest
from playwright.async_api import expect

from tests.web.access import is_accessible
from tests.web.playing import button, own, resign

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def test_a_trial_that_is_given_up_shows_on_the_profile_and_a_puzzle_gives_its_reason(visit):
    page = await visit("/")
    await page.get_by_role("button", name="Time trial").click()
    await expect(own(page)).to_be_visible()
    await expect(button(page, "Hint")).to_have_count(0)
    await resign(page)
    await expect(button(page, "Another time trial")).to_be_visible()
    await expect(page.get_by_role("region", name="Results")).to_be_visible()
    await page.goto("/you")
    await expect(page.get_by_role("region", name="Time trials at Munger")).to_contain_text("0 of 1 (0%)")

    await page.goto("/")
    await page.get_by_role("button", name="Puzzles").click()
    choices = page.get_by_role("group", name="Choices")
    await choices.get_by_role("button").first.click()
    await expect(page.locator(".review")).to_contain_text("cards.")
    await expect(choices).to_contain_text("✓")
    await expect(page.locator(".pointed").first).to_be_visible()
    await is_accessible(page)
