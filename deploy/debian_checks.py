"""What can be checked of the files for one small machine, without root or a running systemd.

The units' own commands run with their own variables. Only paths and ports are changed.
"""

import asyncio
import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from deploy.programs import assert_keeps_no_trace, get, output, start, start_caddy
from impatience_client import connect
from tests.faults.witness import witnessed
from tests.processes import free_port, own_environment, wait_for

DEBIAN = Path(__file__).parent / "debian"
SHARED = "impatience-.service.d/shared.conf"
MOST_EXPOSURE = 15  # systemd's score, from 0 to 100


class Machine:
    """The committed files, installed under a folder that stands for the root."""

    def __init__(self, root):
        self.root, self.port = root, free_port()
        self.units, self.backups = root / "etc/systemd/system", root / "var/lib/impatience-backups"
        shutil.copytree(DEBIAN / "systemd", self.units)
        shutil.copytree(DEBIAN / "bin", root / "usr/local/bin")
        for file in *self.units.rglob("*.*"), *(root / "usr/local/bin").iterdir():
            if file.is_file():
                file.write_text(re.sub(r"(?=/(opt|var/lib|usr/local|etc)/)", str(root), file.read_text()))
        (root / "opt").mkdir()
        (root / "opt/impatience").symlink_to(sys.prefix)

    def prepare(self, unit, **settings):
        """Makes a service's state folders as systemd would, and returns its command and environment."""
        text = (self.units / f"{unit}.service").read_text() + (self.units / SHARED).read_text()

        def values(key):
            return re.findall(rf"^{key}=(.*)$", text, re.MULTILINE)

        for folder in values("StateDirectory"):
            (self.root / "var/lib" / folder).mkdir(parents=True, exist_ok=True)
        variables = dict(pair.split("=") for pair in values("Environment"))
        [command] = values("ExecStart")
        return shlex.split(command), own_environment(**variables, IMPATIENCE_PORT=str(self.port), **settings)

    def serve(self, stack):
        command, environment = self.prepare("impatience-server")
        node = start(stack, *command, env=environment, cwd="/")
        wait_for(lambda: get(self.port, "/readyz")[0] == 200)
        return node

    def back_up(self, **settings):
        command, environment = self.prepare("impatience-backup", **settings)
        return subprocess.run(command, env=environment, cwd="/", capture_output=True, text=True)

    def admin(self, *arguments, **options):
        """Runs `impatience-admin`, less the change of user, which takes root."""
        script = (self.root / "usr/local/bin/impatience-admin").read_text()
        script = re.sub(r"setpriv .* --init-groups ", "", script).replace("!= 0", f"!= {os.getuid()}")
        return output("sh", "-c", script, "sh", *arguments, env=own_environment(), **options)

    def start_caddy(self, stack):
        text = (DEBIAN / "Caddyfile").read_text().replace("DOMAIN", ":80").replace(":8765", f":{self.port}")
        (self.root / "Caddyfile").write_text(text)
        return start_caddy(stack, self.root, self.root / "Caddyfile")


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


def test_systemd_accepts_the_units_and_finds_them_well_sandboxed(machine):
    services = sorted(machine.units.glob("*.service"))
    assert len(services) == 2
    verified = subprocess.run(
        ["systemd-analyze", "verify", *services, *machine.units.glob("*.timer")],
        capture_output=True,
        text=True,
    )
    assert verified.returncode == 0 and "impatience" not in verified.stderr, verified.stderr
    for service in services:
        output("systemd-analyze", "security", "--offline=true", f"--threshold={MOST_EXPOSURE}", service)


def test_the_proxy_logs_no_address_or_code_when_the_node_is_down(machine):
    with ExitStack() as stack:
        assert_keeps_no_trace(machine.start_caddy(stack), machine.root / "caddy.log")


async def test_a_race_outlives_a_restart_and_comes_back_from_a_backup(machine):
    with ExitStack() as stack:
        node, port = machine.serve(stack), machine.start_caddy(stack)
        url = f"ws://127.0.0.1:{port}"
        wait_for(lambda: get(port, "/")[0] == 200)
        assert get(port, "/metrics")[0] == 404
        async with witnessed(url, url) as race:
            await race.play_to(20)
            node.terminate()
            assert await asyncio.to_thread(node.wait) == 0
            node = await asyncio.to_thread(machine.serve, stack)
            replay, token = await race.finish(), race.racers[0].player.token
        assert machine.back_up().returncode == 0
        assert "Backup: the last is 0.0 hours old" in machine.admin("status")

        node.terminate()
        node.wait()
        shutil.rmtree(machine.root / "var/lib/impatience")
        [backup] = machine.backups.iterdir()
        assert backup.stat().st_mode & 0o077 == 0
        with backup.open() as file:
            machine.admin("import", "-", stdin=file)
        machine.serve(stack)
        async with connect(url, token=token) as back:
            assert [summary.race for summary in (await back.profile()).recent] == [race.id]
            assert await back.replay(race.id) == replay


def test_old_backups_go_only_once_there_is_a_new_one(machine):
    machine.backups.mkdir(parents=True)
    old = [f"impatience-2020-01-0{day}-040000.jsonl" for day in range(1, 10)]
    for name in *old, "mine.jsonl":
        (machine.backups / name).touch()

    def kept():
        return sorted(file.name for file in machine.backups.iterdir())

    assert "No server has kept data" in machine.back_up().stderr
    with ExitStack() as stack:
        machine.serve(stack)
        assert "a whole number from 1" in machine.back_up(IMPATIENCE_BACKUPS="0").stderr
        assert kept() == [*old, "mine.jsonl"]
        assert machine.back_up().returncode == 0
    *others, new, mine = kept()
    assert (others, mine) == (old[-6:], "mine.jsonl") and new not in old
