"""What an audience sees, on a phone, on a stream and on the front page."""

import pytest
from playwright.async_api import expect

from impatience_client import connect
from tests.racing import begin, game, play_all, score_one, start_race
from tests.web.access import is_accessible
from tests.web.playing import race

pytestmark = pytest.mark.asyncio(loop_scope="session")

SEED, WIN = game("won")
PHONE = {"width": 375, "height": 667}


async def race_of_bots(host, bots):
    room = await host.create(seats=1 + bots, countdown_s=0, seed=SEED)
    for _ in range(bots):
        await room.add_bot("gentle")
    return (await begin(room))[0]


async def test_an_overlay_shows_all_of_twelve_racers(visit, ann):
    room = await race_of_bots(ann, 11)
    page = await visit(f"/r/{room.watch_code}?overlay", viewport={"width": 540, "height": 1080})
    rows = page.get_by_role("list", name="Standings").get_by_role("listitem")
    await expect(rows).to_have_count(12)
    await expect(rows.last).to_be_in_viewport(ratio=0.99)
    await room.resign()


async def test_following_the_third_board_on_a_phone_keeps_it_in_view(visit, ann):
    room = await race_of_bots(ann, 2)
    page = await visit(f"/r/{room.watch_code}", viewport=PHONE)
    await expect(page.locator(".gallery .board").first).to_be_in_viewport(ratio=1)
    third = page.locator(".gallery .felt").nth(2)
    await third.get_by_role("button").click()
    await expect(third.get_by_role("button")).to_have_attribute("aria-pressed", "true")
    await expect(third).to_be_in_viewport(ratio=0.9)
    await room.resign()


async def test_guests_are_told_apart_in_results_with_lag_credit_on_a_phone(visit, link):
    async with connect(link.url) as one, connect(link.url) as other:
        rooms = await start_race(one, other, seed=SEED)
        await rooms[0].until(lambda: len(rooms[0].view.pings_ms) == 2)
        for room in rooms:
            for move in WIN[:12]:
                await room.play(move)
            await room.resign()
        assert all(standing.credit_ms for standing in (await room.finished()).standings)
        page = await visit(f"/r/{room.watch_code}", viewport=PHONE)
        names = page.get_by_role("region", name="Results").locator(".nameplate a")
        await expect(names).to_have_count(2)
        assert await names.evaluate_all("all => all.every((name) => name.scrollWidth <= name.clientWidth)")


async def test_a_recent_race_is_replayed_until_one_is_on(visit, clocked, monkeypatch):
    async def known_seed(*kind):
        return SEED

    monkeypatch.setattr(clocked.node.pool, "take", known_seed)
    async with connect(clocked.url, name="Ann") as ann, connect(clocked.url, name="Bob") as bob:
        room, _ = await start_race(ann, bob, public=True, grace_s=0)
        await play_all(room, WIN)
        await room.finished()
        page = await visit("/watch", through=clocked)
        showcase = page.get_by_role("region", name="A board in play")
        await expect(showcase.locator(".title")).to_have_text("Annreplay0 homePlay")
        await showcase.get_by_role("button", name="Play").click()
        await expect(showcase.locator(".count")).not_to_have_text("0 home")
        await expect(page.get_by_role("region", name="Recent results")).to_contain_text("Ann won a race in")
        await start_race(ann, bob, public=True)
        await expect(showcase).to_be_hidden()
        await expect(page.get_by_role("group", name="Bob's board")).to_be_visible()
        await is_accessible(page)


async def test_the_result_stays_on_an_overlay_when_a_racer_leaves_and_the_next_game_is_named(visit, ann):
    room, page = await race(visit, ann, alternate=True)
    overlay = await visit(f"/r/{room.watch_code}?overlay", beside=page)
    await score_one(room)
    await room.end_race()
    await expect(page.get_by_role("heading", name="The host ended the race")).to_be_visible()
    await expect(page.get_by_role("heading", name="Aunt Mary", exact=True)).to_be_visible()
    await expect(page.get_by_text("The next game is Aunt Mary.")).to_be_visible()
    await room.leave()
    await expect(page.get_by_role("region", name="Seats")).not_to_contain_text("Ann")
    await expect(overlay.get_by_role("heading")).to_have_text("MungerResult")
    await expect(overlay.get_by_role("listitem")).to_contain_text(["1Annstopped1 home", "2Beastopped0 home"])
