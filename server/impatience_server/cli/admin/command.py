"""Makes an admin command of a coroutine that works on a server's data."""

import asyncio
import inspect
import os
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import wraps
from typing import Any

import typer

from impatience_protocol.errors import Code, Refused
from impatience_protocol.text import plain
from impatience_server.archive.data import Data, Locations
from impatience_server.cli.locations import DatabaseOption, DataDirOption, RedisOption
from impatience_server.live.store.format import FORMAT_BUCKET, VERSION_KEY
from impatience_server.live.store.opening import sqlite_path
from impatience_server.live.tasks import Tasks

Command = Callable[..., Awaitable[None]]

admin = typer.Typer(help="Look after a server's rooms, players and data.", no_args_is_help=True)

_LOCATIONS = {"redis": RedisOption, "database": DatabaseOption, "data_dir": DataDirOption}


def command(name: str | None = None) -> Callable[[Command], Command]:
    """Gives the coroutine the Locations first, from the flags that all admin commands share."""

    def register(work: Command) -> Command:
        @wraps(work)
        def run(**given: Any) -> None:
            locations = Locations(**{flag: given.pop(flag) for flag in _LOCATIONS})
            asyncio.run(work(locations, **given))  # type: ignore[arg-type]

        own = list(inspect.signature(work).parameters.values())[1:]
        keyword = inspect.Parameter.KEYWORD_ONLY
        shared = [
            inspect.Parameter(flag, keyword, default=None, annotation=kind)
            for flag, kind in _LOCATIONS.items()
        ]
        run.__signature__ = inspect.Signature([*own, *shared])  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in (*own, *shared)}
        admin.command(name)(run)
        return work

    return register


@asynccontextmanager
async def opened(locations: Locations, *, needs_archive: bool = False) -> AsyncIterator[Data]:
    """Refuses a store that no server has used: a mistyped address must not pass for an empty server."""
    where = "that Redis" if locations.redis else sqlite_path(locations.data_dir).parent
    unused = Refused(Code.NOT_FOUND, f"No server has kept data in {where}. Check --redis or --data-dir.")
    if not (locations.redis or os.path.exists(sqlite_path(locations.data_dir))):
        raise unused
    async with connected(locations) as data:
        if await data.store.get(FORMAT_BUCKET, [VERSION_KEY]) == [None]:
            raise unused
        await data.make_usable(needs_archive=needs_archive)
        tasks = Tasks()
        data.archive.patience_s = None
        data.archive.start(tasks, on_demand=True)
        try:
            yield data
        finally:
            await tasks.stop()


@asynccontextmanager
async def connected(locations: Locations) -> AsyncIterator[Data]:
    data = Data.at(locations)
    try:
        await data.store.open()
        yield data
    finally:
        await data.close()


def words(typed: str, what: str, most: int) -> str:
    if not 0 < len(text := plain(typed)) <= most:
        raise Refused(Code.MALFORMED, f"{what} has 1 to {most} characters.")
    return text
