import json
import stat

import pytest

from impatience_client import connect
from impatience_client.terminal.settings import SettingsFile
from tests.terminal.driving import driven
from tests.terminal.slow_link import SlowLink


def test_settings_come_back_and_only_their_owner_can_read_them(path):
    first = SettingsFile(path)
    first.change(theme="paper")
    first.keep_token("ws://one", "secret")
    first.close()
    again = SettingsFile(path)
    assert (again.values.theme, again.identity.tokens) == ("paper", {"ws://one": "secret"})
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_two_open_terminals_are_two_players_and_lose_none_of_each_others_changes(path):
    first, second = SettingsFile(path), SettingsFile(path)
    first.keep_token("ws://one", "a")
    second.keep_token("ws://one", "b")
    first.change(theme="night")
    assert [player["tokens"]["ws://one"] for player in json.loads(path.read_text())["players"]] == ["a", "b"]
    first.close()
    assert SettingsFile(path).identity.tokens == {"ws://one": "a"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"version": 1, "players": [', "damaged"),
        (b'{"players": [{"tokens": []}]}', "tokens"),
        (b'{"players": [{"name": "Zo\xeb"}]}', "not UTF-8"),
        (b"\xff\xfe\x00", "damaged"),
        (b"[" * 100_000, "damaged"),
        (b'{"version": 2, "more": 1}', "newer"),
    ],
    ids=["cut", "shape", "encoding", "binary", "deep", "newer"],
)
def test_a_file_that_cannot_be_read_is_named_and_left_intact(path, content, cause):
    path.write_bytes(content)
    settings = SettingsFile(path)
    settings.change(theme="night")
    assert str(path) in settings.last_error and cause in settings.last_error
    assert (settings.values.theme, path.read_bytes()) == ("night", content)


def test_an_empty_file_has_nothing_to_lose_and_is_written(path):
    path.touch()
    SettingsFile(path).change(theme="night")
    assert json.loads(path.read_text())["theme"] == "night"


def test_a_bad_field_is_named_and_costs_nothing_else(path):
    player = {"name": "x" * 99, "tokens": {"ws://one": "a", "ws://two": 2}}
    path.write_text(json.dumps({"grade": " Hard", "theme": "mauve", "tehme": 1, "players": [player]}))
    settings = SettingsFile(path)
    assert (settings.values.grade, settings.values.theme) == ("hard", "felt")
    assert (settings.last_error, settings.identity.tokens) == (None, {"ws://one": "a"})
    for named in "theme (one of felt, night", "tehme", "ws://two", "name":
        assert named in settings.warning
    settings.keep_token("ws://three", "c")
    saved = json.loads(path.read_text())
    assert (saved["theme"], saved["tehme"]) == ("mauve", 1)
    assert saved["players"] == [player | {"tokens": player["tokens"] | {"ws://three": "c"}}]


async def test_the_app_tells_of_a_damaged_file_and_plays_on(path, url):
    path.write_text("{")
    async with driven(path, url) as ann:
        await ann.sees("The settings file")
        await ann.press("enter", "p")
        await ann.sees("home 0/52")
    assert path.read_text() == "{"


async def test_a_token_is_kept_for_its_server_and_sent_to_no_other(path, sqlite_server):
    ids = []
    async with SlowLink(sqlite_server.port) as link:  # another address, which would know the token
        for server in sqlite_server.url, link.url, sqlite_server.url:
            async with driven(path, server) as ann:
                ids.append(ann.player.id)
    assert ids[0] == ids[2] != ids[1]


async def test_a_forgotten_token_makes_a_new_player_and_says_so(path, url):
    path.write_text(json.dumps({"players": [{"tokens": {url: "long-gone"}}]}))
    async with driven(path, url) as ann:
        await ann.sees("no longer knows your token")
    async with connect(url, token=json.loads(path.read_text())["players"][0]["tokens"][url]) as same:
        assert same.id == ann.player.id


async def test_name_and_looks_are_changed_in_the_form_and_remembered(path, url):
    async with driven(path, url) as ann:
        await ann.press("s")
        ann.type("ie?")
        await ann.press("down", "down", "right", "down", "right", "down", "left", "enter")
        await ann.sees(r"annie\? on")
        assert ann.text.isascii() and ann.app.canvas.looks.theme == "night"
    async with driven(path, url, name=None) as ann:
        await ann.sees(r"annie\? on")
        assert ann.text.isascii() and ann.app.canvas.looks.four_colours
