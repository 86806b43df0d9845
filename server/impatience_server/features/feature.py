"""What a feature is: the requests that it answers, and its part in a node's life and in its rooms'."""

from collections.abc import Awaitable, Callable, Mapping
from enum import Enum, auto
from typing import Any, ClassVar, NamedTuple

from impatience_protocol.messages import Answer
from impatience_protocol.news import News
from impatience_protocol.players import Profile
from impatience_protocol.requests import Request
from impatience_server.caller import Caller
from impatience_server.database.schema import Schema
from impatience_server.database.transaction import Transaction
from impatience_server.features.commands import Command
from impatience_server.features.routes import Routes
from impatience_server.node import FeatureHooks, Node


class Turn(Enum):
    """How a request stands to the later ones on its connection."""

    ALONE = auto()  # they wait for its answer
    LOOKUP = auto()  # they go on, so that a slow database holds up no move. It is dropped if its asker goes.
    COMMAND = auto()  # they go on: it is decided in its lane of a room's log, and needs no `answer`


Answerer = Callable[[Caller, Any], Awaitable[Answer]]


class Handler(NamedTuple):
    turn: Turn
    answer: Answerer | None = None


Handlers = Mapping[type[Request], Handler]


class Feature(FeatureHooks):
    schema: ClassVar[Schema | None] = None  # its tables, and its listeners
    commands: ClassVar[tuple[Command, ...]] = ()  # of `impatience-server admin`

    def __init__(self, node: Node) -> None:
        self.node = node

    def handlers(self) -> Handlers:
        return {}

    def routes(self) -> Routes:
        return {}

    def add_to_profile(self, tx: Transaction, profile: Profile, viewer: str) -> None:
        """Fills in the feature's own part. It runs off the event loop."""

    def add_to_news(self, tx: Transaction, news: News) -> None:
        """Fills in the feature's part of the front page's news. It runs off the event loop."""

    def waiting_players(self) -> int:
        """How many of this node's players it has waiting for a race."""
        return 0
