"""Nodes are killed, frozen and stopped in mid-race."""

import asyncio
import signal

import pytest
from websockets.asyncio.client import connect as dial
from websockets.exceptions import ConnectionClosed, InvalidStatus

from impatience_client import Refused, connect
from impatience_protocol.errors import Close
from tests.faults.witness import MOVES, SEED, Racer, eventually, witnessed
from tests.racing import begin

JSON = ["impatience.v1.json"]


async def test_racers_play_on_through_another_node_when_theirs_is_killed(site):
    async with witnessed([site.a.url, site.b.url], [site.b.url, site.a.url]) as race:
        for node, count in (site.a, 40), (site.b, 80):
            playing = await race.in_mid_flight(count)
            node.kill()
            await playing
            await asyncio.to_thread(node.start)
        await race.finish()


async def test_a_lone_server_is_killed_and_started_again(start_server, store_arguments):
    server = start_server(*store_arguments, "--limits", "off")
    async with witnessed(server.url, server.url) as race:
        playing = await race.in_mid_flight(60)
        server.kill()
        await race.all_are("reconnecting")
        await asyncio.to_thread(server.start)
        await playing
        await race.finish()


async def test_a_bot_goes_on_when_the_node_that_played_it_is_killed(site):
    async with connect([site.a.url, site.b.url]) as ann, connect(site.b.url) as eve:
        room = await ann.create(seed=SEED, countdown_s=0, watching="live")
        await room.add_bot("sharp")
        await begin(room)
        site.a.kill()
        watched = await eve.watch(room.code)
        before = watched.view.boards[1].board
        await watched.until(lambda: watched.view.boards[1].board != before)
        await room.resign()
        result = await room.finished()
        assert len((await eve.replay(result.race)).racers[1].moves) > 20


async def test_a_race_with_nobody_left_ends_and_is_recorded_once(site):
    async with witnessed(site.a.url, site.a.url, time_limit_s=5) as race:
        await race.play_to(1)
        site.a.kill()
    # Bring forward the moment at which the dead node's word for the race runs out.
    assert site.redis.client.zadd("impatience:{due}:races", {f"{race.code}:{race.id}": 0}, xx=True, ch=True)
    await asyncio.to_thread(site.a.start)
    await eventually(
        lambda: site.redis.client.zscore("impatience:{due}:races", f"{race.code}:{race.id}") is None
    )
    for racer in race.racers:
        async with connect(site.b.url, token=racer.player.token) as player:
            replay = await player.replay(race.id)
            assert [run.moves for run in replay.racers] == [MOVES[:1]] * 2
            assert [placing.status for placing in replay.standings] == ["timed-out"] * 2
            assert len((await player.history()).races) == 1


async def test_a_frozen_node_writes_nothing_stale_when_it_wakes(site):
    async with witnessed(site.a.url, [site.a.url, site.b.url]) as race:
        await race.play_to(20)
        ann, bob = race.racers
        site.a.signal(signal.SIGSTOP)
        # These reach the frozen node's socket and no other node.
        stale = asyncio.gather(
            ann.room.play("d"), ann.room.resign(), ann.room.leave(), return_exceptions=True
        )
        await bob.play_to(30)  # he gives up on the node by himself
        await ann.player._connection.close()
        assert all(isinstance(outcome, Refused) for outcome in await stale)
        async with connect(site.b.url, token=ann.player.token) as again:
            race.racers[0] = Racer(again, await again.join(race.code))
            await race.play_to(40)
            site.a.signal(signal.SIGCONT)
            await eventually(lambda: "impatience_players 0.0" in site.a.get("/metrics")[1])
            await race.finish()


async def test_a_stopping_node_fails_readiness_and_tells_clients_to_move(site):
    async with dial(site.a.url, subprotocols=JSON, proxy=None) as slow:
        slow.transport.pause_reading()  # it never hangs up, so the node drains until its deadline
        site.a.signal(signal.SIGTERM)
        await eventually(lambda: site.a.get("/readyz")[0] == 503)
        with pytest.raises(InvalidStatus, match="503"):
            await dial(site.a.url, subprotocols=JSON, proxy=None)
        assert await asyncio.to_thread(site.a.process.wait, 30) == 0
        slow.transport.resume_reading()
        with pytest.raises(ConnectionClosed) as closed:
            await slow.recv()
        assert closed.value.rcvd.code == Close.MOVE_ON


async def test_a_node_stops_even_while_redis_is_stalled(site):
    async with witnessed([site.a.url, site.b.url], site.b.url) as race:
        playing = await race.in_mid_flight(60)
        site.redis.signal(signal.SIGSTOP)
        site.a.signal(signal.SIGTERM)
        assert await asyncio.to_thread(site.a.process.wait, 30) == 0
        site.redis.signal(signal.SIGCONT)
        await playing
        await race.finish()


async def test_a_rolling_restart_ends_no_race(site):
    async with witnessed([site.a.url, site.b.url], [site.b.url, site.a.url]) as race:
        for node, count in (site.a, 40), (site.b, 80):
            playing = await race.in_mid_flight(count)
            await asyncio.to_thread(node.stop)
            assert node.process.returncode == 0
            await asyncio.to_thread(node.start)
            await playing
        await race.finish()
