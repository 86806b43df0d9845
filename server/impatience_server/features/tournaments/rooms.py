"""How a tournament and its rooms deal with each other. Each step is safe to repeat, on any node."""

import asyncio
from contextlib import suppress

from impatience_protocol.errors import Code, Refused
from impatience_protocol.views import Settings
from impatience_server.features.tournaments import events
from impatience_server.features.tournaments.field import Entrant, Match
from impatience_server.features.tournaments.open_tournament import LOGS, PAST_THE_END, OpenTournament
from impatience_server.features.tournaments.state import Tournament
from impatience_server.live.owner import FreshSeed
from impatience_server.node import Node
from impatience_server.room.events import ROOM_LANE, Closed, Deal, Event, Left, Lobby, Member, Stopped
from impatience_server.room.policy import Policy
from impatience_server.room.race import Race
from impatience_server.room.state import RoomState

OFF = "The tournament has gone on without this race."
CANCELLED = "The tournament has been cancelled."
MANY_ROOMS = 16  # with more in its last round, a tournament's result is stored before theirs

_RECORDING_S = 1

_SEALED = (
    "Other rooms race this deal too. Boards, and chat from anyone not racing, wait until all have ended."
)


async def open_room(
    node: Node, cup: Tournament, group: list[Entrant], *, is_alone: bool, is_listed: bool
) -> events.Call:
    """`is_alone`: no other room is called with it."""
    asked, shares_deal = cup.settings, cup.format.shares_deal
    # Head to head, a win settles it. Racers who share a deal with other rooms must all have the same time.
    grace_s = 0 if not shares_deal else Settings().grace_s if is_alone else asked.time_limit_s
    settings = Settings(
        asked.variant, len(group), asked.time_limit_s, asked.countdown_s, grace_s, asked.grade,
        public=asked.public and is_listed, watching=asked.watching, locked=True,
    )  # fmt: skip
    policy = Policy(
        LOGS,
        fixed=True,
        wait_ms=round(asked.ready_s * 1000),
        fewest=1 if shares_deal else 2,
        part_of=cup.code,
        shown=asked.public,
        note=_SEALED if shares_deal and not is_alone else None,
        least_pace_ms=node.limits.least_pace_ms,
    )
    lobby = await node.directory.open(settings, policy, [Member(e.player, e.name, e.kind) for e in group])
    return events.Call(lobby.code, lobby.watch_code, [entrant.player for entrant in group])


async def deal(here: OpenTournament, lobby: Lobby, race: str, fresh_seed: FreshSeed) -> Deal | None:
    """Waits for every room that shares the deal to have gathered. None if the race is no longer wanted."""
    room = lobby.code

    def is_gathering(cup: Tournament) -> bool:
        return room in cup.field.matches and cup.field.matches[room].is_gathering and not cup.is_over

    gathered = events.Gathered(room, [member.player for member in lobby.racers])
    await here.log.execute(room, lambda cup: gathered if is_gathering(cup) else None)
    while not (here.log.is_gone or here.cup.is_over):
        cup, match = here.cup, here.cup.field.matches.get(room)
        if match is None or match.runs is not None:
            break
        if match.starts_at_ms and cup.seed:
            return Deal(race, cup.seed, shared=True, starts_at_ms=match.starts_at_ms)
        if match.starts_at_ms:
            return Deal(race, await fresh_seed())
        if match.is_gathering:
            raise Refused(Code.UNAVAILABLE, "The store has rolled back.")
        await here.change()
    return None


async def report(here: OpenTournament, room: str, race: Race | None) -> None:
    standings = race.result({}).standings if race else []
    raced = events.Raced(room, [events.Run(s.player, s.home, s.home_ms) for s in standings if not s.held])
    await here.log.execute(room, lambda cup: raced if _awaits(cup, room) else None)


async def hold_result(here: OpenTournament, race: Race) -> None:
    """Reports a race, and returns once its deal may be shown."""
    await report(here, race.room, race)
    while (
        race.deal.shared
        and race.room in here.cup.field.matches
        and not (here.log.is_gone or here.cup.is_over)
    ):
        await (report(here, race.room, race) if _awaits(here.cup, race.room) else here.change())
    if len(here.cup.last_rooms) > MANY_ROOMS:
        await here.until(lambda cup: cup.is_archived or not cup.is_over)


async def wait_for_records(node: Node, cup: Tournament) -> None:
    """So that whoever is told of the end finds the last races on record, unless they are many, or slow."""
    with suppress(TimeoutError):
        async with asyncio.timeout(_RECORDING_S):
            for code in cup.last_rooms if len(cup.last_rooms) <= MANY_ROOMS else ():
                while (room := await node.peek(code)) and room.live_race and room.live_race.over:
                    await asyncio.sleep(0.02)


async def close(node: Node, code: str, reason: str) -> None:
    """A race that is over is left to be recorded."""
    with suppress(Refused):
        async with node.rooms.hold(code) as room:
            closed = Closed(reason, unless_over=True)
            await room.log.execute(
                ROOM_LANE, lambda now: None if now.closed or (now.race and now.race.over) else closed
            )


def has_orders(match: Match) -> bool:
    return match.is_stopped or any(not entrant.is_in for entrant in match.entrants)


async def tend(node: Node, here: OpenTournament, match: Match, *, is_late: bool) -> None:
    """Passes the tournament's orders on to a room. If it `is_late` and open on no node, takes it up."""
    ends_at_ms = (match.starts_at_ms or 0) + here.cup.settings.time_limit_s * 1000
    is_overdue = is_late and node.store.now_ms() > ends_at_ms  # so that no stale note hides a room for good
    if not (has_orders(match) or is_overdue):
        notes = (await node.store.read(match.room, PAST_THE_END)).presence if is_late else {}
        if not is_late or any(map(node.heartbeat.is_alive, notes)):
            return
    try:
        async with node.rooms.hold(match.room) as held:
            while await held.log.execute(ROOM_LANE, lambda room: _order(match, room)):
                pass
            room = held.log.room
            race, is_off = room.race, room.closed is not None or (is_late and room.race is None)
    except Refused as refusal:
        if refusal.code != Code.NO_SUCH_ROOM:
            raise
        race, is_off = None, True
    if race and race.over:
        await report(here, match.room, race)
    elif is_off:
        await report(here, match.room, None)


def _awaits(cup: Tournament, room: str) -> bool:
    return room in cup.field.matches and cup.field.matches[room].runs is None and not cup.is_over


def _order(match: Match, room: RoomState) -> Event | None:
    if room.closed is not None or (room.race and room.race.over):
        return None
    for entrant in match.entrants:
        if not entrant.is_in and room.member(entrant.player):
            return Left(entrant.player)
    return Stopped() if match.is_stopped and room.race else None
