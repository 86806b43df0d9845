"""A sealed deal is a secret seed, a window, and one counted try for each player.

It closes to new tries when the window ends, and opens once the last try has ended too. Until then none of its
races has a replay. A room races it when its `Deal.contest` is the sealed deal's id.

Each try has a deadline, which its room never plays past. So a try whose race is lost holds the deal up only
until then.
"""

from collections.abc import Collection, Sequence

from sqlalchemy import bindparam, func, select

from impatience_protocol.errors import Code, Refused
from impatience_server.database.transaction import Transaction
from impatience_server.records.players import FOR_GOOD, keep
from impatience_server.records.race_record import RaceRecord
from impatience_server.records.tables import sealed_deals, tries
from impatience_server.room.events import Deal, EarlierTry, Lobby
from impatience_server.room.names import Namer

NOT_YET = FOR_GOOD  # as the time at which one closes, until its owner closes it
OUTAGE_MS = 600_000  # how much of an outage a try is given back, unless its owner sets the deadline

_SKEW_MS = 2000  # between nodes' readings of the clock, one of which may still be beginning a try
_SEED = select(sealed_deals.c.seed).where(sealed_deals.c.id == bindparam("deal"))


def seed_of(tx: Transaction, deal: str) -> str | None:
    seed: str | None = tx.scalar(_SEED, {"deal": deal})
    return seed


def opens_at_ms(tx: Transaction, deal: str) -> int | None:
    """When the deal opens, unless another try begins or ends first."""
    at_ms: int | None = tx.scalar(select(sealed_deals.c.opens_at_ms).where(sealed_deals.c.id == deal))
    return at_ms


def seal(tx: Transaction, deal: str, seed: str, closes_at_ms: int = NOT_YET) -> str:
    """Makes a sealed deal unless it is there, and returns the seed that it has."""
    if known := seed_of(tx, deal):
        return known
    times = {"closes_at_ms": closes_at_ms, "opens_at_ms": closes_at_ms + _SKEW_MS}
    tx.insert(sealed_deals, [{"id": deal, "seed": seed, **times}])
    return seed


def close(tx: Transaction, deal: str) -> None:
    """Takes no more tries. The deal opens now, or when the last that is under way has ended."""
    # Not the time now, since it must be closed by every node's reading of the clock.
    tx.execute(sealed_deals.update().where(sealed_deals.c.id == deal).values(closes_at_ms=0))
    _set_opening(tx, deal)


def still_sealed(tx: Transaction, deals: Collection[str | None]) -> set[str]:
    if not any(deals):
        return set()
    is_sealed = sealed_deals.c.id.in_(list(filter(None, deals))), sealed_deals.c.opens_at_ms > tx.now_ms
    return set(tx.scalars(select(sealed_deals.c.id).where(*is_sealed)))


def begin_try(
    tx: Transaction,
    deal: str,
    lobby: Lobby,
    race: str,
    epoch: str,
    *,
    beside: Sequence[RaceRecord] = (),
    deadline_at_ms: int = 0,
) -> Deal:
    """Spends the try of a room's one racer, before any card is shown, and returns what the room is to race.

    It `is_practice` if the try was spent before. A room may ask twice as it deals. But in another `epoch` of
    the live store, it may have shown the cards and been rolled back, so the try stays spent.
    The earlier tries that are given run `beside` this one, as progress only.
    """
    sealed = tx.execute(sealed_deals.select().where(sealed_deals.c.id == deal)).one()
    if tx.now_ms >= sealed.closes_at_ms:
        raise Refused(Code.SEALED, "That deal has closed.")
    racer, settings = lobby.members[0], lobby.settings
    length_ms = round((settings.countdown_s + settings.time_limit_s) * 1000)
    deadline_at_ms = deadline_at_ms or tx.now_ms + length_ms + OUTAGE_MS
    spent = tx.execute(tries.select().where(tries.c.deal == deal, tries.c.player == racer.player)).first()
    counts = spent is None or (spent.room, spent.epoch, spent.race) == (lobby.code, epoch, None)
    if counts and keep(tx, [racer.player]):
        where = {"room": lobby.code, "epoch": epoch, "deadline_at_ms": deadline_at_ms}
        tx.upsert(tries, [{"deal": deal, "player": racer.player, **where}])
        _set_opening(tx, deal)
    namer = Namer([racer.name])
    earlier = tuple(_progress(record, namer) for record in beside)
    return Deal(race, sealed.seed, deal, deadline_at_ms, is_practice=not counts, earlier=earlier)


def end_try(tx: Transaction, deal: str, player: str, room: str, race: str) -> bool:
    """Makes this race the player's try, if they began it in that room and no other race has ended it."""
    theirs = tries.c.deal == deal, tries.c.player == player, tries.c.room == room, tries.c.race.is_(None)
    if not tx.execute(tries.update().where(*theirs).values(race=race)).rowcount:
        return False
    _set_opening(tx, deal)
    return True


def _set_opening(tx: Transaction, deal: str) -> None:
    under_way = tries.c.deal == deal, tries.c.race.is_(None)
    last_at_ms = tx.scalar(select(func.max(tries.c.deadline_at_ms)).where(*under_way)) or 0
    this = sealed_deals.c.id == deal
    closes_at_ms = tx.scalar(select(sealed_deals.c.closes_at_ms).where(this)) or 0
    tx.execute(sealed_deals.update().where(this).values(opens_at_ms=max(closes_at_ms, last_at_ms) + _SKEW_MS))


def _progress(record: RaceRecord, namer: Namer) -> EarlierTry:
    assert record.result
    run, own = record.replay.racers[0], next(s for s in record.result.standings if s.seat == 0)
    ended_ms = max(record.ended_at_ms - record.replay.started_at_ms - own.credit_ms, own.home_ms)
    who = record.players[0] or "", namer.unused(run.name), run.kind
    return EarlierTry(*who, own.timeline, own.status, ended_ms, own.moves, own.credit_ms)
