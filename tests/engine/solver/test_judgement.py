"""Moves are judged from the cards that had been seen. `bench/coach.py` measures how well."""

import re
from functools import reduce
from itertools import count

import pytest

import impatience_seeds
from impatience_protocol.notation import card_label
from impatience_server.engine import speedups
from impatience_server.engine.rules.board import Board, deal
from impatience_server.engine.rules.variants import MUNGER, VARIANTS
from impatience_server.engine.solver import findings
from impatience_server.engine.solver.foresight import choices, face_down
from impatience_server.engine.solver.judgement import judge, with_hindsight, without_hindsight
from impatience_server.engine.solver.review import review_run
from tests import positions

CARELESS = "34 51 47x2 d d d d".split()  # noqa: SIM905
UNLUCKY = "2f 63 67 67 16 31x2 34 3f 16x3 d d wf d d d d d w3 d d w7 d w7 d d d w6 56 d".split()  # noqa: SIM905


def reviewed(variant, seed, steps):
    hindsight = review_run(variant, seed, steps, 9000, count().__next__)
    return with_hindsight(judge(deal(VARIANTS[variant], seed), steps), hindsight, steps)


def test_covering_a_card_that_had_a_place_is_a_mistake_numbered_among_all_steps():
    steps = [*CARELESS[:2], "d", "undo", *CARELESS[2:]]
    review = reviewed("munger", "library-19", steps)
    mistake = next(each for each in review.mistakes if each.number == review.lost_after == 7)
    assert (mistake.move, mistake.better, mistake.moves_before) == ("d", ["w6"], CARELESS[:4])
    assert mistake.text == "You covered the 5♥, which fitted the 6♣."
    assert mistake.board == reduce(Board.after, CARELESS[:4], deal(MUNGER, "library-19")).view()
    assert len(review.costs) == len(steps) and review.costs[6] == mistake.cost > 2
    assert review.costs[2:4] == [0, 0]
    assert review.avoidable is True and review.summary.endswith(f"It was a mistake. {mistake.text}")


def test_a_loss_with_no_mistake_is_bad_luck():
    review = reviewed("munger", "library-222", UNLUCKY)
    assert (review.losing_move, review.mistakes) == ("the 4♣ from pile 5 onto the 5♦", [])
    assert review.avoidable is False and "bad luck" in review.summary


@pytest.mark.parametrize(
    ("variant", "seed", "steps"),
    [
        ("munger", "00af5abb2cb642e6fde9a7c8c55c5c3b", ["d"] * 24 + ["2f", "4f"]),
        ("aunt-mary", "tune-18", ["d"] * 16),  # where no one draw costs much
    ],
)
def test_drawing_the_whole_stock_is_never_bad_luck(variant, seed, steps):
    review = reviewed(variant, seed, steps)
    assert review.mistakes and all(mistake.move == "d" for mistake in review.mistakes)
    assert review.avoidable is not False and "luck" not in review.summary


def test_a_solved_game_is_said_to_be_won():
    found = impatience_seeds.lookup("munger", 1)
    review = reviewed("munger", found.seed, found.solution)
    assert review.summary.startswith("This game was won.")
    assert (review.lost_after, review.avoidable, review.line) == (None, None, [])


@pytest.mark.parametrize("variant", VARIANTS)
def test_no_card_that_was_never_seen_changes_the_judgement_or_is_named_in_it(variant):
    opening, steps = deal(VARIANTS[variant], impatience_seeds.lookup(variant, 1).seed), ["d"] * 6
    end = reduce(Board.after, steps, opening)
    elsewhere = positions.reshuffled(end, 1)
    other = elsewhere._replace(stock=opening.stock[:6] + elsewhere.stock, waste=())
    assert other != opening
    judgement = judge(opening, steps)
    assert judge(other, steps) == judgement
    told = repr(without_hindsight(judgement, variant))
    assert not [card for card in face_down(end) if card_label(card) in told or f"'{card}'" in told.upper()]


def test_a_card_that_showed_before_an_undo_counts_as_seen():
    opening = deal(MUNGER, "library-19")
    [(index, _, choice)] = choices(opening, ["d", "undo", "34"])
    redeals = [choice.redeal(number) for number in range(5)]
    assert index == 2 and {board.stock[0] for board in redeals} == {opening.stock[0]}
    assert len({board.stock[1] for board in redeals}) > 1
    assert all(board.view() == opening.view() for board in redeals)


def test_the_plain_dealer_says_that_it_is_coarser(monkeypatch):
    monkeypatch.setattr(speedups, "in_use", False)
    review = without_hindsight(judge(deal(MUNGER, "library-19"), CARELESS[:1]), "munger")
    assert review.coarse and "no compiled dealer" in review.summary


@pytest.mark.parametrize(
    ("played", "better", "text"),
    [
        ("d", "w1", "You covered the 9♥, which fitted the 10♣."),
        ("d", "21", "You covered the 9♥ too soon. It was better to move the 9♦ .* which turns a card."),
        ("w1", "21", "You gave the 10♣ to the 9♥, and the 9♦ needed it more. It was better .*"),
        ("w1", "d", "You put the 9♥ on the 10♣, which used up that place. It was better to draw.*"),
        ("3f", "d", "You sent the 3♠ home too soon. .*"),
        (
            "43",
            "3f",
            "You put the 2♥ on the 3♠, which could go home. .* 3♠ home from pile 3, which empties a pile.",
        ),
        ("57", "43", "You gave the empty pile to the K♠. .* which lets the 4♥ move."),
    ],
)
def test_a_mistake_is_told_by_what_it_gave_up(played, better, text):
    piles = "TC", "7c 9D", "3S", "4H 2H", "8c KS", "5C"
    board = positions.board(*piles, waste="9H", stock="qd", home=(0, 0, 0, 2))
    assert re.fullmatch(text, findings.mistake(board, played, (better,)))
