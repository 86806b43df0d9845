"""A tournament's table, a line for each player."""

from collections.abc import Sequence

from impatience_client.terminal.ui import words
from impatience_client.terminal.ui.canvas import Canvas, Rect, Span, pad
from impatience_client.terminal.ui.page import Action, Cursor
from impatience_protocol.text import plain
from impatience_protocol.tournaments import Placed

_NAME_WIDTH = 20
_FIXED_WIDTH = 56  # of all but the scores


def draw_standings(
    canvas: Canvas, area: Rect, lines: Sequence[Placed], label: str, me: str, cursor: Cursor, choose: Action
) -> None:
    """As many of the latest scores as fit stand beside each total, under their `label`."""
    longest = max(len(line.scores) for line in lines)
    step = 1 + max((len(str(score or 0)) for line in lines for score in line.scores), default=1)
    kept = min(longest, (area.width - _FIXED_WIDTH) // step) if label else 0
    label = label.lower() if kept == longest else f"last {kept}"
    scores_width = max(8, kept * step) + 1

    def row(line: Placed) -> list[Span]:
        scores = "".join(
            f"{'–' if score is None else score:>{step}}" for score in line.scores[-kept:] if kept
        )
        return [
            (f"{line.place or '–':>4} ", "dim"),
            (pad(words.shortened(line.name, _NAME_WIDTH), _NAME_WIDTH), "accent" * (line.player == me)),
            (f"{line.points:6} ", "strong"),
            (pad(scores, scores_width), ""),
            (f"{line.home:4}{words.clock(line.time_ms):>7} ", "dim"),
            (plain(line.note), "good" if line.note == "racing" else "dim"),
        ]

    heads = f"{'':{_NAME_WIDTH + 7}}points {f' {label}' if kept else '':{scores_width}}home{'time':>7}"
    canvas.put(area.x, area.y, heads, "dim")
    near = range(cursor.at - area.height, cursor.at + area.height)
    rows = [row(line) if at in near else [] for at, line in enumerate(lines)]
    cursor.draw(canvas, area.below(area.y + 1), rows, choose)
