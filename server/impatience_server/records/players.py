"""Looks players up, changes them and erases them."""

import hashlib
import math
import re
from collections.abc import Collection
from typing import Any

from msgspec import Struct, field
from sqlalchemy import BigInteger, ColumnElement, Row, bindparam, false, literal_column, select

from impatience_protocol.errors import Code, Refused
from impatience_protocol.players import PlayerView
from impatience_protocol.text import plain
from impatience_protocol.views import Kind
from impatience_server.database.transaction import Query, Transaction, statement
from impatience_server.notices import Notice
from impatience_server.records.events import PlayerErased, Sweep
from impatience_server.records.tables import SCHEMA, blocks, devices, names, players
from impatience_server.room.names import name_key

DAY_MS = 86_400_000
DELETED_NAME = "(deleted)"
SIGNED_OUT = "This device has been signed out."
GUEST_DAYS = 90  # since last seen, for someone who has neither finished a race nor claimed a name
PLAYER_ID = re.compile("[0-9a-f]{16}")
FOR_GOOD = 2**62  # as the end of a ban or a mute

_SWEPT_AT_ONCE = 200
_IS_LISTED = players.c.id.in_(bindparam("ids"))
_KEPT = select(players.c.id, players.c.kept).where(_IS_LISTED)
_BANNED = select(players.c.id).where(_IS_LISTED, players.c.banned_until_ms > bindparam("now_ms"))


class AccountsChanged(Notice):
    """These players have been renamed, banned, muted, signed out, erased or changed in some other way."""

    players: list[str]


class Device(Struct):
    id: str
    token_hash: str
    added_at_ms: int
    seen_day: int
    name: str = ""
    next_token_hash: str | None = None


class Account(Struct):
    """All that a node needs to know of a player to let them in."""

    id: str
    name: str
    claimed: bool
    kind: Kind
    moderator: bool
    banned_until_ms: int
    muted_until_ms: int
    name_fixed_until_ms: int
    devices: list[Device] = field(default_factory=list)
    blocked: tuple[str, ...] = ()

    def view(self) -> PlayerView:
        return PlayerView(self.id, self.name, self.claimed, self.kind, self.moderator)

    def device(self, device: str) -> Device:
        """The device that a connection signed in with. Refuses if it has been signed out since."""
        if found := next((one for one in self.devices if one.id == device), None):
            return found
        raise Refused(Code.NOT_ALLOWED, SIGNED_OUT)


def load(tx: Transaction, ids: Collection[str]) -> dict[str, Account]:
    """The accounts of those of these players who exist."""
    of_players, of_devices, of_blocks = (tx.execute(query, {"ids": list(ids)}).all() for query in _accounts())
    accounts = {row[0]: Account(*row) for row in of_players}
    for player, *device in of_devices:
        accounts[player].devices.append(Device(*device))
    for player, blocked in of_blocks:
        accounts[player].blocked += (blocked,)
    return accounts


def find(tx: Transaction, id_or_name: str) -> Account:
    """The account of the player who has this id, or has claimed this name."""
    player = find_view(tx, id_or_name).id
    return load(tx, [player])[player]


def find_view(tx: Transaction, id_or_name: str) -> PlayerView:
    by_id = PLAYER_ID.fullmatch(id_or_name) is not None
    key = id_or_name if by_id else name_hash(name_key(plain(id_or_name)))
    if (row := tx.execute(_one_player(by_id), {"key": key}).first()) is None:
        raise Refused(Code.NOT_FOUND, "No player has that id or has claimed that name.")
    return player_view(row)


def change(tx: Transaction, player: str, **values: Any) -> None:
    tx.execute(players.update().where(players.c.id == player).values(values))
    tx.notify(AccountsChanged([player]))


def keep(tx: Transaction, ids: Collection[str]) -> set[str]:
    """Keeps guests for good, now that something of theirs is on record. Returns those who still exist."""
    found = tx.execute(_KEPT, {"ids": list(ids)}).all()
    if guests := [row.id for row in found if not row.kept]:
        tx.execute(players.update().where(players.c.id.in_(guests)).values(kept=True))
    return {row.id for row in found}


def banned_among(tx: Transaction, ids: Collection[str]) -> set[str]:
    return set(tx.scalars(_BANNED, {"ids": list(ids), "now_ms": tx.now_ms}))


def erase(tx: Transaction, ids: list[str], *, by_operator: bool = False) -> None:
    for player in ids:
        tx.emit(PlayerErased(player, by_operator))
    tx.execute(players.delete().where(players.c.id.in_(ids)))
    tx.notify(AccountsChanged(ids))


@SCHEMA.on(Sweep)
def _erase_old_guests(tx: Transaction, _: Sweep) -> None:
    is_old = players.c.seen_day <= tx.now_ms // DAY_MS - GUEST_DAYS
    guests = select(players.c.id).where(
        players.c.kept == false(), is_old, players.c.banned_until_ms <= tx.now_ms
    )
    if old := list(tx.scalars(guests.limit(_SWEPT_AT_ONCE))):
        erase(tx, old)


def with_player(rows: Any, *columns: Any) -> Query:
    """These rows, each with the columns from which `player_view` shows its player."""
    return _views(*columns).select_from(rows.join(players, players.c.id == rows.c.player))


def player_view(row: Row[*tuple[Any, ...]]) -> PlayerView:
    return PlayerView(row.id, row.name, row.claimed, row.kind)


def is_listed(player: ColumnElement[str]) -> ColumnElement[bool]:
    """Neither erased, nor banned at the time bound as `now_ms`. The few who are banned are read once."""
    banned = players.alias()
    until_ms = banned.c.banned_until_ms
    is_banned = until_ms > literal_column("0"), until_ms > bindparam("now_ms", type_=BigInteger)
    return player.is_not(None) & player.not_in(select(banned.c.id).where(*is_banned))


def guest_name(player: str) -> str:
    return f"guest-{player[:4]}"


def how_long(until_ms: int, now_ms: float) -> str | None:
    """What is left of a ban or a mute, in words."""
    if until_ms == FOR_GOOD:
        return "for good"
    minutes = math.ceil((until_ms - now_ms) / 60_000)
    count, unit = next(
        (math.ceil(minutes / size), unit)
        for size, unit in ((1440, "days"), (60, "hours"), (1, "min"))
        if minutes >= 2 * size or size == 1
    )
    return f"for another {count} {unit}" if count > 0 else None


def hash_of(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def name_hash(key: str) -> str:
    return hash_of(key)[:32]


def _views(*columns: Any) -> Query:
    return select(*players.c["id", "name", "claimed", "kind"], *columns)


@statement
def _one_player(by_id: bool) -> Query:
    owner = select(names.c.player).where(names.c.key == bindparam("key"), names.c.claimed).scalar_subquery()
    return _views().where(players.c.id == (bindparam("key") if by_id else owner))


@statement
def _accounts() -> tuple[Query, Query, Query]:
    ids = bindparam("ids", type_=players.c.id.type, expanding=True)
    own_devices = select(*devices.c["player", *Device.__struct_fields__]).where(devices.c.player.in_(ids))
    return (
        select(*players.c[Account.__struct_fields__[:-2]]).where(players.c.id.in_(ids)),
        own_devices.order_by(devices.c.added_at_ms, devices.c.id),
        select(blocks.c.player, blocks.c.blocked).where(blocks.c.player.in_(ids)).order_by(blocks.c.at_ms),
    )
