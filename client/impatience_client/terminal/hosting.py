"""A server run as a child process, for playing alone or hosting friends."""

import asyncio
import hashlib
import ipaddress
import os
import socket
import struct
import sys
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, NamedTuple

from impatience_protocol.errors import Code, Refused
from impatience_protocol.invites import DEFAULT_PORT
from impatience_protocol.text import plain

LOCAL = "local"

_START_S = 30
_STOP_S = 4
_RESTARTS = 5
_EVERY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}


@dataclass(frozen=True)
class Hosting:
    """Where a child server listens. With no `port` it takes the usual one, or else any that is free."""

    bind: str = "0.0.0.0"
    port: int | None = None
    public_url: str | None = None
    redis: str | None = None
    private: bool = False

    @property
    def store(self) -> str:
        """Names the issuer of its tokens: a child's port changes from run to run, and its store does not."""
        chosen = self.redis or os.environ.get("IMPATIENCE_REDIS") or os.environ.get("IMPATIENCE_DATA_DIR")
        return f"{LOCAL}-{hashlib.sha256(os.fsencode(chosen)).hexdigest()[:12]}" if chosen else LOCAL

    def site(self, url: str) -> str | None:
        """Where others on the network find the server that is at `url` for us, if that is elsewhere."""
        if self.public_url or self.bind not in _EVERY_ADDRESS:
            return None
        return f"http://{network_address()}:{url.rpartition(':')[2]}"


PRIVATE = Hosting("127.0.0.1", 0, private=True)


class _Child(NamedTuple):
    process: asyncio.subprocess.Process
    log: IO[bytes]


_launched: dict[Hosting, _Child] = {}


@asynccontextmanager
async def launched_early(hosting: Hosting) -> AsyncIterator[None]:
    """Launches the server that `child_server` will take over, so that it loads while the terminal does."""
    _launched[hosting] = await _launch(hosting)
    try:
        yield
    finally:
        if unused := _launched.pop(hosting, None):
            with unused.log:
                await _stop(unused.process)


@asynccontextmanager
async def child_server(hosting: Hosting) -> AsyncIterator[str]:
    """Runs a server for the length of the block, and gives its URL. One that dies is started again."""
    early = _launched.pop(hosting, None)
    process, port = await _listening(early or await _launch(hosting))

    async def keep_alive() -> None:
        nonlocal process
        for _ in range(_RESTARTS):
            await process.wait()
            with suppress(Refused):
                process, _ = await _listening(await _launch(replace(hosting, port=port)))

    keeper = asyncio.create_task(keep_alive())
    host = _EVERY_ADDRESS.get(hosting.bind, hosting.bind)
    try:
        yield f"ws://[{host}]:{port}" if ":" in host else f"ws://{host}:{port}"
    finally:
        keeper.cancel()
        await asyncio.wait([keeper])
        await _stop(process)


async def _launch(hosting: Hosting) -> _Child:
    if hosting.port is None:
        hosting = replace(hosting, port=DEFAULT_PORT if _is_free(hosting.bind, DEFAULT_PORT) else 0)
    flags = ["--host", hosting.bind, "--port", str(hosting.port), "--exit-with-stdin"]
    if hosting.private:
        flags += ["--limits", "off"]
    if hosting.public_url:
        flags += ["--public-url", hosting.public_url]
    # A Redis URL may hold a password, which every user of the machine could read on a command line.
    environment = os.environ | ({"IMPATIENCE_REDIS": hosting.redis} if hosting.redis else {})
    log = tempfile.TemporaryFile()  # noqa: SIM115 (closed once the server listens)
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", "impatience_server", "serve", *flags),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        stderr=log,
        env=environment,
        start_new_session=True,
    )
    return _Child(process, log)


async def _listening(child: _Child) -> tuple[asyncio.subprocess.Process, int]:
    """Waits until the server listens, and gives its port. Refuses with its last words if it never does."""
    process, log = child
    with log:
        assert process.stdout
        line = b""
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(_START_S):  # Python 3.11's wait_for can lose a cancellation
                    line = await process.stdout.readline()
        finally:
            if not line.startswith(b"Listening on"):
                await _stop(process)
        if process.returncode is None:
            return process, int(line.rpartition(b":")[2])
        log.seek(0)
        said = log.read().decode(errors="replace").strip().rpartition("\n")[2]
    raise Refused(Code.UNAVAILABLE, plain(said) or "The server on this machine did not start.")


async def _stop(process: asyncio.subprocess.Process) -> None:
    assert process.stdin
    process.stdin.close()
    try:
        async with asyncio.timeout(_STOP_S):
            await process.wait()
    except TimeoutError:
        process.kill()
        await process.wait()


def _is_free(host: str, port: int) -> bool:
    """macOS and Windows let a program listen on every address while another has the one that we dial."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        for address in {host, _EVERY_ADDRESS.get(host, host)}:
            socket.create_server((address, port), family=family).close()
    except OSError:
        return False
    return True


def network_address() -> str:
    """This machine's address on its network, read from its interfaces without sending anything."""
    for address in _interface_addresses():
        parsed = ipaddress.ip_address(address)
        if not (parsed.is_loopback or parsed.is_link_local):
            return address
    return socket.gethostname()


def _interface_addresses() -> list[str]:
    addresses: list[str] = []
    if sys.platform == "win32":
        with suppress(OSError):
            addresses = socket.gethostbyname_ex(socket.gethostname())[2]
    else:
        import fcntl

        get_address = 0x8915 if sys.platform == "linux" else 0xC0206921  # SIOCGIFADDR
        names = [name for _, name in socket.if_nameindex()]
        with suppress(OSError):
            routes = [line.split() for line in Path("/proc/net/route").read_text().splitlines()]
            names[:0] = [route[0] for route in routes if route[1:2] == ["00000000"]]  # the default route's
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
            for name in names:
                with suppress(OSError):
                    answer = fcntl.ioctl(probe, get_address, struct.pack("256s", name.encode()))
                    addresses.append(socket.inet_ntoa(answer[20:24]))
    return addresses
