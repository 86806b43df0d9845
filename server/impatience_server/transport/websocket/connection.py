"""A connection from its upgrade on: a WebSocket that carries a session.

It drives websockets' sans-I/O protocol directly, so that a message costs no task, future or timer.
"""

import asyncio
import logging
import re
import struct
from time import monotonic
from typing import Protocol, cast

from websockets.frames import CloseCode, Frame, Opcode, apply_mask  # type: ignore[attr-defined]
from websockets.http11 import Request
from websockets.protocol import State
from websockets.server import ServerProtocol
from websockets.typing import Subprotocol

from impatience_protocol import messages
from impatience_protocol.codecs import CODECS, MSGPACK, VERSION
from impatience_protocol.errors import Close
from impatience_server.features.feature import Handlers
from impatience_server.node import Node
from impatience_server.transport.admission import Admission
from impatience_server.transport.refusals import BAD_HANDSHAKE, SHUTTING_DOWN, last_reply
from impatience_server.transport.websocket.outgoing import Outgoing
from impatience_server.transport.websocket.round_trips import RoundTrips, spread
from impatience_server.transport.websocket.session import Session

log = logging.getLogger(__name__)

PING_S = 15  # of silence, give or take a third. After twice as long, the peer counts as gone.
CLOSE_S = 3

_WHOLE_BINARY = 0x82  # as a frame's first byte
_WHOLE_MESSAGE = (0x81, _WHOLE_BINARY)
_SHORT_HEADER, _MEDIUM_HEADER = struct.Struct("!BB").pack, struct.Struct("!BBH").pack
_SUBPROTOCOLS = [Subprotocol(name) for name in CODECS]
_QUIET = logging.getLogger(f"{__name__}.websockets")
_QUIET.setLevel(logging.ERROR)  # at lower levels it logs every connection, and frames with tokens in them


class Listener(Protocol):
    node: Node
    handlers: Handlers
    admission: Admission
    is_draining: bool
    outgoing: Outgoing


class Connection(asyncio.Protocol):
    _transport: asyncio.Transport

    def __init__(self, listener: Listener, address: str) -> None:
        self.address = address
        self.codec = MSGPACK
        self.session: Session | None = None
        self._listener = listener
        self._limits = listener.node.limits
        self._protocol = ServerProtocol(
            subprotocols=_SUBPROTOCOLS, max_size=self._limits.frame_bytes, logger=_QUIET
        )
        self._opcode = Opcode.BINARY.value
        self._fragments: bytearray | None = None
        self._is_text = False  # the message that is arriving in frames
        self._longest_lone = 6 + min(125, self._limits.frame_bytes)
        self._unparsed_bytes = 0
        self.writes = 0
        self._unsent = b""
        self._is_due = False  # whether any of it may not wait
        self._is_open = False
        self._is_reading = True
        self._has_spoken = False
        self._quiet_s = self._age_s = 0
        self._ping_after_s = round(spread(PING_S))
        self._abort_in_s: int | None = None
        self._round_trips = RoundTrips()

    @property
    def round_trip_ms(self) -> int:
        return self._round_trips.shown_ms

    # What asyncio calls

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._transport.set_write_buffer_limits(high=self._limits.unread_bytes)
        self._listener.admission.count(self, self.address)

    def data_received(self, data: bytes) -> None:
        self._has_spoken = True
        # Nearly every read is one short, whole message, which needs none of the protocol's parsing.
        size = len(data)
        is_lone_message = (
            6 <= size <= self._longest_lone and data[1] == 122 + size and data[0] in _WHOLE_MESSAGE
        )
        if self.session:
            if is_lone_message and self._is_open and not self._unparsed_bytes and self._fragments is None:
                message = apply_mask(data[6:], data[2:6])
                if data[0] == _WHOLE_BINARY or message.isascii():  # other text must be checked
                    return self.session.receive(message)
            self._unparsed_bytes += size
        if self._abort_in_s is not None and self._protocol.state is not State.CLOSING:
            return
        self._protocol.receive_data(data)
        for event in self._protocol.events_received():
            if isinstance(event, Frame):
                self._on_frame(event)
            elif isinstance(event, Request):
                self._upgrade(event)
        if self.session is None:
            self._turn_away(400, BAD_HANDSHAKE)
        elif self._protocol.writes:
            self._flush()

    def pause_writing(self) -> None:
        log.info("Dropped a client that had stopped reading")
        self.abort()

    def connection_lost(self, exc: Exception | None) -> None:
        self._end_session()
        self._listener.admission.forget(self)
        self.session = None

    # What the session calls

    def frame(self, message: messages.Message) -> bytes:
        data: bytes = self.codec.encode(message)
        if len(data) < 126:
            return _SHORT_HEADER(0x80 | self._opcode, len(data)) + data
        if len(data) < 65_536:
            return _MEDIUM_HEADER(0x80 | self._opcode, 126, len(data)) + data
        return Frame(Opcode(self._opcode), data).serialize(mask=False)

    def write(self, frame: bytes, may_wait: bool = False) -> None:
        if not self._is_open:
            return
        if may_wait and not self._unsent:
            self._listener.outgoing.send_later(self)
        elif not (may_wait or self._is_due):
            self._is_due = True
            self._listener.outgoing.send_soon(self)
        self._unsent += frame

    def close(self, code: int, reason: str) -> None:
        if self._protocol.state is State.OPEN:
            self._protocol.send_close(code, reason.encode()[:120].decode(errors="ignore"))
            self._flush()

    def set_reading(self, reading: bool) -> None:
        if reading != self._is_reading and not self._transport.is_closing():
            self._is_reading = reading
            (self._transport.resume_reading if reading else self._transport.pause_reading)()

    # What the listener calls

    def send_unsent(self) -> None:
        unsent, self._unsent, self._is_due = self._unsent, b"", False
        self.writes += 1
        if unsent and not self._transport.is_closing():
            self._transport.write(unsent)

    def abort(self) -> None:
        self._is_open = False
        self._transport.abort()

    def stop_taking_requests(self) -> None:
        self.set_reading(False)

    def tick(self) -> None:
        self._age_s += 1
        self._quiet_s = 0 if self._has_spoken or not self._is_reading else self._quiet_s + 1
        self._has_spoken = False
        if self._abort_in_s is not None:
            self._abort_in_s -= 1
            if self._abort_in_s <= 0:
                self.abort()
        elif self._age_s > self._limits.hello_s and self.session and not self.session.actor.player:
            self.close(Close.NO_HELLO, "No hello came in time.")
        elif self._quiet_s >= 2 * PING_S:
            self.abort()
        elif self._quiet_s == self._ping_after_s or (
            self.session and monotonic() >= self._round_trips.due_at and self.session.is_seated
        ):
            self._ping()

    def _ping(self) -> None:
        if self._protocol.state is State.OPEN:
            self._protocol.send_ping(self._round_trips.ping(monotonic()))
            self._flush()

    def _on_frame(self, frame: Frame) -> None:
        size = len(frame.data)
        self._unparsed_bytes -= size + (6 if size < 126 else 8 if size < 65_536 else 14)
        if frame.opcode is Opcode.PONG and self.session:
            is_news = self._round_trips.pong(bytes(frame.data), monotonic())
            self.session.set_round_trip(self._round_trips.ms, is_news=is_news)
        if frame.opcode > Opcode.BINARY or not self._is_open:
            return
        if frame.opcode is not Opcode.CONT:
            self._is_text = frame.opcode is Opcode.TEXT
        if self._fragments is None and frame.fin:
            return self._on_message(bytes(frame.data), self._is_text)
        self._fragments = self._fragments or bytearray()
        self._fragments += frame.data
        if frame.fin:
            data, self._fragments = bytes(self._fragments), None
            self._on_message(data, self._is_text)

    def _on_message(self, data: bytes, is_text: bool) -> None:
        if is_text:
            try:
                data.decode()
            except UnicodeDecodeError:
                self._is_open = False
                return self.close(CloseCode.INVALID_DATA, "A text frame must be UTF-8.")
        if self.session:
            self.session.receive(data)

    def _turn_away(self, status: int, sentence: str) -> None:
        if not self._transport.is_closing():
            self._abort_in_s = CLOSE_S
            self._transport.write(last_reply(status, sentence))
            self._transport.close()

    def _upgrade(self, request: Request) -> None:
        if self._listener.is_draining:
            return self._turn_away(503, SHUTTING_DOWN)
        offered = re.split(r"[,\s]+", ",".join(request.headers.get_all("Sec-WebSocket-Protocol")))
        if not CODECS.keys() & set(offered):
            return self._turn_away(400, _version_advice(offered))
        response = self._protocol.accept(request)
        if response.status_code != 101:
            return self._turn_away(response.status_code, BAD_HANDSHAKE)
        self._protocol.send_response(response)
        self.codec = CODECS[self._protocol.subprotocol or ""]
        self._opcode = (Opcode.TEXT if self.codec.is_text else Opcode.BINARY).value
        self._is_open = True
        self.session = Session(self._listener.node, self._listener.handlers, self)
        self._ping()

    def _flush(self) -> None:
        """Sends what the protocol has to say for itself: the handshake, pings, pongs and closes."""
        self.send_unsent()
        for data in self._protocol.data_to_send():
            if self._transport.is_closing():
                break
            if data:
                self._transport.write(data)
            else:
                self._transport.write_eof()
        if self._protocol.state is not State.OPEN and self._abort_in_s is None:
            self._abort_in_s = CLOSE_S
            self._is_open = False
            self.set_reading(True)
            asyncio.get_running_loop().call_soon(self._end_session)

    def _end_session(self) -> None:
        self._is_open = False
        if self.session and not self.session.has_ended:
            self.session.end()


def _version_advice(offered: list[str]) -> str:
    speaks = f"This server speaks version {VERSION} of the Impatience protocol"
    for name in offered:
        if (found := re.match(r"impatience\.v(\d{1,4})\.", name)) and int(found[1]) != VERSION:
            older = "the server" if int(found[1]) > VERSION else "the client"
            return f"{speaks}, and the client version {found[1]}. Update {older}."
    return f"{speaks}. Ask for the subprotocol {' or '.join(CODECS)}."
