import json
from pathlib import Path

import pytest

from impatience_client import dump_replay, load_replay
from impatience_protocol.errors import Refused
from impatience_server.room.rerun import faults
from tests.processes import run_server_command
from tests.racing import game, play_all, start_race

VERSION_1 = Path(__file__).parents[1] / "stored" / "format-1" / "replay.json"


def altered(tmp_path, change):
    document = json.loads(VERSION_1.read_bytes())
    change(document)
    (tmp_path / "race.json").write_text(json.dumps(document))
    return tmp_path / "race.json"


async def test_a_race_just_saved_verifies(players, tmp_path):
    seed, moves = game("won")
    ann, bob = await players("ann", "bob")
    first, second = await start_race(ann, bob, seed=seed, undo=True)
    await play_all(first, moves)
    await play_all(second, [*moves[:30], "undo"])
    await second.resign()
    (tmp_path / "race.json").write_bytes(dump_replay(await ann.replay((await first.finished()).race)))
    done = run_server_command("verify", tmp_path / "race.json")
    assert (done.returncode, done.stdout[:9]) == (0, "Verified:")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_saved_again_by_an_editor_is_the_same_replay(tmp_path, encoding):
    text = json.dumps(json.loads(VERSION_1.read_bytes()), indent="\t", ensure_ascii=False, sort_keys=True)
    (tmp_path / "race.json").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert load_replay(tmp_path / "race.json") == load_replay(VERSION_1)
    assert faults(load_replay(VERSION_1)) == []


def test_text_that_is_not_unicode_is_named_and_not_guessed_at(tmp_path):
    text = json.dumps(json.loads(VERSION_1.read_bytes()), ensure_ascii=False)
    for data, cause in (
        (text.encode("cp1252"), "not UTF-8"),
        (text.replace("ë", r"\ud800").encode(), "damaged"),
    ):
        (tmp_path / "race.json").write_bytes(data)
        with pytest.raises(Refused, match=cause):
            load_replay(tmp_path / "race.json")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda d: d["racers"][0]["moves"].__setitem__(4, "11"), "Move 5 of Zoë (11) is illegal"),
        (lambda d: d["racers"][0]["moves"].__setitem__(0, "sweep"), "Move 1 of Zoë"),
        (lambda d: d.update(commitment="0" * 64), "The commitment is wrong"),
        (lambda d: d["standings"][1].update(place=1), "The standing of bob is wrong: place is 1"),
        (lambda d: d["standings"][1].update(status="won"), "status is won"),
        (lambda d: d["standings"][1].update(home=52), "home is 52"),
        (lambda d: d["standings"].reverse(), "best to worst"),
        (lambda d: d.update(undo=False), "house rule"),
    ],
)
def test_what_is_wrong_is_named(tmp_path, change, words):
    assert words in " ".join(faults(load_replay(altered(tmp_path, change))))


def test_a_wrong_replay_fails_the_command(tmp_path):
    done = run_server_command("verify", altered(tmp_path, lambda d: d.update(commitment="0")))
    assert (done.returncode, done.stderr) == (1, "The commitment is wrong: it is not that of the seed.\n")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (VERSION_1.read_bytes()[:300], "cut short"),
        (b"", "is empty"),
        (b"\x89PNG\r\n", "not an Impatience replay"),
        (b'{"name": "other"}', "not an Impatience replay"),
        (b"[" * 100_000, "not an Impatience replay"),
        (b'{"format": "impatience-replay", "version": 2}', "Update Impatience"),
        (b'{"format": "impatience-replay", "version": 1}', "missing required field"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_is_no_replay_gets_a_clear_message(tmp_path, content, words):
    (tmp_path / "race.json").write_bytes(content)
    with pytest.raises(Refused, match=words):
        load_replay(tmp_path / "race.json")
