"""Redis stalls, restarts, fills up, forgets and loses messages in mid-race."""

import asyncio
import shutil
import signal

import pytest

from impatience_client import Refused, connect
from tests.faults.relay import relayed_node
from tests.faults.witness import MOVES, witnessed
from tests.racing import start_race


def stall(redis):
    redis.signal(signal.SIGSTOP)
    return lambda: redis.signal(signal.SIGCONT)


def kill(redis):
    redis.kill()
    return redis.start


def fill(redis):
    redis.client.config_set("maxmemory", 1)
    return lambda: redis.client.config_set("maxmemory", 0)


def back_up(redis, folder):
    """Returns a function that takes Redis back to this moment, as a restart from an old copy does."""
    redis.signal(signal.SIGSTOP)
    shutil.copytree(redis.folder, folder / "copy")
    redis.signal(signal.SIGCONT)

    def restore():
        redis.kill()
        shutil.rmtree(redis.folder)
        shutil.copytree(folder / "copy", redis.folder)
        redis.start()

    return restore


@pytest.mark.parametrize("fault", [stall, kill, fill])
async def test_players_see_the_wait_and_nothing_is_answered_until_it_is_stored(site, fault):
    async with witnessed(site.a.url, site.b.url) as race:
        await race.play_to(20)
        mend = fault(site.redis)
        playing = race.play_to(40)
        await race.all_are("waiting")
        assert race.answered == [20, 20]
        assert (site.a.get("/readyz")[0], site.a.get("/healthz")[0]) == (503, 200)
        assert "impatience_store_up 0.0" in site.a.get("/metrics")[1]
        mend()
        await playing
        await race.all_are("connected")
        await race.finish()


async def test_no_answered_move_is_lost_when_redis_is_killed_with_moves_in_flight(site):
    async with witnessed(site.a.url, site.b.url) as race:
        for count in 40, 80:
            playing = await race.in_mid_flight(count)
            kill(site.redis)()
            await playing
        await race.finish()


async def test_a_race_is_called_off_when_redis_rolls_back_past_a_racers_change_of_node(site, tmp_path):
    async with witnessed([site.a.url, site.b.url], site.b.url) as race:
        await race.play_to(20)
        restore = back_up(site.redis, tmp_path)
        await race.play_to(30)
        site.a.kill()  # so that Redis forgets a racer's new connection too
        await race.play_to(40)
        restore()
        for racer in race.racers:
            result = await racer.room.finished()
            assert result.called_off and "lost some of the race" in result.why_off


async def test_players_are_told_when_redis_has_forgotten_their_room(site, tmp_path):
    async with connect(site.a.url) as ann:
        restore = back_up(site.redis, tmp_path)
        [room] = await start_race(ann, grade="any")
        restore()
        with pytest.raises(Refused, match="lost some of the race"):
            await room.finished()


async def test_writes_whose_replies_are_lost_count_once(site, start_server):
    async with (
        relayed_node(site.redis, start_server, *site.database_flags) as (node, relay),
        witnessed(node.url, node.url) as race,
    ):
        for count in 20, 40, 60:
            relay.lose_reply_to(b'"Moved"')
            await race.play_to(count)
        relay.lose_reply_to(b'"Recorded"')
        await race.finish()
        assert relay.replies_lost == 4


async def test_a_node_that_is_cut_off_from_published_events_catches_up(site, start_server):
    async with (
        relayed_node(site.redis, start_server, *site.database_flags) as (node, relay),
        witnessed(site.a.url, node.url) as race,
    ):
        ann, bob = race.racers
        relay.is_losing_events = True
        await ann.play_to(len(MOVES))
        await bob.room.until(lambda: bob.room.progress[ann.player.name] == 52)
        assert relay.events_lost
        relay.is_losing_events = False
        playing = asyncio.ensure_future(bob.play_to(60))
        assert site.redis.client.client_kill_filter(_type="pubsub")
        await playing
        await race.finish()
