"""Upgrades a server's data in two steps. It can be killed at any point, and run again.

1. One transaction moves all that lasts into today's tables. Until its last moment, nothing has changed.
2. The live store is cleared of what has moved, and its rooms are brought up to date.
"""

import asyncio
import hashlib
import logging
import os
import tempfile
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from impatience_server.database import migrations
from impatience_server.database.database import Database
from impatience_server.database.engines import without_secrets
from impatience_server.database.exports import Export
from impatience_server.database.transaction import Transaction
from impatience_server.live.directory import fold
from impatience_server.live.store.buckets import put, read
from impatience_server.live.store.contract import Delete, Expect, Found, Put, Store, StoreDown
from impatience_server.live.store.format import (
    DATABASE_KEY,
    FORMAT,
    FORMAT_BUCKET,
    UPGRADE_KEY,
    VERSION_KEY,
    is_behind,
)
from impatience_server.records import tables
from impatience_server.upgrade import format1
from impatience_server.upgrade import old_records as old
from impatience_server.upgrade.conversion import convert, existing_players
from impatience_server.upgrade.events import OldSchedule, OldTournamentLog
from impatience_server.upgrade.staging import Record, Staging, old_database_id

log = logging.getLogger(__name__)

T = TypeVar("T")

_LEASE_MS = 5000
_SILENT_MS = 4000  # as the old formats have it: a node that is quiet for so long is dead
_LOOK_S = 0.25
_OLD_NODE = (
    "The data must be upgraded, and a node of an older Impatience is still running on it."
    " Stop every node, and then start this one again."
)
_TOURNAMENT_LOG = "tournaments:"
_OLD_BUCKETS = {
    "daily", "filing", "link", "name", "outbox", "pair", "pool", "race", "ratings", "schedules",
    "tournament", "tournaments",
}  # fmt: skip
_OLD_PLAYER_KEYS = {"acted", "founded", "link", "race", "races", "record", "totals", "tournaments"}


async def upgrade(store: Store, database: Database) -> None:
    """Upgrades an old live store, with its database. One process does it, and any other waits."""
    lease = Put("lease", store.node, _LEASE_MS)
    while await is_behind(store):
        if not await store.commit(FORMAT_BUCKET, [Expect(lease.key, None), lease]):
            await asyncio.sleep(_LOOK_S)
            continue
        renewing = asyncio.create_task(_renew(store, lease))
        try:
            if await is_behind(store):
                await _upgrade(store, database)
        finally:
            renewing.cancel()
            await store.commit(FORMAT_BUCKET, [Expect(lease.key, lease.value), Delete(lease.key)])


def upgrade_tables(tx: Transaction, expected_id: str | None) -> None:
    """Upgrades any tables of format 2 whose live store has been emptied, or was upgraded before a restore.

    In the first case the database gets a new id. If the old store turns up after all, it is then refused, and
    not cleared of changes that never moved.
    """
    migrations.take_turn(tx)
    if (found := old_database_id(tx)) and expected_id in (None, found):
        log.info("Upgrading the database's tables to format %d, without their old live store", FORMAT)
        staging = Staging(tx)
        staging.add_old_tables()
        migrations.migrate(tx, expected_id)
        convert(tx, staging)
        staging.drop()


def import_old_export(tx: Transaction, export: Export) -> None:
    """Fills empty tables from an export of format 1 or 2."""
    staging = Staging(tx)
    staging.add_export(export.lines())
    convert(tx, staging)
    staging.drop()


def delete_index(redis_url: str, data_folder: Path) -> None:
    """Deletes the file in which a node on `--redis` alone kept its own copy, for queries."""
    name = hashlib.sha256(without_secrets(redis_url).encode()).hexdigest()[:12]
    user = os.getuid() if hasattr(os, "getuid") else 0
    for folder in data_folder, Path(tempfile.gettempdir(), f"impatience-{user}"):
        with suppress(OSError):  # a folder that cannot be written to was given no index
            for file in folder.glob(f"index-{name}.sqlite3*"):
                file.unlink()


async def _upgrade(store: Store, database: Database) -> None:
    version, upgrading, importing = await store.get(FORMAT_BUCKET, [VERSION_KEY, UPGRADE_KEY, "importing"])
    if importing:
        raise StoreDown("An import into this store has not finished. Finish it with the older Impatience.")
    last_beat_ms = await _wait_for_silence(store)
    log.info("Upgrading the data from format %s to format %d", was := upgrading or version or "", FORMAT)
    loop = asyncio.get_running_loop()

    def wait(work: Awaitable[T]) -> T:
        async def run() -> T:
            return await work

        return asyncio.run_coroutine_threadsafe(run(), loop).result()

    async def shut_out_old_nodes(database_id: str) -> None:
        if await _last_beat_ms(store) != last_beat_ms:
            raise StoreDown(_OLD_NODE)
        marks = Put(VERSION_KEY, str(FORMAT)), Put(UPGRADE_KEY, was), put(DATABASE_KEY, database_id)
        await store.commit(FORMAT_BUCKET, marks)

    def move(tx: Transaction) -> str:
        migrations.take_turn(tx)
        found = _move_lasting_data(tx, store, wait, own_id, database.another())
        wait(shut_out_old_nodes(found))
        return found

    # `archive` is the id of a database that holds some of the data, and so is needed.
    era = (await read(store, FORMAT_BUCKET, "era", dict[str, Any])).value or {}
    if (own_id := era.get("archive")) and database.is_missing:
        raise database.another()
    database.id = await database.run(move, writes=True)
    await store.commit(FORMAT_BUCKET, [put("era", {"archive": database.id})])
    await _clear(store)
    if was == "1":
        await _upgrade_rooms(store, last_beat_ms)
    await store.commit(FORMAT_BUCKET, [Delete("era"), Delete(UPGRADE_KEY)])
    log.info("The data is upgraded")


def _move_lasting_data(
    tx: Transaction, store: Store, wait: Callable[[Any], Any], own_id: str | None, wrong: Exception
) -> str:
    """Returns the database's id. `wait` gives the result of a call to the store, on this other thread."""

    def old_keys() -> Iterator[Record]:
        scan = store.scan("*", "*")
        while (batch := wait(anext(scan, None))) is not None:
            yield from ((f.bucket, f.key, f.value.encode()) for f in batch if f.value and _is_old(f))

    identity, old_id = migrations.read_identity(tx), old_database_id(tx)
    if own_id not in (None, identity.id if identity else old_id):
        raise wrong
    if identity and (own_id or tx.execute(tables.players.select().limit(1)).first()):
        # The data has moved before, and the upgrade was killed or Redis rolled back. Or else it is not ours.
        players = (bucket.partition(":")[2] for bucket, key, _ in old_keys() if key == "record")
        if not (own_id or any(existing_players(tx, [player]) for player in players)):
            raise wrong
        return str(identity.id)
    staging = Staging(tx)
    if old_id:
        staging.add_old_tables()
    found = migrations.migrate(tx, old_id)
    staging.add(old_keys())
    logs = wait(store.rooms())
    rooms = (wait(store.read(code)).entries for code in logs if not code.startswith(_TOURNAMENT_LOG))
    races = (room.live_race for entries in rooms if entries and (room := fold(format1.upgraded_log(entries))))
    convert(tx, staging, unrecorded={race.id for race in races if race and race.over})
    for name in logs:
        code = name.removeprefix(_TOURNAMENT_LOG)
        if code != name and not staging.get("tournament/body", code, "", old.Tournament):
            entries = wait(store.read(name)).entries
            if entries and msgspec.json.decode(entries[0].data)["type"] == "Founded":
                tx.emit(OldTournamentLog(entries))
    announced = [record for record in old_keys() if record[0] == "tournaments"]
    for title, made in (staging.get("schedules/arenas", "", "", dict[str, old.Schedule]) or {}).items():
        codes = [msgspec.json.decode(code) for _, key, code in announced if key.rpartition(":")[0] == title]
        tx.emit(OldSchedule(title, made.options, made.first_at_ms, made.every_ms, codes))
    staging.drop()
    return found


def _is_old(found: Found) -> bool:
    family = found.bucket.partition(":")[0]
    if family == "player":
        return found.key.partition(":")[0] in _OLD_PLAYER_KEYS
    return family in _OLD_BUCKETS or (found.bucket, found.key) == ("due", "tournaments")


async def _clear(store: Store) -> None:
    async for batch in store.scan("*", "*"):
        buckets: dict[str, list[Delete]] = {}
        for found in filter(_is_old, batch):
            buckets.setdefault(found.bucket, []).append(Delete(found.key))
        await asyncio.gather(*(store.commit(*each) for each in buckets.items()))
    for name in await store.rooms():
        if name.startswith(_TOURNAMENT_LOG):
            await store.drop(name)


async def _upgrade_rooms(store: Store, last_write_ms: int) -> None:
    """Rewrites the logs of format 1, which also kept no note of outages such as this upgrade."""
    for code in await store.rooms():
        if entries := (await store.read(code)).entries:
            await store.rewrite(code, format1.upgraded_log(entries))
            last_write_ms = max(last_write_ms, entries[-1].at_ms)
    if last_write_ms:
        await store.set_pulse(last_write_ms)


async def _wait_for_silence(store: Store) -> int:
    """Returns the time of the last heartbeat. A node that was killed a moment ago still looks alive."""
    first = await _last_beat_ms(store)
    while (last := await _last_beat_ms(store)) > store.now_ms() - _SILENT_MS:
        if last != first:
            raise StoreDown(_OLD_NODE)
        await asyncio.sleep(_LOOK_S)
    return last


async def _last_beat_ms(store: Store) -> int:
    return max((-int(score) for _, score in await store.ranked("nodes", "beats", 1)), default=0)


async def _renew(store: Store, lease: Put) -> None:
    while True:
        await asyncio.sleep(_LEASE_MS / 5000)
        with suppress(StoreDown):
            await store.commit(FORMAT_BUCKET, [Expect(lease.key, lease.value), lease])
