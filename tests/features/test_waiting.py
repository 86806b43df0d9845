"""What a room says that it waits for, what it offers, and what it remembers of those who go."""

import pytest

from impatience_client import Refused, connect
from tests.features.test_quick_match import match, rated_start
from tests.racing import begin, refused, score_one, start_race


@pytest.fixture
async def trio(clocked):
    async with (
        connect(clocked.url, name="ann") as ann,
        connect(clocked.url, name="bob") as bob,
        connect(clocked.url, name="cy") as cy,
    ):
        yield ann, bob, cy


async def check_what_is_not_offered_is_refused(player, room):
    others = [member for member in room.view.members if member.player != player.id]
    tries = {
        "say": lambda: room.say("hello"),
        "ready": lambda: room.ready(False),
        "configure": lambda: room.configure(grace_s=7),
        "lock": lambda: room.configure(locked=not room.view.settings.locked),
        "mute": lambda: room.configure(muted=not room.view.settings.muted),
        "add_bot": room.add_bot,
        "kick": lambda: room.kick(others[0].name),
    }
    for action in tries.keys() - room.can:
        with pytest.raises(Refused):
            await tries[action]()


async def test_a_room_says_whom_it_waits_for_and_why_there_is_no_seat(trio):
    ann, bob, cy = trio
    host = await ann.create(seats=3, countdown_s=0, grade="any")
    guest, looker = await bob.join(host.code), await cy.watch(host.code)
    assert (looker.view.waiting.text, looker.no_seat) == ("Waiting for ann and bob to say ready.", None)
    assert (looker.can, guest.can) == (["join", "say"], ["say", "ready", "leave"])
    await host.until(lambda: len(host.view.members) == 2)
    assert "start" not in host.can
    await guest.ready()
    await host.ready()
    assert host.view.waiting.text == "Waiting for 1 more player, or for ann to start without."
    assert "start" in host.can
    await host.start()
    await looker.started()
    assert looker.no_seat == "A race is on. Watch it, and join when it ends."
    assert looker.can == ["wait", "say"]
    assert looker.view.waiting.until_at_ms == looker.view.race.ends_at_ms
    await host.started()
    await check_what_is_not_offered_is_refused(ann, host)
    stream = await cy.watch(host.watch_code)
    assert (stream.can, stream.no_seat) == ([], "This link is for watching only.")


async def test_a_removal_can_be_undone(trio):
    ann, bob, _ = trio
    host = await ann.create()
    await bob.join(host.code)
    await host.kick("bob")
    outside = await bob.watch(host.code)
    assert (outside.can, outside.no_seat) == ([], "The host has removed you from this room.")
    await check_what_is_not_offered_is_refused(bob, outside)
    [removed] = host.view.removed
    assert (removed.name, "readmit" in host.can) == ("bob", True)
    await host.readmit(removed.player)
    assert ((await bob.join(host.code)).status, host.view.removed) == ("waiting", [])


async def test_a_score_waits_for_a_player_who_has_lost_their_seat(trio):
    ann, bob, _ = trio
    stayer, leader = await start_race(ann, bob, first_to=2)
    for series_winner in None, "bob":
        await score_one(leader)
        await leader.leave()
        await stayer.resign()
        await stayer.finished()
        leader = await bob.join(stayer.code)
        assert leader.view.series_winner == series_winner
        await leader.leave()
        leader = await bob.join(stayer.code)
        assert [member.wins for member in leader.view.members] == [0, 2 if series_winner else 1]
        await begin(stayer, leader)
    assert [member.wins for member in leader.view.members] == [0, 0]


async def test_hosting_again_returns_to_the_same_room_while_it_has_a_seat(trio):
    ann, bob, cy = trio
    room = await ann.host(seats=2)
    await bob.join(room.code)
    await room.leave()
    room, code = await ann.host(seats=2), room.code
    assert room.code == code
    await room.leave()
    await cy.join(code)
    assert (await ann.host(seats=2)).code != code


async def test_a_public_room_keeps_the_boards_that_were_asked_for(trio):
    room = await trio[0].create()
    await room.configure(public=True, watching="live")
    assert room.view.settings.watching == "live"


async def test_whoever_said_ready_in_vain_is_told_why_and_heads_the_queue(clocked, trio):
    ann, bob, _ = trio
    keen, idle = await match(ann, bob)
    await keen.ready()
    assert keen.view.waiting.players == [bob.id]
    assert 0 < keen.view.waiting.until_at_ms - keen.view.now_ms <= 30_000
    for player, room in (ann, keen), (bob, idle):
        assert room.can == ["say", "ready", "leave"]
        await check_what_is_not_offered_is_refused(player, room)
    await clocked.skip(31)
    assert "bob did not" in (await ann.until(lambda: ann.requeue)).message
    await idle.until(lambda: idle.removed)
    await bob.rooms()
    assert bob.requeue is None
    matchmaker, waited_ms = clocked.node.features["matchmaking"].matchmaker, {}
    for player in ann, bob:
        await matchmaker.enter(
            actor := clocked.node.connections.of(player.id)[0].actor, "munger", None, lambda _: None
        )
        waited_ms[player] = clocked.node.store.now_ms() - matchmaker.waiters[player.id].ticket.since_ms
        await matchmaker.leave(actor)
    assert waited_ms[bob] < 31_000 <= waited_ms[ann]


async def test_a_race_that_is_called_off_says_why_and_sends_the_mover_back_to_the_queue(clocked, trio):
    ann, bob, _ = trio
    mover, idle = await rated_start(clocked, ann, bob)
    assert mover.view.waiting.until_at_ms == mover.view.race.starts_at_ms + 20_000
    await mover.play("d")
    await clocked.skip(21)
    assert (await idle.finished()).why_off == "bob made no move in the first 20 s."
    assert ((await ann.until(lambda: ann.requeue)).variant, bob.requeue) == ("munger", None)
    with refused("out_of_turn"):
        await idle.play("d")
