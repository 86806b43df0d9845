"""Redis is stopped across a deadline, and no player is charged for it."""

import asyncio
import signal
from contextlib import asynccontextmanager

import pytest
from msgspec.structs import replace

from impatience_client import connect
from impatience_server.data import Data, Locations
from impatience_server.features.matchmaking import matchmaker
from impatience_server.features.registry import install, schemas
from impatience_server.limits import Limits
from impatience_server.node import Node
from impatience_server.transport.listener import Listener
from tests.faults.witness import MOVES, SEED
from tests.processes import RedisServer
from tests.racing import begin, play_all, start_race

DEADLINE_S = 5


@pytest.fixture
def redis(own, tmp_path):
    return own(RedisServer(tmp_path / "redis"))


@pytest.fixture
async def url(redis, tmp_path, monkeypatch):
    """A node in this process, so that a quick match's deadline can be shortened."""
    monkeypatch.setattr(matchmaker, "RATED", replace(matchmaker.RATED, first_move_ms=DEADLINE_S * 1000))
    node = Node(Data.at(Locations(redis.url, tmp_path), schemas()), Limits().lifted())
    install(node)
    listener = Listener(node, [])
    await node.start()
    yield f"ws://127.0.0.1:{await listener.open('127.0.0.1', 0)}"
    await listener.drain()
    await node.stop()


@asynccontextmanager
async def stopped(redis, seconds):
    redis.signal(signal.SIGSTOP)
    try:
        yield
        await asyncio.sleep(seconds)
    finally:
        redis.signal(signal.SIGCONT)


async def test_an_outage_as_a_quick_matchs_cards_appear_is_nobodys_no_show(redis, url):
    async with connect(url) as ann, connect(url) as bob:
        rooms = await begin(*await asyncio.gather(ann.quick_match(), bob.quick_match()))
        async with stopped(redis, DEADLINE_S + 0.5):
            pass
        for room in rooms:
            await room.play("d")
            await room.resign()
        result = await rooms[0].finished()
    assert [standing.status for standing in result.standings] == ["resigned"] * 2
    assert result.outage_ms > DEADLINE_S * 1000
    assert not redis.client.keys("*no-shows")


async def test_a_winning_move_that_waits_out_an_outage_past_the_limit_wins(redis, url):
    async with connect(url) as ann:
        [room] = await start_race(ann, seed=SEED, time_limit_s=DEADLINE_S)
        await play_all(room, MOVES[:-1])
        async with stopped(redis, DEADLINE_S + 0.5):
            winning = asyncio.ensure_future(room.play(MOVES[-1]))
        await winning
        [standing] = (await room.finished()).standings
        assert (standing.status, standing.home) == ("won", 52)
        assert standing.home_ms < DEADLINE_S * 1000
