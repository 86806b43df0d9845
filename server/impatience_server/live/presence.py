"""Who is in a room, across nodes. Each leaves an entry on the room, which counts while that node is alive."""

import msgspec

from impatience_server.live.audience import Viewer
from impatience_server.live.heartbeat import Heartbeat
from impatience_server.room.state import RoomState
from impatience_server.room.views import Attendance


class PresenceEntry(msgspec.Struct, omit_defaults=True):
    """What a node tells the room's other followers, which may be of another version."""

    players: list[str]
    spectators: int
    refreshes: int = msgspec.field(name="roll_call")
    pings_ms: dict[str, int] = msgspec.field(default_factory=dict)


read_presence = msgspec.json.Decoder(PresenceEntry).decode


class Roster:
    __slots__ = (
        "_away_since_ms",
        "_heartbeat",
        "_node",
        "_outage_ms",
        "entries",
        "is_first",
        "refreshes",
        "seated",
        "watching",
    )  # fmt: skip

    def __init__(self, node: str, heartbeat: Heartbeat) -> None:
        self.seated: dict[Viewer, None] = {}  # on this node
        self.watching: set[Viewer] = set()
        self.entries: dict[str, str] = {}
        self.refreshes = 0
        self.is_first = True  # of the nodes that follow the room, by name
        self._node = node
        self._heartbeat = heartbeat
        self._away_since_ms: dict[str, float] = {}
        self._outage_ms = 0

    @property
    def is_shared(self) -> bool:
        return len(self.entries) > 1

    def add(self, viewer: Viewer) -> None:
        if viewer.is_seated:
            self.seated[viewer] = None
        else:
            self.watching.add(viewer)

    def remove(self, viewer: Viewer) -> None:
        self.seated.pop(viewer, None)
        self.watching.discard(viewer)

    def seats(self, player: str) -> bool:
        return any(viewer.player == player for viewer in self.seated)

    def own_presence(self) -> PresenceEntry:
        pings_ms = {viewer.player: ms for viewer in self.seated if (ms := viewer.peer.round_trip_ms)}
        return PresenceEntry(
            [viewer.player for viewer in self.seated], len(self.watching), self.refreshes, pings_ms
        )

    def count(self, room: RoomState, now_ms: float) -> Attendance:
        others = [node for node in self.entries if node != self._node and self._heartbeat.is_alive(node)]
        self.is_first = all(node > self._node for node in others)
        entries = [*(read_presence(self.entries[node]) for node in others), self.own_presence()]
        present = {player for entry in entries for player in entry.players}
        away = [member.player for member in room.people() if member.player not in present]
        # An outage is no part of an absence. A log that starts afresh has had none.
        excused_ms, self._outage_ms = max(room.outage_ms - self._outage_ms, 0), room.outage_ms
        self._away_since_ms = {
            player: min(self._away_since_ms.get(player, now_ms) + excused_ms, now_ms) for player in away
        }
        pings_ms = {player: ms for entry in entries for player, ms in entry.pings_ms.items()}
        return Attendance(away, sum(entry.spectators for entry in entries), pings_ms)

    def forgive(self, player: str | None = None) -> None:
        """Starts a player's absence, or everyone's, afresh at the next count."""
        self._away_since_ms = {
            other: ms for other, ms in self._away_since_ms.items() if player not in (None, other)
        }

    def away_since_ms(self, room: RoomState) -> dict[str, float]:
        """Time that this node spent frozen or without its store is held against nobody."""
        steady_ms, excused_ms = self._heartbeat.steady_since_ms(), max(room.outage_ms - self._outage_ms, 0)
        return {player: max(ms + excused_ms, steady_ms) for player, ms in self._away_since_ms.items()}
