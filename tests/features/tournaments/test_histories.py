"""Seeded histories, in which anything may happen at any moment. The rules are checked after every step."""

from collections import Counter, defaultdict
from copy import deepcopy
from random import Random

import pytest

from impatience_server.features.tournaments import life, sheets
from impatience_server.features.tournaments.formats import rounds
from tests.features.tournaments.paper import Evening

SEEDS = 150
PLAYERS = [str(number) for number in range(9)]


class History:
    """It keeps its own account of the calls, so that the checks need none of the tournament's."""

    def __init__(self, format, seed):
        self.random = random = Random(seed)
        self.evening = Evening(
            random.randint(2, 6),
            random.sample(range(1000, 2000), 6),
            starts=False,
            format=format,
            rounds=random.randint(1, 4),
            cut=random.choice([0, 1, 1, 3]),
            best_of=random.choice([1, 3]),
            minutes=0.3,
            break_s=random.choice([0, 1]),
        )
        self.cup = self.evening.cup
        self.pending = []  # calls whose races are on
        self.rounds = {}  # by room
        self.called = defaultdict(list)  # rooms, by player
        self.seen = Counter()

    def step(self, *, is_calm=False):
        random, evening = self.random, self.evening
        self.pending = [call for call in self.pending if self._is_on(call.room)]
        if not is_calm and random.random() < 0.4:
            return self._meddle(random.choice(PLAYERS))
        if self.cup.status in ("open", "paused"):
            evening.run("start" if self.cup.status == "open" else "resume")
        if self.pending and random.random() < 0.7:
            return self._race(self.pending.pop(random.randrange(len(self.pending))))
        evening.wait(1000)
        for call in evening.call():
            assert all(self.cup.by_player[player].is_in for player in call.players)
            assert not any(set(call.players) & set(other.players) for other in self.pending)
            self.pending.append(call)
            self.rounds[call.room] = self.cup.round
            for player in call.players:
                self.called[player].append(call.room)

    def _is_on(self, room):
        return room in self.cup.matches and self.cup.matches[room].is_on

    def _race(self, call):
        random = self.random
        came = [player for player in call.players if player in self.cup.by_player and random.random() < 0.85]
        runs = {player: (random.choice([0, 3, 3, 20, 52]), random.choice([500, 900])) for player in came}
        self.evening.record(call, runs, held=[player for player in came if random.random() < 0.05])

    def _meddle(self, player):
        random, evening, entrant = self.random, self.evening, self.cup.by_player.get(player)
        what = random.choice(
            [
                "enter",
                "enter",
                "leave",
                "remove",
                "readmit",
                "pause",
                "ban",
                "void",
                "release",
                "away",
                "lose",
            ]
        )
        before = {line.name: line.points for line in evening.view.standings}
        if what in ("enter", "leave"):
            getattr(evening, what)(player)
        elif what in ("remove", "readmit", "pause"):
            evening.run(what, player)
        elif what == "ban" and entrant:
            entrant.account = entrant.account._replace(is_banned=not entrant.is_banned)
            evening.wait(0)
        elif what in ("void", "release"):
            for race in [race for race in evening.races.values() if player in race.players]:
                seat = race.players.index(player)
                race.voided += [seat] if what == "void" else []
                race.held = [other for other in race.held if other != seat or what == "void"]
                evening.amend(race)
        elif what == "away":
            evening.present ^= {player}
        elif what == "lose" and self.pending:
            evening.do(life.lose, random.choice(self.pending).room)
        if what in ("remove", "void", "ban"):
            for line in evening.view.standings:
                assert line.name == player or line.points >= before.get(line.name, 0), (
                    "an honest player lost by it"
                )

    def scored(self):
        """The record of each race that has been scored, with the runs in it that count."""
        for match in self.cup.just_scored:
            if race := self.evening.races.get(match.room):
                banned = [self.cup.entrants[number].player for number in match.forfeits]
                struck = {*banned, *(named.player for named in self.evening.view.removed)}
                runs = {
                    placing.name: (placing.home, -placing.home_ms)
                    for placing in race.replay.standings
                    if not (
                        race.called_off or placing.seat in race.held + race.voided or placing.name in struck
                    )
                }
                yield race, runs


def table_from_replays(history):
    """By the manual's rules: each player's points, races, cards home and time."""
    totals, fields = defaultdict(lambda: [0, 0, 0, 0]), defaultdict(list)
    scored = list(history.scored())
    for race, runs in scored:
        fields[history.rounds[race.room]] += [runs.get(player, (0, 0)) for player in race.players]
    for race, runs in scored:
        if race.called_off:
            totals[race.players[0]][0] += 1
        for player, mark in runs.items():
            if history.cup.settings.format == "rounds":
                points = 1 + sum(mark > other for other in fields[history.rounds[race.room]])
            else:
                rival = next((other for name, other in runs.items() if name != player), (-1, 0))
                points = 2 if mark > rival else int(mark == rival and mark[0] > 0)
            totals[player] = [
                a + b for a, b in zip(totals[player], (points, 1, mark[0], -mark[1]), strict=True)
            ]
    return totals


def check_table(history):
    view, totals = history.evening.view, table_from_replays(history)
    placed = [line for line in view.standings if line.races]
    assert [line.place for line in view.standings] == [
        *range(1, len(placed) + 1),
        *[0] * (len(view.standings) - len(placed)),
    ]
    ranks = [(-line.points, -line.home, line.time_ms) for line in placed]
    assert ranks == sorted(ranks)
    for line in view.standings:
        assert history.cup.by_player[line.player].is_listed
        assert [line.races, line.home, line.time_ms] == totals[line.name][1:]
        if view.settings.format != "knockout":
            assert line.points == totals[line.name][0]
    if "has won" in view.text:
        history.seen["title"] += 1
        assert view.text == f"{placed[0].name} has won."
    assert view.share == sheets.as_text(view, None)


def check_bracket(history):
    """Whoever is in a stage came from the tie before it, and has a point for each earlier stage."""
    view = history.evening.view
    points = {line.player: line.points for line in view.standings}
    for round, (stage, following) in enumerate(zip(view.bracket, view.bracket[1:], strict=False), 1):
        for number, tie in enumerate(stage.ties):
            through = None if tie.winner is None else tie.sides[tie.winner]
            onward = following.ties[number // 2].sides[number % 2]
            assert (through and through.seed) == (onward and onward.seed)
            assert not through or points.get(through.player, round) >= round


def check_cut(history, out_before):
    cup = history.cup
    if cut := [e for e in cup.entrants.values() if e.out_in and e not in out_before]:
        history.seen["cut"] += 1
        scored = {match.room for match in cup.just_scored}
        assert all(scored.intersection(history.called[entrant.player]) for entrant in cut)
        assert len(cut) <= cup.settings.cut and len(cup.still_in()) >= 2


@pytest.mark.parametrize("format", ["rounds", "knockout", "arena"])
def test_a_tournament_keeps_its_rules_whatever_happens(format, monkeypatch):
    monkeypatch.setattr(rounds, "MAX_SEATS", 4)
    monkeypatch.setattr(rounds, "HEAT", 3)
    seen = Counter()
    for seed in range(SEEDS):
        print("seed", seed)
        history = History(format, seed)
        for step in range(400):
            if (
                step > 30
                and (history.cup.is_over or not life.has_field(history.cup))
                and history.cup.status not in ("running", "paused")
            ):
                break
            out = [entrant for entrant in history.cup.entrants.values() if entrant.out_in]
            history.step(is_calm=step > 40)
            assert not life.is_due(history.cup, history.evening.at_ms)
            if format == "rounds":
                check_cut(history, out)
            if step % 3 == 0 or history.cup.is_over:
                check_table(history)
                check_bracket(history)
        else:
            pytest.fail("It never ended.")
        counted_afresh = deepcopy(history.evening)
        counted_afresh.cup.needs_recount = True
        counted_afresh.wait(0)
        assert counted_afresh.view == history.evening.view
        seen += history.seen
    assert seen["title"] > SEEDS // 2 and (format != "rounds" or seen["cut"] > SEEDS // 4)
