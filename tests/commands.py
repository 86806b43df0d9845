"""Admin commands, run in this process, as starting one for each would take most of a test's time."""

import asyncio

from typer.testing import CliRunner

from impatience_protocol.errors import Refused
from impatience_server.cli.main import app
from impatience_server.outage import Outage


async def admin(*arguments, fails=False, exit_code=0):
    unset = dict.fromkeys(f"IMPATIENCE_{name}" for name in ("REDIS", "DATABASE", "DATA_DIR", "REPLICAS"))
    done = await asyncio.to_thread(CliRunner(env=unset).invoke, app, ["admin", *map(str, arguments)])
    if fails:
        assert isinstance(done.exception, Refused | Outage)
        return str(done.exception)
    assert done.exit_code == exit_code, done.exception
    return done.stdout
