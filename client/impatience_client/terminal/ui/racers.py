"""The panel of racers: cards home, status and connection, for as many as 32."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from impatience_client.terminal.ui import words
from impatience_client.terminal.ui.canvas import Canvas, Rect
from impatience_protocol.views import Kind, RoomView, SeatBoard, Status

_IDLE_FROM_MS = 5000  # anything less is thinking
_SIGNS = {"playing": " ", "won": "✓", "stuck": "■", "resigned": "×", "timed-out": "T", "away": "?"}
_INKS = {"won": "good", "away": "bad"}

_POOR_PING_MS = 150


class RacerRow(NamedTuple):
    seat: int
    name: str
    kind: Kind
    home: int
    place: int
    status: Status
    away: bool = False
    ping_ms: int | None = None
    cards: str = ""  # how many lie face down and in the stock, where the viewer may know
    lag: str = ""  # how long they have been idle, or how far behind their board is shown

    @property
    def state(self) -> str:
        return "away" if self.away and self.status == "playing" else self.status


def is_racing(view: RoomView) -> bool:
    if view.phase not in ("countdown", "racing") or view.race is None or view.seat is None:
        return False
    return view.race.racers[view.seat].status == "playing"


def poor_ping(ms: int | None) -> int | None:
    """A round trip, if it is slow enough to be worth showing."""
    return ms if ms is not None and ms >= _POOR_PING_MS else None


def racers_in(view: RoomView, elapsed_ms: int = 0) -> list[RacerRow]:
    boards, rows = {seen.seat: seen for seen in view.boards}, []
    for seat, racer in enumerate(view.race.racers if view.race else []):
        link = racer.player in view.away, poor_ping(view.pings_ms.get(racer.player))
        row = RacerRow(seat, racer.name, racer.kind, racer.home, racer.place, racer.status, *link)
        if racer.recorded:
            row = row._replace(cards="recorded earlier")
        elif seen := boards.get(seat):
            cards = f"{seen.face_down} down, {seen.board.stock} stock"
            row = row._replace(cards=cards, lag=lag_of(seen, racer.status, elapsed_ms))
        rows.append(row)
    return rows


def lag_of(seen: SeatBoard, status: Status, elapsed_ms: int) -> str:
    if seen.behind_since_ms is not None:
        return words.behind(elapsed_ms - seen.behind_since_ms)
    idle_ms = elapsed_ms - seen.moved_ms
    return f"idle {words.clock(idle_ms)}" if status == "playing" and idle_ms >= _IDLE_FROM_MS else ""


def split_off_panel(area: Rect) -> tuple[Rect, Rect]:
    return area.split(area.width - min(36, max(23, (area.width - 34) // 3)))


def with_side_panel(canvas: Canvas, area: Rect) -> tuple[Rect, Rect]:
    """The room for the table, and the room inside the panel beside it."""
    table, panel = split_off_panel(area)
    canvas.fill(panel, "panel")
    if canvas.looks.outlined:
        canvas.fill(panel._replace(width=1), "panel", "▏")
    return table, panel.inset(1).below(panel.y + 1)


def draw_racers(
    canvas: Canvas,
    area: Rect,
    rivals: Sequence[RacerRow],
    marked: int | None,
    choose: Callable[[int], object] | None = None,
) -> int:
    """Draws them as fully as there is room for, leaders first. Returns the row after them."""
    ranked = sorted(rivals, key=lambda rival: (rival.place, rival.seat))
    height = next((rows for rows in (3, 2) if rows * len(ranked) <= area.height - 4), 1)
    columns = 1 if len(ranked) <= area.height else 2
    rows = -(-len(ranked) // columns)
    width = (area.width + 1) // columns - 1
    for index, rival in enumerate(ranked):
        cell = Rect(area.x + index // rows * (width + 1), area.y + index % rows * height, width, height)
        (_draw_line if height == 1 else _draw_with_bar)(canvas, cell, rival, rival.seat == marked)
        if choose:
            canvas.target(cell, partial(choose, rival.seat))
    return area.y + rows * height


def _draw_with_bar(canvas: Canvas, cell: Rect, rival: RacerRow, marked: bool) -> None:
    name, mark = words.marked(rival.name, rival.kind, cell.width - 3 - 2 * marked)
    spans = [("▸ " * marked, "accent"), (name, "accent" if marked else "strong"), (mark, "dim")]
    canvas.line(cell, spans)
    canvas.flush_right(cell, str(rival.home), "strong")
    row = cell.below(cell.y + 1)
    state = "" if rival.state == "playing" else f" {words.status(rival.state)}"
    if rival.lag and not state:
        state = f" {rival.lag}"
    if not state:  # bars keep one length, with a ping or without
        state = f" {'' if rival.ping_ms is None else words.seconds(rival.ping_ms):>6}"
    draw_bar(canvas, row._replace(width=row.width - len(state)), rival.home, "accent" if marked else "line1")
    canvas.flush_right(row, state, _INKS.get(rival.state, "dim"))
    if cell.height > 2:
        canvas.line(cell.below(cell.y + 2), [(rival.cards, "dim")])


def draw_bar(canvas: Canvas, row: Rect, home: int, ink: str) -> None:
    done = -(-home * row.width // 52)
    solid = canvas.looks.outlined or canvas.looks.ascii
    canvas.line(row, [(("█" if solid else "━") * done, ink), ("─" * (row.width - done), "faint")])


def _draw_line(canvas: Canvas, cell: Rect, rival: RacerRow, marked: bool) -> None:
    if marked:
        canvas.fill(cell, "focus")
    sign = {"person": "", "ghost": "~"}.get(rival.kind, "¤")
    room = cell.width - 4 - len(sign)
    name = words.shortened(rival.name, room)
    canvas.line(cell._replace(width=cell.width - 4), [(sign, "dim"), (name, "accent" if marked else "")])
    canvas.flush_right(
        cell,
        f"{rival.home:2}{_SIGNS[rival.state]}",
        "" if rival.state == "playing" else _INKS.get(rival.state, "dim"),
    )
