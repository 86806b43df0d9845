"""python -m bench.load.events: the time to serve a large league's table, and the news of a large arena."""

import argparse
import asyncio
import gc
import gzip
import json
import resource
import sys
from contextlib import closing, suppress
from http.client import HTTPConnection
from random import Random
from statistics import median
from time import perf_counter

import uvloop

from bench.load.rig import Rig
from bench.load.tournament import Entrant, Times, read
from impatience_client import connect
from impatience_protocol.tournaments import TournamentSettings
from impatience_server.features.tournaments import life, state, storage, tables
from impatience_server.features.tournaments.formats.league import League
from tests.records.histories import opened, sign_up

PLAYERS, ROUNDS, TABLE_MS = 2000, 52, 50
FIELD, NEWS_MB_PER_S = 500, 0.4
RACE_S = 20, 40  # the shortest and longest that a racer plays for. People take minutes.

_CODE, _WEEK_MS = "AAAAAAAAA", 7 * 86_400_000
_TIMES = 20
_SETTLING_S, _COUNTED_S = 20, 40


def _fill_league(tx, accounts):
    """Everyone has raced every round, and the last is still open."""
    random, starts_at_ms = Random(1), tx.now_ms - (ROUNDS - 1) * _WEEK_MS - 1000
    settings = TournamentSettings(
        "league", "Season", rounds=ROUNDS, best_rounds=40, starts_at_ms=starts_at_ms
    )
    cup = state.Tournament(_CODE, "BBBBBBBBB", settings, accounts[0].id, tx.now_ms)
    for number, account in enumerate(accounts, 1):
        cup.add(state.Entrant(number, account.id, tried=ROUNDS))
    life.advance(cup, tx.now_ms)
    rows = []
    for round in range(1, ROUNDS + 1):
        tries = [
            state.Try(n, f"{round}:{n}", random.randint(0, 52), random.randrange(600_000), True)
            for n in cup.entrants
        ]
        League(cup).score_round(round, tries)
        rows += [{"tournament": cup.code, "round": round, **one._asdict()} for one in tries]
    storage.insert(tx, cup)
    tx.insert(tables.tries, rows)


async def league(kind):
    """Each is timed at the client: until the last byte, or for a request until it is decoded."""

    def fetch():
        with closing(HTTPConnection("127.0.0.1", rig.ports[0])) as connection:
            connection.request("GET", f"/api/tournament/{_CODE}", headers={"Accept-Encoding": "gzip"})
            return connection.getresponse().read()

    async def timed(ask, change=None):
        spans, before_s = [], rig.cpu_s()
        for _ in range(_TIMES):
            if change:
                await change()
            began = perf_counter()
            await ask()
            spans.append(1000 * (perf_counter() - began))
        return median(spans), 1000 * (rig.cpu_s() - before_s) / _TIMES

    async def show(name, ask, change=None):
        span_ms, cpu_ms = await timed(ask, change)
        print(f"{name}: {span_ms:.1f} ms, with {cpu_ms:.1f} ms of the node's CPU")
        return span_ms

    async def change_elsewhere():
        """As another node would, so that this one must read every entrant again."""
        newer = tables.tournaments.update().values(version=tables.tournaments.c.version + 1)
        await data.database.write(lambda tx: tx.execute(newer).rowcount)

    with Rig(kind) as rig:
        async with opened(rig.places) as data, connect(rig.url) as player:
            accounts = await sign_up(data, *(f"p{number}" for number in range(PLAYERS)))
            await data.database.write(lambda tx: _fill_league(tx, accounts))
            gc.disable()
            lines = json.loads(gzip.decompress(fetch()))["standings"]
            assert len(lines) == PLAYERS and all(line["races"] == ROUNDS for line in lines)
            cup = await player.join_tournament(_CODE)
            asks = {
                "its page: the first 50 and one's own line": lambda: player.watch_tournament(_CODE),
                "the whole table, by request": cup.table,
                "the whole table, as gzipped JSON": lambda: asyncio.to_thread(fetch),
            }
            spans = []
            for name, ask in asks.items():
                spans.append(await show(name, ask))
                await show("  just after a change on another node", ask, change_elsewhere)
            await show("one round's table", cup.round_table)
            await show("My events", lambda: player.tournaments(own=True))
    return max(spans) < TABLE_MS


class _Racer(Entrant):
    """Says ready, waits as long as a short race takes, resigns, and asks for the next rival."""

    news_bytes = views = races = 0

    async def race(self, code):
        await self.ask("join", room=code)
        await self.ask("ready", room=code)
        await self.until(lambda: self.room.board)
        # The first races end at all times, as in an arena that has been on for a while.
        await asyncio.sleep(self.rng.uniform(RACE_S[0] if self.raced else 0, RACE_S[1]))
        await self.ask("resign", room=code, race=self.room.race.id)
        await self.ask("join_tournament", tournament=self.code)
        await self.ask("leave", room=code)
        self.raced.add(code)
        _Racer.races += 1

    def hear(self, payload):
        if read(payload).type in ("tournament", "tournament_changed"):
            _Racer.news_bytes += len(payload)
            _Racer.views += 1
        super().hear(payload)


async def arena(kind):
    with Rig(kind) as rig:
        async with connect(rig.url) as organiser:
            cup = await organiser.create_tournament(format="arena")
            racers = [_Racer(number, rig.ports, cup.code, Times()) for number in range(FIELD)]
            for start in range(0, FIELD, 50):
                await asyncio.gather(*(racer.enter() for racer in racers[start : start + 50]))
            await cup.edit(grade="any")  # so that the dealer holds nobody up
            await cup.start()
            playing = asyncio.gather(*(racer.play_through() for racer in racers))
            await asyncio.sleep(_SETTLING_S)
            _Racer.news_bytes = _Racer.views = _Racer.races = 0
            await asyncio.wait([playing], timeout=_COUNTED_S)
            assert not playing.done(), playing.exception()
            playing.cancel()
            with suppress(asyncio.CancelledError):
                await playing
    mb_per_s = _Racer.news_bytes / _COUNTED_S / 1e6
    print(f"{mb_per_s:.2f} MB/s: {_Racer.views} views, answers included, while {_Racer.races} runs ended")
    return mb_per_s <= NEWS_MB_PER_S


def main():
    parser = argparse.ArgumentParser(prog="python -m bench.load.events", description=__doc__)
    parser.add_argument("what", choices=["league", "arena"])
    parser.add_argument("--redis", action="store_true", help="on Redis and PostgreSQL, in place of SQLite")
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    asked = parser.parse_args()
    return not uvloop.run(
        {"league": league, "arena": arena}[asked.what]("redis" if asked.redis else "sqlite")
    )


if __name__ == "__main__":
    sys.exit(main())
