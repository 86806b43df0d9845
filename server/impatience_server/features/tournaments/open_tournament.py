"""A tournament that is open on this node: its log, who is present, and the news for its viewers here."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from random import Random

from impatience_protocol import messages
from impatience_protocol.tournaments import TournamentView
from impatience_server.caller import Caller
from impatience_server.features.tournaments import events
from impatience_server.features.tournaments.sight import Sight
from impatience_server.features.tournaments.state import Tournament
from impatience_server.live.log import Follower, Log
from impatience_server.live.store.contract import Entry, StoreDown
from impatience_server.node import Node
from impatience_server.room.events import Event

LOGS = "tournaments"  # the feature's name, by which a node finds whom a hint is for
ASLEEP = "asleep"  # the note of a node that has closed it. The store soon drops a log with no note at all.
PAST_THE_END = 2**40  # a read from there gives only a log's notes

_SOON_S = 0.02
_NEWS_S = 0.1
_VIEWS_PER_S = 500  # of news that can wait


def log_name(code: str) -> str:
    return f"{LOGS}:{code}"


class TournamentLog(Log[Tournament]):
    _folded = ""  # the last entry's id

    def _advance(self, entry: Entry) -> Event | None:
        event, follows_on, self._folded = (
            events.load_event(entry.data),
            entry.previous == self._folded,
            entry.id,
        )
        if isinstance(event, events.Founded):
            self.state = Tournament(event, entry.at_ms)
            return event
        if isinstance(event, events.Archived) and not follows_on:
            self.is_gone = True  # and with it, whatever this node had yet to hear
        return event if not self.is_gone and self.state.apply(event, entry.at_ms, entry.outage_ms) else None


class OpenTournament(Follower):
    def __init__(self, code: str, node: Node, random: Random) -> None:
        self.code = code
        self.log = TournamentLog(log_name(code), node.store, node.tasks, random, self)
        self.viewers: dict[Caller, str | None] = {}  # each with the room that it was last called to
        self.used_at = asyncio.get_running_loop().time()
        self._node = node
        self._notes: dict[str, str] = {}
        self._changed = asyncio.Event()
        self._sight: Sight | None = None
        self._told: tuple[Tournament | None, int] = None, 0
        self._told_at = 0.0
        self._has_news = self._is_note_due = self._is_soon = False
        self._timer: asyncio.TimerHandle | None = None

    @property
    def cup(self) -> Tournament:
        return self.log.state

    @property
    def is_first(self) -> bool:
        """Of the nodes that have it open, by name."""
        return all(node > self._node.store.node for node in self._others())

    def present(self) -> set[str]:
        notes = [*self._others().values(), self.own_presence()]
        return {player for note in notes for player in note.split()}

    def sight(self) -> Sight:
        self._sight = self._sight or Sight(self.cup, self._node.site)
        return self._sight

    def view(self, player: str | None, *, whole: bool = False) -> TournamentView:
        return self.sight().view(player, self._node.store.now_ms(), whole=whole)

    def admit(self, caller: Caller) -> TournamentView:
        if not (self.cup.is_archived or caller.has_ended):
            self.viewers[caller] = self._room_of(caller)
            self._viewers_changed()
        return self.view(caller.actor.player)

    def dismiss(self, caller: Caller) -> None:
        if caller in self.viewers:
            del self.viewers[caller]
            self._viewers_changed()

    async def change(self, within_s: float | None = None) -> None:
        """Waits for the next event, or for the log to be gone."""
        if not self.log.is_gone:
            with suppress(TimeoutError):
                async with asyncio.timeout(within_s):
                    await self._changed.wait()

    async def until(self, condition: Callable[[Tournament], object]) -> None:
        while not (self.log.is_gone or condition(self.cup)):
            await self.change()

    def close(self) -> None:
        self.log.abandon()
        self._wake()
        if self._timer:
            self._timer.cancel()
        self._is_soon = True  # so that nothing sets it again

    def _tell_news(self) -> None:
        """Whoever has been called is told now, as is everyone of a new round. The rest is rationed."""
        loop, cup, self._timer, self._is_soon = asyncio.get_running_loop(), self.cup, None, False
        wait_s = self._told_at + max(_NEWS_S, len(self.viewers) / _VIEWS_PER_S) - loop.time()
        is_for_all = self._has_news and (wait_s <= 0 or self._told != (cup, cup.edition))
        for caller, told in list(self.viewers.items()):
            room = self._room_of(caller)
            if is_for_all or (room and room != told):
                self.viewers[caller] = room
                caller.send(messages.TournamentChanged(self.view(caller.actor.player)))
        if is_for_all or wait_s <= 0:
            self._told, self._told_at, self._has_news = (cup, cup.edition), loop.time(), False
            if self._is_note_due:
                self._is_note_due = False
                self.log.catch_up()
        else:
            self._timer = loop.call_later(wait_s, self._tell_news)
        if cup.is_archived:
            self.viewers.clear()

    # What the log calls

    def applied(self, event: Event | None) -> None:
        if self.log.is_gone:
            return
        self._sight, self._has_news = None, True
        self._wake()
        if (
            self._timer is None
            or isinstance(event, events.Called)
            or self._told != (self.cup, self.cup.edition)
        ):
            self._tell_soon()

    def caught_up(self, notes: dict[str, str], refolded: bool) -> None:
        self._notes = notes
        if self.log.is_gone:
            self._wake()
        elif refolded:
            self._told = None, 0
            self.applied(None)

    def own_presence(self) -> str:
        """Who watches here. Only entrants matter, and a note is never empty."""
        entrants = self.cup.field.entrants if hasattr(self.log, "state") else {}
        return " ".join(["awake", *(c.actor.player for c in self.viewers if c.actor.player in entrants)])

    def store_failed(self, error: StoreDown) -> None:
        self._node.heartbeat.store_failed(error)

    def _wake(self) -> None:
        self._changed.set()
        self._changed.clear()

    def _others(self) -> dict[str, str]:
        own, is_alive = self._node.store.node, self._node.heartbeat.is_alive
        return {n: note for n, note in self._notes.items() if n != own and note != ASLEEP and is_alive(n)}

    def _room_of(self, caller: Caller) -> str | None:
        entrant = self.cup.field.entrants.get(caller.actor.player)
        return entrant.match.room if entrant and entrant.match else None

    def _viewers_changed(self) -> None:
        self._is_note_due, self.used_at = True, asyncio.get_running_loop().time()
        if self._timer is None:
            self._tell_soon()

    def _tell_soon(self) -> None:
        if not self._is_soon:
            if self._timer:
                self._timer.cancel()
            self._timer, self._is_soon = asyncio.get_running_loop().call_later(_SOON_S, self._tell_news), True
