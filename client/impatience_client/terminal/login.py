"""The one server that the terminal is on at a time, and who it is there."""

import asyncio
import platform
from collections.abc import Callable
from contextlib import AsyncExitStack

from impatience_client import Player, Refused, connect
from impatience_client.terminal.hosting import LOCAL, PRIVATE, Hosting, child_server
from impatience_client.terminal.settings import SettingsFile
from impatience_protocol.errors import Code
from impatience_protocol.invites import socket_url

Server = str | Hosting

_DEVICE = f"Terminal on {platform.system().replace('Darwin', 'macOS')}"


class Login:
    """`player` is None until the first connection. A failed move to another server leaves it as it was."""

    def __init__(self, settings: SettingsFile, changed: Callable[[], None]) -> None:
        self.settings = settings
        self.server: Server = PRIVATE
        self.player: Player | None = None
        self.has_guests = False  # whether other people were last seen on a server that this terminal hosts
        self._changed = changed
        self._site: str | None = None
        self._url = ""
        self._child = AsyncExitStack()
        self._connection = AsyncExitStack()
        self._moving = asyncio.Lock()

    @property
    def usual_server(self) -> Server:
        return self.settings.values.server or PRIVATE

    @property
    def race_server(self) -> Server | None:
        """Where this terminal's player was racing when it last closed."""
        racing = self.settings.identity.racing
        return PRIVATE if racing == LOCAL else racing

    @property
    def site(self) -> str:
        """What links to this server start with."""
        return self._site or (self.player.site if self.player else "")

    @property
    def is_private(self) -> bool:
        return self.server == PRIVATE

    @property
    def is_hosting(self) -> bool:
        return isinstance(self.server, Hosting) and not self.is_private

    @property
    def where(self) -> str:
        return "this machine" if self.is_private else self.site.partition("://")[2]

    def with_site(self, text: str) -> str:
        """A line to post, with the way here if others can come."""
        return text if self.is_private else f"{text} {self.site}"

    async def ready(self) -> Player:
        """The player, connected anew if the last connection has ended for good."""
        async with self._moving:
            return await self._go(self.server)

    async def go(
        self, server: Server, *, name: str | None = None, token: str | None = None, code: str | None = None
    ) -> Player:
        """Moves to `server`. Given a `name`, a `token` or a `code` for one, it uses that from now on."""
        async with self._moving:
            return await self._go(
                socket_url(server) if isinstance(server, str) else server, name, token, code
            )

    def note_racing(self, racing: bool) -> None:
        server = (self.server if isinstance(self.server, str) else LOCAL) if racing else None
        if server != self.settings.identity.racing:
            self.settings.change_identity(racing=server)

    async def delete_player(self) -> None:
        await (await self.ready()).delete()
        await self._connection.aclose()
        self.settings.keep_token(_issuer(self.server), None)
        self.settings.change_identity(name=None)

    async def close(self) -> None:
        await self._connection.aclose()
        await self._child.aclose()

    async def _go(
        self, server: Server, name: str | None = None, token: str | None = None, code: str | None = None
    ) -> Player:
        staying = self.player is not None and server == self.server
        if staying and self.player and not (self.player.error or name or token or code):
            return self.player
        async with AsyncExitStack() as child, AsyncExitStack() as connection:
            if staying:
                url = self._url
            elif isinstance(server, Hosting):
                url = await child.enter_async_context(child_server(server))
            else:
                url = server
            player = await self._connect(connection, url, _issuer(server), name, token, code)
            old_connection, self._connection = self._connection, connection.pop_all()
            if not staying:
                old_child, self._child = self._child, child.pop_all()
                child.push_async_exit(old_child)
                self.has_guests = False
            connection.push_async_exit(old_connection)
            self.server, self.player, self._url = server, player, url
            self._site = server.site(url) if isinstance(server, Hosting) else None
            self._follow(player, _issuer(server))
            if name or token or code:
                self.settings.change_identity(name=player.name)
        return player

    async def _connect(
        self,
        stack: AsyncExitStack,
        url: str,
        issuer: str,
        new_name: str | None,
        new_token: str | None,
        code: str | None,
    ) -> Player:
        identity = self.settings.identity
        name = new_name or (None if new_token or code else identity.name)
        token = new_token or (None if code else identity.tokens.get(issuer))
        notices = []
        while True:
            try:
                connection = connect(url, name=name, token=token, code=code, device=_DEVICE)
                player = await stack.enter_async_context(connection)
            except Refused as refusal:
                if refusal.code == Code.BAD_TOKEN and token and not new_token:
                    token = None
                    notices.append("This server no longer knows your token, so you are a new player here.")
                else:
                    raise
            else:
                player.notices.extend(notices)
                return player

    def _follow(self, player: Player, issuer: str) -> None:
        kept = self.settings.identity.tokens.get(issuer)

        def changed() -> None:
            # A replaced token is saved here, before its first use puts an end to the old one.
            nonlocal kept
            if player.token != kept:
                kept = player.token
                self.settings.keep_token(issuer, kept)
            self._changed()

        player.on_change(changed)
        changed()


def _issuer(server: Server) -> str:
    return server.store if isinstance(server, Hosting) else server
