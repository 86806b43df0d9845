"""A school behind one address. One real browser stands for each pupil, with a pupil's share of each limit."""

import pytest
from playwright.async_api import expect

from impatience_client import connect
from impatience_server.limits import Limits
from tests.web.playing import button, own, resign

pytestmark = pytest.mark.asyncio(loop_scope="session")

PUPILS = 200
# The others count for a connection, a player, a room or a node.
SHARED = [
    "connections_per_address", "dials_per_minute", "files_per_minute", "new_players_per_hour",
    "new_rooms_per_hour", "wrong_codes_per_minute", "wrong_codes_per_hour", "lookups_per_minute",
    "reviews_per_minute", "reports_per_hour",
]  # fmt: skip


async def test_a_pupil_races_on_one_part_in_200_of_what_an_address_may_do(visit, start_server):
    shares = [f"--limit={name}={getattr(Limits(), name) // PUPILS}" for name in SHARED]
    server, refusals = start_server(*shares), []

    async def listen(page):
        page.context.on("response", lambda reply: reply.status == 429 and refusals.append(reply.url))
        page.on("websocket", lambda socket: socket.on("framereceived", hear))

    def hear(frame):
        if "Too many" in str(frame):
            refusals.append(frame)

    async with connect(server.url, name="Teacher") as teacher:
        cup = await teacher.create_tournament(format="rounds", variant="munger", rounds=1, countdown_s=0)
        page = await visit("/r/AAAAAA", through=server, prepare=listen)
        await expect(page.get_by_role("heading", name="No such room")).to_be_visible()
        await page.goto(f"/t/{cup.code}")
        await button(page, "Enter").click()
        await cup.until(lambda: cup.view.entrants == 1)
        second_tab = await visit("/", beside=page, prepare=listen)
        await expect(second_tab.get_by_text("No public room is open")).to_be_visible()
        await second_tab.goto("/player/Teacher")
        await second_tab.close()  # with no windows both tabs are in sight, and either might answer the call
        await teacher.claim("Teacher")  # as a pupil would
        await teacher.join_tournament(cup.code)
        await cup.start()
        room = await cup.next_race()
        await room.ready()
        await button(page, "Ready").click()
        await room.started()
        await room.resign()
        await own(page).locator(".stock").click()
        await expect(own(page).locator(".stock")).to_have_attribute("data-count", "23")
        await resign(page)
        await expect(page.locator(".review")).not_to_contain_text("Reviewing")
        await expect(page.locator(".review")).not_to_contain_text("No review")
    assert refusals == []


async def test_a_neighbours_guessing_keeps_nobody_from_a_race_that_they_are_called_to(visit, start_server):
    server = start_server("--limit=wrong_codes_per_hour=1")
    async with connect(server.url) as teacher:
        cup = await teacher.create_tournament(format="rounds", countdown_s=0)
        assert [server.get("/r/AAAAAA")[0] for _ in range(2)] == [404, 429]
        page = await visit(f"/t/{cup.code}", through=server)
        await button(page, "Enter").click()
        await cup.until(lambda: cup.view.entrants == 1)
        await teacher.join_tournament(cup.code)
        await cup.start()
        room = await cup.next_race()
        await button(page, "Ready").click()
        await room.until(lambda: any(member.ready for member in room.view.members))
        stranger = await visit(f"/r/{room.code}", through=server)
        await expect(stranger.get_by_text("Too many wrong room codes")).to_be_visible()
