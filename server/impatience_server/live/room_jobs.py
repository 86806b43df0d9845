"""The jobs of a room, which need more than its log: finding a deal, and recording a result."""

from functools import partial

from impatience_server.live.leases import LEASE_MS
from impatience_server.live.log import RoomLog
from impatience_server.live.owner import NoDeal, RoomOwner
from impatience_server.live.services import Services
from impatience_server.live.store.contract import WHOLE_LOG
from impatience_server.records.race_record import RaceRecord
from impatience_server.room.events import CLOCK_LANE, ROOM_LANE, Closed, Event, Opened, Recorded
from impatience_server.room.policy import Policy
from impatience_server.room.state import RoomState


async def deal_race(log: RoomLog, services: Services) -> None:
    """Starts the countdown, once there is a deal, if the room still wants it."""
    lobby, now_ms = log.room.lobby, services.store.now_ms
    settings, chosen, last_result = lobby.settings, lobby.seed, lobby.result
    fresh_seed = partial(services.pool.take, settings.variant, settings.grade)
    race = services.random.randbytes(10).hex()
    try:
        dealt = await _owner(lobby.policy, services).deal(lobby, race, fresh_seed)
    except NoDeal as reason:
        closed = Closed(str(reason))
        await log.execute(ROOM_LANE, lambda room: closed if room.phase == "dealing" else None)
        return
    # Indexed first: once the race is in the log, some node must end it even if this one dies.
    due_at_ms = now_ms() + LEASE_MS
    await services.leases.renew([(lobby.code, dealt.race)])
    if lobby.result:
        await services.directory.renew(lobby)

    def begin(room: RoomState) -> Event | None:
        same_terms = (room.lobby.settings, room.lobby.seed) == (settings, chosen)
        ends_at_ms = now_ms() + (settings.countdown_s + settings.time_limit_s) * 1000
        stays_sealed = not dealt.sealed_until_ms or ends_at_ms < dealt.sealed_until_ms
        # An earlier try may have landed unseen, and been raced to its end on other nodes.
        is_next = room.lobby.result == last_result
        is_indexed = now_ms() < due_at_ms - LEASE_MS / 2  # once overdue, it is struck off
        is_wanted = room.phase == "dealing" and same_terms and stays_sealed and is_next
        return Opened(room.lobby, dealt) if is_wanted and is_indexed else None

    await log.execute(WHOLE_LOG, begin)


async def record_race(log: RoomLog, services: Services) -> None:
    race = log.room.live_race
    assert race and race.over
    await log.execute(ROOM_LANE, lambda _: None)  # a read, and a call-off that is on its way comes first
    if log.room.live_race is not race:
        return
    own = RaceRecord.of(race, int(services.store.now_ms()))
    stored = await services.recorder.record(own)
    await _owner(race.policy, services).ended(race)
    if stored is None and race.deal.shared:  # it may have left the queue while its result was held back
        stored = await services.recorder.record(own)

    def finish(room: RoomState) -> Event | None:
        if room.live_race is not race:
            return None
        if stored is None:
            return Recorded({}, race.id, is_queued=True)
        return recorded(stored)

    if await log.execute(ROOM_LANE, finish):
        await services.leases.release(log.code, race.id)
        # A rollback just before that would leave a race that is live and not indexed. Only a read can tell.
        await log.execute(CLOCK_LANE, lambda _: None)


def recorded(stored: RaceRecord) -> Recorded:
    """It carries the result, since a rollback may take moves out of the log even as this is appended."""
    ratings = {seat: share.change for seat, share in stored.shares.items()}
    struck = tuple(stored.voided), tuple(stored.disqualified)
    return Recorded(ratings, stored.id, False, stored.result, *struck)


def _owner(policy: Policy, services: Services) -> RoomOwner:
    """A room whose feature is gone carries on as an ordinary one."""
    return services.owners.get(policy.owner or "") or RoomOwner()
