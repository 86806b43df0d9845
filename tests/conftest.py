import gc
import itertools
from contextlib import AsyncExitStack

import pytest
from hypothesis import settings

from impatience_client import connect
from tests.clocked import clocked_server
from tests.processes import PostgresServer, RedisServer, Server

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")
gc.set_threshold(50_000)


def pytest_collection_finish():
    gc.freeze()  # to go through every test module would stall a node that runs in this process


@pytest.fixture(scope="session", autouse=True)
def no_real_data_folder(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("user-data")))
        yield


@pytest.fixture(autouse=True)
def own_data_folder(tmp_path, monkeypatch):
    """A node that is given only a Redis keeps its database in the user's data folder."""
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "user-data"))


@pytest.fixture(scope="session")
def postgres(tmp_path_factory):
    server = PostgresServer()
    yield server
    server.remove()


@pytest.fixture(scope="session")
def redis_server(tmp_path_factory):
    redis = RedisServer(tmp_path_factory.mktemp("redis"), "--databases", 2000)
    redis.databases = itertools.count()
    yield redis
    redis.kill()


@pytest.fixture
def own():
    """Takes a child process to be killed after the test."""
    servers = []
    yield lambda server: servers.append(server) or server
    for server in servers:
        server.kill()


@pytest.fixture
def redis_url(redis_server):
    """An empty database."""
    return f"{redis_server.url}/{next(redis_server.databases)}"


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path):
    """An empty database of each kind."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/history.db"
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture(params=["sqlite", "redis"])
def store_arguments(request, tmp_path):
    """The flags that name an empty store of each kind."""
    if request.param == "redis":
        return ["--redis", request.getfixturevalue("redis_url")]
    return ["--data-dir", tmp_path / "data"]


@pytest.fixture
def start_server(tmp_path):
    """Starts a server of the test's own with the given flags. It must log no traceback."""
    servers = []

    def start(*arguments, **options):
        if "--redis" not in arguments and "--data-dir" not in arguments:
            arguments = (*arguments, "--data-dir", tmp_path / "data")
        servers.append(Server(tmp_path / f"server-{len(servers)}.log", *arguments, **options))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()


@pytest.fixture(scope="session")
def sqlite_server(tmp_path_factory):
    """A server that tests share."""
    folder = tmp_path_factory.mktemp("sqlite-server")
    server = Server(folder / "log", "--data-dir", folder, "--limits", "off")
    yield server
    server.stop()


@pytest.fixture(scope="session")
def redis_nodes(tmp_path_factory, redis_server, postgres):
    """Two nodes on one Redis and one PostgreSQL, which tests share."""
    folder, url = tmp_path_factory.mktemp("nodes"), f"{redis_server.url}/{next(redis_server.databases)}"
    flags = "--redis", url, "--database", postgres.new_database(), "--limits", "off"
    nodes = [Server(folder / name, *flags) for name in "ab"]
    yield nodes
    for node in nodes:
        node.stop()


@pytest.fixture(params=["sqlite", "redis"])
def urls(request):
    """Two ways in to one shared server: the same node on SQLite, and different nodes on Redis."""
    if request.param == "redis":
        return [node.url for node in request.getfixturevalue("redis_nodes")]
    return [request.getfixturevalue("sqlite_server").url] * 2


@pytest.fixture
async def players(urls):
    """Connects a new player for each name, to the shared server's nodes in turn."""
    nodes = itertools.cycle(urls)
    async with AsyncExitStack() as stack:

        async def connect_all(*names, **options):
            return [await stack.enter_async_context(connect(next(nodes), name=n, **options)) for n in names]

        yield connect_all


@pytest.fixture
async def clocked(tmp_path, monkeypatch):
    async with clocked_server(tmp_path, monkeypatch) as server:
        yield server
