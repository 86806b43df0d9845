"""Who is on a connection, and which rooms they are in."""

import asyncio
from collections.abc import Iterable
from functools import partial

from impatience_protocol import messages
from impatience_protocol.errors import Code, Refused
from impatience_protocol.views import RoomView
from impatience_server.database.transaction import Transaction
from impatience_server.limits import RateLimit
from impatience_server.live.audience import Peer, Viewer
from impatience_server.live.chat_filter import ChatFilter, without_blocked
from impatience_server.live.open_room import OpenRoom
from impatience_server.node import Node
from impatience_server.records.players import Account, find, guest_name, how_long
from impatience_server.room.decide import SEAT_MOVED, Actor
from impatience_server.room.guard import TextKind, guard
from impatience_server.room.state import RoomState


class Caller:
    """`actor.player` is empty until hello. `parting` is a close to send after the answer in hand."""

    def __init__(self, node: Node, peer: Peer, address: str, actor: Actor) -> None:
        self.node = node
        self.address = address
        self.actor = actor
        self.rooms: dict[str, tuple[OpenRoom, Viewer]] = {}  # by the code that was used to come in
        self.parting: tuple[int, str] | None = None
        self.has_ended = False
        self._peer = peer
        self._adopted: Account | None = None
        self._blocked: tuple[str, ...] = ()

    def send(self, message: messages.Message) -> None:
        self._peer.write(self._peer.frame(message))

    def close(self, code: int, reason: str) -> None:
        raise NotImplementedError

    def spend(self, rate_limit: RateLimit) -> None:
        rate_limit.spend(self.address, asyncio.get_running_loop().time())

    def account(self, tx: Transaction) -> Account:
        """The player's account as it is now. Refuses if this device has been signed out."""
        account = find(tx, self.actor.player)
        account.device(self.actor.device)
        return account

    def moderator(self, tx: Transaction) -> Account:
        """The caller's account, if they are a moderator now. Refuses anyone else."""
        account = self.account(tx)
        if not account.moderator or account.banned_until_ms > tx.now_ms:
            raise Refused(Code.NOT_ALLOWED, "Only a moderator can do that.")
        return account

    def room(self, code: str) -> tuple[OpenRoom, Viewer]:
        if entered := self.rooms.get(code):
            return entered
        raise Refused(Code.OUT_OF_TURN, "You are not in that room. Join or watch it first.")

    def check_room_for_another(self) -> None:
        if len(self.rooms) >= self.node.limits.rooms_per_connection:
            raise Refused(Code.LIMIT, f"You are in {len(self.rooms)} rooms. Leave one first.")

    def enter(self, room: OpenRoom, code: str, *, seated: bool) -> RoomView:
        if self.has_ended or room.log.is_gone:
            raise Refused(Code.NO_SUCH_ROOM, "The room has closed.")
        seated = seated or (code in self.rooms and self.rooms[code][1].is_seated)
        self.exit(code)
        viewer = Viewer(
            ChatFilter(self._peer, self._blocked) if self._blocked else self._peer,
            self.actor.player,
            code,
            seated,
            self.address,
        )
        self.rooms[code] = room, viewer
        view = room.admit(viewer, partial(self._put_out, code))
        return without_blocked(view, self._blocked) if self._blocked else view

    def adopt(self, account: Account) -> bool:
        """Takes the account's name, mute and blocks, and tells the client. Says whether anything was new."""
        was, self._adopted = self._adopted, account
        if account == was:
            return False
        self.actor.name = account.name
        self.actor.guard = partial(_guard, self.node, account.muted_until_ms)
        if account.blocked != self._blocked:
            self._blocked = account.blocked
            for code, (room, viewer) in list(self.rooms.items()):
                self.send(messages.RoomChanged(code, self.enter(room, code, seated=viewer.is_seated)))
        if was and account.view() != was.view():
            self.send(messages.YouChanged(account.view()))
        if was and was.name != account.name == guest_name(account.id):
            self.send(
                messages.Announcement(f"Someone has claimed the name {was.name}, so you are {account.name}.")
            )
        return True

    def is_in(self, code: str) -> bool:
        return code in self.rooms

    def seats(self) -> list[RoomState]:
        """The rooms in which this connection has a seat."""
        return [room.log.room for room, viewer in self.rooms.values() if viewer.is_seated]

    def give_up_seat(self, code: str) -> None:
        """Another of the player's connections has taken it."""
        if code in self.rooms and self.rooms[code][1].is_seated:
            self.exit(code)
            self.send(messages.Removed(code, SEAT_MOVED, Code.MOVED))

    def show_out(self, code: str, reason: str) -> None:
        if code in self.rooms:
            self.exit(code)
            self.send(messages.Removed(code, reason))

    def exit(self, code: str) -> None:
        if entered := self.rooms.pop(code, None):
            room, viewer = entered
            room.dismiss(viewer)

    def end(self) -> None:
        """The connection is gone. Seats are kept."""
        self.has_ended = True
        for code in list(self.rooms):
            self.exit(code)
        self.node.farewell(self)

    def _put_out(self, code: str) -> None:
        room, viewer = self.rooms.pop(code)
        if viewer.is_seated and room.log.room.closed is not None:
            for feature in self.node.features.values():
                feature.closed_on(self, room.log.room)


def send_to_all(callers: Iterable[Caller], message: messages.Message, *, may_wait: bool = False) -> int:
    """Encodes the message once for each codec, and returns the bytes that were sent in all."""
    frames: dict[object, bytes] = {}
    sent_bytes = 0
    for caller in callers:
        peer = caller._peer
        if peer.codec not in frames:
            frames[peer.codec] = peer.frame(message)
        peer.write(frame := frames[peer.codec], may_wait)
        sent_bytes += len(frame)
    return sent_bytes


def _guard(node: Node, muted_until_ms: int, kind: TextKind, text: str, taken: Iterable[str] = ()) -> str:
    return guard(kind, text, node.limits.words, how_long(muted_until_ms, node.store.now_ms()), taken)
