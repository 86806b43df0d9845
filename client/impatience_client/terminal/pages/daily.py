"""The daily deal, and each day's table."""

from functools import partial

from impatience_client.terminal.ui import words
from impatience_client.terminal.ui.canvas import Canvas, Rect, Span, pad
from impatience_client.terminal.ui.daily import daily_standing
from impatience_client.terminal.ui.listing import ListPage
from impatience_client.terminal.ui.page import Key, Shell
from impatience_protocol.boards import VariantId
from impatience_protocol.players import DailyEntry, DailyTable


class DailyPage(ListPage):
    def __init__(self, app: Shell, variant: VariantId) -> None:
        super().__init__(app)
        self._variant = variant
        self._day: str | None = None  # None for today, which only the server knows
        self._today = ""
        self._table: DailyTable | None = None

    @property
    def _entries(self) -> list[DailyEntry]:
        table = self._table
        if table is None:
            return []
        return table.players + ([table.own] if table.own and table.own not in table.players else [])

    async def fetch(self, after: str | None) -> None:
        self._table = None
        self._table = await (await self.login.ready()).daily_table(self._variant, self._day)
        if self._day is None:
            self._today = self._table.day

    def variant(self) -> str:
        return self._variant

    def title(self) -> list[Span]:
        return [("The daily deal", ""), (f"  on {self.login.where}", "dim")]

    def length(self) -> int:
        return len(self._entries)

    def row(self, index: int) -> list[Span]:
        entry = self._entries[index]
        is_me = self.is_me(entry.player)
        return [
            (f"{entry.rank:4}  ", "dim"),
            (pad("".join(words.marked(entry.name, entry.kind, 27)) + " (you)" * is_me, 34), "accent" * is_me),
            (f"{entry.home:4}{words.time(entry.home_ms if entry.home else None):>10}  ", "strong"),
            (words.status(entry.status), "good" if entry.status == "won" else "dim"),
        ]

    def draw(self, canvas: Canvas, area: Rect) -> None:
        heading = f"{words.game(self._variant).title}, {self._day or 'today'}"
        empty = "Nobody played it." if self._day else "Nobody has played it yet."
        area = area.centred(78, 40)
        if self._table and self._table.standing:
            area = area.below(canvas.paragraph(area.inset(2), daily_standing(self._table), "accent"))
        self.draw_list(canvas, area, heading, f"{'':40}home{'at':>10}", empty)

    def note(self) -> list[Span]:
        if self._day or self._table is None or self._table.own:
            return []
        return [("  One deal for everyone, each UTC day. Your first attempt goes on the table.", "")]

    def controls(self) -> list[Key]:
        played = self._table and self._table.own
        keys = [] if self._day else [Key("enter", "practise" if played else "play", self._play)]
        if self._entries:
            entry = self._entries[min(self.cursor.at, len(self._entries) - 1)]
            label = "replay" * bool(self._table and self._table.replays_open)
            keys.append(Key("v enter", label, partial(self.app.go.replay, entry.race, 0)))
            keys.append(Key("p", "profile", partial(self.app.go.profile, entry.player)))
        if self._table and (share := self._table.share):
            keys.append(Key("y", "share", partial(self.app.copy, self.login.with_site(share))))
        earlier, later = (self._table.earlier, self._table.later) if self._table else (None, None)
        return [
            *keys,
            Key("right l", "game", partial(self._turn, 1), "←→"),
            Key("left h", "", partial(self._turn, -1)),
            *[Key("[", "earlier", partial(self._turn_day, earlier))] * bool(earlier),
            *[Key("]", "later", partial(self._turn_day, later))] * bool(self._day),
            self.back_key(),
        ]

    def _play(self) -> None:
        self.close()
        self.app.go.play_daily(self._variant)

    def _turn(self, step: int) -> None:
        self._variant = words.next_game(self._variant, step)
        self.opened()

    def _turn_day(self, day: str | None) -> None:
        self._day = None if day == self._today else day
        self.opened()
