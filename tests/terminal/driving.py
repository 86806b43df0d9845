"""The app under Textual's Pilot, on a real server."""

import asyncio
import os
import re
import time
from contextlib import asynccontextmanager, suppress
from difflib import unified_diff
from pathlib import Path

from textual import events

from impatience_client.terminal.app import Terminal
from impatience_client.terminal.pages.room.page import RoomPage
from impatience_client.terminal.settings import SettingsFile
from impatience_client.terminal.start import Start
from impatience_server.features.matchmaking.results import unseen

SNAPSHOTS = Path(__file__).parent / "snapshots"
_CHANGING = [r"(?<=127\.0\.0\.1:)\d+", r"\d+:\d\d(\.\d)?", r"(?<=/r/)\w+", r"\d{4}-\d\d-\d\d"]


def text_of(canvas):
    return "\n".join("".join(cell[0] for cell in row).rstrip() for row in canvas.rows) + "\n"


def _masked(text):
    """Without its times, pings, ports and codes."""
    text = re.sub(r"\d+:\d\d left", "0:00 left", text)
    text = re.sub(r"\d+ ms|\d\.\d s", lambda found: " " * len(found[0]), text)
    text = re.sub(r" +\n", "\n", text)
    for pattern in _CHANGING:
        text = re.sub(pattern, lambda found: re.sub(r"\w", "_", found[0]), text)
    return text


def _snapshot(name):
    return (SNAPSHOTS / f"{name}.txt").read_text(encoding="utf-8")


def matches_snapshot(name, text):
    """Run with UPDATE_SNAPSHOTS=1 to take new ones."""
    if os.environ.get("UPDATE_SNAPSHOTS"):
        (SNAPSHOTS / f"{name}.txt").write_text(_masked(text), encoding="utf-8")
    changes = unified_diff(_snapshot(name).splitlines(), _masked(text).splitlines(), lineterm="")
    assert _masked(text) == _snapshot(name), "\n".join(changes)


class Driver:
    def __init__(self, pilot):
        self.pilot = pilot
        self.app = pilot.app
        self._read = None, ""

    @property
    def text(self):
        if self._read[0] is not self.app.canvas:
            self._read = self.app.canvas, text_of(self.app.canvas)
        return self._read[1]

    @property
    def panel(self):
        """The words beside the table, at 80 columns."""
        return " ".join(" ".join(row[57:] for row in self.text.splitlines()[1:-2]).split())

    @property
    def player(self):
        return self.app.login.player

    @property
    def room(self):
        return next(page.room for page in self.app.pages if isinstance(page, RoomPage))

    @property
    def hand(self):
        return next(page.scene.hand for page in self.app.pages if isinstance(page, RoomPage))

    async def pause(self):
        """Ends any burst of keys, as a typist's pause does."""
        scenes = [page.scene for page in self.app.pages if isinstance(page, RoomPage)]
        bursts = [self.app.burst, *(scene.hand.burst for scene in scenes if hasattr(scene, "hand"))]
        await self.settled()
        for burst in bursts:
            burst.end()

    async def press(self, *keys):
        """One at a time, each seen on the screen. Pilot's own would wait for the process to fall idle."""
        for key in keys:
            self.type([key])
            await self.settled()

    async def settled(self):
        handled = asyncio.Event()
        self.app.call_later(asyncio.get_running_loop().call_soon, handled.set)
        await asyncio.wait_for(handled.wait(), 60)

    def type(self, characters):
        """All at once, as a fast typist's keys reach a terminal."""
        for character in characters:
            self.app.post_message(
                events.Key(
                    "space" if character == " " else character, character if len(character) == 1 else None
                )
            )

    async def until(self, condition):
        deadline = time.monotonic() + 60
        while not (value := condition()):
            assert time.monotonic() < deadline and self.app.is_running, (
                f"in vain, on this screen:\n{self.text}"
            )
            await asyncio.sleep(0.01)
        return value

    async def sees(self, pattern):
        return await self.until(lambda: re.search(pattern, self.text))

    async def misses(self, pattern):
        await self.until(lambda: not re.search(pattern, self.text))

    async def shows(self, snapshot, columns=None):
        """Waits for the screen to match, since an answer or a rival's news may still be on its way."""

        def screen():
            return "".join(f"{row[:columns]}\n" for row in self.text.splitlines())

        if os.environ.get("UPDATE_SNAPSHOTS"):
            await asyncio.sleep(0.5)  # there is nothing yet to wait for
        else:
            with suppress(AssertionError):  # the comparison below says what differs
                await self.until(lambda: _masked(screen()) == _snapshot(snapshot))
        matches_snapshot(snapshot, screen())

    def where(self, what):
        """The first cell of some text, or of a spot on the table."""
        if isinstance(what, str):
            return next((row.index(what), y) for y, row in enumerate(self.text.splitlines()) if what in row)
        return next((rect.x, rect.y) for rect, spot in reversed(self.app.canvas.targets) if spot == what)

    async def click(self, what, **options):
        await self.pilot.click(offset=self.where(what), **options)

    async def choose(self, *items):
        """From each menu in turn, as it opens."""
        for item in items:
            await self.until(lambda item=item: self.app.page.floats and item in self.text)
            x, y = self.where(item)
            self.app.act(self.app.canvas.target_at(x, y))
            await self.settled()

    def double_click(self, what):
        """Pilot pauses between clicks, which on a busy machine makes them two single ones."""
        for kind in (events.MouseDown, events.MouseUp) * 2:
            self.app.post_message(kind(None, *self.where(what), 0, 0, 1, False, False, False))

    async def drag(self, what, onto):
        end = self.where(onto)
        await self.pilot.mouse_down(offset=self.where(what))
        self.app.post_message(events.MouseMove(None, *end, 1, 0, 1, False, False, False))
        await self.pilot.pause()
        await self.pilot.mouse_up(offset=end)


async def moves_played(driver, rivals_room):
    """Ends the race off screen, where the results would have the solver review it."""
    room = driver.room
    for page in driver.app.pages[1:]:
        driver.app.close_page(page)
    if room.status == "playing":
        await room.resign()
    await rivals_room.resign()
    replay = await driver.player.replay((await rivals_room.finished()).race)
    return replay.racers[room.view.seat].moves


async def result_taken_as_seen(driver, clocked):
    """Whoever leaves a match's room before it is recorded is told its result again, over the next screen."""
    await driver.player.replay(driver.room.view.result.race)
    async with asyncio.timeout(60):
        while await clocked.node.database.read(lambda tx: unseen(tx, [driver.player.id])[0]):
            await asyncio.sleep(0.01)


@asynccontextmanager
async def driven(path, server, then=None, *, name="ann", size=(80, 24), **looks):
    settings = SettingsFile(path)
    app = Terminal(settings, Start(server, name, then=then, anywhere=True), **looks)
    try:
        async with app.run_test(size=size) as pilot:
            driver = Driver(pilot)
            await driver.until(lambda: driver.player)
            yield driver
    finally:
        settings.close()


@asynccontextmanager
async def at_table(path, server, rival, *, size=(80, 24), theme=None, ascii_only=False, **options):
    """The app in a race that has just begun, and the room of its rival, who is the host."""
    theirs = await rival.create(**{"seats": 2, "countdown_s": 0, **options})
    await theirs.ready()
    joining = lambda go: go.follow_invite(theirs.code)  # noqa: E731
    async with driven(path, server, joining, size=size, theme=theme, ascii_only=ascii_only) as driver:
        await driver.sees("when you are ready")
        await driver.press("enter")
        await theirs.started()
        await driver.sees("home 0/52")
        yield driver, theirs
