"""Faults that must fall at just the wrong moment, which seeds hit once in thousands. Here they are staged."""

import asyncio
from contextlib import asynccontextmanager

import pytest

from impatience_client import Refused, connect
from impatience_server.live.log import Follower, RoomLog
from impatience_server.live.store.contract import ROOM_LANE, Append
from impatience_server.room.events import Moved, Recorded, Ticked, dump_event
from tests.simulation.memory import MemoryStore
from tests.simulation.world import simulate

HERE, THERE = "ws://node:1", "ws://node:2"


@asynccontextmanager
async def room_on_two_nodes(world):
    """Yields the host's view of it, and their rival's."""
    async with connect(HERE, name="ann") as ann, connect(THERE, name="bob") as bob:
        room = await ann.create(countdown_s=0, time_limit_s=300)
        rivals = await bob.join(room.code)
        await asyncio.sleep(2)
        yield room, rivals


async def a_woken_node_drops_nobody_for_an_absence_from_before_its_freeze(world):
    here, there = (host.process for host in world.hosts)
    async with room_on_two_nodes(world) as (room, rivals):
        there.is_frozen = True
        await room.until(lambda: room.view.away)
        here.is_frozen = True
        await asyncio.sleep(65)
        world.loop.wake(there)
        world.loop.wake(here)
        await asyncio.sleep(10)
        assert rivals.removed is None


async def a_note_that_a_rollback_brings_back_is_taken_down(world):
    async with connect(HERE) as ann, connect(THERE) as eve:
        room = await ann.create()
        watched = await eve.watch(room.code)
        await room.until(lambda: room.view.spectators == 1)
        snapshot = world.memory.snapshot()
        await watched.leave()
        await asyncio.sleep(2)
        world.memory.restore(snapshot)
        world.hosts[0].store.resubscribe()
        await room.until(lambda: room.view.spectators == 1)
        await room.until(lambda: room.view.spectators == 0)


async def a_node_that_never_heard_of_another_still_catches_up(world):
    async with connect(HERE) as ann, connect(THERE) as bob:
        room = await ann.create()
        await asyncio.sleep(1)
        del world.memory.listening[world.hosts[0].name]
        await bob.join(room.code)
        await room.until(lambda: len(room.view.members) == 2)


async def a_result_for_a_race_that_is_not_over_is_void(world):
    async with room_on_two_nodes(world) as (room, rivals):
        await asyncio.gather(room.ready(), rivals.ready(), room.started())
        head = world.memory.logs[room.code].heads[ROOM_LANE]
        assert world.memory.write(
            "", [Append(room.code, ROOM_LANE, "x", head, head, dump_event(Recorded({})))]
        )[0]
        await room.play("d")
        assert (room.view.phase, room.view.result) == ("racing", None)


async def a_player_who_missed_their_match_is_sent_to_the_same_room(world):
    async with connect(HERE) as ann, connect(THERE) as bob:
        matches = asyncio.gather(ann.quick_match(), bob.quick_match())
        deaf = world.wires[0].socket
        await asyncio.sleep(0.2)
        deaf.to_client = lambda data: None
        await asyncio.sleep(3)
        deaf.abort()
        first, second = await matches
        assert first.code == second.code


async def a_race_ends_though_its_index_was_rolled_back_and_its_node_died(world):
    async with connect(HERE) as ann:
        room = await ann.create(seats=1, countdown_s=0, time_limit_s=30)
        await asyncio.gather(room.ready(), room.started())
        await asyncio.sleep(10)
        world.hosts[0].process.is_frozen = True
        logs, records, _ = world.memory.snapshot()
        world.memory.restore((logs, records, {}))
        await asyncio.sleep(50)
        assert world.auditor.rooms[room.code].lobby.result
        world.loop.wake(world.hosts[0].process)


async def a_command_that_is_turned_down_while_its_log_is_found_gone_is_answered(world):
    class SlowToRead(MemoryStore):
        async def read(self, *arguments):
            await asyncio.sleep(1)
            return await super().read(*arguments)

    async with connect(HERE) as ann:
        room = await ann.create()
        store, tasks = SlowToRead("third", world.memory), world.hosts[0].node.tasks
        log = RoomLog(room.code, store, tasks, world.chance, Follower())
        await log.load()
        world.memory.drop(room.code)
        log.catch_up()
        with pytest.raises(Refused, match="closed"):
            await log.execute(ROOM_LANE, lambda _: Ticked())


async def a_racer_is_shown_a_move_that_lands_late_after_a_rollback(world):
    async with connect(HERE) as ann:
        room = await ann.create(seats=1, countdown_s=0)
        await asyncio.gather(room.ready(), room.started())
        world.lose_data(world.memory.snapshot())
        head, moved = world.memory.logs[room.code].heads[ROOM_LANE], dump_event(Moved(0, ["d"]))
        assert world.memory.write("", [Append(room.code, ann.id, "x", "", head, moved)])[0]
        await room.until(lambda: room.view.n == 1)


@pytest.mark.parametrize(
    "story",
    [
        a_woken_node_drops_nobody_for_an_absence_from_before_its_freeze,
        a_note_that_a_rollback_brings_back_is_taken_down,
        a_node_that_never_heard_of_another_still_catches_up,
        a_result_for_a_race_that_is_not_over_is_void,
        a_player_who_missed_their_match_is_sent_to_the_same_room,
        a_race_ends_though_its_index_was_rolled_back_and_its_node_died,
        a_command_that_is_turned_down_while_its_log_is_found_gone_is_answered,
        a_racer_is_shown_a_move_that_lands_late_after_a_rollback,
    ],
)
def test_that(story):
    async def stage(world):
        for place in 0, 1:
            await world.add_host(place)
        async with asyncio.timeout(100):
            await story(world)

    simulate(0, story=stage)
