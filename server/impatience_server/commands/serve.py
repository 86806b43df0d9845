"""`impatience-server serve`."""

import asyncio
import ipaddress
import logging
import os
import signal
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from impatience_protocol.errors import Code, Refused
from impatience_protocol.invites import DEFAULT_PORT, web_url
from impatience_server.edge.door import Door, Network
from impatience_server.limits import Limits
from impatience_server.node import Node
from impatience_server.store.opening import choose_store

RedisOption = Annotated[
    str | None, typer.Option(envvar="IMPATIENCE_REDIS", metavar="URL", help="Keep all data in this Redis.")
]
DataDirOption = Annotated[
    Path | None,
    typer.Option(envvar="IMPATIENCE_DATA_DIR", metavar="DIR", help="Without Redis, keep it in SQLite here."),
]


class Switch(StrEnum):
    ON = "on"
    OFF = "off"


@dataclass(frozen=True)
class Plan:
    host: str
    port: int
    redis: str | None
    data_dir: Path | None
    limits: Limits
    public_url: str | None
    proxies: list[Network]
    exit_with_stdin: bool


def serve(
    host: Annotated[
        str, typer.Option(envvar="IMPATIENCE_HOST", help="0.0.0.0 lets others in.")
    ] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(envvar="IMPATIENCE_PORT", min=0, max=65535, help="0 picks a free one.")
    ] = DEFAULT_PORT,
    redis: RedisOption = None,
    data_dir: DataDirOption = None,
    public_url: Annotated[
        str | None,
        typer.Option(envvar="IMPATIENCE_PUBLIC_URL", metavar="URL", help="The address to put in invites."),
    ] = None,
    limits: Annotated[
        Switch, typer.Option(envvar="IMPATIENCE_LIMITS", help="off lifts rate and per-address limits.")
    ] = Switch.ON,
    limit: Annotated[
        list[str] | None,
        typer.Option(envvar="IMPATIENCE_LIMIT", metavar="NAME=N", help="Change one limit. May be repeated."),
    ] = None,
    trusted_proxy: Annotated[
        list[str] | None,
        typer.Option(
            envvar="IMPATIENCE_TRUSTED_PROXY",
            metavar="CIDR",
            help="Believe X-Forwarded-For from this network.",
        ),
    ] = None,
    exit_with_stdin: Annotated[bool, typer.Option("--exit-with-stdin", hidden=True)] = False,
) -> None:
    """Run a server."""
    chosen = Limits().lifted() if limits is Switch.OFF else Limits()
    for setting in limit or ():
        name, _, value = setting.partition("=")
        chosen = chosen.changed(name, value)
    try:
        proxies = [ipaddress.ip_network(network, strict=False) for network in trusted_proxy or ()]
    except ValueError as error:
        raise Refused(Code.MALFORMED, f"Bad --trusted-proxy: {error}.") from None
    site = web_url(public_url) if public_url else None
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    run(Plan(host, port, redis, data_dir, chosen, site, proxies, exit_with_stdin))


def run(plan: Plan) -> None:
    _allow_many_sockets()
    try:
        from uvloop import new_event_loop
    except ImportError:
        from asyncio import new_event_loop  # type: ignore[assignment]
    with asyncio.Runner(loop_factory=new_event_loop) as runner:
        runner.run(_serve(plan))


async def _serve(plan: Plan) -> None:
    loop, stop = asyncio.get_running_loop(), asyncio.Event()
    for number in signal.SIGTERM, signal.SIGINT:
        with suppress(NotImplementedError):
            loop.add_signal_handler(number, stop.set)
    if plan.exit_with_stdin:
        threading.Thread(target=_watch_stdin, args=(loop, stop), daemon=True).start()
    node = Node(choose_store(plan.redis, plan.data_dir), plan.limits, plan.public_url)
    door = Door(node, plan.proxies)
    try:
        await node.start()
        port = await door.open(plan.host, plan.port)
        print(f"Listening on ws://{f'[{plan.host}]' if ':' in plan.host else plan.host}:{port}", flush=True)
        await stop.wait()
        await door.drain()
    finally:
        await node.stop()


def _watch_stdin(loop: asyncio.AbstractEventLoop, stop: asyncio.Event) -> None:
    """A parent's end of the pipe closes however it dies."""
    with suppress(OSError):
        while os.read(sys.stdin.fileno(), 1024):
            pass
    with suppress(RuntimeError):
        loop.call_soon_threadsafe(stop.set)


def _allow_many_sockets() -> None:
    with suppress(ImportError, ValueError, OSError):
        import resource

        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (65_536 if most < 0 else most, most))
