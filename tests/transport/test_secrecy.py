"""What each kind of viewer was sent, frame by frame."""

import asyncio
import json
import re
from contextlib import AsyncExitStack, closing
from http.client import HTTPConnection
from itertools import product

import pytest

from impatience_server.features.moderation.actions import appoint
from impatience_server.room.rerun import positions
from tests.features.test_fair_play import trio  # noqa: F401 (a fixture)
from tests.racing import game
from tests.wires import wire

SEED, WIN = game("won")
BOARDS = list(positions("munger", SEED, WIN))
VIEWERS = "leader", "slow", "quitter", "spectator", "stream"
REPLAY_PATHS = ("replay", ".json"), ("replay", ""), ("ghost", "")


def seen_by(step):
    """The cards that have been face up by then."""
    return {c for b in BOARDS[: step + 1] for pile in (*b.piles, b.waste) for c in pile if c.isupper()}


def cards_in(messages):
    return {
        card.upper()
        for card in re.findall(r'"([A2-9TJQK][CDHS]|[atjqk][cdhs]|[2-9][chs])"', json.dumps(messages))
    }


async def gather_viewers(stack, urls, **options):
    """Three racers, of whom one has resigned, and a spectator by each code."""
    viewers = {n: await stack.enter_async_context(wire(urls[i % 2], name=n)) for i, n in enumerate(VIEWERS)}
    leader, slow, quitter, spectator, stream = viewers.values()
    lobby = (await leader.ask("create", options={"seats": 3, "countdown_s": 0.1, "seed": SEED, **options}))[
        "view"
    ]
    await spectator.ask("watch", room=lobby["code"])
    await stream.ask("watch", room=lobby["watch_code"])
    for racer in slow, quitter, leader:
        await racer.ask("join", room=lobby["code"])
        await racer.ask("ready", room=lobby["code"])
    for viewer in viewers.values():
        race = {"room": lobby["code"], "race": (await viewer.view("racing"))["race"]["id"]}
    await quitter.ask("resign", **race)
    return viewers, race


async def lead(viewers, race, start, stop):
    for n in range(start, stop):
        assert (await viewers["leader"].ask("play", **race, n=n + 1, move=WIN[n]))["type"] == "played"


async def hear_progress(viewer, step):
    home = BOARDS[step].cards_home
    await viewer.hear(lambda m: m["type"] == "progress" and any(r["home"] == home for r in m["racers"]))


@pytest.mark.parametrize("watching", ["live", "delayed", "progress"])
async def test_no_hidden_card_seed_or_aside_comes_early(urls, watching):
    async with AsyncExitStack() as stack:
        viewers, race = await gather_viewers(stack, urls, watching=watching)
        for name in "spectator", "quitter":
            await viewers[name].ask("say", room=race["room"], text="psst")
        for start, stop in (0, 25), (25, 50), (50, len(WIN) - 1):
            await lead(viewers, race, start, stop)
            for name, viewer in viewers.items():
                await hear_progress(viewer, stop)
                await viewer.ask("get_replay", race=race["race"])
                await viewer.ask("watch", room=(await viewer.view("racing"))["code"])
                follows = name == "leader" or (name != "slow" and watching == "live")
                assert cards_in(viewer.heard) <= seen_by(stop if follows else 0), name
                assert SEED not in json.dumps(viewer.heard)
        for name in "leader", "slow":
            assert "psst" not in json.dumps(viewers[name].heard)
        assert race["room"] not in json.dumps(viewers["stream"].heard)
        assert (len(cards_in(viewers["spectator"].heard)) > len(seen_by(0))) is (watching == "live")
        assert bool(cards_in(viewers["spectator"].heard)) is (watching != "progress")

        await lead(viewers, race, len(WIN) - 1, len(WIN))
        await viewers["slow"].ask("resign", **race)
        for viewer in viewers.values():
            end = await viewer.view("finished")
            assert (end["result"]["seed"], len(end["chat"]), len(end["boards"])) == (SEED, 2, 3)


@pytest.mark.parametrize("options", [{}, {"public": True}])
async def test_by_default_a_second_tab_learns_no_card(urls, options):
    async with AsyncExitStack() as stack:
        viewers, race = await gather_viewers(stack, urls, **options)
        await lead(viewers, race, 0, 60)
        for n in range(20):
            await viewers["slow"].ask("play", **race, n=n + 1, move=WIN[n])
        for name in "spectator", "quitter", "stream":
            await hear_board(viewers[name], 20)
            await viewers[name].ask("get_rooms")
            assert seen_by(0) < cards_in(viewers[name].heard) <= seen_by(20) < seen_by(60)
        await viewers["slow"].ask("resign", **race)
        await hear_board(viewers["stream"], 60)


async def hear_board(viewer, step):
    """Waits for a board that has been through so many steps of the game."""
    piles, stock = BOARDS[step].view().piles, len(BOARDS[step].stock)
    await viewer.hear(
        lambda m: (
            m["type"] == "boards"
            and any(
                (seen["board"]["piles"], seen["board"]["stock"]) == (piles, stock) for seen in m["boards"]
            )
        )
    )


async def test_nothing_of_a_recorded_match_comes_before_its_rival_has_ended(clocked, trio):  # noqa: F811
    async def begin_match(racer):
        await racer.ask("queue", wait_s=0)
        code = (await racer.hear(lambda m: m["type"] == "matched"))["room"]
        await racer.ask("join", room=code)
        await eve.ask("watch", room=code)
        await racer.ask("ready", room=code)
        race = (await racer.view("countdown"))["race"]["id"]
        await clocked.skip(3)
        await racer.view("racing")
        return {"room": code, "race": race}

    async def pry(*races):
        for race, viewer in product(races, (ann, bob, eve)):
            for kind in "get_replay", "race_ghost":
                assert (await viewer.ask(kind, race=race["race"]))["code"] in ("sealed", "not_found")
            await viewer.ask("watch", room=race["room"])
            assert (await viewer.ask("get_hint", room=race["room"]))["type"] == "refused"
            await viewer.ask("report", player=first_racer, reason="cheating", race=race["race"])
            for kind in "get_profile", "get_history", "get_dossier":
                await viewer.ask(kind, player=first_racer)
            for kind in "get_featured", "get_rooms", "follow_news", "get_reports", "get_leaderboard":
                await viewer.ask(kind)
        for race, path in product(races, ("/replay/{}.json", "/replay/{}", "/ghost/{}")):
            assert SEED not in await asyncio.to_thread(page, clocked.url, path.format(race["race"]))
        for viewer, steps in (ann, 40), (bob, 0):
            assert cards_in(viewer.heard) <= seen_by(steps)
        assert cards_in(eve.heard) == set()
        assert SEED not in json.dumps([viewer.heard for viewer in (ann, bob, eve)])

    async with wire(clocked.url) as ann, wire(clocked.url) as bob, wire(clocked.url) as eve:
        first_racer = ann.welcome["player"]["id"]
        await clocked.node.database.write(lambda tx: appoint(tx, eve.welcome["player"]["id"], True, ""))
        first = await begin_match(ann)
        await clocked.skip(30)
        await lead({"leader": ann}, first, 0, 40)
        await ann.ask("resign", **first)
        await ann.view("finished")
        assert (await ann.ask("get_own_review", **first))["type"] == "review"
        await pry(first)
        second = await begin_match(bob)
        await clocked.skip(60)
        await hear_progress(bob, 40)
        await pry(first, second)
        log = "".join(entry.data for entry in (await clocked.node.store.read(second["room"])).entries)
        assert json.dumps(WIN[:3], separators=",:")[1:-1] not in log
        await bob.ask("resign", **second)
        await bob.hear(lambda m: SEED in json.dumps(m), since=len(bob.heard) - 1)
        assert (await eve.ask("get_replay", race=second["race"]))["replay"]["racers"][1]["moves"] == WIN[:40]


@pytest.mark.parametrize("rounds", [1, 2], ids=["challenge", "league"])
async def test_nothing_of_a_leagues_deal_comes_before_its_last_try_has_ended(clocked, trio, rounds):  # noqa: F811
    async def begin_try(racer):
        room = (await racer.ask("play_round", tournament=code))["view"]["code"]
        await eve.ask("watch", room=room)
        await racer.ask("ready", room=room)
        return {"room": room, "race": (await racer.view("racing"))["race"]["id"]}

    async def pry(*races):
        for race, viewer in product(races, (ann, bob, eve)):
            for kind in "get_replay", "race_ghost", "get_own_review":
                if viewer is not ann or kind != "get_own_review":
                    assert (await viewer.ask(kind, **race))["type"] == "refused"
            await viewer.ask("watch", room=race["room"])
            assert (await viewer.ask("get_hint", room=race["room"]))["type"] == "refused"
            await viewer.ask("report", player=first_racer, reason="cheating", race=race["race"])
            for kind in "get_profile", "get_history", "get_dossier":
                await viewer.ask(kind, player=first_racer)
            for kind in (
                "get_featured",
                "get_rooms",
                "follow_news",
                "get_reports",
                "get_tournaments",
                "watch_tournament",
            ):
                await viewer.ask(kind, tournament=code, own=True)
            assert not (await viewer.ask("get_round", tournament=code, round=1))["table"]["replays_open"]
        paths = [f"/api/tournament/{code}{end}" for end in ("", ".txt", ".csv", ".ics")]
        paths += [f"/{kind}/{race['race']}{end}" for race in races for kind, end in REPLAY_PATHS]
        for path in paths:
            assert SEED not in await asyncio.to_thread(page, clocked.url, path)
        for viewer, steps in (ann, 40), (bob, 0):
            assert cards_in(viewer.heard) <= seen_by(steps)
        assert cards_in(eve.heard) == set()
        assert SEED not in json.dumps([viewer.heard for viewer in (ann, bob, eve)])

    async with wire(clocked.url) as ann, wire(clocked.url) as bob, wire(clocked.url) as eve:
        first_racer = ann.welcome["player"]["id"]
        await clocked.node.database.write(lambda tx: appoint(tx, eve.welcome["player"]["id"], True, ""))
        options = {"format": "league", "rounds": rounds, "countdown_s": 0, "public": True, "watching": "live"}
        code = (await eve.ask("create_tournament", options=options))["view"]["code"]
        first = await begin_try(ann)
        await clocked.skip(30)
        await lead({"leader": ann}, first, 0, 40)
        await ann.ask("resign", **first)
        await ann.view("finished")
        assert (await ann.ask("get_own_review", **first))["type"] == "review"
        await pry(first)
        second = await begin_try(bob)
        await eve.ask("run_tournament", tournament=code, action="end_round")
        await clocked.skip(60)
        await hear_progress(bob, 40)
        await pry(first, second)
        await bob.ask("resign", **second)
        await bob.hear(lambda m: ((m.get("view") or {}).get("result") or {}).get("race") == second["race"])
        assert (await eve.ask("get_replay", race=first["race"]))["replay"]["seed"] == SEED


def page(url, path):
    with closing(HTTPConnection(url.removeprefix("ws://"))) as connection:
        connection.request("GET", path)
        return connection.getresponse().read().decode()
