"""Grades: how often blind play wins a deal, with a winning line as the proof."""

from collections.abc import Iterator
from typing import NamedTuple

from impatience_protocol.boards import Grade
from impatience_server.dealer import blind
from impatience_server.dealer.solver import solve_within
from impatience_server.game import referee
from impatience_server.game.board import Board, deal
from impatience_server.game.endings import is_won
from impatience_server.game.variants import Variant

GAMES = 16
EASY_WINS = 12
WHIM = 45
HARD_POSITIONS = 3000


class Deal(NamedTuple):
    seed: str
    grade: Grade
    solution: list[str]


def blind_games(opening: Board) -> Iterator[list[str] | None]:
    """The games that grade a deal: the moves of each that is won, and None for each that is lost."""
    # The games share most of their positions.
    weighed: dict[Board, blind.Options] = {}
    for game in range(GAMES):
        board, moves = opening, []
        while True:
            found = weighed.get(board)
            if found is None:
                found = weighed[board] = blind.options(board.variant, board.view())
            move = blind.choose(found, WHIM, str(game), len(board.stock))
            if move is None:
                break
            moves.append(move)
            board = board.after(move)
        yield moves if is_won(board) else None


def prove(variant: Variant, seed: str, grade: Grade) -> Deal | None:
    """The deal of `seed`, if it is of this grade. None may also mean that it was not worth finding out."""
    opening = deal(variant, seed)
    wins = [moves for moves in blind_games(opening) if moves]
    if grade != ("easy" if len(wins) >= EASY_WINS else "medium" if wins else "hard"):
        return None
    solution = min(wins, key=len) if wins else solve_within(opening, HARD_POSITIONS).moves
    if not solution:
        return None
    check_proof(opening, solution)
    return Deal(seed, grade, solution)


def check_proof(board: Board, solution: list[str]) -> None:
    for move in solution:
        board = referee.play(board, move)
    if not is_won(board):
        raise AssertionError("A solution does not win its deal.")
