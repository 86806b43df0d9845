"""Commands about open rooms."""

import secrets
from collections.abc import AsyncIterator
from typing import Annotated

import typer

from impatience_protocol.errors import Code, Refused
from impatience_protocol.text import CHAT_LENGTH
from impatience_server.cli.admin.command import command, opened
from impatience_server.data import Locations
from impatience_server.features.commands import JsonOption, chat_line, show, words
from impatience_server.live.directory import NO_ROOM, Directory, fold
from impatience_server.live.heartbeat import live_nodes
from impatience_server.live.presence import read_presence
from impatience_server.live.store.buckets import attempts
from impatience_server.live.store.contract import ROOM_LANE, WHOLE_LOG, Append, Store, StoreDown
from impatience_server.node import Announced
from impatience_server.room.events import Closed, dump_event
from impatience_server.room.state import RoomState

_NEWLY_MS = 2000


@command
async def rooms(
    locations: Locations,
    every: Annotated[bool, typer.Option("--all", help="Also those that nobody is in.")] = False,
) -> None:
    """List the rooms in use, a line for each: code, phase, game, and each member with their id."""
    async with opened(locations, needs_database=False) as data:
        async for room, is_in_use in _all_rooms(data.store):
            if room.is_open(data.store.now_ms()) and (is_in_use or every):
                lobby = room.lobby
                members = ", ".join(f"{member.name} [{member.player}]" for member in lobby.members)
                typer.echo(f"{lobby.code}  {room.phase:9}  {lobby.settings.variant:16}  {members}".rstrip())


@command
async def close(
    locations: Locations,
    room: Annotated[str, typer.Argument(help="Its code, or its watch code.")],
    reason: Annotated[
        str, typer.Option(help="Shown to all in it.")
    ] = "The server's host has closed the room.",
) -> None:
    """Close a room. A race in progress there is not recorded."""
    closed = dump_event(Closed(words(reason, "A reason", CHAT_LENGTH)))
    async with opened(locations, needs_database=False) as data:
        store, (_, code) = data.store, await Directory(data.store, data.random).resolve(room)
        for _attempt in attempts():
            entries = (await store.read(code)).entries
            if not ((state := fold(entries)) and state.is_open(store.now_ms())):
                raise Refused(Code.NO_SUCH_ROOM, NO_ROOM)
            head = [entry.id for entry in entries if entry.lane in (ROOM_LANE, WHOLE_LOG)][-1]
            try:
                if await store.append_and_wait(
                    Append(code, ROOM_LANE, secrets.token_hex(8), head, head, closed)
                ):
                    break
            except StoreDown as error:
                if not error.is_full:
                    raise
                await store.drop(code)  # a full store takes no reason, but lets the room go
                break
    typer.echo(f"Closed {code}.")


@command
async def free(locations: Locations) -> None:
    """Free space, even in a full store: drop rooms that nobody is in."""
    async with opened(locations, needs_database=False) as data:
        store, dropped = data.store, 0
        async for room, is_in_use in _all_rooms(store):
            if not (is_in_use or _is_expecting(room, store.now_ms())):
                await store.drop(room.lobby.code)
                dropped += 1
        typer.echo(f"Dropped {dropped} unused rooms.")


@command
async def chat(
    locations: Locations,
    room: Annotated[str, typer.Argument(help="Its code, or its watch code.")],
    as_json: JsonOption = False,
) -> None:
    """Show a room's latest chat, with the id of each speaker."""
    async with opened(locations, needs_database=False) as data:
        directory = Directory(data.store, data.random)
        if (state := await directory.peek((await directory.resolve(room))[1])) is None:
            raise Refused(Code.NO_SUCH_ROOM, NO_ROOM)
    lines = [line for _, line in state.lobby.chat]
    show(lines, as_json, *(list(map(chat_line, lines)) or ["Nobody has spoken."]))


@command
async def announce(locations: Locations, text: Annotated[str, typer.Argument(help="One line.")]) -> None:
    """Show a line to everyone who is connected."""
    notice = Announced(words(text, "An announcement", CHAT_LENGTH))
    async with opened(locations, needs_database=False) as data:
        await data.notices.publish(notice)
    typer.echo("Announced.")


def _is_expecting(room: RoomState, now_ms: float) -> bool:
    """Whether players may be on their way in, or so newly in that their node has not said so."""
    is_called = bool(room.lobby.policy.part_of) and room.phase in ("lobby", "dealing")
    return is_called or room.confirm_by_ms is not None or now_ms < room.active_at_ms + _NEWLY_MS


async def _all_rooms(store: Store) -> AsyncIterator[tuple[RoomState, bool]]:
    """Each with whether it is in use: a race is on, or someone is there."""
    alive = await live_nodes(store, when_last_heard=True)
    for code in await store.rooms():
        entries, presence = await store.read(code)
        if room := fold(entries):
            present = [read_presence(entry) for node, entry in presence.items() if node in alive]
            yield (
                room,
                room.live_race is not None or any(entry.players or entry.spectators for entry in present),
            )
