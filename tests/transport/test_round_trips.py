"""Lag, as the server measures it, and a race that its credit decides."""

from impatience_client import connect, dump_replay
from impatience_server.transport.websocket.round_trips import RoundTrips
from tests.processes import run_server_command
from tests.racing import game, play_all, start_race
from tests.terminal.slow_link import SlowLink


def test_one_slow_pong_and_one_that_was_not_asked_for_earn_nothing():
    trips = RoundTrips()
    for at, took in (0, 0.01), (1, 0.9), (2, 0.01):
        trips.pong(trips.ping(at), at + took)
    assert trips.ms == 10
    trips.ping(20)
    assert not any(trips.pong(b"mine", at) for at in (21, 22, 23))
    assert trips.ms == 10


def test_a_wobble_counts_for_credit_and_is_not_told_to_the_room():
    trips = RoundTrips()
    told = [trips.pong(trips.ping(0), took) for took in (0.1, 0.11, 0.11, 0.2, 0.2)]
    assert (told, trips.ms) == ([True, False, False, False, True], 200)


async def test_a_race_that_credit_decided_is_verified(sqlite_server, tmp_path):
    seed, moves = game("won")
    async with (
        SlowLink(sqlite_server.port, 0.25) as link,
        connect(sqlite_server.url, name="near") as near,
        connect(link.url, name="far") as far,
    ):
        ours, theirs = await start_race(near, far, seed=seed)
        await ours.until(lambda: ours.view.pings_ms.get(far.id, 0) >= 250)
        looked_at = [number for number, move in enumerate(moves) if move == "d"][:10]
        for start, end in zip([-1, *looked_at], [*looked_at, len(moves) - 2], strict=True):
            await play_all(theirs, moves[start + 1 : end + 1])
        await play_all(ours, moves)
        await theirs.play(moves[-1])
        result = await ours.finished()
        first, second = result.standings
        assert (first.name, result.winner) == ("far", first.seat)
        assert first.home_ms + first.credit_ms > second.home_ms + second.credit_ms
        replay = await near.replay(result.race)

    saved = tmp_path / "saved.json"
    saved.write_bytes(dump_replay(replay))
    assert run_server_command("verify", saved).returncode == 0
