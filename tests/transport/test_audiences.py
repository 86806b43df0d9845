"""What a host can do for an evening, and what a spectator is shown."""

import asyncio

from impatience_client import connect
from tests.racing import begin, game, play_all, refused, start_race

SEED, WIN = game("won")


async def test_a_host_without_a_seat_starts_with_those_who_are_ready_and_ends_the_race(players):
    host, ann, bob, late = await players("host", "ann", "bob", "late")
    room = await host.create(seated=False, seats=3, countdown_s=0)
    racing, absent = await ann.join(room.code), await bob.join(room.code)
    with refused("out_of_turn", "Nobody is ready"):
        await room.start(ready_only=True)
    await racing.ready()
    await room.until(lambda: "start_ready" in room.can)
    await room.start(ready_only=True)
    await absent.started()
    assert (list(absent.progress), absent.status, len(absent.view.members)) == (["ann"], "waiting", 3)

    with refused("out_of_turn", "A race is on"):
        await late.join(room.code)
    assert "wait" in (await late.watch(room.code)).can
    waiting = await late.join(room.code, wait=True)
    with refused("not_host"):
        await absent.end_race()
    await room.end_race()
    assert [(line.name, line.status) for line in (await waiting.finished()).standings] == [
        ("ann", "timed-out")
    ]
    with refused("room_full"):
        await room.sit()
    for each in racing, absent:
        await each.finished()
    await begin(racing, absent, waiting)
    assert list(waiting.progress) == ["ann", "bob", "late"]


async def test_bots_alone_race_only_on_the_hosts_word(sqlite_server):
    async with connect(sqlite_server.url) as host:
        room = await host.create(seats=1, countdown_s=0, time_limit_s=5, grade="any")
        await room.sit(False)
        await room.add_bot()
        assert room.view.phase == "lobby"
        await room.start()
        await room.finished()
        assert room.view.phase == "finished"


async def test_a_race_that_the_host_ends_is_no_win_on_a_profile(clocked, monkeypatch):
    async def known_seed(*kind):
        return SEED

    monkeypatch.setattr(clocked.node.pool, "take", known_seed)
    async with connect(clocked.url) as ann, connect(clocked.url) as bob:
        room, _ = await start_race(ann, bob)
        await play_all(room, WIN[:40])
        await room.end_race()
        assert (await room.finished()).winner == 0
        assert [(record.races, record.wins) for record in (await ann.profile()).records] == [(0, 0)]


async def test_a_spectator_has_enough_to_commentate(players):
    ann, bob, cy, eve = await players("ann", "bob", "cy", "eve")
    first, second, _ = await start_race(ann, bob, cy, seed=SEED, watching="live")
    seen = await eve.watch(first.watch_code)
    covered = seen.view.boards[0].face_down
    await play_all(first, WIN[:40])
    await play_all(second, WIN[:-1])
    await first.resign()
    await seen.until(lambda: "resigned" in [moment.kind for moment in seen.view.feed])
    leads = [moment.text for moment in seen.view.feed if moment.kind == "lead"]
    assert leads == [
        "ann took the lead with 1 home.",
        f"bob took the lead with {seen.progress['ann'] + 1} home.",
    ]
    assert len([moment for moment in seen.view.feed if (moment.kind, moment.seat) == ("pile", 1)]) > 3
    _, leader, idle = seen.view.boards
    assert (leader.face_down, leader.board.stock, idle.face_down, idle.moved_ms) == (0, 0, covered, 0)
    assert covered > 0 and leader.moved_ms >= seen.view.race.racers[1].timeline[-1]
    assert second.view.feed == []


async def test_the_best_public_race_has_live_scores_and_boards_that_wait_for_the_last_racer(clocked):
    async with connect(clocked.url) as ann, connect(clocked.url) as bob, connect(clocked.url) as eve:
        with refused("not_found", "No public race"):
            await eve.watch()
        racing, trailing = await start_race(ann, bob, seed=SEED, public=True, grace_s=100)
        await start_race(eve, public=True, grade="any")
        await clocked.skip(20)
        await play_all(racing, WIN)
        seen = await eve.watch()
        race, (leader, idle) = seen.view.race, seen.view.boards
        assert (race.id, race.racers[0].status, race.racers[0].home) == (racing.view.race.id, "won", 52)
        assert (leader.face_down, leader.board.stock) == (idle.face_down, idle.board.stock)
        assert leader.behind_since_ms >= 20_000 and idle.behind_since_ms is None
        assert {moment.kind for moment in seen.view.feed} == {"lead", "won"}
        await play_all(trailing, WIN[:-1])
        await seen.until(lambda: seen.view.boards[0].behind_since_ms is None)
        assert sum(seen.view.boards[0].board.home.values()) == 52
        assert ("pile", 0) in {(moment.kind, moment.seat) for moment in seen.view.feed}


async def test_live_boards_are_a_choice_that_racers_are_told_of_and_must_agree_to(players):
    ann, bob = await players("ann", "bob")
    hosting = await ann.create()
    joined = await bob.join(hosting.code)
    await hosting.configure(public=True)
    await joined.ready()
    assert (joined.view.settings.watching, joined.view.note) == ("delayed", None)
    await hosting.configure(watching="live")
    await joined.until(lambda: joined.view.note)
    assert "Boards are live" in joined.view.note and not joined.view.members[1].ready


async def test_a_race_with_live_boards_is_a_win_and_no_best_time(clocked, monkeypatch):
    async def known_seed(*kind):
        return SEED

    monkeypatch.setattr(clocked.node.pool, "take", known_seed)
    async with connect(clocked.url) as ann, connect(clocked.url) as bob:
        for wins, watching in enumerate(["live", "delayed"], 1):
            room, _ = await start_race(ann, bob, watching=watching, grace_s=0)
            await play_all(room, WIN)
            await room.finished()
            (record,) = (await ann.profile()).records
            assert (record.wins, record.best_ms is None) == (wins, watching == "live")


async def test_whoever_watches_a_tournaments_race_is_given_no_way_in(players):
    ann, bob, eve = await players("ann", "bob", "eve")
    cup = await ann.create_tournament(format="knockout", countdown_s=0)
    theirs = await bob.join_tournament(cup.code)
    await cup.join()
    await cup.start()
    room, _ = await asyncio.gather(cup.next_race(), theirs.next_race())
    await room.say(f"Enter at /t/{cup.code}, or sit at {room.code}")
    seen = await eve.watch(room.watch_code)
    assert seen.view.chat[0].text == "Enter at /t/······, or sit at ······"
    assert cup.code not in str(seen.view) and room.code not in str(seen.view)
