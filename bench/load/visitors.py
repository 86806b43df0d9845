"""Visitors who only leave the front page open, on a server whose public lists are full, or that is busy."""

import asyncio
import math
from contextlib import AsyncExitStack
from itertools import islice
from time import perf_counter

import msgspec

from bench.load.crowds import lost_games
from bench.load.racers import Tally
from bench.load.rig import Rig
from bench.load.runs import check_stored, in_batches, pace, percentile_ms
from bench.load.sockets import Socket
from bench.load.turns import fill
from impatience_client import connect
from impatience_server.features.tournaments.queries import LISTED
from impatience_server.live.listings import LISTED_ROOMS

PING_S = 20  # as a browser's, on a quiet line
ROOM_CHANGE_S = 10
_TEXT, _PING = 1, 9


class Visitor(Socket):
    """Speaks JSON, as a browser does, and counts all the bytes that it is sent."""

    def __init__(self):
        super().__init__()
        self.received_bytes = 0
        self.heard = asyncio.Event()
        self.heard_at = 0

    @classmethod
    async def arrive(cls, port, crowd):
        visitor = await cls.dial(port, None, subprotocol="impatience.v1.json")
        for request in "hello", "follow_news":
            visitor.heard.clear()
            visitor.ask(request)
            await visitor.heard.wait()
        crowd.append(visitor)

    def ask(self, request):
        self.send(msgspec.json.encode({"type": request, "id": 1}), _TEXT)

    def keep_alive(self):
        if perf_counter() - self.heard_at > PING_S:
            self.ask("ping")

    def data_received(self, data):
        self.received_bytes += len(data)
        if data[0] & 15 != _PING:  # which a page does not see
            self.heard_at = perf_counter()
        self.heard.set()
        super().data_received(data)


async def idled(visitors, seconds, *, rooms_change):
    """Someone new comes each second, so the counts always change. A listed room may change too."""
    async with AsyncExitStack() as stack:
        rig, crowd = stack.enter_context(Rig("redis")), []
        hosts = [await stack.enter_async_context(connect(rig.url)) for _ in range(LISTED_ROOMS)]
        rooms = [await host.create(public=True, grade="any") for host in hosts]
        for host in hosts[:LISTED]:
            await host.create_tournament(public=True, grade="any")
        news = await hosts[0].follow_news()
        await hosts[0].until(lambda: len(hosts[0].news.rooms) == LISTED_ROOMS)
        assert len(news.tournaments) == LISTED
        await hosts[0].unfollow_news()
        unchanged = iter(rooms)

        async def measure(seconds):
            """The node's share of a core, and the KB/s that the crowd is sent."""
            before_bytes = sum(visitor.received_bytes for visitor in crowd)
            cpu_s, start = rig.cpu_s(), perf_counter()
            for second in range(math.ceil(seconds)):
                for visitor in crowd:
                    visitor.keep_alive()
                await stack.enter_async_context(connect(rig.url))
                if rooms_change and second % ROOM_CHANGE_S == 0:
                    await next(unchanged).configure(seats=3)
                await asyncio.sleep(start + second + 1 - perf_counter())
            elapsed_s = perf_counter() - start
            sent_bytes = sum(visitor.received_bytes for visitor in crowd) - before_bytes
            return (rig.cpu_s() - cpu_s) / elapsed_s * 100, sent_bytes / elapsed_s / 1000

        without, _ = await measure(seconds / 5)
        await in_batches(Visitor.arrive(rig.ports[0], crowd) for _ in range(visitors))
        await asyncio.sleep(seconds / 15)
        share, traffic = await measure(seconds)
        return {"% of a core": share, "without them": without, "KB/s": traffic}


async def on_a_small_server(rooms, visitors, rate, seconds):
    """Public races of four and their visitors, on SQLite. A review is asked for each second."""
    async with AsyncExitStack() as stack:
        rig, tally, crowd = stack.enter_context(Rig("sqlite")), Tally(), []
        racers = await fill(rig, tally, rooms, public=True)
        await in_batches(Visitor.arrive(rig.ports[0], crowd) for _ in range(visitors))
        learner = await stack.enter_async_context(connect(rig.url))
        games = list(islice(lost_games(), math.ceil(seconds)))

        async def review():
            for game in games:
                await asyncio.gather(learner.review(game, 0), asyncio.sleep(1))

        await pace(racers, rate, seconds / 10, tally)  # to warm up
        reviewing, cpu_s = asyncio.create_task(review()), rig.cpu_s()
        await pace(racers, rate, seconds, tally)
        peaks_kib = rig.peaks_kib()
        figures = {
            "p50 ms": percentile_ms(tally.latencies, 0.5),
            "p99 ms": percentile_ms(tally.latencies, 0.99),
            "% of the core": (rig.cpu_s() - cpu_s) / seconds * 100,
            "processes": len(peaks_kib),
            "MB at their peaks": sum(peaks_kib) * 1024 / 1e6,
        }
        reviewing.cancel()
        assert not any(visitor.transport.is_closing() for visitor in crowd)
        await check_stored(rig, tally)
        return figures
