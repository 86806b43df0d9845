"""Measures the server beside its peers, on Linux with two cores. docs/performance.md has the method."""

import argparse
import gc
import os
import resource
import sys
from functools import partial
from statistics import median

import uvloop

from bench.load import comebacks, crowds, history, lag, runs, visitors
from bench.load.rig import GENERATOR_CORE, install_colyseus
from bench.load.turns import Entrant, by_turns

# Each ratio: its load, two entrants, and the figure.
RATIOS = [
    ("steady", "redis", "colyseus", "µs"),
    ("steady", "redis", "colyseus", "with Redis µs"),
    ("steady", "redis", "floor", "µs"),
    ("steady", "redis", "other", "µs"),
    ("steady", "redis", "other", "with both µs"),
    ("reconnect", "redis", "other", "µs"),
    ("saturation", "redis", "floor", "moves/s"),
    ("cluster", "three", "one", "moves/s"),
    ("cluster", "three", "one", "redis µs"),
    ("crowd", "10,000", "1,000", "µs"),
    ("two-nodes", "two", "one", "µs"),
    ("dealing", "1,000", "40", "node µs a deal"),
]
ONCE = ("endurance", "lookups", "lookups-sqlite", "moving", "lag", "restart")


async def each(cases):
    return {name: await case() for name, case in cases.items()}


def loads(scale, with_colyseus, against=None):
    """Each load gives the figures of its entrants, by name. `scale` shrinks them for a smoke run."""

    def size(full):
        return max(int(full * scale), 1)

    seconds = max(10 * scale, 0.5)
    redis, floor = Entrant("redis", size(250)), Entrant("floor", size(250))
    colyseus = {"colyseus": Entrant("colyseus", size(250))} if with_colyseus else {}
    other = {"other": Entrant("redis", size(250), python=against)} if against else {}
    pythons = {"redis": sys.executable} | ({"other": against} if against else {})
    restart = partial(comebacks.restarted, players=size(100_000), visitors=size(1000))
    paced = partial(by_turns, rate=size(2000), turns=size(15), seconds=seconds / 10)
    audiences = {f"{n:,}": partial(runs.watched, spectators=size(n), seconds=seconds) for n in (2, 2000)}
    endurance = partial(runs.enduring, races=size(5000) // 10 * 10, at_once=size(100))
    lookups = partial(history.looked_up, counts=(size(100_000), size(1_000_000)), times=size(200))
    moving = {f"{n:,}": partial(history.moved, size(n)) for n in (10_000, 100_000)}
    dealing = {f"{n:,}": partial(crowds.dealt, size(n), deals=size(2000)) for n in (40, 1000)}
    idled = partial(visitors.idled, size(1000), 3 * seconds)
    small = partial(visitors.on_a_small_server, size(250), size(2000), size(2000), 3 * seconds)
    masters = {"three": Entrant("cluster", size(250)), "one": redis}
    matches = {f"{n:,}": partial(crowds.matched, 2 * size(n // 2)) for n in (50, 500)}
    return {
        "steady": partial(paced, {"redis": redis, "floor": floor, **colyseus, **other}),
        "sqlite": partial(paced, {"sqlite": Entrant("sqlite", size(250))}),
        "saturation": partial(paced, {"redis": redis, "floor": floor}, rate=None, turns=size(10)),
        "cluster": partial(paced, masters, rate=None, turns=size(10)),
        "small-server": partial(each, {"sqlite": small}),
        "crowd": partial(paced, {"10,000": Entrant("redis", size(2500)), "1,000": redis}),
        "two-nodes": partial(paced, {"two": Entrant("redis", size(250), nodes=2), "one": redis}),
        "idle": partial(paced, {"redis": Entrant("redis", 1)}, rate=20, turns=size(5)),
        "spectators": partial(each, audiences),
        "endurance": partial(each, {"redis": endurance}),
        "reconnect": partial(comebacks.reconnected, pythons, players=size(5000), turns=size(3)),
        "restart": partial(each, {"redis": restart}),
        "lookups": partial(lookups, "redis"),
        "lookups-sqlite": partial(lookups, "sqlite"),
        "moving": partial(each, moving),
        "dealing": partial(each, dealing),
        "matches": partial(each, matches),
        "reviews": partial(crowds.reviewed, size(200), seconds),
        "visitors": partial(each, {"redis": partial(idled, rooms_change=False)}),
        "visitors-busy": partial(each, {"redis": partial(idled, rooms_change=True)}),
        "positions": partial(crowds.disturbed, seconds),
        "lag": partial(lag.raced, think_s=1.5 * scale),
    }


def show(label, figures):
    print(f"{label:26}", "  ".join(f"{name} {value:,.1f}" for name, value in figures.items()), flush=True)


def summarise(results):
    print("\nMedians. Every answered move was found in the store.")
    for load, found in results.items():
        for name, figures in found[0].items():
            show(f"{load}: {name}", {key: median(run[name][key] for run in found) for key in figures})
    for load, ours, other, figure in RATIOS:
        measured = [run for run in results.get(load, ()) if other in run and run[other][figure]]
        if ratios := sorted(run[ours][figure] / run[other][figure] for run in measured):
            spread = f"{median(ratios):.2f}, from {ratios[0]:.2f} to {ratios[-1]:.2f}"
            print(f"{load}: {ours} / {other}, {figure}: {spread}")


def main():
    names = list(loads(1, with_colyseus=False))
    parser = argparse.ArgumentParser("python -m bench.load", description=__doc__)
    parser.add_argument("only", nargs="*", metavar="LOAD", help=f"of: {', '.join(names)} (default: all)")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument(
        "--smoke", action="store_true", help="tiny loads, once, without Colyseus: no measurement"
    )
    parser.add_argument("--no-colyseus", action="store_true")
    parser.add_argument(
        "--against", metavar="PYTHON", help="another checkout's, whose server joins steady and reconnect"
    )
    options = parser.parse_args()
    if unknown := set(options.only) - set(names):
        parser.error(f"no such load: {', '.join(unknown)}")
    results = {name: [] for name in options.only or names}
    with_colyseus = "steady" in results and not (options.smoke or options.no_colyseus)
    if with_colyseus:
        install_colyseus()
    os.sched_setaffinity(0, {GENERATOR_CORE})
    resource.setrlimit(resource.RLIMIT_NOFILE, [resource.getrlimit(resource.RLIMIT_NOFILE)[1]] * 2)
    gc.disable()  # the generator's pauses would be counted as the server's

    known = loads(0.004 if options.smoke else 1, with_colyseus, options.against)
    for run in range(1 if options.smoke else options.runs):
        for load, found in results.items():
            if not (run and load in ONCE):
                found.append(uvloop.run(known[load]()))
                for name, figures in found[-1].items():
                    show(f"{load} #{run + 1}: {name}", figures)
                gc.collect()
    summarise(results)


main()
