"""The connections on one node that have said hello."""

from collections.abc import Iterator, Sequence
from typing import Protocol

from impatience_protocol import messages
from impatience_protocol.errors import Close, Code, Refused
from impatience_server.records.players import Account
from impatience_server.room.decide import Actor
from impatience_server.room.state import RoomState

REPLACED = "You have connected again somewhere else."


class Online(Protocol):
    """A player's connection."""

    actor: Actor
    parting: tuple[int, str] | None

    def send(self, message: messages.Message) -> None: ...

    def close(self, code: int, reason: str) -> None: ...

    def is_in(self, code: str) -> bool: ...

    def seats(self) -> list[RoomState]: ...

    def give_up_seat(self, code: str) -> None: ...

    def show_out(self, code: str, reason: str) -> None: ...

    def adopt(self, account: Account) -> bool: ...


class Connections:
    def __init__(self) -> None:
        self.by_player: dict[str, list[Online]] = {}
        self._last_number = 0

    def __iter__(self) -> Iterator[Online]:
        return iter([caller for callers in self.by_player.values() for caller in callers])

    def of(self, player: str) -> Sequence[Online]:
        return self.by_player.get(player, ())

    def next_number(self, now_ms: float) -> int:
        """Orders connections across nodes: the store's clock in microseconds, as each is accepted."""
        self._last_number = max(self._last_number + 1, int(now_ms * 1000))
        return self._last_number

    def add(self, caller: Online) -> None:
        """Adds a connection, and closes its client's earlier one. Refuses if there is a later one."""
        others = self.of(caller.actor.player)
        if any(other.actor.replaces(caller.actor) for other in others):
            raise Refused(Code.REPLACED, REPLACED)
        replaced = [other for other in others if caller.actor.replaces(other.actor)]
        self.by_player[caller.actor.player] = [*(other for other in others if other not in replaced), caller]
        for other in replaced:
            other.close(Close.REPLACED, REPLACED)

    def remove(self, caller: Online) -> None:
        player = caller.actor.player
        if others := [other for other in self.by_player.pop(player, ()) if other is not caller]:
            self.by_player[player] = others

    def tell_everyone(self, message: messages.Message) -> None:
        for caller in self:
            caller.send(message)
