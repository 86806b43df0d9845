"""Who may see what. Every view of a room is built here, field by field, and boards only by `Board.view`.

|                    | someone still racing | anyone else                        |
|--------------------|----------------------|------------------------------------|
| their own board    | from the start       | from the start, if they raced      |
| other boards       | never                | as the room's watching mode allows |
| the scores         | at once              | a spectator's go with the boards   |
| the feed           | never                | with the boards, or else at once   |
| asides in the chat | once they end        | at once, unless the deal is shared |
| the seed           | with the result      | with the result                    |
| the room's code    | yes                  | unless they came by the watch code |
"""

import re
from bisect import bisect_right
from typing import Any, NamedTuple

from msgspec.structs import replace

from impatience_protocol.notation import FACE_DOWN
from impatience_protocol.views import (
    ChatLine,
    Listing,
    MemberView,
    Named,
    RacerView,
    RaceView,
    RoomView,
    SeatBoard,
    Settings,
)
from impatience_server.room import allowed_actions
from impatience_server.room.commentary import Commentary, Score
from impatience_server.room.decide import seat_refusal
from impatience_server.room.events import Lobby
from impatience_server.room.race import Race, Racer, places
from impatience_server.room.state import CHAT_LINES, RoomState

DELAY_MS = 30_000


class Attendance(NamedTuple):
    """Who is there. It is known from connections, and is not in the log."""

    away: list[str]
    spectators: int
    pings_ms: dict[str, int]


class Gallery:
    """One race as those who are not racing may see it. It stands still until they `look` again."""

    def __init__(self, room: RoomState, race: Race) -> None:
        self.room = room
        self.race = race
        self.commentary = Commentary(race)
        self.steps: list[int] = []  # for each seat, how many may be seen. Empty while no board may be.
        self.scores: list[Score] = []
        self._due = [0] * len(race.racers)  # steps that have waited out the delay, shown or not
        self._final: dict[int, SeatBoard] = {}  # everyone is sent these again with each change in the lobby
        self._delayed = {racer.seat: (0, race.new_attempt()) for racer in race.racers if self.is_delayed}

    @property
    def is_delayed(self) -> bool:
        return self.race.settings.watching == "delayed" and not self.race.over

    def look(self, now_ms: float) -> None:
        race = self.race
        if self.is_delayed:
            # An outage sets the race's clock back, but nothing that has been shown is taken back.
            until_ms = now_ms - race.starts_at_ms - DELAY_MS
            self.steps = self._due = [
                max(bisect_right(r.times_ms, until_ms - r.credit_ms), self._due[r.seat]) for r in race.racers
            ]
            ended = {seat: score for seat, score in enumerate(self.scores) if score[1] != "playing"}
            self.scores = [
                ended.get(r.seat) or _score_at(r, self.steps[r.seat], until_ms) for r in race.racers
            ]
        else:
            self.steps, self.scores = [len(racer.steps) for racer in race.racers], scores_of(race)
        is_hidden = race.settings.watching == "progress" and not race.over
        if is_hidden or not race.started or race.deal.sealed_until_ms or self.room.is_sealed:
            self.steps = []
        self.commentary.see_scores(self.scores)

    def board(self, seat: int) -> SeatBoard:
        racer = self.race.racers[seat]
        steps = self.steps[seat] if self.is_delayed else len(racer.steps)
        if racer.seat in self._final and not self.is_delayed:
            return self._final[racer.seat]
        attempt = racer.attempt
        if self.is_delayed:
            taken, attempt = self._delayed[racer.seat]
            for step in racer.steps[taken:steps]:
                attempt.take(step)
            self._delayed[racer.seat] = steps, attempt
        view = attempt.board.view()
        board = SeatBoard(seat, view, None, 0, sum(pile.count(FACE_DOWN) for pile in view.piles))
        if steps:
            board.last_move, board.moved_ms = (
                racer.steps[steps - 1],
                racer.times_ms[steps - 1] + racer.credit_ms,
            )
        self.commentary.see_board(board)
        if racer.status != "playing" and not self.is_delayed:
            self._final[racer.seat] = board
        return board


def scores_of(race: Race) -> list[Score]:
    return [(len(racer.timeline), racer.status) for racer in race.racers]


def places_at(race: Race, scores: list[Score]) -> list[int]:
    return places([timeline[:home] for timeline, (home, _) in zip(race.timelines, scores, strict=True)])


def _score_at(racer: Racer, steps: int, until_ms: float) -> Score:
    has_ended = steps == len(racer.steps) and racer.ended_ms <= until_ms
    home = bisect_right(racer.timeline, racer.times_ms[steps - 1]) if steps else 0
    return home, racer.status if has_ended else "playing"


def room_view(
    room: RoomState,
    gallery: Gallery | None,
    player: str,
    code: str,
    now_ms: float,
    attendance: Attendance,
) -> RoomView:
    lobby, race = room.lobby, room.race
    own = race.by_player.get(player) if race else None
    is_racing = room.still_racing(player) is not None
    gallery = None if is_racing else gallery
    race_view = _race_view(race, None if own else gallery) if race else None
    waiting = allowed_actions.waiting(room)
    if race_view and waiting and waiting.reason == "race":
        waiting.until_at_ms = race_view.ends_at_ms
    has_voice = code == lobby.code
    no_seat = seat_refusal(room) if has_voice else "This link is for watching only."
    return RoomView(
        code=code,
        watch_code=lobby.watch_code,
        now_ms=int(now_ms),
        phase=room.phase,
        settings=_labelled(lobby),
        mode=lobby.policy.shown_mode,
        host=lobby.host,
        members=[
            MemberView(
                m.player,
                m.name,
                m.kind,
                m.ready,
                m.wins,
                allowed_actions.member_can(room, m) if has_voice else [],
                m.seatless,
                allowed_actions.why_unready(m),
            )
            for m in lobby.members
        ],
        series_winner=lobby.series_winner,
        waiting=waiting,
        others_can=allowed_actions.others_can(room) if has_voice else [],
        no_seat=str(no_seat) if no_seat else None,
        removed=[Named(one, lobby.kicked_names.get(one) or "someone") for one in lobby.kicked if has_voice],
        silenced=[Named(*one) for one in lobby.silenced.items() if has_voice and one[0] != lobby.host],
        note=lobby.policy.note,
        chat_held=allowed_actions.chat_held(room, player) if has_voice else None,
        chat_is_cut=len(lobby.chat) >= CHAT_LINES,
        away=attendance.away,
        spectators=attendance.spectators,
        pings_ms=attendance.pings_ms,
        race=race_view,
        seat=own.seat if own else None,
        n=own.n if own else 0,
        board=own.attempt.board.view() if own and race and race.started else None,
        feed=list(gallery.commentary.moments)
        if gallery
        else [],  # before the boards, which may add news to it
        boards=[gallery.board(seat) for seat in range(len(gallery.steps))] if gallery else [],
        tournament=lobby.policy.part_of,
        result=lobby.result,
        chat=[
            chat_line(room, line, code)
            for _, line in lobby.chat
            if not ((is_racing or room.is_sealed) and _is_kept(room, line))
        ],
    )


def chat_line(room: RoomState, line: ChatLine, code: str) -> ChatLine:
    """A line as it is shown to someone who came by `code`: an invite pasted in chat stays off a stream."""
    if code == room.lobby.code:
        return line
    return replace(line, text=re.sub(r"(?i)" + r"[\s-]*".join(room.lobby.code), "······", line.text))


def listing(room: RoomState, spectators: int) -> Listing:
    lobby = room.lobby
    names = [member.name for member in lobby.seated]
    players = [None if member.is_played_by_server else member.player for member in lobby.seated]
    code = lobby.watch_code if lobby.settings.locked else lobby.code
    is_joinable = code == lobby.code and seat_refusal(room) is None
    return Listing(code, room.phase, _labelled(lobby), names, spectators, is_joinable, players)


def _labelled(lobby: Lobby) -> Settings:
    labels: dict[str, Any] = dict.fromkeys(lobby.policy.labels, True)
    return replace(lobby.settings, **labels) if labels else lobby.settings


def _is_kept(room: RoomState, line: ChatLine) -> bool:
    return line.aside and line.at_ms >= room.opened_at_ms


def _race_view(race: Race, gallery: Gallery | None) -> RaceView:
    is_delayed = gallery is not None and gallery.is_delayed
    scores = gallery.scores if gallery and is_delayed else scores_of(race)
    racers = [
        RacerView(r.member.player, r.member.name, r.member.kind, status, home, place, r.timeline[:home])
        for r, (home, status), place in zip(race.racers, scores, places_at(race, scores), strict=True)
    ]
    # A win brings the end forward, which would give it away.
    hides_win = is_delayed and all(status != "won" for _, status in scores)
    ends_at_ms = race.starts_at_ms + (
        round(race.settings.time_limit_s * 1000) if hides_win else race.limit_ms
    )
    return RaceView(
        race.id,
        race.settings.variant,
        race.commitment,
        race.starts_at_ms,
        ends_at_ms,
        racers,
        DELAY_MS if is_delayed else 0,
    )
