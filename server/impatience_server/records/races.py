"""Records, reads and amends finished races. What a race counts for is worked out here alone."""

import re
import zlib
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import msgspec
from sqlalchemy import bindparam, func, literal_column, select

from impatience_protocol.errors import Code, Refused
from impatience_protocol.players import Rival
from impatience_server.database.transaction import Query, Transaction, statement
from impatience_server.notices import Notice
from impatience_server.records import players, sealed_deals, tables
from impatience_server.records.events import PlayerErased, RaceAmended, RacesEnding, RacesRecorded
from impatience_server.records.race_record import RaceRecord
from impatience_server.records.ratings import Ratings
from impatience_server.records.tables import races, runs
from impatience_server.room.names import Namer
from impatience_server.room.policy import TIME_TRIAL
from impatience_server.room.race import closed_up, winner

RACE_ID = re.compile("[0-9a-f]{20}")

_BY_ID = races.select().where(races.c.id.in_(bindparam("ids")))


class RaceChanged(Notice):
    """A run of this race has been voided or released."""

    race: str
    room: str


def record(tx: Transaction, finished: list[RaceRecord]) -> list[RaceRecord]:
    """Stores each race with all that follows from it, unless it is there. Returns each as it is on record."""
    stored = load(tx, [race.id for race in finished])
    new = list({race.id: race.copy() for race in finished if race.id not in stored}.values())
    tx.emit(RacesEnding(new))
    existing = players.keep(tx, {p for race in new for p in (*race.players, *race.ghosts.values()) if p})
    ratings = Ratings(
        tx, [player for race in new if race.rated or race.mode == TIME_TRIAL for player in race.players]
    )
    in_good_standing = existing - players.banned_among(tx, existing)
    for race in new:
        # Whoever was banned or erased in mid-race takes nothing from their rivals.
        put_out = [seat for seat, p in enumerate(race.players) if p and p not in in_good_standing]
        race.voided = race.disqualified = put_out
        race.players = [player if player in existing else None for player in race.players]
        race.ghosts = {seat: player if player in existing else "" for seat, player in race.ghosts.items()}
        race.entered = [seat for seat in race.entered if _ends_try(tx, race, seat) and not race.was_lost]
        if race.rated:
            ratings.count(race)
            if not race.shares and any(p.place == 1 and p.seat in put_out for p in race.replay.standings):
                race.voided = list(range(len(race.players)))  # nobody is left with anything at stake
        ratings.note_trial(race)
    insert(tx, new)
    ratings.save()
    if new:
        tx.emit(RacesRecorded(new))
    stored |= {race.id: race for race in new}
    return [stored[race.id] for race in finished]


def insert(tx: Transaction, records: Sequence[RaceRecord]) -> None:
    """Writes races and their runs, and nothing else."""
    tx.insert(races, [{"id": race.id, "body": _body(race)} for race in records])
    tx.insert(runs, [_who(race, row["seat"]) | row for race in records for row in _derived(race)])


def load(tx: Transaction, ids: Collection[str]) -> dict[str, RaceRecord]:
    """Those of these races that are on record, with their racers named as they are now."""
    rows = tx.execute(_BY_ID, {"ids": list(ids)})
    found = {row.id: msgspec.json.decode(zlib.decompress(row.body), type=RaceRecord) for row in rows}
    for race, (seats, ghosts) in racers_of(tx, found).items():
        found[race].players, found[race].ghosts = [seat.player for seat in seats], ghosts
        found[race].set_names([seat.name for seat in seats])
    return found


def find(tx: Transaction, race: str) -> RaceRecord:
    if not (RACE_ID.fullmatch(race) and (found := load(tx, [race]))):
        raise Refused(Code.NOT_FOUND, "This server has no finished race with that id.")
    return found[race]


def find_open(tx: Transaction, race: str) -> RaceRecord:
    """Finds a race whose seed and moves anyone may see."""
    found = find(tx, race)
    if sealed_deals.still_sealed(tx, [found.sealed_deal]):
        raise Refused(Code.SEALED, "That deal stays secret until the last attempt at it has ended.")
    return found


def racers_of(tx: Transaction, ids: Collection[str]) -> dict[str, tuple[list[Rival], dict[int, str]]]:
    """For each race: its racers by seat, named as they are now, and whose run each ghost was."""
    found: dict[str, tuple[list[Rival], dict[int, str]]] = {race: ([], {}) for race in ids}
    namers = {race: Namer() for race in ids}
    for run in tx.execute(_racers(), {"races": list(ids)}) if ids else ():
        seats, ghosts = found[run.race]
        name = run.name or run.player_name or players.DELETED_NAME
        if run.kind == "ghost" and not run.name:
            name, ghosts[run.seat] = f"{name} (ghost)", run.ghost_of or ""
        if run.name or run.player_name:
            name = namers[run.race].unused(name)
        seats.append(Rival(run.seat, run.player, name, run.kind, run.place, run.home))
    return found


def void(tx: Transaction, race: RaceRecord, cheat: int | None = None) -> None:
    """Takes back what a race counted for. A `cheat` is placed last, and in an unrated race the rest stand."""
    ratings, seats = Ratings(tx, race.players), list(range(len(race.players)))
    if cheat is not None:
        race.disqualified, seats = [*race.disqualified, cheat], seats if race.rated else [cheat]
    for seat in seats:
        ratings.take_back(race, seat)
    race.voided = sorted({*race.voided, *seats})
    _amend(tx, race, ratings)


def release(tx: Transaction, race: RaceRecord, seat: int) -> None:
    """Lets a held run count. Whoever the hold left unrated is rated now, from the ratings of today."""
    ratings = Ratings(tx, race.players)
    race.held.remove(seat)
    for standing in race.result.standings if race.result else ():
        standing.held = standing.seat in race.held
        standing.note = standing.note if race.held else None
    if race.rated:
        ratings.count(race)
    _amend(tx, race, ratings)


def supersede(tx: Transaction, race: RaceRecord, by: str) -> None:
    """Takes a race out of histories, since another now has its run. It keeps its replay."""
    race.superseded_by = by
    _rewrite(tx, race)


def _rewrite(tx: Transaction, race: RaceRecord) -> None:
    tx.execute(races.update().where(races.c.id == race.id).values(body=_body(race)))
    tx.upsert(runs, list(_derived(race)))


@tables.SCHEMA.on(PlayerErased)
def _erase_from_old_ghosts(tx: Transaction, erased: PlayerErased) -> None:
    """Formats 1 and 2 stored a ghost's name, and not whose run it was."""
    name = players.find_view(tx, erased.player).name
    theirs = runs.c.kind == literal_column("'ghost'"), runs.c.name == f"{name} (ghost)"
    tx.execute(runs.update().where(*theirs).values(name=None))


def _amend(tx: Transaction, race: RaceRecord, ratings: Ratings) -> None:
    _rewrite(tx, race)
    ratings.note_trial(race)
    ratings.save()
    tx.emit(RaceAmended(race))
    if race.room:
        tx.notify(RaceChanged(race.id, race.room))


def _ends_try(tx: Transaction, race: RaceRecord, seat: int) -> bool:
    return sealed_deals.end_try(tx, race.sealed_deal or "", race.players[seat] or "", race.room, race.id)


def _body(race: RaceRecord) -> bytes:
    """The race with nobody in it, so that erasing or renaming a player changes no body."""
    bare = race.copy()
    bare.players, bare.ghosts = [], {}
    bare.set_names([""] * len(bare.replay.racers))
    for run in bare.replay.racers:
        run.player = None
    for standing in bare.result.standings if bare.result else ():
        standing.player = standing.name = ""
    if bare.result:
        bare.result.why_off = None
    return zlib.compress(msgspec.json.encode(bare), 3)


def _who(race: RaceRecord, seat: int) -> dict[str, Any]:
    run = race.replay.racers[seat]
    is_a_players = run.kind in ("person", "program") or seat in race.ghosts
    name = None if is_a_players else run.name
    return {"player": race.players[seat], "ghost_of": race.ghosts.get(seat) or None, "name": name}


def _derived(race: RaceRecord) -> Iterator[dict[str, Any]]:
    """Each run's columns that follow from the race's body. Those behind a run that does not stand move up."""
    standing = closed_up([p for p in race.replay.standings if p.seat not in (*race.voided, *race.held)])
    places = {p.seat: p.place for p in standing if len(standing) > 1}
    winners = race.winner, winner(standing)
    for placing in closed_up(race.replay.standings, race.disqualified):
        seat, plain_ms = placing.seat, placing.home_ms + placing.credit_ms
        is_void, is_held = seat in race.voided, seat in race.held
        stands = not (is_void or is_held)
        share = race.shares.get(seat)
        change = share.change if share else None
        if race.rated:
            counts = share is not None and not share.walkover
        else:
            counts = race.fair and not race.called_off and stands and (seat in places or seat == race.winner)
        # An outage was free thinking time, and whoever raced an earlier run may have been told its cards.
        is_unaided = seat in race.earlier if race.earlier else not race.outage_ms
        is_timed = race.fair and race.timed and stands and is_unaided
        yield {
            "race": race.id,
            "seat": seat,
            "kind": race.replay.racers[seat].kind,
            "variant": race.replay.variant,
            "mode": race.mode,
            "ended_at_ms": race.ended_at_ms,
            "place": places.get(seat, placing.place),
            "home": placing.home,
            "home_ms": placing.home_ms,
            "plain_ms": plain_ms,
            "status": placing.status,
            "public": race.public,
            "rated": race.rated and not is_void,
            "held": is_held,
            "void": is_void,
            "called_off": race.called_off,
            "superseded": race.superseded_by is not None,
            "part_played": race.replay.lead_in > 0,
            "counts": counts,
            "won": counts and stands and seat in winners,
            "solve_ms": plain_ms if is_timed and placing.home == 52 else None,
            "rating_before": change and change.before,
            "rating_after": change and change.after,
            "provisional": change and change.provisional,
            "sealed_deal": race.sealed_deal,
            "is_try": seat in race.entered,
            "entry_in": race.sealed_deal if stands and seat in race.entered else None,
            "score": (52 - placing.home) * 10**9 + plain_ms,
        }


@statement
def _racers() -> Query:
    whose = tables.players.c.id == func.coalesce(runs.c.player, runs.c.ghost_of)
    own = runs.c["race", "seat", "player", "ghost_of", "name", "kind", "place", "home"]
    named = select(*own, tables.players.c.name.label("player_name")).outerjoin(tables.players, whose)
    return named.where(runs.c.race.in_(bindparam("races", expanding=True))).order_by(runs.c.seat)
