"""How a player gains and loses devices: link codes, the recovery key, new tokens and signing out."""

import re
from datetime import date, timedelta
from hmac import compare_digest
from random import Random

from msgspec.structs import asdict
from sqlalchemy import select

from impatience_protocol import players as shown
from impatience_protocol.errors import Code, Refused
from impatience_protocol.invites import CODE_LETTERS, LINK_CODE_LENGTH, bare_code
from impatience_server.database.transaction import Transaction
from impatience_server.records import players, tables
from impatience_server.records.events import Sweep
from impatience_server.records.players import DAY_MS, Account, AccountsChanged, Device, hash_of
from impatience_server.records.tables import devices, link_codes

LINK_S = 600
MOST_DEVICES = 12  # one more takes the place of the one that has gone longest unseen

_RECOVERY_KEY = re.compile("([0-9A-F]{16})[0-9A-F]{24}")  # the player's id, then the secret
_BAD_LINK = "That link code is wrong, has been used or has expired. Make a new one on your other device."
_BAD_KEY = "That recovery key is wrong, or has been replaced by a newer one."


def new_token(random: Random, player: str) -> str:
    return f"{player}.{random.randbytes(24).hex()}"


def new_link_code(tx: Transaction, random: Random, player: str) -> str:
    """Makes a link code. Any earlier one of the player's stops working."""
    code = "".join(random.choice(CODE_LETTERS) for _ in range(LINK_CODE_LENGTH))
    link = {"player": player, "code_hash": hash_of(code), "expires_at_ms": tx.now_ms + LINK_S * 1000}
    tx.upsert(link_codes, [link | {"used_by": None}])
    return _in_fours(code)


def new_recovery_key(tx: Transaction, random: Random, player: str, request: str | None = None) -> str:
    key = (player + random.randbytes(12).hex()).upper()
    theirs = tables.players.update().where(tables.players.c.id == player)
    tx.execute(theirs.values(recovery_hash=hash_of(key), recovery_request=request))
    return _in_fours(key)


def first_recovery_key(tx: Transaction, random: Random, player: str, request_key: str | None) -> str | None:
    """Makes a recovery key unless the player has one, so that a change of name ends none that is saved."""
    request = request_key and hash_of(request_key)[:16]
    found = tx.execute(tables.players.select().where(tables.players.c.id == player)).one()
    is_due = found.recovery_hash is None or (request and request == found.recovery_request)
    return new_recovery_key(tx, random, player, request) if is_due else None


def redeem(tx: Transaction, random: Random, typed: str, client: str | None) -> str:
    """Takes a link code or a recovery key, and returns the token of a new device."""
    code = bare_code(typed)
    # The same for a hello that is sent again, so that it works, and leaves no spare device behind.
    device = hash_of(f"{code} {client or random.randbytes(8).hex()}")[:8]
    if key := _RECOVERY_KEY.fullmatch(code):
        player = key[1].lower()
        known = tx.scalar(select(tables.players.c.recovery_hash).where(tables.players.c.id == player))
        if not compare_digest(hash_of(code), known or ""):
            raise Refused(Code.BAD_CODE, _BAD_KEY)
    elif len(code) == LINK_CODE_LENGTH:
        is_it = link_codes.c.code_hash == hash_of(code)
        link = tx.execute(link_codes.select().where(is_it, link_codes.c.expires_at_ms > tx.now_ms)).first()
        if link is None or link.used_by not in (None, device):
            raise Refused(Code.BAD_CODE, _BAD_LINK)
        player = link.player
        tx.execute(link_codes.update().where(is_it).values(used_by=device))
    else:
        forms = "A link code looks like K7M4-XACD, and a recovery key is ten such groups of four."
        raise Refused(Code.BAD_CODE, forms)
    others = [one for one in players.find(tx, player).devices if one.id != device]
    if len(others) >= MOST_DEVICES:
        _remove(tx, player, min(others, key=lambda one: one.seen_day).id)
    token = new_token(random, player)
    tx.upsert(
        devices,
        [{"player": player, **asdict(Device(device, hash_of(token), tx.now_ms, tx.now_ms // DAY_MS))}],
    )
    return token


def offer_token(tx: Transaction, random: Random, player: str, device: str) -> str:
    """Makes a device's next token. The old one lasts until it is used, in case the answer is lost."""
    token, is_it = new_token(random, player), (devices.c.player == player, devices.c.id == device)
    tx.execute(devices.update().where(*is_it).values(next_token_hash=hash_of(token)))
    _end_link_code(tx, player)
    tx.notify(AccountsChanged([player]))
    return token


def sign_out(tx: Transaction, player: str, device: str) -> None:
    _remove(tx, player, device if device.isalnum() else "")
    _end_link_code(tx, player)


def link_view(site: str, code: str) -> shown.LinkCode:
    import segno  # few runs of a server need it, and a game at home should start at once

    url = f"{site}/link#{code}"  # a fragment reaches no log of a server or a proxy
    # Any mask is valid, and trying all eight would hold up the node for most of the work.
    rows = segno.make_qr(url, error="L", mask=2).matrix_iter(border=4)
    return shown.LinkCode(code, url, LINK_S, ["".join("1" if dark else "0" for dark in row) for row in rows])


def device_views(account: Account, current: str) -> list[shown.Device]:
    return [
        shown.Device(
            d.id, d.name or "A device", _day(d.added_at_ms // DAY_MS), _day(d.seen_day), d.id == current
        )
        for d in account.devices
    ]


@tables.SCHEMA.on(Sweep)
def _forget_old_link_codes(tx: Transaction, _: Sweep) -> None:
    tx.execute(link_codes.delete().where(link_codes.c.expires_at_ms <= tx.now_ms))


def _remove(tx: Transaction, player: str, device: str) -> None:
    tx.execute(devices.delete().where(devices.c.player == player, devices.c.id == device))
    tx.notify(AccountsChanged([player]))


def _end_link_code(tx: Transaction, player: str) -> None:
    """Whoever is being shut out may have made a code to come back by."""
    tx.execute(link_codes.delete().where(link_codes.c.player == player))


def _in_fours(code: str) -> str:
    return "-".join(code[start : start + 4] for start in range(0, len(code), 4))


def _day(number: int) -> str:
    return (date(1970, 1, 1) + timedelta(number)).isoformat()
