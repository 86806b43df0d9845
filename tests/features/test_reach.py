"""What happens to a player reaches everywhere: each row of ROWS is held against each of COLUMNS.

A feature that shows players adds a column. The tournaments' are in their own folder.
"""

import asyncio
import json
import urllib.request
from contextlib import AsyncExitStack
from types import SimpleNamespace
from typing import NamedTuple

import pytest

from impatience_client import connect
from tests.commands import admin
from tests.features.test_fair_play import WIN, race, trio, until_home  # noqa: F401 (a fixture)
from tests.features.test_quick_match import rated_start
from tests.features.test_recorded_matches import recorded_start
from tests.racing import begin, begin_on, play_all, quit_recorded_match, refused


class Row(NamedTuple):
    """How the player stands afterwards."""

    name: str = "ann"
    exists: bool = True
    is_listed: bool = True
    counts: bool = True
    is_seated: bool = True


ROWS = {
    "banned": Row(is_listed=False, is_seated=False),
    "unbanned": Row(is_seated=False),
    "muted": Row(),
    "renamed": Row(name="Nice"),
    "voided": Row(counts=False),
    "released": Row(),
    "deleted": Row("(deleted)", exists=False, is_listed=False, is_seated=False),
    "signed out": Row(),
    "withdrawn": Row(is_seated=False),
    "removed": Row(is_seated=False),
    "away": Row(),
    "busy": Row(),
}


async def happen(what, scene):
    ann = scene.ann

    def operator(*words):
        return admin(*words, "--data-dir", scene.folder)

    match what:
        case "banned" | "unbanned":
            await operator("ban", ann.id)
            await scene.lobby.until(lambda: len(scene.lobby.view.members) == 1)
            if what == "unbanned":
                await operator("unban", ann.id)
        case "muted":
            await operator("mute", ann.id)
        case "renamed":
            await operator("rename", ann.id, "Nice")
        case "voided":
            await operator("void", "--player", ann.id)
        case "released":
            await operator("release", scene.rated.view.result.race)
        case "deleted":
            await operator("delete", ann.id)
        case "signed out":
            async with connect(scene.url, code=(await ann.link_code()).code) as phone:
                await phone.sign_out("first")
        case "withdrawn":
            await scene.anns_lobby.leave()
        case "removed":
            await scene.lobby.kick(player=ann.id)
        case "away":
            await scene.connection.aclose()
        case "busy":
            await begin_on(scene.clocked, await ann.play_daily("aunt-mary"))


async def a_room(scene, row):
    members = ["bob", row.name] if row.is_seated else ["bob"]
    await scene.lobby.until(lambda: [member.name for member in scene.lobby.view.members] == members)
    await scene.lobby.until(lambda: [line.name for line in scene.lobby.view.chat] == [row.name])


async def the_public_list(scene, row):
    names = ["bob", row.name] if row.is_seated else ["bob"]
    while [room.names for room in await scene.cy.rooms() if room.code == scene.lobby.code] != [names]:
        await asyncio.sleep(0.02)


async def a_quick_matchs_result(scene, row):
    def shown():
        return [(line.name, line.rating is not None, line.held) for line in scene.rated.view.result.standings]

    names = [row.name, "bob"] if row.counts else ["bob", row.name]
    await scene.rated.until(lambda: shown() == [(name, row.counts, False) for name in names])
    result, verdict = scene.rated.view.result, scene.rated.view.verdict
    assert (result.rated, result.winner is not None) == (row.counts, row.counts)
    assert verdict.headline == ("You came 2nd" if row.counts else "This race is void")


async def the_daily_table(scene, row):
    table = await scene.cy.daily_table()
    names = [row.name, "bob"] if row.is_listed and row.counts else ["bob"]
    assert ([(line.rank, line.name) for line in table.players], table.entrants) == (
        list(enumerate(names, 1)),
        len(names),
    )


async def the_leaderboards(scene, row):
    ann = [row.name] if row.is_listed and row.counts else []
    for by, names in ("rating", ann + ["bob"] * row.counts), ("time", ann):
        page = await scene.cy.leaderboard(by=by)
        assert [(line.rank, line.name) for line in page.players] == list(enumerate(names, 1))
        fetched = await fetch(scene, f"/api/leaderboard/munger?by={by}")
        assert [line["name"] for line in fetched["players"]] == names


async def her_profile(scene, row):
    if not row.exists:
        with refused("not_found"):
            await scene.cy.profile(scene.ann.id)
        return
    profile = await scene.cy.profile(scene.ann.id)
    [record] = profile.records
    assert (profile.player.name, record.races, record.wins) == (row.name, row.counts, row.counts)
    assert [point.rating for point in record.graph] == [1500, 1605] * row.counts
    assert (record.best_ms is not None, profile.streak) == (row.counts, row.counts)
    assert {run.note for run in profile.recent} == {None if row.counts else "void"}


async def her_rivals_profile(scene, row):
    profile = await scene.bob.profile()
    [record], [run] = profile.records, [run for run in profile.recent if run.rivals]
    assert (record.races, record.rating) == ((1, 1395) if row.counts else (0, None))
    assert [point.rating for point in record.graph] == [1500, 1395] * row.counts
    assert (run.rivals[0].name, run.rivals[0].player is not None) == (row.name, row.exists)
    assert (run.note, run.place) == ((None, 2) if row.counts else ("void", 1))


async def a_replay(scene, row):
    race_id = scene.rated.view.result.race
    replay, file = await scene.cy.replay(race_id), await fetch(scene, f"/replay/{race_id}.json")
    assert (
        [line.name for line in replay.standings]
        == [line["name"] for line in file["standings"]]
        == [row.name, "bob"]
    )
    assert replay.voided == file["voided"] == ([] if row.counts else [0, 1])
    preview = await fetch(scene, f"/replay/{race_id}", read=lambda reply: reply.read().decode())
    assert ("solved the deal" in preview, "run is void" in preview) == (row.counts, not row.counts)
    ghost = await scene.cy.race_ghost(race_id)
    assert ghost.view.members[1].name == f"{row.name} (ghost)"


async def her_recording(scene, row):
    result = await quit_recorded_match(scene.cy)
    is_met = row.is_listed and row.counts
    assert [line.name for line in result.standings] == ["cy", row.name][: 1 + is_met]
    assert result.rated == is_met


COLUMNS = (
    a_room, the_public_list, a_quick_matchs_result, the_daily_table, the_leaderboards, her_profile,
    her_rivals_profile, a_replay, her_recording,
)  # fmt: skip


async def fetch(scene, path, read=json.load):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    return await asyncio.to_thread(lambda: read(opener.open(scene.url.replace("ws", "http", 1) + path)))


@pytest.fixture
async def connection():
    async with AsyncExitStack() as stack:
        yield stack


@pytest.mark.parametrize("what", ROWS)
async def test_what_happens_to_a_player_reaches_everywhere(what, clocked, trio, connection, tmp_path):  # noqa: F811
    _, bob, cy = trio
    ann = await connection.enter_async_context(connect(clocked.url, name="ann"))
    for player, moves in (ann, WIN[:30]), (bob, WIN[:1]):
        [room] = await begin_on(clocked, await player.play_daily())
        await play_all(room, moves)
        await room.resign()
        await room.finished()
    await quit_recorded_match(ann)
    winning, rated = await rated_start(clocked, ann, bob)
    for room in winning, rated:
        await room.play(WIN[0])
    await clocked.skip(0 if what == "released" else 15)
    await play_all(winning, WIN[1:])
    await rated.resign()
    await rated.finished()
    lobby = await bob.create(public=True, seats=3)
    await (anns_lobby := await ann.join(lobby.code)).say("hello")
    scene = SimpleNamespace(
        ann=ann,
        bob=bob,
        cy=cy,
        clocked=clocked,
        url=clocked.url,
        folder=tmp_path,
        rated=rated,
        lobby=lobby,
        anns_lobby=anns_lobby,
        connection=connection,
    )
    await happen(what, scene)
    for column in COLUMNS:
        async with asyncio.timeout(30):
            await column(scene, ROWS[what])


@pytest.mark.parametrize("measure", ["ban", "delete"])
async def test_a_leader_who_is_put_out_in_mid_race_is_not_waited_for(measure, clocked, trio, tmp_path):  # noqa: F811
    ann, bob, _ = trio
    leading, honest = await rated_start(clocked, ann, bob)
    await play_all(leading, WIN[:30])
    await honest.play("d")
    await honest.resign()
    await admin(measure, ann.id, "--data-dir", tmp_path)
    result = await honest.finished()
    assert [(line.place, line.player, line.rating) for line in result.standings] == [
        (1, bob.id, None),
        (2, ann.id, None),
    ]
    assert (result.winner, honest.view.verdict.headline) == (None, "This race is void")
    assert (await bob.profile()).records[0].races == 0


async def test_a_void_reaches_a_room_that_nobody_is_in(clocked, tmp_path):
    async with connect(clocked.url) as ann, connect(clocked.url) as bob:
        rooms = await rated_start(clocked, ann, bob)
        for room in rooms:
            await room.play("d")
            await room.resign()
        await rooms[1].finished()
    while clocked.node.rooms.by_code:
        await asyncio.sleep(0.05)
    events = len((await clocked.node.store.read(room.code)).entries)
    await admin("void", "--player", ann.id, "--data-dir", tmp_path)
    async with asyncio.timeout(30):
        while len((await clocked.node.store.read(room.code)).entries) == events:
            await asyncio.sleep(0.05)
    async with connect(clocked.url, token=bob.token) as back:
        assert (await back.join(room.code)).view.verdict.headline == "This race is void"


@pytest.mark.parametrize(
    ("seats", "headline", "winner"), [(2, "1 card home", None), (3, "You win!", 1)], ids=["duel", "field"]
)
async def test_a_cheat_who_is_voided_drops_behind_their_rivals(seats, headline, winner, trio, tmp_path):  # noqa: F811
    ann, bob, _ = trio
    cheats = await ann.create(seats=seats, countdown_s=0, first_to=1)
    rooms = await begin(cheats, *[await player.join(cheats.code) for player in trio[1:seats]])
    for room, moves in zip(rooms, (WIN, until_home(1), []), strict=False):
        await play_all(room, moves)
        await room.resign()
    honest = rooms[1]
    assert (await honest.finished()).winner == 0
    await admin("void", "--player", ann.id, "--data-dir", tmp_path)
    await honest.until(lambda: honest.view.result.winner == winner)
    places = [(line.place, line.name) for line in honest.view.result.standings]
    assert places == list(enumerate([*["bob", "cy"][: seats - 1], "ann"], 1))
    assert (honest.view.verdict.headline, honest.view.verdict.tags[0]) == (headline, "void")
    wins = {member.name: member.wins for member in honest.view.members if member.wins}
    assert (wins, honest.view.series_winner) == (({"bob": 1}, "bob") if winner else ({}, None))
    [run] = (await bob.history()).races
    assert [(run.place, "bob"), *((rival.place, rival.name) for rival in run.rivals)] == places


@pytest.mark.parametrize(("words", "name"), [(["rename", "Nice"], "Nice"), (["delete"], "(deleted)")])
async def test_a_recording_that_is_being_raced_follows_its_players_name(words, name, clocked, trio, tmp_path):  # noqa: F811
    ann, bob, _ = trio
    await quit_recorded_match(ann)
    room = await recorded_start(clocked, bob)
    await admin(words[0], ann.id, *words[1:], "--data-dir", tmp_path)
    await room.until(lambda: [racer.name for racer in room.view.race.racers] == ["bob", name])
    await room.resign()
    assert "ann" not in [line.name for line in (await room.finished()).standings]


async def test_a_moderator_cannot_take_back_their_own_loss_or_be_undone_by_a_claim(clocked, trio, tmp_path):  # noqa: F811
    ann, bob, cy = trio
    for rival in bob, cy:
        await race(clocked, ann, rival, WIN)
    await admin("moderator", cy.id, "--data-dir", tmp_path)
    await cy.moderation.act("void", "a program", player=ann.id)
    assert [(await player.profile()).records[0].races for player in trio] == [1, 0, 1]
    await cy.moderation.act("rename", "rude", player=ann.id, name="Nice")
    with refused("not_allowed", "A moderator chose your name"):
        await ann.claim("ann")


async def test_a_deletion_is_answered_though_the_node_hears_of_it_first(clocked, monkeypatch):
    async with connect(clocked.url) as ann:
        write, online = clocked.node.database.write, clocked.node.features["players"]._online

        async def write_and_hear(work):
            done = await write(work)
            online.apply(ann.id, None)
            return done

        monkeypatch.setattr(clocked.node.database, "write", write_and_hear)
        await ann.delete()
    with refused("bad_token"):
        async with connect(clocked.url, token=ann.token):
            pass
