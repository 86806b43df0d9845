import asyncio
import json
import re

import pytest
from playwright.async_api import expect

from impatience_client import connect
from impatience_protocol.notation import DRAW, FACE_DOWN, parse_move
from tests.web.access import is_accessible
from tests.web.playing import (
    DEAL,
    OPENING,
    PHONE,
    after,
    button,
    own,
    pass_time,
    race,
    shows,
    sit,
    solve,
    two_groups_fit,
)

pytestmark = pytest.mark.asyncio(loop_scope="session")


class Line:
    """The page's connection, which a test can cut, or hold moves up on."""

    def __init__(self):
        self.held = None

    async def lay(self, page):
        await page.route_web_socket("**", self._connect)

    def _connect(self, near):
        self.near, self.far = near, near.connect_to_server()
        near.on_message(self._pass)

    def _pass(self, text):
        if self.held is None or json.loads(text)["type"] != "play":
            self.far.send(text)
        else:
            self.held.append(text)

    async def holds(self, count):
        while len(self.held) < count:
            await asyncio.sleep(0.01)

    def release(self):
        held, self.held = self.held, None
        for text in held:
            self.far.send(text)


async def test_a_browser_beats_a_python_client_while_a_spectator_watches(visit, ann):
    room, page = await race(visit, ann, watching="live")
    assert await page.evaluate("[isSecureContext, !!crypto.subtle, !!navigator.clipboard]") == [False] * 3
    spectator = await visit(f"/r/{room.watch_code}")

    for move in DEAL.solution[:20]:
        await room.play(move)
    await shows(spectator.get_by_role("group", name="Ann's board"), after(DEAL.solution[:20]))
    await expect(page.get_by_role("group", name="Ann's board")).to_have_count(0)
    name = spectator.locator(".gallery").get_by_role("link", name="Ann")
    await expect(name).to_have_attribute("href", f"/player/{ann.id}")
    await button(spectator, "Follow Ann").click()
    await expect(button(spectator, "Follow Ann")).to_have_attribute("aria-pressed", "true")
    await is_accessible(spectator)
    await expect(spectator.get_by_label("Message", exact=True)).to_be_hidden()
    seen = after(DEAL.solution[:20]).view()
    detail = f"{sum(pile.count(FACE_DOWN) for pile in seen.piles)} face down · {seen.stock} in stock"
    await expect(spectator.get_by_role("list", name="Standings")).to_contain_text(detail)
    await pass_time(spectator, 65_000)
    await expect(spectator.get_by_role("list", name="Standings")).to_contain_text(f"{detail} · idle 1:")
    await room.resign()
    await expect(spectator.get_by_role("list", name="What just happened")).to_contain_text("Ann resigned")

    overlay = spectator
    await overlay.goto(f"/r/{room.watch_code}?overlay")
    await solve(page)
    await page.keyboard.press("s")
    result = await room.finished()
    assert [(s.name, s.status) for s in result.standings] == [("Bea", "won"), ("Ann", "resigned")]
    await expect(page.get_by_role("heading", name="You win!")).to_be_visible()
    await page.get_by_text("Check the deal").click()
    await expect(page.get_by_text("The seed matches the commitment")).to_be_visible()
    await expect(overlay.get_by_role("listitem").first).to_have_text(re.compile("1Bea.*52"))
    assert await overlay.evaluate("getComputedStyle(document.documentElement).backgroundColor") == (
        "rgba(0, 0, 0, 0)"
    )
    await is_accessible(overlay)

    await button(page, "Rematch").click()
    await room.rematch()
    await room.started()
    await expect(own(page).get_by_role("button", name="Draw from the stock: 24 cards")).to_be_visible()


async def test_a_reload_or_a_lost_connection_resumes_the_seat_and_loses_no_move(visit, ann):
    line = Line()
    room, page = await race(visit, ann, prepare=line.lay, watching="live")
    await page.keyboard.type("dd")
    await shows(own(page), after("dd"))
    await page.reload()
    await shows(own(page), after("dd"))

    # One draw is stored but its answer is lost, and one never arrives.
    line.far.on_message(lambda _: None)
    await page.keyboard.type("d")
    async with connect(ann.site, name="Eve") as eve:
        seen = await eve.watch(room.code)
        await seen.until(lambda: seen.boards["Bea"].stock == 21)
    line.held = []
    await page.keyboard.type("d")
    await line.holds(1)
    line.held = None
    await line.near.close(code=4100)
    await page.keyboard.type("d")
    await shows(own(page), after("ddddd"))
    assert [member.name for member in room.view.members] == ["Ann", "Bea"]
    assert page.url.endswith(f"/r/{room.code}")


async def test_cards_move_by_pointer(visit, ann):
    _, page = await race(visit, ann, browser={"has_touch": True}, undo=True)
    for way in "drag", "click", "touch":
        if way == "touch":
            await page.set_viewport_size(PHONE["viewport"])
        moves = await play_by(way, page)
        await page.keyboard.type("u" * moves)
        await shows(own(page), OPENING)


async def play_by(way, page):
    """Up to the first move of a group. Returns how many moves that is."""
    board = OPENING
    group_at = next(index for index, move in enumerate(DEAL.solution) if "x" in move)
    for move in DEAL.solution[: group_at + 1]:
        if move == DRAW:
            spots = [own(page).locator(".stock")]
        else:
            source, target, count = parse_move(move)
            card = own(page).locator(f"[data-card='{board.pile(source)[-count]}']")
            spots = [card, own(page).locator(f"[data-key='{target}']").first]
        await page.wait_for_function("() => document.getAnimations().length === 0")
        points = [(box["x"] + 15, box["y"] + 8) for box in [await spot.bounding_box() for spot in spots]]
        if way == "drag" and move != DRAW:
            await page.mouse.move(*points[0])
            await page.mouse.down()
            await page.mouse.move(*points[1], steps=2)
            await page.mouse.up()
        else:
            for point in points:
                await (page.touchscreen.tap if way == "touch" else page.mouse.click)(*point)
        board = board.after(move)
        await shows(own(page), board)
    return group_at + 1


async def test_keys_go_ahead_of_answers_and_a_refusal_cancels_those_behind_it(visit, ann):
    seed, opening, (larger, smaller) = two_groups_fit()
    line = Line()
    _, page = await race(visit, ann, prepare=line.lay, variant="aunt-mary", seed=seed, undo=True)

    await page.keyboard.type(larger[:2])
    await expect(own(page).locator("[data-choice]")).to_have_count(2)
    await page.keyboard.type("a")
    await shows(own(page), after([larger], opening))

    line.held = []
    await page.keyboard.type(f"u{larger[:2]}bd")
    await line.holds(3)
    assert [json.loads(text)["move"] for text in line.held] == ["undo", f"{larger[:2]}*", "d"]
    line.release()
    await shows(own(page), after([smaller, "d"], opening))

    line.held = []
    await page.keyboard.type("uuudd")
    await line.holds(5)
    line.release()
    await expect(
        page.get_by_text("There is no move to take back. That cancels 2 later moves.")
    ).to_be_visible()
    await page.keyboard.press("Escape")
    await page.keyboard.press("ArrowDown")
    await page.keyboard.press("ArrowUp")
    await page.keyboard.press("Enter")
    await shows(own(page), after("d", opening))


async def test_what_players_write_stays_text_and_a_program_can_take_a_seat_over(visit, ann):
    markup = "<img src=x onerror=a()>"
    room = await ann.create(seats=4)
    first = await visit(f"/r/{'-'.join(room.code.lower())}")
    await sit(first, "Bea")
    second = await visit(f"/r/{room.code}")
    await sit(second, "<b>Cy")
    await second.get_by_label("Message", exact=True).fill(markup)
    await second.keyboard.press("Enter")
    await expect(first.get_by_role("log")).to_contain_text(f"<b>Cy {markup}")
    await expect(first.locator("main :is(img, bdi b)")).to_have_count(0)

    await second.reload()
    await button(second, "Ready").click()
    await room.until(lambda: [member.ready for member in room.view.members] == [False, False, True])
    await button(first, "Copy: Invite link").click()
    await first.get_by_label("Message", exact=True).press("Control+v")
    await expect(first.get_by_label("Message", exact=True)).to_have_value(first.url)

    token = json.loads(await first.evaluate("localStorage['impatience.v1.player.0']"))["token"]
    async with connect(ann.site, token=token):
        await button(first, "Ready").click()  # a script does not throw its player's tab out
        await room.until(lambda: room.view.members[1].ready)
