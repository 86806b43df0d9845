"""A loopback proxy that refuses some types of request as a server does while its database is down."""

import asyncio
from contextlib import asynccontextmanager, suppress
from types import SimpleNamespace

import msgpack
from websockets.asyncio.server import serve
from websockets.exceptions import ConnectionClosed

from impatience_protocol.codecs import MSGPACK
from tests.wires import dial

REASON = "The server is waiting for its database."


@asynccontextmanager
async def outage(url, *types):
    """Gives the proxy's `url`, the `types` to refuse, which may be changed, and what it has `refused`."""
    proxy = SimpleNamespace(types=set(types), refused=[])

    async def pass_answers(far, near):
        with suppress(ConnectionClosed):
            async for frame in far:
                await near.send(frame)

    async def pass_requests(near):
        async with dial(url) as far:
            answers = asyncio.create_task(pass_answers(far, near))
            with suppress(ConnectionClosed):
                async for frame in near:
                    request = msgpack.unpackb(frame)
                    if request["type"] not in proxy.types:
                        await far.send(frame)
                        continue
                    proxy.refused.append(request)
                    refusal = {"type": "refused", "code": "unavailable", "message": f"{REASON} Try again."}
                    await near.send(msgpack.packb(refusal | {"id": request["id"]}))
        await answers

    async with serve(pass_requests, "127.0.0.1", 0, subprotocols=[MSGPACK.subprotocol]) as server:
        proxy.url = f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        yield proxy
