"""The canvas, the table and the panel of racers, with no server."""

import re
from itertools import pairwise

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from rich.cells import cell_len

from impatience_client.terminal.pages.room.verdict import allowances, fairness
from impatience_client.terminal.ui.canvas import Canvas, Rect, clip, width_of, wrap
from impatience_client.terminal.ui.looks import Looks, style
from impatience_client.terminal.ui.racers import RacerRow, draw_racers, with_side_panel
from impatience_client.terminal.ui.table import Marks, Spot, card_size, draw_table
from impatience_client.terminal.ui.words import ordinal
from impatience_protocol.boards import BoardView
from impatience_protocol.notation import RANKS, SUITS, card_label, commitment
from impatience_protocol.views import Result, Standing
from tests.terminal.driving import matches_snapshot, text_of

DECK = [rank + suit for rank in RANKS for suit in SUITS]
TABLE_AT_80_BY_24 = Rect(1, 1, 56, 21)
AWKWARD = st.text(st.sampled_from("a [/]\x1b\x07\n\u202e\u200d\u0301\ufe0f漢😀🏽❤"), max_size=30)


def board_of(piles):
    return BoardView(piles=piles, reserve=[], stock=0, waste=[], home=dict.fromkeys(SUITS, 0), moves=[])


def drawn(board, marks=None, area=TABLE_AT_80_BY_24, looks=None):
    canvas = Canvas(area.right + 1, area.bottom + 1, looks or Looks())
    draw_table(canvas, area, board, marks or Marks(), reserve=False)
    return canvas


@pytest.mark.parametrize("area", [TABLE_AT_80_BY_24, Rect(1, 1, 28, 19), Rect(1, 1, 120, 50)])
@given(cuts=st.lists(st.integers(0, 52), min_size=5, max_size=5), hidden=st.integers(0, 5))
@example(cuts=[0, 0, 0, 0, 0], hidden=0)
@example(cuts=[17, 34, 51, 52, 52], hidden=0)
def test_every_face_up_card_is_legible_and_under_the_mouse_however_long_the_piles(area, cuts, hidden):
    piles = [DECK[start:end] for start, end in pairwise([0, *sorted(cuts), 52])]
    piles = [
        ["??" if at < min(hidden, len(pile) - 1) else card for at, card in enumerate(pile)] for pile in piles
    ]
    canvas = drawn(board_of(piles), area=area)
    rows = text_of(canvas).splitlines()
    for number, pile in enumerate(piles, 1):
        for depth, card in enumerate(reversed(pile), 1):
            if card != "??":
                spot = Spot(str(number), depth)
                rect = next(rect for rect, target in canvas.targets if target == spot)
                assert card_label(card) in rows[rect.y][rect.x : rect.right]
                assert canvas.target_at(rect.x, rect.y) == spot
                assert area.holds(rect.x, rect.y) and area.holds(rect.right - 1, rect.bottom - 1)


def test_a_pile_of_thirty_five_goes_on_in_a_second_column():
    piles = [DECK[:4], [], ["??"] * 5 + DECK[4:34], DECK[34:40], DECK[40:43], DECK[43:47]]
    matches_snapshot("long-pile", text_of(drawn(board_of(piles))))


def test_larger_terminals_get_larger_cards():
    sizes = [
        card_size(Rect(0, 0, width, height)) for width, height in [(56, 21), (80, 30), (100, 40), (130, 55)]
    ]
    assert all(small.width < large.width and small.height < large.height for small, large in pairwise(sizes))


@pytest.mark.parametrize("ascii_only", [False, True])
def test_without_colour_red_black_held_and_empty_all_look_different(ascii_only):
    def look(pile, marks=None):
        canvas = drawn(board_of([pile, *[[]] * 6]), marks, looks=Looks("plain", ascii_only))
        column = [cell for row in canvas.rows[5:10] for cell in row[1:8]]
        assert all(style("plain", ground, ink).color is None for _, ink, ground in column)
        return "".join(cell[0] for cell in column), style("plain", column[7][2], column[7][1]).reverse

    held = Marks()
    held.group("1", 1, "held", "↑")
    red, black = look(["9H"]), look(["9S"])
    assert red[1] and not black[1]
    assert len({red[0], black[0], look(["9S"], held)[0], look([])[0]}) == 4


def test_thirty_two_racers_each_show_cards_home_and_state_at_80_by_24():
    statuses = ["playing", "won", "stuck", "resigned", "timed-out"]
    rivals = [
        RacerRow(
            seat, f"racer {seat}", "person", 52 - seat, seat + 1, statuses[seat % 5], away=seat % 10 == 0
        )
        for seat in range(32)
    ]
    canvas = Canvas(80, 24, Looks())
    assert draw_racers(canvas, with_side_panel(canvas, Rect(0, 1, 80, 21))[1], rivals, 3) <= 22
    for rival in rivals:
        sign = "?" if rival.away else " ✓■×T"[rival.seat % 5].strip()
        assert re.search(rf"(racer|rac…){rival.seat} {rival.home}{re.escape(sign)}(\s|$)", text_of(canvas))


@given(st.lists(st.tuples(st.integers(-4, 14), AWKWARD), max_size=5), st.booleans())
def test_any_text_anywhere_leaves_a_row_exactly_as_wide_and_free_of_controls(writes, ascii_only):
    canvas = Canvas(12, 1, Looks(ascii=ascii_only))
    for x, text in writes:
        canvas.put(x, 0, text)
    row = "".join(text for text, _, _ in canvas.runs(0))
    assert cell_len(row) == 12 and row.isprintable()
    assert row.isascii() or not ascii_only


@given(AWKWARD, st.integers(2, 12))
def test_clipped_and_wrapped_text_keeps_to_its_width(text, width):
    assert all(width_of(line) <= width for line in [clip(text, width), *wrap(text, width)])


def test_the_seed_is_checked_against_what_was_promised_before_the_race():
    result = Result("race", "munger", commitment("swapped"), "swapped", [])
    assert fairness(result, commitment("swapped"))[0] == "Seed swapped"
    assert "does not match" in fairness(result, commitment("promised"))[0]


def test_ordinals():
    told = "1st 2nd 3rd 4th 11th 12th 13th 21st 101st 111th 112th 113th 122nd 1011th"
    assert [ordinal(int(word[:-2])) for word in told.split()] == told.split()


def test_four_suit_colours_are_a_choice():
    def colours(looks):
        canvas = drawn(board_of([[f"9{suit}"] for suit in SUITS] + [[]] * 3), looks=looks)
        return {
            style("felt", ground, ink).color
            for row in canvas.rows
            for text, ink, ground in row
            if text == "9"
        }

    assert (len(colours(Looks())), len(colours(Looks(four_colours=True)))) == (2, 4)


def standing(seat, home, home_ms, **more):
    return Standing(
        seat,
        f"id{seat}",
        ["ann", "bob"][seat],
        "person",
        seat + 1,
        home,
        home_ms,
        "timed-out",
        home,
        [],
        **more,
    )


def test_a_result_says_what_the_times_leave_out():
    ann, bob = standing(0, 5, 9000), standing(1, 0, 0)
    result = Result("race", "munger", "", "", [ann, bob], winner=0)
    assert allowances(result) == ""

    bob = standing(1, 5, 10_250, credit_ms=700)
    result = Result("race", "munger", "", "", [ann, bob], winner=0, outage_ms=20_000)
    assert "credit for lag and 20.0 s in which the server was out" in allowances(result)
