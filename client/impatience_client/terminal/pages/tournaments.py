"""Lists of tournaments: the server's public ones with the ways to organise one, and the player's own."""

from functools import partial

from impatience_client.terminal.ui import words
from impatience_client.terminal.ui.canvas import pad
from impatience_client.terminal.ui.dialogs import Item, Menu
from impatience_client.terminal.ui.events import what_is_due
from impatience_client.terminal.ui.page import Page, Shell
from impatience_protocol.tournaments import TournamentListing


def tournaments_menu(app: Shell, listings: list[TournamentListing], form: Page) -> Menu:
    items = [_item(app, listing, words.listed(listing)) for listing in listings]
    text = "" if items else "No public one is on or to come. To enter a private one, join by its invite."
    items += [
        ("Organise one", partial(app.open_page, form)),
        ("Challenge friends to one deal, within a week", app.go.challenge_friends),
        ("My events", app.go.my_events),
    ]
    return Menu(app, "Tournaments", items, text)


def my_events_menu(app: Shell, listings: list[TournamentListing]) -> Menu:
    items = [_item(app, listing, what_is_due(listing)) for listing in listings]
    text = "" if items else "You have organised none, and entered none."
    return Menu(app, "My events", [*items, ("Challenge friends", app.go.challenge_friends)], text)


def _item(app: Shell, listing: TournamentListing, about: str) -> Item:
    title = pad(words.shortened(words.tournament_title(listing.settings), 22), 22)
    return f"{title} {about}", partial(app.go.tournament, listing.code)
