from dataclasses import replace

import pytest

from impatience_client import connect
from impatience_server.features.advice import trials
from impatience_server.features.trials.averages import average_ms
from tests.commands import admin
from tests.racing import game, play_all, refused

SEED, WIN = game("won")


@pytest.mark.parametrize(
    ("times_ms", "average"),
    [([9, 1, 2, 3, 4, 50], 3), ([1, 2, None, 3, 4], 3), ([1, None, None, 3, 4], None), ([1, 2, 3, 4], None)],
)
def test_an_average_drops_the_best_and_the_worst_and_bears_one_failure(times_ms, average):
    assert average_ms(times_ms, 5) == average


async def test_trials_set_best_times_enter_the_tables_and_count_failures(clocked, monkeypatch, tmp_path):
    async def known_seed(*_):
        return SEED

    async def run(room, moves, seconds):
        await room.ready()
        await room.until(lambda: room.view.phase == "countdown")
        await clocked.skip(3 + seconds)
        await room.started()
        with refused("not_allowed"):
            await room.hint()
        await play_all(room, moves)
        await room.resign()
        return await room.finished()

    async def fastest(by):
        table = await ann.leaderboard(by=by)
        assert table.own == next(iter(table.players), None)
        return [(leader.name, leader.best_race) for leader in table.players]

    monkeypatch.setattr(clocked.node.pool, "take", known_seed)
    clocked.node.limits = replace(clocked.node.limits, least_pace_ms=1000)
    async with connect(clocked.url, name="ann") as ann, connect(clocked.url, bot=True) as program:
        room = await ann.time_trial()
        held, best, given_up = (
            await run(room, WIN, 0),
            await run(room, WIN, 300),
            await run(room, "d" * 12, 0),
        )
        await run(await program.time_trial(), WIN, 0)
        assert held.standings[0].held and given_up.mode == "time trial"
        assert await fastest("time") == await fastest("week") == [("ann", best.race)]
        assert await fastest("rating") == []

        await trials.judge_waiting(clocked.node, clocked.node.features["advice"]._analyst)
        profile = await ann.profile()
        [record] = profile.trials
        assert (record.tried, record.solved, record.average_5_ms) == (2, 1, None)
        assert [(trial.race, trial.ms) for trial in record.trend] == [
            (best.race, profile.records[0].best_ms),
            (given_up.race, None),
        ]
        assert record.trend[1].mistakes == len((await room.review()).mistakes) > 0

        await admin("release", held.race, "--data-dir", tmp_path)
        assert await fastest("time") == [("ann", held.race)]
        await clocked.skip(7 * 86_400)
        later = await run(await ann.time_trial(), WIN, 400)
        assert (await fastest("time"), await fastest("week")) == ([("ann", held.race)], [("ann", later.race)])


async def test_the_weeks_table_is_read_on_each_database(players):
    [ann] = await players("ann")
    assert (await ann.leaderboard("aunt-mary-strict", "week")).players == []
