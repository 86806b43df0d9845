import hashlib

import msgspec

from impatience_protocol import messages, requests
from impatience_protocol.boards import Hint, Review
from impatience_protocol.errors import Code, Refused
from impatience_protocol.notation import parse_seed
from impatience_server.caller import Caller
from impatience_server.features.feature import Feature, Handler, Handlers, Turn
from impatience_server.jobs.dealer import MakeHint, MakeReview
from impatience_server.jobs.queue import FairQueue
from impatience_server.jobs.worker import Worker
from impatience_server.live.store.buckets import DAY_MS, put, read
from impatience_server.node import Node
from impatience_server.room.rerun import positions

_REVIEW_TTL_MS = 30 * DAY_MS


class Advice(Feature):
    """Reviews and hints each have a process of their own, so neither delays the other, or a deal."""

    def __init__(self, node: Node) -> None:
        super().__init__(node)
        self._reviews, self._hints = (FairQueue(Worker(), node.limits.waiting_reviews) for _ in range(2))

    def handlers(self) -> Handlers:
        return {
            requests.GetReview: Handler(Turn.LOOKUP, self.review),
            requests.GetHint: Handler(Turn.LOOKUP, self.hint),
        }

    async def stop(self) -> None:
        await self._reviews.stop()
        await self._hints.stop()

    async def review(self, caller: Caller, request: requests.GetReview) -> messages.ReviewAnswer:
        caller.spend(self.node.rate_limits.reviews)
        job = MakeReview(request.variant, parse_seed(request.seed), request.moves)
        bucket = f"review:{hashlib.sha256(msgspec.json.encode(job)).hexdigest()[:32]}"
        if (review := (await read(self.node.store, bucket, "found", Review)).value) is None:
            await self.node.tasks.in_slices(positions(job.variant, job.seed, job.steps))
            review = msgspec.json.decode(await self._reviews.do(caller.actor.player, job), type=Review)
            await self.node.store.commit(bucket, [put("found", review, _REVIEW_TTL_MS)])
        return messages.ReviewAnswer(request.id, review)

    async def hint(self, caller: Caller, request: requests.GetHint) -> messages.HintAnswer:
        room = caller.room(request.room)[0].log.room
        race, racer = room.race, room.still_racing(caller.actor.player)
        if not (race and race.started and racer):
            raise Refused(Code.OUT_OF_TURN, "Hints are for a game that you are playing.")
        if len(race.racers) > 1 or race.deal.sealed_until_ms or race.policy.part_of:
            raise Refused(Code.NOT_ALLOWED, "Hints are for solo practice only.")
        caller.spend(self.node.rate_limits.reviews)
        job = MakeHint(race.settings.variant, race.deal.seed, list(racer.steps))
        hint = msgspec.json.decode(await self._hints.do(caller.actor.player, job), type=Hint)
        return messages.HintAnswer(request.id, hint)


FEATURE = Advice
