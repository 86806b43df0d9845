"""Which entrants could race now. Each node leaves a list of its own in the live store for the others."""

import math

from msgspec import Struct

from impatience_server.connections import Online
from impatience_server.features.tournaments.open_tournament import OpenTournament
from impatience_server.live.store.buckets import put, read_many
from impatience_server.node import Node
from impatience_server.room.state import RoomState

_RENEW_MS = 3000


class _Entry(Struct):
    """Entrants' numbers: of those who are connected, and of those who are in some other race."""

    connected: list[int]
    busy: list[int]


class Attendance:
    def __init__(self, node: Node, here: OpenTournament) -> None:
        self._node = node
        self._here = here
        self._bucket = f"present:{here.cup.code}"
        self._shared = _Entry([], [])
        self._shared_at_ms = -math.inf

    async def share(self) -> None:
        store = self._node.store
        if self._node.heartbeat.others:
            own = self._own()
            if own != self._shared or (own.connected and store.now_ms() > self._shared_at_ms + _RENEW_MS):
                await store.commit(self._bucket, [put(store.node, own, 5 * _RENEW_MS)])
                self._shared, self._shared_at_ms = own, store.now_ms()

    async def present(self) -> set[int]:
        others = self._node.heartbeat.others
        found = await read_many(self._node.store, self._bucket, others, _Entry) if others else []
        entries = [self._own(), *(entry for entry, _ in found if entry)]
        return {n for entry in entries for n in entry.connected} - {
            n for entry in entries for n in entry.busy
        }

    def _own(self) -> _Entry:
        here, own = self._here, _Entry([], [])
        for player, entrant in here.cup.by_player.items():
            if callers := self._node.connections.of(player):
                if any(caller.actor.connection not in here.away for caller in callers):
                    own.connected.append(entrant.number)
                if any(map(self._is_busy, callers)):
                    own.busy.append(entrant.number)
        return own

    def _is_busy(self, caller: Online) -> bool:
        own = self._here.cup.code, self._here.cup.watch_code
        others = (room for room in caller.seats() if room.lobby.policy.part_of not in own)
        return any(_holds(room, caller.actor.player) for room in others)


def _holds(room: RoomState, player: str) -> bool:
    """Whether they are in a race that they cannot walk out of for free, or have been called to one."""
    if room.race is None:
        return bool(room.lobby.policy.confirm_ms or room.lobby.policy.wait_ms)
    return bool(room.still_racing(player) and (len(room.race.racers) > 1 or room.race.deal.contest))
