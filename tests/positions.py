"""Boards to test with."""

import random

from impatience_server.engine.rules.board import Board, deal
from impatience_server.engine.rules.variants import VARIANTS


def board(*piles, variant="munger", waste="", stock="", reserve="", home=(0, 0, 0, 0)):
    """Lower case is face down. Piles that are not given are empty."""
    game = VARIANTS[variant]
    tableau = [tuple(pile.split()) for pile in piles] + [()] * (len(game.tableau) - len(piles))
    return Board(
        game, tuple(tableau), tuple(reserve.split()), tuple(stock.split()), tuple(waste.split()), home
    )


def wander(variant, seed, steps):
    """The position after up to so many random legal moves."""
    rng, position = random.Random(seed), deal(VARIANTS[variant], f"seed-{seed}")
    for _ in range(steps):
        if moves := position.moves():
            position = position.after(rng.choice(moves))
    return position


def reshuffled(position, seed):
    """The same to look at, with the hidden cards in other places."""
    hidden = [c for pile in (*position.piles, position.reserve, position.stock) for c in pile if c.islower()]
    random.Random(seed).shuffle(hidden)

    def refill(pile):
        return tuple(hidden.pop() if card.islower() else card for card in pile)

    return position._replace(
        piles=tuple(map(refill, position.piles)),
        reserve=refill(position.reserve),
        stock=refill(position.stock),
    )
