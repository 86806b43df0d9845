"""A real server in the test's own process, on SQLite, whose clock can be put forward."""

import time
from contextlib import asynccontextmanager
from types import SimpleNamespace

from impatience_server.data import Data, Locations
from impatience_server.features.registry import install, schemas
from impatience_server.limits import Limits
from impatience_server.live.store import sqlite
from impatience_server.node import Node
from impatience_server.transport.listener import Listener


@asynccontextmanager
async def clocked_server(folder, monkeypatch):
    ahead_s = -time.time() % 86_400 + 3600  # one in the morning, so that no test meets midnight by random
    clock = SimpleNamespace(
        time=lambda: time.time() + ahead_s,
        time_ns=lambda: int(clock.time() * 1e9),
        monotonic=time.monotonic,
        sleep=time.sleep,
    )
    monkeypatch.setattr(sqlite, "time", clock)
    node = Node(data := Data.at(Locations(data_dir=folder), schemas()), Limits().lifted())
    install(node)
    listener = Listener(node, [])

    async def skip(seconds, outage=False):
        """With `outage`, the store took no writes in that time."""
        nonlocal ahead_s
        if not outage:
            await node.store.set_pulse(int((clock.time() + seconds) * 1000))
            node.heartbeat._beat_at_ms += seconds * 1000
        ahead_s += seconds
        await node.store.set_clock()
        if outage:
            await node.heartbeat.beat()
        for room in node.rooms.loaded():
            room.look_around()

    await node.start()
    try:
        yield SimpleNamespace(
            url=f"ws://127.0.0.1:{await listener.open('127.0.0.1', 0)}", node=node, data=data, skip=skip
        )
    finally:
        await listener.drain()
        await node.stop()
