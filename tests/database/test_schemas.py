"""Making, migrating and sharing a database."""

import asyncio
from contextlib import AsyncExitStack

import psycopg
import pytest
import redis
from sqlalchemy import Column, Text, inspect

from impatience_client import connect
from impatience_server.data import Locations
from impatience_server.database.batch import Batch
from impatience_server.database.database import WrongDatabase
from impatience_server.database.migrations import versions
from impatience_server.database.schema import METADATA, Schema
from impatience_server.features.registry import schemas
from tests.commands import admin
from tests.processes import PgBouncer, free_port, refusal
from tests.records.histories import opened, sign_up


@pytest.fixture
def notes():
    """Makes the schema of a feature that keeps notes, at the version that its migrations give it."""

    def make(*migrations):
        if "notes" in METADATA.tables:
            METADATA.remove(METADATA.tables["notes"])
        (schema := Schema("notes", *migrations)).table("notes", Column("text", Text, primary_key=True))
        return schema

    yield make
    METADATA.remove(METADATA.tables["notes"])


async def test_a_feature_adds_and_migrates_its_own_tables(redis_url, database_url, notes):
    locations = Locations(redis_url, database=database_url)
    async with opened(locations):
        pass
    async with opened(locations, [first := notes()]) as data:
        await data.database.write(lambda tx: tx.insert(first.tables[0], [{"text": "kept"}]))
    second = notes(lambda operations: operations.add_column("notes", Column("author", Text)))
    for _ in range(2):
        async with opened(locations, [second]) as data:
            rows = await data.database.read(
                lambda tx: tx.connection.exec_driver_sql("SELECT * FROM notes").all()
            )
            assert rows == [("kept", None)]
    with pytest.raises(WrongDatabase, match="newer Impatience"):
        async with opened(locations, [first]):
            pass
    async with opened(locations) as data:  # with the feature removed
        assert await data.database.read(lambda tx: inspect(tx.connection).has_table("notes"))


async def test_a_schema_that_is_too_new_is_refused_in_a_sentence(redis_url, database_url):
    async with opened(Locations(redis_url, database=database_url)) as data:
        await data.database.write(lambda tx: tx.execute(versions.update().values(version=9999)))
    assert "newer Impatience" in refusal("--redis", redis_url, "--database", database_url)


def test_every_column_that_refers_to_a_player_has_an_index_to_erase_them_by():
    for table in (table for schema in schemas() for table in schema.tables):
        leading = {next(iter(index.columns)).name for index in (table.primary_key, *table.indexes)}
        assert {
            key.parent.name for key in table.foreign_keys if key.column.table.name == "players"
        } <= leading, table


async def test_an_item_that_cannot_be_written_holds_up_no_other_in_its_batch(redis_url, database_url, notes):
    async with opened(Locations(redis_url, database=database_url), [schema := notes()]) as data:
        [table] = schema.tables
        batch = Batch(
            data.database.write, lambda tx, texts: tx.insert(table, [{"text": t} for t in texts]) or texts
        )
        outcomes = await asyncio.gather(*map(batch.submit, "abcad"), return_exceptions=True)
        assert [outcome if isinstance(outcome, str) else None for outcome in outcomes] == [*"abc", None, "d"]


def made(postgres, options="", *statements):
    with psycopg.connect(url := postgres.new_database(options), autocommit=True) as db:
        for statement in statements:
            db.execute(statement.format(name=url.rpartition("/")[2]))
    return url


def test_a_database_that_cannot_hold_every_name_is_refused_at_start(postgres, redis_url):
    said = refusal("--redis", redis_url, "--database", made(postgres, "ENCODING LATIN1 TEMPLATE template0"))
    assert "LATIN1" in said and "createdb -E UTF8" in said


def test_another_programs_table_is_left_alone(postgres, redis_url):
    url = made(postgres, "", "CREATE TABLE players (shirt int)")
    assert "another program's table called players" in refusal("--redis", redis_url, "--database", url)


async def test_sql_ascii_holds_any_name(postgres, redis_url):
    url = made(postgres, "ENCODING SQL_ASCII TEMPLATE template0")
    async with opened(Locations(redis_url, database=url)) as data:
        await sign_up(data, "Łukasz")
    assert "Łukasz" in await admin("export", "-", "--redis", redis_url, "--database", url)


async def test_new_nodes_start_together_beside_another_alembic_app_at_repeatable_read(postgres, redis_url):
    url = made(
        postgres,
        "",
        "ALTER DATABASE {name} SET default_transaction_isolation = 'repeatable read'",
        "CREATE TABLE alembic_version AS SELECT 'f00d' AS version_num",
    )
    async with AsyncExitStack() as stack:
        nodes = await asyncio.gather(
            *(stack.enter_async_context(opened(Locations(redis_url, database=url))) for _ in range(3))
        )
        await asyncio.gather(*(sign_up(data, "ann") for data in nodes * 5))
        assert len({data.database.id for data in nodes}) == 1
    with psycopg.connect(url) as db:
        assert db.execute("SELECT * FROM alembic_version").fetchall() == [("f00d",)]


async def test_it_works_behind_pgbouncer_in_transaction_mode(postgres, redis_url, start_server, own):
    bouncer = own(PgBouncer(postgres))
    server = start_server("--redis", redis_url, "--database", bouncer.url(postgres.new_database()))
    async with connect(server.url, name="ann") as ann:
        profiles = await asyncio.gather(*(ann.profile() for _ in range(100)))
    assert {profile.player.name for profile in profiles} == {"ann"}


@pytest.mark.parametrize(
    ("url", "words"),
    [
        ("postgresql://racer:hunter2@127.0.0.1:{closed}/cards", "nothing is listening there"),
        ("postgres://racer:hunter2@127.0.0.1:{port}/postgres", "refuses that user or password"),
        ("postgresql://racer:{password}@127.0.0.1:{port}/nope", 'database "nope" does not exist'),
        ("postgresql://racer:hun/hunter2@127.0.0.1:{port}/postgres", "percent-encoded"),
        ("postgresql://127.0.0.1:{closed}/cards?password=hunter2", "nothing is listening there"),
        ("mysql://racer:hunter2@127.0.0.1/cards", "is not a database URL"),
        ("host=127.0.0.1 password=hunter2", "is not a database URL"),
    ],
)
def test_a_wrong_database_gets_one_sentence_without_the_password(url, words, postgres, redis_url):
    url = url.format(closed=free_port(), port=postgres.port, password=postgres.PASSWORD)
    said = refusal("--redis", redis_url, "--database", url)
    assert words in said and "hunter2" not in said
    assert redis.Redis.from_url(redis_url).keys() == []


async def test_a_store_takes_no_database_but_its_own(start_server, redis_url, tmp_path, postgres):
    server = start_server("--redis", redis_url, "--data-dir", tmp_path / "one")
    assert f"The database is {tmp_path}/one/archive.sqlite3" in server.log
    url = postgres.new_database()
    assert "is not at" in refusal("--redis", redis_url, "--data-dir", tmp_path / "two")
    assert "not the one that holds" in refusal("--redis", redis_url, "--database", url)
    assert not (tmp_path / "two").exists()
    with psycopg.connect(url) as db:
        assert db.execute("SELECT count(*) FROM pg_stat_user_tables").fetchone() == (0,)
