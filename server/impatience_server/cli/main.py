"""The `impatience-server` command."""

from impatience_server.cli.admin import data, rooms, status  # noqa: F401 (each adds commands)
from impatience_server.cli.admin.command import admin, command
from impatience_server.cli.deals import deals, solve
from impatience_server.cli.program import program_of, run
from impatience_server.cli.serve import serve
from impatience_server.cli.verify import verify
from impatience_server.features.registry import features

for feature in features().values():
    for work in feature.commands:
        command(work)

app = program_of(serve, deals, solve, verify)
app.add_typer(admin, name="admin")


def main() -> None:
    run(app)
