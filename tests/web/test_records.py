"""What a player finds on coming back: their page, a rival's, and the days gone by."""

import asyncio
import re

import pytest
from playwright.async_api import expect

from impatience_client import connect
from tests.racing import begin_on, score_one, start_race
from tests.web.access import is_accessible
from tests.web.playing import DEAL, as_player, button

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def test_a_page_has_a_graph_a_streak_a_score_and_every_race_and_past_days_open(visit, clocked):
    async with connect(clocked.url, name="Ann") as ann, connect(clocked.url, name="Bob") as bob:
        for _ in range(20):
            (alone,) = await start_race(ann, seed=DEAL.seed)
            await alone.resign()
        for _ in range(2):
            await clocked.skip(86_400)
            await begin_on(clocked, daily := await ann.play_daily("munger"))
            await daily.resign()
            await daily.finished()
            won, lost = await asyncio.gather(ann.quick_match("munger"), bob.quick_match("munger"))
            await begin_on(clocked, won, lost)
            await score_one(won)
            await lost.play("d")
            await lost.resign()
            await won.resign()
            await won.finished()
        rating = (await ann.profile()).records[0].rating

    page = await visit(f"/player/{bob.id}", through=clocked, prepare=as_player(ann))
    await expect(page.get_by_text("In 2 races together you won 2, and they 0.")).to_be_visible()
    await page.get_by_label("Which races").select_option("won")
    await expect(page.get_by_text("No such race.")).to_be_visible()
    await page.get_by_label("Which races").select_option("against")
    await expect(page.get_by_role("listitem")).to_have_text([re.compile("2nd of 2againstAnn")] * 2)
    await page.get_by_role("link", name="Ann").first.click()
    await expect(page.get_by_text("Daily deal streak: 2 days.")).to_be_visible()
    await expect(page.get_by_role("img", name=f"From 1500 to {rating}")).to_be_visible()
    races = page.get_by_role("region", name="Races").get_by_role("listitem")
    await expect(races).to_have_count(20)
    await button(page, "Show more").click()
    await expect(races).to_have_count(24)
    await expect(button(page, "Show more")).to_have_count(0)
    for only, words in {"daily": "Daily deal", "rated": "1st of 2againstBob"}.items():
        await page.get_by_label("Which races").select_option(only)
        await expect(races).to_have_text([re.compile(words)] * 2)
    await is_accessible(page)
    await page.get_by_label("Game").select_option("aunt-mary")
    await expect(page.get_by_text("No such race.")).to_be_visible()

    await page.goto("/tables")
    tables = page.get_by_role("region", name="Leaderboards")
    await button(page, "Daily deal").click()
    await expect(button(page, "‹ Earlier")).to_be_visible()
    replay = tables.locator("[href^='/replay/']")
    await expect(replay).to_have_count(0)
    await button(page, "‹ Earlier").click()
    await expect(replay).to_have_count(1)
    await expect(tables.get_by_role("row").last).to_contain_text("Annyou")
    await button(page, "Later ›").click()
    await expect(replay).to_have_count(0)
