"""Data as each released format wrote it must open whole. These files are never remade."""

import sqlite3
from contextlib import closing
from pathlib import Path

from impatience_client import connect
from impatience_server.rooms.directory import Directory
from impatience_server.store.opening import choose_store, open_store

TOKEN = "04c99f10bdbd1758.efa2ca9e465ce53483760006c91863c3026ef5ca2260692a"


async def test_format_1_keeps_its_race_in_progress_players_ratings_and_tables(tmp_path, start_server):
    with closing(sqlite3.connect(tmp_path / "impatience.sqlite3")) as database, database:
        database.executescript((Path(__file__).parent / "format-1.sql").read_text())
        database.execute("UPDATE logs SET expires_at_ms = 9e15")
        database.execute("UPDATE records SET expires_at_ms = NULL")

    store = choose_store(None, tmp_path)
    await open_store(store)
    room = await Directory(store, None).peek("KC9K3D")
    await store.close()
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
