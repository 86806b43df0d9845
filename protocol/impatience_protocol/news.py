"""What is happening on a server, for its front page."""

from collections.abc import Sequence
from typing import TypeVar

from msgspec import Struct, field

from impatience_protocol.tournaments import TournamentListing
from impatience_protocol.views import Listing

Line = TypeVar("Line", bound=Struct)


class Counts(Struct):
    """Of the players who are `online`, some are `waiting` for a quick match and some are `racing`."""

    online: int = 0
    waiting: int = 0
    racing: int = 0


class RecentResult(Struct):
    """A public win, or a try at the daily deal. `text` follows the name. `replay` says if it is open."""

    race: str
    seat: int
    variant: str
    ended_at_ms: int
    player: str
    name: str
    text: str
    replay: bool


class News(Struct):
    """`rooms` and `tournaments` are as `get_rooms` and `get_tournaments` give. `results` run newest first."""

    counts: Counts = field(default_factory=Counts)
    rooms: list[Listing] = field(default_factory=list)
    tournaments: list[TournamentListing] = field(default_factory=list)
    results: list[RecentResult] = field(default_factory=list)


class NewsChange(Struct, omit_defaults=True):
    """The parts of the news that changed. In a list, a number stands for that line of the list before."""

    counts: Counts | None = None
    rooms: list[Listing | int] | None = None
    tournaments: list[TournamentListing | int] | None = None
    results: list[RecentResult | int] | None = None

    @classmethod
    def between(cls, old: News, new: News) -> "NewsChange":
        return cls(
            None if new.counts == old.counts else new.counts,
            _shortened(old.rooms, new.rooms),
            _shortened(old.tournaments, new.tournaments),
            _shortened(old.results, new.results),
        )

    def applied_to(self, old: News) -> News:
        return News(
            self.counts or old.counts,
            _restored(old.rooms, self.rooms),
            _restored(old.tournaments, self.tournaments),
            _restored(old.results, self.results),
        )


def _shortened(old: list[Line], new: list[Line]) -> list[Line | int] | None:
    return None if new == old else [old.index(line) if line in old else line for line in new]


def _restored(old: list[Line], lines: Sequence[Line | int] | None) -> list[Line]:
    return old if lines is None else [old[line] if isinstance(line, int) else line for line in lines]
