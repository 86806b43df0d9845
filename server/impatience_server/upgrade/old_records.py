"""The records of formats 1 and 2, with only the fields that are still needed."""

from typing import Annotated, Any

from msgspec import Meta, Struct, field

from impatience_protocol.moderation import Action, Report
from impatience_protocol.replay import Replay
from impatience_server.records import race_record, ratings


class Device(Struct):
    id: str
    token_hash: str
    added_day: int
    seen_day: int
    name: str = ""
    next_token_hash: str | None = None


class Player(Struct, tag="player"):
    """Format 1 had no devices, and kept the one token here."""

    id: str
    name: str
    token_hash: str
    seen_day: int
    next_token_hash: str | None = None
    claimed: bool = False
    program: bool = False
    banned: bool = False
    kept: bool = False
    deleted: bool = False
    devices: list[Device] = field(default_factory=list)
    recovery_hash: str | None = None
    ban_ends_at_ms: int = 2**62
    muted_until_ms: int = 0
    moderator: bool = False
    blocked: list[str] = field(default_factory=list)


class LinkCode(Struct):
    code_hash: str
    expires_at_ms: int
    is_used: bool = False


class Rating(Struct, tag="rating"):
    """As an export had it."""

    variant: str
    player: str
    rating: ratings.Rating


class Share(race_record.Share):
    player: str = ""


class Counted(Struct):
    """What a race did to the ratings. It was stored with them, a step before the race itself."""

    shares: dict[int, Share]
    void: bool = False


class Race(Struct, tag="race"):
    replay: Replay
    players: list[str | None]
    ended_at_ms: int
    winner: int | None = None
    public: bool = False
    fair: bool = False
    outage_ms: int = 0
    rated: bool = False
    void: bool = False
    shares: dict[int, Share] = field(default_factory=dict)
    contest: str | None = None
    entered: list[int] = field(default_factory=list)
    commands: list[int] = field(default_factory=list)
    held: list[int] = field(default_factory=list)
    idle: list[int] = field(default_factory=list)
    least_rivals: int = 0

    @property
    def looks_called_off(self) -> bool:
        """That was not stored. It is a public pair that ended at 20 s, with one of them yet to move."""
        has_no_show = len(self.players) == 2 and not all(run.moves for run in self.replay.racers)
        lasted_ms = self.ended_at_ms - self.replay.started_at_ms
        return self.public and has_no_show and lasted_ms in (20_000, 20_000 + self.outage_ms)


class Tournament(Struct, tag="tournament"):
    view: dict[str, Any]
    ended_at_ms: int


class Schedule(Struct):
    options: dict[str, Any]
    first_at_ms: int
    every_ms: int


class Filing(Struct, tag="filing"):
    """A report or a moderator's action, or neither if it was erased."""

    id: str
    report: Report | None = None
    action: Action | None = None


class Key(Struct, tag="record"):
    """An export of format 1 held the live store's own keys and indexes."""

    shelf: Annotated[str, Meta(pattern="^(player|name|race|ratings|daily):")]
    key: str
    value: str


class Ranked(Struct, tag="rank"):
    pass


EXPORT_LINES = {1: Key | Ranked, 2: Player | Rating | Race | Tournament | Filing}
