"""Keeps what people write as plain text. Servers and clients both apply it, trusting nobody."""

import unicodedata

import regex

NAME_LENGTH = 24
CHAT_LENGTH = 240

# Unassigned code points stay unless Unicode reserves them as invisible: they may be next year's emoji.
INVISIBLE = regex.compile(
    r"[\p{Cc}\p{Cf}\p{Cs}\p{Co}\p{Default_Ignorable_Code_Point}\p{Noncharacter_Code_Point}\u2800\U0001d159]"
)
# An invisible character stays only where it changes how its neighbours are drawn.
_SHAPING = r"""
    (?<=[\p{Joining_Type=D}\p{ccc=Virama}]\p{Mn}{0,3}) [\u200c\u200d]  # Persian, Hindi and their kin
  | (?<=[\p{Bengali}\p{Sinhala}]) \u200d (?=\p{ccc=Nukta}?\p{ccc=Virama})
  | (?<=\p{Extended_Pictographic}[\p{Emoji_Modifier}\ufe0f]?) \u200d (?=\p{Extended_Pictographic})
  | (?<=[\p{Emoji}\p{Han}]|\p{Mongolian}(?<=\p{L})) \p{Variation_Selector}
  | \U0001f3f4 \U000e0067 \U000e0062 [\U000e0061-\U000e007a]{3} \U000e007f  # flags such as Scotland's
"""
_SHAPING_OR_INVISIBLE = regex.compile(f"({_SHAPING})|{INVISIBLE.pattern}", regex.VERBOSE)
_ACCENT = r"(?:[\p{Mn}\p{Me}][\u200c\u200d]?)"
_TOWER = regex.compile(f"({_ACCENT}{{3}}){_ACCENT}+")


def plain(text: str) -> str:
    """`text` on one line, without escape codes, bidi marks, invisible characters or towers of accents."""
    text = " ".join(text.split())
    if text.isascii() and text.isprintable():
        return text
    shown = unicodedata.normalize("NFC", _SHAPING_OR_INVISIBLE.sub(r"\1", text))
    return " ".join(_TOWER.sub(r"\1", shown).split())
