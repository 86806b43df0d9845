import json
import re
import time
from html import unescape
from http.client import HTTPConnection
from urllib.parse import urljoin, urlsplit

from impatience_client import connect
from tests.racing import begin, game, play_all, score_one, start_race


def get(server, path):
    connection = HTTPConnection(urlsplit(server.url).netloc, timeout=30)
    try:
        connection.request("GET", path)
        response = connection.getresponse()
        return response.status, response.headers, response.read()
    finally:
        connection.close()


def test_all_that_a_page_loads_may_be_kept(server):
    status, headers, page = get(server, "/")
    assert (status, headers["Cache-Control"]) == (200, "no-store")
    assert "default-src 'none'" in headers["Content-Security-Policy"]
    assert "unsafe" not in headers["Content-Security-Policy"]
    files = [get(server, path) for path in set(re.findall(r'"(/static/[^"]+)"', page.decode()))]
    assert {(status, "immutable" in headers["Cache-Control"]) for status, headers, _ in files} == {
        (200, True)
    }
    assert get(server, "/static/older/main.js")[1]["Cache-Control"] == "no-store"


def preview(server, path):
    page = get(server, path)[2].decode()
    return {name: unescape(text) for name, text in re.findall(r'property="og:(\w+)" content="([^"]*)"', page)}


async def test_a_link_says_what_it_is_and_gives_nothing_away(server):
    seed, moves = game("won")
    async with connect(server.url, name='"><b>Ann') as ann, connect(server.url, name="Bob") as bob:
        room, _ = await start_race(ann, bob, seed=seed, grace_s=0)
        assert preview(server, f"/r/{room.code}")["title"] == '"><b>Ann invites you to race Munger'
        watching = get(server, f"/r/{room.watch_code}")[2].decode()
        assert [word for word in (room.code, seed, "<b>") if word in watching] == []
        assert preview(server, f"/r/{room.watch_code}")["title"] == 'Watch "><b>Ann and Bob at Munger'
        await play_all(room, moves)
        race = (await room.finished()).race
        assert preview(server, f"/replay/{race}")["description"].startswith('"><b>Ann solved the deal in 0:')
        assert preview(server, f"/ghost/{race}/1")["title"] == "Can you beat Bob at Munger?"
        assert preview(server, f"/player/{bob.id}")["title"] == "Bob"
        at_ms = (int(time.time()) // 86_400 + 2) * 86_400_000
        cup = await bob.create_tournament(title="Club night", starts_at_ms=at_ms)
        shown = preview(server, f"/t/{cup.view.watch_code}")
        assert (shown["title"], shown["description"][-13:]) == ("Club night", "at 00:00 UTC.")
        await cup.cancel()
    assert get(server, shown["image"].removeprefix(server.site))[1]["Content-Type"] == "image/jpeg"


async def test_a_finished_tournament_names_its_winner_and_lists_its_replays(server):
    async with connect(server.url, name="Ann") as ann, connect(server.url, name="Bob") as bob:
        cup = await ann.create_tournament(format="knockout", countdown_s=0)
        cups = [await player.join_tournament(cup.code) for player in (ann, bob)]
        await cup.start()
        rooms = await begin(*[await one.next_race() for one in cups])
        await score_one(rooms[1])
        for room in rooms:
            await room.resign()
        await cup.finished()
        assert preview(server, f"/t/{cup.code}")["description"].endswith("with 2 players. Bob has won.")
        [final] = json.loads(get(server, f"/api/tournament/{cup.view.watch_code}/races")[2])
        assert (final["round_name"], sorted(final["names"])) == ("Final", ["Ann", "Bob"])
        assert (await ann.replay(final["race"])).standings[0].name == "Bob"


def test_the_site_can_be_added_to_a_home_screen(server):
    address = re.search(r'rel="manifest" href="([^"]+)"', get(server, "/")[2].decode())[1]
    for icon in json.loads(get(server, address)[2])["icons"]:
        assert get(server, urljoin(address, icon["src"]))[1]["Content-Type"] == icon["type"]


def test_about_has_the_operators_words_as_text(start_server, tmp_path):
    (about := tmp_path / "about.txt").write_text(
        "Run by the <b>Tuesday</b> club.\n\nBe kind. {site}", "utf-8"
    )
    page = get(start_server("--about", about, "--public-url", "https://cards.test"), "/about")[2].decode()
    assert "Run by the &lt;b&gt;Tuesday&lt;/b&gt; club.</p>" in page
    assert "Be kind. {site}</p>" in page
    assert "impatience --server https://cards.test" in page


def test_a_wrong_address_gets_a_page_that_says_so(server):
    for path, words in {
        "/r/ACDEFG": "No such room",
        "/r/%3Cscript%3E": "No such room",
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
