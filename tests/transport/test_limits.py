import asyncio
from collections import Counter
from contextlib import suppress

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from impatience_client import Refused, connect
from impatience_server.limits import Limits, RateLimit, RateLimits
from tests.racing import game, play_all, refused, start_race
from tests.wires import dial, wire

SEED, WIN = game("won")


def flags(**limits):
    return [word for name, value in limits.items() for word in ("--limit", f"{name}={value}")]


def test_an_allowance_permits_a_burst_and_then_refills_evenly():
    rate_limit = RateLimit(3, 60, "hats")
    for _ in range(3):
        rate_limit.spend("ann", 100)
    with refused("limit", "Too many hats. Try again in 20 s."):
        rate_limit.spend("ann", 100)
    rate_limit.spend("bob", 100)
    rate_limit.spend("ann", 120)


def test_a_crowd_may_mistype_at_once_but_nobody_may_guess_for_long():
    wrong_codes, tried = RateLimits(Limits()).wrong_codes, Counter()
    for second in range(2 * 3600):
        with suppress(Refused):
            while True:
                wrong_codes.spend("school", second)
                tried[second // 3600] += 1
        assert tried[0] >= 600
    assert tried[1] <= 1200


async def test_files_have_a_rate_of_their_own_which_no_websocket_can_use(start_server):
    server = start_server(*flags(dials_per_minute=1, files_per_minute=3))
    async with wire(server.url):
        with pytest.raises(InvalidStatus, match="429"):
            await dial(f"{server.url}/static/any/main.js")
    assert [server.get("/static/any/main.js")[0] for _ in range(4)] == [200, 200, 200, 429]


async def test_fast_moves_are_slowed_and_not_lost(start_server):
    server = start_server(*flags(messages_per_s=20, unanswered=4))
    async with connect(server.url) as ann:
        [room] = await start_race(ann, seed=SEED)
        await play_all(room, WIN)
        [standing] = (await room.finished()).standings
    assert standing.status == "won"
    assert standing.home_ms > 1000 * (len(WIN) - 4 * 20) / 20 / 2


async def test_pings_are_answered_while_messages_wait_their_turn(start_server):
    async with wire(start_server(*flags(messages_per_s=1)).url) as ann:
        asked = [await ann.send("unqueue") for _ in range(1000)]
        await ann.answer(asked[3])  # the first that was past the burst
        await asyncio.wait_for(await ann.socket.ping(), 30)


async def test_a_classroom_behind_one_address_fits_the_defaults(start_server):
    server = start_server()

    async def pupil():
        async with connect(server.url) as player:
            with refused("no_such_room"):
                await player.join("AAAAAA")
            [room] = await start_race(player, grade="any")
            await room.say("hi")
            return await room.play("d")

    assert await asyncio.gather(*(pupil() for _ in range(35))) == [["d"]] * 35


async def test_each_count_has_its_refusal(start_server):
    server = start_server(
        *flags(new_players_per_hour=3, new_rooms_per_hour=1, wrong_codes_per_minute=1, chat_per_minute=1),
        *flags(spectators=1, moves_per_race=2, reviews_per_minute=1, lookups_per_minute=3),
    )
    async with connect(server.url) as ann, connect(server.url) as bob, connect(server.url) as cy:
        [room] = await start_race(ann, deal=1)
        await asyncio.gather(
            room.say("hi"), bob.watch(room.code), room.hint(), play_all(room, "dd"), cy.rooms()
        )
        with refused("limit", "new players"):
            async with connect(server.url):
                pass
        for words, attempt in [
            ("new rooms", ann.create()),
            ("chat", room.say("hi")),
            ("spectators", cy.watch(room.code)),
            ("allows 2 moves", room.play("d")),
            ("reviews", room.hint()),
            ("lookups", cy.rooms()),
        ]:
            with refused("limit", words):
                await attempt
        with refused("no_such_room"):
            await cy.join("AAAAAA")
        with refused("limit", "wrong room codes"):
            await cy.join(room.code)
        assert server.get(f"/r/{room.code}")[0] == 429
        assert (await ann.join(room.code)).status == "playing"


async def test_a_silent_connection_is_closed_and_a_full_node_says_so(start_server):
    server = start_server(*flags(hello_s=1, node_connections=1))
    async with wire(server.url, hello=False) as silent:
        with refused("unreachable", "full"):
            async with connect(server.url):
                pass
        assert server.get("/healthz")[0] == 200
        with pytest.raises(ConnectionClosed) as closed:
            await silent.socket.recv()
        assert closed.value.rcvd.code == 4101


@pytest.mark.parametrize("is_trusted", [False, True])
async def test_a_forwarded_address_is_believed_only_from_a_configured_proxy(start_server, is_trusted):
    server = start_server(*flags(connections_per_address=1), *["--trusted-proxy", "127.0.0.1"] * is_trusted)

    async def status(forwarded_for):
        try:
            async with dial(server.url, additional_headers={"X-Forwarded-For": forwarded_for}):
                return 101
        except InvalidStatus as refusal:
            return refusal.response.status_code

    async with wire(server.url, headers={"X-Forwarded-For": "127.0.0.8"}):
        assert await status("127.0.0.9") == (101 if is_trusted else 429)
        assert await status("127.0.0.10, 127.0.0.8") == 429
