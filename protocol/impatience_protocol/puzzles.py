"""Puzzles: positions in which the cards in sight make one choice clearly best."""

from msgspec import Struct

from impatience_protocol.boards import BoardView


class PuzzleChoice(Struct):
    """`move` is one move, after any shifts that it needs, with spaces between. `text` names it."""

    move: str
    text: str


class Puzzle(Struct):
    """`own` counts the player's own mistakes that wait as puzzles, this one first. At 0, it is fresh."""

    id: str
    variant: str
    board: BoardView
    choices: list[PuzzleChoice]
    own: int = 0


class PuzzleVerdict(Struct):
    """`good` lists every choice that is accepted, with the best first. `text` gives the reason."""

    correct: bool
    good: list[str]
    text: str
