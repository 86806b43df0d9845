"""A TCP relay between a node and Redis that can lose what passes through it."""

import asyncio
from contextlib import asynccontextmanager, suppress


class Relay:
    def __init__(self, port):
        self.replies_lost = self.events_lost = 0
        self.is_losing_events = False
        self.port = port  # where new connections are led
        self._marks = []

    def lose_reply_to(self, mark):
        """Redis carries out the next command that holds these bytes, and then the connection breaks."""
        self._marks.append(mark)

    async def carry(self, from_node, to_node):
        try:
            from_redis, to_redis = await asyncio.open_connection("127.0.0.1", self.port)
        except ConnectionError:
            return to_node.close()
        is_doomed = is_subscriber = False

        async def forward():
            nonlocal is_doomed, is_subscriber
            with suppress(ConnectionError):
                while data := await from_node.read(65536):
                    is_subscriber |= b"SUBSCRIBE" in data
                    if mark := next((mark for mark in self._marks if mark in data), None):
                        self._marks.remove(mark)
                        is_doomed = True
                    to_redis.write(data)
            to_redis.close()

        forwarding = asyncio.create_task(forward())
        with suppress(ConnectionError):
            while data := await from_redis.read(65536):
                if is_doomed and not data.startswith(b"-NOSCRIPT"):
                    self.replies_lost += 1
                    break
                if is_subscriber and self.is_losing_events:
                    self.events_lost += b"message" in data
                else:
                    to_node.write(data)
        to_node.close()
        await forwarding


@asynccontextmanager
async def relayed_node(redis, start_server, *flags):
    """A node, and the relay by which it reaches this Redis."""
    relay = Relay(redis.port)
    async with await asyncio.start_server(relay.carry, "127.0.0.1", 0) as listener:
        url = f"redis://127.0.0.1:{listener.sockets[0].getsockname()[1]}"
        node = await asyncio.to_thread(start_server, "--redis", url, "--limits", "off", *flags)
        try:
            yield node, relay
        finally:
            node.process.terminate()
            await asyncio.to_thread(node.process.wait)
