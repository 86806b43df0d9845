"""Before a race: who is here, the room's terms, the invite and the chat."""

from functools import partial
from typing import cast

from impatience_client.terminal.pages.room.chat import draw_log, said
from impatience_client.terminal.pages.room.scene import Scene, Stage
from impatience_client.terminal.ui import words
from impatience_client.terminal.ui.canvas import Canvas, Rect, Span, clip, pad, wrap
from impatience_client.terminal.ui.dialogs import Confirm, Item, Menu
from impatience_client.terminal.ui.page import Cursor, Key, draw_keys
from impatience_client.terminal.ui.racers import poor_ping
from impatience_protocol.boards import Strength
from impatience_protocol.text import plain
from impatience_protocol.views import MemberView


class LobbyScene(Scene):
    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self._hidden = False
        self._cursor = Cursor()

    @property
    def _invite(self) -> str:
        return f"{self.login.site}/r/{self.view.code}"

    @property
    def _watch_link(self) -> str:
        return f"{self.login.site}/r/{self.view.watch_code}"

    @property
    def _challenge_link(self) -> str | None:
        if (cup := self.cup) and cup.view.settings.is_challenge and cup.you.invite:
            return f"{self.login.site}/t/{cup.you.invite}"
        return None

    @property
    def _invites(self) -> bool:
        """Not where the server chose who races."""
        view = self.view
        is_closed = view.settings.locked and not any("lock" in member.can for member in view.members)
        return not (is_closed or view.mode in ("rated", "daily"))

    @property
    def _is_solo(self) -> bool:
        return self.view.settings.seats == 1 and not (self.view.spectators or self.view.chat)

    @property
    def _seated(self) -> int:
        return sum(not member.seatless for member in self.view.members)

    def title(self) -> list[Span]:
        return [(words.game(self.variant()).title, ""), ("  lobby", "dim")]

    def draw(self, canvas: Canvas, area: Rect) -> None:
        view = self.view
        area = area.centred(min(area.width - 2, 110), 34)
        y = area.y
        if self._invites:
            y = self._draw_invite(canvas, area)
        y = canvas.paragraph(area.inset(2).below(y), words.terms(view.settings), "dim")
        if cup := self.cup:
            told = f"{words.tournament_title(cup.view.settings)}: {plain(cup.view.text)}"
            y = canvas.paragraph(area.inset(2).below(y), told, "accent")
        if link := self._challenge_link:
            y = canvas.paragraph(area.inset(2).below(y), f"Send this to friends: {link}", "strong")
        if view.note:
            y = canvas.paragraph(area.inset(2).below(y), plain(view.note), "accent")
        if score := self.series_score():
            y = canvas.paragraph(area.inset(2).below(y), score, "accent")
        seats, chat = area.below(y).split(min(44, area.width // 2))
        watching = f", {view.spectators} watching" * bool(view.spectators)
        inside = canvas.box(seats, f"Seats: {self._seated} of {view.settings.seats}{watching}").inset(-1)
        rows = [self._seat(member, inside.width - 3) for member in view.members]
        rows += [[("open seat", "dim")]] * (view.settings.seats - self._seated)
        if len(rows) > inside.height:
            self._cursor.draw(canvas, inside, rows, lambda: self._choose_seat(self._cursor.at))
        else:
            for y, spans in enumerate(rows, inside.y):
                canvas.line(inside.inset(1).below(y), spans)
                canvas.target(Rect(inside.x, y, inside.width), partial(self._choose_seat, y - inside.y))
        if not self._is_solo:
            self._draw_chat(canvas, canvas.box(chat.split(1)[1], "Chat"))

    def _draw_chat(self, canvas: Canvas, inside: Rect) -> None:
        view = self.view
        entries = [said(line) for line in view.chat]
        if view.settings.muted:
            entries.append([("", ""), ("The host has muted the chat.", "dim")])
        elif self.may_talk and not entries:
            entries.append([("t", "accent"), (" to talk", "dim")])
        draw_log(canvas, inside, entries)

    def note(self) -> list[Span]:
        view, me = self.view, self.me
        if view.phase == "dealing":
            return [("Finding a deal…", "accent")]
        if me is None:
            instead = self.awaited() if view.tournament else self.room.no_seat
            return [(instead or "You are watching. Press enter to take a seat.", "")]
        left = self.time_left("ready")
        if me.why_unready:
            return [(f"{plain(me.why_unready)} Press ", ""), ("enter", "accent"), (".", "")]
        if not (me.ready or me.seatless):
            deadline = f" {'You sit it out' if view.tournament else 'The match is off'} in {left}." * bool(
                left
            )
            return [
                ("Press ", ""),
                ("enter", "accent"),
                (" when you are ready.", ""),
                (deadline, "bad strong"),
            ]
        return [(self.awaited(), "")]

    def controls(self) -> list[Key]:
        me, view, can = self.me, self.view, self.room.can
        keys = []
        if me and not me.seatless:
            keys.append(Key("enter", "wait" if me.ready else "ready", partial(self.room.ready, not me.ready)))
        elif "join" in can:
            keys.append(Key("enter", "take a seat", partial(self.stage.player.join, view.code)))
        hosts_keys = {
            "start" if "start" in can else "start_ready": Key("s", "start", self._start),
            "add_bot": Key("b", "add bot", self._choose_bot),
            "configure": Key("o", "options", partial(self.app.go.room_options, self.room)),
            "sit": Key("g", "sit" if me and me.seatless else "sit out", self._sit_or_stand),
        }
        keys += [key for action, key in hosts_keys.items() if action in can]
        keys.append(Key("p x u", "people" * bool(self.people.others()), self.people.list_all))
        if link := self._challenge_link:
            keys.append(Key("c", "copy link", partial(self.app.copy, link)))
        if view.result:
            keys.append(Key("v", "results", self.stage.show_results))
        talk = self.talk_key()._replace(label="talk" if self.may_talk and not self._is_solo else "")
        return [*keys, talk, *(key._replace(label="") for key in self._invite_keys()), self.leave_key()]

    def other_key(self, key: str) -> None:
        self._cursor.move(key, self.view.settings.seats + len(self.view.members) - self._seated)

    def _invite_keys(self) -> list[Key]:
        keys = [
            Key("c", "copy link", lambda: self.app.copy(self._invite)),
            Key("w", "copy watch-only link", lambda: self.app.copy(self._watch_link)),
            Key("i", "show" if self._hidden else "hide", self._hide_or_show),
        ]
        return keys if self._invites else []

    def _draw_invite(self, canvas: Canvas, area: Rect) -> int:
        view = self.view
        lines = [("Watch only", f"impatience watch {self._watch_link}", "")]
        if self._hidden:
            lines.insert(0, ("To join", "hidden", "dim"))
        elif view.code != view.watch_code:
            lines[:0] = [
                ("To join", f"impatience join {self._invite}", "strong"),
                ("Browser", self._invite, ""),
            ]
        rows = [
            (label * (not index), part, ink)
            for label, text, ink in lines
            for index, part in enumerate(wrap(text, area.width - 16))
        ]
        frame = area._replace(height=len(rows) + 3)
        inside = canvas.box(frame, "Invite" + ", for this machine only" * self.login.is_private)
        for y, (label, text, ink) in enumerate(rows, inside.y):
            canvas.line(inside.below(y), [(pad(label, 12), "dim"), (text, ink)])
        draw_keys(canvas, inside.below(inside.bottom - 1).split(12)[1], self._invite_keys())
        return frame.bottom

    def _seat(self, member: MemberView, width: int) -> list[Span]:
        view = self.view
        state = ("✓ ready", "good") if member.ready else ("waiting", "dim")
        if member.seatless:
            state = ("no seat", "dim")
        if member.player in view.away:
            state = ("? away", "bad")
        host = " (host)" if member.player == view.host and not self._is_solo else ""
        ping_ms = poor_ping(view.pings_ms.get(member.player))
        ping = f" {words.seconds(ping_ms)}" if ping_ms else ""
        name, mark = words.marked(member.name, member.kind, width - 8 - len(host + ping))
        marks = mark + host + ping
        gap = pad(name + marks, width - 7)[len(name + marks) :]
        return [(name, "accent" if member is self.me else "strong"), (marks + gap, "dim"), state]

    def _choose_seat(self, index: int) -> None:
        if index < len(self.view.members):
            self.people.choose(self.view.members[index].player)

    def _hide_or_show(self) -> None:
        self._hidden = not self._hidden

    async def _sit_or_stand(self) -> None:
        await self.room.sit(bool(self.me and self.me.seatless))

    def _start(self) -> object:
        if "start" in self.room.can:
            return self._start_with(ready_only=False)
        late = ", ".join(one.name for one in self.view.members if not (one.ready or one is self.me))
        start = partial(self._start_with, ready_only=True)
        text = f"Not ready: {clip(late, 200)}. They keep their seats, and sit this race out."
        self.app.open_page(Confirm(self.app, "Start with those who are ready?", text, ("start", start)))
        return None

    async def _start_with(self, *, ready_only: bool) -> None:
        if self.me and not self.me.seatless:
            await self.room.ready()
        if {"start", "start_ready"} & {*self.room.can}:  # unless saying ready has started it
            await self.room.start(ready_only=ready_only)

    def _choose_bot(self) -> None:
        items: list[Item] = [
            (f"{strength:11}{about}", partial(self.room.add_bot, cast(Strength, strength)))
            for strength, about in words.BOTS.items()
        ]
        self.app.open_page(Menu(self.app, "Add a bot", items))
