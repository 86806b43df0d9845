"""What a lobby does that depends on who is connected."""

import asyncio

from impatience_client import connect
from impatience_server.room.state import CHAT_LINES


async def test_a_host_who_leaves_hands_over_to_someone_who_is_there(clocked):
    async with connect(clocked.url) as ann, connect(clocked.url) as cy:
        room = await ann.create(seats=3)
        async with connect(clocked.url) as bob:
            await bob.join(room.code)
        theirs = await cy.join(room.code)
        await room.until(lambda: room.view.away == [bob.id])
        await room.leave()
        await theirs.until(lambda: theirs.view.host != ann.id)
        assert theirs.view.host == cy.id


async def test_a_newcomer_gets_the_chat_and_is_told_if_it_has_been_cut(clocked):
    async with connect(clocked.url) as ann, connect(clocked.url) as bob:
        room = await ann.create()
        for count, expected in (51, (51, False)), (60, (CHAT_LINES, True)):
            await asyncio.gather(*(room.say("hello") for _ in range(count)))
            theirs = await bob.watch(room.code)
            assert (len(theirs.view.chat), theirs.view.chat_is_cut) == expected
            await theirs.leave()
