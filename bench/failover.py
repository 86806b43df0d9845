"""Forces Redis to fail over under load, and measures what waiting for a replica or the disk costs.

Run it as `python -m bench.failover losses` or `python -m bench.failover costs`. All of it works on loopback.
"""

import asyncio
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from typing import Annotated

import redis
import typer
import uvloop

from bench.ledger import Ledger, Node, percentile
from tests.hosting.topologies import (
    QUICK_SYNC,
    Sentinel,
    can_promote,
    cluster_member,
    cut_off,
    form_cluster,
    is_whole,
    let_back_in,
    master_ports,
    role,
    wait_until_copied,
)
from tests.processes import RedisServer, wait_for

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)

FAILOVERS = "planned", "killed", "cut-off"  # in the last, the master is killed while its replica is cut off
FAULTS = *FAILOVERS, "replica-killed"
EVERY_SECOND = "--appendonly", "yes"
SETTINGS = {  # Redis's, and how many replicas are waited for
    "everysec": (EVERY_SECOND, 0),
    "always": ((*EVERY_SECOND, "--appendfsync", "always"), 0),
    "everysec, --replicas 1": (EVERY_SECOND, 1),
    "always, --replicas 1": ((*EVERY_SECOND, "--appendfsync", "always"), 1),
}


@contextmanager
def replicated(*settings):
    """A master and its replica, with a folder, and a stack for what else is to be ended."""
    with ExitStack() as stack:
        folder, pair = Path(stack.enter_context(tempfile.TemporaryDirectory())), []
        for name in "ab":
            pair.append(RedisServer(folder / name, *settings, *QUICK_SYNC))
            stack.callback(pair[-1].kill)
        pair[1].client.replicaof("127.0.0.1", pair[0].port)
        wait_until_copied(*pair)
        yield pair, folder, stack


def start_nodes(folder, stack, url, replicas):
    flags = () if replicas is None else ("--replicas", replicas)
    nodes = [Node(folder, "--redis", url, *flags) for _ in range(2)]
    for node in nodes:
        node.start()
        stack.callback(node.kill)
    return nodes


class WithSentinel:
    """A master, its replica and a Sentinel."""

    def __init__(self, stack):
        self.pair, self.folder, _ = stack.enter_context(replicated(*EVERY_SECOND))
        watch = f"monitor main 127.0.0.1 {self.pair[0].port} 1", "down-after-milliseconds main 2000"
        lines = [f"sentinel {line}" for line in (*watch, "failover-timeout main 5000")]
        self._sentinel = Sentinel(self.folder / "sentinel", *lines)
        stack.callback(self._sentinel.kill)
        self.url = f"redis+sentinel://127.0.0.1:{self._sentinel.port}/main"

    def can_promote(self, replica):
        return can_promote(self._sentinel, replica)

    def promote(self, replica):
        with suppress(redis.ResponseError):  # the last failover is not quite over
            return self._sentinel.client.execute_command("SENTINEL", "FAILOVER", "main")

    def restart(self, server, master):
        server.arguments = *EVERY_SECOND, *QUICK_SYNC, "--replicaof", "127.0.0.1", master.port
        server.start()


class Cluster:
    """Three masters. The first has a replica, and a third of the rooms."""

    def __init__(self, stack):
        self.folder, self._members = Path(stack.enter_context(tempfile.TemporaryDirectory())), []
        for name in "abcd":
            self._members.append(cluster_member(self.folder / name, *EVERY_SECOND))
            stack.callback(self._members[-1].kill)
        form_cluster(self._members[:3], self._members[3:])
        self.pair, self.url = [self._members[0], self._members[3]], self._members[1].url
        wait_until_copied(*self.pair)

    def can_promote(self, replica):
        return all(is_whole(one) and self.pair[0].port in master_ports(one) for one in self._members)

    def promote(self, replica):
        return replica.client.execute_command("CLUSTER", "FAILOVER")

    def restart(self, server, master):
        server.start()


def cause(fault, site):
    """Causes the fault, and returns once there is a master with a replica again."""
    master, replica = site.pair
    wait_for(lambda: site.can_promote(replica), 60)
    if fault == "replica-killed":
        replica.kill()
        time.sleep(12)  # longer than play may pause
        site.restart(replica, master)
        return wait_until_copied(master, replica)
    if fault == "cut-off":
        cut_off(replica)
        time.sleep(2)
    if fault == "planned":
        wait_for(lambda: site.promote(replica))
    else:
        master.kill()
    wait_for(lambda: role(replica) == "master", 60)
    let_back_in(replica)
    if fault != "planned":
        site.restart(master, replica)
    wait_until_copied(replica, master)
    site.pair.reverse()


@app.command()
def losses(
    fault: Annotated[list[str], typer.Option(help=f"By turns, any of: {', '.join(FAULTS)}.")] = FAILOVERS,
    count: Annotated[int, typer.Option(min=1, help="How many faults to cause.")] = 21,
    cluster: Annotated[bool, typer.Option("--cluster", help="In place of Sentinel.")] = False,
    replicas: Annotated[int | None, typer.Option(min=0, max=1, help="For the nodes. 0 loses moves.")] = None,
    rooms: int = 12,
    pace: float = 5,
):
    """Causes faults of Redis while people race. It fails if an answered move is lost."""
    if not set(fault) <= set(FAULTS):
        raise typer.BadParameter(f"A fault is one of: {', '.join(FAULTS)}.")

    async def keep_failing():
        for each in islice(cycle(fault), count):
            await asyncio.sleep(2)
            await asyncio.to_thread(cause, each, site)
            await ledger.outlast(ledger.racers)
            ledger.counts[f"faults, {each}"] += 1
        ledger.pace = 1000  # to be done with the races that have begun

    with ExitStack() as stack:
        site = Cluster(stack) if cluster else WithSentinel(stack)
        ledger = Ledger(start_nodes(site.folder, stack, site.url, replicas), pace, seed=1)
        uvloop.run(ledger.run(rooms, 4, keep_failing))
    raise typer.Exit(0 if ledger.report() else 1)


def cpu_s(process):
    return (
        sum(
            int(stat.read_text().split()[0]) for stat in Path(f"/proc/{process.pid}/task").glob("*/schedstat")
        )
        / 1e9
    )


def measure(settings, replicas, rooms, pace, seconds):
    figures = []

    async def watch():
        groups = [node.process for node in ledger.nodes], [pair[0].process]
        before = [sum(map(cpu_s, group)) for group in groups]
        ledger.answer_times_s.clear()
        await asyncio.sleep(seconds)
        times_s = ledger.answer_times_s
        figures.extend([median(times_s) * 1000, percentile(times_s, 99) * 1000])
        for group, was in zip(groups, before, strict=True):
            figures.append((sum(map(cpu_s, group)) - was) / len(times_s) * 1e6)
        ledger.pace = 1000  # to be done with the races that have begun

    with replicated(*settings) as (pair, folder, stack):
        ledger = Ledger(start_nodes(folder, stack, pair[0].url, replicas), pace, seed=1)
        uvloop.run(ledger.run(rooms, 4, watch))
    return figures


@app.command()
def costs(rounds: int = 3, rooms: int = 12, pace: float = 8, seconds: float = 10):
    """The settings take turns, and each figure is the median of its rounds. Redis always has one replica."""
    taken = {name: [] for name in SETTINGS}
    for _ in range(rounds):
        for name, (settings, replicas) in SETTINGS.items():
            taken[name].append(measure(settings, replicas, rooms, pace, seconds))
    print("appendfsync: median answer ms, p99 ms, nodes' µs a move, master's µs a move")
    for name, runs in taken.items():
        print(f"{name}:", ", ".join(f"{median(figure):.1f}" for figure in zip(*runs, strict=True)))


if __name__ == "__main__":
    app()
