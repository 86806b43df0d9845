"""What a tournament's link says of itself."""

from datetime import UTC, datetime

from impatience_protocol.tournaments import TournamentView
from impatience_server.engine.rules.variants import VARIANTS
from impatience_server.features.routes import Page


def page_of(view: TournamentView) -> Page:
    settings, state = view.settings, view.text
    if view.status == "open" and view.until_at_ms:
        state = f"It starts on {datetime.fromtimestamp(view.until_at_ms / 1000, UTC):%d %B %Y at %H:%M} UTC."
    field = f"{view.entrants} player{'s' * (view.entrants != 1)}"
    game = VARIANTS[settings.variant].title
    return Page(settings.title, "tournament", f"A solitaire tournament of {game}, with {field}. {state}")
