"""What moderators are shown, and what they can do. All text in it may be a user's."""

from typing import Literal

from msgspec import Struct, field

from impatience_protocol.players import PlayerView, RaceSummary
from impatience_protocol.views import ChatLine, Named

Reason = Literal["cheating", "name", "chat", "other"]
Measure = Literal["dismiss", "mute", "unmute", "ban", "unban", "rename", "void", "release"]

NOTE_LENGTH = 500


class Pace(Struct):
    """One run's commands, and how long they took by the plain clock. A sweep is one command."""

    commands: int
    elapsed_ms: int


class Report(Struct):
    """`reason` is a player's, or the server's own `held` or `fast`, for which `by` is null.

    The names, and the player's lines of `chat`, are as they were at the time. In the queue, `banned` says
    for how long the player now is.
    """

    id: str
    at_ms: int
    reason: str
    player: Named
    by: Named | None = None
    text: str = ""
    race: str | None = None
    pace: Pace | None = None
    chat: list[ChatLine] = field(default_factory=list)
    open: bool = True
    banned: str | None = None


class Action(Struct):
    """An entry of the log. `by` is null for the server's operator. `player` is named as before it."""

    id: str
    at_ms: int
    measure: str
    by: Named | None
    why: str
    player: Named | None = None
    race: str | None = None
    report: str | None = None
    for_s: int | None = None
    name: str | None = None


class Reports(Struct):
    """Open reports, oldest first. Pass `next` as `after` for the following page."""

    reports: list[Report]
    next: str | None


class Actions(Struct):
    """Newest first. Pass `next` as `after` for the following page."""

    actions: list[Action]
    next: str | None


class Meetings(Struct):
    """The rated races against one rival, among the player's latest 200, and the points that they brought."""

    rival: Named
    races: int
    wins: int
    points: int


class Dossier(Struct):
    """`banned` and `muted` say for how long, if the player is. `paces` are by race."""

    player: PlayerView
    banned: str | None
    muted: str | None
    races: list[RaceSummary]
    paces: dict[str, Pace]
    rivals: list[Meetings]
    reports: list[Report]
    actions: list[Action]
