"""Recorded matches on a database alone, with a clock of the caller's own."""

from random import Random

import sqlalchemy
from msgspec.structs import replace

from impatience_protocol.views import Settings
from impatience_server.database.migrations import migrate
from impatience_server.database.transaction import Transaction
from impatience_server.features.matchmaking import recordings
from impatience_server.features.matchmaking.matchmaker import RATED
from impatience_server.features.players.visits import Visit, record_visits
from impatience_server.features.registry import schemas
from impatience_server.limits import Limits
from impatience_server.records import races
from impatience_server.records.events import Sweep
from impatience_server.records.race_record import RaceRecord
from impatience_server.room import events
from impatience_server.room.likeness import Words
from impatience_server.room.race import Race
from tests.racing import game

SEED, WIN = game("won")


class Club:
    """Its one transaction stays open, and `tx.now_ms` is its clock."""

    def __init__(self, url="sqlite://", seed=0):
        self.random, self.limits = Random(seed), Limits()
        self.engine = sqlalchemy.create_engine(url)
        self.tx = Transaction(self.engine.connect(), schemas(), 1_800_000_000_000)
        if self.engine.name == "sqlite":
            self.tx.execute(sqlalchemy.text("PRAGMA foreign_keys = ON"))
        migrate(self.tx)

    def close(self):
        self.tx.connection.close()
        self.engine.dispose()

    def sign_up(self, *names):
        visits = [Visit(f"{self.random.randbytes(8).hex()}.secret", name, is_new=True) for name in names]
        return [made.account for made in record_visits(self.tx, visits, Words())]

    def wait(self, seconds):
        self.tx.now_ms += round(seconds * 1000)
        self.tx.emit(Sweep())

    def deal(self, player, room=None, epoch=""):
        """The player's race, from its countdown. Raises NoDeal if there is none for them."""
        least = {
            name: getattr(self.limits, name) for name in ("least_pace_ms", "least_moves", "least_rivals")
        }
        settings = Settings(seats=1, countdown_s=0, watching="progress")
        members = [events.Member(player.id, player.name, "person")]
        room = room or self.random.randbytes(4).hex()
        lobby = events.Lobby(room, "", settings, members, replace(RATED, first_move_ms=0, **least))
        seeker = recordings.Seeker(player.id, "munger", True, self.limits.rated_per_pair)
        race, draw = self.random.randbytes(10).hex(), self.random.random()
        return Race(recordings.begin(self.tx, seeker, lobby, race, epoch, draw, SEED), lobby, self.tx.now_ms)

    def play(self, race, moves=None, pace_ms=1000):
        """Plays a winning line, or so many of its moves and resigns. Returns the race as recorded."""
        at_ms = race.starts_at_ms
        race.pass_time(at_ms)
        for move in WIN[:moves]:
            at_ms += pace_ms
            race.apply(events.Moved(0, [move]), at_ms)
        if not race.over:
            race.apply(events.Ended(0, "resigned"), at_ms)
        self.tx.now_ms = max(self.tx.now_ms, at_ms)
        return self.record(race)

    def record(self, race):
        return races.record(self.tx, [RaceRecord.of(race, self.tx.now_ms)])[0]

    def race(self, player, *how, **options):
        return self.play(self.deal(player), *how, **options)
