"""Earlier tries at a sealed deal, which run beside a racer as progress."""

from impatience_server.records.race_record import RaceRecord
from impatience_server.room import events, views
from impatience_server.room.due import due_events
from impatience_server.room.rerun import faults
from impatience_server.room.state import RoomState
from tests.room.test_room import SEED, race

BOB = events.EarlierTry("bob", "bob", "person", [1000, 5000, 9000], "resigned", 12_000, 40, 0)


def beside(*earlier):
    deal = events.Deal("0" * 20, SEED, "contest", sealed_until_ms=10**9, earlier=earlier)
    return RoomState(events.Opened(race("ann").lobby, deal), 0)


def shown(room):
    view = views.room_view(room, None, "ann", room.lobby.code, 0, views.Attendance([], 0, {}))
    return [(one.name, one.recorded, one.status, one.timeline, one.place) for one in view.race.racers]


def test_the_clock_brings_an_earlier_try_on_and_shows_nothing_ahead_of_it():
    room, seen = beside(BOB), []
    for _ in range(4):
        [tick] = due_events(room, {})
        room.apply(tick.event, tick.due_at_ms)
        seen.append((tick.due_at_ms, *shown(room)[1][2:4]))
    assert seen == [
        (1000, "playing", [1000]),
        (5000, "playing", [1000, 5000]),
        (9000, "playing", BOB.timeline),
        (12_000, "resigned", BOB.timeline),
    ]
    assert shown(room) == [("ann", False, "playing", [], 2), ("bob", True, "resigned", BOB.timeline, 1)]


def test_nobody_waits_for_an_earlier_try_which_is_in_the_result_and_not_in_the_replay():
    room = beside(BOB)
    room.apply(events.Ended(0, "resigned"), 2000)
    assert room.race.over
    result, record = room.race.result(), RaceRecord.of(room.race, 2000)
    assert [(s.name, s.home, s.moves) for s in result.standings] == [("bob", 3, 40), ("ann", 0, 0)]
    assert (result.winner, result.seed) == (1, None)
    assert (record.players, record.winner, faults(record.replay)) == (["ann"], None, [])
