"""What a room asks of the feature that its policy names. Both may be asked again, on any node, until done."""

from collections.abc import Awaitable, Callable

from impatience_server.room.events import Deal, Lobby
from impatience_server.room.race import Race

FreshSeed = Callable[[], Awaitable[str]]


class NoDeal(Exception):
    """There is no deal for this room, and there will be none. It closes, with this as the reason."""


class RoomOwner:
    async def deal(self, lobby: Lobby, race: str, fresh_seed: FreshSeed) -> Deal:
        """The deal for the room's next race. It is asked for again after a refusal, not after `NoDeal`."""
        return Deal(race, lobby.seed or await fresh_seed())

    async def ended(self, race: Race) -> None:
        """The race is recorded, or in the queue for that. Its result is shown once this has returned."""
