"""What a room needs done that no player asks for. Each event is a function of the log and the time, so any
node may append it, and the store lets one through.
"""

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from impatience_protocol.requests import MAX_STEPS
from impatience_server.engine.bots.tempers import next_move, pause_ms
from impatience_server.room import events
from impatience_server.room.decide import leaving, moved
from impatience_server.room.events import CLOCK_LANE, ROOM_LANE, Event
from impatience_server.room.race import Race, Racer
from impatience_server.room.state import RoomState

AWAY_MS = 60_000
IDLE_RACER_MS = 60_000  # in a room that waits for nobody
LOBBY_EVENTS = 500  # a log that grows longer between races is started afresh


class DueEvent(NamedTuple):
    due_at_ms: float
    lane: str
    event: Event | None  # None: the next step of this lane's bot or ghost, which is worked out when due


def due_events(room: RoomState, away_since_ms: Mapping[str, float]) -> Iterator[DueEvent]:
    if (moment := room.next_moment_at_ms) is None:
        return
    yield DueEvent(moment, CLOCK_LANE, events.Ticked())
    race = room.live_race
    if race is None:
        for player, since_ms in away_since_ms.items() if not room.lobby.policy.wait_ms else ():
            yield DueEvent(since_ms + AWAY_MS, ROOM_LANE, leaving(room, player, away_since_ms))
    elif race.started and race.policy.wait_ms:
        playing = race.playing()
        due_at_ms = max(_given_up_at_ms(race, racer, away_since_ms) for racer in playing)
        for racer in playing:
            yield DueEvent(due_at_ms, racer.member.player, events.Ended(racer.seat, "timed-out"))
    elif race.started:
        playing = race.playing()
        # Nobody waits for bots alone. Their steps count at their scheduled times, so the result is the same.
        hurry = all(racer.member.is_played_by_server for racer in playing)
        for racer in playing:
            player = racer.member.player
            if racer.member.is_played_by_server:
                yield DueEvent(0 if hurry else race.starts_at_ms + _scheduled_ms(race, racer), player, None)
            elif len(playing) == 1 and player in away_since_ms and len(away_since_ms) < len(room.people()):
                # Absence ends a race only for the sake of someone who is there, waiting for the result.
                yield DueEvent(away_since_ms[player] + AWAY_MS, player, events.Ended(racer.seat, "timed-out"))


def due_event(room: RoomState, lane: str, away_since_ms: Mapping[str, float], now_ms: float) -> Event | None:
    for due in due_events(room, away_since_ms):
        if due.lane == lane and due.due_at_ms <= now_ms:
            if due.event is None and room.race:
                return _next_step(room.race, room.race.by_player[lane])
            return due.event
    return None


def fresh_start(room: RoomState) -> Event | None:
    is_long = room.events > LOBBY_EVENTS and room.phase in ("lobby", "finished")
    return events.Opened(room.lobby) if is_long and not room.confirm_by_ms else None


def _given_up_at_ms(race: Race, racer: Racer, away_since_ms: Mapping[str, float]) -> float:
    """When the others need no longer wait for a racer who has stopped moving, or is away."""
    moved_at_ms = race.starts_at_ms + racer.credit_ms + (racer.times_ms[-1] if racer.times_ms else 0)
    away_at_ms = away_since_ms.get(racer.member.player, math.inf)
    return min(moved_at_ms + IDLE_RACER_MS, max(away_at_ms, moved_at_ms) + min(race.policy.wait_ms, AWAY_MS))


def _scheduled_ms(race: Race, racer: Racer) -> int:
    """When a bot or a ghost takes its next step. It counts as then, whenever a node appends it."""
    member, step = racer.member, len(racer.steps)
    last_ms = racer.times_ms[-1] if step else 0
    if member.ghost:
        times_ms = member.ghost.run.times_ms
        return times_ms[step] if step < len(times_ms) else last_ms
    return last_ms + pause_ms(member.strength or "steady", _salt(race, racer), step)


def _salt(race: Race, racer: Racer) -> str:
    return f"{race.id}:{racer.seat}"


def _next_step(race: Race, racer: Racer) -> Event:
    member, taken, elapsed_ms = racer.member, len(racer.steps), _scheduled_ms(race, racer)
    if elapsed_ms >= race.limit_ms or taken >= MAX_STEPS:
        return events.Ended(racer.seat, "timed-out", elapsed_ms)
    if member.ghost:
        steps = member.ghost.run.moves[taken : taken + 1]
    else:
        board = racer.attempt.board
        move = next_move(board.variant, board.view(), member.strength or "steady", _salt(race, racer))
        steps = racer.attempt.steps_for(move) if move else []
    if not steps:
        return events.Ended(racer.seat, member.ghost.status if member.ghost else "resigned", elapsed_ms)
    event = moved(race, racer, steps)
    event.elapsed_ms = elapsed_ms
    return event
