"""A lobby says why it changes, and takes a double click for one."""

import pytest
from playwright.async_api import expect

from tests.web.playing import button, sit
from tests.web.test_rooms import host

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def test_a_guest_is_told_of_a_muted_chat_a_lost_ready_and_a_held_line(visit, ann):
    room = await ann.create(seats=3, countdown_s=0, grade="any")
    page = await visit(f"/r/{room.code}")
    await sit(page, "Bea")
    await button(page, "Ready").click()
    await room.until(lambda: any(member.ready for member in room.view.members))
    await room.configure(muted=True, undo=True)
    for sentence in "The host has muted the chat.", "The options have changed, so say ready again.":
        await expect(page.get_by_text(sentence)).to_be_visible()
    await room.configure(muted=False)
    await room.add_bot()
    await room.start(ready_only=True)
    await expect(page.get_by_text("Your chat is held from each racer until they finish.")).to_be_visible()


@pytest.mark.parametrize("pause_ms", [0, 150])
async def test_a_double_click_adds_one_bot_and_presses_nothing_else(visit, ann, pause_ms):
    page, code = await host(visit)
    room = await ann.watch(code)
    await button(page, "Add a bot").dblclick(delay=pause_ms)
    await page.get_by_label("Message", exact=True).fill("done")
    await page.keyboard.press("Enter")
    await room.until(lambda: room.view.chat)
    assert [(member.kind, member.ready) for member in room.view.members] == [("person", False), ("bot", True)]
