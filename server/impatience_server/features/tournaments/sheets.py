"""A table as text to paste and as CSV, and a tournament's times as a calendar."""

import csv
import io
from datetime import timedelta

from impatience_protocol.errors import Code, Refused
from impatience_protocol.tournaments import TournamentSettings, TournamentView
from impatience_server.features.tournaments import times
from impatience_server.features.tournaments.formats.league import closes_at_ms

SHARED_ROWS = 20

_ZONE_DAYS = 5 * 366  # for which a calendar says when the clocks change: as long as any league lasts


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
    rounds = view.round if view.settings.format in ("rounds", "league") else 0
    file = io.StringIO()
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    heads = ["place", "name", "points", "races", "home", "time_ms", "kind"]
    writer.writerow([*heads, *(f"round {n + 1}" for n in range(rounds)), "player"])
    for line in view.standings:
        scores = [*line.scores, *[None] * rounds][:rounds]
        totals = line.points, line.races, line.home, line.time_ms
        writer.writerow([line.place or None, _as_cell(line.name), *totals, line.kind, *scores, line.player])
    text = file.getvalue()
    return text.encode("ascii" if text.isascii() else "utf-8-sig")  # without the mark, Excel misreads UTF-8


def as_calendar(view: TournamentView, link: str) -> bytes:
    """An event for each round of a league, and one for any other tournament."""
    from icalendar import Calendar, Event  # slow to load, and few ask for it

    settings, calendar = view.settings, Calendar()
    if settings.starts_at_ms is None:
        raise Refused(Code.NOT_FOUND, "This tournament has no set time: it starts on the organiser's word.")
    spans = [
        [times.local(at_ms, settings.time_zone) for at_ms in span]
        for span in _spans(settings, settings.starts_at_ms)
    ]
    calendar.add("prodid", "-//Impatience//Tournaments//EN")
    calendar.add("version", "2.0")
    for number, (start, end) in enumerate(spans, 1):
        event = Event()
        event.add("uid", f"{view.watch_code}-{number}@impatience")
        event.add("dtstamp", times.local(view.now_ms, "UTC"))
        event.add("summary", settings.title if len(spans) == 1 else f"{settings.title}: round {number}")
        event.add("description", f"{settings.description}\n{link}".strip())
        event.add("url", link)
        event.add("dtstart", start)
        event.add("dtend", end)
        event.add("status", "CANCELLED" if view.status == "cancelled" else "CONFIRMED")
        if settings.weekly:
            event.add("rrule", {"freq": "weekly"})
        calendar.add_component(event)
    first = spans[0][0].date()
    calendar.add_missing_timezones(first - timedelta(days=1), first + timedelta(days=_ZONE_DAYS))
    return bytes(calendar.to_ical())


def _spans(settings: TournamentSettings, starts_at_ms: int) -> list[tuple[int, int]]:
    """Where the end is not set, it is as if each race ran to its time limit, in a bracket of 16."""
    if settings.format == "league":
        return [(closes_at_ms(settings, n), closes_at_ms(settings, n + 1)) for n in range(settings.rounds)]
    races = settings.rounds if settings.format == "rounds" else 4 * settings.best_of
    race_s = settings.ready_s + settings.countdown_s + settings.time_limit_s + settings.break_s
    length_s = settings.minutes * 60 if settings.format == "arena" else races * race_s
    return [(starts_at_ms, starts_at_ms + round(length_s * 1000))]


def _as_cell(name: str) -> str:
    """With no apostrophe, a spreadsheet takes even a quoted cell for a formula, a number or a date."""
    return name if name[:1].isalpha() and name.upper() not in ("TRUE", "FALSE") else f"'{name}"
