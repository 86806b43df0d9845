"""Whole tournaments, through the Python API, on real servers."""

import asyncio
import csv
import io
import json
from contextlib import AsyncExitStack

import pytest

from impatience_client import connect
from tests.features.tournaments.evenings import entered, fetch, get_home, play_through, seats, table
from tests.racing import refused


async def test_rounds_give_a_table_that_lasts(players, urls):
    host, *racers = await players("host", "ann", "=1+1", "cy")
    cup, cups = await entered(host, racers, rounds=2, title="Friday\x1b night", public=True)
    assert cup.code in [listing.code for listing in await racers[0].tournaments()]
    await cup.start()
    results = await asyncio.gather(*map(play_through, cups, (2, 1, 0)))
    assert len({result.seed for each in results for result in each}) == 2
    assert not any(result.rated for each in results for result in each)
    for each in cup, *cups:
        assert table(await each.finished()) == [("ann", 6), ("=1+1", 4), ("cy", 2)]
    assert (cups[1].you.text, await cup.next_race()) == ("You came 2nd of 3.", None)
    assert cup.view.share.splitlines()[:2] == ["Friday night: ann has won.", "1. ann, 6 points"]
    assert cup.code not in [listing.code for listing in await racers[0].tournaments()]

    [honour] = (await host.profile(racers[1].id)).tournaments
    assert (honour.code, honour.place, honour.entrants) == (cup.code, 2, 3)
    rows = list(csv.reader(io.StringIO((await fetch(urls[0], f"/api/tournament/{cup.code}.csv")).decode())))
    assert [row[:3] + row[6:-1] for row in rows[1:3]] == [
        ["1", "ann", "6", "person", "3", "3"],
        ["2", "'=1+1", "4", "person", "2", "2"],
    ]
    await racers[0].delete()
    for url in urls:
        page = json.loads(await fetch(url, f"/api/tournament/{cup.code}"))
        assert (page["status"], page["standings"][0]["name"]) == ("finished", "(deleted)")
        assert '"ann' not in json.dumps(page) and racers[0].id not in json.dumps(page)
    with refused("out_of_turn", "over"):
        await host.join_tournament(f"http://example.org/t/{cup.code}")


async def test_a_knockout_gives_byes_and_one_champion(players):
    host, *racers = await players("host", "ann", "bob", "cy")
    cup, cups = await entered(host, racers, format="knockout", best_of=3)
    await cup.start()
    with refused("out_of_turn", "too late"):
        await host.join_tournament(cup.code)
    results = await asyncio.gather(*map(play_through, cups, (0, 0, 1)))
    assert list(map(len, results)) == [2, 2, 4]
    view = await cup.finished()
    assert table(view) == [("cy", 2), ("ann", 1), ("bob", 0)]
    (bye, _), [final] = (stage.ties for stage in view.bracket)
    assert bye.bye and [(side.name, side.wins) for side in final.sides] == [("ann", 0), ("cy", 2)]
    assert (await host.watch_tournament(cup.code)).view.bracket == view.bracket


async def test_an_arena_pairs_whoever_is_free_with_someone_new(players):
    host, *racers = await players("host", "ann", "bob", "cy")
    cup, cups = await entered(host, racers[:2], format="arena")
    await cup.start()
    first, second = await seats(cups)
    late = await racers[2].join_tournament(cup.code)
    await first.resign()  # and is paired again, while the rival plays on
    again, _ = await seats([cups[0], late])
    assert sorted(again.progress) == ["ann", "cy"] and second.status == "playing"
    await get_home(second, 1)
    await cup.end_round()
    assert table(await cup.finished()) == [("bob", 2), ("ann", 0), ("cy", 0)]


async def test_namesakes_keep_their_names_in_the_result_and_an_organiser_has_one_name(players, urls):
    first, second = await players("bea", "bea")
    cup, cups = await entered(second, [first, second], rounds=1)
    assert cups[1].view.organiser.name == "bea (2)"
    await cup.start()
    await asyncio.gather(*map(play_through, cups, (0, 1)))
    assert table(await cup.finished()) == [("bea (2)", 2), ("bea", 1)]
    assert b"1. bea (2), 2 points" in await fetch(urls[0], f"/api/tournament/{cup.code}.txt")


async def ready_alone(clocked, cup):
    """The player's next room, once the time to say ready has run out for the others."""
    room = await cup.next_race()
    await room.ready()
    await clocked.skip(cup.view.settings.ready_s + 1)
    return room


async def test_someone_who_is_never_ready_sits_one_out_and_comes_back(clocked):
    async with connect(clocked.url, name="ann") as host, connect(clocked.url, name="bob") as guest:
        cup, (ann, bob) = await entered(host, [host, guest], rounds=2)
        await cup.start()
        room = await ready_alone(clocked, ann)
        await room.started()
        assert list(room.progress) == ["ann"]
        await bob.until(lambda: "sit this race out" in bob.you.text)
        with refused("not_allowed", "practice"):
            await room.hint()
        await room.resign()
        await asyncio.gather(play_through(ann, 0), play_through(bob, 0))
        assert [line.scores for line in (await cup.finished()).standings] == [[1, 1], [None, 1]]


async def test_a_rival_who_does_not_come_loses_the_tie(clocked):
    async with connect(clocked.url, name="ann") as ann, connect(clocked.url, name="bob") as bob:
        cup, (_, second) = await entered(ann, [ann, bob], format="knockout")
        await cup.start()
        result = await (await ready_alone(clocked, second)).finished()
        assert (result.called_off, result.why_off) == (True, "No rival said ready in time.")
        assert table(await cup.finished()) == [("bob", 1), ("ann", 0)]


async def test_the_organiser_runs_it_and_nobody_else(players):
    host, *racers = await players("host", "ann", "bob", "cy")
    cup, cups = await entered(host, racers)
    with refused("not_host"):
        await cups[0].start()
    await cup.start()
    rooms = await seats(cups)
    assert rooms[0].view.host is None and rooms[0].view.tournament == cup.view.watch_code
    assert (await host.watch((await cup.table()).best_race)).view.race.id == rooms[0].view.race.id
    await cup.pause()
    await cup.remove(racers[2].id)
    assert await cups[2].next_race() is None
    with refused("not_allowed", "removed"):
        await cups[2].join()
    await cup.end_round()
    assert {standing.status for standing in (await rooms[0].finished()).standings} >= {"timed-out"}
    with refused("out_of_turn", "one race"):
        await rooms[0].rematch()
    view = await cup.table()
    assert (view.status, view.round, table(view)) == ("paused", 1, [("ann", 1), ("bob", 1)])
    await cup.readmit(racers[2].id)
    await cups[2].until(lambda: not cups[2].you.done)
    await cup.resume()
    rooms = await seats(cups)
    await cup.cancel()
    assert (await cups[0].finished()).status == "cancelled" and await cups[1].next_race() is None
    with refused("no_such_room", "cancelled"):
        await rooms[0].finished()
    assert (await racers[0].profile()).tournaments == []


async def test_a_deal_that_rooms_share_is_sealed_until_the_last_is_done(redis_nodes):
    async with AsyncExitStack() as stack:
        host, *racers = [
            await stack.enter_async_context(connect(redis_nodes[number % 2].url)) for number in range(34)
        ]
        cup, cups = await entered(host, racers, rounds=1)
        await cup.start()
        first, *others, last = await seats(cups)
        assert first.code != last.code and first.board == last.board
        assert first.view.race.starts_at_ms == last.view.race.starts_at_ms
        await get_home(first, 1)
        await asyncio.gather(*(room.resign() for room in others))
        spy = await racers[-1].watch(first.code)
        await first.say("the ace is under pile 7")
        await spy.until(lambda: spy.view.waiting.reason == "round")
        for room in first, await racers[-1].watch(first.code):
            assert (room.view.boards, room.view.chat, room.view.result) == ([], [], None)
        while not (await racers[0].history()).races:  # it is recorded as it ends
            await asyncio.sleep(0.02)
        for attempt in racers[0].replay, racers[0].race_ghost:
            with refused("sealed"):
                await attempt(first.view.race.id)
        await last.resign()
        result = await spy.finished()
        assert (await racers[0].replay(result.race)).seed == result.seed == (await last.finished()).seed
        assert spy.view.boards and len(spy.view.chat) == 1
        assert [line.points for line in (await cup.finished()).standings] == [33, *[1] * 32]


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"format": "swiss"}, "rounds, knockout, arena"),
        ({"best_of": 2}, "best of 1, 3"),
        ({"starts_at_ms": 5}, "to come"),
    ],
)
async def test_a_bad_option_is_named(sqlite_server, options, complaint):
    async with connect(sqlite_server.url) as ann:
        with refused("malformed", complaint):
            await ann.create_tournament(**options)
