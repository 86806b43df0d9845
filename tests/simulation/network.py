"""What lies between a node and the store, and between a node and a client, with all that goes wrong there."""

import asyncio
from collections import deque

from websockets.exceptions import ConnectionClosed
from websockets.frames import Close

from impatience_protocol.codecs import MSGPACK
from impatience_server.live.store.contract import StoreDown
from impatience_server.transport.websocket.session import Session
from tests.simulation.memory import MemoryStore

TIMEOUT_S = 2
LATEST_WRITE_S = 5
TROUBLES = ("stall", "outage", "flaky calls", "flaky events", "cut events")


class FaultyStore(MemoryStore):
    """`troubles` says until when each of TROUBLES lasts."""

    def __init__(self, node, world, process):
        super().__init__(node, world.memory)
        self.troubles = dict.fromkeys(TROUBLES, 0.0)
        self.troubled_until = 0.0
        self.read_at = {}  # by room: when its follower's last read of it began
        self._loop, self._random, self._process = world.loop, world.rng.random, process
        self._latency_s = world.latency_s

    @property
    def out_of_reach_until(self):
        """A call that was made in a stall, or among flaky ones, may take until it times out."""
        slow_until = max(self.troubles["stall"], self.troubles["flaky calls"])
        return max(self.troubles["outage"], slow_until and slow_until + TIMEOUT_S)

    def suffer(self, trouble, for_s):
        until = self._loop.now + for_s
        self.troubles[trouble] = max(self.troubles[trouble], until)
        self.troubled_until = max(self.troubled_until, until)
        if trouble == "cut events":
            self._loop.call_at(until, self.resubscribe)

    def resubscribe(self):
        if self.subscriber:
            self._loop.call_soon(self.subscriber.stale, None, context=self._process.context)

    async def read(self, room, since=0, presence=None):
        if presence is not None:
            self.read_at[room] = self._loop.now
        return await super().read(room, since, presence)

    async def call(self, step, *arguments):
        loop, random = self._loop, self._random
        there_s, back_s = random() * self._latency_s, random() * self._latency_s
        if loop.now < self.troubled_until:
            luck = random() if loop.now < self.troubles["flaky calls"] else 1
            if loop.now < self.troubles["outage"] or luck < 0.1:
                await asyncio.sleep(there_s)
                raise StoreDown("The call was refused.")
            there_s += max(self.troubles["stall"] - loop.now, 0)
            if luck < 0.2:
                self._at_store(there_s, step, *arguments)
                await asyncio.sleep(there_s + back_s)
                raise StoreDown("The reply was lost.")
            if luck < 0.3 or there_s > TIMEOUT_S:
                self._at_store(there_s + (luck < 0.3) * random() * LATEST_WRITE_S, step, *arguments)
                await asyncio.sleep(random() * TIMEOUT_S)
                raise StoreDown("The call timed out, and will land all the same.")
            back_s += (luck < 0.4) * random()
        elif self._is_routine(step, arguments) and random() < 0.9:
            return step(*arguments)  # an idle node's routine calls would otherwise be most of a run's cost
        reply = loop.create_future()
        self._at_store(there_s, lambda: loop.call_later(back_s, _settle, reply, step(*arguments)))
        return await reply

    def _is_routine(self, step, arguments):
        return not arguments or arguments[0] in ("nodes", "due", "format", "finished") or arguments[-1] == []

    def hint(self, method, *arguments):
        loop, random = self._loop, self._random
        delays_s = [random() * self._latency_s]
        if loop.now < self.troubles["cut events"]:
            return
        if loop.now < self.troubles["flaky events"]:
            delays_s = [random() ** 3 for _ in range(int(random() * 3))]
        for delay_s in delays_s:
            loop.call_later(
                delay_s, getattr(self.subscriber, method), *arguments, context=self._process.context
            )

    def _at_store(self, delay_s, step, *arguments):
        self._loop.call_later(delay_s, step, *arguments, context=self._loop.outside.context)


def _settle(future, result):
    if not future.done():
        future.set_result(result)


class Wire:
    """A node's end of a connection. All that crosses it is shown to the world's auditor."""

    address = "simulated"
    codec = MSGPACK

    def __init__(self, world, host):
        self.host = host
        self.is_open = True
        self.opened_at = world.loop.now
        self.pending = {}  # the auditor's: requests received and not answered, by id
        self.races = {}  # the auditor's: the race last shown of each room
        self.socket = Socket(world, self)
        self._world = world
        self.round_trip_ms = world.rng.choice([0, 20, 60, 400])
        self.session = Session(host.node, host.handlers, self)
        self.session.set_round_trip(self.round_trip_ms, is_news=True)

    def frame(self, message):
        data = self.codec.encode(message)
        return len(data).to_bytes(4) + data

    def write(self, frames, may_wait=False):
        while frames and self.is_open:
            end = 4 + int.from_bytes(frames[:4])
            data, frames = frames[4:end], frames[end:]
            self._world.audit(self._world.auditor.sent, self, data)
            self.socket.to_client(data)

    def close(self, code, reason):
        if self.is_open:
            self.is_open = False
            self.socket.to_client(ConnectionClosed(Close(code, reason), None))
            self._world.loop.call_soon(self.end)

    def set_reading(self, reading):
        """The simulated clients send too little to need holding back."""

    def arrive(self, data):
        if self.is_open:
            self._world.auditor.received(self, data)
            self.session.receive(data)

    def end(self):
        self.is_open = False
        if not self.session.has_ended:
            self.session.end()


class Socket:
    """A client's end, with as much of a websockets connection as the Python API uses."""

    def __init__(self, world, wire):
        self.transport = self
        self.is_open = True
        self.wire = wire
        self._world, self._loop = world, world.loop
        self._inbox = deque()
        self._arrival = None
        self._up_at = self._down_at = 0.0

    async def send(self, data):
        if not self.is_open:
            raise ConnectionClosed(None, None)
        self._to_node(0, self.wire.arrive, data)

    async def recv(self, decode=None):
        if not self._inbox:
            self._arrival = self._loop.create_future()
            await self._arrival
        if isinstance(self._inbox[0], Exception):
            raise self._inbox[0]
        return self._inbox.popleft()

    async def close(self):
        self.abort()

    def abort(self, unnoticed_s=0):
        """What the client has sent still arrives. What is on its way to the client does not."""
        if self.is_open:
            self._deliver(ConnectionClosed(None, None))
            self._to_node(unnoticed_s, self.wire.end)

    def to_client(self, data):
        self._down_at = max(self._down_at, self._after_a_trip())
        self._loop.call_at(self._down_at, self._deliver, data, context=self._loop.outside.context)

    def _to_node(self, delay_s, callback, *arguments):
        self._up_at = max(self._up_at, self._after_a_trip() + delay_s)
        self._loop.call_at(self._up_at, callback, *arguments, context=self.wire.host.process.context)

    def _after_a_trip(self):
        return self._loop.now + self._world.rng.random() * 0.03

    def _deliver(self, data):
        if self.is_open:
            self.is_open = not isinstance(data, Exception)
            self._inbox.append(data)
            if self._arrival:
                _settle(self._arrival, None)
