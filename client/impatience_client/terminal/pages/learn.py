"""Where a newcomer starts: the guided games, the rules and a first race."""

from functools import partial
from typing import get_args

from impatience_client.terminal.ui import words
from impatience_client.terminal.ui.dialogs import Dialog, Item, Menu
from impatience_client.terminal.ui.page import Shell
from impatience_client.terminal.ui.routes import TAUGHT
from impatience_protocol.boards import VariantId


def learn_menu(app: Shell, after: str | None) -> Menu:
    """`after` is the guided game that is being played, so that the cursor can start on what comes next."""

    def show_rules(variant: str) -> None:
        game = words.game(variant)
        app.open_page(
            Dialog(
                app, game.title, "\n".join([game.deal, "", *words.rules(variant), "", *game.terms.values()])
            )
        )

    items: list[Item] = [
        *((f"A guided game of {words.game(game).title}", partial(app.go.lesson, game)) for game in TAUGHT),
        ("A first race, against a gentle bot", partial(app.go.race_bots, {"grade": "easy"}, "gentle")),
        *(
            (f"The rules of {words.game(game).title}", partial(show_rules, game))
            for game in get_args(VariantId)
        ),
    ]
    menu = Menu(app, "Learn to play", items, "A guided game takes about two minutes, and has no clock.")
    menu.cursor.at = next((at + 1 for at, game in enumerate(TAUGHT) if game == after), 0)
    return menu
