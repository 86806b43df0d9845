"""Decides a player's command against a room: an event to append, None if it is already so, or a refusal."""

import hashlib
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import reduce

from impatience_protocol import requests
from impatience_protocol.errors import Code, Refused
from impatience_protocol.notation import RETRY, UNDO
from impatience_protocol.views import Kind
from impatience_server.engine.rules.attempt import standing_moves
from impatience_server.engine.rules.board import Board
from impatience_server.engine.rules.endings import is_stuck
from impatience_server.room import events
from impatience_server.room.credit import turned
from impatience_server.room.events import CHAT_LANE, ROOM_LANE, Event, Member
from impatience_server.room.guard import guard
from impatience_server.room.names import BOT_NAMES, unused_name, without_number
from impatience_server.room.options import with_options
from impatience_server.room.race import Race, Racer
from impatience_server.room.state import RoomState

# Besides moves. It keeps the log of one race bounded, however long people chat or come and go.
EVENTS_IN_A_RACE = 5000

SEAT_MOVED = "You are now in this room in another tab, or on another device."

_ENDINGS = {
    "won": "Every card is home, so your race is over.",
    "stuck": "You are stuck, so your race is over.",
    "resigned": "You have resigned this race.",
    "timed-out": "Your race is over: time ran out, or it was stopped.",
}


@dataclass(slots=True)
class Actor:
    player: str
    name: str
    kind: Kind
    connection: int
    lag_ms: int = 0  # the credit for each card that they turn
    client: str | None = None  # one tab or program, across its connections
    device: str = ""
    token_hash: str = ""
    guard: Callable[..., str] = guard  # from hello on, it has the server's words and this player's mute

    def replaces(self, other: "Actor") -> bool:
        return self.connection > other.connection and self.client == other.client

    def as_member(self, name: str) -> Member:
        return Member(self.player, name, self.kind, self.connection, client=self.client)


def lane_of(actor: Actor, command: requests.Request) -> str:
    if isinstance(command, (requests.Play, requests.Resign)):
        return actor.player
    return CHAT_LANE if isinstance(command, requests.Say) else ROOM_LANE


def decide(
    room: RoomState, actor: Actor, command: requests.Request, max_steps: int, away: Collection[str] = ()
) -> Event | None:
    if room.closed is not None:
        raise Refused(Code.NO_SUCH_ROOM, room.closed)
    member = room.member(actor.player)
    if member and member.connection != actor.connection:
        _check_other_connection(member, actor, command)
    seated = member if member and member.connection == actor.connection else None
    match command:
        case requests.Play() if seated:
            return _play(room, _racer(room, seated, command.race), command, max_steps, actor.lag_ms)
        case requests.Join() if member:
            return None if seated else events.Returned(actor.player, actor.connection, actor.client)
        case requests.Join():
            return _join(room, actor, command.wait)
        case requests.Say():
            return _say(room, actor, member, command)
        case requests.Leave():
            # It need not be their connection, since a rollback may have forgotten their return.
            return leaving(room, actor.player, away) if member else None
        case _ if seated is None:
            raise Refused(Code.NOT_ALLOWED, "You are watching. Join the room to take part.")
        case requests.Resign():
            racer = _racer(room, seated, command.race)
            return events.Ended(racer.seat, "resigned") if racer.status == "playing" else None
        case requests.Ready():
            if not (command.ready and room.still_racing(actor.player)):
                return _ready(room, seated, command.ready)
            return None
    if room.lobby.host != actor.player:
        raise Refused(Code.NOT_HOST, "Only the host can do that.")
    return _as_host(room, seated, command)


def leaving(room: RoomState, player: str, away: Collection[str]) -> events.Left:
    """The event for a member who goes. A host's role passes to someone who is there, if anyone is."""
    present = (one.player for one in room.people() if one.player != player and one.player not in away)
    return events.Left(player, heir=next(present, None) if player == room.lobby.host else None)


def _check_other_connection(member: Member, actor: Actor, command: requests.Request) -> None:
    """The seat is not this connection's. It may be its own client's, from an earlier or a later socket."""
    if member.connection and member.client != actor.client:
        if isinstance(command, requests.Say):
            return
        if not isinstance(command, requests.Join) or command.resume:
            raise Refused(Code.MOVED, SEAT_MOVED)
    if member.connection > actor.connection:
        raise Refused(Code.REPLACED, "You are in this room on a newer connection.")


def _ready(room: RoomState, member: Member, ready: bool) -> Event | None:
    if room.lobby.policy.part_of and room.race:
        raise Refused(Code.OUT_OF_TURN, "This room's one race has been dealt. Wait to be called to the next.")
    _between_races(room)
    if member.ready == ready:
        return None
    if member.seatless:
        raise Refused(Code.OUT_OF_TURN, "You are hosting without a seat. Take one to race.")
    if room.lobby.policy.wait_ms and not ready:
        raise Refused(Code.NOT_ALLOWED, "Others are counting on this start, so you cannot take that back.")
    return events.Readied(member.player, ready)


def _racer(room: RoomState, member: Member, race: str) -> Racer:
    racer = room.race.by_player.get(member.player) if room.race and room.race.id == race else None
    if racer is None:
        raise Refused(Code.OUT_OF_TURN, "You are not in that race: it is over, or has not started.")
    return racer


def _play(room: RoomState, racer: Racer, command: requests.Play, max_steps: int, lag_ms: int) -> Event | None:
    if 0 < command.n <= racer.n:
        return None
    if racer.status != "playing":
        raise Refused(Code.OUT_OF_TURN, _ENDINGS[racer.status])
    if not (room.race and room.race.started):
        raise Refused(Code.OUT_OF_TURN, "The race has not started.")
    if command.n != racer.n + 1:
        raise Refused(Code.CANCELLED, f"This was not played, since command number {racer.n + 1} comes next.")
    steps = racer.attempt.steps_for(command.move)
    if command.move == UNDO:
        steps *= _moves_in_last_command(racer)
    if len(racer.steps) + len(steps) > max_steps:
        raise Refused(
            Code.LIMIT, f"A race allows {max_steps} moves, and you have made them. Resign to end yours."
        )
    return moved(room.race, racer, steps, lag_ms)


def _moves_in_last_command(racer: Racer) -> int:
    """Of those that stand, so that an undo takes back a whole sweep."""
    latest_first = (index for index, _ in reversed(standing_moves(racer.steps)))
    return next(count for count, index in enumerate(latest_first, 1) if index not in racer.swept)


def moved(race: Race, racer: Racer, steps: list[str], lag_ms: int = 0) -> events.Moved:
    """The event for steps that are allowed."""
    event, board = events.Moved(racer.seat, steps), racer.attempt.board
    if lag_ms and steps[0] not in (UNDO, RETRY):
        event.turned = tuple(card for card in turned(board, steps) if card not in racer.credited)
        event.lag_ms = lag_ms if event.turned else 0
    if len(board.stock) <= 1 and not (race.settings.undo or race.settings.retries):
        event.stuck = is_stuck(reduce(Board.after, steps, board))
    return event


def seat_refusal(room: RoomState, will_wait: bool = False) -> Refused | None:
    """Why a newcomer can have no seat, and when they could."""
    lobby = room.lobby
    if lobby.policy.part_of:
        return Refused(Code.ROOM_LOCKED, "This race is for those who were called to it. You can still watch.")
    is_full = len(lobby.seated) >= lobby.settings.seats and not room.is_deserted
    if is_full and not lobby.policy.fixed:
        return Refused(
            Code.ROOM_FULL, "The room is full. You can watch until someone leaves, or a seat is added."
        )
    if is_full:
        return Refused(Code.ROOM_FULL, "The room is full: this race takes nobody else. You can still watch.")
    if lobby.settings.locked and not room.is_deserted:
        return Refused(
            Code.ROOM_LOCKED, "The host has locked the seats. You can watch until they are unlocked."
        )
    if room.live_race and not will_wait:
        return Refused(Code.OUT_OF_TURN, "A race is on. Watch it, and join when it ends.")
    return None


def _join(room: RoomState, actor: Actor, will_wait: bool) -> Event:
    lobby = room.lobby
    if actor.player in lobby.kicked:
        raise Refused(Code.NOT_ALLOWED, "The host has removed you from this room.")
    if refusal := seat_refusal(room, will_wait):
        raise refusal
    _check_room_in_log(room)
    return events.Joined(actor.as_member(_unused(room, actor.name)))


def rename(room: RoomState, player: str, name: str) -> Event | None:
    """The event that gives a player this name throughout the room, unless they have it."""
    lobby = room.lobby
    used = [named.name for named in room.mentions() if named.player == player]
    if room.closed is not None or all(name in (one, without_number(one)) for one in used):
        return None
    return events.Renamed(player, unused_name(name, (m.name for m in lobby.members if m.player != player)))


def is_silenced(room: RoomState, player: str) -> bool:
    return player in room.lobby.silenced and player != room.lobby.host


def _say(room: RoomState, actor: Actor, member: Member | None, command: requests.Say) -> Event | None:
    if command.key is not None and any(key == command.key for key, _ in room.lobby.chat):
        return None
    if room.lobby.settings.muted and room.lobby.host != actor.player:
        raise Refused(Code.NOT_ALLOWED, "The host has muted the chat.")
    if actor.player in room.lobby.kicked:
        raise Refused(Code.NOT_ALLOWED, "The host has removed you from this room.")
    if is_silenced(room, actor.player):
        raise Refused(Code.NOT_ALLOWED, "The host has muted you in this room.")
    text = actor.guard("line", command.text)
    _check_room_in_log(room)
    return events.Said(actor.player, member.name if member else _unused(room, actor.name), text, command.key)


def has_field(room: RoomState, host: Member) -> bool:
    """Whether a start now would have anyone in it. A host races alone only when nobody else has a seat."""
    others = [member for member in room.lobby.seated if member is not host]
    return any(member.ready for member in others) if others else not host.seatless


def _as_host(room: RoomState, host: Member, command: requests.Request) -> Event | None:
    lobby = room.lobby
    if isinstance(command, requests.Configure) and command.options.keys() <= {"muted"}:
        if not lobby.policy.rated:
            return _configure(room, command)
    elif isinstance(command, requests.Start) and (room.live_race or room.phase == "dealing"):
        return None
    if lobby.policy.fixed:
        raise Refused(Code.NOT_ALLOWED, "This race is on fixed terms. Say ready to start it.")
    match command:
        case requests.Configure():
            return _configure(room, command)
        case requests.Start(ready_only=ready_only):
            late = [m.name for m in lobby.seated if not m.ready and m is not host]
            if late and not ready_only:
                raise Refused(Code.OUT_OF_TURN, f"Not everyone is ready: {', '.join(late)}.")
            if not has_field(room, host):
                raise Refused(Code.OUT_OF_TURN, f"Nobody is ready to race{'' if host.seatless else ' you'}.")
            return events.Started(ready_only)
        case requests.Sit(seated=seated):
            if seated != host.seatless:
                return None
            _between_races(room)
            if seated:
                _check_free_seat(room)
            return events.Sat(host.player, seated)
        case requests.EndRace():
            race = room.race
            return events.Stopped() if race and race.id == command.race and not race.over else None
        case requests.AddBot(strength=strength, key=key):
            mark = key or f"{room.opened_at_ms}:{room.events}"
            player = "bot-" + hashlib.sha256(mark.encode()).hexdigest()[:12]
            if room.member(player):
                return None
            _between_races(room)
            _check_free_seat(room)
            name = _unused(room, BOT_NAMES[strength])
            return events.Joined(Member(player, name, "bot", ready=True, strength=strength))
        case requests.Kick():
            return None if command.key in lobby.kick_keys else _kick(room, command)
        case requests.Silence(player=player, silenced=silenced):
            if (player in lobby.silenced) == silenced:
                return None
            if silenced and (player == host.player or player not in room.known_names()):
                raise Refused(Code.NOT_FOUND, "Nobody else with that id has a seat here, or has spoken.")
            if not silenced:  # a host can always silence those who filled the log
                _check_room_in_log(room)
            return events.Silenced(player, silenced)
        case requests.Readmit(player=player):
            _check_room_in_log(room)
            return events.Readmitted(player) if player in lobby.kicked else None
    raise AssertionError(f"{type(command).__name__} is not a command to a room")


def _kick(room: RoomState, command: requests.Kick) -> Event | None:
    player = command.player
    if player == room.lobby.host or player not in room.known_names():
        raise Refused(Code.NOT_FOUND, "Nobody else with that id has a seat here, or has spoken.")
    if member := room.member(player):
        _between_races(room)
    elif player in room.lobby.kicked:
        return None
    return events.Left(player, kicked=not (member and member.is_played_by_server), key=command.key)


def _configure(room: RoomState, command: requests.Configure) -> Event | None:
    lobby = room.lobby
    settings, seed = with_options(lobby.settings, lobby.seed, command.options)
    if (settings, seed) == (lobby.settings, lobby.seed):
        return None
    if not command.options.keys() <= {"locked", "muted"}:
        _between_races(room)
    if lobby.settings.muted or not settings.muted:  # a host can always silence those who filled the log
        _check_room_in_log(room)
    if settings.seats < len(lobby.seated):
        raise Refused(Code.NOT_ALLOWED, f"{len(lobby.seated)} seats are taken already.")
    now = lobby.settings
    is_same_game = (seed, settings.variant, settings.undo, settings.retries) == (
        lobby.seed, now.variant, now.undo, now.retries
    )  # fmt: skip
    if not is_same_game and room.keeps_deal:
        raise Refused(Code.NOT_ALLOWED, "A ghost races only its own deal, by its own house rules.")
    return events.Configured(settings, seed)


def _between_races(room: RoomState) -> None:
    if room.live_race:
        raise Refused(Code.OUT_OF_TURN, "That must wait until the race has ended.")


def _check_free_seat(room: RoomState) -> None:
    if len(room.lobby.seated) >= room.lobby.settings.seats:
        raise Refused(Code.ROOM_FULL, "The room is full. You can still watch.")


def _check_room_in_log(room: RoomState) -> None:
    if room.live_race and room.events - sum(racer.n for racer in room.live_race.racers) > EVENTS_IN_A_RACE:
        raise Refused(Code.LIMIT, "So much has gone on in this race that the rest must wait for its end.")


def _unused(room: RoomState, name: str) -> str:
    return unused_name(name, (member.name for member in room.lobby.members))
