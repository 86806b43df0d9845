"""Grades: how often blind play wins a deal, with a winning line as the proof."""

from collections.abc import Iterator
from typing import NamedTuple

from impatience_protocol.boards import Grade
from impatience_server.engine import speedups
from impatience_server.engine.bots.playouts import playouts
from impatience_server.engine.rules import referee
from impatience_server.engine.rules.board import Board, deal
from impatience_server.engine.rules.endings import is_won
from impatience_server.engine.rules.variants import Variant
from impatience_server.engine.solver.pruning import is_hopeless
from impatience_server.engine.solver.puzzle import Puzzle
from impatience_server.engine.solver.solver import solve_within

GAMES = 16
EASY_WINS = 12
NOISE = 60
HARD_POSITIONS = 2000


class Deal(NamedTuple):
    seed: str
    grade: Grade
    solution: list[str]


def blind_games(opening: Board) -> Iterator[list[str] | None]:
    """The games that grade a deal: the moves of each that is won, and None for each that is lost."""
    for game in playouts(opening, NOISE, map(str, range(GAMES))):
        yield game.moves if game.cards_home == 52 else None


def grade_for(wins: int) -> Grade:
    """The grade of a winnable deal, by how many of its blind games are won."""
    return "easy" if wins >= EASY_WINS else "medium" if wins else "hard"


def prove(variant: Variant, seed: str, grade: Grade) -> Deal | None:
    """The deal of `seed`, if it is of this grade. None may also mean that it was not worth finding out."""
    opening = deal(variant, seed)
    # This check takes longer than a compiled game does, and changes no answer.
    if not speedups.in_use and is_hopeless(puzzle := Puzzle(opening), puzzle.start):
        return None
    solution = _hard_win(opening) if grade == "hard" else _blind_win(opening, grade)
    if not solution:
        return None
    check_proof(opening, solution)
    return Deal(seed, grade, solution)


def check_proof(board: Board, solution: list[str]) -> None:
    for move in solution:
        board = referee.play(board, move)
    if not is_won(board):
        raise AssertionError("A solution does not win its deal.")


def _blind_win(opening: Board, grade: Grade) -> list[str] | None:
    wins: list[list[str]] = []
    for played, moves in enumerate(blind_games(opening), 1):
        if moves:
            wins.append(moves)
        if not wins and played >= (1 if grade == "easy" else 4):
            return None  # a fresh seed is the better bet
        fewest, most = len(wins), len(wins) + GAMES - played
        if grade_for(fewest) == grade_for(most) or (grade == "easy" and most < EASY_WINS):
            break
    return min(wins, key=len) if grade_for(len(wins)) == grade else None


def _hard_win(opening: Board) -> list[str] | None:
    solution = solve_within(opening, HARD_POSITIONS).moves
    return solution if solution and not any(blind_games(opening)) else None
