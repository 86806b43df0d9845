"""The export file: every feature's tables, as of one instant. It is never held in memory.

It is JSON lines: a header, a line for each row, and a checksum of all above.
"""

import hashlib
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import groupby, islice
from typing import IO, Any, NamedTuple

import msgspec
from msgspec import Struct, field
from sqlalchemy import Table

from impatience_protocol.errors import Code, Refused
from impatience_server.database.batch import BATCH
from impatience_server.database.schema import METADATA
from impatience_server.database.transaction import Transaction

NAME = "impatience-export"
VERSION = 1  # of the header and the checksum
FORMAT = 3  # of the lines between. Formats 1 and 2 had records where this has rows.

_LINE_BYTES = 8_000_000


class Header(Struct):
    """`schemas` has the version of each feature's tables."""

    format: str
    version: int
    data_format: int = 0
    schemas: dict[str, int] = field(default_factory=dict)


class RowLine(Struct, tag="row"):
    table: str
    values: dict[str, Any]


class End(Struct, tag="end"):
    sha256: str


class Export(NamedTuple):
    """A file that has been checked."""

    file: IO[bytes]
    header: Header
    entries: int
    decode: Callable[[bytes], Any]

    def lines(self) -> Iterator[Any]:
        return map(self.decode, islice(_lines(self.file), 1, self.entries + 1))


def tables_of(tx: Transaction) -> list[Table]:
    """Every feature's, each after those that it refers to."""
    return [table for table in METADATA.sorted_tables if any(table in schema.tables for schema in tx.schemas)]


def write_export(tx: Transaction, file: IO[bytes]) -> int:
    """Returns the number of rows written."""
    checksum, entries = hashlib.sha256(), 0

    def write(content: Struct) -> None:
        line = msgspec.json.encode(content)
        checksum.update(line)
        file.write(line + b"\n")

    write(Header(NAME, VERSION, FORMAT, {schema.name: schema.version for schema in tx.schemas}))
    for table in tables_of(tx):
        name, columns = str(table.name), [str(column.name) for column in table.columns]
        for row in tx.execute(table.select().execution_options(yield_per=BATCH)):
            write(RowLine(name, dict(zip(columns, row, strict=True))))
            entries += 1
    write(End(checksum.hexdigest()))
    return entries


def check_export(file: IO[bytes], name: str, older: Mapping[int, Any]) -> Export:
    """Reads the whole file, so that none of a bad one is applied. `older` has old formats' line types."""

    def bad(fault: str) -> Refused:
        return Refused(Code.MALFORMED, f"{name} {fault} Nothing was imported.")

    lines, kinds = _lines(file), {**older, FORMAT: RowLine}
    try:
        header = msgspec.json.decode(first := next(lines, b""), type=Header)
    except (ValueError, RecursionError):
        header = None
    if header is None or header.format != NAME:
        raise bad("is not an Impatience export.")
    if header.version != VERSION or header.data_format not in kinds:
        raise bad("was written by a newer Impatience. Update this one.")
    checksum, decode = hashlib.sha256(first), msgspec.json.Decoder(kinds[header.data_format] | End).decode
    for number, line in enumerate(lines, 2):
        try:
            content = decode(line)
        except (ValueError, RecursionError):
            raise bad(f"is damaged or cut short at line {number}.") from None
        if isinstance(content, End):
            if content.sha256 != checksum.hexdigest() or next(lines, None):
                raise bad("has changed since it was written: its checksum is wrong.")
            return Export(file, header, number - 2, decode)
        checksum.update(line)
    raise bad("is cut short.")


def insert_rows(tx: Transaction, export: Export) -> None:
    """Fills empty tables from an export of today's format. A column that it lacks takes its default."""
    known = {schema.name: schema.version for schema in tx.schemas}
    if any(version > known.get(name, version) for name, version in export.header.schemas.items()):
        raise Refused(Code.MALFORMED, "That export was written by a newer Impatience. Update this one.")
    tables = {table.name: table for table in tables_of(tx)}
    for name, lines in groupby(export.lines(), lambda line: line.table):
        if (table := tables.get(name)) is None:
            raise Refused(
                Code.MALFORMED, f"No feature here has the export's table {name!r}. Nothing was imported."
            )
        binary = [column.name for column in table.columns if column.type.python_type is bytes]
        while rows := [line.values for line in islice(lines, BATCH)]:
            for row in rows:
                row |= {column: msgspec.convert(row[column], bytes | None) for column in binary}
            tx.insert(table, rows)


def _lines(file: IO[bytes]) -> Iterator[bytes]:
    file.seek(0)
    return filter(None, map(bytes.strip, iter(partial(file.readline, _LINE_BYTES), b"")))
