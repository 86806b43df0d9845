"""The hosting page's tables are true."""

import asyncio
import re
from pathlib import Path

import redis
import typer.main

from impatience_client import connect
from impatience_server.cli.main import app
from impatience_server.features.registry import schemas
from impatience_server.limits import Limits
from tests.faults.witness import eventually, witnessed
from tests.hosting.evening import busy_evening

PAGE = (Path(__file__).parents[2] / "docs" / "hosting.md").read_text()
UNITS_S = {"second": 1, "hour": 3600, "day": 86_400}


def table(heading):
    """The rows of a section's table, less its head."""
    section = re.split(r"\n#+ ", PAGE.split(f"# {heading}\n")[1])[0]
    lines = [line for line in section.splitlines() if line.startswith("| ")]
    return [[cell.strip(" `") for cell in line.split("|")[1:-1]] for line in lines[1:]]


def test_the_limits_are_as_stated():
    assert table("Limits") == [
        [
            limit.name,
            f"{limit.default:,}",
            "yes" if limit.metadata["lifted"] else "",
            limit.metadata["meaning"],
        ]
        for limit in Limits.numbers()
    ]


def test_every_setting_and_admin_command_is_listed():
    commands = typer.main.get_command(app).commands
    flags = [flag.opts[0] for flag in commands["serve"].params if not flag.hidden]
    assert sorted(row[0].split()[0] for row in table("Settings")) == sorted(flags)
    assert sorted(row[0].split()[0] for row in table("Admin commands")) == sorted(commands["admin"].commands)


async def test_every_key_expires_or_is_kept_as_stated(start_server, redis_url):
    server, client = start_server("--redis", redis_url, "--limits", "off"), redis.Redis.from_url(redis_url)
    await busy_evening(server.url)
    async with witnessed(server.url, public=True), connect(server.url) as waiter:
        await waiter.link_code()
        await waiter.host()
        waiting = asyncio.ensure_future(waiter.quick_match())
        await eventually(lambda: client.keys("*{queue:*}:seen") and client.keys("*{public}:rooms"))
        lives_s = {key.decode().removeprefix("impatience:"): client.ttl(key) for key in client.scan_iter()}
        waiting.cancel()

    stated = table("In the live store")
    seen = set()
    for key, life_s in lives_s.items():
        row = next(
            (r for r in stated if re.fullmatch(re.sub(r"[A-Z]+|\\\*", ".+", re.escape(r[0])), key)), None
        )
        assert row, f"{key} is not in the manual"
        pattern, _, life = row
        seen.add(pattern)
        if life_s == -1:
            assert life.startswith("kept"), key
        else:
            spans = re.findall(r"(\d+) (second|hour|day)", life)
            assert life_s <= max(int(count) * UNITS_S[unit] for count, unit in spans), key
    # These take someone who misbehaves, an outage, a tournament and a replica.
    assert {row[0] for row in stated} - seen == {
        "{player:ID}:no-shows",
        "{finished}:*",
        "{present:CODE}:NODE",
        "pulse:{N}:replicas",
    }


def test_every_table_is_listed():
    listed = {name for row in table("In the database") for name in row[0].split("`, `")}
    assert listed == {"impatience", "impatience_schemas"} | {
        t.name for schema in schemas() for t in schema.tables
    }
