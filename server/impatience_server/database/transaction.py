"""What a piece of work on the database is given."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from importlib import import_module
from typing import Any, TypeVar, cast

from sqlalchemy import Connection, Executable, Select, Table

from impatience_server.database.schema import Schema
from impatience_server.notices import Notice

Builder = TypeVar("Builder", bound=Callable[..., Any])
Query = Select[*tuple[Any, ...]]
Row = Mapping[str, Any]


class Transaction:
    """`now_ms` is the live store's clock as it began."""

    def __init__(self, connection: Connection, schemas: Sequence[Schema], now_ms: int) -> None:
        self.connection = connection
        self.execute, self.scalar, self.scalars = connection.execute, connection.scalar, connection.scalars
        self.schemas = schemas
        self.now_ms = now_ms
        self.notices: list[Notice] = []

    def insert(self, table: Table, rows: Sequence[Row]) -> None:
        if rows:
            self.execute(_insert(table), rows)

    def upsert(self, table: Table, rows: Sequence[Row]) -> None:
        """Inserts the rows. Where one with the same key is there, it sets only the columns that are given."""
        if rows:
            self.execute(_upsert(self.connection.dialect.name, table, tuple(rows[0])), rows)

    def emit(self, event: object) -> None:
        """Calls every feature's listeners to this type of event, now and in this transaction."""
        for schema in self.schemas:
            for listener in schema.listeners.get(type(event), ()):
                listener(self, event)

    def notify(self, notice: Notice) -> None:
        """Tells every node, once this transaction has been committed."""
        self.notices.append(notice)


def statement(build: Builder) -> Builder:
    """Builds a statement once, at first use. Building takes longer than the database does to run it."""
    return cast(Builder, cache(build))


@statement
def _insert(table: Table) -> Executable:
    return table.insert()


@statement
def _upsert(dialect: str, table: Table, columns: tuple[str, ...]) -> Executable:
    insert = import_module(f"sqlalchemy.dialects.{dialect}").insert(table)
    changes = {name: insert.excluded[name] for name in columns}
    return cast(Executable, insert.on_conflict_do_update(index_elements=table.primary_key, set_=changes))
