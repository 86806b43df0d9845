"""One player's runs, each with its rivals, as a history shows them."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Row

from impatience_protocol.players import RaceSummary, Rival
from impatience_protocol.views import RatingChange
from impatience_server.database.transaction import Transaction
from impatience_server.records.races import racers_of
from impatience_server.records.sealed_deals import still_sealed


def summaries(tx: Transaction, own: Sequence[Row[*tuple[Any, ...]]]) -> list[RaceSummary]:
    racers, sealed = racers_of(tx, [run.race for run in own]), still_sealed(tx, [r.sealed_deal for r in own])
    return [_summary(run, racers[run.race][0], is_open=run.sealed_deal not in sealed) for run in own]


def _summary(run: Row[*tuple[Any, ...]], racers: list[Rival], *, is_open: bool) -> RaceSummary:
    is_counted = run.rating_after is not None
    return RaceSummary(
        race=run.race,
        seat=run.seat,
        variant=run.variant,
        ended_at_ms=run.ended_at_ms,
        racers=len(racers),
        place=run.place,
        home=run.home,
        home_ms=run.home_ms,
        status=run.status,
        rated=run.rated,
        public=run.public,
        rivals=sorted((racer for racer in racers if racer.seat != run.seat), key=lambda racer: racer.place),
        rating=RatingChange(run.rating_before, run.rating_after, run.provisional) if is_counted else None,
        daily=run.mode == "daily" and run.is_try,
        replay=is_open,
        held=run.held,
        mode=run.mode,
        note=_note(run, is_open=is_open),
        ghost=is_open and run.home > 0 and not run.part_played,
        part_played=run.part_played,
    )


def _note(run: Row[*tuple[Any, ...]], *, is_open: bool) -> str | None:
    notes = {
        "void": run.void,
        "called off": run.called_off,
        "held": run.held,
        "practice": run.mode == "practice" or (run.mode == "daily" and not run.is_try),
        "unraced" if is_open else "waiting": run.mode == "rated" and run.is_try and not run.rated,
    }
    return next((note for note, applies in notes.items() if applies), None)
