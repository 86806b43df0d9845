import asyncio
import hashlib
import json
import sqlite3
import subprocess
from contextlib import closing

import pytest

from impatience_client import Refused, connect
from impatience_server.database.database import DatabaseDown
from impatience_server.database.transaction import Transaction
from tests.commands import admin
from tests.faults.witness import witnessed
from tests.hosting.evening import busy_evening, rated_race
from tests.processes import RedisServer, Server, own_environment, server_command


@pytest.fixture
def server(start_server, store_arguments):
    return start_server(*store_arguments, "--limits", "off")


async def test_a_host_moderates_a_running_server(server, store_arguments):
    def host(*arguments, **options):
        return admin(*arguments, *store_arguments, **options)

    async with witnessed(server.url, server.url) as race:
        ann, bob = (racer.player for racer in race.racers)
        room = race.racers[0].room
        [line] = (await host("rooms")).splitlines()
        assert line.split()[:5] == [race.code, "racing", "munger", ann.name, f"[{ann.id}],"]

        await host("announce", "Back in \x1b[31mfive")
        await bob.until(lambda: "Back in [31mfive" in bob.notices)

        await host("close", room.watch_code.lower(), "--reason", "Time for bed.")
        with pytest.raises(Refused, match="Time for bed"):
            await room.finished()
        assert await host("rooms") == ""

        await host("rename", ann.id, "Polite")
        await ann.until(lambda: ann.name == "Polite")

        result = await rated_race(ann, bob)
        assert len((await bob.leaderboard()).players) == 2
        await host("void", result.race)
        assert (await bob.leaderboard()).players == []

        await host("ban", "polite")
        await ann.until(lambda: ann.connection == "closed")
        assert ann.error.code == "banned"
        with pytest.raises(Refused, match="banned"):
            async with connect(server.url, token=ann.token):
                pass
        await host("unban", ann.id)
        async with connect(server.url, token=ann.token) as back:
            assert back.name == "Polite"


async def test_rooms_that_everyone_has_left_are_listed_only_on_request(server, store_arguments):
    async with connect(server.url) as ann:
        used, left = await ann.create(), await ann.create()
        await left.leave()
        for flags, rooms in ([], [used]), (["--all"], [used, left]):
            listed, codes = None, {room.code for room in rooms}
            async with asyncio.timeout(30):  # a node says who is where a moment later
                while listed != codes:
                    lines = (await admin("rooms", *flags, *store_arguments)).splitlines()
                    listed = {line.split()[0] for line in lines}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["close", "AAAAAA"], "No room has that code"),
        (["ban", "nobody at all"], "No player has that id"),
        (["rename", "anyone", "x" * 25], "1 to 24 characters"),
        (["void", "0" * 20], "no finished race"),
    ],
)
async def test_mistakes_are_named(sqlite_server, arguments, words):
    assert words in await admin(*arguments, *sqlite_server.arguments[:2], fails=True)


async def test_a_mistyped_store_does_not_pass_for_an_empty_one(store_arguments, tmp_path):
    assert "No server has kept data" in await admin("export", tmp_path / "out", *store_arguments, fails=True)
    assert list(tmp_path.iterdir()) == []


async def on_record(url, evening):
    async with connect(url, token=evening.token) as ann:
        daily = await ann.daily_table()
        assert daily.players
        return await ann.profile("ann"), await ann.replay(evening.won), await ann.leaderboard(), daily


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """An export of a busy server on SQLite, and what its players could look up there."""
    folder = tmp_path_factory.mktemp("exported")
    server = Server(folder / "log", "--data-dir", folder, "--limits", "off")
    try:
        evening = asyncio.run(busy_evening(server.url))
        evening.record = asyncio.run(on_record(server.url, evening))
        asyncio.run(admin("export", folder / "export", "--data-dir", folder))
    finally:
        server.stop()
    return folder / "export", evening


def rows(text):
    return text.splitlines()[1:-1]


async def test_an_export_moves_a_server_from_sqlite_to_redis_and_back(
    exported, start_server, redis_url, tmp_path
):
    file, evening = exported
    assert file.stat().st_mode & 0o077 == 0
    assert {json.loads(row)["table"] for row in rows(file.read_text())} >= {"players", "races", "ratings"}
    await admin("import", file, "--redis", redis_url)

    piped = await admin("export", "-", "--redis", redis_url)
    command = server_command("admin", "import", "-", "--data-dir", tmp_path / "back")
    subprocess.run(command, input=piped, text=True, check=True, capture_output=True, env=own_environment())
    assert rows(await admin("export", "-", "--data-dir", tmp_path / "back")) == rows(file.read_text())

    server = start_server("--redis", redis_url)
    assert await on_record(server.url, evening) == evening.record
    assert "Import into an empty one" in await admin("import", file, "--redis", redis_url, fails=True)
    assert "exists already" in await admin("export", file, "--redis", redis_url, fails=True)


def with_a_pool(lines):
    header = lines[0].replace(b'"data_format":3', b'"data_format":1')
    lines = [header, b'{"type":"record","shelf":"pool","key":"munger:easy","value":"{}"}']
    return [
        *lines,
        json.dumps({"type": "end", "sha256": hashlib.sha256(b"".join(lines)).hexdigest()}).encode(),
    ]


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda lines: [b"\xff\x00"], "is not an Impatience export"),
        (lambda lines: lines[:-1], "is cut short"),
        (lambda lines: [*lines[:5], lines[5][:20]], "at line 6"),
        (lambda lines: lines[:3] + lines[4:], "checksum is wrong"),
        (lambda lines: [lines[0].replace(b'"version":1', b'"version":2'), *lines[1:]], "newer Impatience"),
        (with_a_pool, "damaged or cut short at line 2"),
    ],
)
async def test_none_of_a_bad_file_is_imported(exported, tmp_path, spoil, words):
    bad = tmp_path / "bad"
    bad.write_bytes(b"\n".join(spoil(exported[0].read_bytes().splitlines())))
    assert words in await admin("import", bad, "--data-dir", tmp_path / "data", fails=True)
    assert list(tmp_path.iterdir()) == [bad]


async def test_an_import_that_is_cut_off_leaves_nothing_and_can_be_run_again(
    exported, redis_url, database_url, monkeypatch
):
    file, flags, insert = exported[0], ("--redis", redis_url, "--database", database_url), Transaction.insert

    def fail_at_the_runs(tx, table, some):
        if table.name == "runs":
            raise DatabaseDown("It was cut off.")
        insert(tx, table, some)

    with monkeypatch.context() as patch:
        patch.setattr(Transaction, "insert", fail_at_the_runs)
        await admin("import", file, *flags, fails=True)
    await admin("import", file, *flags)
    assert sorted(rows(await admin("export", "-", *flags))) == sorted(rows(file.read_text()))


async def test_a_lost_database_is_restored_beside_the_same_redis(exported, redis_url, tmp_path):
    for name in "lost", "restored":
        await admin("import", exported[0], "--redis", redis_url, "--data-dir", tmp_path / name)
    assert "Ann [" in await admin("player", "Ann", "--redis", redis_url, "--data-dir", tmp_path / "restored")


async def test_status_says_whether_all_is_well_and_what_to_do(own, start_server, tmp_path):
    redis = own(RedisServer(tmp_path / "redis"))
    flags = "--redis", redis.url, "--database", f"sqlite:///{tmp_path}/archive"
    server = start_server(*flags)
    assert (await admin("status", *flags)).splitlines() == [
        "Healthy.",
        "Store: takes writes, and has no limit on its size.",
        "Nodes: 1 running.",
        f"Database: sqlite:///{tmp_path}/archive takes writes.",
        "Backup: `admin export` has made none of this database.",
    ]
    await admin("export", tmp_path / "no" / "folder", *flags, fails=True)
    assert "has made none" in await admin("status", *flags)
    await admin("export", tmp_path / "backup", *flags)
    assert "Backup: the last is 0.0 hours old" in await admin("status", *flags)
    with closing(sqlite3.connect(tmp_path / "archive", isolation_level=None)) as db:
        db.execute("UPDATE impatience SET exported_at_ms = exported_at_ms - 3 * 86400000")
    assert "Backup: the last is 3 days old" in await admin("status", *flags)
    server.stop()
    assert "Nodes: none is heard from.\n  To do: Start one" in await admin("status", *flags, exit_code=1)
    redis.kill()
    assert (await admin("status", *flags, exit_code=1)).splitlines() == [
        "Not healthy.",
        f"Store: Cannot use Redis at {redis.url}: nothing is listening there.",
        "  To do: Mend that. Play waits until then.",
    ]
