"""Around the race: home, lobby, watching, results and replays."""

from rich.cells import cell_len

from impatience_client import connect, load_replay
from tests.racing import game, play_all, start_race
from tests.terminal.driving import at_table, driven
from tests.terminal.typing_moves import keys_for

SEED, MOVES = game("won")


async def test_home_lists_public_rooms_live_and_joins_or_watches_one(path, clocked):
    url = clocked.url
    async with driven(path, url) as ann, connect(url, name="bob") as bob:
        await ann.sees("None just now")
        theirs = await bob.create(public=True, seats=3, variant="aunt-mary")
        await ann.sees("Aunt Mary +1/3 +open +bob")
        await ann.sees("2 online")
        await ann.shows("home")
        await ann.press("tab", "w")
        await theirs.until(lambda: theirs.view.spectators == 1)
        await ann.sees("You are watching")
        await ann.press("enter")
        await theirs.until(lambda: "ann" in theirs.progress)


async def test_the_form_opens_a_room_whose_host_runs_the_lobby(path, url, bob):
    async with driven(path, url) as ann:
        await ann.press("h", "right", "down", "right")
        await ann.shows("room-form")
        await ann.press("enter")
        link = (await ann.sees(r"impatience join (\S+)"))[1]
        theirs = await bob.join(link)
        assert (theirs.view.settings.variant, theirs.view.settings.seats) == ("aunt-mary", 3)
        await ann.press("b", "down", "enter", "t")
        ann.type("ready? q")
        await ann.press("enter")
        await ann.sees(r"ann: ready\? q")
        await ann.shows("lobby")
        await ann.press("c", "i")
        assert ann.app.clipboard == link
        assert theirs.code not in ann.text and theirs.watch_code in ann.text
        await ann.press("o", "end", "right", "enter")
        await theirs.until(lambda: theirs.view.settings.muted)
        await ann.sees("chat muted.*(\n.*)+Seats:")
        await ann.press("p", "enter")
        await ann.sees("Remove them")
        await ann.press("end", "enter")
        assert "Remove bob?" in ann.text and not theirs.removed
        await ann.press("y")
        await ann.until(lambda: theirs.removed)


async def test_a_wrong_code_gets_a_sentence_and_being_removed_a_reason(path, url, bob):
    theirs = await bob.create()
    async with driven(path, url) as ann:
        ann.type("iAAAAAA")
        await ann.press("enter")
        await ann.sees("No room has that code")
        await ann.press("escape")
        ann.type(f"i{theirs.code.lower()}")
        await ann.press("enter")
        await ann.sees("when you are ready")
        await theirs.kick("ann")
        await ann.sees("Out of the room")


async def test_awkward_names_and_chat_stay_text_and_break_no_layout(path, url):
    async with (
        connect(url, name="[/x]漢字😀\u202e\x1b[31m[@click=q]") as eve,
        at_table(path, url, eve, seed=SEED) as (ann, theirs),
    ):
        await theirs.say("[b]bold?[/b] \x1b[2J " + "漢👍🏽" * 20)
        await ann.sees(r"\[b\]bold\?\[/b\]")
        await theirs.resign()
        await ann.room.resign()
        await ann.sees(r"1st +\[/x\]漢字😀")
        for y in range(24):
            row = ann.app.query_one("Display").render_line(y).text
            assert cell_len(row) == 80 and row.isprintable()


async def test_a_spectator_sees_boards_side_by_side_and_can_follow_the_leader(path, url, bob):
    async with connect(url, name="cy") as cy:
        slow, fast = await start_race(bob, cy, seed=SEED, watching="live")
        async with driven(path, url, lambda go: go.follow_invite(slow.watch_code)) as ann:
            await ann.sees("watching: live")
            await play_all(fast, MOVES[:30])
            await ann.sees(f"cy +{fast.progress['cy']}")
            await ann.until(lambda: ann.room.boards["cy"] == fast.board and "cy took the lead" in ann.text)
            await ann.press("l")
            assert ann.text.count("/52") == 1 and f"home {fast.progress['cy']}/52" in ann.text
            await ann.press("a")
            await ann.shows("watch", columns=57)
            await slow.resign()
            await ann.sees("bob resigned")


async def test_a_board_that_is_behind_says_so_until_it_has_caught_up(path, clocked):
    async with connect(clocked.url, name="bob") as bob, connect(clocked.url, name="cy") as cy:
        slow, fast = await start_race(bob, cy, seed=SEED)
        await play_all(fast, MOVES[:30])
        await clocked.skip(40)
        async with driven(path, clocked.url, lambda go: go.follow_invite(slow.watch_code)) as ann:
            await ann.sees(r"cy +\d\d s behind")
            await ann.press("s")
            await ann.sees(r"home down stock(.*\n)*.*cy .* \d\d s behind")
            await slow.resign()
            await ann.until(lambda: ann.room.boards["cy"] == fast.board and "behind" not in ann.text)


async def test_with_no_race_on_watching_plays_a_recent_one_as_a_replay(path, clocked, monkeypatch):
    async def known_seed(*kind):
        return SEED

    monkeypatch.setattr(clocked.node.pool, "take", known_seed)
    async with connect(clocked.url, name="bob") as bob, connect(clocked.url, name="cy") as cy:
        room, _ = await start_race(bob, cy, public=True, grace_s=0)
        await play_all(room, MOVES)
        await room.finished()
        async with driven(path, clocked.url, lambda go: go.watch_best()) as ann:
            await ann.sees(f"replay of bob, as no race is on(.*\n)*.*move {len(MOVES)}/")


async def test_where_only_progress_may_be_watched_a_chart_stands_in_for_the_boards(path, url, bob):
    (theirs,) = await start_race(bob, seed=SEED, watching="progress")
    async with driven(path, url, lambda go: go.follow_invite(theirs.watch_code)) as ann:
        await ann.sees("cards home over time")
        assert "♠" not in ann.text


async def test_results_check_the_seed_keep_the_series_score_and_offer_a_rematch(path, url, bob):
    async with at_table(path, url, bob, seed=SEED, first_to=2) as (ann, theirs):
        await theirs.resign()
        ann.type("".join(await keys_for(bob, "munger", SEED, MOVES)) + "ddw3s")
        await ann.sees("You win!")
        for told in (f"Seed {SEED}", "First to 2: ann 1, bob 0", "cards home over time"):
            assert told in ann.text
        await ann.sees(r"1st +ann +52 +0:\d\d\.\d +117 .*solved")
        await theirs.rematch()
        await ann.sees("Ready for a rematch: bob")
        await ann.press("n")
        await ann.sees("home 0/52")


async def test_a_lost_game_is_reviewed_saved_replayed_and_won_in_hindsight(path, url, bob, tmp_path):
    async with at_table(path, url, bob, seed=SEED) as (ann, theirs):
        await play_all(ann.room, MOVES[:100])
        await play_all(theirs, MOVES)
        await ann.room.resign()
        await ann.sees("could still be won")
        await ann.press("e")
        saved = load_replay(tmp_path / (await ann.sees(r"impatience replay (\S+)"))[1])
        assert [len(run.moves) for run in saved.racers] == [117, 100]

        await ann.press("v")
        await ann.sees("replay of ann")
        await ann.press("right", "right", "left", "]")
        await ann.sees("move 11/100")
        await ann.press("5")
        await ann.sees("move 50/100")
        await ann.press("r")
        await ann.sees("No move lost this game")
        await ann.sees("what each move cost")
        await ann.press("tab")
        await ann.sees(r"gained on bob\s+10 of 38 turned .* [+-]\d+\.\d s")
        await ann.press("q")
        await ann.sees("move 100/100")
        await ann.press("s", "2")
        beside = await ann.sees(r"ann +move 20 at .* bob +move (\d+) at")
        boards = await bob.positions(saved, MOVES[:20])
        hidden = [board.stock + str(board.piles).count("??") for board in boards]
        assert int(beside[1]) == hidden.index(hidden[20])
        await ann.press("s")
        await ann.press("r")
        await ann.sees("Munger  review")
        await ann.press("w")
        await ann.sees("how ann could have won")
        await ann.press("+", "+", "+", "space")
        await ann.sees("home 52/52")
        await ann.press("down")
        await ann.sees("replay of bob")


async def test_the_results_and_replay_screens(path, url, bob):
    async with at_table(path, url, bob, seed=SEED) as (ann, theirs):
        await play_all(ann.room, MOVES[:5])
        await theirs.resign()
        await ann.room.resign()
        await ann.sees("could still be won")
        await ann.shows("results")
        await ann.press("v")
        await ann.sees("replay of ann")
        await ann.press("right", "right", "right", "right")
        await ann.shows("replay")


async def test_a_beat_my_time_link_races_the_ghost(path, url, bob, tmp_path):
    async with at_table(path, url, bob, seed=SEED) as (ann, theirs):
        await theirs.resign()
        await play_all(ann.room, MOVES)
        await ann.sees("You win!")
        await ann.press("g")
        link = (await ann.sees(r"http\S+/ghost/\S+"))[0]
    async with driven(tmp_path / "other.json", url, lambda go: go.follow_invite(link), name="cy") as cy:
        await cy.sees(r"ann \[ghost\]")
        await cy.press("enter")
        await cy.sees("build down in alternating colours")


async def test_a_rival_is_challenged_from_the_results_by_a_key(path, url, bob):
    async with at_table(path, url, bob, seed=SEED) as (ann, theirs):
        await theirs.resign()
        await play_all(ann.room, MOVES[:9])
        await ann.room.resign()
        await ann.sees("You win")
        await ann.press("down", "a")
        await ann.sees("You have one try at this deal")
