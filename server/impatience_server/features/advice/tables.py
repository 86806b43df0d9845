"""What the coach keeps."""

from sqlalchemy import BigInteger, Boolean, Column, Double, Index, Integer, LargeBinary, Text

from impatience_server.database.schema import Schema, index_where, required
from impatience_server.database.transaction import Transaction
from impatience_server.live.store.buckets import DAY_MS
from impatience_server.records.events import Sweep
from impatience_server.records.tables import player_column

SCHEMA = Schema("advice")

KEPT_MS = 30 * DAY_MS

# The answer to each job, as JSON, by the hash of the job. It says nothing of who played.
analyses = SCHEMA.table(
    "analyses",
    Column("job", Text, primary_key=True),
    required("answer", LargeBinary),
    required("made_at_ms", BigInteger),
    Index("analyses_by_age", "made_at_ms"),
)

# A racer's own runs that have been reviewed, which may be before their race is recorded.
judged_runs = SCHEMA.table(
    "judged_runs",
    player_column(primary_key=True),
    Column("race", Text, primary_key=True),
    Column("mistakes", Integer),  # null for a time trial that is still to be judged
    index_where("runs_to_judge", "mistakes IS NULL", "race"),
)

# The mistakes of those runs.
puzzles = SCHEMA.table(
    "puzzles",
    player_column(primary_key=True),
    Column("race", Text, primary_key=True),
    Column("number", Integer, primary_key=True),
    required("seat", Integer),
    required("variant", Text),
    required("better", Text),
    required("cost", Double),
    required("solved", Boolean),
    required("due_at_ms", BigInteger),
)


@SCHEMA.on(Sweep)
def _expire(tx: Transaction, _: Sweep) -> None:
    tx.execute(analyses.delete().where(analyses.c.made_at_ms < tx.now_ms - KEPT_MS))
