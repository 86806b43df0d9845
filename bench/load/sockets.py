"""A WebSocket client cut down to what a load generator needs, since it shares a core with Redis."""

import asyncio

_BINARY, _PING, _PONG = 2, 9, 10


class Socket(asyncio.Protocol):
    def __init__(self):
        self.on_message = None
        self.opened = asyncio.get_running_loop().create_future()
        self._unread = b""

    @classmethod
    async def dial(cls, port, on_message, path="/", subprotocol=None):
        _, socket = await asyncio.get_running_loop().create_connection(cls, "127.0.0.1", port)
        socket.on_message = on_message
        lines = [
            f"GET {path} HTTP/1.1",
            f"Host: 127.0.0.1:{port}",
            "Upgrade: websocket",
            "Connection: Upgrade",
        ]
        lines += ["Sec-WebSocket-Version: 13", "Sec-WebSocket-Key: aW1wYXRpZW5jZS1iZW5jaA=="]
        lines += [f"Sec-WebSocket-Protocol: {subprotocol}"] if subprotocol else []
        socket.transport.write("\r\n".join([*lines, "", ""]).encode())
        await socket.opened
        return socket

    def connection_made(self, transport):
        self.transport = transport

    def send(self, payload, opcode=_BINARY):
        size = len(payload)
        length = bytes([0x80 | size]) if size < 126 else b"\xfe" + size.to_bytes(2)
        # A mask of zeros spares the client its work, and the server none of its own.
        self.transport.write(bytes([0x80 | opcode]) + length + b"\0\0\0\0" + payload)

    def data_received(self, data):
        data = self._unread + data if self._unread else data
        at = 0
        if not self.opened.done():
            if not (at := data.find(b"\r\n\r\n") + 1):
                self._unread = data
                return
            assert data.startswith(b"HTTP/1.1 101"), data
            at += 3
            self.opened.set_result(None)
        while len(data) - at >= 2:
            size, start = data[at + 1], at + 2
            if size >= 126:
                start += 2 if size == 126 else 8
                size = int.from_bytes(data[at + 2 : start])
            if len(data) < start + size:
                break
            opcode, payload, at = data[at] & 15, data[start : start + size], start + size
            if opcode == _BINARY:
                self.on_message(payload)
            elif opcode == _PING:
                self.send(payload, _PONG)
        self._unread = data[at:]
