"""The best players of a game, by rating or by time."""

from functools import partial
from typing import Literal

from impatience_client.terminal.ui import words
from impatience_client.terminal.ui.canvas import Canvas, Rect, Span, pad
from impatience_client.terminal.ui.listing import ListPage
from impatience_client.terminal.ui.page import Key, Shell
from impatience_protocol.boards import VariantId
from impatience_protocol.players import Leader

Order = Literal["rating", "time", "week"]
_ORDERS: dict[Order, str] = {"rating": "by rating", "time": "by time", "week": "this week"}


class LeaderboardPage(ListPage):
    def __init__(self, app: Shell, variant: VariantId) -> None:
        super().__init__(app)
        self._variant = variant
        self._by: Order = "rating"
        self._leaders: list[Leader] = []
        self._own: Leader | None = None

    async def fetch(self, after: str | None) -> str | None:
        if after is None:
            self._leaders, self._own = [], None
        page = await (await self.login.ready()).leaderboard(self._variant, self._by, after)
        self._leaders += page.players
        self._own = page.own
        return page.next

    @property
    def _next_order(self) -> Order:
        orders = list(_ORDERS)
        return orders[(orders.index(self._by) + 1) % len(orders)]

    def variant(self) -> str:
        return self._variant

    def title(self) -> list[Span]:
        return [("Leaderboards", ""), (f"  on {self.login.where}", "dim")]

    def length(self) -> int:
        return len(self._leaders)

    def row(self, index: int) -> list[Span]:
        leader = self._leaders[index]
        is_me = self.is_me(leader.player)
        return [
            (f"{leader.rank:4}  ", "dim"),
            (pad(leader.name + " ✓" * leader.claimed + " (you)" * is_me, 32), "accent" * is_me),
            (f"{words.rating(leader.rating, leader.provisional):>6}", "strong"),
            (f"{leader.races:7}{leader.wins:7}{words.time(leader.best_ms):>13}", ""),
        ]

    def draw(self, canvas: Canvas, area: Rect) -> None:
        heading = f"{words.game(self._variant).title}, {_ORDERS[self._by]}"
        columns = f"{'':37}{'rating':>6}{'races':>8}{'wins':>7}{'fastest':>13}"
        self.draw_list(
            canvas,
            area.centred(78, 40),
            heading,
            columns,
            "Nobody yet. Quick matches are rated, and time trials are timed.",
        )

    def note(self) -> list[Span]:
        own = f"  You are {words.ordinal(self._own.rank)}.  " if self._own else ""
        return [(own, "accent"), ("  ? provisional rating    ✓ claimed name", "dim")]

    def controls(self) -> list[Key]:
        keys = [
            Key("right l", "game", partial(self._turn, 1), "←→"),
            Key("left h", "", partial(self._turn, -1)),
            Key("tab", _ORDERS[self._next_order], self._reorder),
        ]
        if self._leaders:
            leader = self._leaders[min(self.cursor.at, len(self._leaders) - 1)]
            keys.append(Key("enter v", "profile", partial(self.app.go.profile, leader.player)))
            if leader.best_race:
                keys.append(Key("g", "race their best", partial(self.app.go.ghost, leader.best_race, None)))
        return [*keys, self.back_key()]

    def _turn(self, step: int) -> None:
        self._variant = words.next_game(self._variant, step)
        self.opened()

    def _reorder(self) -> None:
        self._by = self._next_order
        self.opened()
