"""Turns what format 2 kept of tournaments into rows: results, the logs of those under way, and schedules."""

from contextlib import suppress
from random import SystemRandom
from typing import Any

import msgspec

from impatience_protocol.errors import Refused
from impatience_protocol.tournaments import (
    Action,
    RunTournament,
    TournamentOptions,
    TournamentSettings,
    TournamentView,
)
from impatience_server.database.transaction import Transaction
from impatience_server.features.tournaments import decide, life, schedules, storage, tables
from impatience_server.features.tournaments.formats import format_of
from impatience_server.features.tournaments.state import Account, Entrant, Run, Tournament
from impatience_server.features.tournaments.tables import SCHEMA, tournaments
from impatience_server.records.players import keep
from impatience_server.upgrade.events import OldSchedule, OldTournament, OldTournamentLog

_GATHERING_MS = 5000  # past the time to say ready, after which a room that had not gathered had no race
_ACTIONS: dict[str, Action] = {
    "Started": "start",
    "Stopped": "end_round",
    "Cancelled": "cancel",
    "Removed": "remove",
    "Readmitted": "readmit",
}
_ORGANISER = Account("organiser", "")


@SCHEMA.on(OldTournament)
def _take_result(tx: Transaction, old: OldTournament) -> None:
    view = msgspec.convert(old.view, TournamentView)
    cup = _new(view.code, view.settings, old.ended_at_ms)
    cup.status = "cancelled" if view.status == "cancelled" else "finished"
    cup.round, cup.rounds, cup.ended_at_ms = view.round, view.rounds, old.ended_at_ms
    for number, line in enumerate(view.standings, 1):
        entrant = Entrant(number, line.player, has_left=line.note == "left", scores=line.scores)
        entrant.races, entrant.points, entrant.home, entrant.time_ms = (
            line.races,
            line.points,
            line.home,
            line.time_ms,
        )
        entrant.out_in = view.round if line.note == "out" else 0
        cup.add(entrant)
    by_seed: dict[int, Entrant] = {}
    for round, stage in enumerate(view.bracket, 1):
        for tie in stage.ties:
            for index, side in enumerate(tie.sides):
                if side:
                    entrant = by_seed[side.seed] = by_seed.get(side.seed) or _entrant_for(cup, side.player)
                    entrant.seed, entrant.wins = side.seed, [*entrant.wins, side.wins]
                    entrant.out_in = round if tie.winner not in (None, index) else 0
                    entrant.forfeited = bool(entrant.out_in)  # so that the tie stays as it was decided
    _insert(tx, cup, view.organiser.player if view.organiser else None)


@SCHEMA.on(OldTournamentLog)
def _take_log(tx: Transaction, old: OldTournamentLog) -> None:
    """Runs the tournament again from its events."""
    founded, *events = (msgspec.json.decode(entry.data) for entry in old.entries)
    cup = _new(
        founded["code"], msgspec.convert(founded["settings"], TournamentSettings), old.entries[0].at_ms
    )
    for event, entry in zip(events, old.entries[1:], strict=True):
        if cup.status == "running":
            cup.next_at_ms = cup.next_at_ms and cup.next_at_ms + entry.outage_ms
            cup.ends_at_ms = cup.ends_at_ms and cup.ends_at_ms + entry.outage_ms
        for match in cup.unscored():
            match.called_at_ms += entry.outage_ms
            if (
                match.is_gathering
                and entry.at_ms >= match.called_at_ms + cup.settings.ready_s * 1000 + _GATHERING_MS
            ):
                life.give_up(cup, entry.at_ms, match.room)
        life.advance(cup, entry.at_ms)
        with suppress(Refused):  # it came too late, and took no effect then either
            _apply(cup, entry.at_ms, event)
        life.advance(cup, entry.at_ms)
    life.recount(cup, cup.just_scored)
    _insert(tx, cup, founded["organiser"] and founded["organiser"]["player"])


@SCHEMA.on(OldSchedule)
def _take_schedule(tx: Transaction, old: OldSchedule) -> None:
    options = msgspec.convert(old.options, TournamentOptions)
    tx.upsert(
        tables.schedules, [schedules.Schedule(old.title, options, old.first_at_ms, old.every_ms)._asdict()]
    )
    tx.execute(tournaments.update().where(tournaments.c.code.in_(old.announced)).values(schedule=old.title))


def _new(code: str, settings: TournamentSettings, at_ms: int) -> Tournament:
    watch_code = schedules.new_code(SystemRandom())
    return Tournament(code, watch_code, settings, _ORGANISER.player, at_ms, organiser_account=_ORGANISER)


def _insert(tx: Transaction, cup: Tournament, organiser: str | None) -> None:
    existing = keep(tx, [*cup.by_player, organiser or ""])
    cup.organiser = organiser if organiser in existing else None
    for entrant in cup.entrants.values():
        entrant.player = entrant.player if entrant.player in existing else None
    storage.insert(tx, cup)


def _entrant_for(cup: Tournament, player: str | None) -> Entrant:
    """A result's table left out those who were removed, and had no id for those who were deleted."""
    found = next((e for e in cup.entrants.values() if e.player == player and not e.seed), None)
    cup.add(found := found or Entrant(len(cup.entrants) + 1, player, is_removed=True))
    return found


def _apply(cup: Tournament, at_ms: int, event: dict[str, Any]) -> None:
    kind, player, room = event["type"], event.get("player", ""), event.get("room", "")
    who = Account(player, "", rating=event.get("rating", 0))
    if kind == "Entered" or (kind == "Freed" and player in cup.by_player):
        decide.enter(cup, at_ms, who, cup.code, room)
    elif kind in ("Withdrew", "Erased"):
        decide.leave(cup, at_ms, who)
    elif kind == "Called" and event["calls"]:
        _call(cup, at_ms, event)
    elif kind == "Gathered":
        life.gather(cup, at_ms, room, event["ready"])
    elif kind == "Raced" and (match := cup.matches.get(room)) and match.is_on:
        runs = [
            Run(cup.by_player[one].number, seat, *marks) for seat, (one, *marks) in enumerate(event["runs"])
        ]
        is_walkover = len(match.ready or ()) < 2 and not format_of(cup).shares_deal
        match.ready, match.runs = match.ready if runs else [], [] if is_walkover else runs
    elif kind == "Paused":
        decide.run(
            cup, at_ms, _ORGANISER, RunTournament(0, cup.code, "pause" if event["paused"] else "resume")
        )
    elif kind in _ACTIONS:
        decide.run(cup, at_ms, _ORGANISER, RunTournament(0, cup.code, _ACTIONS[kind], player))


def _call(cup: Tournament, at_ms: int, event: dict[str, Any]) -> None:
    groups = [
        [cup.by_player[one] for one in call["players"] if one in cup.by_player] for call in event["calls"]
    ]
    for entrant in (entrant for group in groups for entrant in group if format_of(cup).shares_deal):
        entrant.out_in = 0  # today's cut may take someone whom that one spared
    rooms = [
        (call["room"], call["watch_code"], [entrant.number for entrant in group])
        for call, group in zip(event["calls"], groups, strict=True)
    ]
    life.call(cup, at_ms, life.Call(cup.round, cup.called, at_ms, "", rooms, event.get("seed")))
