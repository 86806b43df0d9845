"""How a race came out, in words for one viewer. Clients show these, and word no result themselves."""

from bisect import bisect_right

from impatience_protocol.views import Result, Standing, Verdict
from impatience_server.room.race import Race, Racer, places
from impatience_server.room.recorded import VOID

_STUCK = "You are stuck: no move that is left leads anywhere."
_OWN_ENDINGS = {"stuck": _STUCK, "resigned": "You resigned.", "timed-out": "Your time is up."}
_TAGS = {"won": "solved", "stuck": "stuck", "resigned": "resigned", "timed-out": "timed out"}
_AGAINST_THE_CLOCK = "daily", "time trial"  # any others in the standings are earlier tries, and only some


def verdict_so_far(race: Race, racer: Racer) -> Verdict:
    """For a racer who has ended, until there is a result. Lag credit can still change a place."""
    is_alone = len(race.racers) == 1
    rest = "" if race.over else "The others are playing on."
    if racer.status != "won":
        return Verdict(f"{_cards(len(racer.timeline))} home", _joined(_OWN_ENDINGS[racer.status], rest))
    if race.policy.lead_in:
        return Verdict("Every card is home", "", cheers=True)
    place = places(race.timelines)[racer.seat]
    so_far = "" if is_alone else f"You are {ordinal(place)} so far."
    cheers = (is_alone or place == 1) and not race.is_held(racer)
    return Verdict(f"Solved in {clock(racer.home_ms)}", _joined(so_far, rest), cheers=cheers)


def verdict(result: Result, player: str) -> Verdict:
    standings = result.standings
    own = next((standing for standing in standings if standing.player == player), None)
    is_league_try = result.mode == "tournament" and result.seed is None
    if result.mode in _AGAINST_THE_CLOCK or is_league_try:
        standings = [standing for standing in standings if standing.seat == 0]
    stand = [standing for standing in standings if standing.note != VOID]
    # Whoever beat a void run has still won. Otherwise it is as if that had not been raced.
    best, *rivals = stand if len(stand) > 1 or (stand and result.winner is None) else standings
    if result.called_off:
        is_unchanged = result.mode == "rated" and not any(standing.rating for standing in standings)
        told = Verdict(
            "The race was called off", _joined(result.why_off, is_unchanged and "No rating changed.")
        )
    elif rivals and not stand:
        told = Verdict("This race is void", "")
    elif doubted := next((s for s in (own, best) if s and (s.held or s.note == VOID)), None):
        whose = "Your" if doubted is own else f"{doubted.name}'s"
        told = Verdict(f"{whose} run is {'void' if doubted.note == VOID else 'held'}", "")
    else:
        told = _among(result, best, rivals, own) if rivals else _alone(result, best, own)
        if own and own.status == "stuck":
            told.detail = _joined(told.detail, _STUCK)
    told.tags = [_tag(result, standing) for standing in sorted(result.standings, key=lambda s: s.seat)]
    return told


def _alone(result: Result, run: Standing, own: Standing | None) -> Verdict:
    if result.lead_in:
        headline = "Every card is home" if run.status == "won" else f"{_cards(run.home)} home"
        detail = f"This game began at move {result.lead_in + 1}, so it is no solve and sets no time."
        return Verdict(headline, detail, cheers=run is own and run.status == "won")
    if run.status == "won":
        return Verdict(f"Solved in {clock(run.home_ms)}", "", cheers=run is own)
    return Verdict(f"{_cards(run.home)} home", _why_cut_short(result))


def _among(result: Result, best: Standing, rivals: list[Standing], own: Standing | None) -> Verdict:
    def name(standing: Standing) -> str:
        return "You" if standing is own else standing.name

    second, cut_short = rivals[0], _why_cut_short(result)
    if result.reason == "stopped" and best.status != "won" and result.mode != "tournament":
        lead = f"{name(best)} led, {best.home} to {second.home}." if best.home > second.home else ""
        return Verdict("The host ended the race", _joined(lead, "It does not count in the score."))
    if result.winner is None:
        level = "The same cards home, at the same time." if best.home else "Nobody sent a card home."
        grounds = _joined(cut_short, level)
    elif best.status == "won":
        grounds = _joined(
            f"{name(best)} solved it in {clock(best.home_ms)}, {_lead_at_the_win(best, rivals, own)}.",
            *(
                f"{name(rival)} solved it in {clock(rival.home_ms)}."
                for rival in rivals
                if rival.status == "won" and rival in (second, own)
            ),
        )
    elif best.home > second.home:
        grounds = _joined(cut_short, f"{name(best)} won on cards home, {best.home} to {second.home}.")
    else:
        sooner = f"{_cards(best.home)} home {_seconds(second.home_ms - best.home_ms)} sooner"
        grounds = _joined(cut_short, f"{name(best)} won on time, with {sooner}.")

    if own and own.place > 1:
        place = ordinal(own.place)
        return Verdict(f"Solved, and {place}" if own.status == "won" else f"You came {place}", grounds)
    if result.winner is None:
        return Verdict("A tie", grounds)
    return Verdict("You win!" if own else f"{best.name} wins", grounds, cheers=own is not None)


def _lead_at_the_win(winner: Standing, rivals: list[Standing], own: Standing | None) -> str:
    """Rivals play on after a win, so their last counts say nothing of how close it was."""
    homes = [bisect_right(rival.timeline, winner.home_ms) for rival in rivals]
    nearest = rivals[homes.index(max(homes))]
    return f"when {'you' if nearest is own else nearest.name} had {_cards(max(homes))} home"


def _why_cut_short(result: Result) -> str:
    if result.reason == "stopped":
        return f"The {'tournament' if result.mode == 'tournament' else 'host'} ended the race."
    return "Time ran out." if result.reason == "time" else ""


def _tag(result: Result, standing: Standing) -> str:
    if standing.note == VOID:
        return "void"
    if standing.status == "timed-out" and result.called_off:
        return "" if standing.moves else "no move"
    if standing.status == "timed-out" and result.reason == "stopped":
        return "stopped"
    if standing.status == "won" and result.lead_in:
        return "finished"
    return _TAGS[standing.status]


def _joined(*sentences: str | bool | None) -> str:
    return " ".join(sentence for sentence in sentences if isinstance(sentence, str) and sentence)


def _cards(count: int) -> str:
    return "1 card" if count == 1 else f"{count} cards"


def clock(ms: int) -> str:
    return f"{ms // 60_000}:{ms // 1000 % 60:02}.{ms // 100 % 10}"


def _seconds(ms: int) -> str:
    return f"{ms} ms" if ms < 1000 else f"{ms / 1000:.1f} s"


def ordinal(place: int) -> str:
    ending = "th" if 10 < place % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(place % 10, "th")
    return f"{place}{ending}"
