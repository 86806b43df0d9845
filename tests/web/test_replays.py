import re

import pytest
from playwright.async_api import expect

from impatience_client import connect
from impatience_protocol.replay import load_replay
from impatience_server.engine.solver.foresight import face_down
from tests.web.access import is_accessible
from tests.web.playing import DEAL, OPENING, after, button, own, shows

pytestmark = pytest.mark.asyncio(loop_scope="session")

WASTED = ["d"] * 24  # turning the whole stock unplayed loses the deal


async def finished_race(url):
    async with connect(url, name="Ann") as ann, connect(url, name="Bob") as bob:
        winner = await ann.create(seed=DEAL.seed, countdown_s=0)
        loser = await bob.join(winner.code)
        await winner.ready()
        await loser.ready()
        await loser.started()
        for move in WASTED:
            await loser.play(move)
        await loser.resign()
        for move in DEAL.solution:
            await winner.play(move)
        replay = await ann.replay((await winner.finished()).race)
        return replay, await bob.review(replay, 1)


async def test_a_replay_seeks_steps_and_shows_where_the_game_was_lost(visit, server):
    replay, review = await finished_race(server.url)
    page = await visit(f"/replay/{replay.race}")
    ann, bob = (page.get_by_role("group", name=f"{name}'s board") for name in ("Ann", "Bob"))
    await shows(ann, OPENING)
    await page.get_by_text("Check the deal").click()
    await expect(page.get_by_text("The seed matches the commitment")).to_be_visible()

    times = replay.racers[0].times_ms
    await page.get_by_role("slider").fill(str(times[40]))
    await shows(ann, after(DEAL.solution[: sum(ms <= times[40] for ms in times)]))
    await shows(bob, after(WASTED))

    await button(page, "Go to where it was lost").click()
    await shows(bob, after(WASTED[: review.lost_after]))
    await expect(page.get_by_text("Lost from here.")).to_be_visible()
    await page.keyboard.press("ArrowLeft")
    await shows(bob, after(WASTED[: review.lost_after - 1]))

    await expect(page.get_by_role("columnheader", name="Gained on Ann")).to_be_visible()
    await page.get_by_label("Same stage").check()
    hidden = [len(face_down(after(DEAL.solution[:taken]))) for taken in range(len(DEAL.solution))]
    await shows(ann, after(DEAL.solution[: hidden.index(hidden[0] - (review.lost_after - 1))]))

    await button(page, "Show the winning line").click()
    await expect(page.get_by_text("The winning line", exact=True)).to_be_visible()
    await page.get_by_label("Speed").select_option("16x")
    await page.get_by_role("slider").press("End")
    await button(page, "Back one move").click()
    await expect(page.locator(".title")).to_contain_text("The winning line51")
    await button(page, "Play").click()
    await expect(page.locator(".title")).to_contain_text("The winning line52")

    await is_accessible(page)
    async with page.expect_download() as download:
        await page.get_by_role("link", name="Download").click()
    assert load_replay(await (await download.value).path()) == replay

    await page.get_by_role("link", name="Race the best run").click()
    await expect(page.get_by_role("link", name="Ann")).to_have_attribute("href", re.compile("/player/."))
    await is_accessible(page)
    await button(page, "Race the ghost").click()
    await shows(own(page), OPENING)
    await expect(page.get_by_role("list", name="Standings")).to_contain_text("ghost")
