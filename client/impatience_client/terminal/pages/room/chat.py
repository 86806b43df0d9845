"""A room's chat: what was said, and the line for saying more."""

from impatience_client import Refused, Room
from impatience_client.terminal.ui.canvas import Canvas, Rect, Span, clip, wrap
from impatience_client.terminal.ui.page import Key, Page, Shell, draw_keys
from impatience_client.terminal.ui.text_field import TextField
from impatience_protocol.text import CHAT_LENGTH, plain
from impatience_protocol.views import ChatLine


def said(line: ChatLine) -> list[Span]:
    return [(f"{clip(plain(line.name), 14)}: ", "line1"), (plain(line.text), "")]


def draw_log(canvas: Canvas, area: Rect, entries: list[list[Span]]) -> None:
    """As many of the latest entries as fit. Each is a lead-in and its text."""
    if area.height <= 0 or area.width <= 0:
        return
    rows: list[list[Span]] = []
    for (lead, lead_ink), (text, ink) in entries[-area.height :]:
        first, *rest = wrap(lead + text, area.width)
        rows.append([(first[: len(lead)], lead_ink), (first[len(lead) :], ink)])
        rows += [[(line, ink)] for line in rest]
    for y, spans in enumerate(rows[-area.height :], area.y):
        canvas.line(area.below(y), spans)


class ChatBox(Page):
    """It stays open as a race starts, or the rest of a sentence would be played. A refused draft is kept."""

    floats = True
    takes_text = True

    def __init__(self, app: Shell, room: Room) -> None:
        super().__init__(app)
        self._room = room
        self._draft = TextField(limit=CHAT_LENGTH)

    def draw(self, canvas: Canvas, area: Rect) -> None:
        row = Rect(0, area.bottom, area.width)
        canvas.fill(row, "focus")
        canvas.put(1, row.y, "Say:", "accent")
        self._draft.draw(canvas, row.split(6)[1])
        draw_keys(canvas, Rect(1, row.y + 1, area.width - 2), self.controls())

    def controls(self) -> list[Key]:
        return [Key("enter", "send", self._send), Key("escape", "back", self.close)]

    def other_key(self, key: str) -> None:
        self._draft.press(key)

    def paste(self, text: str) -> None:
        self._draft.insert(text)

    def _send(self) -> object:
        line, self._draft = self._draft, TextField(limit=CHAT_LENGTH)
        self.close()
        return self._say(line) if line.text.strip() else None

    async def _say(self, line: TextField) -> None:
        try:
            await self._room.say(line.text)
        except Refused:
            self._draft = self._draft if self._draft.text else line
            raise
        if held := self._room.view.chat_held:
            self.app.tell(plain(held), "accent")
