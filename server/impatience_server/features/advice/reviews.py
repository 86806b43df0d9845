"""Has each part of a review worked out once, in the reviews' queue, and keeps it."""

import hashlib
from typing import TypeVar

import msgspec

from impatience_protocol.boards import Review
from impatience_server.caller import Caller
from impatience_server.engine.solver.judgement import Judgement, with_hindsight, without_hindsight
from impatience_server.jobs.dealer import JudgeMoves, MakeReview
from impatience_server.jobs.queue import FairQueue
from impatience_server.live.store.buckets import DAY_MS, put, read
from impatience_server.node import Node
from impatience_server.room.rerun import positions

_KEPT_MS = 30 * DAY_MS

Part = TypeVar("Part", Judgement, Review)


class Reviews:
    def __init__(self, node: Node, queue: FairQueue) -> None:
        self._node = node
        self._queue = queue

    async def of_run(
        self, caller: Caller, variant: str, seed: str, steps: list[str], *, is_open: bool
    ) -> Review:
        """With hindsight and the seed only if the deal `is_open`."""
        caller.spend(self._node.rate_limits.lookups)
        judgement = await self._part(caller, JudgeMoves(variant, seed, steps), Judgement)
        if not is_open:
            return without_hindsight(judgement, variant)
        return with_hindsight(
            judgement, await self._part(caller, MakeReview(variant, seed, steps), Review), steps
        )

    async def _part(self, caller: Caller, job: JudgeMoves | MakeReview, kind: type[Part]) -> Part:
        node = self._node
        bucket = f"review:{hashlib.sha256(msgspec.json.encode(job)).hexdigest()[:32]}"
        if (part := (await read(node.store, bucket, "made", kind)).value) is None:
            if isinstance(job, JudgeMoves):  # which comes first, so each run is charged and checked once
                caller.spend(node.rate_limits.reviews)
                await node.tasks.in_slices(positions(job.variant, job.seed, job.steps))
            part = msgspec.json.decode(
                await self._queue.do(caller.actor.player, caller.address, job), type=kind
            )
            await node.store.commit(bucket, [put("made", part, _KEPT_MS)])
        return part
