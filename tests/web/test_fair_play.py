"""Holds, reports, blocks and mutes, and the moderators' page."""

from dataclasses import replace

import pytest
from playwright.async_api import expect

from impatience_client import Refused, connect
from tests.commands import admin
from tests.features.test_quick_match import match, rated_start
from tests.racing import play_all
from tests.web.access import is_accessible
from tests.web.playing import DEAL, as_player, button

pytestmark = pytest.mark.asyncio(loop_scope="session")

ABUSE = "<img src=x onerror=a()>"


async def test_a_host_mutes_removes_reports_and_blocks_a_spectator_from_their_line(visit, ann, server):
    async def choose(choice):
        await button(page.get_by_role("log"), "Deal with Troll").click()
        await button(page.get_by_role("dialog"), choice).click()

    room = await ann.create()
    page = await visit(f"/r/{room.code}", prepare=as_player(ann))
    await expect(button(page, "Ready")).to_be_visible()
    async with connect(server.url, name="Troll") as troll:
        seen = await troll.watch(room.code)
        await seen.say(ABUSE)
        await choose("Mute in this room")
        await seen.until(lambda: "say" not in seen.can)
        await choose("Unmute")
        await seen.until(lambda: "say" in seen.can)
        await choose("Remove")
        await button(page.get_by_role("dialog", name="Remove Troll?"), "Remove").click()
        with pytest.raises(Refused, match="removed you"):
            await seen.until(lambda: False)
        await page.get_by_text("People", exact=True).click()
        await button(page.get_by_role("region", name="Room"), "Deal with Troll").click()
        await is_accessible(page)
        await button(page.get_by_role("dialog"), "Let back").click()
        await expect(page.get_by_text("removed", exact=True)).to_have_count(0)
        await choose("Report")
        await expect(page.get_by_label("What for")).to_have_value("chat")
        await button(page.get_by_role("dialog"), "Report").click()
        await expect(page.get_by_text("Reported.")).to_be_visible()
        await choose("Block")
        await expect(page.get_by_role("log")).to_be_empty()

    await page.goto(f"/player/{ann.id}")
    await button(page, "Unblock Troll").click()
    await expect(page.get_by_role("region", name="Blocked players")).to_be_hidden()
    assert await ann.blocked() == []


async def test_a_hold_and_a_cap_are_told_and_a_moderator_acts_on_a_report(
    visit, clocked, monkeypatch, tmp_path
):
    async def known_seed(*_):
        return DEAL.seed

    async def take(where, measure):
        await button(where, measure).click()
        await page.get_by_label("Why").fill(ABUSE)
        await button(page.get_by_role("dialog"), measure).click()
        await expect(page.get_by_role("dialog")).to_have_count(0)

    monkeypatch.setattr(clocked.node.pool, "take", known_seed)
    clocked.node.limits = replace(clocked.node.limits, least_pace_ms=1000, rated_per_pair=1)
    async with connect(clocked.url, name="Mo") as mo, connect(clocked.url, name="<b>Zip") as zip_:
        own, fast = await rated_start(clocked, mo, zip_)
        await fast.say(ABUSE)
        await own.play("d")
        await own.resign()
        await play_all(fast, DEAL.solution)
        page = await visit(f"/r/{own.code}", through=clocked, prepare=as_player(mo))
        results = page.get_by_role("region", name="Results")
        await expect(results.get_by_role("heading")).to_have_text("<b>Zip's run is held")
        for standing in (await fast.finished()).standings:
            await expect(results).to_contain_text(standing.note)
        await button(results, "Report").click()
        await page.get_by_label("What happened").fill("Nobody is that quick")
        await is_accessible(page)
        await button(page.get_by_role("dialog"), "Report").click()
        await expect(page.get_by_text("Reported.")).to_be_visible()

        again, _ = await match(mo, zip_)
        await page.goto(f"/r/{again.code}")
        await expect(page.get_by_role("region", name="Seats")).to_contain_text(again.view.note)

    async with connect(clocked.url, name="Judy") as judy:
        await page.close()
        page = await visit("/moderate", through=clocked, prepare=as_player(judy))
        await expect(page.get_by_text("Only a moderator")).to_be_visible()
        await admin("moderator", judy.id, "--data-dir", tmp_path)
        await page.get_by_role("link", name="Queue").click()
        flag, report = (
            page.get_by_role("listitem").filter(has_text=words) for words in ("Held:", "Nobody is")
        )
        await expect(flag).to_contain_text(f"{len(DEAL.solution)} commands")
        await expect(report).to_contain_text(f"<b>Zip {ABUSE}")
        await is_accessible(page)
        await take(flag, "Release")
        await expect(flag).to_have_count(0)
        await report.get_by_role("link", name="<b>Zip").click()
        await expect(page.get_by_role("region", name="Rivals")).to_contain_text("Mo1 of 1")
        suspect = page.get_by_role("region", name="Player")
        await take(suspect, "Ban")
        await expect(suspect).to_contain_text("Banned for another 24 hours.")
        await take(suspect, "Void all races")
        await is_accessible(page)
        await page.get_by_role("link", name="Log").click()
        await expect(page.get_by_role("region", name="Log").locator("b").first).to_have_text("void")
        await expect(page.locator("main :is(img, bdi b)")).to_have_count(0)
        await page.goto(f"/replay/{fast.view.result.race}")
        await expect(page.get_by_role("row").filter(has_text="<b>Zip")).to_contain_text("void")
