"""Watches every append and every frame, and checks what must hold at all times."""

import hashlib
import re
from collections import Counter
from itertools import chain

from impatience_protocol import messages, requests
from impatience_protocol.codecs import MSGPACK
from impatience_protocol.notation import FACE_DOWN, RANKS, SUITS
from impatience_server.room import events
from impatience_server.room.state import RoomState

_SEED = re.compile(rb"library-\d+")


class Told:
    """What the store has ever held of one race. A rollback takes none of it back."""

    def __init__(self, code, race):
        self.code = code
        self.race = race
        self.has_started = self.is_over = False
        self.ended = set()
        self.commands = set()  # (player, n, steps)
        self.records = 0
        self.turned = [set() for _ in race.racers]  # by seat: every card that has been face up
        for racer in race.racers:
            self.note_cards(racer)

    def note_cards(self, racer):
        # A face-down card has another spelling, which no frame may hold.
        self.turned[racer.seat] |= _cards_on(racer.attempt.board)


class Auditor:
    def __init__(self, world):
        self.rooms = {}  # each log's fold
        self.races = {}
        self.solutions = {}  # of each seed that the dealer has found
        self.has_rolled_back = False
        self.seen = Counter()
        self.digest = hashlib.sha256()
        self._world = world
        self._dealt = {}  # seed: its race, or its contest
        self._revealed = set()
        self._said = set()
        self._written_at_ms, self._outages = 0, []
        self._matched = {}  # player: the last room that they were matched into

    def way_to_win(self, race_id, seat):
        race = self.races[race_id].race
        solution, steps = self.solutions.get(race.deal.seed, []), race.racers[seat].steps
        return solution[len(steps) :] if solution[: len(steps)] == steps else []

    # The store

    def appended(self, node, code, entry):
        self._world.trace(node, code, entry.n, entry.lane, entry.data)
        self.digest.update(f"{node}{entry}".encode())
        event = events.load_event(entry.data)
        self._check_outage(code, entry)
        if isinstance(event, events.Opened):
            self._check_opening(code, event)
        else:
            self._check_not_stale(node, self.rooms[code], event)
        if self._fold(code, entry, event) and not self.has_rolled_back:
            self._check_once(node, self.rooms[code], event)

    def rolled_back(self):
        self.has_rolled_back = True
        self.rooms = {}
        for code, log in self._world.memory.logs.items():
            for entry in log.entries:
                self._fold(code, entry, events.load_event(entry.data))

    def _fold(self, code, entry, event):
        if isinstance(event, events.Opened):
            self.rooms[code] = RoomState(event, entry.at_ms)
        room = self.rooms[code]
        took_effect = isinstance(event, events.Opened) or room.apply(event, entry.at_ms, entry.outage_ms)
        self.seen[type(event).__name__ if took_effect else "too late"] += 1
        self._world.records.folded(room)
        if race := room.race:
            told = self.races[race.id] = self.races.get(race.id) or Told(code, race)
            told.race = race
            told.has_started |= race.started
            told.ended.update(racer.member.player for racer in race.racers if racer.status != "playing")
            told.is_over |= race.over
            if race.over and (race.deal.shared or not race.deal.contest):
                self._revealed.add(race.deal.seed)
            if took_effect and isinstance(event, events.Moved):
                racer = race.racers[event.seat]
                told.commands.add((racer.member.player, racer.n, tuple(event.steps)))
                told.note_cards(racer)
        return took_effect

    def wrote(self, at_ms):
        """Keeps its own account of when the store took writes."""
        if self._written_at_ms and at_ms - self._written_at_ms > 3000:
            self._outages.append((self._written_at_ms, at_ms))
        self._written_at_ms = at_ms

    def _check_outage(self, code, entry):
        """No race's clock runs during an outage: what it has run is the store's time, less the outages."""
        room = self.rooms.get(code)
        if room and (race := room.live_race) and not race.over:
            self.seen["outage in a race"] += entry.outage_ms > 0
            lost_ms = sum(ended - began for began, ended in self._outages if ended > room.opened_at_ms)
            planned_ms = race.deal.starts_at_ms or room.opened_at_ms + round(race.settings.countdown_s * 1000)
            due_at_ms = max(planned_ms, room.opened_at_ms) + lost_ms
            assert race.starts_at_ms + entry.outage_ms == due_at_ms, "an outage was charged to a race"

    def _check_opening(self, code, opened):
        if code in self.rooms:
            assert not self.rooms[code].live_race, "a log started afresh in the middle of a race"
        players = [member.player for member in opened.lobby.members]
        assert len(set(players)) == len(players), "a player has two seats"
        assert len(players) <= opened.lobby.settings.seats, "a room has more racers than seats"
        if (deal := opened.deal) and opened.lobby.seed is None:
            use = deal.contest or (opened.lobby.policy.part_of if deal.shared else deal.race)
            assert self._dealt.setdefault(deal.seed, use) == use, "a secret seed was dealt twice"

    def _check_not_stale(self, node, room, event):
        """Nobody loses their seat or their race for being away, while they are there."""
        if isinstance(event, events.Left) and not (event.kicked or room.lobby.policy.part_of):
            player = event.player
        elif isinstance(event, events.Ended) and event.status == "timed-out":
            player = room.race.racers[event.seat].member.player
        else:
            return
        wire = not self._world.accounts.may_be_barred(player) and self._wire_of(room, player)
        if wire and not any(isinstance(request, requests.Leave) for request in wire.pending.values()):
            self.seen["dropped for being away"] += 1
            _, viewer = wire.session.rooms.get(room.lobby.code, (None, None))
            is_there = wire.socket.is_open and viewer and viewer.is_seated  # and has not left it to watch
            assert not (is_there and wire.host.is_steady), f"{node} dropped a player who was there"

    def _check_once(self, node, room, event):
        if isinstance(event, events.Said):
            assert event.key not in self._said, "a line of chat was said twice"
            self._said.add(event.key)
        elif isinstance(event, events.Recorded) and not event.result:
            self.races[room.race.id].records += 1
            assert self.races[room.race.id].records == 1, "a race was recorded twice"
        elif isinstance(event, events.Moved):
            racer = room.race.racers[event.seat]
            if not racer.member.is_played_by_server:
                wire = self._wire_of(room, racer.member.player)
                assert wire.host.name == node, "a move was stored from a connection that had been replaced"
                assert any(
                    isinstance(asked, requests.Play)
                    and (asked.race, asked.n) == (room.race.id, racer.n)
                    and ([asked.move] == event.steps or asked.move == "sweep" or asked.move.endswith("*"))
                    for asked in wire.pending.values()
                ), "a move was stored that no unanswered request asks for"

    def _wire_of(self, room, player):
        member = room.member(player)
        for wire in self._world.wires if member else ():
            if (wire.session.actor.player, wire.session.actor.connection) == (player, member.connection):
                return wire
        return None

    # The wires

    def received(self, wire, data):
        request = MSGPACK.read_request(data)
        self._world.trace(wire.host.name, wire.session.actor.name, "asks", request)
        wire.pending[request.id] = request

    def sent(self, wire, data):
        message, player = MSGPACK.read_message(data), wire.session.actor.player
        self._world.trace(wire.host.name, wire.session.actor.name, "is told", message)
        self.digest.update(data)
        for seed in _SEED.findall(data):
            is_open = seed.decode() in self._revealed or self._world.records.has_opened(seed.decode())
            assert is_open, "a seed was sent before its race was over"
            assert not self._world.cups.seals(seed.decode()), "a seed was sent while other rooms raced it"
        request = None
        if isinstance(message, messages.Answer):
            request = wire.pending.pop(message.id, None)
            assert request, "a request was answered twice"
        self._world.records.sent(wire, request, message)
        self._world.accounts.sent(wire, request, message)
        match message:
            case messages.Played():
                self._check_played(player, request, message)
            case messages.Entered() | messages.RoomChanged():
                self._check_view(wire, player, message.view)
            case messages.Boards():
                self._check_watched(self.races[wire.races[message.room]], player, message.boards)
            case messages.Chat() if message.line.aside:
                assert not _is_racing(self.races[wire.races[message.room]], player), (
                    "an aside reached a racer"
                )
            case messages.Done() if isinstance(request, requests.Say) and not self.has_rolled_back:
                assert request.key in self._said, "a line of chat was answered but not stored"
            case messages.Matched() if not self.has_rolled_back:
                self._check_match(player, message.room)
            case messages.Refusal():
                self.seen[message.code] += 1
                assert "fault is logged" not in message.message, "the server failed at a request"

    def _check_played(self, player, request, played):
        told = self.races[request.race]
        if played.moves:
            is_stored = (player, request.n, tuple(played.moves)) in told.commands
        else:
            self.seen["resent"] += 1
            is_stored = any(command[:2] == (player, request.n) for command in told.commands)
        assert is_stored, "a move was answered but not stored"
        _check_cards(told, told.race.by_player[player].seat, played.board)

    def _check_view(self, wire, player, view):
        if view.race is None:
            assert view.board is None and not view.boards, "a board was sent before the deal"
            return
        wire.races[view.code] = view.race.id
        told = self.races[view.race.id]
        if view.board:
            _check_cards(told, told.race.by_player[player].seat, view.board)
        self._check_watched(told, player, view.boards)

    def _check_watched(self, told, player, boards):
        race = told.race
        for shown in boards:
            assert not _is_racing(told, player), "a racer was shown other boards"
            assert race.deal.shared or not race.deal.contest, "a sealed deal's board was shown"
            assert not self._world.cups.seals(race.deal.seed), "a board was shown of a deal that others race"
            watching = "live" if told.is_over else race.settings.watching
            assert watching != "progress", "a board was shown in a room that shows only progress"
            _check_cards(told, shown.seat, shown.board)
            self.seen["board behind"] += shown.behind_since_ms is not None
            if watching == "delayed":
                _check_known_to_racers(told, shown.board)

    def _check_match(self, player, code):
        self.seen["matched"] += 1
        earlier = self._matched.setdefault(player, code)
        if earlier != code and self.rooms[code].opened_at_ms > self.rooms[earlier].opened_at_ms:
            room, self._matched[player] = self.rooms[earlier], code
            waits = room.phase == "lobby" and room.next_moment_at_ms > self._world.memory.now_ms()
            assert not waits, "a player was matched again while their rival waited"


def _is_racing(told, player):
    return player in told.race.by_player and player not in told.ended


def _cards_on(board):
    """Those that are home too, since a sweep can turn a card and send it there at once."""
    home = board.home.items() if isinstance(board.home, dict) else zip(SUITS, board.home, strict=True)
    at_home = (rank + suit for suit, count in home for rank in RANKS[:count])
    return set(chain(*board.piles, board.reserve, board.waste, at_home)) - {FACE_DOWN}


def _check_cards(told, seat, board):
    assert told.has_started, "a board was sent before the start"
    for card in _cards_on(board):
        assert card.upper() == card and card in told.turned[seat], "a hidden card was sent"


def _check_known_to_racers(told, board):
    for racer in told.race.racers:
        if _is_racing(told, racer.member.player) and not racer.member.is_played_by_server:
            assert _cards_on(board) <= told.turned[racer.seat], "a watcher saw a card that a racer lacks"
