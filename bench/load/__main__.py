"""Measures the server beside its peers, on Linux with two cores. docs/performance.md has the method."""

import argparse
import gc
import os
import resource
from functools import partial
from statistics import median

import uvloop

from bench.load import runs
from bench.load.lookups import looked_up
from bench.load.rig import GENERATOR_CORE, install_colyseus

# Each ratio: its loads, its figure, and its target.
RATIOS = [
    ("steady", "steady-colyseus", "µs", "at most 1.3"),
    ("steady", "steady-floor", "µs", "about 2"),
    ("saturation", "saturation-floor", "moves/s", "at least 0.5"),
    ("crowd", "steady", "µs", "at most 1.3"),
    ("two-nodes", "steady", "µs", "at most 1.6"),
]


def loads(scale):
    """Each load, and whether it is run once only. `scale` shrinks them for a smoke run."""

    def size(full):
        return max(int(full * scale), 1)

    seconds = max(10 * scale, 0.5)
    steady = partial(runs.paced, rooms=size(250), rate=size(2000), seconds=seconds)
    saturated = partial(runs.saturated, rooms=size(250), seconds=seconds / 2)
    return {
        "steady": (partial(steady, "redis"), False),
        "steady-floor": (partial(steady, "floor"), False),
        "steady-colyseus": (partial(steady, "colyseus"), False),
        "steady-sqlite": (partial(steady, "sqlite"), False),
        "two-nodes": (partial(steady, "redis", nodes=2), False),
        "crowd": (partial(steady, "redis", rooms=size(2500)), False),
        "saturation": (partial(saturated, "redis"), False),
        "saturation-floor": (partial(saturated, "floor"), False),
        "spectators": (partial(runs.watched, spectators=size(2000), seconds=seconds), False),
        "few-spectators": (partial(runs.watched, spectators=2, seconds=seconds / 2), False),
        "idle": (partial(runs.paced, "redis", rooms=1, rate=20, seconds=seconds / 2), False),
        "endurance": (partial(runs.enduring, races=size(20_000) // 10 * 10, at_once=size(100)), True),
        **{
            f"lookups-{kind}-{count}": (partial(looked_up, kind, players=size(count), times=size(50)), True)
            for kind in ("redis", "sqlite")
            for count in (10_000, 100_000)
        },
    }


def show(label, figures):
    print(f"{label:24}", "  ".join(f"{name} {value:,.1f}" for name, value in figures.items()), flush=True)


def main():
    parser = argparse.ArgumentParser("python -m bench.load", description=__doc__)
    parser.add_argument("only", nargs="*", metavar="LOAD", help=f"of: {', '.join(loads(1))} (default: all)")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument(
        "--smoke", action="store_true", help="tiny loads, once, without Colyseus: no measurement"
    )
    parser.add_argument("--no-colyseus", action="store_true")
    options = parser.parse_args()
    chosen = loads(0.004 if options.smoke else 1)
    if unknown := set(options.only) - chosen.keys():
        parser.error(f"no such load: {', '.join(unknown)}")
    chosen = {name: load for name, load in chosen.items() if name in options.only or not options.only}
    if options.smoke or options.no_colyseus:
        chosen.pop("steady-colyseus", None)
    if "steady-colyseus" in chosen:
        install_colyseus()
    os.sched_setaffinity(0, {GENERATOR_CORE})
    resource.setrlimit(resource.RLIMIT_NOFILE, [resource.getrlimit(resource.RLIMIT_NOFILE)[1]] * 2)
    gc.disable()  # the generator's pauses would be counted as the server's

    results = {name: [] for name in chosen}
    for run in range(1 if options.smoke else options.runs):  # loads take turns, so that drift hits all alike
        for name, (load, once) in chosen.items():
            if not (once and run):
                results[name].append(uvloop.run(load()))
                show(f"{name} #{run + 1}", results[name][-1])
                gc.collect()

    print("\nMedians. Every answered move was found in the store.")
    medians = {
        name: {key: median(r[key] for r in found) for key in found[0]} for name, found in results.items()
    }
    for name, figures in medians.items():
        show(name, figures)
    for ours, other, figure, target in RATIOS:
        if ours in medians and other in medians and medians[other][figure]:
            print(
                f"{ours} / {other}, {figure}: {medians[ours][figure] / medians[other][figure]:.2f} ({target})"
            )


main()
