"""A slip, a stray key or a screen that changes under the fingers plays nothing that was not meant."""

import asyncio
import os
import subprocess
import sys

import pytest
from textual._xterm_parser import XTermParser

from impatience_client import connect
from impatience_client.terminal.ui.table import Spot
from tests.racing import game, play_all
from tests.terminal.driving import at_table, driven, moves_played
from tests.terminal.slow_link import SlowLink
from tests.terminal.typing_moves import boards_for, first_ambiguous

SEED, MOVES = game("won")  # 71 35 34 d w5 d w4 34 3f …
MARY_SEED, MARY_MOVES = game("won", "aunt-mary")


async def type_slowly(driver, keys):
    for key in keys:
        driver.type(key)
        await asyncio.sleep(0.14)


def send_bytes(driver, sequence):
    for event in XTermParser().feed(sequence):
        driver.app.post_message(event)


async def test_no_key_of_a_burst_is_played_after_a_refusal_whose_reason_stays(path, sqlite_server, bob):
    async with (
        SlowLink(sqlite_server.port, 0.2) as link,
        at_table(path, link.url, bob, seed=SEED) as (ann, theirs),
    ):
        await type_slowly(ann, "712fddd")
        await ann.sees(r"cannot go home before .* Not played: draw draw draw\.")
        await ann.shows("slip")
        await ann.press("escape", "3", "5")
        await ann.until(lambda: ann.room.view.n == 2)
        assert await moves_played(ann, theirs) == ["71", "35"]


@pytest.mark.parametrize("slip", ["refusal", "question"])
async def test_after_a_long_burst_the_way_on_is_said_in_full(path, url, bob, slip):
    keys, at = await first_ambiguous(bob, MARY_SEED, MARY_MOVES)
    async with at_table(path, url, bob, seed=MARY_SEED, variant="aunt-mary") as (ann, _):
        await play_all(ann.room, MARY_MOVES[:at])
        ann.type(("f" if slip == "refusal" else keys[at][:2]) + "d" * 20)
        await ann.sees(r"\s+".join(["draw", "…", "Pause", "to", "go", "on."]))


async def test_a_pause_ends_the_burst_and_the_reason_stays_until_the_next_move(path, url, bob, monkeypatch):
    monkeypatch.setattr("impatience_client.terminal.ui.keyboard.PAUSE_S", 0.1)
    async with at_table(path, url, bob, seed=SEED) as (ann, theirs):
        ann.type("2f")
        await ann.sees("cannot go home before")
        await ann.until(lambda: not ann.hand.burst.stopped)
        await ann.settled()
        assert "cannot go home before" in ann.text
        ann.type("71")
        await ann.misses("cannot go home before")
        await ann.until(lambda: ann.room.view.n == 1)
        assert await moves_played(ann, theirs) == ["71"]


@pytest.mark.parametrize("typed_ahead", [0, 1], ids=["asked at once", "asked by a refusal"])
async def test_the_question_of_which_group_waits(path, sqlite_server, bob, typed_ahead):
    keys, at = await first_ambiguous(bob, MARY_SEED, MARY_MOVES)
    async with (
        SlowLink(sqlite_server.port) as link,
        at_table(path, link.url, bob, seed=MARY_SEED, variant="aunt-mary") as (ann, theirs),
    ):
        await play_all(ann.room, MARY_MOVES[: at - typed_ahead])
        link.answering.clear()
        await ann.press(*keys[at - 1] * typed_ahead, *keys[at][:2], "d")
        link.answering.set()
        await ann.sees("Which group")
        await ann.pause()
        await ann.press("d", "d")
        await ann.pause()
        assert "Which group" in ann.text and "Not played: draw" in ann.text
        await ann.press(keys[at][2])
        await ann.until(lambda: ann.room.view.n == at + 1)
        assert await moves_played(ann, theirs) == MARY_MOVES[: at + 1]


async def test_chat_keeps_the_keyboard_as_a_race_starts(path, url, bob):
    theirs = await bob.create(countdown_s=0.2, seed=SEED)
    async with driven(path, url, lambda go: go.follow_invite(theirs.code)) as ann:
        await ann.sees("when you are ready")
        await ann.press("enter", "t")
        ann.type("good luck an")
        await theirs.ready()
        await ann.sees("home 0/52")
        ann.type("d do your worst")
        await ann.press("enter")
        await theirs.until(lambda: theirs.view.chat)
        assert theirs.view.chat[0].text == "good luck and do your worst"
        assert await moves_played(ann, theirs) == []


@pytest.mark.parametrize("sentence", ["six already", "x already", "quite a day", "good deal, sadly"])
async def test_talk_without_opening_the_chat_neither_resigns_nor_draws(path, url, bob, sentence):
    async with at_table(path, url, bob, seed=SEED) as (ann, theirs):
        ann.type(sentence)
        await ann.pilot.pause()
        await ann.room.say("after all that was typed")
        assert ann.room.status == "playing" and not ann.app.page.floats and "▶" not in ann.text
        assert await moves_played(ann, theirs) == []


async def test_caps_lock_changes_nothing_and_starting_over_asks(path, url):
    options = {"variant": "munger-reserve", "seed": SEED}
    async with driven(path, url, lambda go: go.practise(options)) as ann:
        await ann.sees("home 0/52")
        await ann.press("D", "R")
        await ann.until(lambda: ann.room.view.n == 1)
        assert ann.room.board.waste and ann.hand.held == Spot("r")
        await ann.press("O")
        await ann.sees("Start over")


async def test_a_french_keyboard_plays_unshifted_and_any_other_key_says_why_not(path, url, bob):
    async with at_table(path, url, bob, seed=SEED) as (ann, theirs):
        ann.type('è&"(é')
        await ann.sees("▲2▲")
        ann.type("ř")
        await ann.sees("The key ř does nothing here. Piles are 1 to 7")
        await ann.until(lambda: ann.room.view.n == 2)
        assert await moves_played(ann, theirs) == MOVES[:2]


async def test_under_kittys_protocol_shift_alone_is_no_key_and_backspace_deletes_with_it(path, url):
    async with driven(path, url) as ann:
        await ann.press("?")
        send_bytes(ann, "\x1b[57441;2u\x1b[57358u")
        await ann.pilot.pause()
        assert "any key closes this" in ann.text
        await ann.press("escape", "i", "A", "B", "C")
        send_bytes(ann, "\x1b[127;2u")
        await ann.sees("› AB ")


@pytest.mark.parametrize(
    ("variables", "expected"),
    [({"LANG": "C"}, False), ({"LANG": "C", "LC_CTYPE": "C.UTF-8"}, True), ({"LANG": "C.UTF-8"}, True)],
)
def test_the_look_does_not_depend_on_pythons_utf8_mode(variables, expected):
    program = "from impatience_client.terminal.ui.looks import locale_is_utf8; print(locale_is_utf8())"
    environment = {name: value for name, value in os.environ.items() if not name.startswith("LC_")}
    command = [sys.executable, "-X", "utf8", "-c", program]
    assert subprocess.check_output(command, env=environment | variables, text=True) == f"{expected}\n"


async def test_space_draws_after_undo_was_clicked(path, url, bob):
    async with at_table(path, url, bob, seed=SEED, undo=True) as (ann, theirs):
        await ann.press("7", "1")
        await ann.click("undo")
        await ann.press("space")
        await ann.until(lambda: ann.room.view.n == 3)
        assert await moves_played(ann, theirs) == ["71", "undo", "d"]


async def test_a_hint_can_be_followed_by_mouse_and_one_overtaken_by_a_move_never_shows(
    path, sqlite_server, bob
):
    async with (
        SlowLink(sqlite_server.port) as link,
        driven(path, link.url, lambda go: go.practise({"seed": SEED})) as ann,
    ):
        await ann.sees("home 0/52")
        link.answering.clear()
        await ann.press("i", "7", "1")
        link.answering.set()
        await ann.room.hint()
        await ann.pilot.pause()
        assert "Try:" not in ann.text and "Looking" not in ann.text
        await ann.press("i")
        source, target = (await ann.sees(r"Try: .* \(press (.) (.)\)")).groups()
        hinted = ann.app.page.scene.hinted_move
        await ann.click(Spot(source, int(hinted[3:] or 1)))
        await ann.click(Spot(target))
        await ann.until(lambda: ann.room.view.n == 2)
        assert ann.room.board == (await boards_for(bob, "munger", SEED, ["71", hinted]))[-1]


@pytest.mark.parametrize(
    ("key", "question"), [("x", "Resign?"), ("q", "Leave the race?"), ("ctrl+c", "Quit?")]
)
async def test_a_question_about_a_race_closes_when_it_ends(path, url, bob, key, question):
    async with at_table(path, url, bob, seed=SEED) as (ann, _):
        await ann.press(key)
        assert question in ann.text
        await ann.room.resign()
        await ann.until(lambda: question not in ann.text)


async def test_the_options_close_when_the_race_starts(path, url, bob):
    async with driven(path, url, lambda go: go.open_room({"seed": SEED, "countdown_s": 0})) as ann:
        await ann.sees("when you are ready")
        theirs = await bob.join(ann.room.code)
        await ann.press("enter", "o")
        await ann.sees("Room options")
        await theirs.ready()
        await ann.sees("home 0/52")


async def test_the_offer_to_resume_gives_way_to_the_result(path, url):
    async with connect(url) as rival:
        async with at_table(path, url, rival, seed=SEED) as (_, theirs):
            await theirs.resign()
        async with driven(path, url) as ann:
            await ann.sees("Resume your race")
            await ann.player._rooms[theirs.code].resign()
            await ann.sees("results")
            assert "Resume" not in ann.text
