"""One client's requests, taken in order and at a bounded pace. Each gets exactly one answer."""

import asyncio
import logging
from collections import deque
from functools import partial
from time import perf_counter
from typing import Protocol

from impatience_protocol import messages, requests
from impatience_protocol.codecs import BadRequest, Unreadable
from impatience_protocol.errors import Close, Code, Refused
from impatience_server.caller import Caller
from impatience_server.features.feature import Answerer, Handlers, Turn
from impatience_server.live.audience import Peer
from impatience_server.live.log import BUG
from impatience_server.live.open_room import OpenRoom
from impatience_server.node import Node
from impatience_server.outage import Outage
from impatience_server.room import events
from impatience_server.room.credit import lag_allowed_ms
from impatience_server.room.decide import Actor, decide, lane_of

log = logging.getLogger(__name__)

_BURST_S = 4
_OVERHEAD_BYTES = 48  # what Python adds to each
_INBOX_BYTES = 400_000  # of requests that wait their turn, before the socket is left unread, pings and all


class Wire(Peer, Protocol):
    address: str

    def close(self, code: int, reason: str) -> None: ...

    def set_reading(self, reading: bool) -> None: ...


class Session(Caller):
    def __init__(self, node: Node, handlers: Handlers, wire: Wire) -> None:
        super().__init__(
            node,
            wire,
            wire.address,
            Actor("", "", "person", node.connections.next_number(node.store.now_ms())),
        )
        self._wire = wire
        self._loop = asyncio.get_running_loop()
        self._inbox: deque[bytes] | None = None  # made only while requests wait, as most never do
        self._inbox_bytes = 0
        self._handlers = handlers
        self._unanswered = 0
        self._lookups: list[asyncio.Task[None]] = []
        self._is_busy = False
        self._cost_s = 1 / node.limits.messages_per_s
        self._paid_until = 0.0

    @property
    def is_settled(self) -> bool:
        return self.has_ended or not self._unanswered

    def receive(self, data: bytes) -> None:
        if self._inbox is None and self._may_take():
            return self._take(data)
        if self._inbox is None:
            self._inbox = deque()
        self._inbox.append(data)
        self._inbox_bytes += len(data) + _OVERHEAD_BYTES
        if self._inbox_bytes > _INBOX_BYTES:
            self._wire.set_reading(False)

    @property
    def is_seated(self) -> bool:
        return any(viewer.is_seated for _, viewer in self.rooms.values())

    def set_round_trip(self, ms: int, *, is_news: bool) -> None:
        self.actor.lag_ms = lag_allowed_ms(ms)
        for room, viewer in self.rooms.values():
            if is_news and viewer.is_seated:
                room.viewers_changed()

    def close(self, code: int, reason: str) -> None:
        self._wire.close(code, reason)

    def end(self) -> None:
        super().end()
        for lookup in self._lookups:
            lookup.cancel()

    def _may_take(self) -> bool:
        if self._is_busy or self._unanswered >= self.node.limits.unanswered:
            return False
        now = self._loop.time()
        if (wait_s := self._paid_until - now - _BURST_S) > 0:
            self._is_busy = True
            self._loop.call_later(wait_s + self._cost_s, self._carry_on)
            return False
        self._paid_until = max(self._paid_until, now) + self._cost_s
        return True

    def _carry_on(self) -> None:
        self._is_busy = False
        self._take_waiting()

    def _take_waiting(self) -> None:
        while self._inbox and not self.has_ended and self._may_take():
            self._inbox_bytes -= len(self._inbox[0]) + _OVERHEAD_BYTES
            self._take(self._inbox.popleft())
        if self._inbox is not None and not self._inbox:
            self._inbox = None
            self._wire.set_reading(True)

    def _take(self, data: bytes) -> None:
        try:
            request = self._wire.codec.read_request(data)
        except BadRequest as error:
            return self._refuse(error.id, error)
        except Unreadable as error:
            return self.close(Close.MALFORMED, str(error))
        try:
            if isinstance(request, requests.Hello) == bool(self.actor.player):
                raise Refused(Code.OUT_OF_TURN, "A connection says hello once, before anything else.")
            if (handler := self._handlers.get(type(request))) is None:
                raise Refused(Code.UNKNOWN_REQUEST, "This server does not offer that.")
            if handler.answer:
                return self._start_answering(request, handler.answer, handler.turn)
            assert isinstance(request, requests.RoomRequest)
            self._command(request)
        except Refused as refusal:
            self._refuse(request.id, refusal)

    def _start_answering(self, request: requests.Request, answer: Answerer, turn: Turn) -> None:
        if turn is Turn.LOOKUP:
            self.spend(self.node.rate_limits.lookups)
        self._unanswered += 1
        self._is_busy = turn is Turn.ALONE
        task = self.node.tasks.start(self._await_answer(request, answer, turn))
        if turn is Turn.LOOKUP:
            self._lookups.append(task)
            task.add_done_callback(self._lookups.remove)

    def _command(self, request: requests.RoomRequest) -> None:
        room, viewer = self.room(request.room)
        if viewer.code != room.log.code:
            raise Refused(Code.NOT_ALLOWED, "That code is for watching only.")
        if not viewer.is_seated and self._holds_seat(room):
            self.enter(room, viewer.code, seated=True)
        if isinstance(request, requests.Say):
            self.node.rate_limits.chat.spend(self.actor.player, self._loop.time())
        self._unanswered += 1
        room.log.submit(
            lane_of(self.actor, request),
            partial(decide, actor=self.actor, command=request, max_steps=self.node.limits.moves_per_race),
            partial(self._commanded, room, request, perf_counter()),
        )

    def _commanded(
        self,
        room: OpenRoom,
        request: requests.RoomRequest,
        asked_at: float,
        outcome: events.Event | Refused | None,
    ) -> None:
        self._unanswered -= 1
        if self._inbox:
            self._loop.call_soon(self._take_waiting)
        if isinstance(outcome, Refused) and self._was_unseated(room):
            self.close(Close.MOVE_ON, "Please connect again.")
        elif isinstance(outcome, Refused):
            self._refuse(request.id, outcome)
            if outcome.code == Code.MOVED:  # the notice of it was lost
                self.give_up_seat(request.room)
        elif isinstance(request, requests.Play):
            self._answer_move(room, request, outcome.steps if isinstance(outcome, events.Moved) else [])
            self.node.answer_times.add(perf_counter() - asked_at)  # the loop keeps only whole ms
        else:
            self.send(messages.Done(request.id))

    def _answer_move(self, room: OpenRoom, request: requests.Play, steps: list[str]) -> None:
        try:
            assert room.log.room.race
            racer = room.log.room.race.by_player[self.actor.player]
            self.node.moves += len(steps)
            self.send(messages.Played(request.id, racer.n, steps, racer.status, racer.attempt.view()))
        except Exception:
            log.exception("A move could not be answered")
            self._refuse(request.id, BUG)

    def _holds_seat(self, room: OpenRoom) -> bool:
        """A watcher does, if the store rolled back to before they left. To use it is to take it again."""
        member = room.log.room.member(self.actor.player)
        return member is not None and member.connection == self.actor.connection

    def _was_unseated(self, room: OpenRoom) -> bool:
        """Whether the store rolled back to before this connection resumed its seat."""
        member, place = room.log.room.member(self.actor.player), self.rooms.get(room.log.code)
        return bool(member and place and place[1].is_seated and member.connection < self.actor.connection)

    async def _await_answer(self, request: requests.Request, answer: Answerer, turn: Turn) -> None:
        try:
            self.send(await answer(self, request))
        except Refused as refusal:
            self._refuse(request.id, refusal)
        except Outage as outage:
            self._refuse(request.id, outage.refusal)
        except Exception:
            log.exception("A %s request failed", type(request).__name__)
            self._refuse(request.id, BUG)
        self._unanswered -= 1
        if turn is Turn.LOOKUP:
            self._take_waiting()
        elif self.parting:
            self.close(*self.parting)
        else:
            self._carry_on()

    def _refuse(self, request_id: int, refusal: Refused) -> None:
        if refusal.code == Code.REPLACED:
            return self.close(Close.REPLACED, refusal.message)
        self.send(messages.Refusal(request_id, refusal.code, refusal.message))
