"""A table to play at, by keys, cursor and mouse."""

import time
from functools import partial

from impatience_client.terminal.pages.room.cursor import moved, settled
from impatience_client.terminal.pages.room.hand import CHOICE_KEYS, Hand
from impatience_client.terminal.pages.room.scene import Scene, Stage
from impatience_client.terminal.ui import words
from impatience_client.terminal.ui.canvas import Canvas, Rect, Span
from impatience_client.terminal.ui.cards import draw_card
from impatience_client.terminal.ui.page import DOWN, LEFT, RIGHT, UP, Key, Pointer
from impatience_client.terminal.ui.table import Marks, Spot, card_size, draw_table, has_reserve
from impatience_protocol.notation import DRAW, HOME, RESERVE, SWEEP, UNDO, WASTE, card_label

_DOUBLE_CLICK_S = 0.5
_DROPPED_NAMED = 4  # more would push the way on off the screen
_ARROWS = (*UP, *DOWN, *LEFT, *RIGHT)
_UNSHIFTED_DIGITS = dict(zip("&é\"'(-§è", "12345667", strict=True))  # on French and Belgian keyboards


class PlayingScene(Scene):
    def __init__(self, stage: Stage, hand: Hand) -> None:
        super().__init__(stage)
        self.hand = hand
        self._cursor: Spot | None = None
        self._pressed: tuple[Spot, float] | None = None
        self._dragged_to: tuple[int, int] | None = None

    def draw_board(self, canvas: Canvas, table: Rect, suggested: str | None) -> None:
        hand, board = self.hand, self.hand.board
        marks = Marks(cursor=self._cursor and settled(self._cursor, board))
        if suggested and not hand.held:
            marks.move(suggested, "hinted")
        hand.mark(marks)
        draw_table(canvas, table.split(1)[1], board, marks, reserve=self._has_reserve)
        if self._dragged_to and hand.held:
            width = card_size(table).width
            x, y = self._dragged_to
            for row, card in enumerate(words.cards_at(board, hand.held.place)[-hand.cards_held :], y):
                draw_card(canvas, Rect(x - width // 2, row, width), card, "held", covered=True)

    def alert(self) -> str:
        """An alert may take two rows, so a question becomes one when there is more to say."""
        hand = self.hand
        if hand.choices and hand.dropped:
            return "".join(text for text, _ in self._question()) + self._dropped()
        return hand.slip and hand.slip + self._dropped()

    def note(self) -> list[Span]:
        hand, board = self.hand, self.hand.board
        if hand.choices:
            return self._question()
        if waiting := hand.queue.waiting:
            shown = "… " * (len(waiting) > 10) + " ".join(words.keyed(each.text) for each in waiting[-10:])
            return [(f"Waiting: {shown}", "strong"), (f" {hand.held.place}→" if hand.held else "", "accent")]
        if hand.held and not hand.queue.is_current:
            return [("Where to?", "")]
        if hand.held:
            targets = " or ".join(sorted({move.target for move in hand.reachable()}))
            if not targets:
                return [(f"Nothing from {words.place_name(hand.held.place)} fits anywhere. Esc lets go.", "")]
            again = f". Or {hand.held.place} again for the obvious move."
            return [("Where to? Press ", ""), (targets, "accent"), (again, "")]
        if board.sweep_wins:
            return [
                ("Only sending cards home is left. Press ", "good strong"),
                ("s", "accent"),
                (" to finish.", "good strong"),
            ]
        return []

    def move_keys(self) -> list[Key]:
        send = self.hand.send
        return [
            Key("d space", "draw", partial(send, DRAW)),
            Key("s", "finish" if self.hand.board.sweep_wins else "sweep", partial(send, SWEEP)),
            Key("u", "undo" * self.view.settings.undo, partial(send, UNDO)),
        ]

    def press(self, key: str) -> None:
        if self.view.board is None:
            return super().press(key)
        key = _UNSHIFTED_DIGITS.get(key, key)
        steers = key in _ARROWS and (len(key) > 1 or self._cursor)  # with no cursor, hjkl may be stray text
        if key in ("escape", "backspace"):
            self.hand.queue.settle()
            self.hand.let_go()
        elif steers or not self.hand.ignores("draw" if key in (DRAW, "space") else key):
            super().press(key)

    def other_key(self, key: str) -> None:
        hand = self.hand
        if self.view.board is None:
            return
        if key in tuple(CHOICE_KEYS):
            hand.choose(CHOICE_KEYS.index(key))
        elif key in (*"1234567", WASTE, RESERVE, HOME):
            self._cursor = None
            hand.touch(Spot(key))
        elif key == "enter" and self._cursor:
            hand.touch(settled(self._cursor, hand.board))
            self._cursor = Spot(self._cursor.place, 1)
            if hand.choices:
                self._cursor = Spot(hand.choices[0].source, hand.choices[0].cards)
                hand.burst.end()  # whoever steers a cursor is looking at the screen
        elif key in (*_ARROWS, "enter"):
            self._cursor = (
                moved(self._cursor, key, hand, reserve=self._has_reserve) if self._cursor else Spot("1", 1)
            )
        elif len(key) == 1 and not hand.choices:
            hand.stop(words.idle_key(key))

    def scroll(self, rows: int) -> None:
        pass

    def point(self, pointer: Pointer) -> None:
        hand = self.hand
        hand.queue.settle()
        spot = pointer.target if isinstance(pointer.target, Spot) and self.view.board else None
        if pointer.did == "drag":
            self._dragged_to = (pointer.x, pointer.y) if hand.held and self._pressed else None
        elif pointer.did == "release":
            dragged, self._dragged_to = self._dragged_to, None
            if not (hand.held and dragged) or (spot and spot.place == hand.held.place):
                return
            if spot is None or spot.place in (DRAW, WASTE, RESERVE):
                hand.let_go()
            else:
                hand.touch(spot)
        elif spot is None and pointer.target is None:
            hand.let_go()
        elif spot and hand.choices:
            hand.touch(spot)
        elif not hand.ignores("draw" if spot == Spot(DRAW) else "click"):
            self._click(spot, pointer.other_button) if spot else super().point(pointer)

    @property
    def _has_reserve(self) -> bool:
        return has_reserve(self.variant(), self.hand.board)

    def _question(self) -> list[Span]:
        spans = [("Which group?", "strong")]
        lead = "from the " if len(self.hand.choices) < 4 else ""  # or it would not fit in 80 columns
        for key, move in zip(CHOICE_KEYS, self.hand.choices, strict=False):
            card = card_label(words.cards_at(self.hand.board, move.source)[-move.cards])
            spans += [(f"  {key}", "accent"), (f" {lead}{card}", "")]
        return [*spans, ("  esc", "accent"), (" none.", "")]

    def _dropped(self) -> str:
        hand = self.hand
        if not hand.dropped:
            return ""
        keys = " ".join(hand.dropped[:_DROPPED_NAMED]) + (" …" if hand.dropped[_DROPPED_NAMED:] else ".")
        return f" Not played: {keys}" + " Pause to go on." * hand.burst.stopped

    def _click(self, spot: Spot, other_button: bool) -> None:
        hand, now = self.hand, time.monotonic()
        self._cursor = None
        again = self._pressed and self._pressed[0] == spot and now - self._pressed[1] < _DOUBLE_CLICK_S
        if spot.place not in (DRAW, HOME) and (other_button or (again and hand.held)):
            hand.play_obvious(spot)
        elif hand.held and hand.held.place == spot.place:
            hand.pick_up(spot)
        else:
            hand.touch(spot)
        self._pressed = (spot, now) if hand.held else None
