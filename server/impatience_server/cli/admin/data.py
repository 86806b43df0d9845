"""Commands about all of a server's data: backing it up, moving it and upgrading it."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import IO, Annotated

import typer

from impatience_protocol.errors import Code, Refused
from impatience_protocol.text import plain
from impatience_server.archive.data import Data, Locations
from impatience_server.archive.exports import apply_export, check_export, write_export
from impatience_server.cli.admin.command import command, connected, opened


@command("export")
async def export_data(
    locations: Locations,
    file: Annotated[Path, typer.Argument(help="A new file, or - for standard output.", readable=False)],
) -> None:
    """Write all lasting data to a file, as of one instant: players, finished races and ratings."""
    async with opened(locations, needs_archive=True) as data:
        try:
            with nullcontext(sys.stdout.buffer) if str(file) == "-" else _new_file(file) as stream:
                entries = await data.archive.look(partial(write_export, file=stream))
                stream.flush()
        except OSError as error:
            raise Refused(Code.UNAVAILABLE, f"Cannot write {plain(str(file))}: {error.strerror}.") from None
    typer.echo(f"Exported {entries} entries.", err=True)


@command("import")
async def import_data(
    locations: Locations,
    file: Annotated[Path, typer.Argument(help="An export, or - for standard input.", readable=False)],
) -> None:
    """Read an export into a server that has no players or races."""
    name = "The input" if str(file) == "-" else plain(str(file))
    try:
        with _rereadable(file) as stream:
            export = check_export(stream, name)
            async with connected(locations) as data:
                await apply_export(export, data)
                await _settle(data)
    except OSError as error:
        raise Refused(Code.NOT_FOUND, f"Cannot read {name}: {error.strerror}.") from None
    typer.echo(f"Imported {export.entries} entries.")


@command()
async def upgrade(locations: Locations) -> None:
    """Bring the store and the archive up to date, as a node does when it starts, and wait for the end."""
    async with opened(locations, needs_archive=True) as data:
        await _settle(data)
    typer.echo("The data is up to date.")


async def _settle(data: Data) -> None:
    """Does now what the first node would have to."""
    copier = data.archive.copier
    era = await copier.catch_up()
    if copier.keeps and era.copy != "whole":
        await copier.load_working_copy(era)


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
