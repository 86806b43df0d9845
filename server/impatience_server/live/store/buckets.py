"""Typed records over the store's buckets, and the read, decide, commit loop that changes them."""

from collections.abc import Iterator
from typing import Generic, NamedTuple, TypeVar

import msgspec

from impatience_server.live.store.contract import Expect, Put, Store, StoreDown

T = TypeVar("T")

DAY_MS = 86_400_000


class Read(NamedTuple, Generic[T]):
    """A record, and the check that it is still as it was read."""

    value: T | None
    unchanged: Expect


def player_bucket(player: str) -> str:
    """For what a player has in play. All of it expires."""
    return f"player:{player}"


def decoded(key: str, text: str | None, kind: type[T]) -> Read[T]:
    return Read(None if text is None else msgspec.json.decode(text, type=kind), Expect(key, text))


async def read_many(store: Store, bucket: str, keys: list[str], kind: type[T]) -> list[Read[T]]:
    return [decoded(key, text, kind) for key, text in zip(keys, await store.get(bucket, keys), strict=True)]


async def read(store: Store, bucket: str, key: str, kind: type[T]) -> Read[T]:
    return (await read_many(store, bucket, [key], kind))[0]


def put(key: str, record: object, ttl_ms: int = 0) -> Put:
    return Put(key, msgspec.json.encode(record).decode(), ttl_ms)


async def first_put(store: Store, bucket: str, key: str, record: T, ttl_ms: int = 0) -> T:
    """Stores the record unless one is there, and returns whichever is there then."""
    for _ in attempts():
        if await store.commit(bucket, [Expect(key, None), put(key, record, ttl_ms)]):
            break
        if (found := (await read(store, bucket, key, type(record))).value) is not None:
            return found
    return record


def attempts() -> Iterator[int]:
    """For a loop that ends when its commit goes through. Each failure means that another writer's did."""
    yield from range(200)
    raise StoreDown("Too many writers are changing one record.")
