import asyncio
import gzip
import itertools
import json
import re
import socket
import subprocess
import sys
from contextlib import ExitStack, closing
from http.client import HTTPConnection, HTTPResponse
from ipaddress import ip_network
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest

from impatience_protocol.errors import Code, Refused
from impatience_server.features.feature import Feature
from impatience_server.features.routes import Download, Page
from impatience_server.transport.addresses import Proxies, address_key, parse_address
from impatience_server.transport.http.pages import without_doc_comments
from tests.wires import wire

HANDSHAKE = (
    "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
    "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Protocol: impatience.v1.json\r\n"
)
COOKIES = f"Cookie: crumbs={'x' * 9000}\r\n"
H2C = "Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\nHTTP2-Settings: AAMAAABkAARAAAAAAAIAAAAA\r\n"


def request(target, headers="", method="GET"):
    return f"{method} {target} HTTP/1.1\r\nHost: cards\r\n{headers}\r\n"


def dial(server):
    return socket.create_connection(("127.0.0.1", server.port), timeout=30)


def ask(connection, sent):
    connection.sendall(sent.encode("latin-1"))
    with closing(HTTPResponse(connection, method=sent.split()[0])) as reply:
        reply.begin()
        return reply.status, reply.headers, reply.read()


def ask_once(server, sent):
    with dial(server) as connection:
        return ask(connection, sent)


TARGETS = {
    (200, "text/html"): "/ /?a=1",
    (200, "text/plain"): "/healthz /healthz?x /readyz /metrics",
    (200, "text/javascript"): "/static/older/main.js",
    (200, "image/svg+xml"): "/static/older/icon.svg",
    (200, "application/json"): "/api/leaderboard/munger /api/leaderboard/munger?by=time"
    " /api/leaderboard/munger?by=",
    (400, "text/plain"): "/api/leaderboard/munger?by=luck /api/leaderboard/munger?after=-1",
    (404, "text/plain"): "/api/leaderboard/chess /api/leaderboard/munger/x",
    (404, "text/html"): "/nowhere /r/ /r/ACDEFG /r/ACDEFG/ /r/%ff /r/a/b /static/older/none.js /static/"
    " /replay/0a /replay/0a.json /replay/x /ghost/0a /ghost/0a/1",
}


def test_each_path_gets_its_status_type_and_headers(sqlite_server):
    for (status, kind), targets in TARGETS.items():
        for target, method in itertools.product(targets.split(), ("GET", "HEAD")):
            got, headers, body = ask_once(sqlite_server, request(target, method=method))
            assert (got, headers.get_content_type(), bool(body)) == (status, kind, method == "GET"), target
            assert (headers["Cache-Control"], headers["X-Content-Type-Options"]) == ("no-store", "nosniff")
            if kind == "application/json":
                assert headers["Access-Control-Allow-Origin"] == "*"
            if kind == "text/html":
                assert headers["Content-Security-Policy"].startswith("default-src 'none'; script-src 'self';")
                assert headers["Referrer-Policy"] == "no-referrer"


def test_an_odd_request_gets_its_status_and_a_sentence(sqlite_server):
    only_get, bad_handshake = "answers GET requests", "not a valid WebSocket handshake"
    for sent, status, words in [
        ("GET /readyz HTTP/1.0\r\n\r\n", 200, "ok"),
        ("\x16\x03\x01 not http\r\n", 400, only_get),
        (request("/", method="DELETE"), 405, only_get),
        (request("/", "Content-Length: 2\r\n", "POST") + "hi", 400, only_get),
        (request("/", "Transfer-Encoding: chunked\r\n") + "0\r\n\r\n", 400, only_get),
        (request("/", "".join(f"Padding-{n}: {'x' * 4000}\r\n" for n in range(9))), 431, "too large"),
        (request("/metrics", "X-Forwarded-For: 192.0.2.7\r\n"), 404, "not served through a proxy"),
        (request("/any/path", HANDSHAKE), 101, ""),
        (request("/healthz", HANDSHAKE), 200, "ok"),
        (request("/", HANDSHAKE, "POST"), 405, bad_handshake),
        (request("/", HANDSHAKE.replace("Version: 13", "Version: 8")), 400, bad_handshake),
        (request("/", HANDSHAKE.replace("Connection: Upgrade\r\n", "")), 426, bad_handshake),
        (request("/", HANDSHAKE.replace("v1", "v2")), 400, "speaks version 1"),
    ]:
        got, _, body = ask_once(sqlite_server, sent)
        assert (got, words in body.decode()) == (status, True), sent[:200]


@pytest.mark.parametrize(
    ("sent", "status"),
    [
        (request("/", H2C), 200),
        (request("/", COOKIES), 200),
        (request("/", HANDSHAKE + COOKIES), 101),
        (request("http://cards/api/leaderboard/munger?by=time"), 200),
        (request("HTTPS://cards:443"), 200),
        (request("http://cards/", HANDSHAKE), 101),
        (request("/", "X-Name: caf\xe9\r\n"), 200),
        (request("*", method="OPTIONS"), 405),
    ],
    ids=lambda value: str(value)[:60],
)
def test_what_any_web_server_takes_is_taken(sqlite_server, sent, status):
    assert ask_once(sqlite_server, sent)[0] == status


@pytest.mark.parametrize(
    ("target", "status", "location"),
    [
        ("/r/K7M4XA)", 302, "/r/K7M4XA"),
        ("/r/k7m4xa%60.?overlay", 302, "/r/K7M4XA?overlay"),
        ("/replay/ab12.", 302, "/replay/ab12"),
        ("/ghost/ab12/1%E2%80%9D", 302, "/ghost/ab12/1"),
        ("/r/k7m4xa", 404, None),
        ("/join?invite=k7m-4xa", 302, "/r/K7M4XA"),
        ("/join?invite=Race+me!+https://elsewhere.example/ghost/ab12/0.", 302, "/ghost/ab12/0"),
        ("/join?invite=https://elsewhere.example/", 400, None),
        ("/join", 404, None),
    ],
)
def test_an_invite_is_read_as_people_paste_it(sqlite_server, target, status, location):
    given, headers, _ = ask_once(sqlite_server, request(target))
    assert (given, headers["Location"]) == (status, location)


async def test_a_feature_offers_routes_of_its_own(clocked):
    class Cups(Feature):
        def routes(self):
            return {"/t/{code}": self.page, "/api/cup/{code}.csv": self.table, "/api/cup/{code}": self.gone}

        async def page(self, fetch):
            return Page(f"<{fetch.params['code']}> for {fetch.address}", "front")

        async def table(self, fetch):
            return Download("cup.csv", "text/csv", fetch.params["by"].encode())

        async def gone(self, fetch):
            raise Refused(Code.NOT_FOUND, "No such cup.")

    clocked.node.features["cups"] = Cups(clocked.node)
    server = SimpleNamespace(port=urlsplit(clocked.url).port)
    page, table, gone = [
        await asyncio.to_thread(ask_once, server, request(target))
        for target in ("/t/A1?code=B2", "/api/cup/A1.csv?by=points", "/api/cup/A1")
    ]
    assert b"<title>&lt;A1&gt; for 127.0.0.1 " in page[2]
    assert (table[1]["Content-Type"], table[2]) == ("text/csv; charset=utf-8", b"points")
    assert (gone[0], gone[2]) == (404, b"No such cup.\n")


def test_one_connection_serves_pages_and_then_becomes_a_websocket(sqlite_server):
    with dial(sqlite_server) as connection:
        for sent in request("/", H2C), request("/", method="HEAD"), *[request("/", COOKIES)] * 5:
            assert ask(connection, sent)[0] == 200
        assert ask(connection, request("/nowhere"))[0] == 404
        assert ask(connection, request("/", HANDSHAKE))[0] == 101


def test_requests_sent_without_waiting_are_not_queued(sqlite_server):
    with dial(sqlite_server) as connection:
        status, headers, _ = ask(connection, request("/") * 50)
        assert (status, headers["Connection"], connection.recv(1)) == (200, "close", b"")


def test_the_front_page_comes_compressed_in_under_80_kb(sqlite_server):
    with closing(HTTPConnection("127.0.0.1", sqlite_server.port, timeout=30)) as web:

        def fetch(path):
            web.request("GET", path, headers={"Accept-Encoding": "gzip, br"})
            reply = web.getresponse()
            assert (reply.status, reply.will_close) == (200, False)
            return reply.headers, reply.read()

        headers, page = fetch("/")
        assert (headers["Content-Encoding"], headers["Vary"]) == ("gzip", "Accept-Encoding")
        paths = set(re.findall(r'"(/static/[^"]+)"', gzip.decompress(page).decode()))
        replies = [(headers, page), *map(fetch, paths)]
    assert len(paths) > 5
    assert sum(len(bytes(headers)) + len(body) for headers, body in replies) < 80_000


def test_a_script_loses_only_the_doc_comments_that_stand_alone():
    cast = b"/** @type {A} */ (a).go();\nconst b = 1; /** b */\n"
    assert without_doc_comments(cast + b"\t/**\n\t * C.\n\t */\nc();\n") == cast + b"\n\n\nc();\n"


def test_a_slow_request_and_an_idle_connection_are_dropped(start_server):
    server = start_server("--limit", "hello_s=1")
    with dial(server) as silent, dial(server) as slow, dial(server) as idle:
        slow.sendall(b"GET / HTTP/1.1\r\nHost: ")
        assert ask(idle, request("/"))[0] == 200
        assert [connection.recv(1) for connection in (silent, slow, idle)] == [b""] * 3


async def test_kept_connections_crowd_out_no_player_and_each_request_is_counted(start_server):
    limits = "--limit", "connections_per_address=1", "--limit", "dials_per_minute=7"
    server = start_server(*limits, "--trusted-proxy", "127.0.0.1")

    def from_(address):
        return request("/", f"X-Forwarded-For: {address}\r\n")

    with ExitStack() as stack:
        for _ in range(6):
            kept = stack.enter_context(dial(server))
            assert ask(kept, from_("192.0.2.7:4711"))[0] == 200
        async with wire(server.url, headers={"X-Forwarded-For": "192.0.2.7"}):
            assert ask(kept, from_("192.0.2.8:4711"))[0] == 200
            status, _, body = ask(kept, from_("192.0.2.7:4712"))
            assert (status, b"Too many requests" in body) == (429, True)


@pytest.mark.parametrize(
    ("peer", "forwarded_for", "key"),
    [
        ("10.0.0.1", ["192.0.2.7:4711"], "192.0.2.7"),
        ("10.0.0.1", ["[2001:db8::7]:4711"], "2001:db8::/64"),
        ("10.0.0.1", ["[2001:db8::7]"], "2001:db8::/64"),
        ("10.0.0.1", ["2001:db8::7"], "2001:db8::/64"),
        ("::ffff:10.0.0.1", ["::ffff:192.0.2.7"], "192.0.2.7"),
        ("10.0.0.1", ["192.0.2.9, 192.0.2.7:1", "10.0.0.2:2"], "192.0.2.7"),
        ("10.0.0.1", ["192.0.2.9, unknown"], "10.0.0.1"),
        ("10.0.0.1", [], "10.0.0.1"),
        ("192.0.2.7", ["192.0.2.9"], "192.0.2.7"),
    ],
)
def test_whose_address_a_request_counts_against(peer, forwarded_for, key):
    assert address_key(Proxies([ip_network("10.0.0.0/8")]).client(parse_address(peer), forwarded_for)) == key


def test_a_node_starts_without_loading_what_only_pages_need():
    program = "import sys, json, impatience_server.cli.main; print(json.dumps(list(sys.modules)))"
    loaded = json.loads(subprocess.check_output([sys.executable, "-c", program]))
    assert "impatience_server.transport.listener" in loaded
    assert not {"starlette.routing", "anyio", "prometheus_client", "impatience_web"} & set(loaded)
