"""What a tournament asks of its format. A format keeps no state of its own."""

from abc import ABC, abstractmethod
from collections.abc import Container

from impatience_protocol.tournaments import Stage
from impatience_server.features.tournaments.state import Entrant, Match, Tournament

Groups = list[list[Entrant]]


class Format(ABC):
    name = ""
    scores_label = ""
    shares_deal = False  # all the rooms of a call race one deal, and are scored together
    is_continuous = False  # it has no rounds: it needs no field to start, and chooses rivals among the free

    def __init__(self, cup: Tournament) -> None:
        self.cup = cup
        self.settings = cup.settings

    @abstractmethod
    def takes_latecomers(self) -> bool: ...

    @abstractmethod
    def rules(self) -> list[str]: ...

    @abstractmethod
    def progress(self) -> str:
        """Says what is going on once it has begun. It reads only the tournament's own row."""

    def round_name(self, round: int) -> str:
        return ""

    @abstractmethod
    def begin(self, now_ms: int) -> None: ...

    @abstractmethod
    def is_due(self, now_ms: int) -> bool:
        """Whether `advance` has anything to do."""

    @abstractmethod
    def advance(self, now_ms: int) -> bool:
        """Does whatever needs no race, and returns whether the tournament is decided."""

    @abstractmethod
    def groups(self, present: Container[int], now_ms: int) -> Groups:
        """Whom to call to which rooms now."""

    def called(self, matches: list[Match], now_ms: int) -> None:
        self.cup.next_at_ms = None

    def end_round(self, now_ms: int) -> None:
        """Does what the organiser's word does, besides stopping the races that are on."""
        self.cup.ends_at_ms = None

    def lost(self, now_ms: int) -> None:  # noqa: B027
        """Sees to it that what the live store has lost is called again."""

    @abstractmethod
    def tally(self, matches: list[Match]) -> None:
        """Adds the points of matches that are scored together. A recount calls it again."""

    @abstractmethod
    def scored(self, matches: list[Match], now_ms: int) -> None:
        """Acts on those matches, once: cuts, knocks out, or starts a break."""

    def recounted(self) -> None:  # noqa: B027
        """Sets any points that follow from the tallies as a whole."""

    def scores(self, entrant: Entrant) -> list[int | None]:
        return entrant.scores

    def bracket(self, names: dict[int, str]) -> list[Stage]:
        return []

    def _after_break(self, now_ms: int, most_s: float = float("inf")) -> int:
        """When a break that begins now ends. In a pause it begins with the pause, and is moved on with it."""
        return (self.cup.paused_at_ms or now_ms) + round(min(self.settings.break_s, most_s) * 1000)

    def _winner(self, match: Match) -> Entrant | None:
        """Of two: whoever did better, or alone came to race."""
        runs, came = self.cup.counted_runs(match), () if match.runs else match.ready or ()
        one, other = (
            (runs[n].home, -runs[n].home_ms) if n in runs else (-1, n in came) for n in match.entrants
        )
        return None if one == other else self.cup.entrants[match.entrants[other > one]]
