"""What every store promises, held against each real one and against the simulation's."""

import asyncio

import pytest
from msgspec.structs import replace

from impatience_server.live.store.contract import (
    WHOLE_LOG,
    Append,
    Delete,
    Expect,
    Put,
    Rank,
    StoreDown,
    Unrank,
)
from impatience_server.live.store.opening import choose_store
from impatience_server.live.store.pulse import OUTAGE_MS
from impatience_server.live.store.sqlite import SqliteStore
from tests.processes import RedisServer
from tests.simulation.memory import Memory, MemoryStore


class Heard:
    def __init__(self):
        self.entries, self.rooms, self.notices = asyncio.Queue(), asyncio.Queue(), asyncio.Queue()

    def appended(self, room, entry):
        self.entries.put_nowait((room, entry))

    def stale(self, room):
        if room:
            self.rooms.put_nowait(room)

    def noticed(self, notice):
        self.notices.put_nowait(notice)


@pytest.fixture(params=["sqlite", "redis", "memory"])
async def stores(request, tmp_path):
    """Two nodes' handles on one empty store, each with what it has `heard`."""
    url = request.getfixturevalue("redis_url") if request.param == "redis" else None
    memory = Memory() if request.param == "memory" else None
    pair = [MemoryStore(node, memory) if memory else choose_store(url, tmp_path) for node in "ab"]
    for store in pair:
        store.heard = Heard()
        await store.open(store.heard)
    yield pair
    for store in pair:
        await store.close()


@pytest.fixture
async def store(stores):
    await append(stores[0], WHOLE_LOG, "first", room_head="")
    return stores[0]


def append(store, lane, event_id, lane_head="", room_head="first", room="ROOM"):
    return store.append_and_wait(Append(room, lane, event_id, lane_head, room_head, f'"é {event_id}"'))


async def ids(store, since=0):
    return [entry.id for entry in (await store.read("ROOM", since)).entries]


async def test_entries_are_numbered_chained_stamped_and_read_back(store):
    one, two = await append(store, "ann", "a1"), await append(store, "ann", "a2", "a1")
    assert [(e.n, e.previous, e.data) for e in (one, two)] == [(2, "first", '"é a1"'), (3, "a1", '"é a2"')]
    assert one.at_ms <= two.at_ms == pytest.approx(store.now_ms(), abs=60_000)
    assert (await store.read("ROOM", 2)).entries == [one, two]
    assert await store.rooms() == ["ROOM"]


async def test_lanes_do_not_conflict_with_each_other_but_all_do_with_the_rooms(store):
    assert all(await asyncio.gather(append(store, "ann", "a1"), append(store, "bob", "b1")))
    assert await append(store, "ann", "stale") is None
    assert await append(store, "room", "r1", "first")
    assert await append(store, "ann", "stale", "a1") is None
    assert await append(store, "ann", "a2", "a1", "r1")
    assert await ids(store) == ["first", "a1", "b1", "r1", "a2"]


async def test_an_append_sent_twice_is_stored_once(store):
    await append(store, "ann", "a1")
    assert await append(store, "ann", "a1") is None
    assert await ids(store) == ["first", "a1"]


async def test_of_many_rival_appends_from_two_nodes_one_goes_through(store, stores):
    outcomes = await asyncio.gather(*(append(stores[n % 2], "room", f"r{n}", "first") for n in range(20)))
    [winner] = filter(None, outcomes)
    assert await ids(store) == ["first", winner.id]


async def test_a_fresh_start_needs_the_very_last_event_and_drops_all_before(store):
    await append(store, "ann", "a1")
    assert await append(store, WHOLE_LOG, "again", "first") is None
    assert (await append(store, WHOLE_LOG, "again", "a1")).n == 3
    assert await append(store, "ann", "a2", "", "again")
    assert await ids(store) == ["again", "a2"]


async def test_a_room_that_does_not_exist_takes_no_append_and_no_follower(store):
    assert await append(store, "ann", "a1", room="OTHER") is None
    assert await store.read("OTHER", presence="here") == ([], {})


async def test_followers_hear_of_other_nodes_appends_and_notes(store, stores):
    other = stores[1]
    await store.read("ROOM", presence="one")
    assert (await other.read("ROOM", presence="two")).presence == {store.node: "one", other.node: "two"}
    assert await store.heard.rooms.get() == "ROOM"
    own, theirs = await append(store, "ann", "a1"), await append(other, "bob", "b1")
    assert await other.heard.entries.get() == ("ROOM", own)
    assert await store.heard.entries.get() == ("ROOM", theirs)
    await other.unfollow("ROOM")
    await append(store, "ann", "a2", "a1")
    await store.notify("all done")
    assert await other.heard.notices.get() == await store.heard.notices.get() == "all done"
    assert other.heard.entries.empty()
    assert (await store.read("ROOM")).presence == {store.node: "one"}


@pytest.mark.parametrize("stores", ["sqlite", "redis"], indirect=True)
async def test_a_log_that_nobody_follows_expires_within_the_hour(store):
    async def hours_left():
        if isinstance(store, SqliteStore):
            [(expiry,)] = await store._look(store._sql, "SELECT expires_at_ms FROM logs")
            return round((expiry - store.now_ms()) / 3_600_000)
        key = "impatience:log:{ROOM}:events"
        return round(await store._ask(key, ("PTTL", key)) / 3_600_000)

    await store.read("ROOM", presence="here")
    await store.unfollow("ROOM")
    assert await hours_left() == 1
    await store.read("ROOM", presence="back")
    assert await hours_left() == 7 * 24


async def test_a_commit_is_all_or_nothing(store):
    assert await store.commit("s", [Expect("a", None), Put("a", "1"), Put("b", "2")])
    assert not await store.commit("s", [Put("c", "3"), Rank("i", "m", 1), Expect("a", "2")])
    assert not await store.commit("s", [Expect("a", None), Delete("b")])
    assert await store.get("s", ["a", "b", "c"]) == ["1", "2", None]
    assert await store.commit("s", [Expect("a", "1"), Delete("b")])
    assert await store.get("s", ["b"]) == await store.get("other", ["a"]) == [None]
    assert await store.ranked("s", "i", 10) == []


async def test_an_index_is_ordered_by_score_and_then_member(store):
    scores = {"c": -1_798_182_972_235, "b": 25.123456789012, "a": 25.123456789012, "d": 30, "e": 31}
    await store.commit(
        "s", [*(Rank("i", member, score) for member, score in scores.items()), Unrank("i", "e")]
    )
    assert await store.ranked("s", "i", 10) == [(member, scores[member]) for member in "cabd"]
    assert await store.ranked("s", "i", 1, skip=2) == [("b", scores["b"])]
    assert await store.ranked("s", "i", 10, above=scores["a"]) == [("d", 30)]
    await store.commit("s", [Delete("i")])
    assert await store.ranked("s", "i", 10) == []


async def test_a_record_expires(store):
    await store.commit("s", [Put("brief", "1", ttl_ms=1), Put("long", "2", ttl_ms=600_000)])
    while await store.get("s", ["brief", "long"]) != [None, "2"]:
        await asyncio.sleep(0.005)
    assert await store.commit("s", [Expect("brief", None), Put("brief", "3")])


async def test_a_scan_finds_every_record_and_index_that_matches(store):
    records = [Put(f"a:{number}", str(number)) for number in range(1200)]
    await store.commit("s:t", [*records, Rank("a:i", "m", 2.5), Put("b", "1")])
    await store.commit("other", [Put("a:1", "1")])
    found = {one async for batch in store.scan("s:*", "a:*") for one in batch}
    assert found == {("s:t", put.key, put.value) for put in records} | {("s:t", "a:i", None)}


async def test_a_log_that_is_rewritten_keeps_its_stamps_and_heads(store):
    await append(store, "ann", "a1")
    rewritten = [replace(entry, data='"new"') for entry in (await store.read("ROOM")).entries]
    await store.rewrite("ROOM", rewritten)
    assert (await store.read("ROOM")).entries == rewritten
    assert (await append(store, "ann", "a2", "a1")).n == 3


async def test_a_gap_in_all_writes_is_stamped_once_on_each_rooms_next_entry(store, stores):
    await append(store, WHOLE_LOG, "first", room_head="", room="OTHER")
    await store.beat()
    before = await append(store, "ann", "a1")
    await asyncio.sleep(OUTAGE_MS / 1000 + 0.1)
    first, second = await append(stores[1], "ann", "a2", "a1"), await append(store, "ann", "a3", "a2")
    assert (first.outage_ms, second.outage_ms) == (pytest.approx(first.at_ms - before.at_ms, abs=100), 0)
    assert (await store.read("ROOM", first.n)).entries == [first, second]
    assert (await append(store, "bob", "b1", room="OTHER")).outage_ms > OUTAGE_MS


async def test_a_quiet_room_has_no_outage_while_any_node_beats(store, stores):
    await store.beat()
    before = await append(store, "ann", "a1")
    while store.now_ms() < before.at_ms + OUTAGE_MS + 100:
        await stores[1].beat()
        await asyncio.sleep(0.2)
    assert (await append(store, "ann", "a2", "a1")).outage_ms == 0


async def test_a_log_that_is_dropped_is_gone_and_its_followers_are_told(store, stores):
    await store.read("ROOM", presence="here")
    await stores[1].drop("ROOM")
    assert await store.heard.rooms.get() == "ROOM"
    assert (await store.read("ROOM"), await store.rooms()) == (([], {}), [])
    assert await append(store, "ann", "a1") is None
    assert (await append(store, WHOLE_LOG, "anew", room_head="")).n == 1


async def test_a_full_redis_says_so_changes_nothing_and_still_lets_things_go(own, tmp_path):
    redis = own(RedisServer(tmp_path))
    await (store := choose_store(redis.url, None)).open()
    await append(store, WHOLE_LOG, "first", room_head="")
    assert await store.fullness() is None
    redis.client.config_set("maxmemory", "10mb")
    for number in range(400):
        await store.commit("s", [Put(str(number), "x" * 10_000)])
    assert 0.4 < await store.fullness() < 0.8
    redis.client.config_set("maxmemory", "3mb")
    assert await store.fullness() == 1
    for write in store.beat(), append(store, "ann", "a1"), store.commit("s", [Put("a", "1"), Delete("0")]):
        with pytest.raises(StoreDown, match="is full") as caught:
            await write
        assert caught.value.is_full
    assert (await ids(store), await store.get("s", ["a", "0"])) == (["first"], [None, "x" * 10_000])
    await store.drop("ROOM")
    await store.commit("s", [Delete(str(number)) for number in range(400)])
    assert await store.fullness() < 0.8
    assert await append(store, WHOLE_LOG, "anew", room_head="")
    await store.close()
