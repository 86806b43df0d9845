"""The public library of graded, proven deals.

Each variant has a text file: a header with the format's version, then a line for each deal in order, holding
its number, seed, grade and the moves of a solution.
"""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple, cast, get_args

from impatience_protocol.boards import Grade, VariantId

__all__ = ["LibraryDeal", "count", "lookup"]

_HEADER = "impatience-deals 1"


class LibraryDeal(NamedTuple):
    seed: str
    grade: Grade
    solution: list[str]


def count(variant: str) -> int:
    """How many deals the library has of a variant. They are numbered from 1."""
    return len(_lines(variant))


def lookup(variant: str, number: int) -> LibraryDeal:
    """A deal by its number. Raises LookupError, with a sentence for the player, if there is none."""
    lines = _lines(variant)
    if not 1 <= number <= len(lines):
        raise LookupError(f"There is no deal {number}: the {variant} deals run from 1 to {len(lines)}.")
    _, seed, grade, *solution = lines[number - 1].split()
    return LibraryDeal(seed, cast(Grade, grade), solution)


def file_of(variant: str) -> Path:
    if variant not in get_args(VariantId):
        raise LookupError(f"The library has deals of {', '.join(get_args(VariantId))} and no other game.")
    return Path(__file__).with_name(f"{variant}.txt")


def as_text(deals: Iterable[LibraryDeal]) -> str:
    """The contents of a variant's file."""
    lines = (
        f"{number} {seed} {grade} {' '.join(moves)}" for number, (seed, grade, moves) in enumerate(deals, 1)
    )
    return "\n".join([_HEADER, *lines, ""])


@cache
def _lines(variant: str) -> list[str]:
    header, *lines = file_of(variant).read_text(encoding="ascii").splitlines()
    if header != _HEADER:
        raise LookupError(f"The {variant} library is not in the format that this version reads.")
    return lines
