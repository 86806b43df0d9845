"""Waiting for a quick match, and what is offered when nobody comes."""

import asyncio
import time
from functools import partial

from impatience_client.terminal.ui import words
from impatience_client.terminal.ui.canvas import Canvas, Rect
from impatience_client.terminal.ui.dialogs import Dialog
from impatience_client.terminal.ui.page import Key, Shell
from impatience_client.terminal.ui.racers import is_racing
from impatience_protocol.boards import VariantId
from impatience_protocol.text import plain

_WAIT_S = 10  # for a live rival


class QuickMatchPage(Dialog):
    def __init__(self, app: Shell, variant: VariantId, why: str = "") -> None:
        super().__init__(app, f"Quick match: {words.game(variant).title}")
        self._variant = variant
        self._since = time.monotonic()
        self._why = why and f"{why}\n\n"

    def opened(self) -> None:
        self.start(self._wait())

    def draw(self, canvas: Canvas, area: Rect) -> None:
        player = self.login.player
        waited = words.clock((time.monotonic() - self._since) * 1000)
        self.text = f"{self._why}Looking for a rival near your rating… {waited}"
        if self.login.is_private:
            self.text += (
                "\n\nOnly this machine can reach this server. Choose another in Settings to meet people."
            )
        if player and (offer := player.offer):
            self.text += f"\n\n{plain(offer.why or 'Nobody has come yet.')}"
            self.text += " Wait on, or have a time trial or an unrated race."
            if offer.ghost_name:
                self.text += f" The ghost is {plain(offer.ghost_name)}'s win in {words.time(offer.ghost_ms)}."
        else:
            self.text += f"\n\nIf nobody comes in {_WAIT_S} s, you have a recorded match, which is rated too."
        super().draw(canvas, area)

    def controls(self) -> list[Key]:
        go, keys = self.app.go, []
        if offer := self.login.player and self.login.player.offer:
            keys.append(Key("t", "time trial", self.then(partial(go.time_trial, self._variant))))
            keys.append(Key("b", "race a bot", self.then(partial(go.race_bots, {"variant": self._variant}))))
            if offer.ghost_race:
                ghost = partial(go.ghost, offer.ghost_race, offer.ghost_seat)
                keys.append(Key("g", "race a ghost", self.then(ghost)))
        elif player := self.login.player:
            keys.append(Key("r", "race now", player.race_now))
        return [*keys, self.back_key("stop looking")]

    async def _wait(self) -> None:
        try:
            player = await self.login.ready()
            room = await player.quick_match(self._variant, _WAIT_S)
            self.app.go.enter(player, room)
            if is_racing(room.view):
                self.app.tell(words.BACK_IN_RACE, "accent")
            else:
                self.app.bell()
        finally:
            asyncio.get_running_loop().call_soon(self.close)
