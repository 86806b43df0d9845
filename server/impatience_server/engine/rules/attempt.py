"""One racer's game on one deal, with the house rules' undo and retry."""

from collections.abc import Iterable, Sequence

from impatience_protocol.boards import BoardView
from impatience_protocol.errors import Code, Refused
from impatience_protocol.notation import RETRY, SWEEP, UNDO
from impatience_server.engine.rules import referee
from impatience_server.engine.rules.board import Board
from impatience_server.engine.rules.endings import sweep


class Attempt:
    """A step is a move, `undo` or `retry`. The record of a game is its list of steps."""

    __slots__ = ("_earlier", "_may_retry", "_may_undo", "_offered", "_opening", "board")

    def __init__(self, opening: Board, *, undo: bool = False, retries: bool = False) -> None:
        self.board = self._opening = opening
        self._may_undo = undo
        self._may_retry = retries
        self._earlier: list[Board] = []
        self._offered: Sequence[str] = ()

    def view(self) -> BoardView:
        """The board as its racer is shown it. The moves that it offers need no second check."""
        view = self.board.view()
        self._offered = view.moves
        return view

    def steps_for(self, command: str) -> list[str]:
        """The steps that a racer's command comes to. Raises Refused if it is not allowed."""
        if command in self._offered:
            return [command]
        if command == SWEEP:
            if moves := sweep(self.board):
                return moves
            raise Refused(Code.ILLEGAL_MOVE, "No card can safely go home yet.")
        if command == UNDO:
            if not self._may_undo:
                raise Refused(Code.NOT_ALLOWED, "Undo is a house rule, and it is off in this race.")
            if not self._earlier:
                raise Refused(Code.ILLEGAL_MOVE, "There is no move to take back.")
        elif command == RETRY:
            if not self._may_retry:
                raise Refused(Code.NOT_ALLOWED, "Starting again is a house rule, and it is off in this race.")
        else:
            return [referee.complete(self.board, command)]
        return [command]

    def take(self, step: str) -> None:
        """Takes a step that is known to be allowed."""
        self._offered = ()
        if step == UNDO:
            self.board = self._earlier.pop()
        elif step == RETRY:
            self.board = self._opening
            self._earlier.clear()
        else:
            if self._may_undo:
                self._earlier.append(self.board)
            self.board = self.board.after(step)

    def check_recorded(self, step: str) -> None:
        """Checks a step from a record that may not be true."""
        if self.steps_for(step) != [step]:
            raise Refused(Code.BAD_MOVE, "A record holds each move in full, as it was played.")


def standing_moves(steps: Iterable[str]) -> list[tuple[int, str]]:
    """The moves that were not undone or started over, each with its index among the steps."""
    kept: list[tuple[int, str]] = []
    for index, step in enumerate(steps):
        if step == UNDO:
            kept.pop()
        elif step == RETRY:
            kept.clear()
        else:
            kept.append((index, step))
    return kept
