"""What players, organisers and moderators ask of a tournament. Each refuses before it changes anything."""

from typing import Any

from msgspec.structs import replace

from impatience_protocol.errors import Code, Refused
from impatience_protocol.text import plain
from impatience_protocol.tournaments import RunTournament, TournamentOptions, TournamentSettings
from impatience_server.engine.rules.variants import VARIANTS
from impatience_server.features.tournaments import life, times
from impatience_server.features.tournaments.formats import FORMATS, format_of
from impatience_server.features.tournaments.state import Account, Entrant, Tournament
from impatience_server.live.store.buckets import DAY_MS

MOST_ENTRANTS = 2048
OVER = "The tournament is over."
NO_LEAGUE = "Only a league or a challenge has rounds that are raced when you like."
TRIED = "You have had your one try at this deal."

_USUAL = TournamentSettings()
_MOST_ROUNDS = 20  # of the format `rounds`
_DAYS_AHEAD = 90
_LATE_MS = 60_000  # a start that has only just passed is taken to mean now
_MODERATORS = "remove", "readmit", "cancel"  # of the organiser's actions


def settings_from(
    options: TournamentOptions, now_ms: int, old: TournamentSettings = _USUAL
) -> TournamentSettings:
    """The `old` settings with these options. A title that was never chosen follows the game and format."""
    given: dict[str, Any] = {**options}
    asked = replace(old, **given)
    starts_at_ms = asked.starts_at_ms
    if starts_at_ms not in (None, old.starts_at_ms) and not (
        -_LATE_MS < (starts_at_ms or 0) - now_ms < _DAYS_AHEAD * DAY_MS
    ):
        raise Refused(Code.MALFORMED, f"The start must be a time to come, within {_DAYS_AHEAD} days.")
    if asked.format == "league" and (starts_at_ms, "league") != (old.starts_at_ms or 0, old.format):
        starts_at_ms = max(starts_at_ms or 0, now_ms)
    if asked.format == "rounds" and asked.rounds > _MOST_ROUNDS:
        raise Refused(Code.MALFORMED, f"Only a league can have more than {_MOST_ROUNDS} rounds.")
    if asked.format == "league" and asked.best_rounds > asked.rounds:
        raise Refused(Code.MALFORMED, f"The best {asked.best_rounds} rounds cannot count, of {asked.rounds}.")
    if asked.weekly and starts_at_ms is None:
        raise Refused(Code.MALFORMED, "To repeat weekly, it needs a time to start.")
    times.check_zone(asked.time_zone)
    title = "" if asked.title == old.title == untitled(old).title else plain(asked.title)
    description = plain(asked.description)
    return replace(
        asked, title=title or untitled(asked).title, description=description, starts_at_ms=starts_at_ms
    )


def untitled(settings: TournamentSettings) -> TournamentSettings:
    """The settings with none of the organiser's words."""
    kind = "challenge" if settings.is_challenge else FORMATS[settings.format].name
    return replace(settings, title=f"{VARIANTS[settings.variant].title} {kind}", description="")


def entry_refusal(cup: Tournament, who: Account, code: str) -> Refused | None:
    """Why someone who came by this code cannot enter."""
    entrant = cup.by_player.get(who.player)
    if entrant and entrant.is_removed:
        return Refused(Code.NOT_ALLOWED, "You have been removed from this tournament.")
    if cup.is_over:
        return Refused(Code.OUT_OF_TURN, OVER)
    if cup.settings.people_only and who.kind != "person":
        return Refused(Code.NOT_ALLOWED, "This tournament admits people only. A program can still watch.")
    if entrant:
        return None
    if code != cup.code and not cup.is_run_by(who.player):
        return Refused(Code.NOT_ALLOWED, "This link is for watching only. To enter, ask for the invite.")
    if cup.entries_closed and not cup.is_run_by(who.player):
        return Refused(Code.NOT_ALLOWED, "The organiser has closed entries. You can still watch.")
    if len(cup.entrants) >= MOST_ENTRANTS:
        return Refused(Code.ROOM_FULL, f"The tournament is full, with {MOST_ENTRANTS}. You can still watch.")
    if cup.status != "open" and not format_of(cup).takes_latecomers():
        return Refused(Code.OUT_OF_TURN, "It is too late to enter this tournament. You can still watch.")
    return None


def try_refusal(cup: Tournament, who: Account, code: str) -> Refused | None:
    """Why someone who came by this code cannot race a league's round now, entering if need be."""
    entrant = cup.by_player.get(who.player)
    if not cup.is_league:
        return Refused(Code.OUT_OF_TURN, NO_LEAGUE)
    if refusal := entry_refusal(cup, who, code):
        return refusal
    if entrant and entrant.has_left:
        return Refused(Code.OUT_OF_TURN, "You have left. Enter again to race.")
    if cup.ends_at_ms is None:
        return Refused(Code.OUT_OF_TURN, "No round is open now.")
    if entrant and entrant.tried == cup.round:
        return Refused(Code.OUT_OF_TURN, TRIED)
    return None


def enter(cup: Tournament, now_ms: int, who: Account, code: str, ended_in: str | None = None) -> None:
    """Enters a player, lets one come back, or frees one who has `ended_in` a room for their next rival."""
    entrant = cup.by_player.get(who.player)
    if entrant and not entrant.is_removed and cup.is_over:
        return
    if refusal := entry_refusal(cup, who, code):
        raise refusal
    if entrant is None:
        cup.add(Entrant(next(reversed(cup.entrants), 0) + 1, who.player, account=who))
        cup.active_at_ms = now_ms
    elif entrant.has_left:
        entrant.has_left, entrant.missed = False, 0
    elif entrant.room == ended_in:
        entrant.room = None


def enter_to_race(cup: Tournament, now_ms: int, who: Account, code: str) -> None:
    if refusal := try_refusal(cup, who, code):
        raise refusal
    enter(cup, now_ms, who, code)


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
    takes_entries = cup.status == "open" or (not cup.is_over and format_of(cup).takes_latecomers())
    works = {
        "start": cup.status == "open" and life.has_field(cup),
        "pause": cup.status == "running" and not cup.is_league,
        "resume": cup.status == "paused",
        "end_round": is_racing or (cup.ends_at_ms is not None and not cup.is_over),
        "remove": has_table and any(entrant.is_listed for entrant in entrants),
        "readmit": has_table and any(entrant.is_removed and entrant.player for entrant in entrants),
        "cancel": not cup.is_over,
        "take_down": cup.settings.public or cup.settings != untitled(cup.settings) or not cup.is_over,
        "close_entries": takes_entries and not cup.entries_closed,
        "open_entries": takes_entries and cup.entries_closed,
        "appoint": not (cup.is_over or cup.co_organiser),
        "dismiss": cup.co_organiser is not None,
        "edit": not cup.is_over,
        "again": cup.is_over,
    }
    return [action for action in works if works[action] and action in allowed]


def run(cup: Tournament, now_ms: int, who: Account, request: RunTournament) -> None:
    """What may have been sent again after it worked is not refused."""
    action = request.action
    check_allowed(cup, who, action)
    works = action in actions(cup, who)
    match action:
        case "take_down":
            cup.settings = replace(untitled(cup.settings), public=False, weekly=False)
            if not cup.is_over:
                life.end(cup, "cancelled", now_ms)
        case "remove" | "readmit" if cup.status != "cancelled":
            if (entrant := cup.by_player.get(request.player or "")) is None:
                raise Refused(Code.NOT_FOUND, "Nobody with that id has entered this tournament.")
            cup.needs_recount |= entrant.is_removed != (action == "remove")
            entrant.is_removed = action == "remove"
        case "dismiss":
            cup.co_organiser = cup.co_organiser_account = None
        case _ if cup.is_over:
            if action not in ("start", "end_round") and (action, cup.status) != ("cancel", "cancelled"):
                raise Refused(Code.OUT_OF_TURN, OVER)
        case "cancel":
            life.end(cup, "cancelled", now_ms)
        case "close_entries" | "open_entries":
            cup.entries_closed = action == "close_entries"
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
            format_of(cup).end_round(now_ms)
            for match in cup.matches.values():
                match.is_stopped |= match.starts_at_ms is not None
        case "pause" if cup.is_league:
            raise Refused(Code.OUT_OF_TURN, "A league cannot be paused: its rounds close at their set times.")
        case "pause" if works:
            cup.status, cup.paused_at_ms, cup.active_at_ms = "paused", now_ms, now_ms
        case "resume" if works:
            life.resume(cup, now_ms)


def edit(cup: Tournament, now_ms: int, who: Account, settings: TournamentSettings) -> None:
    if cup.is_over:
        raise Refused(Code.OUT_OF_TURN, OVER)
    reworded = replace(cup.settings, title=settings.title, description=settings.description)
    if cup.status != "open" and settings != reworded:
        raise Refused(Code.OUT_OF_TURN, "It has started, so only its title and description can change.")
    # Watchers read the description, and must not find the way in there.
    cup.settings = replace(settings, description=settings.description.replace(cup.code, cup.watch_code))
    cup.active_at_ms = now_ms
    if cup.status == "open" and settings.people_only:
        for entrant in list(cup.entrants.values()):
            if entrant.account and entrant.account.kind != "person":
                cup.drop(entrant)


def appoint(cup: Tournament, now_ms: int, who: Account, whom: Account) -> None:
    """Makes a player the co-organiser, in place of any other."""
    check_allowed(cup, who, "appoint")
    if cup.is_over:
        raise Refused(Code.OUT_OF_TURN, OVER)
    if whom.player == who.player:
        raise Refused(Code.MALFORMED, "You organise it already. Name someone else.")
    cup.co_organiser, cup.co_organiser_account = whom.player, whom


def check_allowed(cup: Tournament, who: Account, action: str) -> None:
    if action not in _allowed(cup, who):
        whose = "a moderator" if action == "take_down" else "the organiser"
        raise Refused(Code.NOT_HOST, f"Only {whose} can do that.")


def _allowed(cup: Tournament, who: Account) -> set[str]:
    allowed = set()
    if who.player == cup.organiser:
        allowed.add("appoint")
    if cup.is_run_by(who.player):
        allowed |= {"start", "pause", "resume", "end_round", "edit", "again", *_MODERATORS}
        allowed |= {"close_entries", "open_entries", "dismiss"}
    if who.is_moderator and who.player not in cup.by_player:  # nobody judges their own rivals
        allowed |= {"take_down", *_MODERATORS}
    return allowed
