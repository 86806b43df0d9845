"""What is shown of a tournament, whether it is coming, running or over: one view, and each viewer's part."""

from msgspec.structs import replace

from impatience_protocol.tournaments import Heat, Part, Placed, TournamentSettings, TournamentView
from impatience_protocol.views import Named
from impatience_server.features.tournaments import decide, sheets
from impatience_server.features.tournaments.formats import format_of
from impatience_server.features.tournaments.state import Account, Entrant, Tournament
from impatience_server.records.players import DELETED_NAME
from impatience_server.room.due import AWAY_MS, IDLE_RACER_MS
from impatience_server.room.verdict import ordinal

ROWS = 50
NO_CALL = None, False

_TIES_IN_A_STAGE = 32
_HEATS = 16
_REMOVED = 100
_BANNED_NAME = "(removed)"
_TIES = "Ties go to more cards home in all, then to less time taken over them, then to who entered first."


class Views:
    """It is worked out once for all viewers, and stands until the tournament is loaded again."""

    def __init__(self, cup: Tournament, site: str | None) -> None:
        self._cup = cup
        rules, table, real_names = format_of(cup), cup.table(), cup.names()
        names = {
            n: _BANNED_NAME if e.is_banned else real_names.get(n, DELETED_NAME)
            for n, e in cup.entrants.items()
        }
        lines = [
            Placed(
                place if e.races else 0, e.player, names[e.number], e.points, e.races, e.home, e.time_ms,
                rules.scores(e), _note(cup, e), e.account.kind if e.account else "person",
            )
            for place, e in enumerate(table, 1)
        ]  # fmt: skip
        self._lines = {line.player: line for line in lines}
        self._placed = sum(line.place > 0 for line in lines)
        # The best-placed entrant's race comes first, and stays so while it is on.
        matches = [cup.matches[room] for room in dict.fromkeys(e.room for e in table) if room]
        matches = sorted((m for m in matches if m.is_on), key=lambda match: match.starts_at_ms is None)
        removed = [Named(e.player, names[n]) for n, e in cup.entrants.items() if e.is_removed and e.player]
        text, until_at_ms = progress(cup, cup.loaded_at_ms)
        self.whole = TournamentView(
            code=cup.watch_code,
            watch_code=cup.watch_code,
            now_ms=0,
            settings=shown_settings(cup),
            organiser=_named(cup, cup.organiser_account, names),
            status=cup.status,
            round=cup.round,
            rounds=cup.rounds,
            text=text,
            until_at_ms=until_at_ms,
            rules=[*rules.rules(), _TIES] if cup.is_league else [*rules.rules(), _TIES, _patience(cup)],
            entrants=len(lines),
            standings=lines,
            scores_label=rules.scores_label,
            bracket=rules.bracket(names),
            whole=True,
            heats=[
                Heat(
                    match.watch_code,
                    [names[e.number] for e in cup.called_to(match) if e.is_listed],
                    rules.round_name(match.round),
                )
                for match in matches[:_HEATS]
            ],
            best_race=matches[0].watch_code if matches else None,
            removed=removed[-_REMOVED:],
            co_organiser=_named(cup, cup.co_organiser_account, names),
            entries_closed=cup.entries_closed,
        )
        if cup.is_over:
            self.whole.text = sheets.outcome(self.whole)
        self.whole.share = sheets.as_text(self.whole, site, sheets.SHARED_ROWS)
        bracket = [stage for stage in self.whole.bracket if len(stage.ties) <= _TIES_IN_A_STAGE]
        is_whole = len(lines) <= ROWS and len(bracket) == len(self.whole.bracket)
        self._short = replace(self.whole, standings=lines[:ROWS], bracket=bracket, whole=is_whole)

    def view(self, code: str, who: Account | None, *, whole: bool = False) -> TournamentView:
        """As it is shown to someone who came by this code. Its `now_ms` is left at 0."""
        return replace(self.whole if whole else self._short, code=code, you=who and self._part(code, who))

    def _part(self, code: str, who: Account) -> Part:
        cup, entrant, line = self._cup, self._cup.by_player.get(who.player), self._lines.get(who.player)
        part = Part(decide.actions(cup, who), decide.OVER, line)
        part.organises = cup.is_run_by(who.player)
        if code == cup.code or line or part.organises:
            part.invite, part.successor = cup.code, cup.successor
        if cup.is_league and not decide.try_refusal(cup, who, code):
            part.can.append("race")
        if entrant is None or line is None:
            refusal = decide.entry_refusal(cup, who, code)
            part.text = refusal.message if refusal else "You have not entered."
            part.can += [] if refusal else ["join"]
        elif cup.status == "finished":
            came = f"You came {ordinal(line.place)} of {self._placed}."
            part.text = came if line.place else "You had no race that counts, so you have no place."
        elif cup.status == "cancelled":
            pass
        elif entrant.out_in:
            part.text = "You are out. You can watch the rest."
        elif entrant.has_left:
            part.text = "You have left, and keep your points. Enter again to race."
            part.can.append("join")
        elif cup.is_league:
            place = f"You are {ordinal(line.place)} of {self._placed}. " if line.place else ""
            part.text = place + _next_try(cup, entrant)
            part.done = cup.status == "running" and (cup.ends_at_ms is None or entrant.tried == cup.rounds)
            part.can += ["return", "leave"] if _is_trying(cup, entrant) else ["leave"]
        else:
            part.text, part.done = _next_race(cup, entrant), False
            part.room, part.has_begun = call_of(cup, entrant)
            part.can.append("leave")
        return part


def call_of(cup: Tournament, entrant: Entrant | None) -> tuple[str | None, bool]:
    """The room in which they are to be now, if any, and whether the time to say ready there is over."""
    if entrant and entrant.room and entrant.is_in:
        match = cup.matches[entrant.room]
        if match.is_on and (match.ready is None or entrant.number in match.ready):
            return match.room, match.ready is not None
    return NO_CALL


def shown_settings(cup: Tournament) -> TournamentSettings:
    """The title and the description are its organisers' words, and go while either is banned."""
    is_banned = any(account.is_banned for account in cup.organisers)
    return decide.untitled(cup.settings) if is_banned else cup.settings


def progress(cup: Tournament, now_ms: int) -> tuple[str, int | None]:
    """What is going on, and until when. It reads only the tournament's own row."""
    starts_at_ms = cup.settings.starts_at_ms
    if cup.is_over:
        return decide.OVER, None
    if cup.status == "paused":
        return "The organiser has paused it. Races that are on still count.", None
    if cup.status == "running":
        return format_of(
            cup
        ).progress(), cup.ends_at_ms if cup.is_league else cup.next_at_ms or cup.ends_at_ms
    if starts_at_ms is None:
        return "It starts on the organiser's word.", None
    if starts_at_ms <= now_ms and not cup.is_league:
        return "It starts as soon as two have entered.", None
    return "It starts at the set time.", starts_at_ms


def _named(cup: Tournament, organiser: Account | None, names: dict[int, str]) -> Named | None:
    """One who has entered goes by their name in the table."""
    if organiser is None or organiser.is_banned:
        return None
    player, name = organiser[:2]
    return Named(player, names[cup.by_player[player].number] if player in cup.by_player else name)


def _next_race(cup: Tournament, entrant: Entrant) -> str:
    match = cup.matches.get(entrant.room or "")
    if not (match and match.is_on):
        return "You are in. You will be called to your next race."
    if match.ready is None:
        return "You are called: say ready."
    if entrant.number in match.ready:
        return "Your race is on."
    return "You were not ready in time, so you sit this race out."


def _is_trying(cup: Tournament, entrant: Entrant) -> bool:
    return cup.is_league and entrant.free_at_ms > cup.loaded_at_ms


def _next_try(cup: Tournament, entrant: Entrant) -> str:
    if cup.status == "open":
        return "You are in. You can race once it has started."
    if _is_trying(cup, entrant):
        return "Your race is on."
    if entrant.tried < cup.round:
        return "Your race is waiting." if cup.ends_at_ms else "You did not race the last round."
    if cup.round < cup.rounds:
        return f"You have raced this round. Round {cup.round + 1} opens when it closes."
    return "You have had your race."


def _note(cup: Tournament, entrant: Entrant) -> str:
    if entrant.out_in:
        return "out"
    if entrant.has_left or entrant.player is None:
        return "left"
    return "racing" if _is_trying(cup, entrant) or call_of(cup, entrant) != NO_CALL else ""


def _patience(cup: Tournament) -> str:
    ready_s = cup.settings.ready_s
    return (
        f"Say ready within {ready_s:g} s of being called, or sit that race out. A race ends early once all"
        f" who are left in it have been away for {min(ready_s, AWAY_MS / 1000):g} s,"
        f" or have made no move for {IDLE_RACER_MS // 1000} s."
    )
