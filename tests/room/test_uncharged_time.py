"""Outages and lag credit: time that passes, and is not a racer's own."""

from itertools import pairwise

import pytest

from impatience_protocol import requests
from impatience_server.features.matchmaking.matchmaker import RATED
from impatience_server.room import events
from impatience_server.room.credit import lag_allowed_ms, turned
from impatience_server.room.decide import Actor, decide
from impatience_server.room.due import due_event
from impatience_server.room.rerun import faults, positions
from impatience_server.room.state import RoomState
from tests.positions import board
from tests.room.test_room import SEED, WIN, play, race

FACE_DOWN = [
    sum(pile.count("??") for pile in board.view().piles) + len(board.stock)
    for board in positions("munger", SEED, WIN)
]
TURNS = [before - after for before, after in pairwise(FACE_DOWN)]


def send(room, name, move, at_ms, round_trip_ms=0, outage_ms=0):
    command = requests.Play(0, "", "race", room.race.by_player[name].n + 1, move)
    event = decide(
        room, Actor(name, name, "person", 1, lag_allowed_ms(round_trip_ms)), command, max_steps=1500
    )
    return room.apply(events.load_event(events.dump_event(event)), at_ms, outage_ms)


def test_an_outage_counts_against_neither_the_limit_nor_a_racers_time():
    room = race("ann", time_limit_s=60)
    play(room, "ann", WIN[:-1], 47_000)
    assert send(room, "ann", WIN[-1], 68_000, outage_ms=20_000)
    result = room.race.result()
    assert (result.standings[0].status, result.standings[0].home_ms, result.outage_ms) == (
        "won", 48_000, 20_000,
    )  # fmt: skip
    assert faults(room.race.replay()) == []


def test_an_outage_in_the_countdown_delays_the_cards_and_gives_no_thinking_time():
    room = race("ann", countdown_s=3)
    room.apply(events.Ticked(), 12_999, 10_000)
    assert room.phase == "countdown"
    room.apply(events.Ticked(), 13_000)
    assert (room.phase, room.race.outage_ms) == ("racing", 0)


def test_an_outage_moves_the_deadlines_for_ready_and_for_a_first_move():
    matched = RoomState(events.Opened(race("ann", "bob", policy=RATED).lobby), 0)
    matched.apply(events.Ticked(), 21_999 + RATED.confirm_ms, 22_000)
    assert matched.phase == "lobby"
    matched.apply(events.Ticked(), 22_000 + RATED.confirm_ms)
    assert matched.phase == "closed"

    room = race("ann", "bob", policy=RATED)
    room.apply(events.Ticked(), 21_999 + RATED.first_move_ms, 22_000)
    assert not room.race.called_off
    room.apply(events.Ticked(), 22_000 + RATED.first_move_ms)
    assert room.race.called_off


def test_nobody_is_timed_out_for_an_absence_that_an_outage_may_excuse():
    room = race("ann", "bob")
    assert not room.apply(events.Ended(1, "timed-out"), 70_000, 65_000)
    assert room.still_racing("bob")


def test_a_sealed_race_ends_before_its_seed_is_out_however_long_the_outage():
    lobby = race("ann", time_limit_s=60).lobby
    room = RoomState(events.Opened(lobby, events.Deal("race", SEED, "daily", sealed_until_ms=100_000)), 0)
    assert send(room, "ann", "d", 99_999, outage_ms=90_000)
    assert not send(room, "ann", "d", 100_000)
    assert room.race.over


def test_absence_ends_a_game_only_when_a_person_is_waiting():
    for room in race("ann"), race("ann", bots=["gentle"]), race("ann", "bob"):
        for racer in room.race.racers[1:]:
            room.apply(events.Ended(racer.seat, "resigned"), 0)
        everyone = dict.fromkeys((member.player for member in room.people()), 0)
        assert due_event(room, "ann", everyone, 500_000) is None
    assert due_event(room, "ann", {"ann": 0}, 500_000) == events.Ended(0, "timed-out")


def win(room, name, think_ms, round_trip_ms):
    """Waits a round trip after each move that turns a card."""
    at_ms = 0
    for move, turns in zip(WIN, TURNS, strict=True):
        at_ms += think_ms
        send(room, name, move, at_ms, round_trip_ms)
        at_ms += round_trip_ms * turns


@pytest.mark.parametrize(("round_trip_ms", "each_ms"), [(29, 0), (30, 30), (200, 200), (900, 250)])
def test_each_turned_card_earns_the_round_trip_within_bounds(round_trip_ms, each_ms):
    room = race("ann")
    win(room, "ann", 1000, round_trip_ms)
    [standing], cards = room.race.result().standings, sum(TURNS[:-1])
    assert standing.credit_ms == each_ms * cards
    assert standing.home_ms + standing.credit_ms == 1000 * len(WIN) + round_trip_ms * cards


def test_a_sweep_earns_for_each_card_that_it_turns_and_so_does_the_reserve():
    position = board("9c 2h AH", "3D AS", variant="munger-reserve", reserve="9d AC")
    assert turned(position, ["1f", "2f", "rf", "1f"]) == ["2h", "9d", "9c"]


def test_credit_is_never_more_than_the_racer_then_waited():
    room = race("ann")
    for at_ms in 0, 0, 50, 1050:
        send(room, "ann", "d", at_ms, 200)
    assert room.race.racers[0].times_ms == [0, 0, 0, 800]


def test_a_card_earns_credit_once_however_often_it_is_turned():
    room = race("ann", undo=True, retries=True)
    for number, move in enumerate(["d", "undo", "d", "retry", "d", "undo"]):
        send(room, "ann", move, 1000 * number, 200)
    assert room.race.racers[0].credit_ms == 200


def test_places_go_by_credited_time_and_the_replay_agrees():
    room = race("near", "far")
    win(room, "near", 1010, 0)
    win(room, "far", 1000, 200)
    first, second = room.race.result().standings
    assert (first.name, first.home_ms + first.credit_ms > second.home_ms) == ("far", True)
    assert faults(room.race.replay()) == []
