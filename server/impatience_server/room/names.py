"""When two names count as the same."""

import re
import unicodedata
from collections.abc import Iterable

from impatience_protocol.boards import Strength
from impatience_protocol.text import INVISIBLE

BOT_NAMES: dict[Strength, str] = {
    "sleepy": "Snail",
    "gentle": "Tortoise",
    "calm": "Badger",
    "steady": "Fox",
    "brisk": "Hare",
    "sharp": "Falcon",
    "swift": "Gazelle",
    "fierce": "Greyhound",
    "blazing": "Cheetah",
    "lightning": "Comet",
}


def name_key(name: str) -> str:
    """Equal for names that differ only in letter case, Unicode form, spacing or invisible characters."""
    folded = unicodedata.normalize("NFKC", INVISIBLE.sub("", name)).casefold()
    return "".join(unicodedata.normalize("NFKC", folded).split())


class Namer:
    """Tells namesakes apart. Nobody can claim a name with brackets, so a suffix never makes another's."""

    def __init__(self, used: Iterable[str] = ()) -> None:
        self._numbers = dict.fromkeys(map(name_key, used), 1)  # the last that each name was given

    def unused(self, name: str) -> str:
        found, key = name, name_key(name)
        while name_key(found) in self._numbers:
            self._numbers[key] += 1
            found = f"{name} ({self._numbers[key]})"
        self._numbers[name_key(found)] = 1
        return found


def without_number(name: str) -> str:
    """The name as it was before `Namer` told it from a namesake."""
    return re.sub(r" \([0-9]+\)$", "", name)


def unused_name(name: str, used: Iterable[str]) -> str:
    return Namer(used).unused(name)
