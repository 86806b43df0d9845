import asyncio
import sys
from pathlib import Path

from impatience_client import connect
from tests.racing import begin

ROOT = Path(__file__).parents[2]


async def test_the_example_bot_races_from_an_invite(sqlite_server):
    async with connect(sqlite_server.url, name="ann") as ann:
        room = await ann.create(countdown_s=0, deal=1)
        command = sys.executable, ROOT / "examples" / "bot.py", f"{ann.site}/r/{room.code}"
        bot = await asyncio.create_subprocess_exec(*command, stdout=asyncio.subprocess.PIPE)
        await begin(room)
        await room.resign()
        best = (await room.finished()).standings[0]
        printed, _ = await bot.communicate()
    assert (best.kind, best.home > 0) == ("program", True)
    assert printed.decode().startswith(f"1. example: {best.home} home")


def test_the_manual_shows_the_example_as_it_is():
    source = (ROOT / "examples" / "bot.py").read_text()
    race = source[source.index("async def race") : source.index("\n\nif __name__")]
    assert race in (ROOT / "docs" / "python-api.md").read_text()
