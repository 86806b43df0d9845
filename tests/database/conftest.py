import pytest

from impatience_server.archive.data import Locations
from tests.archive.histories import running


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path):
    """An empty database of each kind."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/history.db"
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture
async def data(redis_url, database_url):
    async with running(Locations(redis_url, database=database_url)) as opened:
        yield opened
