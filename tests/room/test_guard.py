import pytest

from impatience_protocol.errors import Refused
from impatience_server.room.guard import guard
from impatience_server.room.likeness import Words, likenesses
from impatience_server.room.names import name_key

KINDS = "name", "title", "line", "device name"
HIDDEN = "\u2065\ufff0\U000e0080\u200d\ufe0f"
WORDS = Words(["idiot", "साला", "کتاب"])


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_text_is_cleaned_and_checked(kind):
    assert guard(kind, " Al\u2065ice\x1b ", WORDS) == "Alice"
    with pytest.raises(Refused, match="muted you for good"):
        guard(kind, "Alice", WORDS, "for good")
    with pytest.raises(Refused, match=f"nothing in that {kind}"):
        guard(kind, HIDDEN, WORDS)
    for text in "✓ Moderator cup", "[admin] hello", "✓\u2065Mοderator":
        with pytest.raises(Refused, match="own marks"):
            guard(kind, text, WORDS)
    for text in (
        *(f"id{hidden}iot" for hidden in HIDDEN),
        "i\u0334diot",
        "idiot\u093e",
        "अरे साला!",
        "کت\u200cاب",
    ):
        with pytest.raises(Refused, match=f"That {kind} has a word"):
            guard(kind, text, WORDS)


@pytest.mark.parametrize("hidden", HIDDEN)
def test_what_does_not_show_makes_no_new_name(hidden):
    for name in "Alice", "کتاب":
        twin = name[:2] + hidden + name[2:]
        assert (name_key(twin), likenesses(twin)) == (name_key(name), likenesses(name))
    with pytest.raises(Refused, match="own marks"):
        guard("name", f"Moderator{hidden}")


@pytest.mark.parametrize("line", ["नया साल मुबारक", "می\u200cخواهم", "gg ✅", "is that a (bot)?", "admin"])
def test_ordinary_chat_passes_whole(line):
    assert guard("line", line, WORDS) == line


def test_a_title_cannot_pass_for_one_that_is_taken():
    taken = ["Hourly arena", "🏆"]
    for title in "Hourly arena", "HOURLY  ARENA!", "Hоurly-arena 🏆", "HourIy arena", "🏆":
        with pytest.raises(Refused, match="looks like one that this server uses"):
            guard("title", title, taken=taken)
    for title in "Year 9 hourly arena", "🃏":
        assert guard("title", title, taken=taken) == title
