import json
import sqlite3
import zlib
from contextlib import closing

import pytest
from websockets.asyncio.client import connect as dial
from websockets.exceptions import ConnectionClosed

from impatience_client import connect
from impatience_protocol.errors import Refused
from tests.faults.witness import eventually
from tests.hosting.topologies import PASSWORD, QUOTED_PASSWORD, with_password
from tests.racing import start_race


async def test_no_token_seed_or_password_reaches_the_log_when_things_go_wrong(start_server, tmp_path):
    redis = with_password(tmp_path / "redis")
    try:
        url = f"redis://:{QUOTED_PASSWORD}@127.0.0.1:{redis.port}"
        server = start_server("--redis", url, "--data-dir", tmp_path / "data")
        async with connect(server.url) as ann, connect(server.url) as bob:
            [alone] = await start_race(ann)
            await alone.play("d")
            await alone.resign()
            earlier = await alone.finished()
            room, _ = await start_race(ann, bob)
            events = f"impatience:log:{{{room.code}}}:events"
            [(_, opened), *_] = redis.client.xrange(events)
            seed = opened[b"entry"].split(b'"seed":"')[1][:32].decode()

            async with dial(server.url, subprotocols=["impatience.v1.json"], proxy=None) as clumsy:
                for hello in {"token": bob.token + "0"}, {"token": [bob.token]}, {"name": bob.token}:
                    await clumsy.send(json.dumps({"type": "hello", "id": 1, **hello}))
                    assert json.loads(await clumsy.recv())["type"] == "refused"
                await clumsy.send(f'{{"token": "{bob.token}"')
                with pytest.raises(ConnectionClosed):
                    await clumsy.recv()
            server.get(f"/r/{room.code}?token={ann.token}")

            # Redis refuses writes that carry the secrets, and then the server meets a record it cannot read.
            redis.client.config_set("maxmemory", 1)
            await ann.until(lambda: ann.connection == "waiting")
            redis.client.config_set("maxmemory", 0)
            await ann.until(lambda: ann.connection == "connected")
            unreadable = zlib.compress(json.dumps({"id": [bob.token, seed]}).encode())
            with closing(sqlite3.connect(tmp_path / "data/archive.sqlite3")) as database, database:
                database.execute("UPDATE races SET body = ?", [unreadable])
            with pytest.raises(Refused):
                await ann.replay(earlier.race)
            await eventually(lambda: "A GetReplay request failed" in server.log)
            await room.play("d")
        server.process.terminate()
        server.process.wait()
    finally:
        redis.kill()
    log = server.log
    server.log_path.write_text("")  # its traceback was called for
    assert "Waiting for the store" in log and "Traceback" in log
    for secret in seed, ann.token.partition(".")[2], bob.token.partition(".")[2], PASSWORD, QUOTED_PASSWORD:
        assert secret not in log
