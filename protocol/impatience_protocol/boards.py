"""A board as a racer sees it, and what a solver can say about one."""

from typing import Literal, get_args

from msgspec import Struct, field

VariantId = Literal["munger", "aunt-mary", "munger-reserve", "aunt-mary-strict"]
Grade = Literal["easy", "medium", "hard", "any"]
Strength = Literal[
    "sleepy", "gentle", "calm", "steady", "brisk", "sharp", "swift", "fierce", "blazing", "lightning"
]
Verdict = Literal["winnable", "lost", "unknown"]

LADDER: tuple[Strength, ...] = get_args(Strength)  # from the lowest rung up


class Game(Struct):
    """A game, for showing. `deal` says how its cards are laid out, and `groups` which of them move together.

    `rules` are short enough to read in a countdown, and `terms` explain the rest. Each is under its heading.
    """

    id: str
    title: str
    deal: str
    groups: str
    rules: dict[str, str]
    terms: dict[str, str]
    reserve: bool = False


class BoardView(Struct, gc=False, omit_defaults=True):
    """Piles run from bottom to top, with `??` for a face-down card.

    `moves` lists every legal move, and each pile's first is its obvious one. `sweep_wins` means that sending
    cards home is all that is left to do.
    """

    piles: list[list[str]]
    reserve: list[str]
    stock: int
    waste: list[str]
    home: dict[str, int]
    moves: list[str]
    sweep_wins: bool = False


class Hint(Struct):
    """Whether a position can be won with every card known, and a move that keeps it so."""

    verdict: Verdict
    move: str | None
    summary: str


class Mistake(Struct):
    """Step `number` of a run (counting from 1) was `move`, made on `board`, where `better` was to be had.

    `better` is one move, after any shifts that it needs. `cost` is how many more cards careful play could
    expect to get home after it. To try again, practise after `moves_before`, which is null while the deal is
    secret.
    """

    number: int
    move: str
    better: list[str]
    cost: float
    text: str
    board: BoardView
    moves_before: list[str] | None = None


class Split(Struct):
    """A stage of the deal, which step `number` reached at `at_ms`. It `took_ms` from the stage before.

    Another run reached it at `against_ms`, if it did. `gained_ms` is how much less this one took for the
    stage.
    """

    label: str
    number: int
    at_ms: int
    took_ms: int
    against_ms: int | None = None
    gained_ms: int | None = None


class Think(Struct):
    """The racer looked at `board` for `ms`, before step `number`, which was `move`."""

    number: int
    move: str
    ms: int
    board: BoardView


class Review(Struct):
    """What a run's moves cost, judged from the cards that its racer had seen, and where it was lost.

    `costs` has a number of cards for each step, which is 0 unless the loss is sure. `mistakes` are the few
    that cost the most, in the order of play. A `coarse` review, from a server with no compiled dealer, finds
    fewer.

    `pace` says in words where the time went. `splits` measure the run by the one named in `against`. The
    steps numbered in `idle` achieved nothing and took `idle_ms`, and sweeping would have saved `sweep_ms`.

    The rest is hindsight, which waits until the deal is open, as `seed` does. The deal could still be won, by
    `line`, after `winnable_after` of the racer's steps, and could not after `lost_after`. Each is null where
    nothing was proven. When they differ by one, step number `lost_after` lost the game: it is `losing_move`,
    named by its cards. To try again, practise after `moves_before`. The loss was `avoidable` if a mistake
    came by then, or many draws passed over a move. With no mistake at all that is false, and it was bad luck.
    """

    winnable_after: int | None
    lost_after: int | None
    line: list[str]
    summary: str
    losing_move: str | None = None
    avoidable: bool | None = None
    moves_before: list[str] | None = None
    variant: str = ""
    seed: str | None = None
    costs: list[float] = field(default_factory=list)
    mistakes: list[Mistake] = field(default_factory=list)
    coarse: bool = False
    pace: str = ""
    personal_best: bool = False
    splits: list[Split] = field(default_factory=list)
    against: str | None = None
    thinks: list[Think] = field(default_factory=list)
    idle: list[int] = field(default_factory=list)
    idle_ms: int = 0
    sweep_ms: int = 0


class LessonStep(Struct):
    """Something to read and, if there is a `move`, to play. An `illegal` one is tried for its refusal."""

    text: str
    move: str | None = None
    illegal: bool = False


class Lesson(Struct):
    """A guided game: practise on `seed`, and follow the steps. The rest of the deal is the learner's."""

    variant: str
    seed: str
    steps: list[LessonStep]
