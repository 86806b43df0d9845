"""What the browser tests do at the table, as a person would."""

import asyncio
import itertools
import json
import re
import time

from playwright.async_api import expect

import impatience_seeds
from impatience_protocol.notation import DRAW, FACE_DOWN, HOME, parse_move
from impatience_server.engine.rules.board import deal
from impatience_server.engine.rules.variants import VARIANTS

DEAL = impatience_seeds.lookup("munger", 1)
OPENING = deal(VARIANTS["munger"], DEAL.seed)
SWEEPS_AFTER = next(
    played
    for played, board in enumerate(itertools.accumulate(DEAL.solution, type(OPENING).after, initial=OPENING))
    if board.view().sweep_wins
)
PHONE = {"viewport": {"width": 375, "height": 667}, "has_touch": True, "is_mobile": True}
ON_ITS_SIDE = {"width": 667, "height": 375}

HIDE = """(hidden) => {
    Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
}"""
# Imports one of the page's own modules.
LOAD = '(name) => import(document.querySelector("script[src]").src.replace("main.js", name))'


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


async def go_to(page, section):
    await page.get_by_role("navigation", name="Site").get_by_role("link", name=section).click()


async def use_host_tool(page, name):
    await button(page, "Host tools").click()
    await button(page.get_by_role("dialog"), name).click()


def as_player(player):
    """Prepares a browser that is a Python client's player."""
    kept = json.dumps({"token": player.token})
    return lambda page: page.add_init_script(f'localStorage["impatience.v1.player.0"] ??= {kept!r}')


def own(page):
    return page.get_by_role("group", name="Your board")


async def sit(page, name):
    await page.get_by_label("Your name").fill(name)
    await button(page, "Take a seat").click()
    await expect(button(page, "Ready")).to_be_visible()


async def race(visit, host, *, prepare=None, browser=None, **options):
    """A started race between `host`, a Python client, and Bea in a browser."""
    room = await host.create(**{"seed": DEAL.seed, "countdown_s": 0} | options)
    page = await visit(f"/r/{room.code}", prepare=prepare, **browser or {})
    await sit(page, "Bea")
    await button(page, "Ready").click()
    await room.ready()
    await room.started()
    await expect(own(page)).to_be_visible()
    return room, page


def keys_for(move):
    return move if move == DRAW else "".join(parse_move(move)[:2])


def after(moves, board=OPENING):
    for move in moves:
        board = board.after(move)
    return board


async def solve(page, played=0):
    """Types DEAL's solution, from after the moves `played`, until a sweep is all that is left to do."""
    moves = DEAL.solution[:SWEEPS_AFTER]
    await page.keyboard.type("".join(map(keys_for, moves[played:])))
    await expect(page.get_by_text("Press s to finish")).to_be_visible()


async def shows(element, board):
    """Waits until `element` shows just the face-up cards of `board`, in its waste's fan and its tableau."""
    view = board.view()
    cards = [card for pile in (view.waste[-3:], *view.piles) for card in pile if card != FACE_DOWN]
    same = """([board, cards]) => [...board.querySelectorAll(":is(.waste, .column) [data-card]")]
        .map((card) => card.dataset.card).join() === cards.join()"""
    await element.page.wait_for_function(same, arg=[await element.element_handle(), cards])


def two_groups_fit(apart=1):
    """An Aunt Mary opening where two groups of one pile fit one target, and those moves, largest first.

    Their sizes are at least `apart`.
    """
    for number in itertools.count():
        board = deal(VARIANTS["aunt-mary"], f"fits-{number}")
        moves = [parse_move(move) for move in board.moves() if move != DRAW and move[1] != HOME]
        for _, alike in itertools.groupby(sorted(moves, reverse=True), key=lambda move: move[:2]):
            fits = list(alike)
            if len(fits) == 2 and fits[0].cards - fits[1].cards >= apart:
                return f"fits-{number}", board, [str(move) for move in fits]


async def holds(element, view):
    """Waits until `element` shows all of a view, with its backs and counts. A function gives the latest."""
    read = """(board) => {
        const cards = (key) => [...board.querySelectorAll(`[data-key="${key}"] .card`)];
        const keys = [...board.querySelectorAll(".waste, .column")].map((pile) => pile.dataset.key);
        const named = keys.map((key) => [key, cards(key).map((one) => one.dataset.card ?? "??")]);
        const stock = Number(board.querySelector(".stock").dataset.count ?? 0);
        return { d: stock, f: cards("f").length, ...Object.fromEntries(named) };
    }"""
    for _ in range(300):
        now = view() if callable(view) else view
        piles = {str(number): pile for number, pile in enumerate(now.piles, 1)}
        piles |= {"d": now.stock, "w": now.waste[-3:], "f": sum(now.home.values())}
        if (seen := await element.evaluate(read)) == piles:
            return
        await asyncio.sleep(0.1)
    raise AssertionError(f"The page shows {seen}, and not {piles}")


async def pass_time(page, ms):
    """Stops the page's clock, and moves it on by hand, so that a pause is as long on any machine."""
    await page.evaluate("(ms) => { const now = performance.now() + ms; performance.now = () => now; }", ms)


async def practise(visit, **browser):
    """A practice game of DEAL."""
    page = await visit("/", **browser)
    options = {"seed": DEAL.seed, "seats": 1, "undo": True, "retries": True, "countdown_s": 0}
    await enter(page, {"type": "create", "options": options})
    return page


async def enter(page, request):
    """Starts the game that a request opens, where no button would choose its deal."""
    go = f"""async (request) => {{
        const {{ Player }} = await ({LOAD})("lib/player.js");
        const {{ enter }} = await ({LOAD})("lib/starting.js");
        await enter(new Player(), request, "#go");
    }}"""
    await expect(page.get_by_label("Your name")).to_have_attribute("placeholder", re.compile("."))
    await page.evaluate(f"(request) => void ({go})(request)", request)
    await expect(own(page)).to_be_visible()


async def resign(page):
    await button(page, "Resign").click()
    await button(page.get_by_role("dialog"), "Resign").click()


async def lengthen(page, cards):
    """Makes the last pile look as it would with so many face-up cards, which takes a long game to reach."""
    deck = [rank + suit for suit in "SHCD" for rank in "KQJT98765432A"]
    fake = f"""async (cards) => {{
        const {{ cardFace }} = await ({LOAD})("lib/board.js");
        const pile = document.querySelector(".own .column:last-child");
        const faces = cards.map((card) => cardFace(card));
        for (const [at, face] of faces.entries()) face.style.setProperty("--at", at);
        pile.replaceChildren(pile.firstChild, ...faces);
        pile.style.setProperty("--length", cards.length - 1);
    }}"""
    await page.evaluate(fake, [deck[index * 15 % 52] for index in range(cards)])


async def switch(page, label):
    """Turns one of the table's settings on or off."""
    await button(page, "Table settings").click()
    await page.get_by_role("dialog").get_by_label(label).click()
    await button(page, "Done").click()


class Finger:
    """Touches the screen through the browser's own input, so that it sees gestures as it would on a phone.

    Each touch bears the time that a quick hand would give it, however busy the machine is.
    """

    def __init__(self, session):
        self._session = session
        self._at_s = 0

    @classmethod
    async def on(cls, page):
        return cls(await page.context.new_cdp_session(page))

    async def _touch(self, kind, *points):
        self._at_s = (self._at_s or time.time()) + 0.016
        touches = [{"x": x, "y": y} for x, y in points]
        event = {"type": kind, "touchPoints": touches, "timestamp": self._at_s}
        await self._session.send("Input.dispatchTouchEvent", event)

    def rest(self):
        self._at_s = max(self._at_s + 1, time.time())

    async def tap(self, point):
        await self.drag(point, point, steps=0)

    async def drag(self, start, end, steps=4):
        await self._touch("touchStart", start)
        for step in range(1, steps + 1):
            await self._touch(
                "touchMove", [a + (b - a) * step / steps for a, b in zip(start, end, strict=True)]
            )
        await self._touch("touchEnd")


async def point_on(element, down=8):
    """Halfway across an element, and `down` from its top."""
    box = await element.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + down
