"""What lasts through a rollback and an outage of the database, with each fault staged at its worst moment."""

import asyncio
from contextlib import asynccontextmanager

import pytest

from impatience_client import Refused, connect
from impatience_server.room.race import LOST
from tests.racing import begin
from tests.simulation.world import staged

HERE, THERE = "ws://node:1", "ws://node:2"


@asynccontextmanager
async def rated_race():
    """Yields each player with their room. Ann is on the first node for as long as it lives."""
    async with connect([HERE, THERE], name="ann") as ann, connect(THERE, name="bob") as bob:
        rooms = await begin(*await asyncio.gather(ann.quick_match(), bob.quick_match()))
        for room in rooms:
            await room.play("d")
        yield ann, *rooms


async def refusal(token):
    with pytest.raises(Refused) as refused:
        async with connect(HERE, token=token, retry_s=0):
            pass
    return refused.value.code


def roll_back(world, snapshot):
    world.lose_data(snapshot)
    for host in world.hosts:
        host.store.resubscribe()


async def a_race_that_loses_a_move_in_a_power_cut_is_called_off_on_its_racers_word(world):
    async with rated_race() as (_, room, rivals):
        await asyncio.gather(world.cut_power(world.hosts[0], 1), room.play("d"))
        result = await rivals.finished()
        assert (result.why_off, result.rated) == (LOST, False)


async def a_race_that_loses_nothing_in_a_power_cut_goes_on(world):
    async with rated_race() as (_, room, rivals):
        await world.cut_power(world.hosts[0], 1)
        await asyncio.gather(room.play("d"), rivals.play("d"))
        await asyncio.gather(room.resign(), rivals.resign())
        assert (await room.finished()).rated


async def a_race_is_called_off_again_when_a_second_rollback_undoes_that(world):
    async with connect(HERE) as ann:
        [room] = await begin(await ann.create(seats=1, countdown_s=0, time_limit_s=300))
        await room.play("d")
        first, second = world.memory.snapshot(), world.memory.snapshot()
        await room.play("d")
        world.disk.suffer("slow database", 4)  # so that the race is not on record meanwhile
        for snapshot in first, second:
            roll_back(world, snapshot)
            await asyncio.sleep(1)
            assert world.auditor.rooms[room.code].race.was_lost
        assert (await room.finished()).why_off == LOST


async def lie(world, room):
    room.view.n += 1
    world.wires[0].socket.abort()
    await asyncio.sleep(5)
    await room.play("d")
    assert room.view.phase == "racing"


async def a_racer_who_claims_lost_moves_is_not_believed_without_an_outage(world):
    async with rated_race() as (_, room, _):
        await lie(world, room)


async def a_racer_who_claims_lost_moves_is_not_believed_by_a_store_that_loses_none(world):
    async with rated_race() as (_, room, _):
        for host in world.hosts:
            host.store.can_roll_back = False
            host.store.suffer("outage", 4)
        await asyncio.sleep(8)
        assert world.auditor.rooms[room.code].outage_ms
        await lie(world, room)


async def a_node_answers_for_the_moves_of_a_racer_who_came_from_a_dead_one(world):
    async with rated_race() as (ann, room, rivals):
        snapshot = world.memory.snapshot()
        await room.play("d")
        await world.kill(world.hosts[0], 2)
        assert ann.connection == "connected"
        roll_back(world, snapshot)
        assert (await rivals.finished()).why_off == LOST


async def a_recorded_race_stands_in_the_room_that_revives_it(world):
    async with rated_race() as (_, room, rivals):
        snapshot = world.memory.snapshot()
        await asyncio.gather(room.resign(), rivals.resign())
        result = await room.finished()
        await asyncio.gather(*(world.kill(host, 0) for host in world.hosts))
        roll_back(world, snapshot)
        assert world.auditor.rooms[room.code].live_race
        await asyncio.sleep(15)
        assert room.view.result == result


async def a_queued_race_that_is_revived_once_its_racers_have_gone_is_called_off(world):
    async with rated_race() as (_, room, rivals):
        world.disk.suffer("database down", 20)
        snapshot = world.memory.snapshot()
        await room.play("d")
        await asyncio.gather(room.resign(), rivals.resign())
        race = (await room.finished()).race
    await asyncio.sleep(10)
    roll_back(world, snapshot)
    await asyncio.sleep(15)
    assert race in world.records.recorded and world.records.recorded[race].was_lost


async def play_goes_on_through_a_long_outage_of_the_database(world):
    async with rated_race() as (ann, room, rivals):
        world.disk.suffer("database down", 80)
        await world.kill(world.hosts[0], 5)
        await room.play("d")
        await asyncio.gather(room.resign(), rivals.resign())
        assert (await room.finished()).pending
        solo = await ann.create(seats=1, time_limit_s=5)
        await asyncio.gather(solo.ready(), solo.finished())
        await room.leave()
        assert not world.records.recorded
        await rivals.until(lambda: not rivals.view.result.pending)
        await solo.until(lambda: not solo.view.result.pending)
        assert len((await ann.history()).races) == 2
        assert list(world.records.miscounts(world)) == []


async def a_try_at_the_daily_deal_stays_spent_after_a_rollback(world):
    async with connect(HERE) as ann:
        room = await ann.play_daily()
        snapshot = world.memory.snapshot()
        await begin(room)
        roll_back(world, snapshot)
        await room.until(lambda: room.view.phase == "lobby")
        await begin(room)
        await room.resign()
        await room.finished()
        assert (await ann.daily_table()).entrants == 0


async def a_ban_keeps_a_player_out_while_the_database_is_down(world):
    async with connect(HERE) as eve:
        await asyncio.sleep(1)
    snapshot = world.memory.snapshot()
    await world.accounts.admin_ban(eve.id)
    world.disk.suffer("database down", 10)
    assert await refusal(eve.token) == "unavailable"
    roll_back(world, snapshot)
    assert await refusal(eve.token) == "unavailable"
    await asyncio.sleep(12)
    assert await refusal(eve.token) == "banned"


async def a_ban_whose_notice_was_lost_is_found_when_notices_are_back(world):
    async with connect(HERE) as eve:
        world.hosts[0].store.suffer("cut events", 3)
        await world.accounts.admin_ban(eve.id)
        await asyncio.sleep(1)
        assert eve.error is None
        await asyncio.sleep(3)
        assert eve.error and eve.error.code == "banned"


STORIES = [
    a_race_that_loses_a_move_in_a_power_cut_is_called_off_on_its_racers_word,
    a_race_that_loses_nothing_in_a_power_cut_goes_on,
    a_race_is_called_off_again_when_a_second_rollback_undoes_that,
    a_racer_who_claims_lost_moves_is_not_believed_without_an_outage,
    a_racer_who_claims_lost_moves_is_not_believed_by_a_store_that_loses_none,
    a_node_answers_for_the_moves_of_a_racer_who_came_from_a_dead_one,
    a_recorded_race_stands_in_the_room_that_revives_it,
    a_queued_race_that_is_revived_once_its_racers_have_gone_is_called_off,
    play_goes_on_through_a_long_outage_of_the_database,
    a_try_at_the_daily_deal_stays_spent_after_a_rollback,
    a_ban_keeps_a_player_out_while_the_database_is_down,
    a_ban_whose_notice_was_lost_is_found_when_notices_are_back,
]


@pytest.mark.parametrize("story", STORIES)
def test_that(story):
    staged(story)
