"""The working copy as a whole: recording a race in it, and handing its bodies to and from the archive."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from random import Random

import msgspec

from impatience_protocol.moderation import Report
from impatience_protocol.views import Named, RatingChange, Result
from impatience_server.engine.rules.variants import VARIANTS
from impatience_server.live.records.contests import Contests
from impatience_server.live.records.devices import Devices
from impatience_server.live.records.eras import Eras
from impatience_server.live.records.filings import Filing, Filings, filing_id
from impatience_server.live.records.outbox import Outbox, Posted
from impatience_server.live.records.players import PlayerRecord, Players
from impatience_server.live.records.races import RaceRecord, race_bucket
from impatience_server.live.records.ratings import Entrant, Rating, RatingRecord, Ratings
from impatience_server.live.records.tournaments import TournamentRecord
from impatience_server.live.store.buckets import Read, attempts, put, read
from impatience_server.live.store.contract import Delete, Store
from impatience_server.room.race import Race
from impatience_server.room.stakes import stakes

Body = PlayerRecord | RatingRecord | RaceRecord | TournamentRecord | Filing


class Records:
    def __init__(self, store: Store, random: Random) -> None:
        self.store = store
        self.outbox = Outbox(store, random)
        self.eras = Eras(store, random)
        self.players = Players(store, random, self.outbox, self.eras)
        self.devices = Devices(store, random, self.players, self.eras)
        self.ratings = Ratings(store)
        self.contests = Contests(store)
        self.filings = Filings(store, self.outbox)

    async def record(self, room: str, race: Race, seen_at_ms: float) -> dict[int, RatingChange]:
        """Stores a race that is over, in steps that are safe to repeat. Returns rating changes by seat."""
        result, settings, dealt = race.result({}), race.settings, race.deal
        record = RaceRecord(
            race.replay(),
            [None if racer.member.is_played_by_server else racer.member.player for racer in race.racers],
            min(race.ended_at_ms, int(self.store.now_ms())),  # bots left alone run ahead of time
            winner=result.winner,
            public=settings.public or race.policy.shown,
            # Solo practice allows hints, and a host may stop a race as soon as they lead.
            fair=len(race.racers) > 1
            and not (settings.known_deal or settings.undo or settings.retries or race.was_stopped),
            outage_ms=result.outage_ms,
            rated=result.rated or race.forfeit() is not None,
            contest=dealt.contest,
            sealed_until_ms=dealt.sealed_until_ms,
            commands=[racer.n for racer in race.racers if race.policy.least_pace_ms],
            held=[standing.seat for standing in result.standings if standing.held],
            idle=race.idle_seats(),
            least_rivals=race.policy.least_rivals,
        )
        for seat, player in enumerate(record.players):
            if player and dealt.contest and await self.contests.begin(dealt.contest, player, room):
                record.entered.append(seat)
        deleted = await self._keep_players(record)
        if record.rated:
            await self.eras.wait_for_copy(whole=False)
            entrants = _entrants(race, result, record, deleted)
            record.shares = await self.ratings.count(
                result.variant, race.id, entrants, seen_at_ms, record.least_rivals
            )
        await self._flag(race, record, deleted)
        while True:
            for player in deleted:
                record.erase(player)
                record.version += 1
            # Another node may have recorded it already, and then nobody would try again after a failure here.
            async with self.outbox.posting("race", race.id):
                await self.put_race(record)
            # Whoever was deleted meanwhile may have looked for their races before this one was posted.
            if not (deleted := await self._keep_players(record)):
                return {seat: share.change for seat, share in record.shares.items()}

    async def race(self, race: str) -> Read[RaceRecord]:
        return await read(self.store, race_bucket(race), "body", RaceRecord)

    async def put_race(self, record: RaceRecord) -> bool:
        """False if the store has a copy that is as new."""
        for _ in attempts():
            there, unchanged = await self.race(record.id)
            is_newer = there is None or there.version < record.version
            if not is_newer or await self.store.commit(
                race_bucket(record.id), [unchanged, put("body", record)]
            ):
                break
        return is_newer

    async def release_race(self, race: str, archived_version: int) -> None:
        there, unchanged = await self.race(race)
        if there and there.version <= archived_version:
            await self.store.commit(race_bucket(race), [unchanged, Delete("body")])

    async def record_tournament(self, record: TournamentRecord) -> None:
        await self._put_tournament(record)
        await self.outbox.post("tournament", record.id)

    async def release_tournament(self, code: str) -> None:
        await self.store.commit(f"tournament:{code}", [Delete("body")])

    async def bodies(self, entries: Sequence[Posted]) -> list[Body]:
        """What these entries stand for, less any that has gone."""

        async def body(entry: Posted) -> Body | None:
            if entry.kind == "tournament":
                return (await read(self.store, f"tournament:{entry.id}", "body", TournamentRecord)).value
            if entry.kind == "race":
                return (await self.race(entry.id)).value
            if entry.kind == "filing":
                return (await self.filings.read(entry.id)).value
            return (await self.players.read(entry.id)).value if entry.kind == "player" else None

        return [found for found in await asyncio.gather(*map(body, entries)) if found]

    async def scan(self) -> AsyncIterator[Sequence[Body]]:
        """Every body in the store, a batch at a time."""
        async for batch in self.store.scan("player:*", "record"):
            yield [msgspec.json.decode(found.value, type=PlayerRecord) for found in batch if found.value]
        async for batch in self.store.scan("ratings:*", "player:*"):
            yield [
                RatingRecord(
                    bucket.partition(":")[2], key.partition(":")[2], msgspec.json.decode(value, type=Rating)
                )
                for bucket, key, value in batch
                if value
            ]
        async for batch in self.store.scan("race:*", "body"):
            yield [msgspec.json.decode(found.value, type=RaceRecord) for found in batch if found.value]
        async for batch in self.store.scan("tournament:*", "body"):
            yield [msgspec.json.decode(found.value, type=TournamentRecord) for found in batch if found.value]
        async for batch in self.store.scan("filing:*", "body"):
            yield [msgspec.json.decode(found.value, type=Filing) for found in batch if found.value]

    async def restore(self, bodies: Sequence[Body], *, with_races: bool) -> None:
        """Takes bodies from the archive or an export, where the working copy has nothing newer."""

        async def restore(body: Body) -> None:
            if isinstance(body, PlayerRecord) and await self.players.restore(body) and body.deleted:
                await self.forget_ratings(body.id)
            elif isinstance(body, RaceRecord):
                await self._restore_contest(body)
                if with_races:
                    await self.put_race(body)
            elif isinstance(body, TournamentRecord):
                await self._put_tournament(body)
            elif isinstance(body, Filing):
                await self.filings.put(body)

        await asyncio.gather(*map(restore, bodies))
        ratings = [body for body in bodies if isinstance(body, RatingRecord)]
        for variant in dict.fromkeys(record.variant for record in ratings):
            await self.ratings.restore(variant, [record for record in ratings if record.variant == variant])

    async def forget_ratings(self, player: str) -> None:
        for variant in VARIANTS:
            await self.ratings.forget(variant, player)

    async def _put_tournament(self, record: TournamentRecord) -> None:
        await self.store.commit(f"tournament:{record.id}", [put("body", record)])

    async def _flag(self, race: Race, record: RaceRecord, deleted: list[str]) -> None:
        """A run that is only practice is nobody's concern."""
        for racer in race.racers if record.entered or len(race.racers) > 1 else ():
            member, seat, at_ms = racer.member, racer.seat, record.ended_at_ms
            if member.player in deleted or not (seat in record.held or race.is_doubtful(racer)):
                continue
            if seat in record.held:
                await self.players.add_held(member.player, race.id, at_ms)
            reason, named = "held" if seat in record.held else "fast", Named(member.player, member.name)
            report = Report(
                filing_id(race.id, seat), at_ms, reason, named, race=race.id, pace=record.pace(seat)
            )
            await self.filings.file(Filing.of(report))

    async def _restore_contest(self, record: RaceRecord) -> None:
        if record.contest and self.store.now_ms() < record.sealed_until_ms:
            await self.contests.fix_seed(record.contest, record.replay.seed)
            for seat in record.entered:
                await self.contests.begin(record.contest, record.players[seat] or "", room="")

    async def _keep_players(self, record: RaceRecord) -> list[str]:
        """Returns those who have been deleted."""
        players = [player for player in record.players if player]
        kept = await asyncio.gather(*map(self.players.keep, players))
        return [player for player, is_kept in zip(players, kept, strict=True) if not is_kept]


def _entrants(race: Race, result: Result, record: RaceRecord, deleted: list[str]) -> list[Entrant]:
    if quitter := race.forfeit():
        entrants = [
            Entrant(s.seat, s.player, 2, False, "hollow")
            if s.seat == quitter.seat
            else Entrant(s.seat, s.player, 1, False, "none")
            for s in result.standings
        ]
    else:
        at_stake = stakes(result.standings, record.held, record.idle)
        entrants = [
            Entrant(s.seat, s.player, s.place, s.seat == result.winner, at_stake[s.seat])
            for s in result.standings
        ]
    return [entrant._replace(stake="none") if entrant.player in deleted else entrant for entrant in entrants]
