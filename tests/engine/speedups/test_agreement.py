"""The compiled dealer gives what the plain one does, to the move."""

from itertools import accumulate, count
from random import Random

import pytest

from impatience_seeds import lookup
from impatience_server.engine import speedups
from impatience_server.engine.bots import blind
from impatience_server.engine.bots.playouts import playouts
from impatience_server.engine.bots.tempers import TEMPERS, next_move
from impatience_server.engine.rules.board import Board, deal
from impatience_server.engine.rules.cards import CARDS
from impatience_server.engine.rules.variants import AUNT_MARY, MUNGER, VARIANTS
from impatience_server.engine.solver import solver
from impatience_server.engine.solver.foresight import choices
from impatience_server.engine.solver.grading import prove
from impatience_server.engine.solver.review import review_run
from tests.positions import wander

every_variant = pytest.mark.parametrize("variant", VARIANTS.values(), ids=VARIANTS)


@pytest.fixture(autouse=True)
def is_built():
    assert speedups.in_use, f"{speedups.description}. Run scripts/setup dev."


def agreed(work):
    compiled = work()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(speedups, "in_use", False)
        patch.delattr(speedups, "compiled")
        assert work() == compiled
    return compiled


def boards(variant, deals):
    """Openings, and boards from later in games that mix blind play with a few moves at random."""
    random = Random(variant.id)
    for number in range(deals):
        board = deal(variant, lookup(variant.id, number).seed if number % 2 else f"agree-{number}")
        yield board
        for _ in range(random.randrange(70)):
            if move := next_move(variant, board.view(), "sharp", ""):
                board = board.after(random.choice(board.moves()) if random.random() < 0.05 else move)
        yield board


def searched(board, most_positions):
    """The solution, and the count of positions after each pass."""
    counts = []
    return solver._solution(board, lambda seen: counts.append(seen) or seen < most_positions), counts


@every_variant
def test_views_are_the_same(variant):
    wins = (lookup(variant.id, number) for number in range(1, 13))
    played = [
        b for win in wins for b in accumulate(win.solution, Board.after, initial=deal(variant, win.seed))
    ]
    played += [wander(variant.id, seed, seed) for seed in range(100)]
    views = agreed(lambda: [board.view() for board in played])
    assert {view.sweep_wins for view in views} == {False, True}


def test_a_view_has_room_for_every_king_to_go_to_every_empty_pile():
    board = Board(AUNT_MARY, (("KC", "KD", "KH", "KS", "AS"), *[()] * 6), (), ("2c",), (), (0, 0, 0, 0))
    assert len(agreed(board.view).moves) == 2 + 4 * 6


@every_variant
def test_blind_games_are_the_same(variant):
    def games():
        starts = enumerate(boards(variant, 30))
        return [game for n, board in starts for game in playouts(board, (0, 10, 60, 240)[n % 4], ["7", "é"])]

    assert sum(len(game.moves) for game in agreed(games)) > 1500


@every_variant
@pytest.mark.parametrize("strength", TEMPERS)
def test_a_compiled_game_is_what_a_bot_plays_from_its_view(variant, strength):
    for board in boards(variant, 4):
        [game] = playouts(board, TEMPERS[strength].noise, ["salt"])
        for move in game.moves:
            assert next_move(variant, board.view(), strength, "salt") == move
            board = board.after(move)
        assert next_move(variant, board.view(), strength, "salt") is None


@every_variant
def test_searches_are_the_same_pass_by_pass(variant):
    found = agreed(lambda: [searched(board, 1000) for board in boards(variant, 8)])
    assert len({solution.verdict for solution, _ in found}) > 1
    assert sum(len(counts) for _, counts in found) > 10


@pytest.mark.parametrize("variant", [MUNGER, AUNT_MARY], ids=lambda variant: variant.id)
@pytest.mark.parametrize("grade", ["easy", "medium", "hard"])
def test_the_same_seeds_are_dealt_with_the_same_proofs(variant, grade):
    agreed(lambda: next(filter(None, (prove(variant, f"agree-{number}", grade) for number in count()))))


def test_a_review_is_the_same():
    steps = ["34", "51", "47x2", "d", "d", "d", "d"]
    assert agreed(lambda: review_run("munger", "library-19", steps, 9000, count().__next__)).losing_move


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_choice_is_scored_the_same(variant):
    [(_, _, choice)] = choices(deal(VARIANTS[variant], "library-19"), ["d"])
    agreed(lambda: choice.scores(choice.ways(), range(3)))


def test_the_tallest_pile_and_the_longest_stock_fit():
    tall = Board(AUNT_MARY, (CARDS[::-1], ()), (), (), (), (0, 0, 0, 0))
    long = Board(MUNGER, ((),) * 7, (), tuple(map(str.lower, CARDS)), (), (0, 0, 0, 0))
    buried = long._replace(stock=(), waste=CARDS[::-1])
    for board in tall, long, buried:
        agreed(board.view)
        assert agreed(lambda board=board: [*playouts(board, 60, ["0"])])[0].moves
        assert agreed(lambda board=board: searched(board, 10_000))[0].verdict == "winnable"


IMPOSSIBLE = [
    ((("AS",), ("as",)), "in two places"),
    ((("AC",),), "in two places"),
    ((("1S",),), "unknown"),
    ((("10S",),), "two letters"),
    ((["AS"],), "tuple"),
    (((),) * 8, "seven piles"),
]


@pytest.mark.parametrize(("piles", "complaint"), IMPOSSIBLE)
def test_a_board_that_cannot_be_is_refused(piles, complaint):
    with pytest.raises(ValueError, match=complaint):
        speedups.compiled.playout(Board(MUNGER, piles, (), (), (), (1, 0, 0, 0)), False, blind.ORDERED, 0, 0)


def test_an_error_in_the_clock_ends_the_search():
    with pytest.raises(StopIteration):
        solver.solve(deal(MUNGER, "survey-3"), 5, iter([0, 1]).__next__)
