"""Real servers, real Redis and real PostgreSQL, as child processes on loopback."""

import itertools
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.request
from pathlib import Path

import psycopg
import redis


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition did not come true in time"
        time.sleep(0.02)
    return value


def own_environment(**extra):
    return {name: value for name, value in os.environ.items() if not name.startswith("IMPATIENCE_")} | extra


def server_command(*arguments):
    return [sys.executable, "-m", "impatience_server", *map(str, arguments)]


def run_server_command(*arguments, **environment):
    return subprocess.run(
        server_command(*arguments),
        capture_output=True,
        text=True,
        timeout=120,
        env=own_environment(**environment),
    )


def refusal(*arguments, **environment):
    """The one sentence with which `serve` gives up."""
    done = run_server_command("serve", "--port", 0, *arguments, **environment)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1), done.stderr
    return done.stderr


class Process:
    def signal(self, number):
        self.process.send_signal(number)

    def kill(self):
        self.process.kill()
        self.process.wait()


class RedisServer(Process):
    def __init__(self, folder, *arguments, port=None):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.arguments, self.port = folder, arguments, port or free_port()
        self.url = f"redis://127.0.0.1:{self.port}"
        self.client = redis.Redis.from_url(self.url)
        self.start()

    def start(self):
        settings = ["--port", self.port, "--bind", "127.0.0.1", "--dir", self.folder, "--save", ""]
        command = ["redis-server", *map(str, [*settings, *self.arguments])]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        wait_for(self._answers)

    def _answers(self):
        assert self.process.poll() is None, "redis-server did not start"
        try:
            return self.client.ping()
        except redis.AuthenticationError:
            return True
        except redis.RedisError:
            return False


def _memory_folder():
    """Each new database is some hundreds of files, which a disk is slow to make and to remove."""
    return "/dev/shm" if os.path.isdir("/dev/shm") and shutil.disk_usage("/dev/shm").free > 2**32 else None


class PostgresServer(Process):
    """Its folder is not among pytest's, which the user that root must run it as cannot enter."""

    PASSWORD = "hunter2-secret"

    def __init__(self, *settings):
        debians = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
        self._programs = Path(shutil.which("initdb") or debians[-1]).parent
        self._as_user = {"user": "nobody"} if os.geteuid() == 0 else {}
        self._numbers = itertools.count()
        self.folder = Path(tempfile.mkdtemp(prefix="impatience-postgres-", dir=_memory_folder()))
        self.settings, self.port = settings or ("fsync=off",), free_port()
        (self.folder / "password").write_text(self.PASSWORD)
        if self._as_user:
            shutil.chown(self.folder, "nobody")
        options = "--no-sync", "--auth=scram-sha-256", "--username=racer", "--pwfile=password", "--locale=C"
        assert self.spawn("initdb", *options, "--encoding=UTF8", "data").wait() == 0
        self.start()

    def url(self, database="postgres"):
        return f"postgresql://racer:{self.PASSWORD}@127.0.0.1:{self.port}/{database}"

    def new_database(self, options=""):
        with psycopg.connect(self.url(), autocommit=True) as db:
            db.execute(f"CREATE DATABASE {(name := f'cards{next(self._numbers)}')} {options}")
        return self.url(name)

    def start(self):
        settings = (
            f"port={self.port}",
            "listen_addresses=127.0.0.1",
            "unix_socket_directories=",
            *self.settings,
        )
        self.process = self.spawn("postgres", "-D", "data", *(f"--{setting}" for setting in settings))
        wait_for(lambda: _answers(self.process, self.url()))

    def kill(self):
        """As a crash: it ends its children with no checkpoint."""
        self.signal(signal.SIGQUIT)
        self.process.wait()

    def remove(self):
        self.kill()
        shutil.rmtree(self.folder)

    def spawn(self, program, *arguments):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        return subprocess.Popen(
            [self._programs / program, *arguments], cwd=self.folder, **quiet, **self._as_user
        )


class PgBouncer(Process):
    """In transaction mode, with fewer connections to PostgreSQL than a node has to it."""

    def __init__(self, postgres):
        self._postgres, self.port = postgres, free_port()
        users, settings = (postgres.folder / f"{self.port}.{kind}" for kind in ("txt", "ini"))
        users.write_text(f'"racer" "{postgres.PASSWORD}"')
        settings.write_text(
            f"[databases]\n* = host=127.0.0.1 port={postgres.port}\n[pgbouncer]\nlisten_addr = 127.0.0.1\n"
            f"listen_port = {self.port}\nunix_socket_dir =\nauth_type = scram-sha-256\nauth_file = {users}\n"
            "pool_mode = transaction\ndefault_pool_size = 2\n"
        )
        self.process = postgres.spawn(shutil.which("pgbouncer") or "/usr/sbin/pgbouncer", settings)
        wait_for(lambda: _answers(self.process, self.url(postgres.url())))

    def url(self, direct):
        return direct.replace(f":{self._postgres.port}/", f":{self.port}/")


def _answers(process, url):
    assert process.poll() is None, f"{process.args[0]} did not start"
    try:
        psycopg.connect(url).close()
    except psycopg.OperationalError:
        return False
    return True


class Server(Process):
    """`impatience-server serve` with these arguments. Its log is kept in a file."""

    def __init__(self, log_path, *arguments, port=0, python=(sys.executable,), **variables):
        self.log_path, self.arguments, self.port = log_path, arguments, port
        self.python, self.variables = python, variables
        self.start()

    def start(self):
        """After the first time, on the same port."""
        command = server_command("serve", "--port", self.port, "--exit-with-stdin", *self.arguments)
        command[:1] = self.python
        with open(self.log_path, "a") as log:
            self.process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                env=own_environment(**self.variables),
            )
        line = self.process.stdout.readline()
        assert line.startswith("Listening on "), self.log
        self.url = line.split()[-1]
        self.site = self.url.replace("ws", "http", 1)
        self.port = int(self.url.rpartition(":")[2])

    @property
    def log(self):
        return self.log_path.read_text()

    def get(self, path, **headers):
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with opener.open(urllib.request.Request(self.site + path, headers=headers), timeout=30) as reply:
                return reply.status, reply.read().decode()
        except urllib.error.HTTPError as error:
            return error.code, error.read().decode()

    def stop(self):
        if self.process.poll() is None:
            self.signal(signal.SIGCONT)
            self.process.terminate()
        self.process.communicate(timeout=30)
        assert "Traceback" not in self.log, self.log
