"""A crowded race at a glance: for each racer their figures, and the top card of every pile."""

from collections.abc import Callable, Mapping
from functools import partial

from impatience_client.terminal.ui import words
from impatience_client.terminal.ui.canvas import Canvas, Rect, pad, width_of
from impatience_client.terminal.ui.cards import draw_card
from impatience_client.terminal.ui.racers import RacerRow, draw_bar
from impatience_protocol.boards import BoardView
from impatience_protocol.notation import FACE_DOWN
from impatience_protocol.views import SeatBoard

_NAME_WIDTH = 15
_FIGURES_WIDTH = 48
_PITCH = 4
_WIDTH = _FIGURES_WIDTH + 8 * _PITCH


def draw_overview(
    canvas: Canvas,
    area: Rect,
    rivals: list[RacerRow],
    boards: Mapping[int, SeatBoard],
    choose: Callable[[int], object],
) -> int:
    """Draws as many as fit, leaders first. Returns the row after them."""
    area = area.centred(_WIDTH, area.height)
    height = 2 if 2 * len(rivals) < area.height else 1
    ranked = sorted(rivals, key=lambda rival: (rival.place, rival.seat))[: (area.height - 1) // height]
    piles = max(len(seen.board.piles) for seen in boards.values())
    labels = "".join(f"{label:^{_PITCH}}" for label in ["w", *range(1, piles + 1)])
    more = f"{len(ranked)} of {len(rivals)}" * (len(ranked) < len(rivals))
    heads = f"{more:{_NAME_WIDTH + 3}} home down stock"
    canvas.put(area.x, area.y, f"{heads:{_FIGURES_WIDTH}}{labels}", "dim")
    for index, rival in enumerate(ranked):
        cell = Rect(area.x, area.y + 1 + index * height, area.width, height)
        figures, cards = cell.split(_FIGURES_WIDTH)
        name, mark = words.marked(rival.name, rival.kind, _NAME_WIDTH)
        spans = [
            (f"{rival.place:2} ", "dim"),
            (name, "strong"),
            (pad(mark, _NAME_WIDTH - width_of(name)), "dim"),
        ]
        spans.append((f"{rival.home:5}", "accent"))
        if seen := boards.get(rival.seat):
            spans.append((f"{seen.face_down:5}{seen.board.stock:6}", ""))
            _draw_tops(canvas, cards, seen.board)
        canvas.line(figures, spans)
        # The cards beside it are the board's, so how old they are matters more than how the racer ended.
        state = rival.lag or words.status(rival.state)
        ink = "dim" if rival.lag else "good" if rival.state == "won" else "bad"
        canvas.flush_right(figures._replace(width=figures.width - 1), state, ink)
        if height == 2:
            draw_bar(canvas, Rect(figures.x + 3, figures.y + 1, figures.width - 4), rival.home, "line1")
        canvas.target(cell, partial(choose, rival.seat))
    return area.y + 1 + len(ranked) * height


def _draw_tops(canvas: Canvas, area: Rect, board: BoardView) -> None:
    """Under each card, if there is room, is how many in its pile lie face down."""
    for index, pile in enumerate([board.waste, *board.piles]):
        spot = Rect(area.x + index * _PITCH, area.y, _PITCH - 1)
        if pile:
            draw_card(canvas, spot, pile[-1], covered=area.height == 1)
        else:
            canvas.centre(spot, "·", "faint")
        if area.height > 1 and (hidden := pile.count(FACE_DOWN)):
            canvas.put(spot.x, spot.y + 1, f"░{hidden}", "dim")
