"""Blind play: the one policy of bots and grading. It is given a racer's view and nothing else.

It cannot cycle. Every move that it weighs is one that cannot be taken back, except for a shift between twin
parents, and it shifts only to add to the top cards that can go home.
"""

from zlib import crc32

from impatience_protocol.boards import BoardView
from impatience_protocol.notation import DRAW, FACE_DOWN, HOME, RANKS, RESERVE, WASTE, parse_move
from impatience_server.game.cards import CARDS, RANK, TAKES
from impatience_server.game.variants import Variant

Options = list[tuple[float, str]]  # moves with their merit; a draw has merit 0

_NEXT_IN_SUIT = {card: RANKS[RANK[card] % 13] + card[1] for card in CARDS}


def options(variant: Variant, view: BoardView) -> Options:
    """The moves worth a thought."""
    found: Options = []
    for move in view.moves:
        merit = 0 if move == DRAW else _merit(variant, view, move)
        if merit is not None:
            found.append((merit, move))
    return found


def choose(found: Options, whim: float, salt: str, stock: int) -> str | None:
    """The best option, once each merit is misjudged by up to `whim`. The same arguments misjudge alike."""
    if len(found) < 2:
        return found[0][1] if found else None
    return max(found, key=lambda option: option[0] + whim * scatter(f"{salt}:{stock}:{option[1]}"))[1]


def scatter(text: str) -> float:
    """A number from 0 up to 1 that looks random. Squaring breaks up the checksum's regularity."""
    return ((crc32(text.encode()) + 0x9E3779B97F4A7C15) ** 2 >> 32 & 0xFFFFFFFF) / 2**32


def _merit(variant: Variant, view: BoardView, move: str) -> float | None:
    source, target, count = parse_move(move)
    if source in (WASTE, RESERVE):
        card = (view.waste if source == WASTE else view.reserve)[-1]
        if target == HOME:
            return 100 if _is_spare(view, card) else 20
        return 50 if source == RESERVE else 30
    pile = view.piles[int(source) - 1]
    card = pile[-count]
    below = pile[-count - 1] if count < len(pile) else None
    built = card in TAKES.get(below, ()) if below else RANK[card] == 13
    if target == HOME:
        if _is_spare(view, card):
            return 100
        return 15 if built else 40
    if built:
        if below and _goes_home(view, below) and not _goes_home(view, view.piles[int(target) - 1][-1]):
            return 10
        return None
    return 50 + 3 * pile.count(FACE_DOWN)


def _goes_home(view: BoardView, card: str) -> bool:
    return view.home[card[1]] + 1 == RANK[card]


def _is_spare(view: BoardView, card: str) -> bool:
    return all(view.home[low[1]] >= RANK[low] for low in TAKES[card])
