import asyncio

import pytest

import impatience_seeds
from impatience_client import Refused, connect
from impatience_protocol.notation import commitment
from impatience_server.engine.rules.board import deal
from impatience_server.engine.rules.endings import sweep
from impatience_server.engine.rules.variants import VARIANTS
from impatience_server.engine.solver.grading import prove
from impatience_server.room.rerun import positions
from tests.racing import begin, game, play_all, refused, start_race

SEED, WIN = game("won")


@pytest.mark.parametrize("variant", VARIANTS)
async def test_a_whole_race_with_a_spectator(players, variant):
    ann, bob, eve = await players("ann", "bob", "eve")
    chosen = impatience_seeds.lookup(variant, 417)
    first, second = await start_race(ann, bob, variant=variant, deal=417, watching="live")
    watched = await eve.watch(first.code)
    assert first.board == second.board == deal(VARIANTS[variant], chosen.seed).view()
    assert first.commitment == commitment(chosen.seed)
    assert first.view.settings.known_deal

    await play_all(first, chosen.solution)
    assert first.status == "won"
    await second.until(lambda: second.progress == {"ann": 52, "bob": 0})
    await watched.until(lambda: watched.boards["ann"] == first.board)
    await second.resign()

    result = await watched.finished()
    assert result == await first.finished() == await second.finished()
    assert result.seed == chosen.seed
    assert [(s.name, s.place, s.home, s.status) for s in result.standings] == [
        ("ann", 1, 52, "won"),
        ("bob", 2, 0, "resigned"),
    ]
    assert second.view.race.racers[0].timeline == result.standings[0].timeline
    assert (await eve.replay(result.race)).racers[0].moves == list(chosen.solution)


async def test_two_last_racers_may_end_at_once_on_different_nodes(players):
    seed, moves = game("stuck")
    rooms = await start_race(*await players("ann", "bob"), seed=seed)
    await asyncio.gather(*(play_all(room, moves) for room in rooms))
    assert [[s.status for s in (await room.finished()).standings] for room in rooms] == [["stuck"] * 2] * 2


async def test_32_racers(players):
    rooms = await start_race(*await players(*["ann"] * 32), seed=SEED)
    await asyncio.gather(*(play_all(room, WIN) for room in rooms))
    standings = (await rooms[0].finished()).standings
    assert len({standing.name for standing in standings if standing.status == "won"}) == 32


async def test_a_refusal_cancels_the_moves_sent_behind_it(players):
    [room] = await start_race(*await players("ann"), seed=SEED)
    outcomes = await asyncio.gather(*map(room.play, ["d", "11", "d", "d"]), return_exceptions=True)
    assert [o.code if isinstance(o, Refused) else o for o in outcomes] == [
        ["d"],
        "illegal_move",
        *["cancelled"] * 2,
    ]
    await room.play("d")
    assert (room.view.n, room.board.stock) == (2, 22)


async def test_a_malformed_command_leaves_the_moves_before_it_standing(players):
    [room] = await start_race(*await players("ann"), seed=SEED)
    first, second = await asyncio.gather(room.play("d"), room.play("x" * 17), return_exceptions=True)
    assert (first, second.code) == (["d"], "malformed")
    assert await room.play("d") == ["d"]


async def test_a_racer_whose_seat_has_lapsed_still_gets_the_result(clocked, monkeypatch):
    async with connect(clocked.url, name="ann") as ann, connect(clocked.url, name="bob") as bob:
        host, guest = await start_race(ann, bob, seed=SEED)
        await host.configure(locked=True)
        network_is_back, attach = asyncio.Event(), bob._connection._attach

        async def attach_later(url):
            await network_is_back.wait()
            await attach(url)

        monkeypatch.setattr(bob._connection, "_attach", attach_later)
        bob._connection.redial()
        await host.resign()
        await host.until(lambda: host.view.away)
        await clocked.skip(61)
        await host.until(lambda: len(host.view.members) == 1)
        network_is_back.set()
        assert await guest.finished() == await host.finished()


async def test_a_sweep_is_one_command_recorded_as_ordinary_moves(players):
    [ann] = await players("ann")
    [room] = await start_race(ann, seed=SEED)
    boards = list(positions("munger", SEED, WIN))
    step = next(step for step, board in enumerate(boards) if len(sweep(board)) > 2)
    await play_all(room, WIN[:step])
    swept = await room.sweep()
    assert (swept, room.view.n) == (sweep(boards[step]), step + 1)
    await room.resign()
    assert (await ann.replay((await room.finished()).race)).racers[0].moves == WIN[:step] + swept


async def test_the_countdown_and_the_time_limit_need_no_player_to_act(players):
    rooms = await start_race(*await players("ann", "bob"), grade="any", countdown_s=0.2, time_limit_s=0.2)
    assert [standing.status for standing in (await rooms[1].finished()).standings] == ["timed-out"] * 2
    with refused("out_of_turn", "time ran out"):
        await rooms[0].play("d")


async def test_a_rematch_is_on_a_fresh_secret_deal_of_the_rooms_grade(players):
    rooms = await start_race(*await players("ann", "bob"), seed=SEED)
    seeds = []
    for _ in range(3):
        for room in rooms:
            await room.resign()
        seeds += {(await room.finished()).seed for room in rooms}
        await begin(*rooms)
    assert not rooms[0].view.settings.known_deal
    assert len(set(seeds)) == 3
    assert all(len(seed) == 32 and prove(VARIANTS["munger"], seed, "easy") for seed in seeds[1:])


async def test_bots_are_marked_and_finish_at_once_when_nobody_else_is_left(players):
    [ann] = await players("ann")
    room = await ann.create(seats=3, countdown_s=0, deal=1)
    await room.add_bot("sharp")
    await room.add_bot("gentle")
    await begin(room)
    await room.resign()
    replay = await ann.replay((await room.finished()).race)
    assert [run.kind for run in replay.racers] == ["person", "bot", "bot"]
    sharp, gentle = (run.times_ms[20] for run in replay.racers[1:])
    assert 10_000 < sharp < gentle


async def test_hints_are_for_solo_practice_and_a_review_names_the_losing_move(players):
    ann, bob = await players("ann", "bob")
    shared, _ = await start_race(ann, bob, deal=1)
    with refused("not_allowed"):
        await shared.hint()
    [room] = await start_race(ann, deal=1, undo=True)
    hint = await room.hint()
    assert (hint.verdict, hint.move in room.board.moves) == ("winnable", True)
    await play_all(room, ["d", "undo", *impatience_seeds.lookup("munger", 1).solution[:-5]])
    await room.resign()
    replay = await ann.replay((await room.finished()).race)
    review = await ann.review(replay, 0)
    assert (review.winnable_after, review.lost_after) == (len(replay.racers[0].moves), None)
    boards = await ann.positions(replay, replay.racers[0].moves + review.line)
    assert sum(boards[-1].home.values()) == 52


async def test_a_series_keeps_score_alternates_games_and_starts_again(players):
    rooms = ann, bob = await start_race(*await players("ann", "bob"), first_to=2, alternate=True, deal=1)
    played = []
    for winner, loser in (ann, bob), (bob, ann), (ann, bob):
        variant = ann.view.race.variant
        played.append((variant, ann.view.series_winner))
        await play_all(winner, impatience_seeds.lookup(variant, 1).solution)
        await loser.resign()
        await asyncio.gather(ann.finished(), bob.finished())
        score = [member.wins for member in ann.view.members], ann.view.series_winner
        await ann.configure(deal=1)
        await begin(*rooms)
    assert played == [("munger", None), ("aunt-mary", None), ("munger", None)]
    assert score == ([2, 1], "ann")
    assert [member.wins for member in ann.view.members] == [0, 0]


async def test_a_ghost_replays_a_run_at_its_own_times(players):
    ann, bob = await players("ann", "bob")
    [room] = await start_race(ann, seed=SEED)
    await play_all(room, WIN)
    run = await room.finished()
    [chase] = await begin(await bob.join(f"{ann.site}/ghost/{run.race}/0"))
    await chase.until(lambda: chase.progress["ann (ghost)"] == 52)
    await chase.resign()
    result = await chase.finished()
    assert (result.seed, result.rated, result.standings[0].kind) == (SEED, False, "ghost")
    assert result.standings[0].timeline == run.standings[0].timeline


async def test_a_racer_who_stays_away_times_out_and_the_race_is_kept(clocked):
    async with connect(clocked.url, name="ann") as ann:
        async with connect(clocked.url, name="bob") as bob:
            room, _ = await start_race(ann, bob, seed=SEED)
        await room.until(lambda: room.view.away == [bob.id])
        await room.resign()
        await clocked.skip(61)
        result = await room.finished()
        assert [standing.status for standing in result.standings] == ["resigned", "timed-out"]
        await clocked.skip(31 * 60)
        with refused("no_such_room", "idle"):
            await room.until(lambda: False)
        with refused("no_such_room"):
            await ann.join(room.code)
        assert (await ann.replay(result.race)).seed == SEED
