"""For a set time, whoever is free is paired with a near rival."""

from collections.abc import Container
from itertools import islice

from impatience_server.features.tournaments.formats.format import Format, Groups
from impatience_server.features.tournaments.state import Entrant, Match

CHOOSY_MS = 6000  # how long two who have just met wait for someone else to be free

_REST_S = 3  # to see the result
_MISSED = 2  # races in a row, after which a player has left
_SCORES = 10


class Arena(Format):
    name = "arena"
    scores_label = f"Last {_SCORES}"
    is_continuous = True

    def takes_latecomers(self) -> bool:
        return self.cup.ends_at_ms is not None

    def rules(self) -> list[str]:
        return [
            f"For {self.settings.minutes:g} min, you are paired with a near rival whenever you are free.",
            "A win scores 2. A rival who does not come, or a draw with a card home, scores 1.",
            "Races that are on at the end still count. Miss two in a row, and you must enter again.",
        ]

    def progress(self) -> str:
        return "The arena is on." if self.cup.ends_at_ms else "The last races are finishing."

    def begin(self, now_ms: int) -> None:
        self.cup.round = self.cup.rounds = 1
        self.cup.ends_at_ms = now_ms + round(self.settings.minutes * 60_000)

    def is_due(self, now_ms: int) -> bool:
        return (
            self.cup.status == "running" and self.cup.ends_at_ms is not None and now_ms >= self.cup.ends_at_ms
        )

    def advance(self, now_ms: int) -> bool:
        cup = self.cup
        if self.is_due(now_ms):
            cup.ends_at_ms = None
        return cup.ends_at_ms is None and not cup.unscored()

    def groups(self, present: Container[int], now_ms: int) -> Groups:
        if now_ms >= (self.cup.ends_at_ms or 0):
            return []
        here = [e for e in self.cup.entrants.values() if e.number in present and e.is_in]
        free = [e for e in here if e.room is None and e.free_at_ms <= now_ms]
        free.sort(key=lambda e: (-e.points, -e.rating))
        pairs = []
        for one in sorted(free, key=lambda e: e.free_at_ms):
            if one in free:
                line = free.index(one)
                near = self._nearest(one, free[:line][::-1])[::-1] + self._nearest(one, free[line + 1 :])
                if len(here) > 2:
                    new = [e for e in near if e.number != one.last_rival and one.number != e.last_rival]
                    near = new if new or now_ms < one.free_at_ms + CHOOSY_MS else near
                if near:
                    rival = min(near, key=lambda e: (abs(e.points - one.points), abs(e.rating - one.rating)))
                    pairs.append([one, rival])
                    free.remove(one)
                    free.remove(rival)
        return pairs

    def called(self, matches: list[Match], now_ms: int) -> None:
        for one, other in map(self.cup.called_to, matches):
            one.last_rival, other.last_rival = other.number, one.number
            one.free_at_ms = other.free_at_ms = now_ms

    def tally(self, matches: list[Match]) -> None:
        [match] = matches
        runs, winner = self.cup.counted_runs(match), self._winner(match)
        for entrant in self.cup.called_to(match):
            points: int | None = None
            if entrant is winner:
                points = 2 if match.runs else 1
            elif run := runs.get(entrant.number):
                points = int(winner is None and run.home > 0)
            entrant.points += points or 0
            entrant.scores = [*entrant.scores, points][-_SCORES:]

    def scored(self, matches: list[Match], now_ms: int) -> None:
        for entrant in self.cup.called_to(matches[0]):
            entrant.has_left |= entrant.missed >= _MISSED
            entrant.free_at_ms = self._after_break(now_ms, _REST_S)

    def _nearest(self, one: Entrant, others: list[Entrant]) -> list[Entrant]:
        return list(islice((other for other in others if not self.cup.keeps_apart(one, other)), 2))
