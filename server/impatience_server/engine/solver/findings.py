"""A review's findings, in words. They name no card that the racer had not seen."""

from functools import reduce

from impatience_protocol.notation import DRAW, HOME, RESERVE, WASTE, card_label, parse_move
from impatience_server.engine.rules.board import Board
from impatience_server.engine.rules.cards import is_face_up
from impatience_server.engine.solver.foresight import Way, card_and_place

HINDSIGHT = "This is hindsight, with all cards known."
NO_HINDSIGHT = "Hindsight and trying again wait until nobody can still race this deal."
NO_MISTAKE = "From the cards seen, no move was a clear mistake."
HASTE = "No one move cost much, but you often drew when there was a card to move first."
SOLVED = "This game was won."
NO_LUCK = "It was a mistake: no card was left to guess."
BAD_LUCK = "It was bad luck: from the cards seen, no move was a clear mistake."
COARSE = "This server has no compiled dealer, so it finds only the plainest mistakes."


def named(board: Board, move: str) -> str:
    """A legal move by its cards: "the 6♥ from pile 2 onto the 7♠"."""
    if move == DRAW:
        return f"the draw that covered the {card_label(board.waste[-1])}" if board.waste else "a draw"
    source, target, count = parse_move(move)
    card, place = card_and_place(board, move)
    cards = f"the {card_label(card)}"
    if count > 1:
        cards += " and the card on it" if count == 2 else f" and the {count - 1} cards on it"
    origin = {WASTE: "the waste", RESERVE: "the reserve"}.get(source, f"pile {source}")
    if target == HOME:
        return f"{cards} home from {origin}"
    return f"{cards} from {origin} " + (
        f"onto the {card_label(place)}" if place else f"into empty pile {target}"
    )


def mistake(board: Board, played: str, better: Way) -> str:
    """What the move `played` gave up: "You covered the 9♥, which fitted the 10♣."."""
    shifted, move = reduce(Board.after, better[:-1], board), better[-1]
    card, place = card_and_place(shifted, move)
    if played == DRAW and move[0] == WASTE:
        fitted = f"fitted the {card_label(place)}" if place not in (HOME, "") else "fitted an empty pile"
        once = f" once you had moved {_shifts(board, better)}" if better[:-1] else ""
        return (
            f"You covered the {card_label(card)}, which {'could go home' if place == HOME else fitted}{once}."
        )
    return f"{_fault(board, played, card, place)} {advice(board, better)}"


def advice(board: Board, better: Way) -> str:
    """A good choice, and what can be seen to be good about it."""
    shifted, move = reduce(Board.after, better[:-1], board), better[-1]
    if move == DRAW:
        return "It was better to draw, and leave the piles as they were."
    first = f"{_shifts(board, better)}, and then " if better[:-1] else ""
    gain = _gain(shifted, move)
    return f"It was better to move {first}{named(shifted, move)}{f', which {gain}' if gain else ''}."


def trap(board: Board, played: str, better: Way, cost: float) -> str:
    """The reason for a puzzle's answer, for someone who did not fall for the move `played`."""
    gain = "" if better[-1] == DRAW else _gain(reduce(Board.after, better[:-1], board), better[-1])
    wrong = named(board, played) if played == DRAW else f"moving {named(board, played)}"
    return f"{f'The best move {gain}. ' if gain else ''}The trap was {wrong}, which costs {cost:.1f} cards."


def finding(winnable_after: int | None, lost_after: int | None, moves: int, losing_move: str | None) -> str:
    """Where a game of that many `moves` was lost."""
    if lost_after == 0:
        return "This deal could not be won, however it was played."
    if winnable_after is None:
        bound = "" if lost_after is None else f", but it was lost by move {lost_after}"
        return f"The solver could not tell whether this deal could ever be won{bound}."
    if lost_after is None and winnable_after >= moves:
        return "No move lost this game: when it ended, it could still be won."
    if lost_after is None:
        when = f"after move {winnable_after}" if winnable_after else "at the start"
        return f"The game could still be won {when}, and the solver could not tell beyond that."
    if lost_after == winnable_after + 1:
        return f"Move {lost_after} lost the game: {losing_move or 'until then it could still be won'}."
    suspects = f"moves {winnable_after + 1} to {lost_after}"
    return f"One of {suspects} lost the game, but the solver could not tell which."


def _fault(board: Board, played: str, better_card: str, better_place: str) -> str:
    if played == DRAW:
        return (
            f"You covered the {card_label(board.waste[-1])} too soon."
            if board.waste
            else "You drew too soon."
        )
    card, place = card_and_place(board, played)
    label = card_label(card)
    if place == HOME:
        return f"You sent the {label} home too soon."
    if not place:
        return f"You gave the empty pile to the {label}."
    if board.goes_home(place):
        return f"You put the {label} on the {card_label(place)}, which could go home."
    if place == better_place and card != better_card:
        twin = card_label(better_card)
        return f"You gave the {card_label(place)} to the {label}, and the {twin} needed it more."
    return f"You put the {label} on the {card_label(place)}, which used up that place."


def _gain(board: Board, move: str) -> str:
    """The plainest good that a move does, if any shows at once."""
    source, _, count = parse_move(move)
    rest = (board.pile(source) or ())[:-count]
    if rest and not is_face_up(rest[-1]):
        return "turns a card"  # so what could follow it depends on a card that was not seen
    after = board.after(move)
    could_move = {card_and_place(board, before)[0] for before in board.moves()}
    for following in sorted(after.moves(), key=lambda following: following[0] != WASTE):
        card, place = card_and_place(after, following)
        if card not in could_move:
            return f"lets the {card_label(card)} {'go home' if place == HOME else 'move'}"
    if rest:
        return f"uncovers the {card_label(rest[-1])}"
    return "empties a pile" if source.isdigit() else ""


def _shifts(board: Board, way: Way) -> str:
    return (
        named(board, way[0])
        if len(way) == 2
        else f"cards between piles, starting with {named(board, way[0])}"
    )
