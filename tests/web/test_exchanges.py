"""The browser's client, against the recorded exchanges that the Python client is held to."""

import asyncio
import json
from pathlib import Path
from typing import get_args

import pytest

from impatience_protocol.requests import AnyRequest
from tests.web.playing import LOAD

pytestmark = pytest.mark.asyncio(loop_scope="session")

FOLDER = Path(__file__).parent.parent / "exchanges"
MESSAGES = json.loads((FOLDER / "messages.json").read_text())
EXCHANGES = sorted((FOLDER / "client").glob("*.json"))

CLIENT = f"""async () => {{
    const {{ Player }} = await ({LOAD})("lib/player.js");
    const calls = {{
        connect: async () => {{
            window.player = new Player();
            while (player.connection.state !== "connected") {{
                await new Promise((changed) => player.addEventListener("change", changed, {{ once: true }}));
            }}
        }},
        join: (room) => player.ask({{ type: "join", room }}, "entered"),
        play: (move) => player.room.play(move),
        say: (text) => player.ask({{ type: "say", room: player.room.code, text }}, "done"),
    }};
    window.outcomes = {{}};
    window.start = (step) => {{
        outcomes[step.as] = calls[step.call](step.argument).then(() => "ok", (error) => error.code);
    }};
}}"""


class Script:
    """The server's side, played step by step to a page that runs nothing but the client."""

    def __init__(self):
        self.requests = asyncio.Queue()
        self.sent = {}

    async def lay(self, page):
        self.page = page
        await page.route("**/main.js", lambda route: route.fulfill(content_type="text/javascript", body=""))
        await page.route_web_socket("**", self._accept)

    def _accept(self, socket):
        self.socket = socket
        socket.on_message(lambda text: self.requests.put_nowait(json.loads(text)))

    async def next_request(self):
        request = await asyncio.wait_for(self.requests.get(), 30)
        # On a slow machine the page may ask whether the line is alive, which is no part of an exchange.
        return await self.next_request() if request["type"] == "ping" else request

    async def take(self, step):
        match step:
            case {"call": _}:
                await self.page.evaluate("(step) => start(step)", step)
            case {"sent": fields, "as": label}:
                request = await self.next_request()
                assert {name: request.get(name) for name in fields} == fields
                if step.get("keyed"):
                    assert request["key"]
                    assert request["key"] == self.sent.get(label, request)["key"]
                self.sent[label] = request
            case {"answer": label, "with": name}:
                self.socket.send(json.dumps(MESSAGES[name] | {"id": self.sent[label]["id"]}))
            case {"cut": code}:
                await self.socket.close(code=code)
            case {"outcome": label, "is": expected}:
                assert await self.page.evaluate("(label) => outcomes[label]", label) == expected
            case {"holds": name}:
                view = MESSAGES[name].get("view", MESSAGES[name])
                await self.page.wait_for_function("(n) => player.room.view.n === n", arg=view["n"])
                assert await self.page.evaluate("player.room.view.board") == view["board"]
            case _:
                raise AssertionError(f"not a step: {step}")


async def scripted(visit):
    script = Script()
    page = await visit("/", prepare=script.lay)
    await page.evaluate(CLIENT)
    return script


@pytest.mark.parametrize("path", EXCHANGES, ids=lambda path: path.stem)
async def test_the_client_does_as_recorded(visit, path):
    script = await scripted(visit)
    for step in json.loads(path.read_text())["steps"]:
        await script.take(step)


async def test_every_request_that_takes_a_key_gets_one_of_its_own(visit):
    script = await scripted(visit)
    await script.take({"call": "connect", "as": "connecting"})
    await script.take({"sent": {"type": "hello"}, "as": "hello"})
    await script.take({"answer": "hello", "with": "welcome"})
    keyed = [kind.__struct_config__.tag for kind in get_args(AnyRequest) if "key" in kind.__struct_fields__]
    await script.page.evaluate("(types) => types.forEach((type) => player.ask({ type }, 'done'))", keyed)
    keys = {(await script.next_request())["key"] for _ in keyed}
    assert len(keys) == len(keyed) >= 7
