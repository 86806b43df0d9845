"""What a moderator or the operator does to someone else's tournament, with its entry in the audit log."""

from secrets import token_hex

from impatience_protocol.invites import parse_tournament
from impatience_protocol.moderation import Action
from impatience_protocol.text import plain
from impatience_protocol.tournaments import RunTournament
from impatience_protocol.views import Named
from impatience_server.database.transaction import Transaction
from impatience_server.features.tournaments import decide, storage
from impatience_server.features.tournaments.state import Account, Tournament
from impatience_server.records import players
from impatience_server.records.events import Moderated

_OPERATOR = Account("", "", is_moderator=True)


def moderate(tx: Transaction, request: RunTournament, by: players.Account | None) -> Tournament:
    """Refuses anyone but a moderator. With nobody, the operator acts."""
    who = Account(by.id, by.name, is_moderator=by.moderator) if by else _OPERATOR
    before = storage.load(tx, parse_tournament(request.tournament))
    cup = storage.execute_one(
        tx, storage.Command(before.code, lambda cup, now_ms: decide.run(cup, now_ms, who, request))
    )
    is_own = before.is_run_by(who.player) and request.action != "take_down"
    if cup.version > before.version and not is_own:
        entrant = cup.by_player.get(request.player or "") if request.action in ("remove", "readmit") else None
        whom = entrant.account if entrant else cup.organiser_account
        why = f"Tournament {cup.watch_code}. {plain(request.why)}".strip()
        action = Action(token_hex(6), tx.now_ms, request.action, Named(by.id, by.name) if by else None, why)
        action.player = whom and Named(whom.player, whom.name)
        tx.emit(Moderated(action))
    return cup
