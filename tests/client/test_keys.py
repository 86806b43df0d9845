from typing import get_args

from impatience_client import Refused, connect
from impatience_protocol.requests import AnyRequest
from tests.racing import refused


async def test_every_request_that_takes_a_key_is_sent_with_one_of_its_own(sqlite_server, monkeypatch):
    sent = []

    def intercept(request):
        sent.append(request)
        raise Refused("intercepted", "")

    async with connect(sqlite_server.url) as ann:
        room = await ann.create()
        league = await ann.create_tournament(format="league")
        monkeypatch.setattr(ann._connection, "send", intercept)
        calls = ann.create(), ann.race_ghost("0"), ann.play_daily(), ann.practise("munger", "a")
        calls += ann.claim("ann"), ann.create_tournament(), ann.report("bob", "name")
        calls += ann.moderation.act("dismiss", "why"), ann.time_trial(), league.play_round()
        for call in *calls, room.add_bot(), room.say("hi"), room.kick(player="bob"):
            with refused("intercepted"):
                await call
    keyed = {kind for kind in get_args(AnyRequest) if "key" in kind.__struct_fields__}
    assert {type(request) for request in sent} == keyed
    assert len({request.key for request in sent} - {None}) == len(keyed)
