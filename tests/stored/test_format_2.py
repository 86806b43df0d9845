"""Data as format 2 wrote it must open whole, from every store and from an export."""

import asyncio
import shutil
from contextlib import AsyncExitStack
from functools import reduce

import msgspec
import pytest

from impatience_client import connect, load_replay
from impatience_client.terminal.settings import SettingsFile
from impatience_server.room.rerun import faults
from tests.commands import admin
from tests.racing import begin, refused, score_one
from tests.stored.comparing import check_race_counts, differences, mark_practice
from tests.stored.loading import FORMAT_2, Format2

OVER = "finished", "cancelled"


async def as_counted_today(players, old, ask, answer):
    """Changes the release's answer where today's differs on purpose."""
    mark_practice(answer.get("recent", answer.get("races", [])), old.answers["races"]["daily practice"])
    if ask == "profile":
        del answer["racing"]  # which has ended by now
        [owner] = [player for player in players.values() if player.id == answer["player"]["id"]]
        await check_race_counts(owner, answer)
    if ask == "leaderboard":
        for line in filter(None, [*answer["players"], answer["own"]]):
            line["races"] -= old.walkovers(answer["variant"], line["player"])


async def check_lookups(players, old):
    found = []
    for lookup in old.lookups:
        ask = reduce(getattr, lookup["ask"].split("."), players[lookup["as"]])(*lookup["arguments"])
        if "refused" in lookup:
            with refused(lookup["refused"]):
                await ask
            continue
        if lookup["ask"] in ("profile", "history", "leaderboard"):
            await as_counted_today(players, old, lookup["ask"], lookup["answer"])
        name = f"{lookup['ask']}{lookup['arguments']} as {lookup['as']}"
        found += differences(msgspec.to_builtins(await ask), lookup["answer"], name)
    assert not found, "\n".join(found)


async def check_ways_in(url, then):
    for token, code in then["refused_tokens"].values():
        with refused(code):
            async with connect(url, token=token):
                pass
    async with connect(url, code=then["recovery_key"]) as ann:
        assert (ann.id, ann.name, ann.claimed) == (then["ids"]["ann"], "ann", True)
    async with connect(url) as stranger:
        for name in "ANN", "Late", "Zoë Łącka", "f\N{CYRILLIC SMALL LETTER A}y":
            with refused("name_taken"):
                await stranger.claim(name)
        await stranger.claim("ida")  # who deleted herself


async def check_tournaments(eve, then, titles):
    for title in titles:
        was = then["tournaments"][title]
        now = msgspec.to_builtins(await (await eve.watch_tournament(was["code"])).table())
        fields = "settings", "status", "organiser", "round", "entrants", "removed"
        lines = [{key: line[key] for key in line.keys() - {"note", "present"}} for line in was["standings"]]
        lines.sort(key=lambda line: not line["races"])  # the release also placed those who had not raced
        lines = [line | {"place": place if line["races"] else 0} for place, line in enumerate(lines, 1)]
        assert differences(now, {key: was[key] for key in fields} | {"standings": lines}, title) == []


async def return_to_races(players, then):
    """However long ago the release stopped, that time was an outage, and its races go on."""
    rooms = {}
    for title, was in then["rooms"].items():
        rooms[title] = [await players[name].join(was["code"]) for name in was["boards"]]
        for room, board in zip(rooms[title], was["boards"].values(), strict=True):
            assert (room.view.race.id, room.status) == (was["race"], "playing")
            assert differences(msgspec.to_builtins(room.board), board, title) == []
            assert await room.play("d") == ["d"]
    return rooms


async def end_races(rooms):
    results = {}
    for title, seats in rooms.items():
        for room in seats:
            await room.resign()
        results[title] = await seats[0].finished()
    return results


async def check_results(players, then, results):
    assert [title for title, result in results.items() if result.rated] == ["rated"]
    for title in "friendly", "rated":
        assert faults(await players["guest"].replay(results[title].race)) == []
    for name in "cy", "di":
        assert (await players[name].history()).races[0].race == results["rated"].race
    assert (await players["hal"].daily_table()).own.race == results["daily"].race
    [again] = await begin(await players["bob"].play_daily())
    await again.resign()
    assert (await again.finished()).commitment == results["daily"].commitment
    assert (await players["bob"].daily_table()).own.race == then["races"]["daily by bob"]


async def check_tournaments_go_on(players, then):
    async def seats(title, *names):
        return [await players[name].watch_tournament(then["tournaments"][title]["code"]) for name in names]

    rounds = await (await seats("running rounds", "ned"))[0].finished()
    assert [(line.name, line.scores) for line in rounds.standings] == [("ned", [2, 2]), ("oz", [1, 1])]

    [arena] = await seats("running arena", "sue")
    await arena.until(lambda: arena.view.standings[0].races == 2)
    assert [(line.name, line.points) for line in arena.view.standings] == [("sue", 4), ("tom", 0)]

    finalists = await seats("running knockout", "jo", "kit")
    final = await begin(*[await seat.next_race() for seat in finalists])
    await score_one(final[1])
    await end_races({"final": final})
    assert [line.name for line in (await finalists[0].finished()).standings][:2] == ["kit", "jo"]


@pytest.mark.parametrize("source", ["sqlite", "postgresql", "redis", "export"])
async def test_format_2_answers_as_its_release_did_and_play_goes_on(
    source, start_server, tmp_path, redis_url, postgres
):
    old = Format2("postgresql" if source == "export" else source)
    then, flags = old.answers, ["--data-dir", tmp_path / "data"]
    if source == "sqlite":
        for name in "impatience", "archive":
            old.load_sqlite(f"{name}.jsonl", tmp_path / "data" / f"{name}.sqlite3")
    elif source == "export":
        await admin("import", old.write_export(tmp_path / "export.jsonl"), *flags)
    else:
        old.load_redis(redis_url)
        flags += ["--redis", redis_url, "--database", database := postgres.new_database()]
        if source == "postgresql":
            old.load_postgresql(database)
    url = start_server(*flags).url

    async with AsyncExitStack() as stack:
        players = {
            name: await stack.enter_async_context(connect(url, token=token))
            for name, token in then["tokens"].items()
            if name != "ann's phone"
        }
        if source == "export":  # which held nothing that was in play
            over = [title for title, was in then["tournaments"].items() if was["status"] in OVER]
            await check_tournaments(players["eve"], then, over)
            await check_lookups(players, old)
        else:
            rooms = await return_to_races(players, then)
            await check_tournaments(players["eve"], then, then["tournaments"])
            assert [cup.code for cup in await players["eve"].tournaments()] == [
                cup["code"] for cup in then["listed"]
            ]
            await check_lookups(players, old)
            with refused("not_allowed", "muted"):
                await rooms["daily"][0].say("hello")
            results = await end_races(rooms)
            await asyncio.gather(
                check_results(players, then, results), check_tournaments_go_on(players, then)
            )
            assert "Evening arena: munger for 45 min, every 1440 min" in await admin("arenas", *flags)
    async with connect(url, token=then["tokens"]["ann's phone"]) as phone:
        assert phone.id == then["ids"]["ann"]
    await check_ways_in(url, then)


async def test_the_export_is_read_as_it_was_written(tmp_path):
    await admin("import", FORMAT_2 / "export.jsonl", "--data-dir", tmp_path)
    assert "Zoë Łącka" in await admin("player", "Zoë Łącka", "--data-dir", tmp_path)


def test_a_saved_replay_verifies():
    replay = load_replay(FORMAT_2 / "replay.json")
    assert (faults(replay), replay.standings[0].name, replay.standings[0].home) == ([], "ann", 52)


def test_settings_keep_their_choices_and_both_players(tmp_path):
    path = tmp_path / "settings.json"
    shutil.copy(FORMAT_2 / path.name, path)
    tokens = Format2("postgresql").answers["tokens"]
    first, second = SettingsFile(path), SettingsFile(path)
    values = first.values
    assert (values.server, values.variant, values.grade) == ("wss://cards.example.org", "aunt-mary", "medium")
    assert (values.bot, values.theme, values.glyphs, values.four_colours) == ("sharp", "night", "ascii", True)
    assert (first.identity.name, first.identity.new) == ("Zoë Łącka", False)
    assert first.identity.tokens == {"wss://cards.example.org": tokens["zoe"]}
    assert second.identity.tokens == {"ws://127.0.0.1:8765": tokens["bob"]}
