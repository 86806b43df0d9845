"""What took a tuning or a search to decide is in the log, so another version folds it alike."""

from impatience_protocol import requests
from impatience_seeds import lookup
from impatience_server.room import decide, due, events
from tests.racing import game
from tests.room.test_room import act, play, race


def test_a_bots_times_are_those_that_were_stored(monkeypatch):
    ours, theirs = (race("ann", bots=["sharp"], seed=lookup("munger", 1).seed) for _ in range(2))
    log = []
    for _ in range(5):
        log.append(due.due_event(ours, "sharp", {}, 100_000))
        ours.apply(log[-1], 100_000)
    monkeypatch.setattr(due, "pause_ms", lambda *_: 1)
    for event in log:
        theirs.apply(events.load_event(events.dump_event(event)), 100_000)
    assert theirs.race.racers[1].times_ms == ours.race.racers[1].times_ms
    assert max(ours.race.racers[1].times_ms) < 100_000


def test_being_stuck_is_as_it_was_stored(monkeypatch):
    seed, moves = game("stuck")
    room = race("ann", seed=seed)
    play(room, "ann", moves[:-1])
    command = requests.Play(0, "", "race", len(moves), moves[-1])
    event = decide.decide(room, decide.Actor("ann", "ann", "person", 1), command, max_steps=1500)
    monkeypatch.setattr(decide, "is_stuck", lambda _: False)
    room.apply(events.load_event(events.dump_event(event)), 0)
    assert room.race.racers[0].status == "stuck"


def test_leave_acts_though_a_rollback_forgot_the_return_before_it():
    room = race("ann", "bob")
    assert act(room, "bob", requests.Leave(0, ""), connection=2)
    assert (room.member("bob"), room.race.racers[1].status) == (None, "resigned")
