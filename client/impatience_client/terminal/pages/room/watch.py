"""A spectator's view: the standings, the boards side by side or one racer's, and a feed of what happens."""

from functools import partial
from typing import Literal, cast

from impatience_client.terminal.pages.room.chat import draw_log, said
from impatience_client.terminal.pages.room.countdown import draw_countdown
from impatience_client.terminal.pages.room.overview import draw_overview
from impatience_client.terminal.pages.room.scene import Scene, Stage
from impatience_client.terminal.ui import table, words
from impatience_client.terminal.ui.canvas import Canvas, Rect, Span
from impatience_client.terminal.ui.chart import Climb, draw_chart, ink_of
from impatience_client.terminal.ui.page import Key
from impatience_client.terminal.ui.racers import draw_racers, racers_in, split_off_panel, with_side_panel
from impatience_protocol.boards import VariantId
from impatience_protocol.notation import FACE_DOWN
from impatience_protocol.text import plain
from impatience_protocol.views import RaceView, SeatBoard

Following = int | Literal["fitting", "standings", "all", "leader"]

_FEED_ROWS = 4
_MODES = {"live": "live", "delayed": "no spoilers", "progress": "cards home only"}


class WatchScene(Scene):
    """At first it shows what is `fitting`: all the boards if there is room, or else the standings."""

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self._following: Following = "fitting"

    def title(self) -> list[Span]:
        mode = _MODES.get(self.view.settings.watching, "")
        return [(words.game(self.variant()).title, ""), *self.race_clock(), (f"  watching: {mode}", "dim")]

    def draw(self, canvas: Canvas, area: Rect) -> None:
        view, race = self.view, self.view.race
        if race is None:
            return
        rivals, boards = racers_in(view, self.elapsed_ms(race)), self._shown(race)
        chat = [said(line) for line in view.chat[-20:]]
        table_area, _ = split_off_panel(area)
        fitting = ((table_area.width - 1) // table.MIN_WIDTH) * (area.height // (table.MIN_HEIGHT + 1))
        if boards and (
            self._following == "standings" or (self._following == "fitting" and len(boards) > fitting)
        ):
            above = area._replace(height=area.height - _FEED_ROWS)
            rest = area.below(draw_overview(canvas, above, rivals, self._boards(), self._follow))
            canvas.fill(rest, "panel")
            feed, talk = rest.inset(1).split(rest.width * 3 // 5 if chat else rest.width - 2)
            draw_log(canvas, feed, self._feed())
            return draw_log(canvas, talk.split(1)[1], chat)
        room, panel = with_side_panel(canvas, area)
        followed = boards[0].seat if len(boards) == 1 else view.seat
        rest = panel.below(draw_racers(canvas, panel, rivals, followed, self._follow))
        feed = rest._replace(height=rest.height // 2 if chat else rest.height)
        draw_log(canvas, feed, self._feed())
        draw_log(canvas, rest.below(feed.bottom + 1), chat)
        if view.phase == "countdown":
            draw_countdown(canvas, room, race.variant, race.starts_at_ms - self.room.now_ms)
        elif boards:
            self._draw_boards(canvas, room, race, boards)
        else:
            self._draw_progress(canvas, room.inset(2, 1), race)

    def note(self) -> list[Span]:
        view = self.view
        if view.waiting and view.waiting.reason == "round":
            return [(self.awaited(), "accent")]
        if chat := self.fresh_chat():
            return chat
        if verdict := view.verdict:
            return [(f"{plain(verdict.headline)}. ", "accent"), (plain(verdict.detail), "")]
        if cup := self.cup:
            return [(f"{words.tournament_title(cup.view.settings)}: {plain(cup.view.text)}", "")]
        if self.me:
            return [("You have a seat for the next race." * (not self.me.seatless), "")]
        if "wait" in self.room.can:
            return [("This race has begun. Press enter to take a seat for the next.", "")]
        return [(self.room.no_seat or "", "")] * (view.code != view.watch_code)

    def controls(self) -> list[Key]:
        wait = partial(self.stage.player.join, self.view.code, wait=True)
        return [
            *[Key("enter", "take a seat", wait)] * ("wait" in self.room.can),
            *[Key("m", "next match", self._next_match)]
            * (self.view.mode == "rated" and self.view.seat is not None),
            Key("c", "coach" if self.view.n else "", partial(self.app.go.own_review, self.room)),
            # A racer's sweep, typed ahead, may land here, where it does no harm.
            Key("s", "standings", partial(self._follow, "standings")),
            Key("a", "boards", partial(self._follow, "all")),
            Key("l", "leader", partial(self._follow, "leader")),
            Key("right down tab", "racer", partial(self._turn, 1), "←→"),
            Key("left up shift+tab", "", partial(self._turn, -1)),
            self.talk_key(),
            self.people_key(),
            self.audience_key(),
            self.leave_key(),
        ]

    def _next_match(self) -> None:
        self.app.act(self.stage.depart)
        self.app.go.quick_match(cast(VariantId, self.variant()))

    def _feed(self) -> list[list[Span]]:
        return [
            [(f"{words.clock(moment.at_ms)} ", "dim"), (plain(moment.text), "good" * (moment.kind == "won"))]
            for moment in sorted(self.view.feed[-40:], key=lambda moment: moment.at_ms)
        ]

    def _boards(self) -> dict[int, SeatBoard]:
        view = self.view
        boards = {seen.seat: seen for seen in view.boards}
        if view.seat is not None and view.board:
            hidden = sum(pile.count(FACE_DOWN) for pile in view.board.piles)
            boards[view.seat] = SeatBoard(view.seat, view.board, None, face_down=hidden)
        return boards

    def _shown(self, race: RaceView) -> list[SeatBoard]:
        """Leaders first, since there may not be room for all."""
        boards = self._boards()
        ranked = sorted(boards.values(), key=lambda seen: (race.racers[seen.seat].place, seen.seat))
        if isinstance(self._following, int):
            return [boards[self._following]] if self._following in boards else []
        return ranked[:1] if self._following == "leader" else ranked

    def _follow(self, whom: Following) -> None:
        self._following = whom

    def _turn(self, step: int) -> None:
        if self.view.race:
            now = self._following if isinstance(self._following, int) else -(step > 0)
            self._following = (now + step) % len(self.view.race.racers)

    def _draw_boards(self, canvas: Canvas, area: Rect, race: RaceView, boards: list[SeatBoard]) -> None:
        area = area.split(1)[1]
        across = min(len(boards), area.width // table.MIN_WIDTH)
        down = min(-(-len(boards) // across), area.height // (table.MIN_HEIGHT + 1))
        across = min(across, -(-len(boards) // down))
        width, height = area.width // across, area.height // down
        for index, seen in enumerate(sorted(boards[: across * down], key=lambda seen: seen.seat)):
            cell = Rect(area.x + index % across * width, area.y + index // across * height, width, height)
            racer = race.racers[seen.seat]
            head = Rect(cell.x, cell.y, cell.width - 1)
            state = words.status(racer.status) or words.keyed(seen.last_move or "")
            if seen.behind_since_ms is not None:
                state = words.behind(self.elapsed_ms(race) - seen.behind_since_ms)
            canvas.fill(head, "panel")
            name, mark = words.marked(racer.name, racer.kind, head.width - 3 - max(9, len(state)))
            canvas.line(head.inset(1), [(name, "strong"), (mark, "dim")])
            canvas.flush_right(head.inset(1), state, "dim")
            reserve = table.has_reserve(race.variant, seen.board)
            table.draw_table(
                canvas, cell.below(cell.y + 1), seen.board, table.Marks(keys=False), reserve=reserve
            )
            canvas.target(cell, partial(self._follow, seen.seat if len(boards) > 1 else "fitting"))

    def _draw_progress(self, canvas: Canvas, area: Rect, race: RaceView) -> None:
        why = f"In this room, {words.WATCHING['progress']}."
        if self.view.settings.watching != "progress":
            why = "The boards stay hidden while others may yet play this deal."
        y = canvas.paragraph(area, why, "dim")
        ranked = sorted(enumerate(race.racers), key=lambda entry: entry[1].place)
        climbs = [Climb(ink_of(seat), racer.name, racer.timeline) for seat, racer in ranked]
        draw_chart(canvas, area.below(y + 1), climbs, max(1000, self.elapsed_ms(race)))
