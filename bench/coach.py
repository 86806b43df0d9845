"""Measures how well reviews judge moves: `python bench/coach.py --help`. Every time is CPU time on one core.

The judge was tuned on the seeds `tune-N` and `coach-N`. These runs use the easy deals among `check-N`, and
check a judgement on redeals that are shuffled and played out here, apart from the judge's own.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import accumulate, count, islice
from random import Random
from statistics import fmean, median

import typer
from dealer import bot_game, clock, row, share

from impatience_protocol.boards import Review
from impatience_protocol.notation import DRAW
from impatience_server.engine.bots.playouts import playouts
from impatience_server.engine.rules.board import Board, deal
from impatience_server.engine.rules.cards import is_face_up
from impatience_server.engine.rules.endings import is_won
from impatience_server.engine.rules.variants import AUNT_MARY, MUNGER, Variant
from impatience_server.engine.solver.foresight import CAREFUL_NOISE
from impatience_server.engine.solver.grading import prove
from impatience_server.engine.solver.judgement import judge, with_hindsight
from impatience_server.engine.solver.lines import is_shift
from impatience_server.engine.solver.review import REVIEW_S, review_run

app = typer.Typer(add_completion=False)

GAMES = MUNGER, AUNT_MARY
PLAIN_BLUNDER = 10  # cards


def easy_seeds(variant: Variant) -> Iterator[str]:
    return (seed for seed in map("check-{}".format, count()) if prove(variant, seed, "easy"))


def reviewed(variant: Variant, seed: str, moves: list[str]) -> Review:
    hindsight = review_run(variant.id, seed, moves, REVIEW_S, clock)
    return with_hindsight(judge(deal(variant, seed), moves), hindsight, moves)


def reshuffled(board: Board, random: Random, among: Sequence[str] | None = None) -> Board:
    """The board with its face-down cards, or those `among` them, in other places."""
    piles = *board.piles, board.reserve, board.stock
    cards = list(hidden(board) if among is None else among)
    moving = set(cards)
    random.shuffle(cards)
    *tableau, reserve, stock = (
        tuple(cards.pop() if card in moving else card for card in pile) for pile in piles
    )
    return board._replace(piles=tuple(tableau), reserve=reserve, stock=stock)


def hidden(board: Board) -> list[str]:
    return [
        card for pile in (*board.piles, board.reserve, board.stock) for card in pile if not is_face_up(card)
    ]


def gain(board: Board, better: Sequence[str], played: str, redeals: int) -> float:
    """How many more cards careful play gets home after `better` than after `played`."""
    random, gains = Random(f"fresh-{redeals}"), []
    for number in range(redeals):
        redeal = reshuffled(board, random)
        starts = reduce(Board.after, better, redeal), redeal.after(played)
        theirs, ours = (next(playouts(start, CAREFUL_NOISE, [f"fresh-{number}"])) for start in starts)
        gains.append(theirs.cards_home - ours.cards_home)
    return fmean(gains)


@app.command()
def draws(games: int = 100) -> None:
    """How often drawing the whole stock is called bad luck, and how often a mistake is named in it."""
    for variant in GAMES:
        seeds = islice(easy_seeds(variant), games)
        reviews = [reviewed(variant, seed, [DRAW] * len(deal(variant, seed).stock)) for seed in seeds]
        unlucky = sum("bad luck" in review.summary for review in reviews)
        row(
            variant.id,
            f"{unlucky} of {games}",
            f"{sum(bool(review.mistakes) for review in reviews)} of {games}",
        )


@app.command()
def blunders(games: int = 50) -> None:
    """How often a blunder is named: a random move in the sharp bot's game, which the bot plays on from."""
    for variant in GAMES:
        planted = ((seed, _blunder(variant, seed)) for seed in easy_seeds(variant))
        found = 0
        for seed, moves in islice(((seed, moves) for seed, moves in planted if moves), games):
            opening = deal(variant, seed)
            rest = next(playouts(reduce(Board.after, moves, opening), CAREFUL_NOISE, [seed])).moves
            found += any(mistake.number == len(moves) for mistake in judge(opening, moves + rest).mistakes)
        row(variant.id, f"{found} of {games}", share(found, games))


def _blunder(variant: Variant, seed: str) -> list[str]:
    """The sharp bot's game up to and with a blunder, if one is found."""
    moves, _ = bot_game(variant, seed, "sharp")
    boards = list(accumulate(moves, Board.after, initial=deal(variant, seed)))
    others = [
        (index, other)
        for index, move in enumerate(moves)
        for other in boards[index].moves()
        if other != move and not is_shift(boards[index], other)
    ]
    for index, other in Random(seed).sample(others, min(len(others), 30)):
        board, best = boards[index], [moves[index]]
        if (
            gain(board, best, other, 20) >= PLAIN_BLUNDER / 2
            and gain(board, best, other, 500) >= PLAIN_BLUNDER
        ):
            return [*moves[:index], other]
    return []


@app.command()
def bots(games: int = 50) -> None:
    """Mistakes named in the bots' games, won and all; how many hold on 2,000 redeals; and a review's time."""
    for variant in GAMES:
        for strength in "sharp", "gentle":
            in_won, in_all, held, times = [], [], 0, []
            for seed in islice(easy_seeds(variant), games):
                moves, end = bot_game(variant, seed, strength)
                started = clock()
                mistakes = reviewed(variant, seed, moves).mistakes
                times.append(clock() - started)
                in_all.append(len(mistakes))
                if is_won(end):
                    in_won.append(len(mistakes))
                for mistake in mistakes:
                    board = reduce(Board.after, moves[: mistake.number - 1], deal(variant, seed))
                    held += gain(board, mistake.better, mistake.move, 2000) > 0
            counts = f"{fmean(in_won):.2f} in {len(in_won)} won", f"{fmean(in_all):.2f} in {games}"
            pace = f"{median(times):.2f} s", f"{max(times):.2f} s"
            row(variant.id, strength, *counts, f"{held} of {sum(in_all)}", *pace)


@app.command()
def secrecy(games: int = 25) -> None:
    """How often a judgement changes when the cards that never showed change places, in half a gentle game."""
    for variant in GAMES:
        changed = 0
        for seed in islice(easy_seeds(variant), games):
            opening, (moves, _) = deal(variant, seed), bot_game(variant, seed, "gentle")
            moves = moves[: len(moves) // 2]
            other = reshuffled(opening, Random(seed), hidden(reduce(Board.after, moves, opening)))
            changed += judge(opening, moves) != judge(other, moves)
        row(variant.id, f"{changed} of {games}")


if __name__ == "__main__":
    app()
