from functools import reduce
from itertools import count

import pytest

import impatience_seeds
from impatience_server.engine.rules import referee
from impatience_server.engine.rules.board import Board, deal
from impatience_server.engine.rules.endings import is_won
from impatience_server.engine.rules.variants import MUNGER, VARIANTS
from impatience_server.engine.solver import review as hindsight
from impatience_server.engine.solver.findings import named
from impatience_server.engine.solver.grading import blind_games, check_proof
from impatience_server.engine.solver.lines import retold
from impatience_server.engine.solver.review import hint, review, review_run, summarise
from impatience_server.engine.solver.solver import Solution, solve
from tests import positions

# With no pile to build on, the third draw buries the jack of spades under the queen.
TRAP = Board(MUNGER, (), (), ("ts", "js", "qs", "ks"), (), (13, 13, 13, 9))
BLUNDER = ["d", "wf", "d", "d", "d"]
CARELESS = "34 51 47x2 d d d d".split()  # noqa: SIM905


def ticks():
    """A clock that counts how often it is read, so that tests do not depend on the machine."""
    return count().__next__


def easy_deal(variant):
    found = impatience_seeds.lookup(variant, 1)
    return deal(VARIANTS[variant], found.seed), found.solution


def test_a_review_names_the_move_that_lost_and_a_win_from_just_before():
    found = review(TRAP, BLUNDER, 1000, ticks())
    assert (found.winnable_after, found.lost_after) == (3, 4)
    assert found.line == ["wf", "d", "wf", "d", "wf"]
    assert found.summary.startswith("Move 4 lost the game")


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_real_game_thrown_away_is_traced_to_one_move(variant):
    opening, solution = easy_deal(variant)
    draws = [index for index, move in enumerate(solution) if move == "d"]
    moves = solution[: draws[-11]] + ["d"] * 11
    found = review(opening, moves, 3000, ticks())
    assert found.winnable_after >= draws[-11]
    assert found.lost_after == found.winnable_after + 1
    check_proof(reduce(Board.after, moves[: found.winnable_after], opening), found.line)


@pytest.mark.parametrize("played", [0, 60, None], ids=["not begun", "resigned", "won"])
def test_a_game_that_was_never_lost_blames_no_move(played):
    opening, solution = easy_deal("munger")
    moves = solution[:played]
    found = review(opening, moves, 3000, ticks())
    assert (found.winnable_after, found.lost_after) == (len(moves), None)
    assert found.summary.startswith("No move lost")
    check_proof(opening, moves + found.line)


def test_a_deal_that_could_never_be_won_is_called_so():
    found = review(deal(MUNGER, "survey-0"), ["d", "d"], 3000, ticks())
    assert (found.winnable_after, found.lost_after, found.line) == (None, 0, [])
    assert "could not be won" in found.summary


def test_a_move_has_one_number_which_counts_every_step():
    steps = ["d", "d", "retry", *CARELESS[:2], "d", "undo", *CARELESS[2:]]
    plain, found = (review_run("munger", "library-19", s, 9000, ticks()) for s in (CARELESS, steps))
    assert (plain.winnable_after, plain.lost_after) == (4, 5)
    assert (found.winnable_after, found.lost_after) == (9, 10)
    for each in plain, found:
        assert each.losing_move == "the draw that covered the 5♥"
        assert each.summary.startswith(f"Move {each.lost_after} lost the game: the draw that covered the 5♥.")
        assert each.moves_before == CARELESS[:4]
        check_proof(deal(MUNGER, "library-19"), each.moves_before + each.line)


def test_a_run_that_was_never_lost_names_and_blames_no_move():
    found = review_run("munger", "library-19", [*CARELESS[:5], "undo"], 9000, ticks())
    assert (found.winnable_after, found.lost_after) == (6, None)
    assert (found.losing_move, found.avoidable, found.moves_before) == (None, None, None)


def test_each_kind_of_move_is_named_by_cards_that_showed():
    board = positions.board("7S", "2c 6H 5C", "AD", "3d KS QH JC", waste="6D", stock="4h")
    assert {move: named(board, move) for move in ("21x2", "3f", "45x3", "w1", "d")} == {
        "21x2": "the 6♥ and the card on it from pile 2 onto the 7♠",
        "3f": "the A♦ home from pile 3",
        "45x3": "the K♠ and the 2 cards on it from pile 4 into empty pile 5",
        "w1": "the 6♦ from the waste onto the 7♠",
        "d": "the draw that covered the 6♦",
    }


def test_where_proof_runs_out_the_review_gives_the_range(monkeypatch):
    def baffled(board, seconds, clock):
        return Solution("unknown", []) if len(board.stock) in (1, 2) else solve(board, seconds, clock)

    monkeypatch.setattr(hindsight, "solve", baffled)
    found = review(TRAP, BLUNDER, 1000, ticks())
    assert (found.winnable_after, found.lost_after) == (2, 5)
    assert found.summary.startswith("One of moves 3 to 5 lost the game")


def test_with_no_time_a_review_still_knows_that_an_easy_deal_was_winnable():
    opening, _ = easy_deal("aunt-mary")
    found = review(opening, ["d"] * 16, 0, ticks())
    assert (found.winnable_after, found.lost_after) == (0, None)
    check_proof(opening, found.line)


def test_each_kind_of_finding_has_its_own_words_and_owns_up_to_hindsight():
    findings = [(None, 0), (None, None), (None, 9), (0, None), (4, None), (9, None), (4, 5), (4, 9)]
    summaries = {summarise(winnable, lost, 9) for winnable, lost in findings}
    assert len(summaries) == len(findings)
    assert all(text.endswith("hindsight, with all cards known.") and "None" not in text for text in summaries)


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_retold_win_is_a_shorter_win(variant):
    opening, _ = easy_deal(variant)
    wins = list(filter(None, blind_games(opening)))[:5]
    lines = [retold(opening, win) for win in wins]
    for line in lines:
        check_proof(opening, line)
    assert sum(map(len, lines)) < sum(map(len, wins))


@pytest.mark.parametrize("variant", VARIANTS)
def test_hint_after_hint_wins_without_coming_back_to_a_board(variant):
    board, seen = easy_deal(variant)[0], set()
    while move := hint(board, 1000, ticks()).move:
        assert board not in seen
        seen.add(board)
        board = referee.play(board, move)
    assert is_won(board)


def test_blind_play_stands_in_when_the_solver_runs_out_of_time(monkeypatch):
    monkeypatch.setattr(hindsight, "solve", lambda board, seconds, clock: Solution("unknown", []))
    opening, _ = easy_deal("aunt-mary")
    found = hint(opening, 1, ticks())
    assert found.verdict == "winnable"
    assert solve(referee.play(opening, found.move), 3000, ticks()).verdict == "winnable"


def test_a_hint_gives_no_move_that_is_not_proven():
    lost = hint(reduce(Board.after, BLUNDER, TRAP), 1000, ticks())
    hurried = hint(deal(MUNGER, "survey-3"), 0, ticks())
    assert [(each.verdict, each.move) for each in (lost, hurried)] == [("lost", None), ("unknown", None)]
