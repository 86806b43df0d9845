"""A client that knows only the protocol page: plain maps, packed by other libraries than the server's."""

import itertools
import json
from contextlib import asynccontextmanager

import msgpack
from websockets.asyncio.client import connect


class Wire:
    def __init__(self, socket, dialect):
        self.socket = socket
        self.heard = []
        self._pack, self._unpack = (
            (json.dumps, json.loads) if dialect == "json" else (msgpack.packb, msgpack.unpackb)
        )
        self._ids = itertools.count(1)

    async def send(self, kind, **fields):
        request_id = next(self._ids)
        await self.socket.send(self._pack({"type": kind, "id": request_id, **fields}))
        return request_id

    async def hear(self, wanted, since=0):
        """The first message, from number `since` on, for which `wanted` is true."""
        for number in itertools.count(since):
            if number == len(self.heard):
                self.heard.append(self._unpack(await self.socket.recv()))
            if wanted(self.heard[number]):
                return self.heard[number]

    async def answer(self, request_id):
        return await self.hear(lambda message: message.get("id") == request_id)

    async def ask(self, kind, **fields):
        return await self.answer(await self.send(kind, **fields))

    async def view(self, phase):
        return (await self.hear(lambda message: message.get("view", {}).get("phase") == phase))["view"]

    async def solo(self, **options):
        """Starts a race of one, and returns the fields that name it in a command."""
        entered = await self.ask("create", options={"seats": 1, "countdown_s": 0, "grade": "any", **options})
        await self.ask("ready", room=entered["view"]["code"])
        return {"room": entered["view"]["code"], "race": (await self.view("racing"))["race"]["id"]}


def dial(url, dialect="msgpack", **options):
    return connect(url, subprotocols=[f"impatience.v1.{dialect}"], proxy=None, max_queue=None, **options)


@asynccontextmanager
async def wire(url, dialect="msgpack", hello=True, headers=None, **introduction):
    async with dial(url, dialect, additional_headers=headers) as socket:
        client = Wire(socket, dialect)
        if hello:
            client.welcome = await client.ask("hello", **introduction)
        yield client
