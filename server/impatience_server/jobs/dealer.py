"""The dealer's process: a job on each line of its input, and an answer on each line of its output."""

import os
import queue
import secrets
import signal
import sys
import threading
import time

import msgspec
from msgspec import Struct

from impatience_protocol.boards import Grade
from impatience_server.engine.rules.board import deal
from impatience_server.engine.rules.variants import VARIANTS
from impatience_server.engine.solver import exercises, grading, review
from impatience_server.engine.solver.judgement import judge
from impatience_server.engine.solver.solver import Clock
from impatience_server.room.rerun import positions

SLICE_S = 0.05  # of looking for deals, before the server may ask for another kind
HINT_S = 2.0
STRETCH = 5  # on a busy machine, a review or a hint may take so many times its budget


class FindDeals(Struct, tag=True):
    variant: str
    grade: Grade
    most: int


class RunJob(Struct, tag=True):
    variant: str
    seed: str
    steps: list[str]


class JudgeMoves(RunJob):
    pass


class MakeReview(RunJob):
    pass


class MakeHint(RunJob):
    pass


class SetPuzzle(RunJob):
    """The last step was a mistake."""

    better: list[str]
    cost: float


class FindPuzzle(Struct, tag=True):
    """Its answer is a list, of one puzzle or of none."""

    variant: str
    seed: str


Job = FindDeals | SetPuzzle | FindPuzzle | JudgeMoves | MakeReview | MakeHint


def _find_deals(job: FindDeals) -> list[str]:
    seeds, stop_at = list[str](), time.monotonic() + SLICE_S
    while len(seeds) < job.most and time.monotonic() < stop_at:
        if proven := grading.prove(VARIANTS[job.variant], secrets.token_hex(16), job.grade):
            seeds.append(proven.seed)
    return seeds


def work_clock() -> Clock:
    """Counts CPU time, so that a busy machine gives the same answer later, and not a vaguer one."""
    cpu, wall = time.process_time(), time.monotonic()
    return lambda: max(time.process_time() - cpu, (time.monotonic() - wall) / STRETCH)


def _do(job: Job) -> object:
    if isinstance(job, FindDeals):
        return _find_deals(job)
    if isinstance(job, JudgeMoves):
        return judge(deal(VARIANTS[job.variant], job.seed), job.steps)
    if isinstance(job, SetPuzzle):
        return exercises.from_mistake(
            deal(VARIANTS[job.variant], job.seed), job.steps, (*job.better,), job.cost
        )
    if isinstance(job, FindPuzzle):
        return [found] if (found := exercises.find_fresh(VARIANTS[job.variant], job.seed)) else []
    if isinstance(job, MakeReview):
        return review.review_run(job.variant, job.seed, job.steps, review.REVIEW_S, work_clock())
    *_, board = positions(job.variant, job.seed, job.steps)
    return review.hint(board, HINT_S, work_clock())


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the server's to handle
    if hasattr(os, "nice"):
        os.nice(5)
    lines: queue.Queue[bytes] = queue.Queue(maxsize=1)

    def read_until_the_server_is_gone() -> None:
        for line in sys.stdin.buffer:
            lines.put(line)
        os._exit(0)

    threading.Thread(target=read_until_the_server_is_gone, daemon=True).start()
    while True:
        answer = msgspec.json.encode(_do(msgspec.json.decode(lines.get(), type=Job)))
        try:
            sys.stdout.buffer.write(answer + b"\n")
            sys.stdout.buffer.flush()
        except BrokenPipeError:
            os._exit(0)


if __name__ == "__main__":
    main()
