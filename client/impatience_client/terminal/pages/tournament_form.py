"""The form for organising a tournament."""

from collections.abc import Callable, Collection
from datetime import datetime
from typing import cast

from impatience_client.terminal.formats import FORMATS, ONLY_IN
from impatience_client.terminal.local_time import parse_moment, time_zone
from impatience_client.terminal.ui import words
from impatience_client.terminal.ui.canvas import Span
from impatience_client.terminal.ui.form import YES_NO, Form, Pick, Typed, durations, game_pick
from impatience_client.terminal.ui.page import Shell
from impatience_protocol.tournaments import (
    DESCRIPTION_LENGTH,
    TITLE_LENGTH,
    TournamentOptions,
    TournamentSettings,
)

_NOT_IN_A_LEAGUE = "ready_s", "break_s", "watching"


class TournamentForm(Form):
    """It shows only the fields of the format that is chosen. If it is refused, it stays open."""

    def __init__(
        self,
        app: Shell,
        submitted: Callable[[TournamentOptions], object],
        now: TournamentSettings | None = None,
        heading: str = "Organise a tournament",
        verb: str = "open",
        only: Collection[str] = (),
    ) -> None:
        """`now` fills it in, and `only` names all the fields that it is to have."""
        values = app.login.settings.values
        self._is_new = now is None
        self._now = now or TournamentSettings(
            variant=values.variant, grade=values.grade, time_zone=time_zone()
        )
        self.all_fields = _fields(self._now)
        self._start = self.all_fields["starts_at_ms"].value
        self._only = only or self.all_fields
        self._submitted = submitted
        super().__init__(app, heading, verb, self.all_fields)

    def update(self) -> None:
        chosen = self.all_fields["format"].value
        unwanted = set(_NOT_IN_A_LEAGUE if chosen == "league" else ())
        if not (chosen == "league" or self.all_fields["weekly"].value):
            unwanted.add("time_zone")
        self.fields = {
            name: one
            for name, one in self.all_fields.items()
            if name in self._only and name not in unwanted and chosen in ONLY_IN.get(name, FORMATS)
        }
        super().update()

    def note(self) -> list[Span]:
        will_serve = self.login.is_private and self._is_new
        return [("     This machine will serve it to others on your network." * will_serve, "dim")]

    def submit(self) -> object:
        options = self.values()
        if "starts_at_ms" in options:
            typed = options["starts_at_ms"]
            options["starts_at_ms"] = parse_moment(typed) if typed not in ("", self._start) else None
            if typed == self._start:
                options["starts_at_ms"] = self._now.starts_at_ms
            options["time_zone"] = self.all_fields["time_zone"].value or "UTC"
        return self._submitted(cast(TournamentOptions, options))


def _fields(usual: TournamentSettings) -> dict[str, Pick | Typed]:
    def numbers(*choices: int) -> dict[int, str]:
        return {number: str(number) for number in choices}

    lengths = {count: words.count(count, "minute") for count in (5, 10, 15, 20, 30, 45, 60, 90, 120)}
    cuts = {0: "nobody"} | numbers(1, 2, 3, 4, 5, 8, 10, 20, 50, 100)
    windows = {3600: "1 hour"} | {days * 86_400: words.count(days, "day") for days in (1, 2, 3, 7, 14, 28)}
    counted = {0: "all"} | numbers(*range(1, 52))
    start = (
        f"{datetime.fromtimestamp(usual.starts_at_ms / 1000):%Y-%m-%d %H:%M}" if usual.starts_at_ms else ""
    )
    about_start = "Such as 20:30 or 2031-05-17 20:30, your time, or +15 for minutes."
    return {
        "format": Pick("Format", {name: name for name in FORMATS}, usual.format, FORMATS),
        "rounds": Pick(
            "Rounds", numbers(*range(1, 21), 26, 39, 52), usual.rounds, "Up to 20, or in a league 52."
        ),
        "cut": Pick("Cut", cuts, usual.cut, "So many of the last places go out after each round."),
        "best_of": Pick("Best of", numbers(1, 3, 5, 7, 9), usual.best_of, "The most races in one tie."),
        "minutes": Pick("Length", lengths, usual.minutes, "How long new races go on starting."),
        "round_s": Pick("Each is open", windows, usual.round_s, "The next opens as it closes."),
        "best_rounds": Pick("Rounds that count", counted, usual.best_rounds, "Of each player's, the best."),
        "title": Typed("Title", usual.title, "What the players see.", blank="none", limit=TITLE_LENGTH),
        "starts_at_ms": Typed("Starts", start, about_start, blank="on your word (a league: now)", limit=40),
        "description": Typed(
            "Description", usual.description, "Shown on its page.", blank="none", limit=DESCRIPTION_LENGTH
        ),
        "weekly": Pick("Repeat weekly", YES_NO, usual.weekly, "The next is made as each begins."),
        "time_zone": Typed("Time zone", usual.time_zone, "Whose clocks it keeps to.", blank="", limit=64),
        "variant": game_pick(usual.variant),
        "grade": Pick("Deals", {grade: grade for grade in words.GRADES}, usual.grade, words.GRADES),
        "public": Pick("Public", YES_NO, usual.public, "A public one is listed for everyone on the server."),
        "people_only": Pick("People only", YES_NO, usual.people_only, "Programs cannot enter."),
        "time_limit_s": Pick(
            "Time limit", durations(60, 120, 180, 300, 600, 900, 1800), usual.time_limit_s, "For each race."
        ),
        "ready_s": Pick(
            "Time to be ready",
            durations(10, 30, 60, 120),
            usual.ready_s,
            "Whoever is not sits that race out.",
        ),
        "countdown_s": Pick("Countdown", durations(0, 3, 5, 10, 30), usual.countdown_s, "Before each deal."),
        "break_s": Pick("Break", durations(0, 10, 20, 60, 120, 300, 600), usual.break_s, "Between races."),
        "watching": Pick("Watching", {mode: mode for mode in words.WATCHING}, usual.watching, words.WATCHING),
    }
