"""Holds and caps, which the other tests' servers have lifted."""

import asyncio
from dataclasses import replace

import pytest

from impatience_client import connect
from impatience_server.limits import Limits
from tests.commands import admin
from tests.faults.witness import eventually
from tests.features.test_quick_match import match, rated_start
from tests.racing import game, play_all, refused
from tests.records.histories import rating, sign_up, won_race

SEED, WIN = game("won")


@pytest.fixture
async def trio(clocked, monkeypatch):
    async def known_seed(*_):
        return SEED

    monkeypatch.setattr(clocked.node.pool, "take", known_seed)
    clocked.node.limits = replace(Limits(), messages_per_s=10**6, rooms_per_connection=100)
    async with (
        connect(clocked.url, name="ann") as ann,
        connect(clocked.url, name="bob") as bob,
        connect(clocked.url, name="cy") as cy,
    ):
        yield ann, bob, cy


async def race(clocked, winner, loser, moves, losers_moves=("d",), slowly=True):
    """Their standings, in that order."""
    rooms = await rated_start(clocked, winner, loser)
    plays = list(zip(rooms, (moves, losers_moves), strict=True))
    for room, some in plays:  # before the skip, which leaves little time for a first move
        await play_all(room, some[:1])
    await clocked.skip(15 * slowly)
    for room, some in plays:
        await play_all(room, some[1:])
        await room.resign()
    result = await rooms[0].finished()
    return [next(s for s in result.standings if s.player == player.id) for player in (winner, loser)]


def until_home(cards):
    return WIN[: [n for n, move in enumerate(WIN) if move.endswith("f")][cards - 1] + 1]


async def test_a_programs_win_is_held_and_flagged_until_it_is_released(clocked, trio, tmp_path):
    ann, bob, _ = trio
    fast, slow = await race(clocked, ann, bob, WIN, slowly=False)
    assert (fast.held, fast.rating, slow.held, slow.rating) == (True, None, False, None)
    assert "moderator releases" in fast.note and "costs nothing" in slow.note
    profile = await ann.profile()
    assert (profile.records[0].wins, profile.records[0].best_ms, profile.recent[0].held) == (0, None, True)
    assert (await ann.leaderboard()).players == (await ann.leaderboard(by="time")).players == []
    assert f"{len(WIN)} commands" in await admin("reports", "--data-dir", tmp_path)

    await admin("release", profile.recent[0].race, "--data-dir", tmp_path)
    assert [(p.name, p.rating) for p in (await ann.leaderboard()).players] == [("ann", 1605), ("bob", 1395)]
    assert len((await ann.leaderboard(by="time")).players) == 1
    assert await admin("reports", "--json", "--data-dir", tmp_path) == "[]\n"
    assert "no such held" in await admin(
        "release", profile.recent[0].race, "--data-dir", tmp_path, fails=True
    )


async def test_a_held_run_that_lost_still_loses(clocked, trio):
    ann, bob, _ = trio
    honest, fast = await rated_start(clocked, ann, bob)
    await honest.play(WIN[0])
    await play_all(fast, WIN[:-1])
    await fast.resign()
    await clocked.skip(60)
    await play_all(honest, WIN[1:])
    first, second = (await honest.finished()).standings
    assert (first.held, first.rating.after, second.held, second.rating.after) == (False, 1605, True, 1395)


async def test_repeats_send_a_player_to_the_programs_queue(clocked, trio):
    ann, bob, cy = trio
    for rival in bob, cy, bob:
        await race(clocked, ann, rival, WIN, slowly=False)
    async with connect(clocked.url, bot=True) as program:
        room, _ = await match(ann, program)
    assert (room.view.settings.rated, "were held" in ann.notices[-1]) == (False, True)


async def test_a_held_daily_attempt_enters_no_table_and_a_ban_takes_another_off(clocked, trio, tmp_path):
    ann, bob, _ = trio
    races = []
    for player, wait_s in (ann, 0), (bob, 60):
        room = await player.play_daily()
        await room.ready()
        await room.until(lambda room=room: room.view.race)
        await clocked.skip(3 + wait_s)
        await room.started()
        await play_all(room, WIN)
        races.append((await room.finished()).race)
    table = await ann.daily_table(race=races[0])
    assert ([entry.name for entry in table.players], "faster than" in table.standing) == (["bob"], True)
    for arguments, entrants in (
        (["ban", bob.id], 0),
        (["unban", bob.id], 1),
        (["void", "--player", bob.id], 0),
    ):
        await admin(*arguments, "--data-dir", tmp_path)
        assert (await ann.daily_table()).entrants == entrants


async def test_walkovers_gain_nothing_and_only_three_matches_a_day_are_rated(clocked, trio):
    ann, bob, _ = trio
    for _ in range(3):
        winner, loser = await race(clocked, ann, bob, until_home(1))
        assert (winner.rating.after, "barely played" in winner.note) == (1500, True)
        assert loser.rating.after < loser.rating.before
    for room in await rated_start(clocked, ann, bob):
        assert (room.view.settings.rated, "3 rated races" in room.view.note) == (False, True)
        await room.resign()
    await clocked.skip(86_400)
    winner, _ = await race(clocked, ann, bob, WIN)
    assert winner.rating.after > 1500  # a solve counts, whatever the rival did


async def test_a_win_over_someone_who_played_counts(clocked, trio):
    winner, _ = await race(clocked, *trio[:2], until_home(20), until_home(15))
    assert (winner.rating.after, winner.note) == (1605, None)


@pytest.mark.parametrize(
    ("stake", "rivals", "is_provisional"),
    [("hollow", 1, True), ("hollow", 11, True), ("full", 3, True), ("full", 4, False)],
)
async def test_an_established_rating_takes_real_races_against_several(clocked, stake, rivals, is_provisional):
    ann, *others = await sign_up(clocked.data, "ann", *["rival"] * rivals)
    for number in range(11):
        won = won_race(ann, others[number % rivals], rated=True)
        won.least_rivals = Limits().least_rivals
        if stake == "hollow":
            won.idle, won.replay.standings[0].home = [1], 5
        await clocked.data.recorder.record(won)
    earned = await rating(clocked.data, ann)
    assert (earned.provisional, earned.points == 1500) == (is_provisional, stake == "hollow")


async def test_quitting_before_an_absent_rival_moves_still_loses(clocked, trio):
    ann, bob, _ = trio
    quitter, idle = await rated_start(clocked, ann, bob)
    await quitter.resign()
    await clocked.skip(21)
    changes = {s.name: s.rating and s.rating.after for s in (await idle.finished()).standings}
    assert changes == {"ann": 1395, "bob": None}


@pytest.mark.parametrize("leaves", [True, False])
async def test_failing_to_confirm_twice_keeps_a_player_out_of_the_queue(clocked, trio, leaves):
    ann, bob, cy = trio
    for _ in range(2):
        keen, idle = await match(ann, bob)
        await keen.ready()
        await (idle.leave() if leaves else clocked.skip(31))
        await ann.until(lambda: ann.requeue)
    with refused("not_allowed", "did not show up for 2"):
        await bob.quick_match()
    assert len(await match(ann, cy)) == 2


async def test_blocked_players_are_not_matched(clocked, trio):
    ann, bob, cy = trio
    matchmaker = clocked.node.features["matchmaking"].matchmaker
    waiting = {ann: asyncio.create_task(ann.quick_match())}
    await eventually(lambda: ann.id in matchmaker.waiters)
    await ann.block(bob.id)
    await eventually(lambda: matchmaker.waiters[ann.id].ticket.blocked)
    waiting[bob] = asyncio.create_task(bob.quick_match())
    await eventually(lambda: bob.id in matchmaker.waiters)
    await matchmaker.look()
    room = await cy.quick_match()
    assert {member.name for member in room.view.members} == {"ann", "cy"}
    await waiting[ann]
    waiting[bob].cancel()


async def test_a_block_made_in_another_tab_while_entering_the_queue_is_heeded(clocked, trio, monkeypatch):
    ann, bob, _ = trio
    waiters = clocked.node.features["matchmaking"].matchmaker.waiters
    async with connect(clocked.url, token=ann.token) as tab:

        async def block_meanwhile(*_):
            await tab.block(bob.id)
            await eventually(lambda: all(caller._blocked for caller in clocked.node.connections.of(ann.id)))

        monkeypatch.setattr(
            "impatience_server.features.matchmaking.matchmaker.check_may_queue", block_meanwhile
        )
        waiting = asyncio.create_task(ann.quick_match())
        await eventually(lambda: ann.id in waiters and waiters[ann.id].ticket.blocked == (bob.id,))
        waiting.cancel()


async def test_a_ban_hides_the_leader_for_its_time_and_one_command_undoes_the_harm(
    clocked, trio, tmp_path, monkeypatch
):
    monkeypatch.setattr("impatience_server.features.moderation.actions._VOIDS_AT_ONCE", 2)
    ann, bob, cy = trio
    for rival in bob, cy, bob:
        await race(clocked, ann, rival, WIN)
    await admin("ban", ann.id, "--for", "3d", "--data-dir", tmp_path)
    board = await cy.leaderboard()
    assert ([p.name for p in board.players], board.own.rank) == (["cy", "bob"], 1)
    assert (await cy.leaderboard(by="time")).players == []
    await clocked.skip(4 * 86_400)
    assert (await cy.leaderboard()).players[0].name == "ann"
    assert "won 2 of 2" in await admin("player", ann.id, "--data-dir", tmp_path)
    await admin("void", "--player", ann.id, "--data-dir", tmp_path)
    assert [(await rating(clocked.data, p)).points for p in trio] == [1500] * 3
