"""A small racer: `python examples/bot.py INVITE` joins a room and plays one race."""

import asyncio
import sys

from impatience_client import BoardView, Refused, connect, parse_invite


def choose(board: BoardView) -> str | None:
    """Home if it can, else a move that turns a card or uses the waste, else a draw."""

    def merit(move: str) -> int:
        if move == "d":
            return 1
        source, target, cards = move[0], move[1], int(move[3:] or 1)
        if target == "f":
            return 4
        if not source.isdigit():
            return 2
        return 3 if board.piles[int(source) - 1][-cards - 1 : -cards] == ["??"] else 0

    return max((move for move in board.moves if merit(move)), key=merit, default=None)


async def race(invite: str) -> None:
    server = parse_invite(invite).server or "ws://127.0.0.1:8765"
    async with connect(server, name="example", bot=True) as player:
        room = await player.join(invite)
        await room.ready()
        await room.started()
        while room.status == "playing":
            move = choose(room.board)
            try:
                await (room.play(move) if move else room.resign())
            except Refused as refusal:
                if refusal.code != "out_of_turn":  # which it is if time ran out with the move on its way
                    raise
        for standing in (await room.finished()).standings:
            print(f"{standing.place}. {standing.name}: {standing.home} home, {standing.status}")


if __name__ == "__main__":
    try:
        asyncio.run(race(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)
    except Refused as refusal:
        sys.exit(str(refusal))
