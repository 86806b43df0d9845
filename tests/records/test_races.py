"""Recording races and looking them up, held against both databases."""

import asyncio

import pytest

from impatience_server.data import Locations
from impatience_server.database.exports import tables_of
from impatience_server.features.matchmaking import leaderboard as leaderboards
from impatience_server.features.matchmaking.leaderboard import PAGE
from impatience_server.records import players
from tests.racing import refused
from tests.records.histories import (
    history,
    leaderboard,
    opened,
    profile,
    rating,
    record_win,
    sign_up,
    void,
    won_race,
)


async def pages(data, player, viewer, variant=None):
    found, after = [], None
    while not found or after:
        page = await history(data, player, viewer, variant=variant, after=after)
        found.append(page.races)
        after = page.next
    return found


def every_row(tx):
    return {table.name: sorted(map(repr, tx.execute(table.select()))) for table in tables_of(tx)}


async def test_recording_a_race_again_changes_nothing_however_it_ended_that_time(data):
    ann, bob = await sign_up(data, "ann", "bob")
    race, other_way = won_race(ann, bob, rated=True), won_race(bob, ann, rated=True)
    other_way.replay.race = race.id
    await data.recorder.record(race)
    await void(data, race.id)
    before = await data.database.read(every_row)
    for again in race, other_way:
        assert (await data.recorder.record(again)).players == [ann.id, bob.id]
        assert await data.database.read(every_row) == before


async def test_nodes_that_record_at_once_count_each_race_once(data, redis_url, database_url):
    ann, bob = await sign_up(data, "ann", "bob")
    races = [won_race(ann, bob, rated=True) for _ in range(16)]
    async with opened(Locations(redis_url, database=database_url)) as other:
        stored = await asyncio.gather(
            *(node.recorder.record(race) for race in races for node in (data, other) * 2)
        )
    assert len({(race.id, race.shares[0].change.after) for race in stored}) == 16
    [record], now = (await profile(data, ann)).records, await rating(data, ann)
    assert (record.races, record.wins, record.rating) == (16, 16, now.points) and (now.races, now.wins) == (
        16,
        16,
    )


async def test_a_racer_who_is_erased_before_their_race_is_recorded_is_not_in_it(data):
    ann, bob = await sign_up(data, "ann", "bob")
    race = won_race(ann, bob, rated=True)
    await data.database.write(lambda tx: players.erase(tx, [bob.id]))
    await data.recorder.record(race)
    replay = await data.recorder.replay(race.id)
    assert [(run.player, run.name) for run in replay.racers] == [(ann.id, "ann"), (None, "(deleted)")]
    assert [leader.name for leader in (await leaderboard(data)).players] == ["ann"]


async def test_history_pages_through_every_race_that_the_viewer_may_see(data):
    ann, bob, cy = await sign_up(data, "ann", "bob", "cy")
    # Races that end in the same millisecond lie on both sides of a page's end.
    races = [await record_win(data, ann, bob, at_ms=n // 3, public=n % 2 == 0) for n in range(45)]
    rated = await record_win(data, cy, ann, at_ms=50, rated=True)

    own = await pages(data, ann, ann)
    runs = [run for page in own for run in page]
    assert [len(page) for page in own] == [20, 20, 6]
    assert sorted(run.race for run in runs) == sorted([*races, rated])
    assert [run.ended_at_ms for run in runs] == sorted((run.ended_at_ms for run in runs), reverse=True)
    assert [(rival.player, rival.name, rival.place) for rival in runs[0].rivals] == [(cy.id, "cy", 1)]
    assert (runs[0].rating.before, runs[1].rating) == (1500, None) and runs[0].rating.after < 1500
    assert {run.race for page in await pages(data, ann, bob) for run in page} == set(races)
    assert {run.race for page in await pages(data, ann, cy) for run in page} == {*races[::2], rated}
    assert await pages(data, ann, ann, "aunt-mary") == [[]]
    with refused("malformed"):
        await history(data, ann, after="1; DROP TABLE runs")


async def test_a_voided_best_time_gives_way_to_the_next_on_the_profile_and_the_leaderboard(data):
    ann, bob, cy = await sign_up(data, "ann", "bob", "cy")
    best = await record_win(data, ann, bob, ms=900, rated=True)
    second = await record_win(data, ann, cy, ms=1200, rated=True)
    await void(data, best)
    [leader] = (await leaderboard(data, "time", None)).players
    [record] = (await profile(data, ann)).records
    assert (leader.best_ms, leader.best_race) == (record.best_ms, record.best_race) == (1200, second)
    assert (leader.races, leader.wins, record.wins) == (1, 1, 1)
    assert (await rating(data, bob)).points == 1500
    assert [one.name for one in (await leaderboard(data, "rating", None)).players] == [
        "ann",
        "cy",
    ]
    with refused("not_found"):
        await void(data, best)


async def test_a_win_needs_a_rival_and_a_fair_deal_and_a_best_time_no_outage(data):
    ann, bob = await sign_up(data, "ann", "bob")
    await record_win(data, ann, ms=1)
    for unfair in "known_deal", "undo", "retries":
        await record_win(data, ann, bob, ms=2, **{unfair: True})
    await record_win(data, ann, bob, ms=3, outage_ms=5000)
    private = await record_win(data, ann, bob, ms=4)
    [record] = (await profile(data, ann)).records
    assert (record.races, record.wins, record.best_ms, record.best_race) == (2, 2, 4, private)
    [stranger] = await sign_up(data, "eve")
    assert (await profile(data, ann, stranger)).records[0].best_race is None


async def test_a_best_time_is_by_the_plain_clock(data):
    ann, bob = await sign_up(data, "ann", "bob")
    await record_win(data, ann, bob, ms=1000, credit_ms=400, rated=True)
    await record_win(data, bob, ann, ms=900, rated=True)
    leaders = (await leaderboard(data, "time", None)).players
    assert [(leader.name, leader.best_ms) for leader in leaders] == [("bob", 900), ("ann", 1000)]
    assert (await profile(data, ann)).records[0].best_ms == 1000


async def test_a_leaderboard_comes_in_pages(data):
    players = await sign_up(data, *(f"p{number}" for number in range(PAGE + 6)))
    for number in range(0, len(players), 2):
        await record_win(data, *players[number : number + 2], rated=True)
    first = await leaderboard(data, "rating", None)
    second = await leaderboard(data, "rating", first.next)
    leaders = first.players + second.players
    assert [leader.rank for leader in leaders] == list(range(1, PAGE + 7)) and second.next is None
    assert {leader.player for leader in leaders[: len(players) // 2]} == {
        player.id for player in players[::2]
    }


@pytest.mark.parametrize("by", ["rating", "time"])
async def test_nobody_is_listed_twice_though_players_race_between_pages(data, monkeypatch, by):
    monkeypatch.setattr(leaderboards, "PAGE", 2)
    ann, bob, *others = await sign_up(data, *"abcdef")
    for winner, loser, ms in (ann, bob, 100), (*others[:2], 200), (*others[2:], 300):
        await record_win(data, winner, loser, rated=True, ms=ms)
    page = await leaderboard(data, by)
    listed = [leader.player for leader in page.players]
    leader = next(player for player in (ann, *others) if player.id == listed[0])
    await record_win(data, bob, leader, rated=True, ms=50)
    while page.next:
        page = await leaderboard(data, by, page.next)
        listed += [leader.player for leader in page.players]
    assert len(set(listed)) == len(listed) >= {"rating": 5, "time": 3}[by]


async def test_one_count_of_races_that_could_be_won_on_the_profile_and_the_leaderboard(data):
    ann, bob = await sign_up(data, "ann", "bob")
    walkover, off = won_race(ann, bob, rated=True), won_race(bob, ann)
    walkover.idle, walkover.replay.standings[0].home = [1], 5
    off.called_off, off.winner = True, None
    for race in walkover, off, won_race(ann), won_race(ann, bob, rated=True):
        await data.recorder.record(race)
    [record], [leader, _] = (await profile(data, ann)).records, (await leaderboard(data)).players
    assert (record.races, record.wins) == (leader.races, leader.wins) == (1, 1)
    assert {run.race: run.note for run in (await history(data, ann)).races}[off.id] == "called off"


async def test_erasing_a_player_reaches_a_ghost_that_an_old_format_stored_by_name(data):
    ann, bob = await sign_up(data, "ann", "bob")
    race = won_race(bob, ann)
    race.players[1], race.replay.racers[1].kind, race.replay.racers[1].name = None, "ghost", "ann (ghost)"
    await data.recorder.record(race)
    await data.database.write(lambda tx: players.erase(tx, [ann.id]))
    assert [run.name for run in (await data.recorder.replay(race.id)).racers] == ["bob", "(deleted) (ghost)"]
