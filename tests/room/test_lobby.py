"""A room between races, as people come, go and change their minds."""

import pytest

from impatience_protocol import requests
from impatience_protocol.errors import Refused
from impatience_protocol.views import Settings
from impatience_server.room import allowed_actions, events
from impatience_server.room.due import AWAY_MS, due_event
from impatience_server.room.policy import Policy
from impatience_server.room.state import RoomState
from tests.room.test_room import act, race


def lobby(*names, policy=None, **settings):
    members = [events.Member(name, name, "person", connection=1) for name in names]
    opened = events.Lobby("CODE", "WATCH", Settings(**settings), members, policy or Policy(), names[0])
    return RoomState(events.Opened(opened), 0)


def time_out(room, *away):
    room.apply(due_event(room, events.ROOM_LANE, dict.fromkeys(away, 0), AWAY_MS), AWAY_MS)


def names(room):
    return [member.name for member in room.lobby.members]


def test_a_room_that_was_locked_by_its_last_person_opens_to_the_next():
    room = lobby("ann", locked=True)
    with pytest.raises(Refused, match="locked"):
        act(room, "bob", requests.Join(0, ""))
    time_out(room, "ann")
    assert "join" in allowed_actions.others_can(room)
    for name in "bob", "ann":
        act(room, name, requests.Join(0, ""))
    assert (names(room), room.lobby.host) == (["bob", "ann"], "bob")


def test_a_room_of_bots_gives_up_one_seat_to_a_new_host():
    room = lobby("ann")
    act(room, "ann", requests.Sit(0, "", seated=False))
    for strength in "gentle", "sharp":
        act(room, "ann", requests.AddBot(0, "", strength))
    time_out(room, "ann")
    act(room, "ann", requests.Join(0, ""))
    assert (names(room), room.lobby.host) == (["Tortoise", "ann"], "ann")
    with pytest.raises(Refused, match="full"):
        act(room, "bob", requests.Join(0, ""))


def test_a_room_on_fixed_terms_stays_shut_when_it_is_empty():
    room = lobby("ann", policy=Policy(fixed=True), locked=True)
    time_out(room, "ann")
    with pytest.raises(Refused, match="locked"):
        act(room, "bob", requests.Join(0, ""))


def test_a_host_who_stays_away_hands_over_to_someone_who_is_there():
    room = lobby("ann", "bob", "cy", seats=3)
    time_out(room, "ann", "bob")
    assert room.lobby.host == "cy"


@pytest.mark.parametrize("is_host_ready", [False, True])
def test_a_start_with_the_ready_needs_someone_besides_the_host(is_host_ready):
    room = lobby("ann", "bob", "cy", seats=3)
    act(room, "ann", requests.Ready(0, "", ready=is_host_ready))
    assert not {"start", "start_ready"} & {*allowed_actions.member_can(room, room.member("ann"))}
    with pytest.raises(Refused, match="Nobody is ready to race you"):
        act(room, "ann", requests.Start(0, "", ready_only=True))
    act(room, "bob", requests.Ready(0, "", ready=True))
    assert "start_ready" in allowed_actions.member_can(room, room.member("ann"))


def test_only_those_who_lost_their_ready_are_told_why_and_only_until_they_answer():
    def told():
        return [member.name for member in room.lobby.members if allowed_actions.why_unready(member)]

    room = lobby("ann", "bob", "cy", seats=3)
    act(room, "bob", requests.Ready(0, "", ready=True))
    for options, expected in ({"locked": True}, []), ({"undo": True}, ["bob"]), ({"undo": False}, ["bob"]):
        act(room, "ann", requests.Configure(0, "", options))
        assert told() == expected
    for ready in True, False:
        act(room, "bob", requests.Ready(0, "", ready=ready))
        assert told() == []


def test_whoever_is_not_racing_is_told_that_their_chat_is_held():
    room = race("ann", "bob")
    act(room, "bob", requests.Resign(0, "", "race"))
    assert [name for name in ("ann", "bob", "fan") if allowed_actions.chat_held(room, name)] == ["bob", "fan"]
    room.race.deal.shared = True
    assert "every room" in allowed_actions.chat_held(room, "bob")
    assert allowed_actions.chat_held(lobby("ann"), "fan") is None
