"""One race: its racers, its clock and its standings. Times without `_at` count from the start.

A time is the store's clock, less whatever is not charged: an outage moves the start on for everyone, and lag
credit moves it on for one racer.
"""

import math
from bisect import bisect_left
from collections.abc import Collection, Sequence
from itertools import product
from typing import TypeVar

from msgspec.structs import replace

from impatience_protocol.notation import DRAW, commitment
from impatience_protocol.replay import Placing, Replay, Run
from impatience_protocol.views import Result, Standing, Status
from impatience_server.engine.rules.attempt import Attempt
from impatience_server.engine.rules.board import deal
from impatience_server.engine.rules.variants import VARIANTS
from impatience_server.room import stakes
from impatience_server.room.events import Deal, EarlierTry, Ended, Lobby, Member, Moved
from impatience_server.room.pace import LEAST_COMMANDS, Command, is_faster

LOST = "The server's store failed and lost some of the race, so it counts for nothing."

Placed = TypeVar("Placed", Standing, Placing)


class Racer:
    __slots__ = (
        "attempt", "credit_ms", "credited", "ended_ms", "home_credit_ms", "lag_ms", "member", "n", "seat",
        "status", "steps", "swept", "timeline", "times_ms",
    )  # fmt: skip

    def __init__(self, seat: int, member: Member, attempt: Attempt) -> None:
        self.seat = seat
        self.member = member
        self.attempt = attempt
        self.status: Status = "playing"
        self.n = 0
        self.steps: list[str] = []
        self.times_ms: list[int] = []
        self.timeline: list[int] = []  # when each card first went home: its length is the score
        self.ended_ms = 0  # by the race's clock, with no credit
        self.credit_ms = self.home_credit_ms = 0  # so far, and when the last card went home
        self.lag_ms = 0  # the credit that the last command earned, if the racer waits that long
        self.credited: tuple[str, ...] = ()  # cards, each of which earns credit once
        self.swept: tuple[int, ...] = ()  # the indexes of steps that came in one command with the step before

    def take(self, step: str, elapsed_ms: int) -> None:
        self.attempt.take(step)
        self.steps.append(step)
        self.times_ms.append(elapsed_ms)
        if sum(self.attempt.board.home) > len(self.timeline):
            self.timeline.append(elapsed_ms)
            self.home_credit_ms = self.credit_ms

    def commands(self) -> list[Command]:
        swept = set(self.swept)
        steps = enumerate(zip(self.steps, self.times_ms, strict=True))
        return [Command(*step) for index, step in steps if index not in swept]

    @property
    def moves(self) -> int:
        return len(self.steps)

    @property
    def home_ms(self) -> int:
        return self.timeline[-1] if self.timeline else 0


class EarlierRacer(Racer):
    """Someone who has raced this deal already. The clock brings their cards home, and they take no steps."""

    __slots__ = ("run",)

    def __init__(self, seat: int, run: EarlierTry, attempt: Attempt) -> None:
        super().__init__(seat, Member(run.player, run.name, run.kind), attempt)
        self.run = run
        self.home_credit_ms = run.credit_ms

    @property
    def moves(self) -> int:
        return self.run.moves

    @property
    def next_ms(self) -> int:
        """When their next card goes home, or else when they end."""
        return next(iter(self.run.timeline[len(self.timeline) :]), self.run.ended_ms)

    def run_until(self, elapsed_ms: float) -> None:
        self.timeline += [ms for ms in self.run.timeline[len(self.timeline) :] if ms <= elapsed_ms]
        if self.run.ended_ms <= elapsed_ms:
            self.status, self.ended_ms = self.run.status, self.run.ended_ms


def places(timelines: Sequence[Sequence[int]]) -> list[int]:
    """More cards home ranks higher, then reaching that count first. Ties share a place."""
    scores = [(-len(timeline), timeline[-1] if timeline else 0) for timeline in timelines]
    order = sorted(scores)
    return [bisect_left(order, score) + 1 for score in scores]


def closed_up(standings: Sequence[Placed], last: Collection[int] = ()) -> list[Placed]:
    """The standings, with their places counted among themselves, and the `last` seats behind the rest."""
    order = sorted((one.seat in last, one.place) for one in standings)
    moved = [replace(one, place=bisect_left(order, (one.seat in last, one.place)) + 1) for one in standings]
    return sorted(moved, key=lambda one: one.place)


def winner(standings: Sequence[Standing | Placing]) -> int | None:
    """The seat that came first alone, with a card home and a rival to beat."""
    firsts = [standing for standing in standings if standing.place == 1]
    return firsts[0].seat if len(firsts) == 1 < len(standings) and firsts[0].home else None


class Race:
    def __init__(self, dealt: Deal, lobby: Lobby, at_ms: int) -> None:
        self.id = dealt.race
        self.room = lobby.code
        self.deal = dealt
        self.commitment = commitment(dealt.seed)
        self.settings = settings = lobby.settings
        self.policy = lobby.policy
        self.opening = deal(VARIANTS[settings.variant], dealt.seed)
        self.racers = [Racer(seat, member, self.new_attempt()) for seat, member in enumerate(lobby.racers)]
        for racer, step in product(self.racers, self.policy.lead_in):
            racer.take(step, 0)
        seats = enumerate(dealt.earlier, len(self.racers))
        self.earlier = [EarlierRacer(seat, run, self.new_attempt()) for seat, run in seats]
        self.field: list[Racer] = [*self.racers, *self.earlier]  # all whose progress is shown
        self.timelines = [racer.timeline for racer in self.field]
        self.mode = self.policy.mode_for([member.kind for member in lobby.racers])
        self.by_player = {racer.member.player: racer for racer in self.racers}
        self.starts_at_ms = max(dealt.starts_at_ms or at_ms + round(settings.countdown_s * 1000), at_ms)
        self.limit_ms = round(settings.time_limit_s * 1000)
        self.outage_ms = 0  # with the cards showing
        self.started = False
        self.over = False
        self.called_off = self.was_lost = False
        self._checks_first_moves = 0 < self.policy.first_move_ms < self.limit_ms
        self.was_stopped = False
        if len(self.racers) < self.policy.fewest:
            self.called_off = True
            self.stop(at_ms)

    def new_attempt(self) -> Attempt:
        return Attempt(self.opening, undo=self.settings.undo, retries=self.settings.retries)

    def playing(self) -> list[Racer]:
        return [racer for racer in self.racers if racer.status == "playing"]

    @property
    def sets_best_times(self) -> bool:
        """False if boards are shown live, since a racer could then learn cards by watching."""
        return self.settings.watching != "live" or self.deal.shared or self.deal.sealed_until_ms > 0

    @property
    def is_rated(self) -> bool:
        return self.policy.rated and not self.called_off and len(self.field) > 1

    @property
    def ended_at_ms(self) -> int:
        return self.starts_at_ms + max(racer.ended_ms for racer in self.racers)

    @property
    def first_move_at_ms(self) -> int | None:
        return self.starts_at_ms + self.policy.first_move_ms if self._checks_first_moves else None

    @property
    def next_moment_at_ms(self) -> int:
        """When time alone next changes a race that is not over."""
        running = (self.starts_at_ms + racer.next_ms for racer in self.earlier if racer.status == "playing")
        return min([self._deadline_at_ms, *running])

    @property
    def _deadline_at_ms(self) -> int:
        if not self.started:
            return self.starts_at_ms
        return self.starts_at_ms + (self.policy.first_move_ms if self._checks_first_moves else self.limit_ms)

    def excuse(self, outage_ms: int) -> None:
        self.starts_at_ms += outage_ms
        self.outage_ms += outage_ms if self.started else 0
        if self.deal.sealed_until_ms:  # nobody plays on once the seed is out, however long the outage was
            self.limit_ms = max(min(self.limit_ms, self.deal.sealed_until_ms - self.starts_at_ms), 0)

    def pass_time(self, at_ms: int) -> bool:
        """Whether the race changed for all to see."""
        changed = False
        while not self.over and at_ms >= self._deadline_at_ms:
            changed = True
            if not self.started:
                self.started = True
            elif self._checks_first_moves:
                self._checks_first_moves = False
                self.called_off = bool(self.no_shows("playing"))
                if self.called_off:
                    self._time_out(self.policy.first_move_ms)
            else:
                self._time_out(self.limit_ms)
        for racer in self.earlier:
            racer.run_until(at_ms - self.starts_at_ms)
        return changed

    def stop(self, at_ms: int) -> None:
        self.starts_at_ms = min(self.starts_at_ms, at_ms)
        self.limit_ms = at_ms - self.starts_at_ms
        self.started = self.was_stopped = True
        self._checks_first_moves = False
        self._time_out(self.limit_ms)

    def lose(self, at_ms: int) -> None:
        """Calls the race off, since moves that were answered have been lost."""
        self.called_off = self.was_lost = self.was_stopped = True
        if not self.over:
            self.stop(at_ms)

    def no_shows(self, status: Status = "timed-out") -> list[Racer]:
        return [racer for racer in self.racers if racer.status == status and not racer.steps]

    def apply(self, event: Moved | Ended, at_ms: int) -> bool:
        """Takes the event of a racer who is playing. Returns whether the race changed for all to see."""
        racer, limit_ms = self.racers[event.seat], self.limit_ms
        elapsed_ms = max(at_ms - self.starts_at_ms, 0) if event.elapsed_ms is None else event.elapsed_ms
        if isinstance(event, Moved):
            self._move(racer, event, elapsed_ms)
        else:
            self._end(racer, event.status, min(elapsed_ms, limit_ms))
        return self.over or self.limit_ms != limit_ms

    def _move(self, racer: Racer, moved: Moved, elapsed_ms: int) -> None:
        if racer.lag_ms:
            waited_ms = elapsed_ms - racer.credit_ms - racer.times_ms[-1]
            racer.credit_ms += min(racer.lag_ms, waited_ms)
        racer.lag_ms = moved.lag_ms * len(moved.turned)
        racer.credited += moved.turned
        racer.n += 1
        if len(moved.steps) > 1:
            racer.swept += tuple(range(len(racer.steps) + 1, len(racer.steps) + len(moved.steps)))
        for step in moved.steps:
            racer.take(step, elapsed_ms - racer.credit_ms)
        if len(racer.timeline) == 52:
            if not racer.member.is_played_by_server:
                self.limit_ms = min(self.limit_ms, elapsed_ms + round(self.settings.grace_s * 1000))
            self._end(racer, "won", elapsed_ms)
        elif moved.stuck:
            self._end(racer, "stuck", elapsed_ms)

    def is_held(self, racer: Racer) -> bool:
        """A late move after the last card went home does not make up for the pace until then."""
        if not (self.policy.least_pace_ms and racer.member.kind == "person"):
            return False
        commands = racer.commands()
        scoring = [command for command in commands if command.elapsed_ms <= racer.home_ms]
        return any(self._is_faster(racer, part, self.policy.least_pace_ms) for part in (commands, scoring))

    def is_doubtful(self, racer: Racer) -> bool:
        """Near the pace that is held, or at it for a start."""
        if not ((pace_ms := self.policy.least_pace_ms) and racer.member.kind == "person"):
            return False
        commands = racer.commands()
        start = commands[:LEAST_COMMANDS]
        return self._is_faster(racer, commands, 2 * pace_ms) or self._is_faster(racer, start, pace_ms)

    def idle_seats(self) -> list[int]:
        """Those who barely played. Someone who is stuck has played all that there was."""
        return [
            racer.seat
            for racer in self.racers
            if racer.status != "stuck" and len(set(racer.steps) - {DRAW}) < self.policy.least_moves
        ]

    def forfeit(self) -> Racer | None:
        """Whoever quit a rated race with nothing home, before their rival's absence called it off."""
        if self.was_lost or not (self.called_off and self.policy.least_moves):
            return None
        return next((r for r in self.racers if r.status == "resigned" and not r.timeline), None)

    def result(self) -> Result:
        standings = [
            Standing(
                seat=racer.seat,
                player=racer.member.player,
                name=racer.member.name,
                kind=racer.member.kind,
                place=place,
                home=len(racer.timeline),
                home_ms=racer.home_ms,
                status=racer.status,
                moves=racer.moves,
                timeline=racer.timeline,
                credit_ms=racer.home_credit_ms,
                held=self.is_held(racer),
            )
            for racer, place in zip(self.field, places(self.timelines), strict=True)
        ]
        standings.sort(key=lambda standing: standing.place)
        self._add_notes(standings)
        return Result(
            race=self.id,
            variant=self.settings.variant,
            commitment=self.commitment,
            seed=None if self.deal.sealed_until_ms else self.deal.seed,
            standings=standings,
            rated=self.is_rated,
            called_off=self.called_off,
            winner=None if self.called_off else winner(standings),
            outage_ms=self.outage_ms,
            why_off=self._why_off() if self.called_off else None,
            mode=self.mode,
            reason=self._reason(),
            lead_in=len(self.policy.lead_in),
        )

    def replay(self) -> Replay:
        """The race of those who were in the room. Earlier tries have replays of their own."""
        own_places = places([racer.timeline for racer in self.racers])
        return Replay(
            race=self.id,
            variant=self.settings.variant,
            seed=self.deal.seed,
            commitment=self.commitment,
            undo=self.settings.undo,
            retries=self.settings.retries,
            started_at_ms=self.starts_at_ms,
            racers=[Run(r.member.name, r.member.kind, r.steps, r.times_ms) for r in self.racers],
            standings=[
                Placing(s.seat, s.name, own_places[s.seat], s.home, s.home_ms, s.status, s.credit_ms)
                for s in self.result().standings
                if s.seat < len(self.racers)
            ],
            lead_in=len(self.policy.lead_in),
        )

    def _is_faster(self, racer: Racer, commands: list[Command], pace_ms: int) -> bool:
        uncharged_ms = self.outage_ms + racer.credit_ms
        return is_faster(commands, uncharged_ms, pace_ms, solved=len(racer.timeline) == 52)

    def _add_notes(self, standings: list[Standing]) -> None:
        held, forfeit = [standing.seat for standing in standings if standing.held], self.forfeit()
        at_stake = stakes.stakes(standings, held, self.idle_seats()) if self.is_rated else {}
        for standing in standings:
            usual = stakes.note(standing, at_stake.get(standing.seat), in_event=bool(self.policy.part_of))
            standing.note = stakes.FORFEIT if forfeit and forfeit.seat == standing.seat else usual

    def _reason(self) -> str:
        if self.called_off:
            return "called off"
        if self.was_stopped:
            return "stopped"
        # Someone who is given up for absent times out too, but before the limit.
        cut_off = any(
            racer.status == "timed-out" and racer.ended_ms >= self.limit_ms for racer in self.racers
        )
        return "time" if cut_off else "finished"

    def _why_off(self) -> str:
        if self.was_lost:
            return LOST
        if len(self.racers) < self.policy.fewest:
            return "No rival said ready in time."
        names = " and ".join(racer.member.name for racer in self.no_shows())
        return f"{names} made no move in the first {self.policy.first_move_ms // 1000} s."

    def _time_out(self, elapsed_ms: int) -> None:
        for racer in self.playing():
            self._end(racer, "timed-out", elapsed_ms)

    def _end(self, racer: Racer, status: Status, elapsed_ms: int) -> None:
        racer.status, racer.ended_ms = status, elapsed_ms
        self.over = not self.playing()
        if self.over:
            for earlier in self.earlier:
                earlier.run_until(math.inf)
