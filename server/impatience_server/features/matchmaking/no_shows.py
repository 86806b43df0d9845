"""Quick matches that a player did not show up for, and the short wait that a second one costs."""

import math

from impatience_protocol.errors import Code, Refused
from impatience_server.live.store.buckets import attempts, player_bucket, put, read
from impatience_server.live.store.contract import Store
from impatience_server.room.events import Lobby
from impatience_server.room.state import RoomState

MEMORY_MS = 3_600_000
QUEUE_BAN_MS = 5 * 60_000  # for a second no-show within that memory


def is_recorded(lobby: Lobby) -> bool:
    """Whether a quick match's room is for a recorded match."""
    return lobby.settings.seats == 1


def was_let_down(room: RoomState, player: str) -> bool:
    """Whether this room's match fell through, and not by the player's own fault."""
    if room.race:
        racer = room.race.by_player.get(player)
        return bool(room.race.called_off and racer and racer.steps)
    member, rival_left = room.member(player), len(room.lobby.members) < room.lobby.settings.seats
    return bool(room.closed and room.lobby.policy.confirm_ms and member and (member.ready or rival_left))


def failed_to_confirm(room: RoomState, player: str, now_ms: float) -> bool:
    """Whether the player left this room's match, or let its deadline pass without saying ready."""
    policy, members = room.lobby.policy, room.lobby.members
    if room.race or not policy.confirm_ms or is_recorded(room.lobby):  # which keeps nobody waiting
        return False
    if (member := room.member(player)) is None:
        return True
    is_overdue = now_ms >= room.opened_at_ms + room.outage_ms + policy.confirm_ms
    return is_overdue and len(members) == 2 and not member.ready


async def add_no_show(store: Store, player: str, race: str, at_ms: int) -> None:
    for _ in attempts():
        known, unchanged = await read(store, player_bucket(player), "no-shows", dict[str, int])
        fresh = {other: ms for other, ms in (known or {}).items() if ms > at_ms - MEMORY_MS}
        if await store.commit(
            player_bucket(player), [unchanged, put("no-shows", fresh | {race: at_ms}, MEMORY_MS)]
        ):
            return


async def check_may_queue(store: Store, player: str) -> None:
    known = (await read(store, player_bucket(player), "no-shows", dict[str, int])).value or {}
    left_ms = max(known.values()) + QUEUE_BAN_MS - store.now_ms() if len(known) > 1 else 0
    if left_ms > 0:
        wait = f"You can queue again in {math.ceil(left_ms / 60_000)} min."
        raise Refused(Code.NOT_ALLOWED, f"You did not show up for {len(known)} recent matches. {wait}")
