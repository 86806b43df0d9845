"""A tournament as data: its row, its entrants and its open matches.

The fields of each class are the columns of its table, in order, and then what is looked up when it is loaded.
A list is replaced and never changed in place, so that saving can tell which rows have changed.
"""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal, NamedTuple

from impatience_protocol.tournaments import TournamentSettings
from impatience_protocol.views import Kind
from impatience_server.room.names import Namer

Status = Literal["open", "running", "paused", "finished", "cancelled"]


class Account(NamedTuple):
    """A player as they are now."""

    player: str
    name: str
    kind: Kind = "person"
    rating: float = 0
    is_banned: bool = False
    is_moderator: bool = False


@dataclass(slots=True, eq=False)
class Entrant:
    number: int  # in the order of entering
    player: str | None  # None once they are deleted
    room: str | None = None  # that they are called to
    has_left: bool = False
    is_removed: bool = False
    missed: int = 0  # races in a row, up to their last
    free_at_ms: int = 0  # they are not called before then. In a league, the deadline of a try that is on.
    last_rival: int | None = None
    seed: int = 0  # in a bracket
    tie_races: int = 0  # in their present tie
    out_in: int = 0  # the round in which they were cut or knocked out
    forfeited: bool = False  # they were knocked out by not being there
    # The tally, which `life.recount` can work out again from the matches.
    calls: int = 0
    races: int = 0
    points: int = 0
    home: int = 0
    time_ms: int = 0
    scores: list[int | None] = field(default_factory=list)
    wins: list[int] = field(default_factory=list)  # in each tie
    tried: int = 0  # the last round of a league whose cards they were shown
    account: Account | None = None

    @property
    def rating(self) -> float:
        return self.account.rating if self.account else 0

    @property
    def is_banned(self) -> bool:
        return self.account is not None and self.account.is_banned

    @property
    def shown_player(self) -> str | None:
        return None if self.is_banned else self.player

    @property
    def is_listed(self) -> bool:
        return not (self.is_removed or self.is_banned)

    @property
    def is_in(self) -> bool:
        return self.player is not None and self.is_listed and not (self.has_left or self.out_in)


class Run(NamedTuple):
    entrant: int
    seat: int
    home: int
    home_ms: int
    stands: bool = True  # it is neither held nor void


class Try(NamedTuple):
    """An entrant's run in a round of a league."""

    number: int
    race: str
    home: int
    home_ms: int
    stands: bool  # it is neither held nor void


@dataclass(slots=True, eq=False)
class Match:
    """One room's race. Entrants are given by number."""

    number: int
    round: int
    room: str
    watch_code: str
    entrants: list[int]
    called_at_ms: int
    epoch: str  # the live store's, when the room was opened
    ready: list[int] | None = None  # once it has gathered
    starts_at_ms: int | None = None  # once it may be dealt
    is_stopped: bool = False
    is_off: bool = False  # it counts for nothing, and its room is to be closed
    race: str | None = None
    runs: list[Run] | None = None  # once it is over. With none, there was no race.
    forfeits: list[int] = field(default_factory=list)  # who was banned by the time that it was scored
    scored: int | None = None  # its turn among those that are

    @property
    def is_on(self) -> bool:
        return self.runs is None and not self.is_off

    @property
    def is_gathering(self) -> bool:
        return self.is_on and self.ready is None


@dataclass(slots=True, eq=False)
class Tournament:
    code: str
    watch_code: str
    settings: TournamentSettings
    organiser: str | None  # None for one that the operator has scheduled, and once they are deleted
    active_at_ms: int
    status: Status = "open"
    version: int = 0
    round: int = 0
    rounds: int = 0
    called: int = 0  # matches so far
    scored: int = 0
    next_at_ms: int | None = None  # when the break ends, while there is one
    ends_at_ms: int | None = None  # when time is up, until it is
    paused_at_ms: int | None = None
    ended_at_ms: int | None = None
    deal: str | None = None  # the sealed deal that the matches share
    co_organiser: str | None = None
    entries_closed: bool = False
    successor: str | None = None  # the code of the one that repeats it
    schedule: str | None = None  # the key of the schedule that it repeats by
    seed: str | None = None
    organiser_account: Account | None = None
    co_organiser_account: Account | None = None
    entrants: dict[int, Entrant] = field(default_factory=dict)
    by_player: dict[str, Entrant] = field(default_factory=dict)
    matches: dict[str, Match] = field(default_factory=dict)  # by room, until they are scored
    blocks: set[tuple[str | None, str | None]] = field(default_factory=set)  # between entrants
    just_scored: list[Match] = field(default_factory=list)  # since it was loaded
    needs_recount: bool = False
    rounds_to_score: set[int] = field(default_factory=set)  # of a league, whose tries have changed
    loaded_at_ms: int = 0

    @property
    def is_over(self) -> bool:
        return self.status in ("finished", "cancelled")

    @property
    def has_organiser(self) -> bool:
        return any(not account.is_banned for account in self.organisers)

    @property
    def organisers(self) -> list[Account]:
        return [account for account in (self.organiser_account, self.co_organiser_account) if account]

    @property
    def is_league(self) -> bool:
        return self.settings.format == "league"

    def is_run_by(self, player: str) -> bool:
        return player in (self.organiser, self.co_organiser)

    def add(self, entrant: Entrant) -> None:
        self.entrants[entrant.number] = entrant
        if entrant.player:
            self.by_player[entrant.player] = entrant

    def drop(self, entrant: Entrant) -> None:
        del self.entrants[entrant.number]
        self.by_player.pop(entrant.player or "", None)

    def table(self) -> list[Entrant]:
        """Best first. Those who have had no race have no place, and come last."""
        listed = [entrant for entrant in self.entrants.values() if entrant.is_listed]
        return sorted(listed, key=lambda e: (not e.races, -e.points, -e.home, e.time_ms, e.number))

    def still_in(self) -> list[Entrant]:
        return [entrant for entrant in self.table() if entrant.is_in]

    def called_to(self, match: Match) -> list[Entrant]:
        return [self.entrants[number] for number in match.entrants]

    def unscored(self) -> list[Match]:
        return [match for match in self.matches.values() if not match.is_off]

    def counted_runs(self, match: Match) -> dict[int, Run]:
        """By entrant. The rest are struck out: they score nothing, and beat nobody."""
        return {
            run.entrant: run
            for run in match.runs or ()
            if run.stands and run.entrant not in match.forfeits and not self.entrants[run.entrant].is_removed
        }

    def keeps_apart(self, one: Entrant, other: Entrant) -> bool:
        return (one.player, other.player) in self.blocks or (other.player, one.player) in self.blocks

    def names(self) -> dict[int, str]:
        """By entrant, with namesakes told apart. It leaves out those who are deleted."""
        named = {number: e.account.name for number, e in self.entrants.items() if e.account}
        return dict(zip(named, _told_apart(tuple(named.values())), strict=True))


@lru_cache(maxsize=64)
def _told_apart(names: tuple[str, ...]) -> list[str]:
    return list(map(Namer().unused, names))
