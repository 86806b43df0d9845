"""Sets puzzles. Each is the position before a mistake: a player's own, or a careless bot's."""

from functools import reduce
from itertools import count, islice
from random import Random

from msgspec import Struct

from impatience_protocol.boards import BoardView
from impatience_protocol.notation import DRAW
from impatience_protocol.puzzles import PuzzleChoice, PuzzleVerdict
from impatience_server.engine import speedups
from impatience_server.engine.bots.playouts import playouts
from impatience_server.engine.bots.tempers import TEMPERS
from impatience_server.engine.rules.board import Board, deal
from impatience_server.engine.rules.variants import Variant
from impatience_server.engine.solver import findings
from impatience_server.engine.solver.foresight import COARSE, FULL, Choice, Way, choices
from impatience_server.engine.solver.grading import prove
from impatience_server.engine.solver.lines import is_shift

LEAST_COST = 2.0  # in cards, of a player's mistake that comes back as a puzzle

_FRESH_COST = 4.0  # of the mistake in a fresh one
_AS_GOOD = 1.0  # a choice that costs less is accepted
_MOST_GAMES, _MOST_PLAIN_GAMES = 20, 4  # to look through for a fresh one


class Exercise(Struct):
    """A puzzle with the verdict on each choice, by its move."""

    board: BoardView
    choices: list[PuzzleChoice]
    verdicts: dict[str, PuzzleVerdict]


def from_mistake(opening: Board, steps: list[str], better: Way, cost: float) -> Exercise:
    """The puzzle of the last of the `steps`, which was a mistake."""
    *_, (_, played, choice) = choices(opening, steps)
    return _exercise(choice, played, better, cost)


def find_fresh(variant: Variant, seed: str) -> Exercise | None:
    """A puzzle in which at least half of the choices are wrong. The same seed gives the same one."""
    effort, games = (FULL, _MOST_GAMES) if speedups.in_use else (COARSE, _MOST_PLAIN_GAMES)
    seeds = (f"{seed}-{number}" for number in count())
    for easy in islice((each for each in seeds if prove(variant, each, "easy")), games):
        opening = deal(variant, easy)
        [game] = playouts(opening, TEMPERS["sleepy"].noise, [easy])
        made = list(choices(opening, game.moves))
        Random(easy).shuffle(made)
        for _, played, choice in made:
            suspected = choice.challenger(played, effort)
            if suspected is None or suspected.cost < _FRESH_COST:
                continue
            loss = choice.confirmed(played, suspected.better, effort)
            if loss and loss.cost >= _FRESH_COST:
                exercise = _exercise(choice, played, loss.better, loss.cost)
                if 2 * len(exercise.verdicts[played].good) <= len(exercise.choices):
                    return exercise
    return None


def _exercise(choice: Choice, trap: str, better: Way, cost: float) -> Exercise:
    board, best = choice.board, " ".join(better)
    others = [move for move in board.moves() if move not in (trap, best) and not is_shift(board, move)]
    costs = {trap: cost} | {
        move: loss.cost
        for move in others
        if (loss := choice.confirmed(move, better, FULL if speedups.in_use else COARSE))
        and loss.cost >= _AS_GOOD
    }
    good = [best, *(move for move in others if move not in costs)]
    reason = findings.trap(board, trap, better, cost)
    verdicts = {best: PuzzleVerdict(True, good, f"That is the best choice. {reason}")}
    verdicts |= {move: PuzzleVerdict(True, good, f"That is as good as any. {reason}") for move in good[1:]}
    for move, lost in costs.items():
        text = f"{findings.mistake(board, move, better)} Your choice costs {lost:.1f} cards."
        verdicts[move] = PuzzleVerdict(False, good, text)
    listed = [PuzzleChoice(move, _named(board, move.split())) for move in sorted(verdicts)]
    return Exercise(board.view(), listed, verdicts)


def _named(board: Board, way: list[str]) -> str:
    if way == [DRAW]:
        return "Draw"
    moves = (findings.named(reduce(Board.after, way[:at], board), move) for at, move in enumerate(way))
    return f"Move {', then '.join(moves)}"
