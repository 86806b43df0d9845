"""After a race: standings, the chart, the check of the seed, the review, and a rematch."""

from functools import partial
from typing import cast

from impatience_client import Refused
from impatience_client.terminal.pages.room.scene import Scene, Stage
from impatience_client.terminal.pages.room.verdict import allowances, fairness, notes
from impatience_client.terminal.saving import save_replay
from impatience_client.terminal.ui import words
from impatience_client.terminal.ui.canvas import Canvas, Rect, Span, pad, width_of, wrap
from impatience_client.terminal.ui.chart import Climb, draw_chart, ink_of, sparkline
from impatience_client.terminal.ui.daily import daily_standing
from impatience_client.terminal.ui.lookups import once_available
from impatience_client.terminal.ui.page import Cursor, Key
from impatience_protocol.boards import Review, VariantId
from impatience_protocol.text import plain
from impatience_protocol.views import Result, Standing, Verdict

_NAME_WIDTH = 19
_LEAST_CHART_ROWS = 4


class ResultsScene(Scene):
    def __init__(self, stage: Stage, result: Result) -> None:
        super().__init__(stage)
        self.race = result.race
        self._last_result = result
        self._last_verdict = Verdict("Results", "")
        self._cursor = Cursor()
        self._cursor.at = result.standings.index(self._own) if self._own else 0
        self._review: Review | None = None
        self._finding = ""
        self._to_share = ""

    @property
    def _result(self) -> Result:
        """A room may tell of the result again, with the ratings."""
        if self.view.result and self.view.result.race == self.race:
            self._last_result = self.view.result
        return self._last_result

    @property
    def _verdict(self) -> Verdict:
        if self.view.verdict and self.view.result is self._result:
            self._last_verdict = self.view.verdict
        return self._last_verdict

    @property
    def _own(self) -> Standing | None:
        return next((entry for entry in self._result.standings if entry.player == self.stage.player.id), None)

    @property
    def _has_credit(self) -> bool:
        return any(entry.credit_ms for entry in self._result.standings)

    def variant(self) -> str:
        return self._result.variant

    def opened(self) -> None:
        own, result = self._own, self._result
        if own and own.status == "won" and self.login.settings.identity.new:
            self.login.settings.change_identity(new=False)
        if own and own.moves and result.seed and not (result.called_off or self._review):
            self.start(self._fetch_review())
        elif own and result.mode == "daily":
            self.start(self._fetch_daily_place())

    def title(self) -> list[Span]:
        return [(words.game(self._result.variant).title, ""), ("  results", "dim")]

    def draw(self, canvas: Canvas, area: Rect) -> None:
        result = self._result
        area = area.centred(min(area.width - 2, 110), 36)
        told = [(line, "") for line in wrap(plain(self._verdict.detail), area.width - 2) if line]
        told = [(plain(self._verdict.headline), "accent"), *told, (self.series_score(), "")]
        top = area.y + max(3, len(told))
        for y, (line, ink) in enumerate(told, top - len(told)):
            canvas.centre(area.below(y), line, ink)
        is_provisional = any(entry.rating and entry.rating.provisional for entry in result.standings)
        findings = [
            *((note, "accent") for note in notes(result, self._own, result.standings[self._cursor.at])),
            (allowances(result), "dim"),
            ("A rating with ? is provisional." * is_provisional, "dim"),
            fairness(result, self.stage.promised),
            (self._finding, "" if self._review or self._to_share else "dim"),
        ]
        lines = [(line, ink) for text, ink in findings if text for line in wrap(text, area.width - 4)]
        bottom = area.bottom - max(3, len(lines))
        for y, (line, ink) in enumerate(lines, bottom):
            canvas.put(area.x + 2, y, line, ink)

        end_ms = max(1000, *(entry.home_ms for entry in result.standings))
        rows = [self._row(entry, end_ms, area.width) for entry in result.standings]
        standings = Rect(area.x, top + 1, area.width, min(len(rows), max(2, (bottom - area.y) // 3)))
        heads = (
            f"{'':7}{'':{_NAME_WIDTH}}{'home':>5}{'at':>8}{'moves':>7}" + f"{'credit':>8}" * self._has_credit
        )
        canvas.put(area.x, top, heads, "dim")
        self._cursor.draw(canvas, standings, rows)
        pointed = result.standings[self._cursor.at]
        charted = [pointed, *(entry for entry in result.standings if entry is not pointed)]
        chart = Rect(area.x + 2, standings.bottom + 1, area.width - 3, bottom - standings.bottom - 2)
        if chart.height >= _LEAST_CHART_ROWS:
            draw_chart(
                canvas,
                chart,
                [Climb(self._ink(entry), entry.name, entry.timeline) for entry in charted],
                end_ms,
            )

    def note(self) -> list[Span]:
        view, me = self.view, self.me
        if cup := self.cup:
            state = words.tournament_state(cup.view, cup.now_ms)
            state = plain(cup.you.text) if cup.is_league else state
            return [(f"{state}  ", "accent"), *self.fresh_chat()]
        if reason := self.stage.player.error or self.room.removed:
            return [(reason.message, "dim")]
        if me and me.why_unready:
            return [(f"{plain(me.why_unready)} The lobby is on o.", "accent")]
        if chat := self.fresh_chat():
            return chat
        people = [member for member in view.members if member.kind in words.PEOPLE]
        if me and me.ready:
            return [(f"{self.awaited()} The lobby is on o.", "accent")]
        # The room's note is about the next race's terms, which a rematch agrees to.
        told = [plain(view.note)] if view.note and me else []
        if keen := ", ".join(member.name for member in people if member.ready):
            told.append(f"Ready for a rematch: {keen}")
        return [(" ".join(told), "accent")]

    def controls(self) -> list[Key]:
        """None of these moves a card, since keys typed ahead may outlast the race."""
        result, go = self._result, self.app.go
        variant = cast(VariantId, result.variant)
        keys = []
        if self.view.tournament:
            keys.append(Key("enter", "table", self.stage.depart))
        elif result.mode == "daily":
            keys.append(Key("p", "today's places", partial(go.daily, variant)))
            if self._to_share:
                keys.append(Key("y", "copy a line to share", partial(self.app.copy, self._to_share)))
        elif self.me and not self.me.seatless:
            again = "rematch" if len(result.standings) > 1 else "play again"
            keys.append(Key("n", f"{again}, unrated" if result.mode == "rated" else again, self._rematch))
        if result.mode == "bot" and self._own and self._own.seat == result.winner:
            keys.append(Key("b", "next rung", partial(go.race_bots, {"variant": variant}, "ladder")))
        if self._own and self._own.moves and not result.called_off:
            keys.append(Key("c", "coach", partial(go.own_review, self.room)))
        if result.seed and self._review and (before := self._review.moves_before) is not None:
            keys.append(Key("y", "try from here", partial(go.practise_from, variant, result.seed, before)))
        keys += self.learn_keys("l")
        if result.mode == "rated":
            keys.append(Key("m", "new match", self._match_again))
        if result.seed and not result.called_off:
            seat = result.standings[self._cursor.at].seat
            keys += [
                Key("v", "replay", partial(go.replay, self.race, seat)),
                Key("e", "save", self._save),
            ]
            if not result.lead_in:
                keys.append(Key("g", "ghost link", partial(go.challenge, self.race, seat)))
        keys += [*[Key("o", "lobby", self.stage.show_lobby)] * (not self.view.tournament), self.talk_key()]
        if (pointed := result.standings[self._cursor.at]).kind in words.PEOPLE:
            keys.append(Key("i", "profile", partial(go.profile, pointed.player)))
            if pointed is not self._own and not self.view.tournament:
                keys.append(Key("a", "challenge them", partial(go.challenge_friends, pointed.player)))
        return [*keys, self.people_key(), self.leave_key()]

    def other_key(self, key: str) -> None:
        self._cursor.move(key, len(self._result.standings))

    def _ink(self, entry: Standing) -> str:
        return ink_of(self._result.standings.index(entry))

    def _row(self, entry: Standing, end_ms: int, width: int) -> list[Span]:
        name, mark = words.marked(entry.name, entry.kind, _NAME_WIDTH)
        at = words.clock(entry.home_ms, tenths=True) if entry.home and not self._result.lead_in else "–"
        credit = f"{words.seconds(entry.credit_ms) if entry.credit_ms else '–':>8}" * self._has_credit
        tags = dict(enumerate(self._verdict.tags))
        status = "held" if entry.held else plain(tags.get(entry.seat, ""))
        spans = [
            (f"{words.ordinal(entry.place):5}", "strong"),
            (name, f"{self._ink(entry)} strong"),
            (pad(mark, _NAME_WIDTH - width_of(name)), "dim"),
            (f"{entry.home:5}", "strong"),
            (f"{at:>8}{entry.moves:7}{credit}  ", ""),
            (f"{status:10}", {"solved": "good", "held": "bad"}.get(status, "dim")),
        ]
        if entry.rating:
            return [*spans, words.rating_change(entry.rating)]
        most = self._result.standings[0].home
        return [
            *spans,
            (sparkline(entry.timeline, end_ms, most, min(24, width - 60 - len(credit))), self._ink(entry)),
        ]

    def _show_finding(self, text: str) -> None:
        self._finding = text

    async def _fetch_review(self) -> None:
        self._finding = "Reviewing your game…"
        try:
            self._review = await once_available(self.room.review, self._show_finding)
        except Refused as refusal:
            self._finding = f"No review: {refusal.message}"
        else:
            self._finding = plain(self._review.summary)

    async def _fetch_daily_place(self) -> None:
        ask = partial(self.stage.player.daily_table, cast(VariantId, self._result.variant), race=self.race)
        table = await once_available(ask, self._show_finding)
        self._finding = daily_standing(table)
        self._to_share = self.login.with_site(table.share) if table.share else ""

    async def _save(self) -> None:
        path = save_replay(await self.stage.player.replay(self.race))
        self.app.tell(f"Saved. Play it with: impatience replay {path}")

    async def _rematch(self) -> None:
        await self.room.ready()
        view = self.view
        everyone = all(member.ready for member in view.members)
        if (
            self.is_host
            and view.phase == "finished"
            and everyone
            and 1 < len(view.members) < view.settings.seats
        ):
            await self.room.start()

    def _match_again(self) -> None:
        self.app.act(self.stage.depart)
        self.app.go.quick_match(cast(VariantId, self._result.variant))
