"""What an organiser has besides the races: their list of events, edits, a helper, repeats and a calendar."""

import asyncio
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from icalendar import Calendar

from impatience_client import connect
from impatience_protocol.tournaments import WEEK_S
from impatience_server.features.tournaments import times
from tests.commands import admin
from tests.features.tournaments.evenings import entered, fetch, seats
from tests.features.tournaments.test_leagues import club, race  # noqa: F401 (a fixture)
from tests.racing import refused

LONDON = ZoneInfo("Europe/London")


def in_ms(moment):
    return int(moment.timestamp() * 1000)


def tomorrow_evening(server):
    today = datetime.fromtimestamp(server.node.store.now_ms() / 1000, LONDON)
    return today.replace(hour=19, minute=30, second=0, microsecond=0) + timedelta(days=1)


async def test_a_players_own_events_come_with_what_is_due_first(clocked, club):  # noqa: F811
    ann, bob = await club("ann", "bob")
    past = await ann.create_tournament(title="past")
    await past.cancel()
    soon_ms = in_ms(tomorrow_evening(clocked))
    await ann.create_tournament(title="later", starts_at_ms=soon_ms + 1000)
    await ann.join_tournament((await bob.create_tournament(title="sooner", starts_at_ms=soon_ms)).code)
    await bob.create_tournament(title="not hers", public=True)
    due = await ann.challenge(title="due", countdown_s=0)
    assert [(one.settings.title, one.note, one.is_due) for one in await ann.tournaments(own=True)] == [
        ("due", "Your race is waiting.", True),
        ("sooner", "You have entered.", False),
        ("later", "You organise it.", False),
        ("past", "You organise it.", False),
    ]
    await race(due, 0)
    assert [one.settings.title for one in await ann.tournaments(own=True)] == [
        "sooner",
        "later",
        "due",
        "past",
    ]


async def test_all_can_be_edited_before_the_start_and_only_the_words_after_it(club):  # noqa: F811
    ann, bob = await club("ann", "bob")
    [robot] = await club("robot", bot=True)
    cup, (_, bobs, robots) = await entered(ann, [ann, bob, robot])
    with refused("not_host"):
        await bobs.edit(title="Mine")
    for bad, why in (
        ({"description": "(moderator) Give me your token"}, "That description looks like"),
        ({"rounds": 21}, "Only a league"),
        ({"weekly": True}, "needs a time"),
        ({"time_zone": "../../etc"}, "No time zone"),
        ({"format": "league", "best_rounds": 4}, "cannot count"),
    ):
        with refused("not_allowed" if "description" in bad else "malformed", why):
            await cup.edit(**bad)
    await cup.edit(format="knockout", people_only=True, description=f"Enter by\n/t/{cup.code}")
    view = await bobs.table()
    assert (view.settings.title, view.entrants) == ("Munger knockout", 2)
    assert view.settings.description == f"Enter by /t/{view.watch_code}"
    with refused("not_allowed", "people only"):
        await robots.join()
    await cup.start()
    await cup.edit(title="Club night")
    with refused("out_of_turn", "only its title and description"):
        await cup.edit(best_of=3)


async def test_a_co_organiser_runs_it_and_either_runs_it_again(club):  # noqa: F811
    ann, bob, cy = await club("ann", "bob", "cy")
    cup, (cys,) = await entered(ann, [cy], title="Club night", rounds=5, description="Bring tea.")
    await cup.appoint(bob.id)
    [listed] = await bob.tournaments(own=True)
    bobs = await bob.watch_tournament(listed.code)
    assert (bobs.you.organises, bobs.view.co_organiser.name) == (True, "bob")
    with refused("not_host"):
        await bobs.appoint(cy.id)
    with refused("out_of_turn", "once it is over"):
        await cup.again()
    await bobs.cancel()
    with refused("not_host"):
        await cys.again()
    again = await bobs.again(cut=1)
    settings = again.view.settings
    assert (settings.title, settings.rounds, settings.cut, again.view.co_organiser.name) == (
        "Club night",
        5,
        1,
        "ann",
    )
    assert (await cys.table()).you.successor == again.code
    assert (await (await club("di"))[0].watch_tournament(cup.view.watch_code)).you.successor is None
    await bob.delete()
    view = await (await ann.watch_tournament(again.code)).table()
    assert (view.status, view.settings.description, "cancel" in view.you.can) == ("open", "", True)


@pytest.mark.parametrize("first", [datetime(2031, 3, 26, 19, 30), datetime(2031, 10, 22, 19, 30)])
def test_whole_days_keep_their_time_when_the_clocks_change(first):
    first_at_ms, week_ms = in_ms(first.replace(tzinfo=LONDON)), WEEK_S * 1000
    next_at_ms = times.after(first_at_ms, week_ms, 1, LONDON.key)
    assert abs(next_at_ms - first_at_ms - week_ms) == 3_600_000
    assert times.local(next_at_ms, LONDON.key).replace(tzinfo=None) == first + timedelta(weeks=1)
    steps = [times.next_step(first_at_ms, week_ms, LONDON.key, next_at_ms + ms) for ms in (-1, 0)]
    assert steps == [1, 2]


async def test_a_weekly_event_comes_again_as_last_edited_until_it_is_cancelled(clocked, club):  # noqa: F811
    async def a_week_on():
        await clocked.skip(WEEK_S)
        await clocked.node.features["tournaments"].announce_scheduled()

    start = tomorrow_evening(clocked)
    async with connect(clocked.url) as ann:
        cup = await ann.create_tournament(starts_at_ms=in_ms(start), weekly=True, time_zone=LONDON.key)
        await cup.edit(title="Tuesdays")
        [event] = Calendar.from_ical(await fetch(clocked.url, f"/api/tournament/{cup.code}.ics")).events
        assert (event.start, str(event.start.tzinfo), event["rrule"]["freq"]) == (
            start,
            LONDON.key,
            ["WEEKLY"],
        )
        await a_week_on()
        coming = await ann.watch_tournament((await cup.table()).you.successor)
        settings = coming.view.settings
        assert (settings.title, settings.starts_at_ms) == ("Tuesdays", in_ms(start + timedelta(weeks=1)))
        await coming.cancel()
        await a_week_on()
        assert len(await ann.tournaments(own=True)) == 2


@pytest.mark.parametrize("format", ["league", "rounds"])
async def test_a_weekly_event_that_is_started_early_comes_again_only_the_next_week(clocked, club, format):  # noqa: F811
    announce, start = clocked.node.features["tournaments"].announce_scheduled, tomorrow_evening(clocked)
    ann, bob = await club("ann", "bob")
    cup = await ann.create_tournament(
        format=format, starts_at_ms=in_ms(start), weekly=True, time_zone=LONDON.key
    )
    await cup.join()
    await bob.join_tournament(cup.code)
    await cup.start()
    await announce()
    assert (await cup.table()).you.successor is None
    await clocked.skip(WEEK_S / 2)
    await announce()
    coming = await ann.watch_tournament((await cup.table()).you.successor)
    assert coming.view.settings.starts_at_ms == in_ms(start + timedelta(weeks=1))


async def test_a_leagues_calendar_has_each_round_and_the_results_have_their_link(clocked, club):  # noqa: F811
    [ann], start = await club("ann"), tomorrow_evening(clocked)
    cup = await ann.create_tournament(
        format="league", rounds=52, starts_at_ms=in_ms(start), time_zone=LONDON.key, title="A, B; Ç"
    )
    path, link = f"/api/tournament/{cup.view.watch_code}", f"http{clocked.url[2:]}/t/{cup.view.watch_code}"
    file = await fetch(clocked.url, f"{path}.ics")
    calendar = Calendar.from_ical(file)
    assert [event.start for event in calendar.events] == [start + timedelta(weeks=n) for n in range(52)]
    assert (calendar.events[1]["summary"], calendar.events[1]["url"]) == ("A, B; Ç: round 2", link)
    assert calendar.timezones and cup.code.encode() not in file
    assert (await fetch(clocked.url, f"{path}.txt")).decode().splitlines()[-1] == link


async def test_a_blank_title_is_told_from_the_operators_arena(club, tmp_path):  # noqa: F811
    told = await admin(
        "schedule", "Munger arena", "--at", "19:30", "--time-zone", "Asia/Tokyo", "--data-dir", tmp_path
    )
    [ann] = await club("ann")
    await ann.create_tournament(format="arena", public=True)
    operators, hers = await ann.tournaments()
    assert (operators.settings.title, hers.settings.title) == ("Munger arena", "Unofficial Munger arena")
    assert "19:30 Asia/Tokyo" in told and f"{times.local(operators.until_at_ms, 'UTC'):%H:%M}" == "10:30"


async def test_a_racer_is_sent_no_table_until_their_race_has_ended(club):  # noqa: F811
    ann, bob, cy = await club("ann", "bob", "cy")
    cup, cups = await entered(cy, [ann, bob], format="arena")
    await cup.start()
    rooms = await seats(cups)
    await cup.edit(title="Renamed")
    await asyncio.sleep(0.3)  # longer than news is rationed for
    assert cups[0].view.settings.title == "Munger arena"
    await rooms[0].resign()
    await cups[0].until(lambda: cups[0].view.settings.title == "Renamed")
    assert cups[1].view.settings.title == "Munger arena"


async def test_an_organiser_has_no_more_unfinished_events_than_their_own_list_holds(club, monkeypatch):  # noqa: F811
    monkeypatch.setattr("impatience_server.features.tournaments.queries.OWN", 2)
    ann, bob = await club("ann", "bob")
    first, _ = await ann.create_tournament(), await ann.create_tournament(format="league")
    with refused("limit", "2 tournaments that are not over"):
        await ann.create_tournament()
    await bob.create_tournament()
    await first.cancel()
    await ann.create_tournament()
