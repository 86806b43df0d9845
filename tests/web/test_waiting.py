"""What pages say and do while the server is away, or waiting for its store."""

import json

import pytest
from playwright.async_api import expect

pytestmark = pytest.mark.asyncio(loop_scope="session")


class Hindrance:
    """The page's connection, on which lookups, or other `types`, are refused while the store is out."""

    is_out = True
    types = "get_"

    async def lay(self, page):
        await page.route_web_socket("**", self._connect)

    def _connect(self, near):
        self.near, self.far = near, near.connect_to_server()
        near.on_message(self._pass)

    def _pass(self, text):
        request = json.loads(text)
        if self.is_out and request["type"].startswith(self.types):
            refusal = {"type": "refused", "id": request["id"], "code": "unavailable", "message": "Not now."}
            self.near.send(json.dumps(refusal))
        else:
            self.far.send(text)


async def test_a_lookup_that_must_wait_says_so_and_comes_by_itself(visit):
    line = Hindrance()
    page = await visit("/tables", prepare=line.lay)
    banner = page.get_by_role("alert")
    await expect(banner).to_have_text(
        "The server is waiting for its store. This page will carry on by itself."
    )
    line.is_out = False
    await expect(page.locator("[aria-label=Leaderboards] :is(table, .nothing)")).to_be_visible()
    await expect(banner).to_be_hidden()

    line.near.send(json.dumps({"type": "waiting", "waiting": True}))
    await expect(banner).to_contain_text("waiting for its store")
    line.near.send(json.dumps({"type": "waiting", "waiting": False}))
    await expect(banner).to_be_hidden()


async def test_no_socket_is_dialled_until_the_server_answers_a_fetch(visit, link):
    page = await visit("/tables", through=link)
    await expect(page.locator("[aria-label=Leaderboards] :is(table, .nothing)")).to_be_visible()
    sockets = []
    page.on("websocket", lambda socket: sockets.append(socket))
    link.cut()
    for _ in range(3):
        await page.wait_for_event("requestfailed", lambda request: request.url.endswith("/healthz"))
    assert sockets == []
    link.is_cut = False
    await expect(page.get_by_role("alert")).to_be_hidden()
    assert len(sockets) == 1


async def test_a_sign_in_and_a_daily_deal_say_that_they_wait_and_give_up_after_a_minute(visit):
    async def prepare(page):
        await line.lay(page)
        await page.clock.install()

    async def wait_out_a_minute():
        await expect(banner).to_contain_text("This page will carry on by itself")
        await page.clock.set_system_time(await page.evaluate("Date.now()") / 1000 + 61)

    line = Hindrance()
    line.types = "hello"
    page = await visit("/", prepare=prepare)
    banner = page.get_by_role("alert")
    await wait_out_a_minute()
    await expect(banner).to_contain_text("still waiting")
    line.types = "play_daily"
    await banner.get_by_role("button", name="Try again").click()
    await expect(page.get_by_role("heading", name="You are guest-")).to_be_visible()
    await expect(banner).to_be_empty()

    await page.get_by_role("button", name="Daily deal").click()
    await wait_out_a_minute()
    await expect(page.locator(".toasts")).to_have_text("Not now.")
    await page.get_by_role("button", name="Daily deal").click()
    await expect(banner).to_contain_text("This page will carry on by itself")
    line.is_out = False
    await page.wait_for_url("**/r/*")
