"""Every request is answered, and one that is sent again acts once."""

import pytest

from impatience_client import connect
from impatience_server.room.race import Race
from tests.racing import game, refused, start_race
from tests.wires import wire


@pytest.mark.parametrize(
    ("kind", "fields"),
    [
        ("create", {"options": {}}),
        ("play_daily", {}),
        ("practise", {"variant": "munger", "seed": "a", "moves": []}),
    ],
)
async def test_a_room_that_is_asked_for_again_through_another_node_is_the_same(urls, kind, fields):
    async with wire(urls[0]) as first:
        code = (await first.ask(kind, key="once", **fields))["view"]["code"]
    async with wire(urls[1], token=first.welcome["token"]) as again, wire(urls[1]) as other:
        assert (await again.ask(kind, key="once", **fields))["view"]["code"] == code
        assert (await other.ask(kind, key="once", **fields))["view"]["code"] != code


async def test_a_kick_that_is_sent_again_spares_a_player_who_has_been_let_back(sqlite_server):
    async with wire(sqlite_server.url) as host, connect(sqlite_server.url, name="bob") as guest:
        code = (await host.ask("create", options={"seats": 3}))["view"]["code"]
        await guest.join(code)
        assert (await host.ask("kick", room=code, player=guest.id, key="kick"))["type"] == "done"
        await host.ask("readmit", room=code, player=guest.id)
        await guest.join(code)
        assert (await host.ask("kick", room=code, player=guest.id, key="kick"))["type"] == "done"
        assert "bob" in [one["name"] for one in (await host.ask("join", room=code))["view"]["members"]]


async def test_a_fault_in_the_fold_is_answered_and_the_room_goes_on(clocked, monkeypatch, caplog):
    async with connect(clocked.url) as ann:
        [room] = await start_race(ann, seed=game("won")[0])
        with monkeypatch.context() as patch, refused("unavailable", "fault is logged"):
            patch.setattr(Race, "apply", None)
            await room.play("d")
        assert "could not be applied" in caplog.text
        assert await room.play("d") == ["d"]
