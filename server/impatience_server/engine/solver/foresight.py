"""What each move cost, knowing only the cards that the racer had seen.

A choice is tried on many redeals of the unseen cards, played out blind, and scored as a race is: by the cards
that get home. All choices meet the same redeals, so that their luck cancels. A short trial of every choice
picks a challenger to the move that was played. The challenger's gain is then measured on fresh redeals, since
the best of several noisy scores flatters itself.

Work is counted in redeals and never by a clock, so a game gets the same judgement on any machine.
"""

from collections.abc import Iterator, Sequence, Set
from functools import cache, reduce
from itertools import accumulate, pairwise
from math import sqrt
from operator import itemgetter
from random import Random
from typing import NamedTuple

from impatience_protocol.notation import DRAW, HOME, parse_move
from impatience_server.engine.bots import blind
from impatience_server.engine.bots.playouts import cards_home
from impatience_server.engine.rules.attempt import Attempt, standing_moves
from impatience_server.engine.rules.board import Board
from impatience_server.engine.rules.cards import CARDS, TURNED_DOWN, TURNED_UP, is_face_up
from impatience_server.engine.solver.lines import is_shift, spelled
from impatience_server.engine.solver.puzzle import NAME, Puzzle

Way = tuple[str, ...]  # a move, after any shifts that it needs

CAREFUL_NOISE = 10  # as little misjudgement as the sharp bot's

_SURE = 3  # standard errors
_LARGE_SHARE, _LEAST_LARGE, _ALWAYS_LARGE = 0.2, 2.0, 8.0  # see `Loss.is_large`


class Effort(NamedTuple):
    """How many redeals are played."""

    trial: tuple[int, ...]  # by the end of each round, after which choices that are behind drop out
    check: tuple[int, ...]  # fresh ones by the end of each round, after which a clear case is settled
    most_checks: int  # in one game


FULL = Effort(trial=(24, 64), check=(100, 250, 500), most_checks=24)
CLOSE = Effort(trial=(64, 160), check=(400, 1200), most_checks=6)  # for losses of a card or so
COARSE = Effort(trial=(6, 12), check=(30, 60), most_checks=8)  # for the plain dealer


class Loss(NamedTuple):
    """That on `board`, `better` gets `cost` more cards home than the move played, and `expected` in all."""

    board: Board
    better: Way
    cost: float
    expected: float

    @property
    def share(self) -> float:
        return self.cost / self.expected

    @property
    def is_large(self) -> bool:
        """Two cards matter where careful play expects ten, and not where it expects fifty."""
        return self.cost >= min(max(_LARGE_SHARE * self.expected, _LEAST_LARGE), _ALWAYS_LARGE)


class Choice:
    """A position as a racer knows it. Where the unseen cards really lie is forgotten as it is made."""

    def __init__(self, board: Board, unseen: Set[str]) -> None:
        self._unseen = {TURNED_DOWN[card] for card in unseen}
        piles = *board.piles, board.reserve, board.stock
        cards = [card for pile in piles for card in pile]
        self._known = [card for card in cards if card not in self._unseen]
        known, dealt = iter(range(len(self._known))), iter(range(len(self._known), len(cards)))
        self._places = [next(dealt if card in self._unseen else known) for card in cards]
        self._piles = itemgetter(*(slice(*ends) for ends in pairwise(accumulate(map(len, piles), initial=0))))
        self._variant, self._waste, self._home = board.variant, board.waste, board.home
        self.board = self.redeal(0)

    def redeal(self, number: int) -> Board:
        unseen = self._unseen
        cards = self._known + [card for card in _deck(number) if card in unseen]
        piles = self._piles(tuple([cards[place] for place in self._places]))
        return Board(self._variant, piles[:-2], piles[-2], piles[-1], self._waste, self._home)

    def ways(self) -> list[Way]:
        """Every real choice: a draw, or a card in sight built or sent home."""
        board, puzzle = self.board, Puzzle(self.board)
        steps = [step for step in puzzle.steps(puzzle.start) if TURNED_DOWN[NAME[step[0]]] not in board.stock]
        ways = [tuple(spelled(board, [step])) for step in steps]
        return [*ways, (DRAW,)] if board.stock else ways

    def wants_a_draw(self) -> bool:
        """Whether careful play would draw here."""
        return blind.choose(blind.options(self._variant, self.board.view()), 0, "", 0) == DRAW

    def scores(self, ways: Sequence[Way], redeals: range) -> list[list[int]]:
        """For each way, the cards that careful play then gets home on each of those redeals."""
        boards = [self.redeal(number) for number in redeals]
        return [
            [
                cards_home(reduce(Board.after, way, board), CAREFUL_NOISE, number)
                for number, board in zip(redeals, boards, strict=True)
            ]
            for way in ways
        ]

    def challenger(self, played: str, effort: Effort) -> Loss | None:
        """The way that looks best after a short trial, unless that is the move `played`."""
        trials: dict[Way, list[int]] = {way: [] for way in [(played,), *self.ways()]}
        for redeals in _rounds(effort.trial, 0):
            if len(trials) == 1:
                return None
            for scores, more in zip(trials.values(), self.scores(list(trials), redeals), strict=True):
                scores += more
            own = trials[played,]
            trials = {
                way: scores for way, scores in trials.items() if scores is own or _may_gain(scores, own)
            }
        best = max(trials, key=lambda way: sum(trials[way]))
        gain, _ = _gain(trials[best], trials[played,])
        return Loss(self.board, best, gain, _mean(trials[best])) if gain > 0 else None

    def confirmed(self, played: str, better: Way, effort: Effort) -> Loss | None:
        """What `played` surely loses against `better`, on redeals that had no part in choosing that.

        A move that only puts the better one off is scored with it made next, if that helps. Otherwise it
        would be blamed for what blind play does after it.
        """
        ways = [better, (played,)]
        if later := self._put_off(better, played):
            ways.append((played, later))
        scores: list[list[int]] = [[] for _ in ways]
        for redeals in _rounds(effort.check, effort.trial[-1]):
            for so_far, more in zip(scores, self.scores(ways, redeals), strict=True):
                so_far += more
            gain, error = _gain(scores[0], max(scores[1:], key=sum))
            if gain <= error / 2 or gain > 3 * _SURE * error:
                break
        return Loss(self.board, better, gain, _mean(scores[0])) if gain > _SURE * error else None

    def _put_off(self, better: Way, played: str) -> str | None:
        """The move that does what `better` does, once `played` has been made."""
        wanted = card_and_place(reduce(Board.after, better[:-1], self.board), better[-1])
        after = self.board.after(played)
        return next((move for move in after.moves() if card_and_place(after, move) == wanted), None)


def choices(opening: Board, steps: Sequence[str]) -> Iterator[tuple[int, str, Choice]]:
    """Each move that stood and could not be taken back: its index among the steps, itself, and its position.

    A card that showed counts as seen, even if the move that turned it was undone.
    """
    stood = {index for index, _ in standing_moves(steps)}
    attempt, unseen = Attempt(opening, undo=True, retries=True), face_down(opening)
    for index, step in enumerate(steps):
        if index in stood and not is_shift(attempt.board, step):
            yield index, step, Choice(attempt.board, unseen)
        attempt.take(step)
        unseen &= face_down(attempt.board)


def losses(made: Sequence[tuple[int, str, Choice]], effort: Effort) -> dict[int, Loss]:
    """The moves that surely cost something, by their index among the steps."""
    suspects = [
        (loss, index, played, choice)
        for index, played, choice in made
        if (loss := choice.challenger(played, effort))
    ]
    suspects.sort(key=lambda suspect: -suspect[0].share)
    return {
        index: loss
        for suspected, index, played, choice in suspects[: effort.most_checks]
        if (loss := choice.confirmed(played, suspected.better, effort))
    }


def face_down(board: Board) -> set[str]:
    piles = *board.piles, board.reserve, board.stock
    return {TURNED_UP[card] for pile in piles for card in pile if not is_face_up(card)}


def card_and_place(board: Board, move: str) -> tuple[str, str]:
    """The card that a legal move takes, and where to: a card, HOME, or "" for an empty pile."""
    if move == DRAW:
        return DRAW, DRAW
    source, target, count = parse_move(move)
    piles = dict(board.sources())
    return piles[source][-count], HOME if target == HOME else "".join(piles[target][-1:])


@cache  # one for each redeal that is ever played
def _deck(number: int) -> list[str]:
    return Random(number).sample([TURNED_DOWN[card] for card in CARDS], len(CARDS))


def _rounds(totals: tuple[int, ...], first: int) -> list[range]:
    return [range(first + start, first + end) for start, end in pairwise((0, *totals))]


def _mean(scores: list[int]) -> float:
    return sum(scores) / len(scores)


def _gain(theirs: list[int], ours: list[int]) -> tuple[float, float]:
    """The mean gain over the same redeals, and its standard error."""
    gains = [their - our for their, our in zip(theirs, ours, strict=True)]
    mean = _mean(gains)
    return mean, sqrt(sum((gain - mean) ** 2 for gain in gains) / (len(gains) - 1) / len(gains))


def _may_gain(theirs: list[int], ours: list[int]) -> bool:
    gain, error = _gain(theirs, ours)
    return gain + error / 2 > 0
