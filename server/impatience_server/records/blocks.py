"""Whom each player has blocked."""

from sqlalchemy import select

from impatience_protocol.errors import Code, Refused
from impatience_protocol.views import Named
from impatience_server.database.transaction import Transaction
from impatience_server.records.players import Account, AccountsChanged
from impatience_server.records.tables import blocks, players

MOST_BLOCKED = 200


def set_blocked(tx: Transaction, account: Account, other: str, is_blocked: bool) -> None:
    if not is_blocked:
        tx.execute(blocks.delete().where(blocks.c.player == account.id, blocks.c.blocked == other))
    elif other not in account.blocked:
        if len(account.blocked) >= MOST_BLOCKED:
            raise Refused(Code.LIMIT, f"You can block {MOST_BLOCKED} players. Unblock someone first.")
        tx.insert(blocks, [{"player": account.id, "blocked": other, "at_ms": tx.now_ms}])
    tx.notify(AccountsChanged([account.id]))


def blocked_by(tx: Transaction, player: str) -> list[Named]:
    named = select(players.c.id, players.c.name).join(blocks, blocks.c.blocked == players.c.id)
    return [
        Named(*row) for row in tx.execute(named.where(blocks.c.player == player).order_by(blocks.c.at_ms))
    ]
