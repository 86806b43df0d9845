"""One Redis master, which is all of the store or a cluster's share of it, with its own batches and pulse.

While replicas are waited for, nothing that the master holds counts until they have it too. So a write waits
for them before it is answered, a read before it is believed, and publishing and the pulse wait until then.
"""

import asyncio
import math
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any, Literal, Protocol

import msgspec
from redis.asyncio.sentinel import MasterNotFoundError
from redis.exceptions import (
    AskError,
    AuthenticationError,
    MovedError,
    OutOfMemoryError,
    ResponseError,
    TryAgainError,
)

from impatience_server.live.store.contract import EVERY_REPLICA, Append, Batches, Stamp, Stamps, StoreDown
from impatience_server.live.store.redis_address import Member, RedisAddress
from impatience_server.live.store.redis_link import FAILURES, RedisLink, TooFewReplicas, checked
from impatience_server.live.store.redis_replicas import ReplicaWatch
from impatience_server.live.store.redis_scripts import (
    ANNOUNCE,
    APPEND,
    FENCE,
    Command,
    pulse_key,
    room_keys,
)

_HELD_NEWS = 10_000
_LATE_BEAT_S = 1.5
_pack = msgspec.msgpack.Encoder().encode
_read_stamps = msgspec.msgpack.Decoder(list[Stamp | Literal[False]]).decode


class Owner(Protocol):
    node: str
    replicas: int
    is_cluster: bool

    def failed(self, shard: "Shard") -> bool:
        """Returns whether some other shard still works."""

    def recovered(self, shard: "Shard") -> None: ...

    def redirected(self, error: AskError, by: "Shard") -> "Shard": ...

    async def may_be_deposed(self, shard: "Shard", run_id: str, missing_s: float) -> bool:
        """Returns whether a replica that has been missing for so long may have taken this master's place."""


class Shard:
    """`last_error` stands until it next takes a beat."""

    def __init__(self, address: RedisAddress, member: Member | None, owner: Owner) -> None:
        self.member = member
        self.link = RedisLink(address.pool(member), max(owner.replicas, 0))
        self.shown = "{}:{}".format(*member) if member else address.shown
        self.replica_watch = ReplicaWatch(self.link, self.shown, partial(owner.may_be_deposed, self))
        self.batches = Batches(self._write)
        self.pulse_key = pulse_key(0)
        self.last_error: str | None = None
        self._owner = owner
        self._beat_at = -math.inf
        self._news: list[bytes] | None = None  # channels and messages, once a write is owed its announcement
        self._announcing: asyncio.Task[None] | None = None

    async def close(self) -> None:
        if self._announcing:
            await asyncio.wait([self._announcing], timeout=1)
        with suppress(*FAILURES):
            await self.link.close()
            await self.replica_watch.close()

    def redial(self) -> None:
        self.link.redial()
        self.replica_watch.redial()

    async def call(self, *command: Any) -> Any:
        """For a command that has no key."""
        try:
            return checked(await self.link.exchange([command]))[0]
        except FAILURES as error:
            raise self._down(error) from None

    async def ask(
        self, key: str, command: Command, sent_by: AskError | None = None, *, at_once: bool = False
    ) -> Any:
        waits = self.link.replicas > 0
        commands = [command, FENCE([key])] if waits else [command]
        exchange = self.link.exchange_at_once if at_once else self.link.exchange
        try:
            replies = await exchange(commands, waits=waits, asking=_is_asking(sent_by))
            if isinstance(replies[0], AskError) and self._owner.is_cluster and not sent_by:
                return await self._owner.redirected(replies[0], self).ask(key, command, replies[0])
            return checked(replies)[0]
        except FAILURES as error:
            raise self._down(error) from None

    async def beat(self) -> None:
        if self.link.replicas:  # the pulse stops while they confirm nothing
            await self.ask(self.pulse_key, ("EXISTS", self.pulse_key), at_once=True)
        await self.ask(self.pulse_key, ANNOUNCE([self.pulse_key], self.pulse_key), at_once=True)
        self._beat_at = time.monotonic()
        if self.last_error:
            self.last_error = None
            self._owner.recovered(self)

    async def _write(self, appends: list[Append], sent_by: AskError | None = None) -> Stamps:
        owner, waits = self._owner, self.link.replicas > 0
        # A script reaches one slot only, so on a cluster each append is its own, in one round trip.
        groups = [[append] for append in appends] if owner.is_cluster else [appends]
        # An append seldom touches the pulse, so while beats are late it must stand in for them.
        is_beat_late = time.monotonic() > self._beat_at + _LATE_BEAT_S
        mode = ["hold"] if waits else ["beat"] if is_beat_late else []
        terms = self.pulse_key, owner.node
        commands = [
            APPEND([key for one in group for key in room_keys(one.room)], *terms, _pack(group), *mode)
            for group in groups
        ]
        try:
            replies = await self.link.exchange_at_once(commands, waits=waits, asking=_is_asking(sent_by))
        except FAILURES as error:
            return [self._down(error)] * len(appends)
        stamps: list[Stamp | StoreDown | None] = []
        for group, reply in zip(groups, replies, strict=True):
            if isinstance(reply, AskError) and owner.is_cluster and not sent_by:
                stamps += await owner.redirected(reply, self)._write(group, reply)
                # Once that shard has failed, the rest of this batch must not wait for it in turn.
                sent_by = reply if isinstance(stamps[-1], StoreDown) else None
            elif isinstance(reply, ResponseError):
                stamps += [self._down(reply)] * len(group)
            else:
                packed, *news = reply if isinstance(reply, list) else (reply,)
                stamps += (stored := [stamp or None for stamp in _read_stamps(packed)])
                if news or (waits and is_beat_late and any(stored)):
                    self._announce_soon(news)
        return stamps

    def _announce_soon(self, news: Sequence[bytes]) -> None:
        self._news = [*(self._news or ())[-2 * _HELD_NEWS :], *news]
        if self._announcing is None:
            self._announcing = asyncio.create_task(self._announce())

    async def _announce(self) -> None:
        while self._news is not None:
            news, self._news = self._news, None
            with suppress(*FAILURES):  # published events may be lost
                await self.link.exchange([ANNOUNCE([], self.pulse_key, *news)])
        self._announcing = None

    def _down(self, error: Exception) -> StoreDown:
        if self._owner.is_cluster and isinstance(error, AskError | TryAgainError):
            if isinstance(error, AskError):
                self._owner.redirected(error, self)
            return StoreDown(f"Redis at {self.shown} is moving keys to another shard.", is_partial=True)
        if not (is_full := isinstance(error, OutOfMemoryError)):
            self.redial()
        self.last_error = self._explain(error)
        return StoreDown(self.last_error, is_full, is_partial=self._owner.failed(self))

    def _explain(self, error: Exception) -> str:
        if isinstance(error, AuthenticationError):
            return f"Redis at {self.shown} wants a password, or refuses the one given."
        if isinstance(error, OutOfMemoryError):
            return f"Redis at {self.shown} is full."
        if isinstance(error, MasterNotFoundError):  # its own message lists every client's settings
            return f"No Sentinel at {self.shown} names a working master."
        if isinstance(error.__context__, ConnectionRefusedError):
            return f"Cannot use Redis at {self.shown}: nothing is listening there."
        cause = str(error).partition(" script: ")[0].rstrip(". ") or "it does not answer"
        if isinstance(error, TooFewReplicas) and self._owner.replicas == EVERY_REPLICA:
            cause = "a replica has stopped confirming writes, and may be taking over"
        elif isinstance(error, TooFewReplicas):
            cause += f", and --replicas is {self._owner.replicas}"
        return f"Cannot use Redis at {self.shown}: {cause}."


def _is_asking(sent_by: AskError | None) -> bool:
    return sent_by is not None and not isinstance(sent_by, MovedError)
