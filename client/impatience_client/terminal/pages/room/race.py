"""The racer's own view: the countdown, then their table beside the other racers."""

from functools import partial

from impatience_client.terminal.pages.room.chat import draw_log, said
from impatience_client.terminal.pages.room.countdown import draw_countdown
from impatience_client.terminal.pages.room.hand import Hand
from impatience_client.terminal.pages.room.playing import PlayingScene
from impatience_client.terminal.pages.room.scene import Stage
from impatience_client.terminal.ui import words
from impatience_client.terminal.ui.canvas import Canvas, Rect, Span
from impatience_client.terminal.ui.page import Key
from impatience_client.terminal.ui.racers import draw_racers, racers_in, with_side_panel
from impatience_protocol.boards import Hint
from impatience_protocol.notation import RETRY

_COACHED_COMMANDS = 6
_CRIB = [
    ("2 5", "pile 2 to pile 5"),
    ("w 3", "waste to pile 3"),
    ("4 f", "pile 4 home"),
    ("4 4", "the obvious move"),
]


class RaceScene(PlayingScene):
    def __init__(self, stage: Stage, hand: Hand) -> None:
        super().__init__(stage, hand)
        self._hint: Hint | None = None
        self._hint_asked_after: int | None = None  # so many commands: the next one makes it stale

    @property
    def _alone(self) -> bool:
        return self.view.race is not None and len(self.view.race.racers) == 1

    @property
    def _wants_hint(self) -> bool:
        return self._hint_asked_after == self.hand.sent

    @property
    def hinted_move(self) -> str | None:
        return self._hint.move if self._hint and self._wants_hint else None

    def title(self) -> list[Span]:
        view, settings = self.view, self.view.settings
        spans = [(words.game(self.variant()).title, ""), *self.race_clock()]
        if view.race and view.seat is not None and not self._alone:
            places = [racer.place for racer in view.race.racers]
            place = "joint " * (places.count(places[view.seat]) > 1) + words.ordinal(places[view.seat])
            spans.append((f"  {place} of {len(places)}", "strong"))
        mode = self.view.mode
        kinds = {
            "rated": mode == "rated",
            "daily deal": mode == "daily",
            "time trial": mode == "time trial",
            "known deal": settings.known_deal,
        }
        return [*spans, *((f"  {kind}", "dim") for kind, holds in kinds.items() if holds)]

    def draw(self, canvas: Canvas, area: Rect) -> None:
        view = self.view
        table, panel = with_side_panel(canvas, area)
        y = draw_racers(canvas, panel, racers_in(view), view.seat)
        if view.settings.first_to:
            y = canvas.paragraph(panel.below(y), self.series_score(), "dim") + 1
        if self.learn_keys("n"):
            y = canvas.paragraph(
                panel.below(y), "New to this game? Press n to learn it in two minutes.", "accent"
            )
        if view.chat:
            draw_log(canvas, panel.below(y), [said(line) for line in view.chat[-20:]])
        elif y < panel.bottom - len(_CRIB):
            for row, (keys, meaning) in enumerate(_CRIB, panel.bottom - len(_CRIB)):
                canvas.line(panel.below(row), [(f"{keys:5}", ""), (meaning, "dim")])
        if view.board:
            self.draw_board(canvas, table, self.hinted_move)
        elif view.race:
            draw_countdown(canvas, table, self.variant(), view.race.starts_at_ms - self.room.now_ms)

    def note(self) -> list[Span]:
        view = self.view
        if view.board is None:
            return [("A move is two keys: where from, then where to. The mouse works too.", "dim")]
        return super().note() or self._hint_note() or self.idle_note()

    def idle_note(self) -> list[Span]:
        view = self.view
        if (left := self.time_left("first_move")) and not (view.n or self.hand.sent):
            return [(f"Make a move within {left}, or the race is called off.", "bad strong")]
        if view.n < _COACHED_COMMANDS:
            return self.fresh_chat() or [
                ("Press a pile's number to pick up, then another to put down. Or click.", "dim")
            ]
        return self.fresh_chat()

    def controls(self) -> list[Key]:
        if self.view.board is None:
            return [*self.learn_keys("n"), self.talk_key(), self.leave_key()]
        settings = self.view.settings
        return [
            *self.move_keys(),
            self.hint_key(),
            Key("o", "start over" * settings.retries, self._ask_to_start_over),
            Key("x", "resign", self._ask_to_resign),
            *self.learn_keys("n"),
            self.talk_key(),
            self.people_key(),
            self.audience_key(),
            self.leave_key(),
        ]

    def hint_key(self) -> Key:
        return Key("i", "hint" * (self.view.mode in ("practice", "lesson")), self._ask_for_hint)

    def _hint_note(self) -> list[Span]:
        if not self._wants_hint:
            return []
        if self._hint is None:
            return [("Looking for a hint…", "dim")]
        if move := self._hint.move:
            told = f"Try: {words.describe(move, self.hand.board)} (press {words.keys_for(move)}). "
            return [(told, "accent"), ("It can still be won.", "")]
        return [(self._hint.summary, "bad")]

    def _ask_for_hint(self) -> None:
        self.hand.let_go()
        if not self._wants_hint:
            self._hint, self._hint_asked_after = None, self.hand.sent
            self.start(self._fetch_hint(self.hand.sent))

    async def _fetch_hint(self, asked_after: int) -> None:
        hint = None
        try:
            await self.hand.queue.emptied()
            if self.hand.sent == asked_after:
                hint = await self.room.hint()
        finally:
            if self._hint_asked_after == asked_after:
                self._hint, self._hint_asked_after = hint, asked_after if hint else None

    def _ask_to_start_over(self) -> None:
        retry = partial(self.hand.send, RETRY)
        if self.view.settings.retries:
            self.stage.ask_mid_race("Start over?", "All your moves are taken back.", ("start over", retry))
        else:
            retry()  # for the server's reason

    def _ask_to_resign(self) -> None:
        text = "The cards that you have home still count."
        self.stage.ask_mid_race("Resign?", text, ("resign", self.room.resign))
