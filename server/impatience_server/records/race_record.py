"""A finished race, as recorded. This is a stored format: add to it, and change nothing that is there."""

import msgspec
from msgspec import Struct, field

from impatience_protocol.moderation import Pace
from impatience_protocol.replay import Replay
from impatience_protocol.views import RatingChange, Result
from impatience_server.room.policy import TIME_TRIAL
from impatience_server.room.race import Race


class Share(Struct, omit_defaults=True):
    """What one race did to one player's rating, so that it can be taken back."""

    change: RatingChange
    mu: float
    sigma: float
    won: bool
    walkover: bool = False
    new_rival: str = ""  # the mark that it added


class RaceRecord(Struct, omit_defaults=True):
    """Lists of numbers are of seats."""

    replay: Replay
    players: list[str | None]  # by seat: None for a bot, a ghost or someone who has been erased
    ended_at_ms: int
    mode: str = "friendly"
    room: str = ""
    part_of: str | None = None
    ghosts: dict[int, str] = field(default_factory=dict)  # by seat: the player whose run it was
    winner: int | None = None
    public: bool = False
    fair: bool = False  # it had a rival or was a time trial, with a secret deal and no house rules
    timed: bool = True  # if it was fair, it may set a best time
    outage_ms: int = 0
    rated: bool = False
    called_off: bool = False
    was_lost: bool = False  # it was called off because the live store lost moves
    quitter: int | None = None  # who loses a rated race that was called off
    least_rivals: int = 0
    shares: dict[int, Share] = field(default_factory=dict)  # by seat
    sealed_deal: str | None = None
    entered: list[int] = field(default_factory=list)  # those whose try at the sealed deal this was
    commands: list[int] = field(default_factory=list)  # how many each seat gave, in a race that was judged
    held: list[int] = field(default_factory=list)
    doubtful: list[int] = field(default_factory=list)  # near the pace that is held
    idle: list[int] = field(default_factory=list)  # those who barely played
    voided: list[int] = field(default_factory=list)
    disqualified: list[int] = field(default_factory=list)  # voided for their own doing, and placed last
    earlier: dict[int, str] = field(default_factory=dict)  # by seat: the race in which that run was made
    superseded_by: str | None = None  # the race that took this one's run in, and counts in its place
    result: Result | None = None  # as its room showed it, for a room that a rollback revives

    @classmethod
    def of(cls, race: Race, now_ms: int) -> "RaceRecord":
        result, settings, policy, quitter = race.result(), race.settings, race.policy, race.forfeit()
        members = [racer.member for racer in race.racers]
        # Solo practice allows hints, and a host may stop a race as soon as they lead.
        is_unfair = settings.known_deal or settings.undo or settings.retries or race.was_stopped
        return cls(
            race.replay(),
            [None if member.is_played_by_server else member.player for member in members],
            min(race.ended_at_ms, now_ms),  # bots left alone run ahead of time
            mode=race.mode,
            room=race.room,
            part_of=policy.part_of,
            ghosts={
                seat: m.ghost.run.player for seat, m in enumerate(members) if m.ghost and m.ghost.run.player
            },
            winner=None if race.earlier else result.winner,
            public=settings.public or policy.shown,
            fair=(len(members) > 1 or race.mode == TIME_TRIAL) and not is_unfair,
            timed=race.sets_best_times,
            outage_ms=result.outage_ms,
            rated=(result.rated and not race.earlier) or quitter is not None,
            called_off=race.called_off,
            was_lost=race.was_lost,
            quitter=quitter.seat if quitter else None,
            least_rivals=policy.least_rivals,
            sealed_deal=race.deal.contest,
            entered=list(range(len(members))) if race.deal.contest and not race.deal.is_practice else [],
            commands=[racer.n for racer in race.racers if policy.least_pace_ms],
            held=[standing.seat for standing in result.standings if standing.held],
            doubtful=[racer.seat for racer in race.racers if race.is_doubtful(racer)],
            idle=race.idle_seats(),
            result=result,
        )

    @property
    def id(self) -> str:
        return self.replay.race

    def copy(self) -> "RaceRecord":
        return msgspec.json.decode(msgspec.json.encode(self), type=RaceRecord)

    def pace(self, seat: int) -> Pace:
        run = self.replay.racers[seat]
        credit_ms = next(placing.credit_ms for placing in self.replay.standings if placing.seat == seat)
        commands = self.commands[seat] if self.commands else len(run.moves)
        return Pace(commands, max(run.times_ms, default=0) + credit_ms + self.outage_ms)

    def set_names(self, names: list[str]) -> None:
        for run, name in zip(self.replay.racers, names, strict=True):
            run.name = name
        for placing in self.replay.standings:
            placing.name = names[placing.seat]

    def public_replay(self) -> Replay:
        for run, player in zip(self.replay.racers, self.players, strict=True):
            run.player = player
        self.replay.voided = self.voided
        return self.replay
