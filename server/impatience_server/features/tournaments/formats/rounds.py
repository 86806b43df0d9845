"""Everyone races the same deal at once, and scores by their place in the whole field."""

from bisect import bisect_right
from collections.abc import Container, Sequence

from impatience_protocol.requests import MAX_SEATS
from impatience_server.features.tournaments.formats.format import Format, Groups
from impatience_server.features.tournaments.state import Entrant, Match, Run, Try

HEAT = 8  # racers in a room, for a field that does not fit in one

_LEAST_LEFT = 2
_BEFORE_AGAIN_S = 5


class Rounds(Format):
    name = "tournament"
    scores_label = "Rounds"
    shares_deal = True

    def takes_latecomers(self) -> bool:
        return self.cup.round < self.cup.rounds and not any(e.out_in for e in self.cup.entrants.values())

    def rules(self) -> list[str]:
        rounds, cut = self.settings.rounds, self.settings.cut
        rules = [
            f"Everyone races the same deal at once, for {rounds} round{'s' if rounds > 1 else ''}.",
            "A round scores 1 point for racing, and 1 for each racer whom you beat. The most points win.",
        ]
        if cut:
            rules.append(
                f"After each round the last {'player is' if cut == 1 else f'{cut} players are'} out."
            )
        return rules

    def progress(self) -> str:
        cup = self.cup
        if cup.next_at_ms is None:
            return f"Round {cup.round} of {cup.rounds} is on."
        return f"Round {cup.round + 1} of {cup.rounds} is next."

    def round_name(self, round: int) -> str:
        return f"Round {round}"

    def begin(self, now_ms: int) -> None:
        self.cup.rounds, self.cup.next_at_ms = self.settings.rounds, now_ms

    def is_due(self, now_ms: int) -> bool:
        return self._is_time_to_call(now_ms) and not self.cup.still_in()

    def advance(self, now_ms: int) -> bool:
        cup = self.cup
        if self.is_due(now_ms):
            cup.round, cup.next_at_ms = cup.round + 1, self._after_break(now_ms)
        return cup.round == cup.rounds and cup.next_at_ms is not None

    def groups(self, present: Container[int], now_ms: int) -> Groups:
        if not self._is_time_to_call(now_ms):
            return []
        everyone = self.cup.still_in()
        # Nobody waits a second time for someone who is still away.
        racers = [e for e in everyone if e.number in present or not e.missed] or everyone
        rooms = -(-len(racers) // (HEAT if len(racers) > MAX_SEATS else MAX_SEATS))
        return [racers[len(racers) * i // rooms : len(racers) * (i + 1) // rooms] for i in range(rooms)]

    def called(self, matches: list[Match], now_ms: int) -> None:
        self.cup.round, self.cup.next_at_ms = self.cup.round + 1, None

    def lost(self, now_ms: int) -> None:
        self.cup.round, self.cup.next_at_ms = self.cup.round - 1, self._after_break(now_ms, _BEFORE_AGAIN_S)

    def tally(self, matches: list[Match]) -> None:
        runs = [run for match in matches for run in self.cup.counted_runs(match).values()]
        field = sum(len(match.runs or ()) for match in matches)
        for run, points in zip(runs, points_for(runs, field), strict=True):
            entrant = self.cup.entrants[run.entrant]
            entrant.points += points
            entrant.scores = [*padded(entrant.scores, matches[0].round - 1), points]

    def scored(self, matches: list[Match], now_ms: int) -> None:
        cup = self.cup
        cup.next_at_ms = self._after_break(now_ms)
        to_cut = self.settings.cut if cup.round < cup.rounds else 0
        spare = len(cup.still_in()) - _LEAST_LEFT
        for entrant in reversed(cup.table()):
            if to_cut and entrant.calls and not entrant.out_in and spare > 0:
                to_cut, spare = to_cut - 1, spare - entrant.is_in
                entrant.out_in = cup.round

    def scores(self, entrant: Entrant) -> list[int | None]:
        is_on = self.cup.round > 0 and self.cup.next_at_ms is None
        return padded(entrant.scores, self.cup.round - is_on)

    def _is_time_to_call(self, now_ms: int) -> bool:
        cup = self.cup
        has_next = cup.status == "running" and cup.round < cup.rounds
        return has_next and cup.next_at_ms is not None and now_ms >= cup.next_at_ms


def points_for(runs: Sequence[Run | Try], field: int) -> list[int]:
    """1 for each run that counts, and 1 for each that it beats in a field of this size.

    The rest are struck out, and stand as runs with no card home, so that nobody loses a point by them.
    """
    marks = [(-run.home, run.home_ms) for run in runs]
    order = sorted(marks + [(0, 0)] * (field - len(runs)))
    return [1 + field - bisect_right(order, mark) for mark in marks]


def padded(scores: list[int | None], rounds: int) -> list[int | None]:
    return scores + [None] * (rounds - len(scores))
