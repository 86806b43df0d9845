from impatience_protocol import messages, requests
from impatience_server.caller import Caller
from impatience_server.features.feature import Feature, Handler, Handlers, Turn
from impatience_server.features.replays.featured import good_recent_race
from impatience_server.room.rerun import positions

_BOARDS_IN_A_LOOKUP = 150


class Replays(Feature):
    def handlers(self) -> Handlers:
        return {
            requests.GetReplay: Handler(Turn.LOOKUP, self.replay),
            requests.GetFeatured: Handler(Turn.LOOKUP, self.featured),
            requests.GetPositions: Handler(Turn.LOOKUP, self.positions),
        }

    async def replay(self, caller: Caller, request: requests.GetReplay) -> messages.ReplayAnswer:
        return messages.ReplayAnswer(request.id, await self.node.recorder.replay(request.race))

    async def featured(self, caller: Caller, request: requests.GetFeatured) -> messages.ReplayAnswer:
        return messages.ReplayAnswer(request.id, await self.node.database.read(good_recent_race))

    async def positions(self, caller: Caller, request: requests.GetPositions) -> messages.PositionsAnswer:
        for _ in range(len(request.moves) // _BOARDS_IN_A_LOOKUP):
            caller.spend(self.node.rate_limits.lookups)
        boards = positions(request.variant, request.seed, request.moves)
        views = await self.node.tasks.in_slices(board.view() for board in boards)
        return messages.PositionsAnswer(request.id, views)


FEATURE = Replays
