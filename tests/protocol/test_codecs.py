import json
from pathlib import Path
from typing import get_args

import msgpack
import pytest

from impatience_protocol import messages, requests
from impatience_protocol.codecs import JSON, MSGPACK, BadRequest, Unreadable, json_schema
from impatience_protocol.errors import Close, Code
from tests.positions import wander

DOCS = Path(__file__).parents[2] / "docs"


def test_json_and_msgpack_carry_the_same_message():
    played = messages.Played(3, 1, ["d"], "playing", wander("munger", 1, 5).view())
    assert msgpack.unpackb(MSGPACK.encode(played)) == json.loads(JSON.encode(played))
    assert MSGPACK.read_message(MSGPACK.encode(played)) == JSON.read_message(JSON.encode(played)) == played


def test_unknown_fields_and_unknown_server_messages_are_passed_over():
    assert JSON.read_request(b'{"type":"join","id":1,"room":"A","hat":[1]}') == requests.Join(1, "A")
    assert JSON.read_message(b'{"type":"done","id":1,"hat":2}') == messages.Done(1)
    assert JSON.read_message(b'{"type":"fireworks","room":"A"}') is None


def test_an_answer_of_an_unknown_type_still_ends_its_request():
    assert JSON.read_message(b'{"type":"fireworks","id":7}') == messages.Answer(7)


@pytest.mark.parametrize(("codec", "pack"), [(JSON, json.dumps), (MSGPACK, msgpack.packb)])
def test_an_unknown_enum_value_is_kept_and_the_rest_is_still_checked(codec, pack):
    sent = json.loads((DOCS.parent / "tests/exchanges/messages.json").read_text())["entered after 0"] | {
        "id": 1
    }
    view = sent["view"]
    view["phase"], view["settings"]["watching"], view["race"]["racers"][0]["status"] = (
        "tea",
        "mirror",
        "asleep",
    )
    read = codec.read_message(pack(sent))
    assert isinstance(read, messages.Entered)
    assert (read.view.phase, read.view.settings.watching) == ("tea", "mirror")
    assert (read.view.race.racers[0].status, read.view.board.moves) == ("asleep", view["board"]["moves"])
    view["n"] = "many"
    with pytest.raises(Unreadable, match="Bad value for n"):
        codec.read_message(pack(sent))


@pytest.mark.parametrize("seconds", [float("nan"), float("inf"), -1, 2**64 - 1, "3", None])
def test_a_number_out_of_range_is_named(seconds):
    with pytest.raises(BadRequest, match="countdown_s"):
        MSGPACK.read_request(msgpack.packb({"type": "create", "id": 1, "options": {"countdown_s": seconds}}))


def test_the_published_schema_is_current():
    assert json.loads((DOCS / "protocol.schema.json").read_text()) == json_schema(), (
        "run scripts/remake-schema"
    )


def test_the_protocol_page_names_every_message_and_code():
    page = (DOCS / "protocol.md").read_text()
    tags = [
        kind.__struct_config__.tag for kind in get_args(requests.AnyRequest) + get_args(messages.AnyMessage)
    ]
    names = [*tags, *(code.value for code in (*Code, *Close)), *requests.RoomOptions.__annotations__]
    assert [name for name in names if f"`{name}`" not in page] == []
