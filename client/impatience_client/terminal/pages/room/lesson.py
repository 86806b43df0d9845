"""A guided game: the table with no clock, beside what to do next."""

from impatience_client import Refused, Room
from impatience_client.terminal.pages.room.commands import Intent
from impatience_client.terminal.pages.room.hand import Hand
from impatience_client.terminal.pages.room.race import RaceScene
from impatience_client.terminal.pages.room.scene import Stage
from impatience_client.terminal.ui import words
from impatience_client.terminal.ui.canvas import Canvas, Rect, Span
from impatience_client.terminal.ui.page import Key
from impatience_client.terminal.ui.racers import with_side_panel
from impatience_protocol.boards import Lesson, LessonStep
from impatience_protocol.errors import Code
from impatience_protocol.notation import DRAW, OPEN, SWEEP

_ENDINGS = {"won": "Every card is home. Well played!", "stuck": words.STUCK}
_BY_MOUSE = {DRAW: "or click the stock", SWEEP: "or click sweep below"}


class GuidedHand(Hand):
    """Plays only the move that the step `at` asks for, since the later steps rest on it."""

    def __init__(self, room: Room, steps: list[LessonStep]) -> None:
        super().__init__(room)
        # A game that is resumed goes on after the last step that the server has counted.
        counted = [at for at, step in enumerate(steps, 1) if step.move and not step.illegal]
        self.at = [0, *counted, len(steps)][min(room.view.n, len(counted) + 1)]
        self._steps = steps
        self._steps_played: dict[Intent, int] = {}

    @property
    def step(self) -> LessonStep:
        return self._steps[min(self.at, len(self._steps) - 1)]

    @property
    def is_free(self) -> bool:
        """The last words stay while the learner plays on."""
        return self.at >= len(self._steps) - (self._steps[-1].move is None)

    def read_on(self) -> None:
        self.let_go()
        self.at += 1

    def play(self, intent: Intent) -> None:
        move = self.step.move
        if self.is_free:
            return super().play(intent)
        if move is None:
            return self.stop("Not yet: press enter to read on.")
        obvious = intent.text == move[0] + OPEN and intent.fits(self.board) == [move]
        if not obvious and intent.text[:2] != move[:2]:
            return self.stop(f"Not yet: for this step, press {words.keys_for(move)}.")
        intent = Intent(move)
        self._steps_played[intent] = self.at
        self.at += 1
        super().play(intent)

    def refused(self, intent: Intent, refusal: Refused, behind: list[Intent]) -> None:
        super().refused(intent, refusal, behind)
        if (at := self._steps_played.get(intent)) is not None:
            self.at = at + (self._steps[at].illegal and refusal.code == Code.ILLEGAL_MOVE)


class LessonScene(RaceScene):
    hand: GuidedHand

    def __init__(self, stage: Stage, lesson: Lesson) -> None:
        super().__init__(stage, GuidedHand(stage.room, lesson.steps))
        self._lesson = lesson

    @property
    def _is_over(self) -> bool:
        return self.room.status not in ("waiting", "playing")

    def title(self) -> list[Span]:
        return [(words.game(self._lesson.variant).title, ""), ("  guided game", "dim")]

    def draw(self, canvas: Canvas, area: Rect) -> None:
        hand, count = self.hand, len(self._lesson.steps)
        table, panel = with_side_panel(canvas, area)
        if self.view.board:
            self.draw_board(canvas, table, self.hinted_move if hand.is_free else hand.step.move)
        canvas.line(
            panel,
            [("Game over" if self._is_over else f"Step {min(hand.at + 1, count)} of {count}", "accent")],
        )
        text = _ENDINGS.get(self.room.status, "This game has ended.") if self._is_over else hand.step.text
        rest = panel.below(canvas.paragraph(panel.below(panel.y + 2), text) + 1)
        if hand.is_free or self._is_over:
            canvas.paragraph(rest, "Press n for the other game, or your first race.", "accent")
        elif move := hand.step.move:
            y = canvas.paragraph(rest, f"Press {' then '.join(words.keys_for(move).split())},", "accent")
            canvas.paragraph(rest.below(y), _BY_MOUSE.get(move, "or drag the card") + ".", "dim")
        else:
            canvas.paragraph(rest, "Press enter.", "accent")

    def idle_note(self) -> list[Span]:
        return [
            ("The same key twice, or a double-click, plays a pile's obvious move.", "dim")
        ] * self.hand.is_free

    def note(self) -> list[Span]:
        return [] if self._is_over or self.view.board is None else super().note()

    def controls(self) -> list[Key]:
        hand, is_done = self.hand, self.hand.is_free or self._is_over
        keys = [] if self._is_over or self.view.board is None else self.move_keys()
        if is_done and not self._is_over:
            keys.append(self.hint_key())
        elif not is_done:
            keys = [key for key in keys if key.cap != "u"]
            keys += [Key("enter", "read on", hand.read_on)] * (hand.step.move is None)
        what_next = Key("n", "what next" if is_done else "skip", self.app.go.learn)
        return [*keys, what_next, Key("q", "leave", self.stage.depart)]

    def other_key(self, key: str) -> None:
        if not self._is_over:
            super().other_key(key)
