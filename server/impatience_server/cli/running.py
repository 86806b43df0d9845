"""One node's life as a process: it starts, listens, and drains when it is told to stop."""

import asyncio
import gc
import logging
import os
import signal
import sys
import threading
from collections.abc import Coroutine
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from impatience_server.cli.logs import LogFormat, start_logging
from impatience_server.data import Data, Locations
from impatience_server.features.registry import install, schemas
from impatience_server.limits import Limits
from impatience_server.node import Node
from impatience_server.outage import Outage
from impatience_server.transport.addresses import Network
from impatience_server.transport.http.metrics import SharedMetrics
from impatience_server.transport.listener import Listener

log = logging.getLogger(__name__)

LISTENING = "Listening on "


@dataclass(frozen=True)
class Plan:
    host: str
    port: int
    locations: Locations
    limits: Limits
    public_url: str | None
    proxies: list[Network]
    log_format: LogFormat
    exit_with_stdin: bool
    about: str = ""


def run_node(plan: Plan, shared_metrics: SharedMetrics | None = None) -> None:
    """With shared metrics, the node shares its port with the other workers."""
    start_logging(plan.log_format)
    _allow_many_sockets()
    _collect_garbage_seldom()
    _run(_serve(plan, shared_metrics))


def say_listening(host: str, port: int) -> None:
    print(f"{LISTENING}ws://{f'[{host}]' if ':' in host else host}:{port}", flush=True)


def stop_event(exit_with_stdin: bool) -> asyncio.Event:
    loop, stop = asyncio.get_running_loop(), asyncio.Event()
    for number in signal.SIGTERM, signal.SIGINT:
        with suppress(NotImplementedError):
            loop.add_signal_handler(number, stop.set)
    if exit_with_stdin:
        threading.Thread(target=_watch_stdin, args=(loop, stop), daemon=True).start()
    return stop


def _run(work: Coroutine[Any, Any, None]) -> None:
    try:
        from uvloop import new_event_loop
    except ImportError:
        from asyncio import new_event_loop  # type: ignore[assignment]
    with asyncio.Runner(loop_factory=new_event_loop) as runner:
        runner.run(work)


async def _serve(plan: Plan, shared_metrics: SharedMetrics | None) -> None:
    stop = stop_event(plan.exit_with_stdin)
    node = Node(data := Data.at(plan.locations, schemas()), plan.limits, plan.public_url)
    node.about = plan.about
    install(node)
    listener = Listener(node, plan.proxies, shared_metrics)
    try:
        await node.start()
    except Outage:
        await data.close()  # and no more: a store that was refused must not be written to
        raise
    try:
        port = await listener.open(plan.host, plan.port, shared=shared_metrics is not None)
        log.info("The database is %s", data.database.shown)
        say_listening(plan.host, port)
        await stop.wait()
        await listener.drain()
    finally:
        await node.stop()


def _watch_stdin(loop: asyncio.AbstractEventLoop, stop: asyncio.Event) -> None:
    """A parent's end of the pipe closes however it dies."""
    with suppress(OSError):
        while os.read(sys.stdin.fileno(), 1024):
            pass
    with suppress(RuntimeError):
        loop.call_soon_threadsafe(stop.set)


def _collect_garbage_seldom() -> None:
    """A move makes no cycles. By default the collector would still go over every batch of them in flight.

    Its middle generation is kept small, since nobody is answered while that is collected.
    """
    gc.freeze()
    gc.set_threshold(10_000, 1, 100)


def _allow_many_sockets() -> None:
    with suppress(ImportError, ValueError, OSError):
        import resource

        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (65_536 if most < 0 else most, most))
