"""Real servers, in each way of keeping history, while the database or Redis fails."""

import asyncio
import json
import sqlite3
from contextlib import closing

import psycopg
import pytest
import redis

from impatience_client import Refused, connect
from tests.commands import admin
from tests.faults.witness import eventually, witnessed
from tests.hosting.evening import rated_race
from tests.processes import PostgresServer, free_port, refusal
from tests.racing import refused, start_race


async def once_available(lookup):
    async with asyncio.timeout(60):
        while True:
            try:
                return await lookup()
            except Refused as error:
                assert error.code == "unavailable"


async def quick_race(*players):
    rooms = await start_race(*players, grade="any")
    for room in rooms:
        await room.play("d")
        await room.resign()
    return (await rooms[0].finished()).race


async def races_of(player):
    return [run.race for run in (await once_available(player.history)).races]


async def test_with_the_database_down_races_go_on_and_are_recorded_once_it_is_back(start_server, redis_url):
    postgres = PostgresServer()
    try:
        flags = "--redis", redis_url, "--database", postgres.url()
        first = start_server(*flags)
        async with connect(first.url) as ann:
            await ann.profile()
        with redis.Redis.from_url(redis_url) as store:  # until then, nobody can queue
            await eventually(lambda: b'"whole"' in store.get("impatience:{format}:era"))
        postgres.kill()
        second = start_server(*flags)
        assert second.get("/readyz")[0] == 200
        async with connect(second.url, token=ann.token) as ann, connect(first.url) as bob:
            races = [(await rated_race(ann, bob)).race, await quick_race(ann, bob)]
            assert (await bob.replay(races[0])).race == races[0]
            for lookup in ann.profile, ann.leaderboard, lambda: ann.replay("0" * 20):
                with refused("unavailable", "waiting for its archive"):
                    await lookup()
            await asyncio.to_thread(postgres.start)
            assert await races_of(ann) == await races_of(bob) == races[::-1]
            assert [leader.races for leader in (await ann.leaderboard()).players] == [1, 1]
        assert "nothing is listening there" in second.log and postgres.PASSWORD not in second.log
    finally:
        postgres.remove()


async def test_a_database_that_hangs_holds_up_no_move(start_server, redis_url, postgres):
    server = start_server(
        "--redis", redis_url, "--database", url := postgres.new_database(), "--limits", "off"
    )
    async with witnessed(server.url, server.url) as race:
        with psycopg.connect(url) as blocker:
            blocker.execute("LOCK TABLE archive, players, runs")
            lookup = asyncio.ensure_future(race.racers[0].player.profile())
            await race.play_to(30)
            with refused("unavailable"):
                await lookup
        await race.finish()


async def test_losing_all_of_redis_keeps_tokens_names_ratings_and_the_days_deal(
    start_server, redis_url, database_url
):
    server = start_server("--redis", redis_url, "--database", database_url)

    async def daily(player):
        await (room := await player.play_daily()).ready()
        await room.started()
        await room.resign()
        return await room.finished()

    async with connect(server.url) as ann, connect(server.url) as bob:
        key = await ann.claim("Ann")
        async with connect(server.url, code=(await ann.link_code()).code) as phone:
            pass
        before, attempt = await asyncio.gather(rated_race(ann, bob), daily(ann))
        await ann.profile()
    redis.Redis.from_url(redis_url).flushdb()
    for way_in in {"code": key}, {"token": phone.token}:
        async with connect(server.url, **way_in) as back:
            assert back.id == ann.id
    async with connect(server.url, token=ann.token) as ann, connect(server.url, token=bob.token) as bob:
        assert (ann.name, ann.claimed) == ("Ann", True)
        with refused("name_taken"):
            await bob.claim("ann")
        after, again = await asyncio.gather(rated_race(ann, bob), daily(ann))
        assert [leader.races for leader in (await ann.leaderboard()).players] == [2, 2]
        assert set(await races_of(bob)) == {before.race, after.race}
        assert again.commitment == attempt.commitment
        assert [entry.race for entry in (await ann.daily_table()).players] == [attempt.race]


async def test_machines_that_share_only_redis_agree_and_can_move_to_a_database(
    start_server, redis_url, tmp_path, postgres
):
    def machine(name, *flags):
        return start_server("--redis", redis_url, "--data-dir", tmp_path / name, *flags)

    one, two, client = machine("one"), machine("two"), redis.Redis.from_url(redis_url)
    async with connect(one.url) as ann, connect(two.url) as bob, connect(two.url, name="Cyrus") as cy:
        races = [(await rated_race(ann, bob)).race, await quick_race(ann, bob, cy)]
        assert await races_of(ann) == await races_of(bob) == races[::-1]
        await cy.delete()
        assert "Cyrus" not in repr(await ann.history())
        leaders = await ann.leaderboard()
    assert "finished races stay in Redis" in one.log
    for server in one, two:
        server.stop()

    for flags in [], ["--database", url := postgres.new_database()]:
        async with connect((server := machine("new", *flags)).url, token=ann.token) as ann:
            assert (await races_of(ann), await ann.leaderboard()) == (races[::-1], leaders)
            assert "Cyrus" not in repr(await ann.replay(races[1]))
            await eventually(lambda flags=flags: len(client.keys("*{race:*")) == (0 if flags else 2))
        server.stop()
    assert "keeps its history in a database" in refusal("--redis", redis_url)
    assert "not the one that holds" in refusal("--redis", redis_url, "--database", postgres.new_database())
    assert "is missing" in refusal("--redis", redis_url, "--database", f"sqlite:///{tmp_path}/typo.db")
    assert "Voided" in await admin("void", races[0], "--redis", redis_url, "--database", url)


async def test_a_deleted_player_is_in_neither_store_nor_export(start_server, redis_url, database_url):
    flags = "--redis", redis_url, "--database", database_url
    server, client = start_server(*flags), redis.Redis.from_url(redis_url)
    async with connect(server.url) as ann, connect(server.url) as bob:
        await ann.claim("Annabel")
        race = (await rated_race(ann, bob)).race
        await ann.delete()
        assert [leader.player for leader in (await bob.leaderboard()).players] == [bob.id]
        [[rival]] = [run.rivals for run in (await bob.history()).races]
        assert (rival.player, rival.name) == (None, "(deleted)")
        assert (await bob.replay(race)).race == race
    lines = (await admin("export", "-", *flags)).splitlines()
    assert [json.loads(line)["deleted"] for line in lines if ann.id in line] == [True]
    assert "Annabel" not in repr([lines, client.mget(client.keys("*{player:*"))])
    client.flushdb()
    with refused("bad_token"):
        async with connect(server.url, token=ann.token):
            pass


async def test_a_node_with_no_folder_to_write_to_keeps_its_index_in_the_temporary_one(
    start_server, redis_url, tmp_path
):
    (tmp_path / "file").touch()  # root may write to any folder, but not below a file
    (tmp_path / "tmp").mkdir()
    server = start_server(
        "--redis", redis_url, "--data-dir", tmp_path / "file" / "data", TMPDIR=str(tmp_path / "tmp")
    )
    async with connect(server.url) as ann:
        assert [await quick_race(ann)] == await races_of(ann)
    assert list((tmp_path / "tmp").glob("*/index-*.sqlite3"))


@pytest.mark.parametrize("file", ["impatience.sqlite3", "archive.sqlite3"])
async def test_reads_go_on_while_someone_holds_a_files_write_lock(start_server, tmp_path, file):
    async with connect(start_server("--data-dir", tmp_path).url) as ann:
        race = await quick_race(ann)
        await ann.profile()
        with closing(sqlite3.connect(tmp_path / file, isolation_level=None, timeout=30)) as holder:
            holder.execute("BEGIN IMMEDIATE")
            assert [run.race for run in (await ann.profile()).recent] == [race]


@pytest.mark.parametrize(
    ("url", "words"),
    [
        ("postgresql://racer:hunter2@127.0.0.1:{closed}/cards", "nothing is listening there"),
        ("postgres://racer:hunter2@127.0.0.1:{port}/postgres", "refuses that user or password"),
        ("postgresql://racer:{password}@127.0.0.1:{port}/nope", 'database "nope" does not exist'),
        ("postgresql://racer:hun/hunter2@127.0.0.1:{port}/postgres", "percent-encoded"),
        ("postgresql://127.0.0.1:{closed}/cards?password=hunter2", "nothing is listening there"),
        ("mysql://racer:hunter2@127.0.0.1/cards", "is not a database URL"),
        ("host=127.0.0.1 password=hunter2", "is not a database URL"),
    ],
)
def test_a_wrong_database_gets_one_sentence_without_the_password(url, words, postgres, redis_url):
    url = url.format(closed=free_port(), port=postgres.port, password=postgres.PASSWORD)
    said = refusal("--redis", redis_url, "--database", url)
    assert words in said and "hunter2" not in said
    assert redis.Redis.from_url(redis_url).keys() == []


async def test_a_new_server_deals_and_gives_names_before_its_archive_is_made(clocked, monkeypatch):
    monkeypatch.setattr(clocked.data.archive.copier, "catch_up", asyncio.Event().wait)
    async with connect(clocked.url) as ann:
        await ann.claim("Ann")
        assert (await ann.play_daily()).view.settings.daily
