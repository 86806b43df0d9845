"""Organising, entering and following a tournament, and watching a crowd."""

import re
import time
from contextlib import AsyncExitStack
from datetime import UTC, datetime
from pathlib import Path

import pytest

from impatience_client import Refused, connect
from impatience_client.terminal.local_time import moment_in_words, parse_moment
from impatience_client.terminal.pages.tournament.bracket import Bracket
from impatience_client.terminal.ui.canvas import Canvas
from impatience_client.terminal.ui.looks import Looks
from impatience_protocol.tournaments import Side, Stage, Tie, TournamentOptions
from tests.racing import game, play_all, start_race
from tests.terminal.driving import driven, matches_snapshot, text_of

SEED, MOVES = game("won")
BRISK = {"countdown_s": 0, "break_s": 0, "grade": "any"}


@pytest.fixture
async def crowd(url):
    async with AsyncExitStack() as stack:

        async def connect_all(*names):
            return [await stack.enter_async_context(connect(url, name=name)) for name in names]

        yield connect_all


async def begin(*cups):
    rooms = [await cup.next_race() for cup in cups]
    for room in rooms:
        await room.ready()
    return rooms


async def test_one_link_takes_a_player_through_every_round_and_back_after_a_crash(path, url, bob):
    theirs = await bob.create_tournament(rounds=2, title="Club night", **BRISK)
    await theirs.join()
    async with driven(path, url, lambda go: go.follow_invite(f"{bob.site}/t/{theirs.code}")) as ann:
        await ann.sees("Club night  2 entered, run by bob(.*\n)*.*You are in")
        assert "o organise" not in ann.text
        await theirs.start()
        await ann.sees(r"Round 1 of 2 is on(.*\n)*.*You sit it out in 0:\d\d")
        await ann.press("enter")
        (room,) = await begin(theirs)
        await ann.sees("x resign")
        await room.started()
    async with driven(path, url) as ann:
        await ann.sees("Resume your race")
        await ann.press("y")
        for each in room, ann.room:
            await each.resign()
        await ann.sees("Round 2 of 2 is on(.*\n)*.*when you are ready")
        await ann.press("enter")
        (room,) = await begin(theirs)
        await ann.sees("x resign")
        await room.started()
        for each in room, ann.room:
            await each.resign()
        await theirs.finished()
        await ann.sees("enter table")
        assert "rematch" not in ann.text
        await ann.press("enter")
        await ann.sees(r"ann +2 +1 1(.*\n)*.*You came")
        await ann.press("y", "e")
        saved = Path((await ann.sees(r"Saved as (\S+)"))[1]).read_text()
        assert (
            saved == ann.app.clipboard + "\n" and "ann" in saved and f"/t/{theirs.view.watch_code}" in saved
        )
        await ann.press("q", "y")
        await ann.sees(r"Last tournament: \dnd of 2|Last tournament: 1st of 2")
        await ann.press("t")
        await ann.choose("Club night")
        await ann.sees("You came")


async def test_an_organiser_runs_a_knockout_without_racing(path, url, crowd):
    async with driven(path, url) as ann:
        await ann.press("t")
        await ann.choose("Organise one")
        assert ann.app.page.all_fields.keys() == TournamentOptions.__annotations__.keys()
        ann.app.page.all_fields["countdown_s"].value = 0
        await ann.press("right")
        assert "Best of" in ann.text and "Rounds" not in ann.text
        await ann.press("down", "down", "down", *"soon", "enter")
        await ann.sees("That is not a time")
        await ann.press("ctrl+u", *"+90", "enter")
        link = (await ann.sees(r"impatience join (\S+)"))[1]
        cups = [await player.join_tournament(link) for player in await crowd("bob", "cy", "di", "eve")]
        assert moment_in_words(cups[0].view.settings.starts_at_ms) in ann.text
        await ann.sees("Entered: 4")
        await ann.press("end", "p")
        await ann.choose("Remove them")
        await ann.press("y")
        await ann.sees("Entered: 3")
        await ann.press("s")
        await ann.sees("Bracket(.*\n)*.*bye")
        for items, holds in [
            (["Pause"], lambda view: view.status == "paused"),
            (["Resume"], lambda view: view.status == "running"),
            (["Let a removed", "▸ eve"], lambda view: not view.removed),
        ]:
            await ann.press("o")
            await ann.choose(*items)
            await ann.until(lambda holds=holds: holds(ann.app.go.cup.view))
        room, _ = await begin(*cups[1:3])
        await room.started()
        await ann.until(lambda: "end_round" in ann.app.go.cup.you.can)
        await ann.press("o")
        await ann.choose("End this round")
        await ann.press("y")
        assert (await room.finished()).standings[0].status == "timed-out"
        await ann.press("o")
        await ann.choose("Cancel the")
        await ann.press("y")
        assert (await cups[0].finished()).status == "cancelled"


async def test_one_link_follows_a_tournament_from_race_to_race(path, url, crowd, monkeypatch):
    monkeypatch.setattr("impatience_client.terminal.pages.tournament.auto_join.LINGER_S", 0)
    bob, cy = await crowd("bob", "cy")
    theirs = await bob.create_tournament(rounds=2, **BRISK)
    cups = [await player.join_tournament(theirs.code) for player in (bob, cy)]
    async with driven(path, url, lambda go: go.follow_invite(theirs.code, watching=True)) as ann:
        await ann.sees("taken to the best race")
        await theirs.start()
        for number in 1, 2:
            rooms = await begin(*cups)
            await ann.sees(f"watching: .*(.*\n)*.*Round {number} of 2 is on")
            for room in rooms:
                await room.started()
                await room.resign()
        await ann.sees("Table(.*\n)*.*copy results")
        assert theirs.view.entrants == 2


async def test_in_an_arena_whoever_has_ended_is_taken_to_a_new_rival_at_once(path, url, crowd):
    bob, cy = await crowd("bob", "cy")
    theirs = await bob.create_tournament(format="arena", **BRISK)
    await theirs.join()
    async with driven(path, url, lambda go: go.follow_invite(theirs.code)) as ann:
        await ann.sees("You are in")
        await theirs.start()
        await ann.sees("when you are ready")
        await ann.press("enter")
        (room,) = await begin(theirs)
        await ann.sees("x resign")
        await room.started()
        await cy.join_tournament(theirs.code)
        await ann.press("x", "y")
        await ann.sees("lobby(.*\n)*.*│ cy ")
        assert room.status == "playing"


async def test_an_entrant_is_called_from_the_home_screen_and_keeps_what_they_are_typing(path, url, bob):
    theirs = await bob.create_tournament(rounds=2, **BRISK)
    await theirs.join()
    async with driven(path, url, lambda go: go.follow_invite(theirs.code)) as ann:
        await ann.sees(f"To watch +\\S+/t/{theirs.view.watch_code}(.*\n)*.*You are in")
        await ann.press("q")
        await ann.sees("You stay entered")
        await theirs.start()
        await ann.sees("Seats:")
        assert "when you are ready" in ann.text
        await ann.press("enter")
        (room,) = await begin(theirs)
        await ann.sees("x resign")
        await ann.press("x", "y")
        await ann.until(lambda: ann.room.status == "resigned")
        await ann.press("t", *"half a li")
        await room.started()
        await room.resign()
        await ann.until(lambda: ann.app.go.cup.view.round == 2)
        assert ann.room.code == room.code and ann.app.page.takes_text
        await ann.press(*"ne", "enter")
        await room.until(lambda: [line.text for line in room.view.chat] == ["half a line"])
        await ann.sees("Round 2 of 2 is on(.*\n)*.*when you are ready")


async def test_the_front_page_has_the_next_arena_and_the_best_race(path, clocked):
    async with connect(clocked.url, name="bob") as bob, connect(clocked.url, name="cy") as cy:
        room, _ = await start_race(bob, cy, seed=SEED, public=True)
        at_ms = room.now_ms + 600_000
        await bob.create_tournament(format="arena", public=True, starts_at_ms=at_ms)
        async with driven(path, clocked.url) as ann:
            await ann.sees(f"a  Arena {re.escape(moment_in_words(at_ms))}, 0 .*\n.*v  Watch bob, cy")
            await ann.press("v")
            await ann.sees("left  watching: no spoilers")
            await ann.press("q", "a")
            await ann.sees("enter take part")
            await ann.press("enter")
            await ann.sees("You are in")


async def test_eight_racers_are_followed_at_80_by_24(path, url, crowd):
    racers = await crowd(*(f"A rather long name {n}" for n in range(8)))
    rooms = await start_race(*racers, seed=SEED, watching="live")
    async with driven(path, url, lambda go: go.follow_invite(rooms[0].watch_code)) as ann:
        await ann.sees("home down stock")
        await play_all(rooms[5], MOVES[:12])
        await rooms[2].resign()
        hidden = sum(pile.count("??") for pile in rooms[5].board.piles)
        await ann.sees(rf" 1 A rather long…5 +1 +{hidden} +{rooms[5].board.stock} ")
        await ann.sees("name 5 took the lead(.*\n)*.*name 2 resigned")
        assert all(f"long…{number}" in ann.text for number in range(8))
        await ann.press("a")
        assert ann.text.count("/52") == 2


async def test_a_host_without_a_seat_starts_with_those_who_are_ready(path, url, crowd):
    options = {"seed": SEED, "countdown_s": 0, "seats": 3}
    async with driven(path, url, lambda go: go.open_room(options, seated=False)) as ann:
        await ann.sees("Seats: 0 of 3(.*\n)*.*no seat")
        keen, late = [await player.join(ann.room.code) for player in await crowd("bob", "cy")]
        await keen.ready()
        await ann.sees("✓ ready(.*\n)*.*s start")
        await ann.press("s")
        await ann.sees("Not ready: cy.")
        await ann.press("y")
        await ann.sees("watching: no spoilers")
        assert list(ann.room.progress) == ["bob"] and late.view.seat is None


async def test_a_latecomer_has_a_seat_for_the_next_race(path, url, bob):
    theirs = await bob.create(seed=SEED, countdown_s=0, seats=3)
    await theirs.ready()
    await theirs.start()
    await theirs.started()
    async with driven(path, url, lambda go: go.follow_invite(theirs.code)) as ann:
        await ann.sees("You have a seat for the next race")
        await theirs.resign()
        await ann.sees("n play again|n rematch")


@pytest.mark.parametrize("ascii_only", [False, True])
def test_a_bracket_of_sixteen_fits_80_by_24_and_a_larger_one_opens_at_the_players_tie(ascii_only):
    def drawn(players):
        sides = [Side(f"p{n}", f"player {n}", n, 0) for n in range(1, players + 1)]
        ties = [Tie(sides[at : at + 2]) for at in range(0, players, 2)]
        stages = [Stage("First", ties)]
        while len(stages[-1].ties) > 1:
            stages.append(Stage("Next", [Tie([None, None]) for _ in stages[-1].ties[::2]]))
        ties[0].winner, sides[1].wins, stages[1].ties[0].sides[0] = 1, 2, sides[1]
        canvas = Canvas(76, 17, Looks(ascii=ascii_only))
        Bracket("p50").draw(canvas, canvas.area, stages)
        return text_of(canvas)

    assert "player 50" in drawn(64) and "player 2 " not in drawn(64)
    if ascii_only:
        assert "?" not in drawn(16) and drawn(16).isascii()
    else:
        matches_snapshot("bracket", drawn(16))


def test_times_are_typed_and_shown_in_this_machines_zone():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        now = datetime(2031, 3, 29, 21, 0)  # the clocks go forward that night
        at_ms, soon_ms = parse_moment("20:30", now), parse_moment("+15", now)
        shown = [moment_in_words(moment, now) for moment in (soon_ms, at_ms, at_ms + 7 * 86_400_000)]
        with pytest.raises(Refused, match="has passed"):
            parse_moment("2031-03-29 20:59", now)
    time.tzset()
    assert datetime.fromtimestamp(at_ms / 1000, UTC) == datetime(2031, 3, 30, 18, 30, tzinfo=UTC)
    assert shown == ["21:15 CET", "Sun 20:30 CEST", "2031-04-06 20:30 CEST"]


async def test_a_league_is_raced_from_my_events_and_leads_to_its_replays(path, url, bob):
    async with driven(path, url) as ann:
        await ann.sees("Race a bot")
        theirs = await bob.challenge((await ann.app.login.ready()).id, title="Tea", **BRISK)
        await ann.sees("My events: 1(.*\n)*.*bob has challenged you")
        await ann.press("u")
        await ann.choose("Tea")
        await ann.sees("enter race")
        await ann.press("enter")
        await ann.sees(f"Send this to friends: .*/t/{theirs.code}")
        await ann.press("enter")
        await ann.sees("x resign")
        await ann.room.resign()
        await ann.sees("You are 1st of 1(.*\n)*.*enter table")
        await theirs.end_round()
        await ann.press("enter")
        await ann.sees("ann has won")
        await ann.press("tab")
        await ann.sees("Round 1 of 1(.*\n)*.*enter replay")
        await ann.press("q", "q", "c")
        await ann.sees("Send this to friends")
