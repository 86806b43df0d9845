"""Old data that features own. Each listens with `Schema.on`, and writes it to its own tables.

They come in this order, in the upgrade's one transaction, after all players, races and ratings are in. An id
in them may be of a player who is gone. An old export has no meetings, logs or schedules.
"""

from typing import Any, NamedTuple

from impatience_protocol.moderation import Action, Report
from impatience_server.live.store.contract import Entry


class OldModeration(NamedTuple):
    """Some of the reports and of the audit log. Here the id of a player who is gone is empty."""

    reports: list[Report]
    actions: list[Action]


class OldMeetings(NamedTuple):
    """Some recent rated matches: the pair's hash, their room, and until when it counts."""

    meetings: list[tuple[str, str, int]]


class OldTournament(NamedTuple):
    """A tournament that was over. `view` is its last whole TournamentView as JSON, with no names in it."""

    view: dict[str, Any]
    ended_at_ms: int


class OldTournamentLog(NamedTuple):
    """The log of a tournament that had no stored result. It begins with `Founded`. Its rooms stay open."""

    entries: list[Entry]


class OldSchedule(NamedTuple):
    """An arena that repeats. `announced` has the codes of the tournaments that it had made lately."""

    title: str
    options: dict[str, Any]
    first_at_ms: int
    every_ms: int
    announced: list[str]
