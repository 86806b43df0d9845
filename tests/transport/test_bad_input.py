import json
from functools import partial

import msgpack
import pytest
from websockets.asyncio.client import connect as open_socket
from websockets.exceptions import ConnectionClosed, InvalidStatus

from impatience_client import connect
from tests.processes import free_port
from tests.racing import refused, start_race
from tests.wires import wire

DEEP = b"\x83\xa4type\xa5hello\xa2id\x01\xa1x" + b"\x91" * 10_000


@pytest.mark.parametrize(
    ("dialect", "frame", "close_code"),
    [
        ("msgpack", b"\xc1", 4003),
        ("msgpack", b"", 4003),
        ("msgpack", msgpack.packb([1, 2]), 4003),
        ("msgpack", msgpack.packb({"type": "get_rooms"}), 4003),
        ("msgpack", msgpack.packb({"type": "get_rooms", "id": 2**64 - 1}), 4003),
        ("msgpack", DEEP, 4003),
        ("msgpack", b"\x00" * 20_000, 1009),
        ("json", '{"type": "hello", "id": 1, "x": ' + "[" * 10_000, 4003),
        ("json", b'{"type": "\xff", "id": 1}', 4003),
    ],
    ids=lambda value: str(value)[:20],
)
async def test_what_cannot_be_answered_closes_only_that_connection(sqlite_server, dialect, frame, close_code):
    async with connect(sqlite_server.url) as ann, wire(sqlite_server.url, dialect) as rogue:
        [room] = await start_race(ann, grade="any")
        await rogue.socket.send(frame)
        with pytest.raises(ConnectionClosed) as closed:
            await rogue.socket.recv()
        assert closed.value.rcvd.code == close_code
        assert await room.play("d") == ["d"]


@pytest.mark.parametrize("dialect", ["msgpack", "json"])
async def test_each_bad_request_gets_one_coded_refusal_and_changes_nothing(sqlite_server, dialect):
    async with wire(sqlite_server.url, dialect, hello=False) as ann:
        assert (await ann.ask("create"))["code"] == "out_of_turn"
        await ann.ask("hello")
        race = await ann.solo()
        for code, kind, fields in [
            ("out_of_turn", "hello", {}),
            ("unknown_request", "juggle", {}),
            ("malformed", "play", {**race, "n": "1", "move": "d"}),
            ("malformed", "play", race),
            ("malformed", "create", {"options": {"seats": 33}}),
            ("malformed", "create", {"options": {"seed": "no!"}}),
            ("malformed", "say", {"room": race["room"], "text": "x" * 1000}),
            ("bad_move", "play", {**race, "n": 1, "move": "castle"}),
            ("not_allowed", "play", {**race, "n": 1, "move": "undo"}),
            ("out_of_turn", "ready", {"room": "AAAAAA"}),
            ("not_found", "get_replay", {"race": "../{x}"}),
            ("illegal_move", "get_positions", {"variant": "munger", "seed": "1", "moves": ["11"]}),
        ]:
            assert (await ann.ask(kind, **fields))["code"] == code
        assert (await ann.ask("play", **race, n=1, move="d"))["board"]["stock"] == 23
        answered = [message["id"] for message in ann.heard if "id" in message]
        assert answered == list(range(1, len(answered) + 1))


async def test_fragments_and_pings_are_understood(sqlite_server):
    async with wire(sqlite_server.url, "json") as ann:
        await ann.socket.send(['{"type": "get_', "", 'rooms", "id": 7}'])
        assert (await ann.answer(7))["type"] == "rooms"
        await (await ann.socket.ping(b"there?"))


@pytest.mark.parametrize("padding", [0, 200])
async def test_a_text_frame_must_be_utf_8(sqlite_server, padding):
    async with wire(sqlite_server.url, "json") as ann:
        await ann.socket.send(b'{"type": "get_rooms", "id": 7, "x": "\xff"}' + b" " * padding, text=True)
        with pytest.raises(ConnectionClosed) as closed:
            await ann.answer(7)
        assert closed.value.rcvd.code == 1007


@pytest.mark.parametrize("dialect", ["msgpack", "json"])
@pytest.mark.parametrize("half", ["\ud83d", "\ude00 and on", "\ud83d\ud83d"], ids=ascii)
async def test_half_a_surrogate_pair_is_refused_and_the_connection_goes_on(sqlite_server, dialect, half):
    pack = json.dumps if dialect == "json" else partial(msgpack.packb, unicode_errors="surrogatepass")
    async with wire(sqlite_server.url, dialect) as ann:
        room = (await ann.ask("create"))["view"]["code"]
        await ann.socket.send(pack({"text": half, "type": "say", "room": room, "id": 70}))
        assert (await ann.answer(70))["code"] == "malformed"
        assert (await ann.ask("say", room=room, text="😀"))["type"] == "done"


async def test_the_client_refuses_half_a_surrogate_pair_too(sqlite_server):
    async with connect(sqlite_server.url) as ann:
        room = await ann.create()
        with refused("malformed"):
            await room.say("hi \ud83d")
        await room.say("hi")


@pytest.mark.parametrize(
    ("offered", "words"),
    [(["impatience.v2.msgpack"], "client version 2. Update the server"), (None, "subprotocol")],
)
async def test_a_client_of_another_version_is_told_so(sqlite_server, offered, words):
    with pytest.raises(InvalidStatus) as refusal:
        await open_socket(sqlite_server.url, subprotocols=offered, proxy=None)
    assert words in refusal.value.response.body.decode()


async def test_the_client_tries_each_address_and_says_when_none_answers(sqlite_server):
    nowhere = f"ws://127.0.0.1:{free_port()}"
    async with connect([nowhere, sqlite_server.url]) as ann:
        with pytest.raises(TypeError, match="seets"):
            await ann.create(seets=2)
        with refused("malformed", "bytes long"):
            await ann.create(seed="x" * 20_000)
    with refused("unreachable", "no server is listening there"):
        async with connect(nowhere):
            pass
