from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from impatience_server.features.matchmaking.pairing import FIRST_GAP, Ticket, pairs
from impatience_server.room.events import Member


def tickets(*ratings):
    return [Ticket(Member(str(age), "", "person"), rating, age) for age, rating in enumerate(ratings)]


def test_the_longest_waiter_gets_the_nearest_rating():
    paired = pairs(tickets(1500, 1590, 1480, 1600, 3000), now_ms=4)
    assert [(first.rating, second.rating) for first, second in paired] == [(1500, 1480), (1590, 1600)]


@given(st.lists(st.integers(1000, 2000), max_size=40), st.randoms())
def test_every_node_finds_the_same_pairs_and_leaves_no_near_two_waiting(ratings, rng):
    queue = tickets(*ratings)
    found = list(pairs(queue, now_ms=40))
    assert list(pairs(rng.sample(queue, len(queue)), now_ms=40)) == found
    paired = [ticket.member.player for pair in found for ticket in pair]
    assert len(set(paired)) == len(paired) and all(
        first.since_ms < second.since_ms for first, second in found
    )
    left = sorted(ticket.rating for ticket in queue if ticket.member.player not in paired)
    assert all(high - low > FIRST_GAP for low, high in pairwise(left))
