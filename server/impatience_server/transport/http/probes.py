"""What a balancer and Prometheus ask a node."""

from typing import Protocol

from starlette.requests import Request
from starlette.responses import Response

from impatience_server.node import Node
from impatience_server.transport.addresses import Proxies, parse_address
from impatience_server.transport.http.metrics import Metrics
from impatience_server.transport.http.replies import plain_reply, reply
from impatience_server.transport.refusals import SHUTTING_DOWN

_PROXY_HEADERS = ("X-Forwarded-For", "Forwarded", "X-Real-IP")


class Site(Protocol):
    node: Node
    proxies: Proxies
    is_draining: bool

    def metrics(self) -> list[Metrics]: ...


async def health(site: Site, request: Request) -> Response:
    return plain_reply(200, "ok")


async def readiness(site: Site, request: Request) -> Response:
    """Races go on without the database, so it has no say here."""
    heartbeat = site.node.heartbeat
    if site.is_draining:
        return plain_reply(503, SHUTTING_DOWN)
    if not heartbeat.is_waiting:
        return plain_reply(200, "ok")
    # The error names the store's address or file, which is not for the public.
    in_brief = "It is full." if heartbeat.is_full else "It cannot be reached, or takes no writes."
    cause = in_brief if _is_public(site, request) else heartbeat.last_error
    return plain_reply(503, f"The server is waiting for its store. {cause}")


async def metrics(site: Site, request: Request) -> Response:
    if _is_public(site, request):
        return plain_reply(404, "Metrics are not served through a proxy, or to the internet.")
    # Slow to import, and most servers are never asked.
    from impatience_server.transport.http.prometheus import render

    return reply(200, render(site.metrics()), "text/plain; version=0.0.4")


def _is_public(site: Site, request: Request) -> bool:
    """Whether it came through a proxy, or straight from the internet."""
    peer = parse_address(request.client.host) if request.client else None
    is_stranger = peer is None or (peer.is_global and peer not in site.proxies)
    return is_stranger or any(name in request.headers for name in _PROXY_HEADERS)
