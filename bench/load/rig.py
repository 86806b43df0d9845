"""The processes under test: servers on one core, and Redis with the generator on another."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path

from impatience_server.data import Locations
from tests.hosting.topologies import cluster_member, form_cluster
from tests.processes import PostgresServer, RedisServer, free_port, own_environment

CORES = sorted(os.sched_getaffinity(0))
SERVER_CORE, GENERATOR_CORE = CORES[0], CORES[-1]
EVERY_SECOND = "--appendonly", "yes"
_COLYSEUS = Path(__file__).parent / "colyseus"


def install_colyseus():
    version = subprocess.getoutput("node --version")
    if not (shutil.which("npm") and version[1:3].isdigit() and int(version[1:3]) >= 22):
        sys.exit("Colyseus needs Node.js 22 or later, with npm, on the PATH. Or pass --no-colyseus.")
    subprocess.run(["npm", "install", "--silent", "--no-package-lock"], cwd=_COLYSEUS, check=True)


def flags_for(places):
    named = {"--redis": places.redis, "--database": places.database, "--data-dir": places.data_dir}
    return [word for flag, value in named.items() if value for word in (flag, value)]


class Rig(ExitStack):
    """`python` may be another checkout's. `kind` is floor, colyseus, or where our server keeps its data:

    - redis: Redis and PostgreSQL
    - cluster: a Redis Cluster of three masters, and PostgreSQL
    - workers: Redis and one SQLite file
    - sqlite
    """

    def __init__(
        self, kind, nodes=1, cores=(SERVER_CORE,), python=sys.executable, module="impatience_server"
    ):
        super().__init__()
        self.cores = ",".join(map(str, cores))
        self.kind, self.ports, self.processes = kind, [free_port() for _ in range(nodes)], []
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self.python, self.module = python, module
        self.redis = self.postgres = None
        self._redises = []
        self.places = Locations(data_dir=self.folder)

    def __enter__(self):
        try:
            if self.kind in ("redis", "cluster", "workers"):
                self._start_redis()
                self.places = Locations(self.redis.url, data_dir=self.folder)
            if self.kind in ("redis", "cluster"):
                postgres = self.postgres = PostgresServer("fsync=on")
                self.callback(postgres.remove)
                self.places = Locations(self.redis.url, database=postgres.url())
            self.replace_nodes()
        except BaseException:
            self.close()
            raise
        return self

    @property
    def url(self):
        return f"ws://127.0.0.1:{self.ports[0]}"

    def replace_nodes(self):
        """Starts new ones, on the same ports and data."""
        while self.processes:
            self.processes[-1].kill()
            self.processes.pop().wait()
        for port in self.ports:
            self._start(port)
        self.wait_until_idle()

    def cpu_s(self):
        """Of the servers, in user and kernel mode. The dealer's idle process and Redis are not counted."""
        return sum(_cpu_s(process.pid) for process in self.processes)

    def redis_cpu_s(self):
        return sum(_cpu_s(redis.process.pid) for redis in self._redises)

    def postgres_cpu_s(self):
        return cpu_s_with_children(self.postgres.process) if self.postgres else 0

    def memory_kib(self):
        return sum(_memory_kib(process.pid, "VmRSS") for process in self.processes)

    def peaks_kib(self):
        """The most that each server, and each of its children, has held."""
        pids = [pid for process in self.processes for pid in (process.pid, *_children(process))]
        return [_memory_kib(pid, "VmHWM") for pid in pids]

    def _start_redis(self):
        is_cluster = self.kind == "cluster"
        for name in "abc" if is_cluster else "a":
            self.redis = (cluster_member if is_cluster else RedisServer)(self.folder / name, *EVERY_SECOND)
            self.callback(self.redis.kill)
            self._redises.append(self.redis)
        if is_cluster:
            form_cluster(self._redises, [])

    def _start(self, port):
        serve = "-m", self.module, "serve", "--port", port, "--limits", "off", "--exit-with-stdin"
        command = {
            "floor": [sys.executable, Path(__file__).parent / "floor.py", port],
            "colyseus": ["node", _COLYSEUS / "room.js", port],
        }.get(self.kind, [self.python, *serve, *flags_for(self.places)])
        process = subprocess.Popen(
            ["taskset", "--cpu-list", self.cores, *map(str, command)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=own_environment(NODE_ENV="production"),
        )
        self.callback(process.wait)
        self.callback(process.kill)
        assert any(line.startswith(b"Listening") for line in process.stdout), f"{self.kind} did not start"
        self.processes.append(process)

    def wait_until_idle(self):
        """A new server's dealer is busy filling the pool, on the core that is about to be measured."""

        def children_cpu_s():
            return sum(_cpu_s(child) for process in self.processes for child in _children(process))

        spent = -1
        for _ in range(1000):
            if spent == (spent := children_cpu_s()):
                return
            time.sleep(0.3)


def cpu_s_with_children(process):
    """Of a process, and those of its children that are running."""
    spent_s = _cpu_s(process.pid)
    for child in _children(process):
        with suppress(OSError):  # it has just ended
            spent_s += _cpu_s(child)
    return spent_s


def _children(process):
    return Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()


def _memory_kib(pid, field):
    return int(Path(f"/proc/{pid}/status").read_text().partition(f"{field}:")[2].split()[0])


def _cpu_s(pid):
    """By the process's own clock, which is finer than the ticks in /proc."""
    return time.clock_gettime(~int(pid) << 3 | 2)
