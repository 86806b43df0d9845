"""Makes a server in the test's own process say things that only a later version would."""

import copy

from impatience_protocol import messages
from impatience_protocol.players import PlayerView


class Fireworks(messages.Message, tag="fireworks"):
    room: str


def tell(clocked, player, *news):
    """Sends news to each of a player's connections."""
    for caller in clocked.node.connections.of(player):
        for message in news:
            caller.send(message)


def strange_news(view):
    """News of an unknown type, and then the view with unknown values in it."""
    view = copy.deepcopy(view)
    view.settings = type(view.settings)(grade="fiendish", watching="mirror")
    view.members[0].kind = "octopus"
    if view.race:
        view.race.racers[0].kind, view.race.racers[0].status = "octopus", "asleep"
    in_a_new_phase = copy.copy(view)
    in_a_new_phase.phase = "tea"
    return Fireworks(view.code), *(messages.RoomChanged(view.code, one) for one in (in_a_new_phase, view))


def renamed(player, name):
    return messages.YouChanged(PlayerView(player, name, claimed=True, kind="person", moderator=True))
