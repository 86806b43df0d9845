"""Tells a room's viewers on this node what has changed, encoding each frame once for all who may see it."""

from collections.abc import Hashable, Iterable
from typing import Protocol

from impatience_protocol import messages
from impatience_protocol.codecs import Codec
from impatience_protocol.views import Moment, RoomView, SeatBoard
from impatience_server.room import views
from impatience_server.room.commentary import Score
from impatience_server.room.gallery import Gallery, scores_of
from impatience_server.room.race import places
from impatience_server.room.state import RoomState

NEWS_S = 0.06  # a room's progress and boards go out no oftener than this
CROWD = 200  # with more viewers than this, those who are not racing get every other round of news
_COUNT_MS = 1000  # between updates of the number of spectators, and of pings
_NOBODY = views.Attendance([], 0, {})


class Peer(Protocol):
    codec: Codec

    @property
    def round_trip_ms(self) -> int: ...

    def frame(self, message: messages.Message) -> bytes: ...

    def write(self, frame: bytes, may_wait: bool = False) -> None:
        """With `may_wait`, it is held a moment, in the hope of sharing a packet with an answer."""


class Viewer:
    __slots__ = ("address", "code", "is_seated", "peer", "player")

    def __init__(self, peer: Peer, player: str, code: str, is_seated: bool, address: str) -> None:
        self.address = address
        self.peer = peer
        self.player = player
        self.code = code
        self.is_seated = is_seated


def broadcast(peers: Iterable[Peer], news: list[messages.Message], may_wait: bool = False) -> None:
    frames: dict[Codec, bytes] = {}
    for peer in peers:
        if (frame := frames.get(peer.codec)) is None:
            frame = frames[peer.codec] = b"".join(map(peer.frame, news))
        peer.write(frame, may_wait)


class _Group:
    """Viewers who may see the same, and what they have been told of each seat."""

    __slots__ = ("by_code", "scores")

    def __init__(self) -> None:
        self.by_code: dict[str, dict[Viewer, Peer]] = {}
        self.scores: list[Score] = []

    def add(self, viewer: Viewer) -> None:
        self.by_code.setdefault(viewer.code, {})[viewer] = viewer.peer

    def discard(self, viewer: Viewer) -> None:
        if (peers := self.by_code.get(viewer.code)) and peers.pop(viewer, None) and not peers:
            del self.by_code[viewer.code]


class Audience:
    def __init__(self) -> None:
        self.viewers: dict[Viewer, None] = {}
        self.attendance = _NOBODY
        # A racer who has ended is among those who watch.
        self._groups = self._racing, self._watching = _Group(), _Group()
        self._gallery: Gallery | None = None
        self._boards_told: dict[int, SeatBoard] = {}
        self._moments_told = 0
        self._presence_told = _NOBODY
        self._presence_told_at_ms = self._racers_told_at_ms = 0.0
        self._rounds = 0

    @property
    def has_watchers(self) -> bool:
        return bool(self._watching.by_code)

    def add(self, room: RoomState, viewer: Viewer) -> None:
        self.viewers[viewer] = None
        (self._racing if room.still_racing(viewer.player) else self._watching).add(viewer)

    def remove(self, viewer: Viewer) -> None:
        self.viewers.pop(viewer, None)
        for group in self._groups:
            group.discard(viewer)

    def view(self, room: RoomState, viewer: Viewer, now_ms: float) -> RoomView:
        """For one who has just come in. The others are first told as much, so that news follows on."""
        if not room.still_racing(viewer.player):
            self.remove(viewer)
            self._tell_gallery(room, now_ms)
            self.add(room, viewer)
        return self._view(room, viewer, now_ms)

    def _view(self, room: RoomState, viewer: Viewer, now_ms: float) -> RoomView:
        if self._presence_told != self.attendance:
            # This viewer now knows better than the rest, so all must be told even if the change is undone.
            self._presence_told = self._presence_told._replace(spectators=-1)
        view = views.room_view(room, self._gallery, viewer.player, viewer.code, now_ms, self.attendance)
        self._boards_told.update((board.seat, board) for board in view.boards)
        return view

    def tell_all(self, room: RoomState, now_ms: float) -> None:
        """Sends everyone the whole room."""
        race = room.race
        if not (race and self._gallery and self._gallery.race is race):
            self._gallery = Gallery(room, race) if race else None
        self._look(now_ms)
        self._groups = self._racing, self._watching = _Group(), _Group()
        self._racing.scores, self._watching.scores = self._scores(room), self._scores(room)
        self._presence_told = self.attendance
        alike: dict[Hashable, list[Viewer]] = {}
        raced = set(race.by_player) if race else set()
        if result := room.lobby.result:  # it outlasts the race, and each racer has a verdict of their own
            raced.update(standing.player for standing in result.standings)
        for viewer in self.viewers:
            self.add(room, viewer)
            has_raced = viewer.player in raced
            alike.setdefault((viewer.code, has_raced and viewer.player), []).append(viewer)
        for viewers in alike.values():
            self._send_whole(room, viewers, now_ms)

    def tell_ended(self, room: RoomState, player: str, now_ms: float) -> None:
        for viewer in [v for peers in self._racing.by_code.values() for v in peers if v.player == player]:
            self._tell_gallery(room, now_ms)
            self._racing.discard(viewer)
            self._watching.add(viewer)
            self._send_whole(room, [viewer], now_ms)

    def tell_chat(self, room: RoomState) -> None:
        _, line = room.lobby.chat[-1]
        if line.aside and room.is_sealed:
            return
        for group in [self._watching] if line.aside else self._groups:
            for code, peers in group.by_code.items():
                broadcast(list(peers.values()), [messages.Chat(code, views.chat_line(room, line, code))])

    def tell_racers(self, room: RoomState, now_ms: float) -> bool:
        """Sends progress at once, to share a packet with the mover's answer. False if it is too soon."""
        if now_ms < self._racers_told_at_ms + NEWS_S * 1000:
            return False
        self._racers_told_at_ms = now_ms
        self._tell_group(room, self._racing, self._scores(room))
        return True

    def tell_news(self, room: RoomState, now_ms: float) -> bool:
        """Sends the progress, boards and presence that have changed. True if more is waiting to be sent."""
        scores, more = self._scores(room), False
        if (presence := self.attendance) != self._presence_told:
            more = (
                presence.away == self._presence_told.away and now_ms < self._presence_told_at_ms + _COUNT_MS
            )
            if not more:
                self._presence_told, self._presence_told_at_ms = presence, now_ms
                for group in self._groups:
                    for code, peers in group.by_code.items():
                        broadcast(list(peers.values()), [messages.Presence(code, *presence)])
        if scores != self._racing.scores:
            self._racers_told_at_ms = now_ms
            self._tell_group(room, self._racing, scores)
        if not self.has_watchers:
            return more
        self._rounds += 1
        if len(self.viewers) > CROWD and self._rounds % 2:
            return True
        self._tell_gallery(room, now_ms)
        return more or bool(self._gallery and self._gallery.is_catching_up)

    def _look(self, now_ms: float) -> tuple[list[SeatBoard], list[Moment]]:
        """The boards that have changed since the last look, and what the feed has gained."""
        if (gallery := self._gallery) is None:
            return [], []
        gallery.look(now_ms, is_watched=self.has_watchers)
        boards = gallery.boards() if self.has_watchers else []
        changed = [board for board in boards if board is not self._boards_told.get(board.seat)]
        self._boards_told = {board.seat: board for board in boards}
        moments = gallery.commentary.since(self._moments_told)
        self._moments_told = gallery.commentary.count
        return changed, moments

    def _tell_gallery(self, room: RoomState, now_ms: float) -> None:
        self._tell_group(room, self._watching, self._scores(room), *self._look(now_ms))

    def _tell_group(
        self,
        room: RoomState,
        group: _Group,
        scores: list[Score],
        boards: list[SeatBoard] | None = None,
        moments: list[Moment] | None = None,
    ) -> None:
        before, group.scores = group.scores, scores
        if not (room.race and group.by_code and (scores != before or boards or moments)):
            return
        advances = [
            messages.Advance(racer.seat, now[0], now[1], racer.timeline[told[0] : now[0]])
            for racer, now, told in zip(room.race.field, scores, before, strict=True)
            if now != told
        ]
        for code, peers in group.by_code.items():
            news: list[messages.Message] = [messages.Boards(code, boards)] if boards else []
            if advances:
                news.append(messages.Progress(code, advances, places(room.race.timelines)))
            if moments:
                news.append(messages.Feed(code, moments))
            broadcast(list(peers.values()), news, may_wait=group is self._racing)

    def _send_whole(self, room: RoomState, alike: list[Viewer], now_ms: float) -> None:
        whole = messages.RoomChanged(alike[0].code, self._view(room, alike[0], now_ms))
        broadcast([viewer.peer for viewer in alike], [whole])

    @staticmethod
    def _scores(room: RoomState) -> list[Score]:
        return scores_of(room.race) if room.race else []
