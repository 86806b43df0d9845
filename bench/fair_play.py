"""How many simulated fast players, and how many programs, have their runs held.

    python bench/fair_play.py [PLAYERS]

Each plays a real game through the room's own fold. The speeds are assumptions, set beyond what people are
thought to reach: none was measured on a person.
"""

import json
import sys
from collections import Counter
from functools import cache
from pathlib import Path
from random import Random

from impatience_protocol.notation import DRAW, SWEEP
from impatience_protocol.views import Settings
from impatience_server.engine.bots.tempers import next_move
from impatience_server.engine.rules.attempt import Attempt
from impatience_server.engine.rules.board import deal
from impatience_server.engine.rules.variants import VARIANTS
from impatience_server.limits import Limits
from impatience_server.room import events
from impatience_server.room.credit import lag_allowed_ms, turned
from impatience_server.room.policy import Policy
from impatience_server.room.race import Race

KINDS = "types ahead", "draws in bursts", "sweeps", "bad link", "outage"
KEY_MS = 60, 120  # a player's usual time between keys. A draw takes one key, and a move two.
LOOK_MS = 150, 250  # to see a turned card and choose
FIRST_LOOK_MS = 300, 1500
REPEAT_MS = 30  # of a key that is held down
BLIND = 0.5  # how often one who types ahead does not look at a turned card, and is right

GAMES = Path(__file__).parents[1] / "tests" / "engine" / "vectors" / "games.json"


@cache
def games(count):
    """The known wins, and the sharp bot's blind play of other deals: a variant, a seed and its moves."""
    known = [game for game in json.loads(GAMES.read_text()) if game["status"] == "won"]
    found = [(game["variant"], game["seed"], tuple(game["moves"].split())) for game in known]
    for number in range(count):
        variant, seed, moves = list(VARIANTS.values())[number % len(VARIANTS)], f"pace-{number}", []
        board = deal(variant, seed)
        while len(moves) < 300 and (move := next_move(variant, board.view(), "sharp", seed)):
            moves.append(move)
            board = board.after(move)
        found.append((variant.id, seed, tuple(moves)))
    return found


@cache
def commands_of(game, sweeps=False, draws_first=False):
    """Each command's steps, and the cards that it turns."""
    variant, seed, moves = game
    attempt, commands = Attempt(deal(VARIANTS[variant], seed), undo=False, retries=False), []
    if draws_first:  # the whole stock at once, and then whatever can be played
        moves = [DRAW] * len(attempt.board.stock)
    moves = iter(moves)
    while sum(attempt.board.home) < 52 and len(commands) < 300:
        view = attempt.board.view()
        move = SWEEP if sweeps and view.sweep_wins else next(moves, None)
        if not (move := move or (draws_first and next_move(VARIANTS[variant], view, "sharp", seed))):
            break
        steps = attempt.steps_for(move)
        commands.append((steps, tuple(turned(attempt.board, steps))))
        for step in steps:
            attempt.take(step)
    return commands


def person(rng, kind, commands):
    """When each command is sent."""
    key_ms, look_ms = rng.uniform(*KEY_MS), rng.uniform(*LOOK_MS)
    at_ms, last, must_look = rng.uniform(*FIRST_LOOK_MS), None, False
    for steps, cards in commands:
        is_held_down = kind == "draws in bursts" and steps == last == [DRAW]
        is_blind = is_held_down or (kind == "types ahead" and rng.random() < BLIND)
        keys = 1 if steps == [DRAW] or len(steps) > 1 else 2
        taken_ms = keys * key_ms + look_ms * (must_look and not is_blind)
        at_ms += REPEAT_MS if is_held_down else taken_ms * rng.lognormvariate(0, 0.25)
        last, must_look = steps, bool(cards)
        yield at_ms


def raced(game, commands, sent_ms, stall=(0, 0), is_outage=False, round_trip_ms=0):
    """What is sent during the stall arrives at its end."""
    variant, seed, _ = game
    policy = Policy(least_pace_ms=Limits().least_pace_ms)
    lobby = events.Lobby(
        "", "", Settings(variant, countdown_s=0), [events.Member("p", "p", "person")], policy
    )
    race = Race(events.Deal("", seed), lobby, 0)
    race.pass_time(0)
    for (steps, cards), at_ms in zip(commands, sent_ms, strict=False):
        if at_ms >= stall[0]:
            at_ms = max(at_ms, stall[1])
            if is_outage and not race.outage_ms:
                race.excuse(int(stall[1] - stall[0]))
        moved = events.Moved(0, steps, lag_ms=lag_allowed_ms(round_trip_ms), turned=cards)
        race.apply(moved, int(at_ms))
    return race


def verdict(race):
    racer = race.racers[0]
    return "held" if race.is_held(racer) else "flagged" if race.is_doubtful(racer) else "passed"


def people(count, deals, seed=0):
    """Verdicts by kind. A third of the players give up part of the way."""
    rng, verdicts = Random(seed), {kind: Counter() for kind in KINDS}
    for number in range(count):
        kind, game = KINDS[number % len(KINDS)], rng.choice(games(deals))
        commands = commands_of(game, kind == "sweeps", kind == "draws in bursts" and rng.random() < 0.5)
        if rng.random() < 1 / 3:
            commands = commands[: rng.randint(30, 60)]
        begins_ms = rng.choice([0, rng.uniform(0, 10_000)])
        stall = (begins_ms, begins_ms + rng.uniform(3000, 30_000)) if kind in KINDS[3:] else (0, 0)
        sent_ms = person(rng, kind, commands)
        race = raced(game, commands, sent_ms, stall, kind == "outage", rng.choice([0, 80, 250]))
        verdicts[kind][verdict(race)] += 1
    return verdicts


def programs(deals, pace_ms=100):
    """Verdicts on every win, with and without a last sweep, and with and without faked lag."""
    verdicts = Counter()
    for game in games(deals):
        for sweeps, round_trip_ms in (False, 0), (True, 0), (False, 250), (True, 250):
            sent_ms = range(pace_ms, 10**6, pace_ms)
            race = raced(game, commands_of(game, sweeps), sent_ms, round_trip_ms=round_trip_ms)
            if race.racers[0].status == "won":
                verdicts[verdict(race)] += 1
    return verdicts


if __name__ == "__main__":
    for kind, verdicts in people(int(sys.argv[1]) if sys.argv[1:] else 10_000, deals=200).items():
        print(f"simulated player, {kind}: {dict(verdicts)}")
    print(f"programs that win at 100 ms a move: {dict(programs(deals=200))}")
