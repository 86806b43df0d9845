"""A grid of cells that pages draw on. All that is put on it stays text: no markup, no escape codes."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from rich.cells import get_character_cell_size

from impatience_client.terminal.ui.looks import Looks, as_ascii

Span = tuple[str, str]  # text and its ink
Cell = tuple[str, str, str]  # text, ink and ground. The cell after a wide character has no text.

# Terminals disagree on how wide variation selectors and skin tones make an emoji.
_UNSETTLED = re.compile("[\ufe00-\ufe0f\u20e3\U0001f3fb-\U0001f3ff]")


class Rect(NamedTuple):
    x: int
    y: int
    width: int
    height: int = 1

    @property
    def right(self) -> int:
        return self.x + self.width

    @property
    def bottom(self) -> int:
        return self.y + self.height

    def holds(self, x: int, y: int) -> bool:
        return self.x <= x < self.right and self.y <= y < self.bottom

    def inset(self, across: int, down: int = 0) -> "Rect":
        return Rect(self.x + across, self.y + down, self.width - 2 * across, self.height - 2 * down)

    def centred(self, width: int, height: int) -> "Rect":
        width, height = min(width, self.width), min(height, self.height)
        return Rect(self.x + (self.width - width) // 2, self.y + (self.height - height) // 2, width, height)

    def below(self, y: int) -> "Rect":
        return Rect(self.x, y, self.width, self.bottom - y)

    def split(self, left_width: int) -> tuple["Rect", "Rect"]:
        right = Rect(self.x + left_width, self.y, self.width - left_width, self.height)
        return self._replace(width=left_width), right


@lru_cache(maxsize=4096)  # each frame has much the same words as the last
def cells(text: str) -> tuple[str, ...]:
    if text.isascii() and text.isprintable():
        return tuple(text)
    found: list[str] = []
    for character in _UNSETTLED.sub("", text):
        if not character.isprintable() and character != "\u200c":  # Persian spelling needs that one
            continue
        size = get_character_cell_size(character)
        if size:
            found += [character, ""][:size]
        elif found:
            found[-1 if found[-1] else -2] += character
    return tuple(found)


@lru_cache(maxsize=4096)
def _painted(text: str, ink: str, ground: str, ascii_only: bool) -> tuple[Cell, ...]:
    plainly = ascii_only and not text.isascii()
    return tuple((as_ascii(cell)[:1] or "?" if plainly else cell, ink, ground) for cell in cells(text))


def width_of(text: str) -> int:
    return len(cells(text))


def clip(text: str, width: int) -> str:
    found = cells(text)
    if len(found) <= width:
        return text
    return "".join(found[: _boundary(found, width - 1)]) + "…" if width > 0 else ""


def pad(text: str, width: int) -> str:
    text = clip(text, width)
    return text + " " * (width - width_of(text))


def wrap(text: str, width: int) -> list[str]:
    lines = []
    rest = cells(text)
    while len(rest) > width:
        space = next((at for at in range(width, 0, -1) if rest[at] == " "), None)
        end = space or max(1, _boundary(rest, width))
        lines.append("".join(rest[:end]))
        rest = rest[end + bool(space) :]
    return [*lines, "".join(rest)]


def _boundary(found: Sequence[str], at: int) -> int:
    return at if found[at] else at - 1


class Canvas:
    """`targets` says what the mouse finds where, with the latest on top."""

    def __init__(self, width: int, height: int, looks: Looks) -> None:
        self.area = Rect(0, 0, width, height)
        self.looks = looks
        self.rows: list[list[Cell]] = [[(" ", "", "table")] * width for _ in range(height)]
        self.targets: list[tuple[Rect, object]] = []

    def fill(self, rect: Rect, ground: str, character: str = " ", ink: str = "") -> None:
        for y in range(rect.y, rect.bottom):
            self.put(rect.x, y, character * rect.width, ink, ground)

    def put(self, x: int, y: int, text: str, ink: str = "", ground: str | None = None) -> int:
        """Returns the column after the text. With no `ground`, the text keeps the one that it lands on."""
        found = _painted(text, ink, ground or "", self.looks.ascii)
        start, end = max(x, 0), min(x + len(found), self.area.width)
        if 0 <= y < self.area.height and start < end:
            row = self.rows[y]
            shown = list(found[start - x : end - x])
            # Half of a wide character cannot be shown, whether it is ours or one that we cover.
            if not shown[0][0]:
                shown[0] = (" ", *shown[0][1:])
            if end - x < len(found) and not found[end - x][0]:
                shown[-1] = (" ", *shown[-1][1:])
            if not row[start][0]:
                row[start - 1] = (" ", *row[start - 1][1:])
            if end < len(row) and not row[end][0]:
                row[end] = (" ", *row[end][1:])
            if not ground:
                shown = [(new[0], ink, old[2]) for new, old in zip(shown, row[start:end], strict=True)]
            row[start:end] = shown
        return x + len(found)

    def line(self, rect: Rect, spans: Iterable[Span]) -> int:
        """Writes on the first row of `rect`, cut short at its edge."""
        x = rect.x
        for text, ink in spans:
            x = self.put(x, rect.y, clip(text, rect.right - x), ink)
        return x

    def centre(self, rect: Rect, text: str, ink: str = "") -> None:
        text = clip(text, rect.width)
        self.put(rect.x + (rect.width - width_of(text)) // 2, rect.y, text, ink)

    def flush_right(self, rect: Rect, text: str, ink: str = "") -> None:
        self.put(rect.right - width_of(text), rect.y, text, ink)

    def paragraph(self, rect: Rect, text: str, ink: str = "") -> int:
        """Returns the row after the text."""
        lines = wrap(text, rect.width)[: max(0, rect.height)]
        for y, line in enumerate(lines, rect.y):
            self.put(rect.x, y, line, ink)
        return rect.y + len(lines)

    def box(self, rect: Rect, title: str = "") -> Rect:
        """Draws a panel, and returns the room inside it."""
        inner = rect.width - 2
        self.put(rect.x, rect.y, f"╭{'─' * inner}╮", "faint", "panel")
        for y in range(rect.y + 1, rect.bottom - 1):
            self.put(rect.x, y, f"│{' ' * inner}│", "faint", "panel")
        self.put(rect.x, rect.bottom - 1, f"╰{'─' * inner}╯", "faint", "panel")
        if title:
            self.put(rect.x + 2, rect.y, f" {clip(title, inner - 4)} ", "accent")
        return rect.inset(2, 1)

    def veil(self, rect: Rect) -> None:
        """Fades the writing, so that a dialog over it stands out."""
        for row in self.rows[rect.y : rect.bottom]:
            row[:] = [
                (cell[0], "faint", "table") if cell[2] in ("table", "panel", "focus") else cell
                for cell in row
            ]

    def target(self, rect: Rect, what: object) -> None:
        self.targets.append((rect, what))

    def target_at(self, x: int, y: int) -> object:
        return next((what for rect, what in reversed(self.targets) if rect.holds(x, y)), None)

    def runs(self, y: int) -> list[Cell]:
        """A row, with neighbours that look alike joined."""
        grouped = groupby(self.rows[y], key=lambda cell: (cell[1], cell[2]))
        return [("".join(cell[0] for cell in run), *look) for look, run in grouped]
