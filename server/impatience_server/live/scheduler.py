"""Appends a room's due events on time, and runs its jobs."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

from impatience_protocol.errors import Refused
from impatience_server.live import room_jobs
from impatience_server.live.log import RoomLog
from impatience_server.live.presence import Roster
from impatience_server.live.services import Services
from impatience_server.live.store.contract import WHOLE_LOG
from impatience_server.outage import Outage
from impatience_server.room import due
from impatience_server.room.events import Event
from impatience_server.room.state import RoomState

logger = logging.getLogger(__name__)

_SECOND_TURN_MS = 400  # all nodes but the first wait so long with a due event, to spare the store a conflict
_RETRY_S = 0.3

Job = Callable[[RoomLog, Services], Awaitable[None]]


class Scheduler:
    __slots__ = ("_job", "_log", "_presence", "_services", "_terms", "_timer")

    def __init__(self, log: RoomLog, presence: Roster, services: Services) -> None:
        self._log = log
        self._presence = presence
        self._services = services
        self._timer: asyncio.TimerHandle | None = None
        self._job: asyncio.Task[None] | None = None
        self._terms: object = None

    @property
    def is_busy(self) -> bool:
        return self._job is not None or self._log.has_commands()

    def plan(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._plan_job()
        if (log := self._log).is_gone:
            return
        if due.fresh_start(log.room) and not log.has_commands(WHOLE_LOG):
            log.submit(WHOLE_LOG, due.fresh_start, self._appended)
        if waits_ms := self._waits_ms():
            wait_s = max(min(waits_ms.values()), 0) / 1000 + 0.001
            self._timer = asyncio.get_running_loop().call_later(wait_s, self._append_due)

    @property
    def _delay_ms(self) -> int:
        return 0 if self._presence.is_first else _SECOND_TURN_MS

    def _waits_ms(self) -> dict[str, float]:
        """For each lane that is free, how long until its next event is due."""
        room, now_ms = self._log.room, self._services.store.now_ms()
        waits_ms: dict[str, float] = {}
        for due_at_ms, lane, _ in due.due_events(room, self._presence.away_since_ms(room)):
            if not self._log.has_commands(lane):
                wait_ms = due_at_ms + self._delay_ms - now_ms
                waits_ms[lane] = min(waits_ms.get(lane, wait_ms), wait_ms)
        return waits_ms

    def _append_due(self) -> None:
        for lane, wait_ms in self._waits_ms().items():
            if wait_ms <= 0:
                self._submit_due(lane)
        self.plan()

    def _submit_due(self, lane: str) -> None:
        def decide(room: RoomState) -> Event | None:
            now_ms = self._services.store.now_ms()
            return due.due_event(room, lane, self._presence.away_since_ms(room), now_ms)

        self._log.submit(lane, decide, self._appended)

    def _appended(self, outcome: Event | Refused | None) -> None:
        if isinstance(outcome, Refused):
            asyncio.get_running_loop().call_later(_RETRY_S, self.plan)
        else:
            self.plan()

    def _next_job(self) -> tuple[Job, object] | None:
        """With the terms on which it is wanted. One that is no longer wanted on its terms is dropped."""
        room = self._log.room
        if room.live_race:
            return (room_jobs.record_race, None) if room.live_race.over else None
        if room.phase == "dealing" and (self._presence.seated or self._presence.watching):
            return room_jobs.deal_race, (
                room.lobby.settings.variant,
                room.lobby.settings.grade,
                room.lobby.seed,
            )
        return None

    def _plan_job(self) -> None:
        wanted = None if self._log.is_gone else self._next_job()
        if self._job is None and wanted:
            self._job, self._terms = self._services.tasks.start(self._do_job(wanted[0])), wanted[1]
            self._job.add_done_callback(self._job_done)
        elif self._job and self._terms and not (wanted and wanted[1] == self._terms):
            self._terms = None
            self._job.cancel()

    async def _do_job(self, job: Job) -> None:
        await asyncio.sleep(self._delay_ms / 1000)
        try:
            if not self._log.is_gone and (wanted := self._next_job()) and wanted[0] is job:
                await job(self._log, self._services)
        except (Outage, Refused):
            await asyncio.sleep(_RETRY_S)
        except Exception:
            logger.exception("A room's job failed")
            await asyncio.sleep(10 * _RETRY_S)

    def _job_done(self, _: object) -> None:
        self._job = None
        self.plan()
