"""Known games to race with."""

import asyncio
import json
from contextlib import contextmanager
from pathlib import Path

import pytest

from impatience_client import Refused
from impatience_server.engine.bots.tempers import next_move
from impatience_server.engine.rules.variants import VARIANTS

GAMES = json.loads((Path(__file__).parent / "engine" / "vectors" / "games.json").read_text())


def game(status, variant="munger"):
    """The seed and the moves of a game that ends so."""
    found = next(g for g in GAMES if (g["variant"], g["status"]) == (variant, status))
    return found["seed"], found["moves"].split()


async def start_race(host, *others, **options):
    """Each player's room, with the cards just shown."""
    first = await host.create(**{"seats": 1 + len(others), "countdown_s": 0, **options})
    return await begin(first, *[await other.join(first.code) for other in others])


async def begin(*rooms):
    for room in rooms:
        await room.ready()
    for room in rooms:
        await room.started()
    return rooms


async def begin_on(clocked, *rooms):
    """As `begin`, with the server's clock put forward through the countdown."""
    for room in rooms:
        await room.ready()
    await rooms[0].until(lambda: rooms[0].view.race)
    await clocked.skip(rooms[0].view.settings.countdown_s)
    for room in rooms:
        await room.started()
    return rooms


async def play_all(room, moves):
    await asyncio.gather(*map(room.play, moves))


@contextmanager
def refused(code, match=None):
    with pytest.raises(Refused, match=match) as caught:
        yield
    assert caught.value.code == code


async def score_one(room, until=1):
    """Plays an easy deal until a card is home."""
    while sum(room.board.home.values()) < until:
        await room.play(next_move(VARIANTS[room.view.race.variant], room.board, "sharp", "salt"))


async def quit_recorded_match(player, variant="munger"):
    """Resigns a recorded match in its countdown, and returns the result."""
    room = await player.quick_match(variant, wait_s=0)
    await room.ready()
    await room.until(lambda: room.view.race)
    await room.resign()
    result = await room.finished()
    await room.leave()
    return result
