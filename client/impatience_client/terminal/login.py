"""The one server that the terminal is on at a time, and who it is there."""

import asyncio
import platform
from collections.abc import Callable
from contextlib import AsyncExitStack

from impatience_client import Player, Refused, connect
from impatience_client.connection import SignedOut
from impatience_client.terminal.hosting import LOCAL, PRIVATE, Hosting, child_server
from impatience_client.terminal.settings import SettingsFile
from impatience_protocol.errors import Code
from impatience_protocol.invites import socket_url
from impatience_protocol.text import plain

Server = str | Hosting

_DEVICE = f"Terminal on {platform.system().replace('Darwin', 'macOS')}"

_SIGNED_OUT = (
    "The server no longer knows your token. This terminal is signed out, and you are now a new guest."
    " To be your player again, open your profile, press i, and sign in with a link code or a recovery key."
)
IF_IT_IS_YOURS = "If you claimed it on another device, open your profile, press i, and sign in."


class Login:
    """`player` is None until the first connection. A failed move to another server leaves it as it was.

    `signed_out` is called when the player's token is ended from elsewhere.
    """

    def __init__(
        self, settings: SettingsFile, changed: Callable[[], None], signed_out: Callable[[], None]
    ) -> None:
        self.settings = settings
        self.server: Server = PRIVATE
        self.player: Player | None = None
        self.has_guests = False  # whether other people were last seen on a server that this terminal hosts
        self._changed = changed
        self._signed_out = signed_out
        self._stop_following: Callable[[], None] = lambda: None
        self._wait: str | None = None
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

    @property
    def waiting(self) -> str | None:
        """Why a sign-in or a request is being tried again, while it is."""
        if not (self._moving.locked() or (self.player and self.player.connection == "waiting")):
            self._wait = None
        return self._wait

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
        player = await self.ready()
        self._stop_following()  # the server signs a deleted player out, which is no news here
        try:
            await player.delete()
        except BaseException:
            self._follow(player, _issuer(self.server))
            raise
        await self._connection.aclose()
        self.settings.keep_token(_issuer(self.server), None)
        self.settings.change_identity(name=None, rename_on=[])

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
            if token or code:
                self.settings.change_identity(name=player.name, rename_on=[])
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
        token = new_token or (None if code else identity.tokens.get(issuer))
        needs_name = not (new_token or code) and (token is None or issuer in identity.rename_on)
        name = new_name or (plain(identity.name or "") if needs_name else None)

        async def sign_in(name: str | None, token: str | None) -> Player:
            self._wait = None
            return await stack.enter_async_context(
                connect(url, name=name, token=token, code=code, device=_DEVICE, on_wait=self._note_wait)
            )

        try:
            player = await sign_in(name, token)
        except Refused as refusal:
            if refusal.code != Code.BAD_TOKEN or new_token or not token:
                raise
            # Under the old name, the new guest would pass for the player who was signed out.
            player = await sign_in(name := new_name, None)
            self._note_name(player, issuer, name, is_typed=bool(name))
            player.notices.appendleft(_SIGNED_OUT)
        else:
            self._note_name(player, issuer, name, is_typed=bool(new_name))
        return player

    def _note_name(self, player: Player, issuer: str, asked: str | None, *, is_typed: bool) -> None:
        """Remembers a name that the server has taken, or tells the player why it has not."""
        identity = self.settings.identity
        if asked and player.name != asked and player.claimed and is_typed:
            player.notices.append(
                f"You stay {player.name}. To change a claimed name, press i on your profile."
            )
        elif asked and player.name != asked and player.notices:
            player.notices.append(f"{player.notices.pop()} {IF_IT_IS_YOURS}")
        elif is_typed:
            others = [other for other in identity.tokens if other != issuer]
            return self.settings.change_identity(name=player.name, rename_on=others)
        if issuer in identity.rename_on:
            self.settings.change_identity(
                rename_on=[other for other in identity.rename_on if other != issuer]
            )

    def _note_wait(self, sentence: str) -> None:
        self._wait = sentence
        self._changed()

    def _follow(self, player: Player, issuer: str) -> None:
        token, name = self.settings.identity.tokens.get(issuer), player.name

        def changed() -> None:
            nonlocal token, name
            if player.token != token:  # a new token is saved before its first use ends the old one
                token = player.token
                self.settings.keep_token(issuer, token)
            if player.name != name:
                name = player.name
                self.settings.change_identity(name=name)
            if isinstance(player.error, SignedOut):
                self._stop_following()
                self._signed_out()
            self._changed()

        self._stop_following()
        self._stop_following = player.on_change(changed)
        changed()


def _issuer(server: Server) -> str:
    return server.store if isinstance(server, Hosting) else server
