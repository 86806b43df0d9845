"""The Lua scripts, and the names of what they keep. A room or a bucket is one hash tag, and so one slot."""

import hashlib
from collections.abc import Sequence
from functools import lru_cache
from importlib.resources import files
from string import Template
from typing import Any

from impatience_server.live.store.contract import DESERTED_TTL_MS, LOG_TTL_MS

NODE_CHANNEL = "impatience:node:"

Command = tuple[Any, ...]

_CONSTANTS = {"NODE_CHANNEL": NODE_CHANNEL, "LOG_TTL_MS": LOG_TTL_MS, "DESERTED_TTL_MS": DESERTED_TTL_MS}
_SOURCES: dict[str, str] = {}


class Script:
    def __init__(self, *names: str, when_full: bool = False) -> None:
        source = "".join(files(__package__).joinpath("lua", f"{name}.lua").read_text() for name in names)
        source = Template(source).substitute(_CONSTANTS)
        source = f"#!lua flags=allow-oom\n{source}" if when_full else source
        self._sha = hashlib.sha1(source.encode(), usedforsecurity=False).hexdigest()
        _SOURCES[self._sha] = source

    def __call__(self, keys: Sequence[str], *arguments: Any) -> Command:
        return "EVALSHA", self._sha, len(keys), *keys, *arguments

    def is_run_by(self, command: Command) -> bool:
        return command[:2] == ("EVALSHA", self._sha)


def with_source(command: Command) -> Command:
    """The same call, for a Redis that does not have the script."""
    return "EVAL", _SOURCES[command[1]], *command[2:]


APPEND, ANNOUNCE = Script("pulse", "append"), Script("pulse", "announce")
READ, DROP, REWRITE, COMMIT, EPOCH = map(Script, ("read", "drop", "rewrite", "commit", "epoch"))
COMMIT_WHEN_FULL, FENCE = Script("commit", when_full=True), Script("fence", when_full=True)


def bucket_key(bucket: str, key: str) -> str:
    return f"impatience:{{{bucket}}}:{key}"


@lru_cache(maxsize=16_384)
def room_keys(room: str) -> tuple[str, str]:
    return f"impatience:log:{{{room}}}:heads", f"impatience:log:{{{room}}}:events"


def pulse_key(number: int) -> str:
    return f"impatience:pulse:{{{number}}}"


def replicas_key(pulse: str) -> str:
    """Where the master that keeps this pulse keeps its count of replicas."""
    return f"{pulse}:replicas"
