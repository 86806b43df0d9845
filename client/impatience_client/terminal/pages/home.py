"""The home screen: ways to play, and what is happening on the server."""

from contextlib import suppress
from functools import partial
from typing import get_args

from impatience_client import Player, Refused
from impatience_client.terminal.ui import words
from impatience_client.terminal.ui.canvas import Canvas, Rect, Span, pad
from impatience_client.terminal.ui.cards import draw_card
from impatience_client.terminal.ui.dialogs import Item, Menu, Prompt
from impatience_client.terminal.ui.events import what_is_due
from impatience_client.terminal.ui.lookups import once_available
from impatience_client.terminal.ui.page import DOWN, UP, Action, Cursor, Key, Page, Shell, draw_row
from impatience_client.terminal.ui.routes import TAUGHT
from impatience_client.terminal.ui.text_field import TextField
from impatience_protocol.boards import VariantId
from impatience_protocol.news import News, RecentResult
from impatience_protocol.players import Profile, RaceSummary
from impatience_protocol.text import plain
from impatience_protocol.tournaments import TournamentListing
from impatience_protocol.views import Listing

_LAST_RACES = 3
_RESULTS = 3
_LEAST_ROOMS_HEIGHT = 5
_WORDMARK = (
    "█ █▄ ▄█ █▀█ █▀█ ▀█▀ █ █▀▀ █▄ █ █▀▀ █▀▀",
    "█ █ ▀ █ █▀▀ █▀█  █  █ █▀  █ ▀█ █   █▀ ",
    "▀ ▀   ▀ ▀   ▀ ▀  ▀  ▀ ▀▀▀ ▀  ▀ ▀▀▀ ▀▀▀",
)
_FAN = ("JC", "QD", "KS", "AH")


class HomePage(Page):
    def __init__(self, app: Shell) -> None:
        super().__init__(app)
        self._news = News()
        self._own_events: list[TournamentListing] = []
        self._notices = 0  # how many the server had sent when those were fetched
        self._profile: Profile | None = None
        self._shown_to: Player | None = None  # since this page was last covered
        self._at = 0
        self._in_rooms = False
        self._room_cursor = Cursor()
        go = app.go
        self._ways: list[tuple[str, str, str, Action]] = [
            ("b", "Race a bot", "The same deal for both. Most cards home wins.", lambda: go.race_bots({})),
            ("p", "Practise", "Alone, with undo, hints and restarts.", lambda: go.practise({})),
            ("z", "Climb alone", "Time trials, puzzles and the ladder of bots.", self._choose_climb),
            ("m", "Quick match", "A rated race against a person.", lambda: go.quick_match(self._variant)),
            ("d", "Daily deal", "One deal a day, and its table.", lambda: go.daily(self._variant)),
            ("h", "Host a room", "For friends, bots and spectators.", go.host),
            ("t", "Tournaments", "Enter a public one, or organise your own.", go.tournaments),
            (
                "i",
                "Join by invite",
                "With a code, or any link to a race or a tournament.",
                self._ask_for_invite,
            ),
            ("l", "Leaderboards", "By rating and by time.", lambda: go.leaderboard(self._variant)),
            ("y", "Your profile", "Records, replays, and your identity.", go.profile),
            ("n", "Learn to play", "Guided games, and the rules.", go.learn),
            ("s", "Settings", "Name, server and looks.", go.settings),
        ]

    def update(self) -> None:
        """This page lies under all others, so it always hears of a match that falls through."""
        player = self.login.player
        self._follow(player if self.app.page is self else None)
        if player and (news := player.requeue) and not any(page.racing for page in self.app.pages):
            player.requeue = None
            self.app.go.requeue(news)

    def title(self) -> list[Span]:
        player = self.login.player
        if player is None:
            return []
        records = self._profile.records if self._profile else []
        rated = (
            record for record in records if record.variant == self._variant and record.rating is not None
        )
        rating = "".join(f"  rating {one.rating}{', provisional' * one.provisional}" for one in rated)
        return [(player.name, ""), (f" on {self.login.where}", "dim"), (rating, "")]

    def draw(self, canvas: Canvas, area: Rect) -> None:
        area = area.centred(min(area.width - 2, 100), 27)
        self._draw_wordmark(canvas, area._replace(height=5).centred(62, 4))
        ways, rooms = area.below(area.y + 4).split(35)
        inside = canvas.box(ways, "Play").inset(-1)
        for index, (key, label, _, _) in enumerate(self._ways):
            row = Rect(inside.x, inside.y + index, inside.width)
            draw_row(
                canvas, row, [(f"{key}  ", "accent"), (label, "")], index == self._at and not self._in_rooms
            )
            canvas.target(row, partial(self._take_way, index))
        choices = self._choices()
        top = min(inside.y + len(self._ways) + 1, inside.bottom - len(choices))
        for y, (key, label, setting, shown) in enumerate(choices, top):
            row = Rect(inside.x, y, inside.width)
            draw_row(canvas, row, [(f"{key}  ", "accent"), (f"{label:6}", "dim"), (shown, "")], False)
            canvas.target(row, partial(self._turn, setting))
        side = rooms.split(1)[1]
        if keys := self._resume_keys():
            side = side.below(self._draw_offer(canvas, side, "Your race is not finished", keys))
        elif keys := self._newcomer_keys():
            side = side.below(self._draw_offer(canvas, side, "New here? Learn in two minutes", keys))
        side = side.below(self._draw_own_events(canvas, side))
        if keys := self._event_keys():
            side = side.below(self._draw_offer(canvas, side, "What is on", keys))
        if self._profile and self._profile.recent and side.height >= _LAST_RACES + 2 + _LEAST_ROOMS_HEIGHT:
            side = side.below(self._draw_last_races(canvas, side, self._profile.recent[:_LAST_RACES]))
        if (spare := side.height - 2 - _LEAST_ROOMS_HEIGHT) > 0 and self._news.results:
            side = side.below(self._draw_results(canvas, side, self._news.results[: min(spare, _RESULTS)]))
        self._draw_rooms(canvas, canvas.box(side, "Public rooms").inset(-1))

    def note(self) -> list[Span]:
        if room := self._room:
            return [(f" {words.terms(room.settings)}", "dim")]
        return [(f" {self._ways[self._at][2]}", "dim")]

    def controls(self) -> list[Key]:
        keys = [Key(key, "", partial(self._take_way, index)) for index, (key, *_) in enumerate(self._ways)]
        keys += [Key(key, "", partial(self._turn, setting)) for key, _, setting, _ in self._choices()]
        keys += [key._replace(label="") for key in self._resume_keys() or self._newcomer_keys()]
        if room := self._room:
            enter = partial(self.app.go.follow_invite, room.code, watching=not room.joinable)
            keys.append(Key("enter", "join" if room.joinable else "watch", enter))
            keys.append(Key("w", "watch" * room.joinable, partial(enter, watching=True)))
        else:
            keys.append(Key("enter", "go", partial(self._take_way, self._at)))
        keys += [key._replace(label="") for key in self._event_keys()]
        keys += [Key("c", "challenge", self.app.go.challenge_friends), Key("u", "", self.app.go.my_events)]
        keys.append(Key("", "choose", None, "↑↓"))
        if self._rooms:
            keys.append(Key("tab left right", "menu" if self._in_rooms else "rooms", self._switch))
        return [*keys, Key("q", "quit", self.app.ask_to_quit)]

    def other_key(self, key: str) -> None:
        if self._in_rooms:
            self._room_cursor.move(key, len(self._rooms))
        else:
            self._at = (self._at + (key in DOWN) - (key in UP)) % len(self._ways)

    @property
    def _variant(self) -> VariantId:
        return self.login.settings.values.variant

    @property
    def _rooms(self) -> list[Listing]:
        return self._news.rooms

    @property
    def _room(self) -> Listing | None:
        return self._rooms[self._room_cursor.at] if self._in_rooms else None

    def _choices(self) -> list[tuple[str, str, str, str]]:
        values = self.login.settings.values
        bot: str = values.bot
        if bot == "ladder" and self._profile:
            bot = f"ladder, rung {self._profile.rung}"
        return [
            ("g", "Game", "variant", words.game(values.variant).title),
            ("e", "Deals", "grade", values.grade),
            ("o", "Bot", "bot", bot),
        ]

    def _turn(self, setting: str) -> None:
        games = {variant: words.game(variant).groups for variant in get_args(VariantId)}
        bots = {"ladder": words.LADDER, **words.BOTS}
        about = {"variant": games, "grade": words.GRADES, "bot": bots}[setting]
        choices, settings = list(about), self.login.settings
        chosen = choices[(choices.index(getattr(settings.values, setting)) + 1) % len(choices)]
        settings.change(**{setting: chosen})
        if about[chosen]:
            self.app.tell(f" {about[chosen].capitalize().removesuffix('.')}.", "")

    def _take_way(self, index: int) -> object:
        self._at, self._in_rooms = index, False
        return self._ways[index][3]()

    def _switch(self) -> None:
        self._in_rooms = not self._in_rooms

    def _choose_climb(self) -> None:
        go, variant = self.app.go, self._variant
        items: list[Item] = [
            ("A time trial: it counts, and has no hints", partial(go.time_trial, variant)),
            ("Puzzles: your own mistakes come first", partial(go.puzzles, variant)),
            ("The bot on your rung of the ladder", partial(go.race_bots, {}, "ladder")),
        ]
        self.app.open_page(Menu(self.app, "Climb alone", items))

    def _ask_for_invite(self) -> None:
        text = "Type a code, or paste a link to a room, a tournament, a replay or a ghost."
        self.app.open_page(Prompt(self.app, "Join", text, TextField(limit=500), self.app.go.follow_invite))

    def _resume_keys(self) -> list[Key]:
        code = self._profile and self._profile.racing
        return [Key("r", "Play it here", partial(self.app.go.follow_invite, code))] if code else []

    def _event_keys(self) -> list[Key]:
        """The next arena, and the best race."""
        go = self.app.go
        arenas = [
            Key("a", f"Arena {words.listed(listing)}", partial(go.tournament, listing.code))
            for listing in self._news.tournaments
            if listing.settings.format == "arena"
        ]
        best = [
            Key("v", f"Watch {', '.join(room.names)}", go.watch_best) for room in self._rooms if room.best
        ]
        return arenas[:1] + best[:1]

    def _newcomer_keys(self) -> list[Key]:
        if not self.login.settings.identity.new:
            return []
        lessons = [
            Key(str(number), f"A guided game of {words.game(game).title}", partial(self.app.go.lesson, game))
            for number, game in enumerate(TAUGHT, 1)
        ]
        return [
            *lessons,
            Key("0", "Skip: n finds them again", partial(self.login.settings.change_identity, new=False)),
        ]

    def _draw_offer(self, canvas: Canvas, area: Rect, heading: str, keys: list[Key]) -> int:
        frame = area._replace(height=len(keys) + 2)
        inside = canvas.box(frame, heading).inset(-1)
        for y, key in enumerate(keys, inside.y):
            row = Rect(inside.x, y, inside.width)
            draw_row(canvas, row, [(f"{key.cap}  ", "accent"), (key.label, "")], False)
            canvas.target(row, key.action)
        return frame.bottom

    def _draw_own_events(self, canvas: Canvas, area: Rect) -> int:
        """The one that is due next, unless all are over."""
        first = next(iter(self._own_events), None)
        if first is None or first.status in ("finished", "cancelled"):
            return area.y
        frame = area._replace(height=4)
        inside = canvas.box(frame, f"My events: {len(self._own_events)}").inset(-1)
        draw_row(canvas, inside, [("u  ", "accent"), (words.tournament_title(first.settings), "")], False)
        canvas.line(
            inside.inset(2).below(inside.y + 1), [(what_is_due(first), "good" if first.is_due else "dim")]
        )
        canvas.target(inside, self.app.go.my_events)
        return frame.bottom

    def _draw_last_races(self, canvas: Canvas, area: Rect, races: list[RaceSummary]) -> int:
        frame = area._replace(height=len(races) + 2)
        inside = canvas.box(frame, "Your last races").inset(1)
        for y, race in enumerate(races, inside.y):
            row = Rect(inside.x, y, inside.width)
            spans = [(f"{words.placing(race):11}", ""), (f"{race.home:2} home  ", "strong")]
            canvas.line(row, [*spans, (words.rivals(race, row.width - 20), "dim")])
            if race.replay:
                canvas.target(row, partial(self.app.go.replay, race.race, race.seat))
        return frame.bottom

    def _draw_results(self, canvas: Canvas, area: Rect, results: list[RecentResult]) -> int:
        frame = area._replace(height=len(results) + 2)
        inside = canvas.box(frame, "Recent results")
        for y, result in enumerate(results, inside.y):
            row, text = Rect(inside.x, y, inside.width), plain(result.text)
            name = words.shortened(result.name, max(8, row.width - len(text) - 1))
            canvas.line(row, [(name, "strong"), (f" {text}", "dim")])
            if result.replay:
                canvas.target(row, partial(self.app.go.replay, result.race, result.seat))
        return frame.bottom

    def _draw_wordmark(self, canvas: Canvas, area: Rect) -> None:
        for index, card in enumerate(_FAN):
            draw_card(
                canvas, Rect(area.x + 4 * index, area.y, 7, 4), card, "face" if card == _FAN[-1] else "under"
            )
        lines = ("", "I M P A T I E N C E") if canvas.looks.ascii else _WORDMARK
        for y, line in enumerate(lines, area.y):
            canvas.put(area.x + 24, y, line, "accent")
        counts, motto = self._news.counts, "Solitaire, raced."
        if counts.online and not self.login.is_private:
            motto = f"{counts.online} online, {counts.waiting} waiting, {counts.racing} racing"
        canvas.put(area.x + 24, area.y + 3, motto, "dim")

    def _draw_rooms(self, canvas: Canvas, area: Rect) -> None:
        if self.login.player is None:
            return
        if not self._rooms:
            private = (
                "This server is private to this machine. Host a room for your network, or choose a server"
            )
            text = f"{private} in Settings." if self.login.is_private else "None just now. Host one!"
            canvas.paragraph(area.inset(2, 1), text, "dim")
            return
        width = min(16, max(len(words.game(room.settings.variant).title) for room in self._rooms))
        rows = [
            [
                (pad(words.game(room.settings.variant).title, width) + " ", "strong"),
                (f"{len(room.names):>2}/{room.settings.seats:<3}", ""),
                ("open   ", "good")
                if room.joinable
                else ("racing " if room.phase == "racing" else "full   ", "dim"),
                (", ".join(room.names), "dim"),
            ]
            for room in self._rooms
        ]
        self._room_cursor.draw(canvas, area, rows, self._click_room, focused=self._in_rooms)

    def _click_room(self) -> None:
        self._in_rooms = True
        self.press("enter")

    def _follow(self, player: Player | None) -> None:
        """Follows the server's news while this page shows. `player` is None while it is covered."""
        if player is not self._shown_to:
            self.start(self._show_to(player, instead_of=self._shown_to))
            self._shown_to = player
        if player and player.notices_heard != self._notices:  # which may be of a challenge
            self._notices = player.notices_heard
            self.start(self._fetch_own_events(player))
        if player and player.news is not self._news:
            self._take_news(player.news)
            if self._resume_keys():  # that race may be what has changed
                self.start(self._fetch_profile(player))

    async def _show_to(self, player: Player | None, instead_of: Player | None) -> None:
        with suppress(Refused):
            if instead_of:
                await instead_of.unfollow_news()
        with suppress(Refused):
            if player:
                self.start(self._fetch_profile(player))
                self.start(self._fetch_own_events(player))
                await player.follow_news()

    async def _fetch_own_events(self, player: Player) -> None:
        try:
            self._own_events = await once_available(partial(player.tournaments, own=True), lambda _: None)
        except Refused:
            self._own_events = []

    async def _fetch_profile(self, player: Player) -> None:
        if self._profile and self._profile.player.id != player.id:
            self._profile = None
        with suppress(Refused):
            self._profile = await once_available(player.profile, lambda _: None)

    def _take_news(self, news: News) -> None:
        """The cursor stays on its room, however the list shifts."""
        codes = [room.code for room in news.rooms]
        pointed = self._room
        self._room_cursor.at = codes.index(pointed.code) if pointed and pointed.code in codes else 0
        self._news, self._in_rooms = news, self._in_rooms and bool(codes)
