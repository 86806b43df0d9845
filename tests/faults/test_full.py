"""The store really fills up, and its operator is warned, told why play waits, and gets it going again."""

import asyncio
import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

from impatience_client import Refused, connect
from impatience_server.live.heartbeat import SILENT_MS
from impatience_server.live.store.redis_scripts import room_keys
from tests.faults.witness import eventually, witnessed
from tests.processes import RedisServer, own_environment, server_command

ROOMS = 6  # that have been left, each with some chat


class FillingRedis:
    left_room = "NOBODY"  # its keys are made large, so that dropping it frees enough

    def __init__(self, folder):
        self.redis = RedisServer(folder / "redis")
        self.flags, self.cause = ("--redis", self.redis.url), f"Redis at {self.redis.url} is full."
        self.python, self.end = [sys.executable], self.redis.kill

    def fill(self, share):
        """Its limit comes down to what it holds. A node's buffers come and go, so well under that."""
        ballast = "redis.call('HSETNX', KEYS[1], 'ballast', string.rep('x', 3e6))"
        self.redis.client.eval(ballast, 1, room_keys(self.left_room)[0])
        used = self.redis.client.info("memory")["used_memory"]
        self.redis.client.config_set("maxmemory", int(used / share) if share < 1 else used - 1_000_000)


class FillingDisk:
    """A small file system, which only the processes that are run in its namespace can see."""

    BYTES = 40 << 20

    def __init__(self, folder):
        (disk := folder / "disk").mkdir()
        mounting = f'mount -t tmpfs -o size={self.BYTES} none "$0" && echo && cat'
        command = "unshare", "--map-root-user", "--mount", "sh", "-c", mounting, disk
        self._holder = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self._holder.stdout.readline(), "this test needs user namespaces"
        self.flags, self.cause = (
            ("--data-dir", disk),
            f"The disk that holds {disk}/impatience.sqlite3 is full.",
        )
        entering = "nsenter", f"--target={self._holder.pid}", "--user", "--mount", "--preserve-credentials"
        self.python = [*entering, sys.executable]
        self._seen_at = Path(f"/proc/{self._holder.pid}/root{disk}")

    def fill(self, share):
        """Another program takes the space."""
        with open(self._seen_at / "other", "ab", buffering=0) as file:
            while share == 1 or os.statvfs(self._seen_at).f_bavail * 4096 > (1 - share) * self.BYTES:
                try:
                    file.write(bytes(1 << 16))
                except OSError as error:
                    assert error.errno == errno.ENOSPC
                    return

    def end(self):
        self._holder.communicate()


@pytest.fixture(params=[FillingRedis, FillingDisk])
def store(request, tmp_path):
    store = request.param(tmp_path)
    yield store
    store.end()


@pytest.fixture
def start_node(store, start_server):
    return lambda: start_server(*store.flags, "--limits", "off", python=store.python)


async def admin(store, *arguments, exit_code=0):
    command = [*store.python, *server_command("admin", *arguments, *store.flags)[1:]]
    done = await asyncio.to_thread(
        subprocess.run, command, capture_output=True, text=True, env=own_environment()
    )
    assert (done.returncode, done.stderr) == (exit_code, "")
    return done.stdout


async def leave_rooms(player):
    for _ in range(ROOMS):
        room = await player.create()
        await asyncio.gather(*(room.say(f"{number} {'x' * 190}") for number in range(25)))
        await room.leave()
    return room.code


async def test_a_store_that_fills_is_warned_of_named_and_freed(store, start_node):
    node = start_node()
    async with witnessed(node.url, node.url) as race, connect(node.url) as cy, connect(node.url) as di:
        store.left_room = await leave_rooms(cy)
        lobby, unwanted = await cy.create(), await di.create()
        await eventually(lambda: "impatience_rooms 3.0" in node.get("/metrics")[1])
        store.fill(0.9)
        await eventually(lambda: "% full. Run `impatience-server admin free`" in node.log)
        assert node.get("/readyz")[0] == 200

        store.fill(1)
        chatting = asyncio.ensure_future(chat_on(unwanted))
        await race.all_are("waiting")
        await asyncio.sleep(SILENT_MS / 1000)  # by when the node looks dead, and its rooms unused
        assert store.cause in node.log and store.cause in node.get("/readyz")[1]
        playing = race.play_to(40)
        verdict, finding, cure, nodes, *_ = (await admin(store, "status", exit_code=1)).splitlines()
        assert (verdict, nodes) == ("Not healthy.", "Nodes: 1 when last heard from.")
        assert "100% full" in finding and "admin free" in cure

        await admin(store, "close", unwanted.code)
        with pytest.raises(Refused, match="closed"):
            await chatting
        dropped = int((await admin(store, "free")).split()[1])
        assert ROOMS <= dropped <= ROOMS + 1  # the closed room is still there if its reason found space
        await playing
        await lobby.say("Still here")


async def chat_on(room):
    while True:
        await room.say("x" * 200)


async def test_a_node_starts_on_a_full_store(store, start_node):
    start_node().stop()
    store.fill(1)
    node = start_node()
    await eventually(lambda: "% full" in node.log)
    assert (node.get("/")[0], node.get("/healthz")[0]) == (200, 200)
