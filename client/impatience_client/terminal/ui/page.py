"""What every page has: a title, a body, a line of news and a row of keys."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any, Literal, NamedTuple, Protocol

from impatience_client import Room
from impatience_client.terminal.login import Login
from impatience_client.terminal.settings import Theme
from impatience_client.terminal.ui.canvas import Canvas, Rect, Span, width_of
from impatience_client.terminal.ui.keyboard import Burst
from impatience_client.terminal.ui.routes import Routes

Action = Callable[[], object]  # if it returns a coroutine, that is run

UP = ("up", "k")
DOWN = ("down", "j")
LEFT = ("left", "h")
RIGHT = ("right", "l")

_SHOWN_AS = {"escape": "esc", "left": "←", "right": "→", "up": "↑", "down": "↓"}


class Key(NamedTuple):
    """`names` are separated by spaces. A key with a `label` shows at the foot, where it can be clicked."""

    names: str
    label: str
    action: Action | None
    shown: str = ""

    @property
    def cap(self) -> str:
        first = self.names.partition(" ")[0]
        return self.shown or _SHOWN_AS.get(first, first)


class Pointer(NamedTuple):
    did: Literal["press", "drag", "release"]
    target: object
    x: int
    y: int
    other_button: bool = False


class Shell(Protocol):
    """What a page may ask of the app that shows it."""

    login: Login
    burst: Burst
    pages: list["Page"]
    forced_theme: Theme | None

    @property
    def go(self) -> Routes: ...

    @property
    def page(self) -> "Page": ...

    def open_page(self, page: "Page", at: int | None = None) -> None: ...

    def close_page(self, page: "Page") -> None: ...

    def withdraw(self, page: "Page") -> None: ...

    def close_above(self, page: "Page") -> None: ...

    def act(self, action: Action) -> None: ...

    def start(self, work: Coroutine[Any, Any, object]) -> asyncio.Task[None]: ...

    def wait_for(self, text: str, work: Coroutine[Any, Any, object]) -> None: ...

    def tell(self, text: str, ink: str = "good") -> None: ...

    def complain(self, text: str) -> None: ...

    def clear_news(self) -> None: ...

    def copy(self, text: str) -> None: ...

    def bell(self) -> None: ...

    def redraw(self) -> None: ...

    def fail(self, sentence: str) -> None: ...

    def ask_to_quit(self) -> None: ...


class Page:
    floats = False  # over the page before it
    takes_text = False  # so that even `?` is just a character

    def __init__(self, app: Shell) -> None:
        self.app = app
        self.login = app.login
        self.holds: Callable[[], bool] = lambda: True  # the page closes once what it says is untrue
        self._tasks: list[asyncio.Task[None]] = []

    @property
    def racing(self) -> bool:
        """Whether the player's clock is running here."""
        return False

    def shows(self, room: Room) -> bool:
        return False

    def title(self) -> list[Span]:
        return []

    def draw(self, canvas: Canvas, area: Rect) -> None:
        raise NotImplementedError

    def note(self) -> list[Span]:
        """What the line above the keys says while there is no news."""
        return []

    def alert(self) -> str:
        """What went wrong, shown over the note for as long as it matters."""
        return ""

    def deadline(self) -> str:
        """What is running out, shown even while another page floats over this one."""
        return ""

    def controls(self) -> list[Key]:
        return []

    def press(self, key: str) -> None:
        for known in self.controls():
            if known.action and key in known.names.split():
                return self.app.act(known.action)
        self.other_key(key)

    def other_key(self, key: str) -> None:
        pass

    def paste(self, text: str) -> None:
        pass

    def point(self, pointer: Pointer) -> None:
        if pointer.did == "press" and callable(pointer.target):
            self.app.act(pointer.target)

    def scroll(self, rows: int) -> None:
        self.press("down" if rows > 0 else "up")

    def variant(self) -> str:
        """The game whose rules `?` shows."""
        return self.login.settings.values.variant

    def quit_warning(self) -> str | None:
        return None

    async def before_quit(self) -> None:
        pass

    def opened(self) -> None:
        pass

    def update(self) -> None:
        """Called before each drawing, whether or not the page is on top."""

    def closed(self) -> None:
        for task in self._tasks:
            task.cancel()

    def close(self) -> None:
        self.app.close_page(self)

    def start(self, work: Coroutine[Any, Any, object]) -> None:
        """Runs `work` until it is done or the page closes."""
        self._tasks = [task for task in self._tasks if not task.done()]
        self._tasks.append(self.app.start(work))

    def back_key(self, label: str = "back") -> Key:
        return Key("escape q", label, self.close)


def draw_keys(canvas: Canvas, row: Rect, keys: list[Key]) -> None:
    """Where they do not all fit, the last two stay: they are the way out and the way to the rest."""
    shown = [key for key in keys if key.label]

    def width(gap: int) -> int:
        return sum(width_of(key.cap) + 1 + width_of(key.label) + gap for key in shown) - gap

    while len(shown) > 2 and width(2) > row.width:
        del shown[-3]
    gap = 3 if width(3) <= row.width else 2
    x = row.x
    for key in shown:
        end = canvas.put(canvas.put(x, row.y, key.cap, "accent"), row.y, f" {key.label}", "dim")
        if key.action:
            canvas.target(Rect(x, row.y, end - x), key.action)
        x = end + gap


class Cursor:
    """A place in a list that may be longer than the room for it."""

    def __init__(self) -> None:
        self.at = 0
        self._top = 0

    def move(self, key: str, length: int) -> None:
        steps = dict.fromkeys(UP, -1) | dict.fromkeys(DOWN, 1)
        steps |= {"pageup": -10, "pagedown": 10, "home": -length, "end": length}
        self.at = max(0, min(length - 1, self.at + steps.get(key, 0)))

    def draw(
        self,
        canvas: Canvas,
        area: Rect,
        rows: list[list[Span]],
        choose: Action | None = None,
        *,
        focused: bool = True,
    ) -> None:
        """A click moves the cursor, and then does `choose`."""
        self.at = max(0, min(self.at, len(rows) - 1))
        self._top = max(0, min(self._top, self.at, len(rows) - area.height), self.at - area.height + 1)
        for index, spans in list(enumerate(rows))[self._top : self._top + area.height]:
            row = Rect(area.x, area.y + index - self._top, area.width)
            draw_row(canvas, row, spans, focused and index == self.at)

            def click(index: int = index) -> object:
                self.at = index
                return choose() if choose else None

            canvas.target(row, click)
        if self._top:
            canvas.put(area.right - 1, area.y, "↑", "accent")
        if self._top + area.height < len(rows):
            canvas.put(area.right - 1, area.bottom - 1, "↓", "accent")


def draw_row(canvas: Canvas, row: Rect, spans: list[Span], focused: bool) -> None:
    if focused:
        canvas.fill(row, "focus")
    canvas.line(row, [("▸ " if focused else "  ", "accent"), *spans])
