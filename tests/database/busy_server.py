"""Uses every feature that keeps anything. A feature that adds a table adds its use here."""

import asyncio

from impatience_client import connect
from tests.commands import admin
from tests.features.test_reviews import CARELESS, SEED
from tests.hosting.evening import rated_race
from tests.racing import begin, play_all, quit_recorded_match, start_race


async def fill(url, flags, name):
    """Returns the player of that name, who has had a part in all of it."""
    async with connect(url) as ann, connect(url, name="bob") as bob, connect(url, name="cy") as cy:
        await ann.claim(name)
        await ann.link_code()
        race, _ = await asyncio.gather(rated_race(ann, bob), admin("moderator", ann.id, *flags))
        [careless] = await start_race(ann, seed=SEED)
        await play_all(careless, CARELESS[:5])
        await careless.resign()
        await careless.review()
        for room in await ann.play_daily(), await bob.race_ghost(race.race, seat=seat_of(race, ann)):
            await begin(room)
            await room.resign()
            await room.finished()
        cup = await ann.create_tournament(rounds=1, countdown_s=0, description=f"Ask {name}")
        cups = [await player.join_tournament(cup.code) for player in (ann, bob)]
        await cup.start()
        challenge = await ann.challenge(cy.id, countdown_s=0, weekly=True)
        for each in cups, [challenge]:
            rooms = await begin(*[await one.next_race() for one in each])
            await asyncio.gather(*(room.resign() for room in rooms))
            await rooms[0].finished()
        await (await bob.create_tournament()).appoint(ann.id)
        for one, other in (ann, bob), (bob, ann):
            await one.block(other.id)
            await one.report(other.id, "other", text=f"I am {one.name}")
        await quit_recorded_match(ann)  # it waits, with whom she has blocked
        for player in bob, cy:  # and bob does not see this result
            await quit_recorded_match(player, "aunt-mary")
        await ann.moderation.act("mute", "noise", player=bob.id, for_s=1)
        await admin("rename", ann.id, name, *flags)
    return ann


def seat_of(result, player):
    return next(standing.seat for standing in result.standings if standing.player == player.id)
