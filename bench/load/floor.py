"""The floor: a `websockets` server that reads each message and answers it, and does nothing else."""

import sys

import msgpack
import uvloop
from websockets.asyncio.server import serve
from websockets.exceptions import ConnectionClosed


async def answer(socket):
    try:
        async for frame in socket:
            await socket.send(msgpack.packb({"type": "played", "id": msgpack.unpackb(frame)["id"]}))
    except ConnectionClosed:
        pass


async def main(port):
    async with serve(answer, "127.0.0.1", port, compression=None, backlog=2048) as server:
        print(f"Listening on ws://127.0.0.1:{port}", flush=True)
        await server.serve_forever()


if __name__ == "__main__":
    uvloop.run(main(int(sys.argv[1])))
