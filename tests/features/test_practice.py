import asyncio

from impatience_server.room.rerun import faults
from tests.racing import begin, game, play_all, refused, score_one, start_race


async def test_practice_opens_at_a_position_as_a_known_deal_and_begins_there_again(players):
    [ann], (seed, moves) = await players("ann"), game("won")
    room = await ann.practise("munger", seed, ["d", "undo", *moves[:-3]])
    for _ in range(2):
        await begin(room)
        assert (sum(room.board.home.values()), room.view.settings.known_deal) == (50, True)
        await play_all(room, moves[-3:])
        result = await room.finished()
        assert (result.standings[0].status, result.rated, result.winner) == ("won", False, None)
    assert [(record.wins, record.best_ms) for record in (await ann.profile()).records] == [(0, None)]


async def test_moves_that_are_illegal_or_end_the_game_open_no_practice(players):
    [ann], (seed, moves) = await players("ann"), game("won")
    with refused("not_allowed", "nothing left"):
        await ann.practise("munger", seed, moves)
    with refused("illegal_move", "Move 1 cannot be played"):
        await ann.practise("munger", seed, ["wf"])


async def test_a_solo_game_scores_nothing_and_beating_a_ghost_scores_only_in_its_room(players):
    [ann] = await players("ann")
    [solo] = await start_race(ann)
    await score_one(solo)
    await solo.resign()
    race = (await solo.finished()).race
    assert [member.wins for member in solo.view.members] == [0]

    room = await ann.race_ghost(race)
    await room.configure(countdown_s=0)
    await begin(room)
    await score_one(room, until=2)
    await room.resign()
    await room.finished()
    assert [member.wins for member in room.view.members] == [1, 0]
    assert sum(record.wins for record in (await ann.profile()).records) == 0


async def test_a_position_is_practised_with_undo_and_restart_and_an_undo_takes_back_a_whole_sweep(players):
    [ann] = await players("ann")
    lesson = await ann.lesson("munger")
    before_sweep = [step.move for step in lesson.steps[:4]]
    [room] = await begin(await ann.practise("munger", lesson.seed, before_sweep))
    position = room.board
    assert room.view.mode == "practice" and len(await room.sweep()) == 2
    await play_all(room, ["d", "undo", "undo"])
    assert room.board == position
    await room.retry()
    assert not any(room.board.home.values())
    await room.resign()
    assert faults(await ann.replay((await room.finished()).race)) == []


async def test_a_hint_is_for_the_board_after_the_moves_that_were_sent_before_it(players):
    [ann], (seed, moves) = await players("ann"), game("won")
    [room] = await begin(await ann.practise("munger", seed, moves[:-2]))
    _, hint = await asyncio.gather(room.play(moves[-2]), room.hint())
    assert hint.move == moves[-1]


async def test_a_guided_game_leaves_nothing_in_the_history(players):
    [ann] = await players("ann")
    [room] = await begin(await ann.practise("munger", (await ann.lesson()).seed))
    assert (room.view.mode, room.view.settings.undo) == ("lesson", False)
    await room.resign()
    await room.finished()
    profile = await ann.profile()
    assert (profile.recent, profile.records, (await ann.history()).races) == ([], [], [])
