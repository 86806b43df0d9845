"""Commands about all of a server's data: backing it up, moving it and upgrading it."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import IO, Annotated

import typer

from impatience_protocol.errors import Code, Refused
from impatience_protocol.text import plain
from impatience_server.cli.admin.command import command, connected
from impatience_server.data import Data, Locations
from impatience_server.database import migrations
from impatience_server.database.database import DatabaseDown
from impatience_server.database.exports import Export, check_export, insert_rows, tables_of, write_export
from impatience_server.database.transaction import Transaction
from impatience_server.live.store.format import is_behind
from impatience_server.records.tables import players, races
from impatience_server.upgrade.old_records import EXPORT_LINES
from impatience_server.upgrade.upgrade import import_old_export, upgrade_tables


@command
async def export(
    data: Data,
    file: Annotated[Path, typer.Argument(help="A new file, or - for standard output.", readable=False)],
) -> None:
    """Write all lasting data to a file, as of one instant: every table of the database."""
    await data.recorder.flush()
    noting = migrations.identity.update().values(exported_at_ms=int(data.store.now_ms()))
    try:
        with nullcontext(sys.stdout.buffer) if str(file) == "-" else _new_file(file) as stream:
            entries = await data.database.read(partial(write_export, file=stream))
            stream.flush()
    except OSError as error:
        raise Refused(Code.UNAVAILABLE, f"Cannot write {plain(str(file))}: {error.strerror}.") from None
    with suppress(DatabaseDown):  # a database that takes no writes is the one that most needs a backup
        await data.database.write(lambda tx: tx.execute(noting).close())
    typer.echo(f"Exported {entries} entries.", err=True)


@command
async def import_(
    locations: Locations,
    file: Annotated[Path, typer.Argument(help="An export, or - for standard input.", readable=False)],
) -> None:
    """Read an export into a server that has no players or races."""
    name = "The input" if str(file) == "-" else plain(str(file))
    try:
        with _rereadable(file) as stream:
            checked = check_export(stream, name, EXPORT_LINES)
            async with connected(locations) as data:
                if await is_behind(data.store):
                    await data.open_database()
                await data.read_binding()
                await data.database.run(partial(_fill, checked, data.database.id), writes=True)
                await data.open_database()
                await data.bind()
    except OSError as error:
        raise Refused(Code.NOT_FOUND, f"Cannot read {name}: {error.strerror}.") from None
    typer.echo(f"Imported {checked.entries} entries.")


@command
async def upgrade(data: Data) -> None:
    """Bring the live store and the database up to date, as a node does when it starts."""
    await data.database.open()
    await data.bind()
    typer.echo("The data is up to date.")


def _fill(checked: Export, expected_id: str | None, tx: Transaction) -> None:
    """Imports in one transaction. A new database takes the id of the store's own, to replace that."""
    upgrade_tables(tx, expected_id)
    found_id = migrations.migrate(tx, expected_id)
    if any(tx.execute(table.select().limit(1)).first() for table in (players, races)):
        raise Refused(Code.NOT_ALLOWED, "That server has players or races already. Import into an empty one.")
    if expected_id not in (None, found_id):
        raise Refused(Code.NOT_ALLOWED, "That database is another server's. Import into an empty one.")
    for table in reversed(tables_of(tx)):
        tx.execute(table.delete())
    if checked.header.data_format in EXPORT_LINES:
        import_old_export(tx, checked)
    else:
        insert_rows(tx, checked)


@contextmanager
def _new_file(file: Path) -> Iterator[IO[bytes]]:
    """The file appears complete or not at all, and only its owner may read it."""
    if file.exists():
        raise Refused(Code.NOT_ALLOWED, f"{plain(str(file))} exists already. Choose another name.")
    with tempfile.TemporaryDirectory(dir=file.parent, prefix=".export-") as folder:
        draft = Path(folder, "draft")
        draft.touch(0o600)
        with draft.open("wb") as stream:
            yield stream
            os.fsync(stream.fileno())
        draft.rename(file)


@contextmanager
def _rereadable(file: Path) -> Iterator[IO[bytes]]:
    with nullcontext(sys.stdin.buffer) if str(file) == "-" else file.open("rb") as stream:
        if stream.seekable():
            yield stream
            return
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(stream, copy)
            yield copy
