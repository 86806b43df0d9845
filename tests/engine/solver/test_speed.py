from itertools import accumulate

import impatience_seeds
from impatience_protocol.boards import Review
from impatience_server.engine.rules.attempt import Attempt
from impatience_server.engine.rules.board import deal
from impatience_server.engine.rules.variants import MUNGER
from impatience_server.engine.solver.foresight import face_down
from impatience_server.engine.solver.speed import Run, Yardstick, idle_steps, with_speed
from tests import positions

DEAL = impatience_seeds.lookup("munger", 1)


def run(board, steps, gaps_ms=None):
    """Each step takes a second, but for those in `gaps_ms`, by index."""
    attempt, boards = Attempt(board, undo=True, retries=True), [board]
    for step in steps:
        attempt.check_recorded(step)
        attempt.take(step)
        boards.append(attempt.board)
    return Run(steps, list(accumulate((gaps_ms or {}).get(at, 1000) for at in range(len(steps)))), boards)


def timed(own, other=None):
    return with_speed(Review(None, None, [], ""), own, other and Yardstick("Bob", other), is_best=False)


def test_a_run_is_split_by_cards_turned_and_time_is_lost_where_it_was_spent():
    opening, last = deal(MUNGER, DEAL.seed), len(DEAL.solution) - 1
    own = run(opening, DEAL.solution, {2: 9000})
    review = timed(own, run(opening, DEAL.solution, {last: 4000}))
    labels = [f"{turned} of 38 turned" for turned in (10, 19, 29, 38)]
    assert [split.label for split in review.splits] == [*labels, "All home"]
    assert [len(face_down(own.boards[split.number])) for split in review.splits] == [28, 19, 9, 0, 0]
    assert [split.gained_ms for split in review.splits] == [-8000, 0, 0, 0, 3000]
    assert sum(split.took_ms for split in review.splits) == review.splits[-1].at_ms == own.times_ms[-1]
    assert review.pace.startswith(
        "At all home, this run was 5.0 s behind Bob. It gained most on the way to all home: 3.0 s."
        " It lost most on the way to 10 of 38 turned: 8.0 s."
    )
    [think] = review.thinks
    assert (think.number, think.move, think.ms, think.board) == (3, own.steps[2], 9000, own.boards[2].view())


def test_runs_are_compared_only_as_far_as_both_went():
    opening = deal(MUNGER, DEAL.seed)
    review = timed(run(opening, ["d"] * 20), run(opening, ["d"] * 10))
    assert [(split.at_ms, split.against_ms) for split in review.splits] == [(10_000, 10_000), (19_000, None)]
    assert timed(run(opening, [])).splits == []


def test_moves_taken_back_and_shifts_that_lead_nowhere_are_idle():
    board = positions.board("7S 6H", "7C", "KD", "6D", stock="2c 3c")
    assert idle_steps(run(board, ["d", "undo", "12", "21", "35", "d"])) == [0, 1, 2, 3, 4]
    assert idle_steps(run(board, ["12", "d", "41"])) == []
    review = timed(run(board, ["d", "12"], {1: 2500}))
    assert (review.idle, review.pace) == ([2], "One move achieved nothing, and took 2.5 s.")


def test_a_sweep_saves_all_but_the_first_of_the_cards_that_it_would_take():
    board = positions.board("AS", "AH", "AD", "2S", stock="5c")
    assert timed(run(board, ["1f", "2f", "3f"])).sweep_ms == 2000
    assert timed(run(board, ["1f", "2f", "3f"], {1: 0, 2: 0})).sweep_ms == 0  # it was a sweep
    assert timed(run(board, ["1f", "d", "2f"])).sweep_ms == 0
    assert (
        timed(run(board._replace(piles=(("AS",), ("2S",))), ["1f", "2f"])).sweep_ms == 0
    )  # the 2♠ is needed
