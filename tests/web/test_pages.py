import re
from http.client import HTTPConnection
from urllib.parse import urlsplit


def get(server, path):
    connection = HTTPConnection(urlsplit(server.url).netloc, timeout=30)
    try:
        connection.request("GET", path)
        response = connection.getresponse()
        return response.status, response.headers, response.read()
    finally:
        connection.close()


def test_all_that_a_page_loads_is_small_and_may_be_kept(server):
    status, headers, page = get(server, "/")
    assert (status, headers["Cache-Control"]) == (200, "no-store")
    assert "default-src 'none'" in headers["Content-Security-Policy"]
    assert "unsafe" not in headers["Content-Security-Policy"]
    files = [get(server, path) for path in set(re.findall(r'"(/static/[^"]+)"', page.decode()))]
    assert {(status, "immutable" in headers["Cache-Control"]) for status, headers, _ in files} == {
        (200, True)
    }
    assert len(page) + sum(len(body) for _, _, body in files) < 150_000
    assert get(server, "/static/older/main.js")[1]["Cache-Control"] == "no-store"


def test_a_wrong_address_gets_a_page_that_says_so(server):
    for path, words in {
        "/r/ACDEFG": "No such room",
        "/r/%3Cscript%3E": "A code is 6 letters",
        "/r/%ff%00": "A code is 6 letters",
        "/replay/0123456789abcdef": "Nothing here",
        "/replay/0123456789abcdef.json": "Nothing here",
        "/ghost/0123456789abcdef/0": "Nothing here",
        "/replay/%3Cscript%3E": "No page has this address",
        "/static/../pages.py": "No page has this address",
        "/static/x/..%2fpages.py": "No page has this address",
        "/static/x/../../pages.py": "No page has this address",
        "/static/": "No page has this address",
    }.items():
        status, _, body = get(server, path)
        assert status == 404, path
        assert words in body.decode(), path
        assert b"<script" not in body, path
