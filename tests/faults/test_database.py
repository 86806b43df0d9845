"""What lasts, while the database fails and Redis rolls back or is emptied."""

import asyncio
import sqlite3
from contextlib import closing

import psycopg
import pytest
import redis

from impatience_client import Refused, connect
from impatience_server.database.transaction import Transaction
from impatience_server.features.players import feature as accounts
from impatience_server.records import races
from tests.commands import admin
from tests.faults.witness import eventually, witnessed
from tests.hosting.evening import rated_race
from tests.processes import PostgresServer, RedisServer
from tests.racing import begin, refused, score_one, start_race
from tests.wires import wire


async def once_available(lookup):
    async with asyncio.timeout(60):
        while True:
            try:
                return await lookup()
            except Refused as error:
                assert error.code == "unavailable"
            await asyncio.sleep(0.05)


async def quick_race(*players):
    rooms = await start_race(*players, grade="any")
    for room in rooms:
        await room.play("d")
        await room.resign()
    return (await rooms[0].finished()).race


async def races_of(player):
    return [run.race for run in (await once_available(player.history)).races]


async def rated_start(*players):
    rooms = await begin(*await asyncio.gather(*(player.quick_match() for player in players)))
    await score_one(rooms[0])
    await rooms[1].play("d")
    return rooms


async def end(rooms):
    for room in rooms:
        await room.resign()
    first, *_ = [await room.finished() for room in rooms]
    return first


async def hello(url, token=None):
    """How a hello is first answered, with no client to try again."""
    async with wire(url, hello=False) as socket:
        answer = await socket.ask("hello", token=token)
        return answer.get("code") or answer["type"]


class DefaultRedis(RedisServer):
    """It keeps only its last snapshot."""

    def roll_back(self):
        self.kill()
        self.start()


@pytest.fixture
def lossy(own, tmp_path):
    return own(DefaultRedis(tmp_path / "redis"))


@pytest.fixture(scope="module")
def shared_postgres():
    server = PostgresServer()
    yield server
    server.remove()


@pytest.fixture
def mortal(shared_postgres):
    """A PostgreSQL that may be killed."""
    if shared_postgres.process.poll() is not None:
        shared_postgres.start()
    return shared_postgres


async def test_with_the_database_down_play_goes_on_and_is_recorded_once_it_is_back(
    start_server, redis_url, mortal
):
    flags = "--redis", redis_url, "--database", mortal.new_database(), "--limits", "off"
    first = start_server(*flags)
    async with connect(first.url) as ann, connect(first.url) as bob:
        rooms = await rated_start(ann, bob)
        mortal.kill()
        result = await end(rooms)
        assert (result.rated, result.pending) == (True, True)
        assert all("still to come" in line.note and not line.rating for line in result.standings)
        second = await asyncio.to_thread(start_server, *flags)
        assert second.get("/readyz")[0] == 200
        assert [await hello(second.url, token) for token in (None, f"{ann.id}.wrong")] == ["unavailable"] * 2
        async with connect(second.url, token=ann.token) as tab:
            friendly = await quick_race(tab, bob)
            assert (await tab.replay(result.race)).race == result.race
        for lookup in ann.profile, ann.leaderboard, lambda: ann.replay("0" * 20):
            with refused("unavailable", "waiting for its database"):
                await lookup()
        assert "2 finished races wait" in await admin("status", *flags[:4], exit_code=1)
        await asyncio.to_thread(mortal.start)
        await rooms[0].until(lambda: not rooms[0].view.result.pending)
        assert [(line.rating.before, line.note) for line in rooms[0].view.result.standings] == [
            (1500, None)
        ] * 2
        await eventually(lambda: not redis.Redis.from_url(redis_url).keys("*{finished}*"))
        assert await races_of(ann) == await races_of(bob) == [friendly, result.race]
        assert [leader.races for leader in (await ann.leaderboard()).players] == [1, 1]
    assert "nothing is listening there" in second.log and mortal.PASSWORD not in second.log


async def test_a_database_that_hangs_holds_up_no_move(start_server, redis_url, postgres):
    server = start_server(
        "--redis", redis_url, "--database", url := postgres.new_database(), "--limits", "off"
    )
    async with witnessed(server.url, server.url) as race:
        with psycopg.connect(url) as blocker:
            blocker.execute("LOCK TABLE impatience, players, runs")
            lookup = asyncio.ensure_future(race.racers[0].player.profile())
            await race.play_to(30)
            with refused("unavailable"):
                await lookup
        await once_available(race.racers[0].player.profile)
        await eventually(lambda: server.log.count("Waiting for the database") == server.log.count("is back"))
        await race.finish()


async def test_a_ban_a_deletion_and_a_sign_out_stand_through_a_rollback(start_server, lossy, mortal):
    flags = "--redis", lossy.url, "--database", mortal.new_database()
    url = start_server(*flags).url
    async with connect(url) as banned, connect(url) as deleted, connect(url) as owner, connect(url) as rival:
        async with connect(url, code=(await owner.link_code()).code) as phone:
            pass
        await deleted.claim("Dolores")
        await rated_race(deleted, rival)
        await eventually(lambda: len(lossy.client.keys("*{sessions}*")) == 4)
        lossy.client.save()
        await admin("ban", banned.id, *flags)
        await deleted.delete()
        await owner.sign_out(next(one.id for one in await owner.devices() if not one.current))
        mortal.kill()
        await asyncio.to_thread(lossy.roll_back)
        tokens = [player.token for player in (banned, deleted, phone)]
        assert [await hello(url, token) for token in tokens] == ["unavailable"] * 3
        await asyncio.to_thread(mortal.start)
        async with asyncio.timeout(60):
            while await hello(url) != "welcome":
                await asyncio.sleep(0.05)
        assert [await hello(url, token) for token in tokens] == ["banned", "bad_token", "bad_token"]
        assert [leader.player for leader in (await rival.leaderboard()).players] == [rival.id]
    assert "Dolores" not in await admin("export", "-", *flags)


@pytest.mark.parametrize("node_dies", [False, True])
async def test_a_recorded_race_stands_in_the_room_that_a_rollback_revives(start_server, lossy, node_dies):
    server = start_server("--redis", lossy.url, "--limits", "off")
    async with connect(server.url) as ann, connect(server.url) as bob:
        rooms = await rated_start(ann, bob)
        lossy.client.save()
        await score_one(rooms[1], until=3)
        result = await end(rooms)
        if node_dies:
            server.kill()
        await asyncio.to_thread(lossy.roll_back)
        if node_dies:
            await asyncio.to_thread(server.start)
        log = f"impatience:log:{{{rooms[0].code}}}:*"
        streams = [key for key in lossy.client.keys(log) if lossy.client.type(key) == b"stream"]
        await eventually(lambda: "Recorded" in repr(lossy.client.xrange(streams[0])))
        async with connect(server.url) as cy:
            assert (await cy.watch(rooms[0].code)).view.result.standings == result.standings
            leaders = (await cy.leaderboard()).players
        assert [(p.rating, p.races) for p in leaders] == [(s.rating.after, 1) for s in result.standings]
        assert await races_of(ann) == [result.race]


async def test_a_race_that_loses_answered_moves_is_called_off_and_counts_for_nothing(start_server, lossy):
    url = start_server("--redis", lossy.url, "--limits", "off").url
    async with connect(url) as ann, connect(url) as bob, connect(url) as cy:
        rooms, [untouched] = await rated_start(ann, bob), await start_race(cy, grade="any")
        lossy.client.save()
        await rooms[1].play("d")
        await asyncio.to_thread(lossy.roll_back)
        for room in rooms:
            result = await room.finished()
            assert (result.called_off, result.rated, result.winner) == (True, False, None)
            assert "lost some of the race" in result.why_off
        assert (await ann.leaderboard()).players == [] and not lossy.client.keys("*no-shows")
        assert await untouched.play("d") == ["d"]


async def test_a_try_at_the_daily_deal_stays_spent_when_redis_forgets_that_it_began(start_server, lossy):
    async with connect(start_server("--redis", lossy.url).url) as ann:
        room = await ann.play_daily()
        lossy.client.save()
        await begin(room)
        first = room.view.race
        await asyncio.to_thread(lossy.roll_back)
        await room.until(lambda: room.view.race is None)
        await begin(room)
        assert room.view.race.commitment == first.commitment
        await end([room])
        assert (await ann.daily_table()).players == []


async def test_losing_all_of_redis_keeps_tokens_names_ratings_and_the_days_deal(
    start_server, redis_url, database_url
):
    flags = "--redis", redis_url, "--database", database_url
    server = start_server(*flags, "--limits", "off")

    async def daily(player):
        return await end(await begin(await player.play_daily()))

    async with connect(server.url) as ann, connect(server.url) as bob:
        key = await ann.claim("Ann")
        async with connect(server.url, code=(await ann.link_code()).code) as phone:
            pass
        before, attempt = await rated_race(ann, bob), await daily(ann)
    redis.Redis.from_url(redis_url).flushdb()
    assert ann.id in await admin("export", "-", *flags)
    for way_in in {"code": key}, {"token": phone.token}:
        async with connect(server.url, **way_in) as back:
            assert back.id == ann.id
    async with connect(server.url, token=ann.token) as ann, connect(server.url, token=bob.token) as bob:
        assert (ann.name, ann.claimed) == ("Ann", True)
        with refused("name_taken"):
            await bob.claim("ann")
        after, again = await rated_race(ann, bob), await daily(ann)
        assert [leader.races for leader in (await ann.leaderboard()).players] == [2, 2]
        assert set(await races_of(bob)) == {before.race, after.race}
        assert again.commitment == attempt.commitment
        assert [entry.race for entry in (await ann.daily_table()).players] == [attempt.race]


async def test_on_a_default_redis_alone_a_crash_loses_nothing_that_lasts(start_server, lossy):
    server = start_server("--redis", lossy.url, "--workers", 2)
    async with connect(server.url) as ann:
        await ann.claim("Ann")
        raced = [await quick_race(ann) for _ in range(5)]
    await asyncio.to_thread(lossy.roll_back)
    async with connect(server.url, token=ann.token) as ann:
        assert (ann.name, await races_of(ann)) == ("Ann", raced[::-1])


async def test_a_restored_database_is_noticed(start_server, redis_url, postgres):
    flags = "--redis", redis_url, "--database", (url := postgres.new_database())
    server = start_server(*flags)
    async with connect(server.url) as ann:
        server.stop()
        backup = postgres.new_database(f"TEMPLATE {url.rpartition('/')[2]}")
        await asyncio.to_thread(server.start)
        await once_available(ann.delete)
    server.stop()
    restored = start_server(*flags[:3], backup)
    await eventually(lambda: "went back to an earlier state" in restored.log)
    said = await admin("status", *flags[:3], backup, exit_code=1)
    assert "went back to an earlier state" in said and "Redo the deletions" in said


async def test_a_race_that_cannot_be_written_waits_alone_and_status_says_so(clocked, monkeypatch, tmp_path):
    async with connect(clocked.url) as ann:
        with monkeypatch.context() as patch:
            patch.setattr(races, "insert", None)
            stuck = await quick_race(ann)
        assert [await quick_race(ann)] == await races_of(ann)
        await clocked.skip(60)
        assert "1 finished races wait to be recorded" in await admin(
            "status", "--data-dir", tmp_path, exit_code=1
        )
        assert stuck in await admin("export", "-", "--data-dir", tmp_path)


async def test_a_ban_reaches_a_hello_that_is_under_way(clocked, monkeypatch, tmp_path):
    async with connect(clocked.url) as ann:
        pass

    async def ban_meanwhile(node, player):
        online = node.features["players"]._online
        before = online.changes
        await admin("ban", player, "--data-dir", tmp_path)
        await eventually(lambda: online.changes != before)
        return []

    monkeypatch.setattr(accounts, "unfinished_races", ban_meanwhile)
    with refused("banned"):
        async with connect(clocked.url, token=ann.token) as ann:
            await ann.until(lambda: False)


async def test_a_ban_whose_notice_is_lost_takes_hold_when_pub_sub_is_back(start_server, lossy, monkeypatch):
    monkeypatch.setattr(Transaction, "notify", lambda *_: None)
    with refused("banned"):
        async with connect(start_server("--redis", lossy.url).url) as ann:
            await admin("ban", ann.id, "--redis", lossy.url)
            await ann.rooms()
            lossy.client.client_kill_filter(_type="pubsub")
            await ann.until(lambda: False)


@pytest.mark.parametrize("file", ["impatience.sqlite3", "archive.sqlite3"])
async def test_reads_go_on_while_someone_holds_a_files_write_lock(start_server, tmp_path, file):
    async with connect(start_server("--data-dir", tmp_path).url) as ann:
        race = await quick_race(ann)
        with closing(sqlite3.connect(tmp_path / file, isolation_level=None, timeout=30)) as holder:
            holder.execute("BEGIN IMMEDIATE")
            assert [run.race for run in (await ann.profile()).recent] == [race]
