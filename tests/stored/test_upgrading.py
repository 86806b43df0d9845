"""The manual's steps, and upgrades that are cut off, mistaken or given data that is out of the ordinary."""

import asyncio
import gc
import hashlib
import json
import sqlite3
import tracemalloc
from contextlib import closing

import msgspec
import pytest
import redis
from sqlalchemy import inspect, select

from impatience_client import connect
from impatience_server.data import Data, Locations
from impatience_server.database.exports import tables_of
from impatience_server.features.registry import schemas
from impatience_server.live.store.contract import Delete, Entry
from tests.commands import admin
from tests.processes import refusal
from tests.racing import begin
from tests.stored.loading import SEALED_AFTER_MIDNIGHT_MS, Format2, load_redis

IN_PLAY = "log:", "pulse:", "{due}", "{format}", "{nodes}", "{public}", "{queue:", "{watch:", "{review:"
NEVER_THE_SAME = {("tournaments", "watch_code"), ("ratings", "changed_at_ms")}
OF_A_PLAYER_IN_PLAY = "room", "opened", "hosted", "no-shows"


@pytest.fixture
def client(redis_url):
    with redis.Redis.from_url(redis_url) as connected:
        yield connected


@pytest.fixture
def old(redis_url):
    """A server that was on `--redis` alone."""
    (stored := Format2("redis")).load_redis(redis_url)
    return stored


@pytest.fixture
def flags(redis_url, tmp_path):
    return ["--redis", redis_url, "--database", f"sqlite:///{tmp_path}/new.sqlite3"]


def everything(client):
    return {key: client.dump(key) for key in client.scan_iter()}


def lasting_keys(client):
    keys = [key.decode().removeprefix("impatience:") for key in client.scan_iter()]
    others = [key for key in keys if not key.startswith(IN_PLAY) or "tournament" in key]
    return [key for key in others if key.partition("}:")[2].partition(":")[0] not in OF_A_PLAYER_IN_PLAY]


def edit(client, key, **changes):
    client.set(key := f"impatience:{key}", json.dumps(json.loads(client.get(key)) | changes))


async def test_a_server_on_redis_alone_moves_once_a_database_is_named(
    old, client, redis_url, flags, tmp_path, start_server
):
    index = tmp_path / f"index-{hashlib.sha256(redis_url.encode()).hexdigest()[:12]}.sqlite3"
    index.touch()
    before, alone = everything(client), ["--redis", redis_url, "--data-dir", tmp_path]
    assert "--database" in refusal(*alone)
    assert "--database" in await admin("upgrade", *alone, fails=True)
    assert (everything(client), list(tmp_path.iterdir())) == (before, [index])

    assert "up to date" in await admin("upgrade", *flags, "--data-dir", tmp_path)
    assert (lasting_keys(client), index.exists()) == ([], False)
    assert client.get("impatience:{format}:version") == b"3"  # which an old node refuses
    async with connect(start_server(*flags).url, token=old.answers["tokens"]["ann"]) as ann:
        assert ann.racing == old.answers["rooms"]["friendly"]["code"]
        async with connect(ann.site, code=old.answers["link_code"]) as zoe:
            assert zoe.name == "Zoë Łącka"


async def test_it_refuses_while_an_old_node_runs(old, client, flags):
    async def beat():
        while True:
            client.zadd("impatience:{nodes}:beats", {"old": -client.time()[0] * 1000})
            await asyncio.sleep(0.1)

    keys, beating = lasting_keys(client), asyncio.create_task(beat())
    assert "Stop every node" in await admin("upgrade", *flags, fails=True)
    beating.cancel()
    assert (client.get("impatience:{format}:version"), set(lasting_keys(client))) == (b"2", set(keys))


async def test_it_refuses_any_database_but_the_one_with_the_history(
    client, redis_url, postgres, tmp_path, start_server
):
    (stored := Format2("postgresql")).load_redis(redis_url)
    Format2("sqlite").load_sqlite("archive.jsonl", tmp_path / "anothers.sqlite3")
    keys = set(lasting_keys(client))
    for wrong in (
        postgres.new_database(),
        *(f"sqlite:///{tmp_path}/{n}.sqlite3" for n in ("anothers", "none")),
    ):
        assert "not the one" in await admin("upgrade", "--redis", redis_url, "--database", wrong, fails=True)

    # With its live store lost, a database is upgraded by itself. Should the store turn up, it is left whole.
    stored.load_postgresql(database := postgres.new_database())
    async with connect(
        start_server("--database", database).url, token=stored.answers["tokens"]["ann"]
    ) as ann:
        assert stored.answers["races"]["rated"] in [race.race for race in (await ann.history()).races]
    assert "not the one" in await admin("upgrade", "--redis", redis_url, "--database", database, fails=True)
    assert set(lasting_keys(client)) == keys


async def test_it_refuses_a_database_that_another_server_uses(old, client, flags, start_server):
    async with connect(start_server(*flags[2:]).url):
        pass
    assert "not the one" in await admin("upgrade", *flags, fails=True)
    assert lasting_keys(client)


async def test_a_damaged_record_is_named_and_nothing_changes(old, client, flags, tmp_path):
    race = old.answers["races"]["rated"]
    edit(client, f"{{race:{race}}}:body", players=7)
    before = everything(client)
    assert race in await admin("upgrade", *flags, fails=True)
    with closing(sqlite3.connect(tmp_path / "new.sqlite3")) as database:
        assert database.execute("SELECT name FROM sqlite_master").fetchall() == []
    assert all(before[key] == value for key, value in everything(client).items())


async def test_a_rollback_to_before_the_upgrade_brings_nobody_back(old, client, redis_url, flags):
    await admin("upgrade", *flags)
    await admin("delete", "ann", *flags)
    client.flushdb()
    old.load_redis(redis_url)
    await admin("upgrade", *flags)
    assert "No player" in await admin("player", "ann", *flags, fails=True)
    assert lasting_keys(client) == []


async def test_the_newer_copy_stands_when_redis_had_rolled_back(client, redis_url, postgres):
    (stored := Format2("postgresql")).load_redis(redis_url)
    stored.load_postgresql(database := postgres.new_database())
    edit(client, f"{{player:{stored.answers['ids']['fay']}}}:record", banned=False, version=0)
    shown = await admin("player", "fay", "--json", "--redis", redis_url, "--database", database)
    assert json.loads(shown)["banned"] == "for good"


async def test_claims_that_now_collide_cost_nobody_their_player(old, client, flags):
    ids = old.answers["ids"]
    edit(client, f"{{player:{ids['cy']}}}:record", name="ann\u2065", claimed=True)
    edit(client, f"{{player:{ids['di']}}}:record", name="\N{CYRILLIC SMALL LETTER A}nn", claimed=True)
    shown = {}
    for name in "ann", "cy", "di":
        player = json.loads(await admin("player", ids[name], "--json", *flags))["player"]
        shown[name] = player["name"], player["claimed"]
    assert shown == {
        "ann": ("ann", True),
        "cy": (f"guest-{ids['cy'][:4]}", False),
        "di": ("\N{CYRILLIC SMALL LETTER A}nn", True),
    }


async def test_a_game_that_was_tried_from_the_middle_is_marked_so(old, client, flags, start_server):
    key = f"{{race:{old.answers['races']['private']}}}:body"
    body = json.loads(client.get(f"impatience:{key}"))
    replay = body["replay"]
    replay["racers"], replay["standings"] = replay["racers"][:1], replay["standings"][:1]
    replay["racers"][0]["times_ms"][:30] = [0] * 30
    edit(client, key, replay=replay, players=body["players"][:1], winner=None)
    async with connect(start_server(*flags).url) as player:
        assert (await player.replay(replay["race"])).lead_in == 30


async def test_a_daily_try_that_is_under_way_keeps_its_deal_sealed_past_midnight(old, flags, start_server):
    async with connect(start_server(*flags).url) as newcomer:
        [room] = await begin(await newcomer.play_daily())
        await room.resign()
        await room.finished()
    with closing(sqlite3.connect(flags[3].removeprefix("sqlite:///"))) as database:
        [(after_ms,)] = database.execute("SELECT opens_at_ms - closes_at_ms FROM sealed_deals")
    assert after_ms >= SEALED_AFTER_MIDNIGHT_MS


@pytest.mark.parametrize("is_stored", [True, False])
async def test_a_race_that_was_half_recorded_counts_once(is_stored, old, client, flags, start_server):
    """The old server had rated it, and perhaps stored it, but had not told its room."""
    race = old.answers["races"]["not yet copied"]
    [log] = [
        key for key in client.scan_iter("*:events") if race.encode() in repr(client.xrange(key)).encode()
    ]
    code, heads = log.decode().split("{")[1].split("}")[0], log.replace(b":events", b":heads")
    entries = client.xrange(log)
    client.delete(log, heads)
    for number, fields in entries:
        entry = msgspec.msgpack.decode(fields[b"entry"], type=Entry)
        if '"Recorded"' in entry.data:
            break
        client.xadd(log, fields, number)
        last = b"".join(map(msgspec.msgpack.encode, (entry.n, entry.id, entry.at_ms)))
        client.hset(heads, mapping={f"lane:{entry.lane.replace('all', 'room')}": entry.id, "last": last})
    if not is_stored:
        client.delete(f"impatience:{{race:{race}}}:body")
    [was] = [one["answer"] for one in old.lookups if one["arguments"] == [old.answers["ids"]["late"]]]

    async with connect(start_server(*flags).url, token=old.answers["tokens"]["late"]) as late:
        room = await late.watch(code)
        await room.until(lambda: room.view.result)
        [now] = (await late.profile()).records
        assert (now.races, now.rating) == (was["records"][0]["races"], was["records"][0]["rating"])
        assert room.view.result.rated and room.view.result.why_off is None


class Killed(Exception):
    pass


async def upgraded(locations, kills):
    """Upgrades, and returns all that is stored. With `kills`, it dies before and after each of its writes."""
    seen, runs = set(), 0

    def mortal(write):
        def die(*moment):
            nonlocal is_dead
            is_dead = is_dead or (kills and moment not in seen)
            if is_dead:
                if len(seen) < runs:
                    seen.add(moment)
                raise Killed

        async def call(*arguments, **options):
            # Writes to buckets of one family are alike, and the lease names its holder.
            what = write.__name__, str(arguments[0]).partition(":")[0][:20]
            what += tuple((type(c), c.key) for c in arguments[1]) if arguments[0] == "format" else ()
            die(*what, "before")
            result = await write(*arguments, **options)
            die(*what, "after")
            return result

        return call

    while True:
        data, is_dead, runs = Data.at(locations, schemas()), False, runs + 1
        store, database = data.store, data.database
        await store.open()
        await store.commit("format", [Delete("lease")])  # as it would lapse
        for owner, names in (store, ("commit", "rewrite", "drop", "set_pulse")), (database, ("run",)):
            for name in names:
                setattr(owner, name, mortal(getattr(owner, name)))
        try:
            await data.open_database()
            rows = await database.read(contents)
            logs = [(await store.read(room)).entries for room in await store.rooms()]
            keys = sorted([found[:2] async for batch in store.scan("*", "*") for found in batch])
            return (rows, logs, keys), runs
        except Killed:
            await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()}, return_exceptions=True)
        finally:
            await data.close()


def contents(tx):
    names = {table.name for table in tables_of(tx)} | {"impatience", "impatience_schemas"}
    assert set(inspect(tx.connection).get_table_names()) == names
    found = {}
    for table in tables_of(tx):
        columns = [column for column in table.columns if (table.name, column.name) not in NEVER_THE_SAME]
        found[table.name] = sorted(map(repr, tx.execute(select(*columns))))
    return found


@pytest.mark.parametrize("source", ["format 1", "sqlite", "postgresql"])
async def test_it_can_be_killed_at_any_write_and_run_again(source, client, redis_url, postgres, tmp_path):
    stored, outcomes = Format2("sqlite" if source == "sqlite" else "postgresql"), []
    for kills in False, True:
        folder, database = tmp_path / str(kills), postgres.new_database()
        client.flushdb()
        if source == "sqlite":
            for name in "impatience", "archive":
                stored.load_sqlite(f"{name}.jsonl", folder / f"{name}.sqlite3")
        elif source == "postgresql":
            stored.load_redis(redis_url)
            stored.load_postgresql(database)
        else:
            load_redis(redis_url)
        locations = (
            Locations(data_dir=folder) if source == "sqlite" else Locations(redis_url, folder, database)
        )
        outcomes.append(await upgraded(locations, kills))
    (whole, _), (after_kills, runs) = outcomes
    for table, rows in whole[0].items():
        assert after_kills[0][table] == rows, table
    assert after_kills[1:] == whole[1:]
    assert runs > 20 and whole[0]["races"] and lasting_keys(client) == []


async def test_nodes_that_start_together_upgrade_once(old, redis_url, postgres, caplog):
    locations = Locations(redis_url, database=postgres.new_database())
    nodes = [Data.at(locations, schemas()) for _ in range(3)]
    with caplog.at_level("INFO"):
        await asyncio.gather(*(node.open() for node in nodes))
    assert (caplog.text.count("Upgrading"), len({node.database.id for node in nodes})) == (1, 1)
    await asyncio.gather(*(node.close() for node in nodes))


async def test_memory_does_not_grow_with_the_history(client, redis_url, tmp_path, monkeypatch):
    monkeypatch.setattr("impatience_server.upgrade.staging._PAGE", 10)
    monkeypatch.setattr("impatience_server.live.store.redis.SCAN_BATCH", 10)
    monkeypatch.setattr("impatience_server.live.store.redis_link.TIMEOUT_S", 60)  # tracing stalls the loop
    gc.collect()
    gc.freeze()  # or each collection would go through all that earlier tests have loaded
    stored, peaks = Format2("redis"), []
    race, player = stored.answers["races"]["rated"], stored.answers["ids"]["ann"]
    for count in 0, 20, 320:  # the first loads the code
        client.flushdb()
        stored.load_redis(redis_url)
        client.delete(*client.keys("*log:*"))
        body, record = client.mget(
            f"impatience:{{race:{race}}}:body", f"impatience:{{player:{player}}}:record"
        )
        for number in range(count):
            new_race, new_player = f"{number:020x}", f"{number:016x}"
            client.set(f"impatience:{{race:{new_race}}}:body", body.decode().replace(race, new_race))
            client.set(
                f"impatience:{{player:{new_player}}}:record", record.decode().replace(player, new_player)
            )
        data = Data.at(Locations(redis_url, database=f"sqlite:///{tmp_path}/{count}.sqlite3"), schemas())
        thresholds = gc.get_threshold()
        gc.set_threshold(100)  # so that garbage does not count
        tracemalloc.start()
        await data.open()
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        gc.set_threshold(*thresholds)
        assert len((await data.database.read(contents))["races"]) > count
        await data.close()
    assert peaks[2] - peaks[1] < 300 * len(body) / 2, peaks
