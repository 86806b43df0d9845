"""The last few rooms that a player took a seat in, newest first, so that they can be led back to a race."""

from collections.abc import Callable

from impatience_server.live.store.buckets import DAY_MS, attempts, player_bucket, put, read
from impatience_server.live.store.contract import Store

_KEPT = 8


async def last_rooms(store: Store, player: str) -> list[str]:
    return ((await read(store, player_bucket(player), "room", str)).value or "").split()


async def add_last_room(store: Store, player: str, code: str) -> None:
    await edit_last_rooms(store, player, lambda codes: list(dict.fromkeys([code, *codes]))[:_KEPT])


async def edit_last_rooms(store: Store, player: str, edit: Callable[[list[str]], list[str]]) -> None:
    for _ in attempts():
        codes, unchanged = await read(store, player_bucket(player), "room", str)
        edited = put("room", " ".join(edit((codes or "").split())), DAY_MS)
        if await store.commit(player_bucket(player), [unchanged, edited]):
            return
