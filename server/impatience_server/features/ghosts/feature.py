from impatience_protocol import messages, requests
from impatience_protocol.errors import Code, Refused
from impatience_protocol.views import Settings
from impatience_server.caller import Caller
from impatience_server.features.feature import Feature, Handler, Handlers, Turn
from impatience_server.features.seating import open_room
from impatience_server.room.events import Ghost, Member
from impatience_server.room.names import unused_name
from impatience_server.room.policy import Policy

_GHOST = "ghost"


class Ghosts(Feature):
    def handlers(self) -> Handlers:
        return {requests.RaceGhost: Handler(Turn.ALONE, self.race)}

    async def race(self, caller: Caller, request: requests.RaceGhost) -> messages.Entered:
        record = await self.node.recorder.find(request.race)
        replay = record.public_replay()
        placing = next((p for p in replay.standings if request.seat in (None, p.seat)), None)
        if placing is None:
            raise Refused(Code.NOT_FOUND, "That race had no such seat.")
        if replay.lead_in:
            raise Refused(Code.NOT_ALLOWED, "That game began part-way through the deal, so it has no ghost.")
        run = replay.racers[placing.seat]
        run.player = run.player or record.ghosts.get(placing.seat)
        name = unused_name(f"{run.name.removesuffix(' (ghost)')} (ghost)", [caller.actor.name])
        ghost = Member(_GHOST, name, "ghost", ready=True, ghost=Ghost(run, placing.status))
        limit_s = max(Settings().time_limit_s, max(run.times_ms, default=0) // 1000 + 1)
        settings = Settings(
            replay.variant,
            time_limit_s=limit_s,
            grace_s=limit_s,  # a ghost that is beaten still runs to its end, at once
            undo=replay.undo,
            retries=replay.retries,
            known_deal=True,
        )
        view = await open_room(
            caller, request.key, settings, Policy(same_deal_for=_GHOST), replay.seed, [ghost]
        )
        return messages.Entered(request.id, view)


FEATURE = Ghosts
