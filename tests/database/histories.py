"""Players and finished races, put on record as a node does it, with no sockets."""

import secrets
from contextlib import asynccontextmanager

from impatience_protocol.requests import Moderate
from impatience_protocol.views import Settings
from impatience_server.archive.data import Data
from impatience_server.features.moderation.actions import Desk
from impatience_server.live.tasks import Tasks
from impatience_server.room import events
from impatience_server.room.policy import Policy
from impatience_server.room.race import Race
from tests.racing import game

SEED, WIN = game("won")


@asynccontextmanager
async def running(places):
    data, tasks = Data.at(places), Tasks()
    await data.open()
    data.archive.start(tasks)
    data.archive.patience_s = None
    try:
        yield data
    finally:
        await tasks.stop()
        await data.close()


async def sign_up(data, *names):
    return [(await data.records.players.sign_up(name, program=False))[0] for name in names]


async def record_win(
    data, winner, *losers, ms=1000, at_ms=0, rated=False, outage_ms=0, credit_ms=0, **settings
):
    """The first player solves the deal in `ms`, and the others resign. Returns the race's id."""
    members = [events.Member(player.id, player.name, "person") for player in (winner, *losers)]
    lobby = events.Lobby("", "", Settings(countdown_s=0, **settings), members, Policy(rated=rated))
    race = Race(events.Deal(secrets.token_hex(10), SEED), lobby, at_ms)
    race.outage_ms, race.racers[0].credit_ms = outage_ms, credit_ms
    race.move(race.racers[0], events.Moved(0, WIN), at_ms + ms)
    for racer in race.playing():
        race.end(racer, events.Ended(racer.seat, "resigned"), at_ms)
    await data.records.record("", race, data.store.now_ms())
    return race.id


async def void(data, race):
    await Desk(data.records, data.archive).act(Moderate(0, "void", "", race=race))
