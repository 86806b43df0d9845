"""Bots: blind play at a person's pace, in ten strengths."""

from typing import NamedTuple

from impatience_protocol.boards import BoardView, Strength
from impatience_server.engine.bots import blind
from impatience_server.engine.rules.variants import Variant


class Temper(NamedTuple):
    noise: int  # how far the merit of a move may be misjudged
    mean_pause_ms: int


TEMPERS: dict[Strength, Temper] = {
    "sleepy": Temper(noise=320, mean_pause_ms=4300),
    "gentle": Temper(noise=240, mean_pause_ms=3500),
    "calm": Temper(noise=170, mean_pause_ms=2800),
    "steady": Temper(noise=110, mean_pause_ms=2200),
    "brisk": Temper(noise=60, mean_pause_ms=1720),
    "sharp": Temper(noise=10, mean_pause_ms=1350),
    "swift": Temper(noise=10, mean_pause_ms=1080),
    "fierce": Temper(noise=10, mean_pause_ms=860),
    "blazing": Temper(noise=10, mean_pause_ms=680),
    "lightning": Temper(noise=10, mean_pause_ms=540),
}


def next_move(variant: Variant, view: BoardView, strength: Strength, salt: str) -> str | None:
    """One of the view's legal moves, or None when the bot sees nothing left to try."""
    return blind.choose(blind.options(variant, view), TEMPERS[strength].noise, salt, view.stock)


def pause_ms(strength: Strength, salt: str, step: int) -> int:
    """How long the bot thinks before a step: mostly briefly, now and then for long."""
    # The cube of an even spread has mean 1/4, so the factor has mean 1.
    factor = 0.5 + 2 * blind.scatter(f"{salt}:pause:{step}") ** 3
    return round(TEMPERS[strength].mean_pause_ms * factor)
