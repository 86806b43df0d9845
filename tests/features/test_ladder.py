from impatience_client import connect
from impatience_protocol.boards import LADDER
from impatience_server.engine.bots.tempers import TEMPERS
from impatience_server.room.names import BOT_NAMES
from tests.racing import begin, game, play_all

SEED, WIN = game("won")


def test_each_of_ten_rungs_is_faster_than_the_last_and_no_more_careless():
    assert list(TEMPERS) == list(BOT_NAMES) == list(LADDER) and len(set(BOT_NAMES.values())) == 10
    noises, pauses = zip(*TEMPERS.values(), strict=True)
    assert list(noises) == sorted(noises, reverse=True) and list(pauses) == sorted(set(pauses), reverse=True)


async def test_beating_a_bot_on_a_secret_deal_opens_the_next_rung(clocked, monkeypatch):
    async def known_seed(*_):
        return SEED

    async def rung_after(strength, moves, **options):
        room = await ann.create(countdown_s=0, **options)
        await room.add_bot(strength)
        await begin(room)
        await play_all(room, moves)
        await room.resign()
        await room.finished()
        profile = await ann.profile()
        return profile.rung, profile.next_bot

    monkeypatch.setattr(clocked.node.pool, "take", known_seed)
    async with connect(clocked.url, name="Snail") as ann:  # so that the bot is "Snail (2)"
        assert await rung_after("sleepy", ["d"]) == (1, "sleepy")
        assert await rung_after("sleepy", WIN, seed=SEED) == (1, "sleepy")
        assert await rung_after("sleepy", WIN) == (2, "gentle")
        assert await rung_after("lightning", WIN) == (10, "lightning")
