"""Lobbies: a host's controls, what is waited for, and the daily deal."""

import re

import pytest
from playwright.async_api import expect

from impatience_client import connect
from impatience_protocol.requests import RoomOptions
from tests.web.playing import DEAL, button, go_to, own, resign, use_host_tool

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def host(visit):
    page = await visit("/")
    await page.get_by_label("Your name").fill("Hal")
    await page.get_by_role("button", name="Invite friends").click()
    await page.get_by_label("Seats", exact=True).fill("3")
    await button(page, "Open the room").click()
    await expect(button(page, "Ready")).to_be_visible()
    return page, page.url.rpartition("/")[2]


async def test_a_host_sets_every_option_and_a_series_has_a_winner(visit, ann):
    page, code = await host(visit)
    room = await ann.join(code)
    await use_host_tool(page, "Options")
    names = await page.locator("dialog [name]").evaluate_all("(all) => all.map((one) => one.name)")
    assert sorted(names) == sorted(RoomOptions.__annotations__)
    await page.get_by_text("More options").click()
    for name, value in {"first_to": "1", "countdown_s": "0", "grace_s": "9", "deal": "1"}.items():
        await page.locator(f"dialog [name={name}]").fill(value)
    for name in "public", "alternate":
        await page.locator(f"dialog [name={name}]").check()
    await button(page, "Save").click()
    await room.until(lambda: room.view.settings.public)
    chosen = room.view.settings
    assert (chosen.watching, chosen.alternate, chosen.known_deal, chosen.grace_s) == (
        "delayed",
        True,
        True,
        9,
    )

    await room.ready()
    await button(page, "Ready").click()
    await room.until(lambda: all(member.ready for member in room.view.members))
    await expect(page.get_by_role("region", name="Seats")).to_contain_text(room.view.waiting.text)
    await button(page, "Start without waiting").click()
    await room.started()

    late = await visit(f"/r/{code}")
    await expect(late.get_by_text(room.view.no_seat)).to_be_visible()
    await late.goto(f"/r/{code}?overlay")
    await expect(page.get_by_text("Links for an audience")).to_be_visible()
    await use_host_tool(page, "Mute chat")
    await room.until(lambda: room.view.settings.muted)
    for move in DEAL.solution[: next(i for i, move in enumerate(DEAL.solution) if "f" in move) + 1]:
        await room.play(move)
    await room.resign()
    await resign(page)
    for screen in page, late:
        await expect(screen.get_by_text("Ann takes the series")).to_be_visible()
    await expect(page.locator(".heading h1")).to_have_text("Aunt Mary")
    await use_host_tool(page, "Options")
    await page.locator("dialog [name=first_to]").fill("2")
    await expect(page.get_by_role("dialog")).to_contain_text("wipes the score")

    await room.leave()
    await expect(late.get_by_role("listitem")).to_have_text([re.compile("1Ann"), re.compile("2Hal")])


async def test_a_removal_is_asked_about_and_can_be_undone(visit, ann):
    page, code = await host(visit)
    guest = await visit("/")
    await guest.get_by_label("Code or link").fill(f"(`{page.url}`).")
    await button(guest, "Open").click()
    await guest.get_by_label("Your name").fill("Bea")
    await button(guest, "Take a seat").click()
    await expect(button(guest, "Ready")).to_be_visible()
    room = await ann.join(code)

    await button(page, "Remove Bea").click()
    await button(page.get_by_role("dialog"), "Remove").click()
    await expect(guest.get_by_role("heading", name="You are out of this room")).to_be_visible()
    await room.until(lambda: [member.name for member in room.view.members] == ["Hal", "Ann"])
    await guest.reload()
    await expect(guest.get_by_text("The host has removed you")).to_be_visible()
    for offer in button(guest, "Take a seat"), guest.get_by_label("Message", exact=True):
        await expect(offer).to_be_hidden()
    await button(page, "Let Bea back").click()
    await expect(button(guest, "Take a seat")).to_be_visible()


async def test_a_host_who_does_not_race_starts_without_the_slow_and_ends_the_race(visit, ann, server):
    page, code = await host(visit)
    await use_host_tool(page, "Host without racing")
    await expect(button(page, "Ready")).to_have_count(0)
    async with connect(server.url, name="Slow") as slow:
        room, _ = await ann.join(code), await slow.join(code)
        await room.ready()
        await button(page, "Start with those who are ready").click()
        await room.started()
        assert [racer.name for racer in room.view.race.racers] == ["Ann"]
        await expect(page.get_by_role("group", name="Ann's board")).to_be_visible()

        late = await visit(f"/r/{code}")
        await button(late, "Join the next race").click()
        await expect(late.get_by_text("You have a seat for the next race.")).to_be_visible()
        await use_host_tool(page, "End the race now")
        await button(page, "End it").click()
        await expect(button(late, "Rematch")).to_be_visible()


async def test_a_match_shows_its_deadline_and_queues_again_when_it_falls_through(visit, ann):
    page = await visit("/")
    await page.get_by_role("button", name="Quick match").click()
    room = await ann.quick_match()
    await expect(page.get_by_role("region", name="Seats")).to_contain_text(re.compile(r"0:\d\d left"))
    await expect(page.get_by_role("button", name=re.compile("Remove|Host tools"))).to_have_count(0)
    overlay = await visit(f"/r/{room.watch_code}?overlay", beside=page)
    await expect(overlay.get_by_role("listitem")).to_have_count(2)
    await room.leave()
    await expect(page.get_by_role("dialog", name="Quick match")).to_contain_text("Looking for a rival")
    await expect(overlay.get_by_role("main")).to_contain_text("The match is off")


async def test_the_daily_deal_is_resumed_and_says_which_attempt_stands(visit):
    page = await visit("/")
    await page.get_by_role("button", name="Daily deal").click()
    await button(page, "Ready").click()
    await expect(own(page)).to_be_visible()
    first = page.url
    await page.keyboard.press("d")
    await page.go_back()
    await page.get_by_role("button", name="Daily deal").click()
    await expect(page).to_have_url(first)
    await resign(page)
    await expect(page.get_by_role("textbox", name="Share your result")).to_be_visible()
    await expect(page.locator(".results .note")).to_contain_text(re.compile("This attempt stands.*rank"))

    await expect(page.get_by_role("definition")).to_have_text(
        [re.compile(r" of \d"), "1 day", re.compile(":00")]
    )
    await expect(
        page.get_by_role("button", name=re.compile("Host tools|Options|Send|again|Rematch"))
    ).to_have_count(0)
    await page.get_by_role("link", name="See the day").click()
    await expect(
        page.get_by_role("region", name="Leaderboards").get_by_text("you", exact=True)
    ).to_be_visible()
    await go_to(page, "Play")
    await page.get_by_role("button", name="Daily deal One try").click()
    await expect(page.locator(".attempt")).to_contain_text("Your first attempt stands")
