"""What an operator sees, and that the monitoring page is true."""

import re
from ipaddress import ip_network
from pathlib import Path
from types import SimpleNamespace

import psycopg
import pytest
from prometheus_client.parser import text_string_to_metric_families
from starlette.requests import Request

from impatience_client import connect
from impatience_server.transport.addresses import Proxies
from impatience_server.transport.http import probes
from tests.faults.witness import eventually
from tests.processes import RedisServer, refusal, wait_for
from tests.racing import start_race

ROOT = Path(__file__).parents[2]
PAGE, RULES = (ROOT / "docs" / "monitoring.md").read_text(), (ROOT / "deploy" / "alerts.yml").read_text()


def metrics(server):
    """Of a histogram's buckets, the last."""
    families = text_string_to_metric_families(server.get("/metrics")[1])
    return {sample.name: sample.value for family in families for sample in family.samples}


def test_every_metric_and_alert_is_listed_and_the_alerts_read_only_what_is_served(sqlite_server):
    served = re.findall(r"^# TYPE (impatience_\w+)", sqlite_server.get("/metrics")[1], re.MULTILINE)
    assert sorted(re.findall(r"^\| `(impatience_\w+)", PAGE, re.MULTILINE)) == sorted(served)
    assert re.findall(r"^\| `(Impatience\w+)", PAGE, re.MULTILINE) == re.findall(r"alert: (\w+)", RULES)
    assert set(re.findall(r"impatience_\w+", RULES)) <= metrics(sqlite_server).keys()


@pytest.mark.parametrize(
    ("peer", "is_told"),
    [
        ("127.0.0.1", True),
        ("10.1.2.3", True),
        ("fd00::7", True),
        ("11.0.0.1", True),
        ("12.0.0.1", False),
        ("2a00::1", False),
    ],
)
async def test_only_private_and_trusted_networks_get_metrics_and_causes(peer, is_told):
    """No test can dial from a public address, so it calls the handlers."""
    heartbeat = SimpleNamespace(is_waiting=True, is_full=False, last_error="Cannot use Redis at cache.")
    node, proxies = SimpleNamespace(heartbeat=heartbeat), Proxies([ip_network("11.0.0.0/8")])
    site = SimpleNamespace(node=node, proxies=proxies, is_draining=False, metrics=list)
    request = Request({"type": "http", "client": (peer, 1234), "headers": []})
    assert (await probes.metrics(site, request)).status_code == (200 if is_told else 404)
    assert (b"cache" in (await probes.readiness(site, request)).body) == is_told


def test_a_node_refuses_a_redis_that_would_drop_keys(own, tmp_path):
    redis = own(RedisServer(tmp_path, "--maxmemory", "20mb", "--maxmemory-policy", "volatile-lru"))
    assert "Set its maxmemory-policy to noeviction" in refusal("--redis", redis.url)


def test_a_store_is_seen_to_fill_and_readiness_names_the_cause(start_server, tmp_path):
    redis = RedisServer(tmp_path / "redis", "--maxmemory", "20mb")
    try:
        redis.client.setrange("ballast", 10_000_000, "x")
        server = start_server("--redis", redis.url)
        assert 0.5 < wait_for(lambda: metrics(server).get("impatience_store_fullness_ratio")) < 0.8
        redis.client.config_set("maxmemory", "5mb")
        wait_for(lambda: server.get("/readyz")[0] == 503)
        assert f"{redis.url} is full" in server.get("/readyz")[1]
        assert server.get("/readyz", Forwarded="for=192.0.2.7")[1].endswith("store. It is full.\n")
        assert (metrics(server)["impatience_store_up"], server.get("/")[0]) == (0, 200)
    finally:
        redis.kill()
    wait_for(lambda: str(redis.port) in (said := server.get("/readyz")[1]) and "full" not in said)
    assert "cannot be reached" in server.get("/readyz", Forwarded="for=192.0.2.7")[1]


async def test_answers_are_timed_and_recording_is_seen_to_fall_behind(start_server, redis_url, postgres):
    database = postgres.new_database()
    server, name = start_server("--redis", redis_url, "--database", database), database.rpartition("/")[2]
    async with connect(server.url) as ann:
        await ann.profile()
        with psycopg.connect(postgres.url(), autocommit=True) as db:
            db.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
            db.execute("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = %s", [name])
            [room] = await start_race(ann, grade="any")
            await room.play("d")
            await room.play("d")
            await room.resign()
            await eventually(lambda: metrics(server)["impatience_archive_behind_changes"])
            await eventually(lambda: not metrics(server)["impatience_archive_up"])
            now = metrics(server)
            db.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
    assert now["impatience_archive_behind_seconds"] > 0
    assert now["impatience_answer_seconds_count"] == now["impatience_answer_seconds_bucket"] == 2
    assert now["impatience_answer_seconds_sum"] > 0
    await eventually(lambda: metrics(server)["impatience_archive_up"])
