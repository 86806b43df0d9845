"""A race as spectators, and racers who have ended, may see it.

Everyone has the same deal, so a rival's board shows cards that a racer has not turned. A `delayed` race
therefore shows each board up to, and not including, its first move that turned a card which a person or a
program still racing has yet to see. What is shown then depends on no card that any racer lacks.

Say Ann has drawn five cards and Bob two. Ann's board stops before her third draw, and goes on when Bob draws
again or ends. Bob's board is up to date.
"""

from impatience_protocol.notation import FACE_DOWN, RETRY, UNDO
from impatience_protocol.views import SeatBoard
from impatience_server.room.commentary import Commentary, Score
from impatience_server.room.credit import turned
from impatience_server.room.race import Race, Racer
from impatience_server.room.state import RoomState

CATCH_UP_STEP_MS = 250  # the longest pause between the moves of a board that is catching up


class _WatchedBoard:
    """One racer's board, `steps` into their run."""

    def __init__(self, race: Race, racer: Racer) -> None:
        self.racer = racer
        self.steps = 0
        self.turned: dict[str, int] = {}  # each card, with the index of the step that first turned it
        self.due_at_ms: float | None = None  # of the next step, while the board is catching up
        self._is_behind = False
        self._credit_ms = 0  # the racer's, as it was added to the board's times
        self._scanned, self._scanning = 0, race.new_attempt()
        self._taken, self._attempt = 0, race.new_attempt()
        self._built: SeatBoard | None = None

    def scan(self) -> None:
        """Brings `turned` up to date."""
        for step in self.racer.steps[self._scanned :]:
            if step not in (UNDO, RETRY):
                for card in turned(self._scanning.board, [step]):
                    self.turned.setdefault(card, self._scanned)
            self._scanning.take(step)
            self._scanned += 1

    def steps_within(self, known: set[str]) -> int:
        """How many steps the racer took before turning any card but these."""
        return next((index for card, index in self.turned.items() if card not in known), self._scanned)

    def advance(self, allowed: int, now_ms: float, *, paced: bool) -> None:
        """Moves on towards `allowed` steps. If `paced`, steps that were held back come one by one, for the
        eye to follow, and at least twice as fast as they were played.
        """
        times_ms, before = self.racer.times_ms, (self.steps, self._is_behind, self._credit_ms)
        due_at_ms = self.due_at_ms or now_ms
        if not (paced and self._is_behind):
            self.steps = allowed
        while self.steps < allowed and due_at_ms <= now_ms:
            self.steps += 1
            if self.steps < allowed:
                due_at_ms += min((times_ms[self.steps] - times_ms[self.steps - 1]) / 2, CATCH_UP_STEP_MS)
        self.due_at_ms = due_at_ms if self.steps < allowed else None
        self._is_behind, self._credit_ms = self.steps < len(times_ms), self.racer.credit_ms
        if (self.steps, self._is_behind, self._credit_ms) != before:
            self._built = None

    def board(self) -> SeatBoard:
        """The same object, until the board changes."""
        if self._built:
            return self._built
        racer, steps = self.racer, self.steps
        if steps == len(racer.steps):
            view = racer.attempt.board.view()
        else:
            for step in racer.steps[self._taken : steps]:
                self._attempt.take(step)
            self._taken, view = steps, self._attempt.board.view()
        board = SeatBoard(racer.seat, view, None, 0, sum(pile.count(FACE_DOWN) for pile in view.piles))
        if steps:
            board.last_move = racer.steps[steps - 1]
            board.moved_ms = racer.times_ms[steps - 1] + self._credit_ms
        if self._is_behind:
            board.behind_since_ms = racer.times_ms[steps] + self._credit_ms
        self._built = board
        return board


class Gallery:
    """The boards and the feed of one race. They stand still until the next `look`."""

    def __init__(self, room: RoomState, race: Race) -> None:
        self.room = room
        self.race = race
        self.commentary = Commentary(race)
        self._seats = [_WatchedBoard(race, racer) for racer in race.racers]
        self._is_open = False

    @property
    def is_catching_up(self) -> bool:
        return any(seat.due_at_ms is not None for seat in self._seats)

    def look(self, now_ms: float, *, is_watched: bool = True) -> None:
        race = self.race
        self.commentary.see_scores(scores_of(race))
        if not is_watched:
            self.commentary.look_away()
        is_hidden = race.settings.watching == "progress" and not race.over
        self._is_open = race.started and not (is_hidden or race.deal.sealed_until_ms or self.room.is_sealed)
        if self._is_open:
            for seat, allowed in zip(self._seats, self._allowed_steps(), strict=True):
                seat.advance(allowed, now_ms, paced=is_watched and not race.over)

    def boards(self) -> list[SeatBoard]:
        """By seat, or none while none may be seen. The feed hears of a board only here."""
        boards = [seat.board() for seat in self._seats] if self._is_open else []
        for board in boards:
            self.commentary.see_board(board)
        return boards

    def _allowed_steps(self) -> list[int]:
        racing = [self._seats[r.seat] for r in self.race.playing() if not r.member.is_played_by_server]
        if self.race.settings.watching == "live" or not racing:
            return [len(racer.steps) for racer in self.race.racers]
        for seat in self._seats:
            seat.scan()
        known_to_all = set(racing[0].turned).intersection(*(seat.turned for seat in racing))
        return [seat.steps_within(known_to_all) for seat in self._seats]


def scores_of(race: Race) -> list[Score]:
    return [(len(racer.timeline), racer.status) for racer in race.field]
