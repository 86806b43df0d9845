"""Blind play: the one policy of bots and grading. It is given a racer's view and nothing else.

It cannot cycle. Every move that it weighs is one that cannot be taken back, except for a shift between twin
parents, and it shifts only to add to the top cards that can go home.
"""

from typing import NamedTuple
from zlib import crc32

from impatience_protocol.boards import BoardView
from impatience_protocol.notation import DRAW, FACE_DOWN, HOME, RANKS, RESERVE, WASTE, parse_move
from impatience_server.engine.rules.cards import CARDS, KINGS, RANK, TAKES
from impatience_server.engine.rules.variants import Variant

Options = list[tuple[float, str]]  # moves with their merit; a draw has merit 0


class Weights(NamedTuple):
    """What each feature adds to a move's merit, fitted by self-play.

    A card is *built* if it lies on a parent or is a king at the bottom of a pile. Until then it is *waiting*.
    """

    home: int  # a waiting card goes home
    home_built: int
    home_ahead: int  # for each rank past the third that it is ahead of the lowest foundation
    home_leads: int  # the next card of its suit is a top card
    build: int  # a waiting card is built
    build_drawn: int  # the same from the waste or reserve
    build_rival: int  # its twin could use the place too
    offers_place: int  # the move brings in or bares a card that takes a waiting one
    shift: int
    face_down: int  # the move turns a card: for each that is face down in its pile
    bares_playable: int  # the next face-up card down has somewhere to go
    empties: int


ORDERED = Weights(50, 0, -16, 40, 80, 120, -20, 55, 5, 20, 40, 0)
LOOSE = Weights(35, 0, -6, 22, -8, 54, -4, 54, -29, 24, 50, 45)

_NEXT_IN_SUIT = {card: RANKS[RANK[card] % 13] + card[1] for card in CARDS}
_TWIN = {card: card[0] + dict(zip("CDHS", "SHDC", strict=True))[card[1]] for card in CARDS}


def options(variant: Variant, view: BoardView) -> Options:
    """The moves worth a thought."""
    found: Options = [(0, DRAW)] if view.stock else []
    sight = None
    for move in view.moves:
        if move == DRAW:
            continue
        source, target, count = parse_move(move)
        drawn = source in (WASTE, RESERVE)
        pile = (view.waste if source == WASTE else view.reserve) if drawn else view.piles[int(source) - 1]
        card, rest = pile[-count], pile[:-count]
        built = not drawn and card in (TAKES.get(rest[-1], ()) if rest else KINGS)
        if target == HOME:
            if all(view.home[low[1]] >= RANK[low] for low in TAKES[card]):
                return [(0, move)]  # nothing could be built on it, so there is nothing to weigh
        elif built and not (
            rest and _goes_home(view, rest[-1]) and not _goes_home(view, view.piles[int(target) - 1][-1])
        ):
            continue
        sight = sight or _Sight(variant, view)
        merit = sight.of_home(card, built) if target == HOME else sight.of_building(card, built, drawn)
        found.append((merit + sight.of_uncovering(rest, card, drawn), move))
    return found


def choose(found: Options, noise: float, salt: str, stock: int) -> str | None:
    """The best option, once each merit is misjudged by up to `noise`. The same arguments misjudge alike."""
    if len(found) < 2:
        return found[0][1] if found else None
    return max(found, key=lambda option: option[0] + noise * scatter(f"{salt}:{stock}:{option[1]}"))[1]


def scatter(text: str) -> float:
    """A number from 0 up to 1 that looks random. Squaring breaks up the checksum's regularity."""
    return ((crc32(text.encode()) + 0x9E3779B97F4A7C15) ** 2 >> 32 & 0xFFFFFFFF) / 2**32


class _Sight:
    """The merits of the parts of a move, in one view."""

    def __init__(self, variant: Variant, view: BoardView) -> None:
        self._view = view
        self._weights = LOOSE if variant.loose_groups else ORDERED
        self._tops = [pile[-1] for pile in view.piles if pile]
        self._waiting = {*view.waste[-1:], *view.reserve[-1:]}  # those that could move, given a place
        for pile in view.piles:
            for index in reversed(range(len(pile))):
                if pile[index] == FACE_DOWN:
                    break
                if pile[index] not in (TAKES.get(pile[index - 1], ()) if index else KINGS):
                    self._waiting.add(pile[index])
                    if not variant.loose_groups:
                        break

    def of_home(self, card: str, built: bool) -> int:
        weights, following = self._weights, _NEXT_IN_SUIT[card]
        return (
            (weights.home_built if built else weights.home)
            + weights.home_ahead * (RANK[card] - min(self._view.home.values()) - 3)
            + weights.home_leads * (following in self._tops or following in self._view.waste[-1:])
        )

    def of_building(self, card: str, built: bool, drawn: bool) -> int:
        weights = self._weights
        if built:
            return weights.shift
        merit = weights.build_drawn + self._of_offering(card) if drawn else weights.build
        return merit + weights.build_rival * (_TWIN[card] in self._waiting)

    def of_uncovering(self, rest: list[str], card: str, drawn: bool) -> int:
        """The merit of `card` leaving a pile that then holds `rest`."""
        weights = self._weights
        if not rest:
            return 0 if drawn else weights.empties
        if rest[-1] == FACE_DOWN:
            playable = len(rest) > 1 and rest[-2] != FACE_DOWN and self._is_playable(rest[-2])
            return weights.face_down * rest.count(FACE_DOWN) + weights.bares_playable * playable
        if drawn:
            return weights.bares_playable * (self._is_playable(rest[-1]) or rest[-1] in TAKES[card])
        return weights.bares_playable * _goes_home(self._view, rest[-1]) + self._of_offering(rest[-1], card)

    def _of_offering(self, parent: str, but: str = "") -> int:
        return self._weights.offers_place * any(low in self._waiting and low != but for low in TAKES[parent])

    def _is_playable(self, card: str) -> bool:
        return _goes_home(self._view, card) or any(card in TAKES[top] for top in self._tops)


def _goes_home(view: BoardView, card: str) -> bool:
    return view.home[card[1]] + 1 == RANK[card]
