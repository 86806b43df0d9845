import asyncio
from contextlib import suppress

from websockets.exceptions import ConnectionClosed

from impatience_client import connect
from tests.racing import game, play_all, refused, start_race
from tests.wires import wire

SEED, WIN = game("won")


async def test_a_dropped_racer_resumes_seat_board_and_clock(urls):
    async with connect(urls[0], name="ann") as ann:
        [before] = await start_race(ann, seed=SEED)
        await play_all(before, WIN[:10])
    async with connect(urls[1], token=ann.token) as again:
        assert (again.name, again.racing) == ("ann", before.code)
        room = await again.join(again.racing)
        assert (room.board, room.view.race.starts_at_ms) == (before.board, before.view.race.starts_at_ms)
        await play_all(room, WIN[10:])
        assert room.status == "won"


async def test_moves_in_flight_survive_dropped_sockets_and_count_once(urls):
    async with connect(urls, name="ann") as ann:
        [room] = await start_race(ann, seed=SEED)
        playing = asyncio.create_task(play_all(room, WIN))
        for count in 5, 30, 60:
            await room.until(lambda count=count: room.view.n >= count and ann.connection == "connected")
            ann._connection.redial()
        await playing
        assert (await ann.replay((await room.finished()).race)).racers[0].moves == WIN


async def test_a_resent_command_is_applied_once(urls):
    async with wire(urls[0]) as ann:
        race = await ann.solo()
        first, again = [await ann.ask("play", **race, n=1, move="d") for _ in range(2)]
        assert (first["moves"], again["moves"], again["board"]) == (["d"], [], first["board"])
        assert (await ann.ask("play", **race, n=3, move="d"))["code"] == "cancelled"
        assert (await ann.ask("play", room=race["room"], race="old", n=2, move="d"))["code"] == "out_of_turn"
        for _ in range(2):
            await ann.ask("say", room=race["room"], text="hi", key="k")
        assert len((await ann.ask("join", room=race["room"]))["view"]["chat"]) == 1


async def test_of_two_hellos_with_no_client_the_second_replaces_the_first(urls):
    async with wire(urls[0]) as first:
        race = await first.solo()
        async with wire(urls[1], token=first.welcome["token"]) as second:
            await second.ask("join", room=race["room"])
            with suppress(ConnectionClosed):  # on the same node it is closed already
                await first.send("play", **race, n=1, move="d")
            await first.socket.wait_closed()
            assert first.socket.close_code == 4001
            assert (await second.ask("play", **race, n=1, move="d"))["moves"] == ["d"]


async def test_a_wrong_token_disturbs_nobody(urls):
    async with connect(urls[0]) as ann:
        [room] = await start_race(ann, seed=SEED)
        for token in f"{ann.id}.{'0' * 48}", ann.id, "{}*\n":
            with refused("bad_token"):
                async with connect(urls[0], token=token):
                    pass
        assert await room.play("d") == ["d"]


async def test_a_token_is_stored_only_hashed(clocked):
    async with connect(clocked.url) as ann:
        while ann.id not in (stored := repr([found async for found in clocked.node.store.scan("*", "*")])):
            await asyncio.sleep(0.01)  # the session entry is written after the welcome
        assert ann.token.partition(".")[2] not in stored
