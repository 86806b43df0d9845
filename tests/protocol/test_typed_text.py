import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from impatience_protocol.errors import Refused
from impatience_protocol.invites import Invite, invite_path, parse_invite, parse_link_code, socket_url
from impatience_protocol.notation import parse_seed
from impatience_protocol.text import plain


@pytest.mark.parametrize(
    ("typed", "invite"),
    [
        (" k7m-4xa\n", Invite(None, "K7M4XA")),
        ("`K7M4XA`.", Invite(None, "K7M4XA")),
        ("impatience join k7m 4xa", Invite(None, "K7M4XA")),
        ("/r/K7M4XA%60", Invite(None, "K7M4XA")),
        ("[::1]:80/r/K7M4XA", Invite("ws://[::1]:80", "K7M4XA")),
        ("K7M 4XA", Invite(None, "K7M4XA")),
        ("<https://Example.org/play/r/k7m4xa?overlay>", Invite("wss://example.org/play", "K7M4XA")),
        ("example.org:9000/r/K7M4XA/", Invite("ws://example.org:9000", "K7M4XA")),
        ("http://[::1]:80/ghost/ab12/3", Invite("ws://[::1]:80", race="ab12", seat=3, ghost=True)),
    ],
)
def test_an_invite_is_read_as_people_paste_it(typed, invite):
    assert parse_invite(typed) == invite


@pytest.mark.parametrize(
    "wrapping",
    [
        "{})",
        "{}.",
        "`{}`",
        "(see {}), ok?",
        "[race me]({})",
        "**{}**",
        "<{}|here>",
        "“{}”!",
        "{}\u200e",
        "\u202a{}\u202c.",
        "{}%E2%80%8E",
    ],
)
@pytest.mark.parametrize("path", ["/r/K7M4XA", "/replay/ab12", "/ghost/ab12/0"])
def test_a_link_is_found_in_what_chat_leaves_around_it(wrapping, path):
    invite = parse_invite(wrapping.format(f"https://example.org{path}"))
    assert (invite.server, invite_path(invite)) == ("wss://example.org", path)


@pytest.mark.parametrize(
    "typed", ["", "K7M", "K7M4X0", "http://example.org/", "ftp://x/r/K7M4XA", "http://x:y/r/K7M4XA"]
)
def test_what_is_no_invite_is_refused(typed):
    with pytest.raises(Refused):
        parse_invite(typed)


def test_marks_of_direction_are_passed_over_in_whatever_is_pasted():
    assert parse_invite("\u200fK7M4XA\u200e").code == "K7M4XA"
    assert parse_link_code("https://x.org/link#K7M4-XACD%E2%80%8E\u200e") == ("wss://x.org", "K7M4XACD")
    assert socket_url("\u2066x.org:80\u2069") == "ws://x.org:80"


@pytest.mark.parametrize(
    ("typed", "reason"),
    [
        ("k7m4x0", "No room has that code. Check the 0, which no code has."),
        ("K7M4XACDO", "No tournament has that code. Check the O, which no code has."),
        ("K7M", "No room has that code. A code is 6 letters and digits, such as K7M4XA."),
    ],
)
def test_a_mistyped_code_is_told_what_is_wrong_with_it(typed, reason):
    with pytest.raises(Refused) as refusal:
        parse_invite(typed)
    assert refusal.value.message == reason


def test_a_bare_host_gets_the_usual_port():
    assert socket_url("example.org") == "ws://example.org:8765"


def test_a_typed_seed_is_tidied_or_refused():
    assert parse_seed("  Rainy   Day 7 ") == "rainy-day-7"
    for typed in "", "é", "a" * 65, "a:b":
        with pytest.raises(Refused):
            parse_seed(typed)


def test_plain_text_loses_what_would_steer_a_terminal_and_keeps_the_rest():
    assert plain("a\x1b[31m\u202eb\u200b\r\n\x9bc") == "a[31mb c"
    assert plain("[/x] <b> 日本 🂡 é") == "[/x] <b> 日本 🂡 é"
    assert len(plain("x" + "\u0334" * 50)) == 4


@pytest.mark.parametrize(
    "text",
    [
        "می\u200cخواهم",
        "क्\u200dष र्\u200cय",
        "র\u200d্যাব",
        "👨\u200d👩\u200d👧 👩🏽\u200d💻 🏳\ufe0f\u200d🌈 ❤\ufe0f 1\ufe0f\u20e3",
        "🧑\u200d\U0001fa70 \U0001fae9",  # newer than Python 3.11's tables
        "🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f",
        "葛\U000e0100",
    ],
)
def test_plain_text_keeps_the_joiners_that_spelling_and_emoji_need(text):
    assert plain(text) == text


@pytest.mark.parametrize("hidden", "\u2065\ufff0\U000e0080\U000e0041\u200c\u200d\ufe0f\u034f\u3164\u2800")
def test_plain_text_loses_what_does_not_show(hidden):
    assert plain(f"{hidden}Al{hidden}ice{hidden} {hidden}") == "Alice"


def test_joiners_cannot_be_piled_up_or_hold_up_a_tower():
    assert plain("ب" + "\u200c" * 50 + "ب") == "ب\u200cب"
    assert plain("क" + "्\u200d" * 50) == "क" + "्\u200d" * 3


@settings(derandomize=True, max_examples=300)
@given(st.text("e ب्कّ\u0301\u200b\u200c\u200d\ufe0f👩🏽\x1b\u180b\u1820"))
def test_text_that_is_plain_stays_as_it_is(text):
    assert plain(plain(text)) == plain(text)
