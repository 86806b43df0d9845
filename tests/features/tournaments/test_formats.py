"""A tournament's life and its formats, with no socket and no database."""

from random import Random

import pytest

from impatience_server.features.tournaments import sheets
from impatience_server.features.tournaments.formats.arena import CHOOSY_MS
from impatience_server.features.tournaments.life import IDLE_MS, due_at_ms, gather, give_up, lose
from tests.features.tournaments.paper import Evening


def test_a_round_is_scored_over_the_whole_field_once_its_last_room_is_done():
    evening = Evening(50, rounds=1)
    *first, last = evening.call()
    assert {len(call.players) for call in (*first, last)} == {7, 8}
    for call in first:
        evening.race(call, int)
    assert {points for _, points in evening.table} == {0}
    evening.race(last, int)
    assert (evening.cup.status, evening.table) == ("finished", [(str(n), n + 1) for n in reversed(range(50))])


def test_ties_go_to_cards_home_then_to_time_then_to_who_entered_first():
    evening = Evening(4, rounds=2)
    for runs in [(9, 10), (8, 10), (8, 10), (20, 5)], [(1, 10), (30, 9), (30, 9), (0, 0)]:
        [call] = evening.call()
        evening.record(call, {str(n): run for n, run in enumerate(runs)})
    assert evening.table == [("3", 5), ("0", 5), ("1", 4), ("2", 4)]
    evening.cup.by_player["2"].time_ms -= 1
    assert evening.table[2:] == [("2", 4), ("1", 4)]


def test_a_cut_spares_a_latecomer_leaves_two_and_then_keeps_latecomers_out():
    evening = Evening(4, rounds=3, cut=2)
    [call] = evening.call()
    assert evening.enter("4")
    evening.race(call, int)
    assert not evening.enter("5")
    assert [call.players for _ in range(2) for call in evening.play(int)] == [["3", "2", "4"], ["3", "2"]]
    assert [line.note for line in evening.view.standings] == ["", "", "out", "out", "out"]


def test_leaving_for_the_cut_does_not_dodge_it():
    evening = Evening(4, rounds=2, cut=1)
    [call] = evening.call()
    evening.leave("0")
    evening.race(call, int)
    evening.enter("0")
    assert evening.call()[0].players == ["3", "2", "1"]


def test_nobody_waits_twice_for_someone_who_is_still_away():
    evening = Evening(3, rounds=3)
    evening.present.remove("0")
    called = [evening.play(lambda p: int(p) or None)[0].players for _ in range(2)]
    evening.present.add("0")
    assert [*called, evening.call()[0].players] == [["0", "1", "2"], ["2", "1"], ["2", "1", "0"]]


def test_rooms_that_share_a_deal_start_together_once_the_last_has_gathered_or_is_given_up():
    evening = Evening(33, countdown_s=3)
    silent, *others = evening.call()
    for call in others:
        evening.do(gather, call.room, call.players)
    assert {match.starts_at_ms for match in evening.cup.matches.values()} == {None}
    evening.do(give_up, silent.room)
    assert {match.starts_at_ms for match in evening.cup.matches.values()} == {evening.at_ms + 3000}


def test_a_round_that_loses_one_room_is_raced_again_whole_on_another_deal():
    evening = Evening(33, rounds=1)
    *ended, lost = evening.call()
    deal = evening.cup.deal
    for call in ended:
        evening.race(call, int)
    evening.do(lose, lost.room)
    assert (evening.view.text, evening.cup.deal) == ("Round 1 of 1 is next.", None)
    again = evening.call()
    assert evening.cup.deal not in (None, deal)
    for call in again:
        evening.race(call, lambda p: 40 - int(p))
    assert [(line.name, line.scores) for line in evening.view.standings] == [
        (str(n), [33 - n]) for n in range(33)
    ]


@pytest.mark.parametrize("format", ["knockout", "arena"])
def test_a_match_that_is_lost_is_raced_again_and_costs_nobody(format):
    evening = Evening(2, format=format)
    for _ in range(4):
        evening.do(lose, evening.call()[0].room)
    evening.play(int)
    assert [(line.name, line.races) for line in evening.view.standings] == [("1", 1), ("0", 1)]


@pytest.mark.parametrize("size", [2, 3, 5, 8, 13, 100])
def test_a_bracket_keeps_the_best_rated_apart_and_gives_them_the_byes(size):
    ratings = Random(size).sample(range(1000), size)
    evening, races = Evening(size, ratings, format="knockout"), 0
    while evening.cup.status == "running":
        races += len(evening.play(lambda p: ratings[int(p)]))
    first, final = evening.view.bracket[0], evening.view.bracket[-1].ties[0]
    byes = sorted(tie.sides[0].seed for tie in first.ties if tie.bye)
    assert (races, byes) == (size - 1, list(range(1, 2 * len(first.ties) - size + 1)))
    assert [side.seed for side in final.sides] == [1, 2]
    assert evening.table[0][0] == str(ratings.index(max(ratings)))


@pytest.mark.parametrize(("home", "races"), [(0, 5), (None, 1)], ids=["drawn", "unattended"])
def test_a_tie_that_stays_level_goes_to_the_better_seed(home, races):
    evening = Evening(2, [1400, 1600], format="knockout", best_of=3)
    assert sum(len(evening.play(lambda _: home)) for _ in range(9)) == races
    assert (evening.cup.status, evening.table) == ("finished", [("1", 1), ("0", 0)])


def test_withdrawing_before_the_start_gives_no_place_and_is_not_counted():
    evening = Evening(3, format="knockout", starts=False)
    evening.leave("0")
    evening.run("start")
    evening.play(int)
    assert (evening.table, evening.view.entrants) == ([("2", 1), ("1", 0)], 2)


def test_a_bye_and_a_walkover_give_no_title():
    evening = Evening(3, format="knockout", break_s=5)
    evening.play(int)
    evening.leave("2")
    evening.wait(5000)
    assert [(line.name, line.place) for line in evening.view.standings] == [("2", 1), ("1", 2), ("0", 0)]
    assert "no winner" in evening.view.text


def test_a_top_seed_who_withdraws_with_a_bye_does_not_win_when_the_other_finalist_withdraws_too():
    evening = Evening(3, format="knockout", break_s=5)
    evening.leave("0")
    evening.play(int)
    evening.leave("2")
    evening.wait(5000)
    assert (evening.view.text, evening.view.bracket[-1].ties[0].winner) == ("2 has won.", None)


@pytest.mark.parametrize(
    ("format", "honest"),
    [("rounds", [("1", 3), ("0", 1)]), ("arena", [("1", 2), ("0", 0)]), ("knockout", [("0", 2), ("1", 1)])],
)
def test_striking_out_a_cheat_repays_their_rivals_and_can_be_undone(format, honest):
    evening = Evening(3, [1000, 1990, 2000] if format == "arena" else None, format=format, rounds=1)
    evening.play(int)
    if format == "knockout":
        evening.play(int)
    before = evening.view
    evening.run("remove", "2")
    assert evening.table == honest
    evening.run("readmit", "2")
    assert evening.view == before


def test_someone_who_is_removed_from_a_knockout_gives_a_walkover():
    evening = Evening(2, format="knockout")
    evening.run("remove", "0")
    assert (evening.call(), evening.cup.status, evening.table) == ([], "finished", [("1", 1)])


def test_three_in_an_arena_take_turns():
    evening = Evening(3, format="arena")
    pairs = [frozenset(evening.play(int)[0].players) for _ in range(6)]
    assert len(set(pairs)) == 3 and pairs[:3] == pairs[3:]


def test_an_arena_pairs_near_rivals_who_are_present_and_a_last_rival_only_with_no_choice():
    evening = Evening(5, [1000, 2000, 1010, 1990, 1005], format="arena")
    evening.present.remove("4")
    one, other = evening.call()
    assert {frozenset(one.players), frozenset(other.players)} == {frozenset("02"), frozenset("13")}
    evening.race(one, int)
    assert evening.call() == []
    evening.at_ms += CHOOSY_MS
    assert [set(call.players) for call in evening.call()] == [set(one.players)]


def test_two_misses_in_an_arena_count_as_leaving():
    evening = Evening(2, format="arena")
    assert [len(evening.play(lambda p: int(p) or None)) for _ in range(3)] == [1, 1, 0]
    evening.enter("0")
    assert (evening.table, len(evening.call())) == ([("1", 2), ("0", 0)], 1)


def test_a_pause_stops_an_arenas_clock_and_its_last_race_counts():
    evening = Evening(2, format="arena", minutes=1)
    evening.wait(20_000)
    evening.run("pause")
    evening.wait(600_000)
    evening.run("resume")
    assert evening.view.until_at_ms == evening.at_ms + 40_000
    evening.at_ms += 39_000
    [call] = evening.call()
    evening.wait(1000)
    assert (evening.cup.status, evening.enter("2")) == ("running", False)
    evening.race(call, int)
    assert (evening.cup.status, evening.table) == ("finished", [("1", 2), ("0", 0)])


def test_a_set_time_waits_for_a_second_entrant_but_not_for_ever():
    evening, forgotten = (Evening(1, starts=False, starts_at_ms=5000) for _ in range(2))
    evening.wait(9000)
    assert evening.view.text == "It starts as soon as two have entered."
    evening.enter("1")
    forgotten.wait(5000 + IDLE_MS)
    assert (evening.cup.status, forgotten.cup.status) == ("running", "cancelled")


def test_a_set_time_is_kept_for_a_field_that_a_ban_has_cut_short():
    evening = Evening(2, starts=False, starts_at_ms=5000)
    banned = evening.cup.by_player["1"]
    banned.account = banned.account._replace(is_banned=True)
    assert due_at_ms(evening.cup) == 5000
    evening.wait(9000)
    assert (evening.cup.status, due_at_ms(evening.cup)) == ("open", 5000 + IDLE_MS)


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@a", "＝1", "007", "1/2", "true", '"=1'])
def test_a_name_stays_text_in_a_spreadsheet(name):
    evening = Evening(0, starts=False)
    evening.enter(name)
    evening.enter("bea")
    evening.run("start")
    evening.play(lambda p: int(p == name))
    assert sheets.as_csv(evening.view).decode("utf-8-sig").splitlines()[1].startswith("1,\"'")
