"""Faults that must fall at just the wrong moment, which seeds hit once in thousands. Here they are staged."""

import asyncio
from contextlib import asynccontextmanager

import pytest

from impatience_client import Refused, connect
from impatience_server.live.log import Follower, RoomLog
from impatience_server.live.store.contract import ROOM_LANE, Append, Delete, Unrank
from impatience_server.room.events import Moved, Recorded, Ticked, dump_event
from tests.racing import begin, score_one
from tests.simulation.memory import MemoryStore
from tests.simulation.world import staged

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
        log = RoomLog(room.code, store, tasks, world.rng, Follower())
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


async def a_watcher_who_uses_the_seat_that_a_rollback_gave_back_is_not_away(world):
    async with connect(HERE) as ann, connect(HERE) as bob:
        room = await ann.create()
        seat = await bob.join(room.code)
        snapshot = world.memory.snapshot()
        await seat.leave()
        watched = await bob.watch(room.code)
        world.lose_data(snapshot)
        world.hosts[0].store.resubscribe()
        await room.until(lambda: room.view.away == [bob.id])
        await watched.ready()
        await asyncio.sleep(70)
        assert (len(room.view.members), room.view.away) == (2, [])


@asynccontextmanager
async def called_knockout(world):
    """Yields a knockout of two whose final has just been called, as each sees it."""
    async with connect(HERE, name="ann") as ann, connect(THERE, name="bob") as bob:
        cup = await ann.create_tournament(format="knockout", ready_s=5, countdown_s=0, time_limit_s=20)
        await cup.join()
        rivals = await bob.join_tournament(cup.code)
        await cup.start()
        await cup.until(lambda: cup.you.room)
        yield cup, rivals


async def race_the_final(*cups):
    rooms = await begin(*[await cup.next_race() for cup in cups])
    await score_one(rooms[1])
    await asyncio.gather(*(room.resign() for room in rooms))
    return rooms


async def a_cancelled_tournament_stays_so_when_a_rollback_revives_its_room(world):
    async with called_knockout(world) as (cup, _):
        room, snapshot = await cup.next_race(), world.memory.snapshot()
        await cup.cancel()
        await asyncio.sleep(5)
        world.lose_data(snapshot)
        await asyncio.sleep(5)
        assert room.removed and (await cup.table()).status == "cancelled"


async def a_stale_presence_entry_does_not_hide_a_room_that_closed_before_its_deal(world):
    async with called_knockout(world) as (cup, _):
        room = await cup.next_race()
        with pytest.raises(Refused, match="ready in time"):
            await room.started()
        world.memory.logs[room.code].notes[world.hosts[1].name] = "{}"
        assert "nobody raced" in (await cup.finished()).text


async def nobody_forfeits_a_race_whose_call_the_database_kept_from_them(world):
    async with called_knockout(world) as cups:
        first = cups[0].you.room
        world.disk.suffer("database down", 30)
        await cups[0].until(lambda: cups[0].you.room not in (first, None))
        await race_the_final(*cups)
        assert (await cups[0].finished()).text == "bob has won."


async def drop_from_queue(world, race):
    await world.hosts[0].run(world.hosts[0].store.commit("finished", [Delete(race), Unrank("order", race)]))


async def a_race_that_a_rollback_takes_out_of_the_queue_still_counts(world):
    async with called_knockout(world) as cups:
        rooms = await begin(*[await cup.next_race() for cup in cups])
        world.disk.suffer("database down", 8)
        await score_one(rooms[1])
        await asyncio.gather(*(room.resign() for room in rooms))
        race = (await rooms[0].finished()).race
        await drop_from_queue(world, race)
        assert (await cups[0].finished()).text == "bob has won." and race in world.records.recorded


async def a_result_is_settled_though_its_race_has_dropped_out_of_the_queue(world):
    async with connect(HERE) as ann, connect(THERE) as bob:
        rooms = await begin(*await asyncio.gather(ann.quick_match(), bob.quick_match()))
        world.disk.suffer("database down", 8)
        await score_one(rooms[1])
        await rooms[0].play("d")
        await asyncio.gather(*(room.resign() for room in rooms))
        result = await rooms[0].finished()
        assert result.pending
        await drop_from_queue(world, result.race)
        await rooms[0].until(lambda: not rooms[0].view.result.pending)
        assert all(standing.rating for standing in rooms[0].view.result.standings)


async def a_tournament_is_followed_again_after_two_reconnections_with_the_database_down(world):
    async with connect(HERE) as ann, connect(THERE) as bob:
        cup = await ann.create_tournament()
        world.disk.suffer("database down", 20)
        for away_s in 0.1, 5:
            await world.kill(world.hosts[0], away_s)
            await asyncio.sleep(3)
        await asyncio.sleep(20)
        await bob.join_tournament(cup.code)
        await cup.until(lambda: cup.view.standings)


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
        a_watcher_who_uses_the_seat_that_a_rollback_gave_back_is_not_away,
        a_cancelled_tournament_stays_so_when_a_rollback_revives_its_room,
        a_stale_presence_entry_does_not_hide_a_room_that_closed_before_its_deal,
        nobody_forfeits_a_race_whose_call_the_database_kept_from_them,
        a_race_that_a_rollback_takes_out_of_the_queue_still_counts,
        a_result_is_settled_though_its_race_has_dropped_out_of_the_queue,
        a_tournament_is_followed_again_after_two_reconnections_with_the_database_down,
    ],
)
def test_that(story):
    staged(story)
