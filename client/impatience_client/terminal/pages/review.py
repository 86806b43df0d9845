"""The review of a run: what each move cost, and each mistake on its board."""

from functools import partial

from impatience_client.terminal.ui import words
from impatience_client.terminal.ui.canvas import Canvas, Rect, Span
from impatience_client.terminal.ui.chart import draw_costs
from impatience_client.terminal.ui.page import Action, Cursor, Key, Page, Shell
from impatience_client.terminal.ui.racers import with_side_panel
from impatience_client.terminal.ui.table import Marks, draw_table, has_reserve
from impatience_protocol.boards import Mistake, Review
from impatience_protocol.text import plain

_GRAPH_ROWS = 10


class ReviewPage(Page):
    """`winning_line` has the page underneath show one, where it can."""

    def __init__(self, app: Shell, review: Review, winning_line: Action | None) -> None:
        super().__init__(app)
        self._review = review
        self._winning_line = winning_line
        self._cursor = Cursor()
        self._on_board = False

    @property
    def _pointed(self) -> Mistake | None:
        return self._review.mistakes[self._cursor.at] if self._review.mistakes else None

    def variant(self) -> str:
        return self._review.variant

    def title(self) -> list[Span]:
        return [(words.game(self.variant()).title, ""), ("  review", "dim")]

    def draw(self, canvas: Canvas, area: Rect) -> None:
        if self._on_board and self._pointed:
            return self._draw_mistake(canvas, area, self._pointed)
        review = self._review
        area = area.centred(min(area.width - 4, 110), 36)
        y = canvas.paragraph(area.below(area.y + 1), plain(review.summary)) + 1
        rows = [
            [(f"Move {each.number:<4}", "strong"), (f"{-each.cost:5.1f}  ", "bad"), (plain(each.text), "")]
            for each in review.mistakes
        ]
        graph = area.below(y)._replace(height=min(_GRAPH_ROWS, area.bottom - y - len(rows) - 1))
        draw_costs(canvas, graph, review.costs, [each.number for each in review.mistakes])
        self._cursor.draw(canvas, area.below(graph.bottom + 1), rows, self._flip)

    def note(self) -> list[Span]:
        return [("A cost is in cards that careful play could expect to get home.", "dim")]

    def controls(self) -> list[Key]:
        review, pointed = self._review, self._pointed
        keys = []
        if pointed:
            keys.append(Key("enter space", "list" if self._on_board else "board", self._flip))
            keys.append(Key("down j right l", "mistake", partial(self._turn, 1), "↑↓"))
            keys.append(Key("up k left h", "", partial(self._turn, -1)))
        if review.seed and (before := (pointed or review).moves_before) is not None:
            again = partial(self.app.go.practise_from, review.variant, review.seed, before)
            keys.append(Key("y", "try it from here", again))
        if self._winning_line and review.line:
            keys.append(Key("w", "winning line", partial(self._leave_for, self._winning_line)))
        return [*keys, Key("escape q", "back", self._flip if self._on_board else self.close)]

    def _draw_mistake(self, canvas: Canvas, area: Rect, mistake: Mistake) -> None:
        table, panel = with_side_panel(canvas, area)
        board, marks = mistake.board, Marks(keys=False)
        marks.move(mistake.better[0], "hinted")
        draw_table(canvas, table.split(1)[1], board, marks, reserve=has_reserve(self.variant(), board))
        canvas.line(panel, [(f"Move {mistake.number}", "accent"), (f"  -{mistake.cost:.1f} cards", "bad")])
        y = canvas.paragraph(panel.below(panel.y + 2), plain(mistake.text)) + 1
        canvas.paragraph(panel.below(y), f"Better: {words.describe(mistake.better[0], board)}", "good")

    def _flip(self) -> None:
        self._on_board = not self._on_board

    def _turn(self, step: int) -> None:
        self._cursor.at = (self._cursor.at + step) % len(self._review.mistakes)

    def _leave_for(self, action: Action) -> object:
        self.close()
        return action()
