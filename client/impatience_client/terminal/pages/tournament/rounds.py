"""The runs of a league's rounds, one round at a time, and the way to their replays."""

from functools import partial

from impatience_client import Tournament
from impatience_client.terminal.ui import words
from impatience_client.terminal.ui.canvas import Canvas, Rect, Span, pad
from impatience_client.terminal.ui.listing import ListPage
from impatience_client.terminal.ui.page import Key, Shell
from impatience_protocol.text import plain
from impatience_protocol.tournaments import RoundLine

_NAME_WIDTH = 26


class RoundsPage(ListPage):
    """It opens at the latest round that has closed."""

    def __init__(self, app: Shell, cup: Tournament) -> None:
        super().__init__(app)
        self._cup = cup
        self._round = max(1, cup.view.round - (cup.view.until_at_ms is not None))
        self._lines: list[RoundLine] = []
        self._text = ""

    async def fetch(self, after: str | None) -> str | None:
        self._lines, self._text = [], ""
        table = await self._cup.round_table(self._round)
        self._lines, self._text = table.lines, plain(table.text)
        return None

    def title(self) -> list[Span]:
        return [(words.tournament_title(self._cup.view.settings), "")]

    def length(self) -> int:
        return len(self._lines)

    def row(self, index: int) -> list[Span]:
        line = self._lines[index]
        name = pad(words.shortened(line.name, _NAME_WIDTH), _NAME_WIDTH)
        return [
            (f"{line.place:>4} ", "dim"),
            (name, "accent" * self.is_me(line.player or "")),
            (f"{line.points:7}", "strong"),
            (f"{line.home:6}{words.time(line.time_ms if line.home else None):>9}", ""),
        ]

    def draw(self, canvas: Canvas, area: Rect) -> None:
        heading = f"Round {self._round} of {self._cup.view.rounds}"
        columns = f"{'':{_NAME_WIDTH + 5}}{'points':>7}{'home':>6}{'time':>9}"
        self.draw_list(canvas, area.centred(64, 40), heading, columns, "Nobody has raced it.")

    def note(self) -> list[Span]:
        return [(self._text, "dim")]

    def controls(self) -> list[Key]:
        keys = []
        if self._lines and (race := self._lines[min(self.cursor.at, len(self._lines) - 1)].race):
            keys.append(Key("enter v", "replay", partial(self.app.go.replay, race, 0)))
        if self._cup.view.round > 1:
            keys += [
                Key("right l", "round", partial(self._turn, 1), "←→"),
                Key("left h", "", partial(self._turn, -1)),
            ]
        return [*keys, self.back_key()]

    def _turn(self, step: int) -> None:
        self._round = (self._round - 1 + step) % self._cup.view.round + 1
        self.opened()
