"""The Textual app: a stack of pages, drawn on one canvas.

Every key goes to the top page at once and in order. So keys typed ahead keep their meaning, which they would
not if each waited in the queue of whichever widget had the focus.
"""

import asyncio
import inspect
import signal
import sys
import time
from collections.abc import Coroutine
from contextlib import suppress
from functools import partial
from typing import Any

from textual import events
from textual.app import App, ComposeResult

from impatience_client import Refused
from impatience_client.terminal.login import Login
from impatience_client.terminal.settings import SettingsFile, Theme
from impatience_client.terminal.start import Start
from impatience_client.terminal.ui import words
from impatience_client.terminal.ui.canvas import Canvas, Rect, width_of, wrap
from impatience_client.terminal.ui.dialogs import Busy, Confirm, Dialog
from impatience_client.terminal.ui.display import Display
from impatience_client.terminal.ui.keyboard import Burst, key_names
from impatience_client.terminal.ui.looks import Looks, locale_is_utf8
from impatience_client.terminal.ui.match_result import MatchResultPage
from impatience_client.terminal.ui.page import Action, Key, Page, draw_keys
from impatience_client.terminal.use_cases import UseCases
from impatience_protocol.text import plain

MIN_WIDTH, MIN_HEIGHT = 80, 24

_TICK_S = 0.1
_NEWS_S = 6.0
_NEWS_ROWS = 2
_NEWS_AT_LEAST_S = 1.2  # keys typed ahead must not wipe a refusal before it is seen
_GOODBYE_S = 1.0
_TROUBLES = {
    "reconnecting": "Connection lost: reconnecting…",
    "waiting": "The server is waiting for its store…",
    "closed": "Disconnected",
}


class Terminal(App[None], inherit_bindings=False):
    """`opening` puts up the first pages. `failure` is the sentence to print if the app had to end."""

    TITLE = "Impatience"
    ALLOW_SELECT = False
    ENABLE_COMMAND_PALETTE = False
    CSS = "Screen { overflow: hidden; } Display { width: 100%; height: 100%; }"

    def __init__(
        self,
        settings: SettingsFile,
        opening: Start,
        *,
        theme: Theme | None = None,
        ascii_only: bool = False,
    ) -> None:
        super().__init__(ansi_color=True)
        self.burst = Burst()
        self.login = Login(settings, self._login_changed, self._signed_out)
        self.go = UseCases(self)
        self.pages: list[Page] = []
        self.failure: str | None = None
        self.forced_theme: Theme | None = "plain" if self.no_color else theme
        self._forced_ascii = ascii_only
        self._utf8 = locale_is_utf8()
        self._opening = opening
        self._screen_area = Display(self)
        self._work: set[asyncio.Task[None]] = set()
        self._news: tuple[str, str, float] | None = None
        self._redraw_due = False
        self._quit_question: Page | None = None
        self._leaving = False
        self._warned_of_settings = False
        self._mentioned_race = ""

    @property
    def page(self) -> Page:
        return self.pages[-1]

    @property
    def canvas(self) -> Canvas:
        return self._screen_area.canvas

    @property
    def _racing(self) -> bool:
        return any(page.racing for page in self.pages)

    def compose(self) -> ComposeResult:
        yield self._screen_area

    def on_mount(self) -> None:
        if sys.platform != "win32" and not self.is_headless:
            for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
                asyncio.get_running_loop().add_signal_handler(number, self.exit)
        self._opening(self, self.go)
        self.set_interval(_TICK_S, self.redraw)

    async def on_unmount(self) -> None:
        self._leaving = True
        for task in self._work:
            task.cancel()
        await asyncio.gather(*self._work, return_exceptions=True)
        await self.login.close()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key):
            for key in key_names(event.key, event.character):
                self.act(partial(self._press, key))
        elif isinstance(event, events.Paste):
            self.act(lambda: self.page.paste(event.text))
        else:
            await super().on_event(event)

    def open_page(self, page: Page, at: int | None = None) -> None:
        self.pages.insert(len(self.pages) if at is None else at, page)
        if self._news and self._news[1] != "accent":  # a notice is for whichever page comes next
            self._news = None
        page.opened()
        self.redraw()

    def close_page(self, page: Page) -> None:
        if page in self.pages:
            self.pages.remove(page)
            page.closed()
            self.redraw()

    def withdraw(self, page: Page) -> None:
        """Closes a page that the player did not ask to close. Keys on their way to it go nowhere."""
        if page is self.page and not isinstance(page, Busy):
            self.burst.stop()
        self.close_page(page)

    def close_above(self, page: Page) -> None:
        for above in self.pages[self.pages.index(page) + 1 :]:
            self.close_page(above)

    def act(self, action: Action) -> None:
        try:
            outcome = action()
        except Refused as refusal:
            self.complain(refusal.message)
        else:
            if inspect.iscoroutine(outcome):
                self.start(outcome)
        self.redraw()

    def start(self, work: Coroutine[Any, Any, object]) -> asyncio.Task[None]:
        """Runs `work` in the background. If it is refused, the player is told why."""

        async def run() -> None:
            try:
                await work
            except Refused as refusal:
                self.complain(refusal.message)
            except Exception as error:
                self._handle_exception(error)
            self.redraw()

        task = asyncio.create_task(run())
        self._work.add(task)
        task.add_done_callback(self._work.discard)
        task.add_done_callback(lambda _: work.close())  # it may have been cancelled before it began
        return task

    def wait_for(self, text: str, work: Coroutine[Any, Any, object]) -> None:
        self.open_page(Busy(self, text, work))

    def tell(self, text: str, ink: str = "good") -> None:
        """Shows news at the foot, or if it is long, in a dialog. Nothing takes the keyboard from a racer."""
        if len(wrap(text, MIN_WIDTH - 2)) > _NEWS_ROWS and not self._racing:
            self.open_page(Dialog(self, "", text))
        else:
            self._news = text, ink, time.monotonic()
            self.redraw()

    def complain(self, text: str) -> None:
        self.tell(text, "alarm")

    def clear_news(self) -> None:
        self._news = None

    def copy(self, text: str) -> None:
        self.copy_to_clipboard(text)
        self.tell("Copied. If your terminal does not allow that, select it with Shift held.")

    def fail(self, sentence: str) -> None:
        self.failure = sentence
        self.exit()

    def ask_to_quit(self) -> None:
        warning = self._quit_warning()
        if warning and self._quit_question not in self.pages:
            self._quit_question = Confirm(self, "Quit?", warning, ("quit", self._quit))
            self._quit_question.holds = lambda: self._quit_warning() == warning
            self.open_page(self._quit_question)
        else:
            self.start(self._quit())

    def redraw(self) -> None:
        if not self._redraw_due:
            self._redraw_due = True
            asyncio.get_running_loop().call_soon(self._draw)

    def _login_changed(self) -> None:
        if self.login.player:
            words.GAMES = self.login.player.games
        self.redraw()

    def _signed_out(self) -> None:
        """Closes all that was the old player's, so that nothing meant for them is done as a new guest."""
        self.close_above(self.pages[0])
        self.burst.stop()
        self.login.note_racing(False)
        self.wait_for("Signed out…", self.login.ready())

    def _quit_warning(self) -> str:
        warnings = [warning for page in self.pages if (warning := page.quit_warning())]
        if self.login.has_guests:
            warnings.append("This terminal runs the server, so it stops for everyone.")
        return " ".join(warnings)

    async def _quit(self) -> None:
        with suppress(Refused, TimeoutError):
            async with asyncio.timeout(_GOODBYE_S):
                for page in tuple(self.pages):
                    await page.before_quit()
        self.exit()

    def _press(self, key: str) -> None:
        if self._news and time.monotonic() - self._news[2] > _NEWS_AT_LEAST_S:
            self._news = None
        self._update_pages()
        if len(key) == 1 and not self.page.takes_text:
            key = key.lower()  # Caps Lock changes nothing
        if key in ("ctrl+c", "ctrl+q"):
            self.ask_to_quit()
        elif key == "ctrl+z":
            self.action_suspend_process()
        elif (len(key) == 1 or key in ("space", "enter")) and self.burst.swallows():
            return
        elif key == "?" and not (self.page.takes_text or self.page.floats):
            self.go.help()
        else:
            self.page.press(key)

    def _update_pages(self) -> None:
        for page in tuple(self.pages):
            if not page.holds():
                self.withdraw(page)
            elif page in self.pages:  # an earlier one's update may have closed it
                page.update()

    def _looks(self) -> Looks:
        values = self.login.settings.values
        ascii_only = values.glyphs == "ascii" or (values.glyphs == "auto" and not self._utf8)
        return Looks(self.forced_theme or values.theme, self._forced_ascii or ascii_only, values.four_colours)

    def _draw(self) -> None:
        self._redraw_due = False
        if self._leaving or not self.pages:
            return
        try:
            self._pass_on_results()
            self._pass_on_notices()
            self.go.answer_call()
            self._update_pages()
            canvas = Canvas(*self._screen_area.size, self._looks())
            if canvas.area.width < MIN_WIDTH or canvas.area.height < MIN_HEIGHT:
                self._draw_too_small(canvas)
            else:
                self._draw_pages(canvas)
            self._screen_area.show(canvas)
        except Exception as error:
            self._handle_exception(error)

    def _pass_on_results(self) -> None:
        """A match that was decided elsewhere is mentioned on any page but a race, and shown at home."""
        player = self.login.player
        if not (player and player.results) or self._racing:
            return
        newest = player.results[-1]
        if len(self.pages) == 1:
            self.open_page(MatchResultPage(self, player))
        elif self._mentioned_race != newest.race.race and not isinstance(self.page, MatchResultPage):
            self._mentioned_race = newest.race.race
            self.tell(plain(newest.text), "accent")

    def _pass_on_notices(self) -> None:
        player, warning = self.login.player, self.login.settings.warning
        if self._news and time.monotonic() - self._news[2] > _NEWS_S:
            self._news = None
        if self._news or isinstance(self.page, Busy):
            return
        if warning and not self._warned_of_settings and not self._racing:
            self._warned_of_settings = True
            self.open_page(Dialog(self, "Settings", warning))
        elif player and player.notices:
            self.tell(player.notices.popleft(), "accent")

    def _draw_too_small(self, canvas: Canvas) -> None:
        _, _, width, height = canvas.area
        text = f"Impatience needs {MIN_WIDTH}×{MIN_HEIGHT}. This terminal is {width}×{height}."
        if width:
            canvas.paragraph(canvas.area.centred(width_of(text), 3), text, "strong")

    def _draw_pages(self, canvas: Canvas) -> None:
        _, _, width, height = canvas.area
        first = max(index for index, page in enumerate(self.pages) if not page.floats)
        base = self.pages[first]
        head, note, foot = Rect(0, 0, width), Rect(0, height - 2, width), Rect(0, height - 1, width)
        canvas.fill(head, "bar")
        canvas.fill(foot, "bar")
        canvas.line(head.inset(1), [("Impatience  ", "accent"), *base.title()])
        canvas.line(note.inset(1), base.note())
        for page in self.pages[first:]:
            canvas.targets.clear()
            page.draw(canvas, Rect(0, 1, width, height - 3))
        if self.page is base:
            asking = [] if base.takes_text else [Key("?", "rules", self.go.help)]
            draw_keys(canvas, foot.inset(1), [*base.controls(), *asking])
        alert = self.login.waiting or (base.alert() if self.page is base else "")
        if told := (alert, "alarm") if alert else self._news and self._news[:2]:
            text, ink = told
            rows = note._replace(height=min(_NEWS_ROWS, len(wrap(text, width - 2))))
            canvas.fill(rows, "alarm" if ink == "alarm" else "table")
            canvas.paragraph(rows.inset(1), text, ink)
        player = self.login.player
        if self.page is not base and (deadline := base.deadline()):
            canvas.flush_right(head, f" {deadline} ", "alarm")
        if player and player.connection in _TROUBLES:
            canvas.flush_right(head, f" {_TROUBLES[player.connection]} ", "alarm")

    def _print_error_renderables(self) -> None:
        # Textual would print a traceback with every local variable, tokens among them.
        if self._exception and not self.failure:
            cause = plain(f"{type(self._exception).__name__}: {self._exception}")[:200]
            self.failure = (
                f"Impatience met a bug and had to close ({cause}). Start it again to resume a race."
            )
        self._exit_renderables.clear()
