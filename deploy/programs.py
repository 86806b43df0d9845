"""Runs and asks the programs that the deployment's checks use."""

import http.client
import json
import subprocess
from contextlib import closing, suppress

from tests.processes import free_port, own_environment, wait_for


def output(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def caddy_settings(file, **variables):
    command = "caddy", "adapt", "--config", file, "--adapter", "caddyfile"
    return json.loads(output(*command, env=own_environment(**variables)))


def get(port, path, tls=None, **headers):
    secure = tls and http.client.HTTPSConnection("localhost", port, timeout=10, context=tls)
    with (
        suppress(OSError),
        closing(secure or http.client.HTTPConnection("127.0.0.1", port, timeout=10)) as web,
    ):
        web.request("GET", path, headers=headers)
        reply = web.getresponse()
        return reply.status, reply.read().decode()
    return None, ""


def assert_keeps_no_trace(port, log):
    """Asks for a room, from an address of its own, of a proxy that has no node."""
    wait_for(lambda: "serving initial configuration" in log.read_text())
    with closing(http.client.HTTPConnection("127.0.0.1", port, 30, ("127.0.0.77", 0))) as web:
        web.request("GET", "/r/KW3PXA", headers={"Referer": "http://localhost/r/KW3PXA"})
        assert web.getresponse().status in (502, 503)
    wait_for(lambda: "http.log.error" in log.read_text())
    assert "KW3PXA" not in log.read_text() and "127.0.0.77" not in log.read_text()


def start(stack, *command, **options):
    process = stack.enter_context(subprocess.Popen(command, **options))
    stack.callback(process.kill)
    return process


def start_caddy(stack, folder, file, **variables):
    """On loopback alone. Its own authority signs for localhost, and is kept out of the system's trust."""
    port = free_port()
    settings = caddy_settings(file, **variables)
    assert settings["admin"] == {"disabled": True}
    [server] = settings["apps"]["http"]["servers"].values()
    server |= {"listen": [f"127.0.0.1:{port}"], "automatic_https": {"disable_redirects": True}}
    settings["apps"]["tls"] = {"automation": {"policies": [{"issuers": [{"module": "internal"}]}]}}
    settings["apps"]["pki"] = {"certificate_authorities": {"local": {"install_trust": False}}}
    (folder / "caddy.json").write_text(json.dumps(settings))
    homes = own_environment(XDG_DATA_HOME=str(folder), XDG_CONFIG_HOME=str(folder))
    log = stack.enter_context((folder / "caddy.log").open("w"))
    start(stack, "caddy", "run", "--config", folder / "caddy.json", env=homes, stderr=log)
    return port
