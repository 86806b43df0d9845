"""Opens and closes pages, and keeps them in order: home, then any tournament, then any room."""

from collections.abc import Callable
from typing import cast

from impatience_client import Player, Room, Tournament
from impatience_client.terminal.pages.daily import DailyPage
from impatience_client.terminal.pages.help import HelpPage
from impatience_client.terminal.pages.identity import identity_menu
from impatience_client.terminal.pages.leaderboard import LeaderboardPage
from impatience_client.terminal.pages.learn import learn_menu
from impatience_client.terminal.pages.profile import ProfilePage
from impatience_client.terminal.pages.puzzle import PuzzlePage
from impatience_client.terminal.pages.quick_match import QuickMatchPage
from impatience_client.terminal.pages.review import ReviewPage
from impatience_client.terminal.pages.room.page import RoomPage
from impatience_client.terminal.pages.room_form import RoomForm
from impatience_client.terminal.pages.settings import SettingsPage
from impatience_client.terminal.pages.tournament.page import TournamentPage
from impatience_client.terminal.ui.dialogs import Copyable
from impatience_client.terminal.ui.form import Form
from impatience_client.terminal.ui.page import Shell
from impatience_protocol.boards import Lesson, Review, VariantId
from impatience_protocol.messages import Requeue
from impatience_protocol.text import plain


class Router:
    def __init__(self, app: Shell) -> None:
        self._app = app
        self._login = app.login
        self._answered: str | None = None  # the last room that was entered, or whose call was followed

    @property
    def cup(self) -> Tournament | None:
        """The tournament that the terminal is in. Its page lies just above the home screen."""
        return next((page.cup for page in self._app.pages if isinstance(page, TournamentPage)), None)

    @property
    def is_typing(self) -> bool:
        """Whether taking the player elsewhere now could lose what they have typed."""
        return any(page.takes_text or isinstance(page, Form) for page in self._app.pages)

    def learn(self) -> None:
        lessons = (
            page.lesson.variant for page in self._app.pages if isinstance(page, RoomPage) and page.lesson
        )
        self._app.open_page(learn_menu(self._app, next(lessons, None)))

    def quick_match(self, variant: VariantId) -> None:
        self._app.open_page(QuickMatchPage(self._app, variant))

    def requeue(self, news: Requeue) -> None:
        self._close_from(1)
        self._app.open_page(QuickMatchPage(self._app, cast(VariantId, news.variant), plain(news.message)))

    def puzzles(self, variant: VariantId) -> None:
        self._app.open_page(PuzzlePage(self._app, variant))

    def daily(self, variant: VariantId) -> None:
        self._app.open_page(DailyPage(self._app, variant))

    def room_options(self, room: Room) -> None:
        form = RoomForm.changing(self._app, room)
        form.holds = lambda: room.view.phase in ("lobby", "finished")
        self._app.open_page(form)

    def review(self, review: Review, winning_line: Callable[[], object] | None = None) -> None:
        self._app.open_page(ReviewPage(self._app, review, winning_line))

    def leaderboard(self, variant: VariantId) -> None:
        self._app.open_page(LeaderboardPage(self._app, variant))

    def profile(self, player: str | None = None) -> None:
        self._app.open_page(ProfilePage(self._app, player))

    def identity(self) -> None:
        self._app.open_page(identity_menu(self._app))

    def settings(self) -> None:
        self._app.open_page(SettingsPage(self._app))

    def help(self) -> None:
        self._app.open_page(HelpPage(self._app, self._app.page))

    def challenge(self, race: str, seat: int) -> None:
        text = "Whoever joins this link races that run's ghost, on the same deal."
        if self._login.is_private:
            text += " This server is private, so it works only on this machine, while this terminal is open."
        link = f"{self._login.site}/ghost/{race}/{seat}"
        self._app.open_page(Copyable(self._app, "Beat my time", text, link))

    def enter(self, player: Player, room: Room, lesson: Lesson | None = None) -> None:
        """The terminal is in one room at a time, just above the home screen and any tournament."""
        self._answered = room.code
        self._close_from(2 if self.cup else 1, room)
        self._app.open_page(RoomPage(self._app, player, room, lesson))
        if (code := room.view.tournament) and self.cup is None:
            self._app.start(self._put_under(player, room, code))

    def back_to_tournament(self) -> None:
        if any(isinstance(page, RoomPage) for page in self._app.pages):
            self._close_from(2)

    def _show_tournament(self, player: Player, cup: Tournament) -> TournamentPage:
        if cup is self.cup:
            self._close_from(2)
        else:
            self._close_from(1)
            self._app.open_page(TournamentPage(self._app, player, cup))
        return cast(TournamentPage, self._app.pages[1])

    async def _put_under(self, player: Player, room: Room, code: str) -> None:
        """For whoever came to a tournament's room by another way, as when resuming a race."""
        cup = await player.watch_tournament(code)
        if self.cup is None and room.removed is None:
            self._app.open_page(TournamentPage(self._app, player, cup), at=1)

    def _close_from(self, first: int, staying_in: Room | None = None) -> None:
        for page in self._app.pages[first:]:
            if isinstance(page, RoomPage) and page.room is not staying_in:
                self._app.act(page.depart)
            self._app.close_page(page)
