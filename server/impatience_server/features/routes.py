"""What may be fetched over HTTP, in terms that know no web server."""

from collections.abc import Awaitable, Callable, Mapping
from typing import NamedTuple

PITCH = "Solitaire, raced. Everyone gets the same deal, and the first to send every card home wins."


class Fetch(NamedTuple):
    params: Mapping[str, str]  # the path's and the query's
    address: str  # to spend a rate limit by
    site: str  # the server's public address, or else the one that was asked


class Page(NamedTuple):
    title: str
    folder: str  # among the browser client's pages
    description: str = PITCH  # with the title, it is what a shared link shows


class Download(NamedTuple):
    name: str
    media_type: str
    body: bytes


class Redirect(NamedTuple):
    path: str


# It returns a Page, a Download, a Redirect, or anything else to be sent as JSON. It may raise Refused.
Fetcher = Callable[[Fetch], Awaitable[object]]

# By path, with `{name}` for a parameter. The first that fits is used, and anyone may GET it.
# One below /api/ counts as a lookup, may be read by other sites, and refuses in plain text.
Routes = Mapping[str, Fetcher]
