"""Keeps open on this node every tournament that is under way, and any other that someone here looks at."""

import asyncio
import logging
from contextlib import suppress
from functools import partial

from impatience_protocol.errors import Code, Refused
from impatience_server.database.batch import Batch
from impatience_server.features.tournaments import life, queries, storage
from impatience_server.features.tournaments.director import Director
from impatience_server.features.tournaments.open_tournament import OpenTournament
from impatience_server.features.tournaments.state import Tournament
from impatience_server.node import Node
from impatience_server.outage import Outage
from impatience_server.records.players import AccountsChanged

log = logging.getLogger(__name__)

SWEEP_S = 2

_SOON_MS = 3 * SWEEP_S * 1000  # one that is due so soon is opened
_STEP_S = 0.02  # at least, between a director's steps
_LOOK_S = 0.5  # at most, while it is live
_MS_AN_ENTRANT = 1  # between reads, which then take about a fiftieth of the time
_LARGE = 200  # entrants
_LARGE_KEPT_MS = 3_600_000  # open since it was last looked at, as it is slow to read
_RELOAD_MS = 30_000  # so that a ban that has run out is seen, and a notice that died with its node


class OpenTournaments:
    def __init__(self, node: Node) -> None:
        self.by_code: dict[str, OpenTournament] = {}  # by both of each one's codes
        self._node = node
        self._reads = Batch(node.database.read, storage.load_each)
        self._writes = Batch(node.database.write, storage.execute)

    def start(self) -> None:
        self._node.notices.on(storage.TournamentChanged, self._hear)
        self._node.notices.on(AccountsChanged, self._hear_of_accounts)
        self._node.tasks.repeat(SWEEP_S, self.open_due, at_once=True)

    def all(self) -> list[OpenTournament]:
        return list(dict.fromkeys(self.by_code.values()))

    async def get(self, code: str, *, fresh: bool = False) -> OpenTournament:
        """If `fresh`, with all that has been written so far, unless it is open and the database is down."""
        if (here := self.by_code.get(code)) is None:
            here = self._open(await self._reads.submit(code))
        elif fresh and not self._node.database.is_down:
            here.used_at_ms = self._node.store.now_ms()
            with suppress(Outage):
                if not await self._is_unchanged(here):
                    await here.refresh()
        here.used_at_ms = self._node.store.now_ms()
        return here

    async def _is_unchanged(self, here: OpenTournament) -> bool:
        """Looks only at a large one, which is slow to read. Changes to its players come as notices."""
        if len(here.cup.entrants) < _LARGE or here.is_stale:
            return False
        return here.cup.version == await self._node.database.read(
            partial(queries.version, code=here.cup.code)
        )

    async def open_due(self) -> None:
        """Opens those that are about to need a director, and catches up with any whose notice was lost."""
        due = await self._node.database.read(partial(queries.due, within_ms=_SOON_MS))
        for here in self.all():
            if here.cup.code not in due and life.due_at_ms(here.cup) == 0:
                here.reload()
        for code, version in due.items():
            self._hear(storage.TournamentChanged(code, version, is_live=True))
        for code, version in due.items():
            if (held := self.by_code.get(code)) and held.cup.version == version and not self._is_due(held):
                with suppress(Refused):
                    await self._node.database.write(partial(storage.put_off, code=code))

    def _hear(self, notice: storage.TournamentChanged) -> None:
        if here := self.by_code.get(notice.code):
            here.newest = max(here.newest, notice.version)
            here.newest_urgent = max(here.newest_urgent, notice.version if notice.is_urgent else 0)
            here.wake()
        elif notice.is_live:
            self._node.tasks.start(self._open_to_direct(notice))

    def _hear_of_accounts(self, notice: AccountsChanged) -> None:
        for here in self.all():
            if any(player in here.cup.by_player or here.cup.is_run_by(player) for player in notice.players):
                here.reload()

    async def _open_to_direct(self, notice: storage.TournamentChanged) -> None:
        with suppress(Outage, Refused):
            await self.get(notice.code)

    def _open(self, cup: Tournament) -> OpenTournament:
        if here := self.by_code.get(cup.code):
            here.adopt(cup)
            return here
        if len(self.by_code) >= 2 * self._node.limits.node_rooms:
            raise Refused(Code.LIMIT, "This server has as many tournaments open as it can hold.")
        here = OpenTournament(cup, self._node, self._reads, self._writes)
        here.is_stale = True  # a notice may have come while it was read
        self.by_code |= {cup.code: here, cup.watch_code: here}
        self._node.tasks.start(self._direct(here))
        return here

    async def _direct(self, here: OpenTournament) -> None:
        director, now_ms = Director(self._node, here), self._node.store.now_ms
        try:
            while not self._may_close(here):
                try:
                    with suppress(Outage):
                        if self._reload_in_ms(here) == 0 and not self._node.database.is_down:
                            await here.refresh()
                        await director.step()
                except Refused as refusal:
                    if refusal.code == Code.NOT_FOUND:  # a backup from before it was made has been restored
                        break
                except Exception:
                    log.exception("A tournament could not be directed")
                    await asyncio.sleep(SWEEP_S)
                is_failing = self._node.database.is_down or now_ms() < here.failed_at_ms + 1000
                wait_s = _LOOK_S if self._is_due(here) else SWEEP_S
                await here.change(wait_s if is_failing else min(wait_s, self._reload_in_ms(here) / 1000))
                await asyncio.sleep(_STEP_S)
        finally:
            here.close()
            del self.by_code[here.cup.code], self.by_code[here.cup.watch_code]

    def _reload_in_ms(self, here: OpenTournament) -> float:
        """How soon it is to be read again. The larger the field, the longer a change that can wait does."""
        cup, starts_at_ms = here.cup, here.cup.settings.starts_at_ms or 0
        if here.is_stale or here.newest_urgent > cup.version:
            return 0
        at_ms = cup.loaded_at_ms + (
            len(cup.entrants) * _MS_AN_ENTRANT if here.newest > cup.version else _RELOAD_MS
        )
        if cup.loaded_at_ms < starts_at_ms:
            at_ms = min(at_ms, starts_at_ms)
        return max(at_ms - self._node.store.now_ms(), 0)

    def _is_due(self, here: OpenTournament) -> bool:
        due_at_ms = life.due_at_ms(here.cup)
        return due_at_ms is not None and due_at_ms <= self._node.store.now_ms() + _SOON_MS

    def _may_close(self, here: OpenTournament) -> bool:
        kept_ms = _SOON_MS if len(here.cup.entrants) < _LARGE else _LARGE_KEPT_MS
        is_used = here.viewers or here.away or self._node.store.now_ms() < here.used_at_ms + kept_ms
        return not (is_used or self._is_due(here))
