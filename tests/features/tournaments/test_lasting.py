"""What outlives a node, the live store or a player."""

import asyncio

import redis

import impatience_seeds
from impatience_client import connect
from impatience_server.features.tournaments import open_tournaments
from tests.commands import admin
from tests.features.tournaments.evenings import entered, fetch, play_through, seats, table
from tests.racing import play_all, refused


async def test_a_result_survives_losing_redis_and_moves_with_an_export(
    start_server, redis_url, postgres, tmp_path
):
    flags = "--redis", redis_url, "--database", postgres.new_database()
    server = start_server(*flags)
    async with connect(server.url, name="ann") as ann, connect(server.url, name="bob") as bob:
        cup, cups = await entered(ann, [ann, bob], rounds=1)
        await cup.start()
        assert await cup.until(lambda: cup.you.room) in await admin("rooms", "--all", *flags)
        await asyncio.gather(*map(play_through, cups, (0, 1)))
        before = await cup.finished()
        assert len((await ann.profile()).recent) == 1
    await admin("export", tmp_path / "all.jsonl", *flags)
    redis.Redis.from_url(redis_url).flushdb()
    await admin("import", tmp_path / "all.jsonl", "--data-dir", tmp_path / "data")
    for url in server.url, start_server().url:
        async with connect(url, token=bob.token) as bob, connect(url) as stranger:
            assert (await bob.watch_tournament(cup.code)).view.standings == before.standings
            assert [honour.place for honour in (await bob.profile()).tournaments] == [1]
            assert (await stranger.profile(bob.id)).tournaments == []
    await admin("ban", bob.id, *flags)
    assert b"bob" not in await fetch(server.url, f"/api/tournament/{cup.code}.txt")


async def test_a_player_who_deletes_themselves_loses_their_name_at_once(players):
    ann, bob = await players("ann", "bob")
    _, (_, seen) = await entered(ann, [ann, bob])
    await ann.delete()
    view = await seen.table()
    assert (table(view), view.organiser) == ([("(deleted)", 0), ("bob", 0)], None)


async def test_a_scheduled_arena_is_announced_starts_itself_and_comes_again(clocked, tmp_path, monkeypatch):
    monkeypatch.setattr(open_tournaments, "_LINGER_S", 1)
    feature, flags = clocked.node.features["tournaments"], ("--data-dir", tmp_path)
    assert "19:30" in await admin("schedule", "Hourly", "--at", "half past", *flags, fails=True)
    await admin("schedule", "Hourly", "--at", "00:30", "--every", 60, "--minutes", 5, *flags)
    assert "01:30 UTC" in await admin("arenas", *flags)
    async with connect(clocked.url) as ann:
        await feature._found_scheduled()
        [first] = await ann.tournaments()
        assert (first.settings.title, first.settings.format, first.status) == ("Hourly", "arena", "open")
        while feature.open.by_code:  # nobody looks at it, so no node keeps it open
            await feature.open.by_code[first.code].change(0.1)
        await clocked.skip(1800)
        await asyncio.gather(feature.open.take_over_expired(), feature._found_scheduled())
        await feature.open.by_code[first.code].until(lambda cup: cup.status == "running")
        now, later = await ann.tournaments()
        assert (now.code, later.until_at_ms - first.until_at_ms) == (first.code, 3_600_000)
        with refused("not_host"):
            await (await ann.join_tournament(now.code)).cancel()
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
