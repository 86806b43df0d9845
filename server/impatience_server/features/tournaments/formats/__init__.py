"""Who races whom, and what that scores. A new format is a module here, and a name in the protocol."""

from impatience_server.features.tournaments.formats.arena import Arena
from impatience_server.features.tournaments.formats.format import Format
from impatience_server.features.tournaments.formats.knockout import Knockout
from impatience_server.features.tournaments.formats.league import League
from impatience_server.features.tournaments.formats.rounds import Rounds
from impatience_server.features.tournaments.state import Tournament

FORMATS: dict[str, type[Format]] = {"rounds": Rounds, "knockout": Knockout, "arena": Arena, "league": League}


def format_of(cup: Tournament) -> Format:
    return FORMATS[cup.settings.format](cup)
