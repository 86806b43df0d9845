import typer

from impatience_server.data import Data
from impatience_server.database.transaction import Transaction
from impatience_server.features.commands import PlayerArgument
from impatience_server.records import players


async def delete(data: Data, player: PlayerArgument) -> None:
    """Erase a player for good, as if they had deleted themselves."""

    def erase(tx: Transaction) -> str:
        found = players.find_view(tx, player)
        players.erase(tx, [found.id], by_operator=True)
        return f"Deleted {found.name} [{found.id}]."

    typer.echo(await data.database.write(erase))
