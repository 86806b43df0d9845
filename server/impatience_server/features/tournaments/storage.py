"""Loads a tournament, runs commands on it, and saves the rows that they changed, all in one transaction."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import fields
from functools import partial
from operator import attrgetter
from typing import Any, NamedTuple

from sqlalchemy import Table, bindparam, func, or_, select

from impatience_protocol.errors import Code, Refused
from impatience_server.database.transaction import Query, Transaction, statement
from impatience_server.features.tournaments import life
from impatience_server.features.tournaments.formats import format_of
from impatience_server.features.tournaments.formats.league import League, round_of
from impatience_server.features.tournaments.state import Account, Entrant, Match, Tournament, Try
from impatience_server.features.tournaments.tables import SCHEMA, entrants, matches, tournaments, tries
from impatience_server.notices import Notice
from impatience_server.records import sealed_deals
from impatience_server.records.events import RaceAmended, RacesRecorded
from impatience_server.records.players import keep
from impatience_server.records.race_record import RaceRecord
from impatience_server.records.ratings import Rating
from impatience_server.records.tables import blocks, players, ratings

NO_TOURNAMENT = "No tournament has that code."


class TournamentChanged(Notice):
    """While it `is_live`, every node keeps it open. Unless it `is_urgent`, it may be read later."""

    code: str
    version: int
    is_live: bool
    is_urgent: bool = False


class Command(NamedTuple):
    """`act` is given the tournament and the time, and then the account of the `player` if there is one."""

    code: str
    act: Callable[..., None]
    player: str | None = None


class _Rows:
    """How a class of `state.py` is read from its table, and written back."""

    def __init__(self, kind: type, table: Table) -> None:
        self.names = [field.name for field in fields(kind) if field.name in table.c]
        self.columns = [table.c[name] for name in self.names]
        self.values = attrgetter(*self.names)
        self._table = table

    def snapshot(self, parts: Iterable[Any]) -> dict[int, tuple[Any, ...]]:
        return {part.number: self.values(part) for part in parts}

    def save(self, tx: Transaction, code: str, parts: Iterable[Any], before: dict[int, Any]) -> bool:
        """Writes what differs from the snapshot, and returns whether anything does."""
        now, table = self.snapshot(parts), self._table
        changed = [row for number, row in now.items() if row != before.get(number)]
        tx.upsert(table, [dict(zip(self.names, row, strict=True), tournament=code) for row in changed])
        if gone := sorted(before.keys() - now.keys()):
            tx.execute(table.delete().where(table.c.tournament == code, table.c.number.in_(gone)))
        return bool(changed or gone)


CUPS, _ENTRANTS, _MATCHES = _Rows(Tournament, tournaments), _Rows(Entrant, entrants), _Rows(Match, matches)


def insert(tx: Transaction, cup: Tournament, **origin: Any) -> None:
    """Stores a new tournament. `origin` sets the columns that say who made it."""
    tx.insert(tournaments, [_row(cup) | origin])
    if cup.deal and cup.seed:
        sealed_deals.seal(tx, cup.deal, cup.seed)
    _ENTRANTS.save(tx, cup.code, cup.entrants.values(), {})
    _MATCHES.save(tx, cup.code, [*cup.just_scored, *cup.matches.values()], {})


def load(tx: Transaction, code: str, only: list[str | None] | None = None) -> Tournament:
    """The tournament with this code or watch-only code, with its entrants, or `only` these."""
    if (row := tx.execute(_tournament(), {"code": code}).first()) is None:
        raise Refused(Code.NOT_FOUND, NO_TOURNAMENT)
    cup, size = Tournament(*row, loaded_at_ms=tx.now_ms), len(_ENTRANTS.names)  # type: ignore[misc]
    terms = {"code": cup.code, "variant": cup.settings.variant, "now_ms": tx.now_ms}
    cup.seed = cup.deal and sealed_deals.seed_of(tx, cup.deal)
    organisers = accounts(tx, cup, [cup.organiser, cup.co_organiser])
    cup.organiser_account = organisers.get(cup.organiser or "")
    cup.co_organiser_account = organisers.get(cup.co_organiser or "")
    for row in tx.execute(_entrants(some=only is not None), terms | {"ids": only}).all():
        cup.add(Entrant(*row[:size], account=row[size] and Account(*row[size:])))  # type: ignore[misc]
    cup.matches = {row.room: Match(*row) for row in tx.execute(_matches(scored=False), terms).all()}
    if format_of(cup).is_continuous and not cup.is_over:
        cup.blocks = {(one, other) for one, other in tx.execute(_blocks(), terms)}
    return cup


def accounts(tx: Transaction, cup: Tournament, ids: Collection[str | None]) -> dict[str, Account]:
    terms = {"ids": list(filter(None, ids)), "variant": cup.settings.variant, "now_ms": tx.now_ms}
    return {row.id: Account(*row) for row in tx.execute(_accounts(), terms)} if any(ids) else {}


def tries_in(tx: Transaction, cup: Tournament, round: int) -> list[Try]:
    """Those that are recorded of a league's round, best first."""
    return list(map(Try._make, tx.execute(_tries(), {"code": cup.code, "round": round}).all()))


def load_each(tx: Transaction, codes: list[str]) -> list[Tournament | Refused]:
    found: dict[str, Tournament | Refused] = {}
    for code in dict.fromkeys(codes):
        try:
            found[code] = load(tx, code)
        except Refused as refusal:
            found[code] = refusal
    return [found[code] for code in codes]


def execute(tx: Transaction, commands: list[Command]) -> list[Tournament | Refused]:
    """For each command, its tournament as they have all left it, or its refusal."""
    outcomes: dict[int, Tournament | Refused] = {}
    for code in dict.fromkeys(command.code for command in commands):
        own = {index: command for index, command in enumerate(commands) if command.code == code}
        [cup] = load_each(tx, [code])
        outcomes |= dict.fromkeys(own, cup)
        if isinstance(cup, Tournament):
            outcomes |= _change(tx, cup, own)
    return [outcomes[index] for index in range(len(commands))]


def execute_one(tx: Transaction, command: Command) -> Tournament:
    [outcome] = execute(tx, [command])
    if isinstance(outcome, Refused):
        raise outcome
    return outcome


def put_off(tx: Transaction, code: str) -> None:
    """Stores when a tournament is next due, for one whose time has come and found no field."""
    tx.execute(_UPDATE, {"due_at_ms": life.due_at_ms(load(tx, code)), "which": code})


def _change(tx: Transaction, cup: Tournament, commands: dict[int, Command]) -> dict[int, Refused]:
    """Runs the commands, saves what has changed, and returns the refusals."""
    row, deal, was_over, refusals = CUPS.values(cup), cup.deal, cup.is_over, {}
    entered, called = _ENTRANTS.snapshot(cup.entrants.values()), _MATCHES.snapshot(cup.matches.values())
    step = _step(cup)
    known = accounts(tx, cup, [command.player for command in commands.values()])
    life.advance(cup, tx.now_ms)
    for index, (_, act, player) in commands.items():
        try:
            if player is None:
                act(cup, tx.now_ms)
            elif player in known:
                act(cup, tx.now_ms, known[player])
            else:
                raise Refused(Code.NOT_FOUND, "This player has been deleted.")
        except Refused as refusal:
            refusals[index] = refusal
    if cup.is_league:
        for round in range(1, cup.round + 1) if cup.needs_recount else cup.rounds_to_score:
            League(cup).score_round(round, tries_in(tx, cup, round))
    elif cup.needs_recount:
        earlier = [Match(*found) for found in tx.execute(_matches(scored=True), {"code": cup.code})]
        life.recount(cup, earlier + cup.just_scored)
    life.advance(cup, tx.now_ms)

    has_changed = _ENTRANTS.save(tx, cup.code, cup.entrants.values(), entered)
    has_changed |= _MATCHES.save(tx, cup.code, [*cup.just_scored, *cup.matches.values()], called)
    if deal and deal != cup.deal:
        sealed_deals.close(tx, deal)
    if cup.deal and cup.seed and deal != cup.deal:
        sealed_deals.seal(tx, cup.deal, cup.seed)
    if cup.status == "finished" and not was_over:
        keep(tx, [*cup.by_player, cup.organiser or ""])
    if has_changed or row != CUPS.values(cup):
        _publish(tx, cup, is_urgent=step != _step(cup))
    return refusals


def _publish(tx: Transaction, cup: Tournament, *, is_urgent: bool) -> None:
    cup.version += 1
    row = _row(cup)
    if cup.status != "open":  # its schedule goes by the time that was set, though a league begins early
        del row["starts_at_ms"]
    tx.execute(_UPDATE, row | {"which": cup.code})
    tx.notify(TournamentChanged(cup.code, cup.version, life.due_at_ms(cup) == 0, is_urgent))


def _step(cup: Tournament) -> object:
    """What racers wait for: a start, a call, a deal, or the end of a round."""
    dealt = sum(match.starts_at_ms is not None for match in cup.matches.values()) if cup.deal else 0
    return cup.status, cup.round, cup.next_at_ms, cup.called, dealt


def _row(cup: Tournament) -> dict[str, Any]:
    row = dict(zip(CUPS.names, CUPS.values(cup), strict=True))
    row |= {"public": cup.settings.public, "starts_at_ms": cup.settings.starts_at_ms}
    row["is_league"] = cup.is_league
    return row | {"due_at_ms": life.due_at_ms(cup)} | ({"source": None} if cup.is_over else {})


@SCHEMA.on(RacesRecorded)
def _count_races(tx: Transaction, event: RacesRecorded) -> None:
    called = [race for race in event.races if not round_of(race.sealed_deal)]
    for code in dict.fromkeys(race.part_of for race in called if race.part_of):
        races = [race for race in called if race.part_of == code]
        if not _keep_for_the_round(tx, code, races):
            execute(tx, [Command(code, partial(life.raced, race=race)) for race in races])


def _keep_for_the_round(tx: Transaction, code: str, races: list[RaceRecord]) -> bool:
    """Stores races of a shared deal unless they end its round, without loading the whole field."""
    if (
        not all(race.sealed_deal and not race.was_lost for race in races)
        or tx.execute(_tournament(), {"code": code}).first() is None
    ):
        return False
    cup = load(tx, code, only=[player for race in races for player in race.players])
    called = _MATCHES.snapshot(cup.matches.values())
    for race in races:
        life.raced(cup, tx.now_ms, race)
    if not any(match.is_on for match in cup.matches.values()):
        return False
    if _MATCHES.save(tx, cup.code, cup.matches.values(), called):
        _publish(tx, cup, is_urgent=False)
    return True


@SCHEMA.on(RaceAmended)
def _recount(tx: Transaction, event: RaceAmended) -> None:
    def mark(cup: Tournament, now_ms: int) -> None:
        cup.needs_recount = True

    is_its = matches.c.race == event.race.id
    if match := tx.execute(select(matches.c.tournament, matches.c.runs).where(is_its)).first():
        tx.execute(matches.update().where(is_its).values(runs=life.judged(match.runs, event.race)))
        execute(tx, [Command(match.tournament, mark)])


_UPDATE = tournaments.update().where(tournaments.c.code == bindparam("which"))


def _with_accounts(query: Query) -> Query:
    is_banned = players.c.banned_until_ms > bindparam("now_ms")
    is_theirs = (ratings.c.player == players.c.id) & (ratings.c.variant == bindparam("variant"))
    account = (
        *players.c["id", "name", "kind"],
        func.coalesce(ratings.c.mu, Rating().mu),
        is_banned,
        players.c.moderator,
    )
    return query.add_columns(*account).outerjoin(ratings, is_theirs)


@statement
def _tournament() -> Query:
    return select(*CUPS.columns).where(
        or_(*(own == bindparam("code") for own in tournaments.c["code", "watch_code"]))
    )


@statement
def _accounts() -> Query:
    return _with_accounts(select().select_from(players)).where(
        players.c.id.in_(bindparam("ids", expanding=True))
    )


@statement
def _entrants(*, some: bool) -> Query:
    own = select(*_ENTRANTS.columns).outerjoin(players, players.c.id == entrants.c.player)
    if some:
        own = own.where(entrants.c.player.in_(bindparam("ids", expanding=True)))
    return _with_accounts(own).where(entrants.c.tournament == bindparam("code")).order_by(entrants.c.number)


@statement
def _matches(*, scored: bool) -> Query:
    which = matches.c.scored.is_not(None) if scored else matches.c.scored.is_(None)
    own = select(*_MATCHES.columns).where(matches.c.tournament == bindparam("code"), which)
    return own.order_by(matches.c.scored, matches.c.number)


@statement
def _tries() -> Query:
    own = tries.c.tournament == bindparam("code"), tries.c.round == bindparam("round")
    best_first = tries.c.home.desc(), tries.c.home_ms, tries.c.number
    return select(*tries.c[Try._fields]).where(*own).order_by(*best_first)


@statement
def _blocks() -> Query:
    entered = select(entrants.c.player).where(entrants.c.tournament == bindparam("code"))
    return select(blocks.c.player, blocks.c.blocked).where(blocks.c.player.in_(entered))
