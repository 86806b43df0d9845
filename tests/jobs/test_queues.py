"""Who is served when, with a worker whose jobs end when the test says."""

import asyncio
import random

import msgspec
import pytest

from impatience_server.jobs.pool import LEAST_STOCK, Pool
from impatience_server.jobs.queue import FairQueue
from tests.racing import refused


class HeldWorker:
    def __init__(self):
        self.begun = asyncio.Queue()

    async def do(self, job):
        self.begun.put_nowait((job, answer := asyncio.get_running_loop().create_future()))
        return msgspec.json.encode(await answer)

    async def finish(self, answer=None):
        job, future = await self.begun.get()
        future.set_result(answer)
        return job


@pytest.fixture
async def dealing():
    pool = Pool(worker := HeldWorker(), random.Random(0))
    filling = asyncio.create_task(pool.keep_filled())
    yield pool, worker
    filling.cancel()


async def test_rooms_get_deals_oldest_first_and_one_that_gave_up_wastes_none(dealing):
    pool, worker = dealing
    rooms = [asyncio.create_task(pool.take("munger", "easy")) for _ in range(5)]
    await asyncio.sleep(0)
    rooms.pop(1).cancel()
    for seeds in ["a"], [], ["b", "c"], ["d"]:
        assert (await worker.finish(seeds)).variant == "munger"
    assert await asyncio.gather(*rooms) == list("abcd")


async def test_a_slow_kind_holds_up_no_other(dealing):
    pool, worker = dealing
    hard, easy = (asyncio.create_task(pool.take("munger", grade)) for grade in ("hard", "easy"))
    await worker.finish([])
    assert {(await worker.finish([])).grade for _ in range(2)} == {"hard", "easy"}
    for room in hard, easy:
        room.cancel()


async def test_the_stock_grows_with_demand(dealing):
    pool, worker = dealing
    rooms = asyncio.gather(*(pool.take("munger", "easy") for _ in range(100)))
    await worker.finish(list(map(str, range(100))))
    await rooms
    wanted = {(job := await worker.finish([])).variant: job.most for _ in range(2)}
    assert wanted == {"munger": LEAST_STOCK + 100, "aunt-mary": LEAST_STOCK}


async def test_players_take_turns_and_a_full_queue_still_takes_a_newcomers_job():
    queue = FairQueue(worker := HeldWorker(), most_waiting=3)
    asked = [asyncio.create_task(queue.do(job[0], "home", job)) for job in ("a1", "a2", "a3", "b1", "c1")]
    await asyncio.sleep(0)
    with refused("limit"):
        await queue.do("a", "home", "a4")
    assert [await worker.finish() for _ in asked] == ["a1", "b1", "c1", "a2", "a3"]
    await asyncio.gather(*asked)


async def test_jobs_that_nobody_waits_for_are_dropped_even_once_begun():
    queue = FairQueue(worker := HeldWorker(), most_waiting=9)
    *abandoned, kept = (
        asyncio.create_task(queue.do(job[0], "home", job)) for job in ("a1", "a2", "a3", "b1")
    )
    _, running = await worker.begun.get()
    for task in abandoned:
        task.cancel()
    assert await worker.finish() == "b1"
    await kept
    assert running.cancelled() and worker.begun.empty()


async def test_a_crowd_at_one_address_keeps_a_stranger_waiting_for_one_job_only():
    queue = FairQueue(worker := HeldWorker(), most_waiting=3)
    askers = [("a", "school"), ("b", "school"), ("c", "school"), ("d", "home")]
    asked = [asyncio.create_task(queue.do(player, address, player)) for player, address in askers]
    assert [await worker.finish() for _ in asked] == ["a", "d", "b", "c"]
    await asyncio.gather(*asked)


async def test_the_second_half_of_a_review_does_not_wait_behind_a_crowds_first_halves():
    queue = FairQueue(worker := HeldWorker(), most_waiting=9)

    async def review(player):
        await queue.do(player, "home", f"{player}1")
        await queue.do(player, "home", f"{player}2", goes_next=True)

    reviews = asyncio.gather(*map(review, "abcd"))
    assert [await worker.finish() for _ in range(8)] == ["a1", "b1", "a2", "b2", "c1", "d1", "c2", "d2"]
    await reviews
