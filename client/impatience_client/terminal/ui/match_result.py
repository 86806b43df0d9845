"""The result of a quick match that was decided while the player was elsewhere."""

from functools import partial

from impatience_client import Player
from impatience_client.terminal.ui.dialogs import Dialog
from impatience_client.terminal.ui.page import Key, Shell
from impatience_protocol.text import plain


class MatchResultPage(Dialog):
    """Shows the oldest of the player's results, and takes it."""

    def __init__(self, app: Shell, player: Player) -> None:
        super().__init__(app, "Your match is decided", plain(player.results[0].text))
        self._player = player
        self._run = player.results[0].race

    def opened(self) -> None:
        self.app.act(self._player.next_result)

    def controls(self) -> list[Key]:
        replay = self.then(partial(self.app.go.replay, self._run.race, self._run.seat))
        return [Key("v", "watch the replay", replay), *super().controls()]
