"""A page of things to set: each is picked from a list or typed."""

from collections.abc import Mapping
from functools import partial
from typing import Any, get_args

from impatience_client.terminal.ui import words
from impatience_client.terminal.ui.canvas import Canvas, Rect, Span, pad
from impatience_client.terminal.ui.page import LEFT, RIGHT, Cursor, Key, Page, Shell
from impatience_client.terminal.ui.text_field import TextField
from impatience_protocol.boards import VariantId

YES_NO = {False: "no", True: "yes"}
_LABEL_WIDTH = 18


class Pick:
    """`about` is one sentence, or one for each choice."""

    def __init__(
        self, label: str, choices: Mapping[Any, str], value: Any, about: str | Mapping[Any, str]
    ) -> None:
        self.label = label
        self.value = value
        self._choices = {**choices} if value in choices else {**choices, value: f"{value:g}"}
        self._about = about

    @property
    def shown(self) -> str:
        return self._choices[self.value]

    @property
    def about(self) -> str:
        return self._about if isinstance(self._about, str) else self._about[self.value].capitalize() + "."

    def turn(self, step: int) -> None:
        values = list(self._choices)
        self.value = values[(values.index(self.value) + step) % len(values)]


def game_pick(variant: str) -> Pick:
    games = [words.game(name) for name in dict.fromkeys([*get_args(VariantId), *words.GAMES, variant])]
    about = {game.id: game.groups.removesuffix(".") for game in games}
    return Pick("Game", {game.id: game.title for game in games}, variant, about)


def durations(*choices_s: int) -> dict[int, str]:
    return {
        length_s: words.count(length_s // 60, "minute") if length_s >= 60 else words.count(length_s, "second")
        for length_s in choices_s
    }


class Typed(TextField):
    def __init__(self, label: str, text: str, about: str, *, blank: str, limit: int = 200) -> None:
        super().__init__(text, limit)
        self.label = label
        self.about = about
        self._blank = blank

    @property
    def value(self) -> str:
        return self.text.strip()

    @property
    def shown(self) -> str:
        return self.text or self._blank


class Form(Page):
    def __init__(self, app: Shell, heading: str, verb: str, fields: dict[str, Pick | Typed]) -> None:
        super().__init__(app)
        self.fields = fields
        self._heading = heading
        self._verb = verb
        self._cursor = Cursor()

    @property
    def _field(self) -> Pick | Typed:
        return list(self.fields.values())[self._cursor.at]

    def submit(self) -> object:
        raise NotImplementedError

    def values(self) -> dict[str, Any]:
        return {name: field.value for name, field in self.fields.items()}

    def title(self) -> list[Span]:
        return [(self._heading, "")]

    def update(self) -> None:
        self.takes_text = isinstance(self._field, Typed)

    def draw(self, canvas: Canvas, area: Rect) -> None:
        inside = canvas.box(area.centred(70, len(self.fields) + 5), self._heading)
        gap = int(inside.height >= len(self.fields) + 3)  # a long form has no room for blank rows
        rows = Rect(inside.x, inside.y + gap, inside.width, len(self.fields))
        lines = [[(pad(field.label, _LABEL_WIDTH), "dim")] for field in self.fields.values()]
        self._cursor.draw(canvas, rows, lines, partial(self._turn, 1))
        for y, field in enumerate(self.fields.values(), rows.y):
            row = Rect(rows.x + _LABEL_WIDTH + 2, y, rows.width - _LABEL_WIDTH - 2)
            if field is not self._field:
                blank = isinstance(field, Typed) and not field.text
                canvas.line(row, [("  ", ""), (field.shown, "dim" if blank else "")])
            elif isinstance(field, Typed):
                field.draw(canvas, row.split(2)[1])
            else:
                canvas.line(row, [("‹ ", "accent"), (field.shown, "strong"), (" ›", "accent")])
                canvas.target(row._replace(width=2), partial(self._turn, -1))
        canvas.line(inside.below(rows.bottom + gap), [(self._field.about, "dim")])

    def controls(self) -> list[Key]:
        return [
            Key("enter", self._verb, self.submit),
            Key("", "choose", None, "↑↓"),
            Key("", "change", None, "←→"),
            Key("escape", "cancel", self.close),
        ]

    def other_key(self, key: str) -> None:
        key = {"tab": "down", "shift+tab": "up"}.get(key, key)
        if isinstance(self._field, Typed) and key not in ("up", "down"):
            self._field.press(key)
        elif key in (*LEFT, *RIGHT, "space"):
            self._turn(-1 if key in LEFT else 1)
        else:
            self._cursor.move(key, len(self.fields))
        self.update()

    def paste(self, text: str) -> None:
        if isinstance(self._field, Typed):
            self._field.insert(text.strip())

    def _turn(self, step: int) -> None:
        if isinstance(self._field, Pick):
            self._field.turn(step)
