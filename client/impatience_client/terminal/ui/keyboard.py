"""What a key press means, whatever the terminal, and when a burst of them is over."""

import re
import time
import unicodedata

PAUSE_S = 0.5  # longer than a typist leaves between keys, and than it takes to see that something has changed

_MODIFIER = re.compile(
    r"(.*\+)?((left|right)_(shift|control|alt|super|hyper|meta)|iso_level._shift|(caps|num|scroll)_lock)|<ignore>"
)
_SAME_WITH_SHIFT = {f"shift+{key}": key for key in ("backspace", "delete", "enter", "escape", "space")}


def is_text(character: str) -> bool:
    """Printable, or a joiner as in Persian and emoji, or newer than this Python's tables."""
    return character.isprintable() or character in "\u200c\u200d" or unicodedata.category(character) == "Cn"


def key_names(key: str, character: str | None) -> list[str]:
    """The keys that an event stands for. Under kitty's protocol even a modifier is an event."""
    if _MODIFIER.fullmatch(key):
        return []
    if character and all(map(is_text, character)) and character != " ":
        # Escape reads as Alt when another key follows it quickly.
        return ["escape", character] if key.startswith("alt+") else [character]
    return [_SAME_WITH_SHIFT.get(key, key)]


class Burst:
    """Keys that were meant for a screen that has since changed. Once stopped, it lasts until a pause."""

    def __init__(self) -> None:
        self._until = 0.0

    @property
    def stopped(self) -> bool:
        return time.monotonic() < self._until

    def stop(self) -> None:
        self._until = time.monotonic() + PAUSE_S

    def end(self) -> None:
        self._until = 0.0

    def swallows(self) -> bool:
        """Whether a key pressed now is one more of the stopped burst."""
        if stopped := self.stopped:
            self.stop()
        return stopped
