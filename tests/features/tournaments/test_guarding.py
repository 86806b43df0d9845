"""Who may enter a tournament, who is called, what is listed, and what moderators can do."""

import asyncio
import re
from contextlib import AsyncExitStack

from impatience_client import connect
from impatience_server.features.tournaments import queries, views
from tests.commands import admin
from tests.features.tournaments.evenings import entered, fetch, play_through, seats, table
from tests.racing import begin, refused, score_one


async def test_a_watcher_is_never_given_a_code_that_lets_them_in(players, urls):
    host, ann, bob, stranger = await players("host", "ann", "bob", "stranger")
    cup, cups = await entered(host, [ann, bob])
    assert cup.view.settings.watching == "delayed"
    await cup.start()
    rooms = await seats(cups)
    room = await stranger.watch(rooms[0].view.watch_code)
    await rooms[0].say(f"Tell your friends: /t/{cup.code}")
    await room.until(lambda: room.view.chat)
    watched = await stranger.watch_tournament(room.view.tournament)
    assert table(watched.view) == [("ann", 0), ("bob", 0)] and watched.you.can == []
    with refused("not_allowed", "watching only"):
        await watched.join()
    files = [await fetch(urls[1], f"/api/tournament/{watched.code}{end}") for end in ("", ".txt", ".csv")]
    assert cup.code not in repr([room.view, watched.view, await watched.table(), files])
    assert (await ann.join_tournament(watched.code)).you.invite == cup.code
    await cup.cancel()


async def test_an_entrant_who_is_not_watching_is_called_and_one_who_has_unwatched_is_not(players, urls):
    host, ann, bob, cy = await players("host", "ann", "bob", "cy")
    cup, cups = await entered(host, [cy, ann, bob], format="arena", title="Lunch")
    await cups[0].unwatch()
    await ann._connection.close()
    async with connect(urls[0], token=ann.token) as ann:
        await cup.start()
        call = await ann.until(lambda: ann.called)
        assert (call.title, call.tournament) == ("Lunch", cup.view.watch_code)
        rooms = await begin(await ann.join(call.room), await cups[2].next_race())
        await cup.pause()
        await asyncio.gather(*(room.resign() for room in rooms))
        await ann.until(lambda: not ann.called)
    assert cy.called is None
    await cup.cancel()


async def test_a_knockout_is_seeded_by_the_ratings_at_its_start(clocked):
    async with connect(clocked.url, name="ann") as ann, connect(clocked.url, name="bob") as bob:
        cup, _ = await entered(ann, [ann, bob], format="knockout")
        rated = await asyncio.gather(ann.quick_match(), bob.quick_match())
        await asyncio.gather(*(room.ready() for room in rated))
        await rated[0].until(lambda: rated[0].view.race)
        await clocked.skip(10)
        await asyncio.gather(*(room.started() for room in rated))
        await asyncio.gather(rated[0].play("d"), score_one(rated[1]))
        await asyncio.gather(*(room.resign() for room in rated))
        assert (await rated[0].finished()).rated
        await cup.start()
        assert [(side.name, side.seed) for side in cup.view.bracket[0].ties[0].sides] == [
            ("bob", 1),
            ("ann", 2),
        ]


async def test_everyone_can_be_shown_live(clocked, monkeypatch):
    monkeypatch.setattr(views, "ROWS", 1)
    async with connect(clocked.url, name="ann") as ann, connect(clocked.url, name="bob") as bob:
        cup, cups = await entered(ann, [ann, bob], rounds=1)
        await cups[1].show_everyone()
        await cup.start()
        await asyncio.gather(*map(play_through, cups, (1, 0)))
        assert (table(cup.view), table(cups[1].view)) == ([("ann", 2)], [("ann", 2), ("bob", 1)])


async def test_the_public_list_is_shared_out_with_what_is_on_first(clocked):
    soon_ms = int(clocked.node.store.now_ms()) + 600_000
    async with AsyncExitStack() as stack:
        honest, *pests = [await stack.enter_async_context(connect(clocked.url)) for _ in range(9)]
        [caller] = clocked.node.connections.of(honest.id)
        caller.address = "another"
        await honest.create_tournament(title="Next week", public=True, starts_at_ms=soon_ms + 7 * 86_400_000)
        await (await honest.create_tournament(title="Now", format="arena", public=True)).start()
        for _ in range(25):
            await pests[0].create_tournament(title="Spam", public=True, starts_at_ms=soon_ms)
        assert [one.settings.title for one in await honest.tournaments()] == [
            "Now",
            *["Spam"] * 3,
            "Next week",
        ]
        for pest in pests[1:] * 3:
            await pest.create_tournament(title="Spam", public=True, starts_at_ms=soon_ms)
        titles = [one.settings.title for one in await honest.tournaments()]
        assert titles == ["Now", *["Spam"] * (queries.LISTED - 2), "Next week"]


async def test_a_vile_title_is_reported_and_taken_down(clocked, tmp_path):
    flags = "--data-dir", tmp_path
    async with AsyncExitStack() as stack:
        host, ann, judge = [await stack.enter_async_context(connect(clocked.url)) for _ in range(3)]
        await admin("moderator", judge.id, *flags)
        cup, [seen] = await entered(host, [ann], title="Vile", public=True)
        other = await host.create_tournament(title="Worse", public=True)
        await seen.report("Look at this.")
        for attempt in seen.take_down, seen.cancel, cup.take_down:
            with refused("not_host"):
                await attempt()
        [report] = (await judge.moderation.reports()).reports
        assert (report.player.player, "Vile" in report.text) == (host.id, True)
        judged = await judge.watch_tournament(re.search(r"/t/(\w+)", report.text)[1])
        assert judged.you.can == ["remove", "cancel", "take_down"]
        for _ in range(2):
            await judged.take_down("The title.")
        await seen.until(
            lambda: (seen.view.status, seen.view.settings.title) == ("cancelled", "Munger tournament")
        )
        assert "Taken down" in await admin("takedown", other.code, *flags)
        assert await ann.tournaments() == []
        logged = (await judge.moderation.actions()).actions
        assert [(one.measure, one.by and one.by.player, one.player.player) for one in logged[:2]] == [
            ("take_down", None, host.id),
            ("take_down", judge.id, host.id),
        ]
        assert len(logged) == 3 and "The title." in logged[1].why
