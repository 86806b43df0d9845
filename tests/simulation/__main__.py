"""python -m tests.simulation FIRST [LAST]: runs those seeds. One seed alone prints all that happens."""

import argparse
import gc
import sys
import time
from collections import Counter

from tests.simulation.world import simulate


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.simulation", description=__doc__)
    parser.add_argument("first", type=int)
    parser.add_argument("last", type=int, nargs="?")
    arguments = parser.parse_args()
    if arguments.last is None:
        print("passed, with digest", simulate(arguments.first, tracing=True).digest.hexdigest())
        return 0
    seeds, failed, seen = range(arguments.first, arguments.last + 1), 0, Counter()
    gc.freeze()
    gc.set_threshold(50_000)
    for seed in seeds:
        try:
            seen += simulate(seed).seen
        except Exception as failure:
            failed += 1
            print(f"seed {seed}: {failure!r:.300}", flush=True)
        if seed % 250 == 0:
            print(f"at seed {seed}, after {time.process_time():.0f} s of CPU", file=sys.stderr)
    print(", ".join(f"{name} {count}" for name, count in sorted(seen.items())))
    print(f"{len(seeds)} seeds, {failed} failed, {time.process_time():.0f} s of CPU")
    return int(failed > 0)


sys.exit(main())
