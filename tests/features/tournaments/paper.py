"""A tournament on paper: the feature's pure parts, driven as its storage and its director drive them."""

from typing import NamedTuple

from impatience_protocol.errors import Refused
from impatience_protocol.replay import Placing, Replay
from impatience_protocol.tournaments import RunTournament, TournamentSettings
from impatience_server.features.tournaments import decide, life
from impatience_server.features.tournaments.formats import format_of
from impatience_server.features.tournaments.state import Account, Tournament
from impatience_server.features.tournaments.views import Views
from impatience_server.records.race_record import RaceRecord

HOST = Account("host", "host")


class Called(NamedTuple):
    room: str
    players: list[str]


class Evening:
    """Players are named by their number in the order of entering. `races` holds each room's record."""

    def __init__(self, size, ratings=None, starts=True, **settings):
        settings = TournamentSettings(**{"break_s": 0, **settings})
        self.cup = Tournament("CODE", "WATCH", settings, HOST.player, 0, organiser_account=HOST)
        self.at_ms, self.present, self.races, self._rooms = 1, set(), {}, 0
        for number in range(size):
            self.enter(str(number), ratings[number] if ratings else 1500)
        if starts:
            self.run("start")

    def do(self, act, *arguments):
        """Returns whether it was not refused."""
        cup = self.cup
        cup.loaded_at_ms = self.at_ms
        life.advance(cup, self.at_ms)
        try:
            act(cup, self.at_ms, *arguments)
        except Refused:
            return False
        if cup.needs_recount:
            life.recount(cup, cup.just_scored)
            cup.needs_recount = False
        life.advance(cup, self.at_ms)
        return True

    def wait(self, for_ms):
        self.at_ms += for_ms
        self.do(life.advance)

    def enter(self, player, rating=1500):
        self.present.add(player)
        return self.do(decide.enter, Account(player, player, rating=rating), "CODE")

    def leave(self, player):
        return self.do(decide.leave, Account(player, player))

    def run(self, action, player=None):
        return self.do(decide.run, HOST, RunTournament(0, "CODE", action, player))

    def call(self):
        cup, rules = self.cup, format_of(self.cup)
        present = {entrant.number for player, entrant in cup.by_player.items() if player in self.present}
        groups = rules.groups(present, self.at_ms) if cup.status == "running" else []
        rooms = [(f"r{n}", "", [e.number for e in group]) for n, group in enumerate(groups, self._rooms)]
        self._rooms += len(rooms)
        seed = "seed" if rules.shares_deal and len(groups) > 1 else None
        self.do(life.call, life.Call(cup.round, cup.called, self.at_ms, "", rooms, seed))
        return [
            Called(room, [e.player for e in group]) for (room, *_), group in zip(rooms, groups, strict=True)
        ]

    def race(self, call, home_of, time_ms=1000):
        """Whoever has None does not come."""
        self.record(call, {p: (home_of(p), time_ms) for p in call.players if home_of(p) is not None})

    def record(self, call, runs, held=()):
        """`runs` has the cards home and the time of each player who came."""
        self.at_ms += 1
        if not runs:
            return self.do(life.give_up, call.room)
        self.do(life.gather, call.room, runs)
        placings = [
            Placing(seat, player, 0, home, home_ms if home else 0, "resigned")
            for seat, (player, (home, home_ms)) in enumerate(runs.items())
        ]
        replay = Replay(
            race=call.room, variant="munger", seed="", commitment="", undo=False, retries=False,
            started_at_ms=0, racers=[], standings=placings,
        )  # fmt: skip
        self.races[call.room] = race = RaceRecord(replay, list(runs), self.at_ms, room=call.room)
        race.called_off = len(runs) < 2 and self.cup.settings.format != "rounds"
        race.held = [seat for seat, player in enumerate(runs) if player in held]
        return self.do(life.raced, race)

    def amend(self, race):
        for match in [*self.cup.just_scored, *self.cup.matches.values()]:
            if match.race == race.id:
                match.runs = life.judged(match.runs, race)
        self.cup.needs_recount = True
        self.wait(0)

    def play(self, home_of):
        for call in (calls := self.call()):
            self.race(call, home_of)
        return calls

    @property
    def view(self):
        return Views(self.cup, None).whole

    @property
    def table(self):
        return [(line.name, line.points) for line in self.view.standings]
