"""Text as it looks, by Unicode's confusables (UTS 39): names that imitate, and words that are kept out."""

from collections.abc import Iterable

import regex
from disarm import skeleton_key

from impatience_protocol.text import INVISIBLE
from impatience_server.room.names import name_key

MOST_WORDS = 10_000

_TICK = "[✓✔☑✅🗸🗹]"
_STAFF = "(moderator|admin|administrator|impatience)"
_OPEN, _CLOSE = r"[(\[{<【]", r"[)\]}>】]"
_MARK = regex.compile(
    rf"{_TICK}|¤|{_OPEN}(bot|ghost|program|you|host|deleted|mod|{_STAFF}){_CLOSE}|^\W*{_STAFF}\W*$"
)
_STAFF_MARK = regex.compile(f"{_TICK}{_STAFF}|{_STAFF}{_TICK}:|{_OPEN}(mod|{_STAFF}){_CLOSE}")
_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*")  # Hindi writes its vowels as marks
_ORNAMENT = regex.compile(r"(?<=\p{Latin})\p{M}+|\p{Script=Inherited}")  # marks that spell nothing
_JOINT = regex.compile(r"(?<=[a-z])(?=[A-Z0-9])|(?<=[0-9])(?=[A-Za-z])")


def likenesses(name: str) -> list[str]:
    """Names look alike if they share one. There can be two, as `I` is a capital `i` and a double of `l`."""
    return sorted({name_key(_skeleton(form)).replace("rn", "m") for form in (name, name.casefold())})


def imitates_a_mark(name: str) -> bool:
    return any(map(_MARK.search, likenesses(name)))


def poses_as_staff(line: str) -> bool:
    return any(map(_STAFF_MARK.search, likenesses(line)))


def reads_alike(title: str, other: str) -> bool:
    """Whether two titles look alike, whatever punctuation or emoji either has."""
    first, second = (likenesses("".join(_WORD.findall(text)) or text) for text in (title, other))
    return not set(first).isdisjoint(second)


class Words:
    """Each entry is a whole word or phrase. A `*` at either end lets it be part of a longer word."""

    def __init__(self, entries: Iterable[str] = ()) -> None:
        self.needles = {
            " " * (not entry.startswith("*")) + words + " " * (not entry.endswith("*"))
            for entry in entries
            if (words := _words(entry.casefold()))
        }

    def are_in(self, text: str) -> bool:
        forms = {text, text.casefold(), _JOINT.sub(" ", text).casefold()} if self.needles else ()
        spaced = "|".join(f" {_words(form)} " for form in forms)
        return any(needle in spaced for needle in self.needles)


def _skeleton(text: str) -> str:
    return skeleton_key(INVISIBLE.sub("", text), digit_policy="tr39")


def _words(text: str) -> str:
    return " ".join(_WORD.findall(_ORNAMENT.sub("", _skeleton(text))))
