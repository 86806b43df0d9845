"""A player's own mistakes, which come back as puzzles until they get them right, and fresh puzzles."""

import re
from functools import partial

from sqlalchemy import ColumnElement, select

from impatience_protocol.boards import Mistake
from impatience_protocol.errors import Code, Refused
from impatience_protocol.puzzles import Puzzle, PuzzleVerdict
from impatience_protocol.replay import Replay
from impatience_server.caller import Caller
from impatience_server.database.transaction import Transaction
from impatience_server.engine.rules.variants import VARIANTS
from impatience_server.engine.solver.exercises import LEAST_COST, Exercise
from impatience_server.features.advice.analyst import Analyst
from impatience_server.features.advice.tables import judged_runs, puzzles
from impatience_server.jobs.dealer import FindPuzzle, SetPuzzle
from impatience_server.node import Node
from impatience_server.records import races
from impatience_server.records.sealed_deals import still_sealed
from impatience_server.records.tables import players, runs

MOST_WAITING = 100  # for one player in one game: newer mistakes push the oldest out

_OWN = re.compile(r"([0-9a-f]{20})\.([0-9]{1,4})")  # the race, and the mistake's number
_FRESH = re.compile(r"([a-z-]+)\.([0-9a-f]{16})")  # the game, and the seed that finds it
_NO_SUCH = "You have no such puzzle."


class Puzzles:
    def __init__(self, node: Node, analyst: Analyst) -> None:
        self._node = node
        self._analyst = analyst

    async def next(self, caller: Caller, variant: str) -> Puzzle:
        waiting = await self._node.database.read(
            partial(_waiting, player=caller.actor.player, variant=variant)
        )
        puzzle = waiting[0] if waiting else f"{variant}.{self._node.random.randbytes(8).hex()}"
        exercise = await self._exercise(caller, puzzle)
        return Puzzle(puzzle, variant, exercise.board, exercise.choices, len(waiting))

    async def answer(self, caller: Caller, puzzle: str, move: str) -> PuzzleVerdict:
        exercise = await self._exercise(caller, puzzle)
        if (verdict := exercise.verdicts.get(move)) is None:
            raise Refused(Code.BAD_MOVE, f"The choices are {', '.join(sorted(exercise.verdicts))}.")
        if own := _OWN.fullmatch(puzzle):
            row = _is_of(caller.actor.player, own[1]) & (puzzles.c.number == int(own[2]))
            await self._node.database.write(partial(_settle, row=row, correct=verdict.correct))
        return verdict

    async def _exercise(self, caller: Caller, puzzle: str) -> Exercise:
        if own := _OWN.fullmatch(puzzle):
            return await self._from_mistake(caller, own[1], int(own[2]))
        if not ((fresh := _FRESH.fullmatch(puzzle)) and fresh[1] in VARIANTS):
            raise Refused(Code.NOT_FOUND, _NO_SUCH)
        if found := await self._analyst.answer(FindPuzzle(fresh[1], fresh[2]), list[Exercise], caller):
            return found[0]
        raise Refused(Code.NOT_FOUND, "No puzzle turned up this time. Ask again.")

    async def _from_mistake(self, caller: Caller, race: str, number: int) -> Exercise:
        player, database = caller.actor.player, self._node.database

        def find(tx: Transaction) -> tuple[Replay, int, str, float]:
            row = tx.execute(puzzles.select().where(_is_of(player, race), puzzles.c.number == number)).first()
            if row is None:
                raise Refused(Code.NOT_FOUND, _NO_SUCH)
            return races.find_open(tx, race).replay, row.seat, row.better, row.cost

        replay, seat, better, cost = await database.read(find)
        job = SetPuzzle(replay.variant, replay.seed, replay.racers[seat].moves[:number], better.split(), cost)
        return await self._analyst.answer(job, Exercise, caller)


def note_mistakes(tx: Transaction, player: str, replay: Replay, seat: int, mistakes: list[Mistake]) -> None:
    """Keeps the count of a run's mistakes, and makes puzzles of them, unless that has been done."""
    run = {"player": player, "race": replay.race}
    known = tx.scalar(select(judged_runs.c.mistakes).filter_by(**run))
    if known is not None or not tx.scalar(select(players.c.id).where(players.c.id == player)):
        return
    tx.upsert(judged_runs, [run | {"mistakes": len(mistakes)}])
    waiting = run | {"seat": seat, "variant": replay.variant, "solved": False, "due_at_ms": tx.now_ms}
    new = [each for each in mistakes if each.cost >= LEAST_COST and each.number > replay.lead_in]
    tx.insert(
        puzzles, [waiting | {"number": m.number, "better": " ".join(m.better), "cost": m.cost} for m in new]
    )
    theirs = puzzles.c.player == player, puzzles.c.variant == replay.variant
    newest_first = select(puzzles.c.due_at_ms).where(*theirs).order_by(puzzles.c.due_at_ms.desc())
    if too_old_ms := tx.scalar(newest_first.offset(MOST_WAITING).limit(1)):
        tx.execute(puzzles.delete().where(*theirs, puzzles.c.due_at_ms <= too_old_ms))


def _is_of(player: str, race: str) -> ColumnElement[bool]:
    return (puzzles.c.player == player) & (puzzles.c.race == race)


def _waiting(tx: Transaction, player: str, variant: str) -> list[str]:
    """The ids of a player's puzzles, next first. One waits until its race is recorded and open."""
    run = (runs.c.race == puzzles.c.race) & (runs.c.seat == puzzles.c.seat)
    theirs = puzzles.c.player == player, puzzles.c.variant == variant, ~puzzles.c.solved
    query = select(puzzles.c.race, puzzles.c.number, runs.c.sealed_deal).join(runs, run).where(*theirs)
    rows = tx.execute(query.order_by(puzzles.c.due_at_ms, puzzles.c.number)).all()
    sealed = still_sealed(tx, [row.sealed_deal for row in rows])
    return [f"{row.race}.{row.number}" for row in rows if row.sealed_deal not in sealed]


def _settle(tx: Transaction, row: ColumnElement[bool], correct: bool) -> None:
    """A wrong answer sends the puzzle to the back. A solved one stays, so that a resent answer finds it."""
    tx.execute(puzzles.update().where(row).values({"solved": True} if correct else {"due_at_ms": tx.now_ms}))
