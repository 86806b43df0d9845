"""Signs players in, and makes new ones. A visit that changes nothing needs no write."""

from contextlib import suppress
from hmac import compare_digest
from typing import NamedTuple

from msgspec.structs import asdict, replace
from sqlalchemy import bindparam

from impatience_protocol.errors import Code, Refused
from impatience_protocol.text import plain
from impatience_server.database.transaction import Transaction
from impatience_server.records import names, players, tables
from impatience_server.records.players import DAY_MS, Account, Device, guest_name, hash_of, how_long
from impatience_server.room.guard import guard
from impatience_server.room.likeness import Words
from impatience_server.room.names import name_key

FIRST_DEVICE = "first"
DEVICE_NAME_LENGTH = 48

_SEEN = (
    tables.players.update()
    .where(tables.players.c.id == bindparam("player"))
    .values(seen_day=bindparam("day"), kind=bindparam("as_kind"))
)


class Visit(NamedTuple):
    """What a hello says."""

    token: str
    name: str | None = None
    is_program: bool = False
    device_name: str | None = None
    is_new: bool = False  # the token has just been drawn, for a player who is yet to be made

    @property
    def player(self) -> str:
        return self.token.partition(".")[0]


class SignedIn(NamedTuple):
    """`notice` is set if the player could not have the name that they asked for."""

    account: Account
    device: Device
    notice: str | None = None


def admit(account: Account | None, token: str, now_ms: float) -> SignedIn:
    """Checks a token against its player's account, or refuses."""
    if account is None:
        raise Refused(Code.BAD_TOKEN, "This server does not know that token.")
    hashed = hash_of(token)
    for device in account.devices:
        if compare_digest(hashed, device.token_hash) or compare_digest(hashed, device.next_token_hash or ""):
            if banned := how_long(account.banned_until_ms, now_ms):
                raise Refused(Code.BANNED, f"You are banned from this server {banned}.")
            return SignedIn(account, device)
    raise Refused(Code.BAD_TOKEN, players.SIGNED_OUT)


def after_visit(known: SignedIn, visit: Visit, words: Words, now_ms: float) -> SignedIn:
    """The account and the device as this visit leaves them, unless someone has claimed the name."""
    account, device = replace(known.account), replace(known.device, seen_day=int(now_ms // DAY_MS))
    muted = how_long(account.muted_until_ms, now_ms)
    if hash_of(visit.token) == device.next_token_hash:
        device.token_hash, device.next_token_hash = device.next_token_hash, None
    if visit.device_name and visit.device_name != device.name:
        with suppress(Refused):  # the device signs in all the same, with no new name
            device.name = guard("device name", visit.device_name[:DEVICE_NAME_LENGTH], words, muted)
    account.kind = "program" if visit.is_program else account.kind
    account.devices = [device if one.id == device.id else one for one in account.devices]
    wanted = plain(visit.name or "")
    wanted = wanted if name_key(wanted) else account.name
    if account.claimed:
        return SignedIn(account, device)
    try:
        # A mute stops a player from writing anything new, and leaves them the name that they have.
        is_plain = wanted == guest_name(account.id)
        account.name = (
            wanted if is_plain else guard("name", wanted, words, muted if wanted != account.name else None)
        )
    except Refused as refusal:
        account.name = guest_name(account.id) if wanted == account.name else account.name
        return SignedIn(account, device, f"{refusal.message.removesuffix('.')}, so you are {account.name}.")
    return SignedIn(account, device)


def record_visits(tx: Transaction, visits: list[Visit], words: Words) -> list[SignedIn | Refused]:
    today = tx.now_ms // DAY_MS
    _make_players(tx, [visit for visit in visits if visit.is_new])
    accounts = players.load(tx, [visit.player for visit in visits])
    asked = {
        plain(v.name) for v in visits if v.name and not (v.player in accounts and accounts[v.player].claimed)
    }
    taken = names.claimed_among(tx, asked)
    outcomes: list[SignedIn | Refused] = []
    renamed, seen_devices = {}, {}
    for visit in visits:
        try:
            before = admit(accounts.get(visit.player), visit.token, tx.now_ms)
        except Refused as refusal:
            outcomes.append(refusal)
            continue
        account, device, notice = after_visit(before, visit, words, tx.now_ms)
        if account.name != before.account.name and account.name in taken:
            notice = f"Someone has claimed the name {account.name}, so you are {before.account.name}."
            account.name = before.account.name
        if is_renamed := account.name != before.account.name:
            renamed[account.id] = account.name
        if not visit.is_new and (is_renamed or device.token_hash != before.device.token_hash):
            tx.notify(players.AccountsChanged([account.id]))
        accounts[account.id] = account
        seen_devices[account.id, device.id] = {"player": account.id, **asdict(device)}
        outcomes.append(SignedIn(account, device, notice))
    names.rename_guests(tx, renamed)
    tx.upsert(tables.devices, list(seen_devices.values()))
    if seen := [{"player": p, "day": today, "as_kind": accounts[p].kind} for p, _ in seen_devices]:
        tx.execute(_SEEN, seen)
    return outcomes


def _make_players(tx: Transaction, visits: list[Visit]) -> None:
    today = tx.now_ms // DAY_MS
    tx.insert(
        tables.players, [{"id": v.player, "name": guest_name(v.player), "seen_day": today} for v in visits]
    )
    first = [(v.player, Device(FIRST_DEVICE, hash_of(v.token), tx.now_ms, today)) for v in visits]
    tx.insert(tables.devices, [{"player": player, **asdict(device)} for player, device in first])
