"""The form for opening a room, and for changing one."""

from collections.abc import Callable
from typing import Any, cast

from impatience_client import Room
from impatience_client.terminal.ui import words
from impatience_client.terminal.ui.canvas import Span
from impatience_client.terminal.ui.form import YES_NO, Form, Pick, Typed, durations, game_pick
from impatience_client.terminal.ui.page import Shell
from impatience_protocol.notation import parse_seed
from impatience_protocol.requests import MAX_SEATS, RoomOptions
from impatience_protocol.views import Settings

_MAX_DEAL_DIGITS = 6


class RoomForm(Form):
    """Passes on only what was changed, which leaves the rest to the server. If refused, it stays open."""

    def __init__(
        self, app: Shell, settings: Settings, submitted: Callable[[RoomOptions], object], *, is_new: bool
    ) -> None:
        fields = _fields(settings, is_new)
        super().__init__(app, *(("Host a room", "open") if is_new else ("Room options", "save")), fields)
        self._before = self.values()
        self._submitted = submitted
        self._is_new = is_new

    @classmethod
    def changing(cls, app: Shell, room: Room) -> "RoomForm":
        async def change(options: RoomOptions) -> None:
            await room.configure(**options)
            form.close()

        form = cls(app, room.view.settings, change, is_new=False)
        return form

    def note(self) -> list[Span]:
        opens = self._is_new and self.login.is_private
        return [("     This machine will serve the room to others on your network." * opens, "dim")]

    def submit(self) -> object:
        options: dict[str, Any] = {
            name: value for name, value in self.values().items() if value != self._before[name]
        }
        if (typed := options.pop("seed", None)) is not None:
            if typed.isdecimal() and len(typed) <= _MAX_DEAL_DIGITS:
                options["deal"] = int(typed)
            else:
                options |= {"seed": parse_seed(typed)} if typed else {"seed": None, "deal": None}
        return self._submitted(cast(RoomOptions, options))


def _fields(settings: Settings, is_new: bool) -> dict[str, Pick | Typed]:
    minutes = durations(*(60 * count for count in (1, 2, 3, 5, 10, 15, 20, 30, 60)))
    seconds = durations(0, 3, 5, 10, 30)
    series = {0: "no"} | {wins: f"first to {wins}" for wins in (1, 2, 3, 4, 5, 7, 10)}
    about_series = (
        "Keeps a running score, up to so many wins." if is_new else "Changing this resets the score."
    )
    graces = {0: "none"} | durations(30, 60, 180, 300, 600)
    modes = {mode: mode for mode in words.WATCHING}
    seats = {count: str(count) for count in range(1, MAX_SEATS + 1)}
    fields: dict[str, Pick | Typed] = {
        "variant": game_pick(settings.variant),
        "seats": Pick("Seats", seats, settings.seats, "The host can start before they are all taken."),
        "grade": Pick("Deals", {grade: grade for grade in words.GRADES}, settings.grade, words.GRADES),
        "public": Pick(
            "Public", YES_NO, settings.public, "A public room is listed for everyone on the server."
        ),
        "time_limit_s": Pick("Time limit", minutes, settings.time_limit_s, "Then the most cards home wins."),
        "countdown_s": Pick("Countdown", seconds, settings.countdown_s, "From all being ready to the deal."),
        "grace_s": Pick(
            "After a solve",
            graces,
            settings.grace_s,
            "How long the others may then play on.",
        ),
        "first_to": Pick("Series", series, settings.first_to, about_series),
        "alternate": Pick(
            "Alternate games", YES_NO, settings.alternate, "The game and its partner take turns."
        ),
        "watching": Pick("Watching", modes, settings.watching, words.WATCHING),
        "undo": Pick("Undo", YES_NO, settings.undo, "House rule: a racer may take moves back."),
        "retries": Pick("Retries", YES_NO, settings.retries, "House rule: a racer may start the deal again."),
        "seed": Typed(
            "Chosen deal",
            "(chosen)" * settings.known_deal,
            "A deal's number in the library, or any text as a seed.",
            blank="none: a fresh secret deal",
            limit=64,
        ),
    }
    if not is_new:
        fields["locked"] = Pick("Lock the seats", YES_NO, settings.locked, "Nobody else can take a seat.")
        fields["muted"] = Pick("Mute the chat", YES_NO, settings.muted, "Stops the talk in this room.")
    return fields
