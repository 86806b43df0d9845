"""A feature's tables, with the migrations that bring them up to date and the events that they listen to."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from sqlalchemy import Column, Connection, Index, MetaData, Table, text
from sqlalchemy.event import listen
from sqlalchemy.schema import SchemaItem

if TYPE_CHECKING:
    from alembic.operations import Operations

E = TypeVar("E")

METADATA = MetaData()


class Schema:
    """An empty database gets the tables as they are now, and an older one the migrations that it lacks.

    Any change to a released table needs one more migration, which is given Alembic's operations.
    """

    def __init__(self, name: str, *migrations: Callable[["Operations"], None]) -> None:
        self.name = name
        self.migrations = migrations
        self.version = 1 + len(migrations)
        self.tables: list[Table] = []
        self.listeners: dict[type, list[Callable[[Any, Any], None]]] = {}

    def table(self, name: str, *parts: SchemaItem) -> Table:
        self.tables.append(Table(name, METADATA, *parts))
        return self.tables[-1]

    def on(self, event: type[E]) -> Callable[[Callable[[Any, E], None]], None]:
        """Has a function called with the transaction and the event, whenever one of that type is emitted."""
        return self.listeners.setdefault(event, []).append


def required(name: str, kind: Any, default: object = None) -> Column[Any]:
    return Column(name, kind, nullable=False, default=default)


def index_where(name: str, condition: str, *columns: str, unique: bool = False) -> Index:
    """A partial index. Its condition is set as it is made, since `postgresql_where` loads that dialect."""

    def set_condition(index: Index, connection: Connection, **_: object) -> None:
        index.dialect_options[connection.dialect.name]["where"] = text(condition)

    index = Index(name, *columns, unique=unique)
    listen(index, "before_create", set_condition)
    return index
