"""An upgrade that is cut off."""

import asyncio
import itertools
import random

import redis

from impatience_server.archive import upgrade as upgrading
from impatience_server.live.store.format import is_behind
from impatience_server.live.store.opening import choose_store
from tests.stored.loading import load_redis


class Killed(Exception):
    pass


async def upgraded(url, killed_at):
    """All that is stored, after an upgrade that is killed at each of these writes in turn and run again."""
    client = redis.Redis.from_url(url)
    client.flushdb()
    load_redis(url)
    store = choose_store(url, None)
    await store.open()
    writes, has_died = itertools.count(), False

    def mortal(write):
        async def call(*arguments):
            nonlocal has_died
            if has_died := has_died or next(writes) in killed_at:
                raise Killed
            return await write(*arguments)

        return call

    store.commit, store.rewrite, store.set_pulse = map(mortal, (store.commit, store.rewrite, store.set_pulse))
    while await is_behind(store):
        try:
            await upgrading.upgrade(store)
        except Killed:
            await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()}, return_exceptions=True)
            has_died = False
        client.delete("impatience:{format}:lease")  # as it would lapse
    records = sorted([found async for batch in store.scan("*", "*") for found in batch])
    logs = [await store.read(room) for room in await store.rooms()]
    await store.close()
    return (records, logs, client.mget(client.keys("*pulse*"))), next(writes)


async def test_an_upgrade_can_be_killed_at_any_write_and_run_again(redis_url):
    whole, writes = await upgraded(redis_url, ())
    assert writes > 30
    order = random.Random(1).sample(range(writes), writes)
    for start in range(0, writes, 3):
        assert (await upgraded(redis_url, order[start : start + 3]))[0] == whole, order[start : start + 3]
