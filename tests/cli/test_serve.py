import json
import os
import re
import signal
import sqlite3
from contextlib import closing

import pytest
import redis
import typer.main
from typer.testing import CliRunner

from impatience_server.cli.main import app
from tests.faults.family import any_alive, children
from tests.faults.witness import eventually, witnessed
from tests.hosting.topologies import with_password
from tests.processes import free_port, refusal, wait_for


def workers(server):
    return children(server.process.pid, "cli.workers")


def series(server, name):
    found = re.findall(rf'^{name}{{worker="(\d+)"}} (\S+)$', server.get("/metrics")[1], re.MULTILINE)
    return {int(worker): float(value) for worker, value in found}


def test_every_flag_is_an_environment_variable_too(tmp_path):
    for flag in typer.main.get_command(app).commands["serve"].params:
        assert flag.hidden or flag.envvar == f"IMPATIENCE_{flag.name.upper()}"
    assert "Add --redis" in refusal("--data-dir", tmp_path, IMPATIENCE_WORKERS="2")
    assert "no limit called nope" in refusal("--data-dir", tmp_path, IMPATIENCE_LIMIT="spectators=1 nope=2")


def test_the_port_that_kubernetes_sets_for_a_service_is_passed_over(monkeypatch):
    plans = []
    monkeypatch.setattr("impatience_server.cli.serve.run_node", plans.append)
    done = CliRunner(env={"IMPATIENCE_PORT": "tcp://10.0.0.1:80"}).invoke(app, ["serve"])
    assert [plan.port for plan in plans] == [8765] and "Kubernetes" in done.stderr


async def test_workers_share_a_port_and_a_dead_one_is_replaced(start_server, redis_url):
    server = start_server("--redis", redis_url, "--workers", 2, "--limits", "off", "--log-format", "json")
    async with witnessed(server.url, server.url) as race:
        await race.play_to(20)
        await eventually(lambda: sum(series(server, "impatience_moves_total").values()) == 40)
        assert series(server, "impatience_store_up") == {0: 1, 1: 1}
        first = workers(server)
        for pid, count in zip(first, (50, 80), strict=True):
            playing = await race.in_mid_flight(count)
            os.kill(pid, signal.SIGKILL)
            await playing
        await race.finish()
    second = await eventually(lambda: len(now := workers(server)) == 2 and now)
    assert not set(first) & set(second)
    assert f"Port {server.port} is in use" in refusal(
        "--redis", redis_url, "--workers", 2, "--port", server.port
    )

    server.process.terminate()
    assert server.process.stdout.read() == ""  # after the one line that said where it listens
    assert server.process.wait() == 0 and not any_alive(second)
    lines = [json.loads(line) for line in server.log.splitlines()]
    assert [line["level"] for line in lines if "is being replaced" in line["message"]] == ["warning"] * 2
    assert all(line.keys() == {"time", "level", "pid", "logger", "message"} for line in lines)


def test_workers_take_over_a_port_and_none_outlives_a_killed_parent(start_server, redis_url):
    alone = start_server("--redis", redis_url)
    alone.get("/healthz")  # which leaves a closed connection lingering on the port
    alone.stop()
    server = start_server("--redis", redis_url, "--workers", 2, port=alone.port)
    pids = workers(server)
    assert len(pids) == 2
    server.kill()
    wait_for(lambda: not any_alive(pids))


def test_a_port_in_use(sqlite_server, tmp_path):
    assert f"Port {sqlite_server.port} is in use" in refusal(
        "--data-dir", tmp_path, "--port", sqlite_server.port
    )


@pytest.mark.parametrize("count", [1, 2])
def test_a_wrong_password_is_named_and_not_shown(tmp_path, count):
    guarded = with_password(tmp_path)
    try:
        said = refusal("--redis", f"redis://:hunter2@127.0.0.1:{guarded.port}", "--workers", count)
    finally:
        guarded.kill()
    assert said == f"Redis at {guarded.url} wants a password, or refuses the one given.\n"


@pytest.mark.parametrize(
    ("url", "words"),
    [
        ("redis://:hunter2@127.0.0.1:{port}", "nothing is listening there"),
        ("redis+sentinel://:hunter2@127.0.0.1:{port}/main?sentinel_password=hunter2", "No Sentinel"),
        (":hunter2@127.0.0.1:{port}", "is not a Redis URL"),
        ("redis://127.0.0.1:{port}?password=hunter2&colour=red", "no setting colour"),
    ],
)
def test_a_redis_that_cannot_be_reached(url, words):
    said = refusal("--redis", url.format(port=free_port()))
    assert words in said and "hunter2" not in said


def test_an_unusable_data_folder(tmp_path):
    (tmp_path / "file").write_text("")
    assert "needs a folder" in refusal("--data-dir", tmp_path / "file")
    assert f"Cannot use {tmp_path}/file/" in refusal("--data-dir", tmp_path / "file" / "below")
    (tmp_path / "impatience.sqlite3").write_text("a shopping list\n" * 100)
    assert "not a database" in refusal("--data-dir", tmp_path)


def test_a_sqlite_file_of_a_newer_format_is_left_untouched(tmp_path):
    file = tmp_path / "impatience.sqlite3"
    with closing(sqlite3.connect(file)) as newer, newer:
        newer.execute("CREATE TABLE records (shelf, key, value, expires_at_ms)")
        newer.execute("INSERT INTO records VALUES ('format', 'version', '99', NULL)")
    before = file.read_bytes()
    assert "written by a newer Impatience" in refusal("--data-dir", tmp_path)
    assert file.read_bytes() == before and list(tmp_path.iterdir()) == [file]


def test_a_redis_of_a_newer_format_is_left_untouched(redis_url):
    client = redis.Redis.from_url(redis_url)
    client.set("impatience:{format}:version", 99)
    assert "written by a newer Impatience" in refusal("--redis", redis_url)
    assert client.mget(client.keys()) == [b"99"]
