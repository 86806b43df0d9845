"""The replay that stands in while no race is on."""

from contextlib import closing

import pytest

from impatience_client import connect
from impatience_protocol.requests import Moderate
from impatience_server.features.moderation.actions import act
from impatience_server.features.replays.featured import good_recent_race
from impatience_server.records import races
from tests.racing import game, play_all, refused, start_race
from tests.records.histories import won_race
from tests.records.recorded_matches import Club

SEED, WIN = game("won")


async def test_the_featured_race_is_the_fastest_recent_public_solve_by_a_person(clocked, monkeypatch):
    async def known_seed(*kind):
        return SEED

    async def race(winner, moves, seconds, **options):
        room, rival = await start_race(winner, bob, **{"public": True, **options})
        await clocked.skip(seconds)
        await play_all(room, moves)
        await rival.resign()
        await room.resign()
        result = await room.finished()
        await room.leave()
        await rival.leave()
        return result.race

    monkeypatch.setattr(clocked.node.pool, "take", known_seed)
    async with (
        connect(clocked.url) as ann,
        connect(clocked.url) as bob,
        connect(clocked.url, bot=True) as bot,
    ):
        await race(ann, WIN, 1, public=False)
        await race(ann, WIN[:-1], 1)
        await race(ann, WIN, 1, seed=SEED)
        await race(bot, WIN, 1)
        with refused("not_found", "none has been solved"):
            await bob.featured_replay()
        ids = [await race(ann, WIN, seconds) for seconds in (40, 20, 30)]
        assert (await bob.featured_replay()).race == ids[1]
        await ann.delete()
        with refused("not_found"):
            await bob.featured_replay()


@pytest.mark.parametrize("measure", ["ban", "void"])
def test_no_race_is_featured_that_has_a_banned_or_void_racer_in_it(measure):
    with closing(Club()) as club:
        ann, bob, cheat = club.sign_up("ann", "bob", "cheat")
        slow, fast = won_race(ann, bob, ms=9000, public=True), won_race(ann, bob, cheat, public=True)
        races.record(club.tx, [slow, fast])
        assert good_recent_race(club.tx).race == fast.id
        act(club.tx, Moderate(0, measure, "", player=cheat.id))
        assert good_recent_race(club.tx).race == slow.id
