from functools import partial

import msgspec

from impatience_protocol import messages, requests
from impatience_protocol.boards import Hint
from impatience_protocol.errors import Code, Refused
from impatience_protocol.notation import parse_seed
from impatience_protocol.players import Profile
from impatience_protocol.replay import Replay
from impatience_server.caller import Caller
from impatience_server.database.database import DatabaseDown
from impatience_server.database.transaction import Transaction
from impatience_server.engine.rules.variants import VARIANTS
from impatience_server.features.advice import trials
from impatience_server.features.advice.analyst import Analyst
from impatience_server.features.advice.puzzles import Puzzles
from impatience_server.features.advice.reviews import Reviews
from impatience_server.features.advice.tables import SCHEMA
from impatience_server.features.feature import Feature, Handler, Handlers, Turn
from impatience_server.features.routes import Fetch, Page, Routes
from impatience_server.jobs.dealer import MakeHint
from impatience_server.jobs.queue import FairQueue
from impatience_server.jobs.worker import Worker
from impatience_server.node import Node


class Advice(Feature):
    """Reviews and hints each have a process of their own, so neither delays the other, or a deal."""

    schema = SCHEMA

    def __init__(self, node: Node) -> None:
        super().__init__(node)
        self._analysis, self._hints = (FairQueue(Worker(), node.limits.waiting_reviews) for _ in range(2))
        self._analyst = analyst = Analyst(node, self._analysis)
        self._reviews, self._puzzles = Reviews(node, analyst), Puzzles(node, analyst)

    def handlers(self) -> Handlers:
        return {
            requests.GetReview: Handler(Turn.LOOKUP, self.review),
            requests.GetOwnReview: Handler(Turn.LOOKUP, self.own_review),
            requests.GetHint: Handler(Turn.LOOKUP, self.hint),
            requests.GetPuzzle: Handler(Turn.LOOKUP, self.puzzle),
            requests.AnswerPuzzle: Handler(Turn.LOOKUP, self.answer_puzzle),
        }

    def routes(self) -> Routes:
        return {"/puzzle/{variant}": _puzzle_page}

    def start(self) -> None:
        self.node.tasks.repeat(trials.EVERY_S, partial(trials.judge_waiting, self.node, self._analyst))

    def add_to_profile(self, tx: Transaction, profile: Profile, viewer: str) -> None:
        trials.add_mistakes(tx, profile)

    async def stop(self) -> None:
        await self._analysis.stop()
        await self._hints.stop()

    async def review(self, caller: Caller, request: requests.GetReview) -> messages.ReviewAnswer:
        if replay := await self._recorded(request):
            is_own = replay.racers[request.seat].player == caller.actor.player
            review = await self._reviews.of_seat(caller, replay, request.seat, is_own=is_own, is_open=True)
        else:
            seed = parse_seed(request.seed)
            review = await self._reviews.of_moves(
                caller, request.variant, seed, request.moves, request.times_ms
            )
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
        review = await self._reviews.of_seat(caller, race.replay(), racer.seat, is_own=True, is_open=is_open)
        return messages.ReviewAnswer(request.id, review)

    async def hint(self, caller: Caller, request: requests.GetHint) -> messages.HintAnswer:
        log = caller.room(request.room)[0].log
        await log.execute(caller.actor.player, lambda _: None)  # moves that were sent first are played first
        room = log.room
        race, racer = room.race, room.still_racing(caller.actor.player)
        if not (race and race.started and racer):
            raise Refused(Code.OUT_OF_TURN, "Hints are for a game that you are playing.")
        if race.mode not in ("practice", "lesson"):
            raise Refused(Code.NOT_ALLOWED, "Hints are for solo practice only.")
        caller.spend(self.node.rate_limits.reviews)
        job = MakeHint(race.settings.variant, race.deal.seed, list(racer.steps))
        hint = msgspec.json.decode(await self._hints.do(caller.actor.player, caller.address, job), type=Hint)
        return messages.HintAnswer(request.id, hint)

    async def puzzle(self, caller: Caller, request: requests.GetPuzzle) -> messages.PuzzleAnswer:
        return messages.PuzzleAnswer(request.id, await self._puzzles.next(caller, request.variant))

    async def answer_puzzle(
        self, caller: Caller, request: requests.AnswerPuzzle
    ) -> messages.PuzzleVerdictAnswer:
        verdict = await self._puzzles.answer(caller, request.puzzle, request.move)
        return messages.PuzzleVerdictAnswer(request.id, verdict)

    async def _recorded(self, request: requests.GetReview) -> Replay | None:
        """The race that the request names, if this server has it, and its run is the one that was sent."""
        if request.race is None:
            return None
        try:
            self.node.database.check_up()
            replay = await self.node.recorder.replay(request.race)
        except (Refused, DatabaseDown):
            return None
        runs = [
            (replay.variant, replay.seed, run.moves) for run in replay.racers[request.seat : request.seat + 1]
        ]
        return replay if runs == [(request.variant, request.seed, request.moves)] else None


async def _puzzle_page(fetch: Fetch) -> Page:
    if fetch.params["variant"] not in VARIANTS:
        raise Refused(Code.NOT_FOUND, f"The games are {', '.join(VARIANTS)}.")
    return Page("Puzzles · Impatience", "puzzle")


FEATURE = Advice
