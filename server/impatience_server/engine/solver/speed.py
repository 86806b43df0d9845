"""Where a run's time went. It reads only what the racer saw.

Cards home stays flat for most of a race, so a run is split by the cards that it has turned.
"""

from collections.abc import Iterator, Sequence
from heapq import nlargest
from itertools import groupby, pairwise
from math import ceil
from statistics import median
from typing import NamedTuple

from msgspec.structs import replace

from impatience_protocol.boards import Review, Split, Think
from impatience_protocol.notation import DRAW, HOME, parse_move
from impatience_server.engine.rules.attempt import standing_moves
from impatience_server.engine.rules.board import Board
from impatience_server.engine.rules.endings import is_won, sweep
from impatience_server.engine.solver.foresight import card_and_place, face_down
from impatience_server.engine.solver.lines import is_shift

_PARTS = 4  # in which the cards are turned
_MOST_THINKS = 3
_LEAST_THINK_MS = 2000
_WORTH_SAYING_MS = 500


class Run(NamedTuple):
    """`boards` has the board before any step, and after each."""

    steps: Sequence[str]
    times_ms: Sequence[int]
    boards: Sequence[Board]


class Yardstick(NamedTuple):
    """Another run to measure by, and what to call it."""

    name: str
    run: Run


def with_speed(review: Review, run: Run, against: Yardstick | None, *, is_best: bool) -> Review:
    gaps_ms = [later - earlier for earlier, later in pairwise([0, *run.times_ms])]
    idle = idle_steps(run)
    review = replace(
        review,
        summary=f"{'A personal best! ' if is_best else ''}{review.summary}",
        personal_best=is_best,
        splits=splits(run, against.run if against else None),
        against=against.name if against else None,
        thinks=thinks(run, gaps_ms),
        idle=[index + 1 for index in idle],
        idle_ms=sum(gaps_ms[index] for index in idle),
        sweep_ms=sum(gaps_ms[index] for index in sweepable_steps(run)),
    )
    review.pace = " ".join(_in_words(review))
    return review


def splits(run: Run, other: Run | None) -> list[Split]:
    theirs = [other.times_ms[index] for _, index in _stages(other)] if other else []
    found: list[Split] = []
    last_ms = lead_ms = 0
    for stage, (label, index) in enumerate(_stages(run)):
        at_ms = run.times_ms[index]
        found.append(split := Split(label, index + 1, at_ms, took_ms=at_ms - last_ms))
        if stage < len(theirs):
            split.against_ms, split.gained_ms = theirs[stage], theirs[stage] - at_ms - lead_ms
            lead_ms = theirs[stage] - at_ms
        last_ms = at_ms
    return found


def thinks(run: Run, gaps_ms: list[int]) -> list[Think]:
    """The longest waits before a step, longest first, if they stand out from the run's usual pace."""
    least_ms = max(_LEAST_THINK_MS, 2 * median([gap for gap in gaps_ms if gap] or [0]))
    longest = nlargest(_MOST_THINKS, range(len(gaps_ms)), key=gaps_ms.__getitem__)
    return [
        Think(index + 1, run.steps[index], gaps_ms[index], run.boards[index].view())
        for index in longest
        if gaps_ms[index] >= least_ms
    ]


def idle_steps(run: Run) -> list[int]:
    """The steps that achieved nothing: undos and restarts, what they took back, and shifts that led nowhere.

    A shift leads somewhere if the pile that it left is used again, other than by the same card coming back.
    """
    stood = standing_moves(run.steps)
    idle = set(range(len(run.steps))) - {index for index, _ in stood}
    next_use: dict[str, tuple[int, str]] = {}  # for each pile: the later step that uses it, and its card
    for index, move in reversed(stood):
        if move == DRAW:
            continue
        board, (source, target, count) = run.boards[index], parse_move(move)
        card, _ = card_and_place(board, move)
        if is_shift(board, move):
            later, later_card = next_use.get(source, (index, card))
            is_whole_pile = count == len(board.piles[int(source) - 1])
            if is_whole_pile or later_card == card or later in idle:
                idle.add(index)
        next_use[source] = next_use[target] = index, card
    return sorted(idle)


def sweepable_steps(run: Run) -> Iterator[int]:
    """The moves home that one sweep would have made along with the move before."""
    for goes_home, indexes in groupby(range(len(run.steps)), lambda index: run.steps[index].endswith(HOME)):
        swept: set[str] = set()
        for index in indexes if goes_home else ():
            board = run.boards[index]
            if card_and_place(board, run.steps[index])[0] in swept:
                yield index
            else:
                swept = _swept_cards(board, run.steps[index])


def _swept_cards(board: Board, instead_of: str) -> set[str]:
    """The cards that a sweep takes, if it takes the card of that move."""
    wanted, cards = card_and_place(board, instead_of)[0], set()
    for move in sweep(board):
        cards.add(card_and_place(board, move)[0])
        board = board.after(move)
    return cards if wanted in cards else set()


def _stages(run: Run) -> Iterator[tuple[str, int]]:
    """Each stage that the run reached, with the index of the step that first reached it."""
    hidden = len(face_down(run.boards[0]))
    goals = [ceil(hidden * part / _PARTS) for part in range(1, _PARTS + 1)]
    for index, board in enumerate(run.boards[1:]):
        if goals and hidden - len(face_down(board)) >= goals[0]:
            yield f"{goals.pop(0)} of {hidden} turned", index
        if is_won(board):
            yield "All home", index


def _in_words(review: Review) -> Iterator[str]:
    compared = [
        (split.gained_ms, split.label.lower()) for split in review.splits if split.gained_ms is not None
    ]
    if compared:
        lead_ms = sum(gained_ms for gained_ms, _ in compared)
        side = "ahead of" if lead_ms >= 0 else "behind"
        yield f"At {compared[-1][1]}, this run was {_seconds(lead_ms)} {side} {review.against}."
        for verb, (gained_ms, label), sign in ("gained", max(compared), 1), ("lost", min(compared), -1):
            if sign * gained_ms >= _WORTH_SAYING_MS and len(compared) > 1:
                yield f"It {verb} most on the way to {label}: {_seconds(gained_ms)}."
    if review.idle:
        moves = "One move" if len(review.idle) == 1 else f"{len(review.idle)} moves"
        yield f"{moves} achieved nothing, and took {_seconds(review.idle_ms)}."
    if review.sweep_ms >= _WORTH_SAYING_MS:
        yield f"Sweeping would have saved {_seconds(review.sweep_ms)}."


def _seconds(ms: int) -> str:
    return f"{abs(ms) / 1000:.1f} s"
