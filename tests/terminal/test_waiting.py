"""Each screen says what is being waited for, and offers only what will work."""

from msgspec import structs

from impatience_client import connect
from impatience_client.terminal.pages.room_form import RoomForm
from impatience_client.terminal.ui.lookups import once_available
from impatience_protocol.requests import RoomOptions
from tests.racing import game, start_race
from tests.terminal.driving import at_table, driven
from tests.terminal.slow_link import SlowLink

SEED, MOVES = game("won")


async def test_a_full_room_says_why_there_is_no_seat_and_offers_one_when_there_is(path, url, bob):
    theirs = await bob.create(seed=SEED)
    await theirs.add_bot()
    async with driven(path, url, lambda go: go.follow_invite(theirs.code)) as ann:
        await ann.sees("The room is full. You can watch until")
        assert "take a seat" not in ann.text
        await theirs.configure(seats=4, muted=True)
        await ann.sees("Press enter to take a seat")
        assert "talk" not in ann.text
        ann.type(["enter"])
        await ann.sees("when you are ready")
        ann.type(["enter"])
        await ann.sees("Waiting for bob to say ready")
        await theirs.ready()
        await ann.sees("Waiting for 1 more player, or for bob to start")


async def test_a_started_room_says_when_there_will_be_a_seat(path, url, bob):
    (theirs,) = await start_race(bob, seed=SEED)
    async with driven(path, url, lambda go: go.follow_invite(theirs.code)) as ann:
        await ann.sees("watching: no spoilers(.*\n)*.*You can watch until someone leaves")


async def test_someone_who_was_removed_is_offered_neither_a_seat_nor_the_chat(path, url, bob):
    theirs = await bob.create()
    async with driven(path, url, lambda go: go.follow_invite(f"(`{theirs.code}`).")) as ann:
        await ann.sees("when you are ready")
        await theirs.kick("ann")
        await ann.sees("Out of the room")
        ann.app.go.follow_invite(theirs.code, watching=True)
        await ann.sees("lobby(.*\n)*.*The host has removed you")
        assert "take a seat" not in ann.text and "talk" not in ann.text


async def test_hosting_again_opens_the_room_in_which_a_friend_waits(path, url, bob):
    async with driven(path, url, lambda go: go.open_room({})) as ann:
        await ann.sees("when you are ready")
        theirs = await bob.join(ann.room.code)
    async with driven(path, url, lambda go: go.open_room({})) as ann:
        await ann.sees(f"/r/{theirs.code}")


async def test_a_rival_who_never_says_ready_puts_the_player_back_in_the_queue(path, clocked):
    async with driven(path, clocked.url) as ann, connect(clocked.url, name="bob") as bob:
        ann.type("m")
        await once_available(bob.quick_match, print)
        await ann.sees("when you are ready")
        ann.type(["enter"])
        await ann.sees(r"Waiting for bob to say ready\. 0:\d\d left")
        await clocked.skip(60)
        await ann.sees("not everyone said ready in time .bob(.*\n)*.*Looking for a rival")
        async with connect(clocked.url, name="cy") as cy:
            await cy.quick_match()
            await ann.sees("lobby(.*\n)*.*cy")


async def test_a_matchs_deadlines_show_even_over_the_rules(path, clocked):
    async with driven(path, clocked.url) as ann, connect(clocked.url, name="bob") as bob:
        ann.type("m")
        theirs = await once_available(bob.quick_match, print)
        await ann.sees(r"The match is off in 0:\d\d")
        assert "remove" not in ann.text and "options" not in ann.text
        ann.type("?")
        await ann.sees(r"Say ready within 0:\d\d")
        await theirs.ready()
        await ann.room.ready()
        await ann.room.until(lambda: ann.room.view.race)
        await clocked.skip(ann.room.view.settings.countdown_s)
        await ann.sees(r"Make a move within 0:\d\d")
        await ann.pause()
        ann.type("?")
        await ann.sees(r"Move within 0:\d\d")
        await theirs.started()
        await theirs.play("d")
        await clocked.skip(60)
        ann.type(["escape"])
        await ann.sees("was called off.*\n.*ann made no move")


async def test_the_form_has_every_room_option_and_keeps_the_watching_that_it_showed(path, url):
    async with driven(path, url, lambda go: go.open_room({})) as ann:
        await ann.sees("when you are ready")
        before = ann.room.view.settings
        ann.type("o")
        await ann.sees("Watching .* delayed")
        form = ann.app.page
        assert isinstance(form, RoomForm)
        assert {*form.fields, "deal"} == RoomOptions.__annotations__.keys()  # a number as the seed is a deal
        ann.type(["down", "down", "down", "right", "enter"])
        await ann.until(lambda: ann.room.view.settings.public)
        assert ann.room.view.settings == structs.replace(before, public=True)


async def test_a_race_shows_each_ping_and_its_result_the_credit(path, sqlite_server, bob):
    async with (
        SlowLink(sqlite_server.port, 0.2) as link,
        at_table(path, link.url, bob, seed=SEED) as (ann, theirs),
    ):
        ping_ms = await ann.until(lambda: ann.room.view.pings_ms.get(ann.player.id))
        assert ping_ms >= 200
        await ann.sees(r"ann +0 *\n.*─ +(\d{3} ms|\d\.\d s)")
        ann.type("v")
        await ann.sees(f"/r/{theirs.watch_code}")
        ann.type(["escape"])
        for move in MOVES[:9]:
            await ann.room.play(move)
        await theirs.resign()
        await ann.room.resign()
        await ann.sees(r"1st +ann +1 +0:\d\d\.\d +9 +(\d+ ms|\d\.\d s)")
        assert "The times leave out each racer's credit for lag" in ann.text


async def test_a_result_names_the_outage_that_its_times_leave_out(path, clocked):
    async with connect(clocked.url, name="bob") as bob, at_table(path, clocked.url, bob, seed=SEED) as table:
        await clocked.skip(20, outage=True)
        for room in table[0].room, table[1]:
            await room.play("d")
            await room.resign()
        await table[0].sees(r"leave out \d\d\.\d s in which the server was out")
