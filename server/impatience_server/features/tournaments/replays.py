"""The races of a tournament that is over, for links to their replays."""

from sqlalchemy import select

from impatience_protocol.tournaments import PastRace
from impatience_server.database.transaction import Transaction
from impatience_server.features.tournaments.formats import format_of
from impatience_server.features.tournaments.state import Tournament
from impatience_server.features.tournaments.tables import matches

LISTED = 50


def last_races(tx: Transaction, cup: Tournament) -> list[PastRace]:
    """Newest first. Whoever is banned, removed or deleted is not named."""
    if not cup.is_over:
        return []
    was_raced = matches.c.race.is_not(None), matches.c.scored.is_not(None), ~matches.c.is_off
    latest = select(*matches.c["race", "round", "runs"]).where(matches.c.tournament == cup.code, *was_raced)
    names = {number: name for number, name in cup.names().items() if cup.entrants[number].is_listed}
    rules = format_of(cup)
    return [
        PastRace(race, rules.round_name(round), [names[run.entrant] for run in runs if run.entrant in names])
        for race, round, runs in tx.execute(latest.order_by(matches.c.scored.desc()).limit(LISTED))
        if runs
    ]
