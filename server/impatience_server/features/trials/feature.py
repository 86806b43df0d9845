from msgspec.structs import replace

from impatience_protocol import messages, requests
from impatience_protocol.players import Profile
from impatience_protocol.views import Settings
from impatience_server.caller import Caller
from impatience_server.database.transaction import Transaction
from impatience_server.features.feature import Feature, Handler, Handlers, Turn
from impatience_server.features.seating import open_room, race_to_finish_first, return_to
from impatience_server.features.trials.averages import trial_records
from impatience_server.room.policy import TIME_TRIAL, Policy

_SETTINGS = Settings(seats=1, time_limit_s=1200, watching="progress", locked=True)
_POLICY = Policy(fixed=True, shown=True, mode=TIME_TRIAL)


class Trials(Feature):
    def handlers(self) -> Handlers:
        return {requests.PlayTimeTrial: Handler(Turn.ALONE, self.play)}

    def add_to_profile(self, tx: Transaction, profile: Profile, viewer: str) -> None:
        profile.trials = trial_records(tx, profile.player.id)

    async def play(self, caller: Caller, request: requests.PlayTimeTrial) -> messages.Entered:
        if code := await race_to_finish_first(caller):
            return messages.Entered(request.id, await return_to(caller, code))
        settings = replace(_SETTINGS, variant=request.variant)
        policy = replace(_POLICY, least_pace_ms=self.node.limits.least_pace_ms)
        return messages.Entered(request.id, await open_room(caller, request.key, settings, policy))


FEATURE = Trials
