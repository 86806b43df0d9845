"""The replay file: a finished race as JSON."""

import json
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct, field

from impatience_protocol.errors import Code, Refused
from impatience_protocol.text import plain
from impatience_protocol.views import Kind, Status

FORMAT = "impatience-replay"
VERSION = 1
MAX_BYTES = 8_000_000


class Run(Struct, omit_defaults=True):
    """One racer's steps (moves, `undo` and `retry`), and when each was taken."""

    name: str
    kind: Kind
    moves: list[str]
    times_ms: list[Annotated[int, Meta(ge=0, le=10**9)]]
    player: str | None = None


class Placing(Struct):
    seat: int
    name: str
    place: int
    home: int
    home_ms: int
    status: Status
    credit_ms: int = 0


class Replay(Struct, kw_only=True):
    """A racer's seat is their index in `racers`. Standings run best first.

    The first `lead_in` moves of each run were given, as when a lost game is tried again from part-way.
    The runs in the `voided` seats count for nothing. Standings stay as they were raced.
    """

    format: str = FORMAT
    version: int = VERSION
    race: str
    variant: str
    seed: str
    commitment: str
    undo: bool
    retries: bool
    started_at_ms: int
    racers: Annotated[list[Run], Meta(min_length=1, max_length=32)]
    standings: list[Placing]
    lead_in: int = 0
    voided: list[int] = field(default_factory=list)


def dump_replay(replay: Replay) -> bytes:
    return msgspec.json.encode(replay) + b"\n"


def load_replay(path: Path | str) -> Replay:
    """Reads a replay file, which is JSON in UTF-8 or UTF-16. Raises Refused if it cannot."""
    name = plain(str(path))
    try:
        with open(path, "rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise Refused(Code.NOT_FOUND, f"Cannot read {name}: {error.strerror}.") from None
    try:
        return _parse(data)
    except ValueError as error:
        raise Refused(Code.MALFORMED, f"{name} {plain(str(error))}") from None


def _parse(data: bytes) -> Replay:
    if len(data) > MAX_BYTES:
        raise ValueError("is too large to be a replay.")
    if not data.strip():
        raise ValueError("is empty.")
    try:
        document: Any = json.loads(data)
    except UnicodeDecodeError:
        raise ValueError("is not an Impatience replay: it is not UTF-8 text.") from None
    except (ValueError, RecursionError) as error:
        if FORMAT.encode() in data:
            raise ValueError(f"is a replay that is cut short or damaged: {error}.") from None
        raise ValueError("is not an Impatience replay: it is not JSON.") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise ValueError("is not an Impatience replay.")
    version = document.get("version")
    if isinstance(version, int) and version > VERSION:
        raise ValueError(f"is a replay of version {version}. Update Impatience, which reads up to {VERSION}.")
    if version != VERSION:
        raise ValueError("is a damaged replay: it has no valid version.")
    try:
        # Encoding it again refuses half a surrogate pair, which `json` lets through.
        replay = msgspec.json.decode(msgspec.json.encode(document), type=Replay)
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        raise ValueError(f"is a damaged replay: {error}.") from None
    if any(len(run.moves) != len(run.times_ms) for run in replay.racers):
        raise ValueError("is a damaged replay: a racer's moves and times differ in number.")
    if sorted(placing.seat for placing in replay.standings) != list(range(len(replay.racers))):
        raise ValueError("is a damaged replay: its standings do not list each racer once.")
    return replay
