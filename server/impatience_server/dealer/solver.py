"""The solver: with every card known, a win, a proof that there is none, or neither."""

from collections.abc import Callable
from random import Random
from typing import NamedTuple

from impatience_protocol.boards import Verdict
from impatience_server.dealer.lines import spelled, tidied
from impatience_server.dealer.pruning import worth_trying
from impatience_server.dealer.puzzle import DECK, GO_HOME, Position, Puzzle, Step
from impatience_server.game.board import Board

Clock = Callable[[], float]

MAX_POSITIONS = 1_000_000  # bounds the memory of one search
DIVE_POSITIONS = 300


class Solution(NamedTuple):
    verdict: Verdict
    moves: list[str]  # empty unless the verdict is `winnable`


class Search:
    """A series of short depth-first dives from one board, each in another order.

    A dive that starts badly is soon given up, which finds wins. Positions that were searched to the end stay
    known as lost, so the dives add up to a proof. Boards that differ only by shifts are searched alike.
    """

    def __init__(self, board: Board) -> None:
        self.positions = 0
        self._board = board
        self._puzzle = Puzzle(board)
        self._lost: set[int] = set()
        self._random = Random(0).random
        self._stop_at = 0

    def dive(self) -> Solution:
        self._stop_at = self.positions + DIVE_POSITIONS
        steps: list[Step] = []
        verdict = self._descend(self._puzzle.start, steps)
        if verdict != "winnable":
            return Solution(verdict, [])
        return Solution(verdict, spelled(self._board, tidied(self._puzzle, steps[::-1])))

    def _descend(self, position: Position, win: list[Step]) -> Verdict:
        waiting, home, _, _, crossed, _ = position
        if home == DECK:
            return "winnable"
        key = (crossed << 52 | home) << 52 | waiting  # the rest follows from these
        if key in self._lost:
            return "lost"
        self.positions += 1
        if self.positions > self._stop_at:
            return "unknown"
        puzzle = self._puzzle
        steps = worth_trying(puzzle, position)
        if len(steps) > 1:
            talon = puzzle.in_reach(waiting)[0]
            steps.sort(key=lambda step: self._cost(step, waiting, talon))
        for step in steps:
            verdict = self._descend(puzzle.after(position, step), win)
            if verdict == "winnable":
                win.append(step)
            if verdict != "lost":
                return verdict
        self._lost.add(key)
        return "lost"

    def _cost(self, step: Step, waiting: int, talon: list[int]) -> float:
        card, onto = step
        cost = self._random() * 3
        if card in talon:
            return cost + 1 + talon.index(card)
        return cost + (2 if onto == GO_HOME and not card & waiting else 0)


def solve(board: Board, seconds: float, clock: Clock) -> Solution:
    """Searches for about `seconds` by `clock`, and for one dive at the least."""
    deadline = clock() + seconds
    return _solve_while(board, lambda search: search.positions < MAX_POSITIONS and clock() < deadline)


def solve_within(board: Board, positions: int) -> Solution:
    """Searches about that many positions, so that the answer is the same on any machine."""
    return _solve_while(board, lambda search: search.positions < positions)


def _solve_while(board: Board, may_go_on: Callable[[Search], bool]) -> Solution:
    search = Search(board)
    while True:
        solution = search.dive()
        if solution.verdict != "unknown" or not may_go_on(search):
            return solution
