"""The real `impatience` command in a pseudo-terminal, and the screen that it draws."""

import fcntl
import os
import pty
import re
import select
import signal
import struct
import subprocess
import sys
import termios
import time

import pyte

from tests.processes import own_environment

# pyte takes the keyboard protocol's private sequences for text.
_UNKNOWN_TO_PYTE = re.compile(rb"\x1b\[[<>=][0-9;]*u|\x1b\[\?[0-9]+\$p")


class Console:
    """All that the client keeps goes under `home`, so two consoles with one `home` share a machine."""

    def __init__(self, home, *arguments, size=(80, 24), python=sys.executable, **environment):
        self.screen = pyte.Screen(*size)
        self.output = b""
        self._stream = pyte.ByteStream(self.screen)
        self._master, self._slave = pty.openpty()
        self._set_size(*size)
        self.modes_before = self.modes()
        inherited = own_environment()
        for name in ("NO_COLOR", "LC_ALL", "LC_CTYPE", "COLUMNS", "LINES"):
            inherited.pop(name, None)
        inherited.pop("PYTHONDONTWRITEBYTECODE", None)  # compiling would be much of every start
        usual = {
            "TERM": "xterm-256color",
            "COLORTERM": "truecolor",
            "LANG": "C.UTF-8",
            "IMPATIENCE_SETTINGS": str(home / "settings.json"),
            "IMPATIENCE_DATA_DIR": str(home / "data"),
        }
        home.mkdir(parents=True, exist_ok=True)
        self.process = subprocess.Popen(
            [python, "-m", "impatience_client", *map(str, arguments)],
            stdin=self._slave,
            stdout=self._slave,
            stderr=self._slave,
            cwd=home,
            env=inherited | usual | environment,
            start_new_session=True,
        )

    @property
    def text(self):
        return "\n".join("".join(row[x].data for x in range(self.screen.columns)) for row in self._rows())

    def modes(self):
        return termios.tcgetattr(self._slave)

    def type(self, keys):
        os.write(self._master, keys.encode())

    def resize(self, width, height):
        self.screen.resize(height, width)
        self._set_size(width, height)
        self.process.send_signal(signal.SIGWINCH)

    def read(self, seconds):
        """Takes in what has been written, waiting that long at most for some."""
        if not select.select([self._master], [], [], seconds)[0]:
            return False
        data = os.read(self._master, 1 << 20)
        self.read_at = time.monotonic()
        self.output += data
        self._stream.feed(_UNKNOWN_TO_PYTE.sub(b"", data))
        return True

    def wait_for(self, pattern, seconds=60):
        deadline = time.monotonic() + seconds
        while not (found := re.search(pattern, self.text)):
            assert time.monotonic() < deadline, f"no {pattern!r} on this screen:\n{self.text}"
            self.read(0.05)
        return found

    def wait_for_exit(self, seconds=60):
        deadline = time.monotonic() + seconds
        while self.read(0.02) or self.process.poll() is None:
            assert time.monotonic() < deadline, f"still running, with this screen:\n{self.text}"
        while self.read(0):
            pass
        return self.process.returncode

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self._master)
        os.close(self._slave)

    def _rows(self):
        return [self.screen.buffer[y] for y in range(self.screen.lines)]

    def _set_size(self, width, height):
        fcntl.ioctl(self._master, termios.TIOCSWINSZ, struct.pack("HHHH", height, width, 0, 0))
