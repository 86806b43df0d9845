"""What the archive promises, held against both databases."""

import asyncio
import io
from functools import partial

from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from impatience_server.archive import bodies, schema, tables
from impatience_server.archive.data import Locations
from impatience_server.archive.database import Database
from impatience_server.archive.exports import write_export
from impatience_server.features.matchmaking.leaderboard import PAGE, leaderboard
from impatience_server.features.players import careers
from tests.archive.histories import record_win, running, sign_up, void
from tests.processes import refusal
from tests.racing import refused


def profile(data, player, viewer=None):
    return data.archive.look(partial(careers.profile, id_or_name=player.id, viewer=(viewer or player).id))


async def pages(data, player, viewer, variant=None):
    found, after = [], None
    while not found or after:
        cursor = careers.parse_after(after)
        page = await data.archive.look(
            lambda db, at=cursor: careers.history(db, player.id, viewer.id, variant, at)
        )
        found.append(page.races)
        after = page.next
    return found


def every_row(db):
    return {
        name: sorted(map(repr, db.execute(table.select()))) for name, table in tables.metadata.tables.items()
    }


async def test_the_migrations_make_the_tables_that_the_code_uses(data):
    def differences(db):
        found = compare_metadata(MigrationContext.configure(db), tables.metadata)
        # Neither database's index on a descending column is read back as it was written.
        return schema.revision(db), [change for change in found if "ratings_by_mu" not in repr(change)]

    assert await data.archive.look(differences) == (tables.REVISION, [])


async def test_a_schema_that_is_too_new_is_refused(redis_url, database_url):
    database = Database(database_url)
    await database.write(schema.bring_up_to_date)
    await database.write(lambda db: db.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'"))
    database.close()
    assert "newer Impatience" in refusal("--redis", redis_url, "--database", database_url)


async def test_copying_a_body_again_or_an_older_one_changes_nothing(data):
    ann, bob = await sign_up(data, "ann", "bob")
    race = await record_win(data, ann, bob, rated=True)
    older = await data.archive.look(lambda db: list(bodies.everything(db)))
    await void(data, race)
    await data.records.players.claim(ann.id, "Annie")
    before = await data.archive.look(every_row)
    newest = await data.archive.look(lambda db: list(bodies.everything(db)))
    for again in newest, older, older + newest:
        await data.archive.database.write(partial(bodies.upsert, bodies=again))
        assert await data.archive.look(every_row) == before


async def test_nodes_that_copy_at_once_record_each_race_once_and_it_leaves_redis(
    data, redis_url, database_url
):
    ann, bob = await sign_up(data, "ann", "bob")
    async with running(Locations(redis_url, database=database_url)) as other:

        async def race_and_look(here, there):
            race = await record_win(here, ann, bob, rated=True)
            assert race in [run.race for run in (await profile(there, ann)).recent]

        await asyncio.gather(*(race_and_look(*pair) for pair in [(data, other), (other, data)] * 8))
    [record] = (await profile(data, ann)).records
    assert (record.races, record.wins) == (16, 16)
    assert record.rating == (await data.records.ratings.of("munger", ann.id)).points
    await data.archive.copier.tidy()
    assert [found async for batch in data.store.scan("race:*", "*") for found in batch] == []
    assert len(await data.records.outbox.after(0, 100)) == 1


async def test_history_pages_through_every_race_that_the_viewer_may_see(data):
    ann, bob, cy = await sign_up(data, "ann", "bob", "cy")
    # Races that end in the same millisecond lie on both sides of a page's end.
    races = [await record_win(data, ann, bob, at_ms=n // 3, public=n % 2 == 0) for n in range(45)]
    rated = await record_win(data, cy, ann, at_ms=50, rated=True)

    own = await pages(data, ann, ann)
    runs = [run for page in own for run in page]
    assert [len(page) for page in own] == [20, 20, 6]
    assert sorted(run.race for run in runs) == sorted([*races, rated])
    assert [run.ended_at_ms for run in runs] == sorted((run.ended_at_ms for run in runs), reverse=True)
    assert [(rival.player, rival.name, rival.place) for rival in runs[0].rivals] == [(cy.id, "cy", 1)]
    assert (runs[0].rating.before, runs[1].rating) == (1500, None) and runs[0].rating.after < 1500
    assert {run.race for page in await pages(data, ann, bob) for run in page} == set(races)
    assert {run.race for page in await pages(data, ann, cy) for run in page} == {*races[::2], rated}
    assert await pages(data, ann, ann, "aunt-mary") == [[]]
    with refused("malformed"):
        careers.parse_after("1; DROP TABLE runs")


async def test_a_voided_best_time_gives_way_to_the_next_on_the_profile_and_the_leaderboard(data):
    ann, bob, cy = await sign_up(data, "ann", "bob", "cy")
    best = await record_win(data, ann, bob, ms=900, rated=True)
    second = await record_win(data, ann, cy, ms=1200, rated=True)
    await void(data, best)
    [leader] = (await leaderboard(data.archive, "munger", "time", None)).players
    [record] = (await profile(data, ann)).records
    assert (leader.best_ms, leader.best_race) == (record.best_ms, record.best_race) == (1200, second)
    assert (leader.races, leader.wins, record.wins) == (1, 1, 1)
    assert (await data.records.ratings.of("munger", bob.id)).points == 1500
    assert [one.name for one in (await leaderboard(data.archive, "munger", "rating", None)).players] == [
        "ann",
        "cy",
    ]
    with refused("not_found"):
        await void(data, best)


async def test_a_win_needs_a_rival_and_a_fair_deal_and_a_best_time_no_outage(data):
    ann, bob = await sign_up(data, "ann", "bob")
    await record_win(data, ann, ms=1)
    for unfair in "known_deal", "undo", "retries":
        await record_win(data, ann, bob, ms=2, **{unfair: True})
    await record_win(data, ann, bob, ms=3, outage_ms=5000)
    private = await record_win(data, ann, bob, ms=4)
    [record] = (await profile(data, ann)).records
    assert (record.races, record.wins, record.best_ms, record.best_race) == (6, 2, 4, private)
    [stranger] = await sign_up(data, "eve")
    assert (await profile(data, ann, stranger)).records[0].best_race is None


async def test_a_best_time_is_by_the_plain_clock(data):
    ann, bob = await sign_up(data, "ann", "bob")
    await record_win(data, ann, bob, ms=1000, credit_ms=400, rated=True)
    await record_win(data, bob, ann, ms=900, rated=True)
    leaders = (await leaderboard(data.archive, "munger", "time", None)).players
    assert [(leader.name, leader.best_ms) for leader in leaders] == [("bob", 900), ("ann", 1000)]
    assert (await profile(data, ann)).records[0].best_ms == 1000


async def test_a_leaderboard_comes_in_pages(data):
    players = await sign_up(data, *(f"p{number}" for number in range(PAGE + 6)))
    for number in range(0, len(players), 2):
        await record_win(data, *players[number : number + 2], rated=True)
    first = await leaderboard(data.archive, "munger", "rating", None)
    second = await leaderboard(data.archive, "munger", "rating", first.next)
    leaders = first.players + second.players
    assert [leader.rank for leader in leaders] == list(range(1, PAGE + 7)) and second.next is None
    assert {leader.player for leader in leaders[: len(players) // 2]} == {
        player.id for player in players[::2]
    }


async def test_an_export_is_of_one_instant_though_races_end_meanwhile(data):
    ann, bob = await sign_up(data, "ann", "bob")
    await record_win(data, ann, bob, rated=True)
    loop, quiet = asyncio.get_running_loop(), io.BytesIO()

    async def one_more():
        await record_win(data, ann, bob, rated=True)
        await data.archive.catch_up()

    class Busy(io.BytesIO):
        def write(self, line):
            if b'"player"' in line[:20]:
                asyncio.run_coroutine_threadsafe(one_more(), loop).result()
            return super().write(line)

    for file in quiet, (busy := Busy()):
        await data.archive.look(partial(write_export, file=file))
    assert busy.getvalue() == quiet.getvalue()
    assert (await profile(data, ann)).records[0].races == 3
