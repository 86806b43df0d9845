"""How fast the terminal client is, as the real command in a pseudo-terminal.

Run it as `python -m bench.terminal`.
"""

import argparse
import asyncio
import os
import re
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from bench.load.rig import cpu_s_with_children
from impatience_client import connect
from tests.processes import Server
from tests.racing import game
from tests.terminal.console import Console
from tests.terminal.slow_link import SlowLink
from tests.terminal.typing_moves import keys_for

STARTS = 9
KEY_GAP_S = 0.1


def report(what, samples_s):
    ordered = sorted(1000 * sample for sample in samples_s)
    worst = ordered[int(0.95 * len(ordered))]
    print(f"{what:48} median {statistics.median(ordered):5.0f} ms   95th {worst:5.0f} ms   n={len(ordered)}")


def shown_after(console, pattern, since):
    """When the bytes that complete `pattern` arrived. The time that pyte takes over them is not counted."""
    while not re.search(pattern, console.text):
        assert console.read(30), console.text
    return console.read_at - since


def starts(home, pythons):
    """Each start is on a new install. The first only warms the machine's caches."""
    samples = defaultdict(list)
    for number in range(1 + STARTS):
        for place, (whose, python) in enumerate(pythons.items()):
            began = time.monotonic()
            console = Console(home / f"start-{number}-{place}", "play", python=python)
            for screen, pattern in ("first screen", r"\w"), ("countdown", "build down"):
                samples[f"{whose}`play` to the {screen}"].append(shown_after(console, pattern, began))
            samples[f"{whose}CPU of the terminal and its server"].append(cpu_s_with_children(console.process))
            console.process.terminate()
            console.wait_for_exit()
            console.close()
    for what, times_s in samples.items():
        report(what, times_s[1:])


def keys(home, size):
    console = Console(home, "play", "--practice", "--seed", "bench", size=size)
    console.wait_for("home 0/52")
    picks, draws = [], []

    def timed(key, pattern):
        while console.read(0.037):
            pass
        began = time.monotonic()
        console.type(key)
        return shown_after(console, pattern, began)

    for _ in range(3):
        for left in range(23, 0, -1):
            picks.append(timed("3", "▲3▲"))
            draws.append(timed("d", rf"· {left} ·"))
        console.type("o")
        timed("y", "· 24 ·")
    console.process.terminate()
    console.wait_for_exit()
    console.close()
    report(f"key to a card picked up, {size[0]}×{size[1]}", picks)
    report(f"key to a stored move on screen, {size[0]}×{size[1]}", draws)


async def typed_game(home, server, variant, round_trip_s):
    """At ten keys a second, from the first until a rival on loopback sees all 52 home."""
    seed, moves = game("won", variant)
    async with connect(server.url) as rival, SlowLink(server.port, round_trip_s) as link:
        typed = "".join(await keys_for(rival, variant, seed, moves))
        room = await rival.create(variant=variant, seed=seed, countdown_s=0)
        await room.ready()
        console = Console(home / f"{variant}-{round_trip_s}", "join", room.code, "--server", link.url)
        await asyncio.to_thread(console.wait_for, "when you are ready")
        console.type("\r")
        await asyncio.to_thread(console.wait_for, "home 0/52")
        began = time.monotonic()
        for index, key in enumerate(typed):
            await asyncio.sleep(began + index * KEY_GAP_S - time.monotonic())
            console.type(key)
            while console.read(0):
                pass
        await room.until(lambda: 52 in room.progress.values())
        elapsed_s = time.monotonic() - began
        console.close()
    print(f"{variant}, {len(moves)} moves, {round_trip_s * 1000:3.0f} ms round trip: {elapsed_s:.2f} s")


def main():
    parser = argparse.ArgumentParser("python -m bench.terminal", description=__doc__)
    parser.add_argument("--starts", action="store_true", help="time nothing else")
    parser.add_argument("--against", metavar="PYTHON", help="another checkout's, whose starts take turns")
    options = parser.parse_args()
    print(f"load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        # An installed package has its bytecode, which a first run writes here.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = str(home / "bytecode")
        starts(home, {"": sys.executable} | ({"other: ": options.against} if options.against else {}))
        if options.starts:
            return
        for size in (80, 24), (160, 50):
            keys(home / f"keys-{size[0]}", size)
        server = Server(home / "log", "--data-dir", home / "server")
        try:
            for variant in "munger", "aunt-mary":
                for round_trip_s in 0, 0.2:
                    asyncio.run(typed_game(home, server, variant, round_trip_s))
        finally:
            server.stop()


if __name__ == "__main__":
    main()
