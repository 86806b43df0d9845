"""A stay in a room, from entering to leaving. It shows whichever scene the room's phase calls for."""

from functools import partial

from impatience_client import Player, Room
from impatience_client.terminal.pages.room.chat import ChatBox
from impatience_client.terminal.pages.room.hand import Hand
from impatience_client.terminal.pages.room.lesson import LessonScene
from impatience_client.terminal.pages.room.lobby import LobbyScene
from impatience_client.terminal.pages.room.race import RaceScene
from impatience_client.terminal.pages.room.results import ResultsScene
from impatience_client.terminal.pages.room.scene import Scene
from impatience_client.terminal.pages.room.watch import WatchScene
from impatience_client.terminal.ui.canvas import Canvas, Rect, Span
from impatience_client.terminal.ui.dialogs import Confirm, Question
from impatience_client.terminal.ui.page import Action, Key, Page, Pointer, Shell
from impatience_client.terminal.ui.racers import is_racing
from impatience_protocol.boards import Lesson
from impatience_protocol.errors import Code
from impatience_protocol.views import RaceView, RoomView


class RoomPage(Page):
    def __init__(self, app: Shell, player: Player, room: Room, lesson: Lesson | None = None) -> None:
        super().__init__(app)
        self.player = player
        self.room = room
        self.talk = ChatBox(app, room)
        self.lobby = LobbyScene(self)
        self.lesson = lesson
        self.scene: Scene = LessonScene(self, lesson) if lesson else self.lobby
        self.promised: str | None = None
        self._race_id: str | None = None
        self._cleared_for: tuple[str, str] | None = None
        self._results: ResultsScene | None = None

    @property
    def racing(self) -> bool:
        return is_racing(self.room.view) and not self.lesson

    def shows(self, room: Room) -> bool:
        return room is self.room

    def opened(self) -> None:
        self._stop_following = self.room.on_change(self._changed)
        self._changed()

    def closed(self) -> None:
        self._stop_following()
        self.scene.closed()
        super().closed()

    def update(self) -> None:
        reason = self.player.error or self.room.removed
        if reason and not isinstance(self.scene, ResultsScene):
            self.app.close_above(self)
            self.close()
            if self.scene.cup and reason.code != Code.MOVED:
                return  # the tournament's page says what comes next
            answers = [Key("enter escape q space", "close", None)]
            if reason.code == Code.MOVED:
                answers.insert(0, Key("p", "play here", partial(self.app.go.follow_invite, self.room.code)))
            self.app.open_page(Question(self.app, "Out of the room", reason.message, answers))
            self.app.burst.stop()  # or a draw typed ahead would close it unread

    def show_lobby(self) -> None:
        self._show(self.lobby)

    def show_results(self) -> None:
        if self._results:
            self._show(self._results)

    def leave(self) -> object:
        cup = self.scene.cup
        if cup and not cup.is_league and "ready" in self.room.can and not self.room.view.result:
            giving_up = Confirm(self.app, "Leave?", "That gives this race up.", ("leave", self.depart))
            self.app.open_page(giving_up)
            return None
        if not self.racing:
            return self.depart()
        question = "Leaving resigns. The cards that you have home still count."
        self.ask_mid_race("Leave the race?", question, ("leave", self.depart))
        return None

    def ask_mid_race(self, heading: str, text: str, yes: tuple[str, Action]) -> None:
        question = Confirm(self.app, heading, text, yes)
        question.holds = lambda: self.racing
        self.app.open_page(question)

    def depart(self) -> object:
        self.close()
        self.login.note_racing(False)
        return None if self.player.error else self.room.leave()

    def quit_warning(self) -> str | None:
        return (
            "You are in a race. Start Impatience again soon and you can resume it." if self.racing else None
        )

    async def before_quit(self) -> None:
        """A host keeps their seat, since the guests' clients will dial until the server is back.

        So does a tournament's player, for whom leaving would give the race up.
        """
        if not (self.racing or self.login.has_guests or self.scene.cup):
            self.close()
            await self.room.leave()

    def title(self) -> list[Span]:
        return self.scene.title()

    def draw(self, canvas: Canvas, area: Rect) -> None:
        self.scene.draw(canvas, area)

    def note(self) -> list[Span]:
        return self.scene.note()

    def alert(self) -> str:
        return self.scene.alert()

    def deadline(self) -> str:
        view, scene = self.room.view, self.scene
        if (left := scene.time_left("ready")) and scene.me and not scene.me.ready:
            return f"Say ready within {left}"
        if (left := scene.time_left("first_move")) and self.racing and view.board and not view.n:
            return f"Move within {left}"
        return ""

    def controls(self) -> list[Key]:
        return self.scene.controls()

    def press(self, key: str) -> None:
        self.scene.press(key)

    def point(self, pointer: Pointer) -> None:
        self.scene.point(pointer)

    def scroll(self, rows: int) -> None:
        self.scene.scroll(rows)

    def variant(self) -> str:
        return self.scene.variant()

    def _changed(self) -> None:
        if not self.lesson:
            self._follow_phase(self.room.view)
        self.login.note_racing(self.racing and self.room.removed is None)
        if not self.scene.cup:
            self.login.has_guests = self.login.is_hosting and self.scene.has_company
        self.app.redraw()

    def _follow_phase(self, view: RoomView) -> None:
        if view.race and view.phase in ("countdown", "racing"):
            if view.race.id != self._race_id:
                self._begin(view.race)
            if not self.racing and not isinstance(self.scene, WatchScene):
                self._show(WatchScene(self))
            if self.racing and self._cleared_for != (view.race.id, view.phase):
                self._cleared_for = view.race.id, view.phase
                self._clear_the_way()
        elif view.result and view.phase in ("finished", "closed"):
            if self._results is None or self._results.race != view.result.race:
                self._results = ResultsScene(self, view.result)
                raced = any(entry.player == self.player.id for entry in view.result.standings)
                was_there = raced or self._race_id == view.result.race or self.scene.me is None
                self._show(self._results if was_there else self.lobby)
        elif view.phase in ("lobby", "dealing", "finished"):
            self._show(self.lobby)

    def _begin(self, race: RaceView) -> None:
        self._race_id, self.promised = race.id, race.commitment
        self._show(RaceScene(self, Hand(self.room)) if self.racing else WatchScene(self))

    def _clear_the_way(self) -> None:
        for page in self.app.pages[self.app.pages.index(self) + 1 :]:
            if page is not self.talk:
                self.app.withdraw(page)

    def _show(self, scene: Scene) -> None:
        if scene is not self.scene:
            self.scene.closed()
            self.scene = scene
            scene.opened()
