"""What must come to hold once the faults stop. Each function yields a sentence for all that does not yet."""

from msgspec.structs import asdict

from impatience_server.room import views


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
    if world.memory.ranked("due", "races"):
        yield "a race is still listed as due"
    for host in world.hosts:
        node = host.node
        if held := [*node.rooms.by_code, *node.connections, *node.features["matchmaking"].matchmaker.waiters]:
            yield f"{host.name} still holds {held}"
        if len(world.loop.tasks_of(host.process)) != host.idle_tasks:
            yield f"{host.name} has tasks left over: {world.loop.tasks_of(host.process)}"
