"""What a room is waiting for, and what each person in it can do now. Screens offer no more than this."""

from collections.abc import Sequence

from impatience_protocol.views import Wait
from impatience_server.room.decide import has_field, is_silenced, seat_refusal
from impatience_server.room.events import Member
from impatience_server.room.state import RoomState

_NAMED = 4


def member_can(room: RoomState, member: Member) -> list[str]:
    if member.is_played_by_server:
        return []
    lobby, is_between = room.lobby, room.live_race is None
    is_host = lobby.host == member.player
    rules = is_host and not lobby.policy.fixed
    may_start = rules and is_between and room.phase != "dealing" and has_field(room, member)
    late = [other for other in lobby.seated if not other.ready and other is not member]
    has_free_seat = len(lobby.seated) < lobby.settings.seats
    is_settled = lobby.policy.part_of and (member.ready or room.race)
    can = {
        "say": is_host or not (lobby.settings.muted or is_silenced(room, member.player)),
        "ready": is_between and not (member.seatless or is_settled),
        "leave": True,
        "mute": is_host and not lobby.policy.rated,
        "lock": rules,
        "configure": rules and is_between,
        "start": may_start and not late,
        "start_ready": may_start and bool(late),
        "sit": rules and is_between and (has_free_seat or not member.seatless),
        "end_race": rules and room.race is not None and not room.race.over,
        "add_bot": rules and is_between and has_free_seat,
        "kick": rules and is_between and len(lobby.members) > 1,
        "kick_spectator": rules,
        "silence": rules,
        "readmit": rules and bool(lobby.kicked),
    }
    return [action for action, works in can.items() if works]


def others_can(room: RoomState) -> list[str]:
    seat = "join" if room.live_race is None else "wait"
    return [seat] * (seat_refusal(room, will_wait=True) is None) + ["say"] * (not room.lobby.settings.muted)


def why_unready(member: Member) -> str | None:
    is_owed = member.unreadied and not (member.ready or member.seatless)
    return "The options have changed, so say ready again." if is_owed else None


def chat_held(room: RoomState, player: str) -> str | None:
    if room.live_race is None or room.still_racing(player):
        return None
    if room.is_sealed:
        return "Your chat is held until every room has finished this deal."
    return "Your chat is held from each racer until they finish."


def waiting(room: RoomState) -> Wait | None:
    lobby = room.lobby
    if race := room.live_race:
        if not race.started:
            return Wait("countdown", "The cards are about to show.", [], race.starts_at_ms)
        if race.over and room.is_sealed:
            return Wait("round", "The result is shown when the other rooms have finished this deal.")
        if race.first_move_at_ms:
            return Wait(
                "first_move", "Everyone must move, or the race is called off.", [], race.first_move_at_ms
            )
        return Wait("race", "The race is on.", [], race.starts_at_ms + race.limit_ms)
    if room.phase == "dealing":
        return Wait("deal", "Waiting for the start." if lobby.policy.part_of else "Finding a deal.")
    if lobby.policy.part_of and lobby.result:
        return None
    if late := [member for member in lobby.seated if not member.ready]:
        text = f"Waiting for {_names(late)} to say ready."
        return Wait("ready", text, [member.player for member in late], room.confirm_by_ms)
    free = lobby.settings.seats - len(lobby.seated)
    text = f"Waiting for {free} more player{'s' * (free != 1)}"
    if lobby.seated and (host := room.member(lobby.host or "")):
        return Wait("players", f"{text}, or for {host.name} to start without.", [host.player])
    return Wait("players", f"{text}.")


def _names(members: Sequence[Member]) -> str:
    names = [member.name for member in members]
    *first, last = (
        names if len(names) <= _NAMED else [*names[: _NAMED - 1], f"{len(names) - _NAMED + 1} others"]
    )
    return f"{', '.join(first)} and {last}" if first else last
