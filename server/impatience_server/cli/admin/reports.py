"""Commands that show what a moderator needs to judge."""

from collections.abc import Iterator
from datetime import UTC, datetime
from functools import partial
from typing import Annotated

import msgspec
import typer

from impatience_protocol.errors import Code, Refused
from impatience_protocol.moderation import Action, Dossier, Pace, Report
from impatience_protocol.views import ChatLine, Named
from impatience_server.archive.data import Locations
from impatience_server.cli.admin.command import command, opened
from impatience_server.features.moderation import queries
from impatience_server.live.directory import NO_ROOM, Directory

PlayerArgument = Annotated[str, typer.Argument(help="A player's id, or a claimed name.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Most = Annotated[int, typer.Option(min=1, max=100_000, metavar="N", help="Show no more than so many.")]


@command()
async def reports(locations: Locations, most: Most = 1000, as_json: JsonOption = False) -> None:
    """List open reports and flagged races, oldest first, with their evidence."""
    found: list[Report] = []
    after: str | None = ""
    async with opened(locations, needs_archive=True) as data:
        while after is not None and len(found) < most:
            page = await data.archive.look(
                partial(queries.open_reports, after=after, now_ms=data.archive.now_ms())
            )
            found, after = [*found, *page.reports][:most], page.next
    show(found, as_json, *([line for report in found for line in _report(report)] or ["No report is open."]))


@command()
async def actions(locations: Locations, most: Most = 100, as_json: JsonOption = False) -> None:
    """List what moderators and the operator have done, newest first."""
    found: list[Action] = []
    after: str | None = ""
    async with opened(locations, needs_archive=True) as data:
        while after is not None and len(found) < most:
            page = await data.archive.look(
                partial(queries.logged_actions, after=after, now_ms=data.archive.now_ms())
            )
            found, after = [*found, *page.actions][:most], page.next
    show(found, as_json, *(list(map(_action, found)) or ["Nothing has been done."]))


@command("player")
async def dossier(locations: Locations, player: PlayerArgument, as_json: JsonOption = False) -> None:
    """Show a player's races with their pace, their rivals, and what has been reported and done."""
    async with opened(locations, needs_archive=True) as data:
        record = await data.records.players.find(player)
        found = await data.archive.look(partial(queries.dossier, player=record, now_ms=data.archive.now_ms()))
    show(found, as_json, *_dossier(found))


@command()
async def chat(
    locations: Locations,
    room: Annotated[str, typer.Argument(help="Its code, or its watch code.")],
    as_json: JsonOption = False,
) -> None:
    """Show a room's latest chat, with the id of each speaker."""
    async with opened(locations) as data:
        directory = Directory(data.store, data.random)
        if (state := await directory.peek((await directory.resolve(room))[1])) is None:
            raise Refused(Code.NO_SUCH_ROOM, NO_ROOM)
    lines = [line for _, line in state.lobby.chat]
    show(lines, as_json, *(list(map(_line, lines)) or ["Nobody has spoken."]))


def show(found: object, as_json: bool, *lines: str) -> None:
    typer.echo(msgspec.json.encode(found).decode() if as_json else "\n".join(lines))


def shown(named: Named | None, otherwise: str = "a deleted player") -> str:
    return f"{named.name} [{named.player}]" if named and named.player else named.name if named else otherwise


def _report(report: Report) -> Iterator[str]:
    who = f"{shown(report.player)}, by {shown(report.by, 'the server')}"
    yield f"{report.id}  {_time(report.at_ms)}  {report.reason:8}  {who}{'' if report.open else ' (closed)'}"
    if report.text:
        yield f"    says: {report.text}"
    if report.pace:
        yield f"    race {report.race}: {_pace(report.pace)}"
    yield from (f"    {_line(line)}" for line in report.chat)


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
    return f"{_time(action.at_ms)}  {shown(action.by, 'the operator')}: {done}. {action.why}".rstrip()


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
        races.append(f"{race.race}  {_time(race.ended_at_ms)}  {outcome}  {pace}")
    sections = {
        "Races": races,
        "Rated rivals": [f"{shown(m.rival)}: won {m.wins} of {m.races}, {m.points:+}" for m in found.rivals],
        "Reports": [line for report in found.reports for line in _report(report)],
        "Actions": list(map(_action, found.actions)),
    }
    for title, lines in sections.items():
        yield from ["", title, *(f"  {line}" for line in lines)] if lines else ()


def _line(line: ChatLine) -> str:
    return f"{_time(line.at_ms)}  {line.name} [{line.player}]: {line.text}"


def _pace(pace: Pace) -> str:
    return f"{pace.commands} commands, {pace.elapsed_ms // max(pace.commands, 1)} ms each"


def _time(at_ms: int) -> str:
    return datetime.fromtimestamp(at_ms / 1000, UTC).strftime("%Y-%m-%d %H:%MZ")
