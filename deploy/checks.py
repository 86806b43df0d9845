"""What can be checked of the deployment without a Docker engine. Run by scripts/check-deploy.

The topology is built from the files themselves: the Dockerfile's install steps, the compose file's commands
and variables, and the Caddyfile. Only addresses and paths are changed, to loopback and temporary folders.
"""

import asyncio
import json
import os
import re
import shutil
import ssl
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import psycopg
import pytest
import redis

from deploy.programs import assert_keeps_no_trace, caddy_settings, get, output, start, start_caddy
from impatience_client import Refused, connect
from tests.faults.witness import eventually, witnessed
from tests.processes import PostgresServer, RedisServer, free_port, own_environment, wait_for
from tests.wires import wire

ROOT = Path(__file__).parents[1]
CADDYFILE = ROOT / "deploy" / "Caddyfile"
NODES = "server-1", "server-2"
BUILD, IMAGE = (
    [line.split(maxsplit=1) for line in stage.splitlines()[1:] if line and not line.startswith("#")]
    for stage in (ROOT / "Dockerfile").read_text().replace("\\\n", "").split("FROM ")[1:]
)


def services(**variables):
    command = "docker-compose", "--env-file", os.devnull, "config", "--format", "json"
    return json.loads(output(*command, cwd=ROOT, env=own_environment(**variables)))["services"]


def mounts(service):
    return {volume["source"]: volume["target"] for volume in service["volumes"]}


def start_proxy(stack, folder, site, ports):
    return start_caddy(
        stack, folder, CADDYFILE, SITE=site, NODES=" ".join(f"127.0.0.1:{port}" for port in ports)
    )


class ComposedRedis(RedisServer):
    def __init__(self, folder, command, url):
        folder.mkdir()
        self.folder, self.arguments, self.port = folder, command[1:], 0
        self.client = redis.Redis.from_url(url)
        self.start()


class ComposedPostgres(PostgresServer):
    """Set up as its image does it, with no network."""

    def __init__(self, environment, sockets):
        super().__init__()
        user, method = environment["POSTGRES_USER"], environment["POSTGRES_HOST_AUTH_METHOD"]
        with psycopg.connect(self.url(), autocommit=True) as db:
            db.execute(f"CREATE ROLE {user} SUPERUSER LOGIN")
            db.execute(f"CREATE DATABASE {user}")
        self.kill()
        (self.folder / "data" / "pg_hba.conf").write_text(f"local all all trust\nhost all all all {method}\n")
        self.settings += "port=5432", "listen_addresses=", f"unix_socket_directories={sockets}"
        self.url = lambda: f"host={sockets} user={user}"
        self.start()


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    """The venv that the Dockerfile's build stage makes, once its sources are gone."""
    sources, venv = tmp_path_factory.mktemp("src"), tmp_path_factory.mktemp("venv")
    let_in = (ROOT / ".dockerignore").read_text().split()
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    # Compiling every module to bytecode would take most of the time.
    variables = own_environment(VENV=str(venv), PATH=path, PIP_COMPILE="0")
    for instruction, rest in BUILD:
        if instruction == "COPY":
            *names, target = rest.split()
            for name in names:
                assert f"!{name}" in let_in
                (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, sources / target)
        elif instruction == "RUN":
            output("sh", "-c", rest, cwd=sources, env=variables)
    shutil.rmtree(sources)
    return venv


@pytest.fixture(scope="module")
def site(image, tmp_path_factory):
    folder, final = tmp_path_factory.mktemp("site"), dict(IMAGE)
    (words := folder / "words.txt").write_text("turnip\n")
    composed = services(IMPATIENCE_WORDS=str(words))
    command = json.loads(final["ENTRYPOINT"]) + json.loads(final["CMD"])
    with ExitStack() as stack:
        volumes = Path(stack.enter_context(tempfile.TemporaryDirectory()))  # PostgreSQL's user must get in
        volumes.chmod(0o755)
        for name in "data", "redis-socket", "postgres-socket":
            (volumes / name).mkdir()
            (volumes / name).chmod(0o1777)

        def outside(service, text):
            """Turns paths in a container into those of what is mounted there."""
            sources = {target: str(volumes / source) for source, target in mounts(composed[service]).items()}
            return re.sub("|".join(sources), lambda found: sources[found[0]], text)

        redis_command = [outside("redis", word) for word in composed["redis"]["command"]]
        redis_url = outside(NODES[0], composed[NODES[0]]["environment"]["IMPATIENCE_REDIS"])
        store = ComposedRedis(folder / "redis", redis_command, redis_url)
        stack.callback(store.kill)
        output("sh", "-c", outside("redis", composed["redis"]["healthcheck"]["test"][1]))
        postgres = ComposedPostgres(
            composed["postgres"]["environment"], outside("postgres", "/run/postgresql")
        )
        stack.callback(postgres.remove)
        ports, nodes = [free_port() for _ in NODES], {}

        def environment(number):
            given = dict(pair.split("=") for pair in final["ENV"].split())
            given |= composed[NODES[number]]["environment"]
            return {name: outside(NODES[number], value) for name, value in given.items()} | {
                "IMPATIENCE_HOST": "127.0.0.1",
                "IMPATIENCE_PORT": str(ports[number]),
                "IMPATIENCE_TRUSTED_PROXY": "127.0.0.1",
                "PATH": str(image / "bin"),
            }

        def is_healthy(number):
            check = json.loads(final["HEALTHCHECK"].partition("CMD")[2])
            return subprocess.run(check, env=environment(number), capture_output=True).returncode == 0

        def start_node(number):
            assert not is_healthy(number)
            nodes[number] = start(stack, *command, env=environment(number), cwd=folder)
            wait_for(lambda: get(ports[number], "/healthz")[0])
            assert is_healthy(number)

        for number in range(len(NODES)):
            start_node(number)
        port = start_proxy(stack, folder, composed["caddy"]["environment"]["SITE"], ports)
        wait_for(lambda: get(port, "/readyz")[0] == 200)
        yield SimpleNamespace(
            port=port,
            caddy_log=folder / "caddy.log",
            ports=ports,
            nodes=nodes,
            start_node=start_node,
            redis=store,
            postgres=postgres,
            environment=environment(0),
        )


def test_the_compose_file_is_valid_and_publishes_only_caddy():
    composed = services()
    assert [name for name, service in composed.items() if "ports" in service] == ["caddy"]
    port = re.search(r"IMPATIENCE_PORT=(\d+)", dict(IMAGE)["ENV"])[1]
    assert composed["caddy"]["environment"]["NODES"].split() == [f"{node}:{port}" for node in NODES]
    assert int(dict(IMAGE)["USER"]) > 0 and not any("user" in composed[node] for node in NODES)


def test_only_the_nodes_can_reach_the_stores():
    composed = services()
    for store in "redis", "postgres":
        assert composed[store]["network_mode"] == "none"
        sharing = {name for name, service in composed.items() if f"{store}-socket" in mounts(service)}
        assert sharing == {store, *NODES}


def test_data_is_kept_in_volumes_and_in_the_same_ones_as_ever():
    composed, final = services(), dict(IMAGE)
    assert mounts(composed["redis"])["redis"] == "/data"
    assert mounts(composed["postgres"])["postgres"] == "/var/lib/postgresql/data"
    assert composed["postgres"]["environment"]["POSTGRES_USER"] == "impatience"
    folder = final["VOLUME"]
    assert {f"IMPATIENCE_DATA_DIR={folder}", f"TMPDIR={folder}"} <= set(final["ENV"].split())
    assert all(mounts(composed[node])["data"] == folder for node in NODES)


def test_only_a_domain_opens_ports_to_other_machines():
    def published(domain):
        ports = services(IMPATIENCE_DOMAIN=domain)["caddy"]["ports"]
        return [(port.get("host_ip"), port["published"], port["protocol"]) for port in ports]

    assert published("") == [("127.0.0.1", "80", "tcp")]
    assert published("cards.example.org") == [(None, "80", "tcp"), (None, "443", "tcp"), (None, "443", "udp")]


def test_the_workflow_is_valid():
    output("actionlint", ROOT / ".github" / "workflows" / "ci.yml")


def test_a_domain_turns_tls_on():
    for domain, listen in ("", ":80"), ("cards.example.org", ":443"):
        settings = caddy_settings(CADDYFILE, **services(IMPATIENCE_DOMAIN=domain)["caddy"]["environment"])
        [server] = settings["apps"]["http"]["servers"].values()
        assert server["listen"] == [listen] and "automatic_https" not in server
    assert server["routes"][0]["match"] == [{"host": ["cards.example.org"]}]


def test_the_proxy_serves_the_pages_and_not_the_metrics(site):
    status, page = get(site.port, "/")
    assert status == 200
    assert get(site.port, re.search(r'src="(/[^"]+\.js[^"]*)"', page)[1])[0] == 200
    assert get(site.ports[0], "/metrics")[0] == 200
    for path in "/metrics", "/metrics?x=1", "//metrics":
        assert get(site.port, path)[0] == 404


def test_the_proxy_logs_no_address_or_code_when_no_node_is_up(tmp_path):
    with ExitStack() as stack:
        port = start_proxy(stack, tmp_path, ":80", [free_port()])
        assert_keeps_no_trace(port, tmp_path / "caddy.log")


async def test_the_word_list_reaches_the_nodes(site):
    async with connect(f"ws://127.0.0.1:{site.port}") as ann:
        with pytest.raises(Refused):
            await ann.claim("turnip")
        await ann.claim("parsnip")


def test_an_export_can_be_piped_into_an_import(site, tmp_path):
    pipe = f"impatience-server admin export - | IMPATIENCE_REDIS= IMPATIENCE_DATABASE= \
        impatience-server admin import - --data-dir {tmp_path}"
    assert "Imported" in output(pipe, shell=True, env=site.environment)


def test_the_alerts_fire_when_they_should_and_the_metrics_are_well_formed(site):
    output("promtool", "test", "rules", ROOT / "deploy" / "alerts.test.yml")
    output("promtool", "check", "metrics", input=get(site.ports[0], "/metrics")[1])


async def test_a_race_through_the_proxy_outlives_each_node_and_both_stores(site):
    url = f"ws://127.0.0.1:{site.port}"
    assert (
        site.redis.client.config_get("append*").items()
        >= {"appendonly": "yes", "appendfsync": "always"}.items()
    )
    async with witnessed(url, url) as race:
        assert all("impatience_players 1.0" in get(port, "/metrics")[1] for port in site.ports)
        for number, stop, count in (0, "kill", 30), (1, "terminate", 60):
            playing = await race.in_mid_flight(count)
            getattr(site.nodes[number], stop)()
            await playing
            await eventually(lambda number=number: site.nodes[number].poll() is not None)
            await asyncio.to_thread(site.start_node, number)
        playing = await race.in_mid_flight(90)
        for store in site.redis, site.postgres:
            store.kill()
            store.start()
        await playing
        await race.finish()


async def test_a_race_through_the_proxy_over_tls(site, tmp_path, monkeypatch):
    authority = tmp_path / "caddy" / "pki" / "authorities" / "local" / "root.crt"
    with ExitStack() as stack:
        port = start_proxy(stack, tmp_path, "localhost", site.ports)
        wait_for(lambda: list(tmp_path.glob("caddy/certificates/local/localhost/*.crt")))
        wait_for(lambda: get(port, "/readyz", ssl.create_default_context(cafile=authority))[0] == 200)
        monkeypatch.setenv("SSL_CERT_FILE", str(authority))
        async with witnessed(f"wss://localhost:{port}", f"wss://localhost:{port}") as race:
            await race.finish()


async def test_with_redis_full_the_proxy_still_serves_pages_and_says_what_is_wrong(site):
    url, room_to_grow = f"ws://127.0.0.1:{site.port}", site.redis.client.config_get("maxmemory")["maxmemory"]
    logged = len(site.caddy_log.read_text())
    site.redis.client.config_set("maxmemory", 1)
    try:
        for port in site.ports:
            wait_for(lambda port=port: get(port, "/readyz")[0] == 503)
        wait_for(lambda: site.caddy_log.read_text()[logged:].count('"status_code":503') >= 3 * len(NODES))
        assert get(site.port, "/")[0] == 200
        assert get(site.port, "/readyz") == (503, "The server is waiting for its store. It is full.\n")
        async with wire(url) as newcomer:
            assert "waiting for its store" in (await newcomer.ask("create"))["message"]
    finally:
        site.redis.client.config_set("maxmemory", room_to_grow)
    wait_for(lambda: get(site.port, "/readyz")[0] == 200)
