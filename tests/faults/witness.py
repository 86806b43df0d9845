"""A race that remembers what its racers were told, to hold against what is stored."""

import asyncio
from contextlib import AsyncExitStack, asynccontextmanager

from impatience_client import connect
from tests.racing import game, start_race

SEED, MOVES = game("won")
IN_FLIGHT = 3


class Racer:
    def __init__(self, player, room):
        self.player, self.room = player, room
        self.answered = room.view.n

    async def play_to(self, count):
        """Keeps a few moves on their way at all times, so that a fault catches some."""
        sent = []
        for move in MOVES[self.answered : count]:
            sent.append(asyncio.ensure_future(self._play(move)))
            if len(sent) == IN_FLIGHT:
                await sent.pop(0)
        await asyncio.gather(*sent)

    async def _play(self, move):
        # A move that was stored before its answer was lost is answered with nothing new.
        assert await self.room.play(move) in ([move], [])
        self.answered += 1


class Witness:
    def __init__(self, racers):
        self.racers = racers
        self.code = racers[0].room.code
        self.id = racers[0].room.view.race.id

    @property
    def answered(self):
        return [racer.answered for racer in self.racers]

    def play_to(self, count):
        return asyncio.gather(*(racer.play_to(count) for racer in self.racers))

    async def in_mid_flight(self, count):
        """Starts playing on to move `count`, and returns the playing as soon as some of it is answered."""
        first = self.racers[0]
        playing, before = self.play_to(count), first.room.view.n
        await first.room.until(lambda: first.room.view.n > before)
        return playing

    async def all_are(self, state):
        for racer in self.racers:
            await racer.player.until(lambda racer=racer: racer.player.connection == state)

    async def finish(self):
        """Wins the race. Every answered move must be stored once, and the race recorded once."""
        await self.play_to(len(MOVES))
        for room in [racer.room for racer in self.racers]:
            await room.finished()
            await room.until(lambda room=room: not room.view.result.pending)  # it may wait for the database
        results = [racer.room.view.result for racer in self.racers]
        assert all(result == results[0] for result in results)
        await self.all_are("connected")
        replay = await self.racers[0].player.replay(self.id)
        for racer in self.racers:
            assert replay.racers[racer.room.view.seat].moves == MOVES
            assert racer.answered == racer.room.view.n == len(MOVES)
            assert [summary.race for summary in (await racer.player.history()).races] == [self.id]
        assert [(p.seat, p.place, p.home_ms) for p in replay.standings] == [
            (s.seat, s.place, s.home_ms) for s in results[0].standings
        ]
        return replay


@asynccontextmanager
async def witnessed(*ways_in, **options):
    """A race that has started, with a racer for each URL or list of URLs."""
    async with AsyncExitStack() as stack, asyncio.timeout(90):
        players = [await stack.enter_async_context(connect(urls)) for urls in ways_in]
        rooms = await start_race(*players, seed=SEED, **options)
        yield Witness(list(map(Racer, players, rooms)))


async def eventually(condition):
    """For what no client is told of. The condition may block."""
    async with asyncio.timeout(60):
        while not (value := await asyncio.to_thread(condition)):
            await asyncio.sleep(0.02)
    return value
