"""What watchers are shown depends on no card that someone still racing has yet to see."""

from itertools import chain, pairwise
from random import Random
from unittest.mock import patch

import msgspec
import pytest

from impatience_protocol import requests
from impatience_protocol.codecs import MSGPACK
from impatience_protocol.errors import Refused
from impatience_protocol.notation import RANKS, SUITS
from impatience_server.engine.bots.tempers import next_move
from impatience_server.engine.rules import board as boards
from impatience_server.engine.rules.cards import shuffled
from impatience_server.engine.rules.variants import VARIANTS
from impatience_server.live.audience import Audience, Viewer
from impatience_server.room import events, views
from impatience_server.room.decide import moved
from impatience_server.room.due import due_event
from impatience_server.room.gallery import CATCH_UP_STEP_MS, Gallery
from impatience_server.room.policy import Policy
from tests.room.test_room import WIN, act, play, race

PEOPLE = "ann", "bob", "cy"
TURN_MS = 400


class Tab:
    """A watcher's connection. It keeps what it is sent of boards: those, and the feed's lines about them."""

    codec, round_trip_ms = MSGPACK, 0

    def __init__(self):
        self.sent = []

    def frame(self, message):
        self.keep(getattr(message, "view", message))
        return b""

    def write(self, frame, may_wait=False):
        pass

    def keep(self, news):
        lines = [*getattr(news, "feed", ()), *getattr(news, "moments", ())]
        self.sent += [*getattr(news, "boards", ()), *(line for line in lines if line.kind == "pile")]


def face_up(board):
    at_home = (rank + suit for suit, count in zip(SUITS, board.home, strict=True) for rank in RANKS[:count])
    return {card for card in chain(*board.piles, board.reserve, board.waste, at_home) if card in DECK}


DECK = set(shuffled("any"))


def deal(seed, watching, deck):
    rules = {"variant": Random(seed).choice(list(VARIANTS)), "undo": seed % 2 == 0, "retries": seed % 3 == 0}
    with patch.object(boards, "shuffled", lambda _: deck):
        return race(*PEOPLE, bots=["sharp"] * (seed % 4 > 0), watching=watching, **rules)


def run_a_race(room, dice):
    """Returns the events of each turn, and the cards that each person who is still racing has seen."""
    turns, seen = [], {name: face_up(room.race.opening) for name in PEOPLE}
    for turn in range(dice.randint(30, 150)):
        turns.append([])
        racer = room.still_racing(dice.choices(PEOPLE, [5, 3, 2])[0])
        event = racer and choose(room, racer, dice)
        while event := event or due_event(room, "sharp", {}, turn * TURN_MS):
            room.apply(event, turn * TURN_MS)
            turns[-1].append(event)
            event = None
        if racer:
            seen[racer.member.player] |= face_up(racer.attempt.board)
        if len(racing := [name for name in PEOPLE if room.still_racing(name)]) == 1 and turn > 30:
            break
    return turns, [seen[name] for name in racing]


def choose(room, racer, dice):
    board = racer.attempt.board
    if racer.member.player != "cy" and dice.random() < 0.01:
        return events.Ended(racer.seat, "resigned")
    sensible = next_move(board.variant, board.view(), "steady", "salt") or "d"
    command = dice.choices([sensible, "d", "sweep", "undo", "retry"], [30, 6, 3, 4, 1])[0]
    try:
        return moved(room.race, racer, racer.attempt.steps_for(command))
    except Refused:
        return None


def watch(room, turns, dice):
    """What a watcher is sent, who now and then reconnects, at times to a node that has not had the room."""
    tab = Tab()
    viewer = Viewer(tab, "eve", "WATCH", False, "")
    for turn, happened in enumerate(turns):
        luck, now_ms = dice.random() if turn else 0, turn * TURN_MS
        if luck < 0.02:
            audience = Audience()
            audience.tell_all(room, now_ms)
        if luck < 0.05:
            audience.add(room, viewer)
            tab.keep(audience.view(room, viewer, now_ms))
        for event in happened:
            room.apply(event, now_ms)
        audience.tell_news(room, now_ms)
    return msgspec.to_builtins(tab.sent)


def gives_a_card_away(seed, watching):
    """Whether the same moves show a watcher anything else, once one racer's unseen cards are shuffled."""
    dice, deck = Random(seed), shuffled(f"deal {seed}")
    turns, seen = run_a_race(deal(seed, watching, deck), dice)
    sent = watch(deal(seed, watching, deck), turns, Random(seed))
    assert len({str(shown) for shown in sent}) > 4, "the boards never moved"
    known = dice.choice(seen)
    unseen = [card for card in deck if card not in known]
    dice.shuffle(unseen)
    changed = [card if card in known else unseen.pop() for card in deck]
    return sent != watch(deal(seed, watching, changed), turns, Random(seed))


def test_changing_cards_that_a_racer_has_not_seen_changes_nothing_that_a_watcher_is_sent():
    assert [seed for seed in range(60) if gives_a_card_away(seed, "delayed")] == []


def test_live_boards_do_give_cards_away(monkeypatch):
    monkeypatch.setattr(boards.speedups, "in_use", False)  # it refuses a board that no legal moves lead to
    assert sum(gives_a_card_away(seed, "live") for seed in range(6)) >= 4


def stocks(gallery, now_ms):
    gallery.look(now_ms)
    return [(seen.board.stock, seen.behind_since_ms) for seen in gallery.boards()]


def test_a_board_stops_before_the_first_card_that_a_racer_lacks_and_says_since_when():
    room = race("ann", "bob", undo=True)
    gallery = Gallery(room, room.race)
    for second in range(1, 6):
        play(room, "ann", ["d"], second * 1000)
    play(room, "bob", ["d", "d", "undo"], 6000)
    assert stocks(gallery, 6000) == [(22, 3000), (23, None)]


def test_a_board_that_is_behind_is_the_same_for_early_and_late_watchers_as_its_racer_earns_credit():
    room = race("ann", "bob")
    early = Gallery(room, room.race)
    for second, card in enumerate(["as", "2s", "3s"], 1):
        room.apply(events.Moved(0, ["d"], lag_ms=100, turned=(card,)), second * 1000)
        stocks(early, second * 1000)
    assert room.race.racers[0].credit_ms == 200
    assert stocks(early, 3000) == stocks(Gallery(room, room.race), 3000)


def test_a_bot_holds_back_no_board_and_its_own_is_held_back():
    room = race("ann", bots=["sharp"])
    gallery = Gallery(room, room.race)
    play(room, "ann", ["d"] * 3)
    assert stocks(gallery, 0) == [(21, None), (24, None)]
    while event := due_event(room, "sharp", {}, 60_000):
        room.apply(event, 60_000)
    (_, own), (stock, bots) = stocks(gallery, 60_000)
    assert own is None and bots is not None and stock >= 21


def test_a_board_catches_up_move_by_move():
    room = race("ann", "bob")
    gallery = Gallery(room, room.race)
    for number, move in enumerate(WIN[:30], 1):
        play(room, "ann", [move], number * 1000)
    stocks(gallery, 30_000)
    room.apply(events.Ended(1, "resigned"), 40_000)
    shown_at_ms = {}
    for now_ms in range(40_000, 50_000, 50):
        gallery.look(now_ms)
        shown_at_ms.setdefault(gallery.boards()[0].moved_ms // 1000, now_ms)
    assert list(shown_at_ms) == list(range(min(shown_at_ms), 31)) and min(shown_at_ms) < 5
    assert {later - at_ms for at_ms, later in pairwise(shown_at_ms.values())} == {CATCH_UP_STEP_MS}
    assert gallery.boards()[0].behind_since_ms is None and not gallery.is_catching_up


@pytest.mark.parametrize(
    ("watching", "deal", "expected"),
    [
        ("delayed", {}, True),
        ("progress", {}, True),
        ("live", {}, False),
        ("live", {"shared": True}, True),
        ("live", {"sealed_until_ms": 10**9}, True),
    ],
)
def test_a_race_whose_boards_are_live_sets_no_best_time(watching, deal, expected):
    room = race("ann", "bob", watching=watching)
    room.race.deal = msgspec.structs.replace(room.race.deal, **deal)
    assert room.race.sets_best_times is expected


def test_a_watcher_finds_every_code_that_lets_someone_in_masked_in_chat():
    room = race("ann", policy=Policy(part_of="LOOK2345", secret_codes=("K7M4XA",)))
    act(room, "ann", requests.Say(0, "", "Enter at /t/k7m4xa or K7M-4XA, then code"))
    told = {code: views.chat_line(room, room.lobby.chat[0][1], code).text for code in ("CODE", "WATCH")}
    assert told == {
        "CODE": "Enter at /t/k7m4xa or K7M-4XA, then code",
        "WATCH": "Enter at /t/······ or ······, then ······",
    }
