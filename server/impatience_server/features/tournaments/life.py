"""A tournament's life: what its rooms, its director and the clock do to it.

    open ──started, or its time──▶ running ◀──▶ paused
                                      └──its format has decided──▶ finished      Any may turn to cancelled.

A match is called, gathers those who are ready, is raced and is scored. One that the live store loses is off,
and is called again. Every function here is safe to repeat, since a write may land though its reply is lost.
"""

from collections.abc import Collection, Iterable
from itertools import groupby
from typing import NamedTuple

from msgspec.structs import replace

from impatience_server.features.tournaments.formats import format_of
from impatience_server.features.tournaments.state import Match, Run, Status, Tournament
from impatience_server.live.store.buckets import DAY_MS
from impatience_server.records.players import FOR_GOOD
from impatience_server.records.race_record import RaceRecord

IDLE_MS = 7 * DAY_MS

# So that rooms that share a deal are all dealt before any starts: for every node to hear, and for each room.
_HEARING_MS, _DEALING_MS = 1000, 10
_STALE_CALL_MS = 3000  # at least. Rooms that opened longer ago have too little time left to say ready.


class Call(NamedTuple):
    """Rooms that have been opened, as the tournament stood `after` so many matches in that `round`."""

    round: int
    after: int
    at_ms: int
    epoch: str
    rooms: list[tuple[str, str, list[int]]]  # each one's code, watch-only code and entrants
    seed: str | None = None  # if they all race one deal at once


def has_field(cup: Tournament) -> bool:
    return format_of(cup).is_continuous or cup.is_league or sum(e.is_in for e in cup.entrants.values()) > 1


def due_at_ms(cup: Tournament) -> int | None:
    """When it next needs a director. With 0, it needs one all the time."""
    if cup.status == "running" and cup.is_league:
        return cup.ends_at_ms or cup.next_at_ms
    if cup.status == "running" or cup.matches:
        return 0
    if cup.is_over:
        return None
    starts_at_ms = cup.settings.starts_at_ms
    # Until that time, even with no field: a ban may end, which writes nothing to the tournament.
    if cup.status == "open" and starts_at_ms and (cup.loaded_at_ms < starts_at_ms or has_field(cup)):
        return starts_at_ms
    return _idle_at_ms(cup)


def is_due(cup: Tournament, now_ms: int) -> bool:
    """Whether `advance` has anything to do."""
    if cup.is_over:
        return False
    is_formats = _is_time_to_start(cup, now_ms) if cup.status == "open" else format_of(cup).is_due(now_ms)
    return is_formats or _waits_in_vain(cup) or now_ms >= _idle_at_ms(cup)


def advance(cup: Tournament, now_ms: int) -> None:
    """Does all that follows from the time, the races that have ended, and who can still come."""
    if cup.status == "open" and _is_time_to_start(cup, now_ms):
        begin(cup, now_ms)
    elif cup.status == "open" and _waits_in_vain(cup):
        end(cup, "cancelled", now_ms)
    elif _waits_in_vain(cup):
        resume(cup, now_ms)
    if cup.status in ("running", "paused"):
        for matches in _together(cup, cup.unscored()):
            if all(match.runs is not None for match in matches):
                _score(cup, matches, now_ms)
            elif not any(match.is_gathering or match.starts_at_ms for match in matches):
                _let_start(cup, matches, now_ms)
        if format_of(cup).advance(now_ms):
            end(cup, "finished", now_ms)
    if not cup.is_over and now_ms >= _idle_at_ms(cup):
        end(cup, "cancelled", now_ms)


def begin(cup: Tournament, now_ms: int) -> None:
    for entrant in list(cup.entrants.values()):
        if entrant.player is None:
            cup.drop(entrant)
    cup.status, cup.active_at_ms = "running", now_ms
    if cup.is_league:  # whose rounds are timed from its start
        cup.settings = replace(cup.settings, starts_at_ms=min(cup.settings.starts_at_ms or now_ms, now_ms))
    format_of(cup).begin(now_ms)


def resume(cup: Tournament, now_ms: int) -> None:
    paused_ms = now_ms - (cup.paused_at_ms or now_ms)
    cup.status, cup.paused_at_ms = "running", None
    cup.next_at_ms = cup.next_at_ms and cup.next_at_ms + paused_ms
    cup.ends_at_ms = cup.ends_at_ms and cup.ends_at_ms + paused_ms


def end(cup: Tournament, status: Status, now_ms: int) -> None:
    cup.status, cup.ended_at_ms = status, now_ms
    _take_off(cup, cup.unscored())


def call(cup: Tournament, now_ms: int, planned: Call) -> None:
    """Calls entrants to their rooms, unless the tournament has moved on since those were opened."""
    rules = format_of(cup)
    is_fresh = now_ms < planned.at_ms + max(cup.settings.ready_s * 500, _STALE_CALL_MS)
    if not is_fresh or (cup.status, cup.round, cup.called) != ("running", planned.round, planned.after):
        return
    matches = []
    for room, watch_code, numbers in planned.rooms:
        group = [cup.entrants[number] for number in numbers]
        is_wanted = rules.shares_deal or all(entrant.is_in for entrant in group)
        if is_wanted and not (rules.is_continuous and (cup.keeps_apart(*group) or not cup.ends_at_ms)):
            cup.called += 1
            cup.matches[room] = Match(cup.called, 0, room, watch_code, numbers, planned.at_ms, planned.epoch)
            matches.append(cup.matches[room])
            for entrant in group:
                entrant.room = room
    if matches:
        rules.called(matches, now_ms)
        for match in matches:
            match.round = cup.round
        if planned.seed:
            cup.deal, cup.seed = f"tournament:{cup.watch_code}:{cup.called}", planned.seed
        cup.active_at_ms = now_ms


def gather(cup: Tournament, now_ms: int, room: str, players: Collection[str]) -> None:
    """Notes who is ready in a room that asks for its deal."""
    if (match := cup.matches.get(room)) and match.is_gathering:
        match.ready = [entrant.number for entrant in cup.called_to(match) if entrant.player in players]


def raced(cup: Tournament, now_ms: int, race: RaceRecord) -> None:
    """Ends a match with its race, as that is recorded."""
    if race.was_lost:
        lose(cup, now_ms, race.room)
    elif (match := cup.matches.get(race.room)) and match.is_on:
        entered = cup.by_player
        seats = {seat: entered[one].number for seat, one in enumerate(race.players) if one and one in entered}
        placings = [] if race.called_off else race.replay.standings
        match.race, match.ready = race.id, list(seats.values())
        match.runs = judged(
            [Run(seats[p.seat], p.seat, p.home, p.home_ms) for p in placings if p.seat in seats], race
        )


def judged(runs: list[Run], race: RaceRecord) -> list[Run]:
    return [run._replace(stands=run.seat not in (*race.held, *race.voided)) for run in runs]


def give_up(cup: Tournament, now_ms: int, room: str) -> None:
    """Ends a match whose room has closed with no race."""
    if (match := cup.matches.get(room)) and match.is_on:
        match.ready, match.runs = [], []


def lose(cup: Tournament, now_ms: int, room: str) -> None:
    """Takes off a match that the live store has lost, with all that share its deal, to be raced again."""
    if (match := cup.matches.get(room)) and match.is_on:
        rules = format_of(cup)
        _take_off(cup, cup.unscored() if rules.shares_deal else [match])
        rules.lost(now_ms)


def forget(cup: Tournament, now_ms: int, room: str) -> None:
    """Drops a match that is off, once its room is closed."""
    if (match := cup.matches.get(room)) and match.is_off:
        del cup.matches[room]


def recount(cup: Tournament, scored: list[Match]) -> None:
    """Works every tally out again from all the matches that have been scored, in their turn."""
    if not scored:  # as in one that was over before matches were kept, whose tallies are all that there is
        return
    for entrant in cup.entrants.values():
        entrant.calls = entrant.races = entrant.points = entrant.home = entrant.time_ms = 0
        entrant.scores, entrant.wins = [], []
    for matches in _together(cup, scored):
        _tally(cup, matches)
    format_of(cup).recounted()


def _is_time_to_start(cup: Tournament, now_ms: int) -> bool:
    return cup.settings.starts_at_ms is not None and now_ms >= cup.settings.starts_at_ms and has_field(cup)


def _waits_in_vain(cup: Tournament) -> bool:
    """For the word of an organiser who is banned or deleted."""
    needs_word = cup.status == "paused" or (cup.status == "open" and cup.settings.starts_at_ms is None)
    return needs_word and not cup.has_organiser


def _idle_at_ms(cup: Tournament) -> int:
    return FOR_GOOD if cup.is_league else max(cup.active_at_ms, cup.settings.starts_at_ms or 0) + IDLE_MS


def _together(cup: Tournament, matches: Iterable[Match]) -> list[list[Match]]:
    if format_of(cup).shares_deal:
        return [list(same) for _, same in groupby(matches, key=lambda match: match.round)]
    return [[match] for match in matches]


def _let_start(cup: Tournament, matches: list[Match], now_ms: int) -> None:
    least_ms = _HEARING_MS + _DEALING_MS * len(matches) if cup.deal else 0
    wait_ms = max(round(cup.settings.countdown_s * 1000), least_ms)
    for match in matches:
        match.starts_at_ms = now_ms + wait_ms


def _take_off(cup: Tournament, matches: list[Match]) -> None:
    cup.deal = cup.seed = None
    for match in matches:
        match.is_off = True
        _free(cup, match)


def _free(cup: Tournament, match: Match) -> None:
    for entrant in cup.called_to(match):
        if entrant.room == match.room:
            entrant.room = None


def _score(cup: Tournament, matches: list[Match], now_ms: int) -> None:
    cup.deal = cup.seed = None
    for match in matches:
        cup.scored += 1
        match.scored, match.forfeits = cup.scored, [e.number for e in cup.called_to(match) if e.is_banned]
        cup.just_scored.append(cup.matches.pop(match.room))
        _free(cup, match)
        for entrant in cup.called_to(match):
            entrant.missed = 0 if entrant.number in (match.ready or ()) else entrant.missed + 1
    _tally(cup, matches)
    format_of(cup).scored(matches, now_ms)


def _tally(cup: Tournament, matches: list[Match]) -> None:
    for match in matches:
        for entrant in cup.called_to(match):
            entrant.calls += 1
        for run in cup.counted_runs(match).values():
            entrant = cup.entrants[run.entrant]
            entrant.races += 1
            entrant.home += run.home
            entrant.time_ms += run.home_ms
    format_of(cup).tally(matches)
