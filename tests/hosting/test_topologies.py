"""Whole races on each way of running Redis, through a failover where it has one."""

import asyncio

import pytest
import redis

from impatience_client import connect
from tests.faults.witness import eventually, witnessed
from tests.hosting import topologies
from tests.hosting.topologies import (
    PASSWORD,
    QUICK_SYNC,
    QUOTED_PASSWORD,
    can_promote,
    cut_off,
    is_whole,
    master_ports,
    role,
    wait_until_copied,
)
from tests.processes import RedisServer, free_port, run_server_command, wait_for
from tests.racing import begin


@pytest.fixture
def two_nodes(own, start_server):
    return lambda url, *flags: [start_server("--redis", url, "--limits", "off", *flags).url for _ in range(2)]


async def fail_over(race, master, replica):
    """Kills the master while it holds moves that its replica has not had, and plays on."""
    log = f"impatience:log:{{{race.code}}}:events"
    await race.play_to(40)
    cut_off(replica)
    copied = master.client.xlen(log)
    playing = race.play_to(60)
    await eventually(lambda: master.client.xlen(log) > copied)
    master.kill()
    await race.all_are("waiting")
    await playing
    assert role(replica) == "master"


@pytest.mark.parametrize("kind", ["standalone", "sentinel", "cluster"])
async def test_a_race_over_tls_with_a_password(own, start_server, tmp_path, kind):
    certificate, key = topologies.certificate(tmp_path)
    files = {"tls-cert-file": certificate, "tls-key-file": key, "tls-ca-cert-file": certificate}
    tls = {**files, "tls-auth-clients": "no", "tls-replication": "yes", "tls-cluster": "yes"}
    port, way_in = free_port(), free_port()
    settings = tls | {"tls-port": port}
    if kind == "cluster":
        settings |= {
            "cluster-enabled": "yes",
            "cluster-port": free_port(),
            "cluster-announce-ip": "127.0.0.1",
        }
    flags = [word for name, value in settings.items() for word in (f"--{name}", value)]
    master = own(topologies.with_password(tmp_path / "redis", *flags))
    url = f"rediss://:{QUOTED_PASSWORD}@127.0.0.1:{port}"
    if kind == "cluster":
        master.client.execute_command("CLUSTER", "ADDSLOTSRANGE", 0, 16383)
        wait_for(lambda: is_whole(master))
    elif kind == "sentinel":
        lines = [f"{name} {value}" for name, value in (tls | {"tls-port": way_in}).items()]
        lines += [f"sentinel monitor main 127.0.0.1 {port} 1", f"sentinel auth-pass main {PASSWORD}"]
        own(topologies.Sentinel(tmp_path / "sentinel", *lines))
        url = f"rediss+sentinel://:{QUOTED_PASSWORD}@127.0.0.1:{way_in}/main"
    else:
        distrusted = run_server_command("serve", "--port", 0, "--redis", url)
        assert distrusted.returncode == 1 and "certificate" in distrusted.stderr

    server = start_server("--redis", f"{url}?ssl_ca_certs={certificate}", "--limits", "off")
    async with witnessed(server.url, server.url) as race:
        await race.finish()


@pytest.fixture
def watched_pair(own, tmp_path):
    master = own(topologies.with_password(tmp_path / "master", *QUICK_SYNC))
    replica = own(topologies.with_password(tmp_path / "replica", "--replicaof", "127.0.0.1", master.port))
    wait_until_copied(master, replica)
    master.client = redis.Redis("127.0.0.1", master.port, db=1, password=PASSWORD)
    settings = (
        "requirepass watchword",
        f"sentinel monitor main 127.0.0.1 {master.port} 1",
        f"sentinel auth-pass main {PASSWORD}",
        "sentinel down-after-milliseconds main 1500",
    )
    sentinel = own(topologies.Sentinel(tmp_path / "sentinel", *settings))
    sentinel.client = redis.Redis("127.0.0.1", sentinel.port, password="watchword")
    wait_for(lambda: can_promote(sentinel, replica))
    gone = own(RedisServer(tmp_path / "gone"))
    gone.kill()
    hosts = f"127.0.0.1:{gone.port},127.0.0.1:{sentinel.port}"
    url = f"redis+sentinel://:{QUOTED_PASSWORD}@{hosts}/main/1?sentinel_password=watchword"
    return master, replica, sentinel, url


async def test_a_race_outlives_a_master_that_sentinel_replaces(watched_pair, two_nodes):
    master, replica, _, url = watched_pair
    async with witnessed(*two_nodes(url)) as race:
        await fail_over(race, master, replica)
        await race.finish()


async def test_a_planned_failover_loses_no_move(watched_pair, two_nodes):
    _, replica, sentinel, url = watched_pair
    async with witnessed(*two_nodes(url)) as race:
        await race.play_to(20)
        sentinel.client.execute_command("SENTINEL", "FAILOVER", "main")
        await eventually(lambda: role(replica) == "master")  # and the old one still takes writes
        await race.finish()


async def test_with_replicas_off_a_failover_that_loses_moves_calls_the_race_off(watched_pair, two_nodes):
    master, replica, sentinel, url = watched_pair
    async with witnessed(*two_nodes(url, "--replicas", 0)) as race:
        await race.play_to(20)
        wait_until_copied(master, replica)
        cut_off(replica)
        await race.play_to(40)
        sentinel.client.execute_command("SENTINEL", "FAILOVER", "main")
        for racer in race.racers:
            result = await racer.room.finished()
            assert result.called_off and "lost some of the race" in result.why_off
        assert role(replica) == "master"


async def test_a_cluster_serves_every_kind_of_key_and_a_race_outlives_its_master(own, two_nodes, tmp_path):
    members = [own(topologies.cluster_member(tmp_path / str(number))) for number in range(6)]
    masters, replicas = members[:3], members[3:]
    topologies.form_cluster(masters, replicas)
    for master, replica in zip(masters, replicas, strict=True):
        wait_until_copied(master, replica)
    urls = two_nodes(masters[0].url)

    def status():
        return run_server_command("admin", "status", "--redis", masters[0].url).stdout

    async with connect(urls[0]) as ann, connect(urls[1]) as bob:
        await ann.claim("ann")
        rooms = await begin(*await asyncio.gather(ann.quick_match(), bob.quick_match()))
        while not await bob.rooms():
            await asyncio.sleep(0.02)
        for room in rooms:
            await room.play("d")
            await room.resign()
        assert (await rooms[0].finished()).rated
        assert len((await bob.leaderboard()).players) == 2
    assert all(master.client.dbsize() for master in masters)

    async with witnessed(*urls) as race:
        assert race.code in run_server_command("admin", "rooms", "--redis", masters[1].url).stdout
        holder = next(n for n, master in enumerate(masters) if master.client.keys(f"*{race.code}*"))
        playing = await race.in_mid_flight(20)
        replicas[holder].client.execute_command("CLUSTER", "FAILOVER")
        await playing
        await eventually(lambda: role(masters[holder]) == "slave")
        wait_until_copied(replicas[holder], masters[holder])
        await eventually(lambda: all(replicas[holder].port in master_ports(member) for member in members))
        await eventually(lambda: f"Spares: 1 for Redis at 127.0.0.1:{replicas[holder].port}" in status())
        await fail_over(race, replicas[holder], masters[holder])
        await eventually(lambda: all(is_whole(one) for one in members if one is not replicas[holder]))
        await race.finish()

    exported = run_server_command("admin", "export", "-", "--redis", masters[holder].url)
    assert f'"race":"{race.id}"' in exported.stdout and '"table":"ratings"' in exported.stdout
