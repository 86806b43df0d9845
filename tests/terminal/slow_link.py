"""A loopback proxy that delays what passes, and can hold the server's answers or cut the line."""

import asyncio
from contextlib import suppress


class SlowLink:
    def __init__(self, port, round_trip_s=0.0):
        self.answering = asyncio.Event()
        self.answering.set()
        self.is_cut = False
        self._port = port
        self._delay_s = round_trip_s / 2
        self._writers = []
        self._tasks = set()

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._accept, "127.0.0.1", 0)
        self.url = f"ws://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *_):
        self._server.close()
        self.cut()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def cut(self):
        self.is_cut = True
        for writer in self._writers:
            writer.transport.abort()

    async def _accept(self, reader, writer):
        if self.is_cut:
            return writer.transport.abort()
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self._port)
        self._writers += [writer, far_writer]
        for source, sink, gate in (reader, far_writer, None), (far_reader, writer, self.answering):
            passing = asyncio.Queue()
            self._tasks |= set(
                map(asyncio.create_task, [self._take(source, passing), self._give(passing, sink, gate)])
            )

    async def _take(self, reader, passing):
        clock = asyncio.get_running_loop().time
        with suppress(ConnectionError):
            while data := await reader.read(65536):
                passing.put_nowait((clock() + self._delay_s, data))
        passing.put_nowait((clock() + self._delay_s, b""))

    async def _give(self, passing, writer, gate):
        while True:
            due, data = await passing.get()
            await asyncio.sleep(due - asyncio.get_running_loop().time())
            if gate:
                await gate.wait()
            if not data or writer.is_closing():
                return writer.close()
            writer.write(data)
