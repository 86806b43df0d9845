"""Who the player is on this server: their name, their devices, their token, and being forgotten."""

from functools import partial

from impatience_client.terminal.login import IF_IT_IS_YOURS
from impatience_client.terminal.ui import words
from impatience_client.terminal.ui.canvas import clip
from impatience_client.terminal.ui.dialogs import Confirm, Copyable, Item, Menu, Prompt
from impatience_client.terminal.ui.page import Shell
from impatience_client.terminal.ui.text_field import TextField
from impatience_protocol.errors import Code, Refused
from impatience_protocol.invites import parse_link_code
from impatience_protocol.players import Device
from impatience_protocol.text import NAME_LENGTH, plain
from impatience_protocol.views import Named

_TOKEN_LENGTH = 128
_REPLACES = "It replaces this terminal's player, so copy your token first to keep that one."


def _label(device: Device, devices: list[Device]) -> str:
    """Names a device, and tells namesakes apart by the order in which they were added."""
    name = clip(plain(device.name), 30)
    namesakes = [other.id for other in devices if other.name == device.name]
    if len(namesakes) == 1:
        return name
    return f"{name} ({words.ordinal(namesakes.index(device.id) + 1)} added)"


def identity_menu(app: Shell) -> Menu:
    login = app.login

    def ask_name() -> None:
        line = TextField(login.player.name if login.player else "", NAME_LENGTH)
        app.open_page(Prompt(app, "Claim a name", "Nobody else on this server can then use it.", line, claim))

    async def claim(name: str) -> None:
        player = await login.ready()
        try:
            key = await player.claim(name)
        except Refused as refusal:
            if refusal.code != Code.NAME_TAKEN:
                raise
            raise Refused(refusal.code, f"{refusal.message} {IF_IT_IS_YOURS}") from None
        show_key(key) if key else app.tell(f"{player.name} is yours.")

    def show_key(key: str) -> None:
        text = "Save it now: it is shown only once. It brings you back if you lose every device."
        app.open_page(Copyable(app, "Your recovery key", text, key))

    def ask_for_new_key() -> None:
        app.open_page(
            Confirm(app, "A new recovery key?", "The old one stops working.", ("make one", new_key))
        )

    async def new_key() -> None:
        show_key(await (await login.ready()).new_recovery_key())

    def ask_code() -> None:
        text = f"Type a link code or a recovery key. {_REPLACES}"
        app.open_page(Prompt(app, "Sign in", text, TextField(limit=500), redeem))

    async def redeem(typed: str) -> None:
        server, code = parse_link_code(typed)
        player = await login.go(server or login.server, code=code)
        if server:
            login.settings.change(server=server)
        app.tell(f"You are now {player.name}.")

    async def list_devices() -> None:
        devices = await (await login.ready()).devices()
        items: list[Item] = []
        for device in devices:
            label, note = _label(device, devices), "this one" if device.current else f"seen {device.seen_day}"
            items.append((f"{label}, {note}", partial(ask_to_sign_out, device, label)))
        app.open_page(Menu(app, "Your devices", items, "Choose another device to sign it out."))

    def ask_to_sign_out(device: Device, label: str) -> None:
        if device.current:
            return app.complain("This device can be signed out only from another.")
        text = f"{label}, added {device.added_day}, can then no longer play as you."
        app.open_page(Confirm(app, "Sign it out?", text, ("sign out", partial(sign_out, device, label))))

    async def sign_out(device: Device, label: str) -> None:
        await (await login.ready()).sign_out(device.id)
        app.tell(f"{label} is signed out.")

    async def list_blocked() -> None:
        blocked = await (await login.ready()).blocked()
        if not blocked:
            return app.tell("You have blocked nobody.", "")
        items: list[Item] = [(plain(who.name), partial(unblock, who)) for who in blocked]
        app.open_page(Menu(app, "Blocked players", items, "Choose one to unblock them."))

    async def unblock(who: Named) -> None:
        await (await login.ready()).block(who.player, False)
        app.tell(f"{plain(who.name)} is no longer blocked.")

    async def show_token() -> None:
        text = f"A program can connect to {login.where} with it. Anyone who has it can play as you."
        app.open_page(Copyable(app, "Your token", text, (await login.ready()).token))

    def ask_token() -> None:
        text = f"Paste a token from {login.where}. {_REPLACES}"
        app.open_page(Prompt(app, "Sign in", text, TextField(limit=_TOKEN_LENGTH), sign_in))

    async def sign_in(token: str) -> None:
        app.tell(f"You are now {(await login.go(login.server, token=token)).name}.")

    def ask_to_replace() -> None:
        text = "The old token stops working, wherever it was copied to. Linked devices have their own."
        app.open_page(Confirm(app, "Replace your token?", text, ("replace", replace)))

    async def replace() -> None:
        await (await login.ready()).replace_token()
        app.tell("You have a new token, and the old one no longer works.")

    def ask_to_delete() -> None:
        text = f"Your name, ratings and record on {login.where} are erased for good."
        app.open_page(Confirm(app, "Delete yourself?", text, ("delete", delete)))

    async def delete() -> None:
        await login.delete_player()
        app.tell(f"Deleted. You are now a new guest, {(await login.ready()).name}.")

    is_claimed = bool(login.player and login.player.claimed)
    return Menu(
        app,
        "Name and identity",
        [
            ("Claim a name", ask_name),
            *[("Link another device", app.go.link_device)] * (not login.is_private),
            ("Sign in with a link code or a recovery key", ask_code),
            ("See my devices, or sign one out", list_devices),
            *[("Get a new recovery key", ask_for_new_key)] * is_claimed,
            ("See whom I have blocked", list_blocked),
            ("Show my token", show_token),
            ("Sign in with a token", ask_token),
            ("Replace my token, if it has leaked", ask_to_replace),
            ("Delete me from this server", ask_to_delete),
        ],
    )
