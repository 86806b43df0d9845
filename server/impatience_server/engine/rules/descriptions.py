"""Each game's title and rules in words, as clients are sent them."""

from impatience_protocol.boards import Game
from impatience_server.engine.rules.variants import VARIANTS, Variant


def _describe(variant: Variant) -> Game:
    groups = "A run that is in order moves as one."
    if variant.loose_groups:
        groups = "Any face-up card moves with all that lies on it."
    deal = f"{variant.layout} The reserve gives its top card." if variant.reserve else variant.layout
    rules = {
        "Goal": "Send cards home by suit, from ace to king.",
        "Build": "On the piles, build down in alternating colours.",
        "Groups": groups,
        "Spaces": "Only a king goes into an empty pile.",
        "Stock": "The stock has one pass, so draw with care.",
        "Race": "Most cards home wins, and speed breaks a tie.",
    }
    terms = {
        "Sweep": "Sweep sends home every card that you can no longer need.",
        "Stuck": "With no stock left and no move that helps, you are stuck: your game ends.",
    }
    return Game(variant.id, variant.title, deal, groups, rules, terms, reserve=variant.reserve > 0)


GAMES = [_describe(variant) for variant in VARIANTS.values()]
