"""Takes an entrant to each of their races, and a spectator to the best one that is on."""

import asyncio
from contextlib import suppress

from impatience_client import Player, Refused, Room, Tournament
from impatience_client.terminal.ui.page import Shell
from impatience_protocol.errors import Code

LINGER_S = 5.0  # on a result, before a spectator is taken on
CALLED = "Your race is ready. You will be taken to it as soon as you have finished here."

_RETRY_S = 3.0
_TYPING_S = 0.1


class AutoJoin:
    def __init__(self, app: Shell, player: Player, cup: Tournament) -> None:
        self._app = app
        self._player = player
        self._cup = cup
        self._following: asyncio.Task[None] | None = None
        self._watched: Room | None = None

    @property
    def is_following(self) -> bool:
        return self._following is not None and not self._following.done()

    async def call_to_races(self) -> None:
        cup = self._cup
        while not (cup.removed or self._player.error):  # then the page says why
            try:
                await cup.until(lambda: not (cup.you.done or cup.is_league))  # which calls nobody
                room = await cup.next_race(self._finish_typing)
            except Refused as refusal:
                if not (cup.removed or self._player.error):
                    self._app.complain(refusal.message)
                    await asyncio.sleep(_RETRY_S)
                continue
            if room and not any(page.shows(room) for page in self._app.pages):
                self.stop_following()
                self._app.go.enter(self._player, room)
                self._app.clear_news()  # it would hide the line that says how long there is to get ready
                self._app.bell()

    def follow(self) -> None:
        self.stop_following()
        self._following = self._app.start(self._follow())

    def stop_following(self) -> None:
        if self._following:
            self._following.cancel()
        self._following = self._watched = None

    def notice_leaving(self) -> None:
        """Whoever walks out of the race that they were taken to wants to be taken no further."""
        if self._watched and self._watched.removed and self._watched.removed.code == Code.OUT_OF_TURN:
            self.stop_following()

    async def _finish_typing(self) -> None:
        if self._app.go.is_typing:
            self._app.tell(CALLED, "accent")
            self._app.bell()
        while self._app.go.is_typing:
            await asyncio.sleep(_TYPING_S)

    async def _follow(self) -> None:
        cup = self._cup
        while not cup.is_over:
            while self._app.go.is_typing:
                await asyncio.sleep(_TYPING_S)
            code = cup.view.best_race
            self._watched = None
            if code is None:
                self._app.go.back_to_tournament()
            else:
                with suppress(Refused):  # it may have closed, and then there will be another
                    self._watched = await self._player.watch(code)
                    self._app.go.enter(self._player, self._watched)
            await cup.until(lambda: cup.is_over or cup.view.best_race != code)  # noqa: B023
            if self._watched and self._watched.view.result:
                await asyncio.sleep(LINGER_S)
        self._watched = None
        self._app.go.back_to_tournament()
