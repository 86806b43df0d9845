"""A connection that outlives its sockets: it redials, resumes and resends until it is closed."""

import asyncio
import itertools
import random
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import Literal

from websockets.asyncio.client import ClientConnection
from websockets.exceptions import ConnectionClosed

from impatience_client.dialling import OPEN_TIMEOUT_S, NoAnswer, dial
from impatience_protocol.codecs import MSGPACK, Unreadable
from impatience_protocol.errors import Close, Code, Refused, is_final
from impatience_protocol.messages import Answer, Message, Refusal
from impatience_protocol.requests import Request
from impatience_protocol.text import plain

State = Literal["connected", "reconnecting", "closed"]
Ask = Callable[[Request], Awaitable[Answer]]

_MAX_UNANSWERED = 4096
_MAX_REQUEST_BYTES = 16_384
_FIRST_PAUSE_S = 0.05
_LONGEST_PAUSE_S = 2.0
_STEADY_S = 3.0  # a socket that lasted this long, or got an answer after its greeting, resets the pause
_PASSING = (Code.UNAVAILABLE, Code.LIMIT)


class Disconnected(Refused, ConnectionError):
    """No server could be reached, or the connection has ended for good."""


class SignedOut(Disconnected):
    """The token no longer works: this device was signed out, or its player was deleted."""


class Connection:
    """`greet` runs first on every socket. `hear` gets each message, with its request if it is an answer."""

    def __init__(
        self,
        urls: Sequence[str],
        greet: Callable[[Ask], Awaitable[None]],
        hear: Callable[[Message, Request | None], None],
        state_changed: Callable[[], None],
    ) -> None:
        self.url = urls[0]
        self.state: State = "reconnecting"
        self.error: Disconnected | None = None
        self._urls = list(urls)
        self._greet = greet
        self._hear = hear
        self._state_changed = state_changed
        self._ids = itertools.count(1)
        self._unanswered: dict[int, tuple[Request, asyncio.Future[Answer]]] = {}
        self._outbox: asyncio.Queue[Request] = asyncio.Queue()
        self._socket: ClientConnection | None = None
        self._reader: asyncio.Task[None] | None = None
        self._keeper: asyncio.Task[None] | None = None
        self._has_served = False

    async def open(self) -> None:
        reasons = []
        for url in self._urls:
            try:
                await self._attach(url)
            except NoAnswer as error:
                reasons.append(str(error))
            else:
                self._keeper = asyncio.create_task(self._keep())
                return
        raise Disconnected("unreachable", " ".join(reasons))

    async def close(self) -> None:
        self._end(Disconnected("closed", "The connection is closed."))
        if self._keeper:
            self._keeper.cancel()
            await asyncio.wait([self._keeper])
        if self._socket and self._reader:
            await self._socket.close()
            await asyncio.wait([self._reader])

    def redial(self) -> None:
        if self._socket:
            self._set_state("reconnecting")
            self._socket.transport.abort()

    def send(self, request: Request) -> asyncio.Future[Answer]:
        """Gives the request its id and sends it, now and again on each new socket until it is answered."""
        if self.error:
            raise self.error
        if len(self._unanswered) >= _MAX_UNANSWERED:
            raise Refused(Code.LIMIT, "Too many requests are waiting for the server.")
        answer = self._expect(request)
        if self.state == "connected":
            self._outbox.put_nowait(request)
        return answer

    def withdraw(self, request: Request, error: Refused) -> None:
        """Fails a request here and now. It is not sent again, and its answer is passed over."""
        _, answer = self._unanswered.pop(request.id, (None, None))
        if answer and not answer.done():
            answer.set_exception(error)

    def _expect(self, request: Request) -> asyncio.Future[Answer]:
        request.id = next(self._ids)
        try:
            size = len(MSGPACK.encode(request))
        except (OverflowError, UnicodeEncodeError) as error:
            raise Refused(Code.MALFORMED, f"That request cannot be sent: {error}.") from None
        if size > _MAX_REQUEST_BYTES:  # the server would hang up, and we would send it again for ever
            raise Refused(Code.MALFORMED, f"That request is over {_MAX_REQUEST_BYTES} bytes long.")
        answer: asyncio.Future[Answer] = asyncio.get_running_loop().create_future()
        self._unanswered[request.id] = request, answer
        return answer

    async def _attach(self, url: str) -> None:
        socket = self._socket = await dial(url)
        reader = self._reader = asyncio.create_task(self._read(socket))
        self.url = url

        async def ask(request: Request) -> Answer:
            answer = self._expect(request)
            try:
                await socket.send(MSGPACK.encode(request))
                either: list[asyncio.Future[Answer] | asyncio.Task[None]] = [answer, reader]
                await asyncio.wait(either, timeout=3 * OPEN_TIMEOUT_S, return_when=asyncio.FIRST_COMPLETED)
            except ConnectionClosed:
                await reader
            finally:
                self._unanswered.pop(request.id, None)
            if answer.done():
                return answer.result()
            raise self.error or NoAnswer(f"Cannot reach {url}: it stopped answering.")

        try:
            await self._greet(ask)
        except BaseException:
            socket.transport.abort()
            raise
        self._outbox = asyncio.Queue()
        for request, _ in self._unanswered.values():
            self._outbox.put_nowait(request)
        self._set_state("connected")

    async def _keep(self) -> None:
        clock = asyncio.get_running_loop().time
        pause_s = 0.0
        while self._socket and self._reader:
            attached_at, self._has_served = clock(), False
            writer = asyncio.create_task(self._write(self._socket))
            try:
                await asyncio.wait([self._reader])
            finally:
                writer.cancel()
            self._set_state("reconnecting")
            if self._has_served or clock() - attached_at > _STEADY_S:
                pause_s = 0.0
            while self.state == "reconnecting":
                await asyncio.sleep(pause_s * random.uniform(0.5, 1))
                pause_s = min(max(pause_s * 1.6, _FIRST_PAUSE_S), _LONGEST_PAUSE_S)
                await self._try_each_node()
            if self.error:
                return

    async def _try_each_node(self) -> None:
        after = self._urls.index(self.url) + 1
        for url in self._urls[after:] + self._urls[:after]:
            try:
                return await self._attach(url)
            except NoAnswer:
                continue
            except Refused as refusal:
                if refusal.code not in _PASSING:
                    kind = SignedOut if refusal.code == Code.BAD_TOKEN else Disconnected
                    return self._end(kind(refusal.code, refusal.message))

    async def _write(self, socket: ClientConnection) -> None:
        outbox = self._outbox
        with suppress(ConnectionClosed):
            while True:
                request = await outbox.get()
                if request.id in self._unanswered:
                    await socket.send(MSGPACK.encode(request))

    async def _read(self, socket: ClientConnection) -> None:
        try:
            while True:
                if message := MSGPACK.read_message(await socket.recv(decode=False)):
                    self._deliver(message)
        except ConnectionClosed as closed:
            if closed.rcvd and is_final(closed.rcvd.code):
                code = Code.BANNED if closed.rcvd.code == Close.BANNED else "closed"
                kind = SignedOut if closed.rcvd.code == Close.SIGNED_OUT else Disconnected
                self._end(kind(code, plain(closed.rcvd.reason)))
        except Unreadable as error:
            self._end(Disconnected(Code.MALFORMED, f"The server sent something unreadable. {error}"))
            socket.transport.abort()

    def _deliver(self, message: Message) -> None:
        if not isinstance(message, Answer):
            return self._hear(message, None)
        if message.id not in self._unanswered:
            return
        request, answer = self._unanswered.pop(message.id)
        self._has_served = True
        if not answer.done():
            if isinstance(message, Refusal):
                answer.set_exception(Refused(message.code, plain(message.message)))
            else:
                answer.set_result(message)
        self._hear(message, request)

    def _end(self, error: Disconnected) -> None:
        if self.error is None:
            self.error = error
            for request, _ in list(self._unanswered.values()):
                self.withdraw(request, error)
            self._set_state("closed")

    def _set_state(self, state: State) -> None:
        if self.state not in (state, "closed"):
            self.state = state
            self._state_changed()
