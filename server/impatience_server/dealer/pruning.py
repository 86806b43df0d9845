"""What the solver may leave unsearched. Each rule keeps a win wherever there is one."""

from functools import cache

from impatience_server.dealer.puzzle import (
    ACES,
    GO_HOME,
    Position,
    Puzzle,
    Step,
    both_twins,
    next_home,
)


@cache  # at most 2 × 14⁴ entries
def spare_cards(home: int, loose: bool) -> int:
    """The cards that can go home and will not be missed in the tableau.

    A card is only ever needed to build on, so it is spare once both its children are home. Where groups are
    ordered, a spare child is as good as home: instead of being built it can go there, after any spare cards
    on it. Not so with loose groups, where even an ace may need a two, to carry off the cards that cover it.
    """
    ready, spare = next_home(home), 0
    for _ in range(1 if loose else 3):
        spare = ready & (both_twins(home | spare) << 4 | ACES)
    return spare


def worth_trying(puzzle: Puzzle, position: Position) -> list[Step]:
    """The legal steps, or just one that sends a spare card home and buries nothing in the waste to do it."""
    steps = puzzle.steps(position)
    spare = spare_cards(position[1], puzzle.loose)
    for step in steps:
        card, onto = step
        if card & spare and onto == GO_HOME and card not in puzzle.in_reach(position[0])[0][2:]:
            return [step]
    return steps
