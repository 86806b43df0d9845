"""The feature's tables. `state.py` says what most columns mean."""

from typing import Any

import msgspec
from sqlalchemy import BigInteger, Boolean, Column, ForeignKey, Index, Integer, Text, TypeDecorator

from impatience_protocol.tournaments import TournamentOptions, TournamentSettings
from impatience_server.database.schema import Schema, index_where, required
from impatience_server.features.tournaments.state import Run
from impatience_server.records.tables import player_column

SCHEMA = Schema("tournaments")


class Json(TypeDecorator[Any]):
    """Text in the database, and a value of this type outside it."""

    impl = Text
    cache_ok = True

    def __init__(self, kind: Any) -> None:
        super().__init__()
        self.kind = kind
        self._decode = msgspec.json.Decoder(kind).decode

    def process_bind_param(self, value: Any, dialect: Any) -> str | None:
        return None if value is None else msgspec.json.encode(value).decode()

    def process_result_value(self, value: Any, dialect: Any) -> Any:
        return None if value is None else self._decode(value)


def _numbers(*names: str) -> list[Column[Any]]:
    return [required(name, BigInteger) for name in names]


def _optional_numbers(*names: str) -> list[Column[Any]]:
    return [Column(name, BigInteger) for name in names]


def _part_of() -> tuple[Column[Any], Column[Any]]:
    key = ForeignKey("tournaments.code", ondelete="CASCADE")
    return Column("tournament", Text, key, primary_key=True), Column("number", Integer, primary_key=True)


tournaments = SCHEMA.table(
    "tournaments",
    Column("code", Text, primary_key=True),
    Column("watch_code", Text, nullable=False, unique=True),
    required("settings", Json(TournamentSettings)),
    player_column("organiser", outlives=True),
    required("status", Text),
    *_numbers("active_at_ms", "version", "round", "rounds", "called", "scored"),
    *_optional_numbers("next_at_ms", "ends_at_ms", "paused_at_ms", "ended_at_ms"),
    Column("deal", Text),
    player_column("co_organiser", outlives=True),
    required("entries_closed", Boolean, False),
    Column("successor", Text),
    Column("schedule", Text),
    # These follow from the rest, for queries.
    required("public", Boolean),
    required("is_league", Boolean, False),
    *_optional_numbers("starts_at_ms", "due_at_ms"),
    # These say who made it, and stay as they are.
    Column("request", Text),  # the hash of the request's key, in case it is sent again
    Column("source", Integer),  # a few bits of a hash of the address, to share the public list out by
    Index("tournaments_by_organiser", "organiser", "request"),
    index_where("tournaments_by_co_organiser", "co_organiser IS NOT NULL", "co_organiser"),
    index_where("tournaments_due", "due_at_ms IS NOT NULL", "due_at_ms"),
    index_where("tournaments_scheduled", "schedule IS NOT NULL", "schedule", "starts_at_ms"),
)

entrants = SCHEMA.table(
    "tournament_entrants",
    *_part_of(),
    player_column(outlives=True),
    Column("room", Text),
    *(required(name, Boolean) for name in ("has_left", "is_removed", "forfeited")),
    *_numbers("missed", "free_at_ms", "seed", "tie_races", "out_in"),
    *_optional_numbers("last_rival"),
    *_numbers("calls", "races", "points", "home", "time_ms"),
    required("scores", Json(list[int | None])),
    required("wins", Json(list[int])),
    required("tried", Integer, 0),
    Index("tournament_entrants_by_player", "player"),
)

matches = SCHEMA.table(
    "tournament_matches",
    *_part_of(),
    *(required(name, Text) for name in ("room", "watch_code", "epoch")),
    *(required(name, Json(list[int])) for name in ("entrants", "forfeits")),
    *(required(name, Boolean) for name in ("is_stopped", "is_off")),
    *_numbers("round", "called_at_ms"),
    *_optional_numbers("starts_at_ms", "scored"),
    Column("ready", Json(list[int])),
    Column("race", Text),
    Column("runs", Json(list[Run])),
    Index("tournament_matches_by_turn", "tournament", "scored", "number"),
    index_where("tournament_matches_by_race", "race IS NOT NULL", "race"),
)

# The recorded runs of a league's rounds. `number` is the entrant's.
tries = SCHEMA.table(
    "tournament_tries",
    Column("tournament", Text, ForeignKey("tournaments.code", ondelete="CASCADE"), primary_key=True),
    Column("round", Integer, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("race", Text, nullable=False, unique=True),
    *_numbers("home", "home_ms"),
    required("stands", Boolean),
)

# The `rival` has invited the player to a challenge, or has beaten them in it.
alerts = SCHEMA.table(
    "tournament_alerts",
    player_column(primary_key=True),
    Column("tournament", Text, ForeignKey("tournaments.code", ondelete="CASCADE"), primary_key=True),
    player_column("rival"),
    *(required(name, Boolean) for name in ("is_invite", "is_told")),
    Index("tournament_alerts_by_rival", "rival"),
)

# A tournament starts at `first_at_ms`, and again after each `every_ms`. The operator's have no organiser, and
# their titles are their keys.
schedules = SCHEMA.table(
    "tournament_schedules",
    Column("key", Text, primary_key=True),
    required("options", Json(TournamentOptions)),
    *_numbers("first_at_ms", "every_ms"),
    Column("organiser", Text, ForeignKey("players.id", ondelete="CASCADE"), index=True),
)
