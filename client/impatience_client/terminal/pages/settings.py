"""The form for name, server and looks."""

from typing import get_args

from impatience_client.terminal.hosting import PRIVATE
from impatience_client.terminal.settings import Glyphs
from impatience_client.terminal.ui.form import Form, Pick, Typed
from impatience_client.terminal.ui.page import Shell
from impatience_protocol.invites import socket_url
from impatience_protocol.text import NAME_LENGTH

_THEMES = {
    "felt": "a green card table",
    "night": "dark grey",
    "paper": "light",
    "plain": "no colour at all: the terminal's own ink and ground",
}
_SUITS = {False: "red and black", True: "green clubs count as black, and blue diamonds as red"}


class SettingsPage(Form):
    def __init__(self, app: Shell) -> None:
        values, player = app.login.settings.values, app.login.player
        self._name = player.name if player else ""
        glyphs = {choice: choice for choice in get_args(Glyphs)}
        fields: dict[str, Pick | Typed] = {
            "name": Typed("Name", self._name, "What others see.", blank="a guest", limit=NAME_LENGTH),
            "server": Typed(
                "Server",
                values.server or "",
                "Such as https://host or host:8765. Empty for this machine.",
                blank="this machine",
            ),
            "theme": Pick("Theme", {theme: theme for theme in _THEMES}, values.theme, _THEMES),
            "suits": Pick("Suit colours", {False: "two", True: "four"}, values.four_colours, _SUITS),
            "glyphs": Pick("Characters", glyphs, values.glyphs, "Auto is ASCII unless the locale is UTF-8."),
        }
        super().__init__(app, "Settings", "save", fields)
        self._forced_theme, self._theme = app.forced_theme, values.theme

    def update(self) -> None:
        super().update()
        theme = self.values()["theme"]
        self.app.forced_theme = self._forced_theme if theme == self._theme else theme

    def closed(self) -> None:
        self.app.forced_theme = self._forced_theme

    def submit(self) -> None:
        values = self.values()
        server = socket_url(values["server"]) if values["server"] else None
        self.login.settings.change(
            theme=values["theme"], glyphs=values["glyphs"], four_colours=values["suits"]
        )
        name = values["name"] if values["name"] != self._name else None
        self.app.wait_for("Saving…", self._save(server, name))

    async def _save(self, server: str | None, name: str | None) -> None:
        login = self.login
        if server != login.settings.values.server:
            await login.go(server or PRIVATE, name=name)
            login.settings.change(server=server)
        elif name:
            await login.go(login.server, name=name)
        self.close()
