"""A racer's own review: as soon as they end, and with no secret in it."""

import msgspec

from tests.racing import begin, play_all, refused, start_race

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
