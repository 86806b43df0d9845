"""Counts the Python calls that a node makes for each move, which do not drift as times do.

`python -m bench.load.calls` runs the `steady` load for a few seconds. The node is this module too, profiled.
"""

import asyncio
import cProfile
import os
import pstats
import runpy
import signal
import sys

from bench.load.racers import Tally, seat_room
from bench.load.rig import Rig
from bench.load.runs import in_batches, pace
from tests.processes import wait_for

ROOMS, SEATS, RATE, SECONDS = 250, 4, 2000, 8


def serve_profiled():
    """Counts from one signal to the next, and leaves the counts in the data folder."""
    profile, path = cProfile.Profile(builtins=False), sys.argv[sys.argv.index("--data-dir") + 1]

    def stop(*_):
        profile.dump_stats(f"{path}/draft")
        os.rename(f"{path}/draft", f"{path}/calls")

    signal.signal(signal.SIGUSR1, lambda *_: profile.enable())
    signal.signal(signal.SIGUSR2, stop)
    runpy.run_module("impatience_server", run_name="__main__")


async def count():
    with Rig("workers", module=__spec__.name) as rig:
        tally, [node] = Tally(), rig.processes
        rooms = await in_batches(seat_room("redis", rig.ports, tally, game, SEATS) for game in range(ROOMS))
        racers = [racer for seat in zip(*rooms, strict=True) for racer in seat]
        await pace(racers, RATE, SECONDS, tally)  # into the middle of their games
        node.send_signal(signal.SIGUSR1)
        await pace(racers, RATE, SECONDS, tally)
        node.send_signal(signal.SIGUSR2)
        wait_for((rig.folder / "calls").exists)
        stats, moves = pstats.Stats(str(rig.folder / "calls")).stats, len(tally.latencies)
    stats = {key: counts for key, counts in stats.items() if key[0] != "~"}  # from 3.12, C is counted too
    each = {f"{os.path.basename(file)}: {name}": 0.0 for file, _, name in stats}
    for (file, _, name), (_, calls, *_) in stats.items():
        each[f"{os.path.basename(file)}: {name}"] += calls / moves
    for name, calls in sorted(each.items(), key=lambda pair: -pair[1]):
        if calls >= 0.1:
            print(f"{calls:6.2f}  {name}")
    print(f"{sum(each.values()):6.1f}  Python calls for a move, over {moves} moves")


if __name__ == "__main__":
    if "serve" in sys.argv:
        serve_profiled()
    else:
        asyncio.run(count())
