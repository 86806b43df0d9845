"""Quick matches with nobody else online, through a server."""

import asyncio

from redis import Redis

from impatience_client import connect
from impatience_server.features.matchmaking.results import unseen
from tests.commands import admin
from tests.features.test_quick_match import match, rated_start
from tests.processes import RedisServer
from tests.racing import begin, begin_on, refused, score_one


async def recorded_start(clocked, player):
    [room] = await begin_on(clocked, await player.quick_match(wait_s=0))
    return room


async def queued(clocked, player, **options):
    """The player's quick match, once the server has their ticket."""
    task = asyncio.create_task(player.quick_match(**options))
    while player.id not in clocked.node.features["matchmaking"].matchmaker.waiters:
        await asyncio.sleep(0.01)
    return task


async def test_a_later_player_races_the_recording_and_its_player_hears_once_when_next_there(clocked):
    async with connect(clocked.url, name="ann") as ann:
        room = await recorded_start(clocked, ann)
        await clocked.skip(20)
        await score_one(room)
        await clocked.skip(20)
        await room.resign()
        first = await room.finished()
        [own] = first.standings
        assert (first.rated, first.seed, own.rating) == (False, None, None)
        assert "You will hear the result" in own.note
    async with connect(clocked.url, name="bob") as bob:
        waiting = await queued(clocked, bob, wait_s=10)
        await clocked.skip(10)
        room = await waiting
        assert [member.name for member in room.view.members] == ["bob"]
        await room.ready()
        await room.until(lambda: room.view.race)
        assert [(r.name, r.recorded, r.home) for r in room.view.race.racers] == [
            ("bob", False, 0),
            ("ann", True, 0),
        ]
        await clocked.skip(30)
        await room.until(lambda: room.view.race.racers[1].timeline == own.timeline)
        assert room.view.race.racers[1].status == "playing"
        await room.resign()
        result = await room.finished()
        assert [(s.name, s.rating.before) for s in result.standings] == [("ann", 1500), ("bob", 1500)]
        assert result.rated
        assert result.seed == (await bob.replay(result.race)).seed
        await nothing_is_unseen(clocked, bob)
    for _ in range(2):  # it is sent until it has been taken
        async with connect(clocked.url, token=ann.token) as ann:
            await ann.until(lambda ann=ann: ann.results)
    async with connect(clocked.url, token=ann.token) as ann:
        heard = await ann.next_result()
        assert heard.text.startswith(f"You beat bob at Munger, {own.home} home to 0.")
        assert [run.name for run in (await ann.replay(heard.race.race)).racers] == ["bob", "ann"]
        await nothing_is_unseen(clocked, ann)


async def nothing_is_unseen(clocked, *players):
    while any(await clocked.node.database.read(lambda tx: unseen(tx, [one.id for one in players]))):
        await asyncio.sleep(0.01)


async def test_three_recordings_bring_an_offer_and_the_player_stays_in_the_queue(clocked):
    async with connect(clocked.url) as ann, connect(clocked.url) as bob:
        for _ in range(2):  # a room that is left before it deals costs nothing
            await (await ann.quick_match(wait_s=0)).leave()
        for _ in range(3):
            room = await recorded_start(clocked, ann)
            await room.leave()
        waiting = await queued(clocked, ann, wait_s=60)
        await ann.race_now()
        assert "3 recordings waiting" in (await ann.until(lambda: ann.offer)).why
        assert (await bob.quick_match(wait_s=0)).code == (await waiting).code


async def test_whoever_ends_early_races_on_and_is_told_of_the_result(clocked):
    async with connect(clocked.url, name="ann") as ann, connect(clocked.url, name="bob") as bob:
        early, late = await rated_start(clocked, ann, bob)
        await early.play("d")
        await early.leave()
        assert (await ann.quick_match(wait_s=0)).code != late.code
        await score_one(late)
        await late.resign()
        heard = await ann.next_result()
        assert (heard.race.race, heard.race.rating.after) == ((await late.finished()).race, 1395)
        await nothing_is_unseen(clocked, ann, bob)
        assert bob.results == []


async def test_someone_who_began_another_race_is_passed_over_and_is_matched_under_their_new_name(
    clocked, tmp_path
):
    async with (
        connect(clocked.url, name="ann") as ann,
        connect(clocked.url) as bob,
        connect(clocked.url) as cy,
    ):
        waiting = await queued(clocked, ann)
        daily = await ann.play_daily()
        await daily.ready()
        await daily.until(lambda: daily.view.race)
        one, other = await match(bob, cy)
        assert (one.code, waiting.done()) == (other.code, False)
        await admin("rename", ann.id, "Nice", "--data-dir", tmp_path)
        await ann.until(lambda: ann.name == "Nice")
        await daily.leave()
        await clocked.skip(2)
        async with connect(clocked.url, name="dee") as dee:
            room = await dee.quick_match()
        assert sorted(member.name for member in room.view.members) == ["Nice", "dee"]
        await waiting


async def test_a_recording_outlives_an_emptied_redis(start_server, own, tmp_path, postgres):
    redis = own(RedisServer(tmp_path))
    flags = "--redis", redis.url, "--database", postgres.new_database()
    server = start_server(*flags)
    async with connect(server.url, name="ann") as ann:
        [room] = await begin(await ann.quick_match(wait_s=0))
        await room.resign()
        first = await room.finished()
    with Redis.from_url(redis.url) as client:
        client.flushall()
    async with connect(server.url, name="bob") as bob, connect(server.url, token=ann.token) as ann:
        with refused("sealed"):
            await bob.replay(first.race)
        [room] = await begin(await bob.quick_match(wait_s=0))
        await score_one(room)
        await room.resign()
        assert (await ann.next_result()).race.rating.after == 1395
