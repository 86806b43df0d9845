"""Puts back what a released format stored. The files beside this one are never remade."""

import base64
import hashlib
import json
import re
import sqlite3
import time
import zlib
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import msgspec
import psycopg
import redis

FORMAT_1 = Path(__file__).parent / "format-1"
FORMAT_2 = Path(__file__).parent / "format-2"

DAY_MS = 86_400_000
SEALED_AFTER_MIDNIGHT_MS = 723_000


def answers(kind):
    """What the release answered to lookups on that store, and how its rooms stood when it stopped."""
    return json.loads((FORMAT_1 / f"{kind}-answers.json").read_text())


def load_sqlite(folder, dump=FORMAT_1 / "sqlite.sql"):
    folder.mkdir(exist_ok=True)
    with closing(sqlite3.connect(folder / "impatience.sqlite3")) as database, database:
        database.executescript(dump.read_text())
        database.execute("UPDATE logs SET expires_at_ms = 9e15")
        database.execute("UPDATE records SET expires_at_ms = 9e15 WHERE expires_at_ms IS NOT NULL")


def load_redis(url):
    client = redis.Redis.from_url(url)
    for line in (FORMAT_1 / "redis.jsonl").read_text().splitlines():
        key, kind, ttl_ms, value = json.loads(line).values()
        if kind == "stream":
            value = {number: base64.b64decode(entry) for number, entry in value.items()}
        _put_key(client, key, kind, ttl_ms, value)


class Format2:
    """What one server of format 2 stored and answered, with every time moved on as if it had just stopped.

    `kind` is its folder: `sqlite`, `postgresql` (with Redis) or `redis` (alone).
    """

    def __init__(self, kind):
        self._folder = FORMAT_2 / kind
        self._stopped_at_ms = json.loads((self._folder / "answers.json").read_text())["stopped_at_ms"]
        if (left_today_s := -time.time() % 86_400) < 90:
            time.sleep(left_today_s)  # or the daily deal would close during the test
        self._now_ms = int(time.time() * 1000) - 10_000
        self.answers = json.loads(self._read("answers.json"))
        self.lookups = self._rows("lookups.jsonl")

    def load_sqlite(self, name, path):
        path.parent.mkdir(exist_ok=True)
        with closing(sqlite3.connect(path)) as database, database:
            self._load_tables(name, database, "?")

    def load_postgresql(self, url):
        with psycopg.connect(url) as database:
            self._load_tables("database.jsonl", database, "%s")

    def load_redis(self, url):
        with redis.Redis.from_url(url) as client, client.pipeline() as batch:
            for row in self._rows("redis.jsonl"):
                _put_key(batch, *row.values())
            batch.execute()

    def walkovers(self, variant, player):
        """As the live store had it in their rating."""
        store = self._read("impatience.jsonl" if self._folder.name == "sqlite" else "redis.jsonl")
        return int(re.search(rf"ratings:{variant}\W+player:{player}.*walkovers\W+(\d+)", store)[1])

    def write_export(self, path):
        *lines, _ = self._read("../export.jsonl").encode().splitlines()
        end = json.dumps({"type": "end", "sha256": hashlib.sha256(b"".join(lines)).hexdigest()})
        path.write_bytes(b"\n".join([*lines, end.encode(), b""]))
        return path

    def _load_tables(self, name, database, mark):
        for line in self._rows(name):
            if "sql" in line:
                database.execute(line["sql"])
            else:
                marks = ", ".join([mark] * len(line["row"]))
                database.execute(f"INSERT INTO {line['table']} VALUES ({marks})", line["row"])

    def _rows(self, name):
        return [json.loads(line, object_hook=_as_stored) for line in self._read(name).splitlines()]

    def _read(self, name):
        """Dates, and the moment at which a daily deal opens, move by whole days."""
        then, today = self._stopped_at_ms // DAY_MS, self._now_ms // DAY_MS

        def moved(found):
            if (at_ms := int(found[0])) % DAY_MS in (0, SEALED_AFTER_MIDNIGHT_MS):
                return str(at_ms + (today - then) * DAY_MS)
            return str(at_ms + self._now_ms - self._stopped_at_ms)

        text = re.sub(r"\b1[78]\d{11}\b", moved, (self._folder / name).read_text(encoding="utf-8"))
        text = re.sub(rf'(_day\\*":){then}\b', rf"\g<1>{today}", text)
        return text.replace(_date(then), _date(today))


def _date(day):
    return datetime.fromtimestamp(day * 86_400, UTC).date().isoformat()


def _as_stored(value):
    """The files hold bytes as text, so that they can be read and their times moved."""
    match value:
        case {"utf8": text}:
            return text.encode()
        case {"deflated": text}:
            return zlib.compress(text.encode())
        case {"msgpack": values}:
            return b"".join(map(msgspec.msgpack.encode, values))
    return value


def _put_key(client, key, kind, ttl_ms, value):
    if kind == "string":
        client.set(key, value)
    elif kind == "zset":
        client.zadd(key, value)
    elif kind == "hash":
        client.hset(key, mapping=value)
    else:
        for number, entry in value.items():
            client.xadd(key, {"entry": entry}, number)
    if ttl_ms > 0:
        client.pexpire(key, ttl_ms)
