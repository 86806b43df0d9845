"""Puts a review together: the judgement of its moves, any hindsight, and where its time went."""

from contextlib import suppress

from impatience_protocol.boards import Review
from impatience_protocol.replay import Replay
from impatience_server.caller import Caller
from impatience_server.database.database import DatabaseDown
from impatience_server.database.transaction import Transaction
from impatience_server.engine.solver.judgement import Judgement, with_hindsight, without_hindsight
from impatience_server.engine.solver.speed import Run, Yardstick, with_speed
from impatience_server.features.advice.analyst import Analyst
from impatience_server.features.advice.bests import Best, best_before
from impatience_server.features.advice.puzzles import note_mistakes
from impatience_server.jobs.dealer import JudgeMoves, MakeReview
from impatience_server.node import Node
from impatience_server.room.rerun import positions


class Reviews:
    def __init__(self, node: Node, analyst: Analyst) -> None:
        self._node = node
        self._analyst = analyst

    async def of_moves(
        self, caller: Caller, variant: str, seed: str, steps: list[str], times_ms: list[int]
    ) -> Review:
        """Reviews a run of no race that this server knows. It is timed if `times_ms` has each step's time."""
        review = await self._untimed(caller, variant, seed, steps, is_open=True)
        if len(times_ms) != len(steps) or times_ms != sorted(times_ms):
            return review
        return with_speed(review, await self._run(variant, seed, steps, times_ms), None, is_best=False)

    async def of_seat(
        self, caller: Caller, replay: Replay, seat: int, *, is_own: bool, is_open: bool
    ) -> Review:
        """Until the deal `is_open`, the review has no hindsight, no seed and nothing of any rival's run.

        A run is measured by the winner's. The winner's is measured by their own best, if it is they who ask,
        or else by the runner-up's.
        """
        review = await self._untimed(
            caller, replay.variant, replay.seed, replay.racers[seat].moves, is_open=is_open
        )
        best = await self._note_own(caller.actor.player, replay, seat, review) if is_own else Best()
        rival = (
            next((placing for placing in replay.standings if placing.seat != seat), None) if is_open else None
        )
        against: Yardstick | None
        if best.earlier and not replay.lead_in and not (rival and rival.place == 1):
            against = Yardstick("your best", await self._run_of(*best.earlier))
        else:
            against = Yardstick(rival.name, await self._run_of(replay, rival.seat)) if rival else None
        return with_speed(review, await self._run_of(replay, seat), against, is_best=best.is_beaten)

    async def _untimed(
        self, caller: Caller, variant: str, seed: str, steps: list[str], *, is_open: bool
    ) -> Review:
        judgement = await self._analyst.answer(JudgeMoves(variant, seed, steps), Judgement, caller)
        if not is_open:
            return without_hindsight(judgement, variant)
        hindsight = await self._analyst.answer(MakeReview(variant, seed, steps), Review, caller)
        return with_hindsight(judgement, hindsight, steps)

    async def _note_own(self, player: str, replay: Replay, seat: int, review: Review) -> Best:
        """Keeps a player's mistakes for their puzzles, and finds their best time."""

        def note(tx: Transaction) -> Best:
            note_mistakes(tx, player, replay, seat, review.mistakes)
            return best_before(tx, player, replay.variant, replay.race)

        with suppress(DatabaseDown):
            self._node.database.check_up()
            return await self._node.database.write(note)
        return Best()

    async def _run_of(self, replay: Replay, seat: int) -> Run:
        run = replay.racers[seat]
        return await self._run(replay.variant, replay.seed, run.moves, run.times_ms)

    async def _run(self, variant: str, seed: str, steps: list[str], times_ms: list[int]) -> Run:
        return Run(steps, times_ms, await self._node.tasks.in_slices(positions(variant, seed, steps)))
