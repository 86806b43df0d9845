"""Admin commands that schedule arenas, and take a tournament down."""

import re
from typing import Annotated

import typer

from impatience_protocol.boards import VariantId
from impatience_protocol.errors import Code, Refused
from impatience_protocol.tournaments import TITLE_LENGTH, RunTournament, TournamentOptions
from impatience_server.data import Data
from impatience_server.database.transaction import Transaction
from impatience_server.features.commands import words
from impatience_server.features.tournaments import schedules, times
from impatience_server.features.tournaments.moderating import moderate
from impatience_server.features.tournaments.schedules import Schedule

_MOST = 10
_MINUTE_MS = 60_000

Title = Annotated[str, typer.Argument(help="What players see it called.")]


async def arenas(data: Data) -> None:
    """List the arenas that are scheduled to repeat."""
    for one in await data.database.read(schedules.operators):
        typer.echo(_describe(one, int(data.store.now_ms())))


async def schedule(
    data: Data,
    title: Title,
    at: Annotated[str, typer.Option(help="The time of the first, as HH:MM.")] = "00:00",
    every: Annotated[int, typer.Option(min=1, max=7 * 1440, help="Minutes between starts.")] = 1440,
    minutes: Annotated[int, typer.Option(min=1, max=360, help="How long each lasts.")] = 30,
    variant: Annotated[VariantId, typer.Option(help="The game.")] = "munger",
    time_zone: Annotated[str, typer.Option(help="Whose clocks --at is on, such as Europe/London.")] = "UTC",
) -> None:
    """Schedule a public arena to repeat, in place of any with that title."""
    title, now_ms = words(title, "A title", TITLE_LENGTH), int(data.store.now_ms())
    if not (time := re.fullmatch("([01]?[0-9]|2[0-3]):([0-5][0-9])", at)):
        raise Refused(Code.MALFORMED, "--at is a time of day, such as 19:30.")
    times.check_zone(time_zone)
    if minutes > every:
        raise Refused(
            Code.MALFORMED, "Each must end before the next begins. Raise --every or lower --minutes."
        )
    options = TournamentOptions(format="arena", title=title, variant=variant, minutes=minutes, public=True)
    options["time_zone"] = time_zone
    first = times.local(now_ms, time_zone).replace(
        hour=int(time[1]), minute=int(time[2]), second=0, microsecond=0
    )
    made = Schedule(title, options, int(first.timestamp() * 1000), every * _MINUTE_MS)

    def put(tx: Transaction) -> None:
        if sum(other.key != title for other in schedules.operators(tx)) >= _MOST:
            raise Refused(Code.LIMIT, f"{_MOST} arenas are scheduled already. Unschedule one first.")
        schedules.put(tx, made, data.random)

    await data.database.write(put)
    typer.echo(_describe(made, now_ms))


async def unschedule(data: Data, title: Title) -> None:
    """Stop an arena from repeating. The one that has been announced still takes place."""
    title = words(title, "A title", TITLE_LENGTH)
    if not await data.database.write(lambda tx: schedules.remove(tx, title)):
        raise Refused(Code.NOT_FOUND, "No arena with that title is scheduled. `admin arenas` lists them.")
    typer.echo(f"Unscheduled {title}.")


async def takedown(
    data: Data,
    tournament: Annotated[str, typer.Argument(help="Either of its codes, or its link.")],
    why: Annotated[str, typer.Option(help="For the audit log.")] = "",
) -> None:
    """Take a tournament's title away and unlist it, and cancel it unless it is over."""
    request = RunTournament(0, tournament, "take_down", why=why)
    cup = await data.database.write(lambda tx: moderate(tx, request, None))
    typer.echo(f"Taken down. It is {cup.status}, and is now called {cup.settings.title}.")


COMMANDS = arenas, schedule, unschedule, takedown


def _describe(schedule: Schedule, now_ms: int) -> str:
    start, options = times.local(schedule.next_at_ms(now_ms), schedule.zone), schedule.options
    terms = (
        f"{options['variant']} for {options['minutes']:g} min, every {schedule.every_ms // _MINUTE_MS} min"
    )
    return f"{schedule.key}: {terms}, next at {start:%Y-%m-%d %H:%M} {schedule.zone}"
