"""What is shown of a tournament: one view for everyone, and each viewer's own part in it."""

from msgspec.structs import replace

from impatience_protocol.tournaments import Heat, Part, Placed, TournamentListing, TournamentView
from impatience_protocol.views import Named
from impatience_server.features.tournaments import decide, sheets
from impatience_server.features.tournaments.field import TIES, Entrant, Match
from impatience_server.features.tournaments.state import Tournament
from impatience_server.room.due import AWAY_MS, IDLE_RACER_MS

ROWS = 50
_TIES_IN_A_STAGE = 32
_HEATS = 16
_REMOVED = 100


class Sight:
    """It is worked out once for all viewers, and stands until the tournament changes."""

    def __init__(self, cup: Tournament, site: str | None) -> None:
        self._cup = cup
        table = cup.field.table()
        self._lines = {e.player: _line(cup, place, e) for place, e in enumerate(table, 1)}
        # The best-placed entrant's race comes first, and stays so while it is on.
        racers = () if cup.is_over else table
        matches = list(dict.fromkeys(e.match for e in racers if e.match and e.match.runs is None))
        matches.sort(key=lambda match: match.starts_at_ms is None)
        text, until_at_ms = _progress(cup)
        removed = [
            Named(e.player, e.name) for e in cup.field.entrants.values() if e.is_removed and not e.is_erased
        ]
        self.whole = TournamentView(
            code=cup.code,
            now_ms=0,
            settings=cup.settings,
            organiser=_organiser(cup),
            status=_status(cup),
            round=cup.format.round,
            rounds=cup.format.rounds,
            text=text,
            until_at_ms=until_at_ms,
            rules=[*cup.format.rules(), TIES, _patience(cup)],
            entrants=len(table),
            standings=list(self._lines.values()),
            bracket=cup.format.bracket(),
            whole=True,
            heats=[Heat(match.watch_code, [e.name for e in match.entrants]) for match in matches[:_HEATS]],
            best_race=matches[0].watch_code if matches else None,
            removed=removed[-_REMOVED:],
        )
        if cup.is_archived:
            self.whole.text = sheets.outcome(self.whole)
        self.whole.share = sheets.as_text(self.whole, site, sheets.SHARED_ROWS)
        self._short = shortened(self.whole)

    def view(self, player: str | None, now_ms: float, *, whole: bool = False) -> TournamentView:
        you = self._part(player) if player else None
        return replace(self.whole if whole else self._short, now_ms=int(now_ms), you=you)

    def _part(self, player: str) -> Part:
        cup, entrant = self._cup, self._cup.field.entrants.get(player)
        can = decide.organiser_can(cup) if cup.organiser and cup.organiser.player == player else []
        if cup.is_over:
            return replace(
                last_part(self._lines.get(player), self.whole), done=cup.is_archived or not entrant
            )
        if entrant is None or entrant.is_removed:
            refusal = decide.entry_refusal(cup, player)
            return Part(can + ["join"] * (not refusal), str(refusal or "You have not entered."))
        line, match = self._lines[player], entrant.match
        if entrant.is_out:
            return Part(can, "You are out. You can watch the rest.", line)
        if entrant.has_left:
            return Part([*can, "join"], "You have left, and keep your points. Enter again to race.", line)
        part = Part([*can, "leave"], "You are in. You will be called to your next race.", line, done=False)
        if match and not _is_racing_in(match, player):
            part.text = (
                "You were not ready in time, so you sit this race out." if match.runs is None else part.text
            )
        elif match:
            part.room, part.text = (
                match.room,
                "Your race is on." if match.ready else "You are called: say ready.",
            )
        return part


def last_part(line: Placed | None, view: TournamentView) -> Part:
    if line is None or view.status != "finished":
        return Part([], decide.OVER, line)
    return Part([], f"You came {sheets.ordinal(line.place)} of {view.entrants}.", line)


def shortened(view: TournamentView) -> TournamentView:
    bracket = [stage for stage in view.bracket if len(stage.ties) <= _TIES_IN_A_STAGE]
    is_whole = len(view.standings) <= ROWS and len(bracket) == len(view.bracket)
    return replace(view, standings=view.standings[:ROWS], bracket=bracket, whole=is_whole)


def listing(cup: Tournament) -> TournamentListing:
    entrants = sum(not entrant.is_removed for entrant in cup.field.entrants.values())
    return TournamentListing(cup.code, cup.settings, _status(cup), entrants, *_progress(cup))


def _organiser(cup: Tournament) -> Named | None:
    """One who has entered goes by the name in the table, which they may have chosen only then."""
    entrant = cup.field.entrants.get(cup.organiser.player) if cup.organiser else None
    return Named(entrant.player, entrant.name) if entrant else cup.organiser


def _status(cup: Tournament) -> str:
    """Nobody is told that it is over before its result can be looked up."""
    return "running" if cup.is_over and not cup.is_archived else cup.status


def _progress(cup: Tournament) -> tuple[str, int | None]:
    starts_at_ms = cup.settings.starts_at_ms
    if cup.is_over:
        return "Storing the result.", None
    if cup.status == "paused":
        return "The organiser has paused it. Races that are on still count.", None
    if cup.status == "open":
        if starts_at_ms is None:
            return "It starts on the organiser's word.", None
        if starts_at_ms <= cup.stamp_at_ms:
            return "It starts as soon as two have entered.", None
        return "It starts at the set time.", starts_at_ms
    text, until_ms = cup.format.progress()
    return text, None if until_ms is None else until_ms + cup.lost_ms


def _patience(cup: Tournament) -> str:
    ready_s = cup.settings.ready_s
    return (
        f"Say ready within {ready_s:g} s of being called, or sit that race out. A race ends early once all"
        f" who are left in it have been away for {min(ready_s, AWAY_MS / 1000):g} s,"
        f" or have made no move for {IDLE_RACER_MS // 1000} s."
    )


def _is_racing_in(match: Match, player: str) -> bool:
    return match.runs is None and (match.ready is None or player in match.ready)


def _line(cup: Tournament, place: int, e: Entrant) -> Placed:
    is_racing = e.match and not cup.is_over and _is_racing_in(e.match, e.player)
    note = "out" if e.is_out else "left" if e.has_left else "racing" if is_racing else ""
    player = None if e.is_erased else e.player
    return Placed(place, player, e.name, e.points, e.races, e.home, e.time_ms, list(e.scores), note, e.kind)
