"""What outlives a node, the live store or a player."""

import asyncio
import time
from contextlib import AsyncExitStack
from dataclasses import asdict

import redis

import impatience_seeds
from impatience_client import connect
from impatience_server.database.database import DatabaseDown
from impatience_server.features.tournaments import storage, tables
from impatience_server.features.tournaments.state import Match
from tests.commands import admin
from tests.features.tournaments.evenings import entered, get_home, play_through, seats, table
from tests.processes import RedisServer
from tests.racing import play_all, refused


async def test_all_that_is_coming_running_or_over_survives_losing_redis_and_moves_with_an_export(
    start_server, redis_url, postgres, tmp_path
):
    flags = "--redis", redis_url, "--database", postgres.new_database()
    server = start_server(*flags)
    await admin(
        "schedule", "Nightly", "--at", time.strftime("%H:%M", time.gmtime(time.time() + 7200)), *flags
    )
    async with connect(server.url, name="ann") as ann, connect(server.url, name="bob") as bob:
        coming, _ = await entered(ann, [bob], starts_at_ms=int(time.time() * 1000) + 7 * 86_400_000)
        cup, cups = await entered(ann, [ann, bob], rounds=1)
        await cup.start()
        assert await cup.until(lambda: cup.you.room) in await admin("rooms", "--all", *flags)
        await asyncio.gather(*map(play_through, cups, (0, 1)))
        await cup.finished()
        assert len((await ann.profile()).recent) == 1
        running, cups = await entered(ann, [ann, bob], break_s=3600)
        await running.start()
        await asyncio.gather(*map(get_home, await seats(cups), (1, 0)))
        await running.until(lambda: running.view.until_at_ms)
        before = [await each.table() for each in (coming, running, cup)]
    await admin("export", tmp_path / "all.jsonl", *flags)
    redis.Redis.from_url(redis_url).flushdb()
    await admin("import", tmp_path / "all.jsonl", "--data-dir", tmp_path / "data")
    for url in server.url, start_server().url:
        async with connect(url, token=bob.token) as bob, connect(url) as stranger:
            for was in before:
                now = (await bob.watch_tournament(was.code)).view
                assert (now.status, now.until_at_ms, now.standings) == (
                    was.status,
                    was.until_at_ms,
                    was.standings,
                )
            assert [one.settings.title for one in await bob.tournaments()] == ["Nightly"]
            assert [honour.place for honour in (await bob.profile()).tournaments] == [1]
            assert (await stranger.profile(bob.id)).tournaments == []
    assert "Nightly" in await admin("arenas", "--data-dir", tmp_path / "data")


async def test_a_shared_round_that_redis_loses_is_raced_again_whole_on_a_fresh_seed(start_server, redis_url):
    server = start_server("--redis", redis_url, "--limits", "off")
    async with AsyncExitStack() as stack:
        host, *racers = [await stack.enter_async_context(connect(server.url)) for _ in range(34)]
        cup, cups = await entered(host, racers, rounds=1)
        await cup.start()
        first, *others, last = await seats(cups)
        await asyncio.gather(get_home(first, 1), *(room.resign() for room in others))
        await first.until(lambda: first.view.waiting.reason == "round")
        redis.Redis.from_url(redis_url).flushdb()
        *others, again = await seats(cups)
        assert again.view.race.commitment != last.view.race.commitment
        await asyncio.gather(get_home(again, 1), *(room.resign() for room in others))
        lines = (await cup.finished()).standings
        assert [(line.player, line.scores) for line in lines[:2]] == [
            (racers[-1].id, [33]),
            (racers[0].id, [1]),
        ]


async def test_a_race_that_a_rollback_takes_back_to_its_lobby_is_raced_again(start_server, own, tmp_path):
    store = own(RedisServer(tmp_path))
    server = start_server("--redis", store.url)
    async with connect(server.url, name="ann") as ann, connect(server.url, name="bob") as bob:
        cup, cups = await entered(ann, [ann, bob], format="knockout")
        await cup.start()
        rooms = await asyncio.gather(*(each.next_race() for each in cups))
        await rooms[0].ready()
        redis.Redis.from_url(store.url).save()
        await asyncio.gather(rooms[1].ready(), rooms[1].started())
        store.kill()
        store.start()
        await rooms[1].until(lambda: rooms[1].view.race is None)
        await rooms[1].ready()
        await asyncio.gather(*map(play_through, cups, (0, 1)))
        assert [(line.name, line.races) for line in (await cup.finished()).standings] == [
            ("bob", 1),
            ("ann", 1),
        ]
        with refused("no_such_room", "called again"):
            await rooms[1].finished()


async def test_with_the_database_down_a_race_ends_and_the_tournament_waits(clocked, monkeypatch):
    async def refuse(*arguments, **options):
        raise DatabaseDown("It is out.")

    async with connect(clocked.url, name="ann") as ann, connect(clocked.url, name="bob") as bob:
        cup, cups = await entered(ann, [ann, bob], rounds=2)
        await cup.start()
        rooms = await seats(cups)
        with monkeypatch.context() as outage:
            outage.setattr(clocked.node.database, "run", refuse)
            await asyncio.gather(*map(get_home, rooms, (1, 0)))
            assert (await rooms[0].finished()).winner == rooms[0].view.seat
            await clocked.skip(100)
            view = await cup.table()
            assert (view.text, table(view)) == ("Round 1 of 2 is on.", [("ann", 0), ("bob", 0)])
        await asyncio.gather(*map(play_through, cups, (1, 0)))
        assert table(await cup.finished()) == [("ann", 4), ("bob", 2)]


async def test_a_player_who_deletes_themselves_loses_their_name_at_once(players):
    ann, bob = await players("ann", "bob")
    _, (_, seen) = await entered(ann, [ann, bob])
    await ann.delete()
    view = await seen.table()
    assert (table(view), view.organiser) == ([("(deleted)", 0), ("bob", 0)], None)


async def test_a_scheduled_arena_is_announced_starts_itself_and_comes_again(clocked, tmp_path):
    feature, flags = clocked.node.features["tournaments"], ("--data-dir", tmp_path)
    assert "19:30" in await admin("schedule", "Hourly", "--at", "half past", *flags, fails=True)
    await admin("schedule", "Hourly", "--at", "00:30", "--every", 60, "--minutes", 5, *flags)
    assert "01:30 UTC" in await admin("arenas", *flags)
    async with connect(clocked.url) as ann:
        [first] = await ann.tournaments()
        assert (first.settings.title, first.settings.format, first.status) == ("Hourly", "arena", "open")
        assert not feature.open.by_code  # nobody looks at it, so no node keeps it open
        await clocked.skip(1800)
        await asyncio.gather(feature.open.open_due(), feature.announce_scheduled())
        while (await ann.tournaments())[0].status == "open":
            await asyncio.sleep(0.05)
        now, later = await ann.tournaments()
        assert (now.code, later.until_at_ms - first.until_at_ms) == (first.code, 3_600_000)
        with refused("not_host"):
            await (await ann.join_tournament(now.code)).cancel()
        await ann.join_tournament(later.code)
        await admin("schedule", "Hourly", "--at", "00:45", "--every", 60, "--minutes", 9, *flags)
        _, moved = await ann.tournaments()
        assert (moved.code, moved.settings.minutes, moved.entrants) == (later.code, 9, 1)
        assert moved.until_at_ms == first.until_at_ms + 900_000
    await admin("unschedule", "Hourly", *flags)
    assert await admin("arenas", *flags) == ""


async def test_a_racer_who_walks_away_holds_the_round_up_for_a_minute_at_most(clocked):
    async with connect(clocked.url, name="ann") as ann, connect(clocked.url, name="bob") as bob:
        cup, cups = await entered(ann, [ann, bob], rounds=1)
        await cup.start()
        done, idle = await seats(cups)
        await done.resign()
        await clocked.skip(50)
        await idle.play("d")
        await clocked.skip(50)
        await idle.play("d")
        await clocked.skip(61)
        assert (await cup.finished()).status == "finished" and idle.status == "timed-out"


async def test_a_run_that_no_person_could_make_scores_nothing(clocked, monkeypatch):
    solved = impatience_seeds.lookup("munger", 1)

    async def known_seed(*kind):
        return solved.seed

    monkeypatch.setattr(clocked.node.pool, "take", known_seed)
    monkeypatch.setattr(clocked.node, "limits", type(clocked.node.limits)(messages_per_s=10_000))
    async with connect(clocked.url, name="ann") as ann, connect(clocked.url, name="bob") as bob:
        cup, cups = await entered(ann, [ann, bob], format="knockout")
        await cup.start()
        too_quick, _ = await seats(cups)
        await play_all(too_quick, solved.solution)
        assert "counts it as not raced" in (await too_quick.finished()).standings[0].note
        assert table(await cup.finished()) == [("bob", 1), ("ann", 0)]


async def test_an_arena_never_pairs_two_of_whom_one_has_blocked_the_other(clocked):
    async with (
        connect(clocked.url, name="ann") as ann,
        connect(clocked.url, name="bob") as bob,
        connect(clocked.url, name="cy") as cy,
    ):
        cup, (_, blocker, third) = await entered(ann, [ann, bob, cy], format="arena")
        await bob.block(ann.id)
        await cup.start()
        await cup.until(lambda: cup.view.heats)
        assert [heat.names for heat in cup.view.heats] == [["ann", "cy"]]
        await third.leave()
        await clocked.skip(31)
        await cup.until(lambda: not cup.view.heats)
        await bob.block(ann.id, False)
        await clocked.skip(6)
        assert (await blocker.next_race()).code == await cup.until(lambda: cup.you.room)
        await cup.cancel()
        assert (cup.view.heats, cup.view.best_race) == ([], None)


async def test_opening_an_arena_costs_no_more_for_its_long_history(clocked):
    def steps_to_load(tx):
        steps, sqlite = [], tx.connection.connection.driver_connection
        sqlite.set_progress_handler(lambda: steps.append(1), 1)
        storage.load(tx, cup.code)
        sqlite.set_progress_handler(None, 1)
        return len(steps)

    def lengthen(tx):
        past = [Match(n, 1, "room", "watch", [], 0, "", scored=n) for n in range(1, 1001)]
        tx.insert(tables.matches, [asdict(match) | {"tournament": cup.code} for match in past])

    async with connect(clocked.url) as ann:
        cup, database = await ann.create_tournament(format="arena"), clocked.node.database
        short = await database.read(steps_to_load)
        await database.write(lengthen)
        assert await database.read(steps_to_load) < short + 100
