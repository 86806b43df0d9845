"""How a tournament and its rooms deal with each other. Each step is safe to repeat, on any node."""

from contextlib import suppress
from functools import partial

from impatience_protocol.errors import Code, Refused
from impatience_protocol.views import Settings
from impatience_server.features.tournaments import life
from impatience_server.features.tournaments.formats import format_of
from impatience_server.features.tournaments.open_tournament import OpenTournament
from impatience_server.features.tournaments.state import Entrant, Match, Tournament
from impatience_server.live.owner import FreshSeed
from impatience_server.node import Node
from impatience_server.records.race_record import RaceRecord
from impatience_server.room.events import ROOM_LANE, Closed, Deal, Event, Left, Lobby, Member, Stopped
from impatience_server.room.policy import Policy
from impatience_server.room.race import Race
from impatience_server.room.state import RoomState

OWNER = "tournaments"  # the feature's name
OFF = "The tournament has gone on without this race."
AGAIN = "The server's store failed, so this race counts for nothing. You will be called again."
CANCELLED = "The tournament has been cancelled."

_PAST_THE_END = 2**40  # a read from there gives only a log's presence entries
_DESERTED_MS = 10_000  # past its time, for a room that is open on no node to be dealt
_STUCK_MS = 60_000  # the same, for one that is

_SEALED = (
    "Other rooms race this deal too. Boards, and chat from anyone not racing, wait until all have ended."
)


async def open_room(
    node: Node,
    cup: Tournament,
    group: list[Entrant],
    names: dict[int, str],
    *,
    is_shared: bool,
    is_listed: bool,
) -> tuple[str, str, list[int]]:
    """Returns the room's code, its watch-only code and its entrants."""
    asked, is_head_to_head = cup.settings, not format_of(cup).shares_deal
    # Head to head, a win settles it. Racers who share a deal with other rooms must all have the same time.
    grace_s = 0 if is_head_to_head else asked.time_limit_s if is_shared else Settings().grace_s
    settings = Settings(
        asked.variant, len(group), asked.time_limit_s, asked.countdown_s, grace_s, asked.grade,
        public=asked.public and is_listed, watching=asked.watching, locked=True,
    )  # fmt: skip
    policy = Policy(
        OWNER,
        fixed=True,
        wait_ms=round(asked.ready_s * 1000),
        fewest=2 if is_head_to_head else 1,
        part_of=cup.watch_code,
        secret_codes=(cup.code,),
        shown=asked.public,
        note=_SEALED if is_shared else None,
        least_pace_ms=node.limits.least_pace_ms,
    )
    members = [Member(e.account.player, names[e.number], e.account.kind) for e in group if e.account]
    lobby = await node.directory.open(settings, policy, members)
    return lobby.code, lobby.watch_code, [entrant.number for entrant in group]


async def deal(node: Node, here: OpenTournament, lobby: Lobby, race: str, fresh_seed: FreshSeed) -> Deal:
    """Waits for every room that shares the deal to have gathered. Closes a room that is no longer wanted."""
    room, epoch, ready = lobby.code, await node.store.epoch(), {member.player for member in lobby.racers}

    def gather(cup: Tournament, now_ms: int) -> None:
        # After a rollback, its racers may have seen the cards already.
        match = cup.matches.get(room)
        if match and (
            match.epoch != epoch or (_went_untold(here, match) and len(ready) < len(match.entrants))
        ):
            life.lose(cup, now_ms, room)
        life.gather(cup, now_ms, room, ready)

    await here.execute(gather)
    while (match := here.cup.matches.get(room)) and match.is_on:
        if match.starts_at_ms and here.cup.seed:
            return Deal(race, here.cup.seed, here.cup.deal, shared=True, starts_at_ms=match.starts_at_ms)
        if match.starts_at_ms:
            return Deal(race, await fresh_seed())
        await here.change()
    await close(node, room, _why_off(here.cup) if match and match.is_off else OFF)
    raise Refused(Code.NO_SUCH_ROOM, OFF)


async def hold_result(here: OpenTournament, race: Race) -> None:
    """Returns once the round of a race on a shared deal is over."""
    if race.room not in here.cup.matches:  # which may be only that this node has yet to read of it
        await here.refresh()
    while (match := here.cup.matches.get(race.room)) and not match.is_off:
        await here.change()


async def close(node: Node, code: str, reason: str) -> None:
    """A race that is over is left to be recorded."""
    with suppress(Refused):
        async with node.rooms.hold(code) as room:
            closed = Closed(reason, unless_over=True)
            await room.log.execute(
                ROOM_LANE, lambda now: None if now.closed or (now.race and now.race.over) else closed
            )


def has_orders(cup: Tournament, match: Match) -> bool:
    return match.is_off or (
        match.is_on and (match.is_stopped or not all(e.is_in for e in cup.called_to(match)))
    )


async def give_orders(node: Node, here: OpenTournament, match: Match) -> None:
    """Closes a room that is off, stops its race, or takes out of it whoever has left the tournament."""
    if match.is_off:
        await close(node, match.room, _why_off(here.cup))
        return await here.execute(partial(life.forget, room=match.room))
    still_in = {entrant.player for entrant in here.cup.called_to(match) if entrant.is_in}

    def order(room: RoomState) -> Event | None:
        if room.closed is not None or (room.race and room.race.over):
            return None
        if gone := next((member for member in room.lobby.members if member.player not in still_in), None):
            return Left(gone.player)
        return Stopped() if match.is_stopped and room.race else None

    with suppress(Refused):  # `check` sees to a room that is gone
        async with node.rooms.hold(match.room) as held:
            while await held.log.execute(ROOM_LANE, order):
                pass


async def check(node: Node, here: OpenTournament, match: Match) -> None:
    """Looks at a room that is open on no node, or is late, and sees to it that its match ends."""
    presence = (await node.store.read(match.room, _PAST_THE_END)).presence
    is_open, settings = any(map(node.heartbeat.is_alive, presence)), here.cup.settings
    deal_by_ms = match.starts_at_ms or match.called_at_ms + settings.ready_s * 1000
    late_ms = node.store.now_ms() - max(deal_by_ms, node.heartbeat.steady_since_ms(), here.failed_at_ms)
    if is_open and late_ms < (settings.time_limit_s * 1000 if match.starts_at_ms else 0):
        return
    room = await node.directory.peek(match.room)
    if room and room.lobby.result and room.race:
        # Its record may be lost on its way to the database. Recording it twice does no harm.
        await node.recorder.record(RaceRecord.of(room.race, int(node.store.now_ms())))
    elif room is None or _is_over_unraced(room, match, late_ms, is_open=is_open):
        is_lost = room is None or (room.closed is None and is_open) or _went_untold(here, match)
        is_lost |= match.epoch != await node.store.epoch()
        await here.execute(partial(life.lose if is_lost else life.give_up, room=match.room))
        await close(node, match.room, AGAIN if is_lost else OFF)
    else:
        with suppress(Refused):
            async with node.rooms.hold(match.room) as held:  # which has this node do what the room has due
                held.log.catch_up()


def _is_over_unraced(room: RoomState, match: Match, late_ms: float, *, is_open: bool) -> bool:
    waits_for_others = match.ready is not None and match.starts_at_ms is None
    is_undealt = room.phase == "dealing" and not waits_for_others
    return room.closed is not None or (is_undealt and late_ms > (_STUCK_MS if is_open else _DESERTED_MS))


def _went_untold(here: OpenTournament, match: Match) -> bool:
    """Whether the database failed while it was being called, so that its entrants may not have heard."""
    return match.is_gathering and here.failed_at_ms > match.called_at_ms


def _why_off(cup: Tournament) -> str:
    return CANCELLED if cup.status == "cancelled" else AGAIN
