"""Plays a finished race back, and steps through the line that would have won it."""

import time
from bisect import bisect_right
from functools import partial

from impatience_client import Player, Refused
from impatience_client.terminal.saving import save_replay
from impatience_client.terminal.ui import words
from impatience_client.terminal.ui.canvas import Canvas, Rect, Span
from impatience_client.terminal.ui.page import Key, Page, Shell
from impatience_client.terminal.ui.racers import RacerRow, draw_racers, with_side_panel
from impatience_client.terminal.ui.table import Marks, draw_table, has_reserve
from impatience_protocol.boards import BoardView, Mistake, Review
from impatience_protocol.notation import FACE_DOWN
from impatience_protocol.replay import Replay
from impatience_protocol.text import plain
from impatience_protocol.views import Named

_SPEEDS = (0.5, 1, 2, 4, 8, 16)
_LINE_MOVE_MS = 800
_BAR_X = 30


class Track:
    """Steps, when each was taken, and the boards before and after them."""

    def __init__(self, steps: list[str], times_ms: list[int], boards: list[BoardView]) -> None:
        self.steps = steps
        self.times_ms = times_ms
        self.boards = boards

    def taken_by(self, at_ms: float) -> int:
        return bisect_right(self.times_ms, at_ms)

    def time_of(self, taken: int) -> int:
        return self.times_ms[taken - 1] if taken else 0

    def stage(self, taken: int) -> tuple[int, int]:
        """How far the deal has been worked through: by the cards turned, and once all are, by those home."""
        board = self.boards[taken]
        hidden = board.stock + sum(pile.count(FACE_DOWN) for pile in (*board.piles, board.reserve))
        return -hidden, 0 if hidden else sum(board.home.values())

    def taken_to(self, stage: tuple[int, int]) -> int | None:
        return next((taken for taken in range(len(self.boards)) if self.stage(taken) >= stage), None)


async def load_track(player: Player, replay: Replay, seat: int) -> Track:
    run = replay.racers[seat]
    return Track(run.moves, run.times_ms, await player.positions(replay, run.moves))


class ReplayPage(Page):
    def __init__(self, app: Shell, player: Player, replay: Replay, seat: int, track: Track) -> None:
        super().__init__(app)
        self._player = player
        self._replay = replay
        self._seat = seat
        self._tracks = {seat: track}
        self._reviews: dict[int, Review] = {}
        self._line: Track | None = None
        self._taken = 0
        self._at_ms = 0.0
        self._speed = _SPEEDS.index(2)
        self._playing = False
        self._ticked = time.monotonic()
        self._reviewing = False
        self._beside: int | None = None  # the seat that is shown at the same stage of the deal
        self._is_standing_in = False

    @property
    def _track(self) -> Track:
        return self._line or self._tracks[self._seat]

    @property
    def _mistakes(self) -> dict[int, Mistake]:
        """Those of the run on show, once it has been reviewed, by the steps before each."""
        review = None if self._line else self._reviews.get(self._seat)
        return {mistake.number - 1: mistake for mistake in review.mistakes} if review else {}

    def stand_in(self) -> None:
        """Plays at once and at its own pace, in place of a live race."""
        self._is_standing_in = self._playing = True
        self._speed = _SPEEDS.index(1)

    def opened(self) -> None:
        self.start(self._load_rivals())

    def update(self) -> None:
        now = time.monotonic()
        if self._playing:
            self._at_ms += (now - self._ticked) * 1000 * _SPEEDS[self._speed]
            self._taken = max(self._taken, self._track.taken_by(self._at_ms))
            if self._taken == len(self._track.steps):
                self._seek(self._taken)
        self._ticked = now

    def variant(self) -> str:
        return self._replay.variant

    def title(self) -> list[Span]:
        name = self._replay.racers[self._seat].name
        shown = (f"  how {name} could have won", "accent") if self._line else (f"  replay of {name}", "dim")
        why = [(", as no race is on", "accent")] if self._is_standing_in else []
        void = [(", whose run is void", "bad")] if self._seat in self._replay.voided else []
        return [(words.game(self.variant()).title, ""), shown, *void, *why]

    def draw(self, canvas: Canvas, area: Rect) -> None:
        self._draw_bar(canvas, Rect(_BAR_X, area.bottom, area.width - _BAR_X - 1))
        if self._beside is not None and not self._line:
            return self._draw_side_by_side(canvas, area, self._beside)
        track = self._track
        table, panel = with_side_panel(canvas, area)
        y = draw_racers(canvas, panel, self._rivals(), self._seat, self._follow)
        board, marks = track.boards[self._taken], Marks(keys=False)
        if not self._playing and self._taken < len(track.steps):
            marks.move(track.steps[self._taken], "hinted")
            y = (
                canvas.paragraph(panel.below(y), f"Next: {words.describe(track.steps[self._taken], board)}")
                + 1
            )
        review = self._reviews.get(self._seat)
        if self._reviewing:
            canvas.paragraph(panel.below(y), "Reviewing…", "dim")
        elif mistake := self._mistakes.get(self._taken):
            canvas.paragraph(panel.below(y), plain(mistake.text), "bad")
        elif review and review.losing_move:
            canvas.paragraph(panel.below(y), f"Lost by {review.losing_move}.", "accent")
        draw_table(canvas, table.split(1)[1], board, marks, reserve=has_reserve(self.variant(), board))

    def note(self) -> list[Span]:
        state = "▶" if self._playing else "■"
        clock = "" if self._line else words.clock(self._at_ms)
        return [
            (f"{state} ", "accent"),
            (f"{_SPEEDS[self._speed]:g}× {clock} ", "dim"),
            (f"move {self._taken}/{len(self._track.steps)}", ""),
        ]

    def controls(self) -> list[Key]:
        go, race = self.app.go, self._replay.race
        return [
            Key("space enter", "pause" if self._playing else "play", self._play_or_pause),
            Key("right l", "step", partial(self._step, 1), "←→"),
            Key("left h", "", partial(self._step, -1)),
            Key("r", "review", self._show_review),
            *self._review_keys(),
            *self._person_keys(),
            Key("s", "compare" if len(self._replay.racers) > 1 else "", self._next_beside),
            Key("+ =", "speed", partial(self._change_speed, 1), "+-"),
            Key("-", "", partial(self._change_speed, -1)),
            Key("down j tab", "racer", partial(self._turn, 1), "↑↓"),
            Key("up k shift+tab", "", partial(self._turn, -1)),
            Key("] pagedown", "ten moves", partial(self._step, 10), "[]"),
            Key("[ pageup", "", partial(self._step, -10)),
            Key("end", "seek", lambda: self._seek(len(self._track.steps)), "0-9 end"),
            Key("home", "", partial(self._seek, 0)),
            Key("e", "save", lambda: self.app.tell(f"Saved as {save_replay(self._replay)}")),
            Key("g", "race this ghost", partial(go.ghost, race, self._seat)),
            Key("c", "ghost link", partial(go.challenge, race, self._seat)),
            Key("q escape", "back", self.close),
        ]

    def other_key(self, key: str) -> None:
        if key in tuple("0123456789"):
            self._seek(len(self._track.steps) * int(key) // 10)

    def scroll(self, rows: int) -> None:
        self._step(rows)

    def _person_keys(self) -> list[Key]:
        run, go = self._replay.racers[self._seat], self.app.go
        if run.player is None or run.kind not in words.PEOPLE:
            return []
        if run.player == self._player.id:
            return [Key("p", "profile", go.profile)]
        return [Key("p", "player", partial(go.person, Named(run.player, run.name), self._replay.race))]

    def _review_keys(self) -> list[Key]:
        keys = [Key("w", "real game" if self._line else "winning line", self._show_line)]
        found = self._mistakes.get(self._taken) or self._reviews.get(self._seat)
        if found and found.moves_before is not None:
            again = partial(self.app.go.practise_from, self.variant(), self._replay.seed, found.moves_before)
            keys.append(Key("y", "try it from here", again))
        return keys

    def _rivals(self) -> list[RacerRow]:
        rivals = []
        for placing in self._replay.standings:
            run, track = self._replay.racers[placing.seat], self._tracks.get(placing.seat)
            followed = placing.seat == self._seat
            home, status = placing.home, placing.status
            if track and (followed or not self._line):
                track = self._track if followed else track
                taken = self._taken if followed else track.taken_by(self._at_ms)
                home = sum(track.boards[taken].home.values())
                status = "playing" if taken < len(track.steps) else "won" if home == 52 else status
            rivals.append(RacerRow(placing.seat, run.name, run.kind, home, placing.place, status))
        return rivals

    def _draw_side_by_side(self, canvas: Canvas, area: Rect, beside: int) -> None:
        stage = self._track.stage(self._taken)
        sides = (self._seat, self._taken), (beside, self._tracks[beside].taken_to(stage))
        for (seat, taken), half in zip(sides, area.split(area.width // 2), strict=True):
            track, head = self._tracks[seat], half._replace(height=1).inset(1)
            when = (
                "never got so far" if taken is None else f"move {taken} at {words.time(track.time_of(taken))}"
            )
            canvas.fill(head, "panel")
            canvas.line(head, [(words.shortened(self._replay.racers[seat].name, head.width - 22), "strong")])
            canvas.flush_right(head, when, "dim")
            board = track.boards[-1 if taken is None else taken]
            reserve = has_reserve(self.variant(), board)
            draw_table(canvas, half.below(half.y + 1), board, Marks(keys=False), reserve=reserve)

    async def _next_beside(self) -> None:
        """Goes through the other racers, best first, and then back to one board."""
        turns = [
            None,
            *(placing.seat for placing in self._replay.standings if placing.seat != self._seat),
            None,
        ]
        if (seat := turns[turns.index(self._beside) + 1]) is not None:
            await self._load(seat)
        self._beside = None if seat == self._seat else seat

    def _draw_bar(self, canvas: Canvas, bar: Rect) -> None:
        steps = max(1, len(self._track.steps))
        done = self._taken * (bar.width - 1) // steps
        canvas.line(bar, [("━" * done + "●", "accent"), ("─" * (bar.width - 1 - done), "faint")])
        for before in self._mistakes:
            canvas.put(bar.x + before * (bar.width - 1) // steps, bar.y, "!", "bad strong")
        for x in range(bar.width):
            canvas.target(Rect(bar.x + x, bar.y, 1), partial(self._seek, round(x * steps / (bar.width - 1))))

    def _seek(self, taken: int) -> None:
        self._playing = False
        self._taken = max(0, min(taken, len(self._track.steps)))
        self._at_ms = self._track.time_of(self._taken)

    def _step(self, steps: int) -> None:
        self._seek(self._taken + steps)

    def _play_or_pause(self) -> None:
        if self._taken == len(self._track.steps):
            self._seek(0)
        self._playing = not self._playing

    def _change_speed(self, step: int) -> None:
        self._speed = max(0, min(self._speed + step, len(_SPEEDS) - 1))

    def _turn(self, step: int) -> object:
        seats = [placing.seat for placing in self._replay.standings]
        return self._follow(seats[(seats.index(self._seat) + step) % len(seats)])

    async def _follow(self, seat: int) -> None:
        await self._load(seat)
        if seat == self._beside:
            self._beside = self._seat
        self._seat, self._line = seat, None
        self._taken = self._track.taken_by(self._at_ms)

    async def _load(self, seat: int) -> None:
        if seat not in self._tracks:
            self._tracks[seat] = await load_track(self._player, self._replay, seat)

    async def _load_rivals(self) -> None:
        for seat in range(len(self._replay.racers)):
            await self._load(seat)

    async def _review(self) -> Review | None:
        """None if another racer has been chosen meanwhile."""
        seat = self._seat
        if seat not in self._reviews:
            self._reviewing = True
            try:
                self._reviews[seat] = await self._player.review(self._replay, seat)
            finally:
                self._reviewing = False
        return self._reviews[seat] if seat == self._seat else None

    async def _show_review(self) -> None:
        if review := await self._review():
            self._line = None
            self._seek(review.winnable_after or 0)
            if self.app.page is self:
                self.app.go.review(review, self._show_line)

    async def _show_line(self) -> None:
        if self._line:
            self._line = None
            return self._seek(self._reviews[self._seat].winnable_after or 0)
        seat, review = self._seat, await self._review()
        if review is None:
            return
        if review.winnable_after is None or not review.line:
            raise Refused("not_found", "There is no other winning line to show for this game.")
        steps = [*self._tracks[seat].steps[: review.winnable_after], *review.line]
        boards = await self._player.positions(self._replay, steps)
        if seat == self._seat:
            self._line = Track(steps, [_LINE_MOVE_MS * (n + 1) for n in range(len(steps))], boards)
            self._seek(review.winnable_after)
