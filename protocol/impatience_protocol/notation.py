"""How cards, moves and seeds are written."""

import hashlib
import re
from functools import lru_cache
from typing import NamedTuple

from impatience_protocol.errors import Code, Refused

RANKS = "A23456789TJQK"
SUITS = "CDHS"
RED_SUITS = "DH"
SUIT_SIGNS = dict(zip(SUITS, "♣♦♥♠", strict=True))
FACE_DOWN = "??"

DRAW = "d"
WASTE = "w"
RESERVE = "r"
HOME = "f"
OPEN = "*"  # ends a move that leaves its count (`27*`) or its target too (`2*`) to the server

SWEEP = "sweep"
UNDO = "undo"
RETRY = "retry"

_MOVE = re.compile(r"([1-7wr])([1-7f])(?:x([2-9]|[1-4][0-9]|5[0-2]))?")
_SEED = re.compile(r"[a-z0-9-]{1,64}")


class Move(NamedTuple):
    """Any move but a draw."""

    source: str
    target: str
    cards: int = 1

    def __str__(self) -> str:
        return self.source + self.target + (f"x{self.cards}" if self.cards > 1 else "")


@lru_cache(maxsize=4096)
def parse_move(text: str) -> Move:
    match = _MOVE.fullmatch(text)
    if match is None:
        raise Refused(Code.BAD_MOVE, "That is not a move. Moves look like d, w3, 5f or 27x4.")
    return Move(match[1], match[2], int(match[3] or 1))


def card_label(card: str) -> str:
    """`TH` as people write it: 10♥."""
    return card[0].replace("T", "10") + SUIT_SIGNS[card[1]]


def parse_seed(typed: str) -> str:
    seed = "-".join(typed.lower().split())
    if not _SEED.fullmatch(seed):
        raise Refused(Code.MALFORMED, "A seed is 1 to 64 letters (a-z), digits, spaces or dashes.")
    return seed


def commitment(seed: str) -> str:
    """What racers are given before the start, to check the seed against after the end."""
    return hashlib.sha256(f"{seed}:commit".encode()).hexdigest()
