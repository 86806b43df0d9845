"""What recording a race adds to its result."""

from msgspec.structs import replace

from impatience_protocol.views import Result
from impatience_server.room.events import Recorded
from impatience_server.room.race import closed_up, winner

RATING_TO_COME = "The rating is still to come, since the server is waiting for its database."
VOID = "This run is void, and counts for nothing."


def as_recorded(shown: Result, recorded: Recorded) -> Result:
    """The result with its rating changes, or in its place the one that was recorded first."""
    result, racers, standings = recorded.result or shown, {s.seat: s for s in shown.standings}, []
    for standing in result.standings:
        note = None if standing.note == RATING_TO_COME else standing.note
        if recorded.is_queued and result.rated:
            note = note or RATING_TO_COME
        if standing.seat in recorded.voided:
            note = VOID
        racer, rating = racers[standing.seat], recorded.ratings.get(standing.seat)
        standings.append(replace(standing, player=racer.player, name=racer.name, rating=rating, note=note))
    is_rated = result.rated and len(recorded.voided) < len(standings)
    why_off = shown.why_off if result.called_off else None
    result = replace(result, why_off=why_off, rated=is_rated, pending=recorded.is_queued)
    result.standings = closed_up(standings, recorded.disqualified)
    if result.winner in recorded.voided:
        result.winner = winner(closed_up([one for one in standings if one.seat not in recorded.voided]))
    return result
