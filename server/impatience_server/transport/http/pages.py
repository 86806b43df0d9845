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

_TYPES = {"css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
_FOLDER = Path(str(files("impatience_web") / "static"))
_DOC_COMMENT = re.compile(rb"^\t*/\*\*(?:(?!\*/).)*\*/$", re.MULTILINE | re.DOTALL)


def without_doc_comments(source: bytes) -> bytes:
    """They are a fifth of a compressed script. Their lines are kept, so that an error names the right one."""
    return _DOC_COMMENT.sub(lambda comment: b"\n" * comment[0].count(b"\n"), source)


# Read once, so that a request picks a key of this table and never names a file.
_STATIC = {
    file.relative_to(_FOLDER).as_posix(): without_doc_comments(file.read_bytes())
    for file in sorted(_FOLDER.rglob("*"))
    if file.suffix[1:] in _TYPES
}
_STATIC["all.css"] = b"".join(body for name, body in _STATIC.items() if name.endswith(".css"))
# Part of each file's address, so a browser may keep the files for good and still sees an upgrade at once.
_EDITION = hashlib.sha256(b"".join(_STATIC.values())).hexdigest()[:12]
_ROOT = f"/static/{_EDITION}"

_GAMES = escape(msgspec.json.encode(GAMES).decode())  # in the page, which is drawn before it connects

PAGE_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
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

_SHELL = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<meta property="og:title" content="{title}">
<meta name="description" property="og:description" content="Patience, raced: one deal, first home wins.">
<meta name="games" content="{games}">
<link rel="icon" href="{static}/icon.svg">
<link rel="stylesheet" href="{static}/all.css">
{scripts}
</head>
<body>
<header class="masthead"><a class="brand" href="/"><img src="{static}/icon.svg" alt="">Impatience</a></header>
<main>{main}</main>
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


def page_reply(page: Page, status: int = 200) -> Response:
    scripts = [f'<link rel="modulepreload" href="{_ROOT}/{name}">' for name in scripts_of(page.folder)]
    scripts.append(f'<script type="module" src="{_ROOT}/main.js"></script>')
    return _html(status, page.title, _NO_SCRIPT, scripts)


def problem_reply(refusal: Refused) -> Response:
    status, heading = _PROBLEMS.get(refusal.code, (503, "Back in a moment"))
    main = (
        f'<section class="panel problem"><h1>{heading}</h1><p>{escape(refusal.message)}</p>'
        '<a class="button primary" href="/">Go to the front page</a></section>'
    )
    return _html(status, f"{heading} · Impatience", main, [])


def _html(status: int, title: str, main: str, scripts: list[str]) -> Response:
    text = _SHELL.format(
        title=escape(title), games=_GAMES, static=_ROOT, scripts="\n".join(scripts), main=main
    )
    return reply(status, text.encode(), "text/html", PAGE_HEADERS)
