"""100,000 generated messages, through both codecs and real sessions, on virtual time."""

import asyncio
import itertools
import random
from collections import Counter
from contextlib import suppress
from unittest.mock import patch

import msgspec
import pytest

from impatience_protocol import messages
from impatience_protocol.boards import Hint, Review
from impatience_protocol.codecs import JSON, MSGPACK, BadRequest, Unreadable
from impatience_protocol.errors import Close, Code
from impatience_server.engine.solver.judgement import Judgement
from impatience_server.features.advice import feature as advice
from impatience_server.features.registry import install
from impatience_server.jobs.dealer import FindDeals, FindPuzzle, JudgeMoves, MakeHint
from impatience_server.limits import Limits
from impatience_server.node import Node
from impatience_server.transport.websocket.handlers import handlers_of
from impatience_server.transport.websocket.session import Session
from tests.fuzz.frames import Frames
from tests.simulation.clock import VirtualLoop
from tests.simulation.databases import Disk
from tests.simulation.memory import Memory, MemoryStore
from tests.simulation.world import EPOCH_MS, failing_on_errors

MESSAGES_IN_A_RUN = 25_000
_LONGEST_RACE_S = 3700


class Dealer:
    """Answers at once, where the real one would search."""

    def __init__(self):
        self._seeds = itertools.count()

    async def do(self, job):
        await asyncio.sleep(0)
        if isinstance(job, FindDeals):
            return msgspec.json.encode([f"found-{next(self._seeds)}"])
        if isinstance(job, FindPuzzle):
            return b"[]"
        if isinstance(job, JudgeMoves):
            return msgspec.json.encode(Judgement([], [], solved=False, hasty=False, coarse=False))
        return msgspec.json.encode(
            Hint("unknown", None, "") if isinstance(job, MakeHint) else Review(0, 0, [], "")
        )

    async def stop(self):
        """There is no process to end."""


class Client:
    """The far end of a session. `known` holds what it has learnt, to make its requests likelier to bite."""

    address = "fuzzer"
    round_trip_ms = 0

    def __init__(self, run, token=None):
        self.codec = run.codec
        self.known = {"id": 0, "room": "K7M4XA", "race": "0" * 20, "n": 1, "token": token}
        self.answered = []
        self.closed_with = None
        self._run = run
        self.session = Session(run.node, run.handlers, self)

    def frame(self, message):
        data = self.codec.encode(message)
        return len(data).to_bytes(4) + data

    def write(self, frames, may_wait=False):
        while frames and self.closed_with is None:
            end = 4 + int.from_bytes(frames[:4])
            self._run.last_reply, frames = frames[4:end], frames[end:]
            self._hear(self.codec.read_message(self._run.last_reply))

    def close(self, code, reason):
        if self.closed_with is None:
            self.closed_with = code
            asyncio.get_running_loop().call_soon(self.session.end)

    def set_reading(self, reading):
        """Each burst is answered before the next is sent."""

    async def exchange(self, frames):
        """Sends the frames at once. Each must get exactly one answer, unless a coded close comes first."""
        owed, self.answered = [], []
        for frame in frames:
            owed.append(self._id_in(frame))
            if self.closed_with is None:
                self.session.receive(frame)
        for turn in itertools.count():
            if self.closed_with or len(self.answered) >= len(owed):
                break
            assert turn < 1000, f"no answer came to {frames}"
            await asyncio.sleep(0 if turn < 8 else 0.005)
        if self.closed_with is None:
            assert Counter(self.answered) == Counter(owed), frames
        else:
            assert not Counter(self.answered) - Counter(owed), frames
            assert Close(self.closed_with) != Close.MALFORMED or None in owed, frames
            self._run.seen[Close(self.closed_with).name] += 1

    def _id_in(self, frame):
        try:
            return self.codec.read_request(frame).id
        except BadRequest as error:
            return error.id
        except Unreadable:
            return None

    def _hear(self, message):
        run = self._run
        if isinstance(message, messages.Answer):
            self.answered.append(message.id)
            run.seen[type(message).__name__] += 1
        match message:
            case messages.Refusal():
                run.seen[Code(message.code).value] += 1
            case messages.Welcome():
                self.known["token"] = message.token
            case messages.Played():
                self.known["n"] = message.n + 1
            case messages.TournamentAnswer(view=view):
                self.known["tournament"] = view.code
            case messages.Matched():
                self.known["room"] = message.room
            case messages.Entered(view=view) | messages.RoomChanged(view=view):
                run.codes.append(view.code if len(run.codes) % 4 else view.watch_code)
                self.known["room"] = view.code
                if view.race:
                    self.known |= {"race": view.race.id, "n": view.n + 1}


class Run:
    def __init__(self, codec, seed, limits):
        self.codec = codec
        self.rng = random.Random(seed)
        self.frames = Frames(self.rng, codec.is_text)
        self.codes, self.seen, self.last_reply = [], Counter(), b""
        self._limits = limits

    async def go(self):
        loop = asyncio.get_running_loop()
        store = MemoryStore("only", Memory(lambda: EPOCH_MS + loop.time() * 1000))
        data = Disk(self.rng).data(store, self.rng)
        self.node = Node(data, self._limits, dealer=Dealer())
        install(self.node)
        self.handlers = handlers_of(self.node)
        await self.node.start()
        clients = [await self._connect() for _ in range(6)]
        for _ in range(MESSAGES_IN_A_RUN // 10):
            place = self.rng.randrange(len(clients))
            # Ten messages: eight with an id, and two of noise.
            for burst in 1, 1, 2, 4, None:
                if (client := clients[place]).closed_with:
                    token = client.known["token"] if self.rng.random() < 0.8 else None
                    client = clients[place] = await self._connect(token, client.known["room"])
                await (self._ask(client, burst) if burst else self._make_noise(client))
        for client in clients:
            client.close(Close.MOVE_ON, "")
        await self._see_rooms_out(store)
        await self.node.stop()

    async def _connect(self, token=None, room=None):
        client = Client(self, token)
        hello, join = {"type": "hello", "id": 0, "token": token}, {"type": "join", "id": 1, "room": room}
        await client.exchange([self.frames.encode(hello), self.frames.encode(join)])
        if token and not client.session.actor.player:
            return await self._connect()
        if not client.session.rooms and self.rng.random() < 0.7:
            await self._start_race(client)
        return client

    async def _start_race(self, client):
        options = {"seats": self.rng.choice([1, 2]), "time_limit_s": 3, "countdown_s": 0, "undo": True}
        for kind in "create", "add_bot", "ready":
            await client.exchange([self.frames.encode(client.known | {"type": kind, "options": options})])

    async def _ask(self, client, burst):
        if self.codes and self.rng.random() < 0.02:
            client.known["room"] = self.rng.choice(self.codes[-20:])
        ids = [self.rng.getrandbits(20) for _ in range(burst)]
        await client.exchange([self.frames.answerable(client.known | {"id": each}) for each in ids])

    async def _make_noise(self, client):
        """Noise tends to end a connection, so most goes to new ones. The client's decoder gets it too."""
        noise = [self.frames.noise(client.known) for _ in range(2)]
        await Client(self).exchange(noise[:1])
        await (client if self.rng.random() < 0.2 else Client(self)).exchange(noise[1:])
        for data in *noise, self.frames.mutated(self.last_reply):
            with suppress(Unreadable):
                self.codec.read_message(data)

    async def _see_rooms_out(self, store):
        """No room is stuck: left alone, each ends its race and closes."""
        for caller in self.node.connections:
            caller.close(Close.MOVE_ON, "")
        for _ in range(_LONGEST_RACE_S // 10):
            if self.node.rooms.by_code:
                await asyncio.sleep(10)
        assert not self.node.rooms.by_code
        for code in await store.rooms():
            room = await self.node.directory.peek(code)
            assert not room.live_race
            self.seen["races"] += room.lobby.result is not None


@pytest.mark.parametrize("limits", [Limits(), Limits().lifted()], ids=["limited", "unlimited"])
@pytest.mark.parametrize("codec", [MSGPACK, JSON], ids=["msgpack", "json"])
def test_every_message_gets_one_answer_or_a_coded_close_and_no_room_is_stuck(codec, limits, request):
    loop, run = VirtualLoop(), Run(codec, request.node.callspec.id, limits)
    with failing_on_errors(loop.failures), patch.object(advice, "Worker", Dealer):
        loop.run(run.go())
    # A fuzzer that got no further than the decoder would pass all of the above.
    for reached in (
        "MALFORMED",
        "malformed",
        "out_of_turn",
        "illegal_move",
        "Played",
        "Entered",
        "races",
    ):
        assert run.seen[reached] >= 10, reached
