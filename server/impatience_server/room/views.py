"""Who may see what. Every view of a room is built here, field by field, and boards only by `Board.view`.

|                    | someone still racing | anyone else                        |
|--------------------|----------------------|------------------------------------|
| their own board    | from the start       | from the start, if they raced      |
| other boards       | never                | as `gallery.py` allows             |
| the scores         | at once              | at once                            |
| the feed           | never                | with the boards and the scores     |
| asides in the chat | once they end        | at once, unless the deal is shared |
| the seed           | with the result      | with the result                    |
| codes that let in  | yes                  | unless they came by the watch code |
"""

import re
from typing import Any, NamedTuple

from msgspec.structs import replace

from impatience_protocol.views import (
    ChatLine,
    Listing,
    MemberView,
    Named,
    RacerView,
    RaceView,
    RoomView,
    Settings,
    Verdict,
)
from impatience_server.engine.rules.variants import VARIANTS
from impatience_server.room import allowed_actions
from impatience_server.room.decide import seat_refusal
from impatience_server.room.events import Lobby
from impatience_server.room.gallery import Gallery
from impatience_server.room.race import Race, places
from impatience_server.room.state import CHAT_LINES, RoomState
from impatience_server.room.verdict import verdict, verdict_so_far

LIVE_NOTE = "Boards are live: a racer could learn cards by watching. No best time is set."


class Attendance(NamedTuple):
    """Who is there. It is known from connections, and is not in the log."""

    away: list[str]
    spectators: int
    pings_ms: dict[str, int]


def room_view(
    room: RoomState,
    gallery: Gallery | None,
    player: str,
    code: str,
    now_ms: float,
    attendance: Attendance,
) -> RoomView:
    lobby, race = room.lobby, room.race
    own = race.by_player.get(player) if race else None
    is_racing = room.still_racing(player) is not None
    gallery = None if is_racing else gallery
    has_voice = code == lobby.code
    no_seat = seat_refusal(room) if has_voice else "This link is for watching only."
    return RoomView(
        code=code,
        watch_code=lobby.watch_code,
        now_ms=int(now_ms),
        phase=room.phase,
        settings=_labelled(lobby),
        mode=room.mode,
        host=lobby.host,
        members=[
            MemberView(
                m.player,
                m.name,
                m.kind,
                m.ready,
                m.wins,
                allowed_actions.member_can(room, m) if has_voice else [],
                m.seatless,
                allowed_actions.why_unready(m),
            )
            for m in lobby.members
        ],
        series_winner=lobby.series_winner,
        waiting=allowed_actions.waiting(room),
        others_can=allowed_actions.others_can(room) if has_voice else [],
        no_seat=str(no_seat) if no_seat else None,
        removed=[Named(one, lobby.kicked_names.get(one) or "someone") for one in lobby.kicked if has_voice],
        silenced=[Named(*one) for one in lobby.silenced.items() if has_voice and one[0] != lobby.host],
        note=_note(lobby),
        chat_held=allowed_actions.chat_held(room, player) if has_voice else None,
        chat_is_cut=len(lobby.chat) >= CHAT_LINES,
        away=attendance.away,
        spectators=attendance.spectators,
        pings_ms=attendance.pings_ms,
        race=_race_view(race) if race else None,
        seat=own.seat if own else None,
        n=own.n if own else 0,
        board=own.attempt.view() if own and race and race.started else None,
        # The feed is read first, since the boards may add to it what is yet to be sent as news.
        feed=list(gallery.commentary.moments) if gallery else [],
        boards=gallery.boards() if gallery else [],
        tournament=lobby.policy.part_of,
        result=lobby.result,
        verdict=_verdict(room, player),
        chat=[
            chat_line(room, line, code)
            for _, line in lobby.chat
            if not ((is_racing or room.is_sealed) and _is_kept(room, line))
        ],
    )


def chat_line(room: RoomState, line: ChatLine, code: str) -> ChatLine:
    """A line as it is shown to someone who came by `code`: an invite pasted in chat stays off a stream."""
    if code == room.lobby.code:
        return line
    codes = room.lobby.code, *room.lobby.policy.secret_codes
    typed = "|".join(r"[\W_]*".join(secret) for secret in codes)
    return replace(line, text=re.sub(typed, "······", line.text, flags=re.IGNORECASE))


def listing(room: RoomState, spectators: int) -> Listing:
    lobby = room.lobby
    names = [member.name for member in lobby.seated]
    players = [None if member.is_played_by_server else member.player for member in lobby.seated]
    code = lobby.watch_code if lobby.settings.locked else lobby.code
    is_joinable = code == lobby.code and seat_refusal(room) is None
    return Listing(code, room.phase, _labelled(lobby), names, spectators, is_joinable, players)


def _verdict(room: RoomState, player: str) -> Verdict | None:
    if room.lobby.result:
        return verdict(room.lobby.result, player)
    race = room.race
    if race and (own := race.by_player.get(player)) and own.status != "playing":
        return verdict_so_far(race, own)
    return None


def _note(lobby: Lobby) -> str | None:
    notes = [lobby.policy.note] if lobby.policy.note else []
    if lobby.result and lobby.result.variant != lobby.settings.variant:
        notes.append(f"The next game is {VARIANTS[lobby.settings.variant].title}.")
    if lobby.settings.watching == "live":
        notes.append(LIVE_NOTE)
    return " ".join(notes) or None


def _labelled(lobby: Lobby) -> Settings:
    labels: dict[str, Any] = dict.fromkeys(lobby.policy.labels, True)
    return replace(lobby.settings, **labels) if labels else lobby.settings


def _is_kept(room: RoomState, line: ChatLine) -> bool:
    return line.aside and line.at_ms >= room.opened_at_ms


def _race_view(race: Race) -> RaceView:
    racers = [
        RacerView(
            r.member.player,
            r.member.name,
            r.member.kind,
            r.status,
            len(r.timeline),
            place,
            [*r.timeline],
            r in race.earlier,
        )
        for r, place in zip(race.field, places(race.timelines), strict=True)
    ]
    return RaceView(
        race.id,
        race.settings.variant,
        race.commitment,
        race.starts_at_ms,
        race.starts_at_ms + race.limit_ms,
        racers,
    )
