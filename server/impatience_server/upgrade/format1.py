"""Turns format 1's rooms and races into format 2's. Its players, ratings and daily deals need no change."""

import json
import re
from typing import Any
from zlib import crc32

from msgspec import Struct
from msgspec.structs import replace

from impatience_protocol.replay import Replay
from impatience_server.live.store.contract import Entry
from impatience_server.room import events
from impatience_server.room.decide import moved
from impatience_server.room.race import Race, Racer, winner
from impatience_server.room.state import RoomState
from impatience_server.upgrade import old_records as old
from impatience_server.upgrade.staging import Staging

_MEAN_PAUSE_MS = {"gentle": 3500, "steady": 2200, "sharp": 1350}
_SECRET_SEED = re.compile("[0-9a-f]{32}")


class RaceKey(Struct):
    replay: Replay
    players: list[str]  # by seat, and empty for someone who has been deleted
    day: str | None = None


def gathered_race(staging: Staging, found: RaceKey) -> old.Race:
    """Puts a race together. Format 1 spread it over its players, the ratings and the daily table."""
    replay = found.replay
    players = [
        player if player and run.kind in ("person", "program") else None
        for player, run in zip(found.players, replay.racers, strict=True)
    ]
    people = {seat: player for seat, player in enumerate(players) if player}
    summaries = [staging.get("player/race", player, replay.race, dict) for player in people.values()]
    last_move_ms = max(max(run.times_ms, default=0) for run in replay.racers)
    summary = next(filter(None, summaries), {"ended_at_ms": replay.started_at_ms + last_move_ms})
    race = old.Race(replay, players, summary["ended_at_ms"], public=bool(summary.get("public")))
    if counted := staging.get("ratings/race", replay.variant, replay.race, old.Counted):
        race.rated, race.void = True, counted.void
        race.shares = {seat: share for seat, share in counted.shares.items() if seat in people}
    race.fair = race.rated or _was_fair(staging, replay, people)
    if race.rated or not race.looks_called_off:
        race.winner = winner(replay.standings)
    if found.day:
        race.contest = f"daily:{replay.variant}:{found.day}"
        for seat, player in people.items():
            score = staging.get("daily/score", f"{replay.variant}:{found.day}", player, dict)
            if score and score["race"] == replay.race:
                race.entered.append(seat)
    return race


def _was_fair(staging: Staging, replay: Replay, people: dict[int, str]) -> bool:
    """A known deal was not marked. But secret seeds have one form, and no fair solve beats a best time."""
    kinds = [run.kind for run in replay.racers]
    is_plain = not (replay.undo or replay.retries) and _SECRET_SEED.fullmatch(replay.seed)
    if len(kinds) < 2 or "ghost" in kinds or not is_plain:
        return False
    for placing in replay.standings:
        if placing.home == 52 and (player := people.get(placing.seat)):
            best_ms = (staging.get("player/totals", player, replay.variant, dict) or {}).get("best_ms")
            if best_ms is None or placing.home_ms < best_ms:
                return False
    return True


def upgraded_log(entries: list[Entry]) -> list[Entry]:
    """Format 1 had flags where there is now a policy, and worked out some things as it folded."""
    opened = json.loads(entries[0].data)
    if "policy" in opened["lobby"]:
        return entries
    first = events.load_event(json.dumps(_with_policy(opened)))
    assert isinstance(first, events.Opened)
    upgraded = [replace(entries[0], data=events.dump_event(first))]
    room = RoomState(first, entries[0].at_ms)
    for entry in entries[1:]:
        event = events.load_event(entry.data)
        if isinstance(event, (events.Moved, events.Ended)) and room.race:
            event = _decided(room.race, event)
        elif isinstance(event, events.Configured):
            event.settings = replace(event.settings, rated=False, daily=False)
        upgraded.append(replace(entry, data=events.dump_event(event)))
        room.apply(event, entry.at_ms)
    return upgraded


def _with_policy(opened: dict[str, Any]) -> dict[str, Any]:
    lobby, deal = opened["lobby"], opened.get("deal") or {}
    settings, policy = lobby["settings"], dict[str, Any]()
    if lobby.pop("matched", False) or settings["rated"]:
        policy = {"sponsor": "matchmaking", "fixed": True, "confirm_ms": 30_000}
    if settings["rated"]:
        policy |= {"first_move_ms": 20_000, "rated": True, "labels": ["rated"]}
    elif settings["daily"]:
        policy = {"sponsor": "daily", "fixed": True, "shown": True, "labels": ["daily"]}
    elif any(member.get("ghost") for member in lobby["members"]):
        policy = {"same_deal_for": "ghost"}
    if day := deal.pop("day", None):
        deal["contest"] = f"daily:{settings['variant']}:{day}"
    lobby["policy"] = policy
    settings["rated"] = settings["daily"] = False
    return opened


def _decided(race: Race, event: events.Moved | events.Ended) -> events.Moved | events.Ended:
    racer = race.racers[event.seat]
    if racer.status == "playing":
        if isinstance(event, events.Moved):
            event = moved(race, racer, event.steps)
        if racer.member.is_played_by_server:
            event.elapsed_ms = _scheduled_ms(race, racer)
    return event


def _scheduled_ms(race: Race, racer: Racer) -> int:
    member, step = racer.member, len(racer.steps)
    last_ms = racer.times_ms[-1] if step else 0
    if member.ghost:
        return member.ghost.run.times_ms[step] if step < len(member.ghost.run.times_ms) else last_ms
    salt = crc32(f"{race.id}:{racer.seat}:pause:{step}".encode())
    spread = ((salt + 0x9E3779B97F4A7C15) ** 2 >> 32 & 0xFFFFFFFF) / 2**32
    return last_ms + round(_MEAN_PAUSE_MS[member.strength or "steady"] * (0.5 + 2 * spread**3))
