"""One browser is one player, in any tab, and can take that player elsewhere."""

import json
import re
import secrets

import pytest
from playwright.async_api import expect

from impatience_client import connect
from tests.web.access import is_accessible
from tests.web.playing import after, as_player, button, holds, own, race, resign

pytestmark = pytest.mark.asyncio(loop_scope="session")

REFUSE_STORAGE = """for (const store of ["localStorage", "sessionStorage"]) {
    Object.defineProperty(window, store, { get() { throw new DOMException("No", "SecurityError"); } });
}"""


async def is_player(page, name):
    await expect(page.get_by_role("heading", name=f"You are {name}")).to_be_visible()


async def own_page(page):
    await page.get_by_role("link", name="Your races, name and devices").click()


async def test_other_tabs_are_the_same_player_and_only_the_race_itself_moves(visit, ann):
    room, first = await race(visit, ann)
    async with first.context.expect_page() as opened:
        await first.get_by_role("list", name="Standings").get_by_role("link", name="Bea").click()
    second = await opened.value
    await expect(second.get_by_role("heading", level=1)).to_have_text("Beayouguest")
    await expect(own(first)).to_be_focused()
    await first.keyboard.press("d")
    await holds(own(first), after("d").view())

    await second.goto("/")
    await is_player(second, "Bea")
    await second.get_by_role("link", name="Back to your race").click()
    await expect(first.get_by_role("heading", name="You are playing somewhere else")).to_be_visible()
    await second.keyboard.press("d")
    await holds(own(second), after("dd").view())

    # A frozen tab cannot agree to anything, and must not take the race back when it thaws.
    frozen = await second.context.new_cdp_session(second)
    await frozen.send("Page.setWebLifecycleState", {"state": "frozen"})
    await button(first, "Play here").click()
    await holds(own(first), after("dd").view())
    await frozen.send("Page.setWebLifecycleState", {"state": "active"})
    await second.wait_for_function("() => document.body.textContent.includes('somewhere else')", polling=100)
    await second.close()

    await room.resign()
    await resign(first)
    async with first.context.expect_page() as opened:
        await first.get_by_role("link", name="Watch the replay").click()
    replay = await opened.value
    await replay.get_by_role("link", name="Impatience").click()
    await is_player(replay, "Bea")
    await expect(replay.get_by_role("region", name="You", exact=True)).to_contain_text(
        re.compile("against.*Ann")
    )
    await expect(replay.get_by_role("link", name="Go back")).to_have_attribute("href", f"/r/{room.code}")


async def test_stored_players_are_kept_and_a_second_is_asked_for(visit, server):
    kept = {}
    for slot, name in enumerate(["Dana", "Spare"]):
        async with connect(server.url, name=name) as player:
            kept[f"impatience.v1.player.{slot}"] = json.dumps(
                {"token": player.token, "name": name, "held": True}
            )

    async def inherit(page):
        await page.add_init_script(
            f"if (!localStorage.length) Object.assign(localStorage, {json.dumps(kept)})"
        )

    page = await visit("/", prepare=inherit)
    await is_player(page, "Dana")
    await own_page(page)
    await button(page, "Use in this tab").click()
    await is_player(page, "Spare")
    await own_page(page)
    await button(page, "Be a second player in this tab").click()
    await is_player(page, "guest-")
    await page.get_by_label("Your name").fill("Third")
    await page.keyboard.press("Enter")
    await is_player(page, "Third")
    await page.reload()
    await expect(page.get_by_label("Your name")).to_have_value("Third")
    other = await visit("/", beside=page)
    await is_player(other, "Dana")

    await page.close()
    await other.evaluate("localStorage.clear()")  # a page that is open puts its player back
    await other.get_by_role("button", name="Invite friends").click()
    await button(other, "Open the room").click()
    await expect(other.get_by_role("region", name="Seats")).to_contain_text("Danayou")


async def test_a_browser_that_keeps_nothing_stays_one_player_in_its_tab(visit, ann):
    async def refuse(page):
        await page.context.add_init_script(REFUSE_STORAGE)

    room = await ann.create()
    page = await visit("/", prepare=refuse)
    await expect(page.get_by_text("This browser keeps nothing")).to_be_visible()
    await page.get_by_label("Your name").fill("Fay")
    await page.keyboard.press("Enter")
    await is_player(page, "Fay")
    await page.get_by_label("Code or link").fill(room.code)
    await button(page, "Open").click()
    await button(page, "Take a seat").click()
    async with page.context.expect_page() as opened:
        await page.get_by_role("link", name="Fay").click()
    await expect((await opened.value).get_by_role("heading", level=1)).to_have_text("Fayyouguest")
    await page.get_by_role("link", name="Impatience").click()
    await is_player(page, "Fay")
    await page.go_back()
    await button(page, "Ready").click()
    await room.until(lambda: [(one.name, one.ready) for one in room.view.members[1:]] == [("Fay", True)])


async def test_a_player_is_linked_signed_out_recovered_and_deleted(visit):
    home = await visit("/")
    await own_page(home)
    await home.get_by_label("Name", exact=True).fill("Linda Linked")
    await button(home, "Claim").click()
    key = await home.get_by_role("textbox", name="Recovery key").input_value()
    await button(home, "I have saved it").click()
    await expect(button(home, "New recovery key")).to_be_visible()
    await button(home, "Link another device").click()
    await expect(home.get_by_role("img", name="QR code")).to_be_visible()
    await is_accessible(home)
    code = await home.locator(".link-code").text_content()

    away = await visit(f"/link#{code}")
    await expect(button(away, "Link this browser")).to_be_visible()
    await is_accessible(away)
    await button(away, "Link this browser").click()
    await expect(away.get_by_role("heading", level=1)).to_have_text("Linda Linkedyou")
    await expect(home.get_by_role("dialog")).to_contain_text("The code has been used")
    await button(home, "Done").click()
    await expect(home.get_by_role("listitem").filter(has_text="(1st added)")).to_contain_text("this one")
    await button(home, "Sign out").click()
    await is_accessible(home)
    await button(home.get_by_role("dialog"), "Sign out").click()
    await expect(away.get_by_role("alert")).to_contain_text("signed out of Linda Linked")
    await expect(away.get_by_role("heading", level=1)).to_have_text("Linda Linked")
    await expect(button(away, "Delete my player")).to_have_count(0)
    await is_accessible(away)

    await away.goto(f"/link#{code}")
    await button(away, "Link this browser").click()
    await expect(away.locator(".toasts")).to_contain_text("code")
    await away.get_by_label("Link code or recovery key").fill(key)
    await button(away, "Link this browser").click()
    await button(away, "Delete my player").click()
    await button(away, "Delete").click()
    await is_player(away, "guest-")
    await expect(away.get_by_role("alert")).to_be_empty()
    await expect(home.get_by_role("alert")).to_contain_text("signed out")


async def test_a_browser_that_was_closed_when_it_was_signed_out_says_so_until_dismissed(visit, ann, server):
    async with connect(server.url, code=(await ann.link_code()).code) as phone:
        await ann.sign_out(next(device.id for device in await ann.devices() if not device.current))
    page = await visit("/", prepare=as_player(phone))
    await is_player(page, "guest-")
    await page.reload()
    await expect(page.get_by_role("alert")).to_contain_text("signed out")
    await button(page, "Dismiss").click()
    await expect(page.get_by_role("alert")).to_be_empty()


async def test_an_older_tab_follows_a_link_but_finishes_its_race_first(visit, ann, server):
    room, racing = await race(visit, ann)
    older = await visit("/", beside=racing)
    await is_player(older, "Bea")
    async with connect(server.url, name="Cleo") as cleo:
        newer = await visit(f"/link#{(await cleo.link_code()).code}", beside=racing)
        await button(newer, "Link this browser").click()
        await is_player(older, "Cleo")
    await racing.keyboard.press("d")
    await holds(own(racing), after("d").view())
    await resign(racing)
    await room.until(lambda: room.view.spectators == 1 and room.view.away)


async def test_a_claimed_name_is_refused_with_the_way_to_sign_in_and_ones_own_can_change(visit, ann):
    await ann.claim(name := f"Ann{secrets.token_hex(3)}")
    stranger = await visit("/")
    await stranger.get_by_label("Your name").fill(name)
    await stranger.keyboard.press("Enter")
    await expect(stranger.locator(".toasts")).to_contain_text(re.compile("claimed the name.*/link"))

    page = await visit(f"/player/{name}", prepare=as_player(ann))
    await page.get_by_label("Name", exact=True).fill(f"{name}x")
    await button(page, "Change").click()
    await expect(page.get_by_role("heading", level=1)).to_have_text(f"{name}xyou")
    await page.reload()
    await expect(page.get_by_role("heading", level=1)).to_have_text(f"{name}xyou")


async def test_linking_says_that_the_server_is_away_and_goes_on_when_it_is_back(visit, ann, link):
    page = await visit("/link", through=link)
    await page.get_by_label("Link code or recovery key").fill((await ann.link_code()).code)
    link.cut()
    await button(page, "Link this browser").click()
    await expect(page.get_by_text("The server cannot be reached. Trying again")).to_be_visible()
    link.is_cut = False
    await expect(page.get_by_role("heading", level=1)).to_have_text("Annyouguest")


async def test_a_blank_field_among_closed_options_is_shown(visit):
    page = await visit("/")
    await page.get_by_role("button", name="Invite friends").click()
    await page.get_by_text("More options").click()
    await page.get_by_label("Countdown, in seconds").fill("")
    await page.get_by_text("More options").click()
    await button(page, "Open the room").click()
    await expect(page.get_by_label("Countdown, in seconds")).to_be_focused()
