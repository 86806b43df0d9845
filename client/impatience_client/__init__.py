"""The Python API of Impatience. The names here, and nothing deeper, are public."""

from impatience_client.connection import Disconnected
from impatience_client.player import Player, connect
from impatience_client.room import Room
from impatience_client.tournament import Tournament
from impatience_protocol.boards import BoardView
from impatience_protocol.errors import Refused
from impatience_protocol.invites import parse_invite
from impatience_protocol.replay import dump_replay, load_replay

__all__ = [
    "BoardView",
    "Disconnected",
    "Player",
    "Refused",
    "Room",
    "Tournament",
    "connect",
    "dump_replay",
    "load_replay",
    "parse_invite",
]
