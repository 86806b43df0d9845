"""What just happened in a race, in sentences. It knows only what spectators have been shown."""

from collections import deque
from collections.abc import Sequence

from impatience_protocol.notation import FACE_DOWN
from impatience_protocol.views import Moment, SeatBoard, Status
from impatience_server.room.race import Race

KEPT = 20

Score = tuple[int, Status]  # cards home

_ENDINGS = {
    "won": "{name} has all 52 home.",
    "stuck": "{name} is stuck with {home} home.",
    "resigned": "{name} resigned with {home} home.",
    "timed-out": "{name} ran out of time with {home} home.",
}


class Commentary:
    def __init__(self, race: Race) -> None:
        self.moments: deque[Moment] = deque(maxlen=KEPT)
        self.count = 0  # of all that there have been
        self._race = race
        self._scores: Sequence[Score] = [(0, "playing")] * len(race.field)
        self._boards: dict[int, SeatBoard] = {}  # by seat, as last seen
        self._leader: int | None = None
        self._lead = 0

    def since(self, count: int) -> list[Moment]:
        return list(self.moments)[count - self.count :] if count < self.count else []

    def see_scores(self, scores: Sequence[Score]) -> None:
        if scores == self._scores:
            return
        found, homes = [], []
        for racer, (home, status), was in zip(self._race.field, scores, self._scores, strict=True):
            homes += [(racer.timeline[card], card + 1, racer.seat) for card in range(was[0], home)]
            if status != was[1] and not self._race.called_off:
                text = _ENDINGS[status].format(name=racer.member.name, home=home)
                found.append(Moment(racer.ended_ms, racer.seat, status, text))
        for at_ms, home, seat in sorted(homes):
            if home > self._lead and len(scores) > 1:
                if seat != self._leader:
                    text = f"{self._race.field[seat].member.name} took the lead with {home} home."
                    found.append(Moment(at_ms, seat, "lead", text))
                self._leader, self._lead = seat, home
        self._scores = scores
        self._add(sorted(found, key=lambda moment: (moment.at_ms, moment.kind != "lead")))

    def see_board(self, seen: SeatBoard) -> None:
        before, self._boards[seen.seat] = self._boards.get(seen.seat, seen), seen
        if before.face_down <= seen.face_down:
            return
        name = self._race.racers[seen.seat].member.name
        for number, (was, pile) in enumerate(zip(before.board.piles, seen.board.piles, strict=True), 1):
            if FACE_DOWN in was and FACE_DOWN not in pile:
                text = f"{name} cleared pile {number} of face-down cards."
                self._add([Moment(seen.moved_ms, seen.seat, "pile", text)])

    def look_away(self) -> None:
        """No boards are being shown, so what next differs in them will not have just happened."""
        self._boards.clear()

    def _add(self, moments: list[Moment]) -> None:
        self.moments += moments
        self.count += len(moments)
