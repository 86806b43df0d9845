"""The HTML around each page of the browser client, and the scripts and styles that it loads."""

import hashlib
import re
from html import escape
from importlib.resources import files
from pathlib import Path

import msgspec
from starlette.responses import Response

from impatience_protocol.errors import Code, Refused
from impatience_server.engine.rules.descriptions import GAMES
from impatience_server.features.routes import Fetch, Page
from impatience_server.transport.http.replies import reply
from impatience_server.transport.refusals import NO_PAGE
from impatience_web import scripts_of

_TYPES = {
    "css": "text/css",
    "jpg": "image/jpeg",
    "js": "text/javascript",
    "png": "image/png",
    "svg": "image/svg+xml",
    "webmanifest": "application/manifest+json",
}
_FOLDER = Path(str(files("impatience_web") / "static"))
_DOC_COMMENT = re.compile(rb"^\t*/\*\*(?:(?!\*/).)*\*/$", re.MULTILINE | re.DOTALL)


def without_doc_comments(source: bytes) -> bytes:
    """They are a fifth of a compressed script. Their lines are kept, so that an error names the right one."""
    return _DOC_COMMENT.sub(lambda comment: b"\n" * comment[0].count(b"\n"), source)


# Read once, so that a request picks a key of this table and never names a file.
_STATIC = {
    file.relative_to(_FOLDER).as_posix(): file.read_bytes()
    for file in sorted(_FOLDER.rglob("*"))
    if file.suffix[1:] in _TYPES
}
_STATIC |= {name: without_doc_comments(body) for name, body in _STATIC.items() if name.endswith(".js")}
_STATIC["all.css"] = b"".join(body for name, body in _STATIC.items() if name.endswith(".css"))
# Part of each file's address, so a browser may keep the files for good and still sees an upgrade at once.
_EDITION = hashlib.sha256(b"".join(_STATIC.values())).hexdigest()[:12]
_ROOT = f"/static/{_EDITION}"

_GAMES = escape(msgspec.json.encode(GAMES).decode())  # in the page, which is drawn before it connects

PAGE_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
        "manifest-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "Referrer-Policy": "no-referrer",  # a room's address is its invite
}
_PROBLEMS: dict[str, tuple[int, str]] = {
    Code.NO_SUCH_ROOM: (404, "No such room"),
    Code.NOT_FOUND: (404, "Nothing here"),
    Code.MALFORMED: (400, "That cannot be read"),
    Code.SEALED: (403, "Not open yet"),
    Code.LIMIT: (429, "Too many tries"),
}

# Each link of the navigation: its address, its name, its icon, and the pages that belong under it.
_SECTIONS = (
    ("/", "Play", "M9 3h9a2 2 0 0 1 2 2v14a2 2 0 0 1-2 2H9a2 2 0 0 1-2-2V5a2 2 0 0 1 2-2zM3.5 7v10"
     "m10-8.5L16 12l-2.5 3.5L11 12z", ["front"]),
    ("/watch", "Watch", "M2 12s3.5-7 10-7 10 7 10 7-3.5 7-10 7S2 12 2 12zm10-3a3 3 0 1 0 0 6 3 3 0 0 0 0-6z",
     ["watch", "replay"]),
    ("/events", "Events", "M7 4h10v5a5 5 0 0 1-10 0zm0 2H3c0 4 2 5 4.5 5M17 6h4c0 4-2 5-4.5 5M12 14v6m-4 0h8",
     ["events", "tournament"]),
    ("/tables", "Tables", "M3 20v-9h6V5h6v9h6v6zm6-9v9m6-6v6", ["tables"]),
    ("/you", "You", "M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM4 21c1-4 4-6 8-6s7 2 8 6", ["link"]),
)  # fmt: skip

_SHELL = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title} · Impatience</title>
<meta property="og:title" content="{title}">
<meta name="description" property="og:description" content="{description}">
<meta property="og:site_name" content="Impatience">
<meta property="og:image" content="{site}{static}/preview.jpg">
<meta name="twitter:card" content="summary_large_image">
<meta name="games" content="{games}">
<link rel="icon" href="{static}/icon.svg">
<link rel="apple-touch-icon" href="{static}/icon.png">
<link rel="manifest" href="{static}/site.webmanifest">
<link rel="stylesheet" href="{static}/all.css">
{scripts}
</head>
<body>
<header class="masthead"><a class="brand" href="/"><img src="{static}/icon.svg" alt="">Impatience</a>
<nav aria-label="Site">{navigation}</nav></header>
<main>{main}</main>
<footer><a href="/about">About this server</a></footer>
</body>
</html>
"""
_NO_SCRIPT = """<noscript><section class="panel problem"><h1>This page needs JavaScript</h1>
<p>Turn it on, or give this page's address to the terminal client.</p></section></noscript>"""


async def static_file(fetch: Fetch) -> Response:
    if (name := fetch.params["name"]) not in _STATIC:
        raise Refused(Code.NOT_FOUND, NO_PAGE)
    # While nodes are being upgraded, a page from one may ask another for its files.
    keep = {"Cache-Control": "max-age=31536000, immutable"} if fetch.params["edition"] == _EDITION else {}
    return reply(200, _STATIC[name], _TYPES[name.rpartition(".")[2]], PAGE_HEADERS | keep)


def page_reply(page: Page, site: str, status: int = 200) -> Response:
    """`site` is the server's address, which a link's picture needs in full."""
    scripts = [f'<link rel="modulepreload" href="{_ROOT}/{name}">' for name in scripts_of(page.folder)]
    scripts.append(f'<script type="module" src="{_ROOT}/main.js"></script>')
    return html_reply(page, site, _NO_SCRIPT, status, "\n".join(scripts))


def problem_reply(refusal: Refused, site: str) -> Response:
    status, heading = _PROBLEMS.get(refusal.code, (503, "Back in a moment"))
    main = (
        f'<section class="panel problem"><h1>{heading}</h1><p>{escape(refusal.message)}</p>'
        '<a class="button primary" href="/">Go to the front page</a></section>'
    )
    return html_reply(Page(heading, ""), site, main, status)


def html_reply(page: Page, site: str, main: str, status: int = 200, scripts: str = "") -> Response:
    navigation = "".join(
        f'<a href="{address}" aria-current="{"page" if page.folder in folders else "false"}">'
        f'<svg viewBox="0 0 24 24" aria-hidden="true"><path d="{icon}"/></svg>{name}</a>'
        for address, name, icon, folders in _SECTIONS
    )
    text = _SHELL.format(
        title=escape(page.title),
        description=escape(page.description),
        site=escape(site),
        games=_GAMES,
        static=_ROOT,
        scripts=scripts,
        navigation=navigation,
        main=main,
    )
    return reply(status, text.encode(), "text/html", PAGE_HEADERS)
