"""Reporting, blocking, a host's powers, and being told that a race does not count."""

import json
from dataclasses import replace

from impatience_client import connect
from impatience_client.terminal.pages.room.verdict import notes
from impatience_protocol.views import Result, Standing
from tests.commands import admin
from tests.racing import game, play_all
from tests.terminal.driving import at_table, driven, result_taken_as_seen

SEED, MOVES = game("won")


async def test_a_host_mutes_and_removes_a_spectator_mid_race_and_undoes_both(path, url, bob):
    options = {"seats": 1, "seed": SEED, "countdown_s": 0}
    async with driven(path, url, lambda go: go.open_room(options)) as ann:
        await ann.sees("when you are ready")
        await ann.press("enter")
        await ann.sees("home 0/52")
        theirs = await bob.watch(ann.room.code)
        await ann.room.resign()
        await theirs.say("boo")
        await ann.sees("bob: boo.*\n.*n play again")
        await ann.press("n")
        await ann.sees("x resign")
        for item, holds in [
            ("Mute them", lambda view: view.silenced),
            ("Let them talk", lambda view: not view.silenced),
            ("Remove them", lambda view: view.removed and theirs.removed),
            ("Let them back", lambda view: not view.removed),
        ]:
            await ann.press("p")
            await ann.choose("bob  ", item)
            if item == "Remove them":
                assert "Remove bob?" in ann.text and not theirs.removed
                await ann.press("y")
            await ann.until(lambda holds=holds: holds(ann.room.view))
        for item in "Lock the seats", "Mute the whole chat":
            await ann.press("p")
            await ann.choose(item)
        await ann.until(lambda: ann.room.view.settings.locked and ann.room.view.settings.muted)
        assert ann.room.status == "playing" and ann.room.view.n == 0
        await ann.press("p")
        await ann.choose("End the race now")
        await ann.press("y")
        await ann.sees("results")


async def test_a_player_is_blocked_from_the_race_and_unblocked_from_the_profile(path, url, bob):
    async with at_table(path, url, bob, seed=SEED) as (ann, theirs):
        await theirs.say("boo")
        await ann.sees("bob: boo")
        await ann.press("p", "enter")
        await ann.sees("Block them")
        assert "Mute them" not in ann.text and "Remove" not in ann.text
        await ann.choose("Block them")
        await ann.misses("bob: boo")
        ann.app.go.identity()
        await ann.choose("whom I have blocked", "▸ bob")
        await ann.sees("bob: boo")
        assert await ann.player.blocked() == []


async def test_a_name_in_a_replay_leads_to_a_report_with_its_race_and_to_a_profile(path, clocked):
    async with connect(clocked.url, name="bob") as bob, at_table(path, clocked.url, bob, seed=SEED) as table:
        ann, theirs = table
        await play_all(theirs, MOVES[:9])
        for room in theirs, ann.room:
            await room.resign()
        await ann.sees("You came 2nd")
        await ann.press("up", "v")
        await ann.sees("replay of bob")
        await ann.press("p")
        await ann.choose("Report them")
        await ann.press("down", *"too quick?", "enter")
        await ann.sees("The moderators have your report")
        (report,) = json.loads(await admin("reports", "--json", "--data-dir", path.parent))
        assert (report["player"]["name"], report["reason"], report["text"]) == (
            "bob",
            "cheating",
            "too quick?",
        )
        assert report["race"] == theirs.view.result.race
        await ann.press("p")
        await ann.choose("See their profile")
        await ann.sees(r"bob \(a guest\)(.*\n)*.*1st of 2 .* ann(.*\n)*.*r report, block")


async def test_a_player_is_told_of_a_hold_and_beforehand_that_a_repeat_match_is_unrated(
    path, clocked, monkeypatch
):
    async def known_seed(*_):
        return SEED

    monkeypatch.setattr(clocked.node.pool, "take", known_seed)
    clocked.node.limits = replace(clocked.node.limits, least_pace_ms=1000, rated_per_pair=1)
    async with driven(path, clocked.url) as ann, connect(clocked.url, name="bob") as bob:
        await ann.press("m")
        theirs = await bob.quick_match()
        await ann.sees("when you are ready")
        for room in theirs, ann.room:
            await room.ready()
        await theirs.until(lambda: theirs.view.race)
        await clocked.skip(theirs.view.settings.countdown_s)
        await ann.sees("x resign")
        await theirs.started()
        await theirs.play("d")
        await play_all(ann.room, MOVES)
        await theirs.resign()
        await ann.sees("Your run is held(.*\n)*.*ann .* held(.*\n)*.*ann: This run was faster")
        await result_taken_as_seen(ann, clocked)
        await ann.press("m")
        await theirs.leave()
        await bob.quick_match()
        await ann.sees("lobby(.*\n)*.*Unrated: you two")
        assert "Invite" not in ann.text
        await ann.press("q")
        await ann.sees("held +52 home")
        await admin("release", theirs.view.result.race, "--data-dir", path.parent)
        await ann.press("y")
        await ann.sees("b race best")
        await ann.press("b")
        await ann.choose("Munger in 0:")
        await ann.sees(r"ann \[ghost\]")


def test_a_duel_shows_both_racers_notes():
    ann = Standing(0, "a", "ann", "person", 1, 52, 90, "won", 99, [], held=True, note="Too fast.")
    bob = Standing(1, "b", "bob", "person", 2, 0, 0, "resigned", 0, [], note="It costs nothing.")
    result = Result("race", "munger", "", "", [ann, bob], winner=0)
    assert notes(result, bob, bob) == ["ann: Too fast.", "bob: It costs nothing."]
