"""Keeps the rooms that are open on a node true to what happens to their players and races elsewhere."""

import asyncio
from contextlib import suppress
from functools import partial

from impatience_protocol.errors import Refused
from impatience_server.live.open_room import OpenRoom
from impatience_server.live.room_jobs import recorded
from impatience_server.node import Node
from impatience_server.records import players, races
from impatience_server.records.players import DELETED_NAME, AccountsChanged
from impatience_server.records.races import RaceChanged
from impatience_server.room import events
from impatience_server.room.decide import rename
from impatience_server.room.state import RoomState

_ROOMS_AT_ONCE = 100


class Following:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._one_race = asyncio.Lock()  # a ban can void thousands, and each one's room is looked for

    def start(self) -> None:
        node = self._node
        node.notices.on(
            AccountsChanged, lambda changed: node.tasks.start(self.accounts(set(changed.players)))
        )
        node.notices.on(RaceChanged, lambda changed: node.tasks.start(self._race(changed)))

    async def accounts(self, ids: set[str] | None = None) -> None:
        """Renames these players, or all, in each room. Whoever is banned or erased leaves it."""
        rooms = [
            (room, named) for room in self._node.rooms.loaded() if (named := _players_in(room.log.room, ids))
        ]
        while some := [rooms.pop() for _ in rooms[:_ROOMS_AT_ONCE]]:
            everyone = {player for _, named in some for player in named}
            accounts = await self._node.database.read(partial(players.load, ids=everyone))
            for room, named in some:
                for player in sorted(named):
                    await self._follow(room, player, accounts.get(player))

    async def _follow(self, room: OpenRoom, player: str, account: players.Account | None) -> None:
        def leave(state: RoomState) -> events.Event | None:
            return events.Left(player) if state.member(player) and state.closed is None else None

        name = account.name if account else DELETED_NAME
        with suppress(Refused):  # it has closed
            if rename(room.log.room, player, name):
                await room.log.execute(events.ROOM_LANE, partial(rename, player=player, name=name))
            if account is None or account.banned_until_ms > self._node.store.now_ms():
                await room.log.execute(events.ROOM_LANE, leave)

    async def _race(self, changed: RaceChanged) -> None:
        def is_shown(room: RoomState) -> bool:
            return (
                room.closed is None
                and room.lobby.result is not None
                and room.lobby.result.race == changed.race
            )

        with suppress(Refused):  # it has closed
            async with self._one_race, self._node.rooms.hold(changed.room) as room:
                if is_shown(room.log.room):
                    event = recorded(await self._node.database.read(partial(races.find, race=changed.race)))
                    await room.log.execute(events.ROOM_LANE, lambda now: event if is_shown(now) else None)


def _players_in(room: RoomState, among: set[str] | None) -> set[str]:
    named = {one.player for one in room.mentions() if one.player}
    return named if among is None else named & among
