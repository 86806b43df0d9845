"""Commands that schedule arenas."""

import re
from datetime import UTC, datetime
from typing import Annotated

import typer

from impatience_protocol.boards import VariantId
from impatience_protocol.errors import Code, Refused
from impatience_protocol.tournaments import TITLE_LENGTH, TournamentOptions
from impatience_server.archive.data import Locations
from impatience_server.cli.admin.command import command, opened, words
from impatience_server.live.records.tournaments import Schedule, schedules, set_schedule
from impatience_server.live.store.buckets import DAY_MS

_MOST = 10
_MINUTE_MS = 60_000

Title = Annotated[str, typer.Argument(help="What players see it called.")]


@command()
async def arenas(locations: Locations) -> None:
    """List the arenas that are scheduled to repeat."""
    async with opened(locations) as data:
        for title, schedule in (await schedules(data.store)).items():
            typer.echo(_describe(title, schedule, data.store.now_ms()))


@command()
async def schedule(
    locations: Locations,
    title: Title,
    at: Annotated[str, typer.Option(help="The time of the first, in UTC, as HH:MM.")] = "00:00",
    every: Annotated[int, typer.Option(min=1, max=7 * 1440, help="Minutes between starts.")] = 1440,
    minutes: Annotated[int, typer.Option(min=1, max=360, help="How long each lasts.")] = 30,
    variant: Annotated[VariantId, typer.Option(help="The game.")] = "munger",
) -> None:
    """Schedule a public arena to repeat, in place of any with that title."""
    title = words(title, "A title", TITLE_LENGTH)
    if not (time := re.fullmatch("([01]?[0-9]|2[0-3]):([0-5][0-9])", at)):
        raise Refused(Code.MALFORMED, "--at is a time in UTC, such as 19:30.")
    if minutes > every:
        raise Refused(
            Code.MALFORMED, "Each must end before the next begins. Raise --every or lower --minutes."
        )
    options = TournamentOptions(format="arena", title=title, variant=variant, minutes=minutes, public=True)
    async with opened(locations) as data:
        if len((await schedules(data.store)).keys() - {title}) >= _MOST:
            raise Refused(Code.LIMIT, f"{_MOST} arenas are scheduled already. Unschedule one first.")
        now_ms = int(data.store.now_ms())
        first_at_ms = now_ms - now_ms % DAY_MS + (int(time[1]) * 60 + int(time[2])) * _MINUTE_MS
        await set_schedule(data.store, title, made := Schedule(options, first_at_ms, every * _MINUTE_MS))
    typer.echo(_describe(title, made, now_ms))


@command()
async def unschedule(locations: Locations, title: Title) -> None:
    """Stop an arena from repeating. The one that has been announced still takes place."""
    async with opened(locations) as data:
        if title not in await schedules(data.store):
            raise Refused(Code.NOT_FOUND, "No arena with that title is scheduled. `admin arenas` lists them.")
        await set_schedule(data.store, title, None)
    typer.echo(f"Unscheduled {title}.")


def _describe(title: str, schedule: Schedule, now_ms: float) -> str:
    start, options = datetime.fromtimestamp(schedule.next_at_ms(now_ms) / 1000, UTC), schedule.options
    terms = (
        f"{options['variant']} for {options['minutes']:g} min, every {schedule.every_ms // _MINUTE_MS} min"
    )
    return f"{title}: {terms}, next at {start:%Y-%m-%d %H:%M} UTC"
