"""Reads the operator's files, which are UTF-8 text."""

from pathlib import Path

from impatience_protocol.errors import Code, Refused
from impatience_protocol.text import plain

_MOST_BYTES = 1_000_000


def bad_file(kind: str, path: Path, fault: str) -> Refused:
    return Refused(Code.MALFORMED, f"The {kind} {plain(str(path))} {fault}")


def read_text(kind: str, path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(_MOST_BYTES + 1)
    except OSError as error:
        raise bad_file(kind, path, f"cannot be read: {error.strerror}.") from None
    if len(data) > _MOST_BYTES:
        raise bad_file(kind, path, "is larger than 1 MB.")
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise bad_file(kind, path, "is not UTF-8 text. Save it as that.") from None
    if "\0" in text:
        raise bad_file(kind, path, "holds a NUL character, which no word does. Save it as UTF-8 text.")
    return text
