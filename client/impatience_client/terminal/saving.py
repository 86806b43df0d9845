"""Saves a replay beside the player, and never over another file."""

import itertools
import re
from pathlib import Path

from impatience_client import Refused, dump_replay
from impatience_protocol.errors import Code
from impatience_protocol.replay import Replay


def save_replay(replay: Replay) -> Path:
    data = dump_replay(replay)
    stem = "impatience-" + re.sub("[^0-9a-z]", "", replay.race)[:8]  # the id comes from a server or a file
    for number in itertools.count(1):
        path = Path(f"{stem}.json" if number == 1 else f"{stem}-{number}.json")
        try:
            if not path.exists():
                with path.open("xb") as file:
                    file.write(data)
            elif not (path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data):
                continue
        except OSError as error:
            raise Refused(Code.UNAVAILABLE, f"Cannot save {path} in this folder: {error.strerror}.") from None
        break
    return path
