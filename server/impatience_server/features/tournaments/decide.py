"""What players, organisers and moderators ask of a tournament. Each refuses before it changes anything."""

from typing import Any

from msgspec.structs import replace

from impatience_protocol.errors import Code, Refused
from impatience_protocol.text import plain
from impatience_protocol.tournaments import RunTournament, TournamentOptions, TournamentSettings
from impatience_server.engine.rules.variants import VARIANTS
from impatience_server.features.tournaments import life
from impatience_server.features.tournaments.formats import FORMATS, format_of
from impatience_server.features.tournaments.state import Account, Entrant, Tournament
from impatience_server.live.store.buckets import DAY_MS

MOST_ENTRANTS = 2048
OVER = "The tournament is over."

_DAYS_AHEAD = 90
_LATE_MS = 60_000  # a start that has only just passed is taken to mean now
_MODERATORS = "remove", "readmit", "cancel"  # of the organiser's actions


def settings_from(options: TournamentOptions, now_ms: float) -> TournamentSettings:
    given: dict[str, Any] = {**options}
    asked = TournamentSettings(**given)
    if asked.starts_at_ms is not None and not -_LATE_MS < asked.starts_at_ms - now_ms < _DAYS_AHEAD * DAY_MS:
        raise Refused(Code.MALFORMED, f"The start must be a time to come, within {_DAYS_AHEAD} days.")
    return replace(asked, title=plain(asked.title) or untitled(asked).title)


def untitled(settings: TournamentSettings) -> TournamentSettings:
    return replace(settings, title=f"{VARIANTS[settings.variant].title} {FORMATS[settings.format].name}")


def entry_refusal(cup: Tournament, player: str, code: str) -> Refused | None:
    """Why someone who came by this code cannot enter."""
    entrant = cup.by_player.get(player)
    if entrant and entrant.is_removed:
        return Refused(Code.NOT_ALLOWED, "You have been removed from this tournament.")
    if cup.is_over:
        return Refused(Code.OUT_OF_TURN, OVER)
    if entrant:
        return None
    if code != cup.code and player != cup.organiser:
        return Refused(Code.NOT_ALLOWED, "This link is for watching only. To enter, ask for the invite.")
    if len(cup.entrants) >= MOST_ENTRANTS:
        return Refused(Code.ROOM_FULL, f"The tournament is full, with {MOST_ENTRANTS}. You can still watch.")
    if cup.status != "open" and not format_of(cup).takes_latecomers():
        return Refused(Code.OUT_OF_TURN, "It is too late to enter this tournament. You can still watch.")
    return None


def enter(cup: Tournament, now_ms: int, who: Account, code: str, ended_in: str | None = None) -> None:
    """Enters a player, lets one come back, or frees one who has `ended_in` a room for their next rival."""
    entrant = cup.by_player.get(who.player)
    if entrant and not entrant.is_removed and cup.is_over:
        return
    if refusal := entry_refusal(cup, who.player, code):
        raise refusal
    if entrant is None:
        cup.add(Entrant(next(reversed(cup.entrants), 0) + 1, who.player, account=who))
        cup.active_at_ms = now_ms
    elif entrant.has_left:
        entrant.has_left, entrant.missed = False, 0
    elif entrant.room == ended_in:
        entrant.room = None


def leave(cup: Tournament, now_ms: int, who: Account) -> None:
    if (entrant := cup.by_player.get(who.player)) and entrant.is_in and not cup.is_over:
        if cup.status == "open":
            cup.drop(entrant)
        entrant.has_left = True


def actions(cup: Tournament, who: Account) -> list[str]:
    """What would work now, of all that this player may do to it."""
    if not (allowed := _allowed(cup, who)):
        return []
    entrants, has_table = cup.entrants.values(), cup.status != "cancelled"
    is_racing = any(
        match.is_on and match.starts_at_ms and not match.is_stopped for match in cup.matches.values()
    )
    works = {
        "start": cup.status == "open" and life.has_field(cup),
        "pause": cup.status == "running",
        "resume": cup.status == "paused",
        "end_round": is_racing or (cup.ends_at_ms is not None and not cup.is_over),
        "remove": has_table and any(entrant.is_listed for entrant in entrants),
        "readmit": has_table and any(entrant.is_removed for entrant in entrants),
        "cancel": not cup.is_over,
        "take_down": cup.settings.public or cup.settings != untitled(cup.settings) or not cup.is_over,
    }
    return [action for action in works if works[action] and action in allowed]


def run(cup: Tournament, now_ms: int, who: Account, request: RunTournament) -> None:
    """What may have been sent again after it worked is not refused."""
    action = request.action
    if action not in _allowed(cup, who):
        whose = "a moderator" if action == "take_down" else "the organiser"
        raise Refused(Code.NOT_HOST, f"Only {whose} can do that.")
    works = action in actions(cup, who)
    match action:
        case "take_down":
            cup.settings = replace(untitled(cup.settings), public=False)
            if not cup.is_over:
                life.end(cup, "cancelled", now_ms)
        case "remove" | "readmit" if cup.status != "cancelled":
            if (entrant := cup.by_player.get(request.player or "")) is None:
                raise Refused(Code.NOT_FOUND, "Nobody with that id has entered this tournament.")
            cup.needs_recount |= entrant.is_removed != (action == "remove")
            entrant.is_removed = action == "remove"
        case _ if cup.is_over:
            if action not in ("start", "end_round") and (action, cup.status) != ("cancel", "cancelled"):
                raise Refused(Code.OUT_OF_TURN, OVER)
        case "cancel":
            life.end(cup, "cancelled", now_ms)
        case "start" if works:
            life.begin(cup, now_ms)
        case _ if cup.status == "open":
            why = (
                "It takes two entrants to start." if action == "start" else "The tournament has not started."
            )
            raise Refused(Code.OUT_OF_TURN, why)
        case "end_round" if request.round in (None, cup.round):
            if not works and any(match.is_gathering for match in cup.matches.values()):
                raise Refused(Code.OUT_OF_TURN, "The round has not begun: players are still saying ready.")
            cup.ends_at_ms = None
            for match in cup.matches.values():
                match.is_stopped |= match.starts_at_ms is not None
        case "pause" if works:
            cup.status, cup.paused_at_ms, cup.active_at_ms = "paused", now_ms, now_ms
        case "resume" if works:
            life.resume(cup, now_ms)


def _allowed(cup: Tournament, who: Account) -> set[str]:
    allowed = set()
    if who.player == cup.organiser:
        allowed |= {"start", "pause", "resume", "end_round", *_MODERATORS}
    if who.is_moderator and who.player not in cup.by_player:  # nobody judges their own rivals
        allowed |= {"take_down", *_MODERATORS}
    return allowed
