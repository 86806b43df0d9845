"""A room's life, as a fold over its log.

    lobby ──all ready──▶ dealing ──Opened──▶ countdown ──time──▶ racing ──Recorded──▶ finished
                            ▲                                                            │
                            └────────────────────────all ready───────────────────────────┘

Any phase may turn to closed. Time passes only as events are stamped, and before each is applied. So an event
that was decided in time and stored too late takes no effect, on every node alike. The store's outage since
the last event comes with the stamp, and moves every deadline on first.
"""

from msgspec.structs import replace

from impatience_protocol.views import ChatLine, Kind, Phase, Result, Settings, Standing
from impatience_server.engine.rules.variants import VARIANTS
from impatience_server.room import events
from impatience_server.room.events import Event, Lobby, Member
from impatience_server.room.policy import TIME_TRIAL, Policy
from impatience_server.room.race import Race, Racer
from impatience_server.room.recorded import as_recorded

IDLE_MS = 30 * 60_000
CHAT_LINES = 100
KICKED_PLAYERS = 100
ABSENT_SCORES = 100
KICK_KEYS = 32


class RoomState:
    def __init__(self, opened: events.Opened, at_ms: int) -> None:
        self.lobby: Lobby = opened.lobby
        self.race: Race | None = None
        self.closed: str | None = None  # the reason
        self.opened_at_ms = self.active_at_ms = at_ms
        self.outage_ms = 0  # since this log began
        self.events = 1
        self.edition = 0  # goes up with each change that progress, boards and chat lines do not convey
        if opened.deal:
            self._begin_race(opened.deal, at_ms)

    @property
    def live_race(self) -> Race | None:
        """The race from its countdown until its result is recorded."""
        return self.race if self.lobby.result is None and self.closed is None else None

    @property
    def phase(self) -> Phase:
        if self.closed is not None:
            return "closed"
        if race := self.live_race:
            return "racing" if race.started or race.over else "countdown"
        lobby = self.lobby
        racers = lobby.racers
        full = lobby.starting or lobby.policy.wait_ms or len(racers) == lobby.settings.seats
        # Bots are always ready, so alone they race only on the host's word.
        is_wanted = any(not m.is_played_by_server for m in (lobby.members if lobby.starting else racers))
        if full and racers and is_wanted and all(member.ready for member in racers):
            return "dealing"
        return "finished" if lobby.result else "lobby"

    @property
    def mode(self) -> str:
        """That of the race that is on, or else of the next if people take the free seats."""
        if race := self.live_race:
            return race.mode
        kinds: list[Kind] = [member.kind for member in self.lobby.seated]
        kinds += ["person"] * (self.lobby.settings.seats - len(kinds))
        return self.lobby.policy.mode_for(kinds)

    @property
    def next_moment_at_ms(self) -> int | None:
        """When time alone next changes the room."""
        if race := self.live_race:
            return None if race.over else race.next_moment_at_ms
        if self.closed is not None:
            return None
        return self.confirm_by_ms or self.active_at_ms + IDLE_MS

    @property
    def confirm_by_ms(self) -> int | None:
        """The deadline for saying ready, while there is one."""
        allowed_ms = self.lobby.policy.confirm_ms or self.lobby.policy.wait_ms
        if allowed_ms and self.phase == "lobby":
            return self.opened_at_ms + self.outage_ms + allowed_ms
        return None

    def is_open(self, now_ms: float) -> bool:
        """False too if it has lain idle too long, though no node has appended the tick that says so."""
        return self.closed is None and (self.live_race is not None or self.active_at_ms + IDLE_MS > now_ms)

    @property
    def is_sealed(self) -> bool:
        """Whether racers in other rooms may still be at this one's deal."""
        return self.live_race is not None and self.live_race.deal.shared

    @property
    def keeps_deal(self) -> bool:
        return self.member(self.lobby.policy.same_deal_for or "") is not None

    @property
    def is_deserted(self) -> bool:
        """Whether it has lost its last person, and so has no host to unlock a seat or to remove a bot."""
        return self.lobby.host is None and not (self.lobby.policy.fixed or self.lobby.policy.part_of)

    def member(self, player: str) -> Member | None:
        for member in self.lobby.members:
            if member.player == player:
                return member
        return None

    def known_names(self) -> dict[str, str]:
        """By player, for all whom the host can point at: members, and whoever has spoken lately."""
        lobby = self.lobby
        spoken = {line.player: line.name for _, line in lobby.chat if line.player}
        return lobby.silenced | spoken | {member.player: member.name for member in lobby.members}

    def mentions(self) -> list[Member | ChatLine | Standing]:
        """All that shows a player's name: seats, the race's field, the chat and the result."""
        lobby = self.lobby
        field = [racer.member for racer in self.race.field] if self.race else []
        runs: list[Member | Standing] = [
            *lobby.members,
            *field,
            *(lobby.result.standings if lobby.result else ()),
        ]
        named = [one for one in runs if one.player and one.kind in ("person", "program")]
        return [*named, *(line for _, line in lobby.chat if line.player)]

    def people(self) -> list[Member]:
        return [member for member in self.lobby.members if not member.is_played_by_server]

    def still_racing(self, player: str) -> Racer | None:
        racer = self.race.by_player.get(player) if self.race else None
        return racer if racer and racer.status == "playing" else None

    def apply(self, event: Event, at_ms: int, outage_ms: int = 0) -> bool:
        """Whether the event took effect. Opened is not applied: it makes a new RoomState."""
        self.events += 1
        if outage_ms:
            self._excuse(outage_ms)
        if running := self.live_race:
            self.edition += running.pass_time(at_ms)
        elif (moment := self.next_moment_at_ms) is not None and at_ms >= moment:
            self._stop_waiting()
        if self.closed is not None:
            return False
        match event:
            case events.Ended() | events.Left() if outage_ms:
                return False  # it may be for an absence that the outage excuses, so it is decided again
            case events.Moved() | events.Ended():
                if running is None or running.racers[event.seat].status != "playing":
                    return False
                self.edition += running.apply(event, at_ms)
                return True
            case events.Ticked():
                return True
            case events.Recorded(race=race) if (shown := self.lobby.result) and shown.race == race:
                if event.result:
                    self._amend(shown, as_recorded(shown, event))
                self.edition += 1
            case events.Lost(race):
                if not (self.live_race and self.live_race.id == race):
                    return False
                self.live_race.lose(at_ms)
                self.edition += 1
            case events.Recorded() if not (self.live_race and self.live_race.over):
                return False  # the store rolled back the race's last moves, which lie in other lanes
            case events.Closed(unless_over=True) if self.race and self.race.over:
                return False
            case events.Stopped():
                if not self.race or self.race.over:
                    return False
                self.race.stop(at_ms)
                self.edition += 1
            case events.Returned(player, connection, client):
                if member := self.member(player):
                    member.connection, member.client = connection, client
                return True
            case events.Said(player, name, text, key):
                aside = self.live_race is not None and not self.still_racing(player)
                self.lobby.chat = [
                    *self.lobby.chat[1 - CHAT_LINES :],
                    (key, ChatLine(name, text, at_ms, aside, player)),
                ]
            case _:
                self._apply_to_lobby(event, at_ms)
                self.edition += 1
        self.active_at_ms = at_ms
        return True

    def _excuse(self, outage_ms: int) -> None:
        self.outage_ms += outage_ms
        if (race := self.live_race) and not race.over:
            race.excuse(outage_ms)
            self.edition += 1

    def _stop_waiting(self) -> None:
        """Closes a lobby whose time is up, or starts it with those who are ready."""
        lobby = self.lobby
        if not self.confirm_by_ms:
            self.closed = "The room was idle, and has closed."
        elif lobby.policy.wait_ms and any(member.ready for member in lobby.members):
            lobby.ready_only = True
        else:
            late = " and ".join(member.name for member in lobby.members if not member.ready)
            self.closed = f"The match is off: not everyone said ready in time ({late or 'you'} did not)."
        self.edition += 1

    def _apply_to_lobby(self, event: Event, at_ms: int) -> None:
        lobby = self.lobby
        match event:
            case events.Joined(member):
                if self.is_deserted:
                    self._free_a_seat()
                lobby.members.append(replace(member, wins=lobby.absent_wins.pop(member.player, 0)))
                lobby.starting = lobby.ready_only = False
            case events.Sat(player, seated):
                if host := self.member(player):
                    host.seatless, host.ready = not seated, False
                lobby.starting = lobby.ready_only = False
            case events.Left(player, kicked, key, heir):
                if kicked:
                    self._keep_out(player)
                self._leave(player, at_ms)
                lobby.host = heir or lobby.host
                if key:
                    lobby.kick_keys = [*lobby.kick_keys[1 - KICK_KEYS :], key]
            case events.Renamed(player, name):
                self._rename(player, name)
            case events.Readmitted(player):
                lobby.kicked = [other for other in lobby.kicked if other != player]
                lobby.kicked_names.pop(player, None)
            case events.Silenced(player, True):
                named = player, self.known_names().get(player, "someone")
                lobby.silenced = dict([*lobby.silenced.items(), named][-KICKED_PLAYERS:])
            case events.Silenced(player):
                lobby.silenced.pop(player, None)
            case events.Readied(player, ready):
                if speaker := self.member(player):
                    speaker.ready, speaker.unreadied = ready, False
                lobby.starting &= ready
                lobby.ready_only &= ready
            case events.Started(ready_only):
                lobby.starting, lobby.ready_only = True, ready_only
                for member in lobby.seated:
                    member.ready |= not ready_only or member.player == lobby.host
            case events.Configured(settings, seed):
                if (_terms(settings), seed) != (_terms(lobby.settings), lobby.seed):
                    self._unready(for_new_terms=True)
                if settings.first_to != lobby.settings.first_to:
                    self._reset_score()
                lobby.settings, lobby.seed = settings, seed
            case events.Recorded() if self.race:
                self._finish_race(self.race, event)
            case events.Closed(reason):
                self.closed = reason
        if not (self.member(lobby.host or "") or lobby.policy.part_of):
            lobby.host = next((member.player for member in self.people()), None)

    def _leave(self, player: str, at_ms: int) -> None:
        if self.race and (racer := self.still_racing(player)):
            self.race.apply(events.Ended(racer.seat, "resigned"), at_ms)
        elif self.lobby.policy.confirm_ms and self.race is None:
            self.closed = "The match is off: your rival left."
        if (leaver := self.member(player)) and leaver.wins and not leaver.is_played_by_server:
            self._keep_score(player, leaver.wins)
        self.lobby.members = [member for member in self.lobby.members if member.player != player]

    def _free_a_seat(self) -> None:
        lobby = self.lobby
        lobby.settings = replace(lobby.settings, locked=False)
        del lobby.members[lobby.settings.seats - 1 :]  # only bots and ghosts are left

    def _rename(self, player: str, name: str) -> None:
        lobby = self.lobby
        for named in self.mentions():
            if named.player == player:
                if lobby.series_winner == named.name:
                    lobby.series_winner = name
                named.name = name
        for names in lobby.silenced, lobby.kicked_names:
            if player in names:
                names[player] = name

    def _keep_out(self, player: str) -> None:
        lobby = self.lobby
        lobby.kicked = [*lobby.kicked[1 - KICKED_PLAYERS :], player]
        names = lobby.kicked_names | {player: self.known_names().get(player, "")}
        lobby.kicked_names = {other: names[other] for other in lobby.kicked if other in names}

    def _keep_score(self, player: str, wins: int) -> None:
        self.lobby.absent_wins = dict([*self.lobby.absent_wins.items(), (player, wins)][-ABSENT_SCORES:])

    def _score(self, result: Result, by: int = 1) -> None:
        """Adds a race's win to the score, or takes it back."""
        lobby, winner = self.lobby, next((s for s in result.standings if s.seat == result.winner), None)
        # A host could stop a race as soon as they led.
        if winner is None or (result.reason == "stopped" and winner.status != "won"):
            return
        if member := self.member(winner.player):
            wins = member.wins = max(member.wins + by, 0)
        else:
            self._keep_score(winner.player, wins := max(lobby.absent_wins.get(winner.player, 0) + by, 0))
        lobby.series_winner = winner.name if 0 < lobby.settings.first_to <= wins else None

    def _amend(self, shown: Result, result: Result) -> None:
        self.lobby.result = result
        if result.winner != shown.winner:
            self._score(shown, -1)
            self._score(result)

    def _begin_race(self, dealt: events.Deal, at_ms: int) -> None:
        lobby = self.lobby
        if lobby.series_winner:
            self._reset_score()
        lobby.result = None
        self.race = Race(dealt, lobby, at_ms)
        self._unready()
        self.race.pass_time(at_ms)

    def _finish_race(self, race: Race, recorded: events.Recorded) -> None:
        lobby = self.lobby
        lobby.result = as_recorded(race.result(), recorded)
        self.events = 0  # so the race stays in the log, where a last move that is sent again is found
        self._score(lobby.result)
        if not (self.keeps_deal or lobby.policy.part_of or lobby.policy.mode == TIME_TRIAL):
            settings, lobby.seed, lobby.policy = lobby.settings, None, Policy()
            variant = VARIANTS[settings.variant].partner if settings.alternate else settings.variant
            lobby.settings = replace(settings, variant=variant, known_deal=False)

    def _unready(self, *, for_new_terms: bool = False) -> None:
        self.lobby.starting = self.lobby.ready_only = False
        for member in self.people():
            member.unreadied = for_new_terms and (member.ready or member.unreadied)
            member.ready = False

    def _reset_score(self) -> None:
        self.lobby.series_winner = None
        self.lobby.absent_wins = {}
        for member in self.lobby.members:
            member.wins = 0


def _terms(settings: Settings) -> Settings:
    """The settings that a racer agrees to by saying ready."""
    return replace(settings, seats=0, locked=False, muted=False, public=False)
