"""The `impatience-server` program, whichever of its commands have been loaded."""

import sys
from collections.abc import Callable
from typing import Annotated

import typer

from impatience_protocol.errors import Refused
from impatience_server.outage import Outage
from impatience_server.version import version_line


def program_of(*commands: Callable[..., None]) -> typer.Typer:
    app = typer.Typer(
        help="The Impatience server, its admin commands and its dealer's tools.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,  # they would print local variables, seeds and passwords among them
    )
    app.callback(invoke_without_command=True)(_options)
    for command in commands:
        app.command()(command)
    return app


def run(app: typer.Typer) -> None:
    try:
        app(prog_name="impatience-server")
    except (Refused, Outage) as error:
        sys.exit(str(error))


def _options(version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False) -> None:
    if version:
        typer.echo(version_line())
        raise typer.Exit
