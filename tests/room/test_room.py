"""A room's life, with no socket and no store: commands are decided and applied at chosen times."""

import pytest

from impatience_protocol import requests
from impatience_protocol.errors import Refused
from impatience_protocol.views import Settings
from impatience_seeds import lookup
from impatience_server.features.matchmaking.matchmaker import RATED
from impatience_server.room import events, views
from impatience_server.room.decide import Actor, decide
from impatience_server.room.due import due_event, due_events
from impatience_server.room.gallery import Gallery
from impatience_server.room.policy import Policy
from impatience_server.room.state import RoomState
from tests.racing import game

SEED, WIN = game("won")
UNSPONSORED = Policy()
FIRST_HOME = next(number for number, move in enumerate(WIN, 1) if move.endswith("f"))


def race(*names, bots=(), seed=SEED, policy=UNSPONSORED, **settings):
    """A race whose countdown began at 0."""
    members = [events.Member(name, name, "person", connection=1) for name in names]
    members += [events.Member(name, name, "bot", strength=name) for name in bots]
    lobby = events.Lobby(
        "CODE", "WATCH", Settings(**{"countdown_s": 0, **settings}), members, policy, names[0]
    )
    return RoomState(events.Opened(lobby, events.Deal("race", seed)), 0)


def act(room, name, command, at_ms=0, connection=1):
    event = decide(room, Actor(name, name, "person", connection), command, max_steps=1500)
    return event and room.apply(events.load_event(events.dump_event(event)), at_ms)


def play(room, name, moves, at_ms=0):
    for move in moves:
        took_effect = act(
            room, name, requests.Play(0, "", "race", room.race.by_player[name].n + 1, move), at_ms
        )
    return took_effect


def standings(room):
    return [(s.name, s.place, s.home, s.status) for s in room.race.result().standings]


def test_no_card_is_shown_or_played_before_the_start():
    room = race("ann", countdown_s=3)
    (gallery := Gallery(room, room.race)).look(5000)
    view = views.room_view(room, gallery, "ann", "CODE", 5000, views.Attendance([], 0, {}))
    assert (view.phase, view.board, view.boards) == ("countdown", None, [])
    with pytest.raises(Refused, match="not started"):
        play(room, "ann", ["d"])
    room.apply(events.Ticked(), 2999)
    assert room.phase == "countdown"
    room.apply(events.Ticked(), 3000)
    assert room.phase == "racing"


def test_more_cards_home_ranks_higher_then_who_got_there_first_and_ties_share():
    room = race("ann", "bob", "cy", "di", "ed", "flo")
    for name, at_ms in ("cy", 10), ("ann", 20), ("bob", 20):
        play(room, name, WIN[:FIRST_HOME], at_ms)
    play(room, "di", WIN[:-1], 30)
    act(room, "di", requests.Resign(0, "", "race"), 40)
    play(room, "ed", ["d"], 50)
    assert [(name, place) for name, place, *_ in standings(room)] == [
        ("di", 1), ("cy", 2), ("ann", 3), ("bob", 3), ("ed", 5), ("flo", 5),
    ]  # fmt: skip


def test_a_move_stored_after_the_time_limit_takes_no_effect():
    room = race("ann", time_limit_s=10)
    play(room, "ann", WIN[: FIRST_HOME - 1], 9999)
    assert play(room, "ann", [WIN[FIRST_HOME - 1]], 10_000) is False
    assert standings(room) == [("ann", 1, 0, "timed-out")]


@pytest.mark.parametrize(("at_ms", "phase"), [(59_999, "closed"), (60_000, "racing")])
def test_a_race_that_ends_as_its_tournament_calls_it_off_is_left_to_be_recorded(at_ms, phase):
    room = race("ann", "bob", time_limit_s=60)
    room.apply(events.Closed("Cancelled.", unless_over=True), room.race.starts_at_ms + at_ms)
    assert room.phase == phase


def test_a_persons_win_leaves_the_others_only_the_grace():
    room = race("ann", "bob", grace_s=5)
    play(room, "ann", WIN, 1000)
    assert play(room, "bob", ["d"], 5999)
    room.apply(events.Ticked(), 6000)
    assert room.race.over


def test_a_bot_keeps_a_human_pace_and_its_win_starts_no_grace():
    room = race("ann", bots=["sharp"], seed=lookup("munger", 1).seed, grace_s=0)
    bot = room.race.by_player["sharp"]
    while bot.status == "playing":
        due_ms = next(due.due_at_ms for due in due_events(room, {}) if due.lane == "sharp")
        assert due_event(room, "sharp", {}, due_ms - 1) is None
        room.apply(due_event(room, "sharp", {}, due_ms), due_ms)
    assert bot.status == "won"
    assert 60_000 < bot.home_ms < 400_000
    assert room.race.limit_ms == 600_000


def test_an_absent_racer_times_out_only_once_the_others_have_ended():
    room, away = race("ann", "bob"), {"bob": 1000}
    assert due_event(room, "bob", away, 100_000) is None
    act(room, "ann", requests.Resign(0, "", "race"))
    assert due_event(room, "bob", away, 60_999) is None
    assert due_event(room, "bob", away, 61_000) == events.Ended(1, "timed-out")


def test_under_house_rules_being_stuck_ends_nothing_and_the_best_count_stands():
    seed, moves = game("stuck")
    plain, lenient = race("ann", seed=seed), race("ann", seed=seed, retries=True)
    play(plain, "ann", moves)
    play(lenient, "ann", [*moves, "retry", "d"])
    [(_, _, home, status)] = standings(plain)
    assert (status, standings(lenient)) == ("stuck", [("ann", 1, home, "playing")])


def test_an_older_connection_is_fenced_off_once_the_player_returns():
    room = race("ann")
    act(room, "ann", requests.Join(0, ""), connection=2)
    with pytest.raises(Refused) as refusal:
        play(room, "ann", ["d"])
    assert refusal.value.code == "replaced"


def test_a_rated_race_is_called_off_if_someone_has_not_moved_in_20_seconds():
    idle, busy, quit_ = (race("ann", "bob", policy=RATED) for _ in range(3))
    for room in idle, busy, quit_:
        play(room, "ann", ["d"], 100)
    play(busy, "bob", ["d"], 19_999)
    act(quit_, "bob", requests.Leave(0, ""), 200)
    for room in idle, busy, quit_:
        room.apply(events.Ticked(), 20_000)
    assert [room.race.called_off for room in (idle, busy, quit_)] == [True, False, False]
    assert [racer.member.name for racer in idle.race.no_shows()] == ["bob"]


def test_an_idle_room_closes_after_half_an_hour_and_chat_keeps_it_open():
    room = RoomState(events.Opened(race("ann").lobby), 0)
    act(room, "ann", requests.Say(0, "", "hello"), 60_000)
    room.apply(events.Ticked(), 30 * 60_000)
    assert room.phase == "lobby"
    room.apply(due_event(room, events.CLOCK_LANE, {}, 31 * 60_000), 31 * 60_000)
    assert room.phase == "closed"
