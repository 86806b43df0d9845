"""What an operator sees, and that the monitoring page is true."""

import re
from pathlib import Path

import psycopg
from prometheus_client.parser import text_string_to_metric_families

from impatience_client import connect
from tests.faults.witness import eventually
from tests.processes import RedisServer, wait_for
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
