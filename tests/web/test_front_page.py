import asyncio
import re
from contextlib import AsyncExitStack

import pytest
from playwright.async_api import expect

from impatience_client import connect
from tests.racing import score_one, start_race
from tests.web.access import is_accessible
from tests.web.playing import PHONE, as_player, button, go_to, own

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def test_a_visitor_races_a_bot_and_gets_a_review(visit, ann):
    async def forget(page):  # a token from a server that has since lost its data
        await page.add_init_script("""localStorage["impatience.v1.player.0"] ??= '{"token": "stale"}'""")

    page = await visit("/", prepare=forget)
    await ann.claim("Claimed Cleo")
    await page.get_by_label("Your name").fill("claimed cleo")
    await page.get_by_role("button", name="Race a bot").click()
    await expect(page.get_by_role("status")).to_contain_text("cleo", ignore_case=True)
    await page.get_by_label("Your name").fill("Bea")
    await page.get_by_role("button", name="Race a bot").click()
    await expect(own(page)).to_be_visible()
    await expect(page.get_by_role("list", name="Standings")).to_have_text(re.compile("Bea.*Snail|Snail.*Bea"))
    await page.keyboard.press("Space")
    await button(page, "Resign").click()
    await button(page.get_by_role("dialog"), "Resign").click()
    await expect(page.get_by_role("region", name="Review")).to_contain_text("This is hindsight")


async def test_a_public_room_is_listed_and_quick_match_finds_a_rival(visit, server):
    host = await visit("/")
    await host.get_by_label("Your name").fill("Hal")
    await host.get_by_role("button", name="Invite friends").click()
    await host.get_by_label("List the room").check()
    await button(host, "Open the room").click()
    await expect(button(host, "Ready")).to_be_focused()

    page = await visit("/watch")
    link = page.get_by_role("listitem").filter(has_text="Hal").get_by_role("link", name="Join")
    await expect(link).to_have_attribute("href", "/r/" + host.url.rpartition("/")[2])

    await go_to(page, "Play")
    async with connect(server.url, name="Ann") as ann:
        room, _ = await asyncio.gather(
            ann.quick_match(), page.get_by_role("button", name="Quick match").click()
        )
        await room.ready()
        await button(page, "Ready").click()
        await expect(own(page)).to_be_visible()
        await room.play("d")
        await page.keyboard.press("d")
        await expect(own(page).get_by_role("button", name="stock: 23 cards")).to_be_visible()
        for way in "Quick match", "Daily deal":
            await page.goto("/")
            await page.get_by_role("button", name=way).click()
            await expect(page.get_by_text("You are back in your unfinished race")).to_be_visible()
        await page.goto("/")
        await page.get_by_role("link", name="Back to your race").click()
        await button(page, "Resign").click()
        await button(page.get_by_role("dialog"), "Resign").click()
        await room.resign()
        await expect(page.get_by_role("columnheader", name="Rating")).to_be_visible()
    await go_to(page, "Tables")
    await expect(page.get_by_role("region", name="Leaderboards")).to_contain_text("Ann")


async def test_the_best_race_comes_first_and_a_board_that_is_behind_says_so(visit, clocked):
    async with connect(clocked.url, name="Ann") as ann, connect(clocked.url, name="Bob") as bob:
        await ann.create(public=True)
        room, trailing = await start_race(ann, bob, public=True)
        await room.play("d")
        await score_one(room)
        await clocked.skip(40)
        page = await visit("/", through=clocked)
        first = page.get_by_role("region", name="Happening now").get_by_role("listitem").first
        await expect(first).to_contain_text("best race")
        await first.get_by_role("link", name="Watch").click()
        scores = page.get_by_role("list", name="Standings").locator(".count")
        await expect(scores.first).to_have_text("1 home")
        overlay = await visit(f"/r/{room.watch_code}?overlay=boards", through=clocked)
        for shown in page, overlay:
            await expect(shown.locator(".gallery .message")).to_have_text(
                [re.compile(r"^[4-9]\d s behind"), ""]
            )
        await trailing.resign()
        for shown in page, overlay:
            await expect(shown.locator(".gallery .message").first).to_have_text(re.compile(r"^[a-z]"))


async def test_a_phone_shows_the_way_in_at_once_and_the_news_comes_unasked(visit, clocked):
    asked = []

    async def listen(page):
        page.on("websocket", lambda socket: socket.on("framesent", asked.append))

    page = await visit("/", through=clocked, prepare=listen, **PHONE)
    for part in page.get_by_role("button", name="Race a bot"), page.get_by_role("navigation"):
        await expect(part).to_be_in_viewport(ratio=1)
    now = page.get_by_role("region", name="Happening now")
    await expect(now).to_contain_text("1 online")
    await expect(page.get_by_role("region", name="A board in play")).to_contain_text("0 home")
    fetched = "performance.getEntries().reduce((sum, entry) => sum + (entry.transferSize ?? 0), 0)"
    assert 0 < await page.evaluate(fetched) < 80_000
    asked.clear()
    async with connect(clocked.url, name="Ann") as ann:
        await ann.create(public=True)
        await expect(now.get_by_role("listitem")).to_have_text([re.compile("^AnnMunger")])
        await ann.create(public=True, variant="aunt-mary")
        await expect(now.get_by_role("listitem")).to_have_count(2)
        await expect(now).to_contain_text(re.compile("2 online.*AnnMunger"))
    assert [frame for frame in asked if '"ping"' not in frame] == []


async def test_a_returning_player_sees_what_waits_and_the_daily_table_has_everyone(visit, clocked):
    async with AsyncExitStack() as stack:
        players = [await stack.enter_async_context(connect(clocked.url)) for _ in range(20)]
        rooms = [await player.play_daily() for player in players]
        for room in rooms:
            await room.ready()
            await room.until(lambda room=room: room.view.race)
        await clocked.skip(3)
        for room in rooms:
            await room.started()
            await room.resign()
            await room.finished()
    await clocked.skip(86_400)
    page = await visit("/", through=clocked, prepare=as_player(players[0]))
    await expect(page.get_by_role("region", name="Waiting for you")).to_contain_text("Your streak is 1 day")
    await expect(page.get_by_role("region", name="New here?")).to_have_count(0)
    await go_to(page, "Tables")
    await button(page, "Daily deal").click()
    await button(page, "‹ Earlier").click()
    await expect(page.get_by_role("row")).to_have_count(1 + 20)
    await is_accessible(page)
    await button(page, "Later ›").click()
    await expect(page.get_by_text("Nobody has played this deal yet.")).to_be_visible()
