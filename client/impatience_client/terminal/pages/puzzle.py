"""One puzzle after another: a board, the choices on it, and the reason once one is made."""

from impatience_client import Refused
from impatience_client.terminal.ui import words
from impatience_client.terminal.ui.canvas import Canvas, Rect, Span
from impatience_client.terminal.ui.lookups import once_available
from impatience_client.terminal.ui.page import Cursor, Key, Page, Shell
from impatience_client.terminal.ui.racers import with_side_panel
from impatience_client.terminal.ui.table import Marks, draw_table, has_reserve
from impatience_protocol.boards import VariantId
from impatience_protocol.puzzles import Puzzle, PuzzleVerdict
from impatience_protocol.text import plain


class PuzzlePage(Page):
    def __init__(self, app: Shell, variant: VariantId) -> None:
        super().__init__(app)
        self._variant = variant
        self._puzzle: Puzzle | None = None
        self._verdict: PuzzleVerdict | None = None
        self._instead = ""
        self._is_asking = False
        self._cursor = Cursor()

    def opened(self) -> None:
        self._puzzle, self._verdict, self._cursor = None, None, Cursor()
        self._instead, self._is_asking = "Finding a puzzle…", True
        self.start(self._fetch())

    def variant(self) -> str:
        return self._variant

    def title(self) -> list[Span]:
        own = self._puzzle.own if self._puzzle else 0
        whose = f"  from your own games, {own} waiting" if own else ""
        return [(words.game(self._variant).title, ""), (f"  puzzle{whose}", "dim")]

    def draw(self, canvas: Canvas, area: Rect) -> None:
        puzzle, verdict = self._puzzle, self._verdict
        if puzzle is None:
            canvas.paragraph(area.inset(2, 1), self._instead, "dim")
            return
        table, panel = with_side_panel(canvas, area)
        marks = Marks(keys=False)
        marks.move(
            (verdict.good[0] if verdict else puzzle.choices[self._cursor.at].move).split()[0], "hinted"
        )
        draw_table(
            canvas, table.split(1)[1], puzzle.board, marks, reserve=has_reserve(self._variant, puzzle.board)
        )
        if verdict:
            canvas.line(
                panel, [("Right!", "good strong") if verdict.correct else ("Not that one.", "bad strong")]
            )
            canvas.paragraph(panel.below(panel.y + 1), plain(verdict.text))
        else:
            canvas.line(panel, [("Which is best?", "accent")])
            rows = [[(" ".join(map(words.keyed, choice.move.split())), "")] for choice in puzzle.choices]
            self._cursor.draw(canvas, panel.below(panel.y + 2), rows)

    def note(self) -> list[Span]:
        if self._puzzle is None:
            return []
        if self._verdict is None:
            return [(plain(self._puzzle.choices[self._cursor.at].text), "")]
        best = next(choice for choice in self._puzzle.choices if choice.move == self._verdict.good[0])
        return [("Best: ", "accent"), (plain(best.text), "")]

    def controls(self) -> list[Key]:
        if self._is_asking:
            return [self.back_key()]
        if self._puzzle and not self._verdict:
            return [Key("enter", "play it", self._choose), Key("", "choose", None, "↑↓"), self.back_key()]
        return [Key("n", "next puzzle", self.opened), self.back_key()]

    def other_key(self, key: str) -> None:
        if self._puzzle and not self._is_asking:
            self._cursor.move(key, len(self._puzzle.choices))

    def _show_instead(self, text: str) -> None:
        self._instead = text

    def _choose(self) -> None:
        if self._puzzle:
            self._is_asking = True
            self.start(self._answer(self._puzzle, self._puzzle.choices[self._cursor.at].move))

    async def _fetch(self) -> None:
        try:
            player = await self.login.ready()
            self._puzzle = await once_available(lambda: player.puzzle(self._variant), self._show_instead)
        except Refused as refusal:
            self._instead = refusal.message
        finally:
            self._is_asking = False

    async def _answer(self, puzzle: Puzzle, move: str) -> None:
        try:
            self._verdict = await (await self.login.ready()).answer_puzzle(puzzle, move)
        finally:
            self._is_asking = False
