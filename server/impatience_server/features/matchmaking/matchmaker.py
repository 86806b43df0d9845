"""Quick match. A queue is a bucket of tickets; each node looks for partners for the players that it holds."""

import asyncio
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
from impatience_server.features.matchmaking.leaderboard import leaderboard
from impatience_server.features.matchmaking.meetings import add_meetings, count_meetings, pair_of
from impatience_server.features.matchmaking.no_shows import (
    add_no_show,
    check_may_queue,
    failed_to_confirm,
    was_let_down,
)
from impatience_server.features.matchmaking.pairing import Ticket, pairs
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

LOOK_S = 0.25
OFFER_MS = 15_000
QUICKEST_GHOST_MS = 20_000  # a faster solve was no person's, and is no fun to race

_FRESH_MS = 1000  # a ticket that its node has not touched for so long is not matched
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
    offered: bool = False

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

    async def enter(self, actor: Actor, variant: str, tell: Callable[[messages.Message], None]) -> None:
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
        if form.held_runs >= self._node.limits.held_runs:
            waiter.queue = "program"
            tell(messages.Notice(SET_APART))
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
            self._node.tasks.start(self._reread_blocks(waiter))

    async def leave(self, actor: Actor) -> None:
        waiter = self.waiters.get(actor.player)
        if waiter and (waiter.actor is actor or actor.replaces(waiter.actor)):
            del self.waiters[actor.player]
            await self._store.commit(waiter.bucket, _take_down(waiter))

    async def set_blocked(self, player: str, blocked: tuple[str, ...]) -> None:
        if (waiter := self.waiters.get(player)) and waiter.ticket.blocked != blocked:
            old = Expect(player, put(player, waiter.ticket).value)
            waiter.ticket = replace(waiter.ticket, blocked=blocked)
            await self._store.commit(waiter.bucket, [old, put(player, waiter.ticket, _TTL_MS)])

    async def look(self) -> None:
        queues: dict[str, list[Waiter]] = {}
        for waiter in self.waiters.values():
            queues.setdefault(waiter.bucket, []).append(waiter)
        for bucket, waiters in queues.items():
            await self._look_at(bucket, waiters[:_CONSIDERED])

    async def _reread_blocks(self, waiter: Waiter) -> None:
        """A block that was made elsewhere while the player entered found no waiter to tell."""
        form = await self._forms.submit((waiter.actor.player, waiter.variant))
        await self.set_blocked(waiter.actor.player, form.blocked)

    def _is_owed(self, room: RoomState, player: str) -> bool:
        """Whether the room still waits for the player, who may never have heard of the match."""
        return room.member(player) is not None and self._store.now_ms() < (room.confirm_by_ms or 0)

    def _keeps_place(self, room: RoomState, player: str) -> bool:
        return was_let_down(room, player) and self._store.now_ms() < room.opened_at_ms + _LET_DOWN_MS

    async def _look_at(self, bucket: str, waiters: list[Waiter]) -> None:
        now_ms = int(self._store.now_ms())
        await self._store.commit(bucket, [Rank("seen", w.actor.player, -now_ms) for w in waiters])
        seen = await self._store.ranked(bucket, "seen", _CONSIDERED)
        await self._store.commit(
            bucket, [Unrank("seen", p) for p, at in seen if now_ms + at > 60 * _FRESH_MS]
        )
        ids = [w.actor.player for w in waiters] + [p for p, at in seen if now_ms + at <= _FRESH_MS]
        ids = list(dict.fromkeys(ids))
        tickets = dict(zip(ids, await read_many(self._store, bucket, ids, Ticket), strict=True))
        # Only the node of the later of two players proposes them.
        free = [ticket for ticket, _ in tickets.values() if ticket and ticket.room is None]
        ours = {waiter.actor.player: waiter for waiter in waiters}
        proposed = [(a, b) for a, b in pairs(free, now_ms) if b.member.player in ours]
        for start in range(0, len(proposed), _AT_ONCE):
            some = proposed[start : start + _AT_ONCE]
            await asyncio.gather(*(self._pair(ours[b.member.player], a, b, tickets) for a, b in some))
            await self._tell_matched(bucket, [ticket for pair in some for ticket in pair], ours)
        await self._tell_matched(bucket, [ticket for ticket, _ in tickets.values() if ticket], ours)
        for player, waiter in ours.items():
            ticket, unchanged = tickets[player]
            if self.waiters.get(player) is not waiter:
                continue
            if ticket is None:  # it expired, or the store was rolled back
                await self._store.commit(bucket, [unchanged, put(player, waiter.ticket, _TTL_MS)])
            elif not waiter.offered and now_ms - ticket.since_ms >= OFFER_MS:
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
        if self.waiters.get(own.member.player) is not waiter:
            return
        second = replace(own.member, name=unused_name(own.member.name, [rival.member.name]))
        pair = pair_of([own.member.player, rival.member.player])
        settings = Settings(waiter.variant, public=True, watching="progress", locked=True)
        with suppress(Outage):
            policy = await self._policy(pair) if waiter.queue == "person" else UNRATED
            # The room comes first: one that nobody is sent to does no harm, unlike a match without a room.
            room = (await self._node.directory.open(settings, policy, [rival.member, second])).code
            changes: list[Change] = []
            for ticket in own, rival:
                player = ticket.member.player
                changes += [tickets[player].unchanged, put(player, replace(ticket, room=room), _TTL_MS)]
            if await self._store.commit(waiter.bucket, changes):
                own.room = rival.room = room
                if policy.rated:  # it counts for a day once it is dealt
                    await self.meet.submit((pair, room, CONFIRM_MS))

    async def _policy(self, pair: str) -> Policy:
        limits = self._node.limits
        if (met := await self._met.submit(pair)) >= limits.rated_per_pair:
            return replace(UNRATED, note=f"Unrated: you two have had {met} rated races in the last 24 hours.")
        return replace(
            RATED,
            least_pace_ms=limits.least_pace_ms,
            least_moves=limits.least_moves,
            least_rivals=limits.least_rivals,
        )

    async def _offer(self, waiter: Waiter) -> None:
        offer = messages.Offer(None, None)
        with suppress(Outage):  # a bot can still be offered
            offer = await self._node.database.read(partial(_offer_for, waiter=waiter))
        if self.waiters.get(waiter.actor.player) is waiter:
            waiter.tell(offer)


def _forms(tx: Transaction, asked: list[tuple[str, str]]) -> list[_Form]:
    """For each player and game."""
    ids = [player for player, _ in asked]
    accounts, ratings = players.load(tx, ids), Ratings(tx, ids)
    lately = runs.c.player.in_(ids), runs.c.ended_at_ms > tx.now_ms - _HELD_MS
    # A run that was only practice is nobody's concern.
    is_judged = runs.c.is_try | (runs.c.mode != "daily")
    held = tx.scalars(select(runs.c.player).where(*lately, runs.c.held, is_judged)).all()
    return [
        _Form(
            ratings.of(player, variant).points,
            accounts[player].blocked if player in accounts else (),
            held.count(player),
        )
        for player, variant in asked
    ]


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
