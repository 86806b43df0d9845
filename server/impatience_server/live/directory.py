"""Finds rooms by their codes, and gives new rooms theirs."""

from collections.abc import Iterable
from random import Random

from impatience_protocol.errors import Code, Refused
from impatience_protocol.invites import CODE_LETTERS, ROOM_CODE_LENGTH, WATCH_CODE_LENGTH, parse_code
from impatience_protocol.views import Settings
from impatience_server.live.store.buckets import attempts, first_put, put, read
from impatience_server.live.store.contract import LOG_TTL_MS, WHOLE_LOG, Append, Entry, Store
from impatience_server.room.events import Lobby, Member, Opened, dump_event, load_event
from impatience_server.room.policy import Policy
from impatience_server.room.state import RoomState

NO_ROOM = "No room has that code. It may have closed."

_WATCH_TTL_MS = 2 * LOG_TTL_MS


def fold(entries: Iterable[Entry]) -> RoomState | None:
    room = None
    for entry in entries:
        event = load_event(entry.data)
        if isinstance(event, Opened):
            room = RoomState(event, entry.at_ms)
        elif room:
            room.apply(event, entry.at_ms, entry.outage_ms)
    return room


class Directory:
    def __init__(self, store: Store, random: Random) -> None:
        self._store = store
        self._random = random

    def new_code(self, length: int = ROOM_CODE_LENGTH) -> str:
        return "".join(self._random.choice(CODE_LETTERS) for _ in range(length))

    async def open(
        self,
        settings: Settings,
        policy: Policy,
        members: list[Member],
        seed: str | None = None,
        code: str | None = None,
    ) -> Lobby:
        """Starts the log of a room, whose host is its first member unless its policy gives it none.

        Given the same `code` again, it finds the room that it made before.
        """
        first = members[0].player
        host = None if policy.part_of else first
        for _ in attempts():
            code, watch_code = code or self.new_code(), self.new_code(WATCH_CODE_LENGTH)
            lobby = Lobby(code, watch_code, settings, members, policy, host, seed)
            if await first_put(self._store, f"watch:{watch_code}", "room", code, _WATCH_TTL_MS) == code:
                append = Append(
                    code, WHOLE_LOG, self._random.randbytes(8).hex(), "", "", dump_event(Opened(lobby))
                )
                if await self._store.append_and_wait(append):
                    break
                if (there := await self.peek(code)) and there.member(first):
                    return there.lobby
                code = None
        return lobby

    async def resolve(self, typed: str) -> tuple[str, str]:
        """A typed code in its one spelling, and the code of the room that it leads to."""
        code = parse_code(typed)
        if len(code) == ROOM_CODE_LENGTH:
            return code, code
        if room := (await read(self._store, f"watch:{code}", "room", str)).value:
            return code, room
        raise Refused(Code.NO_SUCH_ROOM, NO_ROOM)

    async def renew(self, lobby: Lobby) -> None:
        await self._store.commit(f"watch:{lobby.watch_code}", [put("room", lobby.code, _WATCH_TTL_MS)])

    async def peek(self, code: str) -> RoomState | None:
        """The room as it stands, without following it."""
        return fold((await self._store.read(code)).entries)
