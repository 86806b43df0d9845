"""Gathers old records from wherever they lie into one table, which lasts only for the upgrade's transaction.

Each is filed under its bucket and key in the old live store. Of two copies, the higher version stands.
"""

import zlib
from collections.abc import Iterable, Iterator
from importlib import import_module
from itertools import islice
from typing import Any, TypeVar

import msgspec
from sqlalchemy import Column, Integer, LargeBinary, MetaData, Table, Text, bindparam, inspect, select, text

from impatience_protocol.errors import Code, Refused
from impatience_server.database.transaction import Transaction
from impatience_server.upgrade import old_records as old

T = TypeVar("T")
Record = tuple[str, str, bytes]  # bucket, key and JSON

_PAGE = 200
_VERSIONED = {"player/record", "ratings/player", "race/body", "filing/body"}
_OLD_TABLES = "runs", "races", "placings", "tournaments", "ratings", "filings", "players", "archive"

# The key `player:ID` of the bucket `ratings:munger` has kind `ratings/player`, owner `munger` and item `ID`.
_staged = Table(
    "impatience_upgrade",
    MetaData(),
    *(Column(name, Text, primary_key=True) for name in ("kind", "owner", "item")),
    Column("version", Integer),
    Column("value", LargeBinary),
)
_ONE = select(_staged.c.value).where(*(column == bindparam(column.name) for column in _staged.primary_key))


class _Versioned(msgspec.Struct):
    version: int = 0


def old_database_id(tx: Transaction) -> str | None:
    """None unless the database has the tables of format 2."""
    tables = inspect(tx.connection)
    is_old = all(map(tables.has_table, (*_OLD_TABLES, "alembic_version")))
    return str(tx.scalar(text("SELECT id FROM archive"))) if is_old else None


def in_pages(items: Iterable[T]) -> Iterator[list[T]]:
    remaining = iter(items)
    return iter(lambda: list(islice(remaining, _PAGE)), [])


class Staging:
    def __init__(self, tx: Transaction) -> None:
        self._tx = tx
        _staged.create(tx.connection)
        insert = import_module(f"sqlalchemy.dialects.{tx.connection.dialect.name}").insert(_staged)
        self._put = insert.on_conflict_do_update(
            index_elements=_staged.primary_key,
            set_={"version": insert.excluded.version, "value": insert.excluded.value},
            where=insert.excluded.version > _staged.c.version,
        )

    def add(self, records: Iterable[Record]) -> None:
        for page in in_pages(records):
            self._tx.execute(self._put, [_row(*record) for record in page])

    def add_export(self, lines: Iterable[Any]) -> None:
        self.add(filter(None, map(_exported, lines)))

    def add_old_tables(self) -> None:
        """Takes in the tables of format 2, and drops them. What is not read here followed from the rest."""

        def rows(query: str) -> Iterable[Any]:
            return self._tx.execute(text(query).execution_options(yield_per=_PAGE))

        self.add((f"player:{id_}", "record", body) for id_, body in rows("SELECT id, body FROM players"))
        self.add((f"filing:{id_}", "body", body) for id_, body in rows("SELECT id, body FROM filings"))
        for kind in "race", "tournament":
            deflated = rows(f"SELECT id, body FROM {kind}s")
            self.add((f"{kind}:{id_}", "body", zlib.decompress(body)) for id_, body in deflated)
        ratings = (dict(row._mapping) for row in rows("SELECT * FROM ratings"))
        self.add(
            (f"ratings:{row['variant']}", f"player:{row['player']}", _rating_json(row)) for row in ratings
        )
        for table in (*_OLD_TABLES, "alembic_version"):
            self._tx.execute(text(f"DROP TABLE {table}"))

    def get(self, kind: str, owner: str, item: str, shape: type[T]) -> T | None:
        value = self._tx.scalar(_ONE, {"kind": kind, "owner": owner, "item": item})
        return None if value is None else _decoded(zlib.decompress(value), shape, f"{kind} {owner}")

    def each(self, kind: str, shape: type[T]) -> Iterator[tuple[str, str, T]]:
        """The owner, item and value of every record of a kind."""
        query = select(*_staged.c["owner", "item", "value"]).where(_staged.c.kind == kind)
        for owner, item, value in self._tx.execute(query.execution_options(yield_per=_PAGE)):
            yield owner, item, _decoded(zlib.decompress(value), shape, f"{kind} {owner}")

    def drop(self) -> None:
        _staged.drop(self._tx.connection)


def _row(bucket: str, key: str, value: bytes) -> dict[str, Any]:
    (family, _, owner), (name, _, item) = bucket.partition(":"), key.partition(":")
    kind = f"{family}/{name}"
    version = _decoded(value, _Versioned, f"{kind} {owner}").version if kind in _VERSIONED else 0
    return {"kind": kind, "owner": owner, "item": item, "version": version, "value": zlib.compress(value, 1)}


def _rating_json(row: dict[str, Any]) -> bytes:
    return msgspec.json.encode(row | {"lacks_rivals": bool(row["lacks_rivals"])})  # SQLite gives 0 or 1


def _exported(line: Any) -> Record | None:
    encode = msgspec.json.encode
    match line:
        case old.Key():
            return line.shelf, line.key, line.value.encode()
        case old.Player():
            return f"player:{line.id}", "record", encode(line)
        case old.Rating():
            return f"ratings:{line.variant}", f"player:{line.player}", encode(line.rating)
        case old.Race():
            return f"race:{line.replay.race}", "body", encode(line)
        case old.Tournament():
            return f"tournament:{line.view.get('code')}", "body", encode(line)
        case old.Filing():
            return f"filing:{line.id}", "body", encode(line)
    return None


def _decoded(value: bytes, shape: type[T], name: str) -> T:
    try:
        return msgspec.json.decode(value, type=shape)
    except msgspec.DecodeError as error:
        fault = f"The old record {name!r} is damaged ({error}). Nothing was changed."
        raise Refused(Code.MALFORMED, fault) from None
