"""Commands that show what a moderator needs to judge."""

from collections.abc import Iterator
from functools import partial
from typing import Annotated

import typer

from impatience_protocol.moderation import Action, Dossier, Pace, Report
from impatience_protocol.views import Named
from impatience_server.data import Data
from impatience_server.features.commands import JsonOption, PlayerArgument, chat_line, show, utc
from impatience_server.features.moderation import queries

Most = Annotated[int, typer.Option(min=1, max=100_000, metavar="N", help="Show no more than so many.")]


async def reports(data: Data, most: Most = 1000, as_json: JsonOption = False) -> None:
    """List open reports and flagged races, oldest first, with their evidence."""
    page = await data.database.read(partial(queries.open_reports, after=None, most=most))
    lines = [line for report in page.reports for line in _report(report)]
    show(page.reports, as_json, *(lines or ["No report is open."]))
    _say_if_cut(page.next, most)


async def actions(data: Data, most: Most = 100, as_json: JsonOption = False) -> None:
    """List what moderators and the operator have done, newest first."""
    page = await data.database.read(partial(queries.logged_actions, after=None, most=most))
    show(page.actions, as_json, *(list(map(_action, page.actions)) or ["Nothing has been done."]))
    _say_if_cut(page.next, most)


async def player(data: Data, player: PlayerArgument, as_json: JsonOption = False) -> None:
    """Show a player's races with their pace, their rivals, and what has been reported and done."""
    found = await data.database.read(partial(queries.dossier, named=player))
    show(found, as_json, *_dossier(found))


COMMANDS = reports, actions, player


def _say_if_cut(more: str | None, most: int) -> None:
    if more:
        typer.echo(f"Only the first {most:,} are shown. Raise --most to see more.", err=True)


def shown(named: Named | None, otherwise: str = "a deleted player") -> str:
    return f"{named.name} [{named.player}]" if named and named.player else named.name if named else otherwise


def _report(report: Report) -> Iterator[str]:
    who = f"{shown(report.player)}, by {shown(report.by, 'the server')}"
    yield f"{report.id}  {utc(report.at_ms)}  {report.reason:8}  {who}{'' if report.open else ' (closed)'}"
    if report.banned:
        yield f"    banned {report.banned}"
    if report.text:
        yield f"    says: {report.text}"
    if report.pace:
        yield f"    race {report.race}: {_pace(report.pace)}"
    yield from (f"    {chat_line(line)}" for line in report.chat)


def _action(action: Action) -> str:
    what = (
        action.measure,
        shown(action.player, ""),
        action.name and f"to {action.name}",
        action.race and f"race {action.race}",
        action.report and f"report {action.report}",
        action.for_s and f"for {action.for_s} s",
    )
    done = " ".join(str(part) for part in what if part)
    return f"{utc(action.at_ms)}  {shown(action.by, 'the operator')}: {done}. {action.why}".rstrip()


def _dossier(found: Dossier) -> Iterator[str]:
    player = found.player
    facts = (
        f"{player.name} [{player.id}]",
        player.moderator and "moderator",
        found.banned and f"banned {found.banned}",
        found.muted and f"muted {found.muted}",
    )
    yield ", ".join(str(fact) for fact in facts if fact)
    races = []
    for race in found.races:
        points = f"{race.rating.after - race.rating.before:+}" if race.rating else ""
        outcome = f"place {race.place} of {race.racers}, {race.home} home {points}".rstrip()
        pace = _pace(found.paces[race.race]) + ", held" * race.held
        races.append(f"{race.race}  {utc(race.ended_at_ms)}  {outcome}  {pace}")
    sections = {
        "Races": races,
        "Rated rivals": [f"{shown(m.rival)}: won {m.wins} of {m.races}, {m.points:+}" for m in found.rivals],
        "Reports": [line for report in found.reports for line in _report(report)],
        "Actions": list(map(_action, found.actions)),
    }
    for title, lines in sections.items():
        yield from ["", title, *(f"  {line}" for line in lines)] if lines else ()


def _pace(pace: Pace) -> str:
    return f"{pace.commands} commands, {pace.elapsed_ms // max(pace.commands, 1)} ms each"
