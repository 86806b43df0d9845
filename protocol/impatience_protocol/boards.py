"""A board as a racer sees it, and what a solver can say about one."""

from typing import Literal

from msgspec import Struct

VariantId = Literal["munger", "aunt-mary", "munger-reserve", "aunt-mary-strict"]
Grade = Literal["easy", "medium", "hard", "any"]
Strength = Literal["gentle", "steady", "sharp"]
Verdict = Literal["winnable", "lost", "unknown"]


class BoardView(Struct, gc=False):
    """Piles run from bottom to top, with `??` for a face-down card. `moves` lists every legal move."""

    piles: list[list[str]]
    reserve: list[str]
    stock: int
    waste: list[str]
    home: dict[str, int]
    moves: list[str]


class Hint(Struct):
    """Whether a position can be won with every card known, and a move that keeps it so."""

    verdict: Verdict
    move: str | None
    summary: str


class Review(Struct):
    """Where a game was lost, in hindsight.

    The deal could still be won, by `line`, after `winnable_after` of the racer's moves, and could not after
    `lost_after`. Each is null where nothing was proven. When they differ by one, move number `lost_after`
    (counting from 1) lost the game.
    """

    winnable_after: int | None
    lost_after: int | None
    line: list[str]
    summary: str
