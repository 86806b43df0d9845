"""Head to head, seeded by rating. The bracket follows from the seeds, and from who went out when."""

from collections.abc import Container

from impatience_protocol.tournaments import Side, Stage, Tie
from impatience_server.features.tournaments.formats.format import Format, Groups
from impatience_server.features.tournaments.state import Entrant, Match

_BETWEEN_RACES_S = 5
_SPARE_RACES = 2  # in a tie, for those that are drawn
_NAMES = {1: "Final", 2: "Semi-finals", 4: "Quarter-finals"}

Sides = list[Entrant | None]


def seeding(size: int) -> list[int]:
    """Seeds down a bracket, so that the best two can meet only in the final, and byes go to the best."""
    return [1] if size == 1 else [each for seed in seeding(size // 2) for each in (seed, size + 1 - seed)]


class Knockout(Format):
    name = "knockout"

    def takes_latecomers(self) -> bool:
        return False

    def rules(self) -> list[str]:
        best_of = self.settings.best_of
        return [
            f"Head to head, {'in one race' if best_of == 1 else f'best of {best_of}'}, and the loser is out.",
            "Seeds go by rating, and the best have any byes. Each round that you get through is a point.",
            "A drawn race is raced again, twice at most. A tie that is then level goes to the better seed.",
        ]

    def progress(self) -> str:
        name = self.round_name(self.cup.round).lower()
        return (
            f"The {name} {'are' if name.endswith('s') else 'is'} {'next' if self.cup.next_at_ms else 'on'}."
        )

    def round_name(self, round: int) -> str:
        ties = 1 << (self.cup.rounds - round)
        return _NAMES.get(ties, f"Round of {2 * ties}")

    def begin(self, now_ms: int) -> None:
        cup = self.cup
        seeded = sorted(cup.still_in(), key=lambda entrant: (-entrant.rating, entrant.number))
        for seed, entrant in enumerate(seeded, 1):
            entrant.seed = seed
        for entrant in cup.entrants.values():
            entrant.out_in = 0 if entrant.seed else 1
        cup.round, cup.rounds, cup.next_at_ms = 1, (len(seeded) - 1).bit_length(), now_ms

    def is_due(self, now_ms: int) -> bool:
        return any(not side.is_in for tie in self._due(now_ms) for side in tie)

    def advance(self, now_ms: int) -> bool:
        cup = self.cup
        while True:
            for tie in self._due(now_ms):
                if not all(side.is_in for side in tie):
                    self._decide(tie)
            is_round_over = not self._undecided()
            if not is_round_over or cup.round == cup.rounds:
                self.recounted()
                return is_round_over
            cup.round, cup.next_at_ms = cup.round + 1, self._after_break(now_ms)

    def groups(self, present: Container[int], now_ms: int) -> Groups:
        return [tie for tie in self._due(now_ms) if all(side.is_in for side in tie)]

    def tally(self, matches: list[Match]) -> None:
        [match] = matches
        if winner := self._winner(match):
            wins = winner.wins + [0] * (match.round - len(winner.wins))
            winner.wins = [*wins[:-1], wins[-1] + 1]

    def scored(self, matches: list[Match], now_ms: int) -> None:
        [match], best_of = matches, self.settings.best_of
        tie = self.cup.called_to(match)
        for side in tie:
            side.tie_races += 1
            side.free_at_ms = self._after_break(now_ms, _BETWEEN_RACES_S)
        is_won = any(_wins(side, match.round) > best_of // 2 for side in tie)
        if is_won or tie[0].tie_races >= best_of + _SPARE_RACES or not match.ready:
            self._decide(tie)

    def bracket(self, names: dict[int, str]) -> list[Stage]:
        def drawn(sides: Sides, round: int) -> Tie:
            shown = [
                Side(e.shown_player, names[e.number], e.seed, _wins(e, round)) if e else None for e in sides
            ]
            winner = self._deserved(sides, round) if round == self.cup.rounds else self._through(sides, round)
            return Tie(shown, sides.index(winner) if winner else None, bye=bool(winner) and None in sides)

        return [
            Stage(self.round_name(round), [drawn(sides, round) for sides in ties])
            for round, ties in enumerate(self._stages(), 1)
        ]

    def _stages(self) -> list[list[Sides]]:
        by_seed = {entrant.seed: entrant for entrant in self.cup.entrants.values()}
        column, stages = [by_seed.get(seed) for seed in seeding(2**self.cup.rounds)], []
        for round in range(1, self.cup.rounds + 1):
            stages.append([column[line : line + 2] for line in range(0, len(column), 2)])
            column = [self._through(sides, round) for sides in stages[-1]]
        return stages

    def _through(self, sides: Sides, round: int) -> Entrant | None:
        """Who went on from a tie, if it is decided and anyone did."""
        left = [side for side in sides if side and side.out_in != round]
        return left[0] if len(left) == 1 and round <= self.cup.round else None

    def _deserved(self, sides: Sides, round: int) -> Entrant | None:
        """Who won a tie by the runs that count now, which a void or a release may have changed since."""
        if through := self._through(sides, round):
            for side in sides:
                if side and not side.forfeited and _wins(side, round) > _wins(through, round):
                    return side
        return through

    def _undecided(self) -> Groups:
        round = self.cup.round
        ties = (
            [side for side in sides if side and side.out_in != round] for sides in self._stages()[round - 1]
        )
        return [tie for tie in ties if len(tie) == 2]

    def _due(self, now_ms: int) -> Groups:
        if self.cup.status != "running" or now_ms < (self.cup.next_at_ms or 0):
            return []
        return [
            tie for tie in self._undecided() if all(e.room is None and e.free_at_ms <= now_ms for e in tie)
        ]

    def _decide(self, tie: list[Entrant]) -> None:
        round = self.cup.round
        winner = max((e for e in tie if e.is_in), key=lambda e: (_wins(e, round), -e.seed), default=None)
        for side in tie:
            side.tie_races = side.free_at_ms = 0
            if side is not winner:
                side.forfeited, side.out_in = not side.is_in, round

    def recounted(self) -> None:
        """Gives each a point for every round before their last tie, and one for that if they won it."""
        for round, ties in enumerate(self._stages(), 1):
            for sides in ties:
                winner = self._deserved(sides, round)
                for side in filter(None, sides):
                    side.points = round - (side is not winner)
                    side.scores = [1] * side.points
                    if side.out_in == round and side is not winner:
                        side.scores = [*side.scores, 0]


def _wins(entrant: Entrant, round: int) -> int:
    return entrant.wins[round - 1] if round <= len(entrant.wins) else 0
