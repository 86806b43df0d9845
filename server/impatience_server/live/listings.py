"""The list of public rooms, and what keeps one room's line in it current."""

import asyncio
from contextlib import suppress
from random import Random

from impatience_protocol.views import Listing
from impatience_server.live.audience import Audience
from impatience_server.live.log import RoomLog
from impatience_server.live.store.buckets import put, read_many
from impatience_server.live.store.contract import Change, Delete, Rank, Store, StoreDown, Unrank
from impatience_server.live.tasks import Tasks
from impatience_server.room import views

LISTED_ROOMS = 50
LISTING_TTL_MS = 45_000

_CHUNK = 200
_RETRY_S = 0.3


async def listed(store: Store) -> list[Listing]:
    codes = [code for code, _ in await store.ranked("public", "rooms", 2 * LISTED_ROOMS)]
    found = await read_many(store, "public", codes, Listing)
    listings = [listing for listing, _ in found if listing][:LISTED_ROOMS]
    if races := [listing for listing in listings if listing.phase in ("countdown", "racing")]:
        max(races, key=_appeal).best = True
    return listings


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
    __slots__ = ("_audience", "_is_writing", "_log", "_store", "_tasks", "_written")

    def __init__(self, log: RoomLog, audience: Audience, store: Store, tasks: Tasks) -> None:
        self._log = log
        self._audience = audience
        self._store = store
        self._tasks = tasks
        self._written: Listing | None = None
        self._is_writing = False

    def update(self, *, renew: bool = False) -> None:
        if not self._is_writing and ((renew and self._written) or self._wanted() != self._written):
            self._is_writing = True
            self._tasks.start(self._write())

    def _wanted(self) -> Listing | None:
        if self._log.is_gone or not (self._log.room.lobby.settings.public and self._audience.viewers):
            return None
        return views.listing(self._log.room, self._audience.attendance.spectators)

    async def _write(self) -> None:
        listing, room, code = self._wanted(), self._log.room, self._log.code
        changes: list[Change] = [Delete(code), Unrank("rooms", code)]
        if listing:
            changes = [put(code, listing, LISTING_TTL_MS), Rank("rooms", code, -room.opened_at_ms)]
        # A node that has merely lost its viewers leaves the listing to those that still have some.
        others = len(self._audience.attendance.away) < len(room.people()) and room.lobby.settings.public
        with suppress(StoreDown):
            if listing or room.closed is not None or not others:
                await self._store.commit("public", changes)
            self._written = listing
        await asyncio.sleep(0.02 if self._written == listing else _RETRY_S)
        self._is_writing = False
        self.update()
