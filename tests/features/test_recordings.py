"""Who meets a recording, and what the match counts for, on the database alone."""

from dataclasses import replace

import pytest

from impatience_protocol.requests import Moderate
from impatience_server.features.matchmaking import recordings, results
from impatience_server.features.moderation import queries
from impatience_server.features.moderation.actions import act
from impatience_server.features.players import careers
from impatience_server.live.owner import NoDeal
from impatience_server.records import blocks, players, races
from impatience_server.records.ratings import Rating, Ratings
from impatience_server.room import stakes
from impatience_server.room.rerun import faults
from tests.racing import refused
from tests.records.recorded_matches import WIN, Club

DAY_S = 86_400


@pytest.fixture
def club():
    club = Club()
    club.ann, club.bob, club.cy = club.sign_up("ann", "bob", "cy")
    yield club
    club.close()


def rivals(race):
    return [racer.member.name for racer in race.earlier]


def points(club, *some):
    return [Ratings(club.tx, [one.id]).of(one.id, "munger").points for one in some]


def set_rating(club, player, rating):
    ratings = Ratings(club.tx, [])
    ratings.set(player.id, "munger", rating)
    ratings.save()


def profile(club, player, viewer=None):
    return careers.profile(club.tx, player.id, (viewer or player).id)


def told(club, player):
    return [result.text for result in results.unseen(club.tx, [player.id])[0]]


def moderate(club, measure, **whom):
    act(club.tx, Moderate(0, measure, "", **whom))


def block(club, player, other, is_blocked=True):
    blocks.set_blocked(club.tx, players.find(club.tx, player.id), other.id, is_blocked)


def assert_sealed(club, record):
    with refused("sealed"):
        races.find_open(club.tx, record.id)


def test_two_runs_become_one_rated_race_in_which_only_the_first_sets_a_time(club):
    ann, bob = club.ann, club.bob
    first = club.race(ann, pace_ms=2000)
    assert (first.rated, first.result.seed, first.result.standings[0].note) == (
        False,
        None,
        recordings.WAITING,
    )
    assert [(run.note, run.replay) for run in profile(club, ann).recent] == [("waiting", False)]
    assert (profile(club, ann, bob).recent, told(club, ann)) == ([], [])
    second = club.deal(bob)
    assert (rivals(second), points(club, ann, bob)) == (["ann"], [1500, 1500])
    assert_sealed(club, first)
    match = club.play(second)
    assert club.record(second).shares == match.shares
    assert points(club, ann, bob) == [1395, 1605]
    replay = races.find_open(club.tx, match.id).public_replay()
    assert ([run.name for run in replay.racers], faults(replay)) == (["bob", "ann"], [])
    assert races.find_open(club.tx, first.id).replay.seed == match.result.seed
    for player, record in (ann, (1, 0, 2000 * len(WIN))), (bob, (1, 1, None)):
        seen = profile(club, player, club.cy)
        assert [(one.races, one.wins, one.best_ms) for one in seen.records] == [record]
        assert [run.race for run in profile(club, player).recent] == [match.id]
    assert told(club, ann) == [
        "bob beat you at Munger, reaching 52 home first. Your rating went from 1500 to 1395."
    ]
    assert rivals(club.deal(club.cy)) == []


def test_a_recording_is_raced_by_one_rival_at_a_time_and_never_by_its_own_player(club):
    running = club.deal(club.ann)
    assert rivals(club.deal(club.cy)) == []
    club.play(running, 20)
    assert [rivals(club.deal(one)) for one in (club.ann, club.bob, club.cy)] == [[], ["ann"], []]


def test_a_room_that_asks_twice_gets_one_deal_unless_the_store_was_rolled_back(club):
    club.race(club.ann, 20)
    for player in club.bob, club.cy:
        assert len({club.deal(player, room=player.name).deal.contest for _ in range(2)}) == 1
        with pytest.raises(NoDeal, match="lost"):
            club.deal(player, room=player.name, epoch="later")


def test_a_fourth_recording_is_refused_and_one_that_nobody_meets_lapses_unrated(club):
    made = [club.race(club.ann, 20) for _ in range(3)]
    with pytest.raises(NoDeal, match="3 recordings waiting"):
        club.deal(club.ann)
    club.wait(7 * DAY_S - 100)
    late = club.deal(club.bob)
    club.wait(200)
    assert told(club, club.ann) == ["Nobody raced your Munger recording in time, so it is unrated."] * 2
    notes = {run.race: (run.note, run.replay) for run in profile(club, club.ann).recent}
    assert [notes[one.id] for one in made] == [
        ("waiting", False) if one.sealed_deal == late.deal.contest else ("unraced", True) for one in made
    ]
    assert (points(club, club.ann), rivals(club.deal(club.cy))) == ([1500], [])
    assert club.play(late).rated


def test_a_rival_is_near_in_rating_and_a_settled_players_rival_is_settled(club):
    set_rating(club, club.ann, Rating(races=10))
    set_rating(club, club.cy, Rating(mu=35, races=10))
    club.race(club.ann, 20)
    set_rating(club, club.ann, Rating(mu=35))  # only her rating as the cards were shown counts
    assert [rivals(club.deal(one)) for one in (club.bob, club.cy)] == [[], []]
    club.wait(8 * 3600)
    assert [rivals(club.deal(one)) for one in (club.bob, club.cy)] == [[], ["ann"]]


def test_the_pick_is_random_whatever_the_runs_were(club):
    dealt = [club.deal(one) for one in (club.ann, club.bob)]
    club.play(dealt[0], 0)
    club.play(dealt[1])
    picked = []
    for _ in range(30):
        with club.tx.connection.begin_nested() as trial:
            picked += rivals(club.deal(club.cy))
            trial.rollback()
    assert 8 < picked.count("ann") == 30 - picked.count("bob") < 22


def test_blocks_count_as_they_stood_when_the_cards_were_shown(club):
    [dee] = club.sign_up("dee")
    block(club, club.ann, club.bob)
    block(club, dee, club.ann)
    running = club.deal(club.ann)
    block(club, club.ann, club.bob, False)
    block(club, club.ann, club.cy)
    club.play(running, 0)
    assert [rivals(club.deal(one)) for one in (club.bob, dee, club.cy)] == [[], [], ["ann"]]


def test_a_pair_at_its_cap_is_not_matched_until_the_next_day(club):
    for _ in range(club.limits.rated_per_pair):
        club.race(club.ann, 0)
        assert club.race(club.bob, 0).rated
    club.race(club.ann, 0)
    assert rivals(club.deal(club.bob)) == []
    club.wait(DAY_S)
    assert rivals(club.deal(club.bob)) == ["ann"]


def test_quitting_withdraws_nothing_and_beating_a_quitter_is_a_walkover(club):
    club.race(club.ann, 0)
    match = club.race(club.bob, 40)
    assert (points(club, club.ann, club.bob), match.result.standings[0].note) == (
        [1395, 1500],
        stakes.WALKOVER,
    )
    assert told(club, club.bob)[0].endswith(stakes.WALKOVER)


@pytest.mark.parametrize("is_released_first", [False, True])
def test_a_held_recording_is_raced_and_counts_once_released(club, is_released_first):
    first = club.race(club.ann, pace_ms=10)
    if is_released_first:
        moderate(club, "release", race=first.id)
    match = club.race(club.bob, 40)
    if not is_released_first:
        assert [line.note for line in match.result.standings] == [stakes.HELD, stakes.RIVAL_HELD]
        assert points(club, club.ann, club.bob) == [1500, 1500]
        [report] = queries.open_reports(club.tx, None, 10).reports
        moderate(club, "release", report=report.id)
    assert points(club, club.ann, club.bob) == [1605, 1395]
    assert queries.open_reports(club.tx, None, 10).reports == []


def test_voiding_the_first_run_voids_the_match(club):
    first = club.race(club.ann)
    club.race(club.bob, 40)
    moderate(club, "void", race=first.id)
    assert points(club, club.ann, club.bob) == [1500, 1500]
    assert told(club, club.ann) == ["Your Munger match with bob is void. Your rating is unchanged."]


@pytest.mark.parametrize("measure", ["ban", "void", "delete"])
@pytest.mark.parametrize("is_mid_race", [False, True])
def test_the_recording_of_a_player_who_is_put_out_takes_nothing_from_a_rival(club, measure, is_mid_race):
    first = club.race(club.ann)
    second = club.deal(club.bob) if is_mid_race else None
    if measure == "delete":
        players.erase(club.tx, [club.ann.id])
    else:
        moderate(club, measure, player=club.ann.id)
    if second:
        assert_sealed(club, first)
        match = club.play(second, 40)
        assert (points(club, club.bob), match.result.rated) == ([1500], measure == "ban")
        assert races.find_open(club.tx, match.id)
        if measure == "ban":
            assert told(club, club.bob) == ["Your Munger match with ann is void. Your rating is unchanged."]
        else:
            assert ([(s.seat, s.place) for s in match.result.standings], match.result.winner) == (
                [(0, 1)],
                None,
            )
    assert rivals(club.deal(club.cy)) == []


def test_a_recording_from_before_holds_were_switched_on_still_has_a_pace(club):
    limits, club.limits = club.limits, replace(club.limits, least_pace_ms=0)
    club.race(club.ann, 30)
    club.limits = limits
    match = club.race(club.bob, 40)
    assert [match.pace(seat).commands for seat in (0, 1)] == [40, 30]


def test_a_race_that_is_lost_spends_the_try_and_leaves_the_recording_for_another(club):
    first = club.race(club.ann)
    stale = club.deal(club.bob)
    club.wait(1300)
    assert_sealed(club, first)
    assert rivals(club.deal(club.bob)) == []
    third = club.deal(club.cy)
    late = club.play(stale, 40)
    assert (late.rated, late.result.seed) == (False, None)
    assert_sealed(club, late)
    assert club.play(third, 40).players == [club.cy.id, club.ann.id]
