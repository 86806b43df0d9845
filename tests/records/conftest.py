import pytest

from impatience_server.data import Locations
from tests.records.histories import opened


@pytest.fixture
async def data(redis_url, database_url):
    async with opened(Locations(redis_url, database=database_url)) as found:
        yield found
