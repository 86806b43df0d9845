"""The code that makes another device this player, in letters and as a QR code."""

import asyncio
import time
from contextlib import suppress

from impatience_client import Player, Refused
from impatience_client.terminal.ui import words
from impatience_client.terminal.ui.canvas import Canvas, Rect, Span
from impatience_client.terminal.ui.page import Key, Page, Shell
from impatience_protocol.players import Device, LinkCode
from impatience_protocol.text import plain

_HALVES = {"00": " ", "10": "▀", "01": "▄", "11": "█"}
_LEAST_TEXT_WIDTH = 30
CHECK_EVERY_S = 2.0


class LinkingPage(Page):
    """Closes, and says why, once the code has expired or there is a device that was not there `before`."""

    def __init__(self, app: Shell, player: Player, link: LinkCode, before: list[Device]) -> None:
        super().__init__(app)
        self._player = player
        self._known = {device.id for device in before}
        self._link = link
        self._expires_at = time.monotonic() + link.expires_in_s

    def opened(self) -> None:
        self.start(self._close_when_spent())

    def title(self) -> list[Span]:
        return [("Link another device", "")]

    def draw(self, canvas: Canvas, area: Rect) -> None:
        link, size = self._link, len(self._link.qr)
        area = area.centred(min(area.width - 2, 100), max(21, -(-size // 2)))
        fits = size <= min(2 * area.height, area.width - _LEAST_TEXT_WIDTH)
        if fits and not (canvas.looks.ascii or canvas.looks.outlined):  # a camera needs dark on light
            picture, area = area.split(size + 2)
            rows = [*link.qr, "0" * size]
            for y, (upper, lower) in enumerate(zip(rows[::2], rows[1::2], strict=False), picture.y):
                halves = (_HALVES.get(above + below, " ") for above, below in zip(upper, lower, strict=False))
                canvas.put(picture.x, y, "".join(halves), "black", "face")
        y = area.y + 1
        for text, ink in (
            ("In a browser, open this link:", ""),
            (link.url, "strong"),
            (f"In a terminal on {self.login.where}, open your profile, press i, and sign in with:", ""),
            (link.code, "accent"),
            ("Whoever uses it can play as you.", "dim"),
        ):
            y = canvas.paragraph(area.below(y), text, ink) + 1

    def note(self) -> list[Span]:
        return [(f"It works once, within {words.clock((self._expires_at - time.monotonic()) * 1000)}.", "")]

    def controls(self) -> list[Key]:
        return [Key("c", "copy the link", lambda: self.app.copy(self._link.url)), self.back_key()]

    async def _close_when_spent(self) -> None:
        added: list[Device] = []
        while not added and time.monotonic() < self._expires_at:
            await asyncio.sleep(CHECK_EVERY_S)
            with suppress(Refused):
                added = [device for device in await self._player.devices() if device.id not in self._known]
        if added:
            self.app.tell(f"The code has been used: {plain(added[0].name)} is linked.")
        else:
            self.app.complain("The code has expired.")
        self.app.withdraw(self)
