"""Makes each feature's tables or brings them up to date, and keeps the database's own two."""

import secrets
from typing import Any

from sqlalchemy import BigInteger, Column, Integer, Row, Text, func, inspect, select

from impatience_server.database.schema import METADATA, Schema, required
from impatience_server.database.transaction import Transaction

_OWN = Schema("database")
_LOCK = 0x696D7061  # any number that other users of the database are unlikely to lock

# One row. Every write counts itself here first, so writers take turns, and a restored backup shows.
identity = _OWN.table(
    "impatience",
    Column("id", Text, primary_key=True),
    required("writes", BigInteger, 0),
    Column("went_back_at_ms", BigInteger),
    Column("exported_at_ms", BigInteger),
)
versions = _OWN.table(
    "impatience_schemas", Column("name", Text, primary_key=True), required("version", Integer)
)


class Unusable(Exception):
    """The tables are not this version's to change. The message ends a sentence about the database."""


def read_identity(tx: Transaction) -> Row[*tuple[Any, ...]] | None:
    """None for a database that Impatience has made no tables in."""
    return tx.execute(identity.select()).one() if inspect(tx.connection).has_table(identity.name) else None


def outdated(tx: Transaction) -> dict[Schema, int]:
    """The schemas that need migrating, each with its version in the database, or 0 if it is not there."""
    found = {row.name: row.version for row in tx.execute(versions.select())}
    if any(found.get(schema.name, 0) > schema.version for schema in tx.schemas):
        raise Unusable("was written by a newer Impatience. Update this one")
    return {s: found.get(s.name, 0) for s in tx.schemas if found.get(s.name) != s.version}


def take_turn(tx: Transaction) -> None:
    """Waits for any other process that is changing the tables. SQLite's writers take turns already."""
    if tx.connection.dialect.name == "postgresql":
        tx.execute(select(func.pg_advisory_xact_lock(_LOCK)))


def migrate(tx: Transaction, new_id: str | None = None) -> str:
    """Brings every schema up to date, and returns the database's id. One transaction, so it can be killed."""
    take_turn(tx)
    if read_identity(tx) is None:
        METADATA.create_all(tx.connection, _OWN.tables)
        tx.insert(identity, [{"id": new_id or secrets.token_hex(8)}])
    behind = outdated(tx)
    new = [table for schema, version in behind.items() if not version for table in schema.tables]
    if taken := {table.name for table in new} & set(inspect(tx.connection).get_table_names()):
        raise Unusable(f"has another program's table called {min(taken)}. Give Impatience its own database")
    for schema, version in behind.items():
        for migration in schema.migrations[version - 1 :] if version else []:
            from alembic import migration as contexts  # slow to import, and seldom needed
            from alembic import operations

            migration(operations.Operations(contexts.MigrationContext.configure(tx.connection)))
    METADATA.create_all(tx.connection, new, checkfirst=False)
    tx.upsert(versions, [{"name": schema.name, "version": schema.version} for schema in behind])
    return str(tx.scalar(select(identity.c.id)))
