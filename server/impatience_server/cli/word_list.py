"""Reads the operator's list of words, which is UTF-8 text."""

import re
from pathlib import Path

from impatience_protocol.errors import Code, Refused
from impatience_protocol.text import plain
from impatience_server.room.likeness import MOST_WORDS, Words

_MOST_BYTES = 1_000_000


def read_words(path: Path) -> Words:
    def bad(fault: str) -> Refused:
        return Refused(Code.MALFORMED, f"The word list {plain(str(path))} {fault}")

    try:
        with path.open("rb") as file:
            data = file.read(_MOST_BYTES + 1)
    except OSError as error:
        raise bad(f"cannot be read: {error.strerror}.") from None
    if len(data) > _MOST_BYTES:
        raise bad("is larger than 1 MB.")
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise bad("is not UTF-8 text. Save it as that.") from None
    if "\0" in text:
        raise bad("holds a NUL character, which no word does. Save it as UTF-8 text.")
    lines = [line.partition("#")[0] for line in text.splitlines()]
    words = Words(plain(cell).strip("\"'“”‘’ ") for line in lines for cell in re.split("[,;\t]", line))
    if not 0 < len(words.needles) <= MOST_WORDS:
        raise bad(f"must hold 1 to {MOST_WORDS:,} words, one to a line.")
    return words
