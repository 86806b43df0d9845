"""A line of text being typed."""

from impatience_client.terminal.ui.canvas import Canvas, Rect, cells
from impatience_client.terminal.ui.keyboard import is_text


class TextField:
    def __init__(self, text: str = "", limit: int = 200) -> None:
        self.text = text
        self._limit = limit
        self._at = len(text)

    def insert(self, text: str) -> None:
        text = "".join(filter(is_text, text.replace("\n", " ")))[: self._limit - len(self.text)]
        self.text = self.text[: self._at] + text + self.text[self._at :]
        self._at += len(text)

    def press(self, key: str) -> None:
        before, after = self.text[: self._at], self.text[self._at :]
        match key:
            case "backspace":
                before = before[:-1]
            case "delete":
                after = after[1:]
            case "ctrl+u":
                before = ""
            case "ctrl+w":
                before = before[: before.rstrip().rfind(" ") + 1]
            case "left":
                before, after = before[:-1], before[-1:] + after
            case "right":
                before, after = before + after[:1], after[1:]
            case "home" | "ctrl+a":
                before, after = "", self.text
            case "end" | "ctrl+e":
                before, after = self.text, ""
            case _ if key == "space" or len(key) == 1:
                return self.insert(" " if key == "space" else key)
        self.text, self._at = before + after, len(before)

    def draw(self, canvas: Canvas, row: Rect) -> None:
        before = "".join(cells(self.text[: self._at])[-(row.width - 3) :])
        after = self.text[self._at :]
        canvas.line(row, [(before, ""), (after[:1] or " ", "chosen"), (after[1:], "")])
