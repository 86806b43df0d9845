"""Graphs: cards home over time, as a line for each racer, and what each move cost."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from impatience_client.terminal.ui import words
from impatience_client.terminal.ui.canvas import Canvas, Rect, clip, width_of
from impatience_client.terminal.ui.looks import LINE_INKS

_STEPS = "▁▂▃▄▅▆▇█"
_AXIS = 4
_NAMES = 12
_LEAST_COST_SCALE = 10  # cards, so that a small cost looks small


class Climb(NamedTuple):
    ink: str
    name: str
    timeline: Sequence[int]


def ink_of(number: int) -> str:
    return f"line{number % LINE_INKS}"


def sparkline(timeline: Sequence[int], end_ms: int, most: int, width: int) -> str:
    homes = (bisect_right(timeline, end_ms * (x + 1) / width) for x in range(width))
    return "".join(_STEPS[home * (len(_STEPS) - 1) // max(most, 1)] for home in homes)


def trend(values: Sequence[int], width: int) -> str:
    """The latest values that fit, from the lowest to the highest of them."""
    values = values[-width:]
    low, high = min(values, default=0), max(values, default=0)
    return "".join(_STEPS[(value - low) * (len(_STEPS) - 1) // max(high - low, 1)] for value in values)


def draw_chart(canvas: Canvas, area: Rect, climbs: Sequence[Climb], end_ms: int) -> None:
    """Draws as many climbs as can be told apart, the first on top. Each ends in its name."""
    plot = Rect(area.x + _AXIS, area.y, area.width - _AXIS - _NAMES, area.height - 1)
    climbs = climbs[: min(LINE_INKS, max(2, plot.height * 2 // 3))]
    most = max(4, *(len(climb.timeline) for climb in climbs))

    def row(home: int) -> int:
        return plot.bottom - 1 - round(home * (plot.height - 1) / most)

    canvas.fill(Rect(plot.x - 1, plot.y, 1, plot.height), "table", "│", "faint")
    for home in (most // 2, 0, most):
        canvas.put(area.x, row(home), f"{home:2} ", "dim")
        canvas.put(plot.x - 1, row(home), "┤", "faint")
    axis = plot.below(plot.bottom)
    canvas.put(axis.x, axis.y, "0:00", "dim")
    canvas.centre(axis, "cards home over time", "dim")
    canvas.flush_right(axis, words.clock(end_ms), "dim")
    for climb in reversed(climbs):
        ink, last = climb.ink, row(0)
        for x in range(plot.width):
            y = row(bisect_right(climb.timeline, end_ms * (x + 1) / plot.width))
            for between in range(y + 1, last):
                canvas.put(plot.x + x, between, "│", ink)
            canvas.put(plot.x + x, last, "╯", ink)
            canvas.put(plot.x + x, y, "─" if y == last else "╭", ink)
            last = y
    free = set(range(plot.y, plot.bottom))
    for climb in sorted(climbs, key=lambda climb: -len(climb.timeline)):
        y = min(free, key=lambda y: (abs(y - row(len(climb.timeline))), -y))
        free.remove(y)
        name = clip(climb.name, _NAMES - 1)
        canvas.put(plot.right + 1, y, name + " " * (_NAMES - 1 - width_of(name)), climb.ink)


def draw_costs(canvas: Canvas, area: Rect, costs: Sequence[float], named: Sequence[int]) -> None:
    """A bar for each move that cost something. Those whose numbers are `named` stand out."""
    plot = Rect(area.x + _AXIS, area.y, area.width - _AXIS, area.height - 1)
    most = math.ceil(max([_LEAST_COST_SCALE, *costs]))
    canvas.fill(Rect(plot.x - 1, plot.y, 1, plot.height), "table", "│", "faint")
    canvas.put(area.x, plot.y, f"{most:2}", "dim")
    canvas.put(area.x, plot.bottom - 1, " 0", "dim")
    canvas.put(plot.x, plot.bottom - 1, _STEPS[0] * plot.width, "faint")
    axis = plot.below(plot.bottom)
    canvas.put(axis.x, axis.y, "move 1", "dim")
    canvas.centre(axis, "what each move cost", "dim")
    canvas.flush_right(axis, str(len(costs)), "dim")
    # Moves may share a column, and the costliest is drawn last.
    for cost, index in sorted((cost, index) for index, cost in enumerate(costs) if cost):
        x = plot.x + index * (plot.width - 1) // max(len(costs) - 1, 1)
        full, rest = divmod(max(1, round(cost / most * plot.height * len(_STEPS)) - 1), len(_STEPS))
        for height, block in enumerate(_STEPS[-1] * full + _STEPS[rest]):
            canvas.put(x, plot.bottom - 1 - height, block, "bad" if index + 1 in named else "dim")
