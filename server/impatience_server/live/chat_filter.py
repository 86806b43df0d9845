"""Keeps the chat of those whom a viewer has blocked from reaching them."""

from collections.abc import Collection
from copy import copy

from msgspec.structs import replace

from impatience_protocol import messages
from impatience_protocol.views import RoomView
from impatience_server.live.audience import Peer


def without_blocked(view: RoomView, blocked: Collection[str]) -> RoomView:
    return replace(view, chat=[line for line in view.chat if line.player not in blocked])


class ChatFilter:
    """Stands for a peer. Frames are shared among the peers of one codec, so it has a codec of its own."""

    def __init__(self, peer: Peer, blocked: Collection[str]) -> None:
        self.codec = copy(peer.codec)
        self._peer = peer
        self._blocked = blocked

    @property
    def round_trip_ms(self) -> int:
        return self._peer.round_trip_ms

    def frame(self, message: messages.Message) -> bytes:
        if isinstance(message, messages.Chat) and message.line.player in self._blocked:
            return b""
        if isinstance(message, messages.RoomChanged):
            message = replace(message, view=without_blocked(message.view, self._blocked))
        return self._peer.frame(message)

    def write(self, frame: bytes, may_wait: bool = False) -> None:
        if frame:
            self._peer.write(frame, may_wait)
