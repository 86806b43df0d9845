"""Whole games of blind play, by which deals are graded and moves are judged."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple
from zlib import crc32

from impatience_server.engine import speedups
from impatience_server.engine.bots import blind
from impatience_server.engine.rules.board import Board


class Playout(NamedTuple):
    moves: list[str]
    cards_home: int  # at its end


def playouts(start: Board, noise: int, salts: Iterable[str]) -> Iterator[Playout]:
    """A game for each salt, played until blind play sees nothing left to try."""
    return (_compiled_playouts if speedups.in_use else _plain_playouts)(start, noise, salts)


def cards_home(start: Board, noise: int, salt: int) -> int:
    """The score of one game. A review plays thousands, so this takes the shortest way to it."""
    if not speedups.in_use:
        return next(_plain_playouts(start, noise, [str(salt)])).cards_home
    loose = start.variant.loose_groups
    weights = blind.LOOSE if loose else blind.ORDERED
    return speedups.compiled.playout(start, loose, weights, noise, crc32(b"%d:" % salt))[1]


def _compiled_playouts(start: Board, noise: int, salts: Iterable[str]) -> Iterator[Playout]:
    loose = start.variant.loose_groups
    weights = blind.LOOSE if loose else blind.ORDERED
    for salt in salts:
        yield Playout(*speedups.compiled.playout(start, loose, weights, noise, crc32(f"{salt}:".encode())))


def _plain_playouts(start: Board, noise: int, salts: Iterable[str]) -> Iterator[Playout]:
    weighed: dict[Board, blind.Options] = {}  # the games share most of their positions
    for salt in salts:
        board, moves = start, []
        while True:
            found = weighed.get(board)
            if found is None:
                found = weighed[board] = blind.options(board.variant, board.view())
            move = blind.choose(found, noise, salt, len(board.stock))
            if move is None:
                break
            moves.append(move)
            board = board.after(move)
        yield Playout(moves, board.cards_home)
