"""The simulation's checks can fail: each of these bugs, planted in the server, is caught by the right one."""

import inspect
import re
import textwrap

import pytest

from impatience_server.engine.rules.board import Board
from impatience_server.features.matchmaking.matchmaker import Matchmaker
from impatience_server.jobs.pool import Pool
from impatience_server.live.leases import Leases
from impatience_server.live.log import RoomLog
from impatience_server.live.open_rooms import OpenRooms
from impatience_server.live.presence import Roster
from impatience_server.live.recorder import Recorder
from impatience_server.records import races
from impatience_server.room import decide, views
from impatience_server.room.gallery import Gallery
from impatience_server.room.race import Race
from impatience_server.transport.websocket.session import Session
from tests.simulation.world import simulate

# A function, a piece of its source, what replaces that, and the complaint.
BUGS = {
    "a resent move is played again": (
        decide._play, "return None", "return events.Moved(racer.seat, racer.attempt.steps_for(command.move))",
        "no unanswered request asks for",
    ),
    "a move that came too late is answered": (
        RoomLog._settle, "if outcome is not None:", "if True:", "answered but not stored"
    ),
    "a failed write is forgotten": (
        RoomLog._written, "self._follower.store_failed(outcome)", "command.is_writing = True",
        "waits for an answer|never answered|never ended",
    ),
    "a rollback goes unnoticed": (
        RoomLog._read, "bool(entries) and entries[0].id == self._last", "bool(self._n)",
        "not that of the log",
    ),
    "a refusal is answered as done too": (
        Session._commanded, "elif isinstance(request, requests.Play):",
        "if isinstance(request, requests.Play) and not isinstance(outcome, Refused):", "answered twice",
    ),
    "a hidden card shows": (
        Board.view, "[*waste]", "[*waste, *map(str.upper, stock[:1])]", "hidden card"
    ),
    "the seed is sent for its commitment": (
        views._race_view, "race.commitment", "race.deal.seed", "seed was sent"
    ),
    "racers see each other's boards": (
        views.room_view, "None if is_racing else gallery", "gallery", "shown other boards"
    ),
    "boards wait for one racer only": (
        Gallery._allowed_steps, ".intersection(", ".union(", "a card that a racer lacks"
    ),
    "a seed stays in the pool": (Pool.take, "stock.seeds.popleft()", "stock.seeds[0]", "dealt twice"),
    "a race is dropped while the database is down": (
        Recorder.record, "put(race.id, race), place]", "]", "not on record"
    ),
    "an outage is charged": (Race.excuse, "self.starts_at_ms += outage_ms", "pass", "outage was charged"),
    "a race is rated twice": (
        races.record, "ratings.count(race)", "ratings.count(race); race.shares = {}; ratings.count(race)",
        "a rating from",
    ),
    "nobody takes up a dead node's race": (Leases.expired, "due <= now_ms", "False", "never ended"),
    "a match is forgotten on reconnecting": (
        Matchmaker.enter, "room and self._is_owed(room, actor.player)", "False", "matched again"
    ),
    "players on other nodes count as away": (
        Roster.count, "for entry in entries for player in", "for entry in entries[-1:] for player in",
        "wrong away|dropped a player"
    ),
    "a room stays open": (OpenRooms.close, "del self.by_code[room.log.code]", "return", "still holds"),
}  # fmt: skip
# For bugs that few seeds catch, one to try first. Once a change makes it stale, the test only takes longer.
LAST_CAUGHT_BY = {
    "a resent move is played again": 115,
    "a rollback goes unnoticed": 350,
    "a match is forgotten on reconnecting": 63,
}


@pytest.mark.parametrize("bug", BUGS)
def test_a_planted_bug_is_caught(bug, monkeypatch):
    function, sound, broken, complaint = BUGS[bug]
    source, made = textwrap.dedent(inspect.getsource(function)), {}
    assert sound in source, "the function has changed: plant the bug anew"
    exec(source.replace(sound, broken, 1), function.__globals__, made)
    monkeypatch.setattr(function, "__code__", made[function.__name__].__code__)
    seeds = LAST_CAUGHT_BY.get(bug, 1), *range(1, 1001)
    caught_by = next((seed for seed in seeds if re.search(complaint, _complaint(seed))), None)
    assert caught_by
    print("caught by seed", caught_by)


def _complaint(seed):
    """On some seeds a bug trips another check first."""
    try:
        simulate(seed)
    except Exception as failure:
        return str(failure)
    return ""
