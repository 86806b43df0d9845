"""A player's records, and all their races, a page at a time."""

from datetime import datetime
from functools import partial
from typing import get_args

from impatience_client.terminal.ui import words
from impatience_client.terminal.ui.canvas import Canvas, Rect, Span, pad
from impatience_client.terminal.ui.chart import trend
from impatience_client.terminal.ui.dialogs import Item, Menu
from impatience_client.terminal.ui.listing import ListPage
from impatience_client.terminal.ui.page import Key, Shell
from impatience_protocol.boards import VariantId
from impatience_protocol.players import Honour, Profile, RaceSummary, TrialRecord
from impatience_protocol.requests import RaceFilter
from impatience_protocol.text import plain
from impatience_protocol.views import Named

_FILTERS: list[VariantId | None] = [None, *get_args(VariantId)]
_KINDS: dict[RaceFilter | None, str] = {
    None: "All races",
    "rated": "Rated races",
    "won": "Wins",
    "daily": "Daily deals",
}
_TREND_WIDTH = 16


def _placing(honour: Honour) -> str:
    return f"{words.ordinal(honour.place)} of {honour.entrants}"


class ProfilePage(ListPage):
    def __init__(self, app: Shell, player: str | None = None) -> None:
        super().__init__(app)
        self._whose = player
        self._game: VariantId | None = None
        self._kind: RaceFilter | None = None
        self._profile: Profile | None = None
        self._races: list[RaceSummary] = []
        self._fetched_as: object = None

    @property
    def _race(self) -> RaceSummary | None:
        return self._races[min(self.cursor.at, len(self._races) - 1)] if self._races else None

    def update(self) -> None:
        player = self.login.player
        if self._profile and player and self._fetched_as != (player.id, player.name, player.claimed):
            self._profile = None
            self.opened()

    async def fetch(self, after: str | None) -> str | None:
        player = await self.login.ready()
        if after is None:
            self._fetched_as, self._races = (player.id, player.name, player.claimed), []
            self._profile = self._profile or await player.profile(self._whose)
        page = await player.history(self._whose, self._game, after, only=self._kind)
        self._races += page.races
        return page.next

    def title(self) -> list[Span]:
        return [("Profile", ""), (f"  on {self.login.where}", "dim")]

    def length(self) -> int:
        return len(self._races)

    def row(self, index: int) -> list[Span]:
        race = self._races[index]
        home_ms = race.home_ms if race.home and not race.part_played else None
        return [
            (f"{datetime.fromtimestamp(race.ended_at_ms / 1000):%Y-%m-%d} ", "dim"),
            (pad(words.game(race.variant).title, 12), ""),
            (
                pad(f" {words.placing(race)}", 11),
                "good" * (race.racers > 1 and race.place == 1 and not race.held),
            ),
            (
                f"{race.home:2}{words.time(home_ms):>8}  ",
                "strong",
            ),
            (pad(words.rivals(race, 15), 16), ""),
            words.rating_change(race.rating),
        ]

    def draw(self, canvas: Canvas, area: Rect) -> None:
        area = area.centred(78, 40)
        if self._profile:
            area = area.below(self._draw_records(canvas, area, self._profile))
            shown = [record for record in self._profile.trials if self._game in (None, record.variant)]
            for record in shown[:1]:  # the game that is chosen, or else the first with any
                area = area.below(self._draw_trials(canvas, area, record))
        heading = _KINDS[self._kind] + (f" of {words.game(self._game).title}" if self._game else "")
        columns = f"{'':32}home{'at':>8}  {'against':16}rating"
        self.draw_list(canvas, area, heading, columns, "No races yet.")

    def note(self) -> list[Span]:
        if (race := self._race) is None:
            return []
        rivals = "".join(f" · {words.ordinal(one.place)} {one.name}, {one.home} home" for one in race.rivals)
        at = datetime.fromtimestamp(race.ended_at_ms / 1000)
        how = "from part-way" if race.part_played else words.status(race.status)
        return [(f"  {at:%H:%M} {how}{', rated' * race.rated}{rivals}", "dim")]

    def controls(self) -> list[Key]:
        go, keys = self.app.go, []
        if race := self._race:
            keys += [Key("enter v", "replay", partial(go.replay, race.race, race.seat))] * race.replay
            keys += [Key("g", "ghost", partial(go.ghost, race.race, race.seat))] * race.ghost
            if rival := next((one.player for one in race.rivals if one.player), None):
                keys.append(Key("p", "rival", partial(go.profile, rival)))
        keys += [
            Key("right l", "game", partial(self._turn, 1), "←→"),
            Key("left h", "", partial(self._turn, -1)),
            Key("tab", "kind", self._next_kind),
        ]
        if profile := self._profile:
            who = Named(profile.player.id, profile.player.name)
            report = Key("r", "report, block", partial(go.person, who, race.race if race else None))
            keys.insert(0, Key("i", "identity", go.identity) if self.is_me(who.player) else report)
            if not self.is_me(who.player):
                keys.insert(1, Key("c", "challenge", partial(go.challenge_friends, who.player)))
            if bests := self._bests(profile):
                menu = Menu(self.app, "Race the ghost of a best time", bests)
                keys.insert(1, Key("b", "race best", partial(self.app.open_page, menu)))
            if profile.tournaments:
                menu = Menu(self.app, "Tournaments", [self._honour(one) for one in profile.tournaments])
                keys.append(Key("t", "tournaments", partial(self.app.open_page, menu)))
        return [*keys, self.back_key()]

    def _honour(self, honour: Honour) -> Item:
        day = f"{datetime.fromtimestamp(honour.ended_at_ms / 1000):%Y-%m-%d}"
        label = f"{day}  {pad(_placing(honour), 14)} {plain(honour.title)}"
        if honour.code is None:
            return label, partial(self.app.tell, "That tournament was private.", "")
        return label, partial(self.app.go.tournament, honour.code)

    def _bests(self, profile: Profile) -> list[Item]:
        return [
            (
                f"{words.game(record.variant).title} in {words.time(record.best_ms)}",
                partial(self.app.go.ghost, record.best_race, record.best_seat),
            )
            for record in profile.records
            if record.best_race
        ]

    def _draw_records(self, canvas: Canvas, area: Rect, profile: Profile) -> int:
        who = profile.player
        heading = "".join(words.marked(who.name, who.kind)) + (" ✓ claimed" if who.claimed else " (a guest)")
        facts = [f"daily streak: {words.count(profile.streak, 'day')}"] * bool(profile.streak)
        if profile.rung > 1:
            facts.append(f"bot ladder: rung {profile.rung}")
        if profile.tournaments:
            facts.append(f"last tournament: {_placing(profile.tournaments[0])}")
        if (score := profile.against_you) and score.races:
            met = words.count(score.races, "race")
            facts.append(f"of {met} with you, you won {score.yours} and they won {score.theirs}")
        if any(record.rating is not None and record.provisional for record in profile.records):
            facts.append("? is provisional")
        frame = area._replace(height=max(1, len(profile.records)) + 3 + bool(facts))
        inside = canvas.box(frame, heading).inset(1)
        canvas.put(inside.x, inside.y, f"{'':22}{'races':>6}{'wins':>6}{'best time':>11}{'rating':>8}", "dim")
        for y, record in enumerate(profile.records, inside.y + 1):
            rating = words.rating(record.rating, record.provisional)
            figures = f"{record.races:6}{record.wins:6}{words.time(record.best_ms):>11}{rating:>9}  "
            ratings = [point.rating for point in record.graph]
            title = pad(words.game(record.variant).title, 22)
            canvas.line(
                inside.below(y), [(title, ""), (figures, "strong"), (trend(ratings, _TREND_WIDTH), "line1")]
            )
        canvas.line(inside.below(inside.bottom - 1), [(" · ".join(facts).capitalize(), "accent")])
        return frame.bottom

    def _draw_trials(self, canvas: Canvas, area: Rect, record: TrialRecord) -> int:
        frame = area._replace(height=5)
        inside = canvas.box(frame, f"Time trials at {words.game(record.variant).title}").inset(1)
        solved = f"{record.solved} of {record.tried} solved ({record.solved / record.tried:.0%})"
        averages = f"last 5: {words.time(record.average_5_ms)}   last 12: {words.time(record.average_12_ms)}"
        canvas.line(inside, [(f"{solved}   ", "strong"), (averages, "")])
        bars = iter(trend([trial.ms for trial in record.trend if trial.ms is not None], inside.width))
        times = "".join("×" if trial.ms is None else next(bars) for trial in record.trend)
        mistakes = trend(
            [trial.mistakes for trial in record.trend if trial.mistakes is not None], inside.width
        )
        canvas.line(inside.below(inside.y + 1), [(f"{'times':10}", "dim"), (times, "line1")])
        canvas.line(inside.below(inside.y + 2), [(f"{'mistakes':10}", "dim"), (mistakes, "bad")])
        return frame.bottom

    def _next_kind(self) -> None:
        kinds = list(_KINDS)
        self._kind = kinds[(kinds.index(self._kind) + 1) % len(kinds)]
        self.opened()

    def _turn(self, step: int) -> None:
        self._game = _FILTERS[(_FILTERS.index(self._game) + step) % len(_FILTERS)]
        self.opened()
