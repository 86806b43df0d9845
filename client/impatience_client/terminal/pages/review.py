"""The review of a run: what each move cost and where the time went, with each position that it points to."""

from functools import partial
from typing import NamedTuple

from impatience_client.terminal.ui import words
from impatience_client.terminal.ui.canvas import Canvas, Rect, Span
from impatience_client.terminal.ui.chart import draw_costs
from impatience_client.terminal.ui.page import Action, Cursor, Key, Page, Shell
from impatience_client.terminal.ui.racers import with_side_panel
from impatience_client.terminal.ui.table import Marks, draw_table, has_reserve
from impatience_protocol.boards import BoardView, Review, Split
from impatience_protocol.text import plain

_GRAPH_ROWS = 10
_IDLE_NAMED = 12


class _Position(NamedTuple):
    """A mistake or a long think. `marked` is the step to show on its board."""

    number: int
    cost: str
    text: str
    board: BoardView
    marked: str
    moves_before: list[str] | None = None


class ReviewPage(Page):
    """`winning_line` has the page underneath show one, where it can."""

    def __init__(self, app: Shell, review: Review, winning_line: Action | None) -> None:
        super().__init__(app)
        self._review = review
        self._winning_line = winning_line
        self._cursor = Cursor()
        self._on_speed = False
        self._on_board = False

    @property
    def _positions(self) -> list[_Position]:
        if self._on_speed:
            return [
                _Position(
                    each.number, words.seconds(each.ms), "One of your longest thinks.", each.board, each.move
                )
                for each in self._review.thinks
            ]
        return [
            _Position(
                each.number,
                f"-{each.cost:.1f}",
                plain(each.text),
                each.board,
                each.better[0],
                each.moves_before,
            )
            for each in self._review.mistakes
        ]

    @property
    def _pointed(self) -> _Position | None:
        return self._positions[self._cursor.at] if self._positions else None

    def variant(self) -> str:
        return self._review.variant

    def title(self) -> list[Span]:
        return [(words.game(self.variant()).title, ""), ("  speed" if self._on_speed else "  review", "dim")]

    def draw(self, canvas: Canvas, area: Rect) -> None:
        if self._on_board and self._pointed:
            return self._draw_position(canvas, area, self._pointed)
        review = self._review
        area = area.centred(min(area.width - 4, 110), 36)
        told = (review.pace or "No time was plainly wasted.") if self._on_speed else review.summary
        rest = area.below(canvas.paragraph(area.below(area.y + 1), plain(told)) + 1)
        rows = [
            [(f"Move {each.number:<4}", "strong"), (f"{each.cost:>6}  ", "bad"), (each.text, "")]
            for each in self._positions
        ]
        if self._on_speed:
            y = self._draw_splits(canvas, rest)
        else:
            graph = rest._replace(height=min(_GRAPH_ROWS, rest.height - len(rows) - 1))
            draw_costs(canvas, graph, review.costs, [each.number for each in review.mistakes])
            y = graph.bottom
        self._cursor.draw(canvas, area.below(y + 1), rows, self._flip)

    def note(self) -> list[Span]:
        if not self._on_speed:
            return [("A cost is in cards that careful play could expect to get home.", "dim")]
        idle = self._review.idle
        numbers = ", ".join(map(str, idle[:_IDLE_NAMED])) + ("…" if len(idle) > _IDLE_NAMED else "")
        return [(f"Moves that achieved nothing: {numbers}", "dim")] if idle else []

    def controls(self) -> list[Key]:
        review, pointed = self._review, self._pointed
        keys = [Key("tab", "mistakes" if self._on_speed else "speed", self._change_subject)]
        if pointed:
            keys.append(Key("enter space", "list" if self._on_board else "board", self._flip))
            keys.append(Key("down j right l", "next", partial(self._turn, 1), "↑↓"))
            keys.append(Key("up k left h", "", partial(self._turn, -1)))
        if review.seed and (before := (pointed or review).moves_before) is not None:
            again = partial(self.app.go.practise_from, review.variant, review.seed, before)
            keys.append(Key("y", "try it from here", again))
        if self._winning_line and review.line:
            keys.append(Key("w", "win", partial(self._leave_for, self._winning_line)))
        return [*keys, Key("escape q", "back", self._flip if self._on_board else self.close)]

    def _draw_splits(self, canvas: Canvas, area: Rect) -> int:
        review = self._review
        against = f"  gained on {plain(review.against)}" if review.against else ""
        heads = (
            f"{'':18}{'at':>8}{'took':>9}{against}"
            if review.splits
            else "Too few cards were turned for split times."
        )
        canvas.line(area, [(heads, "dim")])
        for y, split in enumerate(review.splits, area.y + 1):
            times = f"{words.time(split.at_ms):>8}{words.seconds(split.took_ms):>9}"
            canvas.line(
                area.below(y), [(f"  {plain(split.label):16}", ""), (times, "strong"), _gained(split)]
            )
        return area.y + 1 + len(review.splits)

    def _draw_position(self, canvas: Canvas, area: Rect, position: _Position) -> None:
        table, panel = with_side_panel(canvas, area)
        board, marks = position.board, Marks(keys=False)
        marks.move(position.marked, "hinted")
        draw_table(canvas, table.split(1)[1], board, marks, reserve=has_reserve(self.variant(), board))
        canvas.line(panel, [(f"Move {position.number}  ", "accent"), (position.cost, "bad")])
        y = canvas.paragraph(panel.below(panel.y + 2), position.text) + 1
        label = "Played" if self._on_speed else "Better"
        canvas.paragraph(panel.below(y), f"{label}: {words.describe(position.marked, board)}", "good")

    def _change_subject(self) -> None:
        self._on_speed, self._on_board, self._cursor = not self._on_speed, False, Cursor()

    def _flip(self) -> None:
        self._on_board = not self._on_board

    def _turn(self, step: int) -> None:
        self._cursor.at = (self._cursor.at + step) % len(self._positions)

    def _leave_for(self, action: Action) -> object:
        self.close()
        return action()


def _gained(split: Split) -> Span:
    if split.gained_ms is None:
        return "", ""
    return f"{split.gained_ms / 1000:+9.1f} s", "good" if split.gained_ms >= 0 else "bad"
