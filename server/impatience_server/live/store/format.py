"""The version of the live store's keys, tables, records and events. Every format keeps it in this place."""

from impatience_server.live.store.contract import Expect, Put, Store, StoreDown

FORMAT = 3
FORMAT_BUCKET = "format"
VERSION_KEY = "version"
UPGRADE_KEY = "upgrading"  # holds the old version from the start of an upgrade to the end
DATABASE_KEY = "database"  # holds the id of the database that belongs with this store
WRITES_KEY = "writes"  # and how many writes that is known to have taken


def check_format(found: str | None) -> None:
    if found not in (None, *map(str, range(1, FORMAT + 1))):
        raise StoreDown(
            f"The stored data is of format {found}, written by a newer Impatience. This one reads format"
            f" {FORMAT}: update it, or give it another store."
        )


async def is_behind(store: Store) -> bool:
    """Whether the store needs upgrading. One that is too new is refused."""
    version, upgrading = await store.get(FORMAT_BUCKET, [VERSION_KEY, UPGRADE_KEY])
    check_format(version)
    return upgrading is not None or version not in (None, str(FORMAT))


async def claim_format(store: Store) -> None:
    """Marks an empty store as of this format."""
    if await store.get(FORMAT_BUCKET, [VERSION_KEY]) == [None]:
        await store.commit(FORMAT_BUCKET, [Expect(VERSION_KEY, None), Put(VERSION_KEY, str(FORMAT))])
