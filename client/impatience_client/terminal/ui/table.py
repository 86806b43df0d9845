"""Lays out and draws a board, in whatever room there is."""

from dataclasses import dataclass, field
from itertools import takewhile
from typing import NamedTuple

from impatience_client.terminal.ui import words
from impatience_client.terminal.ui.canvas import Canvas, Rect
from impatience_client.terminal.ui.cards import draw_back, draw_card, draw_space
from impatience_client.terminal.ui.words import cards_at
from impatience_protocol.boards import BoardView
from impatience_protocol.notation import (
    DRAW,
    FACE_DOWN,
    HOME,
    RANKS,
    RESERVE,
    SUIT_SIGNS,
    SUITS,
    WASTE,
    parse_move,
)

MIN_WIDTH, MIN_HEIGHT = 28, 19

_SLOTS = 7  # across the top: the stock, two for the waste, and four homes
_FAN = 4  # columns that show of a waste card under another


class Spot(NamedTuple):
    """A place by its key, and if a certain card is meant, how many cards from the top it lies."""

    place: str
    cards: int | None = None


@dataclass
class Marks:
    """What stands out: a ground and a badge for each card, the places that are lit, and the cursor."""

    cards: dict[Spot, tuple[str, str]] = field(default_factory=dict)
    places: dict[str, str] = field(default_factory=dict)
    cursor: Spot | None = None
    draws_waiting: int = 0
    keys: bool = True  # whether places are labelled with the keys that play them

    def group(self, place: str, cards: int, ground: str, badge: str = "") -> None:
        for depth in range(1, cards + 1):
            self.cards[Spot(place, depth)] = ground, badge if depth == cards else ""

    def move(self, step: str, ground: str) -> None:
        """Shows a step that is yet to be taken."""
        if step == DRAW:
            self.places[DRAW] = "chosen"
        elif len(step) == 2 or not step.isalpha():
            source, target, cards = parse_move(step)
            self.group(source, cards, ground, "↑")
            self.places |= {source: "chosen", target: "lit"}


class Size(NamedTuple):
    pitch: int
    width: int
    height: int
    top_height: int
    least_rows: int


_SIZES = [
    Size(16, 13, 9, 9, 46),
    Size(13, 11, 7, 7, 34),
    Size(11, 9, 5, 5, 26),
    Size(8, 7, 4, 4, 23),
    Size(8, 7, 4, 3, 0),
    Size(6, 5, 3, 3, 21),
    Size(5, 4, 2, 2, 20),
    Size(4, 3, 1, 1, 0),
]


class _Entry(NamedTuple):
    card: str
    depth: int
    folded: int = 1  # face-down cards that share this row


def card_size(area: Rect) -> Size:
    fitting = (
        size for size in _SIZES if size.pitch * _SLOTS <= area.width and size.least_rows <= area.height
    )
    return next(fitting, _SIZES[-1])


def draw_table(canvas: Canvas, area: Rect, board: BoardView, marks: Marks, *, reserve: bool) -> None:
    _Table(canvas, area, board, marks).draw(reserve)


class _Table:
    def __init__(self, canvas: Canvas, area: Rect, board: BoardView, marks: Marks) -> None:
        self._canvas, self._board, self._marks = canvas, board, marks
        self._size = size = card_size(area)
        width = size.pitch * _SLOTS
        gap = size.pitch - size.width
        self._area = Rect(area.x + (area.width - width + gap) // 2, area.y, width, area.height)
        self._roomy = int(area.height >= 25)

    def draw(self, reserve: bool) -> None:
        top = self._area.y + self._roomy
        self._draw_top_row(top, reserve)
        self._draw_piles(self._area.below(top + 1 + self._size.top_height + self._roomy))

    def _draw_top_row(self, y: int, reserve: bool) -> None:
        canvas, board, size = self._canvas, self._board, self._size
        slot = Rect(self._area.x, y + 1, size.width, size.top_height)
        self._label(slot, DRAW, "draw")
        if board.stock:
            draw_back(canvas, slot, str(board.stock))
        else:
            draw_space(canvas, slot, "0")
        if waiting := self._marks.draws_waiting:
            foot = slot.below(slot.bottom - 1)
            canvas.fill(foot, "moving")
            canvas.centre(foot, f"…{waiting}", "badge")
        self._reach(slot, Spot(DRAW))

        # The homes close ranks to make room for a reserve.
        home_pitch = max(4, size.pitch * 3 // 4) if reserve else size.pitch
        home_width = home_pitch - (size.pitch - size.width)
        homes_x = self._area.right - 4 * home_pitch
        waste_end = homes_x - size.pitch * reserve
        self._draw_waste(slot._replace(x=slot.x + size.pitch), waste_end - slot.x - 2 * size.pitch)
        if reserve:
            self._draw_reserve(slot._replace(x=waste_end))

        homes = Rect(homes_x, slot.y, 3 * home_pitch + home_width, slot.height)
        self._label(homes, HOME, f"home {sum(board.home.values())}/52")
        self._reach(homes, Spot(HOME))
        for index, suit in enumerate(SUITS):
            rect = Rect(homes_x + index * home_pitch, slot.y, home_width, slot.height)
            ground, badge = self._marks.cards.get(Spot(HOME, index), ("face", ""))
            if rank := board.home.get(suit, 0):
                draw_card(canvas, rect, RANKS[rank - 1] + suit, ground, badge)
            else:
                draw_space(canvas, rect, SUIT_SIGNS[suit], lit=ground == "target")

    def _draw_waste(self, slot: Rect, spare: int) -> None:
        recent = self._board.waste[-1 - spare // _FAN :]
        self._label(slot._replace(width=slot.width + spare), WASTE, "waste", left=True)
        self._canvas.target(slot._replace(width=slot.width + spare), Spot(WASTE, 1))
        if not recent:
            draw_space(self._canvas, slot)
        for index, card in enumerate(recent):
            slot = slot._replace(x=slot.x + _FAN * bool(index))
            if index < len(recent) - 1:
                draw_card(self._canvas, slot, card, "under")
            else:
                draw_card(self._canvas, slot, card, *self._marks.cards.get(Spot(WASTE, 1), ("face", "")))
        self._reach(slot, Spot(WASTE, 1))

    def _draw_reserve(self, slot: Rect) -> None:
        cards = self._board.reserve
        self._label(slot, RESERVE, f"×{len(cards)}")
        if cards:
            draw_card(self._canvas, slot, cards[-1], *self._marks.cards.get(Spot(RESERVE, 1), ("face", "")))
        else:
            draw_space(self._canvas, slot)
        self._reach(slot, Spot(RESERVE, 1))

    def _draw_piles(self, area: Rect) -> None:
        """A pile that is too long for the screen goes on in a column beside it."""
        rows = area.height - 1
        columns = []
        for number in range(1, len(self._board.piles) + 1):
            entries = _entries(cards_at(self._board, str(number)), rows)
            columns += [
                (str(number), at, entries[at : at + rows]) for at in range(0, len(entries) or 1, rows)
            ]
        pitch = area.width // len(columns)
        width = max(3, min(self._size.width, pitch - 1))
        spread = max(
            width, (area.width - (self._size.pitch - self._size.width) - width) // (len(columns) - 1)
        )
        for index, (place, at, entries) in enumerate(columns):
            column = Rect(area.x + index * spread, area.y + 1, width, rows)
            self._canvas.target(column._replace(width=spread), Spot(place))
            self._label(column, place, "cont" if at else "")
            self._draw_column(column, place, entries)

    def _draw_column(self, column: Rect, place: str, entries: list[_Entry]) -> None:
        canvas, height = self._canvas, self._size.height
        if not entries:
            slot = column._replace(height=height)
            draw_space(canvas, slot, "K", lit=self._marks.places.get(place) == "lit")
            self._reach(slot, Spot(place, 1))
        step = 2 if height >= 7 and 2 * len(entries) - 2 + height <= column.height else 1
        y = column.y
        for card, depth, folded in entries:
            covered = depth > 1
            shown = min(height, column.bottom - y) if not covered else 1 if card == FACE_DOWN else step
            rect = Rect(column.x, y, column.width, shown)
            if card == FACE_DOWN:
                draw_back(canvas, rect, f"×{folded}" if folded > 1 else "", covered=covered)
            else:
                ground, badge = self._marks.cards.get(Spot(place, depth), ("face", ""))
                draw_card(canvas, rect, card, ground, badge, covered=covered)
            self._reach(rect, Spot(place, depth))
            y += shown

    def _label(self, under: Rect, place: str, text: str, *, left: bool = False) -> None:
        """Names a place and its key, on the row above it."""
        row = Rect(under.x, under.y - 1, under.width)
        if not (self._marks.keys or place.isdigit()):
            text = text.replace("draw", "stock")
            ink = self._marks.places.get(place, "dim")
            return self._canvas.centre(row, text if len(text) <= row.width else "", ink)
        text = f" {text}" if text and len(text) + 2 <= row.width else ""
        if lit := self._marks.places.get(place):
            self._canvas.fill(row, lit)
            arrow = "▼" if lit == "lit" else "▲"
            self._canvas.centre(row, place + text if text else f"{arrow}{place}{arrow}", lit)
        else:
            x = row.x + (0 if left else (row.width - 1 - len(text)) // 2)
            self._canvas.put(
                self._canvas.put(x, row.y, place, "accent" if self._marks.keys else "dim"), row.y, text, "dim"
            )
        self._canvas.target(row, Spot(place))

    def _reach(self, rect: Rect, spot: Spot) -> None:
        self._canvas.target(rect, spot)
        cursor = self._marks.cursor
        if cursor and (cursor.place, cursor.cards or 1) == (spot.place, spot.cards or 1):
            self._canvas.put(rect.x - 1, rect.y, "▶", "accent")


def _entries(pile: list[str], rows: int) -> list[_Entry]:
    entries = [_Entry(card, len(pile) - index) for index, card in enumerate(pile)]
    hidden = len(list(takewhile(FACE_DOWN.__eq__, pile)))
    if len(pile) > rows and hidden > 1:
        entries[:hidden] = [_Entry(FACE_DOWN, len(pile), hidden)]
    return entries


def has_reserve(variant: str, board: BoardView) -> bool:
    """An empty reserve keeps its place, so that nothing shifts under the mouse."""
    return bool(board.reserve) or words.game(variant).reserve
