"""How a player gains and loses devices: link codes, the recovery key, new tokens and signing out."""

import re
from hmac import compare_digest
from random import Random

from msgspec import Struct
from msgspec.structs import replace

from impatience_protocol.errors import Code, Refused
from impatience_protocol.invites import CODE_LETTERS, LINK_CODE_LENGTH, bare_code
from impatience_server.live.records.eras import Eras
from impatience_server.live.records.players import DeviceRecord, PlayerRecord, Players, hash_of, player_bucket
from impatience_server.live.store.buckets import attempts, first_put, put, read
from impatience_server.live.store.contract import Delete, Store

LINK_S = 600
MOST_DEVICES = 12  # one more takes the place of the one that has gone longest unseen

_RECOVERY_KEY = re.compile("([0-9A-F]{16})[0-9A-F]{24}")  # the player's id, then the secret
_BAD_LINK = "That link code is wrong, has been used or has expired. Make a new one on your other device."
_BAD_KEY = "That recovery key is wrong, or has been replaced by a newer one."


class _Link(Struct):
    """A player's one link code. The client that used it may ask again, in case the answer was lost."""

    code_hash: str
    expires_at_ms: int
    is_used: bool = False
    client: str | None = None


class Devices:
    def __init__(self, store: Store, random: Random, players: Players, eras: Eras) -> None:
        self._store = store
        self._random = random
        self._players = players
        self._eras = eras

    async def new_link_code(self, player: str, device: str) -> str:
        """Any earlier one stops working."""
        (await self._players.find(player)).device(device)
        for _ in attempts():
            code = "".join(self._random.choice(CODE_LETTERS) for _ in range(LINK_CODE_LENGTH))
            if (
                await first_put(self._store, f"link:{hash_of(code)}", "player", player, LINK_S * 1000)
                == player
            ):
                break
        link = _Link(hash_of(code), int(self._store.now_ms()) + LINK_S * 1000)
        await self._store.commit(player_bucket(player), [put("link", link, LINK_S * 1000)])
        return _in_fours(code)

    async def new_recovery_key(self, player: str, device: str) -> str:
        key = self._draw_key(player)

        def edit(record: PlayerRecord) -> None:
            record.device(device)
            if not record.claimed:
                raise Refused(Code.NOT_ALLOWED, "Claim a name first. That gives you a recovery key.")
            record.recovery_hash, record.recovery_request = hash_of(key), None

        await self._players.change(player, edit)
        return _in_fours(key)

    async def first_recovery_key(self, player: str, device: str, request: str | None) -> str | None:
        """None if the player has one, so that a change of name does not end a key that they have saved."""
        key, request = self._draw_key(player), request and hash_of(request)[:16]

        def edit(record: PlayerRecord) -> None:
            record.device(device)
            if record.recovery_hash is None or (request and request == record.recovery_request):
                record.recovery_hash, record.recovery_request = hash_of(key), request

        record = await self._players.change(player, edit)
        return _in_fours(key) if record.recovery_hash == hash_of(key) else None

    async def redeem(self, typed: str, client: str | None) -> str:
        """Takes a link code or a recovery key, and returns the token of a new device."""
        code = bare_code(typed)
        await self._eras.wait_for_copy(whole=True)
        if key := _RECOVERY_KEY.fullmatch(code):
            player = key[1].lower()
        elif len(code) == LINK_CODE_LENGTH:
            player = await self._use_link(hash_of(code), client)
        else:
            forms = "A link code looks like K7M4-XACD, and a recovery key is ten such groups of four."
            raise Refused(Code.BAD_CODE, forms)
        wrong = Refused(Code.BAD_CODE, _BAD_KEY if key else _BAD_LINK)
        if await self._players.get(player) is None:
            raise wrong
        token, today = self._players.new_token(player), self._players.today()
        # The same for a hello that is sent again, so that it leaves no spare device behind.
        device = DeviceRecord(hash_of(f"{code} {client or token}")[:8], hash_of(token), today, today)

        def add(record: PlayerRecord) -> None:
            if key and not compare_digest(hash_of(code), record.recovery_hash or ""):
                raise wrong
            record.put_device(device)
            if len(record.devices) > MOST_DEVICES:
                _remove(record, min(record.devices, key=lambda one: one.seen_day).id)

        await self._players.change(player, add)
        return token

    async def offer_token(self, player: str, device: str) -> str:
        """The old token lasts until the new one is used, so that a lost answer locks nobody out."""
        token = self._players.new_token(player)

        def offer(record: PlayerRecord) -> None:
            record.put_device(replace(record.device(device), next_token_hash=hash_of(token)))

        await self._players.change(player, offer)
        await self._end_link(player)
        return token

    async def sign_out(self, player: str, by: str, device: str) -> PlayerRecord:
        if device == by:
            raise Refused(Code.NOT_ALLOWED, "That is this device. Sign it out from another.")

        def edit(record: PlayerRecord) -> None:
            record.device(by)
            _remove(record, device)

        record = await self._players.change(player, edit)
        await self._end_link(player)
        return record

    async def _use_link(self, code_hash: str, client: str | None) -> str:
        player = (await read(self._store, f"link:{code_hash}", "player", str)).value
        for _ in attempts() if player else ():
            assert player
            link, unchanged = await read(self._store, player_bucket(player), "link", _Link)
            if not (link and link.code_hash == code_hash and self._store.now_ms() < link.expires_at_ms):
                break
            if link.is_used and not (client and client == link.client):
                break
            used = put("link", replace(link, is_used=True, client=client), LINK_S * 1000)
            if await self._store.commit(player_bucket(player), [unchanged, used]):
                return player
        raise Refused(Code.BAD_CODE, _BAD_LINK)

    async def _end_link(self, player: str) -> None:
        """Whoever is being shut out may have made a code to come back by."""
        await self._store.commit(player_bucket(player), [Delete("link")])

    def _draw_key(self, player: str) -> str:
        return (player + self._random.randbytes(12).hex()).upper()


def _remove(record: PlayerRecord, device: str) -> None:
    record.devices = tuple(one for one in record.devices if one.id != device)


def _in_fours(code: str) -> str:
    return "-".join(code[start : start + 4] for start in range(0, len(code), 4))
