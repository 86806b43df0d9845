"""The one check on whatever a player writes for others to see."""

from collections.abc import Iterable
from typing import Literal

from impatience_protocol.errors import Code, Refused
from impatience_protocol.text import NAME_LENGTH, plain
from impatience_protocol.tournaments import DESCRIPTION_LENGTH, TITLE_LENGTH
from impatience_server.room.likeness import Words, imitates_a_mark, poses_as_staff, reads_alike

TextKind = Literal["name", "title", "line", "description", "device name"]

_NO_WORDS = Words()
_LENGTHS = {"name": NAME_LENGTH, "title": TITLE_LENGTH, "description": DESCRIPTION_LENGTH}


def guard(
    kind: TextKind, text: str, words: Words = _NO_WORDS, muted: str | None = None, taken: Iterable[str] = ()
) -> str:
    """Returns `text` as others may be shown it, or raises `Refused` with a sentence for its writer.

    `muted` is what is left of the writer's mute, such as "for another 2 hours". `taken` holds titles that the
    text must not pass for. A line of chat may hold a tick or "(bot)", since it follows its writer's name.
    """
    if muted:
        raise Refused(Code.NOT_ALLOWED, f"A moderator has muted you {muted}.")
    if not (clean := plain(text)):
        raise Refused(Code.MALFORMED, f"There is nothing in that {kind} to show.")
    # Normalising writes some letters as two or three, and these kinds must fit in a request again.
    if len(clean) > _LENGTHS.get(kind, len(clean)):
        raise Refused(Code.MALFORMED, f"That {kind} is too long, with its accents counted. Shorten it.")
    if poses_as_staff(clean) if kind in ("line", "description") else imitates_a_mark(clean):
        raise Refused(Code.NOT_ALLOWED, f"That {kind} looks like one of this server's own marks.")
    if words.are_in(clean):
        raise Refused(Code.NOT_ALLOWED, f"That {kind} has a word that this server does not allow.")
    if any(reads_alike(clean, other) for other in taken):
        raise Refused(Code.NOT_ALLOWED, f"That {kind} looks like one that this server uses. Choose another.")
    return clean
