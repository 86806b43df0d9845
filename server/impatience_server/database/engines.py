"""Reaches SQLite or PostgreSQL, and puts their failures in plain words."""

import re
import sqlite3
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from sqlalchemy import Engine, QueuePool, create_engine

from impatience_protocol.errors import Code, Refused
from impatience_protocol.text import plain

CONNECTIONS = 5

# To read, and to write. A writer that is frozen must not hold the others up for ever.
BEGIN = {
    "sqlite": ("BEGIN", "BEGIN IMMEDIATE"),
    "postgresql": (
        "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY",
        "SET TRANSACTION ISOLATION LEVEL READ COMMITTED;"
        " SET LOCAL idle_in_transaction_session_timeout = '20s'",
    ),
}

_BUSY_S = 5
_CAUSES = {
    "Connection refused": "nothing is listening there",
    "authentication failed": "it refuses that user or password",
    "no password supplied": "it wants a password",
    "timeout expired": "it does not answer",
    "resolve host": "no host has that name",
}
# So that a peer that has vanished is noticed. A URL may set its own.
_POSTGRES_SETTINGS = {
    "connect_timeout": "3", "keepalives_idle": "10", "keepalives_interval": "3", "tcp_user_timeout": "20000",
}  # fmt: skip


def without_secrets(url: str) -> str:
    return plain(re.sub(r"^([\w+]+://)?.*@", r"\1", re.sub(r"\?\w+=[^@]*$", "", url)).partition("?")[0])


def parse_url(url: str) -> str | Path:
    """A file for SQLite, or a URL for libpq."""
    scheme, _, rest = url.strip().partition("://")
    if scheme == "sqlite" and rest.startswith("/") and rest[1:] not in ("", ":memory:"):
        return Path(rest[1:]).expanduser()
    if scheme in ("postgres", "postgresql", "postgresql+psycopg"):
        return f"postgresql://{rest}"
    # What is no URL may be anything, such as `host=db password=secret`.
    what = without_secrets(url) if rest else "That"
    raise Refused(
        Code.MALFORMED,
        f"{what} is not a database URL. One looks like postgresql://user:password@host/name or sqlite:///file.",
    )


def make_engine(location: str | Path) -> Engine:
    options: dict[str, Any] = {"poolclass": QueuePool, "pool_size": CONNECTIONS, "hide_parameters": True}
    if isinstance(location, Path):
        return create_engine("sqlite://", creator=partial(_open_file, location), **options)
    return create_engine(
        "postgresql+psycopg://", creator=partial(_dial, location), pool_pre_ping=True, **options
    )


def cause_of(error: Exception) -> str:
    said = str(getattr(error, "orig", error))
    cause = next((words for sign, words in _CAUSES.items() if sign in said), None)
    return cause or plain(re.split("FATAL:", said.partition("\n")[0])[-1]).rstrip(".")


def _dial(url: str) -> Any:
    """libpq reads the URL, so all that it allows there works: several hosts, sockets, TLS settings."""
    import psycopg  # slow to import, and a laptop can do without

    settings: dict[str, Any] = {}
    with suppress(psycopg.Error):
        settings = {**_POSTGRES_SETTINGS, **psycopg.conninfo.conninfo_to_dict(url), "client_encoding": "utf8"}
    # libpq's own complaints quote what it misread, which is then a piece of the password.
    misread = "@" in settings.get("host", "") + settings.get("dbname", "")
    if misread or not (settings and re.fullmatch("[0-9,]*", settings.get("port", ""))):
        raise psycopg.OperationalError("the URL is malformed, or its password is not percent-encoded")
    connection = psycopg.connect(prepare_threshold=None, **settings)  # PgBouncer loses prepared statements
    if (encoding := connection.info.parameter_status("server_encoding")) not in ("UTF8", "SQL_ASCII"):
        connection.close()
        raise psycopg.OperationalError(
            f"its encoding is {encoding}, which cannot hold every name."
            " Make one with `createdb -E UTF8 -T template0`"
        )
    return connection


def _open_file(path: Path) -> sqlite3.Connection:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.exists():
            path.touch(0o600)  # it holds private races, and sealed deals
    except OSError as error:
        raise sqlite3.OperationalError(error.strerror) from None
    connection = sqlite3.connect(path, timeout=_BUSY_S, isolation_level=None, check_same_thread=False)
    # Of two processes that make the file at once, one is refused this at once, and the other has set it.
    with suppress(sqlite3.OperationalError):
        connection.execute("PRAGMA journal_mode = WAL")
    connection.executescript("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA foreign_keys = ON")
    return connection
