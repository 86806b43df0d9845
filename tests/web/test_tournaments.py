"""A tournament as its organiser, an entrant and an audience see it."""

import re
from contextlib import AsyncExitStack
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from playwright.async_api import expect

from impatience_client import connect
from impatience_protocol.tournaments import TournamentOptions
from tests.racing import score_one
from tests.web.access import is_accessible
from tests.web.playing import HIDE, PHONE, button, go_to, own, resign

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def agree(page, label, answer=None):
    await button(page, label).click()
    await button(page.get_by_role("dialog"), answer or label).click()


async def test_an_organiser_runs_a_knockout_and_follows_it_to_its_results(visit, server):
    page = await visit("/events", timezone_id="Asia/Tokyo", locale="en-GB")
    await button(page, "Hold a tournament").click()
    await page.get_by_label("Title").fill("<i>Club night")
    names = await page.locator("dialog [name]").evaluate_all("(all) => all.map((one) => one.name)")
    assert sorted(names) == sorted(TournamentOptions.__annotations__)
    await page.get_by_label("Format").select_option("knockout")
    await expect(page.get_by_label("Rounds", exact=True)).to_be_hidden()
    start = datetime.fromtimestamp(datetime.now().timestamp() + 86_400, ZoneInfo("Asia/Tokyo"))
    start = start.replace(hour=19, minute=30, second=0, microsecond=0)
    await page.get_by_label("Starts").fill(f"{start:%Y-%m-%dT%H:%M}")
    await page.get_by_label("List it").check()
    await page.get_by_text("More options").click()
    for name in "countdown_s", "break_s":
        await page.locator(f"dialog [name={name}]").fill("0")
    await is_accessible(page)
    await button(page, "Open the tournament").click()
    await expect(page.get_by_role("heading", level=1)).to_have_text("<i>Club night")
    await expect(page.locator(".terms")).to_contain_text("19:30 GMT+9")
    code = page.url.rpartition("/")[2]

    async with AsyncExitStack() as stack:
        cups = {}
        for name in "Ann", "Bob", "Cy":
            player = await stack.enter_async_context(connect(server.url, name=name))
            cups[name] = await player.join_tournament(code)
        cup = cups["Ann"]
        assert cup.view.settings.starts_at_ms == start.timestamp() * 1000
        await agree(page, "Remove Cy", "Remove")
        await cup.until(lambda: cup.view.entrants == 2)
        await button(page, "Let Cy back").click()
        await cup.until(lambda: cup.view.entrants == 3)

        async def begin():
            await cup.until(lambda: cup.view.heats)
            pair = {name: await cups[name].next_race() for name in cup.view.heats[0].names}
            for room in pair.values():
                await room.ready()
            for room in pair.values():
                await room.started()
            leader = min(pair)
            await score_one(pair[leader])
            await expect(page.get_by_role("list", name="What just happened")).to_contain_text(leader)
            return leader

        await button(page, "Start now").click()
        leader = await begin()
        await expect(page.get_by_role("group", name=f"{leader}'s board")).to_be_visible()
        await expect(page.get_by_role("group", name="Bracket")).to_contain_text("Bye")
        await is_accessible(page)
        await button(page, "Pause").click()
        await agree(page, "End the round now")
        await expect(page.locator(".through", has_text=leader)).to_be_visible()
        await cup.until(lambda: not cup.view.heats)
        await button(page, "Resume").click()
        assert await begin() == "Ann"
        await agree(page, "End the round now")
        await cup.finished()

    podium = page.get_by_role("region", name="Podium").get_by_role("listitem")
    await expect(podium).to_have_text(["Ann1st", re.compile("2nd$"), re.compile("3rd$")])
    await expect(page.get_by_role("region", name="Table").get_by_role("row").nth(1)).to_contain_text("1Ann")
    text = page.get_by_role("textbox", name="Text to paste")
    await expect(text).to_have_value(re.compile(f"Ann.*/t/{cup.view.watch_code}", re.DOTALL))
    async with page.expect_download() as download:
        await page.get_by_role("link", name="Download as CSV").click()
    assert "Ann" in (await (await download.value).path()).read_text()
    await page.goto(f"/t/{code}?overlay")
    await expect(page.locator(".through").last).to_contain_text("Ann")
    assert code not in await page.locator("body").inner_text()


async def test_one_link_takes_an_entrant_from_race_to_race_and_to_the_table(visit, ann):
    cup = await ann.create_tournament(title="Two rounds", rounds=2, countdown_s=0, break_s=0, public=True)
    await cup.join()
    page = await visit("/events", **PHONE)
    await page.get_by_role("listitem").filter(has_text="Two rounds").get_by_role("link").click()
    await expect(page.get_by_role("heading", name="Two rounds")).to_be_visible()
    await page.get_by_label("Your name").fill("Bea")
    await button(page, "Enter").click()
    await cup.until(lambda: cup.view.entrants == 2)
    await cup.start()
    for _ in range(2):
        room = await cup.next_race()
        await expect(page).to_have_url(re.compile(f"/r/{room.code}"))
        await button(page, "Ready").click()
        await room.ready()
        await room.started()
        await expect(own(page)).to_be_visible()
        await score_one(room)
        await room.resign()
        await page.keyboard.press("d")
        await resign(page)
    await page.get_by_role("link", name="Final table").click()
    rows = page.get_by_role("region", name="Table").get_by_role("row")
    await expect(rows).to_have_text([re.compile(start) for start in ("^#", "^1Ann", "^2Beayou")])
    await page.goto(await rows.get_by_role("link", name="Bea").get_attribute("href"))
    await expect(page.get_by_role("region", name="Tournaments")).to_contain_text(
        re.compile("Two rounds.*2nd of 2")
    )


async def test_in_an_arena_a_hidden_tab_is_called_and_who_has_ended_can_go_on(visit, ann, server):
    cup = await ann.create_tournament(format="arena", countdown_s=0)
    await cup.join()
    page = await visit(f"/t/{cup.code}", **PHONE)
    await button(page, "Enter").click()
    await expect(button(page, "Withdraw")).to_be_visible()
    await page.evaluate(HIDE, True)
    await cup.start()
    first = await cup.next_race()
    await expect(page).to_have_title(re.compile("Your race is ready"))
    assert page.url.endswith(cup.code)
    await page.evaluate(HIDE, False)
    await button(page, "Ready").click()
    await first.ready()
    await resign(page)
    await expect(button(page, "Next race")).to_be_visible()
    await is_accessible(page)
    async with connect(server.url, name="Cy") as cy:
        late = await cy.join_tournament(cup.code)
        await button(page, "Next race").click()
        await expect(page).to_have_url(re.compile(f"/r/{(await late.next_race()).code}"))
    await cup.cancel()


async def test_an_entrant_is_called_from_any_page_and_keeps_what_they_are_typing(visit, ann):
    cup = await ann.create_tournament(rounds=2, countdown_s=0, break_s=0)
    await cup.join()
    page = await visit(f"/t/{cup.code}")
    await button(page, "Enter").click()
    await expect(button(page, "Withdraw")).to_be_visible()
    await page.goto("/")
    await cup.start()
    room = await cup.next_race()
    await button(page, "Ready").click()
    await page.get_by_role("link", name="Table", exact=True).click()
    await expect(page.get_by_role("alert").filter(has_text="Your tournament race")).to_be_visible()
    await room.ready()
    await expect(own(page)).to_be_visible()
    await resign(page)
    await page.get_by_role("link", name="Table", exact=True).click()
    await button(page, "Report this tournament").click()
    await page.get_by_label("What is wrong").fill("Half a sent")
    await room.started()
    await room.resign()
    await expect(page.get_by_role("dialog").get_by_role("link", name="Race in a new tab")).to_be_visible()
    await expect(page.get_by_label("What is wrong")).to_have_value("Half a sent")
    await button(page.get_by_role("dialog"), "Report").click()
    await expect(page).to_have_url(re.compile(f"/r/{(await cup.next_race()).code}"))
    await cup.cancel()


async def test_a_watch_only_link_shows_a_big_field_live_and_the_round_that_is_on(visit, ann, server):
    at_ms = int(datetime.now().timestamp() * 1000) + 86_400_000
    cup = await ann.create_tournament(starts_at_ms=at_ms)
    knockout = await ann.create_tournament(format="knockout")
    async with AsyncExitStack() as stack:
        crowd = [await stack.enter_async_context(connect(server.url, name=f"p{n}")) for n in range(52)]
        for player in crowd[:51]:
            await player.join_tournament(cup.code)
        page = await visit(f"/t/{cup.view.watch_code}")
        await expect(page.get_by_role("timer")).to_contain_text("Starts on")
        await expect(page.get_by_role("region", name="Your part")).to_contain_text("for watching only")
        await button(page, "Show everyone").click()
        await crowd[51].join_tournament(cup.code)
        await expect(page.get_by_role("region", name="Table")).to_contain_text("p51")
        assert cup.code not in await page.content()
        await cup.cancel()

        for player in crowd[:12]:
            await player.join_tournament(knockout.code)
        await knockout.start()
        await page.goto(f"/t/{knockout.view.watch_code}?overlay")
        await expect(page.get_by_role("heading", level=3).first).to_have_text("Round of 16")
        await knockout.cancel()


async def test_a_challenge_goes_from_a_profile_to_my_events_and_on_to_its_replays(visit, server):
    async with connect(server.url, name="Ann") as ann:
        page = await visit(f"/player/{ann.id}")
        await button(page, "Challenge").click()
        link = await page.get_by_label("Send this to friends", exact=True).input_value()
        [invite] = await ann.tournaments(own=True)
        assert link.endswith(f"/t/{invite.code}")
        await go_to(page, "Events")
        await button(page.get_by_role("region", name="My events"), "Race").click()
        await button(page, "Ready").click()
        await expect(own(page)).to_be_visible(timeout=15_000)
        await resign(page)
        await page.get_by_role("link", name="Table", exact=True).click()
        await button(page, "Edit").click()
        await page.get_by_label("Description").fill("<b>Loser makes tea")
        await button(page, "Save").click()
        await expect(page.get_by_role("region", name="Your part")).to_contain_text("<b>Loser makes tea")
        await agree(page, "End the round now")
        await expect(page.get_by_role("link", name="Replay of")).to_be_visible()
        await is_accessible(page)
        await button(page, "Run it again").click()
        await button(page, "Open the tournament").click()
        await expect(button(page, "Enter and race")).to_be_visible()
