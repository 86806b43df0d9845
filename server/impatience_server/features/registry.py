"""Every feature. To remove one, remove its folder and its line here. Racing needs only the first two."""

from importlib import import_module

from impatience_server.database.schema import Schema
from impatience_server.features.feature import Feature
from impatience_server.node import Node
from impatience_server.records import tables

FEATURES = (
    "rooms",
    "players",
    "matchmaking",
    "daily",
    "ghosts",
    "replays",
    "news",
    "trials",
    "advice",  # after trials, whose mistakes it adds to a profile
    "practice",
    "ladder",
    "moderation",
    "tournaments",
)


def features() -> dict[str, type[Feature]]:
    """A folder's `feature.py` names its Feature as FEATURE. A room's policy names it by the folder."""
    return {name: import_module(f"{__package__}.{name}.feature").FEATURE for name in FEATURES}


def schemas() -> list[Schema]:
    return [tables.SCHEMA, *(feature.schema for feature in features().values() if feature.schema)]


def install(node: Node) -> None:
    node.features |= {name: feature(node) for name, feature in features().items()}
