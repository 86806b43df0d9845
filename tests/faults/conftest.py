import signal

import pytest

from tests.processes import RedisServer, Server, wait_for


class Site:
    """Two nodes on a Redis that keeps every write, which tests break in turn."""

    def __init__(self, folder):
        self.redis = RedisServer(folder / "redis", "--appendonly", "yes", "--appendfsync", "always")
        self.database_flags = "--data-dir", folder
        self.flags = "--redis", self.redis.url, *self.database_flags
        self.nodes = [Server(folder / name, *self.flags, "--limits", "off") for name in "ab"]
        self.a, self.b = self.nodes

    def mend(self):
        for part in self.redis, *self.nodes:
            if part.process.poll() is None:
                part.signal(signal.SIGCONT)
            else:
                part.start()
        self.redis.client.config_set("maxmemory", 0)
        wait_for(lambda: all(node.get("/readyz")[0] == 200 for node in self.nodes))


@pytest.fixture(scope="session")
def shared_site(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("site"))
    yield site
    try:
        for node in site.nodes:
            node.stop()
    finally:
        site.redis.kill()


@pytest.fixture
def site(shared_site):
    shared_site.mend()
    return shared_site
