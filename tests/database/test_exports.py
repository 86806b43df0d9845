"""An export holds every table, and erasing a player leaves nothing of them in any."""

import asyncio
import io
import json
import zlib
from functools import partial

import redis
from sqlalchemy import MetaData

from impatience_client import connect
from impatience_server.data import Locations
from impatience_server.database.exports import write_export
from tests.commands import admin
from tests.database.busy_server import fill
from tests.racing import refused
from tests.records.histories import opened, profile, record_win, sign_up

BOOKKEEPING = {"impatience", "impatience_schemas"}  # an import makes its own


async def every_row(locations):
    """By what tables the database itself has, so that none is missed for being undeclared."""

    def read(tx):
        (found := MetaData()).reflect(tx.connection)
        tables = {name: table for name, table in found.tables.items() if name not in BOOKKEEPING}
        return {
            name: sorted(map(tuple, tx.execute(table.select())), key=repr) for name, table in tables.items()
        }

    async with opened(locations) as data:
        return await data.database.read(read)


def as_text(rows):
    cells = (cell for row in rows for cell in row)
    return repr([zlib.decompress(cell) if _is_deflated(cell) else cell for cell in cells])


def _is_deflated(cell):
    return isinstance(cell, bytes) and cell.startswith(b"x")  # as no JSON does


async def test_an_export_holds_every_table_and_erasing_leaves_no_trace(
    start_server, redis_url, postgres, tmp_path
):
    source = Locations(redis_url, database=postgres.new_database())
    flags = "--redis", redis_url, "--database", source.database
    server = await asyncio.to_thread(start_server, *flags, "--limits", "off")
    ann = await fill(server.url, flags, "Annabel")
    await asyncio.to_thread(server.stop)
    before = await every_row(source)
    assert [name for name, rows in before.items() if not rows] == [], "`fill` must put a row in each table"
    await admin("export", tmp_path / "export", *flags)
    await admin("import", tmp_path / "export", "--data-dir", tmp_path / "copy")
    copy = Locations(data_dir=tmp_path / "copy")
    assert await every_row(copy) == before

    for locations, where in (source, flags), (copy, ("--data-dir", copy.data_dir)):
        assert await admin("delete", "annabel", *where) == f"Deleted Annabel [{ann.id}].\n"
        after = await every_row(locations)
        assert [
            name for name, rows in after.items() if ann.id in as_text(rows) or "Annabel" in as_text(rows)
        ] == []
        assert len(after["races"]) == len(before["races"])
    with redis.Redis.from_url(redis_url) as store:
        assert all(store.ttl(key) > 0 for key in store.keys(f"*{ann.id}*"))
    with refused("bad_token"):
        async with connect(start_server(*flags).url, token=ann.token):
            pass


async def test_an_export_is_of_one_instant_though_races_end_meanwhile(redis_url, database_url):
    async with opened(Locations(redis_url, database=database_url)) as data:
        ann, bob = await sign_up(data, "ann", "bob")
        await record_win(data, ann, bob, rated=True)
        loop, quiet = asyncio.get_running_loop(), io.BytesIO()

        class Busy(io.BytesIO):
            def write(self, line):
                if json.loads(line).get("table") == "players":
                    asyncio.run_coroutine_threadsafe(record_win(data, ann, bob, rated=True), loop).result()
                return super().write(line)

        for file in quiet, (busy := Busy()):
            await data.database.read(partial(write_export, file=file))
        assert busy.getvalue() == quiet.getvalue()
        assert (await profile(data, ann)).records[0].races == 3
