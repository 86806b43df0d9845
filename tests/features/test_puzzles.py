from impatience_client import connect
from tests.features.test_reviews import CARELESS, SEED
from tests.racing import play_all, refused, start_race


async def test_a_mistake_waits_for_its_race_and_comes_back_until_it_is_put_right(players):
    ann, bob = await players("ann", "bob")
    room, theirs = await start_race(ann, bob, seed=SEED)
    await play_all(room, CARELESS[:5])
    await room.resign()
    [mistake] = (await room.review()).mistakes
    own = f"{room.view.race.id}.5"
    with refused("not_found"):
        await ann.answer_puzzle(own, "w6")
    await theirs.resign()
    await room.finished()

    puzzle = await ann.puzzle()
    assert (puzzle.id, puzzle.own, puzzle.board) == (own, 1, mistake.board)
    with refused("not_found"):
        await bob.answer_puzzle(own, "w6")
    with refused("bad_move", "The choices are"):
        await ann.answer_puzzle(puzzle, "sweep")
    wrong = await ann.answer_puzzle(puzzle, "d")
    assert (wrong.correct, wrong.good[0]) == (False, "w6") and wrong.text.startswith(mistake.text)
    assert await ann.puzzle() == puzzle
    for move in wrong.good:
        assert (await ann.answer_puzzle(puzzle, move)).correct
    await room.review()
    assert (await ann.puzzle()).own == 0


async def test_a_fresh_puzzle_has_one_clear_answer_and_accepts_any_choice_that_is_as_good(clocked):
    clocked.node.random.seed(1)
    async with connect(clocked.url) as ann:
        puzzle = await ann.puzzle("aunt-mary")
        verdicts = {choice.move: await ann.answer_puzzle(puzzle, choice.move) for choice in puzzle.choices}
        right = {move for move, verdict in verdicts.items() if verdict.correct}
        assert puzzle.own == 0 and 0 < len(right) <= len(verdicts) / 2
        assert all(set(verdict.good) == right and " cards" in verdict.text for verdict in verdicts.values())
        assert all(move.split()[0] in puzzle.board.moves for move in verdicts)
        with refused("not_found"):
            await ann.answer_puzzle("klondike.0123456789abcdef", "d")
