import asyncio

from impatience_client import Room, connect
from impatience_server.room.due import LOBBY_EVENTS
from tests.racing import begin, refused, start_race


def names(room):
    return [member.name for member in room.view.members]


async def test_of_20_rushing_for_the_last_seat_exactly_one_gets_it(players):
    host, *crowd = await players(*(f"p{number}" for number in range(21)))
    room = await host.create(seats=2)
    outcomes = await asyncio.gather(*(player.join(room.code) for player in crowd), return_exceptions=True)
    [winner] = [p.name for p, outcome in zip(crowd, outcomes, strict=True) if isinstance(outcome, Room)]
    assert [outcome.code for outcome in outcomes if not isinstance(outcome, Room)] == ["room_full"] * 19
    await room.until(lambda: names(room) == ["p0", winner])


async def test_a_code_may_be_typed_loosely_and_names_are_made_unique(players):
    ann, twin = await players("Ann", "ＡＮＮ\x1b")
    code = (await ann.create()).code
    assert names(await twin.join(f" {code[:3].lower()}-{code[3:]} ")) == ["Ann", "ＡＮＮ (2)"]
    with refused("no_such_room", "No room has that code"):
        await twin.join("AAAAAA")


async def test_the_host_starts_with_empty_seats_once_all_present_are_ready(players):
    ann, bob, cy = await players("ann", "bob", "cy")
    host = await ann.create(seats=5, countdown_s=0, grade="any")
    guest = await bob.join(host.code)
    with refused("out_of_turn", "bob"):
        await host.start()
    await guest.ready()
    with refused("not_host"):
        await guest.start()
    await host.start()
    await guest.started()
    for attempt in cy.join(host.code), host.kick("bob"), host.configure(variant="aunt-mary"), host.add_bot():
        with refused("out_of_turn"):
            await attempt


async def test_changing_the_terms_takes_back_ready(players):
    ann, bob = await players("ann", "bob")
    host = await ann.create()
    await (await bob.join(host.code)).ready()
    await host.configure(variant="aunt-mary")
    assert [member.ready for member in host.view.members] == [False, False]
    with refused("not_allowed", "2 seats are taken"):
        await host.configure(seats=1)
    with refused("not_found", "1 to"):
        await host.configure(deal=10**6)


async def test_the_host_kicks_locks_and_mutes(players):
    ann, bob, cy = await players("ann", "bob", "cy")
    host = await ann.create(seats=4)
    guest = await bob.join(host.code)
    await guest.say("[/x] \x1b[2J hi")
    await host.until(lambda: [(line.name, line.text) for line in host.view.chat] == [("bob", "[/x] [2J hi")])
    await host.configure(muted=True, locked=True)
    with refused("not_allowed", "muted"):
        await guest.say("hello")
    with refused("room_locked"):
        await cy.join(host.code)
    await host.kick("BOB")
    with refused("no_such_room", "removed you"):
        await guest.started()
    await host.configure(locked=False)
    with refused("not_allowed", "removed you"):
        await bob.join(host.code)


async def test_leaving_mid_race_resigns_and_passes_the_hosts_role_on(players):
    ann, bob = await players("ann", "bob")
    host, guest = await start_race(ann, bob, grade="any")
    await host.leave()
    await guest.until(lambda: guest.view.host == bob.id)
    assert [racer.status for racer in guest.view.race.racers] == ["resigned", "playing"]


async def test_the_watch_code_gives_neither_a_seat_nor_a_voice_nor_the_rooms_code(players):
    ann, eve = await players("ann", "eve")
    room = await ann.create()
    await room.say(f"come to {room.code.lower()}")
    watched = await eve.watch(room.watch_code)
    await room.say(f"{ann.site}/r/{room.code}")
    await watched.until(lambda: len(watched.view.chat) == 2)
    assert room.code not in repr(watched.view).upper().replace(room.watch_code, "")
    for attempt in eve.join(room.watch_code), watched.say("hi"), watched.ready():
        with refused("not_allowed"):
            await attempt
    await room.until(lambda: room.view.spectators == 1)


async def test_only_public_rooms_with_someone_in_them_are_listed(players):
    ann, eve = await players("ann", "eve")
    private, public = await ann.create(), await ann.create(public=True)

    async def listed():
        return {listing.code: listing for listing in await eve.rooms()}

    while public.code not in (rooms := await listed()):
        await asyncio.sleep(0.01)
    assert private.code not in rooms
    assert (rooms[public.code].names, rooms[public.code].settings.watching) == (["ann"], "delayed")
    await public.leave()
    while public.code in await listed():
        await asyncio.sleep(0.01)


async def test_a_log_holds_only_the_current_race_or_a_bounded_lobby(clocked):
    async with connect(clocked.url) as ann:
        [room] = await start_race(ann, grade="any")
        await room.resign()
        result = await room.finished()
        await asyncio.gather(*(room.say(f"line {number}") for number in range(LOBBY_EVENTS + 20)))
        while len((await clocked.node.store.read(room.code)).entries) > LOBBY_EVENTS:
            await asyncio.sleep(0.01)
        assert (room.view.result, room.view.chat[-1].text) == (result, f"line {LOBBY_EVENTS + 19}")
        await begin(room)
        assert len((await clocked.node.store.read(room.code)).entries) == 1
