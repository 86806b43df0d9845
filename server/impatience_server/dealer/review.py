"""Hindsight: where a game was lost, and whether a position can still be won."""

from itertools import accumulate

from impatience_protocol.boards import Hint, Review
from impatience_server.dealer.solver import Clock, solve
from impatience_server.game.board import Board
from impatience_server.game.endings import is_won

_HINDSIGHT = "This is hindsight, with all cards known."


def review(opening: Board, moves: list[str], seconds: float, clock: Clock) -> Review:
    """Finds the last of the legal `moves` after which the deal could still be won."""
    deadline = clock() + seconds
    boards = list(accumulate(moves, Board.after, initial=opening))
    # A win from one board is a win from all before it, and a loss is a loss for all after it.
    winnable, lost, line = -1, len(boards), list[str]()
    while winnable + 1 < lost and clock() < deadline:
        index = (winnable + lost) // 2
        solution = solve(boards[index], deadline - clock(), clock)
        if solution.verdict == "winnable":
            winnable, line = index, solution.moves
        elif solution.verdict == "lost":
            lost = index
    winnable_after = winnable if winnable >= 0 else None
    lost_after = lost if lost < len(boards) else None
    return Review(winnable_after, lost_after, line, summarise(winnable_after, lost_after, len(moves)))


def summarise(winnable_after: int | None, lost_after: int | None, moves: int) -> str:
    """A review in words, for a game of that many `moves`."""
    if lost_after == 0:
        finding = "This deal could not be won, however it was played"
    elif lost_after is None and winnable_after is None:
        finding = "The solver could not tell whether this deal could be won"
    elif winnable_after is None:
        finding = (
            f"The game was lost by move {lost_after}, and the solver could not tell if it could ever be won"
        )
    elif lost_after is None and winnable_after >= moves:
        finding = "None of your moves lost the game: there was still a way to win"
    elif lost_after is None:
        finding = (
            f"The game could still be won {_when(winnable_after)}, and the solver could not tell beyond that"
        )
    elif lost_after == winnable_after + 1:
        finding = f"Move {lost_after} lost the game: until then it could still be won"
    else:
        finding = f"One of moves {winnable_after + 1} to {lost_after} lost the game, but the solver could not tell which"
    return f"{finding}. {_HINDSIGHT}"


def hint(board: Board, seconds: float, clock: Clock) -> Hint:
    """Whether `board` can be won and, if so, the first move of a win.

    Hints never go round in circles. Only a shift can be taken back, the solver answers alike before and
    after one, and its lines take the fewest shifts to the next real step.
    """
    if is_won(board):
        return Hint("winnable", None, "Every card is home.")
    verdict, moves = solve(board, seconds, clock)
    if verdict == "winnable":
        return Hint(verdict, moves[0], "With all cards known, this can still be won.")
    if verdict == "lost":
        return Hint(verdict, None, "This can no longer be won, even with all cards known.")
    return Hint(verdict, None, "The solver could not tell in time whether this can still be won.")


def _when(moves: int) -> str:
    return f"after move {moves}" if moves else "at the start"
