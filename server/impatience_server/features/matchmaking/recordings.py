"""Recorded matches: two players race one sealed deal at different times.

The first racer's run waits as a recording. When a rival has raced it, the two runs are recorded as one race,
which is rated, held, voided and replayed as a live match is.

Who may meet a recording is fixed as its cards are shown, so that nobody chooses a rival knowing their result.
"""

from typing import Any, NamedTuple

from msgspec.structs import replace
from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    ColumnElement,
    ForeignKey,
    Index,
    Integer,
    Row,
    Text,
    exists,
    func,
    select,
)

from impatience_protocol.replay import Placing
from impatience_server.database.schema import required
from impatience_server.database.transaction import Transaction
from impatience_server.features.matchmaking import results
from impatience_server.features.matchmaking.meetings import SCHEMA, add_meetings, count_meetings, pair_of
from impatience_server.live.owner import NoDeal
from impatience_server.records import races, sealed_deals, tables
from impatience_server.records.events import PlayerErased, RaceAmended, RacesEnding, RacesRecorded, Sweep
from impatience_server.records.players import DAY_MS, is_listed, keep
from impatience_server.records.race_record import RaceRecord
from impatience_server.records.ratings import Ratings
from impatience_server.records.tables import blocks, player_column, tries
from impatience_server.room import stakes
from impatience_server.room.events import Deal, Lobby
from impatience_server.room.race import LOST

MOST_WAITING = 3  # for each player
LAPSE_DAYS = 7
FIRST_GAP = 200  # rating points
GAP_PER_HOUR = 25  # of a recording's wait

FULL = f"You have {MOST_WAITING} recordings waiting for rivals, and there is none for you to race."
WAITING = "Your run is recorded, and its deal is sealed. You will hear the result when a rival has raced it."
WITHDRAWN = "Your rival's recording has been withdrawn, so this race is unrated."

_PREFIX = "match:"  # of the sealed deal's id
_CONSIDERED = 500  # of those that fit, oldest first
_SWEPT_AT_ONCE = 200

# From when its cards are shown until it is met or lapses. `rating` and `settled` are as they were then.
recordings = SCHEMA.table(
    "recordings",
    Column("deal", Text, ForeignKey("sealed_deals.id"), primary_key=True),
    player_column(),
    required("variant", Text),
    required("rated", Boolean),
    required("rating", Integer),
    required("settled", Boolean),
    required("begun_at_ms", BigInteger),
    Column("race", Text),  # once the run is on record
    Index("recordings_of_player", "player"),
    Index("recordings_by_age", "variant", "begun_at_ms"),
)

recording_blocks = SCHEMA.table(
    "recording_blocks",
    Column("deal", Text, ForeignKey("recordings.deal", ondelete="CASCADE"), primary_key=True),
    player_column("blocked", primary_key=True),
    Index("recording_blocks_by_blocked", "blocked"),
)


class Seeker(NamedTuple):
    """A player who wants a recorded match. `rated_per_pair` is the server's cap on a day's meetings."""

    player: str
    variant: str
    rated: bool
    rated_per_pair: int


def can_race(tx: Transaction, seeker: Seeker) -> bool:
    return _may_record(tx, seeker.player) or bool(_that_fit(tx, seeker))


def begin(
    tx: Transaction, seeker: Seeker, lobby: Lobby, race: str, epoch: str, draw: float, seed: str | None
) -> Deal | None:
    """Commits the seeker to a race: against the recording that `draw`, in [0, 1), picks, or else on `seed`.

    Returns None if it needs a seed and was given none.
    """
    own = tries.c.player == seeker.player, tries.c.room == lobby.code, tries.c.race.is_(None)
    recording = tx.execute(
        recordings.select().join(tries, tries.c.deal == recordings.c.deal).where(*own)
    ).first()
    if recording is None and (fitting := _that_fit(tx, seeker)):
        recording = fitting[int(draw * len(fitting))]
        if seeker.rated:
            add_meetings(tx, [(pair_of([seeker.player, recording.player]), lobby.code, DAY_MS)])
    if recording:
        deal, beside = recording.deal, [races.find(tx, recording.race)] if recording.race else []
    elif not _may_record(tx, seeker.player):
        raise NoDeal(FULL)
    elif seed is None:
        return None
    else:
        deal, beside = _start_recording(tx, seeker, _PREFIX + race, seed), []
    dealt = sealed_deals.begin_try(tx, deal, lobby, race, epoch, beside=beside)
    if dealt.is_practice:
        raise NoDeal(LOST)
    return dealt


def _is_being_raced(tx: Transaction, *conditions: ColumnElement[bool]) -> ColumnElement[bool]:
    under_way = tries.c.race.is_(None), tries.c.deadline_at_ms > tx.now_ms
    return exists().where(tries.c.deal == recordings.c.deal, *under_way, *conditions)


def _is_unlapsed(tx: Transaction) -> ColumnElement[bool]:
    return recordings.c.begun_at_ms > tx.now_ms - LAPSE_DAYS * DAY_MS


def _may_record(tx: Transaction, player: str) -> bool:
    waits = recordings.c.race.is_not(None) | _is_being_raced(tx)
    waiting = select(func.count()).where(recordings.c.player == player, waits, _is_unlapsed(tx))
    return tx.execute(waiting).scalar_one() < MOST_WAITING


def _that_fit(tx: Transaction, seeker: Seeker) -> list[Row[*tuple[Any, ...]]]:
    """The recordings that the seeker may meet. How a run went plays no part in it."""
    player, recording = seeker.player, recordings.c
    rating = Ratings(tx, [player]).of(player, seeker.variant)
    gap = FIRST_GAP + (tx.now_ms - recording.begun_at_ms) // (3_600_000 // GAP_PER_HOUR)
    query = recordings.select().where(
        recording.variant == seeker.variant,
        recording.rated == seeker.rated,
        recording.race.is_not(None),
        _is_unlapsed(tx),
        func.abs(recording.rating - rating.points) <= gap,
        is_listed(recording.player),
        ~_is_being_raced(tx),
        ~exists().where(tries.c.deal == recording.deal, tries.c.player == player),
        ~exists().where(recording_blocks.c.deal == recording.deal, recording_blocks.c.blocked == player),
        ~exists().where(blocks.c.player == player, blocks.c.blocked == recording.player),
    )
    if rating.provisional:
        query = query.where(~recording.settled)
    oldest = query.order_by(recording.begun_at_ms, recording.deal).limit(_CONSIDERED)
    found = tx.execute(oldest, {"now_ms": tx.now_ms}).all()
    met = count_meetings(tx, [pair_of([player, row.player]) for row in found])
    return [
        row
        for row, times in zip(found, met, strict=True)
        if not seeker.rated or times < seeker.rated_per_pair
    ]


def _start_recording(tx: Transaction, seeker: Seeker, deal: str, seed: str) -> str:
    player = seeker.player
    if not keep(tx, [player]):
        raise NoDeal("This player has been deleted.")
    rating = Ratings(tx, [player]).of(player, seeker.variant)
    sealed_deals.seal(tx, deal, seed, tx.now_ms + LAPSE_DAYS * DAY_MS)
    terms = {"variant": seeker.variant, "rated": seeker.rated, "begun_at_ms": tx.now_ms}
    form = {"rating": rating.points, "settled": not rating.provisional}
    tx.insert(recordings, [{"deal": deal, "player": player, **terms, **form}])
    blocked = tx.scalars(select(blocks.c.blocked).where(blocks.c.player == player))
    tx.insert(recording_blocks, [{"deal": deal, "blocked": other} for other in blocked])
    return deal


def _remove(tx: Transaction, *conditions: ColumnElement[bool]) -> None:
    """Takes recordings away. Each deal opens once nobody is racing it."""
    for deal in tx.scalars(recordings.delete().where(*conditions).returning(recordings.c.deal)).all():
        sealed_deals.close(tx, deal)


def _is_of_a_match(race: RaceRecord) -> bool:
    return (race.sealed_deal or "").startswith(_PREFIX)


@SCHEMA.on(RacesEnding)
def _complete(tx: Transaction, ending: RacesEnding) -> None:
    for race in filter(_is_of_a_match, ending.races):
        if race.was_lost or race.result is None:  # a lost race counts for nothing, so a recording waits on
            continue
        own = next(standing for standing in race.result.standings if standing.seat == 0)
        if len(race.result.standings) == 1:
            own.note = f"{own.note} {WAITING}" if own.note else WAITING
            continue
        # If this race was too long on its way here, the recording has gone to someone else.
        is_its = recordings.c.deal == race.sealed_deal, ~_is_being_raced(tx, tries.c.room != race.room)
        if recording := tx.execute(recordings.select().where(*is_its)).first():
            first = races.find(tx, recording.race)
            _join(race, first, rated=recording.rated)
            races.supersede(tx, first, race.id)
            _remove(tx, recordings.c.deal == recording.deal)
        else:
            alone = replace(own, place=1, note=WITHDRAWN)
            race.result = replace(race.result, standings=[alone], rated=False, winner=None)


def _join(race: RaceRecord, first: RaceRecord, *, rated: bool) -> None:
    """Makes the first racer's run seat 1 of the second's race."""
    assert race.result
    result, replay = race.result, race.replay
    race.commands = [race.pace(0).commands, first.pace(0).commands]
    replay.racers.append(replace(first.replay.racers[0], player=None))
    race.players.append(first.players[0])
    race.held += [1] if first.held else []
    race.idle += [1] if first.idle else []
    race.earlier, race.timed = {1: first.id}, not first.outage_ms
    race.rated, race.winner, race.fair, race.public = rated, result.winner, True, True
    replay.standings = [
        Placing(s.seat, replay.racers[s.seat].name, s.place, s.home, s.home_ms, s.status, s.credit_ms)
        for s in result.standings
    ]
    at_stake = stakes.stakes(result.standings, race.held, race.idle) if rated else {}
    for standing in result.standings:
        standing.held = standing.seat in race.held
        standing.note = stakes.note(standing, at_stake.get(standing.seat), in_event=False)
    result.seed = replay.seed


@SCHEMA.on(RacesRecorded)
def _offer_first_runs(tx: Transaction, recorded: RacesRecorded) -> None:
    for race in filter(_is_of_a_match, recorded.races):
        is_its = recordings.c.deal == race.sealed_deal, recordings.c.player == race.players[0]
        if race.entered and not race.voided:
            tx.execute(recordings.update().where(*is_its).values(race=race.id))
        else:
            _remove(tx, *is_its)


@SCHEMA.on(RaceAmended)
def _withdraw_void(tx: Transaction, amended: RaceAmended) -> None:
    if _is_of_a_match(race := amended.race) and race.voided:
        _remove(tx, recordings.c.deal == race.sealed_deal, recordings.c.race == race.id)


@SCHEMA.on(PlayerErased)
def _withdraw_erased(tx: Transaction, erased: PlayerErased) -> None:
    _remove(tx, recordings.c.player == erased.player)


@SCHEMA.on(Sweep)
def _lapse(tx: Transaction, _: Sweep) -> None:
    is_open = tables.sealed_deals.c.opens_at_ms <= tx.now_ms
    lapsed = tx.execute(
        recordings.select().join(tables.sealed_deals).where(is_open).limit(_SWEPT_AT_ONCE)
    ).all()
    results.announce(tx, [results.Due(row.player, row.race) for row in lapsed if row.race])
    _remove(tx, recordings.c.deal.in_([row.deal for row in lapsed]))
