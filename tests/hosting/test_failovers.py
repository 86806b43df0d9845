"""Redis changes under running nodes: its master, its addresses, a shard, or its replicas."""

import asyncio
import signal
from contextlib import AsyncExitStack, suppress

import pytest

from impatience_client import connect
from impatience_server.live.store import redis_masters, redis_replicas
from impatience_server.live.store.contract import EVERY_REPLICA, WHOLE_LOG, Append, Put, StoreDown
from impatience_server.live.store.opening import choose_store
from tests.commands import admin
from tests.faults.relay import relayed_node
from tests.faults.witness import SEED, Racer, eventually, witnessed
from tests.hosting.topologies import (
    QUICK_SYNC,
    Sentinel,
    can_promote,
    cluster_member,
    cut_off,
    form_cluster,
    is_whole,
    let_back_in,
    wait_until_copied,
)
from tests.processes import RedisServer, refusal, wait_for
from tests.racing import start_race

LASTING = "--appendonly", "yes", "--appendfsync", "always"
STALL_S = 4


@pytest.fixture
def pair(own, tmp_path):
    master = own(RedisServer(tmp_path / "master", *QUICK_SYNC))
    replica = own(RedisServer(tmp_path / "replica", *QUICK_SYNC, "--replicaof", "127.0.0.1", master.port))
    wait_until_copied(master, replica)
    return master, replica


async def test_a_node_dials_again_when_its_address_has_come_to_lead_to_another_master(pair, start_server):
    master, replica = pair
    async with relayed_node(master, start_server) as (node, relay), witnessed(node.url, node.url) as race:
        await race.play_to(20)
        wait_until_copied(master, replica)
        relay.port = replica.port
        replica.client.replicaof("NO", "ONE")
        master.client.replicaof("127.0.0.1", replica.port)
        await race.finish()
        assert "read only" in node.log


async def test_no_move_is_answered_or_shown_until_the_replica_has_it(own, pair, start_server, tmp_path):
    master, replica = pair
    flags = "--redis", master.url, "--replicas", 1
    nodes = [start_server(*flags, "--limits", "off") for _ in range(2)]
    async with witnessed(*(node.url for node in nodes)) as race:
        await race.play_to(20)
        cut_off(replica)
        log = f"impatience:log:{{{race.code}}}:events"
        playing = race.play_to(40)
        await race.all_are("waiting")
        await eventually(lambda: master.client.xlen(log) > replica.client.xlen(log))
        cause = "0 of its replicas confirm writes, and --replicas is 1"
        assert cause in await admin("status", *flags, exit_code=1)
        assert cause in nodes[0].log and cause in nodes[1].get("/readyz")[1]
        assert race.answered == [racer.room.view.n for racer in race.racers] == [20, 20]

        # The master goes back to what its replica has, as in a failover, and nothing answered is undone.
        replica.client.replicaof("NO", "ONE")
        master.client.replicaof("127.0.0.1", replica.port)
        wait_until_copied(replica, master)
        master.client.replicaof("NO", "ONE")
        let_back_in(replica)
        replica.client.replicaof("127.0.0.1", master.port)
        await playing
        await race.finish()


def test_a_node_that_asks_for_more_replicas_than_there_are_says_so(pair):
    assert "1 of its replicas confirm writes, and --replicas is 2" in refusal(
        "--redis", pair[0].url, "--replicas", 2
    )


async def test_what_only_the_master_has_cannot_be_read_either(pair):
    master, replica = pair
    await (store := choose_store(master.url, None, replicas=1)).open()
    assert await store.commit("s", [Put("a", "1", ttl_ms=600_000)])
    assert await store.get("s", ["a", "b"]) == ["1", None]
    assert replica.client.pttl("impatience:{s}:a") > 500_000
    cut_off(replica)
    opening = Append("ROOM", WHOLE_LOG, "first", "", "", "{}")
    for unconfirmed in store.append_and_wait(opening), store.read("ROOM"):
        with pytest.raises(StoreDown, match="0 of its replicas"):
            await unconfirmed
    await store.close()


async def test_play_goes_on_without_a_lost_replica_and_the_operator_is_told(pair, start_server):
    master, replica = pair
    flags = "--redis", master.url
    node = start_server(*flags, "--limits", "off")

    def lacks(count):
        return f"impatience_store_masters_without_spare {count}.0" in node.get("/metrics")[1]

    async with witnessed(node.url, node.url) as race:
        assert f"Spares: 1 for Redis at {master.url}" in await admin("status", *flags)
        assert lacks(0)
        replica.signal(signal.SIGSTOP)  # so the master still lists it, for a minute
        playing = race.play_to(20)
        await race.all_are("waiting")
        assert race.answered == [0, 0]
        await playing
        assert f"Redis at {master.url} has no spare" in await admin("status", *flags, exit_code=1)
        assert "has no spare" in node.log
        await eventually(lambda: lacks(1))

        replica.signal(signal.SIGCONT)
        await eventually(lambda: node.log.count("has spares: 1") == 2)
        assert "Spares: 1" in await admin("status", *flags)
        await race.finish()


async def test_replicas_0_waits_for_none_and_misses_none(pair, start_server, open_store):
    master, replica = pair
    await (await open_store(master.url)).close()
    cut_off(replica)
    node = start_server("--redis", master.url, "--replicas", 0)
    async with witnessed(node.url) as race:
        await race.play_to(5)
    assert "Waiting" not in node.log and "Spares" not in await admin("status", "--redis", master.url)


@pytest.fixture
async def open_store(monkeypatch):
    """Opens a store that waits for every replica, as a node's does, but has less patience with a lost one."""
    monkeypatch.setattr(redis_replicas, "GRACE_S", 1.9)
    monkeypatch.setattr(redis_masters, "_SETTLE_S", 0.5)
    async with AsyncExitStack() as stack:

        async def open_one(url):
            await (store := choose_store(url, None, EVERY_REPLICA)).open()
            stack.push_async_callback(store.close)
            return store

        yield open_one


async def takes_writes(store, bucket="s"):
    with suppress(StoreDown):
        return await store.commit(bucket, [Put("a", "1")])
    return False


async def assert_holds_out(store, bucket="s"):
    """Each refusal takes a second, so these outlast the store's patience."""
    for _ in range(5):
        assert not await takes_writes(store, bucket)


async def until_it_takes_writes(store, bucket="s"):
    async with asyncio.timeout(30):
        while not await takes_writes(store, bucket):
            await asyncio.sleep(0.05)


async def test_a_store_that_opens_on_a_master_whose_replica_was_just_promoted_waits_too(pair, open_store):
    master, replica = pair
    assert await takes_writes(await open_store(master.url))
    replica.client.replicaof("NO", "ONE")
    with pytest.raises(StoreDown, match="a replica has stopped confirming writes"):
        await (await open_store(master.url)).commit("s", [Put("a", "2")])
    promoted = await open_store(replica.url)
    assert await takes_writes(promoted) and await promoted.spares() == {replica.url: 0}


@pytest.fixture
def watched(own, pair, tmp_path):
    """Starts Sentinels that take no silence for a failure. Returns them, and a URL that names the first."""

    def start(count):
        watch = f"sentinel monitor main 127.0.0.1 {pair[0].port} {count}"
        sentinels = [own(Sentinel(tmp_path / f"sentinel-{number}", watch)) for number in range(count)]
        first = sentinels[0]
        wait_for(lambda: can_promote(first, pair[1]))
        wait_for(lambda: len(first.client.sentinel_sentinels("main")) == count - 1)
        return sentinels, f"redis+sentinel://127.0.0.1:{first.port}/main"

    return start


async def test_a_replica_is_not_given_up_while_a_sentinel_is_promoting_it(pair, watched, open_store):
    [sentinel], url = watched(1)
    store = await open_store(url)
    # It obeys, but the Sentinel cannot see that it has, and goes on naming the old master.
    pair[1].client.execute_command("ACL", "SETUSER", "default", "-info")
    sentinel.client.execute_command("SENTINEL", "FAILOVER", "main")
    await eventually(lambda: not pair[0].client.info("replication")["connected_slaves"])
    await assert_holds_out(store)
    pair[1].client.execute_command("ACL", "SETUSER", "default", "+info")
    await until_it_takes_writes(store)
    assert pair[1].client.get("impatience:{s}:a") == b"1"


async def test_a_replica_is_not_given_up_while_most_sentinels_are_out_of_reach(pair, watched, open_store):
    sentinels, url = watched(3)
    store = await open_store(url)
    for beyond in *sentinels[1:], pair[1]:
        beyond.signal(signal.SIGSTOP)
    await assert_holds_out(store)
    sentinels[1].signal(signal.SIGCONT)
    await until_it_takes_writes(store)


async def test_a_replica_is_not_given_up_while_most_of_a_cluster_is_out_of_reach(own, tmp_path, open_store):
    members = [own(cluster_member(tmp_path / name, "--cluster-node-timeout", 60_000)) for name in "abcd"]
    form_cluster(members[:3], members[3:])
    members[0].client.set("{b}", "")
    wait_until_copied(members[0], members[3])
    store = await open_store(members[0].url)
    assert await takes_writes(store, "b") and members[0].client.exists("impatience:{b}:a")
    for beyond in members[1:]:
        beyond.signal(signal.SIGSTOP)
    await assert_holds_out(store, "b")
    members[1].signal(signal.SIGCONT)
    await until_it_takes_writes(store, "b")


@pytest.fixture
def cluster(own, tmp_path):
    """Two shards, neither of which takes the other's silence for a failure."""
    settings = *LASTING, "--cluster-node-timeout", 60_000
    members = [own(cluster_member(tmp_path / name, *settings)) for name in "ab"]
    form_cluster(members, [])
    return members


async def test_a_cluster_that_comes_back_at_new_addresses_is_found_through_its_url(
    own, cluster, start_server
):
    async with relayed_node(cluster[0], start_server) as (node, relay), witnessed(node.url, node.url) as race:
        await race.play_to(20)
        for member in cluster:
            member.kill()
        playing = race.play_to(40)
        await race.all_are("waiting")
        moved = [own(cluster_member(member.folder, *LASTING)) for member in cluster]
        for one, other in moved, moved[::-1]:
            one.client.execute_command("CLUSTER", "MEET", "127.0.0.1", other.port, other.bus)
        wait_for(lambda: all(map(is_whole, moved)))
        relay.port = moved[0].port
        await playing
        await race.finish()


async def test_a_stalled_shard_makes_only_its_own_rooms_wait(cluster, start_server):
    node, racers = start_server("--redis", cluster[0].url, "--limits", "off"), {}
    async with AsyncExitStack() as stack:
        while len(racers) < 2:
            player = await stack.enter_async_context(connect(node.url))
            [room] = await start_race(player, seed=SEED)
            holder = next(member for member in cluster if member.client.keys(f"*log:{{{room.code}}}*"))
            racers[holder] = Racer(player, room)

        for stalled, working in cluster, cluster[::-1]:  # one of them holds the nodes' heartbeats too
            held, free = racers[stalled], racers[working]
            stalled.signal(signal.SIGSTOP)
            move = asyncio.ensure_future(held.play_to(held.answered + 1))
            for _ in range(STALL_S * 2):
                await free.play_to(free.answered + 1)
                assert (free.player.connection, node.get("/readyz")[0]) == ("connected", 200)
                await asyncio.sleep(0.5)
            await held.player.until(lambda held=held: held.player.connection == "waiting")
            said = f"Waiting for one shard of the store. Cannot use Redis at 127.0.0.1:{stalled.port}"
            await eventually(lambda said=said: said in node.log)
            assert not move.done()
            stalled.signal(signal.SIGCONT)
            await move
            await held.player.until(lambda held=held: held.player.connection == "connected")

        assert "Waiting for the store" not in node.log
        await (store := choose_store(cluster[0].url, None)).open()
        stack.push_async_callback(store.close)
        for racer in racers.values():
            [outage_ms] = [e.outage_ms for e in (await store.read(racer.room.code)).entries if e.outage_ms]
            assert outage_ms > 3000
