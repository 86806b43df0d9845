"""Chooses a store, opens it, and checks that this version can read it."""

import secrets
from pathlib import Path

import platformdirs

from impatience_server.store.contract import Expect, Listener, Put, Store, StoreDown
from impatience_server.store.sqlite import SqliteStore

FORMAT = 1  # of all that is stored: keys, tables, records and events
FORMAT_SHELF = "format"


def choose_store(redis_url: str | None, data_dir: Path | None) -> Store:
    node = secrets.token_hex(4)
    if redis_url:
        from impatience_server.store.redis import RedisStore  # slow to import, and a laptop can do without

        return RedisStore(node, redis_url)
    return SqliteStore(node, (data_dir or platformdirs.user_data_path("impatience")) / "impatience.sqlite3")


async def open_store(store: Store, listener: Listener | None = None) -> None:
    await store.open(listener)
    await store.commit(FORMAT_SHELF, [Expect("version", None), Put("version", str(FORMAT))])
    [found] = await store.get(FORMAT_SHELF, ["version"])
    if found != str(FORMAT):
        raise StoreDown(
            f"The stored data is of format {found}, written by a newer Impatience. This one reads format"
            f" {FORMAT}: update it, or give it another store."
        )
