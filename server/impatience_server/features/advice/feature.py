import msgspec

from impatience_protocol import messages, requests
from impatience_protocol.boards import Hint, Review
from impatience_protocol.errors import Code, Refused
from impatience_protocol.notation import parse_seed
from impatience_server.caller import Caller
from impatience_server.engine.solver.judgement import Judgement, with_hindsight, without_hindsight
from impatience_server.features.advice.analyst import Analyst
from impatience_server.features.advice.tables import SCHEMA
from impatience_server.features.feature import Feature, Handler, Handlers, Turn
from impatience_server.jobs.dealer import JudgeMoves, MakeHint, MakeReview
from impatience_server.jobs.queue import FairQueue
from impatience_server.jobs.worker import Worker
from impatience_server.node import Node


class Advice(Feature):
    """Reviews and hints each have a process of their own, so neither delays the other, or a deal."""

    schema = SCHEMA

    def __init__(self, node: Node) -> None:
        super().__init__(node)
        self._analysis, self._hints = (FairQueue(Worker(), node.limits.waiting_reviews) for _ in range(2))
        self._analyst = Analyst(node, self._analysis)

    def handlers(self) -> Handlers:
        return {
            requests.GetReview: Handler(Turn.LOOKUP, self.review),
            requests.GetOwnReview: Handler(Turn.LOOKUP, self.own_review),
            requests.GetHint: Handler(Turn.LOOKUP, self.hint),
        }

    async def stop(self) -> None:
        await self._analysis.stop()
        await self._hints.stop()

    async def review(self, caller: Caller, request: requests.GetReview) -> messages.ReviewAnswer:
        seed = parse_seed(request.seed)
        review = await self._review(caller, request.variant, seed, request.moves, is_open=True)
        return messages.ReviewAnswer(request.id, review)

    async def own_review(self, caller: Caller, request: requests.GetOwnReview) -> messages.ReviewAnswer:
        log = caller.room(request.room)[0].log
        await log.execute(caller.actor.player, lambda _: None)  # as for a hint
        race = log.room.race
        racer = race.by_player.get(caller.actor.player) if race and race.id == request.race else None
        if race is None or racer is None:
            raise Refused(Code.OUT_OF_TURN, "You did not run in this room's latest race.")
        if racer.status == "playing":
            raise Refused(Code.OUT_OF_TURN, "Your review is ready once your race has ended.")
        result = log.room.lobby.result
        is_open = result is not None and result.seed is not None
        review = await self._review(
            caller, race.settings.variant, race.deal.seed, list(racer.steps), is_open=is_open
        )
        return messages.ReviewAnswer(request.id, review)

    async def hint(self, caller: Caller, request: requests.GetHint) -> messages.HintAnswer:
        log = caller.room(request.room)[0].log
        await log.execute(caller.actor.player, lambda _: None)  # moves that were sent first are played first
        room = log.room
        race, racer = room.race, room.still_racing(caller.actor.player)
        if not (race and race.started and racer):
            raise Refused(Code.OUT_OF_TURN, "Hints are for a game that you are playing.")
        if len(race.racers) > 1 or race.deal.sealed_until_ms or race.policy.part_of:
            raise Refused(Code.NOT_ALLOWED, "Hints are for solo practice only.")
        caller.spend(self.node.rate_limits.reviews)
        job = MakeHint(race.settings.variant, race.deal.seed, list(racer.steps))
        hint = msgspec.json.decode(await self._hints.do(caller.actor.player, caller.address, job), type=Hint)
        return messages.HintAnswer(request.id, hint)

    async def _review(
        self, caller: Caller, variant: str, seed: str, steps: list[str], *, is_open: bool
    ) -> Review:
        """With hindsight and the seed only if the deal `is_open`."""
        judgement = await self._analyst.answer(JudgeMoves(variant, seed, steps), Judgement, caller)
        if not is_open:
            return without_hindsight(judgement, variant)
        hindsight = await self._analyst.answer(MakeReview(variant, seed, steps), Review, caller)
        return with_hindsight(judgement, hindsight, steps)


FEATURE = Advice
