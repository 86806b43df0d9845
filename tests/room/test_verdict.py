"""What each viewer is told of how a race came out, and what kind of race it was."""

import msgspec
import pytest

from impatience_protocol import requests
from impatience_protocol.views import RatingChange
from impatience_server.features.matchmaking.matchmaker import RATED
from impatience_server.room import events, views
from impatience_server.room.policy import Policy
from impatience_server.room.rerun import positions
from tests.room.test_room import FIRST_HOME, SEED, WIN, act, play, race

HOME = [board.cards_home for board in positions("munger", SEED, WIN)]


def view(room, player):
    if room.live_race and room.race.over:
        room.apply(events.Recorded({}), room.race.ended_at_ms)
    return views.room_view(room, None, player, "CODE", 0, views.Attendance([], 0, {}))


def told(room, player):
    verdict = view(room, player).verdict
    return verdict.headline, verdict.detail, verdict.cheers


def resign(room, *names, at_ms=300_000):
    for name in names:
        act(room, name, requests.Resign(0, "", "race"), at_ms)


def test_a_solve_gives_the_lead_at_that_moment_and_not_the_rivals_later_play():
    room = race("ann", "bob")
    play(room, "bob", WIN[:40], 100_000)
    play(room, "ann", WIN, 197_000)
    assert view(room, "bob").verdict is None
    play(room, "bob", WIN[40:-5], 250_000)
    resign(room, "bob")
    lead = f"solved it in 3:17.0, when {{}} had {HOME[40]} cards home."
    assert told(room, "ann") == ("You win!", "You " + lead.format("bob"), True)
    assert told(room, "bob") == ("You came 2nd", "ann " + lead.format("you"), False)
    assert told(room, "eve") == ("ann wins", "ann " + lead.format("bob"), False)
    assert view(room, "eve").result.reason == "finished"


def test_the_second_of_three_to_solve_is_never_told_that_they_won():
    room = race("ann", "bob", "cy")
    play(room, "ann", WIN, 60_000)
    play(room, "bob", WIN, 70_500)
    assert told(room, "ann") == ("Solved in 1:00.0", "You are 1st so far. The others are playing on.", True)
    assert told(room, "bob") == ("Solved in 1:10.5", "You are 2nd so far. The others are playing on.", False)
    room.apply(events.Ticked(), 240_000)
    headline, detail, cheers = told(room, "bob")
    assert (headline, cheers) == ("Solved, and 2nd", False) and detail.endswith("You solved it in 1:10.5.")
    assert view(room, "bob").verdict.tags == ["solved", "solved", "timed out"]


def test_time_running_out_is_told_from_cards_and_from_time():
    room = race("ann", "bob", "cy", time_limit_s=60)
    play(room, "ann", WIN[:FIRST_HOME], 1000)
    play(room, "bob", WIN[:FIRST_HOME], 2200)
    room.apply(events.Ticked(), 60_000)
    assert told(room, "cy")[:2] == (
        "You came 3rd",
        "Time ran out. ann won on time, with 1 card home 1.2 s sooner.",
    )
    assert view(room, "cy").result.reason == "time"


def test_a_racer_who_is_given_up_for_absent_does_not_make_time_run_out():
    room = race("ann", "bob")
    play(room, "ann", WIN[:40], 1000)
    resign(room, "ann", at_ms=2000)
    room.apply(events.Ended(1, "timed-out"), 62_000)
    assert told(room, "ann") == ("You win!", f"You won on cards home, {HOME[40]} to 0.", True)


@pytest.mark.parametrize(("moves", "wins"), [(WIN[:40], 0), (WIN, 1)])
def test_a_race_that_the_host_ends_says_so_and_scores_only_if_it_was_solved(moves, wins):
    room = race("ann", "bob")
    play(room, "ann", moves, 1000)
    act(room, "ann", requests.EndRace(0, "", "race"), 2000)
    seen = view(room, "ann")
    assert (seen.result.reason, seen.members[0].wins, seen.verdict.tags[1]) == ("stopped", wins, "stopped")
    stopped = "The host ended the race", f"You led, {HOME[40]} to 0. It does not count in the score.", False
    assert told(room, "ann")[0] == "You win!" if wins else told(room, "ann") == stopped


def test_a_part_played_deal_is_no_solve_and_has_no_time():
    room = race("ann", policy=Policy(lead_in=tuple(WIN[:34])))
    play(room, "ann", WIN[34:], 22_500)
    detail = "This game began at move 35, so it is no solve and sets no time."
    assert told(room, "ann") == ("Every card is home", detail, True)
    assert (view(room, "ann").verdict.tags, room.race.replay().lead_in) == (["finished"], 34)


def test_a_race_that_is_called_off_says_why_and_times_nobody_out():
    room = race("ann", "bob", policy=RATED)
    play(room, "ann", WIN[:1], 1000)
    room.apply(events.Ticked(), RATED.first_move_ms)
    why = "bob made no move in the first 20 s. No rating changed."
    assert told(room, "ann") == ("The race was called off", why, False)
    assert (view(room, "ann").verdict.tags, view(room, "ann").result.reason) == (
        ["", "no move"],
        "called off",
    )
    room.lobby.result.standings[0].rating = RatingChange(1500, 1400, True)  # as for quitting first
    assert told(room, "ann")[1] == "bob made no move in the first 20 s."


def test_a_held_run_is_no_win():
    room = race("ann", "bob", policy=Policy(least_pace_ms=200))
    play(room, "ann", WIN, 1000)
    assert not told(room, "ann")[2]
    resign(room, "bob", at_ms=2000)
    assert [told(room, name)[::2] for name in ("ann", "bob")] == [
        ("Your run is held", False),
        ("ann's run is held", False),
    ]


def test_the_next_game_is_named_when_it_is_another():
    room = race("ann", "bob", alternate=True)
    resign(room, "ann", "bob")
    assert told(room, "ann") == ("A tie", "Nobody sent a card home.", False)
    assert view(room, "ann").note == "The next game is Aunt Mary."


@pytest.mark.parametrize(
    ("stored", "names", "bots", "mode"),
    [
        ("{}", ["ann", "bob"], ["sharp"], "friendly"),
        ("{}", ["ann"], ["sharp"], "bot"),
        ("{}", ["ann"], [], "practice"),
        ('{"fixed":true,"same_deal_for":"ann"}', ["ann"], [], "practice"),
        ('{"sponsor":"daily","fixed":true,"labels":["daily"]}', ["ann"], [], "daily"),
        ('{"sponsor":"matchmaking","rated":true,"labels":["rated"]}', ["ann", "bob"], [], "rated"),
        ('{"sponsor":"tournaments","part_of":"K7M4XAK7"}', ["ann"], [], "tournament"),
        ('{"mode":"lesson"}', ["ann"], [], "lesson"),
    ],
)
def test_a_policy_that_was_stored_with_no_mode_has_the_right_one(stored, names, bots, mode):
    room = race(*names, bots=bots, policy=msgspec.json.decode(stored, type=Policy))
    assert room.race.mode == view(room, "ann").mode == room.race.result().mode == mode
