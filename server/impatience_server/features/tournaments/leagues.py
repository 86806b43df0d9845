"""How a league's rounds are raced: each entrant's one try, its recording, and a round's table."""

from functools import partial
from typing import NamedTuple

from impatience_protocol.errors import Code, Refused
from impatience_protocol.tournaments import RoundLine, RoundTable
from impatience_protocol.views import RoomView, Settings
from impatience_server.caller import Caller
from impatience_server.database.batch import Batch
from impatience_server.database.transaction import Transaction
from impatience_server.features import seating
from impatience_server.features.tournaments import alerts, decide, life, storage
from impatience_server.features.tournaments.formats.league import League, closes_at_ms, deal_of, round_of
from impatience_server.features.tournaments.open_tournament import OpenTournament
from impatience_server.features.tournaments.rooms import OWNER
from impatience_server.features.tournaments.state import Tournament, Try
from impatience_server.features.tournaments.storage import Command
from impatience_server.features.tournaments.tables import SCHEMA, tries
from impatience_server.live.owner import FreshSeed, NoDeal
from impatience_server.node import Node
from impatience_server.records import races, sealed_deals
from impatience_server.records.events import RaceAmended, RacesRecorded
from impatience_server.records.players import DELETED_NAME
from impatience_server.records.race_record import RaceRecord
from impatience_server.room.events import Deal, Lobby
from impatience_server.room.policy import Policy

BESIDE = 5  # of the best tries so far

_NOTE = "You have one try at this deal. It counts from the moment that the cards are shown."


class _Asked(NamedTuple):
    """A room that wants its deal."""

    code: str
    lobby: Lobby
    race: str
    epoch: str


class Leagues:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._begin = Batch(node.database.write, _begin_tries)

    async def seat(self, caller: Caller, here: OpenTournament, code: str, key: str | None) -> RoomView:
        """Seats the caller in the room of their try that is under way, or else in a new one."""
        node, player = self._node, caller.actor.player
        for room in await seating.unfinished_races(node, player) if here.cup.is_league else ():
            if room.lobby.policy.part_of == here.cup.watch_code:
                return await seating.return_to(caller, room.lobby.code)
        await here.execute(partial(decide.enter_to_race, code=code), player)
        cup, asked = here.cup, here.cup.settings
        settings = Settings(
            asked.variant, 1, asked.time_limit_s, asked.countdown_s, grade=asked.grade,
            watching="progress", locked=True,
        )  # fmt: skip
        policy = Policy(
            OWNER, fixed=True, part_of=cup.watch_code, secret_codes=(cup.code,), shown=asked.public,
            note=_NOTE, least_pace_ms=node.limits.least_pace_ms,
        )  # fmt: skip
        return await seating.open_room(caller, key, settings, policy)

    async def deal(self, here: OpenTournament, lobby: Lobby, race: str, fresh_seed: FreshSeed) -> Deal:
        """Spends the racer's try at the round that is open now. Closes the room if they have none."""
        node = self._node
        if life.is_due(here.cup, int(node.store.now_ms())):
            await here.execute(life.advance)
        async with here.sealing:  # so that a crowd takes one seed from the pool
            if (deal := here.cup.deal) and not here.cup.seed:
                ends_at_ms, seed = here.cup.ends_at_ms or 0, await fresh_seed()
                await node.database.write(lambda tx: sealed_deals.seal(tx, deal, seed, ends_at_ms))
                await here.refresh()
        cup, dealt = await self._begin.submit(_Asked(here.cup.code, lobby, race, await node.store.epoch()))
        here.adopt(cup)
        if dealt is None:
            raise Refused(Code.UNAVAILABLE, "The next round has just opened.")  # so the room asks again
        if isinstance(dealt, str):
            raise NoDeal(dealt)
        return dealt


def round_table(tx: Transaction, cup: Tournament, round: int) -> RoundTable:
    if not cup.is_league:
        raise Refused(Code.NOT_FOUND, decide.NO_LEAGUE)
    if not 1 <= round <= cup.round:
        raise Refused(Code.NOT_FOUND, f"There is no round {round} so far.")
    is_on = cup.deal == deal_of(cup, round)
    has_replays = not (is_on or sealed_deals.still_sealed(tx, [deal_of(cup, round)]))
    names, lines = cup.names(), []
    for place, one in enumerate(_standing(tx, cup, round), 1):
        entrant = cup.entrants[one.number]
        line = RoundLine(
            place, entrant.player, names.get(one.number, DELETED_NAME), entrant.scores[round - 1] or 0,
            one.home, one.home_ms, one.race if has_replays else None,
            entrant.account.kind if entrant.account else "person",
        )  # fmt: skip
        lines.append(line)
    if has_replays:
        text = "It has closed." if lines else "It has closed, and nobody raced it."
    else:
        text = f"Replays open once {'it has closed' if is_on else 'its last race has ended'}."
    return RoundTable(round, text, closes_at_ms(cup.settings, round), has_replays, lines)


def _standing(tx: Transaction, cup: Tournament, round: int) -> list[Try]:
    """The tries that count, best first, of those that had been scored when the tournament was loaded."""
    listed = {n for n, e in cup.entrants.items() if e.is_listed and any(e.scores[round - 1 : round])}
    return [one for one in storage.tries_in(tx, cup, round) if one.stands and one.number in listed]


def _begin_tries(
    tx: Transaction, asking: list[_Asked]
) -> list[tuple[Tournament, Deal | str | None] | Refused]:
    """For each room: the league, and its deal, or why it has none, or None if the round has no seed yet."""
    answers: dict[str, Deal | str] = {}
    best: dict[str, list[RaceRecord]] = {}

    def begin(asked: _Asked, cup: Tournament, now_ms: int) -> None:
        entrant = cup.by_player.get(asked.lobby.members[0].player)
        if not (entrant and entrant.is_in):
            answers[asked.race] = "You are no longer in this tournament."
        elif cup.deal is None:
            answers[asked.race] = decide.OVER if cup.is_over else "The last round has closed."
        elif cup.seed:
            if cup.deal not in best:
                ids = [one.race for one in _standing(tx, cup, cup.round)[:BESIDE]]
                best[cup.deal] = sorted(races.load(tx, ids).values(), key=lambda race: ids.index(race.id))
            deal = sealed_deals.begin_try(
                tx, cup.deal, asked.lobby, asked.race, asked.epoch, beside=best[cup.deal]
            )
            answers[asked.race] = decide.TRIED if deal.is_practice else deal
            if not deal.is_practice:
                entrant.tried, entrant.free_at_ms = cup.round, deal.sealed_until_ms

    cups = storage.execute(tx, [Command(asked.code, partial(begin, asked)) for asked in asking])
    return [
        cup if isinstance(cup, Refused) else (cup, answers.get(asked.race))
        for asked, cup in zip(asking, cups, strict=True)
    ]


@SCHEMA.on(RacesRecorded)
def _count_tries(tx: Transaction, event: RacesRecorded) -> None:
    def count(race: RaceRecord, round: int, cup: Tournament, now_ms: int) -> None:
        if (entrant := cup.by_player.get(race.players[0] or "")) is None:
            return
        if entrant.tried == round and (race.entered or race.was_lost):
            entrant.free_at_ms = 0
        if race.entered:
            [run] = race.replay.standings
            one = Try(entrant.number, race.id, run.home, run.home_ms, not (race.held or race.voided))
            tx.insert(tries, [{"tournament": cup.code, "round": round, **one._asdict()}])
            cup.rounds_to_score.add(round)
            if cup.settings.is_challenge and one.stands and entrant.is_listed:
                League(cup).score_round(round, storage.tries_in(tx, cup, round))  # with any just before it
                alerts.note_beaten(tx, cup, one, _standing(tx, cup, round))

    commands = [
        Command(race.part_of, partial(count, race, round))
        for race in event.races
        if race.part_of and (round := round_of(race.sealed_deal))
    ]
    storage.execute(tx, commands)


@SCHEMA.on(RaceAmended)
def _judge_try(tx: Transaction, event: RaceAmended) -> None:
    race = event.race
    if race.part_of and (round := round_of(race.sealed_deal)):
        tx.execute(
            tries.update().where(tries.c.race == race.id).values(stands=not (race.held or race.voided))
        )
        storage.execute(tx, [Command(race.part_of, lambda cup, now_ms: cup.rounds_to_score.add(round))])
