"""The connections to one Redis master, past the layers that redis-py puts round each command."""

import asyncio
from collections.abc import Sequence
from typing import Any
from weakref import WeakKeyDictionary

from hiredis import pack_command
from redis.asyncio import ConnectionPool
from redis.asyncio.connection import AbstractConnection
from redis.exceptions import NoScriptError, RedisError, ResponseError

from impatience_server.live.store.redis_address import CONNECTIONS, TIMEOUT_S
from impatience_server.live.store.redis_scripts import FENCE, Command, with_source

FAILURES = (RedisError, OSError)

_WAIT_MS = int(TIMEOUT_S * 1000 / 2)
_IDLE_S = 0.1  # after which a connection is checked, as the pool's always are


class TooFewReplicas(ResponseError):
    def __init__(self, confirmed: int) -> None:
        super().__init__(f"{confirmed} of its replicas confirm writes")
        self.confirmed = confirmed


class RedisLink:
    """Each exchange returns its commands' replies, and in place of one the error that Redis gave for it.

    One that `waits` raises unless `replicas` replicas have all that its connection has written.
    """

    def __init__(self, pool: ConnectionPool, replicas: int = 0) -> None:
        self.pool = pool
        self.replicas = replicas
        self._turns = asyncio.Semaphore(CONNECTIONS)
        self._line: AbstractConnection = pool.make_connection()  # type: ignore[no-untyped-call]
        self._line_turn = asyncio.Lock()
        self._line_used_at = 0.0
        self._redials = 0
        self._dialled: WeakKeyDictionary[AbstractConnection, int] = WeakKeyDictionary()

    def redial(self) -> None:
        """The address may lead to another server by now, so each connection dials again when next used."""
        self._redials += 1

    async def close(self) -> None:
        await self._line.disconnect(nowait=True)
        await self.pool.disconnect()

    async def exchange(
        self, commands: Sequence[Command], *, waits: bool = False, asking: bool = False
    ) -> list[Any]:
        async with asyncio.timeout(3 * TIMEOUT_S), self._turns:
            connection = await self.pool.get_connection()  # type: ignore[no-untyped-call]
            try:
                return await self._exchange(connection, commands, waits, asking)
            finally:
                await self.pool.release(connection)

    async def exchange_at_once(
        self, commands: Sequence[Command], *, waits: bool = False, asking: bool = False
    ) -> list[Any]:
        """On a connection that is kept for appends, so that they never queue behind other work."""
        async with self._line_turn:
            used_at, self._line_used_at = self._line_used_at, asyncio.get_running_loop().time()
            if self._line_used_at > used_at + _IDLE_S:
                await self.pool.ensure_connection(self._line)
            return await self._exchange(self._line, commands, waits, asking)

    async def _exchange(
        self, connection: AbstractConnection, commands: Sequence[Command], waits: bool, asking: bool
    ) -> list[Any]:
        replicas = self.replicas if waits else 0
        if self._dialled.setdefault(connection, self._redials) != self._redials:
            self._dialled[connection] = self._redials
            await connection.disconnect(nowait=True)
        if not connection.is_connected:
            await connection.connect()  # type: ignore[no-untyped-call]
        wait = [("WAIT", replicas, _WAIT_MS)] if replicas else []
        replies = await _send(connection, [*commands, *wait], asking)
        if unknown := [at for at, reply in enumerate(replies) if isinstance(reply, NoScriptError)]:
            # A fence must come after what it is for, and doing it twice is harmless.
            again = [at for at, command in enumerate(commands) if at in unknown or FENCE.is_run_by(command)]
            resent = await _send(connection, [*(with_source(commands[at]) for at in again), *wait], asking)
            for at, reply in zip([*again, len(commands)], resent, strict=False):
                replies[at] = reply
        if replicas:
            if isinstance(copies := replies.pop(), ResponseError):
                checked([*replies, copies])
            if copies < replicas:
                raise TooFewReplicas(copies)
        return replies


def checked(replies: list[Any]) -> list[Any]:
    """Raises the first error among an exchange's replies."""
    for reply in replies:
        if isinstance(reply, ResponseError):
            raise reply
    return replies


def parse_info(reply: bytes) -> dict[str, str]:
    return dict(line.partition(":")[::2] for line in reply.decode(errors="replace").splitlines())


async def _send(connection: AbstractConnection, commands: Sequence[Command], asking: bool) -> list[Any]:
    """`asking` is how a cluster's shard is told to take a slot that is still on its way there."""
    if asking:
        commands = [each for command in commands for each in (("ASKING",), command)]
    replies = []
    # One timer, for redis-py would start a task to send and a timer a reply. It hangs up if cancelled.
    connection.socket_timeout = None
    try:
        async with asyncio.timeout(TIMEOUT_S):
            await connection.send_packed_command(b"".join(map(pack_command, commands)), check_health=False)
            for _ in commands:
                try:
                    replies.append(await connection.read_response())
                except ResponseError as error:
                    replies.append(error.with_traceback(None))
    finally:
        connection.socket_timeout = TIMEOUT_S
    return replies[1::2] if asking else replies
