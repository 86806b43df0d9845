"""One run: nodes and players under seeded faults, then calm, then everyone leaves."""

import asyncio
import logging
import random
from contextlib import contextmanager, suppress
from operator import attrgetter
from types import SimpleNamespace
from unittest.mock import patch

import msgspec

import impatience_seeds
from impatience_client import Refused, connection, room
from impatience_client.dialling import NoAnswer
from impatience_protocol.errors import Close
from impatience_server.features.registry import install
from impatience_server.features.tournaments.formats import rounds
from impatience_server.limits import Limits
from impatience_server.node import Node
from impatience_server.outage import Outage
from impatience_server.transport.websocket.handlers import handlers_of
from tests.simulation import outcomes, tournaments
from tests.simulation.accounts import Accounts
from tests.simulation.auditor import Auditor
from tests.simulation.clock import Process, VirtualLoop
from tests.simulation.databases import DATABASE_TROUBLES, Disk
from tests.simulation.memory import Memory
from tests.simulation.network import LATEST_WRITE_S, TROUBLES, FaultyStore, Wire
from tests.simulation.players import Person
from tests.simulation.records import Records

EPOCH_MS = 1_800_000_000_000
AGREE_S = 70  # two roll calls: one to find a stale note, and one to have it taken down
END_S = 700  # a rated race that both have walked away from lasts its ten minutes
TOURNAMENT_SEEDS = 8  # one seed in so many is spent in tournaments
LEAGUE_SEEDS = 17  # and in leagues

_STEADY_S = LATEST_WRITE_S + 5
_LIMITS = Limits().lifted()


class Dealer:
    """Finds the library's deals, each once, so that players can be told how to win."""

    def __init__(self, world):
        self._world = world

    async def do(self, job):
        solutions = self._world.auditor.solutions
        await asyncio.sleep(
            self._world.rng.random() * (0.2 if len(solutions) < 6 else 3 * self._world.pace_s)
        )
        for number in range(len(solutions) + 1, impatience_seeds.count(job.variant)):
            deal = impatience_seeds.lookup(job.variant, number)
            if deal.seed not in solutions:
                solutions[deal.seed] = deal.solution
                return msgspec.json.encode([deal.seed])
        return b"[]"

    async def stop(self):
        """There is no process to end."""


class Host:
    """One life of one node."""

    def __init__(self, world, name):
        self.name = name
        self.process = Process()
        self.store = FaultyStore(name, world, self.process)
        self.is_up = False
        self.node = None
        self.idle_tasks = 0
        self._world = world

    @property
    def is_steady(self):
        """Whether the others have had every chance to hear from it."""
        return not self.process.is_frozen and self._world.loop.now > self.store.troubled_until + _STEADY_S

    def run(self, work):
        return self._world.loop.create_task(work, context=self.process.context.copy())

    async def start(self):
        world = self._world
        rng = random.Random(world.rng.getrandbits(64))
        self.node = Node(world.disk.data(self.store, rng), _LIMITS, dealer=Dealer(world))
        install(self.node)
        self.handlers = handlers_of(self.node)
        while not self.is_up:
            with suppress(Outage):
                await self.node.start()
                self.is_up = True
        self.idle_tasks = len(world.loop.tasks_of(self.process)) - 1

    async def stop(self):
        self.is_up = False
        for wire in self.wires():
            wire.close(Close.MOVE_ON, "This node is shutting down.")
        await asyncio.sleep(0)
        await self.node.stop()

    def wires(self):
        return [wire for wire in self._world.wires if wire.host is self]


class World:
    def __init__(self, seed, tracing=False):
        self.rng = rng = random.Random(seed)
        self.loop = VirtualLoop()
        self.memory = Memory(lambda: EPOCH_MS + self.loop.now * 1000)
        self.disk = Disk(rng)
        self.auditor = Auditor(self)
        self.records = Records(self)
        self.cups = tournaments.Cups(self)
        self.disk.on_write = lambda: [self.audit(each.written) for each in (self.records, self.cups)]
        self.memory.on_append = lambda *append: self.audit(self.auditor.appended, *append)
        self.memory.on_write = self.auditor.wrote
        self.hosts, self.wires, self.people, self.codes = [], [], [], []
        self.is_calm = False
        self.latency_s = rng.choice([0.001, 0.005, 0.04])
        self.taste_for_matches = rng.choice([0, 0, 0.2, 0.9])
        self.taste_for_dailies = rng.choice([0.01] * 7 + [0.7])
        # Most runs are short and busy. Slow ones reach what takes a minute, such as being away too long.
        self.pace_s = rng.choice([0.4] * 8 + [1] * 3 + [8])
        self.kind_of_person = tournaments.Entrant if seed % TOURNAMENT_SEEDS == 0 else Person
        if seed % LEAGUE_SEEDS == 0:
            self.kind_of_person = tournaments.LeagueEntrant
        self.only_faults = []  # the names of the kinds of fault to make. With none, the seed picks some
        self.accounts = Accounts(self)
        self._tracing = tracing
        self._lives = self._losses = 0
        self._sleepers = []
        self._faults = []

    def trace(self, *words):
        if self._tracing:
            print(f"{self.loop.now:8.3f}", " ".join(map(str, words))[:400])

    def audit(self, check, *arguments):
        """A check's failure ends the run, and must not be caught by the code that is being checked."""
        try:
            check(*arguments)
        except Exception as failure:
            self.loop.failures.append(failure)

    def spawn(self, work):
        def finished(task):
            if not task.cancelled() and task.exception():
                self.loop.failures.append(task.exception())

        task = self.loop.create_task(work)
        task.add_done_callback(finished)
        return task

    async def pause(self, for_s):
        """Sleeps, but no longer than until the calm."""
        if not self.is_calm:
            self._sleepers.append(woken := self.loop.create_future())
            self.loop.call_later(for_s, lambda: woken.done() or woken.set_result(None))
            await woken

    async def add_host(self, place):
        self._lives += 1
        host = Host(self, f"{self.rng.choice('abc')}{self._lives}")
        self.hosts[place : place + 1] = [host]
        await host.run(host.start())

    async def dial(self, url):
        await asyncio.sleep(0.01)
        host = self.hosts[int(url.rpartition(":")[2]) - 1]
        if not host.is_up or host.process.is_frozen:
            raise NoAnswer(f"Cannot reach {url}.")
        self.wires.append(host.process.context.run(Wire, self, host))
        return self.wires[-1].socket

    async def run(self):
        rng = self.rng
        for place in range(rng.choice([1, 2, 2, 2, 2, 3, 3])):
            await self.add_host(place)
        urls = [f"ws://node:{place + 1}" for place in range(len(self.hosts))]
        names = ["ann", "bob", "cy", "di", "ann"][: rng.randint(2, 5)]
        self.people = [
            self.kind_of_person(self, name, (urls * 6)[i : i + len(urls)]) for i, name in enumerate(names)
        ]
        lives = [self.spawn(person.live(0.5 * (i > 0))) for i, person in enumerate(self.people)]
        await self._make_trouble(13 * self.pace_s)
        await self._eventually(self.accounts.still_in, AGREE_S)
        await self._eventually(outcomes.disagreements, AGREE_S)
        await self._eventually(self.cups.wrong_views, AGREE_S)
        await self._see_everyone_off(lives)
        await self._eventually(self.cups.unfinished, END_S)
        await self._eventually(outcomes.leftovers, END_S)
        await self._eventually(self.records.unrecorded, 30)
        await self._eventually(outcomes.leftovers, 30)
        await self._eventually(self.records.miscounts, 0)
        await self._eventually(self.cups.miscounts, 0)
        await self.accounts.check_all_stand()
        for host in self.hosts:
            await host.run(host.stop())
        await asyncio.sleep(1)
        for host in self.hosts:
            arrivals = [wire.end for wire in host.wires()]
            timers = [timer for timer in self.loop.timers_of(host.process) if timer not in arrivals]
            left = self.loop.tasks_of(host.process) + timers
            assert not left, f"{host.name} has stopped, but for {left}"

    async def _eventually(self, problems, within_s):
        give_up_at, pause_s = self.loop.now + within_s, 0.21
        while problem := next(problems(self), None):
            assert self.loop.now < give_up_at, problem
            await asyncio.sleep(pause_s := min(pause_s * 1.3, 1.7))

    async def _see_everyone_off(self, lives):
        self.trace("everyone goes")
        for person, life in zip(self.people, lives, strict=True):
            if person.room and person.room.view.settings.time_limit_s > 30 and self.rng.random() < 0.99:
                with suppress(Refused):
                    await person.room.leave()
            life.cancel()
        if self.rng.random() < 0.15:
            await asyncio.gather(*(self.kill(host, 0) for host in self.hosts))

    # Faults

    async def _make_trouble(self, for_s):
        rng = self.rng
        kinds = [self.kill, self._restart, self._freeze, self._drop, self._trouble, self._trouble]
        kinds += [self._trouble_database, self._black_out]
        kinds = rng.sample(kinds, rng.randint(1, len(kinds)))
        kinds += [self._roll_back] * (rng.random() < 0.3) + [self._flush] * (rng.random() < 0.12)
        kinds += [self.cut_power] * (rng.random() < 0.1)
        if rng.random() < 0.3:
            accounts = self.accounts
            kinds += rng.sample([accounts.ban, accounts.erase, accounts.delete, accounts.sign_out], 2)
        kinds = [attrgetter(name)(self) for name in self.only_faults] or kinds
        end_at, gap_s = self.loop.now + for_s, for_s / rng.choice([2, 6, 12])
        while self.loop.now < end_at:
            await asyncio.sleep(min(rng.expovariate(1 / gap_s), end_at - self.loop.now + 0.01))
            kind, host = rng.choice(kinds), rng.choice(self.hosts)
            length_s = rng.choice([0.1, 1, 4, 14]) * self.pace_s * rng.uniform(0.5, 1)
            self._faults.append(self.spawn(kind(host, min(length_s, max(end_at - self.loop.now, 0) + 2))))
        await asyncio.gather(*self._faults)
        for wire in self.wires:  # kills herd everyone onto one node, where agreeing is too easy
            if rng.random() < 0.2:
                wire.socket.abort()
        self.trace("calm")
        self.is_calm = True
        for woken in self._sleepers:
            if not woken.done():
                woken.set_result(None)

    def _announce(self, fault, host, for_s):
        self.trace("FAULT", fault, host.name, f"for {for_s:.3f} s")
        self.auditor.seen[fault] += 1

    async def kill(self, host, for_s):
        if host.is_up and not host.process.is_frozen:
            self._announce("kill", host, for_s)
            host.is_up, host.process.is_frozen = False, True
            del self.memory.listening[host.name]
            for wire in host.wires():
                wire.socket.abort()
            await asyncio.sleep(for_s)
            await self.add_host(self.hosts.index(host))

    async def _restart(self, host, for_s):
        if host.is_up and not host.process.is_frozen:
            self._announce("restart", host, for_s)
            host.is_up = False
            await host.run(host.stop())
            host.process.is_frozen = True
            await asyncio.sleep(for_s)
            await self.add_host(self.hosts.index(host))

    async def _freeze(self, host, for_s):
        if host.is_up and not host.process.is_frozen:
            self._announce("freeze", host, for_s)
            host.process.is_frozen = True
            for wire in host.wires():
                if (patience_s := self.rng.uniform(0.3, 8)) < for_s:
                    self.loop.call_later(patience_s, wire.socket.abort, for_s * self.rng.random())
            await asyncio.sleep(for_s)
            host.store.troubled_until = max(host.store.troubled_until, self.loop.now)
            self.trace(host.name, "wakes")
            self.loop.wake(host.process)

    async def _drop(self, host, for_s):
        self._announce("drop", host, for_s)
        for wire in host.wires():
            if self.rng.random() < 0.6:
                wire.socket.abort(unnoticed_s=for_s * self.rng.randrange(2))
        await asyncio.sleep(for_s)

    async def _trouble(self, host, for_s):
        trouble = self.rng.choice([*TROUBLES, "flaky calls"])
        for troubled in self.rng.choice([[host], self.hosts]):
            self._announce(trouble, troubled, for_s)
            troubled.store.suffer(trouble, for_s)
        self.accounts.store.suffer(trouble, for_s)
        await asyncio.sleep(for_s)

    async def _black_out(self, host, for_s):
        """Long enough to be an outage, whatever the pace."""
        for each in self.hosts:
            each.store.suffer("outage", 3 + for_s)
        self._announce("blackout", host, 3 + for_s)
        await asyncio.sleep(3 + for_s)

    async def _trouble_database(self, host, for_s):
        trouble = self.rng.choice(DATABASE_TROUBLES)
        self._announce(trouble, host, for_s)
        self.disk.suffer(trouble, for_s)
        await asyncio.sleep(for_s)

    async def _flush(self, host, for_s):
        self._announce("flush", host, 0)
        self.lose_data(None)
        self._cut_off()

    async def _roll_back(self, host, for_s):
        """A failover to a replica that was behind. A node is not always told."""
        losses, snapshot = self._losses, self.memory.snapshot()
        await asyncio.sleep(min(for_s, 2))
        if self._losses == losses:
            self._announce("rollback", host, min(for_s, 2))
            self.lose_data(snapshot)
            self._cut_off()

    async def cut_power(self, host, for_s):
        """The store loses its last moments, and no node lives to know what they held."""
        losses, snapshot = self._losses, self.memory.snapshot()
        await asyncio.sleep(min(for_s, 2))
        if self._losses == losses:
            self._announce("power cut", host, min(for_s, 2))
            self.lose_data(snapshot)
            self._cut_off()
            await asyncio.gather(*(self.kill(each, 4) for each in self.hosts))

    def lose_data(self, snapshot):
        """Takes the store back to a snapshot, or with None empties it."""
        logs = self.memory.logs
        self._losses += 1
        self.memory.restore(snapshot) if snapshot else self.memory.flush()
        self.auditor.rolled_back()
        self.records.rolled_back(logs)

    def _cut_off(self):
        for each in self.hosts:
            each.store.suffer(self.rng.choice(["cut events", "cut events", "outage"]), 0.1)


class _Errors(logging.Handler):
    def __init__(self, failures):
        super().__init__(logging.ERROR)
        self._failures = failures

    def emit(self, record):
        failure = AssertionError(f"an error was logged: {record.getMessage()}")
        failure.__cause__ = record.exc_info and record.exc_info[1]
        self._failures.append(failure)


@contextmanager
def failing_on_errors(failures):
    logger = logging.getLogger("impatience_server")
    with patch.object(logger, "handlers", [_Errors(failures)]), patch.object(logger, "propagate", False):
        yield


def simulate(seed, tracing=False, story=World.run, **fixed):
    """Raises if anything is wrong. Returns the auditor, who has counted what happened.

    `fixed` sets attributes of the world that the seed would otherwise choose.
    """
    world = World(seed, tracing)
    vars(world).update(fixed)
    keys = SimpleNamespace(token_hex=lambda size: world.rng.randbytes(size).hex())
    with (
        failing_on_errors(world.loop.failures),
        patch.multiple(connection, dial=world.dial, random=world.rng),
        patch.object(logging.getLogger("impatience_client"), "disabled", True),
        patch.object(room, "secrets", keys),
        patch.multiple(rounds, MAX_SEATS=2, HEAT=2),  # so that a few people fill several rooms
    ):
        world.loop.run(story(world))
    return world.auditor


def staged(story):
    """Runs a story on two nodes, with no faults but its own."""

    async def stage(world):
        for place in 0, 1:
            await world.add_host(place)
        async with asyncio.timeout(100):
            await story(world)

    simulate(0, story=stage)
