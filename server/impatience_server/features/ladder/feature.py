from sqlalchemy import bindparam, select

from impatience_protocol.boards import LADDER
from impatience_protocol.players import Profile
from impatience_server.database.transaction import Query, Transaction, statement
from impatience_server.features.feature import Feature
from impatience_server.records.tables import runs
from impatience_server.room.names import BOT_NAMES

_RUNGS = {BOT_NAMES[strength]: rung for rung, strength in enumerate(LADDER, 1)}


class Ladder(Feature):
    def add_to_profile(self, tx: Transaction, profile: Profile, viewer: str) -> None:
        """The rung is the one above the best bot beaten, in a race that counts as a win."""
        names = tx.scalars(_bots_beaten(), {"player": profile.player.id})
        beaten = max(
            (_RUNGS.get(name.partition(" (")[0], 0) for name in names), default=0
        )  # "Fox (2)" is a Fox
        profile.rung = min(beaten + 1, len(LADDER))
        profile.next_bot = LADDER[profile.rung - 1]


@statement
def _bots_beaten() -> Query:
    bots = runs.alias()
    wins = runs.join(bots, (bots.c.race == runs.c.race) & (bots.c.kind == "bot"))
    return (
        select(bots.c.name)
        .select_from(wins)
        .where(runs.c.player == bindparam("player"), runs.c.won)
        .distinct()
    )


FEATURE = Ladder
