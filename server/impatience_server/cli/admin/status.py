"""`admin status`."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import replace
from typing import Annotated, NamedTuple

import typer

from impatience_server.archive.archive import MOST_BEHIND
from impatience_server.archive.data import Data, Locations
from impatience_server.archive.database import ArchiveDown
from impatience_server.cli.admin.command import command, opened
from impatience_server.live.heartbeat import MAKE_ROOM, NEARLY_FULL, live_nodes
from impatience_server.live.store.contract import Put, StoreDown

_PATIENCE_S = 15  # for the database, whose libraries must first be loaded
_FULL = 0.99


class Finding(NamedTuple):
    line: str
    cure: str | None = None  # if something is wrong


@command()
async def status(
    locations: Locations,
    replicas: Annotated[
        int, typer.Option(envvar="IMPATIENCE_REPLICAS", min=0, max=16, help="As the nodes are given it.")
    ] = 0,
) -> None:
    """Say whether the server is healthy, and what to do if it is not. The exit status is 1 if not."""
    findings = []
    try:
        async with opened(replace(locations, replicas=replicas)) as data:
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
    yield await _archive(data)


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
    make_room = MAKE_ROOM
    if not data.archive.copier.keeps:
        make_room += " With --database, finished races leave Redis."
    if fullness is not None and fullness >= _FULL:  # a probe would draw on SQLite's reserve
        return Finding(f"Store: is {fullness:.0%} full. Play waits while it is full.", make_room), False
    try:
        await data.store.commit("nodes", [Put("probe", "", ttl_ms=1000)])
    except StoreDown as error:
        return _store_down(error), False
    size = "has no limit on its size" if fullness is None else f"is {fullness:.0%} full"
    return Finding(f"Store: takes writes, and {size}.", make_room if is_tight else None), True


async def _archive(data: Data) -> Finding:
    copier = data.archive.copier
    try:
        copier.check(era := await data.records.eras.stored())
        if not copier.keeps:
            return Finding(
                "Archive: none. Finished races stay in Redis, and each machine has an index of them."
            )
        async with asyncio.timeout(_PATIENCE_S):
            await copier.dial(era)
            cursor = (await copier.read_position()).cursor
    except (ArchiveDown, TimeoutError) as error:
        cause = str(error) or f"The database at {data.archive.database.shown} does not answer."
        return Finding(
            f"Archive: {cause}", "Races go on, and lookups wait. Start the database, or mend that."
        )
    behind = await data.records.outbox.count_after(cursor or 0, MOST_BEHIND)
    if behind >= MOST_BEHIND:
        return Finding(
            f"Archive: {behind} or more changes behind.", "See that the database is not overloaded."
        )
    return Finding(f"Archive: {behind} changes behind." if behind else "Archive: up to date.")
