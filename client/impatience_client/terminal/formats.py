"""The formats of tournament, for the command line and the form."""

FORMATS = {
    "rounds": "all race the same deal at once, and score by their place",
    "knockout": "head to head, until one is left",
    "arena": "for a set time, a new rival as soon as you finish",
    "league": "each round is open for days, and you race it when you like",
}
ONLY_IN = {  # by option: the formats that have it, with the one that it implies first
    "round_s": ("league",),
    "best_rounds": ("league",),
    "rounds": ("rounds", "league"),
    "cut": ("rounds",),
    "best_of": ("knockout",),
    "minutes": ("arena",),
}
