"""A sealed deal is a secret seed, a window, and one counted try for each player.

It closes to new tries when the window ends, and opens once the last try has ended too. Until then none of its
races has a replay. A room races it when its `Deal.contest` is the sealed deal's id.
"""

from collections.abc import Collection

from sqlalchemy import select

from impatience_protocol.errors import Code, Refused
from impatience_server.database.transaction import Transaction
from impatience_server.records.players import FOR_GOOD, keep
from impatience_server.records.tables import sealed_deals, tries

NOT_YET = FOR_GOOD  # as the time at which one closes or opens, until its owner sets that


def seed_of(tx: Transaction, deal: str) -> str | None:
    seed: str | None = tx.scalar(select(sealed_deals.c.seed).where(sealed_deals.c.id == deal))
    return seed


def seal(
    tx: Transaction, deal: str, seed: str, closes_at_ms: int = NOT_YET, opens_at_ms: int = NOT_YET
) -> str:
    """Makes a sealed deal unless it is there, and returns the seed that it has."""
    if known := seed_of(tx, deal):
        return known
    tx.insert(
        sealed_deals, [{"id": deal, "seed": seed, "closes_at_ms": closes_at_ms, "opens_at_ms": opens_at_ms}]
    )
    return seed


def open_now(tx: Transaction, deal: str) -> None:
    is_sealed = sealed_deals.c.id == deal, sealed_deals.c.opens_at_ms > tx.now_ms
    # Nodes' readings of the clock differ a little, and it must be open on all of them.
    tx.execute(sealed_deals.update().where(*is_sealed).values(closes_at_ms=0, opens_at_ms=0))


def still_sealed(tx: Transaction, deals: Collection[str | None]) -> set[str]:
    if not any(deals):
        return set()
    is_sealed = sealed_deals.c.id.in_(list(filter(None, deals))), sealed_deals.c.opens_at_ms > tx.now_ms
    return set(tx.scalars(select(sealed_deals.c.id).where(*is_sealed)))


def begin_try(tx: Transaction, deal: str, player: str, room: str, epoch: str) -> bool:
    """Spends the player's try, before any card is shown. Returns whether this room holds it.

    A room may ask twice as it deals. But in another `epoch` of the live store, it may have shown the cards
    and been rolled back, so the try stays spent.
    """
    if (
        tx.now_ms
        >= tx.execute(select(sealed_deals.c.closes_at_ms).where(sealed_deals.c.id == deal)).scalar_one()
    ):
        raise Refused(Code.SEALED, "That deal has closed.")
    spent = tx.execute(tries.select().where(tries.c.deal == deal, tries.c.player == player)).first()
    if spent is None and keep(tx, [player]):
        tx.insert(tries, [{"deal": deal, "player": player, "room": room, "epoch": epoch}])
    return spent is None or (spent.room, spent.epoch, spent.race) == (room, epoch, None)


def end_try(tx: Transaction, deal: str, player: str, room: str, race: str) -> bool:
    """Makes this race the player's try, if they began it in that room and no other race has ended it."""
    theirs = tries.c.deal == deal, tries.c.player == player, tries.c.room == room, tries.c.race.is_(None)
    return bool(tx.execute(tries.update().where(*theirs).values(race=race)).rowcount)
