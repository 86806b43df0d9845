"""Players and finished races, put on record as a node does it, with no sockets."""

import secrets
from contextlib import asynccontextmanager
from functools import partial

from impatience_protocol.requests import GetHistory, Moderate
from impatience_protocol.views import Settings
from impatience_server.data import Data
from impatience_server.features.matchmaking import leaderboard as leaderboards
from impatience_server.features.moderation.actions import act
from impatience_server.features.players import careers
from impatience_server.features.players.visits import Visit, record_visits
from impatience_server.features.registry import schemas
from impatience_server.records.race_record import RaceRecord
from impatience_server.records.ratings import Ratings
from impatience_server.room import events
from impatience_server.room.likeness import Words
from impatience_server.room.policy import Policy
from impatience_server.room.race import Race
from tests.racing import game

SEED, WIN = game("won")


@asynccontextmanager
async def opened(locations, more_schemas=()):
    data = Data.at(locations, [*schemas(), *more_schemas])
    data.database.patience_s = None
    try:
        await data.open()
        yield data
    finally:
        await data.close()


async def sign_up(data, *names):
    visits = [Visit(f"{secrets.token_hex(8)}.secret", name, is_new=True) for name in names]
    return [made.account for made in await data.database.write(lambda tx: record_visits(tx, visits, Words()))]


def won_race(winner, *losers, ms=1000, at_ms=0, rated=False, outage_ms=0, credit_ms=0, **settings):
    """The first player solves the deal in `ms`, and the others resign."""
    members = [events.Member(player.id, player.name, "person") for player in (winner, *losers)]
    settings = Settings(**{"countdown_s": 0, "watching": "progress", **settings})
    race = Race(
        events.Deal(secrets.token_hex(10), SEED),
        events.Lobby("", "", settings, members, Policy(rated=rated)),
        at_ms,
    )
    race.outage_ms, race.racers[0].credit_ms = outage_ms, credit_ms
    race.apply(events.Moved(0, WIN), at_ms + ms)
    for racer in race.playing():
        race.apply(events.Ended(racer.seat, "resigned"), at_ms)
    return RaceRecord.of(race, 2**53)


async def record_win(data, *players, **options):
    """Returns the race's id."""
    return (await data.recorder.record(won_race(*players, **options))).id


async def void(data, race):
    await data.database.write(lambda tx: act(tx, Moderate(0, "void", "", race=race)))


def rating(data, player):
    return data.database.read(lambda tx: Ratings(tx, [player.id]).of(player.id, "munger"))


async def set_rating(data, player, to):
    def store(tx):
        ratings = Ratings(tx, [])
        ratings.set(player.id, "munger", to)
        ratings.save()

    await data.database.write(store)


def profile(data, player, viewer=None):
    return data.database.read(partial(careers.profile, id_or_name=player.id, viewer=(viewer or player).id))


def history(data, player, viewer=None, **filters):
    asked = GetHistory(0, player.id, **filters)
    return data.database.read(partial(careers.history, viewer=(viewer or player).id, asked=asked))


def leaderboard(data, by="rating", after=None, asker=None):
    return data.database.read(lambda tx: leaderboards.leaderboard(tx, "munger", by, after, asker))
