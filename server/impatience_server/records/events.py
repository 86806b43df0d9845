"""What features may listen to with `Schema.on`. They are called inside the transaction that did it."""

from typing import NamedTuple

from impatience_protocol.moderation import Action
from impatience_server.records.race_record import RaceRecord


class RacesEnding(NamedTuple):
    """These races are about to go on record. A listener may add to one a run that was made earlier."""

    races: list[RaceRecord]


class RacesRecorded(NamedTuple):
    """These races are on record for the first time, and have changed the ratings."""

    races: list[RaceRecord]


class RaceAmended(NamedTuple):
    """Runs of this race have been voided or released."""

    race: RaceRecord


class PlayerErased(NamedTuple):
    """The player's row is about to go. Foreign keys see to their id, and listeners to their words."""

    player: str
    by_operator: bool = False


class Moderated(NamedTuple):
    """A moderator or the operator has done this through some feature, and it is for the audit log."""

    action: Action


class Sweep(NamedTuple):
    """It is time to delete what has expired."""
