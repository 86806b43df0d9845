"""Each round is a sealed deal that is open for a window, and entrants race it once, when they like.

It has no matches. A round is scored again whenever one of its tries is recorded.
"""

from collections.abc import Container

from impatience_protocol.tournaments import TournamentSettings
from impatience_server.features.tournaments import times
from impatience_server.features.tournaments.formats.format import Format, Groups
from impatience_server.features.tournaments.formats.rounds import padded, points_for
from impatience_server.features.tournaments.state import Entrant, Match, Tournament, Try

_DEAL = "league"
_UNITS_S = {"week": 7 * 86_400, "day": 86_400, "hour": 3600, "minute": 60}


def closes_at_ms(settings: TournamentSettings, number: int) -> int:
    """When a round closes, and the next opens, unless the organiser ends it sooner."""
    length_ms = round(settings.round_s * 1000)
    return times.after(settings.starts_at_ms or 0, length_ms, number, settings.time_zone)


def deal_of(cup: Tournament, round: int) -> str:
    return f"{_DEAL}:{cup.watch_code}:{round}"


def round_of(deal: str | None) -> int | None:
    """The round whose sealed deal this is, if it is a league's."""
    return int(deal.rpartition(":")[2]) if deal and deal.startswith(f"{_DEAL}:") else None


class League(Format):
    name = "league"
    scores_label = "Rounds"

    def __init__(self, cup: Tournament) -> None:
        super().__init__(cup)
        if self.settings.is_challenge:
            self.scores_label = ""

    def takes_latecomers(self) -> bool:
        return self.cup.ends_at_ms is not None

    def rules(self) -> list[str]:
        rounds, best, length = self.settings.rounds, self.settings.best_rounds, _length(self.settings.round_s)
        if self.settings.is_challenge:
            what = f"Everyone races the same secret deal once, whenever they like within {length}."
            scoring = "You score 1 point for racing, and 1 for each racer whom you beat."
        else:
            what = (
                f"Each of {rounds} rounds is a secret deal, open for {length}. Race it once, when you like."
            )
            scoring = "A round scores 1 point for racing, and 1 for each racer whom you beat."
            scoring += f" Your best {best} of them count." if 0 < best < rounds else ""
        tries = "A try counts once its cards are shown. Replays open when the deal has closed for everyone."
        return [what, scoring, tries]

    def progress(self) -> str:
        cup = self.cup
        if cup.ends_at_ms is None:
            return "The last races are finishing."
        return "The challenge is open." if cup.rounds == 1 else f"Round {cup.round} of {cup.rounds} is open."

    def begin(self, now_ms: int) -> None:
        self.cup.rounds = self.settings.rounds
        self._open(1)

    def is_due(self, now_ms: int) -> bool:
        if self.cup.ends_at_ms is None:
            return now_ms >= self._last_try_ends_at_ms()
        return now_ms >= self.cup.ends_at_ms

    def advance(self, now_ms: int) -> bool:
        cup = self.cup
        while cup.ends_at_ms is not None and now_ms >= cup.ends_at_ms:
            self.end_round(now_ms)
        if cup.ends_at_ms is not None:
            return False
        cup.next_at_ms = self._last_try_ends_at_ms()
        return now_ms >= cup.next_at_ms

    def end_round(self, now_ms: int) -> None:
        cup = self.cup
        if cup.round < cup.rounds:
            self._open(cup.round + 1)
        else:
            cup.ends_at_ms = cup.deal = cup.seed = None

    def groups(self, present: Container[int], now_ms: int) -> Groups:
        return []

    def tally(self, matches: list[Match]) -> None: ...

    def scored(self, matches: list[Match], now_ms: int) -> None: ...

    def score_round(self, round: int, tries: list[Try]) -> None:
        """Sets each racer's score for the round, and their totals, from all its tries."""
        entrants = self.cup.entrants
        counted = [one for one in tries if one.stands and not entrants[one.number].is_removed]
        points = dict(zip(counted, points_for(counted, len(tries)), strict=True))
        for one in tries:
            entrant, score = entrants[one.number], points.get(one)
            scores = padded(entrant.scores, round)
            if (was := scores[round - 1]) != score:
                gained = (score is not None) - (was is not None)
                entrant.races += gained
                entrant.home += gained * one.home
                entrant.time_ms += gained * one.home_ms
                scores[round - 1] = score
                best = sorted(filter(None, scores), reverse=True)[: self.settings.best_rounds or None]
                entrant.scores, entrant.points = scores, sum(best)

    def scores(self, entrant: Entrant) -> list[int | None]:
        return padded(entrant.scores, self.cup.round)

    def _open(self, round: int) -> None:
        cup = self.cup
        cup.round, cup.ends_at_ms = round, closes_at_ms(self.settings, round)
        cup.deal, cup.seed = deal_of(cup, round), None  # it is given a seed when someone first races it

    def _last_try_ends_at_ms(self) -> int:
        return max((entrant.free_at_ms for entrant in self.cup.entrants.values() if entrant.is_in), default=0)


def _length(length_s: float) -> str:
    for unit, unit_s in _UNITS_S.items():
        if length_s % unit_s == 0:
            return f"{length_s / unit_s:g} {unit}{'' if length_s == unit_s else 's'}"
    return f"{length_s:g} s"
