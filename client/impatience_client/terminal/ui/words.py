"""How the terminal words games, times, places and moves."""

import re
from typing import cast, get_args

from impatience_client.terminal.local_time import moment_in_words
from impatience_client.terminal.ui.canvas import Span, clip, width_of
from impatience_protocol.boards import BoardView, Game, VariantId
from impatience_protocol.notation import (
    DRAW,
    HOME,
    OPEN,
    RESERVE,
    RETRY,
    SWEEP,
    UNDO,
    WASTE,
    card_label,
    parse_move,
)
from impatience_protocol.players import RaceSummary
from impatience_protocol.text import plain
from impatience_protocol.tournaments import TournamentListing, TournamentSettings, TournamentView
from impatience_protocol.views import Kind, RatingChange, Settings

GAMES: dict[str, Game] = {}  # those of the server that the terminal is on. Empty until it has connected.
GRADES = {
    "easy": "a deal that sensible play usually wins",
    "medium": "a deal that sensible play sometimes wins",
    "hard": "a deal that can be won, with foresight",
    "any": "a plain shuffle, which may be unwinnable",
}
BOTS = {
    "sleepy": "rung 1: a solve in 8 minutes, and careless",
    "gentle": "rung 2: 6.5 minutes, and often careless",
    "calm": "rung 3: 5 minutes, and often careless",
    "steady": "rung 4: 4 minutes, and sometimes careless",
    "brisk": "rung 5: 3 minutes, and seldom careless",
    "sharp": "rung 6: 2.5 minutes, and careful",
    "swift": "rung 7: 2 minutes",
    "fierce": "rung 8: 95 seconds",
    "blazing": "rung 9: 75 seconds",
    "lightning": "rung 10: one minute",
}
LADDER = "your rung of ten. Beating it opens the next"
PEOPLE = ("person", "program")  # the kinds of racer that have a profile
BACK_IN_RACE = "You are back in your unfinished race. End it before you start another."
STUCK = "You are stuck: no move that is left leads anywhere."
WATCHING = {
    "live": "spectators see the boards live",
    "delayed": "spectators see no card that a racer lacks",
    "progress": "spectators see only cards home until the end",
}


def game(variant: str) -> Game:
    return GAMES.get(variant) or Game(variant, variant.replace("-", " ").title(), "", "", {}, {})


def next_game(variant: str, step: int = 1) -> VariantId:
    """Among those that the settings can hold."""
    games = get_args(VariantId)
    return cast(VariantId, games[(games.index(variant) + step) % len(games)])


def rules(variant: str) -> list[str]:
    return list(game(variant).rules.values())


def terms(settings: Settings) -> str:
    """What a racer should know of a room before saying ready."""
    deal = "a known deal, which someone chose" if settings.known_deal else GRADES.get(settings.grade)
    house = [name for name, on in (("undo", settings.undo), ("retries", settings.retries)) if on]
    series = f"first to {settings.first_to} wins" + (", games alternating" if settings.alternate else "")
    told = [
        (deal, True),
        ("rated", settings.rated),
        (series, settings.first_to),
        (f"{clock(settings.time_limit_s * 1000)} time limit", True),
        (f"house rules: {' and '.join(house)}", house),
        ("public" if settings.public else "private", True),
        (WATCHING.get(settings.watching), True),
        ("seats locked", settings.locked and not (settings.rated or settings.daily)),
        ("chat muted", settings.muted),
    ]
    return " · ".join(term for term, holds in told if term and holds).capitalize()


def tournament_title(settings: TournamentSettings) -> str:
    return plain(settings.title) or f"{game(settings.variant).title} {settings.format}"


def listed(listing: TournamentListing) -> str:
    """When a tournament is, and how many are in it."""
    starts_at_ms = listing.settings.starts_at_ms
    when = "on now" if listing.status != "open" else moment_in_words(starts_at_ms) if starts_at_ms else "open"
    return f"{when}, {listing.entrants} entered"


def tournament_state(view: TournamentView, now_ms: int) -> str:
    """What the server says is going on, and until when by this machine's clock."""
    if view.until_at_ms is None:
        return plain(view.text)
    left_ms, moment = view.until_at_ms - now_ms + 999, moment_in_words(view.until_at_ms)
    is_soon = left_ms < 3_600_000
    if view.status == "open":
        return (
            f"Starts in {clock(left_ms)}, at {moment}."
            if is_soon
            else f"Starts {'at' if ':' in moment[:3] else 'on'} {moment}."
        )
    return (
        f"{plain(view.text)}  {clock(left_ms)} to go · {moment}"
        if is_soon
        else f"{plain(view.text)}  Until {moment}"
    )


def clock(ms: float, *, tenths: bool = False) -> str:
    minutes, rest = divmod(max(0, int(ms)), 60_000)
    return f"{minutes}:{rest // 1000:02}" + (f".{rest % 1000 // 100}" if tenths else "")


def time(ms: int | None) -> str:
    return "–" if ms is None else clock(ms, tenths=True)


def rating(points: int | None, provisional: bool) -> str:
    return "– " if points is None else f"{points}{'?' if provisional else ' '}"


def rating_change(change: RatingChange | None) -> Span:
    if change is None:
        return "", ""
    gain = change.after - change.before
    return (
        f"{change.after}{'?' * change.provisional} ({gain:+})",
        "good strong" if gain >= 0 else "bad strong",
    )


def placing(race: RaceSummary) -> str:
    if race.note:
        return race.note
    if race.daily:
        return "daily"
    if race.mode == "time trial":
        return "trial"
    if race.racers > 1:
        return f"{ordinal(race.place)} of {race.racers}"
    return "event" if race.mode == "tournament" else "alone"


def rivals(race: RaceSummary, width: int) -> str:
    """The best of them, and how many more there were."""
    if not race.rivals:
        return ""
    more = f" +{race.racers - 2}" * (race.racers > 2)
    return "".join(marked(race.rivals[0].name, race.rivals[0].kind, width - len(more))) + more


def status(state: str) -> str:
    """A racer's state. Whoever has every card home has solved the deal, which need not win the race."""
    return {"playing": "", "won": "solved"}.get(state, state.replace("-", " "))


def seconds(ms: int) -> str:
    return f"{ms} ms" if ms < 1000 else f"{ms / 1000:.1f} s"


def behind(ms: int) -> str:
    """How far a watched board lags its racer."""
    return f"{max(1, ms // 1000)} s behind"


def ordinal(number: int) -> str:
    ending = "th" if 10 < number % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{ending}"


def count(number: int, thing: str) -> str:
    return f"{number} {thing}{'' if number == 1 else 's'}"


def marked(name: str, kind: Kind, width: int = 40) -> tuple[str, str]:
    """A name, and what follows it for anyone who is not a person. The name gives way if they do not fit."""
    if kind == "ghost":
        name = name.removesuffix(" (ghost)")
    mark = {"person": "", "ghost": " [ghost]"}.get(kind, " [bot]")
    return shortened(name, width - len(mark)), mark


def shortened(name: str, width: int) -> str:
    """Keeps the number at the end, as names in a crowd often differ in nothing else."""
    numbered = re.fullmatch(r"(.+?)\W*([0-9]{1,3})\)?", name)
    if width_of(name) <= width or numbered is None:
        return clip(name, width)
    return clip(numbered[1], width - len(numbered[2])) + numbered[2]


def keyed(command: str) -> str:
    """A command in short, much as it was typed."""
    if command == DRAW:
        return "draw"
    if len(command) < 2:
        return command
    if len(command) == 2 and command.endswith(OPEN):
        return f"{command[0]}→{command[0]}"
    return command if command.isalpha() and len(command) > 2 else f"{command[0]}→{command[1]}"


def keys_for(command: str) -> str:
    """What to press for a command."""
    return {SWEEP: "s", UNDO: "u", RETRY: "o"}.get(command) or " ".join(command[:2].replace(OPEN, command[0]))


def idle_key(key: str) -> str:
    return f"The key {key} does nothing here. Piles are 1 to 7, t talks and ? helps."


def cards_at(board: BoardView, source: str) -> list[str]:
    if source.isdigit():
        return board.piles[int(source) - 1] if int(source) <= len(board.piles) else []
    return {WASTE: board.waste, RESERVE: board.reserve}.get(source, [])


def place_name(source: str) -> str:
    return {WASTE: "the waste", RESERVE: "the reserve", HOME: "home"}.get(source, f"pile {source}")


def describe(step: str, board: BoardView) -> str:
    """A step that is about to be taken on `board`."""
    if step == DRAW or (len(step) > 2 and step.isalpha()):
        return {DRAW: "draw", RETRY: "start again"}.get(step, step)
    source, target, cards = parse_move(step)
    card = card_label(cards_at(board, source)[-cards])
    return f"{card} from {place_name(source)} {'home' if target == HOME else f'to pile {target}'}"
