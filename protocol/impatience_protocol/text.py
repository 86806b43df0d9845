"""Keeps what people write as plain text. Servers and clients both apply it, trusting nobody."""

import unicodedata

NAME_LENGTH = 24
CHAT_LENGTH = 240

_UNPRINTABLE = frozenset({"Cc", "Cf", "Cs", "Co", "Zl", "Zp"})
_BLANK_LETTERS = frozenset("\u115f\u1160\u2800\u3164\uffa0")
_STACKED_MARKS = 3


def plain(text: str) -> str:
    """`text` on one line, without escape codes, bidi marks, invisible characters or towers of accents."""
    kept = []
    marks = 0
    for character in unicodedata.normalize("NFC", " ".join(text.split())):
        category = unicodedata.category(character)
        if category in _UNPRINTABLE or character in _BLANK_LETTERS:
            continue
        marks = marks + 1 if category in ("Mn", "Me") else 0
        if marks <= _STACKED_MARKS:
            kept.append(character)
    return " ".join("".join(kept).split())
