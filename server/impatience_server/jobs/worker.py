"""One child process that does the dealer's jobs in turn. It starts on demand, and again if it dies."""

import asyncio
import logging
import sys
from contextlib import suppress

import msgspec

from impatience_protocol.errors import Code, Refused
from impatience_server.jobs import dealer

log = logging.getLogger(__name__)

_JOB_TIMEOUT_S = 60
_ANSWER_BYTES = 1_000_000


class Worker:
    def __init__(self) -> None:
        self._process: asyncio.subprocess.Process | None = None
        self._turn = asyncio.Lock()

    async def do(self, job: dealer.Job) -> bytes:
        """The answer, as JSON."""
        async with self._turn:
            for _ in range(2):
                answer = b""
                try:
                    with suppress(OSError):
                        async with asyncio.timeout(_JOB_TIMEOUT_S):
                            answer = await self._exchange(msgspec.json.encode(job))
                finally:
                    if not answer.endswith(b"\n"):  # or cancelled: its answer must not meet the next job
                        await self.stop()
                if answer.endswith(b"\n"):
                    return answer
                log.warning("The dealer's process died or hung, and is being replaced")
        raise Refused(Code.UNAVAILABLE, "The dealer is not working just now. Try again.")

    async def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(ProcessLookupError):
                process.kill()
            await process.wait()

    async def _exchange(self, line: bytes) -> bytes:
        if self._process is None or self._process.returncode is not None:
            pipe = asyncio.subprocess.PIPE
            command = sys.executable, "-P", "-m", dealer.__name__
            self._process = await asyncio.create_subprocess_exec(
                *command, stdin=pipe, stdout=pipe, limit=_ANSWER_BYTES
            )
        assert self._process.stdin and self._process.stdout
        self._process.stdin.write(line + b"\n")
        return await self._process.stdout.readline()
