"""What a host's options make of a room's settings."""

from typing import Any

from msgspec.structs import replace

import impatience_seeds
from impatience_protocol.errors import Code, Refused
from impatience_protocol.notation import parse_seed
from impatience_protocol.requests import RoomOptions
from impatience_protocol.views import Settings


def with_options(settings: Settings, seed: str | None, options: RoomOptions) -> tuple[Settings, str | None]:
    """The new settings, and the seed that is chosen for the next race, if any."""
    changes: dict[str, Any] = {name: value for name, value in options.items() if name not in ("seed", "deal")}
    typed, number = options.get("seed"), options.get("deal")
    if typed is not None and number is not None:
        raise Refused(Code.MALFORMED, "Choose a seed or a numbered deal, not both.")
    if number is not None:
        try:
            seed = impatience_seeds.lookup(changes.get("variant", settings.variant), number).seed
        except LookupError as error:
            raise Refused(Code.NOT_FOUND, str(error.args[0])) from None
    elif "seed" in options or "deal" in options:
        seed = None if typed is None else parse_seed(typed)
    elif changes.get("variant", settings.variant) != settings.variant:
        seed = None  # it was chosen for another game, in which it may be lost from the start
    return replace(settings, **changes, known_deal=seed is not None), seed
