"""What an organiser asks that needs more than the tournament's own rows. Each is one transaction."""

from functools import partial

from msgspec.structs import replace
from sqlalchemy import select

from impatience_protocol.errors import Code, Refused
from impatience_protocol.invites import parse_tournament
from impatience_protocol.tournaments import CreateTournament, TournamentOptions, TournamentSettings
from impatience_server.caller import Caller
from impatience_server.database.transaction import Transaction
from impatience_server.features.tournaments import alerts, decide, life, queries, schedules, storage
from impatience_server.features.tournaments.state import Account, Tournament
from impatience_server.features.tournaments.storage import Command
from impatience_server.features.tournaments.tables import SCHEMA, entrants, tournaments
from impatience_server.records import players
from impatience_server.records.events import PlayerErased
from impatience_server.room.likeness import reads_alike

_SOURCE_DIGITS = 3  # of an address's hash: enough to tell a few dozen apart, and too few to tell which it was


def create(tx: Transaction, caller: Caller, request: CreateTournament, key: str) -> Tournament:
    """Makes a tournament, or returns the one that this request has made already."""
    maker, random = caller.account(tx), caller.node.random
    if made := queries.made_by(tx, maker.id, key):
        return storage.load(tx, made)
    if (count := queries.count_unfinished(tx, maker.id)) >= queries.OWN:
        raise Refused(Code.LIMIT, f"You organise {count} tournaments that are not over. Cancel one first.")
    codes = schedules.new_code(random), schedules.new_code(random)
    cup = Tournament(*codes, TournamentSettings(), maker.id, tx.now_ms)

    def succeed(last: Tournament, now_ms: int, who: Account) -> None:
        decide.check_allowed(last, who, "again")
        if not last.is_over:
            raise Refused(Code.OUT_OF_TURN, "It can be run again once it is over.")
        last.successor, cup.settings = cup.code, replace(last.settings, starts_at_ms=None, weekly=False)
        cup.co_organiser = last.co_organiser if last.organiser == maker.id else last.organiser

    if request.again:
        storage.execute_one(tx, Command(parse_tournament(request.again), succeed, maker.id))
    settings = decide.settings_from(request.options, tx.now_ms, cup.settings)
    cup.settings = _guarded(tx, caller, settings, TournamentSettings())
    schedules.follow(tx, cup, random)
    storage.insert(tx, cup, request=key, source=int(players.hash_of(caller.address)[:_SOURCE_DIGITS], 16))
    if request.rival:
        if not cup.settings.is_challenge:
            raise Refused(
                Code.MALFORMED, "A rival can be invited only to a challenge: a league of one round."
            )
        if (rival := players.find_view(tx, request.rival).id) == maker.id:
            raise Refused(Code.MALFORMED, "You cannot challenge yourself. Send the link to a friend.")
        alerts.invite(tx, cup.code, rival, maker.id)
    return storage.execute_one(tx, Command(cup.code, life.advance))


def edit(tx: Transaction, caller: Caller, code: str, options: TournamentOptions) -> Tournament:
    def change(cup: Tournament, now_ms: int, who: Account) -> None:
        decide.check_allowed(cup, who, "edit")
        settings = decide.settings_from(options, now_ms, cup.settings)
        decide.edit(cup, now_ms, who, _guarded(tx, caller, settings, cup.settings))
        schedules.follow(tx, cup, caller.node.random)

    return storage.execute_one(tx, Command(code, change, caller.account(tx).id))


def appoint(tx: Transaction, caller: Caller, code: str, id_or_name: str) -> Tournament:
    organiser, other = caller.account(tx), players.find(tx, id_or_name)
    if organiser.id in other.blocked or other.banned_until_ms > tx.now_ms:
        raise Refused(Code.NOT_ALLOWED, "That player cannot be made a co-organiser.")
    whom = Account(other.id, other.name, other.kind)
    return storage.execute_one(tx, Command(code, partial(decide.appoint, whom=whom), organiser.id))


def _guarded(
    tx: Transaction, caller: Caller, settings: TournamentSettings, old: TournamentSettings
) -> TournamentSettings:
    """Checks the words that are new. A title that nobody chose is told apart from the operator's."""
    taken = [schedule.key for schedule in schedules.operators(tx)]
    if settings.description not in ("", old.description):
        caller.actor.guard("description", settings.description)
    if settings.title != decide.untitled(settings).title:
        if settings.title != old.title:
            caller.actor.guard("title", settings.title, taken=taken)
    elif any(reads_alike(settings.title, title) for title in taken):
        return replace(settings, title=f"Unofficial {settings.title}")
    return settings


@SCHEMA.on(PlayerErased)
def _keep_ban(tx: Transaction, erased: PlayerErased) -> None:
    """A ban goes with its player, so the titles and places that it hid are now taken away for good."""
    player, cups = erased.player, tournaments.c

    def strike(cup: Tournament, now_ms: int) -> None:
        if cup.is_run_by(player):
            cup.settings = replace(decide.untitled(cup.settings), weekly=False)
        if entrant := cup.by_player.get(player):
            entrant.is_removed = cup.needs_recount = True

    if players.banned_among(tx, [player]):
        run = select(cups.code).where((cups.organiser == player) | (cups.co_organiser == player))
        codes = tx.scalars(run.union(select(entrants.c.tournament).where(entrants.c.player == player)))
        storage.execute(tx, [Command(code, strike) for code in codes.all()])


@SCHEMA.on(PlayerErased)
def _erase_words(tx: Transaction, erased: PlayerErased) -> None:
    """A description may say who its organiser is. Their schedules go with them."""

    def erase(cup: Tournament, now_ms: int) -> None:
        cup.settings, cup.schedule = replace(cup.settings, description="", weekly=False), None

    own = tournaments.select().where(tournaments.c.organiser == erased.player)
    codes = [row.code for row in tx.execute(own) if row.settings.description or row.schedule]
    storage.execute(tx, [Command(code, erase) for code in codes])
