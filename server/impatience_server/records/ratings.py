"""Ratings: one for each player and game, which each rated race changes once."""

import hashlib
from collections.abc import Collection, Mapping
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict, replace
from openskill.models import PlackettLuce
from sqlalchemy import Executable, Row, bindparam

from impatience_protocol.views import RatingChange
from impatience_server.database.transaction import Transaction, statement
from impatience_server.records.race_record import RaceRecord, Share
from impatience_server.records.tables import ratings, runs
from impatience_server.room.policy import TIME_TRIAL
from impatience_server.room.stakes import Stake, stakes

PROVISIONAL_RACES = 10

# The runs that enter the tables of the fastest. No hold is put on a program, so its trials stay out.
IS_FASTEST_ENTRY = runs.c.solve_ms.is_not(None) & (
    (runs.c.rated & runs.c.won) | ((runs.c.mode == TIME_TRIAL) & (runs.c.kind == "person"))
)

_MODEL = PlackettLuce()
_OF_PLAYERS = ratings.select().where(ratings.c.player.in_(bindparam("ids")))


class Rating(Struct):
    """`rivals` has a mark for each of the first few, until there are enough of them."""

    mu: float = _MODEL.mu
    sigma: float = _MODEL.sigma
    races: int = 0
    wins: int = 0
    walkovers: int = 0
    rivals: str = ""
    lacks_rivals: bool = False

    @classmethod
    def of(cls, row: Row[*tuple[Any, ...]]) -> "Rating":
        return cls(row.mu, row.sigma, row.races, row.wins, row.walkovers, row.rivals, row.lacks_rivals)

    @property
    def points(self) -> int:
        return round(1500 + (self.mu - _MODEL.mu) * 40)

    @property
    def provisional(self) -> bool:
        return self.races - self.walkovers < PROVISIONAL_RACES or self.lacks_rivals

    def without(self, share: Share) -> "Rating":
        return Rating(
            self.mu - share.mu,
            min(self.sigma - share.sigma, _MODEL.sigma),
            self.races - 1,
            self.wins - share.won,
            self.walkovers - share.walkover,
            " ".join(mark for mark in self.rivals.split() if mark != share.new_rival),
            self.lacks_rivals or bool(share.new_rival),
        )


class Ratings:
    """Some players' ratings, read at once, and changed in memory until they are saved."""

    def __init__(self, tx: Transaction, players: Collection[str | None]) -> None:
        self._tx = tx
        ids = list(filter(None, players))
        rows = tx.execute(_OF_PLAYERS, {"ids": ids}) if ids else ()
        self._known = {(row.player, row.variant): Rating.of(row) for row in rows}
        self._before = dict(self._known)
        self._changed: dict[tuple[str, str], Rating] = {}

    def of(self, player: str | None, variant: str) -> Rating:
        return self._known.get((player, variant)) or Rating()

    def set(self, player: str, variant: str, rating: Rating) -> None:
        self._known[player, variant] = self._changed[player, variant] = rating

    def count(self, record: RaceRecord) -> None:
        """Rates each racer who has something at stake and has no share yet, and adds it to the record."""
        variant, at_stake, standings = record.replay.variant, _stakes(record), record.replay.standings
        olds = [self.of(record.players[placing.seat], variant) for placing in standings]
        ranks = [p.place if record.quitter is None else 1 + (p.seat == record.quitter) for p in standings]
        news = _MODEL.rate(
            [[_MODEL.rating(old.mu, old.sigma)] for old in olds], ranks=list(map(float, ranks))
        )
        for placing, old, [new] in zip(standings, olds, news, strict=True):
            seat, player = placing.seat, record.players[placing.seat]
            if player is None or at_stake[seat] == "none" or seat in record.shares:
                continue
            is_walkover, mark = at_stake[seat] == "hollow", ""
            won = seat == record.winner and not is_walkover
            after = replace(
                old, races=old.races + 1, wins=old.wins + won, walkovers=old.walkovers + is_walkover
            )
            if not is_walkover or new.mu < old.mu:
                after.mu, after.sigma = new.mu, new.sigma
            if old.provisional and not is_walkover:
                if len(old.rivals.split()) < record.least_rivals and _mark(record) not in old.rivals.split():
                    mark = _mark(record)
                after.rivals = f"{old.rivals} {mark}".strip()
                after.lacks_rivals = len(after.rivals.split()) < record.least_rivals
            change = RatingChange(old.points, after.points, after.provisional)
            record.shares[seat] = Share(
                change, after.mu - old.mu, after.sigma - old.sigma, won, is_walkover, mark
            )
            self.set(player, variant, after)

    def note_trial(self, record: RaceRecord) -> None:
        """Has the racer's best time looked up again, if this is a time trial that they solved."""
        player, variant = record.players[0], record.replay.variant
        if player and record.mode == TIME_TRIAL and record.replay.standings[0].home == 52:
            self.set(player, variant, self.of(player, variant))

    def take_back(self, record: RaceRecord, seat: int) -> None:
        """Undoes a racer's share, if they have one. Later races stand as they were counted."""
        share, player = record.shares.pop(seat, None), record.players[seat]
        if share and player:
            variant = record.replay.variant
            self.set(player, variant, self.of(player, variant).without(share))

    def save(self) -> None:
        """Writes what has changed, with each player's best time. So it comes after their runs are written."""
        rows = [
            {"player": player, "variant": variant, "provisional": rating.provisional, **asdict(rating)}
            | {
                "was_mu": getattr(self._before.get((player, variant)), "mu", None),
                "changed_at_ms": self._tx.now_ms,
            }
            for (player, variant), rating in self._changed.items()
        ]
        if rows:
            self._tx.upsert(ratings, rows)
            self._tx.execute(_set_best_times(), {"ids": [player for player, _ in self._changed]})


def _stakes(record: RaceRecord) -> Mapping[int, Stake]:
    if record.quitter is None:
        return stakes(record.replay.standings, [*record.held, *record.voided], record.idle)
    return {seat: "hollow" if seat == record.quitter else "none" for seat in range(len(record.players))}


def _mark(record: RaceRecord) -> str:
    """Tells one pair from another, and keeps no id of someone who may be erased."""
    return hashlib.sha256("".join(sorted(filter(None, record.players))).encode()).hexdigest()[:6]


@statement
def _set_best_times() -> Executable:
    solves = runs.select().where(
        runs.c.player == ratings.c.player, runs.c.variant == ratings.c.variant, IS_FASTEST_ENTRY
    )
    fastest = solves.order_by(runs.c.solve_ms, runs.c.race).limit(1)
    best_ms, best_race = (fastest.with_only_columns(c).scalar_subquery() for c in runs.c["solve_ms", "race"])
    theirs = ratings.c.player.in_(bindparam("ids", expanding=True))
    return ratings.update().where(theirs).values(best_ms=best_ms, best_race=best_race)
