"""Hindsight: where a game was lost, and whether a position can still be won."""

from functools import reduce
from itertools import accumulate

from impatience_protocol.boards import Hint, Review
from impatience_server.engine import speedups
from impatience_server.engine.rules.attempt import standing_moves
from impatience_server.engine.rules.board import Board, deal
from impatience_server.engine.rules.endings import is_won
from impatience_server.engine.rules.variants import VARIANTS
from impatience_server.engine.solver import findings
from impatience_server.engine.solver.foresight import face_down
from impatience_server.engine.solver.grading import blind_games
from impatience_server.engine.solver.lines import is_shift, retold
from impatience_server.engine.solver.solver import Clock, solve

REVIEW_S = 2.0 if speedups.in_use else 10.0

# What one board may take, round by round: quick answers narrow the range before slow ones are tried.
_SHARES_OF_TIME = (0.003, 0.02, 0.12, 0.6)


def review_run(variant_id: str, seed: str, steps: list[str], seconds: float, clock: Clock) -> Review:
    """Finds where a racer's record lost its deal. Moves are numbered as steps, as a replay numbers them.

    The loss is `avoidable` here only if no card was left to guess.
    """
    opening = deal(VARIANTS[variant_id], seed)
    stood = standing_moves(steps)
    moves = [move for _, move in stood]
    found = review(opening, moves, seconds, clock)
    found.variant, found.seed = variant_id, seed
    winnable, lost = found.winnable_after, found.lost_after
    steps_before = [*(index for index, _ in stood), len(steps)]
    if winnable is not None and lost == winnable + 1:
        board = reduce(Board.after, moves[:winnable], opening)
        found.losing_move = findings.named(board, moves[winnable])
        found.moves_before = moves[:winnable]
        found.avoidable = len(face_down(board)) < 2 or None
    found.winnable_after = None if winnable is None else steps_before[winnable]
    found.lost_after = lost and steps_before[lost - 1] + 1
    found.summary = summarise(found.winnable_after, found.lost_after, len(steps), found.losing_move)
    return found


def review(opening: Board, moves: list[str], seconds: float, clock: Clock) -> Review:
    """Finds the last of the legal `moves` after which the deal could still be won."""
    deadline = clock() + seconds
    boards = list(accumulate(moves, Board.after, initial=opening))
    # A win from one board is a win from all before it, and a loss is a loss for all after it.
    winnable, lost, line = -1, len(boards), list[str]()
    if is_won(boards[-1]):
        winnable = len(moves)
    elif blind_win := next(filter(None, blind_games(opening)), None):
        winnable, line = 0, retold(opening, blind_win)
    for share in _SHARES_OF_TIME:
        undecided: list[int] = []
        while (index := _next_to_try(winnable, lost, undecided)) is not None and clock() < deadline:
            verdict, win = solve(boards[index], min(share * seconds, deadline - clock()), clock)
            if verdict == "winnable":
                winnable, line = index, win
            elif verdict == "lost":
                lost = index
            else:
                undecided.append(index)
    winnable_after = winnable if winnable >= 0 else None
    lost_after = lost if lost < len(boards) else None
    return Review(winnable_after, lost_after, line, summarise(winnable_after, lost_after, len(moves)))


def summarise(
    winnable_after: int | None, lost_after: int | None, moves: int, losing_move: str | None = None
) -> str:
    """A review in words, for a game of that many `moves`."""
    return f"{findings.finding(winnable_after, lost_after, moves, losing_move)} {findings.HINDSIGHT}"


def hint(board: Board, seconds: float, clock: Clock) -> Hint:
    """Whether `board` can be won and, if so, the first move of a win.

    Hints never go round in circles. Only a shift can be taken back, and only the solver hints at one: it
    answers alike before and after a shift, and its lines take the fewest shifts to the next real step.
    """
    if is_won(board):
        return Hint("winnable", None, "Every card is home.")
    verdict, moves = solve(board, seconds, clock)
    if verdict == "unknown":
        lines = (retold(board, win) for win in blind_games(board) if win)
        moves = next((line for line in lines if not is_shift(board, line[0])), [])
    if moves:
        return Hint("winnable", moves[0], "With all cards known, this can still be won.")
    if verdict == "lost":
        return Hint(verdict, None, "This can no longer be won, even with all cards known.")
    return Hint(verdict, None, "The solver could not tell in time whether this can still be won.")


def _next_to_try(winnable: int, lost: int, undecided: list[int]) -> int | None:
    """The middle of the untried boards next to the lost ones, or else of those next to the winnable ones."""
    between = [index for index in undecided if winnable < index < lost]
    for low, high in (max(between, default=winnable), lost), (winnable, min(between, default=lost)):
        if high - low > 1:
            return (low + high) // 2
    return None
