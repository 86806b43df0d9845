"""A tournament between its races. It lies under the room of each, and calls the player to the next."""

from contextlib import suppress
from functools import partial

from impatience_client import Player, Refused, Tournament
from impatience_client.terminal.pages.tournament.auto_join import AutoJoin
from impatience_client.terminal.pages.tournament.bracket import Bracket
from impatience_client.terminal.pages.tournament.organising import controls_of, controls_over
from impatience_client.terminal.pages.tournament.rounds import RoundsPage
from impatience_client.terminal.pages.tournament.standings import draw_standings
from impatience_client.terminal.saving import save
from impatience_client.terminal.ui import words
from impatience_client.terminal.ui.canvas import Canvas, Rect, Span
from impatience_client.terminal.ui.dialogs import Confirm, Copyable, Dialog, Item, Menu
from impatience_client.terminal.ui.page import Cursor, Key, Page, Shell
from impatience_protocol.text import plain
from impatience_protocol.tournaments import Placed
from impatience_protocol.views import Named

_DESCRIPTION_ROWS = 2  # the rest is with the rules
_STILL_ENTERED = "You stay entered in the tournament, but miss your races until you are back."


class TournamentPage(Page):
    def __init__(self, app: Shell, player: Player, cup: Tournament) -> None:
        super().__init__(app)
        self.cup = cup
        self.auto_join = AutoJoin(app, player, cup)
        self._player = player
        self._cursor = Cursor()
        self._pointed: str | None = None
        self._bracket = Bracket(player.id)
        self._prefers_table = False

    @property
    def _link(self) -> str:
        return f"{self.login.site}/t/{self.cup.you.invite or self.cup.code}"

    @property
    def _watch_link(self) -> str:
        return f"{self.login.site}/t/{self.cup.view.watch_code}"

    @property
    def _way_back(self) -> str:
        """A link would lead to a server that has stopped, or meet it as somebody else."""
        return self.cup.code if self.login.is_hosting else self._link

    @property
    def _lines(self) -> list[Placed]:
        lines, own = self.cup.view.standings, self.cup.you.standing
        return [*lines, own] if own and all(line.player != own.player for line in lines) else lines

    @property
    def _is_organiser(self) -> bool:
        return self.cup.you.organises

    @property
    def _shows_bracket(self) -> bool:
        return bool(self.cup.view.bracket) and not self._prefers_table

    def opened(self) -> None:
        self.start(self.auto_join.call_to_races())

    def closed(self) -> None:
        self.auto_join.stop_following()
        super().closed()
        self.app.start(self._unwatch())

    def update(self) -> None:
        view = self.cup.view
        if reason := self._player.error or self.cup.removed:
            if self.app.page is self:
                self.close()
                self.app.open_page(Dialog(self.app, "Out of the tournament", reason.message))
            return
        self.auto_join.notice_leaving()
        self.login.has_guests = self.login.is_hosting and bool(view.entrants) and not self.cup.is_over
        if self._pointed:  # the cursor stays on its player, however the table shifts
            places = (at for at, line in enumerate(self._lines) if line.player == self._pointed)
            self._cursor.at = next(places, self._cursor.at)

    def variant(self) -> str:
        return self.cup.view.settings.variant

    def quit_warning(self) -> str | None:
        if self.cup.is_league:
            is_served_here = self.login.is_hosting and not self.cup.is_over
            return "Nobody can race it while this terminal is closed." if is_served_here else None
        if not self.cup.you.done:
            return _STILL_ENTERED
        if self._is_organiser and self.cup.view.entrants and not self.cup.is_over:
            return f"To organise it again, run: impatience tournament {self._way_back}"
        return None

    def title(self) -> list[Span]:
        view = self.cup.view
        names = " and ".join(who.name for who in (view.organiser, view.co_organiser) if who)
        by = ", entries closed" * view.entries_closed + f", run by {names}" * bool(names)
        return [(words.tournament_title(view.settings), ""), (f"  {view.entrants} entered{by}", "dim")]

    def draw(self, canvas: Canvas, area: Rect) -> None:
        view = self.cup.view
        area = area.centred(min(area.width, 130), 45)
        state = words.tournament_state(view, self.cup.now_ms)
        y = canvas.paragraph(area.inset(1), state, "accent")
        if description := plain(view.settings.description):
            y = canvas.paragraph(area.inset(1).below(y)._replace(height=_DESCRIPTION_ROWS), description)
        if view.status == "open":
            return self._draw_entrants(canvas, area.below(y))
        canvas.line(area.inset(1).below(y), [(self._link, "dim")])
        heading = "Bracket" if self._shows_bracket else "Table"
        inside = canvas.box(area.below(y + 1), heading if view.whole else f"{heading}, in part").inset(-1)
        if self._shows_bracket:
            self._bracket.draw(canvas, inside.inset(1), view.bracket)
        elif lines := self._lines:
            label = plain(view.scores_label)
            draw_standings(canvas, inside, lines, label, self._player.id, self._cursor, self._choose_player)

    def note(self) -> list[Span]:
        you = self.cup.you
        is_only_organiser = self._is_organiser and you.standing is None and not self.cup.is_over
        told = "You organise it, and do not race." if is_only_organiser else plain(you.text)
        if is_only_organiser and "race" in you.can:
            told = "You organise it. Press enter to race too."
        following = " You will be taken to the best race." * self.auto_join.is_following
        return [(told, ""), (following, "dim")]

    def controls(self) -> list[Key]:
        cup, view, can, keys = self.cup, self.cup.view, self.cup.you.can, []
        if code := cup.you.room:
            keys.append(Key("enter", "to your race", partial(self.app.go.follow_invite, code)))
        elif "race" in can or "return" in can:
            keys.append(Key("enter", "to your race" if "return" in can else "race", self._play_round))
        elif "join" in can:
            keys.append(Key("enter", "take part", cup.join))
        if successor := cup.you.successor:
            keys.append(Key("n", "the next one", partial(self.app.go.tournament, successor)))
        if cup.is_league and view.round:
            keys.append(Key("tab", "rounds", lambda: self.app.open_page(RoundsPage(self.app, cup))))
        if "start" in can:
            keys.append(Key("s", "start", cup.start))
        if items := controls_of(self.app, cup):
            verb = "organise" if self._is_organiser else "moderate" if self._player.moderator else "report"
            keys.append(Key("o", verb, partial(self.app.open_page, Menu(self.app, verb.capitalize(), items))))
        if view.bracket:
            keys.append(Key("tab", "table" if self._shows_bracket else "bracket", self._turn))
        if self.auto_join.is_following:
            keys.append(Key("w", "stop following", self.auto_join.stop_following))
        elif view.heats and not cup.you.room:
            keys.append(Key("w", "watch", self._choose_race))
        if cup.shows_everyone or not view.whole:
            label = "only the top" if cup.shows_everyone else "all of it"
            keys.append(Key("a", label, partial(cup.show_everyone, not cup.shows_everyone)))
        if view.share and view.status != "open":
            keys += [Key("y", "copy results", self._copy_results), Key("e", "save", self._save_results)]
        keys.append(Key("c", "copy link", partial(self.app.copy, self._link)))
        if cup.you.invite and not cup.is_over:
            keys.append(Key("v", "watch link", partial(self.app.copy, self._watch_link)))
        if self._lines and not self._shows_bracket:
            keys.append(Key("p", "player", self._choose_player))
        if "leave" in can:
            keys.append(Key("x", "withdraw", self._ask_to_withdraw))
        if view.settings.starts_at_ms and not cup.is_over:
            keys.append(Key("d", "calendar", self._show_calendar))
        return [*keys, Key("r", "scoring", self._show_rules), Key("q", "leave", self._leave)]

    def other_key(self, key: str) -> None:
        if self._shows_bracket:
            self._bracket.press(key)
        elif lines := self._lines:
            self._cursor.move(key, len(lines))
            self._pointed = lines[self._cursor.at].player

    def _draw_entrants(self, canvas: Canvas, area: Rect) -> None:
        view = self.cup.view
        links = [("To watch  ", self._watch_link)]
        if self.cup.you.invite:
            links[:0] = [("To enter  ", f"impatience join {self._link}"), ("Browser   ", self._link)]
        invite = canvas.box(area._replace(height=len(links) + 2), "Invite")
        for y, (label, link) in enumerate(links, invite.y):
            canvas.line(invite.below(y), [(label, "dim"), (link, "strong" if y == invite.y else "")])
        entrants, rules = area.below(invite.bottom + 1).split(24)
        rows = [
            [(words.shortened(line.name, 19), "accent" * (line.player == self._player.id))]
            for line in self._lines
        ]
        inside = canvas.box(entrants, f"Entered: {view.entrants}").inset(-1)
        self._cursor.draw(canvas, inside, rows, self._choose_player)
        inside = canvas.box(rules, f"{words.game(self.variant()).title}, {view.settings.format}")
        y = inside.y
        for rule in view.rules:
            y = canvas.paragraph(inside.below(y), plain(rule))
        if y == inside.bottom:
            canvas.flush_right(inside.below(y), " r shows all ", "dim")

    def _turn(self) -> None:
        self._prefers_table = not self._prefers_table

    def _show_rules(self) -> None:
        view = self.cup.view
        paragraphs = filter(None, map(plain, [*view.rules, view.settings.description]))
        self.app.open_page(Dialog(self.app, "How it is decided", "\n".join(paragraphs)))

    def _show_calendar(self) -> None:
        link = f"{self.login.site}/api/tournament/{self.cup.you.invite or self.cup.code}.ics"
        self.app.open_page(
            Copyable(self.app, "Its times", "Open this link, or give it to your calendar.", link)
        )

    def _play_round(self) -> None:
        async def play() -> None:
            self.app.go.enter(self._player, await self.cup.play_round())

        self.app.wait_for("Taking a seat…", play())

    def _choose_race(self) -> None:
        heats: list[Item] = [
            (", ".join(heat.names), partial(self.app.go.follow_invite, heat.room, watching=True))
            for heat in self.cup.view.heats
        ]
        following: Item = "The best race, and then the next", self.auto_join.follow
        self.app.open_page(Menu(self.app, "Watch", [following, *heats]))

    def _choose_player(self) -> None:
        lines = self._lines
        line = lines[min(self._cursor.at, len(lines) - 1)]
        self._pointed = line.player
        if line.player == self._player.id:
            self.app.go.profile()
        elif line.player:
            who = Named(line.player, line.name)
            self.app.go.person(who, None, controls_over(self.app, self.cup, who))

    async def _results(self) -> str:
        text = "\n".join(map(_printable, ((await self.cup.table()).share or "").splitlines()))
        return text if f"/t/{self.cup.view.watch_code}" in text else f"{text}\n{self._watch_link}"

    async def _copy_results(self) -> None:
        self.app.copy(await self._results())

    async def _save_results(self) -> None:
        text = f"{await self._results()}\n"
        self.app.tell(f"Saved as {save(self.cup.code, '.txt', text.encode())}")

    def _ask_to_withdraw(self) -> None:
        text = "You are called to no more races, and keep the points that you have."
        self.app.open_page(Confirm(self.app, "Withdraw?", text, ("withdraw", self.cup.leave)))

    def _leave(self) -> None:
        if self.cup.is_league:  # it is in My events, and calls nobody
            self.close()
        elif self.cup.you.done and (warning := self.quit_warning()):
            self.app.open_page(Confirm(self.app, "Leave this page?", warning, ("leave", self.close)))
        else:
            self.close()
            if not self.cup.you.done:
                self.app.tell("You stay entered, and will be called to your next race.", "accent")

    async def _unwatch(self) -> None:
        with suppress(Refused):
            await self.cup.unwatch(calls=True)


def _printable(line: str) -> str:
    """Unlike `plain`, it keeps the spaces that line columns up."""
    return "".join(filter(str.isprintable, line))
