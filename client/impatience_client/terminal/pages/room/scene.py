"""What the lobby, the table, the spectator's view and the results have in common."""

from typing import Protocol

from impatience_client import Player, Room, Tournament
from impatience_client.terminal.pages.room.chat import ChatBox, said
from impatience_client.terminal.pages.room.people import People
from impatience_client.terminal.ui import words
from impatience_client.terminal.ui.canvas import Span
from impatience_client.terminal.ui.dialogs import Copyable
from impatience_client.terminal.ui.page import Action, Key, Page, Shell
from impatience_protocol.text import plain
from impatience_protocol.views import MemberView, RaceView, RoomView

_CHAT_SHOWS_MS = 15_000


class Stage(Protocol):
    """What a scene may ask of the room's page.

    `promised` is the commitment as it was first seen.
    """

    app: Shell
    player: Player
    room: Room
    talk: ChatBox
    promised: str | None

    def show_lobby(self) -> None: ...

    def show_results(self) -> None: ...

    def leave(self) -> object: ...

    def ask_mid_race(self, heading: str, text: str, yes: tuple[str, Action]) -> None: ...

    def depart(self) -> object: ...


class Scene(Page):
    """One way of showing a room. The room's page chooses which."""

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage.app)
        self.stage = stage
        self.room = stage.room
        self.people = People(stage.app, stage.room, stage.player.id)

    @property
    def view(self) -> RoomView:
        return self.room.view

    @property
    def me(self) -> MemberView | None:
        return next((member for member in self.view.members if member.player == self.stage.player.id), None)

    @property
    def cup(self) -> Tournament | None:
        cup = self.app.go.cup
        return cup if cup and self.view.tournament in (cup.code, cup.view.watch_code) else None

    @property
    def is_host(self) -> bool:
        return self.view.host == self.stage.player.id

    @property
    def has_company(self) -> bool:
        others = (m for m in self.view.members if m is not self.me and m.kind in words.PEOPLE)
        return bool(self.view.spectators or any(others))

    @property
    def may_talk(self) -> bool:
        return "say" in self.room.can

    def awaited(self) -> str:
        """What the room is waiting for, and for how much longer."""
        if (wait := self.view.waiting) is None:
            return ""
        return plain(wait.text) + (f" {self.time_until(wait.until_at_ms)} left." if wait.until_at_ms else "")

    def variant(self) -> str:
        race = self.view.race
        return race.variant if race and self.view.phase != "finished" else self.view.settings.variant

    def elapsed_ms(self, race: RaceView) -> int:
        return max(0, self.room.now_ms - race.starts_at_ms)

    def race_clock(self) -> list[Span]:
        race = self.view.race
        if race is None:
            return []
        left_ms = race.ends_at_ms - race.starts_at_ms - self.elapsed_ms(race)
        return [
            (f"  {words.clock(self.elapsed_ms(race))}", "strong"),
            (f"  {words.clock(left_ms + 999)} left", "bad strong" if left_ms < 30_000 else "dim"),
        ]

    def time_left(self, reason: str) -> str:
        """The time until the room's deadline, if it has one and is waiting for this `reason`."""
        wait = self.view.waiting
        return (
            self.time_until(wait.until_at_ms) if wait and wait.reason == reason and wait.until_at_ms else ""
        )

    def time_until(self, at_ms: int) -> str:
        return words.clock(at_ms - self.room.now_ms + 999)

    def series_score(self) -> str:
        """Empty until there is a series, or more than one race to count."""
        view = self.view
        if not view.settings.first_to and sum(member.wins for member in view.members) < 2:
            return ""
        leaders = sorted(view.members, key=lambda member: -member.wins)[:4]
        score = ", ".join(f"{member.name} {member.wins}" for member in leaders)
        if view.series_winner:
            return f"{view.series_winner} wins the series: {score}"
        return f"First to {view.settings.first_to}: {score}" if view.settings.first_to else f"Wins: {score}"

    def fresh_chat(self) -> list[Span]:
        chat = self.view.chat
        return said(chat[-1]) if chat and self.room.now_ms - chat[-1].at_ms < _CHAT_SHOWS_MS else []

    def learn_keys(self, name: str) -> list[Key]:
        """A newcomer is offered the guided games wherever nobody would be left waiting."""
        offered = self.login.settings.identity.new and not (
            self.has_company or self.view.mode == "daily" or self.cup
        )
        return [Key(name, "learn", self.app.go.learn)] * offered

    def talk_key(self) -> Key:
        label = "talk" * (self.has_company and self.may_talk)
        return Key("t", label, lambda: self.app.open_page(self.stage.talk))

    def people_key(self) -> Key:
        return Key("p", "people" * self.has_company, self.people.list_all)

    def audience_key(self) -> Key:
        """Nobody else can reach a private server."""
        link = f"{self.login.site}/r/{self.view.watch_code}"
        dialog = Copyable(
            self.app, "For an audience", "Whoever opens this link can watch, and not sit.", link
        )
        return Key("v", "watch link" * (not self.login.is_private), lambda: self.app.open_page(dialog))

    def leave_key(self) -> Key:
        return Key("q", "leave", self.stage.leave)
