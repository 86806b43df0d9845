"""Makes an admin command of a coroutine that works on a server's data."""

import asyncio
import inspect
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import wraps
from typing import Any

import typer

from impatience_protocol.errors import Code, Refused
from impatience_server.cli.locations import DatabaseOption, DataDirOption, RedisOption
from impatience_server.data import Data, Locations
from impatience_server.database.migrations import read_identity
from impatience_server.features.commands import Command
from impatience_server.features.registry import schemas
from impatience_server.live.store.format import FORMAT_BUCKET, VERSION_KEY, is_behind
from impatience_server.live.store.opening import sqlite_path
from impatience_server.upgrade.staging import old_database_id

admin = typer.Typer(help="Look after a server's rooms, players and data.", no_args_is_help=True)

_LOCATIONS = {"redis": RedisOption, "database": DatabaseOption, "data_dir": DataDirOption}


def command(work: Command) -> Command:
    """Adds a command. Its first parameter takes the shared flags' `Locations`, or else the open `Data`."""
    first, *own = inspect.signature(work).parameters.values()

    async def give(locations: Locations, **given: Any) -> None:
        if first.annotation is Locations:
            return await work(locations, **given)
        async with opened(locations) as data:
            await work(data, **given)

    @wraps(work)
    def run(**given: Any) -> None:
        asyncio.run(give(Locations(**{flag: given.pop(flag) for flag in _LOCATIONS}), **given))

    keyword = inspect.Parameter.KEYWORD_ONLY
    shared = [
        inspect.Parameter(flag, keyword, default=None, annotation=kind) for flag, kind in _LOCATIONS.items()
    ]
    run.__signature__ = inspect.Signature([*own, *shared])  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in (*own, *shared)}
    admin.command(work.__name__.rstrip("_"))(run)
    return work


@asynccontextmanager
async def opened(locations: Locations, *, needs_database: bool = True) -> AsyncIterator[Data]:
    """Refuses a place that no server has used: a mistyped address must not pass for an empty server."""
    where = "that Redis" if locations.redis else sqlite_path(locations.data_dir).parent
    unused = Refused(Code.NOT_FOUND, f"No server has kept data in {where}. Check --redis or --data-dir.")
    if not (locations.redis or os.path.exists(sqlite_path(locations.data_dir))):
        raise unused
    async with connected(locations) as data:
        if await data.store.get(FORMAT_BUCKET, [VERSION_KEY]) == [None]:
            # An emptied Redis must not stand between the operator and their database.
            is_named = needs_database and bool(locations.database or locations.data_dir)
            if not is_named or data.database.is_missing:
                raise unused
            if not await data.database.run(lambda tx: read_identity(tx) or old_database_id(tx), writes=False):
                raise unused
        if needs_database or await is_behind(data.store):
            await data.open_database()
        yield data


@asynccontextmanager
async def connected(locations: Locations) -> AsyncIterator[Data]:
    data = Data.at(locations, schemas())
    data.database.patience_s = None
    try:
        await data.store.open()
        yield data
    finally:
        await data.close()
