"""Leagues and challenges: rounds that are raced at any time within a window."""

import asyncio
import csv
import io
import itertools
from contextlib import AsyncExitStack

import pytest

import impatience_seeds
from impatience_client import connect
from tests.commands import admin
from tests.features.tournaments.evenings import fetch, get_home, table
from tests.racing import begin, refused

HOUR_S = 3600


@pytest.fixture
async def club(clocked, monkeypatch):
    """Connects a new player for each name."""
    numbers = itertools.count(1)

    async def from_the_library(*kind):
        return impatience_seeds.lookup("munger", next(numbers)).seed

    monkeypatch.setattr(clocked.node.pool, "take", from_the_library)
    async with AsyncExitStack() as stack:

        async def connect_all(*names, **options):
            return [await stack.enter_async_context(connect(clocked.url, name=n, **options)) for n in names]

        yield connect_all


async def league(organiser, players, **options):
    cup = await organiser.create_tournament(format="league", round_s=HOUR_S, countdown_s=0, **options)
    return cup, [await player.join_tournament(cup.code) for player in players]


async def race(cup, cards):
    await begin(room := await cup.next_race())
    await get_home(room, cards)
    return await room.finished()


def scores(view):
    return {line.name: (line.points, line.scores) for line in view.standings}


async def test_a_season_counts_the_best_rounds_takes_latecomers_and_opens_its_replays(clocked, club):
    ann, bob, cy = await club("ann", "bob", "cy")
    cup, (_, bobs) = await league(ann, [ann, bob], rounds=3, best_rounds=2)
    first = await race(cup, 1)
    await race(bobs, 0)
    assert scores(await cup.table()) == {"ann": (2, [2]), "bob": (1, [1])}
    with refused("out_of_turn", "one try"):
        await cup.play_round()
    with refused("sealed"):
        await bob.replay(first.race)
    assert [(line.name, line.race) for line in (await cup.round_table()).lines] == [
        ("ann", None),
        ("bob", None),
    ]
    waiting = asyncio.ensure_future(race(cup, 1))
    await clocked.skip(HOUR_S + 3)
    second = await waiting
    best = (await cup.round_table(1)).lines[0]
    assert (best.race, best.points, best.home) == (first.race, 2, 1)
    assert (await bob.replay(best.race)).commitment == first.commitment != second.commitment

    cys = await cy.join_tournament(cup.code)
    await race(cys, 0)
    await cup.end_round()
    await asyncio.gather(bobs.until(lambda: bobs.view.round == 3), cys.until(lambda: cys.view.round == 3))
    assert cup.view.until_at_ms == cup.view.settings.starts_at_ms + 3 * HOUR_S * 1000
    for each, cards in (cup, 0), (bobs, 1), (cys, 0):
        await race(each, cards)
    assert await cup.next_race() is None
    await clocked.skip(2 * HOUR_S)
    view = await cup.finished()
    assert scores(view) == {"ann": (4, [2, 2, 1]), "bob": (4, [1, None, 3]), "cy": (2, [None, 1, 1])}
    profile = await ann.profile()
    assert not profile.tournaments and not any(one.wins or one.best_ms for one in profile.records)
    rows = list(
        csv.DictReader(io.StringIO((await fetch(clocked.url, f"/api/tournament/{cup.code}.csv")).decode()))
    )
    assert [(row["player"], row["round 3"]) for row in rows] == [(ann.id, "1"), (bob.id, "3"), (cy.id, "1")]


async def test_a_try_that_is_under_way_as_the_last_round_closes_counts_and_keeps_the_deal_sealed(
    clocked, club
):
    ann, bob, cy = await club("ann", "bob", "cy")
    cup, (bobs, cys) = await league(ann, [bob, cy], rounds=1)
    early = await race(bobs, 0)
    unready, room = await cup.next_race(), await cys.next_race()
    await begin(room)
    assert (await cys.play_round()).code == room.code
    await cup.end_round()
    await clocked.skip(5)
    with refused("no_such_room", "has closed"):
        await begin(unready)
    assert cup.view.status == "running" and not (await cup.round_table()).replays_open
    with refused("sealed"):
        await ann.replay(early.race)
    await get_home(room, 1)
    assert table(await cup.finished()) == [("cy", 2), ("bob", 1), ("ann", 0)]
    await clocked.skip(3)
    assert (await cup.round_table()).replays_open and await ann.replay(early.race)


async def test_a_second_room_gives_no_second_try_and_quitting_does_not_withdraw_the_first(club):
    [ann] = await club("ann")
    cup = await ann.challenge(countdown_s=0)
    one, other = await cup.play_round(), await cup.play_round()
    await begin(one)
    with refused("no_such_room", "one try"):
        await begin(other)
    await one.leave()
    await cup.until(lambda: cup.you.standing.races == 1)
    assert await cup.next_race() is None


async def test_a_challenge_is_raced_beside_earlier_tries_and_tells_whoever_is_beaten(clocked, club):
    ann, bob, cy = await club("ann", "bob", "cy")
    await cy.block(ann.id)
    await ann.challenge(cy.id)
    async with connect(clocked.url, name="di") as di:
        cup = await ann.challenge(bob.id, countdown_s=0)
        await race(await di.watch_tournament(cup.code), 0)
    assert await bob.until(lambda: list(bob.notices)) == ["ann has challenged you at Munger. See My events."]
    await race(cup, 0)
    [invite] = await bob.tournaments(own=True)
    assert (invite.note, invite.is_due, invite.settings.title) == (
        "ann has challenged you.",
        True,
        "Munger challenge",
    )
    await begin(room := await (await bob.watch_tournament(invite.code)).next_race())
    assert [(one.name, one.recorded) for one in room.view.race.racers] == [
        ("bob", False),
        ("ann", True),
        ("di", True),
    ]
    await get_home(room, 1)
    beaten = "bob has beaten you in a Munger challenge. See My events."
    assert await ann.until(lambda: list(ann.notices)) == [beaten]
    async with connect(clocked.url, token=di.token) as di:
        assert await di.until(lambda: list(di.notices)) == [beaten]
        assert [one.note for one in await di.tournaments(own=True)] == ["You are 3rd of 3."]
    assert not cy.notices and await cy.tournaments(own=True) == []
    with refused("malformed", "yourself"):
        await ann.challenge(ann.id)


async def test_closed_entries_keep_newcomers_out_and_struck_runs_cost_no_rival_a_point(club, tmp_path):
    ann, bob, cy, di = await club("ann", "bob", "cy", "di")
    cup, cups = await league(ann, [ann, bob, cy], rounds=2)
    await cup.close_entries()
    outside = await di.watch_tournament(cup.code)
    assert (outside.you.can, await outside.next_race()) == ([], None)
    for enter in outside.join, outside.play_round:
        with refused("not_allowed", "closed entries"):
            await enter()
    for each, cards in zip(cups, (0, 1, 2), strict=True):
        await race(each, cards)
    await cup.remove(cy.id)
    assert table(await cup.table()) == [("bob", 3), ("ann", 1)]
    await cup.readmit(cy.id)
    assert table(await cup.table()) == [("cy", 3), ("bob", 2), ("ann", 1)]
    await admin("void", "--player", cy.id, "--data-dir", tmp_path)
    assert table(await cup.table()) == [("bob", 3), ("ann", 1), ("cy", 0)]
    await cup.open_entries()
    await outside.join()
    with refused("out_of_turn", "cannot be paused"):
        await cup.pause()


async def test_a_league_is_raced_across_nodes_and_in_either_database(players):
    ann, bob = await players("ann", "bob")
    cup = await ann.challenge(bob.id, countdown_s=0, grade="any")
    await bob.until(lambda: bob.notices)
    bobs = await bob.watch_tournament((await bob.tournaments(own=True))[0].code)
    results = await asyncio.gather(race(cup, 0), race(bobs, 0))
    assert results[0].commitment == results[1].commitment
    assert [one.note for one in await bob.tournaments(own=True)] == ["You are 2nd of 2."]
    await cup.end_round()
    assert table(await bobs.finished()) == [("ann", 1), ("bob", 1)]


async def test_deleting_a_banned_player_brings_back_neither_their_title_nor_their_place(club, tmp_path):
    ann, bob = await club("ann", "bob")
    cup, (_, bobs) = await league(ann, [ann, bob], rounds=1, title="Vile", public=True)
    await race(cup, 1)
    await race(bobs, 0)
    for measure in "ban", "delete":
        await admin(measure, ann.id, "--data-dir", tmp_path)
        view = await bobs.table()
        assert (view.settings.title, list(scores(view))) == ("Munger challenge", ["bob"])
        assert "Vile" not in [listed.settings.title for listed in await bob.tournaments()]
