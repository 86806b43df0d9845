import json

from websockets.asyncio.client import connect as dial

from tests.faults.witness import MOVES, SEED, eventually, witnessed


async def test_a_client_that_stops_reading_is_dropped_and_the_race_goes_on(start_server):
    server = start_server("--limits", "off", "--limit", "unread_bytes=50000")
    async with (
        witnessed(server.url, server.url) as race,
        dial(server.url, subprotocols=["impatience.v1.json"], proxy=None, close_timeout=0) as deaf,
    ):
        for request in {"type": "hello"}, {"type": "watch", "room": race.code}:
            await deaf.send(json.dumps({"id": 1, **request}))
            assert json.loads(await deaf.recv())["type"] != "refused"
        watched = race.racers[0].room
        await watched.until(lambda: watched.view.spectators == 1)
        deaf.transport.pause_reading()
        # Large answers, because the system's own buffers hold megabytes before the server's holds any.
        boards = {"type": "get_positions", "id": 2, "variant": "munger", "seed": SEED, "moves": MOVES}
        for _ in range(400):
            await deaf.send(json.dumps(boards))
        await race.play_to(60)
        await eventually(lambda: "Dropped a client that had stopped reading" in server.log)
        await watched.until(lambda: watched.view.spectators == 0)
        await race.finish()
