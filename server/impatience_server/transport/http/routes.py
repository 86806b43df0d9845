"""The table of routes: the pages that every server has, and those that its features add."""

import asyncio
import re
from contextlib import suppress
from functools import partial

from starlette.responses import Response

from impatience_protocol.errors import Code, Refused
from impatience_protocol.invites import invite_path, parse_invite
from impatience_protocol.replay import dump_replay
from impatience_server.features.feature import Feature
from impatience_server.features.routes import Download, Fetch, Fetcher, Page, Redirect, Routes
from impatience_server.node import Node
from impatience_server.transport.http.pages import page_reply, static_file
from impatience_server.transport.refusals import NO_PAGE

_RACE = re.compile(r"[0-9a-f]{1,64}")
_INVITE_CHARS = 1000


def routes_of(node: Node) -> Routes:
    routes: dict[str, Fetcher] = {
        "/": partial(_always, Page("Impatience: patience, raced", "front")),
        "/static/{edition}/{name:path}": static_file,
        "/player/{player:path}": partial(_always, Page("A player · Impatience", "player")),
        "/link": partial(_always, Page("Link this device · Impatience", "link")),
        "/join": _join,
        "/r/{code}": partial(_room, node),
        "/replay/{race}.json": partial(_replay_file, node),
        "/replay/{race}": partial(_replay, node),
        "/ghost/{race}": partial(_ghost, node),
        "/ghost/{race}/{seat:path}": partial(_ghost, node),
    }
    for feature in node.features.values():
        if isinstance(feature, Feature):
            routes |= feature.routes()
    return routes


def without_punctuation(path: str) -> str | None:
    """The invite that a path begins with, if a chat program took what followed it for part of the link."""
    with suppress(Refused):
        tidy = invite_path(parse_invite(path[:_INVITE_CHARS]))
        if len(tidy) < len(path) and path.upper().startswith(tidy.upper()):
            return tidy
    return None


async def nowhere(fetch: Fetch) -> Page:
    raise Refused(Code.NOT_FOUND, NO_PAGE)


async def _always(page: Page, fetch: Fetch) -> Page:
    return page


async def _join(fetch: Fetch) -> Redirect:
    """Never to another server, whatever the invite names."""
    return Redirect(invite_path(parse_invite(fetch.params.get("invite", "")[:_INVITE_CHARS])))


async def _room(node: Node, fetch: Fetch) -> Page | Response:
    page = Page("Come and race · Impatience", "overlay" if "overlay" in fetch.params else "room")
    wrong_codes, now = node.rate_limits.wrong_codes, asyncio.get_running_loop().time
    try:
        wrong_codes.check(fetch.address, now())
    except Refused:
        # The same for any code, so a guesser learns nothing. The page still lets in whoever has a seat.
        return page_reply(page, status=429)
    try:
        await node.check_code(fetch.params["code"])
    except Refused as refusal:
        if refusal.code in (Code.NO_SUCH_ROOM, Code.NOT_FOUND):
            wrong_codes.spend(fetch.address, now())
        raise
    return page


async def _replay(node: Node, fetch: Fetch) -> Page:
    await node.recorder.replay(_race(fetch))
    return Page("A replay · Impatience", "replay")


async def _replay_file(node: Node, fetch: Fetch) -> Download:
    replay = await node.recorder.replay(race := _race(fetch))
    return Download(f"impatience-{race}.json", "application/json", dump_replay(replay))


async def _ghost(node: Node, fetch: Fetch) -> Page:
    racers = (await node.recorder.replay(_race(fetch))).racers
    if fetch.params.get("seat", "0") not in map(str, range(len(racers))):
        raise Refused(Code.NOT_FOUND, "Nobody had that seat in that race.")
    return Page("Beat my time · Impatience", "ghost")


def _race(fetch: Fetch) -> str:
    if found := _RACE.fullmatch(fetch.params["race"]):
        return found[0]
    raise Refused(Code.NOT_FOUND, NO_PAGE)
