"""Several nodes on one port, each in a child process that is replaced if it dies.

A worker reads its plan from its input, and drains when that closes, as it does however the parent ends. Its
first line of output says that it is listening, or why it is not.
"""

import asyncio
import logging
import pickle
import socket
import sys
import tempfile
from contextlib import suppress
from dataclasses import replace

from impatience_protocol.errors import Code, Refused
from impatience_server.cli.logs import start_logging
from impatience_server.cli.running import LISTENING, Plan, run_node, say_listening, stop_event
from impatience_server.outage import Outage
from impatience_server.transport.http.metrics import SharedMetrics
from impatience_server.transport.listener import cannot_listen

log = logging.getLogger(__name__)

STOP_S = 12  # a worker that has not drained by then is killed
_RETRY_S = 1


class _Worker:
    _process: asyncio.subprocess.Process | None = None

    def __init__(self, plan: Plan, number: int, metrics_fd: int) -> None:
        self._plan = plan
        self._number = number
        self._metrics_fd = metrics_fd

    async def start(self) -> None:
        pipe = asyncio.subprocess.PIPE
        process = self._process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", __name__),
            stdin=pipe,
            stdout=pipe,
            pass_fds=[self._metrics_fd],
            start_new_session=True,  # Ctrl+C is the parent's to handle
        )
        assert process.stdin and process.stdout
        # Not as arguments, where anyone on the machine could read the stores' passwords.
        process.stdin.write(pickle.dumps((self._plan, self._number, self._metrics_fd)))
        line = (await process.stdout.readline()).decode().strip()
        if not line.startswith(LISTENING):
            await self.stop()
            raise Refused(Code.UNAVAILABLE, line or "A worker died as it started.")

    async def keep_alive(self) -> None:
        while self._process:
            status = await self._process.wait()
            log.warning("Worker %d ended with status %d, and is being replaced", self._number, status)
            try:
                await self.start()
            except (Refused, OSError) as error:
                log.warning("Worker %d cannot start: %s", self._number, error)
                await asyncio.sleep(_RETRY_S)

    async def stop(self) -> None:
        if (process := self._process) and process.stdin:
            process.stdin.close()
            try:
                await asyncio.wait_for(process.wait(), STOP_S)
            except TimeoutError:
                with suppress(ProcessLookupError):
                    process.kill()
                await process.wait()


def run_workers(plan: Plan, count: int) -> None:
    start_logging(plan.log_format)
    with _reserve(plan.host, plan.port) as reserved, tempfile.TemporaryFile() as metrics:
        metrics.truncate(SharedMetrics.size(count))
        shared = replace(plan, port=reserved.getsockname()[1], exit_with_stdin=True)
        workers = [_Worker(shared, number, metrics.fileno()) for number in range(count)]
        asyncio.run(_oversee(workers, replace(plan, port=shared.port)))


async def _oversee(workers: list[_Worker], plan: Plan) -> None:
    stop = stop_event(plan.exit_with_stdin)
    keepers: list[asyncio.Task[None]] = []
    try:
        for failure in await asyncio.gather(*(worker.start() for worker in workers), return_exceptions=True):
            if failure:
                raise failure
        say_listening(plan.host, plan.port)
        keepers = [asyncio.create_task(worker.keep_alive()) for worker in workers]
        await stop.wait()
    finally:
        for keeper in keepers:
            keeper.cancel()
        await asyncio.gather(*(worker.stop() for worker in workers))


def _reserve(host: str, port: int) -> socket.socket:
    """Holds the port without listening on it, so that it stays ours while workers come and go."""
    try:
        family, kind, _, _, address = socket.getaddrinfo(
            host or None, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE
        )[0]
        # Alone first: a shared bind would quietly join another server's workers.
        with socket.socket(family, kind) as alone:
            alone.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            alone.bind(address)
            address = alone.getsockname()
        reserved = socket.socket(family, kind)
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
        reserved.bind(address)
    except (OSError, UnicodeError) as error:
        raise cannot_listen(host, port, error) from None
    return reserved


def _work() -> None:
    plan, number, metrics_fd = pickle.load(sys.stdin.buffer)
    try:
        run_node(plan, SharedMetrics(metrics_fd, number))
    except (Refused, Outage) as error:
        print(error)
        sys.exit(1)


if __name__ == "__main__":
    _work()
