"""The `impatience` command."""

import asyncio
import gc
import os
import re
import subprocess
import sys
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer
from typer import Argument, Option

from impatience_client import Refused, load_replay
from impatience_client.terminal.formats import ONLY_IN
from impatience_client.terminal.hosting import PRIVATE, Hosting, launched_early
from impatience_client.terminal.local_time import parse_moment
from impatience_client.terminal.settings import SettingsFile, Theme, default_path
from impatience_protocol.boards import Grade, Strength, VariantId
from impatience_protocol.errors import Code
from impatience_protocol.invites import Invite, parse_invite, parse_tournament, socket_url
from impatience_protocol.notation import parse_seed
from impatience_protocol.requests import MAX_SEATS, RoomOptions
from impatience_protocol.text import NAME_LENGTH, plain
from impatience_protocol.tournaments import Format, TournamentOptions

if TYPE_CHECKING:
    from impatience_client.terminal.use_cases import UseCases

app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

ServerFlag = Annotated[
    str | None, Option(metavar="URL", help="A server, such as host:8765, or 'local' for this machine's.")
]
NameFlag = Annotated[str | None, Option("--name", metavar="NAME", help="What others see. It is remembered.")]
ThemeFlag = Annotated[Theme | None, Option(help="The colours, for this run.")]
AsciiFlag = Annotated[bool, Option("--ascii", help="Draw with ASCII characters only.")]
VariantFlag = Annotated[VariantId | None, Option(help="The game.")]
GradeFlag = Annotated[Grade | None, Option(help="How hard a deal is. 'any' may be unwinnable.")]
SeedFlag = Annotated[str | None, Option(metavar="TEXT", help="Play the deal that this text shuffles.")]
DealFlag = Annotated[int | None, Option(metavar="N", min=1, max=10**9, help="Play this deal of the library.")]
PublicFlag = Annotated[bool, Option("--public", help="List it on its server.")]
PortFlag = Annotated[
    int | None, Option("--port", metavar="PORT", min=0, max=65535, help="By default 8765, if it is free.")
]
BindFlag = Annotated[str, Option(metavar="ADDRESS", help="The address to listen on.")]
PublicUrlFlag = Annotated[
    str | None, Option(metavar="URL", help="Where a tunnel or proxy serves this port, for invites.")
]
RedisFlag = Annotated[str | None, Option(metavar="URL", help="Keep rooms in this Redis, not in SQLite.")]
ElsewhereFlag = Annotated[str | None, Option(metavar="URL", help="Open it there, and run no server.")]


@app.callback(invoke_without_command=True)
def home(
    context: typer.Context,
    server: ServerFlag = None,
    name: NameFlag = None,
    theme: ThemeFlag = None,
    ascii_only: AsciiFlag = False,
    version: Annotated[bool, Option("--version", help="Print the version.")] = False,
) -> None:
    """Solitaire, raced. With no command, this opens the home screen."""
    if version:
        # Which dealer is in use is for the server to say, and a client never imports it.
        command = sys.executable, "-P", "-m", "impatience_server.version"
        print(subprocess.run(command, stdout=subprocess.PIPE, text=True).stdout, end="")
        raise typer.Exit
    if context.invoked_subcommand is None:
        _run(context, None, anywhere=server is None)


@app.command()
def play(
    context: typer.Context,
    variant: VariantFlag = None,
    grade: GradeFlag = None,
    seed: SeedFlag = None,
    deal: DealFlag = None,
    bot: Annotated[Strength | None, Option(help="How well the bots play.")] = None,
    bots: Annotated[int, Option(metavar="N", min=1, max=MAX_SEATS - 1, help="How many bots.")] = 1,
    practice: Annotated[bool, Option("--practice", help="Play alone, with undo and hints.")] = False,
    server: ServerFlag = None,
    name: NameFlag = None,
    theme: ThemeFlag = None,
    ascii_only: AsciiFlag = False,
) -> None:
    """Race a bot, here and now."""
    options = _options(variant, grade, seed, deal)
    _run(context, lambda go: go.practise(options) if practice else go.race_bots(options, bot, bots), PRIVATE)


@app.command()
def host(
    context: typer.Context,
    variant: VariantFlag = None,
    grade: GradeFlag = None,
    seed: SeedFlag = None,
    deal: DealFlag = None,
    seats: Annotated[int, Option(metavar="N", min=1, max=MAX_SEATS, help="How many may race.")] = 2,
    no_seat: Annotated[bool, Option("--no-seat", help="Host without racing.")] = False,
    public: PublicFlag = False,
    port: PortFlag = None,
    bind: BindFlag = Hosting.bind,
    public_url: PublicUrlFlag = None,
    redis: RedisFlag = None,
    server: ElsewhereFlag = None,
    name: NameFlag = None,
    theme: ThemeFlag = None,
    ascii_only: AsciiFlag = False,
) -> None:
    """Open a room that others on the network can join."""
    hosting = _checked(context, Hosting(bind, port, public_url, redis))
    options = _options(variant, grade, seed, deal) | RoomOptions(seats=seats, public=public)
    _run(context, lambda go: go.open_room(options, seated=not no_seat), hosting)


@app.command()
def tournament(
    context: typer.Context,
    code: Annotated[
        str | None, Argument(metavar="[INVITE]", help="Go back to this one, and open no other.")
    ] = None,
    kind: Annotated[Format | None, Option("--format", help="By default rounds.")] = None,
    title: Annotated[str | None, Option(metavar="TEXT", help="What the players see.")] = None,
    at: Annotated[
        str | None, Option(metavar="TIME", help="Start at 20:30, your time, or in +15 minutes.")
    ] = None,
    rounds: Annotated[int | None, Option(metavar="N", help="How many rounds.")] = None,
    cut: Annotated[int | None, Option(metavar="N", help="How many go out after each round.")] = None,
    best_of: Annotated[int | None, Option(metavar="N", help="The most races in a knockout's tie.")] = None,
    minutes: Annotated[float | None, Option(metavar="N", help="How long an arena lasts.")] = None,
    days: Annotated[float | None, Option(metavar="N", help="How long a league's round is open.")] = None,
    best_rounds: Annotated[int | None, Option(metavar="N", help="How many of a league's count.")] = None,
    description: Annotated[str | None, Option(metavar="TEXT", help="For its page.")] = None,
    weekly: Annotated[bool, Option("--weekly", help="Repeat it each week.")] = False,
    people_only: Annotated[bool, Option("--people-only", help="Admit no programs.")] = False,
    time_limit: Annotated[float | None, Option(metavar="SECONDS", help="For each race.")] = None,
    pause: Annotated[float | None, Option("--break", metavar="SECONDS", help="Between rounds.")] = None,
    variant: VariantFlag = None,
    grade: GradeFlag = None,
    public: PublicFlag = False,
    port: PortFlag = None,
    bind: BindFlag = Hosting.bind,
    public_url: PublicUrlFlag = None,
    redis: RedisFlag = None,
    server: ElsewhereFlag = None,
    name: NameFlag = None,
    theme: ThemeFlag = None,
    ascii_only: AsciiFlag = False,
) -> None:
    """Organise a tournament that others on the network can enter."""
    hosting = _checked(context, Hosting(bind, port, public_url, redis))
    given = {
        "format": kind, "title": title, "starts_at_ms": None if at is None else parse_moment(at),
        "rounds": rounds, "cut": cut, "best_of": best_of, "minutes": minutes, "time_limit_s": time_limit,
        "break_s": pause, "variant": variant, "grade": grade, "public": public or None,
        "round_s": None if days is None else days * 86_400, "best_rounds": best_rounds,
        "description": description, "weekly": weekly or None, "people_only": people_only or None,
    }  # fmt: skip
    options = {option: value for option, value in given.items() if value is not None}
    if code and options:
        raise Refused(Code.MALFORMED, "Give a tournament's invite or the options for a new one, not both.")
    if code:
        known = parse_tournament(code)
        return _run(context, lambda go: go.tournament(known), hosting, linked=parse_invite(code).server)
    for option, formats in ONLY_IN.items():
        if option in options and options.setdefault("format", formats[0]) not in formats:
            flag = "days" if option == "round_s" else option.replace("_", "-")
            raise Refused(Code.MALFORMED, f"--{flag} is for --format {' or '.join(formats)}.")
    _run(context, lambda go: go.open_tournament(cast(TournamentOptions, options)), hosting)


@app.command()
def join(
    context: typer.Context,
    invite: Annotated[list[str], Argument(metavar="INVITE", help="A link, or a code.")],
    server: ServerFlag = None,
    name: NameFlag = None,
    theme: ThemeFlag = None,
    ascii_only: AsciiFlag = False,
) -> None:
    """Take a seat in a room, enter a tournament, or race a friend's ghost."""
    _accept(context, parse_invite(" ".join(invite)), watching=False)


@app.command()
def watch(
    context: typer.Context,
    invite: Annotated[list[str] | None, Argument(metavar="[INVITE]", help="A link, or a code.")] = None,
    server: ServerFlag = None,
    name: NameFlag = None,
    theme: ThemeFlag = None,
    ascii_only: AsciiFlag = False,
) -> None:
    """Watch a room, or follow a tournament. With no invite, the best public race, or else a replay."""
    if not invite:
        return _run(context, lambda go: go.watch_best())
    _accept(context, parse_invite(" ".join(invite)), watching=True)


@app.command()
def replay(
    context: typer.Context,
    race: Annotated[str, Argument(metavar="RACE", help="A saved file, a link, or a race's id.")],
    server: ServerFlag = None,
    name: NameFlag = None,
    theme: ThemeFlag = None,
    ascii_only: AsciiFlag = False,
) -> None:
    """Play a finished race back."""
    if "://" in race:
        _accept(context, parse_invite(race), watching=True)
    elif re.fullmatch("[0-9a-f]{1,128}", race) and not Path(race).is_file():
        _run(context, lambda go: go.replay(race))
    else:
        saved = load_replay(race)
        _run(context, lambda go: go.replay(saved), PRIVATE, anywhere=True)


def main() -> None:
    try:
        app(prog_name="impatience")
    except Refused as refusal:
        sys.exit(refusal.message)


def _options(
    variant: VariantId | None, grade: Grade | None, seed: str | None, deal: int | None
) -> RoomOptions:
    if seed is not None and deal is not None:
        raise Refused(Code.MALFORMED, "Give --seed or --deal, not both.")
    given = {
        "variant": variant,
        "grade": grade,
        "seed": None if seed is None else parse_seed(seed),
        "deal": deal,
    }
    return cast(RoomOptions, {name: value for name, value in given.items() if value is not None})


def _checked(context: typer.Context, hosting: Hosting) -> Hosting:
    if _flag(context, "server") not in (None, "local") and hosting != Hosting():
        reason = (
            "--port, --bind, --public-url and --redis are for a server on this machine, not for --server."
        )
        raise Refused(Code.MALFORMED, reason)
    if hosting.public_url:
        socket_url(hosting.public_url)
    return hosting


def _accept(context: typer.Context, invite: Invite, *, watching: bool) -> None:
    _run(context, lambda go: go.accept(invite, watching=watching), linked=invite.server)


def _flag(context: typer.Context, name: str) -> Any:
    """The flags that all commands share may come before the command or after it."""
    return context.params.get(name) or context.find_root().params.get(name)


def _run(
    context: typer.Context,
    then: Callable[["UseCases"], object] | None,
    local: Hosting | None = None,
    *,
    linked: str | None = None,
    anywhere: bool = False,
) -> None:
    """The server is the link's, or else the flag's, or else `local`, or else the remembered one."""
    name, flagged = _flag(context, "name"), _flag(context, "server")
    if name is not None and not 0 < len(name := plain(name)) <= NAME_LENGTH:
        raise Refused(Code.MALFORMED, f"A name is 1 to {NAME_LENGTH} characters long.")
    server = linked or (local or PRIVATE if flagged == "local" else socket_url(flagged) if flagged else local)
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise Refused(Code.UNAVAILABLE, "Impatience needs a terminal. For a program, use the Python API.")

    async def run_terminal() -> str | None:
        async with launched_early(server) if isinstance(server, Hosting) else nullcontext():
            os.environ.setdefault("ESCDELAY", "25")  # Textual reads it on import, and else waits 100 ms
            gc.disable()  # imports make no garbage, and looking for it would delay the first screen
            from impatience_client.terminal.app import Terminal  # most of the start, which --help can skip
            from impatience_client.terminal.start import Start

            gc.freeze()
            gc.enable()

            opening = Start(server, name, remember=bool(flagged and not linked), then=then, anywhere=anywhere)
            theme, ascii_only = _flag(context, "theme"), bool(_flag(context, "ascii_only"))
            terminal = Terminal(SettingsFile(default_path()), opening, theme=theme, ascii_only=ascii_only)
            await terminal.run_async()
            return terminal.failure

    if failure := asyncio.run(run_terminal()):
        sys.exit(failure)
