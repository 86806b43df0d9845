"""A connection reads most frames and writes all of them by itself. websockets' own parser is the judge."""

import asyncio
import logging
import random
from collections import Counter
from types import SimpleNamespace

import pytest
from websockets.frames import Frame, Opcode
from websockets.protocol import Protocol, Side

from impatience_server.limits import Limits
from impatience_server.transport.websocket import connection
from impatience_server.transport.websocket.outgoing import AT_A_TIME, Outgoing
from tests.faults.witness import eventually
from tests.transport.test_http import HANDSHAKE, request

SIZES = 0, 1, 2, 40, 40, 40, 119, 124, 125, 126, 127, 300


class Socket:
    """Stands for the transport below a connection, and the session above it."""

    has_ended = False

    def __init__(self):
        self.written, self.messages = b"", []
        self.receive = self.messages.append
        self.set_round_trip = lambda *_, **__: None
        self.set_write_buffer_limits = self.write_eof = self.end = self.is_closing = lambda **_: None

    def write(self, data):
        self.written += data


def opened(monkeypatch, frame_bytes):
    socket = Socket()
    monkeypatch.setattr(connection, "Session", lambda *_: socket)
    listener = SimpleNamespace(
        node=SimpleNamespace(limits=Limits(frame_bytes=frame_bytes)),
        admission=SimpleNamespace(count=lambda *_: None),
        handlers={},
        outgoing=Outgoing(),
        is_draining=False,
    )
    ours = connection.Connection(listener, "192.0.2.7")
    ours.connection_made(socket)
    ours.data_received(request("/", HANDSHAKE).encode())
    assert socket.written.startswith(b"HTTP/1.1 101")
    socket.written = b""
    return ours, socket


def frame(dice, first_byte, payload):
    """Its length is now and then spelt longer than it need be, which the library takes."""
    size, width = len(payload), dice.choices([0, 2, 8], [40, 1, 1])[0] or 2 * (len(payload) > 125)
    length = bytes([0x80 | {0: size, 2: 126, 8: 127}[width]]) + (size.to_bytes(width) if width else b"")
    mask = dice.choice([bytes(4), dice.randbytes(4)])
    return bytes([first_byte]) + length + mask + bytes(byte ^ mask[n % 4] for n, byte in enumerate(payload))


def message(dice):
    """Pieces that are likely to be read one at a time."""
    if dice.random() < 0.15:  # a frame whose tail, read alone, would pass for a whole frame
        decoy = frame(dice, 0x82, b"decoy")
        payload = dice.randbytes(dice.choice(SIZES)) + decoy
        head = Frame(Opcode.BINARY, payload).serialize(mask=False).removesuffix(payload)
        return [bytes([head[0], head[1] | 0x80]) + head[2:] + bytes(4) + payload.removesuffix(decoy), decoy]
    size, opcode = dice.choice(SIZES), dice.choice([1, 2])
    is_junk = opcode == 2 or dice.random() < 0.03
    payload = dice.randbytes(size) if is_junk else ("♠" * (size // 3) + "a" * (size % 3)).encode()
    cuts = [0, *sorted(dice.randint(0, size) for _ in range(dice.choice([0, 0, 0, 1, 3]))), size]
    frames = []
    for n in range(len(cuts) - 1):
        if dice.random() < 0.2:
            frames.append(frame(dice, dice.choice([0x89, 0x8A]), dice.randbytes(dice.choice([0, 4, 125]))))
        first_byte = 0x80 * (n == len(cuts) - 2) | opcode * (n == 0)
        frames.append(frame(dice, first_byte, payload[cuts[n] : cuts[n + 1]]))
    return frames


def reads_of(dice):
    pieces = [piece for _ in range(dice.randint(1, 10)) for piece in message(dice)]
    if dice.random() < 0.4:
        unmasked = Frame(Opcode.BINARY, b"in the clear").serialize(mask=False)
        out_of_place = frame(dice, dice.choice([0x82, 0x81, 0x80, 0x02, 0xC2, 0x83, 0x09]), b"x")
        ending = dice.choice([unmasked, out_of_place, out_of_place, frame(dice, 0x88, b"\x03\xe8")])
        pieces.insert(dice.randint(0, len(pieces)), ending)
    reads = [b""]
    for piece in pieces:
        while dice.random() < 0.2:
            cut = dice.randint(0, len(piece))
            reads[-1:], piece = [reads[-1] + piece[:cut], b""], piece[cut:]
        reads[-1] += piece
        reads += [b""] * (dice.random() < 0.8)
    return [read for read in reads if read]


def by_the_library(reads, frame_bytes):
    """The messages, and all that is written back. It leaves joining fragments, and UTF-8, to its caller."""
    library = Protocol(Side.SERVER, max_size=frame_bytes, logger=logging.getLogger("quiet"))
    messages, parts, is_open = [], [], True
    for read in reads:
        if library.parser_exc or library.close_rcvd:
            break
        library.receive_data(read)
        for part in library.events_received():
            if is_open and part.opcode <= Opcode.BINARY:
                parts.append(part)
                if part.fin:
                    whole, is_text, parts = b"".join(p.data for p in parts), parts[0].opcode == 1, []
                    if is_open := not is_text or whole.decode(errors="ignore").encode() == whole:
                        messages.append(whole)
                    elif not library.close_sent:
                        library.send_close(1007, "A text frame must be UTF-8.")
    return messages, b"".join(library.data_to_send()), library.close_sent and library.close_sent.code


async def test_any_stream_is_read_as_the_library_reads_it(monkeypatch):
    endings, short_cuts, unmask = Counter(), [], connection.apply_mask
    monkeypatch.setattr(connection, "apply_mask", lambda *given: short_cuts.append(1) or unmask(*given))
    for seed in range(3000):
        dice = random.Random(seed)
        reads, frame_bytes = reads_of(dice), dice.choice([100, 125, 16_384, 16_384, 16_384])
        ours, socket = opened(monkeypatch, frame_bytes)
        for read in reads:
            ours.data_received(read)
        messages, written, close_code = by_the_library(reads, frame_bytes)
        assert (socket.messages, socket.written) == (messages, written), seed
        endings[close_code] += 1
    assert endings.keys() == {None, 1000, 1002, 1007, 1009} and len(short_cuts) > 1000


@pytest.mark.parametrize("size", [0, 125, 126, 65_535, 65_536])
async def test_the_short_cut_is_taken_again_once_the_library_has_finished_a_frame(monkeypatch, size):
    ours, socket = opened(monkeypatch, 65_536)
    whole = Frame(Opcode.BINARY, bytes(size)).serialize(mask=True)
    ours.data_received(whole[:1])
    ours.data_received(whole[1:])
    monkeypatch.setattr(connection, "apply_mask", lambda *_: b"by the short cut")
    ours.data_received(Frame(Opcode.BINARY, b"next").serialize(mask=True))
    assert socket.messages == [bytes(size), b"by the short cut"]


@pytest.mark.parametrize("size", [0, 125, 126, 65_535, 65_536])
async def test_a_frame_is_written_as_the_library_writes_it(monkeypatch, size):
    ours, _ = opened(monkeypatch, 100)
    ours.codec = SimpleNamespace(encode=bytes)
    assert ours.frame(size) == Frame(Opcode.TEXT, bytes(size)).serialize(mask=False)


async def test_news_that_may_wait_goes_out_in_order_with_the_next_answer_or_else_by_itself(monkeypatch):
    ours, socket = opened(monkeypatch, 1000)
    ours.write(b"news ", may_wait=True)
    await asyncio.sleep(0)
    assert socket.written == b""
    ours.write(b"answer ")
    await asyncio.sleep(0)
    assert socket.written == b"news answer "
    ours.write(b"more", may_wait=True)
    await eventually(lambda: socket.written == b"news answer more")


async def test_an_answer_does_not_wait_for_all_of_a_crowds_news():
    outgoing, sent = Outgoing(), []
    racer = SimpleNamespace(send_unsent=lambda: sent.append("answer"))

    def send_news():
        if not sent:
            outgoing.send_soon(racer)
        sent.append("news")

    for _ in range(1000):
        outgoing.send_later(SimpleNamespace(writes=0, send_unsent=send_news))
    while len(sent) < 1001:
        await asyncio.sleep(0.01)
    assert sent.index("answer") <= AT_A_TIME
