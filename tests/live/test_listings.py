"""The list of public rooms is shared fairly."""

import asyncio
from contextlib import AsyncExitStack

import pytest

from impatience_server.live.listings import LISTED_ROOMS
from impatience_server.live.shares import Shares
from tests.wires import wire


def test_turns_move_up_as_entries_go_and_nothing_is_remembered_of_them():
    shares = Shares()
    entries = [("a1", "ann", "home"), ("a2", "ann", "home"), ("b", "bob", "home"), ("c", "cy", "away")]
    assert [shares.turn(*entry, group=0) for entry in entries * 2] == [0, 1, 1, 0] * 2
    shares.release("a1")
    assert [shares.turn(*entry, group=0) for entry in entries[1:]] == [1, 0, 0]
    for entry, *_ in entries:
        shares.release(entry)
    assert vars(shares) == vars(Shares())


@pytest.mark.parametrize(("guests", "on_redis"), [(1, False), (64, True)])
async def test_a_flood_of_rooms_pushes_nobody_off_and_a_race_comes_first(
    start_server, redis_url, guests, on_redis
):
    store = ["--redis", redis_url] if on_redis else []
    server = start_server("--trusted-proxy=127.0.0.1", "--limit=rooms_per_connection=64", *store)
    async with AsyncExitStack() as stack:

        async def guest_at(address):
            return await stack.enter_async_context(wire(server.url, headers={"X-Forwarded-For": address}))

        async def host(guest, **options):
            return (await guest.ask("create", options={"public": True, **options}))["view"]["code"]

        racer, neighbour, stranger = [await guest_at(f"192.0.2.{number}") for number in (1, 66, 2)]
        race, earlier = await host(racer, seats=1, grade="any"), await host(neighbour)
        await racer.ask("ready", room=race, ready=True)
        await racer.view("countdown")
        for _ in range(guests):
            pest = await guest_at("192.0.2.66")
            for _ in range(64 // guests):
                await host(pest)
        later = await host(stranger)
        while later not in (codes := [room["code"] for room in (await stranger.ask("get_rooms"))["rooms"]]):
            await asyncio.sleep(0.05)
        assert (codes[:3], len(codes)) == ([race, later, earlier], LISTED_ROOMS)
