"""The tables that every server has. Only `players` holds a person's name: the rest hold ids."""

from typing import Any

from sqlalchemy import BigInteger, Boolean, Column, Double, ForeignKey, Index, Integer, LargeBinary, Text

from impatience_server.database.schema import Schema, index_where, required

SCHEMA = Schema("records")


def player_column(name: str = "player", *, primary_key: bool = False, outlives: bool = False) -> Column[Any]:
    """Refers to a player. Erasing them deletes the row, or makes this null if the row `outlives` them."""
    key = ForeignKey("players.id", ondelete="SET NULL" if outlives else "CASCADE")
    return Column(name, Text, key, primary_key=primary_key, nullable=outlives)


players = SCHEMA.table(
    "players",
    Column("id", Text, primary_key=True),
    required("name", Text),
    required("claimed", Boolean, False),
    required("kind", Text, "person"),
    required("moderator", Boolean, False),
    required("kept", Boolean, False),  # or else they are a guest, who is erased some time after `seen_day`
    required("seen_day", Integer),
    required("banned_until_ms", BigInteger, 0),
    required("muted_until_ms", BigInteger, 0),
    required("name_fixed_until_ms", BigInteger, 0),  # since a moderator chose it
    Column("recovery_hash", Text),
    Column("recovery_request", Text),  # the key of the claim that gave it, which may be sent again
    index_where("players_banned", "banned_until_ms > 0", "banned_until_ms", "id"),
    Index("players_by_visit", "kept", "seen_day"),
)

# The hash of each chosen name, and of what it looks like. Guests may share one that nobody has claimed.
names = SCHEMA.table(
    "names",
    Column("key", Text, primary_key=True),
    player_column(primary_key=True),
    required("claimed", Boolean),
    index_where("names_claimed", "claimed", "key", unique=True),
    Index("names_by_player", "player"),
)

devices = SCHEMA.table(
    "devices",
    player_column(primary_key=True),
    Column("id", Text, primary_key=True),
    required("token_hash", Text),
    required("added_at_ms", BigInteger),
    required("seen_day", Integer),
    required("name", Text, ""),
    Column("next_token_hash", Text),
)

link_codes = SCHEMA.table(
    "link_codes",
    player_column(primary_key=True),
    Column("code_hash", Text, nullable=False, unique=True),
    required("expires_at_ms", BigInteger),
    Column("used_by", Text),  # the device that it made
)

blocks = SCHEMA.table(
    "blocks",
    player_column(primary_key=True),
    player_column("blocked", primary_key=True),
    required("at_ms", BigInteger),
    Index("blocks_by_blocked", "blocked"),
)

sealed_deals = SCHEMA.table(
    "sealed_deals",
    Column("id", Text, primary_key=True),
    required("seed", Text),
    required("closes_at_ms", BigInteger),  # to new tries
    required("opens_at_ms", BigInteger),  # its seed, replays and boards
)

tries = SCHEMA.table(
    "tries",
    Column("deal", Text, ForeignKey("sealed_deals.id", ondelete="CASCADE"), primary_key=True),
    player_column(primary_key=True),
    required("room", Text),
    required("epoch", Text, ""),  # the live store's, as it began
    required("deadline_at_ms", BigInteger, 0),  # its room plays no longer
    Column("race", Text),  # once that is recorded
    index_where("tries_under_way", "race IS NULL", "deal", "deadline_at_ms"),
    Index("tries_by_player", "player"),
)

races = SCHEMA.table(
    "races",
    Column("id", Text, primary_key=True),
    required("body", LargeBinary),  # a RaceRecord with no names or ids in it, as deflated JSON
)

PUBLIC_SOLVE = "public AND won AND home = 52 AND kind = 'person'"  # a run that `won` is neither held nor void
PUBLIC_RESULT = "public AND home > 0 AND NOT superseded AND (won OR mode = 'daily' AND entry_in IS NOT NULL)"

# One racer's part in one race. All but who they were is worked out from the race's body, for queries.
runs = SCHEMA.table(
    "runs",
    Column("race", Text, ForeignKey("races.id"), primary_key=True),
    Column("seat", Integer, primary_key=True),
    player_column(outlives=True),
    player_column("ghost_of", outlives=True),
    Column("name", Text),  # of a bot, or of a ghost that was no player's
    required("kind", Text),
    required("variant", Text),
    required("mode", Text),
    required("ended_at_ms", BigInteger),
    required("place", Integer),
    required("home", Integer),
    required("home_ms", Integer),
    required("plain_ms", Integer),  # with no lag credit
    required("status", Text),
    required("public", Boolean),
    required("rated", Boolean),
    required("held", Boolean),
    required("void", Boolean),
    required("called_off", Boolean),
    required("superseded", Boolean, False),  # the same run is in a later race, and is shown there
    required("part_played", Boolean, False),
    required("counts", Boolean),  # it could be won, and is in the player's record
    required("won", Boolean),
    Column("solve_ms", Integer),  # if it may be a best time
    Column("rating_before", Integer),
    Column("rating_after", Integer),
    Column("provisional", Boolean),
    Column("sealed_deal", Text),
    required("is_try", Boolean),  # at that deal, and not practice
    Column("entry_in", Text),  # the same deal, if this try stands
    required("score", BigInteger),  # lower is better
    Index("runs_of_player", "player", "ended_at_ms", "race"),
    index_where("runs_as_ghost", "ghost_of IS NOT NULL", "ghost_of"),
    index_where("runs_of_named_ghosts", "kind = 'ghost'", "name"),
    index_where("runs_solved", "solve_ms IS NOT NULL", "player", "variant", "solve_ms", "race"),
    index_where("runs_solved_lately", "solve_ms IS NOT NULL", "variant", "ended_at_ms"),
    index_where("runs_to_show", PUBLIC_SOLVE, "ended_at_ms"),
    index_where("runs_in_news", PUBLIC_RESULT, "ended_at_ms"),
    index_where("runs_rated", "rating_after IS NOT NULL", "player", "variant", "ended_at_ms"),
    index_where("runs_entered", "entry_in IS NOT NULL", "player", "entry_in"),
    index_where("runs_in_table", "entry_in IS NOT NULL", "entry_in", "score", "player"),
)

ratings = SCHEMA.table(
    "ratings",
    player_column(primary_key=True),
    Column("variant", Text, primary_key=True),
    required("mu", Double),
    required("sigma", Double),
    required("races", Integer),
    required("wins", Integer),
    required("walkovers", Integer),
    required("rivals", Text),
    required("lacks_rivals", Boolean),
    required("provisional", Boolean),
    Column("was_mu", Double),  # before its last change, so that pages of a leaderboard repeat nobody
    required("changed_at_ms", BigInteger, 0),
    Column("best_ms", Integer),  # of a rated win or a trial, here so that a leaderboard has an index to read
    Column("best_race", Text),
    index_where("ratings_fastest", "best_ms IS NOT NULL", "variant", "best_ms", "player"),
)
Index("ratings_highest", ratings.c.variant, ratings.c.provisional, ratings.c.mu.desc(), ratings.c.player)
