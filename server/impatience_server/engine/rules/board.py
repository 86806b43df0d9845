"""A position, its legal moves, and the position after one."""

from typing import NamedTuple

from impatience_protocol.boards import BoardView
from impatience_protocol.notation import DRAW, FACE_DOWN, HOME, RESERVE, SUITS, WASTE, Move, parse_move
from impatience_server.engine import speedups
from impatience_server.engine.rules.cards import (
    KINGS,
    RANK,
    RED,
    SUIT,
    TAKES,
    TURNED_DOWN,
    TURNED_UP,
    shuffled,
)
from impatience_server.engine.rules.variants import Variant

Pile = tuple[str, ...]  # from bottom to top

PILE_NAMES = "1234567"
_SHOWN = {card: card if card in RANK else FACE_DOWN for card in TURNED_UP}
_SOURCES = [PILE_NAMES[:piles] + WASTE + RESERVE for piles in range(len(PILE_NAMES) + 1)]
_NEXT = {suit: [*(card for card in RANK if card[1] == suit), None] for suit in SUITS}  # by the cards home
_CARRIES_ANY = dict.fromkeys(RANK, frozenset(RANK))  # as TAKES, where a group need not be in order
# Cards that go on the same cards are of one kind, which is one character: a rank and a colour, or any king.
_KIND = {card: "K" if card in KINGS else chr(RANK[card] + 13 * (card in RED)) for card in RANK}
_WANTS = {card: _KIND[lows[0]] if lows else "-" for card, lows in TAKES.items()}
_SPELLING = {
    source: [[str(Move(source, target, count)) for count in range(53)] for target in PILE_NAMES]
    for source in PILE_NAMES + WASTE + RESERVE
}


class Board(NamedTuple):
    variant: Variant
    piles: tuple[Pile, ...]
    reserve: Pile
    stock: Pile  # the first card is drawn first
    waste: Pile
    home: tuple[int, ...]  # cards home in each of SUITS

    @property
    def cards_home(self) -> int:
        return sum(self.home)

    def pile(self, name: str) -> Pile | None:
        """The pile that a move calls `name`, if this game has one."""
        if name == WASTE:
            return self.waste
        if name == RESERVE:
            return self.reserve if self.variant.reserve else None
        return self.piles[int(name) - 1] if int(name) <= len(self.piles) else None

    def sources(self) -> list[tuple[str, Pile]]:
        """Every pile that cards can leave, by name. Of the waste and reserve, only the top."""
        tops = (WASTE, self.waste[-1:]), (RESERVE, self.reserve[-1:])
        return [*zip(PILE_NAMES, self.piles, strict=False), *tops]

    def goes_home(self, card: str) -> bool:
        return self.home[SUIT[card]] + 1 == RANK[card]

    def moves(self) -> list[str]:
        """Each pile's moves run from the most obvious: home, then larger groups first, each to the leftmost
        pile first, and last a whole pile to an empty one. This is written for speed: every answer has it.
        """
        variant, piles, reserve, stock, waste, (clubs, diamonds, hearts, spades) = self
        due_home = _NEXT["C"][clubs], _NEXT["D"][diamonds], _NEXT["H"][hearts], _NEXT["S"][spades]
        wanted = ""  # for each pile, the kind of card that it takes
        for pile in piles:
            wanted += _WANTS[pile[-1]] if pile else "K"
        carries = _CARRIES_ANY if variant.loose_groups else TAKES
        moves = [DRAW] if stock else []
        for source, pile in zip(_SOURCES[len(piles)], (*piles, waste[-1:], reserve[-1:])):  # noqa: B905
            if not pile:
                continue
            card, count = pile[-1], 1
            if card in due_home:
                moves.append(source + HOME)
            first = len(moves)
            while True:
                if _KIND[card] in wanted:
                    place = len(moves) if count == len(pile) and card in KINGS else first
                    target = -1
                    while (target := wanted.find(_KIND[card], target + 1)) >= 0:
                        if PILE_NAMES[target] != source:
                            moves.insert(place, _SPELLING[source][target][count])
                            place += 1
                count += 1
                if count > len(pile) or card not in carries.get(pile[-count], ()):
                    break
                card = pile[-count]
        return moves

    def after(self, move: str) -> "Board":
        """The position after a move that is known to be legal."""
        variant, tableau, reserve, stock, waste, home = self
        if move == DRAW:
            return Board(variant, tableau, reserve, stock[1:], (*waste, TURNED_UP[stock[0]]), home)
        source, target, count = parse_move(move)
        piles = list(tableau)
        if source == WASTE:
            waste, group = _lift(waste, 1)
        elif source == RESERVE:
            reserve, group = _lift(reserve, 1)
        else:
            index = int(source) - 1
            piles[index], group = _lift(piles[index], count)
        if target == HOME:
            suit = SUIT[group[0]]
            home = (*home[:suit], home[suit] + 1, *home[suit + 1 :])
        else:
            piles[int(target) - 1] += group
        return Board(variant, tuple(piles), reserve, stock, waste, home)

    def plainly_wins(self) -> bool:
        """Whether every card shows, and sending cards home is all that is left to do."""
        if self.stock or any(card not in RANK for pile in (*self.piles, self.reserve) for card in pile):
            return False
        piles, home = (
            [list(pile) for pile in (*self.piles, self.waste, self.reserve) if pile],
            list(self.home),
        )
        while pile := next((p for p in piles if p and home[SUIT[p[-1]]] + 1 == RANK[p[-1]]), None):
            home[SUIT[pile.pop()]] += 1
        return bool(piles) and not any(piles)

    def view(self) -> BoardView:
        """All that a racer may know of this position. Nothing else about a board leaves the server."""
        variant, tableau, _, stock, waste, (clubs, diamonds, hearts, spades) = self
        if speedups.in_use:
            piles, reserve, moves, sweep_wins = speedups.compiled.view(self, variant.loose_groups, FACE_DOWN)
        else:
            shown = _SHOWN.__getitem__
            piles, reserve = [[*map(shown, pile)] for pile in tableau], [*map(shown, self.reserve)]
            moves, sweep_wins = self.moves(), not stock and self.plainly_wins()
        home = {"C": clubs, "D": diamonds, "H": hearts, "S": spades}
        return BoardView(piles, reserve, len(stock), [*waste], home, moves, sweep_wins)


def deal(variant: Variant, seed: str) -> Board:
    deck = iter(shuffled(seed))
    piles: list[list[str]] = [[] for _ in variant.tableau]
    for row in range(max(map(len, variant.tableau))):
        for pile, faces in zip(piles, variant.tableau, strict=True):
            if row < len(faces):
                card = next(deck)
                pile.append(card if faces[row] == "U" else TURNED_DOWN[card])
    reserve = tuple(next(deck) for _ in range(variant.reserve))
    reserve = *(TURNED_DOWN[card] for card in reserve[:-1]), *reserve[-1:]
    stock = tuple(TURNED_DOWN[card] for card in deck)
    return Board(variant, tuple(map(tuple, piles)), reserve, stock, (), (0, 0, 0, 0))


def _lift(pile: Pile, count: int) -> tuple[Pile, Pile]:
    """What is left of a pile, with its top card turned up, and the cards that were lifted off it."""
    left = pile[:-count]
    if left and left[-1] not in RANK:
        left = *left[:-1], TURNED_UP[left[-1]]
    return left, pile[-count:]
