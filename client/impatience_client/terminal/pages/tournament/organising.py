"""What can be done to a tournament, as items of a menu. The server says which of them would work."""

from collections.abc import Awaitable, Callable
from functools import partial

from impatience_client import Tournament
from impatience_client.terminal.ui.dialogs import Confirm, Item, Menu, Prompt
from impatience_client.terminal.ui.page import Shell
from impatience_client.terminal.ui.text_field import TextField
from impatience_protocol.moderation import NOTE_LENGTH
from impatience_protocol.views import Named


def controls_of(app: Shell, cup: Tournament) -> list[Item]:
    def choose_whom_to_readmit() -> None:
        removed: list[Item] = [(who.name, partial(cup.readmit, who.player)) for who in cup.view.removed[::-1]]
        app.open_page(Menu(app, "Let back into the tournament", removed))

    async def report(text: str) -> None:
        await cup.report(text)
        app.tell("The moderators have your report.")

    def appoint(name: str) -> Awaitable[None]:
        return cup.appoint(next((one.player for one in cup.view.standings if one.name == name), None) or name)

    def ask_whom_to_appoint() -> None:
        text = "They can do all that you can, but add another. Type an entrant's name, or a claimed name."
        app.open_page(Prompt(app, "Add a co-organiser", text, TextField(limit=64), appoint))

    ask = partial(_ask, app, cup)
    ending = "End the arena now" if cup.view.settings.format == "arena" else "End this round now"
    as_they_stand = "The races that are on count as they stand."
    if cup.is_league:
        as_they_stand = (
            "Nobody else can race this deal. Races that are on still count, and any next round opens."
        )
    for_good = "It ends with no winner, and cannot be taken up again."
    unlisted = "It loses its title and is unlisted, and is cancelled unless it is over."
    items: dict[str, Item] = {
        "start": ("Start now", cup.start),
        "pause": ("Pause: start no more races", cup.pause),
        "resume": ("Resume", cup.resume),
        "end_round": (ending, partial(ask, f"{ending}?", as_they_stand, "end it", cup.end_round)),
        "again": ("Run it again", partial(app.go.run_again, cup)),
        "readmit": ("Let a removed player back", choose_whom_to_readmit),
        "cancel": ("Cancel the tournament", partial(ask, "Cancel it?", for_good, "cancel it", cup.cancel)),
        "edit": ("Edit it", partial(app.go.edit_tournament, cup)),
        "close_entries": ("Close entries", cup.close_entries),
        "open_entries": ("Open entries", cup.open_entries),
        "appoint": ("Add a co-organiser", ask_whom_to_appoint),
        "dismiss": ("Drop the co-organiser", cup.dismiss),
        "take_down": ("Take it down", partial(_prompt, app, "Take it down?", unlisted, cup.take_down)),
    }
    offered = [item for action, item in items.items() if action in cup.you.can]
    if cup.view.organiser and not cup.you.organises:
        reporting = partial(_prompt, app, "Report this tournament", "Only moderators read it.", report)
        offered.append(("Report it to the moderators", reporting))
    return offered


def controls_over(app: Shell, cup: Tournament, who: Named) -> list[Item]:
    is_removed = any(named.player == who.player for named in cup.view.removed)
    if is_removed and "readmit" in cup.you.can:
        return [("Let them back into the tournament", partial(cup.readmit, who.player))]
    if not is_removed and "remove" in cup.you.can:
        text = "They leave the table, and their runs count for nothing, unless you let them back."
        question = partial(_ask, app, cup, f"Remove {who.name}?", text, "remove")
        return [("Remove them from the tournament", partial(question, partial(cup.remove, who.player)))]
    return []


def _ask(
    app: Shell,
    cup: Tournament,
    heading: str,
    text: str,
    yes: str,
    act: Callable[..., Awaitable[None]],
) -> None:
    """The organiser agrees, and a moderator says why."""
    if not cup.you.organises:
        return _prompt(app, heading, text, act)
    question, asked_in = Confirm(app, heading, text, (yes, act)), (cup.view.round, cup.view.status)
    question.holds = lambda: yes == "remove" or (cup.view.round, cup.view.status) == asked_in
    app.open_page(question)


def _prompt(app: Shell, heading: str, text: str, act: Callable[[str], Awaitable[None]]) -> None:
    app.open_page(Prompt(app, heading, f"{text} Say why.", TextField(limit=NOTE_LENGTH), act))
