"""What `?` shows: this game's rules, and the keys of the page beneath."""

from impatience_client.terminal.ui import words
from impatience_client.terminal.ui.canvas import Canvas, Rect, pad
from impatience_client.terminal.ui.page import Page, Shell

_TABLE_KEYS = [
    ("1-7 w r", "pick up from a pile, the waste or the reserve; then"),
    ("1-7 f", "put down on a pile, or home. The same key: the obvious move"),
    ("d space", "draw            s  sweep home all that can safely go"),
    ("←↓↑→ hjkl", "move a cursor; enter picks up and puts down; esc lets go"),
    ("mouse", "click then click, drag, or double-click"),
]
_MARKS = "✓ solved ■ stuck × resigned T timed out ? away ¤ bot ~ ghost"
_COLUMNS = 4


class HelpPage(Page):
    floats = True

    def __init__(self, app: Shell, beneath: Page) -> None:
        super().__init__(app)
        self._beneath = beneath

    def draw(self, canvas: Canvas, area: Rect) -> None:
        variant = self._beneath.variant()
        game = words.game(variant)
        rules = [game.deal, *words.rules(variant), game.terms.get("Stuck", "")]
        keys = [(key.cap, key.label) for key in self._beneath.controls() if key.label and key.action]
        keys.append(("ctrl+c", "quit"))
        height = len(rules) + len(_TABLE_KEYS) + -(-len(keys) // _COLUMNS) + 5
        frame = canvas.area.below(area.y).centred(80, height + (len(game.deal) > 76))
        canvas.veil(area._replace(height=area.height + 1))
        inside = canvas.box(frame, game.title)
        y = inside.y
        for rule in rules:
            y = canvas.paragraph(inside.below(y), rule)
        for cap, meaning in _TABLE_KEYS:
            y += 1
            canvas.line(inside.below(y), [(pad(cap, 11), "accent"), (meaning, "")])
        canvas.line(inside.below(y + 1), [(pad("racers", 11), "dim"), (_MARKS, "dim")])
        width = inside.width // _COLUMNS
        for index, (cap, label) in enumerate(keys):
            cell = Rect(inside.x + index % _COLUMNS * width, y + 3 + index // _COLUMNS, width - 1)
            canvas.line(cell, [(cap, "accent"), (f" {label}", "")])
        canvas.flush_right(inside.below(frame.bottom - 1), " any key closes this ", "dim")
        canvas.target(canvas.area, self.close)

    def press(self, key: str) -> None:
        self.close()
