from impatience_client import connect
from impatience_server.features.daily import days
from tests.racing import refused, score_one


async def attempt(player, skip=None):
    room = await player.play_daily("aunt-mary")
    await room.ready()
    await room.until(lambda: room.view.race)
    if skip:
        await skip(3)
    await room.started()
    return room


async def test_the_days_deal_is_the_same_on_every_node(players):
    rooms = [await player.play_daily() for player in await players("ann", "bob")]
    for room in rooms:
        await room.ready()
    assert len({await room.until(lambda room=room: room.commitment) for room in rooms}) == 1


async def test_only_a_first_attempt_goes_on_the_table(clocked):
    async with connect(clocked.url, name="ann", bot=True) as ann, connect(clocked.url, name="bob") as bob:
        unfinished = await attempt(ann, clocked.skip)
        for player in ann, bob:
            room = await attempt(player, clocked.skip)
            await score_one(room)
            await room.resign()
            await room.finished()
        await unfinished.resign()
        await unfinished.finished()
        table = await ann.daily_table("aunt-mary")
        assert [(entry.rank, entry.name, entry.home) for entry in table.players] == [
            (1, "bob", 1),
            (2, "ann", 0),
        ]
        assert table.own == table.players[1]
        assert (await ann.leaderboard("aunt-mary")).players == []


async def test_nothing_of_the_deal_is_given_away_until_the_days_last_attempt_has_ended(clocked):
    async with connect(clocked.url) as ann, connect(clocked.url) as eve:
        with refused("not_allowed"):
            await (await ann.play_daily()).configure(undo=True)
        room = await attempt(ann, clocked.skip)
        watched = await eve.watch(room.code)
        with refused("not_allowed"):
            await room.hint()
        await room.resign()
        result = await watched.finished()
        assert (result.seed, watched.view.boards) == (None, [])

        await clocked.skip(23 * 3600 - 3 * 60)
        late = await attempt(eve, clocked.skip)
        await clocked.skip(8 * 60)  # five past midnight, with that attempt still running
        for lookup in eve.replay(result.race), eve.race_ghost(result.race):
            with refused("sealed"):
                await lookup
        assert (await attempt(ann, clocked.skip)).commitment != result.commitment
        await late.resign()
        await late.finished()
        assert (await eve.replay(result.race)).commitment == result.commitment


async def test_a_result_says_which_attempt_stands_and_the_day_can_be_come_back_to(clocked):
    async def finished_attempt():
        room = await attempt(ann, clocked.skip)
        await room.resign()
        return (await room.finished()).race

    async with connect(clocked.url, name="ann") as ann:
        first, second = await finished_attempt(), await finished_attempt()
        table = await ann.daily_table(race=first)
        assert table.standing == "This attempt stands: 0 home, rank 1 of 1."
        assert table.share == f"Impatience daily deal, Aunt Mary, {table.day}: 0 home, rank 1 of 1."
        assert (await ann.daily_table(race=second)).standing.startswith("That was practice. Your first")
        assert [(run.replay, run.note) for run in (await ann.history()).races] == [
            (False, "practice"),
            (False, None),
        ]
        assert [run.race for run in (await ann.history(only="daily")).races] == [first]

        await clocked.skip(86_400)
        assert (await ann.profile()).streak == 1
        await finished_attempt()
        today = await ann.daily_table("aunt-mary")
        past = await ann.daily_table("aunt-mary", today.earlier)
        assert (today.streak, today.next_at_ms) == (2, days.closes_at_ms(today.day))
        assert (past.day, past.earlier, past.later, today.later) == (table.day, None, today.day, None)
        assert (past.replays_open, today.replays_open) == (True, False)
        assert (await ann.replay(past.own.race)).race == first
        assert (await ann.profile()).streak == 2
        await clocked.skip(2 * 86_400)
        assert (await ann.profile()).streak == 0
        unplayed = await ann.daily_table("aunt-mary")
        assert (await ann.daily_table("aunt-mary", unplayed.earlier)).later == unplayed.day
