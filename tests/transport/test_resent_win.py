import asyncio
from contextlib import AsyncExitStack

from impatience_client import connect
from impatience_protocol import requests
from impatience_server.room.due import LOBBY_EVENTS
from tests.racing import game, play_all, start_race


async def test_the_move_that_ended_a_long_race_is_still_known_when_it_is_sent_again(clocked):
    seed, moves = game("won")
    async with AsyncExitStack() as stack:
        seats = LOBBY_EVENTS // len(moves) + 1
        players = [await stack.enter_async_context(connect(clocked.url)) for _ in range(seats)]
        rooms = await start_race(*players, seed=seed)
        await asyncio.gather(*(play_all(room, moves) for room in rooms))
        room = rooms[0]
        race = (await room.finished()).race
        await room.say("Good game")  # by when any fresh start of the log has been stored
        room._sent.append(again := requests.Play(0, room.code, race, len(moves), moves[-1]))
        answer = await room._connection.send(again)
    assert (answer.status, answer.moves) == ("won", [])
