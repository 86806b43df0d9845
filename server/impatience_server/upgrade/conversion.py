"""Writes staged records to today's tables, a page at a time."""

from collections.abc import Collection, Iterable
from datetime import UTC, datetime
from itertools import chain

import msgspec
from sqlalchemy import bindparam, select

from impatience_protocol.moderation import Action, Report
from impatience_protocol.text import plain
from impatience_server.database.transaction import Transaction
from impatience_server.records import names, races, tables
from impatience_server.records.players import DAY_MS, guest_name
from impatience_server.records.race_record import RaceRecord, Share
from impatience_server.records.ratings import Rating, Ratings
from impatience_server.room.policy import Policy
from impatience_server.upgrade import format1
from impatience_server.upgrade import old_records as old
from impatience_server.upgrade.events import OldMeetings, OldModeration, OldTournament
from impatience_server.upgrade.staging import Staging, in_pages

_DAILY_OPENS_AFTER_MS = 723_000  # the end of its day


def convert(tx: Transaction, staging: Staging, unrecorded: Collection[str] = ()) -> None:
    """`unrecorded` races were being recorded as the server stopped. Their rooms will record them afresh."""
    _write_players(tx, staging)
    _write_names(tx, staging)
    _write_blocks_and_link_codes(tx, staging)
    _write_daily_deals(tx, staging)
    bodies = (race for _, _, race in staging.each("race/body", old.Race))
    gathered = (format1.gathered_race(staging, r) for _, _, r in staging.each("race/record", format1.RaceKey))
    for page in in_pages(race for race in chain(bodies, gathered) if race.replay.race not in unrecorded):
        _write_races(tx, page)
    _write_ratings(tx, staging, unrecorded)
    for filings in in_pages(filing for _, _, filing in staging.each("filing/body", old.Filing)):
        _hand_over_filings(tx, filings)
    for pairs in in_pages(staging.each("pair/rated", dict[str, int])):
        tx.emit(OldMeetings([(pair, *room) for pair, _, rooms in pairs for room in rooms.items()]))
    for _, _, tournament in staging.each("tournament/body", old.Tournament):
        tx.emit(OldTournament(tournament.view, tournament.ended_at_ms))


def existing_players(tx: Transaction, ids: Iterable[str | None]) -> set[str]:
    wanted = tables.players.c.id.in_({player for player in ids if player})
    return set(tx.scalars(select(tables.players.c.id).where(wanted)))


def _players(staging: Staging) -> Iterable[old.Player]:
    return (player for _, _, player in staging.each("player/record", old.Player) if not player.deleted)


def _write_players(tx: Transaction, staging: Staging) -> None:
    for page in in_pages(_players(staging)):
        rows, devices = [], []
        for player in page:
            same = "id", "seen_day", "moderator", "muted_until_ms", "recovery_hash"
            rows.append(
                {name: getattr(player, name) for name in same}
                | {
                    "name": guest_name(player.id),
                    "kind": "program" if player.program else "person",
                    "kept": player.kept or player.claimed,
                    "banned_until_ms": player.ban_ends_at_ms if player.banned else 0,
                }
            )
            day = player.seen_day
            first = old.Device("first", player.token_hash, day, day, "", player.next_token_hash)
            for number, device in enumerate([first] if player.token_hash else player.devices):
                row = msgspec.structs.asdict(device)
                devices.append(row | {"player": player.id, "added_at_ms": device.added_day * DAY_MS + number})
        tx.insert(tables.players, rows)
        tx.insert(tables.devices, devices)


def _write_names(tx: Transaction, staging: Staging) -> None:
    """Look-alikes that were both claimed stay. Of two that now count as one name, the plain one wins."""
    for is_plain in True, False:
        claims = (p for p in _players(staging) if p.claimed and (plain(p.name) == p.name) == is_plain)
        for page in in_pages(claims):
            _claim(tx, {player.id: plain(player.name) for player in page})
    for page in in_pages(player for player in _players(staging) if not player.claimed):
        wanted = {player.id: plain(player.name) for player in page if plain(player.name)}
        taken = names.claimed_among(tx, wanted.values())
        names.rename_guests(tx, {player: name for player, name in wanted.items() if name not in taken})


def _claim(tx: Transaction, wanted: dict[str, str]) -> None:
    keys = {player: names.keys_of(name) for player, name in wanted.items()}
    is_wanted = tables.names.c.key.in_([key for own in keys.values() for key in own])
    taken, claims, renamed = set(tx.scalars(select(tables.names.c.key).where(is_wanted))), [], []
    for player, own in keys.items():
        if own[0] not in taken:
            claims += [{"key": key, "player": player, "claimed": True} for key in set(own) - taken]
            renamed.append({"player": player, "new": wanted[player]})
            taken.update(own)
    tx.insert(tables.names, claims)
    if renamed:
        theirs = tables.players.update().where(tables.players.c.id == bindparam("player"))
        tx.execute(theirs.values(name=bindparam("new"), claimed=True), renamed)


def _write_blocks_and_link_codes(tx: Transaction, staging: Staging) -> None:
    blocks = (
        {"player": player.id, "blocked": other, "at_ms": number}
        for player in _players(staging)
        for number, other in enumerate(player.blocked)
    )
    for page in in_pages(blocks):
        existing = existing_players(tx, [str(row["blocked"]) for row in page])
        tx.insert(tables.blocks, [row for row in page if row["blocked"] in existing])
    for player, _, link in staging.each("player/link", old.LinkCode):
        if not link.is_used and existing_players(tx, [player]):
            row = {"player": player, "code_hash": link.code_hash, "expires_at_ms": link.expires_at_ms}
            tx.insert(tables.link_codes, [row])


def _write_daily_deals(tx: Transaction, staging: Staging) -> None:
    """Those that the live store still had, with every try that was begun. Races bring the rest."""
    seeds = {f"daily:{day}": seed for day, _, seed in staging.each("daily/seed", str)}
    _seal(tx, seeds)
    for page in in_pages(staging.each("daily/began", str)):
        existing = existing_players(tx, [player for _, player, _ in page])
        begun = [{"deal": f"daily:{day}", "player": player, "room": room} for day, player, room in page]
        tx.insert(tables.tries, [row for row in begun if row["player"] in existing and row["deal"] in seeds])
    opening = select(tables.sealed_deals.c.opens_at_ms).where(tables.sealed_deals.c.id == tables.tries.c.deal)
    tx.execute(tables.tries.update().values(deadline_at_ms=opening.scalar_subquery()))


def _seal(tx: Transaction, seeds: dict[str, str]) -> None:
    deals = tables.sealed_deals
    for deal in seeds.keys() - set(tx.scalars(select(deals.c.id).where(deals.c.id.in_(seeds)))):
        day = datetime.fromisoformat(deal.rpartition(":")[2]).replace(tzinfo=UTC)
        closes_at_ms = int(day.timestamp() * 1000) + DAY_MS
        times = {"closes_at_ms": closes_at_ms, "opens_at_ms": closes_at_ms + _DAILY_OPENS_AFTER_MS}
        tx.insert(deals, [{"id": deal, "seed": seeds[deal], **times}])


def _write_races(tx: Transaction, page: list[old.Race]) -> None:
    existing = existing_players(tx, [player for race in page for player in race.players])
    records = [_record(race, existing) for race in page]
    races.insert(tx, records)
    _seal(tx, {race.sealed_deal: race.replay.seed for race in records if race.sealed_deal})
    tries = [
        {"deal": race.sealed_deal, "player": race.players[seat], "room": "", "race": race.id}
        for race in records
        for seat in race.entered
        if race.players[seat]
    ]
    tx.upsert(tables.tries, tries)


def _record(race: old.Race, existing: set[str]) -> RaceRecord:
    same = "winner", "public", "fair", "outage_ms", "rated", "entered", "commands", "held", "idle"
    kinds = [run.kind for run in race.replay.racers]
    if len(kinds) == 1 and not race.contest:  # moves that were given were stored as made at the start
        race.replay.lead_in = race.replay.racers[0].times_ms.count(0)
    return RaceRecord(
        race.replay,
        [player if player in existing else None for player in race.players],
        race.ended_at_ms,
        mode="daily" if race.contest else "rated" if race.rated else Policy().mode_for(kinds),
        called_off=race.winner is None and race.looks_called_off,
        least_rivals=race.least_rivals,
        shares={} if race.void else msgspec.convert(race.shares, dict[int, Share], from_attributes=True),
        sealed_deal=race.contest,
        voided=list(range(len(race.players))) if race.void else [],
        **{name: getattr(race, name) for name in same},
    )


def _hand_over_filings(tx: Transaction, filings: list[old.Filing]) -> None:
    """A guest may have expired since. Reports of them go, and elsewhere they keep a name but no id."""
    reports, actions = [f.report for f in filings if f.report], [f.action for f in filings if f.action]
    entries: list[Report | Action] = [*reports, *actions]
    named = [one for entry in entries for one in (entry.player, entry.by) if one]
    existing = existing_players(tx, [one.player for one in named])
    for one in named:
        if one.player not in existing:
            one.player = ""
    tx.emit(OldModeration([report for report in reports if report.player.player], actions))


def _write_ratings(tx: Transaction, staging: Staging, unrecorded: Collection[str]) -> None:
    """What an unrecorded race did to a rating is taken back, so that it counts once."""
    undone = {
        (variant, share.player): share
        for variant, race, counted in staging.each("ratings/race", old.Counted)
        if race in unrecorded
        for share in counted.shares.values()
    }
    for page in in_pages(staging.each("ratings/player", Rating)):
        ratings, existing = Ratings(tx, []), existing_players(tx, [player for _, player, _ in page])
        for variant, player, rating in page:
            if player in existing:
                share = undone.get((variant, player))
                ratings.set(player, variant, rating.without(share) if share else rating)
        ratings.save()
