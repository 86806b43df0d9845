"""What each kind of viewer was sent, frame by frame."""

import json
import re
from contextlib import AsyncExitStack

import pytest

from impatience_server.room.rerun import positions
from tests.racing import game
from tests.wires import wire

SEED, WIN = game("won")
BOARDS = list(positions("munger", SEED, WIN))
VIEWERS = "leader", "slow", "quitter", "spectator", "stream"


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
