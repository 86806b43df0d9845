"""Founds tournaments, and keeps open on this node those that are under way or that someone here looks at."""

import asyncio
import logging
from contextlib import suppress
from random import Random

from impatience_protocol import messages
from impatience_protocol.errors import Code, Refused
from impatience_protocol.tournaments import TournamentListing, TournamentSettings
from impatience_protocol.views import Named
from impatience_server.features.tournaments import events, results, sight
from impatience_server.features.tournaments.director import Director
from impatience_server.features.tournaments.open_tournament import (
    ASLEEP,
    LOGS,
    PAST_THE_END,
    OpenTournament,
    log_name,
)
from impatience_server.live.leases import LEASE_MS, Leases
from impatience_server.live.store.contract import WHOLE_LOG, Append, Entry, Rank, StoreDown, Unrank
from impatience_server.node import Node
from impatience_server.room.events import dump_event

log = logging.getLogger(__name__)

LISTED = 20

_STEP_S = 0.05  # at least, between a director's steps
_LOOK_S = 0.5  # at most, unless it is idle
_CHECK_S = 3  # between reads of a quiet log, in case a hint was lost
_LINGER_S = 10
_SCHEDULED_FIRST = 10**13  # in the public list, so that no crowd of others can hide them


class OpenTournaments:
    def __init__(self, node: Node, random: Random) -> None:
        self.by_code: dict[str, OpenTournament] = {}
        self._node = node
        self._random = random
        self._leases = Leases(node.store, LOGS)
        self._loading: dict[str, asyncio.Task[None]] = {}

    async def found(self, code: str, settings: TournamentSettings, organiser: Named | None) -> None:
        """Starts the log, unless there is one. It is indexed first, so that some node always sees it out."""
        store = self._node.store
        await self._leases.renew([code])
        if settings.public:
            rank = (settings.starts_at_ms or int(store.now_ms())) - _SCHEDULED_FIRST * (organiser is None)
            await store.commit(LOGS, [Rank("public", code, rank)])
        founded = dump_event(events.Founded(code, settings, organiser))
        await store.append_and_wait(
            Append(log_name(code), WHOLE_LOG, self._random.randbytes(8).hex(), "", "", founded)
        )

    async def get(self, code: str) -> OpenTournament | None:
        """None if it has no log, or has left for the archive."""
        if code not in self.by_code:
            if len(self.by_code) >= self._node.limits.node_rooms:
                raise Refused(Code.LIMIT, "This server has as many tournaments open as it can hold.")
            self.by_code[code] = OpenTournament(code, self._node, self._random)
            self._loading[code] = self._node.tasks.start(self._load(self.by_code[code]))
        here = self.by_code[code]
        if code in self._loading:
            await asyncio.shield(self._loading[code])
        here.used_at = asyncio.get_running_loop().time()
        return None if here.log.is_gone else here

    async def listed(self) -> list[TournamentListing]:
        codes = [code for code, _ in await self._node.store.ranked(LOGS, "public", LISTED)]
        cups = [
            here.cup for here in await asyncio.gather(*map(self.get, codes)) if here and not here.cup.is_over
        ]
        cups.sort(key=lambda cup: (cup.status == "open", cup.settings.starts_at_ms or _SCHEDULED_FIRST))
        return list(map(sight.listing, cups))

    def hint(self, code: str | None, entry: Entry | None) -> None:
        for here in self.by_code.values() if code is None else filter(None, [self.by_code.get(code)]):
            if entry:
                here.log.offer(entry)
            else:
                here.log.catch_up()

    async def take_over_expired(self) -> None:
        for code in await self._leases.expired():
            if await self.get(code):
                await self._leases.renew([code])
            else:
                await self._unlist(code)
                await self._leases.release(code)

    def stop(self) -> None:
        for here in self.by_code.values():
            here.close()

    async def _load(self, here: OpenTournament) -> None:
        try:
            await here.log.load()
        except BaseException:
            self._close(here)
            raise
        finally:
            del self._loading[here.code]
        if here.log.is_gone:
            self._close(here)
            await self._node.store.unfollow(here.log.code)
        else:
            here.used_at = asyncio.get_running_loop().time()
            self._node.tasks.start(self._direct(here))

    async def _direct(self, here: OpenTournament) -> None:
        director, clock = Director(self._node, here), asyncio.get_running_loop().time
        checked_at = renewed_at = clock()
        while not (here.log.is_gone or self._may_close(here)):
            try:
                with suppress(StoreDown, Refused):
                    if clock() > checked_at + _CHECK_S:
                        checked_at = clock()
                        here.log.catch_up()
                    if clock() > renewed_at + LEASE_MS / 3000:
                        await self._leases.renew([here.code])
                        renewed_at = clock()
                    await director.step()
            except Exception:
                log.exception("A tournament could not be directed")
                await asyncio.sleep(_CHECK_S)
            if not here.cup.is_archived or here.viewers:
                is_near = here.cup.next_moment_at_ms < self._node.store.now_ms() + 2000 * _CHECK_S
                await here.change(_CHECK_S if here.cup.is_idle and not is_near else _LOOK_S)
            await asyncio.sleep(_STEP_S)
        await self._see_out(here)

    def _may_close(self, here: OpenTournament) -> bool:
        cup, is_unused = here.cup, asyncio.get_running_loop().time() > here.used_at + _LINGER_S
        if here.viewers or here.log.has_commands():
            return False
        if cup.is_archived:  # a big field all ask for the whole table now, and are spared the archive
            is_fresh = self._node.store.now_ms() < cup.stamp_at_ms + _LINGER_S * 1000
            return len(cup.field.entrants) <= sight.ROWS or not is_fresh
        return is_unused and cup.is_idle and cup.next_moment_at_ms > self._node.store.now_ms() + LEASE_MS

    async def _see_out(self, here: OpenTournament) -> None:
        store, was_gone = self._node.store, here.log.is_gone
        self._close(here)
        if was_gone:
            await self._tell_gone(here)
        if was_gone or here.cup.is_archived:
            await store.unfollow(here.log.code)
            await self._unlist(here.code)  # it stays due until looked at afresh, as a rollback may revive it
        else:
            await store.read(here.log.code, PAST_THE_END, ASLEEP)
            await self._leases.renew([here.code], here.cup.next_moment_at_ms)

    async def _tell_gone(self, here: OpenTournament) -> None:
        """Its log has left for the archive unheard, or the store has lost it."""
        view = here.sight().whole
        view.status, view.text, view.heats, view.best_race = "cancelled", "The server has lost it.", [], None
        while not all(caller.has_ended for caller in here.viewers):
            try:
                view = await results.look_up(self._node, here.code)
                break
            except (Refused, StoreDown) as error:
                if isinstance(error, Refused) and error.code == Code.NOT_FOUND:
                    break
                await asyncio.sleep(1)
        for caller in here.viewers:
            caller.send(messages.TournamentChanged(results.seen_by(view, caller.actor.player, whole=False)))

    async def _unlist(self, code: str) -> None:
        await self._node.store.commit(LOGS, [Unrank("public", code)])

    def _close(self, here: OpenTournament) -> None:
        here.close()
        del self.by_code[here.code]
