"""Data as each released format wrote it must open whole. These files are never remade."""

import msgspec
import pytest

from impatience_client import connect
from impatience_server.data import Data, Locations
from impatience_server.features.registry import schemas
from impatience_server.live.directory import Directory
from impatience_server.room.rerun import faults
from tests.processes import run_server_command
from tests.stored.comparing import check_race_counts, differences
from tests.stored.loading import FORMAT_1, answers, load_redis, load_sqlite

TOKEN = "04c99f10bdbd1758.efa2ca9e465ce53483760006c91863c3026ef5ca2260692a"


async def test_format_1_keeps_its_race_in_progress_players_ratings_and_tables(tmp_path, start_server):
    load_sqlite(tmp_path, FORMAT_1 / "sqlite-short.sql")
    data = Data.at(Locations(data_dir=tmp_path), schemas())
    await data.open()
    room = await Directory(data.store, None).peek("KC9K3D")
    await data.close()
    racers = [(racer.member.name, len(racer.timeline), racer.status) for racer in room.race.racers]
    assert racers == [("ann", 6, "playing"), ("Fox", 0, "playing"), ("bob", 0, "resigned")]
    assert room.lobby.chat[0][1].text == "good luck"

    async with connect(start_server("--data-dir", tmp_path).url, token=TOKEN) as ann:
        assert (ann.name, ann.claimed) == ("ann", True)
        [leader, _] = (await ann.leaderboard()).players
        assert (leader.name, leader.rating, leader.races) == ("ann", 1605, 1)
        assert (await ann.daily_table(day="2026-12-25")).own.home == 1
        rated = await ann.replay("40269b620781a5f82b27")
        assert rated.race in [summary.race for summary in (await ann.profile()).recent]


async def check_lookups(url, then):
    async def ask(name, lookup, *arguments):
        async with connect(url, token=then["tokens"][name]) as player:
            return msgspec.to_builtins(await getattr(player, lookup)(*arguments))

    for sight, profile in then["profiles"].items():
        now = await ask(sight.split()[0], "profile", profile["player"]["id"])
        if sight.endswith("ann"):
            # The release counted a win on a known deal, and lost her next best time with the voided one.
            profile["records"][0] |= {"wins": 1, "best_race": then["races"]["rated"]}
            profile["records"][0]["best_ms"] = then["replays"]["rated"]["standings"][0]["home_ms"]
        async with connect(url, token=then["tokens"][sight.split()[-1]]) as owner:
            await check_race_counts(owner, profile)
        assert not differences(now, profile, sight), "\n".join(differences(now, profile, sight))
    for which, board in then["leaderboards"].items():
        assert not differences(await ask("eve", "leaderboard", *which.split()), board), which
    for name, race in then["races"].items():
        assert not differences(await ask("eve", "replay", race), then["replays"][name]), name
    assert not differences(await ask("ann", "daily_table", "munger", then["day"]), then["daily"])


async def check_open_rooms(url, then):
    """However long ago the release stopped, that time was an outage, and its races go on."""
    for name in "friends", "rated":
        was = then["rooms"][name]
        async with connect(url, token=then["tokens"][was["player"]]) as player:
            assert player.racing == was["code"]
            room = await player.join(was["code"])
            board = msgspec.to_builtins(room.board)
            assert board | {"moves": sorted(board["moves"])} == was["board"] | {
                "moves": sorted(was["board"]["moves"])
            }
            assert msgspec.to_builtins(room.view.settings) == was["settings"]
            assert await room.play("d") == ["d"]
            await room.resign()
        for other in {"friends": ["bob"], "rated": ["di"]}[name]:
            async with connect(url, token=then["tokens"][other]) as player:
                await (room := await player.join(was["code"])).resign()
                result = await room.finished()
                replay = await player.replay(result.race)
        assert result.rated == (name == "rated") and faults(replay) == []
        for run, (racer, _, moves, times_ms) in zip(replay.racers, was["runs"], strict=True):
            assert (run.name, run.moves[: len(moves)], run.times_ms[: len(moves)]) == (racer, moves, times_ms)


@pytest.mark.parametrize("source", ["sqlite", "redis and a file", "redis and a database", "export"])
async def test_format_1_answers_every_lookup_as_its_release_did(
    source, start_server, tmp_path, redis_url, postgres
):
    flags = ["--redis", redis_url] if "redis" in source else ["--data-dir", tmp_path]
    flags += ["--database", postgres.new_database()] if "database" in source else []
    flags += ["--database", f"sqlite:///{tmp_path}/lasting.sqlite3"] if "file" in source else []
    if source == "export":
        assert run_server_command("admin", "import", FORMAT_1 / "export.jsonl", *flags).returncode == 0
    else:
        load_redis(redis_url) if "redis" in source else load_sqlite(tmp_path)
    then, url = answers("sqlite" if source == "sqlite" else "redis"), start_server(*flags).url
    await check_lookups(url, then)
    if source != "export":
        await check_open_rooms(url, then)
