"""Players: a secret token on each of their devices, stored hashed, and a name that may be claimed."""

import hashlib
import math
import re
from collections.abc import Callable
from contextlib import suppress
from hmac import compare_digest
from random import Random
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from impatience_protocol.errors import Code, Refused
from impatience_protocol.players import PlayerView
from impatience_protocol.text import plain
from impatience_protocol.views import Kind
from impatience_server.live.records.claims import Claims
from impatience_server.live.records.eras import Eras
from impatience_server.live.records.outbox import Outbox
from impatience_server.live.store.buckets import DAY_MS, Read, attempts, put, read
from impatience_server.live.store.contract import Delete, Put, Store
from impatience_server.room.guard import TextKind, guard
from impatience_server.room.likeness import Words, likenesses
from impatience_server.room.names import BOT_NAMES, name_key

DELETED_NAME = "(deleted)"
NO_PLAYER = "No player has that id or has claimed that name."
SIGNED_OUT = "This device has been signed out."
GUEST_DAYS = 90  # since last seen, for someone who has neither finished a race nor claimed a name
FIRST_DEVICE = "first"
DEVICE_NAME_LENGTH = 48
PLAYER_ID = re.compile("[0-9a-f]{16}")
FOR_GOOD = 2**62  # as the end of a ban or a mute
HELD_DAYS = 30
_MOST_HELD = 10
_LAST_ROOMS = 8
_RESERVED = re.compile("|".join([r"guest-.*", r".*[()].*", *map(name_key, BOT_NAMES.values())]))


class DeviceRecord(Struct, frozen=True, omit_defaults=True):
    id: str
    token_hash: str
    added_day: int
    seen_day: int
    name: str = ""
    next_token_hash: str | None = None


class PlayerRecord(Struct, omit_defaults=True, tag="player"):
    """Of two copies, the one with the higher `version` stands. A deleted player leaves only their id.

    The token hashes here are from before there were devices. They are read as the first device's.
    """

    id: str
    name: str
    token_hash: str
    seen_day: int
    next_token_hash: str | None = None
    claimed: bool = False
    program: bool = False
    banned: bool = False
    kept: bool = False
    deleted: bool = False
    version: int = 0
    devices: tuple[DeviceRecord, ...] = ()
    recovery_hash: str | None = None
    recovery_request: str | None = None  # the key of the claim that gave it, which may be sent again
    ban_ends_at_ms: int = FOR_GOOD
    muted_until_ms: int = 0
    moderator: bool = False
    blocked: tuple[str, ...] = ()
    held: tuple[tuple[str, int], ...] = ()  # the latest races in which a run was held, and when

    def __post_init__(self) -> None:
        if self.token_hash:
            day = self.seen_day
            self.devices = (DeviceRecord(FIRST_DEVICE, self.token_hash, day, day, "", self.next_token_hash),)
            self.token_hash, self.next_token_hash = "", None

    def view(self) -> PlayerView:
        kind: Kind = "program" if self.program else "person"
        return PlayerView(self.id, self.name, self.claimed, kind, self.moderator)

    @property
    def banned_until_ms(self) -> int:
        return self.ban_ends_at_ms if self.banned else 0

    def is_banned(self, now_ms: float) -> bool:
        return self.banned_until_ms > now_ms

    def held_lately(self, now_ms: float) -> int:
        return sum(at_ms > now_ms - HELD_DAYS * DAY_MS for _, at_ms in self.held)

    def device_with(self, token: str) -> DeviceRecord | None:
        hashed = hash_of(token)
        for device in self.devices:
            if any(compare_digest(hashed, one or "") for one in (device.token_hash, device.next_token_hash)):
                return device
        return None

    def device(self, device: str) -> DeviceRecord:
        """The device that a connection signed in with, which may have been signed out since."""
        if found := next((one for one in self.devices if one.id == device), None):
            return found
        raise Refused(Code.NOT_ALLOWED, SIGNED_OUT)

    def put_device(self, new: DeviceRecord) -> None:
        self.devices = tuple({device.id: device for device in (*self.devices, new)}.values())

    @property
    def expires_at_ms(self) -> int | None:
        return None if self.kept or self.claimed or self.banned else (self.seen_day + GUEST_DAYS) * DAY_MS


class SignedIn(NamedTuple):
    """`notice` is set if the player could not have the name that they asked for."""

    record: PlayerRecord
    token: str
    device: str
    notice: str | None
    is_renamed: bool = False
    is_new_token: bool = False  # the one that it replaces has just stopped working


def player_bucket(player: str) -> str:
    return f"player:{player}"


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


class Players:
    def __init__(self, store: Store, random: Random, outbox: Outbox, eras: Eras) -> None:
        self._store = store
        self._random = random
        self._outbox = outbox
        self._eras = eras
        self._claims = Claims(store)
        self.words = Words()  # a node sets its operator's

    async def sign_up(self, name: str | None, program: bool, device_name: str | None = None) -> SignedIn:
        player = self._random.randbytes(8).hex()
        token, today = self.new_token(player), self.today()
        record = PlayerRecord(player, guest_name(player), "", today, program=program)
        label = self._label(record, device_name)
        record.put_device(DeviceRecord(FIRST_DEVICE, hash_of(token), today, today, label))
        record.name, notice = await self._usable_name(record, name)
        await self._store.commit(player_bucket(player), [self._put(record)])
        await self._outbox.post("player", player)
        return SignedIn(record, token, FIRST_DEVICE, notice)

    async def sign_in(
        self, token: str, name: str | None, program: bool, device_name: str | None = None
    ) -> SignedIn:
        def check(record: PlayerRecord | None) -> DeviceRecord:
            if record is None or (device := record.device_with(token)) is None:
                raise Refused(Code.BAD_TOKEN, "This server does not know that token.")
            if banned := how_long(record.banned_until_ms, self._store.now_ms()):
                raise Refused(Code.BANNED, f"You are banned from this server {banned}.")
            return device

        player = token.partition(".")[0]
        if not ((known := await self.get(player)) and known.device_with(token)):
            await self._eras.wait_for_copy(whole=True)  # since a client drops a token that is called bad
            known = await self.get(player)
        found = check(known)
        assert known
        usable, notice = await self._usable_name(known, name)

        def refresh(record: PlayerRecord) -> None:
            device = check(record)
            if hash_of(token) == device.next_token_hash:
                device = replace(device, token_hash=hash_of(token), next_token_hash=None)
            label = self._label(record, device_name) or device.name
            record.put_device(replace(device, seen_day=self.today(), name=label))
            record.name = record.name if record.claimed else usable
            record.program |= program
            record.seen_day = self.today()

        record = await self.change(known.id, refresh)
        is_new_token = hash_of(token) == found.next_token_hash
        return SignedIn(record, token, found.id, notice, record.name != known.name, is_new_token)

    async def read(self, player: str) -> Read[PlayerRecord]:
        return await read(self._store, player_bucket(player), "record", PlayerRecord)

    async def get(self, player: str) -> PlayerRecord | None:
        record = (await self.read(player)).value if PLAYER_ID.fullmatch(player) else None
        return None if record is None or record.deleted else record

    async def find(self, id_or_name: str) -> PlayerRecord:
        if (record := await self.get(id_or_name)) is None:
            await self._eras.wait_for_copy(whole=True)
            record = await self.get(id_or_name)
            record = record or await self.get(await self._claims.owner(plain(id_or_name)) or "")
        if record is None:
            raise Refused(Code.NOT_FOUND, NO_PLAYER)
        return record

    async def change(self, player: str, edit: Callable[[PlayerRecord], None]) -> PlayerRecord:
        for _ in attempts():
            old, unchanged = await self.read(player)
            if old is None or old.deleted:
                raise Refused(Code.NOT_FOUND, "That player has been deleted.")
            edit(record := replace(old))
            if record == old:
                break
            record.version += 1
            async with self._outbox.posting("player", player):
                is_changed = await self._store.commit(player_bucket(player), [unchanged, self._put(record)])
            if is_changed:
                break
        return record

    async def keep(self, player: str) -> bool:
        """Keeps a guest for good, now that they have a race on record. False if they have been deleted."""

        def keep(record: PlayerRecord) -> None:
            record.kept = True

        record = (await self.read(player)).value
        if record and not (record.kept or record.deleted):
            await self.change(player, keep)
        return not (record and record.deleted)

    async def add_held(self, player: str, race: str, at_ms: int) -> None:
        def add(record: PlayerRecord) -> None:
            record.held = tuple((dict(record.held) | {race: at_ms}).items())[-_MOST_HELD:]

        with suppress(Refused):  # they have been deleted
            await self.change(player, add)

    async def delete(self, player: str) -> None:
        def erase(record: PlayerRecord) -> None:
            record.name, record.devices = DELETED_NAME, ()
            record.recovery_hash = record.recovery_request = None
            record.claimed = record.program = record.banned = record.kept = record.moderator = False
            record.blocked, record.held, record.muted_until_ms = (), (), 0
            record.deleted, record.seen_day = True, self.today()

        await self._claims.release((await self.find(player)).name, player)
        await self.change(player, erase)
        await self._store.commit(player_bucket(player), [Delete("room"), Delete("link"), Delete("hosted")])

    async def restore(self, record: PlayerRecord) -> bool:
        """Puts the record in, unless the working copy's is newer. Returns whether it stands."""
        for _ in attempts():
            live, unchanged = await self.read(record.id)
            if live and live.version > record.version:
                return False
            if live == record:
                break
            if live and live.claimed:
                await self._claims.release(live.name, live.id)
            if await self._store.commit(player_bucket(record.id), [unchanged, self._put(record)]):
                break
        if record.claimed:
            await self._claims.restore(record.name, record.id)
        return True

    async def claim(self, player: str, typed: str) -> PlayerRecord:
        name = plain(typed)
        keys = [name_key(name), *likenesses(name)]
        if not name_key(name) or any(map(_RESERVED.fullmatch, keys)) or PLAYER_ID.fullmatch(name):
            raise Refused(Code.NOT_ALLOWED, "Names of bots, of guests and with brackets cannot be claimed.")
        guard("name", name, self.words)  # with no mute, since a moderator may be renaming them
        await self._eras.wait_for_copy(whole=True)
        before = await self.find(player)
        await self._claims.take(name, player, before.name if before.claimed else None)

        def rename(record: PlayerRecord) -> None:
            record.name, record.claimed = name, True

        record = await self.change(player, rename)
        await self._claims.release(before.name, player, keeping=name)
        return record

    async def last_rooms(self, player: str) -> list[str]:
        """The codes of the last few rooms that the player took a seat in, newest first."""
        return ((await read(self._store, player_bucket(player), "room", str)).value or "").split()

    async def add_last_room(self, player: str, code: str) -> None:
        def add(codes: list[str]) -> list[str]:
            return list(dict.fromkeys([code, *codes]))[:_LAST_ROOMS]

        await self.edit_last_rooms(player, add)

    async def edit_last_rooms(self, player: str, edit: Callable[[list[str]], list[str]]) -> None:
        for _ in attempts():
            codes, unchanged = await read(self._store, player_bucket(player), "room", str)
            edited = put("room", " ".join(edit((codes or "").split())), DAY_MS)
            if await self._store.commit(player_bucket(player), [unchanged, edited]):
                return

    async def _usable_name(self, record: PlayerRecord, typed: str | None) -> tuple[str, str | None]:
        if record.claimed:
            return record.name, None
        name = plain(typed or "")
        name = name if name_key(name) else record.name
        if name == (guest := guest_name(record.id)):
            return name, None
        try:
            self._guard(record, "name", name, is_new=name != record.name)
        except Refused as refusal:
            kept = guest if name == record.name else record.name
            return kept, f"{refusal.message.removesuffix('.')}, so you are {kept}."
        if await self._claims.is_anothers(name, record.id):
            return guest, f"Someone has claimed the name {name}, so you are {guest}."
        return name, None

    def _guard(self, record: PlayerRecord, kind: TextKind, text: str, *, is_new: bool = True) -> str:
        """A mute stops a player from writing anything new, and leaves them the name that they have."""
        muted = how_long(record.muted_until_ms, self._store.now_ms()) if is_new else None
        return guard(kind, text, self.words, muted)

    def _label(self, record: PlayerRecord, typed: str | None) -> str:
        with suppress(Refused):  # the device signs in all the same, with no new name
            return self._guard(record, "device name", (typed or "")[:DEVICE_NAME_LENGTH])
        return ""

    def _put(self, record: PlayerRecord) -> Put:
        expiry = record.expires_at_ms
        return put("record", record, max(expiry - int(self._store.now_ms()), 1) if expiry else 0)

    def new_token(self, player: str) -> str:
        return f"{player}.{self._random.randbytes(24).hex()}"

    def today(self) -> int:
        return int(self._store.now_ms() // DAY_MS)
