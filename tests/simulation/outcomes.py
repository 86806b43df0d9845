"""What must come to hold once the faults stop. Each function yields a sentence for all that does not yet."""

from collections import Counter

import msgspec
from msgspec.structs import asdict

from impatience_server.archive import bodies
from impatience_server.features.players import careers
from impatience_server.live.records.outbox import TRIMMED
from impatience_server.live.records.ratings import Rating
from impatience_server.room import views
from impatience_server.room.rerun import faults
from tests.simulation import tournaments


def disagreements(world):
    """Every request is answered, and every node's fold and every client's view is that of the log."""
    if any(person.is_acting for person in world.people):
        yield "a player still waits for an answer"
    wires = [wire for wire in world.wires if wire.is_open and wire.host.is_up]
    for wire in wires:
        if wire.pending:
            yield f"a request was never answered: {wire.pending}"
    for host in world.hosts:
        for here in host.node.rooms.loaded():
            room = world.auditor.rooms.get(here.log.code)
            if room is None or _gist(here.log.room) != _gist(room):
                yield f"the fold of {here.log.code} on {host.name} is not that of the log"
    yield from tournaments.wrong_views(world)
    viewers = [place for wire in wires for place in wire.session.rooms.values()]
    for person in world.people:
        if person.player and person.player.connection not in ("connected", "closed"):
            yield f"{person.player.name} is still {person.player.connection}"
        if person.room and not (person.room.removed or person.player.error):
            yield from _wrong_view(world, person.player, person.room.view, viewers)


def _wrong_view(world, player, view, viewers):
    rooms = world.auditor.rooms.values()
    room = next((room for room in rooms if view.code in (room.lobby.code, room.lobby.watch_code)), None)
    if room is None:
        yield f"{player.name} sees a room that has no log"
        return
    there = [viewer for here, viewer in viewers if here.log.code == room.lobby.code]
    seated = {viewer.player for viewer in there if viewer.is_seated}
    away = [member.player for member in room.people() if member.player not in seated]
    spectators = sum(not viewer.is_seated for viewer in there)
    gallery = room.race and views.Gallery(room, room.race)
    if gallery:
        gallery.look(world.memory.now_ms())
    pings_ms = {v.player: v.peer.round_trip_ms for v in there if v.is_seated and v.peer.round_trip_ms}
    attendance = views.Attendance(away, spectators, pings_ms)
    true = views.room_view(room, gallery, player.id, view.code, world.memory.now_ms(), attendance)
    seen = asdict(view) | {"now_ms": true.now_ms, "chat": view.chat[-len(room.lobby.chat) :]}
    seen["feed"] = true.feed  # which has only what was noticed while someone looked
    for name, value in asdict(true).items():
        if seen[name] != value:
            yield f"{player.name} has the wrong {name} of {view.code}: {seen[name]}, not {value}"


def _gist(room):
    racers = room.race.racers if room.race else []
    return room.lobby, room.phase, [(racer.n, racer.status, racer.steps, racer.times_ms) for racer in racers]


def leftovers(world):
    """With everyone gone, every race ends and nothing is left open."""
    for code, room in world.auditor.rooms.items():
        if room.live_race:
            yield f"the race in {code} never ended"
    yield from tournaments.unfinished(world)
    if world.memory.ranked("due", "races"):
        yield "a race is still listed as due"
    for host in world.hosts:
        node = host.node
        if held := [*node.rooms.by_code, *node.callers, *node.features["matchmaking"].matchmaker.waiters]:
            yield f"{host.name} still holds {held}"
        if len(world.loop.tasks_of(host.process)) != host.idle_tasks:
            yield f"{host.name} has tasks left over: {world.loop.tasks_of(host.process)}"


def unarchived(world):
    """Every archive has copied the whole outbox. One that keeps the record leaves no race in the store."""
    entries = world.memory.ranked("outbox", "entries")
    if world.memory.ranked("outbox", "owed"):
        yield "a change is still owed to the outbox"
    for host in world.hosts:
        if (host.node.archive.copier.position.cursor or 0) < max(
            (number for _, number in entries), default=0
        ):
            yield f"the archive of {host.name} is behind"
    if world.keeps and ({member for member, _ in entries} - {TRIMMED} or world.memory.scan("race:*", "*")):
        yield "the outbox was not trimmed, or a finished race stayed in the store"


def miscounts(world):
    """Every race is on record as its log had it, and counts once in careers and ratings."""
    disk = world.chance.choice(world.hosts).disk
    yield from tournaments.miscounts(world)
    records = {record.id: record for record in disk.transact(lambda db: bodies.races_after(db, None))}
    raced, rated = Counter(), Counter()
    for race_id, told in world.auditor.races.items():
        race, record = told.race, records.pop(race_id, None)
        if race.policy.part_of and not race.over and world.auditor.rooms[told.code].closed:
            continue  # its tournament was cancelled
        if told.records != 1 or record is None or record.replay != race.replay():
            yield f"race {race_id} is not on record as it was raced"
            continue
        yield from faults(record.replay)
        world.auditor.seen["lag credit"] += any(placing.credit_ms for placing in record.replay.standings)
        for racer in race.racers:
            if not racer.member.is_played_by_server:
                raced[racer.member.player, race.settings.variant] += 1
                rated[racer.member.player, race.settings.variant] += race.result({}).rated
    if records:
        yield f"races are on record that nobody raced: {list(records)}"
    world.auditor.seen["rated"] += sum(rated.values())
    archived = {
        (r.player, r.variant): r.rating for r in disk.transact(lambda db: bodies.ratings_after(db, None))
    }
    for (player, variant), races in raced.items():
        totals = disk.transact(
            lambda db, player=player: db.execute(careers._totals(), {"player": player}).all()
        )
        if (variant, races) not in [(row.variant, row.races) for row in totals]:
            yield f"a career of {races} races is counted as {totals}"
        [text] = world.memory.get(f"ratings:{variant}", [f"player:{player}"])
        rating = msgspec.json.decode(text, type=Rating) if text else Rating()
        if rating.races != rated[player, variant] or rating != archived.get((player, variant), Rating()):
            yield f"a rating from {rated[player, variant]} races is counted as {rating}"
