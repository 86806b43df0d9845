"""A table as text to paste, and as CSV."""

import csv
import io

from impatience_protocol.tournaments import TournamentView

SHARED_ROWS = 20


def outcome(view: TournamentView) -> str:
    if view.status == "cancelled":
        return "It was cancelled."
    if not any(line.place for line in view.standings):
        return "It is over, and nobody raced."
    first = view.standings[0]
    if any(line.points > first.points for line in view.standings):
        return "It is over, with no winner: whoever got furthest had no race."
    return f"{first.name} has won."


def as_text(view: TournamentView, site: str | None, rows: int | None = None) -> str:
    shown = view.standings[:rows]
    lines = [f"{view.settings.title}: {view.text}"]
    for line in shown:
        name = line.name + " (program)" * (line.kind == "program")
        lines.append(
            f"{f'{line.place}.' if line.place else '-'} {name}, {line.points} point{'s' * (line.points != 1)}"
        )
    if more := len(view.standings) - len(shown):
        lines.append(f"and {more} more")
    return "\n".join([*lines, f"{site}/t/{view.watch_code}"] if site else lines)


def as_csv(view: TournamentView) -> bytes:
    rounds = view.round if view.settings.format == "rounds" else 0
    file = io.StringIO()
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    heads = ["place", "name", "points", "races", "home", "time_ms", "kind"]
    writer.writerow([*heads, *(f"round {n + 1}" for n in range(rounds))])
    for line in view.standings:
        scores = [*line.scores, *[None] * rounds][:rounds]
        totals = line.points, line.races, line.home, line.time_ms
        writer.writerow([line.place or None, _as_cell(line.name), *totals, line.kind, *scores])
    text = file.getvalue()
    return text.encode("ascii" if text.isascii() else "utf-8-sig")  # without the mark, Excel misreads UTF-8


def _as_cell(name: str) -> str:
    """With no apostrophe, a spreadsheet takes even a quoted cell for a formula, a number or a date."""
    return name if name[:1].isalpha() and name.upper() not in ("TRUE", "FALSE") else f"'{name}"
