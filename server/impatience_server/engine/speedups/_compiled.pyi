from collections.abc import Callable

from impatience_protocol.boards import Verdict

FINGERPRINT: str  # of the sources that this was built from

def view(
    board: tuple[object, ...], loose: bool, face_down: str, /
) -> tuple[list[list[str]], list[str], list[str], bool]:
    """A board's piles and reserve as they show, its legal moves, and whether it plainly wins."""

def playout(
    board: tuple[object, ...], loose: bool, weights: tuple[int, ...], noise: int, salt_crc: int, /
) -> tuple[list[str], int]:
    """One blind game: its moves, and the cards home at its end."""

def search(
    loose: bool,
    talon: list[int],
    drawn: int,
    reserve: list[int],
    under: dict[int, int],
    frees: dict[int, int],
    start: tuple[int, ...],
    may_go_on: Callable[[int], bool],
    /,
) -> tuple[Verdict, list[tuple[int, int]]]:
    """The verdict on a puzzle, which is given by its parts, and the steps of a win."""
