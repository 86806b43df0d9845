"""Gives players their names. A claim covers the name itself, and all that look like it."""

import re
from collections.abc import Iterable, Mapping

from sqlalchemy import bindparam, select

from impatience_protocol.errors import Code, Refused
from impatience_server.database.transaction import Transaction
from impatience_server.records.players import PLAYER_ID, AccountsChanged, change, guest_name, name_hash
from impatience_server.records.tables import names, players
from impatience_server.room.likeness import likenesses
from impatience_server.room.names import BOT_NAMES, name_key

_RESERVED = re.compile("|".join([r"guest-.*", r".*[()].*", *map(name_key, BOT_NAMES.values())]))
_RENAME = players.update().where(players.c.id == bindparam("player")).values(name=bindparam("new"))
_CLAIMED = select(names.c.key).where(names.c.key.in_(bindparam("keys")), names.c.claimed)
_FREE = names.delete().where(names.c.player == bindparam("player"))


def keys_of(name: str) -> list[str]:
    """The name's own comes first. No name's key has a space, so a likeness never takes its place."""
    return [name_hash(key) for key in (name_key(name), *(f"like {key}" for key in likenesses(name)))]


def claimed_among(tx: Transaction, wanted: Iterable[str]) -> set[str]:
    """Those of these names that someone has claimed, or that look like one."""
    keys = {name: keys_of(name) for name in wanted}
    every_key = [key for own in keys.values() for key in own]
    taken = set(tx.scalars(_CLAIMED, {"keys": every_key})) if keys else set()
    return {name for name, own in keys.items() if taken.intersection(own)}


def rename_guests(tx: Transaction, new: Mapping[str, str]) -> None:
    """Gives each player a name that is not theirs alone, and that nobody has claimed."""
    if new:
        tx.execute(_FREE, [{"player": player} for player in new])
        tx.execute(_RENAME, [{"player": player, "new": name} for player, name in new.items()])
    chosen = [(player, name) for player, name in new.items() if name != guest_name(player)]
    tx.insert(names, [{"key": k, "player": p, "claimed": False} for p, name in chosen for k in keys_of(name)])


def claim(tx: Transaction, player: str, name: str) -> None:
    """Makes a name the player's alone, and frees their old one. Guests who used it lose it."""
    forms, keys = [name_key(name), *likenesses(name)], keys_of(name)
    if not name_key(name) or any(map(_RESERVED.fullmatch, forms)) or PLAYER_ID.fullmatch(name):
        raise Refused(Code.NOT_ALLOWED, "Names of bots, of guests and with brackets cannot be claimed.")
    users = tx.execute(names.select().where(names.c.key.in_(keys))).all()
    owners = {row.key: row.player for row in users if row.claimed}
    # Two names that were claimed before look-alikes were refused both stay, and can be claimed again.
    if owners.get(keys[0]) != player and set(owners.values()) - {player}:
        raise Refused(Code.NAME_TAKEN, "Someone else has claimed that name, or one that looks like it.")
    if guests := sorted({row.player for row in users if not row.claimed} - {player}):
        rename_guests(tx, {guest: guest_name(guest) for guest in guests})
        tx.notify(AccountsChanged(guests))
    tx.execute(_FREE, {"player": player})
    free = [key for key in keys if owners.get(key, player) == player]
    tx.insert(names, [{"key": key, "player": player, "claimed": True} for key in free])
    change(tx, player, name=name, claimed=True, kept=True)
