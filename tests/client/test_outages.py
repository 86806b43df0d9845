"""The Python API while the server's database is down, and once the connection has ended."""

import asyncio
import secrets

import pytest

from impatience_client import Refused, connect
from tests.faults.witness import eventually
from tests.outage import REASON, outage
from tests.racing import refused, start_race


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr("impatience_client.retrying._FIRST_PAUSE_S", 0.01)


async def test_connecting_says_that_it_waits_and_gives_up_in_time(sqlite_server, caplog):
    async with outage(sqlite_server.url, "hello") as proxy:
        with refused("unavailable", "database"):
            async with connect(proxy.url, retry_s=1):
                pass
        assert 2 <= len(proxy.refused) <= 9
        assert caplog.messages.count(f"{REASON} Trying again for up to 1 s.") == 1
        async with connect(proxy.url, name="ann", on_wait=lambda _: proxy.types.clear()) as ann:
            assert (ann.name, ann.connection) == ("ann", "connected")


async def test_a_claim_a_daily_deal_and_a_match_wait_and_come_by_themselves(clocked):
    name = f"ann{secrets.token_hex(3)}"
    async with (
        outage(clocked.url, "claim_name", "play_daily", "queue") as proxy,
        connect(proxy.url) as ann,
        connect(clocked.url) as bob,
    ):
        calls = asyncio.gather(ann.claim(name), ann.play_daily(), ann.quick_match(), bob.quick_match())
        await eventually(lambda: len(proxy.refused) > 6)
        assert ann.connection == "waiting"
        assert len({request["key"] for request in proxy.refused if request["type"] == "claim_name"}) == 1
        proxy.types.clear()
        key, daily, own, rivals = await calls
        assert key and daily.view.settings.daily and own.code == rivals.code
        assert (ann.name, ann.connection) == (name, "connected")


async def test_a_race_resumes_though_the_queue_and_the_tournament_must_wait(clocked):
    async with outage(clocked.url) as proxy, connect(proxy.url) as ann, connect(clocked.url) as bob:
        [room] = await start_race(ann, grade="any")
        cup = await ann.create_tournament()
        matched = asyncio.create_task(ann.quick_match())
        await eventually(lambda: clocked.node.features["matchmaking"].matchmaker.waiters)
        proxy.types = {"queue", "watch_tournament"}
        ann._connection.redial()
        assert await room.play("d") == ["d"]
        await bob.join_tournament(cup.code)
        proxy.types.clear()
        await cup.until(lambda: cup.view.entrants == 1)
        assert (await bob.quick_match()).code == (await matched).code


async def test_a_loop_on_the_status_ends_with_the_connection_or_the_seat(sqlite_server):
    async with connect(sqlite_server.url) as ann:
        async with connect(sqlite_server.url, code=(await ann.link_code()).code) as phone:
            [moved], [room] = await start_race(phone, grade="any"), await start_race(phone, grade="any")
            await ann.join(moved.code)
            await moved.until(lambda: moved.status == "removed")
            await ann.sign_out(next(device.id for device in await ann.devices() if not device.current))
            with pytest.raises(Refused):
                await room.finished()
            assert room.status == "disconnected"
        resigned = await ann.join(room.code)
        await resigned.resign()
    assert resigned.status == "resigned"
