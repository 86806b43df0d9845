"""The ASGI app: the routes as Starlette's, and what becomes of a request that fails."""

import asyncio
import logging
from functools import partial

import msgspec
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route, Router, request_response
from starlette.types import ASGIApp, Receive, Scope, Send

from impatience_protocol.errors import Refused
from impatience_server.features.routes import Download, Fetch, Fetcher, Page, Redirect
from impatience_server.node import Node
from impatience_server.outage import Outage
from impatience_server.transport.http import probes
from impatience_server.transport.http.pages import PAGE_HEADERS, page_reply, problem_reply
from impatience_server.transport.http.replies import plain_reply, redirect, reply
from impatience_server.transport.http.routes import nowhere, routes_of, without_punctuation
from impatience_server.transport.refusals import ONLY_GET, status_of

log = logging.getLogger(__name__)

_LOOKUPS = ("/api/", "/replay/", "/ghost/")  # a path that begins so counts as one


def make_app(site: probes.Site) -> ASGIApp:
    routes = [
        Route("/healthz", partial(probes.health, site)),
        Route("/readyz", partial(probes.readiness, site)),
        Route("/metrics", partial(probes.metrics, site)),
        *(Route(path, partial(_fetch, site.node, fetcher)) for path, fetcher in routes_of(site.node).items()),
    ]
    router = Router(
        routes, redirect_slashes=False, default=request_response(partial(_fetch, site.node, nowhere))
    )
    fast, tight = (GZipMiddleware(partial(_guarded, router, site.node), compresslevel=n) for n in (1, 6))

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        # A large table would take six times as long to compress tightly, for a tenth less.
        await (fast if scope["path"].startswith("/api/") else tight)(scope, receive, send)

    return app


async def _fetch(node: Node, fetcher: Fetcher, request: Request) -> Response:
    is_api = request.scope["path"].startswith("/api/")
    site = node.site or str(request.base_url).rstrip("/")
    try:
        params = {**request.query_params, **request.path_params}
        found = await fetcher(Fetch(params, request.state.address, site))
    except (Refused, Outage) as error:
        refusal = error if isinstance(error, Refused) else error.refusal
        return plain_reply(status_of(refusal), refusal.message) if is_api else problem_reply(refusal, site)
    headers = {"Access-Control-Allow-Origin": "*"} if is_api else PAGE_HEADERS
    match found:
        case Response():
            return found
        case Page():
            return page_reply(found, site)
        case Redirect(path):
            return redirect(path)
        case Download(name, media_type, body):
            disposition = {"Content-Disposition": f'attachment; filename="{name}"'}
            return reply(200, body, media_type, headers | disposition)
    return reply(200, msgspec.json.encode(found), "application/json", headers)


async def _guarded(router: Router, node: Node, scope: Scope, receive: Receive, send: Send) -> None:
    if scope["method"] not in ("GET", "HEAD"):
        return await plain_reply(405, ONLY_GET, Allow="GET, HEAD")(scope, receive, send)
    try:
        if scope["path"].startswith(_LOOKUPS):
            node.rate_limits.lookups.spend(scope["state"]["address"], asyncio.get_running_loop().time())
        if scope["raw_path"].endswith(b"/"):  # not a redirect, as a node does not know its public address
            scope["path"] = scope["path"][:-1] or "/"
        if tidy := without_punctuation(scope["path"]):
            return await redirect(tidy, scope["query_string"].decode("latin-1"))(scope, receive, send)
        return await router(scope, receive, send)
    except Refused as refusal:
        failure = plain_reply(status_of(refusal), refusal.message)
    except Exception:
        log.exception("A page failed")
        failure = plain_reply(500, "The server failed to make that page. The fault is logged.")
    await failure(scope, receive, send)
