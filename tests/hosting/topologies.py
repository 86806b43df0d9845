"""Redis as people run it: with Sentinel, as a cluster, and behind TLS."""

import subprocess
from contextlib import suppress

import redis

from tests.processes import RedisServer, free_port, wait_for

PASSWORD = "p@ss/word"
QUOTED_PASSWORD = "p%40ss%2Fword"
QUICK_SYNC = "--repl-diskless-sync-delay", 0


class Sentinel(RedisServer):
    def start(self):
        settings = self.folder / "sentinel.conf"
        settings.write_text("\n".join([f"port {self.port}", "bind 127.0.0.1", *self.arguments]))
        command = ["redis-server", settings, "--sentinel"]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL, cwd=self.folder)
        wait_for(self._answers)


def with_password(folder, *arguments):
    server = RedisServer(folder, "--requirepass", PASSWORD, "--masterauth", PASSWORD, *arguments)
    server.client = redis.Redis("127.0.0.1", server.port, password=PASSWORD)
    return server


def certificate(folder):
    """A self-signed certificate for 127.0.0.1, and its key."""
    files = folder / "certificate.pem", folder / "key.pem"
    making = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*making.split(), "-out", files[0], "-keyout", files[1]], check=True, capture_output=True)
    return files


def _replication(server):
    with suppress(redis.ConnectionError):  # a Sentinel throws clients out as it changes a role
        return server.client.info("replication")
    return {}


def role(server):
    return _replication(server).get("role")


def wait_until_copied(master, replica):
    """Until the replica has all that the master has now."""
    wait_for(lambda: _replication(replica).get("master_link_status") == "up")
    master.client.publish("copied", "")  # so that there is something to copy
    offset = master.client.info("replication")["master_repl_offset"]
    wait_for(lambda: _replication(replica).get("slave_repl_offset", -1) >= offset)


def cut_off(replica):
    """It keeps its data and its place, but can no longer log in to hear of more."""
    replica.client.config_set("masteruser", "nobody")
    if not replica.client.config_get("masterauth")["masterauth"]:
        replica.client.config_set("masterauth", "wrong")
    replica.client.client_kill_filter(_type="master")


def let_back_in(replica):
    replica.client.config_set("masteruser", "")
    if replica.client.config_get("masterauth")["masterauth"] == "wrong":
        replica.client.config_set("masterauth", "")


def can_promote(sentinel, replica):
    return any(
        (known["port"], known["flags"], known["master-link-status"]) == (replica.port, "slave", "ok")
        for known in sentinel.client.sentinel_slaves("main")
    )


def is_whole(member):
    with suppress(redis.RedisError):
        return b"cluster_state:ok" in member.client.execute_command("CLUSTER", "INFO")


def master_ports(member):
    return {master[1] for _, _, master, *_ in member.client.execute_command("CLUSTER", "SLOTS")}


def cluster_member(folder, *more):
    bus = free_port()
    settings = "--cluster-enabled", "yes", "--cluster-port", bus, "--cluster-node-timeout", 1500
    server = RedisServer(folder, *settings, "--cluster-replica-validity-factor", 0, *QUICK_SYNC, *more)
    server.bus = bus
    return server


def form_cluster(masters, replicas):
    def order(server, *words):
        return server.client.execute_command("CLUSTER", *words)

    everyone, share = masters + replicas, 16384 // len(masters) + 1
    for number, master in enumerate(masters):
        order(master, "SET-CONFIG-EPOCH", number + 1)
        order(master, "ADDSLOTSRANGE", number * share, min((number + 1) * share, 16384) - 1)
    for number, server in enumerate(everyone):
        for other in everyone[:number]:
            order(server, "MEET", "127.0.0.1", other.port, other.bus)
    ids = [order(server, "MYID") for server in everyone]
    wait_for(lambda: all(one in order(server, "NODES") for server in everyone for one in ids))
    for replica, master_id in zip(replicas, ids, strict=False):
        order(replica, "REPLICATE", master_id)
    wait_for(lambda: all(order(server, "NODES").count(b"slave") == len(replicas) for server in everyone))
    wait_for(lambda: all(map(is_whole, everyone)))
