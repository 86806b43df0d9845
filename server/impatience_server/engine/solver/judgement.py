"""Judges a run from the cards that its racer had seen, and puts that together with any hindsight."""

from functools import reduce
from heapq import nlargest

from msgspec import Struct
from msgspec.structs import replace

from impatience_protocol.boards import Mistake, Review
from impatience_protocol.notation import DRAW
from impatience_server.engine import speedups
from impatience_server.engine.rules.attempt import standing_moves
from impatience_server.engine.rules.board import Board
from impatience_server.engine.rules.endings import is_won
from impatience_server.engine.solver import findings, foresight

MOST_MISTAKES = 5

_ADDS_UP = 0.25  # the shares of what was expected that went in small losses, over a whole game
_GAMBLE = 9.0  # cards: a game that was won all the same is faulted only for so large a risk
_HASTY_DRAWS = 8  # where careful play would have moved a card


class Judgement(Struct):
    """Nothing here depends on a card that the racer never saw."""

    costs: list[float]
    mistakes: list[Mistake]
    solved: bool
    hasty: bool  # many of the draws passed over a move
    coarse: bool


def judge(opening: Board, steps: list[str]) -> Judgement:
    """The mistakes are the large losses.

    A game that went unsolved with none may have been given away a little at a time, and then its small losses
    are named.
    """
    made = list(foresight.choices(opening, steps))
    solved = is_won(reduce(Board.after, _standing(steps), opening))
    draws = [
        (index, move, choice) for index, move, choice in made if move == DRAW and not choice.wants_a_draw()
    ]
    hasty = len(draws) >= _HASTY_DRAWS
    found = foresight.losses(made, foresight.FULL if speedups.in_use else foresight.COARSE)
    named = [index for index, loss in found.items() if loss.is_large and (loss.cost >= _GAMBLE or not solved)]
    if not (named or solved):
        if hasty and speedups.in_use:
            found |= foresight.losses(draws, foresight.CLOSE)
        if hasty or sum(loss.share for loss in found.values()) >= _ADDS_UP:
            named = list(found)
    costs = [round(found[index].cost, 1) if index in found else 0 for index in range(len(steps))]
    mistakes = []
    for index in sorted(nlargest(MOST_MISTAKES, filter(costs.__getitem__, named), key=costs.__getitem__)):
        board, better = found[index].board, found[index].better
        text = findings.mistake(board, steps[index], better)
        mistakes.append(Mistake(index + 1, steps[index], list(better), costs[index], text, board.view()))
    return Judgement(costs, mistakes, solved, hasty, coarse=not speedups.in_use)


def without_hindsight(judgement: Judgement, variant: str) -> Review:
    """All that a racer may be told while others can still race the deal."""
    sentences = [findings.SOLVED if judgement.solved else "", _costliest(judgement)]
    if not judgement.solved:
        sentences.append(findings.NO_HINDSIGHT)
    return _review(Review(None, None, [], "", variant=variant), judgement, judgement.mistakes, sentences)


def with_hindsight(judgement: Judgement, hindsight: Review, steps: list[str]) -> Review:
    mistakes = [
        replace(each, moves_before=_standing(steps[: each.number - 1])) for each in judgement.mistakes
    ]
    if judgement.solved:
        return _review(hindsight, judgement, mistakes, [findings.SOLVED, _costliest(judgement)])
    avoidable, blame = _blame(judgement, hindsight)
    return _review(replace(hindsight, avoidable=avoidable), judgement, mistakes, [hindsight.summary, blame])


def _blame(judgement: Judgement, hindsight: Review) -> tuple[bool | None, str]:
    """Whether the loss was the racer's own doing, where that is clear, and what to say of their play."""
    mistakes, lost_after = judgement.mistakes, hindsight.lost_after
    if not lost_after:
        return None, _costliest(judgement)
    if losing := next((each for each in mistakes if each.number == lost_after), None):
        return True, f"It was a mistake. {losing.text}"
    if mistakes:
        is_to_blame = hindsight.avoidable or judgement.hasty or mistakes[0].number < lost_after
        return is_to_blame or None, _costliest(judgement)
    if hindsight.avoidable:
        return True, findings.NO_LUCK
    if judgement.hasty or judgement.coarse or judgement.costs[lost_after - 1]:
        return None, _costliest(judgement)
    return False, findings.BAD_LUCK


def _costliest(judgement: Judgement) -> str:
    if not (mistakes := judgement.mistakes):
        return findings.HASTE if judgement.hasty and not judgement.solved else findings.NO_MISTAKE
    worst = max(mistakes, key=lambda each: each.cost)
    which = "the one clear mistake" if len(mistakes) == 1 else "the costliest mistake"
    return f"From the cards seen, {which} was move {worst.number}. {worst.text}"


def _review(review: Review, judgement: Judgement, mistakes: list[Mistake], sentences: list[str]) -> Review:
    summary = " ".join(filter(None, [*sentences, findings.COARSE if judgement.coarse else ""]))
    return replace(review, summary=summary, mistakes=mistakes, costs=judgement.costs, coarse=judgement.coarse)


def _standing(steps: list[str]) -> list[str]:
    return [move for _, move in standing_moves(steps)]
