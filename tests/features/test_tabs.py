"""One player on several connections."""

import asyncio
from unittest.mock import patch

from impatience_client import connect
from tests.commands import admin
from tests.faults.witness import eventually
from tests.features.test_quick_match import match, rated_start
from tests.racing import refused, start_race


def tab(url, player):
    return connect(url, token=player.token)


async def test_a_tab_that_only_looks_learns_of_the_race_and_leaves_it_alone(players, urls):
    [ann] = await players("ann")
    [race] = await start_race(ann, grade="any")
    await ann.create()  # a later room does not hide it
    async with tab(urls[1], ann) as looker:
        assert looker.racing == (await looker.profile()).racing == race.code
        await race.play("d")
    await race.resign()
    assert (race.view.n, (await ann.profile()).racing) == (1, None)


async def test_a_race_moves_to_the_tab_that_opens_it_and_can_be_taken_back(players, urls):
    [ann] = await players("ann")
    [first] = await start_race(ann, grade="any")
    await first.play("d")
    async with tab(urls[1], ann) as other:
        second = await other.join(first.code)
        assert (await first.until(lambda: first.removed)).code == "moved"
        await second.play("d")
        again = await ann.join(first.code)
        assert (await second.until(lambda: second.removed)).code == "moved"
        await again.play("d")
        assert (again.view.n, other.error) == (3, None)


async def test_a_tab_that_wakes_does_not_take_back_a_race_that_moved_while_it_slept(clocked, monkeypatch):
    monkeypatch.setattr(clocked.node, "noticed", lambda notice: None)
    async with connect(clocked.url) as ann, tab(clocked.url, ann) as other:
        one, two = [(await start_race(ann, grade="any"))[0] for _ in range(2)]
        taken = [await other.join(room.code) for room in (one, two)]
        with refused("moved"):
            await one.play("d")
        ann._connection.redial()
        for room in one, two:
            assert (await room.until(lambda room=room: room.removed)).code == "moved"
        for room in taken:
            assert await room.play("d") == ["d"]


async def test_a_script_leaves_its_players_other_connections_alone(players, urls):
    [ann] = await players("ann")
    [race] = await start_race(ann, grade="any")
    async with tab(urls[1], ann) as script:
        await script.create()
        assert await race.play("d") == ["d"]
    assert ann.error is None


async def test_asking_for_a_second_race_leads_back_to_the_first_but_not_to_practice(clocked):
    async with connect(clocked.url) as ann, connect(clocked.url) as bob:
        [practice] = await start_race(ann, grade="any")
        race, rivals = await rated_start(clocked, ann, bob)
        assert race.code != practice.code
        async with tab(clocked.url, ann) as other:
            assert (await other.play_daily()).code == (await other.quick_match()).code == race.code
        assert (await bob.play_daily()).code == rivals.code


async def test_the_queue_outlasts_another_tab_and_moves_to_one_that_asks(clocked):
    waiters = clocked.node.features["matchmaking"].matchmaker.waiters
    async with connect(clocked.url) as ann, connect(clocked.url) as bob:
        waiting = asyncio.create_task(ann.quick_match())
        async with tab(clocked.url, ann):
            await ann.rooms()
        async with tab(clocked.url, ann) as other:
            assert ann.id in waiters
            own, rivals = await match(other, bob)
            assert own.code == rivals.code
        with refused("moved"):
            await waiting


async def test_a_name_that_is_typed_in_one_tab_holds_in_the_others(clocked):
    async with connect(clocked.url, name="old") as first:
        async with connect(clocked.url, name="Dana", token=first.token):
            await first.until(lambda: first.name == "Dana")
        assert (await first.create()).view.members[0].name == "Dana"


async def overtake_the_check(clocked, player, change=None, **hello):
    """Opens a tab whose hello ends after the node has heard of a change, and before it reads the account."""
    feature = clocked.node.features["players"]
    online, sign_in, check = feature._online, feature._sign_in, feature._online._check
    is_in, is_checked = asyncio.Event(), asyncio.Event()

    async def sign_in_slowly(visit):
        before = online.changes
        if change:
            await change
        signed_in = await sign_in(visit)
        await eventually(lambda: online.changes != before)
        return signed_in

    async def check_late(ids):
        await is_in.wait()
        await check(ids)
        is_checked.set()

    with patch.object(feature, "_sign_in", sign_in_slowly), patch.object(online, "_check", check_late):
        async with connect(clocked.url, token=player.token, **hello):
            is_in.set()
            await is_checked.wait()


async def test_a_name_reaches_the_first_tab_though_the_second_is_in_before_the_node_checks(clocked):
    async with connect(clocked.url, name="old") as first:
        await overtake_the_check(clocked, first, name="Dana")
        assert ((await first.create()).view.members[0].name, first.name) == ("Dana", "Dana")


async def test_a_mute_reaches_the_first_tab_though_it_came_as_the_second_said_hello(clocked, tmp_path):
    async with connect(clocked.url) as first:
        room = await first.create()
        await overtake_the_check(clocked, first, admin("mute", first.id, "--data-dir", tmp_path))
        with refused("not_allowed", "muted"):
            await room.say("hello")


async def test_deleting_a_player_ends_every_connection(players, urls):
    [ann] = await players("ann")
    async with tab(urls[1], ann) as other:
        await other.delete()
    assert "deleted" in (await ann.until(lambda: ann.error)).message
