"""How a run of the terminal begins: it signs in, offers any unfinished race, and runs the command."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from impatience_client import Player, Refused
from impatience_client.terminal.hosting import PRIVATE
from impatience_client.terminal.login import Server
from impatience_client.terminal.pages.home import HomePage
from impatience_client.terminal.pages.resuming import offer_race
from impatience_client.terminal.ui.dialogs import Dialog
from impatience_client.terminal.ui.page import Shell
from impatience_client.terminal.use_cases import UseCases


@dataclass(frozen=True)
class Start:
    """What the command line asked for.

    With no `server`, it is the usual one. With `anywhere`, this machine's will do if that is unreachable.
    With `remember`, the server becomes the usual one.
    """

    server: Server | None
    name: str | None = None
    remember: bool = False
    then: Callable[[UseCases], object] | None = None
    anywhere: bool = False

    def __call__(self, app: Shell, go: UseCases) -> None:
        app.open_page(HomePage(app))
        if self.then:
            app.wait_for("Starting…", self._run(app, go))
        else:
            app.start(self._run(app, go))

    async def _run(self, app: Shell, go: UseCases) -> None:
        def run_command() -> None:
            if self.then:
                go.run_command(self.then)

        try:
            player = await self._sign_in(app)
        except Refused as refusal:
            return app.fail(refusal.message)
        room = None
        if player.racing:
            with suppress(Refused):
                room = await player.join(player.racing)
        if room:
            offer_race(app, player, room, run_command)
        else:
            if app.login.race_server == app.login.server:
                app.login.note_racing(False)
            run_command()

    async def _sign_in(self, app: Shell) -> Player:
        login = app.login
        server = self.server or (login.race_server if self.then is None else None) or login.usual_server
        try:
            player = await login.go(server, name=self.name)
        except Refused as refusal:
            if not self.anywhere or server == PRIVATE:
                raise
            player = await login.go(PRIVATE, name=self.name)
            login.note_racing(False)
            if self.then is None:
                app.open_page(Dialog(app, "No server", f"{refusal.message}\n\nYou can play on this machine."))
            return player
        if self.remember:
            login.settings.change(server=login.server if isinstance(login.server, str) else None)
        return player
