"""People who do a bit of everything, through the real Python API."""

import asyncio
from contextlib import suppress

from impatience_client import Refused, connect

_NONSENSE = ("11", "7fx2", "zz", "undo", "1*", "w*", "sweep")


class Person:
    def __init__(self, world, name, urls):
        self.player = self.room = None
        self.is_acting = True
        self._world, self._rng = world, world.rng
        self._name, self._urls = name, urls
        self._knows_the_way = self._rng.random() < 0.04

    async def live(self, after_s):
        """Acts until the world is calm, and then stays connected until cancelled."""
        await asyncio.sleep(after_s)
        token = None
        while not self._world.is_calm:
            try:
                async with connect(self._urls, name=self._name, token=token) as self.player:
                    token, self.room = self.player.token, None
                    await self._act()
                    if self._world.is_calm:
                        self.is_acting = False
                        await asyncio.Future()
                pause_s = 0.5 if self.player.error else self._rng.choice([0.5, 2, 58, 70])
            except Refused as refusal:
                token, pause_s = None if refusal.code in ("banned", "bad_token") else token, 0.5
            self.player = self.room = None
            await self._world.pause(pause_s)
        self.is_acting = False

    async def _act(self):
        rng, world = self._rng, self._world
        while not (world.is_calm or self.player.error or rng.random() < 0.01):
            with suppress(Refused, TimeoutError):
                if self.room is None or self.room.removed:
                    self.room = await self._find_room()
                    world.codes.append((self.room.code, self.room.watch_code))
                else:
                    await self._take_turn(self.room)
            await world.pause(rng.random() * world.pace_s)

    async def _find_room(self):
        rng, player, world = self._rng, self.player, self._world
        luck = rng.random()
        if player.racing:
            code, player.racing = player.racing, None
            return await player.join(code)
        if rng.random() < world.taste_for_matches:
            async with asyncio.timeout(rng.choice([0.3, 4, 17])):
                return await player.quick_match()
        if rng.random() < world.taste_for_dailies:
            return await player.play_daily()
        if world.codes and luck < 0.65:
            return await player.join(rng.choice(world.codes[-2:])[0])
        if world.codes and luck < 0.87:
            return await player.watch(rng.choice(rng.choice(world.codes[-3:])))
        if luck > 0.97 and (finished := [race for race, told in world.auditor.races.items() if told.is_over]):
            return await player.race_ghost(rng.choice(finished))
        return await player.create(
            variant=rng.choice(["munger", "aunt-mary"]),
            seats=rng.choice([1, 2, 2, 2, 3, 3, 4]),
            countdown_s=rng.choice([0, 0, 1]),
            time_limit_s=rng.choice([2, 2, 4, 6, 15]) * world.pace_s,
            grace_s=rng.choice([0, 2]),
            public=rng.random() < 0.3,
            undo=rng.random() < 0.2,
            watching=rng.choice(["live", "delayed", "progress", "delayed"]),
            first_to=rng.choice([0, 2]),
        )

    async def _take_turn(self, room):
        rng, view = self._rng, room.view
        luck, is_host = rng.random(), view.host == self.player.id
        own = next((member for member in view.members if member.player == self.player.id), None)
        if luck < 0.08:
            await room.say(f"line {rng.getrandbits(32)}")
        elif luck < (0.1 if own else 0.2):
            await room.leave()
        elif room.status == "playing":
            await (room.resign() if luck < 0.17 else self._play(room))
        elif view.phase not in ("lobby", "finished"):
            return
        elif own is None:
            await self.player.join(room.code)
        elif not own.ready or luck < 0.13:
            await room.ready(not own.ready)
        elif is_host and luck < 0.25:
            await room.add_bot(rng.choice(["gentle", "sharp"]))
        elif is_host and luck < 0.6:
            await room.start()
        elif is_host and luck < 0.63:
            await room.kick(rng.choice(view.members).name)
        elif is_host and luck < 0.7:
            await room.configure(seats=rng.randint(1, 4))

    async def _play(self, room):
        """Sends several moves without waiting. After the first, they may well be illegal."""
        rng, view = self._rng, room.view
        way = self._world.auditor.way_to_win(view.race.id, view.seat)
        if way and (self._knows_the_way or rng.random() < 0.85):
            moves = way[: 40 if self._knows_the_way else rng.randint(1, 3)]
        else:
            moves = [rng.choice(room.board.moves or _NONSENSE), *["d"] * rng.randrange(3)]
        if rng.random() < 0.2:
            moves.insert(rng.randint(0, len(moves)), rng.choice(_NONSENSE))
        for outcome in await asyncio.gather(*map(room.play, moves), return_exceptions=True):
            if isinstance(outcome, Exception) and not isinstance(outcome, Refused):
                raise outcome
