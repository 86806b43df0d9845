from impatience_protocol import messages, requests
from impatience_protocol.errors import Code, Refused
from impatience_protocol.notation import parse_seed
from impatience_protocol.views import Settings
from impatience_server.caller import Caller
from impatience_server.engine.rules.attempt import standing_moves
from impatience_server.engine.rules.endings import is_stuck, is_won
from impatience_server.features.feature import Feature, Handler, Handlers, Turn
from impatience_server.features.practice.lessons import LESSONS
from impatience_server.features.seating import open_room
from impatience_server.room.policy import Policy
from impatience_server.room.rerun import positions

_LIMIT_S = 3600


class Practice(Feature):
    def handlers(self) -> Handlers:
        return {
            requests.Practise: Handler(Turn.ALONE, self.practise),
            requests.GetLesson: Handler(Turn.LOOKUP, self.lesson),
        }

    async def practise(self, caller: Caller, request: requests.Practise) -> messages.Entered:
        caller.spend(self.node.rate_limits.lookups)
        *_, board = await self.node.tasks.in_slices(positions(request.variant, request.seed, request.moves))
        if is_won(board) or is_stuck(board):
            raise Refused(Code.NOT_ALLOWED, "Those moves end the game, so there is nothing left to practise.")
        seed, lead_in = parse_seed(request.seed), tuple(move for _, move in standing_moves(request.moves))
        lesson = LESSONS.get(request.variant)
        is_lesson = lesson is not None and seed == lesson.seed and not lead_in
        settings = Settings(
            request.variant,
            seats=1,
            time_limit_s=_LIMIT_S,
            countdown_s=0,
            known_deal=True,
            undo=not is_lesson,
            retries=not is_lesson,
        )
        mode = "lesson" if is_lesson else "practice"
        policy = Policy(fixed=True, same_deal_for=caller.actor.player, lead_in=lead_in, mode=mode)
        view = await open_room(caller, request.key, settings, policy, seed)
        return messages.Entered(request.id, view)

    async def lesson(self, caller: Caller, request: requests.GetLesson) -> messages.LessonAnswer:
        return messages.LessonAnswer(request.id, LESSONS[request.variant])


FEATURE = Practice
