"""The list of public rooms, and what keeps one room's line in it current."""

import asyncio
from contextlib import suppress
from random import Random

from impatience_protocol.views import Listing
from impatience_server.live.audience import Audience, Viewer
from impatience_server.live.log import RoomLog
from impatience_server.live.shares import Shares
from impatience_server.live.store.buckets import put, read_many
from impatience_server.live.store.contract import Change, Delete, Rank, Store, StoreDown, Unrank
from impatience_server.live.tasks import Tasks
from impatience_server.room import views

LISTED_ROOMS = 50
LISTING_TTL_MS = 45_000

_CHUNK = 200
_RETRY_S = 0.3
_UNDER_WAY = ("dealing", "countdown", "racing")
_FAIR_TURNS = 8  # a room with a later turn is shown after all the rest, even if it is racing
_LAST_TURN = 1000  # so that a score keeps within the 14 digits of Redis's Lua
_ERA_S = 2**32  # longer than any Unix time


async def listed(store: Store) -> list[Listing]:
    """The rooms with the earliest turns, showing first those that are racing or about to."""
    ranked = await store.ranked("public", "rooms", 2 * LISTED_ROOMS)
    found = await read_many(store, "public", [code for code, _ in ranked], Listing)
    chosen = [(listing, score) for (listing, _), (_, score) in zip(found, ranked, strict=True) if listing]
    unfair = _score(_FAIR_TURNS, is_under_way=True, opened_at_s=_ERA_S - 1)
    chosen = sorted(chosen[:LISTED_ROOMS], key=lambda one: (one[1] >= unfair, one[0].phase not in _UNDER_WAY))
    listings = [listing for listing, _ in chosen]
    if races := [listing for listing in listings if listing.phase in ("countdown", "racing")]:
        max(races, key=_appeal).best = True
    return listings


def _score(turn: int, is_under_way: bool, opened_at_s: float) -> float:
    """Orders rooms by turn, then those under way, then the newest."""
    return (2 * min(turn, _LAST_TURN) + (not is_under_way)) * _ERA_S - opened_at_s


def _appeal(listing: Listing) -> tuple[bool, bool, int, int]:
    """People against each other, then boards to see, then a crowd, then a big field."""
    people = sum(player is not None for player in listing.players)
    return people > 1, listing.settings.watching != "progress", listing.spectators, len(listing.names)


async def tidy_list(store: Store, random: Random) -> None:
    """Drops rooms whose node died, from both ends of the list."""
    newest = await store.ranked("public", "rooms", 2 * LISTED_ROOMS)
    older = await store.ranked("public", "rooms", _CHUNK, random.randrange(10) * _CHUNK)
    for listing, missing in await read_many(store, "public", [code for code, _ in newest + older], Listing):
        if listing is None:
            await store.commit("public", [missing, Unrank("rooms", missing.key)])


class Lister:
    __slots__ = ("_audience", "_is_writing", "_log", "_shares", "_store", "_tasks", "_written")

    def __init__(self, log: RoomLog, audience: Audience, store: Store, tasks: Tasks, shares: Shares) -> None:
        self._log = log
        self._audience = audience
        self._store = store
        self._tasks = tasks
        self._shares = shares
        self._written: Listing | None = None
        self._is_writing = False

    @property
    def is_listed(self) -> bool:
        return self._written is not None

    def update(self, *, renew: bool = False) -> None:
        if not self._is_writing and ((renew and self._written) or self._wanted() != self._written):
            self._is_writing = True
            self._tasks.start(self._write())

    def _holder(self) -> Viewer | None:
        """Whose share of the list the room takes, if it is public and they are on this node.

        That is the host, or else the first member who is there, or else a spectator. So nobody lowers a
        room in the list by coming into it.
        """
        if self._log.is_gone or not (room := self._log.room).lobby.settings.public:
            return None
        present = [one.player for one in room.people() if one.player not in self._audience.attendance.away]
        player = room.lobby.host if room.lobby.host in present else next(iter(present), None)
        return next((viewer for viewer in self._audience.viewers if player in (None, viewer.player)), None)

    def _wanted(self) -> Listing | None:
        return views.listing(self._log.room, self._audience.attendance.spectators) if self._holder() else None

    async def _write(self) -> None:
        listing, holder, room, code = self._wanted(), self._holder(), self._log.room, self._log.code
        changes: list[Change] = [Delete(code), Unrank("rooms", code)]
        if listing and holder:
            is_under_way = listing.phase in _UNDER_WAY
            turn = self._shares.turn(code, holder.player, holder.address, group=is_under_way)
            score = _score(turn, is_under_way, room.opened_at_ms / 1000)
            changes = [put(code, listing, LISTING_TTL_MS), Rank("rooms", code, score)]
        else:
            self._shares.release(code)
        # A node that has merely lost the room's holder leaves the listing to the node that has the next.
        others = len(self._audience.attendance.away) < len(room.people()) and room.lobby.settings.public
        with suppress(StoreDown):
            if listing or room.closed is not None or not others:
                await self._store.commit("public", changes)
            self._written = listing
        await asyncio.sleep(0.02 if self._written == listing else _RETRY_S)
        self._is_writing = False
        self.update()
