"""Short-lived copies of the accounts of players who were lately connected.

One is believed only while the database is down, and only if the live store has not rolled back since.
"""

from collections.abc import Collection

from impatience_server.live.store.buckets import put, read
from impatience_server.live.store.contract import Delete, Store
from impatience_server.records.players import Account

SESSION_MS = 600_000

_BUCKET = "sessions"


async def save(store: Store, accounts: Collection[Account]) -> None:
    epoch = await store.epoch()
    await store.commit(_BUCKET, [put(account.id, (epoch, account), SESSION_MS) for account in accounts])


async def forget(store: Store, players: Collection[str]) -> None:
    await store.commit(_BUCKET, [Delete(player) for player in players])


async def find(store: Store, player: str) -> Account | None:
    found = (await read(store, _BUCKET, player, tuple[str, Account])).value
    return found[1] if found and found[0] == await store.epoch() else None
