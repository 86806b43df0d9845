"""Puts a caller in a seat: in a new room, under a feature's policy, or in one that is open."""

import asyncio
import hashlib
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from impatience_protocol import requests
from impatience_protocol.errors import Close, Code, Refused
from impatience_protocol.views import RoomView, Settings
from impatience_server.caller import Caller
from impatience_server.live.last_rooms import add_last_room, edit_last_rooms, last_rooms
from impatience_server.live.open_room import OpenRoom
from impatience_server.live.store.buckets import first_put, player_bucket
from impatience_server.live.store.contract import DESERTED_TTL_MS, StoreDown
from impatience_server.node import Node
from impatience_server.notices import Notice
from impatience_server.room.decide import decide, rename
from impatience_server.room.events import ROOM_LANE, Member
from impatience_server.room.policy import Policy
from impatience_server.room.state import RoomState


class SeatTaken(Notice):
    """The player's earlier connections must give this seat up."""

    player: str
    room: str
    connection: int


async def open_room(
    caller: Caller,
    key: str | None,
    settings: Settings,
    policy: Policy,
    seed: str | None = None,
    others: Sequence[Member] = (),
    seated: bool = True,
) -> RoomView:
    """The caller hosts it. A request that is resent with its `key` leads to the same room."""
    node, actor = caller.node, caller.actor
    caller.check_room_for_another()
    caller.spend(node.rate_limits.new_rooms)
    code = None
    if key:
        opened = f"opened:{hashlib.sha256(key.encode()).hexdigest()[:16]}"
        bucket = player_bucket(actor.player)
        code = await first_put(node.store, bucket, opened, node.directory.new_code(), DESERTED_TTL_MS)
    host = actor.as_member(actor.name)
    host.seatless = not seated
    lobby = await node.directory.open(settings, policy, [host, *others], seed, code)
    async with node.rooms.hold(lobby.code) as room:
        return await take_seat(caller, room)


async def take_seat(caller: Caller, room: OpenRoom, *, resume: bool = False, wait: bool = False) -> RoomView:
    node, actor, code = caller.node, caller.actor, room.log.code
    before = room.log.room.member(actor.player)
    moves_seat = before and before.connection and before.client != actor.client
    try:
        await execute(caller, room, requests.Join(0, code, resume, wait))
    except Refused as refusal:
        if refusal.code == Code.REPLACED:
            # A seat goes only to a later connection, which dialling again makes this one.
            caller.close(Close.MOVE_ON, "Please connect again.")
        raise
    if before and rename(room.log.room, actor.player, actor.name):  # while no node had the room open
        await room.log.execute(ROOM_LANE, partial(rename, player=actor.player, name=actor.name))
    with suppress(StoreDown):  # the seat is taken, so a refusal would be untrue
        if not (resume and before):  # it is noted already, and a whole crowd may be resuming
            await add_last_room(node.store, actor.player, code)
        if moves_seat:
            await node.notices.publish(SeatTaken(actor.player, code, actor.connection))
    return caller.enter(room, code, seated=room.log.room.member(actor.player) is not None)


async def return_to(caller: Caller, code: str) -> RoomView:
    if code not in caller.rooms:
        caller.check_room_for_another()
    async with caller.node.rooms.hold(code) as room:
        return await take_seat(caller, room)


async def unfinished_races(node: Node, player: str) -> list[RoomState]:
    """The rooms in which the player is still racing, the one last entered first."""
    codes = await last_rooms(node.store, player)
    rooms = await asyncio.gather(*map(node.peek, codes))
    # The newest stays, since this node's fold may not show its seat yet.
    if left := {
        code for code, room in zip(codes[1:], rooms[1:], strict=True) if not (room and room.member(player))
    }:
        await edit_last_rooms(
            node.store, player, lambda now: [*now[:1], *(code for code in now[1:] if code not in left)]
        )
    return [room for room in rooms if room and room.still_racing(player)]


async def race_to_finish_first(caller: Caller) -> str | None:
    """The room of a race that a second one must wait for: one that counts, or in which a rival waits.

    A program may run several.
    """
    if caller.actor.kind == "program":
        return None
    for room in await unfinished_races(caller.node, caller.actor.player):
        if room.race and room.race.mode not in ("practice", "lesson", "bot", "ghost"):
            return room.lobby.code
    return None


async def execute(caller: Caller, room: OpenRoom, request: requests.Request) -> None:
    await room.log.execute(
        ROOM_LANE, lambda state: decide(state, caller.actor, request, 0, room.audience.attendance.away)
    )
