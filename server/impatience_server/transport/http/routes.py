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
from impatience_server.outage import Outage
from impatience_server.records.players import find_view
from impatience_server.transport.http.about import about_html
from impatience_server.transport.http.pages import html_reply, page_reply, static_file
from impatience_server.transport.http.previews import ghost_page, replay_page, room_page
from impatience_server.transport.refusals import NO_PAGE

_RACE = re.compile(r"[0-9a-f]{1,64}")
_INVITE_CHARS = 1000


def routes_of(node: Node) -> Routes:
    routes: dict[str, Fetcher] = {
        "/": partial(_always, Page("Solitaire, raced", "front")),
        "/static/{edition}/{name:path}": static_file,
        "/watch": partial(_always, Page("Watch solitaire races", "watch")),
        "/events": partial(_always, Page("Solitaire tournaments", "events")),
        "/tables": partial(_always, Page("The best at solitaire", "tables")),
        "/you": partial(_always, Page("You", "player")),
        "/player/{player:path}": partial(_player, node),
        "/link": partial(_always, Page("Link this device", "link")),
        "/about": partial(_about, node),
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


async def _about(node: Node, fetch: Fetch) -> Response:
    return html_reply(Page("About", ""), fetch.site, about_html(node.about, fetch.site))


async def _player(node: Node, fetch: Fetch) -> Page:
    """If there is no such player, or no answer yet, the page itself says so."""
    with suppress(Refused, Outage):
        node.rate_limits.lookups.spend(fetch.address, asyncio.get_running_loop().time())
        name = (await node.database.read(lambda tx: find_view(tx, fetch.params["player"]))).name
        return Page(name, "player", f"{name}'s ratings, best times and races at solitaire.")
    return Page("A player", "player")


async def _room(node: Node, fetch: Fetch) -> Page | Response:
    folder = "overlay" if "overlay" in fetch.params else "room"
    wrong_codes, now = node.rate_limits.wrong_codes, asyncio.get_running_loop().time
    try:
        wrong_codes.check(fetch.address, now())
    except Refused:
        # The same for any code, so a guesser learns nothing. The page still lets in whoever has a seat.
        return page_reply(Page("Come and race", folder), fetch.site, status=429)
    try:
        code, room = await node.check_code(fetch.params["code"])
    except Refused as refusal:
        if refusal.code in (Code.NO_SUCH_ROOM, Code.NOT_FOUND):
            wrong_codes.spend(fetch.address, now())
        raise
    return room_page(room, folder, is_invite=code == room.lobby.code)


async def _replay(node: Node, fetch: Fetch) -> Page:
    return replay_page(await node.recorder.replay(_race(fetch)))


async def _replay_file(node: Node, fetch: Fetch) -> Download:
    replay = await node.recorder.replay(race := _race(fetch))
    return Download(f"impatience-{race}.json", "application/json", dump_replay(replay))


async def _ghost(node: Node, fetch: Fetch) -> Page:
    replay = await node.recorder.replay(_race(fetch))
    for run in replay.standings:
        if fetch.params.get("seat") in (None, str(run.seat)):
            return ghost_page(replay, run)
    raise Refused(Code.NOT_FOUND, "Nobody had that seat in that race.")


def _race(fetch: Fetch) -> str:
    if found := _RACE.fullmatch(fetch.params["race"]):
        return found[0]
    raise Refused(Code.NOT_FOUND, NO_PAGE)
