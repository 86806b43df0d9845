"""The games, as data."""

from dataclasses import dataclass, replace

from impatience_protocol.boards import VariantId


@dataclass(frozen=True, slots=True)
class Variant:
    id: VariantId
    title: str
    tableau: tuple[str, ...]  # each pile from bottom to top: d is dealt face down, U face up
    layout: str  # the same, in a sentence for players
    partner: VariantId  # the game that a series alternates with
    reserve: int = 0
    loose_groups: bool = False  # whether a group that is not an ordered run may move


MUNGER = Variant(
    "munger",
    "Munger",
    tableau=("dUdU",) * 7,
    layout="Seven piles of four, dealt down, up, down, up.",
    partner="aunt-mary",
)
AUNT_MARY = Variant(
    "aunt-mary",
    "Aunt Mary",
    tableau=("UUUUUU", "dUUUUU", "ddUUUU", "dddUUU", "ddddUU", "dddddU"),
    layout="Six piles of six, with a staircase of face-down cards.",
    partner="munger",
    loose_groups=True,
)
MUNGER_RESERVE = replace(
    MUNGER, id="munger-reserve", title="Munger with a reserve", partner="aunt-mary-strict", reserve=7
)
AUNT_MARY_STRICT = replace(
    AUNT_MARY, id="aunt-mary-strict", title="Strict Aunt Mary", partner="munger-reserve", loose_groups=False
)

VARIANTS: dict[str, Variant] = {v.id: v for v in (MUNGER, AUNT_MARY, MUNGER_RESERVE, AUNT_MARY_STRICT)}
