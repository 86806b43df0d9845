"""A racer's own review: as soon as they end, and with no secret in it."""

import msgspec

from impatience_client import connect
from tests.racing import begin, game, play_all, refused, start_race

SEED, CARELESS = "library-19", ["34", "51", "47x2", "d", "d", "d", "d"]


def is_blind(review):
    hindsight = review.seed, review.winnable_after, review.lost_after, review.avoidable, review.moves_before
    return set(hindsight) == {None} and not review.line and not any(m.moves_before for m in review.mistakes)


async def test_a_racer_is_reviewed_as_they_end_and_gets_hindsight_once_the_race_is_over(players):
    ann, bob, cy = await players("ann", "bob", "cy")
    room, theirs = await start_race(ann, bob, seed=SEED)
    await play_all(room, CARELESS)
    with refused("out_of_turn", "once your race has ended"):
        await room.review()
    await room.resign()
    early = await room.review()
    assert is_blind(early) and SEED.encode() not in msgspec.json.encode(early)
    assert early.mistakes[0].text == "You covered the 5♥, which fitted the 6♣."
    with refused("out_of_turn", "did not run"):
        await (await cy.watch(room.code)).review()

    await theirs.resign()
    replay = await ann.replay((await room.finished()).race)
    late = await room.review()
    assert late == await cy.review(replay, 0)
    assert (late.seed, late.lost_after, late.avoidable, late.costs) == (SEED, 5, True, early.costs)
    again = await ann.practise(late.variant, late.seed, late.mistakes[0].moves_before)
    await begin(again)
    assert again.board == early.mistakes[0].board


async def test_a_sealed_deal_gives_no_hindsight_though_its_race_is_over(players):
    [ann] = await players("ann")
    [room] = await begin(await ann.play_daily())
    await play_all(room, "ddd")
    await room.resign()
    await room.finished()
    review = await room.review()
    assert is_blind(review) and len(review.costs) == 3


async def test_a_run_is_timed_against_the_winner_and_a_winners_against_their_own_best(clocked, monkeypatch):
    seed, win = game("won")

    async def known_seed(*_):
        return seed

    async def race(start_s):
        room, theirs = await start_race(ann, bob)
        await play_all(theirs, "d" * 10)
        await theirs.resign()
        assert (await theirs.review()).against is None  # a rival's run is secret until the race is over
        await clocked.skip(start_s)
        await play_all(room, win)
        return await ann.replay((await room.finished()).race), await room.review()

    monkeypatch.setattr(clocked.node.pool, "take", known_seed)
    async with connect(clocked.url, name="ann") as ann, connect(clocked.url, name="bob") as bob:
        (first, slow), (_, slower), (replay, fast) = [await race(start_s) for start_s in (200, 400, 20)]
        assert [(each.personal_best, each.against) for each in (slow, slower, fast)] == [
            (True, "bob"),
            (False, "your best"),
            (True, "your best"),
        ]
        assert fast.summary.startswith("A personal best! This game was won.")
        assert fast.splits[-1].against_ms == slow.splits[-1].at_ms == first.standings[0].home_ms
        assert fast.splits[0].gained_ms > 100_000 > -100_000 > slower.splits[0].gained_ms
        assert (fast.thinks[0].number, fast.thinks[0].ms) == (1, replay.racers[0].times_ms[0])
        assert await ann.review(first, 0) == slow

        lost = await bob.review(replay, 1)
        assert (lost.against, lost.splits[0].against_ms) == ("ann", fast.splits[0].at_ms)
        assert (await bob.review(replay, 0)).against == "bob"  # her best may be a private race
        replay.race = "from another server"
        assert [split.at_ms for split in (await bob.review(replay, 0)).splits] == [
            split.at_ms for split in fast.splits
        ]
