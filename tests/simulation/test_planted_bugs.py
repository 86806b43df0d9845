"""The simulation's checks can fail: each of these bugs, planted in the server, is caught by the right one."""

import inspect
import re
import textwrap

import pytest

from impatience_server.data import Data
from impatience_server.engine.rules.board import Board
from impatience_server.features.matchmaking.matchmaker import Matchmaker
from impatience_server.features.players import visits
from impatience_server.features.players.feature import Accounts
from impatience_server.features.players.online import OnlineAccounts
from impatience_server.features.rooms.feature import Rooms
from impatience_server.features.tournaments.feature import Tournaments
from impatience_server.jobs.pool import Pool
from impatience_server.live import room_jobs, sessions
from impatience_server.live.leases import Leases
from impatience_server.live.log import RoomLog
from impatience_server.live.open_room import OpenRoom
from impatience_server.live.open_rooms import OpenRooms
from impatience_server.live.presence import Roster
from impatience_server.live.recorder import Recorder
from impatience_server.records import races, sealed_deals
from impatience_server.room import decide, views
from impatience_server.room.gallery import Gallery
from impatience_server.room.race import Race
from impatience_server.transport.websocket.session import Session
from tests.simulation import test_lasting as stories
from tests.simulation.world import simulate, staged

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
    "nobody takes over a dead node's race": (Leases.expired, "due <= now_ms", "False", "never ended"),
    "a match is forgotten on reconnecting": (
        Matchmaker.enter, "room and self._is_owed(room, actor.player)", "False", "matched again"
    ),
    "players on other nodes count as away": (
        Roster.count, "for entry in entries for player in", "for entry in entries[-1:] for player in",
        "wrong away|dropped a player"
    ),
    "a revived race shows its new ending": (
        room_jobs.record_race, "return recorded(stored)", "return Recorded({}, race.id)",
        "not the one on record",
    ),
    "a queued race's room is never told": (
        Recorder.flush, "if recorded:", "if False:", "does not show the result|still holds"
    ),
    "a race that lost moves goes on": (
        OpenRoom.lost, "self.call_off(race.id)", "pass", "lost answered moves"
    ),
    "any return calls a race off": (
        Rooms._has_lost_moves, "racer.n < join.n", "True", "lost nothing was called off"
    ),
    "a second try counts": (
        sealed_deals.begin_try, "counts = spent is None or",
        "counts = tx.execute(tries.update().values(race=None)) or", "first try",
    ),
    "a signed-out device stays": (
        OnlineAccounts._closing, "return Close.SIGNED_OUT, players.SIGNED_OUT", "return None",
        "still connected",
    ),
    "a ban stops no hello": (visits.admit, "account.banned_until_ms", "0", "barred was let in|did not stand"),
    "a shared deal is shown while other rooms race it": (
        Tournaments.ended, "race.deal.shared", "False", "while other rooms raced|that others race"
    ),
    "a room stays open": (OpenRooms.close, "del self.by_code[room.log.code]", "return", "still holds"),
}  # fmt: skip
# For bugs that few seeds catch, the kind of world that brings them out.
WORLDS = {
    "a resent move is played again": {"only_faults": ["_drop", "_trouble"], "latency_s": 0.04},
    "a move that came too late is answered": {"only_faults": ["_trouble", "_drop"], "latency_s": 0.04},
    "a race is dropped while the database is down": {"only_faults": ["_trouble_database", "kill"]},
    "a match is forgotten on reconnecting": {
        "only_faults": ["_drop"],
        "taste_for_matches": 0.9,
        "latency_s": 0.04,
    },
    "a revived race shows its new ending": {"only_faults": ["_roll_back"]},
    "a queued race's room is never told": {"only_faults": ["_trouble_database"]},
    "a race that lost moves goes on": {"only_faults": ["_roll_back"]},
    "a second try counts": {"taste_for_dailies": 0.9, "taste_for_matches": 0},
    "a signed-out device stays": {"only_faults": ["accounts.sign_out"]},
    "a ban stops no hello": {"only_faults": ["accounts.ban", "_drop"]},
}

# Bugs that need a fault at just the wrong moment, each with the story that stages it.
STAGED_BUGS = [
    (Rooms._has_lost_moves, "racer.n < join.n", "False",
     stories.a_race_that_loses_a_move_in_a_power_cut_is_called_off_on_its_racers_word),
    (Rooms._has_lost_moves, "room.outage_ms", "True",
     stories.a_racer_who_claims_lost_moves_is_not_believed_without_an_outage),
    (RoomLog._settle, "entry.lane == ROOM_LANE", "False",
     stories.a_node_answers_for_the_moves_of_a_racer_who_came_from_a_dead_one),
    (OpenRooms._end_revived, "room.call_off(race)", "pass",
     stories.a_recorded_race_stands_in_the_room_that_revives_it),
    (OpenRoom._is_unused, " or is_queued", "",
     stories.a_queued_race_that_is_revived_once_its_racers_have_gone_is_called_off),
    (Accounts._sign_in, "await sessions.find(store, visit.player)", "None",
     stories.play_goes_on_through_a_long_outage_of_the_database),
    (sealed_deals.begin_try, "code, epoch, None)", "code, spent.epoch, None)",
     stories.a_try_at_the_daily_deal_stays_spent_after_a_rollback),
    (Data._publish, "isinstance(notice, AccountsChanged)", "False",
     stories.a_ban_keeps_a_player_out_while_the_database_is_down),
    (sessions.find, " and found[0] == await store.epoch()", "",
     stories.a_ban_keeps_a_player_out_while_the_database_is_down),
    (Accounts.missed_notices, "self._online.check_all()", "pass",
     stories.a_ban_whose_notice_was_lost_is_found_when_notices_are_back),
]  # fmt: skip


def plant(function, sound, broken, monkeypatch):
    source, made = textwrap.dedent(inspect.getsource(function)), {}
    assert sound in source, "the function has changed: plant the bug anew"
    exec(source.replace(sound, broken, 1), function.__globals__, made)
    monkeypatch.setattr(function, "__code__", made[function.__name__].__code__)


@pytest.mark.parametrize(("function", "sound", "broken", "story"), STAGED_BUGS)
def test_a_planted_bug_fails_its_story(function, sound, broken, story, monkeypatch):
    plant(function, sound, broken, monkeypatch)
    with pytest.raises((AssertionError, TimeoutError, pytest.fail.Exception)):
        staged(story)


@pytest.mark.parametrize("bug", BUGS)
def test_a_planted_bug_is_caught(bug, monkeypatch):
    *change, complaint = BUGS[bug]
    plant(*change, monkeypatch)
    fixed = WORLDS.get(bug, {})
    caught_by = next((seed for seed in range(1, 1001) if re.search(complaint, _complaint(seed, fixed))), None)
    assert caught_by
    print(bug, "is caught by seed", caught_by)


def _complaint(seed, fixed):
    """On some seeds a bug trips another check first."""
    try:
        simulate(seed, **fixed)
    except Exception as failure:
        return str(failure)
    return ""
