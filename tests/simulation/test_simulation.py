import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from tests.simulation.databases import DATABASE_TROUBLES
from tests.simulation.network import TROUBLES
from tests.simulation.world import simulate

_SEEDS_IN_A_TEST = 100
_MUST_HAPPEN = (
    *TROUBLES, *DATABASE_TROUBLES, "flush", "outage in a race", "lag credit",
    "kill", "restart", "freeze", "drop", "rollback",
    "Moved", "Said", "Left", "Recorded", "illegal_move", "cancelled", "resent", "too late", "rated",
    "queued", "move with the database down", "called off as lost", "daily try", "board behind",
    "power cut", "ban", "deletion", "sign-out", "league try",
)  # fmt: skip


@pytest.mark.parametrize("first", range(1, 301, _SEEDS_IN_A_TEST))
def test_nodes_and_clients_keep_their_promises_under_faults(first):
    seen = Counter()
    for seed in range(first, first + _SEEDS_IN_A_TEST):
        try:
            seen += simulate(seed).seen
        except Exception as failure:
            failure.add_note(f"Replay it with: python -m tests.simulation {seed}")
            raise
    assert [name for name in _MUST_HAPPEN if not seen[name]] == []


def test_a_seed_replays_byte_for_byte_in_another_process():
    seeds = range(1, 9)
    script = "from tests.simulation.world import simulate\n"
    script += f"for seed in {seeds}: print(simulate(seed).digest.hexdigest())"
    elsewhere = subprocess.check_output(
        [sys.executable, "-c", script],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"PYTHONHASHSEED": "1"},
        text=True,
    )
    here = {seed: simulate(seed).digest.hexdigest() for seed in reversed(seeds)}
    assert elsewhere.split() == [here[seed] for seed in seeds]
    assert len(set(here.values())) == len(seeds)
