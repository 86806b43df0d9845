"""Reads the operator's list of words, which is UTF-8 text."""

import re
from pathlib import Path

from impatience_protocol.text import plain
from impatience_server.cli.text_files import bad_file, read_text
from impatience_server.room.likeness import MOST_WORDS, Words


def read_words(path: Path) -> Words:
    text = read_text("word list", path)
    lines = [line.partition("#")[0] for line in text.splitlines()]
    words = Words(plain(cell).strip("\"'“”‘’ ") for line in lines for cell in re.split("[,;\t]", line))
    if not 0 < len(words.needles) <= MOST_WORDS:
        raise bad_file("word list", path, f"must hold 1 to {MOST_WORDS:,} words, one to a line.")
    return words
