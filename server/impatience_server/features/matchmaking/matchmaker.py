"""Quick match. A queue is a bucket of tickets; each node looks for partners for the players that it holds."""

import asyncio
import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace
from sqlalchemy import select

from impatience_protocol import messages
from impatience_protocol.views import Kind, Settings
from impatience_server.database.batch import Batch
from impatience_server.database.transaction import Transaction
from impatience_server.features.matchmaking import recordings
from impatience_server.features.matchmaking.leaderboard import leaderboard
from impatience_server.features.matchmaking.meetings import add_meetings, count_meetings, pair_of
from impatience_server.features.matchmaking.no_shows import (
    add_no_show,
    check_may_queue,
    failed_to_confirm,
    was_let_down,
)
from impatience_server.features.matchmaking.pairing import Ticket, pairs
from impatience_server.features.seating import unfinished_races
from impatience_server.live.store.buckets import Read, attempts, put, read, read_many
from impatience_server.live.store.contract import Change, Delete, Expect, Rank, Unrank
from impatience_server.node import Node
from impatience_server.outage import Outage
from impatience_server.records import players, races
from impatience_server.records.players import DAY_MS
from impatience_server.records.ratings import Ratings
from impatience_server.records.tables import runs
from impatience_server.room.decide import Actor
from impatience_server.room.events import Member
from impatience_server.room.names import unused_name
from impatience_server.room.policy import Policy
from impatience_server.room.state import RoomState

CONFIRM_MS = 30_000  # for both to say ready
FIRST_MOVE_MS = 20_000
UNRATED = Policy("matchmaking", fixed=True, confirm_ms=CONFIRM_MS)
RATED = replace(UNRATED, first_move_ms=FIRST_MOVE_MS, rated=True, labels=("rated",))

SET_APART = "Several of your runs were held, so your quick matches are unrated and against programs."
RECORDED = "Nobody is free just now, so this is a recorded match. It counts once the countdown begins."

LOOK_S = 0.25
OFFER_MS = 15_000
QUICKEST_GHOST_MS = 20_000  # a faster solve was no person's, and is no fun to race

_FRESH_MS = 1000  # a ticket that its node has not touched for so long is not matched
_BUSY_MS = 2000  # for which someone who was found in another race is passed over
_AGAIN_MS = 5000  # between looks for a recording, for someone who may make no more
_LET_DOWN_MS = 120_000  # from a match, for going back to the head of the queue
_TTL_MS = 3_600_000
_CONSIDERED = 500  # of this node's players in one look, oldest first, and as many of the others'
_AT_ONCE = 20
_HELD_MS = 30 * DAY_MS  # for which a held run is remembered


class _Form(NamedTuple):
    """What the database knows of a player who is to be matched."""

    rating: int
    blocked: tuple[str, ...]
    held_runs: int


@dataclass
class Waiter:
    actor: Actor
    variant: str
    tell: Callable[[messages.Message], None]
    ticket: Ticket
    queue: Kind
    recorded_at_ms: float = math.inf  # when to stop waiting for a live rival
    offered: bool = False

    @property
    def offer_at_ms(self) -> float:
        """When a bot is offered, to someone who wants no recorded match or has not had it."""
        if math.isinf(self.recorded_at_ms):
            return self.ticket.since_ms + OFFER_MS
        return self.recorded_at_ms + _AGAIN_MS

    @property
    def bucket(self) -> str:
        return f"queue:{self.variant}:{self.queue}"  # programs meet only each other


class Matchmaker:
    def __init__(self, node: Node) -> None:
        self.waiters: dict[str, Waiter] = {}
        self._node = node
        self._store = node.store
        self.meet = Batch(node.database.write, add_meetings)
        self._met = Batch(node.database.read, count_meetings)
        self._forms = Batch(node.database.read, _forms)
        self._can_race = Batch(node.database.read, _can_race)

    async def enter(
        self, actor: Actor, variant: str, wait_s: float | None, tell: Callable[[messages.Message], None]
    ) -> None:
        self._node.database.check_up()
        if (other := self.waiters.get(actor.player)) and other.actor.client != actor.client:
            other.tell(messages.Unqueued("You are now waiting in another tab, or on another device."))
            await self.leave(other.actor)
        await self.leave(actor)
        self._node.pool.expect(variant, "easy")
        form = await self._forms.submit((actor.player, variant))
        member = Member(actor.player, actor.name, actor.kind)
        ticket = Ticket(member, form.rating, int(self._store.now_ms()), blocked=form.blocked)
        waiter = Waiter(actor, variant, tell, ticket, actor.kind)
        if wait_s is not None:
            waiter.recorded_at_ms = ticket.since_ms + wait_s * 1000
        if form.held_runs >= self._node.limits.held_runs:
            waiter.queue = "program"
            tell(messages.Announcement(SET_APART))
        for _ in attempts():
            old, unchanged = await read(self._store, waiter.bucket, actor.player, Ticket)
            room = await self._node.directory.peek(old.room) if old and old.room else None
            if room and self._is_owed(room, actor.player):
                break
            if room and failed_to_confirm(room, actor.player, self._store.now_ms()):
                at_ms = min(room.opened_at_ms + CONFIRM_MS, int(self._store.now_ms()))
                await add_no_show(self._store, actor.player, room.lobby.code, at_ms)
            await check_may_queue(self._store, actor.player)
            if old and room and self._keeps_place(room, actor.player):
                ticket.since_ms = old.since_ms
            if await self._store.commit(waiter.bucket, [unchanged, put(actor.player, ticket, _TTL_MS)]):
                break
        # The player's next connection may have overtaken this one, while it waited for the store.
        if not self.waiters.get(actor.player, waiter).actor.replaces(actor):
            self.waiters[actor.player] = waiter
            self._node.tasks.start(self._reread_account(waiter))

    async def leave(self, actor: Actor) -> None:
        waiter = self.waiters.get(actor.player)
        if waiter and (waiter.actor is actor or actor.replaces(waiter.actor)):
            del self.waiters[actor.player]
            await self._store.commit(waiter.bucket, _take_down(waiter))

    async def update(self, player: str, name: str, blocked: tuple[str, ...]) -> None:
        """Keeps a waiting player's ticket true to their account."""
        waiter = self.waiters.get(player)
        if waiter and (waiter.ticket.member.name, waiter.ticket.blocked) != (name, blocked):
            old = Expect(player, put(player, waiter.ticket).value)
            waiter.ticket = replace(
                waiter.ticket, member=replace(waiter.ticket.member, name=name), blocked=blocked
            )
            await self._store.commit(waiter.bucket, [old, put(player, waiter.ticket, _TTL_MS)])

    async def look(self) -> None:
        queues: dict[str, list[Waiter]] = {}
        for waiter in self.waiters.values():
            queues.setdefault(waiter.bucket, []).append(waiter)
        for bucket, waiters in queues.items():
            await self._look_at(bucket, waiters[:_CONSIDERED])

    async def _reread_account(self, waiter: Waiter) -> None:
        """A change that was made elsewhere while the player entered found no waiter to tell."""
        form = await self._forms.submit((waiter.actor.player, waiter.variant))
        await self.update(waiter.actor.player, waiter.actor.name, form.blocked)

    def _is_owed(self, room: RoomState, player: str) -> bool:
        """Whether the room still waits for the player, who may never have heard of the match."""
        return room.member(player) is not None and self._store.now_ms() < (room.confirm_by_ms or 0)

    def _keeps_place(self, room: RoomState, player: str) -> bool:
        return was_let_down(room, player) and self._store.now_ms() < room.opened_at_ms + _LET_DOWN_MS

    async def _look_at(self, bucket: str, waiters: list[Waiter]) -> None:
        now_ms = int(self._store.now_ms())
        await self._store.commit(bucket, [Rank("seen", w.actor.player, -now_ms) for w in waiters])
        seen, found_busy = await asyncio.gather(
            *(self._store.ranked(bucket, ranking, _CONSIDERED) for ranking in ("seen", "busy"))
        )
        busy = {player for player, at in found_busy if now_ms + at <= _BUSY_MS}
        stale = [Unrank("seen", player) for player, at in seen if now_ms + at > 60 * _FRESH_MS]
        await self._store.commit(bucket, stale + [Unrank("busy", p) for p, _ in found_busy if p not in busy])
        ids = [w.actor.player for w in waiters] + [p for p, at in seen if now_ms + at <= _FRESH_MS]
        ids = list(dict.fromkeys(ids))
        tickets = dict(zip(ids, await read_many(self._store, bucket, ids, Ticket), strict=True))
        # Only the node of the later of two players proposes them.
        free = [t for player, (t, _) in tickets.items() if t and t.room is None and player not in busy]
        ours = {waiter.actor.player: waiter for waiter in waiters}
        proposed = [(a, b) for a, b in pairs(free, now_ms) if b.member.player in ours]
        for start in range(0, len(proposed), _AT_ONCE):
            some = proposed[start : start + _AT_ONCE]
            await asyncio.gather(*(self._pair(ours[b.member.player], a, b, tickets) for a, b in some))
            await self._tell_matched(bucket, [ticket for pair in some for ticket in pair], ours)
        alone = [t for t in free if t.room is None and t.member.player in ours]
        overdue = [t for t in alone if ours[t.member.player].recorded_at_ms <= now_ms][:_AT_ONCE]
        await asyncio.gather(*(self._race_recorded(ours[t.member.player], t, tickets) for t in overdue))
        await self._tell_matched(bucket, [ticket for ticket, _ in tickets.values() if ticket], ours)
        for player, waiter in ours.items():
            ticket, unchanged = tickets[player]
            if self.waiters.get(player) is not waiter:
                continue
            if ticket is None:  # it expired, or the store was rolled back
                await self._store.commit(bucket, [unchanged, put(player, waiter.ticket, _TTL_MS)])
            elif not waiter.offered and now_ms >= waiter.offer_at_ms:
                self._node.tasks.start(self._offer(waiter))
                waiter.offered = True

    async def _tell_matched(self, bucket: str, tickets: list[Ticket], ours: dict[str, Waiter]) -> None:
        told: list[Change] = []
        for ticket in tickets:
            player = ticket.member.player
            if ticket.room and player in ours and self.waiters.get(player) is ours[player]:
                self.waiters.pop(player).tell(messages.Matched(ticket.room))
                told.append(Unrank("seen", player))
        if told:
            await self._store.commit(bucket, told)

    async def _pair(
        self, waiter: Waiter, rival: Ticket, own: Ticket, tickets: dict[str, Read[Ticket]]
    ) -> None:
        if self.waiters.get(own.member.player) is not waiter or await self._any_busy(
            waiter.bucket, rival, own
        ):
            return
        second = replace(own.member, name=unused_name(own.member.name, [rival.member.name]))
        pair = pair_of([own.member.player, rival.member.player])
        settings = Settings(waiter.variant, public=True, watching="progress", locked=True)
        with suppress(Outage):
            policy = await self._policy(pair) if waiter.queue == "person" else UNRATED
            room = (await self._node.directory.open(settings, policy, [rival.member, second])).code
            if await self._send_to(room, waiter.bucket, [own, rival], tickets) and policy.rated:
                await self.meet.submit((pair, room, CONFIRM_MS))  # it counts for a day once it is dealt

    async def _race_recorded(self, waiter: Waiter, own: Ticket, tickets: dict[str, Read[Ticket]]) -> None:
        """Opens a room for one. Whether they meet a recording, and whose, is settled only as it deals."""
        if self.waiters.get(own.member.player) is not waiter or await self._any_busy(waiter.bucket, own):
            return
        is_rated = waiter.queue == "person"
        seeker = recordings.Seeker(
            own.member.player, waiter.variant, is_rated, self._node.limits.rated_per_pair
        )
        with suppress(Outage):
            if await self._can_race.submit(seeker):
                settings = Settings(waiter.variant, seats=1, watching="progress", locked=True)
                terms = self._rated() if is_rated else replace(UNRATED, mode="friendly")
                policy = replace(terms, first_move_ms=0, note=RECORDED)
                room = (await self._node.directory.open(settings, policy, [own.member])).code
                await self._send_to(room, waiter.bucket, [own], tickets)
                return
            waiter.recorded_at_ms = self._store.now_ms() + _AGAIN_MS
            if not waiter.offered:
                waiter.offered = True
                await self._offer(waiter, recordings.FULL)

    async def _send_to(
        self, room: str, bucket: str, some: list[Ticket], tickets: dict[str, Read[Ticket]]
    ) -> bool:
        """Puts the room on all these tickets, unless any has changed.

        The room is opened first: one that nobody is sent to does no harm, unlike a match without a room.
        """
        changes: list[Change] = []
        for ticket in some:
            player = ticket.member.player
            changes += [tickets[player].unchanged, put(player, replace(ticket, room=room), _TTL_MS)]
        if not await self._store.commit(bucket, changes):
            return False
        for ticket in some:
            ticket.room = room
        return True

    async def _any_busy(self, bucket: str, *tickets: Ticket) -> bool:
        """Whether any of these players is in a race that they began while waiting. All nodes are told who."""
        answers = await asyncio.gather(*map(self._is_busy, tickets))
        busy = [ticket.member.player for ticket, is_busy in zip(tickets, answers, strict=True) if is_busy]
        if busy:
            await self._store.commit(bucket, [Rank("busy", p, -int(self._store.now_ms())) for p in busy])
        return bool(busy)

    async def _is_busy(self, ticket: Ticket) -> bool:
        """Playing alone to pass the time is no race, and a program may run several."""
        if ticket.member.kind == "program":
            return False
        rooms = await unfinished_races(self._node, ticket.member.player)
        begun = [room.race for room in rooms if room.race and room.opened_at_ms >= ticket.since_ms]
        return any(len(race.racers) > 1 or race.policy.owner for race in begun)

    async def _policy(self, pair: str) -> Policy:
        if (met := await self._met.submit(pair)) >= self._node.limits.rated_per_pair:
            return replace(UNRATED, note=f"Unrated: you two have had {met} rated races in the last 24 hours.")
        return self._rated()

    def _rated(self) -> Policy:
        limits = self._node.limits
        return replace(
            RATED,
            least_pace_ms=limits.least_pace_ms,
            least_moves=limits.least_moves,
            least_rivals=limits.least_rivals,
        )

    async def _offer(self, waiter: Waiter, why: str | None = None) -> None:
        offer = messages.Offer(None, None)
        with suppress(Outage):  # a bot can still be offered
            offer = await self._node.database.read(partial(_offer_for, waiter=waiter))
        if self.waiters.get(waiter.actor.player) is waiter:
            waiter.tell(replace(offer, why=why))


def _forms(tx: Transaction, asked: list[tuple[str, str]]) -> list[_Form]:
    """For each player and game."""
    ids = [player for player, _ in asked]
    accounts, ratings = players.load(tx, ids), Ratings(tx, ids)
    lately = runs.c.player.in_(ids), runs.c.ended_at_ms > tx.now_ms - _HELD_MS
    # A run that was only practice is nobody's concern.
    is_judged = runs.c.is_try | (runs.c.mode != "daily")
    held = tx.scalars(select(runs.c.player).where(*lately, runs.c.held, ~runs.c.superseded, is_judged)).all()
    return [
        _Form(
            ratings.of(player, variant).points,
            accounts[player].blocked if player in accounts else (),
            held.count(player),
        )
        for player, variant in asked
    ]


def _can_race(tx: Transaction, seekers: list[recordings.Seeker]) -> list[bool]:
    return [recordings.can_race(tx, seeker) for seeker in seekers]


def _offer_for(tx: Transaction, waiter: Waiter) -> messages.Offer:
    leaders = leaderboard(tx, waiter.variant, "time").players
    worthy = [leader for leader in leaders if (leader.best_ms or 0) >= QUICKEST_GHOST_MS]
    others = [leader for leader in worthy if leader.player != waiter.actor.player]
    near = min(others, key=lambda leader: abs(leader.rating - waiter.ticket.rating), default=None)
    if not (near and near.best_race):
        return messages.Offer(None, None)
    run = races.find(tx, near.best_race).replay.standings[0]
    # A ghost keeps its lag credit, which a best time leaves out.
    return messages.Offer(near.best_race, run.seat, near.name, run.home_ms)


def _take_down(waiter: Waiter) -> list[Change]:
    """Only this waiter's own ticket, while unmatched: the player may have queued again on another node."""
    player = waiter.actor.player
    return [Expect(player, put(player, waiter.ticket).value), Delete(player), Unrank("seen", player)]
