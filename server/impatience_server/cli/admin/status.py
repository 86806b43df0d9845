"""`admin status`."""

from collections.abc import AsyncIterator
from dataclasses import replace
from typing import Annotated, NamedTuple

import typer

from impatience_server.cli.admin.command import command, opened
from impatience_server.data import Data, Locations
from impatience_server.database.database import REDO, WENT_BACK, DatabaseDown
from impatience_server.database.migrations import identity
from impatience_server.features.commands import utc
from impatience_server.live.heartbeat import MAKE_ROOM, NEARLY_FULL, live_nodes
from impatience_server.live.recorder import MOST_COUNTED
from impatience_server.live.store.contract import Put, StoreDown
from impatience_server.records.players import DAY_MS

_PATIENCE_S = 15  # for the database, whose libraries must first be loaded
_FULL = 0.99
_STUCK_S = 30  # for a finished race to wait, while the database answers


class Finding(NamedTuple):
    line: str
    cure: str | None = None  # if something is wrong


@command
async def status(
    locations: Locations,
    replicas: Annotated[
        int, typer.Option(envvar="IMPATIENCE_REPLICAS", min=0, max=16, help="As the nodes are given it.")
    ] = 0,
) -> None:
    """Say whether the server is healthy, and what to do if it is not. The exit status is 1 if not."""
    findings = []
    try:
        async with opened(replace(locations, replicas=replicas), needs_database=False) as data:
            async for finding in _examine(data):
                findings.append(finding)
    except StoreDown as error:
        findings.append(_store_down(error))
    is_healthy = not any(finding.cure for finding in findings)
    typer.echo("Healthy." if is_healthy else "Not healthy.")
    for line, cure in findings:
        typer.echo(f"{line}\n  To do: {cure}" if cure else line)
    raise typer.Exit(0 if is_healthy else 1)


async def _examine(data: Data) -> AsyncIterator[Finding]:
    store, takes_writes = await _store(data)
    yield store
    for address, count in (await data.store.spares()).items():
        yield _spares(address, count)
    if nodes := len(await live_nodes(data.store, when_last_heard=not takes_writes)):
        yield Finding(f"Nodes: {nodes} running." if takes_writes else f"Nodes: {nodes} when last heard from.")
    else:
        yield Finding("Nodes: none is heard from.", "Start one, or read its log.")
    async for finding in _database(data):
        yield finding


def _spares(address: str, count: int) -> Finding:
    if count:
        return Finding(f"Spares: {count} for Redis at {address}, with every answered move.")
    return Finding(
        f"Spares: Redis at {address} has no spare, so a failure of it may lose moves.",
        "Bring its replica back. If that is gone for good, start the nodes with --replicas 0.",
    )


def _store_down(error: StoreDown) -> Finding:
    who = "That shard's rooms wait" if error.is_partial else "Play waits"
    return Finding(f"Store: {error}", MAKE_ROOM if error.is_full else f"Mend that. {who} until then.")


async def _store(data: Data) -> tuple[Finding, bool]:
    """With whether it is known to take writes."""
    fullness = await data.store.fullness()
    is_tight = fullness is not None and fullness >= NEARLY_FULL
    if fullness is not None and fullness >= _FULL:  # a probe would draw on SQLite's reserve
        return Finding(f"Store: is {fullness:.0%} full. Play waits while it is full.", MAKE_ROOM), False
    try:
        await data.store.commit("nodes", [Put("probe", "", ttl_ms=1000)])
    except StoreDown as error:
        return _store_down(error), False
    size = "has no limit on its size" if fullness is None else f"is {fullness:.0%} full"
    return Finding(f"Store: takes writes, and {size}.", MAKE_ROOM if is_tight else None), True


async def _database(data: Data) -> AsyncIterator[Finding]:
    database, recorder = data.database, data.recorder
    database.patience_s = _PATIENCE_S
    await data.read_binding()
    await recorder.look()
    waiting = f"{recorder.queued}{' or more' if recorder.queued == MOST_COUNTED else ''} finished races wait"
    try:
        # A write, since a database can answer and still take none. It also notices having gone back.
        found = await database.write(lambda tx: tx.execute(identity.select()).one())
    except DatabaseDown as error:
        yield Finding(f"Database: {error}", f"Start it, or mend that. Races go on, and {waiting} for it.")
        return
    if recorder.waited_s > _STUCK_S:
        cure = "See that a node is running and the database is not overloaded, and read the nodes' logs."
        yield Finding(f"Database: {waiting} to be recorded, one for {recorder.waited_s:.0f} s.", cure)
    else:
        yield Finding(f"Database: {database.shown} takes writes.")
    if (found.went_back_at_ms or 0) > data.store.now_ms() - DAY_MS:
        yield Finding(
            f"Database: by {utc(found.went_back_at_ms)} it {WENT_BACK}.", f"{REDO} This shows for a day."
        )
    yield _backup(found.exported_at_ms, data.store.now_ms())


def _backup(exported_at_ms: int | None, now_ms: float) -> Finding:
    """It is never a fault, since the operator may make backups in another way."""
    if exported_at_ms is None:
        return Finding("Backup: `admin export` has made none of this database.")
    hours = max(now_ms - exported_at_ms, 0) / 3_600_000
    age = f"{hours:.1f} hours" if hours < 48 else f"{hours / 24:.0f} days"
    return Finding(f"Backup: the last is {age} old, from {utc(exported_at_ms)}.")
