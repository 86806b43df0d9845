"""What happens to a player reaches each format of tournament, before, during and after it.

One tournament holds a whole column: each entrant is named for what happens to them. After each such thing,
the news, the whole table, the JSON, the text, the CSV, the public list and the profiles must agree.
"""

import asyncio
import csv
import io
import itertools
import json
from contextlib import AsyncExitStack, suppress

import msgspec
import pytest

import impatience_seeds
from impatience_client import Refused, connect
from impatience_server.features.moderation import actions
from impatience_server.room.race import Race
from tests.features.tournaments.evenings import QUICK, fetch, get_home
from tests.racing import begin, refused

FATES = (
    "banned", "unbanned", "muted", "renamed", "voided", "released", "deleted", "signed-out", "withdrawn",
    "removed", "away", "busy",
)  # fmt: skip
CHEATS = "banned", "voided", "removed"
FORMATS, MOMENTS = ("rounds", "knockout", "arena", "league"), ("before", "during", "after")


class Evening:
    """It is paused between waves of races, so that the test says when each is called."""

    def __init__(self, server, stack):
        self.server, self.stack = server, stack
        self.players, self.cups, self.seats = {}, {}, {}
        self.absent = set()  # who do not come when they are called

    async def connect(self, **options):
        return await self.stack.enter_async_context(connect(self.server.url, **options))

    async def open(self, format, names):
        self.host, self.moderator = await self.connect(name="host"), await self.connect(name="judge")
        await self.server.node.database.write(lambda tx: actions.appoint(tx, self.moderator.id, True, ""))
        self.is_league = format == "league"
        terms = QUICK | {
            "starts_at_ms": int(self.server.node.store.now_ms()) + 86_400_000 if self.is_league else None
        }
        self.cup = await self.host.create_tournament(
            format=format, title="Club night", rounds=2, minutes=60, time_limit_s=3600, public=True, **terms
        )
        self.watched = await self.moderator.watch_tournament(self.cup.view.watch_code)
        for name in names:
            self.players[name] = await self.connect(name=name)
            self.cups[name] = await self.players[name].join_tournament(self.cup.code)

    async def act(self, measure, player, **terms):
        await self.moderator.moderation.act(measure, "A test.", player=player.id, **terms)

    async def deal(self):
        """Calls the next wave, and waits until its cards are showing. Returns who was called."""
        cup = self.cup
        if self.is_league:
            return await self.open_round()
        await (cup.start() if cup.view.status == "open" else cup.resume())
        await cup.until(lambda: cup.view.heats or cup.is_over)
        if cup.is_over:
            return []
        await cup.pause()
        called = [name for heat in cup.view.heats for name in heat.names]
        for name in sorted(self.players.keys() - self.absent):
            if code := (await self.cups[name].table()).you.room:
                self.seats[name] = await self.players[name].join(code)
        await asyncio.gather(*(room.ready() for room in self.seats.values()))
        if len(self.seats) < len(called):
            await self.server.skip(31)
        await asyncio.gather(*(room.started() for room in self.seats.values()))
        return called

    async def open_round(self):
        """As `deal`, in a league: all who may race the next round begin it."""
        cup = self.cup
        await (cup.start() if cup.view.status == "open" else cup.end_round())
        if cup.view.until_at_ms is None:
            await cup.finished()
        for name in sorted(self.players.keys() - self.absent):
            if "race" in (await self.cups[name].table()).you.can and self.cups[name].you.standing:
                self.seats[name] = await self.cups[name].play_round()
        await begin(*self.seats.values())
        return [room.view.race.racers[0].name for room in self.seats.values()]

    async def race(self):
        """Cheats get a card home, and so beat whoever is honest."""

        async def play(name, room):
            with suppress(Refused):
                await get_home(room, int(name in (*CHEATS, "released")))
                if self.is_league:  # its table may not yet have shown the try as under way
                    await room.finished()

        seats, self.seats = self.seats, {}
        await asyncio.gather(*(play(name, room) for name, room in seats.items() if name not in self.absent))
        if "away" in self.absent.intersection(seats):
            await self.server.skip(3601 if self.is_league else 61)
        cup = self.cup
        await cup.until(
            lambda: not cup.view.heats and all(line.note != "racing" for line in cup.view.standings)
        )

    async def run_to_the_end(self):
        called = []
        for wave in itertools.count(1):
            if self.cup.is_over:
                return called
            if self.cup.view.settings.format == "arena" and wave == 2:
                await self.cup.end_round()
            else:
                called += await self.deal()
                await self.race()

    async def agreed_view(self):
        view, url, path = await self.watched.table(), self.server.url, f"/api/tournament/{self.cup.code}"
        lines = [(line.place, line.name, line.points) for line in view.standings]
        placed = [line for line in view.standings if line.races]
        assert [place for place, *_ in lines] == [
            *range(1, len(placed) + 1),
            *[0] * (len(lines) - len(placed)),
        ]
        page, text, sheet = await asyncio.gather(*(fetch(url, path + end) for end in ("", ".txt", ".csv")))
        first, view = view, await self.watched.table()
        shared = "text", "standings", "bracket", "organiser", "settings", "entrants"
        built = json.loads(msgspec.json.encode(view))
        if any(getattr(first, field) != getattr(view, field) for field in shared):  # a walkover moved it on
            return await self.agreed_view()
        assert [json.loads(page)[field] for field in shared] == [built[field] for field in shared]
        heading, *rows, _link = text.decode().splitlines()
        assert heading == f"{view.settings.title}: {view.text}"
        assert [row.rpartition(" point")[0] for row in rows] == [
            f"{f'{place}.' if place else '-'} {name}, {points}" for place, name, points in lines
        ]
        cells = list(csv.reader(io.StringIO(sheet.decode())))[1:]
        assert [(int(row[0] or 0), row[1].lstrip("'"), int(row[2])) for row in cells] == lines
        await self.watched.until(lambda: self.watched.view.standings == view.standings)
        listed = [one.entrants for one in await self.moderator.tournaments() if one.code == self.cup.code]
        assert listed == ([view.entrants] if view.organiser and not self.watched.is_over else listed[:0])
        if "has won" in view.text:
            assert view.text == f"{placed[0].name} has won."
        return view

    async def check_profiles(self, view):
        places = {line.player: line.place for line in view.standings if line.place}
        size = sum(line.place > 0 for line in view.standings)
        for name, player in self.players.items():
            if name != "deleted":
                honours = [
                    (one.place, one.entrants) for one in (await self.moderator.profile(player.id)).tournaments
                ]
                assert honours == (
                    [(places[player.id], size)] if player.id in places and not self.is_league else []
                )

    async def befall(self, fate):
        player, cup = self.players[fate], self.cups[fate]
        if fate in ("banned", "unbanned", "deleted", "away", "busy"):
            self.absent.add(fate)
        if fate in ("busy", "deleted") and fate in self.seats:
            await self.seats.pop(fate).resign()
        match fate:
            case "banned" | "unbanned":
                await self.act("ban", player)
                with refused("banned"):
                    await player.until(lambda: False)
                if fate == "unbanned":
                    await self.act("unban", player)
                    self.players[fate] = await self.connect(token=player.token)
                    self.cups[fate] = await self.players[fate].watch_tournament(cup.code)
                    if room := self.seats.pop(fate, None):
                        with suppress(Refused):
                            self.seats[fate] = await self.players[fate].join(room.code)
                    self.absent.remove(fate)
            case "muted":
                await self.act("mute", player)
            case "renamed":
                await self.act("rename", player, name="Newname")
            case "voided":
                await self.act("void", player)
            case "released":
                for race in (await player.history()).races:
                    if race.held:
                        await self.act("release", player, race=race.race)
            case "deleted":
                await player.delete()
            case "signed-out":
                await self.connect(code=(await player.link_code()).code)
                await player.sign_out(next(one.id for one in await player.devices() if not one.current))
            case "withdrawn":
                await cup.leave()
            case "removed":
                await self.cup.remove(player.id)
            case "away":
                await player._connection.close()
            case "busy":
                room = await player.create(seats=2, countdown_s=0, time_limit_s=3600)
                await begin(room, await (await self.connect()).join(room.code))


@pytest.fixture
async def evening(clocked, monkeypatch):
    numbers = itertools.count(1)

    async def from_the_library(*kind):
        return impatience_seeds.lookup("munger", next(numbers)).seed

    monkeypatch.setattr(clocked.node.pool, "take", from_the_library)
    monkeypatch.setattr(Race, "is_held", lambda race, racer: racer.member.name == "released")
    async with AsyncExitStack() as stack:
        yield Evening(clocked, stack)


@pytest.mark.parametrize("moment", MOMENTS)
@pytest.mark.parametrize("format", FORMATS)
async def test_what_befalls_an_entrant(evening, format, moment):
    await evening.open(format, [*FATES, "ann", "bob", "cy", "di"])
    if moment != "before":
        await evening.deal()
        await evening.race()
        await (evening.deal() if moment == "during" else evening.run_to_the_end())
    view = await evening.agreed_view()
    for fate in FATES:
        before, player = {line.player: line for line in view.standings}, evening.players[fate].id
        await evening.befall(fate)
        view = await evening.agreed_view()
        lines = {line.player: line for line in view.standings}
        was, now = before[player], lines.get(player)
        if fate in ("banned", "removed", "deleted") or (fate, moment) == ("withdrawn", "before"):
            assert now is None and fate not in [line.name for line in view.standings]
            assert ("(deleted)" in [line.name for line in view.standings]) == (
                FATES.index(fate) >= FATES.index("deleted")
            )
        elif fate == "voided":
            assert (now.place, now.races, was.races > 0) == (0, 0, moment != "before")
        elif (format, moment) == ("league", "during") and fate in ("unbanned", "busy"):
            assert now.races - was.races in (0, 1)  # it ended their try, which counts once it is recorded
        elif fate == "released":
            assert (was.races, now.races > 0) == (0, moment != "before")
        else:
            assert (now.name, now.races) == ("Newname" if fate == "renamed" else fate, was.races)
        if fate != "released":  # which takes back what its rival was given
            assert all(
                line.points >= before[one].points for one, line in lines.items() if one not in (player, None)
            )

    await evening.race()
    called = await evening.run_to_the_end()
    assert not {"banned", "removed", "deleted", "(deleted)", "withdrawn", "renamed"}.intersection(called)
    assert format != "arena" or not {"away", "busy"}.intersection(called)
    view = await evening.agreed_view()
    assert view.status == "finished" and view.standings[0].name not in ("banned", "removed")
    await evening.check_profiles(view)


@pytest.mark.parametrize("moment", MOMENTS)
@pytest.mark.parametrize("format", FORMATS)
async def test_what_befalls_the_organiser(evening, format, moment):
    await evening.open(format, ["ann", "voided", "cy"])
    host, watched = evening.host, evening.watched
    if moment != "before":
        await evening.deal()
        await evening.race()
    if moment == "after":
        await evening.run_to_the_end()
    before = await evening.agreed_view()
    await evening.act("mute", host)
    await evening.act("void", host)
    await evening.act("rename", host, name="Newname")
    view = await evening.agreed_view()
    assert (view.organiser.name, view.status, view.standings) == ("Newname", before.status, before.standings)

    await evening.act("ban", host)
    # Nothing waits for their word: a pause ends, and what has not started is cancelled.
    status = {"before": "cancelled", "during": "running", "after": "finished"}[moment]
    if evening.is_league:  # which never waits for it
        status = before.status
    else:
        await watched.until(lambda: watched.view.status == status and (watched.view.heats or watched.is_over))
    await watched.until(lambda: watched.view.organiser is None)
    view = await evening.agreed_view()
    assert view.organiser is None and "Club" not in view.share
    assert "Club" not in repr(await evening.players["ann"].profile())

    await evening.act("unban", host)
    assert (await evening.agreed_view()).settings.title == "Club night"
    await (await evening.connect(token=host.token)).delete()
    view = await watched.table()
    assert (view.organiser, view.status, view.entrants) == (None, status, 3)
