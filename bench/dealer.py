"""Measures the dealer: `python bench/dealer.py --help`. Every time is CPU time on one core."""

import math
import resource
import time
from collections import Counter
from collections.abc import Iterator
from itertools import count, islice
from statistics import mean, median
from typing import Annotated

import typer

import impatience_seeds
from impatience_protocol.boards import Grade, Strength, VariantId
from impatience_server.engine import speedups
from impatience_server.engine.bots.tempers import TEMPERS, next_move, pause_ms
from impatience_server.engine.rules.board import Board, deal
from impatience_server.engine.rules.endings import is_won
from impatience_server.engine.rules.variants import MUNGER, VARIANTS, Variant
from impatience_server.engine.solver.grading import check_proof, prove
from impatience_server.engine.solver.review import hint, review_run
from impatience_server.engine.solver.solver import solve
from impatience_server.room.names import BOT_NAMES

app = typer.Typer(add_completion=False)
clock = time.process_time


def interval(hits: int, trials: int) -> tuple[float, float]:
    """Wilson's 95% interval."""
    z = 1.96
    spread = z * math.sqrt(hits * (trials - hits) / trials + z * z / 4)
    return (hits + z * z / 2 - spread) / (trials + z * z), (hits + z * z / 2 + spread) / (trials + z * z)


def share(hits: int, trials: int) -> str:
    low, high = interval(hits, trials)
    return f"{hits / trials:.1%} ({100 * low:.1f}–{100 * high:.1f})"


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def bot_game(variant: Variant, seed: str, strength: Strength) -> tuple[list[str], Board]:
    board, moves = deal(variant, seed), []
    while move := next_move(variant, board.view(), strength, f"bench-{seed}"):
        moves.append(move)
        board = board.after(move)
    return moves, board


def library(variant: Variant) -> Iterator[impatience_seeds.LibraryDeal]:
    return (impatience_seeds.lookup(variant.id, n + 1) for n in range(impatience_seeds.count(variant.id)))


@app.callback()
def options(
    plain: Annotated[bool, typer.Option(help="Measure the dealer that needs no compiler.")] = False,
) -> None:
    speedups.in_use &= not plain
    print("The compiled dealer" if speedups.in_use else "The plain Python dealer")


@app.command()
def blind(deals: int = 2000) -> None:
    """How often the sharp bot wins a plain shuffle."""
    for variant in VARIANTS.values():
        wins = sum(is_won(bot_game(variant, f"survey-{n}", "sharp")[1]) for n in range(deals))
        row(variant.id, share(wins, deals))


@app.command()
def bots(deals: int = 200, grade: Grade = "easy") -> None:
    """Each rung's wins on the library's deals of one grade, its pace, and its cost for a move."""
    for rung, strength in enumerate(TEMPERS, 1):
        cells, minutes, played, started = [], [], 0, clock()
        for variant in MUNGER, VARIANTS["aunt-mary"]:
            seeds = list(islice((each.seed for each in library(variant) if each.grade == grade), deals))
            games = {seed: bot_game(variant, seed, strength) for seed in seeds}
            wins = {seed: len(moves) for seed, (moves, end) in games.items() if is_won(end)}
            cells.append(share(len(wins), len(seeds)))
            played += sum(len(moves) for moves, _ in games.values())
            minutes += [sum(pause_ms(strength, s, i) for i in range(n)) / 60_000 for s, n in wins.items()]
        cost = f"{(clock() - started) / played * 1e6:.0f} µs"
        row(rung, f"`{strength}`", BOT_NAMES[strength], *cells, f"{median(minutes):.1f} min", cost)


@app.command()
def supply(seconds: float = 5) -> None:
    """Easy, medium and hard deals found in a second, and the slowest try of one seed."""
    for variant in VARIANTS.values():
        rates, slowest = [], 0.0
        for grade in "easy", "medium", "hard":
            found, seeds, end = 0, count(), clock() + seconds
            while (started := clock()) < end:
                found += prove(variant, f"supply-{next(seeds)}", grade) is not None
                slowest = max(slowest, clock() - started)
            rates.append(f"{found / seconds:.1f}")
        row(variant.id, *rates, f"{slowest * 1000:.0f} ms")


@app.command()
def survey(deals: int = 5000, seconds: float = 1, only: VariantId | None = None) -> None:
    """The solver's verdicts on plain shuffles, the share that is winnable, and the most memory used."""
    for variant in [VARIANTS[only]] if only else VARIANTS.values():
        verdicts: Counter[str] = Counter()
        for number in range(deals):
            opening = deal(variant, f"survey-{number}")
            verdict, moves = solve(opening, seconds, clock)
            verdicts[verdict] += 1
            if verdict == "winnable":
                check_proof(opening, moves)
        won, lost, unknown = verdicts["winnable"], verdicts["lost"], verdicts["unknown"]
        # The low end counts every undecided deal as lost, and the high end as winnable.
        low, high = interval(won, deals)[0], interval(won + unknown, deals)[1]
        row(variant.id, won, lost, unknown, f"{(won + lost) / deals:.2%}", f"{100 * low:.1f}–{high:.1%}")
    print(
        f"At most {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6:.0f} MB, if this is Linux"
    )


@app.command()
def reviews(games: int = 300, seconds: float = 2, only: VariantId | None = None) -> None:
    """How often hindsight names the exact move that lost, in the steady bot's losses on the library."""
    for variant in [VARIANTS[only]] if only else VARIANTS.values():
        played = ((each.seed, *bot_game(variant, each.seed, "steady")) for each in library(variant))
        exact, times = 0, []
        for seed, moves, _ in islice((game for game in played if not is_won(game[2])), games):
            started = clock()
            found = review_run(variant.id, seed, moves, seconds, clock)
            times.append(clock() - started)
            # A bot may give up a game that can still be won, and then to blame no move is exact.
            exact += found.losing_move is not None or found.winnable_after == len(moves)
        pace = f"{median(times):.2f} s", f"{max(times):.1f} s"
        row(variant.id, share(exact, len(times)), *pace)


@app.command()
def hints(deals: int = 6, seconds: float = 1) -> None:
    """How many of the library's first deals are won by following hints alone, and in how many moves."""
    for variant in VARIANTS.values():
        lengths = []
        for each in islice(library(variant), deals):
            board, moves = deal(variant, each.seed), 0
            while move := hint(board, seconds, clock).move:
                board, moves = board.after(move), moves + 1
            if is_won(board):
                lengths.append(moves)
        row(variant.id, f"{len(lengths)} of {deals}", f"{mean(lengths):.0f} moves")


if __name__ == "__main__":
    app()
