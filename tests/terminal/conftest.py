import gc

import pytest

from impatience_client import connect
from tests.terminal.console import Console


@pytest.fixture(scope="session", autouse=True)
def imports_out_of_the_collectors_way():
    """Every app is a heap of cycles, and each collection of one would go through all the modules too."""
    gc.freeze()


@pytest.fixture(autouse=True)
def own_machine(tmp_path, monkeypatch):
    """Colour, UTF-8, and folders of the test's own."""
    for name in ("NO_COLOR", "IMPATIENCE_REDIS"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("IMPATIENCE_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.setattr("impatience_client.terminal.app.locale_is_utf8", lambda: True)
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def any_speed_of_machine(monkeypatch):
    """No stall counts as the typist's pause or ends the wait for a live rival, and no retry is waited for."""
    monkeypatch.setattr("impatience_client.terminal.ui.keyboard.PAUSE_S", 600)
    monkeypatch.setattr("impatience_client.terminal.pages.quick_match._WAIT_S", 600)
    monkeypatch.setattr("impatience_client.retrying._FIRST_PAUSE_S", 0.05)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "settings.json"


@pytest.fixture
def url(sqlite_server):
    return sqlite_server.url


@pytest.fixture
async def bob(url):
    async with connect(url, name="bob") as player:
        yield player


@pytest.fixture
def console(tmp_path):
    """Opens terminals on one machine."""
    consoles = []

    def open_console(*arguments, **options):
        consoles.append(Console(tmp_path, *arguments, **options))
        return consoles[-1]

    yield open_console
    for each in consoles:
        each.close()
