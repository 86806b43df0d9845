"""The operator's measures. Each is logged, as a moderator's would be."""

import re
from typing import Annotated, Any

import typer

from impatience_protocol.errors import Code, Refused
from impatience_protocol.moderation import NOTE_LENGTH, Action, Measure
from impatience_protocol.requests import Moderate
from impatience_protocol.text import NAME_LENGTH
from impatience_server.data import Data
from impatience_server.features.commands import JsonOption, PlayerArgument, show, words
from impatience_server.features.moderation import actions
from impatience_server.features.moderation.listings import shown

Why = Annotated[str, typer.Option(metavar="TEXT", help="The reason, for the log.")]
For = Annotated[
    str | None, typer.Option("--for", metavar="TIME", help="Such as 30m, 12h or 7d. Else for good.")
]
Closes = Annotated[str | None, typer.Option(metavar="ID", help="A report to close with this.")]

_RACE = "The race's id, as in its replay link."
_UNITS_S = {"s": 1, "m": 60, "h": 3600, "d": 86_400}


async def ban(
    data: Data,
    player: PlayerArgument,
    time: For = None,
    why: Why = "",
    report: Closes = None,
    as_json: JsonOption = False,
) -> None:
    """Disconnect a player, refuse their token, and take them off every table."""
    action = await _act(data, "ban", why, player=player, for_s=_seconds(time), report=report)
    show(action, as_json, f"Banned {shown(action.player)}.")


async def unban(data: Data, player: PlayerArgument, why: Why = "", as_json: JsonOption = False) -> None:
    """Let a banned player back in, and back on the tables."""
    action = await _act(data, "unban", why, player=player)
    show(action, as_json, f"Unbanned {shown(action.player)}.")


async def mute(
    data: Data,
    player: PlayerArgument,
    time: For = None,
    why: Why = "",
    report: Closes = None,
    as_json: JsonOption = False,
) -> None:
    """Stop a player from chatting in any room."""
    action = await _act(data, "mute", why, player=player, for_s=_seconds(time), report=report)
    show(action, as_json, f"Muted {shown(action.player)}.")


async def unmute(data: Data, player: PlayerArgument, why: Why = "", as_json: JsonOption = False) -> None:
    """Let a muted player chat again."""
    action = await _act(data, "unmute", why, player=player)
    show(action, as_json, f"Unmuted {shown(action.player)}.")


async def rename(
    data: Data,
    player: PlayerArgument,
    name: Annotated[str, typer.Argument(help="The new name, which becomes theirs alone.")],
    why: Why = "",
    report: Closes = None,
    as_json: JsonOption = False,
) -> None:
    """Give a player another name."""
    name = words(name, "A name", NAME_LENGTH)
    action = await _act(data, "rename", why, player=player, name=name, report=report)
    assert action.player
    show(action, as_json, f"Renamed to {name} [{action.player.player}].")


async def void(
    data: Data,
    race: Annotated[str | None, typer.Argument(help=_RACE)] = None,
    player: Annotated[str | None, typer.Option(metavar="NAME", help="Void all of theirs instead.")] = None,
    why: Why = "",
    report: Closes = None,
    as_json: JsonOption = False,
) -> None:
    """Take back what a race did to ratings, wins, best times and the daily table."""
    if bool(race) == bool(player):
        raise Refused(Code.MALFORMED, "Give a race's id, or --player for all of one player's.")
    action = await _act(data, "void", why, race=race, player=player, report=report)
    show(action, as_json, f"Voided {race or f'every race of {shown(action.player)}'}.")


async def release(
    data: Data,
    race: Annotated[str, typer.Argument(help=_RACE)],
    player: Annotated[str | None, typer.Option(metavar="NAME", help="Whose, if several are held.")] = None,
    why: Why = "",
    as_json: JsonOption = False,
) -> None:
    """Let a held run count."""
    action = await _act(data, "release", why, race=race, player=player)
    show(action, as_json, f"Released the run of {shown(action.player)}.")


async def dismiss(
    data: Data,
    report: Annotated[str, typer.Argument(help="Its id, from `admin reports`.")],
    why: Why = "",
    as_json: JsonOption = False,
) -> None:
    """Close a report, and do nothing else."""
    show(await _act(data, "dismiss", why, report=report), as_json, f"Dismissed {report}.")


async def moderator(
    data: Data,
    player: PlayerArgument,
    remove: Annotated[bool, typer.Option("--remove", help="Dismiss them instead.")] = False,
    why: Why = "",
    as_json: JsonOption = False,
) -> None:
    """Make a player a moderator."""
    reason = _reason(why)
    action = await data.database.write(lambda tx: actions.appoint(tx, player, not remove, reason))
    show(action, as_json, f"{shown(action.player)} is {'no longer' if remove else 'now'} a moderator.")


COMMANDS = ban, unban, mute, unmute, rename, void, release, dismiss, moderator


async def _act(data: Data, measure: Measure, why: str, **given: Any) -> Action:
    asked = Moderate(0, measure, _reason(why), **given)
    return await actions.execute(data.database, asked)


def _reason(typed: str) -> str:
    return words(typed, "A reason", NOTE_LENGTH) if typed else ""


def _seconds(typed: str | None) -> int | None:
    if typed is None:
        return None
    if not (found := re.fullmatch("([1-9][0-9]{0,3}) ?([smhd])", typed.strip().lower())):
        raise Refused(Code.MALFORMED, "--for takes 1 to 9999 and then s, m, h or d, such as 30m, 12h or 7d.")
    return int(found[1]) * _UNITS_S[found[2]]
