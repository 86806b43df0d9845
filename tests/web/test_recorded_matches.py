import pytest
from playwright.async_api import expect

from impatience_client import connect
from tests.racing import quit_recorded_match
from tests.web.playing import as_player, button

pytestmark = pytest.mark.asyncio(loop_scope="session")


@pytest.fixture
def server(start_server):
    """One of its own, where no other test's recording waits."""
    return start_server("--limits", "off")


async def test_a_visitor_races_a_recording_leaves_one_and_is_told_of_its_result(visit, server):
    async def race_now_and_resign(rival=None):
        await button(page, "Race now").click()
        await expect(page.get_by_text("this is a recorded match")).to_be_visible()
        await button(page, "Ready").click()
        if rival:
            standings = page.get_by_role("list", name="Standings")
            await expect(standings.get_by_role("listitem").filter(has_text=rival)).to_contain_text("recorded")
        await button(page, "Resign").click()
        await button(page.get_by_role("dialog"), "Resign").click()

    async with connect(server.url, name="Ann") as ann:
        await quit_recorded_match(ann)
        page = await visit("/")
        await page.get_by_role("button", name="Quick match").click()
        await race_now_and_resign("Ann")
        await expect(page.get_by_role("columnheader", name="Rating")).to_be_visible()
        await button(page, "Next match").click()
        await race_now_and_resign()
        await expect(page.get_by_text("You will hear the result")).to_be_visible()
        result = await quit_recorded_match(ann)
    await page.goto("/")
    decided = page.get_by_role("status", name="Decided matches")
    await expect(decided).to_contain_text("You tied with Ann")
    await expect(decided.get_by_role("link")).to_have_attribute("href", f"/replay/{result.race}#1")
    await button(decided, "Dismiss").click()
    await expect(decided).to_be_hidden()


async def test_whoever_ends_early_is_offered_the_next_match_and_told_of_the_last(visit, server):
    page = await visit("/")
    async with connect(server.url, name="Ann") as ann:
        await page.get_by_role("button", name="Quick match").click()
        room = await ann.quick_match()
        await room.ready()
        await button(page, "Ready").click()
        await button(page, "Resign").click()
        await button(page.get_by_role("dialog"), "Resign").click()
        await button(page, "Next match").click()
        await expect(page.get_by_role("dialog", name="Quick match")).to_be_visible()
        await room.resign()
        await button(page, "Cancel").click()
        await expect(page.get_by_role("status", name="Decided matches")).to_contain_text("You tied with Ann")


async def test_three_recordings_waiting_bring_the_offer_of_a_time_trial(visit, server):
    async with connect(server.url, name="Ann") as ann:
        for _ in range(3):
            await quit_recorded_match(ann)
        page = await visit("/", prepare=as_player(ann))
    await page.get_by_role("button", name="Quick match").click()
    await button(page, "Race now").click()
    await button(page.get_by_role("dialog"), "Time trial").click()
    await expect(button(page, "Resign")).to_be_visible()
