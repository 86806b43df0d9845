"""The flags that say where a server's data is, which `serve` and every admin command take."""

from pathlib import Path
from typing import Annotated

import typer

RedisOption = Annotated[
    str | None,
    typer.Option(envvar="IMPATIENCE_REDIS", metavar="URL", help="Keep what is in play in this Redis."),
]
DatabaseOption = Annotated[
    str | None,
    typer.Option(
        envvar="IMPATIENCE_DATABASE",
        metavar="URL",
        help="Keep what lasts here: postgresql://… or sqlite:///…",
    ),
]
DataDirOption = Annotated[
    Path | None,
    typer.Option(envvar="IMPATIENCE_DATA_DIR", metavar="DIR", help="The folder for SQLite files."),
]
