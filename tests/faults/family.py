"""Finds a server's child processes."""

import subprocess


def _processes():
    table = subprocess.run(["ps", "-Aww", "-o", "pid=,ppid=,stat=,args="], capture_output=True, text=True)
    rows = [line.split(maxsplit=3) for line in table.stdout.splitlines()]
    return [(int(pid), int(parent), command) for pid, parent, state, command in rows if state[0] != "Z"]


def children(parent, module):
    return sorted(pid for pid, above, command in _processes() if above == parent and command.endswith(module))


def any_alive(pids):
    return any(pid in pids for pid, _, _ in _processes())
